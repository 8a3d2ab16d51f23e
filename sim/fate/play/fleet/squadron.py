"""One side of many fleet battles: its ships by their place in each battle's order of acting."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    Rows,
    folded,
    is_zero,
    part,
    pick,
    total,
    when,
)
from sim.core.places import Bits, Places, each_bit, has, how_many, those
from sim.fate.play.roster import Roster, Sheet
from sim.fate.play.setup import Setup
from sim.fate.play.vessel import Alone, Vessel
from sim.fate.rules.questions import SPREAD


@dataclass
class Squadron:
    """Its [place, battle] arrays are changed in place. The others are replaced."""

    setup: Setup
    roster: Roster
    who: Integers  # [place, battle]: the ship's number in the roster
    hull: Integers
    bank: Integers
    fate: Lanes  # plain 0, if no ship has any
    tracks: dict[str, Integers]
    targeted: Lanes  # plain 0, unless the enemy's strategy goes by it
    # While the side is one formation these two are the same for every ship, and have no rows.
    mates: Bits  # the ships of its formation, afloat or not
    near: Bits  # the enemies at close range, afloat or not
    present: Integers  # the ships still in the battle
    holders: Bits  # of an upper hand
    merchants: Bits
    closed: Bits = 0  # those that have been at close range, if `notes_closing`
    fled: Bits = 0
    acted: Bits = 0  # in this round
    departed: Lanes = 0  # how its last ship left
    sheet: Sheet = field(init=False)
    _afloat: tuple[Integers, Lanes] | None = field(init=False, default=None)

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
            setup,
            roster,
            who,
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

    def take(self, rows: Rows) -> "Squadron":
        tracks = {name: part(each, rows) for name, each in self.tracks.items()}
        return replace(
            self, tracks=tracks, **{name: part(getattr(self, name), rows) for name in _LANES}
        )

    @property
    def size(self) -> int:
        return len(self.who)

    @property
    def bits(self) -> Integers:
        return each_bit(self.size, self.present.dtype)

    @property
    def afloat(self) -> Lanes:
        if self._afloat is None or self._afloat[0] is not self.present:
            self._afloat = self.present, how_many(self.present)
        return self._afloat[1]

    @property
    def divided(self) -> bool:
        return np.ndim(self.mates) == 2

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
        """Between whole formations of ours, and these enemies."""
        change = when(has(ours, self.bits) if self.divided else ours != 0, theirs)
        self.near = self.near | change if close else self.near & ~change
        if close and self.setup.notes_closing:
            self.closed = self.closed | ours

    def divide(self, leaving: Bits) -> None:
        """In each formation, the ships that are leaving and the rest become two formations."""
        self.mates = self.mates & pick(has(leaving, self.bits), leaving, ~leaving)
        self.near = np.broadcast_to(self.near, self.who.shape)


_LANES = (
    "who",
    "hull",
    "bank",
    "fate",
    "targeted",
    "mates",
    "near",
    "present",
    "holders",
    "merchants",
    "closed",
    "fled",
    "acted",
    "departed",
)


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
    def has_company(self) -> bool:
        return self.squadron.size > 1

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
