"""How a variant differs from the baseline that it was paired with, on the same dice."""

import operator
from collections.abc import Sequence
from itertools import combinations, dropwhile

from analysis.experiments.lab import Lab
from analysis.results import Brief, Contrast, Estimate, Paired, Verdict
from analysis.stats import estimates
from analysis.stats.margins import margin_of
from analysis.stats.summary import brief, measures, score_of, with_luck
from analysis.stats.usage import is_explored, usage_of
from sim.core.driver import SIDES
from sim.run.tally import Tally, trainings_of
from sim.run.worker import FIRST_MOVES
from sim.scenario.house_rules.definition import SECTION
from sim.scenario.matchup import GOALS, Matchup

# All trainings start from one set of weights, whose own luck no spread between them can show.
_SHARED_LUCK = 0.003  # a standard error, as variants that do nothing show it in a duel


def paired_difference(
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
    gap = (
        estimates.exactly(0.0)
        if same
        else paired_difference(variant, after, GOALS[baseline.goal], z)
    )
    return {
        "difference": gap,
        "verdict": _verdict(gap, baseline, variant, after),
        "came_into_play": _what_happened(before) != _what_happened(after),
    }


def paired(
    baseline: Matchup, variant: Matchup, before: Tally, after: Tally, comparisons: int
) -> Paired:
    return {**brief(variant, after), **contrast(baseline, variant, before, after, comparisons)}


def _what_happened(tally: Tally) -> Tally:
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
