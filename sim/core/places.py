"""Sets of a side's ships as bits, and picking one ship's row out of a [place, battle] array.

Bit k stands for the ship in place k, so "the first of them" is the lowest bit, and one ship is
one bit.
"""

from functools import cache
from typing import TypeAlias

import numpy as np

from sim.core.arrays import Flags, Integers, Lanes, Mask, Width, part, pick, when

Bits: TypeAlias = Lanes
_ROWS_A_GATHER = 14  # rows that can be masked in the time that every lane is gathered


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
    """A place in each battle, or none, for reading and changing that row of [place, battle] arrays.

    This class is for a place that is the same in all battles. `places_at` picks the quickest class.
    """

    __slots__ = ("bits", "row")

    def __init__(self, bits: Bits, row: int) -> None:
        self.bits, self.row = bits, row

    def of(self, table: Lanes) -> Lanes:
        """Each battle's entry; any entry, where it has no place. What has no rows is everyone's."""
        return self._of(table) if isinstance(table, np.ndarray) and table.ndim == 2 else table

    def _of(self, table: Integers) -> Integers:
        return np.array(table[self.row], table.dtype)

    def add(self, table: Integers, amount: Lanes) -> None:
        """The amount must be 0 in battles that have no place."""
        table[self.row] += amount

    def change(self, table: Integers, old: Lanes, new: Lanes) -> None:
        """Store a change to what `of` gave."""
        if new is not old:
            self._put(table, old, new)

    def _put(self, table: Integers, old: Lanes, new: Lanes) -> None:
        table[self.row] = new


class _Masked(Places):
    """A few places. A gather costs as much as 20 additions, so rows are multiplied by masks."""

    __slots__ = ("_masks", "_rows")

    def __init__(self, bits: Integers, row: int, stop: int) -> None:
        super().__init__(bits, row)
        self._rows = slice(row, stop)
        masks = (bits == each_bit(stop, bits.dtype)[row:]).view(np.int8)
        self._masks: dict[int, Integers] = {1: masks}

    def _times(self, values: Lanes, width: Width) -> Integers:
        if width.itemsize not in self._masks:
            self._masks[width.itemsize] = self._masks[1].astype(width)
        return self._masks[width.itemsize] * values

    def _of(self, table: Integers) -> Integers:
        rows = self._times(table[self._rows], table.dtype)
        return np.asarray(np.bitwise_or.reduce(rows, axis=0), table.dtype)

    def add(self, table: Integers, amount: Lanes) -> None:
        table[self._rows] += self._times(amount, table.dtype)

    def _put(self, table: Integers, old: Lanes, new: Lanes) -> None:
        self.add(table, new - old)


class _Scattered(Places):
    """Many places, or some that are rare: the first is a row, and the rest are gathered."""

    __slots__ = ("_cells", "_lanes", "_usual")

    def __init__(self, bits: Integers, row: int, others: Flags) -> None:
        super().__init__(bits, row)
        self._usual, self._lanes = ~others, np.flatnonzero(others)
        rows = np.bitwise_count(bits.take(self._lanes) - 1).astype(np.intp)
        self._cells = rows * len(bits) + self._lanes

    def _of(self, table: Integers) -> Integers:
        picked = super()._of(table)
        picked[self._lanes] = table.take(self._cells, mode="wrap")
        return picked

    def add(self, table: Integers, amount: Lanes) -> None:
        super().add(table, when(self._usual, amount))
        table.reshape(-1)[self._cells] += part(amount, self._lanes)

    def _put(self, table: Integers, old: Lanes, new: Lanes) -> None:
        super().add(table, when(self._usual, new - old))
        table.reshape(-1)[self._cells] = part(new, self._lanes)


def places_at(bits: Bits) -> Places:
    """For one bit in each battle, or none."""
    used = int(np.bitwise_or.reduce(bits) if isinstance(bits, np.ndarray) else bits) or 1
    row, stop = (used & -used).bit_length() - 1, used.bit_length()
    if not isinstance(bits, np.ndarray) or stop == row + 1:
        return Places(bits, row)
    if stop - row > 2:
        others = bits > 1 << row
        if 1.5 + _ROWS_A_GATHER * np.count_nonzero(others) / len(bits) < stop - row:
            return _Scattered(bits, row, others)
    return _Masked(bits, row, stop)
