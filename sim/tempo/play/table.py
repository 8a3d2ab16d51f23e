"""Columns by [row, lane], of which each of some lanes reads and changes a row of its own."""

from collections import Counter
from functools import cached_property
from typing import Any, Self

import numpy as np

from sim.core.arrays import Integers, Lanes, Rows, Width, part


class Table:
    """A column that is the same everywhere stays a scalar until it is changed."""

    def __init__(self, size: int, lanes: int, width: Width, columns: dict[str, Any]) -> None:
        self.size, self.lanes, self.width = size, lanes, width
        self.changes = Counter[str]()  # to each column, so that what follows from one can be kept
        self.columns: dict[str, Any] = {
            name: width.type(each) if type(each) is int else each for name, each in columns.items()
        }

    def take(self, rows: Rows) -> Self:
        columns = {name: part(each, rows) for name, each in self.columns.items()}
        return type(self)(self.size, len(rows), self.width, columns)

    def whole(self, name: str) -> Any:
        """A column as an array, which may be changed in place."""
        if not isinstance(column := self.columns[name], np.ndarray):
            column = self.columns[name] = np.full(
                (self.size, self.lanes), column, np.asarray(column).dtype
            )
        return column

    def set(self, name: str, values: Any) -> None:
        self.whole(name)[...] = values


class Entries:
    """A row of a table in each of some lanes. With no `index` it is every row, and is only read."""

    def __init__(self, table: Table, rows: Rows, index: Lanes | None) -> None:
        self.table, self.rows, self._is_all = table, rows, index is None
        self.index: Lanes = (
            np.arange(table.size, dtype=np.intp)[:, None] if index is None else index
        )

    @cached_property
    def cells(self) -> Integers:
        found: Integers = self.rows + self.index * np.intp(self.table.lanes)
        return found

    def get(self, name: str) -> Any:
        if not isinstance(column := self.table.columns[name], np.ndarray):
            return column
        if self._is_all:
            return column.take(self.rows, 1, None, "wrap")
        return column.take(self.cells, None, None, "wrap")  # keywords take longer

    def put(self, name: str, value: Any) -> None:
        column = self.table.columns[name]
        if isinstance(column, np.ndarray) or np.any(value != column):
            self.table.whole(name).reshape(-1)[self.cells] = value
            self.table.changes[name] += 1
