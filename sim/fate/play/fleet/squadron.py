"""One side of many fleet battles, with the columns of its Fate ships."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np

from sim.battle.lineup import Lineup
from sim.core.arrays import Integers, Lanes, Mask, Rows, folded, is_zero, negate, part, total, when
from sim.core.counters import Column, Counts
from sim.core.driver import Carried
from sim.core.places import Bits, Places, has, how_many, those
from sim.fate.play import counters as counted
from sim.fate.play import status
from sim.fate.play.roster import Roster, Sheet
from sim.fate.play.setup import Setup
from sim.fate.play.vessel import Alone, Vessel
from sim.fate.rules.questions import SPREAD
from sim.fate.rules.switches import SPLITS_FROM
from sim.scenario.scene.definition import COUNTS
from sim.scenario.voyage.parts import OUT


@dataclass(kw_only=True)
class Squadron(Lineup):
    setup: Setup
    roster: Roster
    hull: Integers
    bank: Integers
    fate: Lanes  # plain 0, if no ship has any
    tracks: dict[str, Integers]
    holders: Bits  # of an upper hand
    merchants: Bits
    closed: Bits = 0  # those that have been at close range, if `notes_closing`
    departed: Lanes = 0  # how its last ship left
    sheet: Sheet = field(init=False)

    def __post_init__(self) -> None:
        self.sheet = self.roster.sheet(self.who)

    @classmethod
    def at_start(cls, setup: Setup, roster: Roster, who: Integers, foes: int) -> "Squadron":
        size, battles = who.shape
        ships = Vessel.at_start(setup, roster.sheet(who), Alone())
        everyone = np.full(battles, (1 << size) - 1, setup.holding(1 << size))
        spreads = any(
            SPREAD in rule.do for rule in setup.matchup.sides[1 - roster.side].strategy.rules
        )
        numbers = [each.formation for each in roster.entries]
        mates: Bits = everyone[0]
        if len(set(numbers)) > 1:
            formation = np.array(numbers, np.int8).take(who)
            mates = total(
                *(when(formation == n, those(everyone, formation == n)) for n in set(numbers))
            )
        near = (1 << foes) - 1 if setup.starts_close else 0
        return cls(
            setup=setup,
            roster=roster,
            who=who,
            hull=np.full(who.shape, ships.hull, setup.hulls.dtype),
            bank=np.full(who.shape, ships.bank, setup.width),
            fate=0 if is_zero(ships.fate) else np.full(who.shape, ships.fate, setup.width),
            tracks={k: np.full(who.shape, v, setup.track_width) for k, v in ships.tracks.items()},
            targeted=np.zeros(who.shape, setup.holding(foes * setup.rules.max_rounds))
            if spreads
            else 0,
            mates=mates,
            near=np.full(np.shape(mates) or battles, near, setup.holding(1 << foes)),
            present=everyone,
            holders=those(everyone, ships.upper_hand),
            merchants=those(everyone, ships.merchant),
        )

    def take(self, rows: Rows) -> Self:
        taken = super().take(rows)
        taken.tracks = {name: part(each, rows) for name, each in self.tracks.items()}
        return taken

    @property
    def beaten(self) -> Mask:
        return counted.is_beaten(self.departed)

    @property
    def may_split(self) -> Mask:
        found: Mask = self.strength >= (2 if self.setup.rules.small_sides_split else SPLITS_FROM)
        return found

    def status(self, name: str) -> Lanes:
        if name == "ships":
            return self.strength
        if name in COUNTS:
            bits = self.out if name.endswith("out") else self.fled if name.endswith("fled") else -1
            bits = bits & self.merchants if name.startswith("merchants") else bits
            return how_many(np.asarray(bits, self.present.dtype))
        if name == "whole":
            each = self.sheet[name]
        elif name == "used":
            each = status.used(self.setup, self.sheet, self.hull, has(self.out, self.bits))
        else:
            each = when(negate(has(self.out, self.bits)), self.tracks.get(name, 0))
        if not is_zero(self.absent):
            each = when(has(self.began, self.bits), each)
        width = np.int32 if name in self.tracks else np.int16
        return np.asarray(np.broadcast_to(each, self.who.shape).sum(0, width))

    @property
    def by_round(self) -> Mapping[str, Column]:
        return {"upper_hand": self.holders != 0}

    def count_end(self, counts: Counts) -> None:
        counts.set("hull", self.hull)
        counts.set("left", self.bank)
        counts.set("departed", self.departed)

    @property
    def _listed(self) -> Integers:
        """By [place, lane]: each ship's index on its side, as the user wrote it."""
        return np.array([each.listed for each in self.roster.entries], np.intp).take(self.who)

    def lasting(self) -> Mapping[str, Column]:
        columns = status.lasting(self.everyone(self), has(self.out | self.absent, self.bits))
        places = self._listed.argsort(axis=0)
        return {
            name: np.take_along_axis(np.broadcast_to(each, places.shape), places, 0)
            for name, each in columns.items()
        }

    def carry(self, carried: Carried) -> None:
        by_place = partial(np.take_along_axis, indices=self._listed, axis=0)
        hull, fate, tracks = status.carried_on(self.setup, self.roster.side, carried)
        self.hull, self.fate = by_place(hull), by_place(fate)
        self.tracks |= {name: by_place(each) for name, each in tracks.items()}
        self.absent = folded(those(self.present, by_place(carried[OUT]) != 0))
        self.present = self.present & ~self.absent
        self.holders, self.merchants = self.holders & self.present, self.merchants & self.present
        if self.divided:  # a side that is now too small to split starts as one formation
            self.mates = self.mates | when(negate(self.may_split), self.present)
        self.departed = counted.departure(self.gone, False, False)

    def ship(self, places: Places, foes: "Squadron") -> Vessel:
        """The ship in these places."""
        sheet = self.roster.shared or Sheet(self.roster, lambda name: places.of(self.sheet[name]))
        return Vessel(
            self.setup,
            sheet,
            Berth(self, foes, places.bits, places),
            places.of(self.hull),
            places.of(self.bank),
            places.of(self.fate),
            has(self.holders, places.bits),
            {name: places.of(each) for name, each in self.tracks.items()},
        )

    def everyone(self, foes: "Squadron") -> Vessel:
        """All its ships, as [place, battle] lanes. It is good until the squadron next changes."""
        holds = partial(has, self.holders, self.bits)
        berth = Berth(self, foes, self.bits)
        return Vessel(
            self.setup, self.sheet, berth, self.hull, self.bank, self.fate, holds, self.tracks
        )

    def store(self, places: Places, old: Vessel, new: Vessel) -> None:
        places.change(self.hull, old.hull, new.hull)
        places.change(self.bank, old.bank, new.bank)
        if isinstance(self.fate, np.ndarray):
            places.change(self.fate, old.fate, new.fate)
        for name, table in self.tracks.items():
            places.change(table, old.tracks[name], new.tracks[name])

    def set_range(self, ours: Bits, theirs: Bits, close: bool) -> None:
        super().set_range(ours, theirs, close)
        if close and self.setup.notes_closing:
            self.closed = self.closed | ours


