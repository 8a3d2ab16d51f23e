"""The page's legs as a voyage's table, and the enemies that were picked as the page's legs."""

import contextlib
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from analysis.questions.voyage.file import stated
from analysis.questions.voyage.result import VoyageResult
from sim.errors import InputError, place
from sim.scenario.settings.fields import written
from sim.scenario.voyage.keys import LEG, OPTIONAL, REST
from sim.system import system_named
from weathergage._browser.setup import Leg, Setup, ships_in, side_of

VOYAGE = "voyage.toml"
WIN = 0.6  # where a leg has no enemy


def _whole(text: str) -> int | str:
    """One that is no number stays as it was typed, for its error."""
    with contextlib.suppress(ValueError):
        return int(text)
    return text.strip()


def _table(leg: Leg, purse: str) -> dict[str, Any]:
    ships = ships_in(leg["fleet"])
    own = {"name": leg["name"].strip(), "scene": leg["scene"], REST: leg["rest"]}
    enemy = {"enemy": ships + (f":{leg['strategy']}" if leg["strategy"] else ""), "set": leg["set"]}
    gain = {purse: _whole(leg["gain"])} if purse else {}
    return stated({**own, OPTIONAL: leg["optional"], **gain, **(enemy if ships else {})})


def voyage_of(setup: Setup) -> dict[str, Any]:
    voyaging, legs = system_named(setup["system"]).voyaging, []
    for number, leg in enumerate(setup["legs"], 1):
        with place(f"leg {number}"):
            legs.append(_table(leg, voyaging.purse if voyaging else ""))
    after = _whole(setup["after"])
    left = {key: each.strip() for key, each in setup["left"].items() if each.strip() and after}
    return {"party": side_of(setup, "a"), **stated({"after": after, "left": left}), LEG: legs}


def has_open_legs(table: Mapping[str, Any]) -> bool:
    if not isinstance(after := table.get("after", 0), int):
        raise InputError("the number of legs that have been played is no number.")
    return any("enemy" not in each for each in table[LEG][after:])


def picks_in(data: VoyageResult) -> dict[int, dict[str, Any]]:
    """By the number of each leg, from 0: the fields that would keep its enemy."""
    found = {}
    for leg in (each for each in data["legs"] if each["picked"]):
        matchup = leg["matchup"]
        classes = groupby(ship["name"] for ship in matchup["ships"]["b"])
        found[leg["number"] - 1] = {
            "fleet": [{"count": str(len([*own])), "ship": k, "apart": False} for k, own in classes],
            "strategy": matchup["strategies"]["b"]["name"],
            "set": {key: written(each) for key, each in leg["set"].items()},
        }
    return found
