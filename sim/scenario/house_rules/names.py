"""The names that house rules add to those of a system."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

from sim.core.policy import Name, Question
from sim.errors import fold

TRACKS, ACTIONS, TRIGGERS, FORBIDS, CHARMS = "tracks", "actions", "trigger", "forbid", "charms"
ACTION = "action"  # the question, and the name of the action that is being rolled
SUPPORT, CHARACTER = "support", "character"  # a question, and whom it is about
_T = TypeVar("_T")


def key_of(name: str) -> str:
    """What keys, measures and endings call a rule. It is safe in a file's name or a cell."""
    return re.sub(r"[\W_]+", "_", fold(name)).strip("_")


def is_word(name: str, word: str) -> str:
    """The name of the flag that stands for a word which a house rule has added."""
    return f"{name} == '{word}'"


def word_in(flag: str) -> str:
    """The reverse of that; empty for any other name."""
    return flag.partition(" == ")[2].strip("'")


class _Open(dict[str, _T]):
    """It has every key."""

    def __init__(self, known: Mapping[str, _T], other: _T) -> None:
        super().__init__(known)
        self.other = other

    def __contains__(self, key: object) -> bool:
        return True

    def __missing__(self, key: str) -> _T:
        return self.other


@dataclass(frozen=True)
class CustomNames:
    """Each is a key, under the table of a rules file that defines it."""

    rules: frozenset[tuple[str, str]] = frozenset()
    anything: bool = False  # for what has been checked once already

    @classmethod
    def by(cls, tables: Iterable[Mapping[str, Any]]) -> "CustomNames":
        """Going by rules files that are not yet checked, as each may use the others' names."""
        found: set[tuple[str, str]] = set()
        for table in tables:
            for kind in (TRACKS, ACTIONS, CHARMS):
                named = own if isinstance(own := table.get(kind), Mapping) else {}
                found |= {(kind, key_of(str(k))) for k in named if isinstance(named[k], Mapping)}
            listed = own if isinstance(own := table.get(TRIGGERS), list) else [own]
            names = (each.get("name") for each in listed if isinstance(each, Mapping))
            found |= {(TRIGGERS, key_of(str(name))) for name in names if name}
        return cls(frozenset(found))

    def __or__(self, other: "CustomNames") -> "CustomNames":
        return CustomNames(self.rules | other.rules, self.anything or other.anything)

    def of(self, kind: str) -> list[str]:
        return sorted(key for each, key in self.rules if each == kind)

    def names(self, own: Mapping[str, Name], whose: Iterable[str] = ()) -> Mapping[str, Name]:
        """A condition's names, with each ship's tracks."""
        if self.anything:
            return _Open(own, Name("a house rule's", custom=True))
        of_ships = (name for name in own if not name.startswith(f"{CHARACTER}."))
        prefixes = whose or dict.fromkeys(name[: name.find(".") + 1] for name in of_ships)
        more = {
            prefix + key: Name(f"the track {key}", custom=True)
            for prefix in prefixes
            for key in self.of(TRACKS)
        }
        for key in self.of(ACTIONS) if ACTION in own else ():
            more[is_word(ACTION, key)] = Name(f"the action being rolled is {key}", custom=True)
        return {**own, **{k: v for k, v in more.items() if k not in own}} if more else own

    def actions(self, own: Mapping[str, str]) -> Mapping[str, str]:
        if self.anything:
            return _Open(own, "")
        return {**own, **{k: "a house rule's action" for k in self.of(ACTIONS) if k not in own}}

    def question(self, question: Question) -> Question:
        return _question(self, question) if self.rules or self.anything else question


ANYTHING = CustomNames(anything=True)


@cache
def _question(custom: CustomNames, question: Question) -> Question:
    acts = question.key in (ACTION, SUPPORT)
    options = custom.actions(question.options) if acts else question.options
    return replace(question, names=custom.names(question.names), options=options)
