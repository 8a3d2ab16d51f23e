"""A scene: what each side is trying to do, and so what counts as winning."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from sim.core.arrays import Lanes
from sim.core.driver import SIDES
from sim.core.policy import Name
from sim.errors import fold, place, unknown
from sim.scenario.conditions import Expression, parse
from sim.scenario.house_rules.names import ANYTHING, CustomNames
from sim.scenario.settings.fields import Field, Text

if TYPE_CHECKING:
    from sim.scenario.matchup import Matchup

SCENE, NO_SCENE, FIGHT = "scene", "none", "fight"
PREFIX = f"{SCENE}."
STALEMATE, LESS_HURT = "stalemate", "less_hurt"

_OF_A_SIDE = {
    "ships": "its ships at the start",
    "merchants": "its merchants at the start",
    "afloat": "its ships still in the battle",
    "out": "its ships that are taken out, captured or have conceded",
    "fled": "its ships that have fled",
    "merchants_out": "its merchants that are out",
    "merchants_fled": "its merchants that have fled",
    "wounds": "the percentage used of all that its ships can take; one that is out counts in full",
}
NAMES = {"round": Name("the round, from 1")} | {
    f"{key}.{name}": Name(meaning) for key in SIDES for name, meaning in _OF_A_SIDE.items()
}
COUNTS = ("ships", "merchants", "out", "fled", "merchants_out", "merchants_fled")
# One side's COUNTS; of all that its ships can take, the `whole` and how much is `used`; and each
# track, added up over its ships that are not out.
SideStatus: TypeAlias = Callable[[str], Lanes]


@dataclass(frozen=True)
class Scene:
    """Conditions are kept as text. An empty one is not set."""

    name: str = ""
    question: str = ""
    a_wins: str = ""
    b_wins: str = ""
    undecided: str = STALEMATE
    a_may_flee: str = ""
    b_may_flee: str = ""
    a_feat: str = ""
    b_feat: str = ""

    def wins(self, side: int) -> Expression | None:
        return _on_the_battle((self.a_wins, self.b_wins)[side])

    def may_flee(self, side: int, names: Mapping[str, Name]) -> Expression | None:
        text = (self.a_may_flee, self.b_may_flee)[side]
        return parse(text, ANYTHING.names(names)) if text else None

    def reads(self, side: int) -> frozenset[str]:
        """The names in a side's condition for winning."""
        return wins.reads if (wins := self.wins(side)) else frozenset()

    def is_won_by_flight(self, side: int) -> bool:
        return bool(self.reads(side) & {f"{SIDES[side]}.fled", f"{SIDES[side]}.merchants_fled"})

    @property
    def is_even_handed(self) -> bool:
        """Is it surely the same from either seat?"""
        alike = self.a_may_flee == self.b_may_flee and not (self.a_wins or self.b_wins)
        return alike and self.undecided not in SIDES

    @property
    def written(self) -> dict[str, str]:
        return {each.name: getattr(self, each.name) for each in fields(self)}


@lru_cache(maxsize=256)
def _on_the_battle(text: str) -> Expression | None:
    return parse(text, ANYTHING.names(NAMES)) if text else None


@dataclass(frozen=True)
class Scenes:
    """For a system whose battles can be scenes."""

    built_in: Mapping[str, Mapping[str, Any]]  # each as a [scene] table
    start: Callable[["Matchup", int], SideStatus]  # a side's, before the first action
    # For each of the system's endings: what the winner has done, with {} for the loser.
    feats: Mapping[str, str]
    opening: Callable[["Matchup"], str]  # how a battle begins, in a sentence
    flight: Mapping[str, Name]  # what `may_flee` may read
    flees_from: str = "long"  # that range
    runner: str = ""  # a script that only tries to flee
    beaten_fleet: str = "every enemy"  # as the loser, in a feat
    scar: tuple[str, str] | None = None  # a metric for the wins that leave a mark, and its words
    # For an overview: some scenes, each with its question and its rules in a line, which has {} for
    # the rounds.
    headlines: Mapping[str, str] = field(default_factory=dict)
    plainly: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Condition(Field):
    names: Mapping[str, Name] = field(default_factory=dict, compare=False)
    custom: CustomNames = field(default_factory=CustomNames)

    def read(self, key: str, value: object) -> str:
        word = fold(value) if isinstance(value, str) else value
        if word is None or word in ("", NO_SCENE):
            return ""
        with place(key):
            sides = [f"{each}." for each in SIDES if self.names is NAMES]
            names = self.custom.names(self.names, sides)
            return parse(False if word == "never" else value, names).text

    @property
    def allowed(self) -> str:
        return f"a condition on {'the battle' if self.names is NAMES else 'a ship'}"


@dataclass(frozen=True)
class _BuiltIn(Field):
    def read(self, key: str, value: object) -> str:
        name = NO_SCENE if value is None else fold(str(value))
        if name not in self.words:
            raise unknown(SCENE, value, self.words)
        return name


def choice_of(scenes: Scenes) -> Field:
    """The key that names a built-in scene."""
    words = (*scenes.built_in, NO_SCENE)
    return _BuiltIn("word", "a built-in scene to start from", NO_SCENE, words=words)


def keys_of(scenes: Scenes, custom: CustomNames) -> dict[str, Field]:
    """Those of a [scene] table, besides the switches that it may set."""
    found: dict[str, Field] = {
        "name": Text("text", "its name, for the output", ""),
        "question": Text("text", "what it asks, for the output", ""),
    }
    for key in SIDES:
        found[f"{key}_wins"] = _Condition(
            "condition",
            f"side {key} wins as soon as this holds",
            "",
            names=NAMES,
            custom=custom,
        )
    found["undecided"] = Field(
        "word",
        "who wins when the rounds run out, or a side has left and any of its ships fled",
        STALEMATE,
        words=(STALEMATE, *SIDES, LESS_HURT),
    )
    for key in SIDES:
        meaning = f"where a ship of side {key} may flee, once it is far enough off"
        found[f"{key}_may_flee"] = _Condition(
            "condition", meaning, "", names=scenes.flight, custom=custom
        )
    for key in SIDES:
        found[f"{key}_feat"] = Text(
            "text", f"what the verdict says when {key}_wins holds: gets away", ""
        )
    return found


def built_in_scenes(path: Path) -> dict[str, dict[str, Any]]:
    tables = tomllib.loads(path.read_text("utf-8"))
    return {name: {"name": name, **table} for name, table in tables.items()}


def overlaid(table: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A scene's keys with some changed. Words about a condition go when the condition does."""
    new = [
        key for key in SIDES if changes.get(f"{key}_wins", was := table.get(f"{key}_wins")) != was
    ]
    stale = {f"{key}_feat" for key in new} | ({"question"} if new else set())
    return {key: each for key, each in table.items() if key not in stale} | dict(changes)
