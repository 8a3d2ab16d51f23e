"""The shape of the result of `encounter`."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from analysis.results import BattleResult, Estimate, Header
from sim.scenario.matchup import Written


class Wished(TypedDict):
    """What a game master asked for. None is no wish."""

    win: float | None
    tolerance: float
    rounds: Sequence[int] | None
    hurt: Sequence[float] | None


class Otherwise(TypedDict):
    """The odds under other play."""

    strategy: str
    score: Estimate


class Typical(TypedDict):
    battle: int  # its number in the run
    lines: list[str]


class AtASkill(TypedDict):
    skill: float
    score: Estimate


class Mistake(TypedDict):
    text: str  # what the players would be doing
    score: Estimate


class Advised(TypedDict):
    """What comes of following the advice."""

    strategies: Mapping[str, Written]  # its lines, in the shape of a strategies file
    score: Estimate
    mistake: Mistake | None  # the one that costs most, unless none surely costs anything


class Encounter(TypedDict):
    b: str
    set: Written
    strategies: Mapping[str, Written]  # in the shape of a strategies file; empty for one of ours
    changes: list[str]  # to the roster's sheets, in words
    score: Estimate
    in_rounds: Estimate
    hurt: Estimate
    unmet: list[str]
    careless: Otherwise
    best: Otherwise
    how_to_play: list[str]
    # A result of an earlier release lacks these four.
    perfect: Estimate
    by_skill: list[AtASkill]
    advice: list[str]
    advised: Advised
    typical: Typical
    command: str
    rules_file: Written
    result: BattleResult


class EncounterSearch(TypedDict):
    a: str  # as they were asked for
    b: str | None
    roster: list[str]
    play: list[str]
    options: list[str]  # that the printed commands repeat
    candidates: int
    confirmed: int


class EncounterResult(Header):
    system: str
    a: str
    goal: str
    seed: int
    wishes: Wished
    encounters: list[Encounter]
    nearest: list[Encounter]  # if there are none
    unmet: list[str]  # the wishes that the nearest misses
    search: EncounterSearch
    notes: list[str]
