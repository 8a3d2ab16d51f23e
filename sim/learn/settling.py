"""Training in legs, which stops once a leg's play does no better than the last one's."""

from collections.abc import Callable
from dataclasses import asdict, replace

import numpy as np

from sim.core import driver
from sim.core.network import Network
from sim.core.progress import Report, share_of
from sim.learn.model import packed
from sim.learn.policy import NetworkPolicy
from sim.learn.rollout import Learner, started
from sim.learn.training import Schedule, Stage, drawing, improve
from sim.scenario.matchup import Matchup

_SETTLED = 0.04  # of score, gained in both seats together
_BATTLES = 1500  # which measure a gain to within about 0.015


def settle(
    learner: Learner,
    matchup: Matchup,
    schedule: Schedule,
    seed: int,
    stage: Stage,
    report: Report,
    keep: Callable[[bytes], None],
) -> None:
    """As `improve`, for self-play in one matchup. `keep` is given a checkpoint after each leg."""
    leg, draw = replace(schedule, work=schedule.work / schedule.legs), drawing([matchup])
    while stage.legs < schedule.legs:
        before = learner.actor.whole(matchup.system_name)
        stage.spent, stage.outplayed = 0.0, False
        own = share_of(report, stage.legs / schedule.legs, 1 / schedule.legs)
        improve(learner, draw, leg, seed, stage, own)
        stage.legs += 1
        # Play that is in a rut gains nothing either. So it gets two legs to find its way out,
        # and goes on for as long as a script does better.
        if 1 < stage.legs < schedule.legs and not stage.outplayed:
            after = learner.actor.whole(matchup.system_name)
            if gain(matchup, after, before, seed + stage.legs) < _SETTLED:
                return
        keep(packed(learner, asdict(stage)))


def gain(matchup: Matchup, new: Network, old: Network, seed: int) -> float:
    """How much more side a scores with `new` against `old`, than with `old` against `new`."""
    return _score(matchup, (new, old), seed) - _score(matchup, (old, new), seed)


def _score(matchup: Matchup, networks: tuple[Network, Network], seed: int) -> float:
    for side, network in enumerate(networks):
        matchup = matchup.with_strategy(matchup.sides[side].strategy.played_by(network), side)
    engine = matchup.system.engine([matchup], False, None)
    state, dice = started(engine, _BATTLES, 1, np.random.default_rng(seed))
    policies = NetworkPolicy(matchup, 0), NetworkPolicy(matchup, 1)
    counters = driver.counters_for(engine, state, on=False)
    played = driver.finish(engine, state, policies, dice, counters, carry=matchup.has_stakes)
    return float(matchup.scores(played.outcome, played.left).mean())
