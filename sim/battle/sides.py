"""One side of many battles, and whoever of it is acting."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from sim.core.arrays import Lanes, Mask, Rows
from sim.core.counters import Column, Counts
from sim.core.dice import Dice, TurnDice
from sim.core.driver import Carried
from sim.core.places import Bits, Places, places_at


class SideState(ABC):
    """A system adds its ships' columns. This is a side of one ship; `Lineup` is one of several."""

    @property
    def size(self) -> int:
        return 1

    @abstractmethod
    def take(self, rows: Rows) -> Self:
        """A copy of some of the battles."""

    @property
    @abstractmethod
    def gone(self) -> Mask:
        """Where it has no ship left in the battle, which ends that battle."""

    @property
    def beaten(self) -> Mask:
        """Where it has lost, unless a scene says otherwise."""
        return self.gone

    def status(self, name: str) -> Lanes:
        """How it stands, as a scene reads it."""
        raise LookupError("this system has no scenes")

    @property
    def by_round(self) -> Mapping[str, Column]:
        """What the engine's `series` note as each round begins."""
        return {}

    @abstractmethod
    def count_end(self, counts: Counts) -> None:
        """Set the counters that say how it stands."""

    @abstractmethod
    def lasting(self) -> Mapping[str, Column]:
        """What outlasts a battle: columns by [ship as listed, lane], or by lane for one ship."""

    @abstractmethod
    def carry(self, carried: Carried) -> None:
        """Start from what `lasting` gave at the end of another battle."""

    def open_round(self) -> None:  # noqa: B027  # one ship has nothing to prepare
        pass

    def next_ship(self, turn: Mask) -> tuple[Bits, Mask]:
        """Where the turn is this side's: the place that acts, and where a ship is still there."""
        return 1, turn

    def number_at(self, places: Places) -> Lanes:
        """The number that the ship in these places rolls its dice under."""
        return 0


@dataclass
class Actor:
    """Whoever's turn it is: a ship, or someone aboard it."""

    own: SideState
    side: int
    round: int
    turn: int  # of that round, from 0
    place: Bits
    lanes: Mask  # where it has this turn
    battle_dice: Dice
    member: int = 0  # of those aboard, from 1; 0 is the ship itself

    @cached_property
    def places(self) -> Places:
        return places_at(self.place)

    @cached_property
    def dice(self) -> TurnDice:
        ship = self.own.number_at(self.places)
        return self.battle_dice.turn(self.round, self.side, ship, self.member)

    def aboard(self, member: int) -> "Actor":
        """Someone aboard this ship. Their dice are their own, so they change no other roll."""
        return replace(self, member=member)
