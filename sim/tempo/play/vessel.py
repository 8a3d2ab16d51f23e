"""What a turn works on: a ship in some battles, and its meeting with one enemy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sim.core.arrays import Integers, Lanes, Mask, both, but, either, total, when
from sim.core.policy import Value
from sim.tempo.play.sheets import Roster, Sheet
from sim.tempo.rules.switches import RANGES, Rules

if TYPE_CHECKING:
    from sim.tempo.play.hero import Hero

FARTHEST = len(RANGES) - 1
LASTING = ("health", "bilge", "crew_size", "magnitude")
ASSESSED = ("seen_bilge", "seen_tempo", "assessed_in")
ENGAGEMENT = ("rammer", "boarder", "obstructed")


class Vessel:
    """Its lanes are replaced, never changed in place. One that a matchup never touches stays a scalar."""

    roster: Roster
    rules: Rules
    ship: Sheet
    index: Lanes  # its number on its side

    health: Lanes
    bilge: Lanes
    tempo: Lanes
    crew_size: Lanes
    magnitude: Lanes
    standing: Lanes  # its listed characters who are not down, as bits
    patched: Lanes
    prevented: Lanes
    worst_flood: Lanes
    order_dice: Lanes
    next_roll: Lanes
    ready: Mask
    has_closed: Mask
    aimed: Mask
    prone: Mask
    routed: Mask
    fled: Mask

    # These are about the ship that it meets.
    seen_bilge: Lanes
    seen_tempo: Lanes
    assessed_in: Lanes
    rammer: Mask
    boarder: Mask
    obstructed: Mask

    def aboard(self) -> Sequence["Hero"]:
        """Its listed characters, a seat at a time."""
        return ()

    def listed_captain(self) -> "Hero | None":
        return None

    def number(self, value: Lanes) -> Lanes:
        """In the battle's own type, so that sums with it have room."""
        return self.roster.width.type(value) if isinstance(value, int) else value

    @property
    def out(self) -> Mask:
        return either(self.health <= 0, both(self.routed, self.standing == 0))

    @property
    def penalty(self) -> Lanes:
        step = self.rules.penalty_step
        return (
            self.bilge + (step - 1) if self.rules.penalty_rounds == "up" else self.bilge
        ) // step

    @property
    def wound_penalty(self) -> Lanes:
        return self.wound_penalty_at(total(self.health, self.patched))

    def wound_penalty_at(self, counted: Lanes) -> Lanes:
        ship = self.ship
        return total(
            *(
                when(counted < getattr(ship, f"wound_{n}_below"), getattr(ship, f"wound_{n}"))
                for n in range(self.roster.wound_steps)
            )
        )

    @property
    def income(self) -> Lanes:
        found: Lanes = self.crew_size + self.ship.base_income
        return found


class Meeting(ABC):
    """The ship whose turn it is, and the enemy that the turn is about."""

    sides: tuple[Vessel, Vessel]
    round: int
    orders_add_up: bool
    has_target: Mask = True  # until the target is beaten

    @property
    @abstractmethod
    def battle(self) -> Integers:
        """Which battle each lane is."""

    @property
    @abstractmethod
    def range(self) -> Lanes: ...

    @abstractmethod
    def fact(self, side: int, name: str) -> Value:
        """One of the names that tell of other ships than these two."""

    @abstractmethod
    def held(self, side: int) -> Mask:
        """Where an engagement keeps a ship from moving."""

    @abstractmethod
    def move(self, side: int, lanes: Mask, bands: int) -> None:
        """Away from the other, or towards it if `bands` is below 0. A ship that moves breaks free."""

    @abstractmethod
    def judge(self, lanes: Mask) -> Mask:
        """After whatever can take a ship out. Returns where, among these lanes, the turn goes on."""

    def part(self, lanes: Mask) -> None:
        """End the engagement between the two."""
        for ship in self.sides:
            for name in ENGAGEMENT:
                setattr(ship, name, but(getattr(ship, name), lanes))