class Berth:
    """Where in its squadron a ship is: in some places, or without them in every one."""

    __slots__ = ("_counted", "bit", "foes", "places", "squadron")

    def __init__(
        self, squadron: Squadron, foes: Squadron, bit: Bits, places: Places | None = None
    ) -> None:
        self.squadron, self.foes, self.bit, self.places = squadron, foes, bit, places
        self._counted: tuple[Integers, Lanes] | None = None

    def _of(self, table: Lanes) -> Lanes:
        return self.places.of(table) if self.places else table

    @property
    def who(self) -> Lanes:
        return folded(self._of(self.squadron.who))

    @property
    def closed(self) -> Mask:
        own = self.squadron
        return own.setup.starts_close or (not is_zero(own.closed) and has(own.closed, self.bit))

    @property
    def has_company(self) -> Mask:
        found: Mask = self.squadron.strength > 1
        return found

    @property
    def targeted(self) -> Lanes:
        return self._of(self.squadron.targeted)

    @property
    def mates(self) -> Bits:
        return self._of(self.squadron.mates)

    @property
    def near(self) -> Bits:
        """The enemies still in the battle that are at close range."""
        return self._of(self.squadron.near) & self.foes.present

    @property
    def allies(self) -> Lanes:
        present = self.squadron.present
        if self._counted is None or self._counted[0] is not present:
            self._counted = present, how_many(present & ~self.bit)
        return self._counted[1]

    def fact(self, name: str, other: Vessel, close: Mask) -> Lanes | Mask:
        match name:
            case "engaged":
                return self.near != 0
            case "near_merchant":
                return not is_zero(self.foes.merchants) and has(self.near, self.foes.merchants)
            case "can_move":
                return self.mates & self.squadron.acted == 0
            case "formation_size":
                return how_many(self.squadron.present & self.mates)
        assert name == "place"
        return how_many(self.squadron.present & self.mates & (2 * self.bit - 1))


def berth(ship: Vessel) -> Berth:
    assert isinstance(ship.station, Berth)
    return ship.station
