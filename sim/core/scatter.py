"""Putting what was counted in some lanes back among all of them."""

from collections.abc import Iterator, Mapping

import numpy as np

from sim.core.arrays import Integers, Rows

_FEW = 16_384  # lanes: below this, packing costs more in Python than it saves


def scatter(values: Integers, rows: Rows, into: Integers) -> None:
    """Row by row, which is over twice as quick as `into[..., rows] = values`."""
    for row, own in zip(np.atleast_2d(into), np.atleast_2d(values), strict=True):
        row[rows] = own


def _among_zeros(values: Integers, rows: Rows, size: int) -> Integers:
    whole = np.zeros((*values.shape[:-1], size), values.dtype)
    scatter(values, rows, whole)
    return whole


def spread(
    columns: Mapping[str, Integers], rows: Rows, size: int
) -> Iterator[tuple[str, Integers]]:
    """Each column over `size` lanes, with 0 outside these rows.

    A scatter costs as much as 20 additions, and most counts are small, so they share bytes.
    """
    packs: list[_Pack] = []
    for name, column in columns.items():
        if len(rows) < _FEW or column.itemsize > 1:
            yield name, _among_zeros(column, rows, size)
            continue
        bits = int(column.view(np.uint8).max()).bit_length()  # all 8, if it has wrapped
        if (pack := next((each for each in packs if each.fits(column, bits)), None)) is None:
            packs.append(pack := _Pack(column.shape))
        pack.add(name, column, bits)
    for pack in packs:
        yield from pack.spread(rows, size)


class _Pack:
    """Columns of int8, side by side in the bits of one."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._bytes, self._used = np.zeros(shape, np.uint8), 0
        self._fields: list[tuple[str, int, int]] = []

    def fits(self, column: Integers, bits: int) -> bool:
        return column.shape == self._bytes.shape and self._used + max(bits, 1) <= 8

    def add(self, name: str, column: Integers, bits: int) -> None:
        self._bytes += column.view(np.uint8) * (1 << self._used)
        self._fields.append((name, self._used, (1 << bits) - 1))
        self._used += bits

    def spread(self, rows: Rows, size: int) -> Iterator[tuple[str, Integers]]:
        wide = _among_zeros(self._bytes.view(np.int8), rows, size).view(np.uint8)
        for name, shift, mask in self._fields:
            yield name, ((wide >> shift if shift else wide) & mask).view(np.int8)
