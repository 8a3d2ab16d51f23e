"""Variants against a baseline, on the same dice."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from itertools import count
from typing import Annotated, Any, Self

from analysis.command import Command, Request, pair_of
from analysis.experiments.adapt import adapted
from analysis.experiments.contrasts import contrast, paired_difference, roster_pairs
from analysis.experiments.lab import Lab
from analysis.options import ADAPT, A, B, Option
from analysis.present.expert import LEARNED_APART
from analysis.present.kinds import ResultKind
from analysis.questions.compare import answer, view
from analysis.questions.compare.result import CompareResult, RosterResult, SideEffects
from analysis.results import BattleResult, Reading, header
from analysis.stats import estimates
from analysis.stats.summary import mean_of, measure_of, size_of
from sim.core.driver import SIDES
from sim.core.network import Network
from sim.errors import InputError, place
from sim.run.tally import Tally
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.changes import Changes

MOST_VARIANTS = 200
MOST_MATCHUPS = 10_000  # as in the largest table of `matrix`
_STALEMATES = (0, 0, 0, 1)
VARIANTS = Option(
    list[str],
    "V",
    "A rules file, key=value[,key=value] or a house rule's name; join some with +. Repeatable.",
    flag="variant",
)


@dataclass(frozen=True)
class Variant:
    name: str
    changes: Changes
    path: str = ""  # of its file, to tell it from another of that name


def labelled(variants: Sequence[Variant]) -> list[Variant]:
    """No two alike."""
    names = Counter(each.name for each in variants)
    taken, found = set[str](), []
    for variant in variants:
        name = variant.path if variant.path and names[variant.name] > 1 else variant.name
        labels = (name if n == 1 else f"{name} ({n})" for n in count(1))
        taken.add(label := next(each for each in labels if each not in taken))
        found.append(replace(variant, name=label))
    return found


def variants_written(variants: Sequence[Variant]) -> list[dict[str, Any]]:
    return [{"name": each.name, "set": each.changes.to_dict()} for each in labelled(variants)]


def variants_held(result: Any, scenario: Scenario) -> list[Variant]:
    return [Variant(e["name"], scenario.read(e["set"])) for e in result["request"]["variants"]]


def check_count(variants: Sequence[Variant]) -> None:
    if not 0 < len(variants) <= MOST_VARIANTS:
        raise InputError(
            f"there are {len(variants)} variants. Allowed: 1 to {MOST_VARIANTS}, each after --variant."
        )


@dataclass(frozen=True)
class CompareRequest(Request):
    """What does each house rule change?

    Without sides, it covers the whole roster. A variant is a dict of settings, `key=value` text, a
    rules file or a house rule's name. `variants` is a list of them, or a dict of them by name.
    A voyage may take the place of the two sides.

    >>> found = wg.compare("sloop", "sloop", {"heavy guns": {"a.shoot": 3}}, scene="fight")
    >>> found.to_frame()["verdict"].iloc[-1]
    'helps a'
    """

    a: Annotated[str | None, A] = None
    b: Annotated[str | None, B] = None
    variants: Annotated[Sequence[Variant], VARIANTS] = ()
    _: KW_ONLY
    adapt: Annotated[bool, ADAPT] = False

    @classmethod
    def held_in(cls, result: Any, scenario: Scenario, networks: Mapping[str, Network]) -> Self:
        return cls.read(result["request"] | {"variants": variants_held(result, scenario)}, scenario)

    @property
    def written(self) -> dict[str, Any]:
        return super().written | {"variants": variants_written(self.variants)}

    @property
    def uses_roster(self) -> bool:
        return pair_of(self.a, self.b) is None

    @property
    def kind(self) -> str:
        return "compare_roster" if self.uses_roster else "compare"


def compare(lab: Lab, request: CompareRequest) -> CompareResult | RosterResult:
    sides, variants, adapt = pair_of(request.a, request.b), request.variants, request.adapt
    check_count(variants)
    variants = labelled(variants)
    pairs = [sides] if sides else roster_pairs(lab)
    if (size := len(pairs) * (1 + len(variants))) > MOST_MATCHUPS:
        raise InputError(
            f"{len(lab.scenario.roster):,} ships make {len(pairs):,} pairs, and with the variants {size:,} "
            f"matchups. The limit is {MOST_MATCHUPS:,}. Name two sides, or fewer ships with --roster."
        )
    lab.check_size(size)
    scenarios = {"": lab.scenario} | {
        f"the variant {each.name!r}": lab.scenario.changed(each.changes) for each in variants
    }
    groups: list[list[Matchup]] = [[] for _ in pairs]
    notes: list[list[str]] = [[] for _ in pairs]
    for where, scenario in scenarios.items():
        for pair, group, own in zip(pairs, groups, notes, strict=True):
            with place(where):
                if sides:
                    group.append(scenario.matchup(*pair))
                else:
                    pairing = scenario.paired(*pair, any_size=False)
                    group.append(pairing.matchup)
                    own += pairing.notes
    groups = lab.ready(groups)
    flat = [matchup for group in groups for matchup in group]
    sampled, reported = (lab.doing("Playing") if adapt else lab).in_full(groups)
    results, games = iter(reported), iter(adapted(lab, flat) if adapt else [None] * len(flat))
    found = []
    for (baseline, *changed), (before, *tallies), own in zip(groups, sampled, notes, strict=True):
        data: CompareResult = {
            **header("compare"),
            "baseline": next(results),
            "adapted": next(games),
            "variants": [],
        }
        data["baseline"]["notes"] = list(dict.fromkeys(data["baseline"]["notes"] + own))
        for variant, matchup, after in zip(variants, changed, tallies, strict=True):
            result = next(results)
            data["variants"].append(
                {
                    "name": variant.name,
                    "set": variant.changes.to_dict(),
                    "result": result,
                    **contrast(baseline, matchup, before, after, len(variants) * len(pairs)),
                    "side_effects": _side_effects(
                        baseline, matchup, data["baseline"], result, after
                    ),
                    "adapted": next(games),
                }
            )
        found.append(data)
    if sides:
        return found[0]
    roster: RosterResult = {
        **header("compare_roster"),
        "system": lab.scenario.system.name,
        "matchups": found,
    }
    return roster


def _rounds_gap(tally: Tally) -> Reading:
    total, squares = tally["rounds_gap"]
    return estimates.mean(total, squares, size_of(tally))


def _side_effects(
    baseline: Matchup, variant: Matchup, before: BattleResult, after: BattleResult, tally: Tally
) -> SideEffects:
    none = estimates.exactly(0.0)
    declared = baseline.metrics
    return {
        "stalemate": none
        if variant == baseline
        else paired_difference(variant, tally, _STALEMATES),
        "rounds": mean_of(_rounds_gap, tally),
        "metrics": [
            {
                "side": side,
                "key": metric.key,
                "label": metric.label,
                "share": metric.share,
                "baseline": measure_of(before["metrics"][side], metric.key),
                "variant": measure_of(after["metrics"][side], metric.key),
            }
            for side in SIDES
            for metric in declared[side]
            if metric.headline
        ],
    }


_KINDS = [
    ResultKind("compare", answer.compare, view.compare, learned=LEARNED_APART),
    ResultKind("compare_roster", answer.compare_roster, view.compare_roster, learned=LEARNED_APART),
]
COMPARE = Command("compare", CompareRequest, compare, _KINDS)
