"""What really happened at the table: how the last leg that was played left the party."""

from collections.abc import Mapping
from typing import Any

from sim.core.driver import Carried
from sim.errors import InputError, fold, place, unknown
from sim.scenario.matchup import Matchup
from sim.scenario.settings.fields import Field
from sim.scenario.voyage.parts import OUT
from sim.scenario.voyage.passage import is_afloat

_IS_OUT = Field("flag", "it was taken out, was captured or conceded", False)


def _ship_named(whom: str, matchup: Matchup) -> int:
    """By its place, as `2` or `a.2`, or by a class that only it has."""
    ships, own = matchup.sides[0].ships, fold(whom).removeprefix("a.")
    named = [n for n, ship in enumerate(ships) if own in ("", "a", str(n + 1), fold(ship.name))]
    if len(named) != 1:
        places = f"1 to {len(ships)}" if ships[1:] else "1"
        why = "which ship is meant" if named else f"who {whom} is"
        raise InputError(
            f"it is not clear {why}, as the party is {matchup.sides[0].fleet}. Allowed: a ship's "
            f"place ({places}) before the key, as in 1.{OUT}."
        )
    return named[0]


def entries_of(matchup: Matchup, index: int) -> dict[str, Field]:
    return {**matchup.voyaging.entries(matchup, index), OUT: _IS_OUT}


def as_left(matchup: Matchup, given: Mapping[str, Any]) -> Carried:
    """One lane. Keys are such as `fate_points` for one ship, and `2.fate_points` in a fleet."""
    voyaging = matchup.voyaging
    values: list[dict[str, Any]] = [{} for _ in matchup.sides[0].ships]
    for key, value in given.items():
        whom, _, name = key.rpartition(".")
        with place(key):
            index = _ship_named(whom, matchup)
        fields = entries_of(matchup, index)
        if fold(name) not in fields:
            raise unknown("key", name, fields)
        values[index][fold(name)] = fields[fold(name)].read(key, value)
    found = voyaging.fresh(matchup)
    for index, own in enumerate(values):
        found[OUT][index] = own.pop(OUT, False)
        for name, value in voyaging.entered(matchup, index, own).items():
            found[name][index] = value
    if not is_afloat(found).all():
        raise InputError("every ship of the party is out, so the voyage is over.")
    return found
