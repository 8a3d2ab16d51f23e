"""What is there, and what may be set."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from operator import itemgetter
from typing import Annotated, Any

from analysis.command import Command, Request
from analysis.experiments.lab import Lab
from analysis.options import Argument
from analysis.present.kinds import ResultKind
from analysis.present.render import toml_text
from analysis.questions.listings import book, view
from analysis.questions.listings.result import (
    FieldRow,
    RulesFileResult,
    RulesResult,
    ShipsResult,
    StrategiesResult,
)
from analysis.results import Header, header
from sim.core.driver import SIDES
from sim.errors import InputError, fold
from sim.scenario.matchup import Written
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import SCENE, keys_of
from sim.scenario.settings.fields import BaseShip, Field, fields_of
from sim.scenario.settings.keys import missing
from sim.scenario.settings.rule_keys import numbers_of
from sim.scenario.sides import seat_in
from sim.system import System


def _fields(specs: Mapping[str, Field]) -> list[FieldRow]:
    return [
        {
            "name": key,
            "required": spec.required,
            "default": None if spec.required else _plain(spec.default),
            "allowed": spec.allowed,
            "meaning": spec.meaning,
            "ruling": spec.ruling or None,
        }
        for key, spec in specs.items()
    ]


def _plain(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value


def _seated(scenario: Scenario, ships: Sequence[BaseShip]) -> Iterator[Written]:
    named = {seat_in(key.rpartition(".")[0]) for key in scenario.settings.in_one_layer.values} - {
        ""
    }
    for ship, seat in product(ships, sorted({*named, *SIDES}) if named else ()):
        with contextlib.suppress(InputError):  # such as a marked box that this ship lacks
            sheet = scenario.settings.refitted(ship, *dict.fromkeys([seat[0], seat])).written
            yield {"name": ship.name, "side": seat, **sheet}


def ships(scenario: Scenario, only: Sequence[str] = ()) -> ShipsResult:
    names = only or [*scenario.roster, *scenario.ships]
    listed = [scenario.ships[key] for key in dict.fromkeys(map(fold, names))]
    return {
        **header("ships"),
        "system": scenario.system.name,
        "roster": list(scenario.roster),
        "ships": [
            {"name": ship.name, **scenario.settings.refitted(ship).written} for ship in listed
        ],
        "ship_notes": {name: text for name, text in scenario.ship_notes.items() if text},
        "seated": list(_seated(scenario, listed)),
        "fields": _fields(fields_of(scenario.system.ship)),
        "switches": scenario.settings.rules.written,
    }


def strategies(scenario: Scenario, name: str | None = None) -> StrategiesResult:
    questions = scenario.system.questions_with(scenario.custom)
    chosen = [scenario.strategy(name)] if name else scenario.strategies.values()
    return {
        **header("strategies"),
        "system": scenario.system.name,
        "strategies": [each.written for each in chosen],
        "questions": {
            key: {
                "meaning": question.meaning,
                "options": dict(question.options),
                "extras": dict(question.extras),
                "fallback": [dict(rule) for rule in question.fallback],
                "names": list(question.names),
            }
            for key, question in questions.items()
        },
        "names": {
            key: f"{each.meaning}: {', '.join(each.words)}" if each.words else each.meaning
            for question in questions.values()
            for key, each in question.names.items()
        },
    }


def rules(scenario: Scenario) -> RulesResult:
    system, house_parts = scenario.system, scenario.system.house_parts
    files = house_parts.cookbook if house_parts else {}
    return {
        **header("rules"),
        "system": system.name,
        "rules": scenario.settings.rules.written,
        "switches": _fields(fields_of(system.rules)),
        "fields": _fields(fields_of(system.ship)),
        **scenario.settings.additions,
        "modifiable": dict(system.modifiable),
        "house_rules": dict(system.cookbook),
        "no_switch": list(system.tuning.unswitched_rulings),
        "scenes": dict(system.scenes.built_in if system.scenes else {}),
        "scene_keys": _fields(keys_of(system.scenes, scenario.custom) if system.scenes else {}),
        "scene": scenario.settings.scene_table,
        "house": scenario.settings.in_force.house.to_dict(),
        "numbers": numbers_of(scenario.settings.in_force),
        "effects": _fields(house_parts.effects if house_parts else {}),
        "about": {name: text.partition("\n")[0].removeprefix("# ") for name, text in files.items()},
    }


def built_in_file(name: object, scenario: Scenario) -> RulesFileResult:
    """A scene or a house rule of ours, as a file that says the same."""

    def files(system: System) -> dict[str, Mapping[str, Any]]:
        scenes = system.scenes.built_in if system.scenes else {}
        return {**system.cookbook, **{key: {SCENE: each} for key, each in scenes.items()}}

    system = scenario.system
    if (table := files(system).get(key := fold(str(name)))) is None:
        raise missing("scene or house rule", str(name), system, files)
    text = toml_text(table, system.name, "--scene" if SCENE in table else "--rules")
    if system.house_parts and key in system.house_parts.cookbook:
        text = f"{toml_text({}, system.name, '--rules')}\n{system.house_parts.cookbook[key]}"
    return {
        **header("rules_file"),
        "system": system.name,
        "name": key,
        "rules_file": table,
        "text": text,
    }


@dataclass(frozen=True)
class ShipsRequest(Request):
    """The ships, and their fields.

    >>> ships = wg.ships(ships={"brig": {"base": "sloop", "boxes": 3}})
    >>> ships.to_frame().set_index("name").loc["brig", ["pilot", "boxes"]].tolist()
    [3, 3]
    """


@dataclass(frozen=True)
class StrategiesRequest(Request):
    """The strategies, or one in full.

    >>> "raker" in wg.strategies().to_frame()["name"].tolist()
    True
    """

    name: Annotated[str | None, Argument("NAME", "Show this one in full.")] = None


@dataclass(frozen=True)
class RulesRequest(Request):
    """The switches, the scenes, and all else that may be set.

    >>> wg.rules(set="max_rounds=20").to_dict()["rules"]["max_rounds"]
    20
    """

    name: Annotated[
        str | None, Argument("NAME", "Print this scene or house rule as a file to edit.")
    ] = None

    @property
    def kind(self) -> str:
        return "rules" if self.name is None else "rules_file"


def _rules(lab: Lab, request: RulesRequest) -> Header:
    return (
        rules(lab.scenario) if request.name is None else built_in_file(request.name, lab.scenario)
    )


_SHIPS = ResultKind(
    "ships",
    view.ships,
    view.ship_fields,
    is_a_list=True,
    as_page=book.as_page,
    as_markdown=book.as_markdown,
)
SHIPS = Command(
    "ships",
    ShipsRequest,
    lambda lab, _: ships(lab.scenario),
    [_SHIPS],
    help={"out": "As .md or .html, your ships as stat blocks for a rulebook; or any other form."},
)
STRATEGIES = Command(
    "strategies",
    StrategiesRequest,
    lambda lab, request: strategies(lab.scenario, request.name),
    [ResultKind("strategies", view.strategies, view.strategy_words, is_a_list=True)],
)
_FILE = ResultKind(
    "rules_file", view.rules_file, is_a_list=True, as_toml=itemgetter("text"), usual_form="toml"
)
RULES = Command(
    "rules", RulesRequest, _rules, [ResultKind("rules", view.rules_in_brief, view.rules), _FILE]
)
