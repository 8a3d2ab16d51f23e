"""Rolling pools for one ship's turn, with the dice slots that keep each roll apart."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.core.lanes import Lanes, Mask, most, negate, total, when
from sim.tempo.vessel import Situation, Vessel

# A step of the turn has three slots: its own roll, a roll that follows from it, and a choice.
ROLL, RESULT, CHOICE = range(3)
STEPS = {"sequence": 0, "free": 3, "action": 6, "nautical": 9, "melee": 12, "officer": 15}
FIRST_ROUT_CHECK = 128


@dataclass
class Hand:
    """The dice of one step."""

    at: Situation
    dice: Any
    slot: int
    watch: Callable[[str, Lanes, Lanes], None] | None = None

    def roll(
        self, what: str, slot: int, pool: Lanes, lanes: Mask, double_tens: bool = True
    ) -> Lanes:
        """Successes where `lanes` holds, and 0 elsewhere."""
        health = self.at.me.health
        size = np.broadcast_to(when(lanes, most(pool, 0)), health.shape).astype(
            health.dtype, copy=False
        )
        if 4 * np.count_nonzero(size) < len(size):  # few enough to be worth picking out
            successes, rows = np.zeros_like(health), np.flatnonzero(size != 0)
            if len(rows):
                successes[rows] = self.dice.take(rows).pool(
                    self.slot + slot, size.take(rows), double_tens
                )
        else:
            successes = self.dice.pool(self.slot + slot, size, double_tens)
        if self.watch:
            self.watch(what, size, successes)
        return successes


def with_next_roll(ship: Vessel, pool: Lanes, lanes: Mask) -> Lanes:
    """Add, and use up, what a Charm gave to the ship's next roll."""
    pool = total(pool, ship.next_roll)
    if isinstance(ship.next_roll, np.ndarray):
        ship.next_roll = when(negate(lanes), ship.next_roll)
    return pool
