"""The shape of the result of `overview`."""

from typing import TypedDict

from analysis.results import BattleResult, Header
from sim.scenario.matchup import Written


class Answer(TypedDict):
    scene: str
    question: str
    cells: list[BattleResult]  # each pair of ships: in both orders, if the sides' aims differ


class OverviewResult(Header):
    system: str
    seed: int
    roster: list[Written]
    answers: list[Answer]
    notes: list[str]
