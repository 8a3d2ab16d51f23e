"""One side of many fleet battles: its ships in each battle's order of acting.

A set of ships is a bit mask over that order, so "the first in the order" is the lowest bit.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.core.books import Books
from sim.core.lanes import Lanes, Mask, when
from sim.fate.setup import Sheets, Tables
from sim.fate.vessel import Vessel
from sim.system import SIDES

Bits = Any
_PER_SHIP = ("who", "hull", "bank", "fate", "mates", "near", "targeted")
_PER_BATTLE = ("present", "hands", "acted", "merchants", "last_left")


def bit(place: Lanes) -> Bits:
    return np.left_shift(1, place, dtype=np.int32)


def first_of(ships: Bits) -> Lanes:
    """The place of the first of these ships; 0 where there are none."""
    return np.bitwise_count((ships & -ships) - (ships != 0)).view(np.int8)


def has(ships: Bits, place: Lanes) -> Mask:
    return ships & bit(place) != 0


class Squadron:
    enemy: "Squadron"

    def __init__(self, tables: Tables, sheets: Sheets, who: Lanes, enemies: int) -> None:
        """`who[place, battle]` is the ship, by its number in `sheets`, that acts in that place."""
        self.tables, self.sheets, self.who = tables, sheets, who
        self.size, battles = who.shape
        self.places = np.arange(self.size, dtype=np.int8)[:, None]
        ships, rules = sheets.ships, tables.rules

        def each(values: list[Any], dtype: Any) -> Lanes:
            return np.array(values, dtype).take(who)

        self.hull = each([tables.hulls.span(ship).start for ship in ships], tables.hulls.dtype)
        self.bank = each(
            [min(ship.start_invokes, rules.max_invokes) for ship in ships], tables.dtype
        )
        self.fate = each([ship.fate_points for ship in ships], tables.dtype)
        self.has_fate = any(ship.fate_points for ship in ships)
        self.targeted = np.zeros(who.shape, np.int32)
        formation = each(sheets.formations, np.int8)
        self.mates = np.zeros(who.shape, np.int32)
        for number in set(sheets.formations):
            self.mates += when(formation == number, self.bits(formation == number))
        everyone = (1 << enemies) - 1 if rules.start_range == "close" else 0
        self.near = np.full(who.shape, everyone, np.int32)  # the enemies at close range
        self.present = np.full(battles, (1 << self.size) - 1, np.int32)
        self.hands = self.bits(each([ship.start_upper_hand for ship in ships], bool))
        self.merchants = self.bits(each([ship.merchant for ship in ships], bool))
        self.acted = np.zeros(battles, np.int32)
        self.last_left = np.zeros(battles, np.int8)

    def bits(self, members: Mask) -> Bits:
        """A [place, battle] mask as bits."""
        return np.bitwise_or.reduce(members * bit(self.places), axis=0)

    def keep(self, rows: Any) -> None:
        for name in (*_PER_SHIP, *_PER_BATTLE):
            setattr(self, name, getattr(self, name).take(rows, axis=-1))

    def berth(self, place: Lanes, rows: Any) -> "Berth":
        """The ships in these places of these battles."""
        at = place * np.intp(self.hull.shape[1]) + rows
        return Berth(
            self.tables,
            self.sheets,
            self.who.take(at),
            self.hull.take(at),
            self.bank.take(at),
            self.fate.take(at) if self.has_fate else 0,
            has(self.hands.take(rows), place),
            self,
            place,
            rows,
            at,
        )

    def everyone(self, rows: Any) -> "Berth":
        """All the ships of these battles, as [place, battle] lanes."""
        return self.berth(self.places, rows)

    def best(self, among: Bits, merit: Lanes) -> Lanes:
        """The place with the highest merit among these ships; the first in the order on a tie."""
        if not isinstance(merit, np.ndarray):
            return first_of(among)
        rank = (merit.astype(np.int32) + (1 << 20) << 5) + (31 - self.places)
        return (31 - (when(has(among, self.places), rank).max(axis=0) & 31)).astype(
            np.int8
        ) % self.size

    def set_range(self, rows: Any, ours: Bits, theirs: Bits, close: bool) -> None:
        for side, own, other in ((self, ours, theirs), (self.enemy, theirs, ours)):
            change, near = when(has(own, side.places), other), side.near.take(rows, axis=1)
            side.near[:, rows] = near | change if close else near & ~change

    def divide(self, rows: Any, leaving: Bits, mates: Lanes) -> None:
        """In each formation, the ships that are leaving and the rest become two formations."""
        going = has(leaving, self.places)
        self.mates[:, rows] = mates & (when(going, leaving) | when(~going, ~leaving))


@dataclass
class Berth(Vessel):
    """A vessel that knows where in its squadron it came from."""

    squadron: Squadron
    place: Lanes
    rows: Any
    at: Any

    @property
    def mates(self) -> Bits:
        return self.squadron.mates.take(self.at)

    @property
    def near(self) -> Bits:
        """The enemies still in the battle that are at close range."""
        return self.squadron.near.take(self.at) & self.squadron.enemy.present.take(self.rows)

    def among_others(self, name: str, other: Vessel, close: Mask) -> Lanes:
        squadron = self.squadron
        present = squadron.present.take(self.rows)
        match name:
            case "engaged":
                return self.near != 0
            case "near_merchant":
                return self.near & squadron.enemy.merchants.take(self.rows) != 0
            case "can_move":
                return self.mates & squadron.acted.take(self.rows) == 0
            case "allies":
                counted = present & ~bit(self.place)
            case "formation_size":
                counted = present & self.mates
            case _:
                counted = present & self.mates & (2 * bit(self.place) - 1)
        return np.bitwise_count(counted).view(np.int8)

    def snapshot(self) -> Vessel:
        return Berth(
            self.tables,
            self.sheets,
            self.who,
            self.hull,
            self.bank,
            self.fate,
            self.hand,
            self.squadron,
            self.place,
            self.rows,
            self.at,
        )

    def store(self, before: Vessel, *names: str) -> None:
        for name in names:
            if getattr(self, name) is not getattr(before, name) and (
                name != "fate" or self.squadron.has_fate
            ):
                getattr(self.squadron, name).ravel()[self.at] = getattr(self, name)

    def part(self, lanes: Any) -> "Berth":
        """The same ships, as their squadron now holds them, in some of the battles."""
        return self.squadron.berth(self.place[lanes], self.rows[lanes])

    def adder(self, books: Books) -> Any:
        """Counts go under a ship's own number, which unlike its place is the same in all battles."""
        cells = self.who * np.intp(books.size) + self.rows
        side = SIDES[self.sheets.side]

        def add(name: str, amount: Lanes) -> None:
            if isinstance(amount, np.ndarray) and len(lanes := np.flatnonzero(amount != 0)):
                column = books.column(f"{side}:{name}", self.squadron.size).ravel()
                column[cells.take(lanes)] += amount.take(lanes)

        return add
