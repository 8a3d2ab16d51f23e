"""A voyage file: a party, its legs, and the shared options as a study has them."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from analysis.options import several
from sim.errors import InputError, fold, place, show, unknown
from sim.scenario.scenario import Scenario
from sim.scenario.settings.changes import Changes
from sim.scenario.settings.fields import Field, Text
from sim.scenario.voyage.definition import Leg, Voyage, voyaging_of
from sim.scenario.voyage.keys import LEG, MOST_LEGS, OPTIONAL, REST, fields_of_a_leg, is_for_legs
from weathergage._files.beside import overruled, relocated
from weathergage._files.rules import read_scene, read_settings, rules_files
from weathergage._files.text import ENDINGS, path_of, read_tables, source_name
from weathergage._options import SHARED, Options, pairs_of

_OPTIONS = [key for key, each in SHARED.items() if each.in_study and key != "goal"]
_KEYS = ["party", LEG, "title", "after", "left", *_OPTIONS]
_LAYERS = ("scene", "rules", "set")
_TEXT = Text("text", "", "")


def is_a_voyage(given: object) -> bool:
    """Going by its form alone."""
    is_a_name = isinstance(given, str) and given.lower().endswith(ENDINGS)
    return is_a_name or isinstance(given, Mapping | os.PathLike)


def _folded(table: Mapping[str, Any]) -> dict[str, Any]:
    found = {fold(str(key)): each for key, each in table.items()}
    if len(found) < len(table):
        raise InputError("it has two keys that differ only in their capitals. Keep one.")
    return found


def _layers(table: Mapping[str, Any], scenario: Scenario) -> Iterator[Changes]:
    """Each is read under those before it."""
    if table.get("scene") is not None:
        yield (layer := read_scene(table["scene"], scenario))
        scenario = scenario.changed(layer)
    for source in several(table.get("rules")):
        for file in rules_files(source, scenario.system):
            yield (layer := file.read(scenario))
            scenario = scenario.changed(layer)
    if table.get("set"):
        with place("set"):
            yield read_settings(table["set"], scenario)


def _leg(table: Mapping[str, Any], scenario: Scenario) -> Leg:
    fields = fields_of_a_leg(scenario.system)
    for key in (key for key in table if key not in (known := ["name", "enemy", *fields, *_LAYERS])):
        raise unknown("key", key, known)
    own = {key: spec.read(key, table.get(key, spec.default)) for key, spec in fields.items()}
    layers = tuple(_layers(table, scenario))
    for key in (key for layer in layers for key in layer.values if is_for_legs(key)):
        raise InputError(f"{key} cannot be set within a leg. Give the leg its own key: rest = ...")
    name, enemy = (_TEXT.read(key, table.get(key, "")).strip() for key in ("name", "enemy"))
    gain = own.get(voyaging_of(scenario).purse, 0)
    return Leg(name, enemy, own[REST], gain, own[OPTIONAL], layers)


def _pairs(left: object) -> dict[str, str]:
    """From a table, or from KEY=VALUE text."""
    found = {}
    for pair in map(str, pairs_of(left)):
        key, equals, value = pair.rpartition("=")
        if not (equals and key.strip()):
            raise InputError(f"{show(pair)} says nothing. Write KEY=VALUE, such as out=true.")
        found[key.strip()] = value.strip()
    return found


@dataclass(frozen=True)
class VoyageFile:
    """Parsed, with its paths made relative to where the command runs. Its legs are not yet checked."""

    origin: str
    table: Mapping[str, Any]
    legs: list[Mapping[str, Any]]

    def options(self, given: Options) -> Options:
        return overruled(self.table, given)

    @property
    def sources(self) -> list[Any]:
        """The scenes and rules of its legs."""
        return [each for leg in self.legs for key in _LAYERS[:2] for each in several(leg.get(key))]

    def read(self, scenario: Scenario, given: Options) -> Voyage:
        """What the caller says of the legs that were played takes the place of what the file says."""
        is_told = given.get("after") is not None
        after = given["after"] if is_told else self.table.get("after", 0)
        after = Field("whole", "", 0, high=len(self.legs) - 1).read("after", after)
        with place("left"):
            left = _pairs(None if is_told else self.table.get("left")) | _pairs(given.get("left"))
        if left and not after:
            raise InputError(
                "left says how the legs that were played left the party. Say how many those are, "
                "as in --after 1."
            )
        party, title = (_TEXT.read(key, self.table.get(key, "")) for key in ("party", "title"))
        names = tuple(Leg(str(each.get("name", ""))) for each in self.legs)
        found, legs = Voyage(party, names, after, left, title), []
        for number, table in enumerate(self.legs):
            with place(found.place_of(number)):
                legs.append(_leg(table, scenario))
        return replace(found, legs=tuple(legs))


def _legs(written: object) -> list[Mapping[str, Any]]:
    legs = several(written)
    if not legs or not all(isinstance(each, Mapping) for each in legs):
        raise InputError(
            f"it has no legs. Allowed: 1 to {MOST_LEGS}, each a table that begins [[{LEG}]]."
            if not legs
            else f"{LEG} cannot be {show(written)}. Allowed: tables, each of which begins [[{LEG}]]."
        )
    if len(legs) > MOST_LEGS:
        raise InputError(
            f"leg {MOST_LEGS + 1} is one too many: it has {len(legs):,} legs, and the limit is {MOST_LEGS}."
        )
    return list(map(_folded, legs))


def read_voyage(source: Any) -> VoyageFile:
    with place(origin := source_name(source, "the voyage")):
        table = _folded(read_tables(source))
        if "legs" in table and LEG not in table:
            table[LEG] = table.pop("legs")
        for key in (key for key in table if key not in _KEYS):
            raise unknown("key of a voyage", key, _KEYS)
        if "party" not in table:
            raise InputError('it has no party. Give a side, as in party = "sloop".')
        legs = _legs(table.get(LEG))
    folder = Path() if isinstance(source, Mapping) else path_of(source).parent
    return VoyageFile(
        origin, table | relocated(table, folder), [{**e, **relocated(e, folder)} for e in legs]
    )
