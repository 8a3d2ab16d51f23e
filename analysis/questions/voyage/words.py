"""Legs, rests and a party's state, as sentences have them."""

from collections.abc import Mapping
from typing import Any

from sim.core.driver import Carried
from sim.scenario.matchup import Matchup
from sim.scenario.voyage.parts import BREATHER, NO_REST, OUT, PORT, REPAIRS, SESSION, TRACK
from sim.scenario.wording.names import the
from sim.scenario.wording.words import listed, plural, spaced
from sim.system import System

_RESTS = {
    NO_REST: "There is no rest",
    BREATHER: "After a breather",
    REPAIRS: "After repairs",
    SESSION: "After a session's rest",
    PORT: "After a stay in port",
}


def leg_named(leg: Mapping[str, Any]) -> str:
    return f"leg {leg['number']}" + (f" ({leg['name']})" if leg["name"] else "")


def gauge_named(key: str) -> str:
    return spaced(key.removeprefix(TRACK))


def from_the_purse(system: System, count: int) -> str:
    assert system.voyaging
    return plural(count, spaced(system.voyaging.purse).removesuffix("s"))


def rest_in_words(system: System, rest: str | None, gain: int) -> str:
    """All that comes before a leg; empty if that is nothing."""
    assert system.voyaging
    joined = ", so" if rest == NO_REST else ","
    said = [f"{_RESTS[rest]}{joined} {system.voyaging.rests[rest]}."] if rest else []
    if gain:
        said.append(
            f"Each ship of the party {'then ' if rest else ''}gains {from_the_purse(system, gain)}."
        )
    return " ".join(said)


def state_in_words(matchup: Matchup, carried: Carried, lane: int = 0) -> str:
    """To follow "with"."""
    side, said = matchup.sides[0], []
    for index in range(len(side.ships)):
        own = {name: int(each[index, lane]) for name, each in carried.items()}
        name = side.ship_label(index) if side.ships[1:] else the(side.ship_label(index))
        told = "" if own[OUT] else listed(matchup.voyaging.told(matchup, index, own))
        said.append(f"{name} lost" if own[OUT] else f"{told} on {name}" if side.ships[1:] else told)
    return "; ".join(said)
