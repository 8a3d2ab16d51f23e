"""A ship in many battles at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from sim.core.arrays import Lanes, Mask, both, but, is_zero, least, less, most, some, total
from sim.core.places import Places
from sim.fate.play.roster import Sheet
from sim.fate.play.setup import Setup
from sim.fate.rules.hull import TAKEN_OUT

AMONG_OTHERS = ("formation_size", "place", "can_move", "engaged", "near_merchant")


class Station(Protocol):
    """Where a ship stands among the others in the battle."""

    @property
    def who(self) -> Lanes:
        """Its number in its side's roster."""

    @property
    def places(self) -> Places | None:
        """Its row in the counters that are kept for each ship of a fleet."""

    @property
    def closed(self) -> Mask:
        """Has it been at close range? Where no condition asks, this stays as it began."""

    @property
    def has_company(self) -> Mask:
        """Did its side begin with other ships?"""

    @property
    def allies(self) -> Lanes:
        """Those still in the battle."""

    @property
    def targeted(self) -> Lanes:
        """How often the enemy has picked it."""

    def fact(self, name: str, other: "Vessel", close: Mask) -> Lanes | Mask:
        """One of AMONG_OTHERS, as it faces that ship at that range."""


@dataclass(frozen=True)
class Alone:
    who: Lanes = 0
    closed: Mask = False
    places, has_company = None, False
    allies = targeted = 0

    def fact(self, name: str, other: "Vessel", close: Mask) -> Lanes | Mask:
        if name == "engaged":
            return close
        if name == "near_merchant":
            return both(close, other.merchant)
        return {"formation_size": 1, "place": 1, "can_move": True}[name]


@dataclass(slots=True)
class Vessel:
    """It never changes: each thing that happens to a ship gives a new one."""

    setup: Setup
    sheet: Sheet
    station: Station
    hull: Lanes
    bank: Lanes
    fate: Lanes
    _upper_hand: Mask | Callable[[], Mask]  # a function, where it is costly and seldom read
    tracks: Mapping[str, Lanes]
    _facts: dict[str, Lanes] = field(default_factory=dict)  # of its hull

    @classmethod
    def at_start(cls, setup: Setup, sheet: Sheet, station: Station) -> "Vessel":
        bank = least(sheet["start_invokes"], setup.width.type(setup.rules.max_invokes))
        upper_hand = sheet["start_upper_hand"] != 0
        tracks = {name: sheet[f"start {name}"] for name in setup.track_tops}
        return cls(
            setup, sheet, station, sheet["hull"], bank, sheet["fate_points"], upper_hand, tracks
        )

    def _with(self, bank: Lanes, fate: Lanes, upper_hand: Mask) -> "Vessel":
        return Vessel(
            self.setup,
            self.sheet,
            self.station,
            self.hull,
            bank,
            fate,
            upper_hand,
            self.tracks,
            self._facts,
        )

    @property
    def upper_hand(self) -> Mask:
        if callable(self._upper_hand):
            self._upper_hand = self._upper_hand()
        return self._upper_hand

    @property
    def afloat(self) -> Mask:
        found: Mask = self.hull != TAKEN_OUT
        return found

    @property
    def merchant(self) -> Mask:
        found: Mask = self.sheet["merchant"] != 0
        return found

    @property
    def spendable(self) -> Lanes:
        """The most invokes that it can put into one roll."""
        if is_zero(self.fate):
            return self.bank
        return self.bank + least(self.fate, self.setup.rules.fate_points_per_roll)

    def hull_fact(self, name: str) -> Lanes:
        if name not in self._facts:
            self._facts[name] = self.setup.hulls.facts[name].take(self.hull, mode="wrap")
        return self._facts[name]

    def holding(self, upper_hand: Mask) -> "Vessel":
        return self._with(self.bank, self.fate, upper_hand)

    def spend(self, invokes: Lanes) -> tuple["Vessel", Lanes]:
        """Pay from the bank first. Also returns the fate points that it took."""
        if is_zero(invokes):
            return self, 0
        points = 0 if is_zero(self.fate) else most(invokes - self.bank, 0)
        bank, fate = total(self.bank - invokes, points), less(self.fate, points)
        return self._with(bank, fate, self.upper_hand), points

    def absorb(self, hit: Lanes) -> tuple["Vessel", Lanes, Mask]:
        """Also returns the consequences taken, and where the hit took the ship out."""
        if not some(struck := hit > 0):
            return self, 0, False
        hull, consequences = self.setup.hulls.absorb(self.hull, hit)
        sunk: Mask = both(struck, hull == TAKEN_OUT)
        sunk = some(sunk) and sunk
        upper_hand = but(self.upper_hand, sunk)
        ship = Vessel(
            self.setup,
            self.sheet,
            self.station,
            hull,
            self.bank,
            self.fate,
            upper_hand,
            self.tracks,
        )
        return ship, consequences, sunk

    def mended(self, boxes: Lanes) -> "Vessel":
        return replace(self, hull=self.setup.hulls.clear(self.hull, boxes), _facts={})

    def earn(self, invokes: Lanes) -> tuple["Vessel", Lanes]:
        """Bank invokes. Also returns how many it would hold but for the cap."""
        if is_zero(invokes):
            return self, self.bank
        wanted = self.bank + invokes
        bank = least(wanted, self.setup.rules.max_invokes)
        return self._with(bank, self.fate, self.upper_hand), wanted
