"""Playing voyages: each leg is a battle, begun from what the last leg and the rest left."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sim.core import driver
from sim.core.arrays import Flags, Integers, Rows
from sim.core.dice import Dice
from sim.core.driver import OUTCOMES, Battles, Carried
from sim.core.progress import Report, ignore, share_of
from sim.learn.policy import policies_of
from sim.run.tally import Tally
from sim.scenario.matchup import Matchup
from sim.scenario.voyage.parts import OUT
from sim.scenario.voyage.passage import is_afloat, lanes_of
from sim.system import Event, Resources

GAUGE, SHIPS = "gauge:", "ships"
_A_LEG = 0xD1B54A32D192ED03  # added to the seed. The first leg's dice are the battle's own


class Sailed(NamedTuple):
    """One leg, in those voyages that got to it."""

    rows: Rows  # which of the voyages those are
    arrived: Carried
    played: Battles
    passed: Flags

    @property
    def left(self) -> Carried:
        return self.played.left[0]

    @property
    def goes_on(self) -> Flags:
        return self.passed & is_afloat(self.left)


def dice_of(matchup: Matchup, seed: int, start: int, stop: int) -> Dice:
    return Dice.of(seed + matchup.leg.number * _A_LEG, start, stop)


def fight(
    matchup: Matchup,
    dice: Dice,
    arrived: Carried,
    resources: Resources,
    report: Report = ignore,
    events: list[Event] | None = None,
    wide: bool = False,
) -> Battles:
    """Only a battle that is recorded in `events` keeps its counters."""
    if not len(dice):
        none = np.zeros(0, np.int8)
        return Battles(none, none, left=[arrived])
    engine = matchup.system.engine([matchup], wide, events)
    state, policies = engine.start(dice, [arrived]), policies_of(matchup, resources, dice)
    counters = driver.counters_for(engine, state, on=events is not None)
    return driver.finish(engine, state, policies, dice, counters, report, carry=True)


def play_legs(
    legs: Sequence[Matchup],
    seed: int,
    start: int,
    stop: int,
    resources: Resources,
    report: Report = ignore,
    events: Sequence[list[Event]] = (),
) -> Iterator[Sailed]:
    """Voyages `start` to `stop`. With a list in `events` for each leg, a single one is recorded."""
    last: Sailed | None = None
    for number, matchup in enumerate(legs):
        passage, dice = matchup.leg, dice_of(matchup, seed, start, stop)
        if last and passage.rest:
            going = np.flatnonzero(last.goes_on)
            rows, dice = last.rows.take(going), dice.take(last.rows.take(going))
            arrived = passage.rest.after(matchup, lanes_of(last.left, going))
        else:
            rows = np.arange(len(dice), dtype=np.intp)
            begun = passage.arrivals and passage.arrivals.carried
            arrived = lanes_of(begun or matchup.voyaging.fresh(matchup), rows * 0)
        own = share_of(report, number / len(legs), 1 / len(legs))
        played = fight(matchup, dice, arrived, resources, own, events[number] if events else None)
        yield (
            last := Sailed(rows, arrived, played, passage.passed(played.outcome, played.left[0]))
        )


def gauges_of(matchup: Matchup, carried: Carried) -> dict[str, Integers]:
    """By lane: the party's ships, and each gauge summed over them."""
    afloat = carried[OUT] == 0
    found = {SHIPS: afloat, **matchup.voyaging.gauges(matchup, carried)}
    return {key: (each * afloat).sum(axis=0, dtype=np.int64) for key, each in found.items()}


def _counts(values: Integers, size: int = 0) -> list[int]:
    found: list[int] = np.bincount(values.astype(np.intp), minlength=size).tolist()
    return found


def _tally(matchup: Matchup, leg: Sailed) -> Tally:
    """`kept` counts the purses with which the party goes on."""
    voyaging = matchup.voyaging
    goes_on = leg.goes_on
    found = {
        "outcomes": _counts(leg.played.outcome, len(OUTCOMES)),
        "passed": [int(np.count_nonzero(leg.passed))],
    }
    for key, each in gauges_of(matchup, leg.arrived).items():
        found[GAUGE + key] = [int(each.sum(dtype=np.int64)), int(np.vecdot(each, each))]
    if voyaging.purse:
        purses = (leg.left[voyaging.purse] * (leg.left[OUT] == 0)).sum(axis=0, dtype=np.int64)
        found["kept"] = _counts(purses[goes_on])
    return found


def tallies_of(
    voyages: Sequence[Sequence[Matchup]],
    seed: int,
    start: int,
    stop: int,
    resources: Resources,
    report: Report,
) -> list[Tally]:
    """One for each leg of each voyage. A last leg's `joint` pairs its completions with the first voyage's.

    The voyages take each leg together, while its solution is at hand.
    """
    sailing = [play_legs(each, seed, start, stop, resources) for each in voyages]
    found: list[list[Tally]] = [[] for _ in voyages]
    completed = np.zeros((len(voyages), stop - start), np.int8)
    for number in range(legs := len(voyages[0])):
        for at, leg in enumerate(map(next, sailing)):
            found[at].append(_tally(voyages[at][number], leg))
            completed[at, leg.rows] = leg.passed * (number + 1 == legs)
            report((number + (at + 1) / len(voyages)) / legs)
    for tallies, own in zip(found, completed, strict=True):
        tallies[-1]["joint"] = _counts(2 * completed[0] + own, 4)
    return [each for tallies in found for each in tallies]
