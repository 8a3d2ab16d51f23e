"""Counters for each battle, kept while finished battles are dropped from the arrays."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.core.lanes import Lanes, Mask, some, when

Columns = dict[str, NDArray[Any]]


class Books:
    """Columns with an entry for each battle (or each ship and battle) that is still in play.

    Carrying the counters along at each drop would cost more than the battles do. So each drop
    starts a page of zeros, and `close` adds the pages back up.
    """

    def __init__(self, size: int, dtype: Callable[[str], Any]) -> None:
        self.size, self.dtype = size, dtype
        self.columns: Columns = {}
        self.series: dict[str, list[int]] = {}
        self._pages: list[tuple[Columns, int, NDArray[np.intp]]] = []

    def column(self, name: str, *ships: int) -> NDArray[Any]:
        if name not in self.columns:
            self.columns[name] = np.zeros((*ships, self.size), self.dtype(name))
        return self.columns[name]

    def add(self, name: str, amount: Lanes, prefix: str = "") -> None:
        if type(amount) is np.ndarray:
            if amount.dtype.kind == "b":
                if not some(amount):
                    return
                amount = amount.view(np.int8)
        elif not amount:
            return
        column = self.columns.get(prefix + name)
        if column is None:
            column = self.column(prefix + name)
        column += amount

    def note(self, name: str, round_: int, values: Lanes, live: Mask) -> None:
        """Add the live battles' values to a by-round series of sums and squares."""
        if values.dtype == bool:
            first = second = int(np.count_nonzero(values & live))
        else:
            first, second = Sums(len(values)).of(when(live, values))
        for key, amount in ((name, first), (f"{name}^2", second)):
            row = self.series.setdefault(key, [])
            row.extend([0] * (round_ - len(row)))
            row[round_ - 1] += amount

    def keep(self, rows: NDArray[Any]) -> None:
        self._pages.append((self.columns, self.size, rows))
        self.columns, self.size = {}, len(rows)

    def _fold(self) -> None:
        later, (self.columns, self.size, rows) = self.columns, self._pages.pop()
        # Gathering is twice as fast as scattering. Dropped battles gather a zero from the end.
        source = np.full(self.size, len(rows))
        source[rows] = np.arange(len(rows))
        for name, column in later.items():
            padded = np.zeros((*column.shape[:-1], len(rows) + 1), column.dtype)
            padded[..., :-1] = column
            spread = padded.take(source, axis=-1, mode="wrap")
            if name in self.columns:
                spread += self.columns[name]
            self.columns[name] = spread

    def close(self) -> Columns:
        """Undo every `keep`, adding what was counted since."""
        while self._pages:
            self._fold()
        return self.columns


class Sums:
    """Exact sums and cross-products of columns that are never negative.

    Floats make them several times faster, and lose nothing while the total stays below the
    first whole number that the float cannot hold. Past that, wider arithmetic takes over.
    """

    def __init__(self, size: int) -> None:
        self._ones = np.ones(size, np.float32)
        self._floats: dict[int, tuple[Any, Any]] = {}

    def _float(self, column: NDArray[Any]) -> Any:
        if id(column) not in self._floats:
            if len(self._floats) > 3:  # a few stay in the processor's cache; more would not
                del self._floats[next(iter(self._floats))]
            whole = column.view(np.int8) if column.dtype.kind == "b" else column
            self._floats[id(column)] = column, whole.astype(np.float32)
        return self._floats[id(column)][1]

    def of(self, column: NDArray[Any]) -> tuple[int, int]:
        """The sum, and the sum of squares."""
        if column.dtype.kind == "b":
            return (int(np.count_nonzero(column)),) * 2
        return self.product(column, self._ones), self.product(column, column)

    def product(self, one: NDArray[Any], other: NDArray[Any]) -> int:
        narrow = float(self._float(one).dot(other if other is self._ones else self._float(other)))
        if narrow < 2**24:
            return int(narrow)
        if narrow < 2**52:
            return int(np.einsum("i,i", one.astype(float), other.astype(float)))
        return sum(map(operator.mul, map(int, one.tolist()), map(int, other.tolist())))
