"""A ship of a fleet, drawn out of its side's tables for a turn and put back after it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sim.core.arrays import Lanes, Mask, Rows, as_lanes, both, pick, some, total, when
from sim.core.counters import Column, Counts
from sim.core.places import Bits, Places, has
from sim.tempo.play.fleet.squadron import BONDS, Squadron
from sim.tempo.play.hero import Hero
from sim.tempo.play.sheets import Sheet
from sim.tempo.play.table import Entries
from sim.tempo.play.vessel import ASSESSED, Vessel

_OF_THE_PAIR = frozenset((*BONDS, *ASSESSED))


class Berthed(Vessel):
    """A column is gathered when it is first read, and scattered only if it has changed."""

    other: "Berthed"
    spot: Lanes
    target: Bits
    place: Lanes
    flood_round: Lanes
    rams: Bits
    rammed_by: Bits
    boards: Bits
    boarded_by: Bits

    def __init__(self, squadron: Squadron, rows: Rows, which: Callable[[], Lanes | None]) -> None:
        """`which` gives its number, once that is needed. None is every ship, by [ship, lane]."""
        self.squadron, self.rows, self.which = squadron, rows, which
        self.roster, self.rules = squadron.roster, squadron.roster.rules
        self._was: dict[str, Any] = {}

    @cached_property
    def entries(self) -> Entries:
        return Entries(self.squadron.ships, self.rows, self.which())

    @cached_property
    def _assessed(self) -> Entries:
        pair = self.index * self.other.roster.size + self.other.index
        return Entries(self.squadron.assessed, self.rows, pair)

    def __getattr__(self, name: str) -> Any:
        if name in ("index", "ship"):
            self.index = self.entries.index
            self.ship = Sheet(self.roster.figures, self.index)
            return self.__dict__[name]
        found: Any
        if name in BONDS:
            bonds = getattr(self, BONDS[name][0])
            found = isinstance(bonds, np.ndarray) and has(bonds, self.other.ship.bit)
            found = found if some(found) else False
        elif name in ASSESSED:
            column = self.squadron.assessed.columns[name]
            found = self._assessed.get(name) if isinstance(column, np.ndarray) else column
        else:
            found = self.entries.get(name)
        self.__dict__[name] = self._was[name] = found
        return found

    def take_after(self, same: "Berthed") -> None:
        """Read what another view of this ship has now, and not what was last stored."""
        for name in same._was.keys() - _OF_THE_PAIR:
            self.__dict__[name] = self._was[name] = same.__dict__[name]

    @property
    def is_picked(self) -> bool:
        return "entries" in self.__dict__

    @property
    def is_drawn(self) -> bool:
        return bool(self._was)

    def store_bonds(self) -> None:
        """Before either ship's `store`, since each keeps its half of a bond."""
        for name, (own, *theirs) in BONDS.items():
            if name in self._was and (now := self.__dict__[name]) is not self._was[name]:
                if some(changed := now != self._was[name]):
                    self.flip(own, when(changed, self.other.ship.bit))
                    for key in theirs:
                        self.other.flip(key, when(changed, self.ship.bit))
                self._was[name] = now

    def flip(self, name: str, ships: Bits) -> None:
        setattr(self, name, getattr(self, name) ^ ships)

    def store(self, *names: str) -> None:
        """These columns, or else all."""
        for name in self._was.keys() & names if names else self._was:
            if (now := self.__dict__[name]) is not self._was[name]:
                (self._assessed if name in ASSESSED else self.entries).put(name, now)
                self._was[name] = now

    def forget(self, names: Sequence[str] = ()) -> None:
        """What was stored is read afresh: these columns, or else all."""
        for name in [each for each in self._was if not names or each in names]:
            del self._was[name], self.__dict__[name]

    def turn_to(self, which: Callable[[], Lanes | None]) -> None:
        """Become another ship, which its enemy then meets."""
        self.forget()
        self.other.forget((*_OF_THE_PAIR,))
        self.which = which
        for name in ("entries", "index", "ship", "_assessed"):
            self.__dict__.pop(name, None)
        self.other.__dict__.pop("_assessed", None)

    def hero(self, member: Lanes) -> Hero:
        rows = self.roster.rows.take(member * np.intp(self.roster.size) + self.index, mode="wrap")
        up = has(self.standing, self.roster.member_bits.take(member))
        return Hero(self.roster, Entries(self.squadron.heroes, self.rows, rows), up)

    def aboard(self) -> Sequence[Hero]:
        return [self.hero(member) for member in range(self.roster.most_aboard)]

    def listed_captain(self) -> Hero | None:
        return self.hero(self.ship.captain) if self.roster.captains else None


class _Cells(Places):
    """Where one ship's or one character's counts go."""

    __slots__ = ("entries",)

    def __init__(self, entries: Entries) -> None:
        self.entries = entries

    def add(self, table: Any, amount: Lanes) -> None:
        cells = self.entries.cells
        if isinstance(amount, np.ndarray):
            counts = amount != 0
            if 4 * np.count_nonzero(counts) < len(amount):  # few enough to be worth picking out
                cells, amount = cells.take(lanes := np.flatnonzero(counts)), amount.take(lanes)
        np.add.at(table.reshape(-1), cells, np.asarray(amount, table.dtype))


def count_for(hero: Hero, counts: Counts, name: str, lanes: Mask) -> None:
    counts.add(f"hero_{name}", lanes, _Cells(hero.entries))


class Logbook:
    """A turn's counts for one ship, added up so that each is scattered once."""

    def __init__(self, ship: Berthed, counts: Counts) -> None:
        self.ship, self.counts, self._sums = ship, counts, dict[str, Lanes]()

    def add(self, name: str, amount: Column) -> None:
        if self.counts.on:
            self._sums[name] = total(self._sums.get(name, 0), as_lanes(amount))

    def first(self, name: str, lanes: Mask, moment: int) -> None:
        was = getattr(self.ship, name)
        if self.counts.on and some(new := both(lanes, was == 0)):
            setattr(self.ship, name, pick(new, self.ship.number(moment), was))

    def close(self) -> None:
        for name, amount in self._sums.items():
            self.counts.add(name, amount, _Cells(self.ship.entries))
