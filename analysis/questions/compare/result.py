"""The shape of the result of `compare`."""

from typing import TypedDict

from analysis.results import BattleResult, Contrast, Estimate, Game, Header, Measure, Reading
from sim.scenario.matchup import Written


class MetricChange(TypedDict):
    side: str
    key: str
    label: str
    share: bool
    baseline: Measure
    variant: Measure


class SideEffects(TypedDict):
    stalemate: Estimate
    rounds: Reading
    metrics: list[MetricChange]


class VariantResult(Contrast):
    name: str
    set: Written
    result: BattleResult
    side_effects: SideEffects
    adapted: Game | None


class CompareResult(Header):
    baseline: BattleResult
    adapted: Game | None
    variants: list[VariantResult]


class RosterResult(Header):
    system: str
    matchups: list[CompareResult]
