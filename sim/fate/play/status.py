"""How Fate ships stand: as a scene reads them, and as they are carried into another battle."""

import numpy as np

from sim.core.arrays import Integers, Lanes, Mask, pick
from sim.core.counters import Column
from sim.core.driver import Carried
from sim.fate.play.roster import Sheet
from sim.fate.play.setup import Setup, rules_of, ships_of
from sim.fate.play.vessel import Vessel
from sim.fate.rules.hull import TAKEN_OUT, Shape, hull_of
from sim.scenario.matchup import Matchup
from sim.scenario.scene.definition import SideStatus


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


def used(setup: Setup, sheet: Sheet, hull: Lanes, out: Mask) -> Lanes:
    """Of all that a ship's boxes and consequences absorb. One that is out has used it all."""
    return pick(out, sheet["whole"], setup.hulls.used.take(hull, mode="wrap"))


def lasting(ships: Vessel, out: Mask) -> dict[str, Column]:
    """Invokes and the upper hand start afresh in every battle."""
    marks = ships.setup.hulls.marks.take(ships.hull)
    tracks = {f"track {name}": each for name, each in ships.tracks.items()}
    return {"out": out, "marks": marks, "fate_points": ships.fate, **tracks}


def carried_on(
    setup: Setup, side: int, carried: Carried
) -> tuple[Integers, Integers, dict[str, Integers]]:
    """The hulls, fate points and tracks that were carried, each by [ship as listed, lane]."""
    hulls = np.full(carried["out"].shape, TAKEN_OUT, setup.hulls.dtype)
    for row, ship, marks, out in zip(
        hulls, ships_of(setup.matchup, side), carried["marks"], carried["out"], strict=True
    ):
        row[out == 0] = setup.hulls.with_marks(ship, marks[out == 0])
    kept = [name for name in setup.track_tops if f"track {name}" in carried]
    tracks = {name: carried[f"track {name}"].astype(setup.track_width) for name in kept}
    return hulls, carried["fate_points"].astype(setup.width), tracks
