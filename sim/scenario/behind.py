"""The scenario behind some matchups, as far as they show it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sim.core.driver import SIDES
from sim.errors import fold
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import PREFIX
from sim.scenario.settings.fields import BaseShip, fields_of
from sim.scenario.strategy.lists import UNTRAINED, Strategy


def scenario_behind(matchups: Sequence[Matchup]) -> Scenario:
    """One that gives these matchups, which share their rules."""
    first, system = matchups[0], matchups[0].system
    classes, values = _sheets(matchups)
    played = [side.strategy for each in matchups for side in each.sides]
    experts = [each for each in played if each.description == UNTRAINED.description]
    own: list[Strategy] = [each for each in played if each not in experts and not each.optimal]
    scenario = Scenario.of(system, classes, own, first.goal)
    if experts:
        ours = {fold(experts[0].name): replace(UNTRAINED, name=experts[0].name)}
        others = {key: each for key, each in scenario.strategies.items() if not each.untrained}
        scenario = replace(scenario, strategies=others | ours)
    if all(system.ships.get(fold(ship.name)) for ship in classes):
        scenario = replace(scenario, roster=tuple(each.name for each in system.ships.values()))
    usual = system.rules().written
    if first.scene:
        values |= {PREFIX + key: each for key, each in first.scene.written.items()}
    values |= {key: each for key, each in first.rules.written.items() if each != usual[key]}
    scenario = scenario.knowing(first.house.custom)
    layer = replace(
        scenario.read(values), modifiers=first.modifiers, charms=first.charms, house=first.house
    )
    return scenario.changed(layer)


def _sheets(matchups: Sequence[Matchup]) -> tuple[Iterable[BaseShip], dict[str, Any]]:
    """Each class, and the fields of sides and places that make ships of one class differ."""
    seen = {
        (SIDES[side], f"{SIDES[side]}.{index + 1}", each.sides[side].ships[index]): None
        for each in matchups
        for side, index in each.places
    }
    classes: dict[str, BaseShip] = {}
    for *_, ship in seen:
        classes.setdefault(ship.name, ship)
    values, own = {}, {name: dict[str, Any]() for name in classes}
    for key, spec in fields_of(matchups[0].system.ship).items():
        if all(ship.written[key] == classes[ship.name].written[key] for *_, ship in seen):
            continue
        there: dict[str, set[Any]] = {}
        for *seats, ship in seen:
            for seat in seats:
                there.setdefault(seat, set()).add(getattr(ship, spec.attribute))
        for *seats, ship in seen:
            if fixed := next((each for each in seats if len(there[each]) == 1), None):
                values[f"side.{fixed}.{key}"] = getattr(ship, spec.attribute)
            else:
                own[ship.name][spec.attribute] = getattr(ship, spec.attribute)
    return [replace(ship, **own[name]) for name, ship in classes.items()], values
