"""Sets of a side's ships as bits, and picking one ship's row out of a [place, battle] array.

Bit k stands for the ship in place k, so "the first of them" is the lowest bit, and one ship is
one bit.
"""

from functools import cache
from typing import TypeAlias

import numpy as np

from sim.core.arrays import Flags, Integers, Lanes, Mask, Width, is_zero, pick, when

Bits: TypeAlias = Lanes


@cache
def each_bit(size: int, width: Width) -> Integers:
    """Every place's own bit, as a column."""
    return np.left_shift(1, np.arange(size, dtype=width), dtype=width)[:, None]


def has(ships: Bits, ship: Bits) -> Mask:
    found: Mask = ships & ship != 0
    return found


def first_of(ships: Bits) -> Bits:
    return ships & -ships


def how_many(ships: Bits) -> Lanes:
    counted: Lanes = np.bitwise_count(ships).view(np.int8)
    return counted


def those(among: Bits, members: Mask) -> Bits:
    """The ships among these where a mask holds, which may or may not have a row for each place."""
    if not isinstance(members, np.ndarray) or members.ndim < 2:
        return when(members, among)
    bits = each_bit(len(members), np.asarray(among).dtype)
    found: Bits = among & np.bitwise_or.reduce(members.view(np.int8) * bits, axis=0)
    return found


def highest(among: Bits, merit: Lanes) -> Bits:
    """The ship among these with the highest merit; on a tie, the first."""
    if not isinstance(merit, np.ndarray) or merit.ndim < 2:
        return first_of(among)
    members = has(among, each_bit(len(merit), np.asarray(among).dtype))
    ranked = np.asarray(pick(members, merit, -np.iinfo(merit.dtype).max))
    return first_of(those(among, ranked == ranked.max(axis=0)))


class Places:
    """A place in each battle, or none.

    A gather costs as much as 20 additions. So rows are picked by multiplying with masks, over
    just the places that come up, and a place that is the same in all battles is simply its row.
    """

    __slots__ = ("_masks", "_rows", "_wide", "bits")

    def __init__(self, bits: Bits) -> None:
        self.bits = bits
        self._masks: Flags | None = None
        self._wide: dict[Width, Integers] = {}
        if isinstance(bits, np.ndarray):
            used = int(np.bitwise_or.reduce(bits)) or 1
            self._rows = slice((used & -used).bit_length() - 1, used.bit_length())
            if used & (used - 1):
                self._masks = bits == each_bit(used.bit_length(), bits.dtype)[self._rows]
        else:
            self._rows = slice(int(bits).bit_length() - 1, None)

    def _times(self, values: Lanes, width: Width) -> Integers:
        if width not in self._wide:
            assert self._masks is not None
            self._wide[width] = self._masks.view(np.int8).astype(width, copy=False)
        return self._wide[width] * values

    def of(self, table: Lanes) -> Lanes:
        """Each battle's entry; any entry, where it has no place. What has no rows is everyone's."""
        if not isinstance(table, np.ndarray) or table.ndim < 2:
            return table
        if self._masks is None:
            return np.array(table[self._rows.start], table.dtype)
        rows = self._times(table[self._rows], table.dtype)
        return np.asarray(np.bitwise_or.reduce(rows, axis=0), table.dtype)

    def add(self, table: Integers, amount: Lanes) -> None:
        """The amount must be 0 in battles that have no place."""
        if is_zero(amount):
            return
        if self._masks is None:
            table[self._rows.start] += amount
        else:
            table[self._rows] += self._times(amount, table.dtype)

    def change(self, table: Integers, old: Lanes, new: Lanes) -> None:
        """Store a change to what `of` gave."""
        if new is old:
            return
        if self._masks is None:
            table[self._rows.start] = new
        else:
            self.add(table, new - old)
