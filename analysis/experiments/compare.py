"""Variants against a baseline, on the same dice."""

import operator
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, count, dropwhile

from analysis.experiments.adapt import adapted
from analysis.experiments.lab import Lab
from analysis.results import (
    BattleResult,
    Brief,
    CompareResult,
    Contrast,
    Estimate,
    Paired,
    Reading,
    RosterResult,
    SideEffects,
    Verdict,
    header,
)
from analysis.stats import estimates
from analysis.stats.margins import margin_of
from analysis.stats.summary import (
    brief,
    mean_of,
    measure_of,
    measures,
    score_of,
    size_of,
    with_luck,
)
from analysis.stats.usage import is_explored, usage_of
from sim.core.driver import SIDES
from sim.errors import InputError, place
from sim.run.tally import Tally, trainings_of
from sim.run.worker import FIRST_MOVES
from sim.scenario.house_rules.definition import SECTION
from sim.scenario.matchup import GOALS, Matchup
from sim.scenario.settings.changes import Changes

MOST_VARIANTS = 200
MOST_MATCHUPS = 10_000  # as in the largest table of `matrix`
# All trainings start from one set of weights, whose own luck no spread between them can show.
_SHARED_LUCK = 0.003  # a standard error, as variants that do nothing show it in a duel
_STALEMATES = (0, 0, 0, 1)


@dataclass(frozen=True)
class Variant:
    name: str
    changes: Changes
    path: str = ""  # of its file, to tell it from another of that name


def _labelled(variants: Sequence[Variant]) -> list[Variant]:
    """No two alike."""
    names = Counter(each.name for each in variants)
    taken, found = set[str](), []
    for variant in variants:
        name = variant.path if variant.path and names[variant.name] > 1 else variant.name
        labels = (name if n == 1 else f"{name} ({n})" for n in count(1))
        taken.add(label := next(each for each in labels if each not in taken))
        found.append(replace(variant, name=label))
    return found


def _difference(
    variant: Matchup, after: Tally, worth: Sequence[float], z: float = estimates.Z
) -> Estimate:
    found = with_luck(lambda each: estimates.difference(each["joint"], worth, z), after, z, -1.0)
    if trainings_of(after):
        return estimates.widened(found, z * _SHARED_LUCK, -1.0, 1.0)
    margin = variant.coarse and margin_of(variant, score_of(variant, after)["value"])["margin"]
    return estimates.widened(found, margin, -1.0, 1.0) if margin else found


def _verdict(gap: Estimate, baseline: Matchup, variant: Matchup, after: Tally) -> Verdict:
    if gap["low"] > 0 or gap["high"] < 0:
        return "helps a" if gap["low"] > 0 else "helps b"
    known = {move.key for move in baseline.house.actions}
    if new := [move for move in variant.house.actions if move.key not in known]:
        declared = variant.metrics
        usage = usage_of(variant, {key: measures(declared[key], key, after) for key in SIDES})
        if not all(is_explored(variant, usage[move.key]) for move in new):
            return "not tried"
    return "too close to call"


def contrast(
    baseline: Matchup, variant: Matchup, before: Tally, after: Tally, comparisons: int
) -> Contrast:
    """How a variant differs from the baseline that it was paired with."""
    z, same = estimates.critical(comparisons), variant == baseline
    gap = estimates.exactly(0.0) if same else _difference(variant, after, GOALS[baseline.goal], z)
    return {
        "difference": gap,
        "verdict": _verdict(gap, baseline, variant, after),
        "came_into_play": what_happened(before) != what_happened(after),
    }


def paired(
    baseline: Matchup, variant: Matchup, before: Tally, after: Tally, comparisons: int
) -> Paired:
    return {**brief(variant, after), **contrast(baseline, variant, before, after, comparisons)}


def what_happened(tally: Tally) -> Tally:
    """Every count and sum of squares. If two runs share them all, no battle went differently."""
    paired = ("joint", "rounds_gap", FIRST_MOVES)
    return {
        key: list(dropwhile(operator.not_, row[::-1]))  # a house rule may add endings
        for key, row in tally.items()
        # A rule's own counts show that it was there, and not that it made a difference.
        if not key.endswith(paired) and f".{SECTION}" not in key
    }


def contrasts(
    lab: Lab, baseline: Matchup, variants: Sequence[Matchup]
) -> tuple[Brief, list[Paired]]:
    """The baseline and each variant in brief, with each variant's difference. All must be ready."""
    before, *tallies = lab.sample([[baseline, *variants]])[0]
    return brief(baseline, before), [
        paired(baseline, variant, before, after, len(variants))
        for variant, after in zip(variants, tallies, strict=True)
    ]


def roster_pairs(lab: Lab) -> list[tuple[str, str]]:
    roster = lab.scenario.roster
    return list(combinations(roster, 2)) or [(roster[0], roster[0])]


def compare(
    lab: Lab, sides: tuple[str, str] | None, variants: Sequence[Variant], adapt: bool = False
) -> CompareResult | RosterResult:
    if not 0 < len(variants) <= MOST_VARIANTS:
        raise InputError(
            f"there are {len(variants)} variants. Allowed: 1 to {MOST_VARIANTS}, each after --variant."
        )
    variants = _labelled(variants)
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
    baseline: Matchup,
    variant: Matchup,
    before: BattleResult,
    after: BattleResult,
    tally: Tally,
) -> SideEffects:
    none = estimates.exactly(0.0)
    declared = baseline.metrics
    return {
        "stalemate": none if variant == baseline else _difference(variant, tally, _STALEMATES),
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
