"""How a party tends to arrive at each leg, from a few voyages under the starting weights."""

from collections.abc import Sequence

import numpy as np

from analysis.experiments.lab import Lab
from sim.core.driver import Carried
from sim.run.sailing import dice_of, fight
from sim.scenario.matchup import Matchup
from sim.scenario.voyage.definition import unscathed
from sim.scenario.voyage.parts import OUT, SESSION, is_at_least
from sim.scenario.voyage.passage import is_afloat, lanes_of

SCOUTS = 500
_UNSCATHED = 0.2  # of the arrivals that a leg is learned from


def repeated(carried: Carried, lanes: int) -> Carried:
    return lanes_of(carried, np.arange(lanes, dtype=np.intp) % carried[OUT].shape[1])


def danger(position: int) -> float:
    """The weight of a leg's risk in a well-paced night. `position` is from 0."""
    return float((position + 1) ** 1.5)


def budgeted(legs: Sequence[Matchup], at: int, arrived: Carried) -> Carried:
    """With only this leg's part of the purse. The starting weights would spend all of it at once."""
    purse, party = legs[at].voyaging.purse, legs[at].sides[0].strategy
    if not purse or party.scripted:
        return arrived
    sharing = [danger(at)]
    for later in range(at + 1, len(legs)):
        rest = legs[later].leg.rest
        if rest and is_at_least(rest.name, SESSION):
            break
        sharing.append(danger(later))
    return arrived | {purse: np.rint(arrived[purse] * sharing[0] / sum(sharing)).astype(np.int64)}


def scouted(lab: Lab, legs: Sequence[Matchup], at: int, arrived: Carried) -> tuple[float, Carried]:
    """The chance to pass a leg; and as many arrivals at the next, among those that get there."""
    (matchup,) = lab.experts.pretrained([legs[at]], learning=False)
    size, purse, begun = arrived[OUT].shape[1], matchup.voyaging.purse, budgeted(legs, at, arrived)
    played = fight(matchup, dice_of(matchup, lab.seed + 2, 0, size), begun, lab.runner.resources)
    left = played.left[0]
    if purse:
        left[purse] += arrived[purse] - begun[purse]
    passed = matchup.leg.passed(played.outcome, left)
    going = np.flatnonzero(passed & is_afloat(left))
    onward = repeated(lanes_of(left, going), size) if len(going) else arrived
    return float(passed.mean()), rested(legs, at, onward)


def rested(legs: Sequence[Matchup], at: int, left: Carried) -> Carried:
    """Ready for the next leg, if there is one."""
    rest = legs[at + 1].leg.rest if legs[at + 1 :] else None
    return rest.after(legs[at], left) if rest else left


def to_learn_from(lab: Lab, legs: Sequence[Matchup]) -> list[Carried]:
    """For each leg: the likely arrivals, and others that a party could reach by playing otherwise."""
    best, rng = unscathed(legs), np.random.default_rng(lab.seed)
    found = [now := repeated(best[0], SCOUTS)]
    for at, own in enumerate(best[1:]):
        now = scouted(lab, legs, at, now)[1]
        is_whole = rng.random(SCOUTS) < _UNSCATHED
        varied = {name: np.where(is_whole, own[name], each) for name, each in now.items()}
        if purse := legs[at].voyaging.purse:
            spent = rested(legs, at, best[at] | {purse: np.zeros_like(own[purse])})[purse]
            drawn = rng.integers(spent, own[purse] + 1, now[purse].shape, np.int64)
            varied[purse] = np.where(rng.random(SCOUTS) < 0.6, drawn, varied[purse])
        found.append(varied)
    return found
