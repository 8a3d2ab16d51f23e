"""How a side stands, as a scene reads it."""

import numpy as np

from sim.core.arrays import Lanes, Mask, both, count, negate, pick, when
from sim.core.places import has, how_many
from sim.fate.play.fleet.squadron import Squadron
from sim.fate.play.setup import rules_of, ships_of
from sim.fate.play.vessel import Vessel
from sim.fate.rules.hull import Shape, hull_of
from sim.scenario.matchup import Matchup
from sim.scenario.scene.definition import COUNTS, SideStatus


def _used(ships: Vessel, out: Mask) -> Lanes:
    return pick(out, ships.sheet["whole"], ships.setup.hulls.used.take(ships.hull, mode="wrap"))


def of_ship(ship: Vessel, out: Mask, fled: Mask) -> SideStatus:
    def read(name: str) -> Lanes:
        if name in ("used", "whole"):
            return _used(ship, out) if name == "used" else ship.sheet[name]
        if name not in COUNTS:
            return when(negate(out), ship.tracks.get(name, 0))
        lanes = out if name.endswith("out") else fled if name.endswith("fled") else True
        return count(both(lanes, ship.merchant) if name.startswith("merchants") else lanes)

    return read


def of_squadron(own: Squadron, foes: Squadron) -> SideStatus:
    def read(name: str) -> Lanes:
        everyone = (1 << own.size) - 1
        out = everyone & ~own.present & ~own.fled
        if name in ("used", "whole"):
            ships = own.everyone(foes)
            each = _used(ships, has(out, own.bits)) if name == "used" else ships.sheet[name]
            found: Lanes = np.broadcast_to(each, own.who.shape).sum(0, np.int16)
            return found
        if name not in COUNTS:
            each = when(~np.asarray(has(out, own.bits)), own.tracks.get(name, 0))
            return np.asarray(np.broadcast_to(each, own.who.shape).sum(0, np.int32))
        if name == "ships":
            return own.size
        bits = out if name.endswith("out") else own.fled if name.endswith("fled") else everyone
        return how_many(
            np.asarray(
                bits & own.merchants if name.startswith("merchants") else bits, own.present.dtype
            )
        )

    return read


def at_start(matchup: Matchup, side: int) -> SideStatus:
    ships = ships_of(matchup, side)
    shapes = [Shape.of(ship, rules_of(matchup)) for ship in ships]
    found = {
        "ships": len(ships),
        "merchants": sum(ship.merchant for ship in ships),
        "used": sum(int(hull_of(shape).used[0]) for shape in shapes),
        "whole": sum(max(sum(shape.worth), 1) for shape in shapes),
    }
    for track in matchup.house.tracks:
        found[track.name] = sum(matchup.track_of(track, side, n)[0] for n in range(len(ships)))
    return lambda name: found.get(name, 0)
