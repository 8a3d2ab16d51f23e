"""House rules that are not just numbers: a bonus or penalty, under a condition."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from sim.core.policy import Name
from sim.errors import InputError, fold, show, unknown
from sim.scenario.conditions import Expression, parse
from sim.scenario.house_rules.names import CHARACTER, key_of
from sim.scenario.settings.fields import BaseCharacter, Field

MOST_MODIFIERS = 20
ADD = Field("whole", "the bonus or penalty", 0, low=-20, high=20)


@dataclass(frozen=True)
class Modifier:
    to: str
    add: int
    when: Expression | None = None
    ship: str = ""  # a class, a side or one ship of a side; empty for everyone
    name: str = ""
    character: str = ""  # whose stunt it is

    def is_of(self, character: BaseCharacter) -> bool:
        return fold(self.character) == fold(character.name)

    def to_dict(self) -> dict[str, Any]:
        whose = {"name": self.name, "ship": self.ship, CHARACTER: self.character}
        written = {**whose, "when": self.when and self.when.text}
        return {key: each for key, each in written.items() if each} | {
            "to": self.to,
            "add": self.add,
        }


def read_modifier(table: object, targets: Iterable[str], names: Mapping[str, Name]) -> Modifier:
    if not isinstance(table, Mapping) or not {"to", "add"} <= set(table):
        raise InputError(f'{show(table)} needs both to and add, as in to = "rake" and add = 1.')
    keys = ("name", "ship", CHARACTER, "when", "to", "add")
    for key in table:
        if key not in keys:
            raise unknown("key", key, keys)
    to = fold(str(table["to"]))
    if (to := to if to in targets else key_of(to)) not in targets:
        raise unknown("thing to modify", table["to"], targets)
    return Modifier(
        to,
        ADD.read("add", table["add"]),
        parse(table["when"], names) if "when" in table else None,
        str(table.get("ship", "")),
        str(table.get("name", "")),
        str(table.get(CHARACTER, "")),
    )
