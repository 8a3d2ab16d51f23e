"""The random matchups that the starting weights learn from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from numpy.random import Generator

from sim.errors import InputError
from sim.learn.features import with_context
from sim.scenario.matchup import GOALS, Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import SCENE
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import Field, fields_of
from sim.scenario.strategy.lists import DEFAULT, UNTRAINED
from sim.system import System

_FEW_CHANGES, _MANY_CHANGES = 0.6, 6.0  # to the switches or to one ship; the mean is half of it
_PLAIN, _SCRIPTED = 0.3, 0.2  # the shares that have few changes, and a script on one side
_FAR = 0.3  # the share of changes that may go twice as far
_IN_SCENES, _UNDER_HOUSE_RULES = 0.5, 0.15  # of the matchups, where a system has such things
_MATES = 23  # further pairs of ships that are drawn, to share an engine if they can
_SCRIPTED_IN_SCENES = 0.4  # as the opponent of an encounter is
_TRIES = 40  # at ships for one set of rules, which may allow none that are wanted
_CREWED_SIDES = ("a", "a", "a", "b", "ab", "ab")
_PARTY_SIZES = (1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6)


def _one(values: Any, rng: Generator) -> Any:
    return list(values)[rng.integers(len(values))]


def _other(spec: Field, now: Any, rng: Generator) -> Any:
    if spec.kind != "whole":
        return _one(spec.readings, rng) if spec.kind in ("flag", "word") else now
    reach = max(2, abs(now or 0) // 2) * (2 if rng.random() < _FAR else 1)
    return min(max((now or 0) + int(rng.integers(-reach, reach + 1)), spec.low), spec.high)


def _changes(
    now: Mapping[str, Any], specs: Mapping[str, Field], system: System, plain: bool, rng: Generator
) -> dict[str, Any]:
    usual = {} if plain else system.learning.usual
    chance = rng.uniform(0, _FEW_CHANGES if plain else _MANY_CHANGES) / len(specs)
    return {
        key: _one(usual[key], rng) if key in usual else _other(spec, now[key], rng)
        for key, spec in specs.items()
        if key in usual or rng.random() < chance
    }


def _side(system: System, sizes: Sequence[int], rng: Generator) -> str:
    size = _one(sizes, rng) if sizes[1:] else 1
    classes = [_one(system.ships, rng) for _ in range(1 + (rng.random() < 0.4))]
    return "+".join(sorted(_one(classes, rng) for _ in range(size)))


def _party(system: System, size: int, rng: Generator) -> list[dict[str, Any]]:
    values = system.learning.characters
    return [
        {"name": str(number), **{key: _one(each, rng) for key, each in values.items()}}
        for number in range(size)
    ]


def _has_merchants(system: System) -> bool:
    return any(ship.written.get("merchant") for ship in system.ships.values())


def drawing(system: System, fleets: bool) -> Callable[[Generator], list[Matchup]]:
    """Draws matchups that can share an engine."""

    def draw(rng: Generator) -> list[Matchup]:
        scenes = bool(system.learning.party) and rng.random() < _IN_SCENES
        matchups = _under_one_set_of_rules(system, fleets, scenes, rng)
        if (first := next(matchups, None)) is None:
            return draw(rng)
        if fleets or (kind := system.kind_of(first)) is None:
            return [first]
        return [first, *(each for each in islice(matchups, _MATES) if system.kind_of(each) == kind)]

    return draw


def _under_one_set_of_rules(
    system: System, fleets: bool, scenes: bool, rng: Generator
) -> Iterator[Matchup]:
    plain = rng.random() < _PLAIN
    goal = _one([*GOALS, *["score"] * (9 if plain else 3)], rng)
    plays = [UNTRAINED, UNTRAINED]
    if scenes and rng.random() < _SCRIPTED_IN_SCENES:
        scripts = Scenario.of(system).scripts(fleets, every=True)
        plays[int(rng.random() < 0.8)] = _one(
            [*scripts, *map(system.strategies.get, system.learning.opponents * 2)], rng
        )
    elif not scenes and rng.random() < _SCRIPTED:
        scripts = Scenario.of(system).scripts()
        plays[rng.integers(2)] = _one([*scripts, *[system.strategies[DEFAULT]] * len(scripts)], rng)
    switches = _changes(system.rules().written, fields_of(system.rules), system, plain, rng)
    usual_sizes = system.learning.fleet_sizes
    sizes: list[Sequence[int]] = [usual_sizes if fleets else (1,)] * 2
    if scenes and system.scenes:
        name = _one([*system.scenes.built_in, *system.scenes.headlines], rng)
        # Mostly a scene is played as it stands, and often by a party of one ship.
        fixed = (
            {*system.scenes.built_in[name], *system.learning.usual} if rng.random() < 0.85 else ()
        )
        switches = {key: each for key, each in switches.items() if key not in fixed} | {SCENE: name}
        sizes = [(1, 1, 1, *usual_sizes), usual_sizes] if fleets else sizes
    scenario = Scenario.of(system, goal=goal).changed(switches)
    if system.cookbook and rng.random() < _UNDER_HOUSE_RULES:
        scenario = scenario.changed(_one(system.cookbook.values(), rng))
    stats = {key: spec for key, spec in fields_of(system.ship).items() if spec.stat}
    crewed = bool(system.learning.characters) and rng.random() < system.learning.crewed
    parties = {side: _one(_PARTY_SIZES, rng) for side in _one(_CREWED_SIDES, rng) if crewed}
    for _ in range(_TRIES):
        a, b = (_side(system, each, rng) for each in sizes)
        refits = {
            f"{side}.{number}.{key}": value
            for side, names in (("a", a.split("+")), ("b", b.split("+")))
            for name in dict.fromkeys(names)
            for key, value in _changes(
                system.ships[name].written, stats, system, plain, rng
            ).items()
            for number, each in enumerate(names, 1)
            if each == name
        }
        for key, values in system.learning.party.items() if scenes and not plain else ():
            refits |= {f"a.{n}.{key}": _one(values, rng) for n in range(1, a.count("+") + 2)}
        if scenes and "merchant" in fields_of(system.ship) and not _has_merchants(system):
            refits["b.1.merchant"] = "merchant" in str(scenario.settings.scene)
        for side, size in parties.items():
            aboard = _party(system, size - int(rng.random() < 0.25), rng)
            refits[f"{side}.1.{CHARACTERS}"] = aboard
        try:
            matchup = scenario.changed(refits).matchup(a, b)
        except InputError:
            continue
        if system.learning.is_simple(matchup) != fleets:
            yield with_context(matchup.with_strategies(*plays))
