"""Settings that surely have no effect: they are for nobody in these battles, or are overruled."""

from collections.abc import Iterator, Sequence

from sim.errors import fold
from sim.scenario.house_rules.definition import title_of
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import PREFIX, SCENE
from sim.scenario.settings.changes import Changes
from sim.scenario.settings.character_keys import named_by
from sim.scenario.settings.fields import written
from sim.scenario.settings.rule_keys import numbers_of
from sim.scenario.sides import seat_in


def idle_settings(scenario: Scenario, matchups: Sequence[Matchup]) -> Iterator[str]:
    """A note for each. One that play merely never calls on gets none."""
    for layer in scenario.layers if matchups else ():
        within = f" in {layer.origin}" if layer.origin and layer.house else ""
        for name, whom in _settings_of(layer, scenario):
            if why := _unmatched(whom, matchups):
                yield f"{name}{within} has no effect: {why}."
        yield from _ashore(layer, matchups)
        yield from _outranked(layer, matchups, scenario)
        yield from _without_a_rule(layer, matchups, scenario)


def _settings_of(layer: Changes, scenario: Scenario) -> Iterator[tuple[str, str]]:
    """Each one's name, and whom it is for."""
    for key, value in layer.values.items():
        yield f"{key}={written(value)}", scenario.keys.whose(key)
    for number, each in enumerate(layer.modifiers, 1):
        yield f"modifier {number} ({each.name or f'{each.to} {each.add:+}'})", each.ship
    for charm in layer.charms:
        yield f"the Charm {charm.name!r}", charm.ship
    for kind, rule in layer.house.named:
        yield title_of(kind, rule.name), rule.ship
    for number, forbid in enumerate(layer.house.forbids, 1):
        yield f"forbid {number} ({', '.join(forbid.actions)})", forbid.ship


def _ashore(layer: Changes, matchups: Sequence[Matchup]) -> Iterator[str]:
    """Stunts and keys whose characters are in none of these battles."""
    for setting, whom, name in named_by(layer):
        aboard = (c for m in matchups for s in m.sides for ship in s.ships for c in ship.characters)
        if not _unmatched(whom, matchups) and all(fold(name) != fold(c.name) for c in aboard):
            yield f"{setting} has no effect: {name} is not in this battle."


def _without_a_rule(
    layer: Changes, matchups: Sequence[Matchup], scenario: Scenario
) -> Iterator[str]:
    """Keys for a rule that none of these battles has."""
    if keys := list(filter(scenario.keys.is_for_a_rule, layer.values)):
        rules = {(each.modifiers, each.charms, each.house) for each in matchups}
        known = {key for each in rules for key in numbers_of(Changes({}, *each))}
        for key in (key for key in keys if key not in known):
            yield f"{key}={written(layer.values[key])} has no effect: no rule here has that number."


def _unmatched(whom: str, matchups: Sequence[Matchup]) -> str | None:
    if any(each.covers(whom, *at) for each in matchups for at in each.places):
        return None
    if seat_in(whom):
        return f"no side here has a ship {whom}"
    return f"no ship here is a {whom}. A ship that only has it as its base does not count"


def _overruled(key: str, layer: Changes, scenario: Scenario) -> str | None:
    """For a key of the scene."""
    if not scenario.keys.is_for_scene(key):
        return None
    at = scenario.layers.index(layer) + 1
    later = [each.values[SCENE] for each in scenario.layers[at:] if SCENE in each.values]
    if later and later[-1] != layer.values[key]:
        return f"scene={later[-1]} takes the place of that scene"
    switch = key.removeprefix(PREFIX)
    if switch != key and any(switch in each.values for each in scenario.layers[:at]):
        return f"{switch} is set outside the scene, and that comes first"
    return None


def _outranked(layer: Changes, matchups: Sequence[Matchup], scenario: Scenario) -> Iterator[str]:
    """Keys that a more particular one beats, for every ship that they are for."""
    for key, value in layer.values.items():
        whom, _, name = key.rpartition(".")
        if not scenario.keys.whose(key):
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
