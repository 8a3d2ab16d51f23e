"""The states of a duel: how many there are, and how they are numbered."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.core.lanes import Lanes, count
from sim.fate.duel import Sea
from sim.fate.setup import Tables
from sim.fate.vessel import Vessel
from sim.spec.matchup import Matchup


def reads_round(matchup: Matchup) -> bool:
    reads = [side.strategy.reads for side in matchup.sides]
    reads += [set(each.when.reads) for each in matchup.modifiers if each.when]
    return any(names & {"round", "rounds_left"} for names in reads)


@dataclass(frozen=True)
class Axes:
    """One ship's share of a state: its hull, and its purse of invokes and fate points."""

    tables: Tables
    side: int
    hulls: range
    banks: int
    fates: int

    @classmethod
    def of(cls, tables: Tables, side: int) -> "Axes":
        ship = tables.sheets[side].ships[0]
        return cls(
            tables,
            side,
            tables.hulls.span(ship),
            tables.rules.max_invokes + 1,
            ship.fate_points + 1,
        )

    @property
    def purses(self) -> int:
        return self.banks * self.fates

    @property
    def most_spent(self) -> int:
        return self.banks - 1 + min(self.fates - 1, self.tables.rules.fate_points_per_roll)

    def vessel(self, hull: Lanes, purse: Lanes, hand: Any) -> Vessel:
        tables = self.tables
        bank, fate = (each.astype(tables.dtype) for each in np.divmod(purse, self.fates))
        hull = (hull + self.hulls.start).astype(tables.hulls.dtype)
        return Vessel(
            tables, tables.sheets[self.side], 0, hull, bank, fate if self.fates > 1 else 0, hand
        )

    def hull(self, vessel: Vessel) -> Lanes:
        return vessel.hull - self.hulls.start

    def purse(self, vessel: Vessel) -> Lanes:
        return vessel.bank.astype(np.int16) * self.fates + vessel.fate


class States:
    """States as one side sees them: [range, upper hand, my hull, its hull, my purse, its purse].

    The upper hand is 0 for nobody's, 1 for mine and 2 for the enemy's.
    """

    def __init__(self, tables: Tables, side: int) -> None:
        self.tables, self.side = tables, side
        self.mine, self.theirs = mine, theirs = Axes.of(tables, side), Axes.of(tables, 1 - side)
        self.shape = (2, 3, len(mine.hulls), len(theirs.hulls), mine.purses, theirs.purses)
        self.size = math.prod(self.shape)

    def digits(self, me: Vessel, enemy: Vessel, close: Any) -> tuple[Lanes, ...]:
        mine, theirs = self.mine, self.theirs
        hand = count(me.hand) + 2 * count(enemy.hand)
        return (
            count(close),
            hand,
            mine.hull(me),
            theirs.hull(enemy),
            mine.purse(me),
            theirs.purse(enemy),
        )

    def number(self, sea: Sea) -> Lanes:
        """Meaningless where a ship is taken out."""
        number = np.zeros(len(sea.close), np.int32)
        digits = self.digits(sea.ships[self.side], sea.ships[1 - self.side], sea.close)
        for digit, base in zip(digits, self.shape, strict=True):
            number *= base
            number += digit
        return number

    def sea(self, numbers: Lanes) -> Sea:
        close, hand, my_hull, its_hull, my_purse, its_purse = np.unravel_index(numbers, self.shape)
        me = self.mine.vessel(my_hull, my_purse, hand == 1)
        enemy = self.theirs.vessel(its_hull, its_purse, hand == 2)
        return Sea((enemy, me) if self.side else (me, enemy), close == 1)

    @property
    def start(self) -> int:
        return int(self.number(Sea.at_start(self.tables, 1))[0])


def turned(values: Any) -> Any:
    """An array over states, as the other side sees them."""
    return np.ascontiguousarray(values[:, [0, 2, 1]].transpose(0, 1, 3, 2, 5, 4))
