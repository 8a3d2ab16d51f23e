"""The states of a duel: how many there are, and how they are numbered."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.core.arrays import Integers, Lanes, Mask, but, count
from sim.fate.setup import Setup
from sim.fate.vessel import Alone, Vessel
from sim.spec.matchup import Matchup

Values = NDArray[np.float64]


def reads_round(matchup: Matchup) -> bool:
    learned = any(side.strategy.learned for side in matchup.sides)
    return learned or bool(matchup.reads & {"round", "rounds_left"})


class Range(NamedTuple):
    close: bool
    closed: bool  # the value of `has_closed`


def ranges_of(setup: Setup) -> list[Range]:
    """Those that the duel can come to."""
    if setup.rules.stays_close:
        return [Range(True, True)]
    if setup.notes_closing:
        return [Range(False, False), Range(True, True), Range(False, True)]
    return [Range(close, setup.starts_close) for close in (False, True)]


@dataclass(frozen=True)
class Axes:
    """One ship's share of a state: its hull, and its purse of invokes and fate points."""

    setup: Setup
    side: int
    hulls: range
    banks: int
    fates: int

    @classmethod
    def of(cls, setup: Setup, side: int) -> "Axes":
        ship = setup.rosters[side].ships[0]
        return cls(
            setup,
            side,
            setup.hulls.span(ship),
            setup.rules.max_invokes + 1,
            ship.fate_points + 1,
        )

    @property
    def purses(self) -> int:
        return self.banks * self.fates

    @property
    def most_spent(self) -> int:
        return self.banks - 1 + min(self.fates - 1, self.setup.rules.fate_points_per_roll)

    def vessel(
        self, hull: Integers, purse: Integers, upper_hand: Mask, closed: bool = False
    ) -> Vessel:
        setup = self.setup
        bank, fate = (each.astype(setup.width) for each in np.divmod(purse, self.fates))
        hull = (hull + self.hulls.start).astype(setup.hulls.dtype)
        sheet = setup.rosters[self.side].sheet(0)
        return Vessel(
            setup,
            sheet,
            Alone(closed=closed),
            hull,
            bank,
            fate if self.fates > 1 else 0,
            upper_hand,
            {},
        )

    def hull(self, vessel: Vessel) -> Lanes:
        return vessel.hull - self.hulls.start

    def purse(self, vessel: Vessel) -> Lanes:
        return np.asarray(vessel.bank, np.int16) * self.fates + vessel.fate


class States:
    """States as one side sees them: [range, holder, my hull, its hull, my purse, its purse].

    The holder of the upper hand is 0 for nobody, 1 for me and 2 for the enemy.
    """

    def __init__(self, setup: Setup, side: int) -> None:
        self.setup, self.side = setup, side
        self.mine, self.theirs = mine, theirs = Axes.of(setup, side), Axes.of(setup, 1 - side)
        self.ranges = ranges_of(setup)
        self.shape = (
            len(self.ranges),
            3,
            len(mine.hulls),
            len(theirs.hulls),
            mine.purses,
            theirs.purses,
        )
        self.size = math.prod(self.shape)

    def range_number(self, close: Mask, closed: Mask) -> Lanes:
        if self.setup.notes_closing:
            return count(close) + 2 * count(but(closed, close))
        return 0 if self.setup.rules.stays_close else count(close)

    def digits(self, me: Vessel, enemy: Vessel, close: Mask) -> tuple[Lanes, ...]:
        mine, theirs = self.mine, self.theirs
        holder = count(me.upper_hand) + 2 * count(enemy.upper_hand)
        return (
            self.range_number(close, me.station.closed),
            holder,
            mine.hull(me),
            theirs.hull(enemy),
            mine.purse(me),
            theirs.purse(enemy),
        )

    @property
    def start(self) -> int:
        me, enemy = (
            Vessel.at_start(self.setup, self.setup.rosters[axes.side].sheet(0), Alone())
            for axes in (self.mine, self.theirs)
        )
        digits = self.digits(me, enemy, self.setup.starts_close)
        return int(np.ravel_multi_index([int(each) for each in digits], self.shape))


def turned(values: Values) -> Values:
    """An array over states, as the other side sees them."""
    return np.ascontiguousarray(values[:, [0, 2, 1]].transpose(0, 1, 3, 2, 5, 4))
