"""The sink that play writes its counts to. Each counter is declared, with its bound."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias

import numpy as np

from sim.core.arrays import (
    WIDEST,
    Flags,
    Integers,
    Lanes,
    Mask,
    Rows,
    as_lanes,
    narrowest,
    some,
    when,
)
from sim.core.moments import series_sums
from sim.core.places import Places
from sim.core.scatter import scatter, spread

Column: TypeAlias = Lanes | Mask
Series: TypeAlias = dict[str, list[int]]  # by round: a sum under NAME, and squares under NAME^2


class Kind(Enum):
    SUM = "add"
    LAST = "set"
    FIRST = "first"


@dataclass(frozen=True)
class Counter:
    """A whole number from 0 to `bound`, for one side of each battle."""

    bound: int
    kind: Kind = Kind.SUM
    places: int = 0  # with these, it is kept for each of the side's ships


Declared: TypeAlias = Mapping[str, Counter]


class UndeclaredCounter(LookupError):
    pass


class Counts:
    """One side's counters."""

    on = True

    def __init__(self, declared: Declared, size: int, wide: bool = False) -> None:
        self.declared, self._size, self._wide = declared, size, wide
        self._columns: dict[str, Integers] = {}
        self._sums: dict[str, Integers] = {}  # those of them that `add` has checked

    def _column(self, name: str, kind: Kind) -> Integers:
        counter = self._counter(name, kind)
        if name not in self._columns:
            shape = (counter.places, self._size) if counter.places else (self._size,)
            self._columns[name] = np.zeros(
                shape, WIDEST if self._wide else narrowest(counter.bound)
            )
        return self._columns[name]

    def _counter(self, name: str, kind: Kind) -> Counter:
        counter = self.declared.get(name)
        if counter is None or counter.kind is not kind:
            raise UndeclaredCounter(f"no counter {name!r} is declared for {kind.value}()")
        return counter

    def add(self, name: str, amount: Column, ship: Places | None = None) -> None:
        """`ship` says whose it is, for a counter that is kept for each."""
        if amount is False or (type(amount) is int and not amount):
            self._counter(name, Kind.SUM)
            return
        lanes, column = as_lanes(amount), self._sums.get(name)
        if column is None:
            self._counter(name, Kind.SUM)
            if not some(lanes != 0):  # a column that stays unmade costs nothing at a drop
                return
            column = self._sums[name] = self._column(name, Kind.SUM)
        if column.ndim == 1:
            column += lanes
        else:
            assert ship is not None
            ship.add(column, lanes)

    def set(self, name: str, value: Column) -> None:
        """What is set `within` some lanes replaces the value in all of those lanes."""
        self._column(name, Kind.LAST)[...] = value

    def first(self, name: str, lanes: Mask, moment: int) -> None:
        """Keep the earliest moment, from 1, at which something happened; 0 if it never does."""
        counter = self._counter(name, Kind.FIRST)
        if some(lanes):
            # It is held as the time left, so that the earliest is the largest and 0 is never.
            column = self._column(name, Kind.FIRST)
            np.maximum(column, when(lanes, counter.bound + 1 - moment), out=column)

    @contextmanager
    def within(self, rows: Rows) -> Iterator[None]:
        """Count for just these lanes. Starting from zeros is cheaper than carrying counts along."""
        outer, size = self._columns, self._size
        self._columns, self._sums, self._size = {}, {}, len(rows)
        yield
        inner, self._columns, self._sums, self._size = self._columns, outer, {}, size
        for name in [name for name in inner if self.declared[name].kind is Kind.LAST]:
            scatter(inner.pop(name), rows, self._column(name, Kind.LAST))
        for name, counted in spread(inner, rows, size):
            if (column := outer.setdefault(name, counted)) is not counted:
                merge = np.add if self.declared[name].kind is Kind.SUM else np.maximum
                merge(column, counted, out=column)

    def __getitem__(self, name: str) -> Lanes:
        """What was counted; plain 0 if that was nothing."""
        if name not in self.declared:
            raise UndeclaredCounter(f"no counter {name!r} is declared")
        counter, column = self.declared[name], self._columns.get(name)
        if column is None:
            return 0
        if column.min(initial=0) < 0:
            raise OverflowError(f"the counter {name!r} has passed its bound of {counter.bound}")
        if counter.kind is Kind.FIRST:
            return when(column > 0, counter.bound - column + 1)
        return column


class _NoCounts(Counts):
    on = False

    def add(self, name: str, amount: Column, ship: Places | None = None) -> None:
        self._counter(name, Kind.SUM)

    def set(self, name: str, value: Column) -> None:
        self._counter(name, Kind.LAST)

    def first(self, name: str, lanes: Mask, moment: int) -> None:
        self._counter(name, Kind.FIRST)

    def __getitem__(self, name: str) -> Lanes:
        raise LookupError(f"{name!r} was not counted, as the counters are off")


class Counters:
    """Both sides' counters, and the by-round series of each of `runs` equal runs of lanes.

    Switched off it keeps nothing, and play may skip whatever it does only to count.
    """

    def __init__(
        self,
        declared: Sequence[Declared],
        series: Sequence[str],
        size: int,
        *,
        runs: int = 1,
        on: bool = True,
        wide: bool = False,
    ) -> None:
        self.on = on
        self.sides = tuple((Counts if on else _NoCounts)(each, size, wide) for each in declared)
        self._edges = np.arange(runs + 1, dtype=np.intp) * (size // runs)
        self._series: dict[str, dict[int, Integers]] = {name: {} for name in series}

    def note(self, name: str, round_: int, values: Column, going: Flags) -> None:
        """Add the values in the battles still going to a by-round series."""
        if name not in self._series:
            raise UndeclaredCounter(f"no series {name!r} is declared")
        if self.on:
            rounds, sums = self._series[name], series_sums(values, going, self._edges)
            rounds[round_] = rounds[round_] + sums if round_ in rounds else sums

    @contextmanager
    def within(self, rows: Rows) -> Iterator[None]:
        """Count for just these lanes, which are in rising order."""
        edges, self._edges = self._edges, rows.searchsorted(self._edges)
        a, b = self.sides
        with a.within(rows), b.within(rows):
            yield
        self._edges = edges

    def series(self, rounds: Integers) -> list[Series]:
        """Each run's series, up to the last round that these lengths say it played."""
        lengths = rounds.reshape(len(self._edges) - 1, -1).max(axis=1).tolist()
        found: list[Series] = [{} for _ in lengths]
        for name, noted in self._series.items():
            table = np.zeros((2, len(lengths), max(lengths)), object)
            for round_, sums in noted.items():
                table[..., round_ - 1] = sums
            for key, rows in zip((name, f"{name}^2"), table.tolist(), strict=True):
                for own, row, length in zip(found, rows, lengths, strict=True):
                    own[key] = row[:length]
        return found
