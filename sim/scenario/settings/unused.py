"""What can be told, without playing, of house rules and strategies that go unused."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sim.scenario.house_rules.definition import title_of
from sim.scenario.house_rules.names import ACTION
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import PREFIX, SCENE, Scene
from sim.scenario.settings.changes import Changes
from sim.scenario.settings.fields import BaseRules, written
from sim.scenario.settings.rule_keys import numbers_of
from sim.scenario.sides import seat_in
from sim.scenario.strategy.lists import Strategy
from sim.scenario.strategy.reachable import unreachable


def settings_of(
    scenario: Scenario, layer: Changes
) -> Iterator[tuple[str, str, Callable[[Matchup], Matchup] | None]]:
    """Each one's name, whom it is for, and how a matchup would be without it, if that is in doubt."""
    for key, value in layer.values.items():
        spec, whom = scenario.key(key)[1], scenario.whose(key)
        # Trials take time, and these count in any battle. A cost is not meant to, nor is text.
        sure = spec.required or spec.attribute in BaseRules.__annotations__ or key == SCENE
        undo = (
            partial(_reset, scenario, whom, spec.attribute)
            if spec.attribute
            else partial(_unstarted, key)
            if whom
            else partial(_unstaged, key)
        )
        sure |= scenario.is_for_a_rule(key)
        yield (
            f"{key}={written(value)}",
            whom,
            None if sure or spec.kind in ("number", "text") else undo,
        )
    for number, each in enumerate(layer.modifiers, 1):
        name = f"modifier {number} ({each.name or f'{each.to} {each.add:+}'})"
        # One that waits on a track is part of a rule whose measures say if it came into play.
        waits = each.when and any(each.when.names[name].custom for name in each.when.reads)
        yield name, each.ship, None if waits else partial(_without, "modifiers", each)
    for charm in layer.charms:
        yield f"the Charm {charm.name!r}", charm.ship, partial(_without, "charms", charm)
    for kind, rule in layer.house.named:  # their measures say whether they came into play
        yield title_of(kind, rule.name), rule.ship, None
    for number, forbid in enumerate(layer.house.forbids, 1):
        yield (
            f"forbid {number} ({', '.join(forbid.actions)})",
            forbid.ship,
            None,
        )


def _unstarted(key: str, matchup: Matchup) -> Matchup:
    whom, _, name = key.rpartition(".")
    tracks = (
        replace(track, starts=tuple(e for e in track.starts if (e[0], track.name) != (whom, name)))
        for track in matchup.house.tracks
    )
    return replace(matchup, house=replace(matchup.house, tracks=tuple(tracks)))


def ruleless(layer: Changes, matchups: Sequence[Matchup], scenario: Scenario) -> Iterator[str]:
    """Keys for a rule that none of these battles has."""
    if keys := list(filter(scenario.is_for_a_rule, layer.values)):
        rules = {(each.modifiers, each.charms, each.house) for each in matchups}
        known = {key for each in rules for key in numbers_of(Changes({}, *each))}
        for key in (key for key in keys if key not in known):
            yield f"{key}={written(layer.values[key])} has no effect: no rule here has that number."


def _unstaged(key: str, matchup: Matchup) -> Matchup:
    name = key.removeprefix(PREFIX)
    return replace(
        matchup, scene=matchup.scene and replace(matchup.scene, **{name: getattr(Scene(), name)})
    )


def _reset(scenario: Scenario, whom: str, attribute: str, matchup: Matchup) -> Matchup:
    if not whom:
        usual = {attribute: getattr(scenario.system.rules(), attribute)}
        return replace(matchup, rules=replace(matchup.rules, **usual))
    a, b = (
        replace(
            side,
            ships=tuple(
                replace(ship, **{attribute: getattr(scenario.ship(ship.name), attribute)})
                if matchup.covers(whom, number, index)
                else ship
                for index, ship in enumerate(side.ships)
            ),
        )
        for number, side in enumerate(matchup.sides)
    )
    return replace(matchup, sides=(a, b))


def _without(key: str, dropped: object, matchup: Matchup) -> Matchup:
    if key == "charms" and not all(side.strategy.scripted for side in matchup.sides):
        return matchup  # an expert may use any, and no script stands in for that
    rest: dict[str, Any] = {key: tuple(each for each in getattr(matchup, key) if each != dropped)}
    return replace(matchup, **rest)


def unmatched(whom: str, matchups: Sequence[Matchup]) -> str | None:
    if any(each.covers(whom, *at) for each in matchups for at in each.places):
        return None
    if seat_in(whom):
        return f"no side here has a ship {whom}"
    return f"no ship here is a {whom}. A ship that only has it as its base does not count"


def _overruled(key: str, layer: Changes, scenario: Scenario) -> str | None:
    """For a key of the scene."""
    if not scenario.is_for_scene(key):
        return None
    at = scenario.layers.index(layer) + 1
    later = [each.values[SCENE] for each in scenario.layers[at:] if SCENE in each.values]
    if later and later[-1] != layer.values[key]:
        return f"scene={later[-1]} takes the place of that scene"
    switch = key.removeprefix(PREFIX)
    if switch != key and any(switch in each.values for each in scenario.layers[:at]):
        return f"{switch} is set outside the scene, and that comes first"
    return None


def outranked(layer: Changes, matchups: Sequence[Matchup], scenario: Scenario) -> Iterator[str]:
    """Keys that a more particular one beats, for every ship that they are for."""
    for key, value in layer.values.items():
        whom, _, name = key.rpartition(".")
        if not scenario.whose(key):
            if why := _overruled(key, layer, scenario):
                yield f"{key}={written(value)} has no effect: {why}."
            continue
        winners = (
            [k for owner in each.owners(*at) if (k := f"{owner}.{name}") in layer.values][-1]
            for each in matchups
            for at in each.places
            if each.covers(whom, *at)
        )
        if (first := next(winners, key)) != key and key not in winners:
            yield f"{key}={written(value)} has no effect: {first} comes before it."


def dead_rules(scenario: Scenario, matchups: Sequence[Matchup]) -> Iterator[str]:
    """Only in lists that the user wrote."""
    system = scenario.system
    ours = {each for strategy in system.strategies.values() for each in strategy.lists}
    met: dict[Strategy, dict[object, Matchup]] = {}
    for matchup in matchups:
        for strategy in (side.strategy for side in matchup.sides):
            met.setdefault(strategy, {})[
                matchup.rules, matchup.scene, matchup.house, matchup.is_duel
            ] = matchup
    for strategy, settings in met.items():
        rounds = range(1, max(each.rules.max_rounds for each in settings.values()) + 1)
        defined = {name for each in settings.values() for name in each.questions[ACTION].options}
        for key, rules in (each for each in strategy.lists if each not in ours):
            found = (each for m in settings.values() for each in system.openings(m, key))
            distinct = {repr(o): replace(o, known={"round": rounds, **o.known}) for o in found}
            where = f"the strategy {strategy.name!r}, {key}"
            if not distinct:
                yield f"{where} has no effect: these battles never ask it."
                continue
            for number, why in unreachable(rules, list(distinct.values())):
                if system.house_parts and key == ACTION and not defined & {*rules[number - 1].do}:
                    continue  # the result says that it is passed over
                yield f"{where}, rule {number} can never decide: {why}."
