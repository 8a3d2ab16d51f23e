"""A ship of a fleet and its target, on the line that all the ships share."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    Rows,
    anywhere,
    both,
    count,
    either,
    least,
    negate,
    pick,
    some,
    total,
    when,
)
from sim.core.places import Bits, has, how_many, those
from sim.core.policy import Value
from sim.tempo.play.fleet.berth import Berthed
from sim.tempo.play.fleet.lookout import Lookout
from sim.tempo.play.fleet.order import FleetBattle
from sim.tempo.play.fleet.squadron import BONDS
from sim.tempo.play.table import Entries
from sim.tempo.play.vessel import FARTHEST, Meeting


def number_of(ship: Bits) -> Lanes:
    """Of the one ship or character in a set."""
    return np.asarray(how_many(ship - count(ship != 0)), np.intp)[()]


def lowest(among: Bits, values: Lanes, foes: Berthed) -> Bits:
    """The enemy with the lowest value, by [ship, lane]. The order of joining battle settles ties."""
    kind: Any = np.int16 if np.abs(values).max() < 1 << 9 else np.int64
    # Every key is below 0, so that a ship that is left out is never the lowest.
    ties = np.asarray(foes.place, kind) - np.iinfo(kind).max // 2
    keys = (np.asarray(values, kind) * kind(16) + ties) * count(has(among, foes.squadron.bits))
    return those(among, keys == keys.min(axis=0))


class Abreast(Meeting):
    """In some lanes. Until a target is picked, it is the last one if that is there, or the nearest."""

    sides: tuple[Berthed, Berthed]
    orders_add_up = False

    def __init__(
        self,
        state: FleetBattle,
        side: int,
        rows: Rows,
        own: Lanes | Berthed,
        which: Callable[[], Lanes | None] | None = None,
    ) -> None:
        self.state, self.side, self.rows, self.round = state, side, rows, state.progress.round
        index = own.index if isinstance(own, Berthed) else own
        self.me = Berthed(state.sides[side], rows, lambda: index)
        self.foe = Berthed(state.sides[1 - side], rows, which or self._facing)
        self.me.other, self.foe.other = self.foe, self.me
        self.sides = (self.foe, self.me) if side else (self.me, self.foe)
        self._lookout = Lookout()
        self._present: dict[int, tuple[Integers, Integers]] = {}
        if isinstance(own, Berthed):
            self.me.take_after(own)

    @cached_property
    def battle(self) -> Integers:
        return self.state.progress.battle.take(self.rows, mode="wrap")

    def present(self, side: int) -> Integers:
        now = self.state.sides[side].present
        if side not in self._present or self._present[side][0] is not now:
            self._present[side] = now, now.take(self.rows, mode="wrap")
        return self._present[side][1]

    @property
    def enemies(self) -> Integers:
        return self.present(1 - self.side)

    def with_all(self) -> "Abreast":
        """The same ship against every enemy as they now stand, by [ship, lane]. It is for reading."""
        self.store_bonds()
        self.foe.store()
        return Abreast(self.state, self.side, self.rows, self.me, lambda: None)

    def _facing(self) -> Lanes:
        if self.foe.roster.size == 1:
            return 0
        last: Bits = self.me.target & self.enemies
        if some(last == 0):
            all_ = self.with_all()
            last = total(last, lowest(when(last == 0, self.enemies), all_.distance, all_.foe))
        return number_of(last)

    def aim_at(self, target: Bits) -> None:
        self.foe.turn_to(lambda: number_of(target))
        self._measure_again()

    def _measure_again(self) -> None:
        for name in ("distance", "range"):
            self.__dict__.pop(name, None)
        self._lookout = Lookout()

    @cached_property
    def distance(self) -> Lanes:
        found: Lanes = np.abs(self.foe.spot - self.me.spot)
        return found

    @cached_property
    def range(self) -> Lanes:
        return least(self.distance, FARTHEST)

    def engagements(self, ship: Berthed) -> Bits:
        bonds = ship.rams | ship.rammed_by | ship.boards | ship.boarded_by
        return bonds & self.present(1 - ship.roster.side) if some(bonds != 0) else 0

    def column(self, side: int, name: str) -> Lanes:
        """Of all a side's ships, as it now stands."""
        self.sides[side].store(name)
        found: Lanes = Entries(self.state.sides[side].ships, self.rows, None).get(name)
        return found

    def fact(self, side: int, name: str) -> Value:
        return self._lookout.fact(self, side, name)

    def held(self, side: int) -> Mask:
        self.store_bonds()
        me = self.me
        if me.rules.engaged_holds == "both":
            return anywhere(self.engagements(me) != 0)
        return anywhere((me.rams | me.boards) & self.enemies != 0)

    def move(self, side: int, lanes: Mask, bands: int) -> None:
        me, gap = self.me, self.foe.spot - self.me.spot
        # From the same spot, a ship draws off the way that its side came.
        towards = pick(gap == 0, 1 - 2 * side, np.sign(gap))
        if bands < 0:
            me.spot = me.spot + when(lanes, towards * least(self.distance, -bands))
        else:
            me.spot = me.spot - when(lanes, towards * least(FARTHEST - self.range, bands))
        self._measure_again()
        self.store_bonds()
        if me.rules.engaged_holds == "attacker":
            self._break_free(both(lanes, self.engagements(me) != 0))
        self._note_closing()

    def _note_closing(self) -> None:
        me, foes = self.me, self.foe.squadron
        if np.all(me.has_closed) and np.all(foes.ships.columns["has_closed"]):
            return
        alongside = both(
            self.column(1 - self.side, "spot") == me.spot, has(self.enemies, foes.bits)
        )
        if some(alongside):
            alongside = np.broadcast_to(alongside, (foes.size, len(self.rows)))
            me.has_closed = either(me.has_closed, np.any(alongside, axis=0))
            self.foe.forget(("has_closed",))
            ships, lanes = np.nonzero(alongside)
            foes.ships.whole("has_closed")[ships, self.rows[lanes]] = True

    def _break_free(self, lanes: Mask) -> None:
        if not some(lanes):
            return
        self.store()
        names = [name for own in BONDS.values() for name in own]
        for name in names:
            setattr(self.me, name, when(negate(lanes), getattr(self.me, name)))
            self.foe.squadron.ships.whole(name)[:, self.rows] &= ~when(lanes, self.me.ship.bit)
        self.me.store()
        for ship in self.sides:
            ship.forget((*names, *BONDS))

    def store_bonds(self) -> None:
        for ship in self.sides:
            ship.store_bonds()

    def store(self) -> None:
        self.store_bonds()
        for ship in self.sides:
            ship.store()

    def reload(self) -> None:
        """After the tables have changed by another meeting's doing."""
        for ship in self.sides:
            ship.forget()
        self._lookout = Lookout()

    def judge(self, lanes: Mask) -> Mask:
        state, changed = self.state, False
        for side, ship in enumerate(self.sides):
            if not (ship.is_drawn and some(leaves := either(ship.out, ship.fled))):
                continue
            if some((leaving := when(leaves, self.present(side) & ship.ship.bit)) != 0):
                ship.squadron.lose(self.rows, leaving)
                changed = True
                self._lookout = Lookout()
        if not (changed or state.weighs_wounds):
            return lanes
        self.store()
        asked = np.zeros_like(state.progress.going)
        asked[self.rows] = lanes
        state.judge(asked)
        return self.goes_on(lanes)

    def goes_on(self, lanes: Mask) -> Mask:
        """Where the ship and its battle are still there. A target that has left is let go."""
        if self.foe.is_picked and some(lost := negate(has(self.enemies, self.foe.ship.bit))):
            self.has_target = negate(lost)
            self.part(lost)
        there = has(self.present(self.side), self.me.ship.bit)
        return both(lanes, both(there, self.state.progress.going.take(self.rows)))
