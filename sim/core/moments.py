"""Exact sums, sums of squares and cross-products of columns that are never negative.

Floats make them several times faster, and lose nothing while a total stays below the first whole
number that the float cannot hold. Past that, wider arithmetic takes over.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.core.arrays import Flags, Integers, Lanes, Mask, Rows, as_lanes, flags, when

_BLOCK = 1024  # lanes whose total is taken in float32


class Summed:
    """A buffer that holds one column at a time, for several equal runs of lanes."""

    def __init__(self, runs: int, size: int) -> None:
        block = min(size, _BLOCK)
        self._floats = np.zeros((runs, -(-size // block) * block), np.float32)
        self._blocks = self._floats.reshape(runs, -1, block)
        self._ones = np.ones(block, np.float32)
        self._column: NDArray[Any] = np.zeros((runs, size), np.int8)

    def load(self, column: Lanes | Mask) -> "Summed":
        shape = self._column.shape
        if isinstance(column, np.ndarray):
            self._column = np.reshape(as_lanes(column), shape)
        else:
            self._column = np.broadcast_to(np.int64(column), shape)
        self._floats[:, : shape[1]] = self._column
        return self

    def moments(self) -> tuple[list[int], list[int]]:
        """Each run's sum, and its sum of squares."""
        sums = self._total(np.vecdot(self._blocks, self._ones)) or self._wide(np.ones(1, np.int8))
        return sums, self.times(self)

    def times(self, other: "Summed") -> list[int]:
        return self._total(np.vecdot(self._blocks, other._blocks)) or self._wide(other._column)

    @staticmethod
    def _total(blocks: NDArray[np.float32]) -> list[int]:
        return blocks.sum(axis=1, dtype=np.int64).tolist() if blocks.max() < 2**24 else []

    def _wide(self, other: NDArray[Any]) -> list[int]:
        totals = (self._column.astype(float) * other).sum(axis=1, dtype=float)
        if totals.max() >= 2**52:
            totals = (self._column.astype(object) * other.astype(object)).sum(axis=1, dtype=object)
        return [int(each) for each in totals]


def series_sums(values: Lanes | Mask, going: Flags, edges: Rows) -> Integers:
    """The sums, and under them the squares, over the lanes still going between each two edges."""
    if np.asarray(values).dtype.kind == "b":
        holds = (
            np.logical_and(going, values)
            if isinstance(values, np.ndarray)
            else flags(bool(values) and going, len(going))
        )
        if len(edges) == 2:
            return np.full((2, 1), int(np.count_nonzero(holds)), object)
        return np.array([np.diff(np.flatnonzero(holds).searchsorted(edges)).tolist()] * 2, object)
    counted = np.broadcast_to(when(going, as_lanes(values)), going.shape)
    found = np.zeros((2, len(edges) - 1), object)
    for run, (start, stop) in enumerate(pairwise(edges.tolist())):
        if stop > start:
            summed = Summed(1, stop - start).load(counted[start:stop])
            found[:, run] = [each[0] for each in summed.moments()]
    return found
