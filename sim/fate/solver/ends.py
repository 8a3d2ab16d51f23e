"""Which outcome a duel has, and by which ending, for every condition of its two ships."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim.core.arrays import Integers, Lanes, Mask, both, either, most, pick
from sim.core.driver import OUTCOMES, outcome_code
from sim.fate.play import counters as counted
from sim.fate.play.duel import LoneShip
from sim.fate.play.vessel import Vessel
from sim.fate.solver.kernel import I_CONCEDE, I_FLEE, IT_CONCEDES
from sim.fate.solver.stakes import payoff_at
from sim.fate.solver.states import States
from sim.scenario.scene.referee import Referee, overruled

GOES_ON = -1


class Ends(NamedTuple):
    """For one side's turn. Each entry is a place among the payoffs, with empty purses; or GOES_ON."""

    leaving: Integers  # [how, my condition + 1, its + 1], where a ship leaves; 0 is taken out
    called: Integers  # [my condition, its], where both are still there
    at_time: Integers  # the same, once the rounds have run out


def ends_of(states: States, round_: int) -> Ends:
    axes = states.mine, states.theirs
    how, *hulls = np.ix_(
        np.arange(4, dtype=np.intp), *(np.arange(-1, a.conditions, dtype=np.intp) for a in axes)
    )
    shape = np.broadcast_shapes(how.shape, *(each.shape for each in hulls))
    left = [
        counted.departure(hull < 0, both(hull >= 0, how == concedes), both(hull >= 0, flees))
        for hull, concedes, flees in zip(
            hulls, (I_CONCEDE, IT_CONCEDES), (how == I_FLEE, False), strict=True
        )
    ]
    ships = [
        a.vessel(hull, np.zeros(1, np.intp), False) for a, hull in zip(axes, hulls, strict=True)
    ]
    over, code = judged(states, round_, ships, left)
    code = np.zeros(shape, np.int32) + code
    called = np.asarray(pick(over, code, GOES_ON), np.int32)
    return Ends(code.astype(np.int32), called[0, 1:, 1:], code[0, 1:, 1:])


def judged(
    states: States, round_: int, ships: Sequence[Vessel], left: list[Lanes]
) -> tuple[Mask, Lanes]:
    """Where the battle is over; and its entry, if it ends as it stands. The mover's ship is first."""
    by_side = slice(None, None, -1 if states.side else 1)
    beaten: tuple[Mask, ...] = tuple(map(counted.is_beaten, left[by_side]))
    ending: Lanes = counted.ending_of(most(*left))
    over: Mask = either(*(each > 0 for each in left))
    if referee := Referee.of(states.setup.matchup):
        sides = [LoneShip(*each).status for each in zip(ships, left, strict=True)][by_side]
        over = either(over, referee.judge(round_, sides, True))
        beaten, ending = referee.beaten(sides), overruled(ending, referee.ending(sides))
    code = np.asarray(ending, np.int32) * len(OUTCOMES) + outcome_code(*beaten)
    return over, payoff_at(states, code, ships, left)
