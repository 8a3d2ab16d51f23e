"""What an experiment was given, as its result holds it."""

from collections.abc import Mapping
from dataclasses import replace

from analysis.experiments.lab import Lab
from analysis.results import Experiment, Inputs, header
from sim.core.driver import SIDES
from sim.core.network import Network
from sim.scenario.house_rules.names import ANYTHING, CustomNames
from sim.scenario.matchup import Matchup, Written
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import fields_of
from sim.scenario.strategy.lists import DEFAULT, from_written
from sim.system import system_named


def inputs_of(lab: Lab) -> Inputs:
    scenario, system = lab.scenario, lab.scenario.system
    return {
        "system": system.name,
        "goal": scenario.goal,
        "seed": lab.seed,
        "ships": [
            {"name": ship.name, **ship.written}
            for key, ship in scenario.ships.items()
            if system.ships.get(key) != ship
        ],
        "strategies": [
            each.written
            for key, each in scenario.strategies.items()
            if system.strategies.get(key) != each
            and not each.untrained
            and (each.scripted or (each.learned and each.learned.digests[0] in lab.experts.played))
        ],
        "roster": list(scenario.roster),
        "rules": [layer.to_dict() for layer in scenario.layers],
        "skill": scenario.skill,
        "expert": scenario.default != DEFAULT,
        "expert_is_chosen": scenario.default_is_chosen,
        "battles": None if lab.precision else lab.battles,
        "precision": lab.precision,
        "learned_battles": lab.learned_battles,
        "coined": sorted(map(list, scenario.custom.rules)),
        "legs": scenario.legs,
    }


def scenario_from(inputs: Inputs, networks: Mapping[str, Network]) -> Scenario:
    system, rows = system_named(inputs["system"]), map(dict, inputs["ships"])
    scenario = Scenario.of(
        system,
        [system.ship.read(row, name=str(row.pop("name"))) for row in rows],
        [
            from_written(each, system.questions_with(ANYTHING), networks)
            for each in inputs["strategies"]
        ],
        inputs["goal"],
        inputs["skill"],
    ).knowing(CustomNames(frozenset((kind, key) for kind, key in inputs["coined"])))
    scenario = replace(
        scenario,
        roster=tuple(scenario.keys.ship(name).name for name in inputs["roster"]),
        default=scenario.expert.name if inputs["expert"] else DEFAULT,
        default_is_chosen=inputs["expert_is_chosen"],
        legs=inputs.get("legs", 0),
    )
    for layer in inputs["rules"]:
        scenario = scenario.changed(layer)
    return scenario


def rules_file(scenario: Scenario, a: str, b: str) -> Written:
    """Every layer of house rules as one, so that the file alone gives the confirmed matchup."""
    layer = scenario.settings.in_one_layer
    values, flat = dict(layer.values), replace(scenario, layers=(layer,))
    # In one layer a side's key beats its class's, even where a later layer had it the other way.
    sides = (each.matchup(a, b).sides for each in (scenario, flat))
    for key, wanted, got in zip(SIDES, *sides, strict=True):
        for number, (ship, merged) in enumerate(zip(wanted.ships, got.ships, strict=True), 1):
            values |= {
                f"{key}.{number}.{k}": getattr(ship, spec.attribute)
                for k, spec in fields_of(type(ship)).items()
                if ship.written[k] != merged.written[k]
            }
    return replace(layer, values=values).to_dict()


def opening(kind: str, lab: Lab, matchup: Matchup) -> Experiment:
    """What the result of an experiment on this matchup begins with."""
    return {
        **header(kind),
        **matchup.to_dict(),
        "seed": lab.seed,
        "notes": matchup.system.caveats(matchup),
    }
