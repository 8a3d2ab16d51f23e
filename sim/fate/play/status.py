"""How Fate ships stand: as a scene reads them, and as they are carried into another battle."""

from dataclasses import replace

import numpy as np

from sim.core.arrays import Integers, Lanes, Mask, pick
from sim.core.counters import Column
from sim.core.driver import Carried
from sim.fate.play.roster import Sheet
from sim.fate.play.setup import FATE_POINTS, MARKS, Setup, rules_of, ships_of
from sim.fate.play.vessel import Vessel
from sim.fate.rules.hull import TAKEN_OUT, Shape, hull_of
from sim.fate.rules.ships import Ship
from sim.scenario.matchup import Matchup
from sim.scenario.scene.definition import SideStatus
from sim.scenario.voyage.parts import OUT, TRACK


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
    carrying = (each.name for each in ships.setup.matchup.house.tracks if each.carries)
    tracks = {TRACK + name: ships.tracks[name] for name in carrying}
    return {OUT: out, MARKS: marks, FATE_POINTS: ships.fate, **tracks}


def carried_on(
    setup: Setup, side: int, carried: Carried
) -> tuple[Integers, Integers, dict[str, Integers]]:
    """The hulls, fate points and tracks that were carried, each by [ship as listed, lane]."""
    matchup, afloat = setup.matchup, carried[OUT] == 0
    hulls, ships = np.full(afloat.shape, TAKEN_OUT, setup.hulls.dtype), ships_of(matchup, side)
    for row, ship, marks, lanes in zip(hulls, ships, carried[MARKS], afloat, strict=True):
        row[lanes] = setup.hulls.with_marks(ship, marks[lanes])
    tracks = {}
    for track in (each for each in matchup.house.tracks if TRACK + each.name in carried):
        tops = [[matchup.track_of(track, side, n)[1]] for n in range(len(ships))]
        own = np.minimum(carried[TRACK + track.name], np.array(tops, np.int64))
        tracks[track.name] = own.astype(setup.track_width)
    return hulls, carried[FATE_POINTS].astype(setup.width), tracks


def as_carried(ship: Ship, carried: Carried, index: int) -> Ship:
    """Its sheet as one lane has it, for a replay."""
    boxes, filled = ship.marked(int(carried[MARKS][index, 0]))
    return replace(
        ship,
        fate_points=int(carried[FATE_POINTS][index, 0]),
        marked_boxes=tuple(boxes),
        filled_consequences=tuple(filled),
    )
