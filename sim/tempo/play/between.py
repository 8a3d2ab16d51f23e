"""Ships of the tempo system between the legs of a voyage. Recovery is our ruling."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sim.core.arrays import Integers
from sim.core.driver import Carried
from sim.errors import InputError
from sim.scenario.matchup import Matchup
from sim.scenario.settings.fields import Field, fields_of
from sim.scenario.voyage import parts
from sim.scenario.voyage.parts import HULL, OUT, Voyaging, is_at_least
from sim.tempo.play.engine import largest, rules_of, ships_of
from sim.tempo.rules.ships import Ship

_MENDS = {parts.REPAIRS: 5, parts.SESSION: 10}  # health


def _lane(**values: int) -> Carried:
    return {name: np.full((1, 1), each, np.int64) for name, each in values.items()}


def _full(matchup: Matchup, size: Integers | int) -> Any:
    """The magnitude of a crew of that size."""
    return rules_of(matchup).magnitude_base + size


class TempoVoyaging(Voyaging):
    history = ("start_damage", "start_bilge")
    rests: Mapping[str, str] = {
        parts.NO_REST: "nothing recovers",
        parts.BREATHER: "bilge clears, and the crew's magnitude refills",
        parts.REPAIRS: "bilge clears, the crew's magnitude refills, and 5 health comes back",
        parts.SESSION: "bilge clears, the crew's magnitude refills, and 10 health comes back",
        parts.PORT: "everything recovers",
    }

    def build(self, matchup: Matchup, index: int) -> Mapping[str, object]:
        ship = ships_of(matchup)[index]
        return {"health": ship.health, "crew": (ship.crew_size, _full(matchup, ship.crew_size))}

    def fresh(self, matchup: Matchup) -> Carried:
        ship = ships_of(matchup)[0]
        return _lane(
            **{OUT: 0},
            health=ship.health - ship.start_damage,
            bilge=ship.start_bilge,
            crew_size=ship.crew_size,
            magnitude=_full(matchup, ship.crew_size),
        )

    def ceiling(self, matchup: Matchup) -> Carried:
        return self.fresh(matchup) | _lane(bilge=largest(matchup))

    def recovered(self, matchup: Matchup, rest: str, left: Carried, sheet: Carried) -> Carried:
        if not is_at_least(rest, parts.BREATHER):
            return {}
        whole, in_port = ships_of(matchup)[0].health, rest == parts.PORT
        size = (sheet if in_port else left)["crew_size"]
        return {
            "health": np.minimum(
                left["health"] + (whole if in_port else _MENDS.get(rest, 0)), whole
            ),
            "bilge": np.zeros_like(left["bilge"]),
            "crew_size": size,
            "magnitude": _full(matchup, size),
        }

    def gauges(self, matchup: Matchup, carried: Carried) -> Carried:
        others = ("bilge", "crew_size", "magnitude")
        return {HULL: carried["health"], **{name: carried[name] for name in others}}

    def entries(self, matchup: Matchup, index: int) -> Mapping[str, Field]:
        ship = ships_of(matchup)[index]
        most, left = _full(matchup, ship.crew_size), ship.health - ship.start_damage
        return {
            "health": Field("whole", "health levels left", left, low=1, high=ship.health),
            "bilge": replace(fields_of(Ship)["start_bilge"], default=ship.start_bilge),
            "crew_size": Field(
                "whole", "the crew's size", ship.crew_size, low=1, high=ship.crew_size
            ),
            "magnitude": Field("whole", "the crew's magnitude", most, low=1, high=most),
        }

    def entered(self, matchup: Matchup, index: int, values: Mapping[str, Any]) -> dict[str, int]:
        size = values.get("crew_size", ships_of(matchup)[index].crew_size)
        found = {"magnitude": _full(matchup, size), **values}
        if found["magnitude"] > _full(matchup, size):
            raise InputError(
                f"magnitude cannot be {found['magnitude']}, as crew_size is {size}. "
                f"Allowed: 1 to {_full(matchup, size)}."
            )
        return found

    def told(self, matchup: Matchup, index: int, own: Mapping[str, int]) -> list[str]:
        ship = ships_of(matchup)[index]
        said = [f"{own['health']} of {ship.health} health"]
        said += [f"{own['bilge']} bilge"] if own["bilge"] else []
        if own["magnitude"] < _full(matchup, ship.crew_size):
            said.append(f"a crew of size {own['crew_size']} and magnitude {own['magnitude']}")
        return said
