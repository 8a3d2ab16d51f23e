"""The numbers that an experiment turns: ranges that users give, and the ships' own stats."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from analysis.options import ends_of
from analysis.results import Settings
from sim.core.driver import SIDES
from sim.errors import InputError, place, show
from sim.scenario.conditions import outside_brackets
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import Field, Setting, fields_of
from sim.scenario.sides import seat_in

_WHOLE = re.compile(r"[+-]?\d{1,18}", re.ASCII)
Vary = str | Iterable[str] | Mapping[str, Any]


def entries_of(scenario: Scenario, vary: Vary) -> list[tuple[str, Any]]:
    """From `KEY=LO..HI`, `KEY=x,y,z` or a mapping to either. Nothing is checked yet."""
    entries = [vary] if isinstance(vary, str) else vary
    if not isinstance(entries, Iterable):
        raise InputError(f"vary cannot be {show(vary)}. Allowed: KEY=LO..HI or KEY=x,y,z.")
    if isinstance(entries, Mapping):
        return list(entries.items())
    return [_split(str(each), scenario) for each in entries]


def read_ranges(scenario: Scenario, vary: Vary, limit: int) -> dict[str, list[Setting]]:
    """The values of each key."""
    return ranges_of(scenario, entries_of(scenario, vary), limit)


def ranges_of(
    scenario: Scenario, pairs: Sequence[tuple[str, Any]], limit: int, times: int = 1
) -> dict[str, list[Setting]]:
    """`times` is the size of the rest of the grid."""
    spans: dict[str, tuple[Field, Sequence[Any]]] = {}
    for written, values in pairs:
        with place(f"--vary {written}"):
            key, spec = scenario.keys.parse(written)
            if key in spans:
                raise InputError("that key is given twice.")
            spans[key] = spec, values_of(values)
    if (size := times * math.prod(len(values) for _, values in spans.values())) > limit:
        raise InputError(f"--vary makes a grid of {size:,} points. The limit is {limit:,}.")
    with place("--vary"):
        return {
            key: list(dict.fromkeys(spec.read(key, v) for v in values))
            for key, (spec, values) in spans.items()
        }


def _split(text: str, scenario: Scenario) -> tuple[str, str]:
    """At the last `=`, since a ship's name may have one. A scene's condition may too."""
    if scenario.keys.is_for_scene(text.partition("=")[0]):
        return text.partition("=")[::2]
    return text.rpartition("=")[::2] if "=" in text else (text, "")


def values_of(written: Any) -> Sequence[Any]:
    ends = ends_of(written) if isinstance(written, str) else []
    if len(ends) == 2 and all(map(_WHOLE.fullmatch, ends)):
        low, high = map(int, ends)
        if low > high:
            raise InputError(
                f"the range {low}..{high} is reversed, so it has 0 values. Write {high}..{low}."
            )
        return range(low, high + 1)
    if isinstance(written, str):
        written = (
            [] if ".." in written else [part for part in outside_brackets(written) if part.strip()]
        )
    values = (
        written
        if isinstance(written, range)
        else list(written)
        if isinstance(written, Iterable)
        else [written]
    )
    if not values:
        raise InputError(
            "the range has 0 values. Allowed: KEY=LO..HI in whole numbers, or KEY=x,y,z."
        )
    return values


@dataclass(frozen=True)
class Parameter:
    """One stat of one class on one side, or one switch."""

    label: str
    values: Mapping[str, Any]  # each key that it sets, and where that stands
    spec: Field

    def turned(self, by: int) -> dict[str, Any] | None:
        """None where that would pass the field's limits."""
        values = {key: self.spec.turned(value, by) for key, value in self.values.items()}
        return None if None in values.values() else values


def ship_parameters(matchup: Matchup, stats: Iterable[str]) -> list[Parameter]:
    """Each is named for its class where that is unambiguous, else for its side or its place."""
    parameters, fields = [], fields_of(matchup.system.ship)
    for key, side, other in zip(SIDES, matchup.sides, matchup.sides[::-1], strict=True):
        for name in dict.fromkeys(ship.name for ship in side.ships):
            places = {
                f"{key}.{i}": ship for i, ship in enumerate(side.ships, 1) if ship.name == name
            }
            own_class = not seat_in(name) and all(ship.name != name for ship in other.ships)
            seat = f"side.{key}" if matchup.namesake(key) else key
            whom = name if own_class else seat if len(places) == len(side.ships) else ""
            for stat in stats:
                values = {f"{at}.{stat}": getattr(ship, stat) for at, ship in places.items()}
                if whom and len(set(values.values())) == 1:
                    values = {f"{whom}.{stat}": next(iter(values.values()))}
                parameters.append(
                    Parameter(f"{whom or f'{key}.{name}'}.{stat}", values, fields[stat])
                )
    return parameters


def switch_parameters(matchup: Matchup) -> list[Parameter]:
    specs = fields_of(matchup.system.rules).items()
    return [
        Parameter(key, {key: getattr(matchup.rules, spec.attribute)}, spec)
        for key, spec in specs
        if spec.stat
    ]


def attempt(scenario: Scenario, values: Settings | None, a: str, b: str) -> Matchup | None:
    """The changed matchup, or None if the change makes no legal ship."""
    try:
        return None if values is None else scenario.changed(values).matchup(a, b, any_size=True)
    except InputError:
        return None
