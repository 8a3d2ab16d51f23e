"""A system's words for its names, choices and effects. What it lacks is told by its key."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from sim.scenario.wording.words import spaced

if TYPE_CHECKING:
    from sim.scenario.matchup import Matchup


@dataclass(frozen=True, kw_only=True)
class Phrasebook:
    """`{it}` stands for the ship that a name is about, and `{its}` for the same as an owner."""

    flags: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # when true, and when false
    nouns: Mapping[str, str] = field(default_factory=dict)  # for numbers, and for names with words
    counts: Mapping[str, str] = field(default_factory=dict)  # what a ship has one or more of
    conditions: Mapping[str, str] = field(default_factory=dict)  # whole, each to follow "if"
    # What an effect does to a ship, when its amount is above 0 or true, and when it is not.
    effects: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)  # by question.option, or by option
    amounts: Mapping[str, str] = field(default_factory=dict)  # options, with {} for an amount
    # For each line of a script: how to bring up each question. Those that never matter are left out.
    lines: Callable[["Matchup", int], Sequence[Mapping[str, str]]] = lambda matchup, side: ()
    offered: Sequence[str] = ()  # the conditions that a form lets a user pick
    unsaid: Sequence[str] = ()  # question.option: what a person does who is told nothing

    def option(self, question: str, option: str) -> str:
        if option.startswith("charm_"):
            return f"use the Charm {spaced(option.removeprefix('charm_'))}"
        return self.options.get(f"{question}.{option}", self.options.get(option, spaced(option)))
