"""The shapes of the results of `sweep`, `weights` and `audit`."""

from typing import TypedDict

from analysis.results import Brief, Experiment, Game, Paired, Settings
from sim.scenario.settings.fields import Setting


class Point(Brief):
    set: Settings
    adapted: Game | None


class SweepResult(Experiment):
    vary: dict[str, list[Setting]]
    now: Settings
    points: list[Point]


class Trial(Paired):
    set: Settings


class Weight(TypedDict):
    key: str
    value: int | list[int]
    up: Trial | None
    down: Trial | None


class WeightsResult(Experiment):
    baseline: Brief
    weights: list[Weight]


class Ruling(Trial):
    kind: str
    key: str
    question: str
    flips: bool


class AuditResult(Experiment):
    baseline: Brief
    rulings: list[Ruling]
    no_switch: list[str]
