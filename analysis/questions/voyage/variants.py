"""`compare` and `sweep` for a voyage: what a house rule, or a longer rest, is worth over a night."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Annotated, Any, Self

from analysis.command import Command
from analysis.experiments.lab import Lab
from analysis.experiments.parameters import read_ranges
from analysis.options import VARY
from analysis.present.kinds import ResultKind
from analysis.questions.compare.command import (
    MOST_VARIANTS,
    VARIANTS,
    Variant,
    check_count,
    labelled,
    variants_held,
    variants_written,
)
from analysis.questions.voyage import odds, variants_view
from analysis.questions.voyage.command import IGNORES, notes_on
from analysis.questions.voyage.planning import plan
from analysis.questions.voyage.request import AboutAVoyage
from analysis.questions.voyage.result import About, CompareResult, SweepResult, VariantResult
from analysis.results import Verdict, header
from analysis.stats import estimates
from sim.core.network import Network
from sim.errors import InputError, place
from sim.run.tally import Tally
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import Setting, plain
from sim.scenario.voyage.definition import Voyage


@dataclass(frozen=True)
class _Variants(AboutAVoyage):
    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        if given.get("adapt"):
            raise InputError(
                "--adapt is for two sides. In a voyage, a side that plays expert adapts."
            )
        return super().read(given, scenario)


@dataclass(frozen=True)
class CompareRequest(_Variants):
    variants: Annotated[Sequence[Variant], VARIANTS] = ()

    @classmethod
    def held_in(cls, result: Any, scenario: Scenario, networks: Mapping[str, Network]) -> Self:
        held = result["request"] | {"variants": variants_held(result, scenario)}
        return super().held_in({"request": held}, scenario, networks)

    @property
    def written(self) -> dict[str, Any]:
        return super().written | {"variants": variants_written(self.variants)}

    @property
    def kind(self) -> str:
        return "compare_voyage"


@dataclass(frozen=True)
class SweepRequest(_Variants):
    vary: Annotated[Mapping[str, list[Setting]], VARY] = field(default_factory=dict)

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        ranges = read_ranges(scenario, given.get("vary") or (), MOST_VARIANTS)
        if not ranges:
            raise InputError("sweep has 0 keys to vary. Allowed: one or more, each after --vary.")
        return super().read({**given, "vary": plain(ranges)}, scenario)

    @property
    def kind(self) -> str:
        return "sweep_voyage"


def _sailed(
    lab: Lab, voyages: Sequence[tuple[str, Voyage]]
) -> tuple[list[list[Matchup]], list[list[Tally]]]:
    """Each has its place, for an error. All are checked before any is played."""
    asked = []
    for where, voyage in voyages:
        with place(where):
            asked.append(voyage.matchups(lab.scenario))
    lab.check_size(sum(map(len, asked)))
    ready = [plan(replace(lab, last=False), each).legs for each in asked]
    return ready, odds.sailed(lab.doing("Sailing", last=True), ready, odds.battles_for(lab, ready))


def _about(lab: Lab, request: AboutAVoyage, legs: Sequence[Matchup]) -> About:
    party = legs[0].sides[0]
    return {
        **header(request.kind),
        "system": lab.scenario.system.name,
        "a": party.label,
        "seed": lab.seed,
        "skill": party.strategy.skill,
        "notes": notes_on(lab, request.voyage, legs),
    }


def _without_pairing(tallies: Sequence[Tally]) -> list[Tally]:
    return [{key: row for key, row in each.items() if key != "joint"} for each in tallies]


def compare(lab: Lab, request: CompareRequest) -> CompareResult:
    check_count(request.variants)
    voyage, variants = request.voyage, labelled(request.variants)
    changed = [(f"the variant {each.name!r}", voyage.under(each.changes)) for each in variants]
    (usual, *ready), (before, *sailed) = _sailed(lab, [("", voyage), *changed])
    baseline, found = odds.odds_of(voyage, usual, before), list[VariantResult]()
    for variant, legs, tallies in zip(variants, ready, sailed, strict=True):
        result = odds.odds_of(voyage, legs, tallies)
        gap = odds.difference(tallies, estimates.critical(len(variants)))
        # Each has one training, whose luck only the margin can tell.
        margins = [each.get("margin", 0.0) for each in (baseline, result)]
        gap = estimates.widened(gap, max(1.0 if m is None else m for m in margins), -1.0, 1.0)
        gap = estimates.exactly(0.0) if legs == usual else gap
        verdict: Verdict = (
            "helps a" if gap["low"] > 0 else "helps b" if gap["high"] < 0 else "too close to call"
        )
        found.append(
            {
                "name": variant.name,
                "set": variant.changes.to_dict(),
                "result": result,
                "difference": gap,
                "verdict": verdict,
                "came_into_play": _without_pairing(before) != _without_pairing(tallies),
            }
        )
    return {**_about(lab, request, usual), "baseline": baseline, "variants": found}


def sweep(lab: Lab, request: SweepRequest) -> SweepResult:
    voyage, ranges = request.voyage, dict(request.vary)
    points = [dict(zip(ranges, values, strict=True)) for values in product(*ranges.values())]
    ready, sailed = _sailed(lab, [("--vary", voyage.under(lab.scenario.read(p))) for p in points])
    return {
        **_about(lab, request, ready[0]),
        "vary": ranges,
        "points": [
            {"set": point, **odds.odds_of(voyage, legs, tallies)}
            for point, legs, tallies in zip(points, ready, sailed, strict=True)
        ],
    }


_COMPARE = ResultKind("compare_voyage", variants_view.compare, variants_view.compare_details)
_SWEEP = ResultKind("sweep_voyage", variants_view.sweep, variants_view.sweep_details)
COMPARE = Command("compare", CompareRequest, compare, [_COMPARE], ignores=IGNORES, searches=True)
SWEEP = Command("sweep", SweepRequest, sweep, [_SWEEP], ignores=IGNORES, searches=True)
