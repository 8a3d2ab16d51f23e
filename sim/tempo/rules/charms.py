"""Charms: effects that users define."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sim.errors import InputError, show, unknown
from sim.scenario.conditions import Expression, parse
from sim.scenario.house_rules.effects import WHOSE, Effects, read_effects
from sim.scenario.matchup import Matchup
from sim.scenario.settings.fields import BaseCharm, Field
from sim.tempo.rules.questions import NAMES

# The lists of a strategy in which a Charm of each slot may be used.
SLOTS = {
    "action": ("action",),
    "nautical": ("nautical",),
    "either": ("action", "nautical"),
    "officer": ("officer",),
    "free": ("free",),
}
_SLOT = Field("word", "the slot that it uses", "action", words=tuple(SLOTS))
_COST = Field("whole", "a cost", 0, high=1000)
_CHANGE = Field("whole", "a change", 0, low=-1000, high=1000)
_COSTS = dict.fromkeys(("tempo", "bilge", "health"), _COST)
_CHANGES = dict.fromkeys((*_COSTS, "next_roll"), _CHANGE)


@dataclass(frozen=True)
class Charm(BaseCharm):
    slot: str
    cost: Effects
    me: Effects
    enemy: Effects
    when: Expression | None = None  # with this, every strategy uses it first

    def costs(self, key: str) -> int:
        return self.cost.span(key)[1]

    def to_dict(self) -> dict[str, Any]:
        written: dict[str, Any] = {
            "slot": self.slot,
            "ship": self.ship,
            "when": self.when and self.when.text,
        }
        for key in ("cost", "me", "enemy"):
            written[key] = {name: each for name, each in getattr(self, key).written.items() if each}
        return {key: each for key, each in written.items() if each}


def read_charm(name: str, table: object) -> Charm:
    keys = ("slot", "cost", "me", "enemy", "ship", "when")
    if not isinstance(table, Mapping):
        raise InputError(f"a Charm cannot be {show(table)}. Allowed: a table of {', '.join(keys)}.")
    for key in table:
        if key not in keys:
            raise unknown("key", key, keys)
    cost = read_effects("cost", table.get("cost", {}), _COSTS, None)
    me, enemy = (read_effects(key, table.get(key, {}), _CHANGES, NAMES) for key in WHOSE)
    price, back = cost.span("tempo")[1], max(me.span("tempo")[1], 0)
    slot = _SLOT.read("slot", table.get("slot", "action"))
    if slot == "free" and price <= back:
        raise InputError(
            f"it could loop for ever: it takes no slot, costs {price} tempo and gives back "
            f"{back}. A free Charm must cost more tempo than it gives."
        )
    when = parse(table["when"], NAMES) if "when" in table else None
    return Charm(name, str(table.get("ship", "")), slot, cost, me, enemy, when)


def charms_in(matchup: Matchup) -> list[Charm]:
    return [each for each in matchup.charms if isinstance(each, Charm)]
