"""The shape of the result of `overview`."""

from typing import NotRequired, TypedDict

from analysis.results import BattleResult, Estimate, Header, Settings, Sides
from sim.scenario.matchup import Written


class Answer(TypedDict):
    scene: str
    question: str
    cells: list[BattleResult]  # each pair of ships: in both orders, if the sides' aims differ


class Backfire(Sides):
    """A stat of which more makes one side's ship worse."""

    stat: str
    scene: str  # empty for the user's own
    side: str
    was: int | list[int]
    set: Settings  # that raises it
    before: Estimate  # side a's score
    after: Estimate
    cure: Settings | None  # a switch under which it helps


class OverviewResult(Header):
    system: str
    seed: int
    roster: list[Written]
    answers: list[Answer]
    backfires: NotRequired[list[Backfire]]
    notes: list[str]
