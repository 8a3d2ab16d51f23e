"""The shapes of the results about voyages."""

from collections.abc import Mapping
from typing import Any, TypedDict

from analysis.questions.encounter.result import Typical
from analysis.results import Estimate, Header, Margin, Reading, ReplayResult, Verdict
from sim.scenario.matchup import MatchupData, Written


class LegOdds(TypedDict):
    number: int  # from 1
    name: str
    enemy: str
    reached: Estimate
    passed: Estimate  # it, and all before it
    ends: Estimate  # the voyage is over here, and is not completed
    # These three are among the voyages that reach it, and have no value if none does.
    chance: Reading  # to pass it
    won: Reading
    going_in: dict[str, Reading]  # the mean of each gauge, over the party's ships together


class Odds(Margin):
    battles: int
    score: Estimate
    legs: list[Any]  # each is at least a LegOdds


class LegResult(LegOdds):
    rest: str | None  # since the leg before, if there is one
    gain: int
    optional: bool
    picked: bool  # by --win
    changes: list[str]  # how the enemy's ships differ from their classes, in words
    set: Written  # those that --win made, as keys
    kept: int | None  # what strong play usually has left in its purse, if it goes on
    whole: dict[str, int]  # the gauges of a party that has lost nothing, and spent nothing
    matchup: MatchupData


class Planning(TypedDict):
    """What playing for the whole voyage is worth."""

    heedless: Estimate  # the score of a party that fights each leg as if it were the last
    gain: Estimate


class Adjustment(TypedDict):
    """What gives a leg its usual difficulty, for a party that arrives better or worse than usual."""

    carried: Written  # how it arrives, as the engine's columns
    arrival: str  # and in words
    set: Written
    changes: list[str]
    is_enough: bool


class Page(TypedDict):
    """What a leg's printed page has besides its odds."""

    how_to_play: list[str]
    advice: list[str]
    typical: Typical | None
    adjustments: dict[str, Adjustment]  # for `battered` and `fresh`


class Pages(TypedDict):
    legs: list[Page]
    advised: Estimate | None  # the score of a party that follows every page's advice


class VoyageResult(Header, Odds):
    system: str
    a: str
    seed: int
    voyage: Mapping[str, Any]  # with the enemies that were picked
    start: str  # how the party stands after the legs that were played, in words
    win: float | None
    perfect: Estimate | None  # for `ordinary`, the score at a skill of 1
    planning: Planning | None
    advice: list[str]
    notes: list[str]
    pages: Pages | None  # only once it has been printed


class VariantResult(TypedDict):
    name: str
    set: Written
    result: Odds
    difference: Estimate
    verdict: Verdict
    came_into_play: bool


class About(Header):
    """What a question about changes to a voyage begins with."""

    system: str
    a: str
    seed: int
    skill: float | None  # that the party plays with, if it is `ordinary`
    notes: list[str]


class CompareResult(About):
    baseline: Odds
    variants: list[VariantResult]


class Point(Odds):
    set: Written


class SweepResult(About):
    vary: Mapping[str, list[Any]]
    points: list[Point]


class ToldLeg(TypedDict):
    number: int
    name: str
    rest: str | None
    gain: int
    arrival: str  # in words, as `left` is
    battle: ReplayResult
    passed: bool
    left: str


class LogResult(Header):
    system: str
    battle: int  # which voyage of the run
    seed: int
    completed: bool
    legs: list[ToldLeg]
    notes: list[str]
