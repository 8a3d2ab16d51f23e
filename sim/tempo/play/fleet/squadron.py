"""One side of a fleet battle: its ships and its listed characters, as tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sim.battle.sides import SideState
from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    Rows,
    both,
    negate,
    part,
    when,
)
from sim.core.counters import Column, Counts
from sim.core.driver import Carried
from sim.core.places import Bits, each_bit, has, how_many, those
from sim.scenario.voyage.parts import OUT
from sim.tempo.play import counters as counted
from sim.tempo.play import hero
from sim.tempo.play.sheets import Roster
from sim.tempo.play.table import Table
from sim.tempo.play.vessel import ASSESSED, LASTING
from sim.tempo.reporting.metrics import SERIES

# Sets of enemy ships, which may have left since. Each of a pair is the other seen from the enemy.
BONDS = {
    "rammer": ("rams", "rammed_by"),
    "boarder": ("boards", "boarded_by"),
    "obstructed": ("blocked",),
}
_MORE = ("target", "initiative", "tie", "place", "flood_round")


def wounds_of(member: int) -> str:
    """What a voyage carries a character's wounds under."""
    return f"wounds_{member + 1}"


@dataclass
class Squadron(SideState):
    """Ships are kept as they are listed, and sets of them as bits. Tables are changed in place."""

    roster: Roster
    ships: Table
    heroes: Table  # a row for each of the roster's seats, and one that nobody reads
    assessed: Table  # a row for each of its ships and each enemy
    present: Integers
    last: Integers  # the latest to leave
    absent: Bits = 0  # those that were lost before this battle

    @classmethod
    def at_start(cls, roster: Roster, foes: int, lanes: int) -> Self:
        size, width = roster.size, roster.width
        starts = [roster.at_start(n) for n in range(size)]
        columns: dict[str, Any] = dict.fromkeys(
            (*_MORE, *(k for b in BONDS.values() for k in b)), 0
        )
        columns["spot"] = roster.side * roster.rules.start_range
        for name, first in starts[0].items():
            own = np.array(
                [[each[name]] for each in starts], bool if type(first) is bool else width
            )
            columns[name] = (
                own.repeat(lanes, 1) if name in SERIES or (own != first).any() else first
            )
        return cls(
            roster,
            Table(size, lanes, width, columns),
            Table(len(roster.seats) + 1, lanes, width, {**hero.COLUMNS, "tie": 0}),
            Table(size * foes, lanes, width, dict.fromkeys(ASSESSED, 0)),
            np.full(lanes, (1 << size) - 1, width),
            np.zeros(lanes, width),
        )

    def take(self, rows: Rows) -> Self:
        ships, heroes, assessed = (e.take(rows) for e in (self.ships, self.heroes, self.assessed))
        present, last = part(self.present, rows), part(self.last, rows)
        return type(self)(
            self.roster, ships, heroes, assessed, present, last, part(self.absent, rows)
        )

    @property
    def size(self) -> int:
        return self.roster.size

    @property
    def bits(self) -> Integers:
        return each_bit(self.size, self.roster.width)

    @property
    def began(self) -> Bits:
        return self.roster.width.type((1 << self.size) - 1) & ~self.absent

    @property
    def fled(self) -> Bits:
        return those(self.began, self.ships.columns["fled"])

    @property
    def out(self) -> Bits:
        return self.began & ~self.present & ~self.fled

    @property
    def gone(self) -> Mask:
        found: Mask = self.present == 0
        return found

    @property
    def beaten(self) -> Mask:
        return both(self.gone, negate(has(self.fled, self.last)))

    def lose(self, rows: Rows, leaving: Bits) -> None:
        """One ship or none, in each of these lanes."""
        lanes = np.flatnonzero(leaving != 0)
        rows, leaving = rows.take(lanes), part(leaving, lanes)
        self.present = self.present.copy()  # which tells those who kept the old one
        self.present[rows] &= ~leaving
        self.last[rows] = leaving

    def sum_of(self, values: Lanes, among: Bits) -> Lanes:
        kind = np.promote_types(self.roster.width, np.int32)
        found: Lanes = np.sum(when(has(among, self.bits), values), 0, kind)
        return found

    def status(self, name: str) -> Lanes:
        whole = self.roster.column("health")
        if name == "whole":
            return self.sum_of(whole, self.began)
        if name == "used":
            left = self.sum_of(self.ships.columns["health"], self.began & ~self.out)
            return self.status("whole") - left
        ships = (
            getattr(self, kind)
            if (kind := name.rpartition("_")[2]) in ("out", "fled")
            else self.began
        )
        if name.startswith("merchants"):
            ships = ships & sum(each.merchant << n for n, each in enumerate(self.roster.ships))
        return how_many(np.asarray(ships, self.roster.width))

    @property
    def by_round(self) -> Mapping[str, Column]:
        return {name: self.sum_of(self.ships.columns[name], self.present) for name in SERIES}

    def count_end(self, counts: Counts) -> None:
        columns = self.ships.columns
        counted.count_standing(counts, columns, both(columns["routed"], columns["standing"] == 0))
        counts.set("flood_round", columns["flood_round"])
        counts.set("last", has(self.last, self.bits))
        counts.set("began", has(self.began, self.bits))
        if self.roster.seats:
            counts.set("hero_wounds", self.heroes.columns["wounds"])

    def lasting(self) -> Mapping[str, Column]:
        wounds, rows = self.heroes.whole("wounds"), self.roster.rows[: self.roster.most_aboard]
        return {
            OUT: has(self.out | self.absent, self.bits),
            **{name: self.ships.columns[name] for name in LASTING},
            **{wounds_of(member): wounds[own] for member, own in enumerate(rows)},
        }

    def carry(self, carried: Carried) -> None:
        for name in LASTING:
            self.ships.set(name, carried[name])
        self.ships.set("routed", carried["magnitude"] <= 0)
        for row, (ship, member) in enumerate(self.roster.seats):
            wounds = self.heroes.whole("wounds")[row] = carried[wounds_of(member)][ship]
            down = wounds >= self.roster.ships[ship].characters[member].health
            self.ships.whole("standing")[ship] -= when(down, 1 << member)
        self.absent = those(self.present, carried[OUT] != 0)
        self.present = self.present & ~self.absent
