"""Reading and checking the tracks, actions, triggers and forbids of one rules file."""

import keyword
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sim.core.policy import Name
from sim.errors import InputError, place, show, unknown
from sim.scenario.conditions import Expression, parse
from sim.scenario.house_rules.definition import (
    MARGIN,
    TURN,
    Entry,
    Forbid,
    House,
    HouseRuleParts,
    Move,
    Track,
    title_of,
)
from sim.scenario.house_rules.effects import WHOSE, read_effects
from sim.scenario.house_rules.names import (
    ACTION,
    ACTIONS,
    FORBIDS,
    SUPPORT,
    TRACKS,
    TRIGGERS,
    CustomNames,
    key_of,
)
from sim.scenario.scene.definition import NAMES as OF_A_SCENE
from sim.scenario.scene.referee import ENDINGS, FLIGHTS
from sim.scenario.settings.fields import Field, Text, fields_of
from sim.system import System

MOST = {TRACKS: 20, ACTIONS: 20, TRIGGERS: 50, FORBIDS: 50}
NOUNS = {TRACKS: "tracks", ACTIONS: "new actions", TRIGGERS: "triggers", FORBIDS: "forbids"}
MOST_ENTRIES, LONGEST_NAME, HIGHEST = 20, 60, 1000
MAX = Field("whole", "the most that a track can be", 1, low=1, high=HIGHEST)
START = Field("whole", "where a track starts", 0, high=HIGHEST)
CHANGE = Field("whole", "added to a track", 0, low=-HIGHEST, high=HIGHEST)
_SAYS = Text("text", "what a replay says", "")
_IS_A_SUPPORT = Field("flag", "a character may take it too", False)
CARRIES, _CARRIES = "carries", Field("flag", "it lasts from one leg of a voyage to the next", False)
_OF_CONDITIONS = ("true", "false", "min", "max", "abs", "me", "enemy", "ally")


@dataclass(frozen=True)
class Rating(Field):
    """One of `words`, or a whole number."""

    def read(self, key: str, value: object) -> Any:
        return self._word(value) or super().read(key, value)

    @property
    def allowed(self) -> str:
        return f"{', '.join(self.words)}, or {super().allowed}"


def rating(house_parts: HouseRuleParts) -> Field:
    return Rating("whole", "a skill or a number", 0, low=-20, high=20, words=house_parts.skills)


def check_count(kind: str, count: int) -> None:
    if count > MOST[kind]:
        raise InputError(f"there are {count:,} {NOUNS[kind]}. The limit is {MOST[kind]}.")


def _table(written: object, keys: Sequence[str]) -> Mapping[str, Any]:
    if not isinstance(written, Mapping):
        raise InputError(f"it cannot be {show(written)}. Allowed: a table of {', '.join(keys)}.")
    for key in written:
        if key not in keys:
            raise unknown("key", key, keys)
    return written


def _listed(key: str, written: object) -> Sequence[object]:
    if isinstance(written, Mapping):
        return [written]
    if not isinstance(written, list | tuple):
        raise InputError(f"{key} cannot be {show(written)}. Allowed: a list of tables.")
    return written


def _name(written: object) -> str:
    name = " ".join(written.split()) if isinstance(written, str) else ""
    if not key_of(name) or len(name) > LONGEST_NAME:
        raise InputError(
            f"its name cannot be {show(written)}. Allowed: up to {LONGEST_NAME} characters, with a letter or a digit."
        )
    return _SAYS.read("its name", name)


