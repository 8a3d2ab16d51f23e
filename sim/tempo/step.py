"""One step of a turn: the two ships, and the dice slots that keep each of its rolls apart."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sim.core.arrays import Lanes, Mask, integers, most, negate, total, when
from sim.core.dice import TurnDice
from sim.tempo.account import Account
from sim.tempo.situation import Situation
from sim.tempo.state import Vessel

# A step of the turn has three slots: its own roll, a roll that follows from it, and a choice.
ROLL, RESULT, CHOICE = range(3)
STEPS = {"sequence": 0, "free": 3, "action": 6, "nautical": 9, "melee": 12, "officer": 15}
FIRST_ROUT_CHECK = 128


def roll(
    at: Situation, dice: TurnDice, slot: int, pool: Lanes, lanes: Mask, double_tens: bool = True
) -> tuple[Lanes, Lanes]:
    """The dice rolled, and their successes."""
    size = integers(when(lanes, most(pool, 0)), len(at.battle), at.me.width)
    if 4 * np.count_nonzero(size) >= len(size):
        return size, dice.pool(slot, size, double_tens)
    successes = np.zeros_like(size)
    if len(rows := np.flatnonzero(size != 0)):  # few enough to be worth picking out
        successes[rows] = dice.take(rows).pool(slot, size.take(rows), double_tens)
    return size, successes


@dataclass
class Step:
    at: Situation
    own: Account
    theirs: Account
    dice: TurnDice
    slot: int
    watch: Callable[[str, Lanes, Lanes], None] | None = None

    def roll(
        self, what: str, slot: int, pool: Lanes, lanes: Mask, double_tens: bool = True
    ) -> Lanes:
        """Successes where `lanes` holds, and 0 elsewhere."""
        size, successes = roll(self.at, self.dice, self.slot + slot, pool, lanes, double_tens)
        if self.watch:
            self.watch(what, size, successes)
        return successes


def with_next_roll(ship: Vessel, pool: Lanes, lanes: Mask) -> Lanes:
    """Add, and use up, what a Charm gave to the ship's next roll."""
    pool = total(pool, ship.next_roll)
    if isinstance(ship.next_roll, np.ndarray):
        ship.next_roll = when(negate(lanes), ship.next_roll)
    return pool
