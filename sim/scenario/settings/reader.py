"""Checking one layer of house rules, with keys either dotted or nested."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from sim.errors import InputError, fold, place, show
from sim.scenario.house_rules.definition import House
from sim.scenario.house_rules.names import ACTIONS, TRACKS, CustomNames, key_of
from sim.scenario.house_rules.reader import MOST, HouseReader
from sim.scenario.scene.definition import PREFIX, SCENE
from sim.scenario.settings.changes import Changes
from sim.scenario.settings.fields import BaseCharm, fields_of
from sim.scenario.settings.keys import Keys, missing


def read_layer(keys: Keys, table: dict[str, Any], known: CustomNames, origin: str) -> Changes:
    """`known` is what the layers before it define."""
    house, modifiers = _house(keys, table, known), []
    written = table.pop("modifier", [])
    for number, entry in enumerate(written if isinstance(written, list) else [written], 1):
        with place(f"modifier {number}"):
            modifier = keys.system.read_modifier(entry, keys.custom)
            modifiers.append(replace(modifier, ship=modifier.ship and keys.whom(modifier.ship)))
    charms = _charms(keys, table.pop("charms", {}))
    values: dict[str, Any] = (
        {f"{PREFIX}name": ""} if table.get(SCENE) == {} and SCENE not in keys.ships else {}
    )
    for name, value in _flatten(table):
        key, spec = keys.parse(name)
        values[key] = spec.read(key, value)
    return Changes(values, tuple(modifiers), charms, house, origin)


def _house(keys: Keys, table: dict[str, Any], known: CustomNames) -> House:
    """Takes its definitions out of a layer. What only sets a known rule's numbers stays."""
    tables = {}
    for kind in (each for each in MOST if each in table and not _is_a_sheet(keys, each, table)):
        if not keys.system.house_parts:
            raise missing("table", kind, keys.system, lambda s: [*MOST] if s.house_parts else [])
        tables[kind] = own = table.pop(kind)
        if isinstance(own, Mapping) and kind in (TRACKS, ACTIONS):
            table[kind] = {
                name: each
                for name, each in own.items()
                if (kind, key_of(str(name))) in known.rules and _only_numbers(each)
            }
            tables[kind] = {name: each for name, each in own.items() if name not in table[kind]}
    return HouseReader(keys.system, keys.custom, keys.whom).house(tables)


def _is_a_sheet(keys: Keys, key: str, table: Mapping[str, Any]) -> bool:
    """A user's ship that is named like one of our tables keeps its fields."""
    own, fields = table[key], fields_of(keys.system.ship)
    return key in keys.ships and isinstance(own, Mapping) and all(fold(k) in fields for k in own)


def _charms(keys: Keys, tables: object) -> tuple[BaseCharm, ...]:
    if not isinstance(tables, Mapping):
        raise InputError(f"charms cannot be {show(tables)}. Write a table: [charms.NAME].")
    charms = []
    for name, table in tables.items():
        if keys.system.extension is None:
            raise missing(
                "table", "charms", keys.system, lambda s: ["charms"] if s.extension else []
            )
        with place(f"[charms.{name}]"):
            charm = keys.system.extension.read(name, table)
            charms.append(replace(charm, ship=charm.ship and keys.whom(charm.ship)))
    return tuple(charms)


def _only_numbers(table: object) -> bool:
    """Of a rule: does it lack all that would define one anew?"""
    return (
        isinstance(table, Mapping)
        and bool(table)
        and all(
            key in ("start", "roll", "against")
            or (key == "then" and isinstance(each, Mapping) and all(str(n).isdigit() for n in each))
            for key, each in table.items()
        )
    )


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