@dataclass(frozen=True)
class HouseReader:
    system: System
    custom: CustomNames  # all that its rules may name
    whom: Callable[[str], str] = str  # checks a `ship`

    @property
    def house_parts(self) -> HouseRuleParts:
        assert self.system.house_parts
        return self.system.house_parts

    def house(self, tables: Mapping[str, Any]) -> House:
        def named(kind: str) -> Iterator[tuple[str, object]]:
            if not isinstance(own := tables.get(kind, {}), Mapping):
                raise InputError(f"{kind} cannot be {show(own)}. Write a table: [{kind}.NAME].")
            check_count(kind, len(own))
            first: dict[str, str] = {}
            for name, table in own.items():
                if (other := first.setdefault(key_of(str(name)), name)) != name:
                    raise InputError(f"{title_of(kind, name)} is {other!r} again. Rename one.")
                yield str(name), table

        def listed(kind: str) -> Iterable[tuple[int, object]]:
            check_count(kind, len(own := _listed(kind, tables.get(kind, []))))
            return enumerate(own, 1)

        return House(
            tuple(self.track(*each) for each in named(TRACKS)),
            tuple(self.action(*each) for each in named(ACTIONS)),
            tuple(self.trigger(*each) for each in listed(TRIGGERS)),
            tuple(self.forbid(*each) for each in listed(FORBIDS)),
        )

    @cached_property
    def _words(self) -> set[str]:
        """That a track cannot be named."""
        system = self.system
        names = [name for each in system.questions.values() for name in each.names]
        return {
            *(name.rpartition(".")[2] for name in (*names, *OF_A_SCENE)),
            *fields_of(system.ship),
            *system.headings.aliases,
            *fields_of(system.rules),
            *self.house_parts.effects,
            *_OF_CONDITIONS,
            *("name", "base", "used", "whole"),
        } - self.house_parts.yielded

    def track(self, name: str, written: object) -> Track:
        with place(title_of(TRACKS, name)):
            key = key_of(_name(name))
            plain = unicodedata.normalize("NFKC", key) == key and not keyword.iskeyword(key)
            if not (key.isidentifier() and plain):
                raise InputError(
                    f"no condition could read a track named {show(name)}. Allowed: letters, digits "
                    "and _, beginning with a letter, and no word such as and, or, not or in."
                )
            if key in self._words:
                raise InputError(f"{key} is one of our own names. Rename it, such as my_{key}.")
            stored = ["starts"] * self.custom.anything
            table = _table(written, ["max", "start", "ship", CARRIES, *stored])
            if "max" not in table:
                raise InputError("it has no max. Give the most that it can be, such as max = 2.")
            most = MAX.read("max", table["max"])
            start = replace(START, high=most)
            return Track(
                key,
                most,
                start.read("start", table.get("start", 0)),
                self._ship(table),
                tuple((str(k), start.read(f"{k}.{key}", v)) for k, v in table.get("starts", ())),
                _CARRIES.read(CARRIES, table.get(CARRIES, False)),
            )

    def _ship(self, table: Mapping[str, Any]) -> str:
        return self.whom(ship) if (ship := str(table.get("ship", ""))) else ""

    def _when(self, table: Mapping[str, Any], names: Mapping[str, Name]) -> Expression | None:
        return parse(table["when"], self.custom.names(names)) if "when" in table else None

    def _actions(self, key: str, written: object) -> tuple[str, ...]:
        known = self.custom.actions(dict.fromkeys(self.house_parts.actions, ""))
        listed = [written] if isinstance(written, str) else written
        if not isinstance(listed, list | tuple) or not listed:
            raise InputError(
                f'{key} cannot be {show(written)}. Allowed: a list of actions, such as ["{next(iter(known))}"].'
            )
        for each in listed:
            if key_of(str(each)) not in known:
                raise unknown("action", each, known)
        return tuple(dict.fromkeys(key_of(str(each)) for each in listed))

    @property
    def _after_a_roll(self) -> Mapping[str, Name]:
        return {**self.house_parts.names, MARGIN: Name("of the roll")}

    def effects(self, named: Iterable[str] = ()) -> dict[str, Field]:
        """`named` are those of a rule that has been checked, which may be tracks of a variant."""
        own, more = self.house_parts.effects, [*named] * self.custom.anything
        return {k: CHANGE for k in sorted({*self.custom.of(TRACKS), *more}) if k not in own} | {
            **own
        }

    def _entry(self, written: object) -> Entry:
        table, names = _table(written, ("when", *WHOSE)), self.custom.names(self._after_a_roll)
        me, enemy = (
            read_effects(key, own, self.effects(own if isinstance(own, Mapping) else ()), names)
            for key in WHOSE
            for own in [table.get(key, {})]
        )
        return Entry(self._when(table, self._after_a_roll), me, enemy)

    def _move(self, name: str, table: Mapping[str, Any], names: Mapping[str, Name]) -> Move:
        if ("roll" in table) != ("against" in table):
            has, lacks = ("roll", "against") if "roll" in table else ("against", "roll")
            raise InputError(
                f"it has {has} and no {lacks}. Give both, such as {lacks} = 0, or neither."
            )
        roll, against = (
            rating(self.house_parts).read(key, table[key]) if key in table else None
            for key in ("roll", "against")
        )
        if len(listed := _listed("then", table.get("then", []))) > MOST_ENTRIES:
            raise InputError(f"then has {len(listed):,} entries. The limit is {MOST_ENTRIES}.")
        then = []
        for number, entry in enumerate(listed, 1):
            with place(f"then, entry {number}"):
                then.append(self._entry(entry))
        when, says = self._when(table, names), _SAYS.read("says", table.get("says", ""))
        move = Move(name, self._ship(table), (), when, roll, against, tuple(then), says)
        if move.key in House(actions=(move,)).ending(self.house_parts.leaves):
            self._unused(move.key, (*self.system.measures.endings, *ENDINGS, *FLIGHTS), "endings")
        return move

    @staticmethod
    def _unused(key: str, ours: Iterable[str], what: str) -> None:
        if key in ours:
            raise InputError(f"{key} is one of our own {what}. Rename it, such as my_{key}.")

    def action(self, name: str, written: object) -> Move:
        asked = self.system.questions[ACTION]
        with place(title_of(ACTIONS, name)):
            name = _name(name)
            self._unused(key_of(name), asked.options, "actions")
            ours = {*self.system.modifiable, TURN} - self.house_parts.yielded
            self._unused(key_of(name), ours, "names")
            table = _table(written, ("when", "roll", "against", "then", "ship", "says", SUPPORT))
            if support := _IS_A_SUPPORT.read(SUPPORT, table.get(SUPPORT, False)):
                self._unused(key_of(name), self.system.questions[SUPPORT].options, "supports")
            return replace(self._move(name, table, asked.names), support=support)

    def trigger(self, number: int, written: object) -> Move:
        name = written.get("name") if isinstance(written, Mapping) else None
        with place(title_of(TRIGGERS, name) if isinstance(name, str) else f"trigger {number}"):
            keys = ("name", "on", "when", "roll", "against", "then", "ship", "says")
            table = _table(written, keys)
            if "on" not in table:
                raise InputError(f'it has no on. Allowed: on = "{TURN}", or a list of actions.')
            at_turn = table["on"] in (TURN, [TURN])
            on = (TURN,) if at_turn else self._actions("on", table["on"])
            name = f"trigger on {' or '.join(on)}"[:LONGEST_NAME] if name is None else _name(name)
            return replace(self._move(name, table, self._after_a_roll), on=on)

    def forbid(self, number: int, written: object) -> Forbid:
        with place(f"forbid {number}"):
            table = _table(written, ("actions", "when", "ship", "name"))
            return Forbid(
                self._actions("actions", table.get("actions", [])),
                self._when(table, self.system.questions[ACTION].names),
                self._ship(table),
                _name(table["name"]) if "name" in table else "",
            )
