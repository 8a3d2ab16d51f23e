"""Ships of the tempo system between the legs of a voyage. Recovery is our ruling."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sim.core.arrays import Integers
from sim.core.driver import Carried
from sim.errors import InputError, fold
from sim.scenario.matchup import Matchup
from sim.scenario.settings.fields import Field, fields_of
from sim.scenario.voyage import parts
from sim.scenario.voyage.parts import HULL, OUT, Voyaging, is_at_least
from sim.tempo.play.bounds import largest
from sim.tempo.play.fleet.squadron import wounds_of
from sim.tempo.play.sheets import rules_of, ships_of
from sim.tempo.rules.characters import Character
from sim.tempo.rules.ships import Ship

_MENDS = {parts.REPAIRS: 5, parts.SESSION: 10}  # health


def _column(values: Iterable[int]) -> Integers:
    return np.array(list(values), np.int64)[:, None]


def _full(matchup: Matchup, size: Integers | int) -> Any:
    """The magnitude of a crew of that size."""
    return rules_of(matchup).magnitude_base + size


def _wounds(matchup: Matchup) -> list[str]:
    return [wounds_of(n) for n in range(max(len(s.characters) for s in ships_of(matchup, 0)))]


def _key_of(character: Character) -> str:
    """What a game master enters their health under."""
    return f"{fold(character.name).replace('.', '_')}_health"


class TempoVoyaging(Voyaging):
    history = ("start_damage", "start_bilge")
    rests: Mapping[str, str] = {
        parts.NO_REST: "nothing recovers",
        parts.BREATHER: "bilge clears, and the crew's magnitude refills",
        parts.REPAIRS: "bilge clears, the crew's magnitude refills, characters heal, and 5 health comes back",
        parts.SESSION: "bilge clears, the crew's magnitude refills, characters heal, and 10 health comes back",
        parts.PORT: "everything recovers",
    }

    def build(self, matchup: Matchup, index: int) -> Mapping[str, object]:
        ship = ships_of(matchup, 0)[index]
        return {
            "health": ship.health,
            "crew": (ship.crew_size, _full(matchup, ship.crew_size)),
            "characters": [(each.name, each.health) for each in ship.characters],
        }

    def fresh(self, matchup: Matchup) -> Carried:
        ships = ships_of(matchup, 0)
        size = _column(each.crew_size for each in ships)
        return {
            OUT: np.zeros_like(size),
            "health": _column(each.health - each.start_damage for each in ships),
            "bilge": _column(each.start_bilge for each in ships),
            "crew_size": size,
            "magnitude": _full(matchup, size),
            **{name: np.zeros_like(size) for name in _wounds(matchup)},
        }

    def ceiling(self, matchup: Matchup) -> Carried:
        fresh = self.fresh(matchup)
        return fresh | {"bilge": np.full_like(fresh["bilge"], largest(matchup))}

    def recovered(self, matchup: Matchup, rest: str, left: Carried, sheet: Carried) -> Carried:
        if not is_at_least(rest, parts.BREATHER):
            return {}
        whole, in_port = _column(each.health for each in ships_of(matchup, 0)), rest == parts.PORT
        size = (sheet if in_port else left)["crew_size"]
        has_routed = (left["magnitude"] <= 0) & (not in_port)
        healed = _wounds(matchup) if is_at_least(rest, parts.REPAIRS) else []
        return {
            "health": np.minimum(
                left["health"] + (whole if in_port else _MENDS.get(rest, 0)), whole
            ),
            "bilge": np.zeros_like(left["bilge"]),
            "crew_size": size,
            "magnitude": _full(matchup, size) * ~has_routed,
            **{name: np.zeros_like(left[name]) for name in healed},
        }

    def gauges(self, matchup: Matchup, carried: Carried) -> Carried:
        found = {
            HULL: carried["health"],
            "bilge": carried["bilge"],
            "crew_size": carried["crew_size"],
        }
        found["magnitude"] = np.maximum(carried["magnitude"], 0)
        if names := _wounds(matchup):
            found["wounds"] = np.sum([carried[name] for name in names], 0, np.int64)
        return found

    def entries(self, matchup: Matchup, index: int) -> Mapping[str, Field]:
        ship = ships_of(matchup, 0)[index]
        most, left = _full(matchup, ship.crew_size), ship.health - ship.start_damage
        may_rout = bool(ship.characters)  # and still sail on
        magnitude = "the crew's magnitude" + "; 0 if it has routed" * may_rout
        return {
            "health": Field("whole", "health levels left", left, low=1, high=ship.health),
            "bilge": replace(fields_of(Ship)["start_bilge"], default=ship.start_bilge),
            "crew_size": Field(
                "whole", "the crew's size", ship.crew_size, low=1, high=ship.crew_size
            ),
            "magnitude": Field("whole", magnitude, most, low=int(not may_rout), high=most),
            **{
                _key_of(each): Field(
                    "whole", "health levels left; 0 if they are down", each.health, high=each.health
                )
                for each in ship.characters
            },
        }

    def entered(self, matchup: Matchup, index: int, values: Mapping[str, Any]) -> dict[str, int]:
        ship, found = ships_of(matchup, 0)[index], dict(values)
        size = found.get("crew_size", ship.crew_size)
        if found.setdefault("magnitude", _full(matchup, size)) > _full(matchup, size):
            raise InputError(
                f"magnitude cannot be {found['magnitude']}, as crew_size is {size}. "
                f"Allowed: 1 to {_full(matchup, size)}."
            )
        healths = [found.pop(_key_of(each), each.health) for each in ship.characters]
        if not (found["magnitude"] or any(healths)):
            raise InputError(
                "magnitude cannot be 0 with every character down, as such a ship has struck its "
                f"colours. Allowed: 1 to {_full(matchup, size)}."
            )
        pairs = enumerate(zip(ship.characters, healths, strict=True))
        return found | {wounds_of(n): each.health - left for n, (each, left) in pairs}

    def told(self, matchup: Matchup, index: int, own: Mapping[str, int]) -> list[str]:
        ship = ships_of(matchup, 0)[index]
        said = [f"{own['health']} of {ship.health} health"]
        said += [f"{own['bilge']} bilge"] if own["bilge"] else []
        if own["magnitude"] <= 0:
            said.append("a crew that has routed")
        elif own["magnitude"] < _full(matchup, ship.crew_size):
            said.append(f"a crew of size {own['crew_size']} and magnitude {own['magnitude']}")
        for member, each in enumerate(ship.characters):
            if (left := each.health - own[wounds_of(member)]) < each.health:
                said.append(
                    f"{each.name} {f'at {left} of {each.health} health' if left else 'down'}"
                )
        return said
