"""What a fix does to the roster's other matchups."""

import math
from collections.abc import Sequence

from analysis.experiments.contrasts import paired, roster_pairs
from analysis.experiments.lab import Lab
from analysis.experiments.parameters import attempt
from analysis.questions.tune.axes import Candidate, under
from analysis.questions.tune.result import RosterEffect
from analysis.stats.summary import brief
from sim.scenario.matchup import Matchup
from sim.scenario.sides import class_key, seat_in

ROSTER_BATTLES, ROSTER_PAIRS = 10_000, 30
_MOST_WORK = 24.0  # to train their experts


def roster_effects(
    lab: Lab, candidates: Sequence[Candidate], tuned: Sequence[Matchup]
) -> tuple[list[list[RosterEffect]], int]:
    """For each candidate, the pairs that it touches; and how many experts left too slow to try."""
    scenario, skipped = lab.scenario, [{side.fleet for side in each.sides} for each in tuned]
    changes = [
        (
            under(scenario, each.named),
            {k: v for k, v in each.values.items() if not seat_in(k.rpartition(".")[0])},
        )
        for each in candidates
    ]
    owners: dict[tuple[Matchup, ...], list[int]] = {}
    touched = {scenario.keys.whose(k) for _, each in changes for k in each}
    touched |= {"" for each in candidates if each.named}
    for pair in roster_pairs(lab):
        if len(owners) == ROSTER_PAIRS:
            break
        if not touched & {"", *map(class_key, pair)}:
            continue
        baseline = attempt(scenario, {}, *pair)
        changed = {
            i: m for i, each in enumerate(changes) if (m := attempt(*each, *pair)) and m != baseline
        }
        if baseline and changed and set(pair) not in skipped:
            owners[baseline, *changed.values()] = list(changed)
    # Duels are solved as coarsely as their number needs, but no training is cut short.
    works = {
        group: sum(map(lab.experts.work_to_ready, group))
        for group in owners
        if group[0].untrained and max(map(lab.experts.work_to_solve, group)) == math.inf
    }
    spent, slow = 0.0, 0
    for group in sorted(works, key=works.__getitem__):
        if (spent := spent + works[group]) > _MOST_WORK:
            del owners[group]
            slow += 1
    groups = lab.ready(list(owners))
    effects: list[list[RosterEffect]] = [[] for _ in candidates]
    for (baseline, *others), (before, *tallies), whose in zip(
        groups, lab.at_most(ROSTER_BATTLES).sample(groups), owners.values(), strict=True
    ):
        for index, matchup, after in zip(whose, others, tallies, strict=True):
            effects[index].append(
                {
                    "a": baseline.sides[0].label,
                    "b": baseline.sides[1].label,
                    "baseline": brief(baseline, before),
                    **paired(baseline, matchup, before, after, len(groups)),
                }
            )
    return effects, slow
