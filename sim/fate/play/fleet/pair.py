"""Two ships of a fleet battle, taken out of their squadrons and put back."""

from dataclasses import dataclass

from sim.core.arrays import Lanes, Mask, anywhere, both, but, either, total, when
from sim.core.places import Places, has
from sim.core.policy import Policies
from sim.fate.play.effects import Change
from sim.fate.play.exchange import Part
from sim.fate.play.fleet import choices
from sim.fate.play.fleet.squadron import Squadron, berth
from sim.fate.play.situation import Moment, Situation
from sim.fate.play.vessel import Vessel


@dataclass
class FleetPair:
    """A ship and its target."""

    own: Squadron
    foes: Squadron
    places: tuple[Places, Places]
    policies: Policies
    moment: Moment
    _at: Situation | None = None

    def facing(self) -> Situation:
        if self._at is None:
            ship = self.own.ship(self.places[0], self.foes)
            close = has(berth(ship).near, self.places[1].bits)
            self._at = Situation(ship, self.foes.ship(self.places[1], self.own), close, self.moment)
        return self._at

    @property
    def present(self) -> Mask:
        """Where both are still in the battle."""
        mine, theirs = (each.bits for each in self.places)
        return both(has(self.own.present, mine), has(self.foes.present, theirs))

    @property
    def over(self) -> Mask:
        return either(self.own.gone, self.foes.gone)

    def settle(self, change: Change) -> None:
        part, other = change.part, change.other
        store(part, change.departure)
        put_back(other.before, other.ship)
        view = Situation(part.ship, other.ship, self.facing().close, self.moment)
        choices.move_upper_hands(self.policies[change.who], part, view)
        self._at = None


def put_back(old: Vessel, new: Vessel) -> None:
    seat = berth(new)
    assert seat.places
    seat.squadron.store(seat.places, old, new)


def store(part: Part, departure: Lanes) -> None:
    """Put a ship back as the rolls left it, without its upper hand if it has left the battle."""
    put_back(part.before, part.ship)
    seat, leaves = berth(part.ship), anywhere(departure != 0)
    squadron = seat.squadron
    if (loses := either(leaves, but(part.before.upper_hand, part.ship.upper_hand))) is not False:
        squadron.holders = squadron.holders & ~when(loses, seat.bit)
    if leaves is not False:
        squadron.present = squadron.present & ~when(leaves, seat.bit)
        squadron.departed = total(squadron.departed, when(squadron.present == 0, departure))
        part.ship = part.ship.holding(but(part.ship.upper_hand, leaves))
