"""The keys that set a number within a rule, such as `actions.board.then.3.me.hit`."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from sim.errors import InputError, fold, place, unknown
from sim.scenario.house_rules.definition import House, Move, Track
from sim.scenario.house_rules.modifiers import ADD, Modifier
from sim.scenario.house_rules.names import (
    ACTIONS,
    ANYTHING,
    CHARMS,
    TRACKS,
    TRIGGERS,
    CustomNames,
    key_of,
)
from sim.scenario.house_rules.reader import CHANGE, MAX, START, HouseReader, rating
from sim.scenario.settings.changes import Changes
from sim.scenario.settings.fields import BaseCharm, Field
from sim.system import System

MODIFIERS = "modifiers"
# What a key begins with, and the table that such a rule has in a file.
KINDS = {TRACKS: TRACKS, ACTIONS: ACTIONS, "triggers": TRIGGERS, CHARMS: CHARMS, MODIFIERS: ""}
_OF_AN_ENTRY = re.compile(r"then\.[1-9]\d?\.(?:me|enemy)\.([^.]+)", re.ASCII)
_Rule = Track | Move | BaseCharm | Modifier


def parts_of(key: str) -> tuple[str, ...]:
    """The kind of rule, its key, and the path within it; nothing for any other key."""
    kind, *rest = fold(key).split(".", 2)
    return (kind, key_of(rest[0]), rest[1]) if kind in KINDS and rest[1:] else ()


def spec_of(key: str, system: System, custom: CustomNames) -> Field:
    """Going by the key's shape, as the rule may be one that only a variant brings."""
    kind, name, path = parts_of(key)
    if kind != MODIFIERS and (KINDS[kind], name) not in custom.rules:
        error = unknown(kind.removesuffix("s"), name, custom.of(KINDS[kind]))
        ours = [
            each
            for each, own in system.cookbook.items()
            if (KINDS[kind], name) in CustomNames.by([own]).rules
        ]
        raise InputError(f"{error} Add --rules {ours[0]}, which has it.") if ours else error
    if kind == CHARMS:
        return CHANGE
    specs = {"add": ADD} if kind == MODIFIERS else {"max": MAX, "start": START}
    if kind not in (MODIFIERS, TRACKS) and system.house_parts:
        specs = dict.fromkeys(("roll", "against"), rating(system.house_parts))
        if found := _OF_AN_ENTRY.fullmatch(path):
            return system.house_parts.effects.get(found[1], CHANGE)
        specs |= {"then.N.me.EFFECT": CHANGE, "then.N.enemy.EFFECT": CHANGE}
    if path not in specs:
        raise unknown(f"key of {kind}.{name}", path, specs)
    return specs[path]


def _rules(layer: Changes) -> Iterator[tuple[str, tuple[str, ...], _Rule]]:
    """Each with its kind, and all that a key may call it."""
    kinds = {table: kind for kind, table in KINDS.items()}
    for table, rule in layer.house.named:
        yield kinds[table], (rule.key,), rule
    for charm in layer.charms:
        yield CHARMS, (key_of(charm.name),), charm
    for number, modifier in enumerate(layer.modifiers, 1):
        yield MODIFIERS, (str(number), key_of(modifier.name)), modifier


def _numbers(table: object, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each one's path, the table that holds it and its key there."""
    if isinstance(table, list):
        for number, each in enumerate(table, 1):
            yield from _numbers(each, f"{path}{number}.")
    for key, each in table.items() if isinstance(table, dict) else ():
        if isinstance(each, list | dict):
            yield from _numbers(each, f"{path}{key}.")
        elif (
            type(each) is int
            or key in ("roll", "against")
            or ".me." in f".{path}"
            or ".enemy." in f".{path}"
        ):
            yield f"{path}{key}", table, key


def numbers_of(layer: Changes) -> dict[str, Any]:
    """Every such key of these rules, and where it stands."""
    return {
        f"{kind}.{name}.{path}": table[key]
        for kind, names, rule in _rules(layer)
        for name in filter(None, names)
        for path, table, key in _numbers(rule.to_dict())
    }


def with_numbers(layer: Changes, values: Mapping[str, Any], system: System) -> Changes:
    """A key for a rule that is not among these is passed over."""
    reader, changed = HouseReader(system, ANYTHING), list[Any]()
    keys = [(key, parts) for key in values if (parts := parts_of(key))]
    for kind, names, rule in _rules(layer):
        own = {key: path for key, (of, name, path) in keys if of == kind and name in names}
        table = rule.to_dict() if own else {}
        places = {path: at for path, *at in _numbers(table)}
        for key, path in own.items():
            if path not in places:
                raise unknown(f"key of {kind}.{names[0]}", path, places)
            places[path][0][places[path][1]] = values[key]
        with place(", ".join(f"{key}={values[key]}" for key in own)):
            changed.append(_read(rule, table, reader) if own else rule)
    rules = iter(changed)
    tracks, actions, triggers, charms, modifiers = (
        tuple(next(rules) for _ in each)
        for each in (
            *(layer.house.tracks, layer.house.actions, layer.house.triggers),
            layer.charms,
            layer.modifiers,
        )
    )
    house = House(tracks, actions, triggers, layer.house.forbids)
    return replace(layer, modifiers=modifiers, charms=charms, house=house)


def _read(rule: _Rule, table: dict[str, Any], reader: HouseReader) -> _Rule:
    if isinstance(rule, Modifier):
        return replace(rule, add=table["add"])
    if isinstance(rule, Track):
        return reader.track(rule.name, table)
    if isinstance(rule, Move):
        return reader.trigger(0, table) if rule.on else reader.action(rule.name, table)
    assert reader.system.extension
    return reader.system.extension.read(rule.name, table)
