"""What each way for a duel to end is worth. In a voyage, that hangs on what the party has left."""

from collections.abc import Sequence

import numpy as np

from sim.core.arrays import Integers, Lanes, least, negate, when
from sim.core.driver import OUTCOMES
from sim.fate.play import counters as counted
from sim.fate.play import status
from sim.fate.play.vessel import Vessel
from sim.fate.solver.states import Axes, States, Values
from sim.scenario.matchup import GOALS


def _party(states: States) -> Axes:
    return states.theirs if states.side else states.mine


def _shape(party: Axes) -> tuple[int, int, int]:
    """[outcome, the party's condition + 1, its fate points]. A condition of 0 is out."""
    return len(OUTCOMES), party.conditions + 1, party.fates


def payoffs_of(states: States) -> Values:
    """To side a. Without stakes, there is one for each `ending * len(OUTCOMES) + outcome`."""
    matchup, party = states.setup.matchup, _party(states)
    if not matchup.has_stakes:
        return np.array(GOALS[matchup.goal] * len(matchup.endings), float)
    outcome, place, fate = np.indices(_shape(party), np.intp).reshape(3, -1)
    left = status.lasting(party.vessel(np.maximum(place - 1, 0), fate, False), place == 0)
    columns = {name: np.full((1, len(place)), each, np.int64) for name, each in left.items()}
    return matchup.scores(outcome, [columns])


def payoff_at(states: States, code: Lanes, ships: Sequence[Vessel], left: Sequence[Lanes]) -> Lanes:
    """Where among the payoffs a duel ends. The mover's ship is first."""
    if not states.setup.matchup.has_stakes:
        return code
    party, ship = _party(states), ships[states.side]
    sails_on = negate(counted.is_beaten(left[states.side]))
    place = when(sails_on, np.asarray(party.condition(ship), np.int32) + 1)
    _, places, fates = _shape(party)
    return (code % len(OUTCOMES) * places + place) * fates + least(ship.fate, party.fates - 1)


def fate_offsets(states: States) -> Integers:
    """For each pair of purses: how far on among the payoffs its fate points put an end that had none."""
    shape = states.mine.purses, states.theirs.purses
    fates = _party(states).fates if states.setup.matchup.has_stakes else 1
    return np.asarray(np.indices(shape, np.int32)[states.side].ravel() % fates, np.int32)
