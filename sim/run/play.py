"""From matchups to finished battles: the system's engine and policies, under the driver."""

from collections.abc import Sequence

import numpy as np

from sim.core import driver
from sim.core.arrays import Integers, either, flags, part
from sim.core.dice import Dice
from sim.core.driver import Battles
from sim.core.progress import Report, ignore
from sim.learn.policy import policies_of
from sim.scenario.matchup import Matchup
from sim.system import Event, Resources


def play(
    matchups: Sequence[Matchup],
    seed: int,
    start: int,
    stop: int,
    *,
    counted: bool = True,
    wide: bool = False,
    events: list[Event] | None = None,
    resources: Resources | None = None,
    report: Report = ignore,
) -> Battles:
    """The same battles of one matchup, or of each of several of one kind, end to end.

    With `events`, a single battle is recorded there.
    """
    system = matchups[0].system
    engine, dice = system.engine(matchups, wide, events), Dice.of(seed, start, stop, len(matchups))
    state, policies = engine.start(dice), policies_of(matchups[0], resources or Resources(), dice)
    counters = driver.counters_for(engine, state, runs=len(matchups), on=counted, wide=wide)
    return driver.finish(engine, state, policies, dice, counters, report)


def outcomes_led_by(
    side: str, matchups: Sequence[Matchup], dice: Dice, played: Battles, report: Report
) -> Integers:
    """How the first battles of each matchup come out if this side acts first.

    `dice` are those battles', and `played` is the whole run. Where it already had that order of
    acting, nothing is played again.
    """
    runs, system = len(matchups), matchups[0].system
    led = [each.led_by(side) for each in matchups]
    engine = system.engine(led, False, None)
    state = engine.start(dice)
    firsts = (
        np.arange(len(played.outcome), dtype=np.intp)
        .reshape(runs, -1)[:, : len(dice) // runs]
        .ravel()
    )
    outcome = part(played.outcome, firsts)
    differs = either(
        *(part(was, firsts) != now for was, now in zip(played.order, state.order, strict=True))
    )
    if len(rows := np.flatnonzero(flags(differs, len(dice)))):
        # The solution of the matchup itself holds both orders.
        playing = matchups[0] if matchups[0].has_optimal else led[0]
        state, policies = state.take(rows), policies_of(playing, Resources(), dice)
        counters = driver.counters_for(engine, state, on=False)
        outcome[rows] = driver.finish(
            engine, state, policies, dice.take(rows), counters, report
        ).outcome
    return outcome
