"""What a ship of a fleet can tell of the ships that are neither itself nor its target."""

from typing import TYPE_CHECKING

import numpy as np

from sim.core.arrays import Lanes, Mask, least, negate, total, when
from sim.core.places import has, how_many
from sim.core.policy import Value
from sim.tempo.play.vessel import FARTHEST

if TYPE_CHECKING:
    from sim.tempo.play.fleet.meeting import Abreast

_KEPT = ("nearest", "allies", "acts_first", "characters_attack", "characters_health")


class Lookout:
    """It keeps what is costly, so it lasts only until a ship moves, leaves or is attacked in person."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, str], Value] = {}
        self._others: dict[tuple[int, str], tuple[Mask, Lanes]] = {}

    def fact(self, at: "Abreast", side: int, name: str) -> Value:
        if name.startswith("fleet_"):
            return self._of_the_side(at, side, name.removeprefix("fleet_"))
        if name not in _KEPT or (side, name) not in self._known:
            self._known[side, name] = _worked_out(at, side, name)
        return self._known[side, name]

    def _of_the_side(self, at: "Abreast", side: int, name: str) -> Lanes:
        """Only one of its ships can change meanwhile, so the others are added up once."""
        ship = at.sides[side]
        own: Lanes = getattr(ship, name)
        if ship.roster.size == 1:
            return own
        if (side, name) not in self._others:
            is_there = has(at.present(side), ship.ship.bit)
            whole = ship.squadron.sum_of(at.column(side, name), at.present(side))
            self._others[side, name] = is_there, whole - when(is_there, own)
        is_there, others = self._others[side, name]
        return total(others, when(is_there, own))


def _nearest(at: "Abreast", side: int) -> Lanes:
    if (size := at.state.sides[1 - side].size) == 1:
        return at.range
    found: Lanes = FARTHEST
    for number, spot in enumerate(
        np.broadcast_to(at.column(1 - side, "spot"), (size, len(at.rows)))
    ):
        has_left = negate(has(at.present(1 - side), 1 << number))
        found = least(found, np.abs(spot - at.sides[side].spot) + when(has_left, FARTHEST))
    return found


def _worked_out(at: "Abreast", side: int, name: str) -> Value:
    ship = at.sides[side]
    match name:
        case "distance":
            return at.distance
        case "nearest":
            return _nearest(at, side)
        case "place":
            return ship.place
        case "last_target":
            return has(at.me.target, at.foe.ship.bit)
        case "acts_first":
            a_first = np.broadcast_to(at.state.turns[0], ship.squadron.present.shape)
            found: Mask = a_first.take(at.rows) != bool(side)
            return found
        case "allies":
            return how_many(at.present(side)) - 1 if ship.roster.size > 1 else 0
        case "engagements":
            at.store_bonds()
            return how_many(np.asarray(at.engagements(ship), ship.roster.width)[()])
        case "characters_attack":
            return ship.roster.attack_of(ship.index, ship.standing)
        case "characters_health":
            return total(*(when(each.up, each.health) for each in ship.aboard()))
    raise LookupError(f"a fleet has no fact {name!r}")
