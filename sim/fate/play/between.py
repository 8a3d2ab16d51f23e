"""Fate ships between the legs of a voyage. Recovery is our ruling, after Fate Core's."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sim.core.arrays import Integers
from sim.core.driver import Carried
from sim.fate.play.setup import FATE_POINTS, MARKS, listed_ships, rules_of, ships_of
from sim.fate.rules.crew import crewed
from sim.fate.rules.hull import Shape
from sim.fate.rules.ships import NAMED_SLOTS, TRACKS, Ship
from sim.scenario.house_rules.definition import Track
from sim.scenario.matchup import Matchup
from sim.scenario.settings.fields import Field, fields_of
from sim.scenario.voyage import parts
from sim.scenario.voyage.parts import HULL, OUT, TRACK, Voyaging, is_at_least
from sim.scenario.wording.words import listed, plural, spaced

_BOXES, _FILLED = TRACKS.values()
# The largest consequence that each rest clears.
_HEALS = {parts.REPAIRS: 2, parts.SESSION: 4, parts.PORT: 8}
_MOST_ENTERED = 500  # fate points


def _column(values: list[int]) -> Integers:
    return np.array(values, np.int64)[:, None]


def _shapes(matchup: Matchup) -> list[Shape]:
    return [Shape.of(ship, rules_of(matchup)) for ship in listed_ships(matchup, 0)]


def _carrying(matchup: Matchup) -> list[Track]:
    return [each for each in matchup.house.tracks if each.carries]


def _tracks(matchup: Matchup, at_most: bool) -> Carried:
    ships = range(len(matchup.sides[0].ships))
    return {
        TRACK + track.name: _column([matchup.track_of(track, 0, n)[at_most] for n in ships])
        for track in _carrying(matchup)
    }


def _lingering(ship: Ship, rest: str) -> int:
    """The marks that outlast a rest."""
    boxes = 0 if is_at_least(rest, parts.BREATHER) else (1 << ship.boxes) - 1
    slots = (1 << n for n, worth in enumerate(ship.slots) if worth > _HEALS.get(rest, 0))
    return boxes | sum(slots) << ship.boxes


def _severity(worth: int) -> str:
    return next(name for name, most in NAMED_SLOTS if worth <= most)


class FateVoyaging(Voyaging):
    purse = FATE_POINTS
    history = (FATE_POINTS, _BOXES, _FILLED)
    rests: Mapping[str, str] = {
        parts.NO_REST: "nothing recovers",
        parts.BREATHER: "stress clears",
        parts.REPAIRS: "stress and mild consequences clear",
        parts.SESSION: "stress and mild and moderate consequences clear, and fate points refresh",
        parts.PORT: "all wounds clear, and fate points refresh",
    }

    def build(self, matchup: Matchup, index: int) -> Mapping[str, object]:
        shape = _shapes(matchup)[index]
        return {"boxes": (shape.boxes, shape.condensed), "consequences": shape.slots}

    def fresh(self, matchup: Matchup) -> Carried:
        ships = [crewed(each, rules_of(matchup)) for each in listed_ships(matchup, 0)]
        return {
            OUT: _column([0] * len(ships)),
            MARKS: _column([each.start for each in _shapes(matchup)]),
            FATE_POINTS: _column([each.fate_points for each in ships]),
            **_tracks(matchup, at_most=False),
        }

    def ceiling(self, matchup: Matchup) -> Carried:
        ships = ships_of(matchup, 0)
        return {
            OUT: _column([0] * len(ships)),
            MARKS: _column([_lingering(each, parts.NO_REST) for each in ships]),
            FATE_POINTS: _column([each.fate_points for each in ships]),
            **_tracks(matchup, at_most=True),
        }

    def recovered(self, matchup: Matchup, rest: str, left: Carried, sheet: Carried) -> Carried:
        lingering = _column([_lingering(each, rest) for each in listed_ships(matchup, 0)])
        found = {MARKS: left[MARKS] & lingering}
        if is_at_least(rest, parts.SESSION):
            found[FATE_POINTS] = np.maximum(left[FATE_POINTS], sheet[FATE_POINTS])
        if rest == parts.PORT:
            found |= {name: each for name, each in sheet.items() if name.startswith(TRACK)}
        return found

    def gauges(self, matchup: Matchup, carried: Carried) -> Carried:
        marks, shapes = carried[MARKS].astype(np.intp), _shapes(matchup)
        boxes = _column([each.boxes for each in shapes])
        return {
            HULL: np.stack([s.unused.take(own) for s, own in zip(shapes, marks, strict=True)]),
            FATE_POINTS: carried[FATE_POINTS],
            _BOXES: np.bitwise_count(marks & (1 << boxes) - 1).astype(np.int8),
            "consequences": np.bitwise_count(marks >> boxes).astype(np.int8),
            **{name: each for name, each in carried.items() if name.startswith(TRACK)},
        }

    def entries(self, matchup: Matchup, index: int) -> Mapping[str, Field]:
        fields, ship = fields_of(Ship), crewed(listed_ships(matchup, 0)[index], rules_of(matchup))
        tracks = {each.name: matchup.track_of(each, 0, index) for each in _carrying(matchup)}
        slots = {_BOXES: ship.boxes, _FILLED: len(ship.slots)}
        return {
            FATE_POINTS: Field("whole", "of everyone aboard", ship.fate_points, high=_MOST_ENTERED),
            **{
                k: replace(fields[k], default=getattr(ship, k), high=n)
                for k, n in slots.items()
                if n
            },
            **{k: Field("whole", "a track", start, high=top) for k, (start, top) in tracks.items()},
        }

    def entered(self, matchup: Matchup, index: int, values: Mapping[str, Any]) -> dict[str, int]:
        wounds = {key: values[key] for key in (_BOXES, _FILLED) if key in values}
        ship = replace(listed_ships(matchup, 0)[index], **wounds)
        found = {MARKS: Shape.of(ship, rules_of(matchup)).start}
        others = values.keys() - wounds.keys()
        return found | {key if key == FATE_POINTS else TRACK + key: values[key] for key in others}

    def told(self, matchup: Matchup, index: int, own: Mapping[str, int]) -> list[str]:
        ship = listed_ships(matchup, 0)[index]
        marked, slots = ship.marked(own[MARKS])
        boxes, filled = len(marked), [_severity(ship.slots[slot - 1]) for slot in slots]
        said = [f"{boxes} stress box{'es' if boxes > 1 else ''} marked"] if boxes else []
        if filled:
            its = "its" if filled[1:] or filled[0] == "extreme" else "a"
            said.append(f"{its} {listed(filled)} consequence{'s' if filled[1:] else ''}")
        said = said or ["no wounds"]
        could_have = (crewed(ship, rules_of(matchup)), ships_of(matchup, 0)[index])
        if (points := own[FATE_POINTS]) or any(each.fate_points for each in could_have):
            said.append(plural(points, "fate point") if points else "no fate points")
        tracks = (name for name in own if name.startswith(TRACK))
        return said + [f"{spaced(name.removeprefix(TRACK))} {own[name]}" for name in tracks]
