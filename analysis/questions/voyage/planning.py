"""Making each `expert` play for the whole voyage.

It goes backwards. Each leg is solved or learned for what its ends are worth to the legs after it, and
then gives the leg before it that same worth, for each way to arrive.
"""

import math
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from analysis.experiments.experts import NO_EFFORT
from analysis.experiments.lab import Lab
from analysis.experiments.solvable import work_to_solve
from analysis.questions.voyage.scouting import repeated, to_learn_from
from sim.core.driver import Carried
from sim.run.sailing import dice_of, fight
from sim.scenario.matchup import Matchup
from sim.scenario.voyage.outlook import Fit, Outlook
from sim.scenario.voyage.passage import Snapshot

FITTED_TO = 6000  # battles
# For solving, even at a quick effort: the legs' errors add up, and against a script none cancels.
_PATIENCE = 1.0
_AT_ONCE = 1.0  # of the solver's work, for a leg between two scripts


class Plan(NamedTuple):
    legs: list[Matchup]  # ready to play
    # The same, but that the party fights each leg as if it were the last. Empty if it plans nothing.
    heedless: list[Matchup]


def _plans(matchup: Matchup, side: int) -> bool:
    """Does this side of a ready matchup take notice of the legs to come?"""
    own = matchup.without_slips.sides[side].strategy
    return own.optimal or own.is_expert


def _is_learned(matchup: Matchup) -> bool:
    return any(s.strategy.is_expert and s.strategy.learned for s in matchup.without_slips.sides)


def _outlook(lab: Lab, matchup: Matchup, arrivals: partial[Carried]) -> Outlook:
    """Exact where the solver can give it. An expert does not count on slips, as in any battle."""
    matchup, solving = matchup.without_slips, matchup.system.solving
    is_scripted = all(side.strategy.scripted for side in matchup.sides)
    if solving and (matchup.has_optimal or (is_scripted and work_to_solve(matchup) <= _AT_ONCE)):
        table = solving.solver(lab.runner.resources.threads).outlook(matchup, lab.report())
        if table:
            return table
    arrived, dice = repeated(arrivals(), FITTED_TO), dice_of(matchup, lab.seed + 4, 0, FITTED_TO)
    played = fight(matchup, dice, arrived, lab.runner.resources, lab.report())
    return Fit.to(matchup, arrived, matchup.leg.worth(matchup, played.outcome, played.left[0]))


def plan(lab: Lab, asked: Sequence[Matchup]) -> Plan:
    scouts = cache(lambda: to_learn_from(lab, asked))
    learning = [
        at
        for at, each in enumerate(asked)
        if each.without_slips.untrained and lab.experts.work_to_solve(each, _PATIENCE) == math.inf
    ]
    begun = [
        asked[at].with_passage(arrivals=Snapshot.of(scouts()[at])) if at else asked[at]
        for at in learning
    ]
    # Each is made ready by itself, so that a long voyage's legs are played as well as a short one's.
    trained = dict(zip(learning, lab.each_ready(begun, apart=True), strict=True))
    alone = [
        trained.get(at) or lab.each_ready([each], patience=_PATIENCE)[0]
        for at, each in enumerate(asked)
    ]
    is_idle = lab.experts.effort == NO_EFFORT
    planners = [
        at for at, m in enumerate(alone) if m.has_optimal or (_is_learned(m) and not is_idle)
    ]
    legs = list(alone)
    for at in reversed(range(planners[0] if planners else len(legs), len(legs) - 1)):
        later, rest = legs[at + 1], legs[at + 1].leg.rest
        assert rest
        step = lab.doing(f"Planning leg {later.leg.number + 1}")
        outlook = _outlook(step, later, partial(lambda at: scouts()[at], at + 1))
        legs[at] = alone[at].with_passage(onward=(rest, outlook))
        if at in planners and _is_learned(legs[at]):
            legs[at] = lab.experts.further(legs[at], lab.doing("Training for the later legs").step)
    if not any(_plans(legs[at], 0) for at in planners if at + 1 < len(legs)):
        return Plan(legs, [])
    heedless = [
        each.with_strategy(own.sides[0].strategy, 0).with_passage(heedless=True)
        for each, own in zip(legs, alone, strict=True)
    ]
    return Plan(legs, heedless)
