"""All that the page offers: ships, switches, scenes and limits, as the engine declares them."""

import contextlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from analysis.experiments.lab import BATTLES
from analysis.present.blocks import settings
from analysis.questions.encounter.command import ENCOUNTER
from analysis.questions.encounter.request import WIN
from analysis.questions.listings import command as listings
from analysis.questions.listings import view as views
from analysis.questions.listings.command import built_in_file
from sim import VERSION
from sim.core.driver import SIDES, SideKey
from sim.errors import InputError, fold
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import Field, Record, fields_of, written
from sim.scenario.wording.scenes import setting
from sim.system import SYSTEMS, System, system_named
from weathergage._browser.checks import Checked
from weathergage._browser.questions import CELL_BATTLES
from weathergage._browser.setup import TRAINED, Setup, among, files_of, side_of
from weathergage._browser.shown import shown
from weathergage._files.experts import MOST_BYTES

_EXAMPLES = Path(__file__).parent.parent / "examples"


def _example_sheet(system: System) -> str:
    lines = (_EXAMPLES / system.name / "ships.csv").read_text("utf-8").splitlines(keepends=True)
    return "".join(each for each in lines if not each.startswith("#"))


def start() -> dict[str, Any]:
    """What holds whatever the setup."""
    return {
        "version": VERSION,
        "systems": [
            {
                "name": system.name,
                "title": system.title,
                "ships": [side.partition(":")[0] for side in system.report.feature],
                "sheet": _example_sheet(system),
            }
            for system in map(system_named, SYSTEMS)
        ],
        "usual": {
            "battles": f"{BATTLES:,}",
            "cell_battles": f"{CELL_BATTLES:,}",
            "scene": ENCOUNTER.scene,
            "win": f"{WIN:.0%}",
        },
        "trained": TRAINED,
        "most_bytes": MOST_BYTES,
    }


def _control(key: str, spec: Field, main: bool = False) -> dict[str, Any]:
    choices = {"flag": ("true", "false"), "word": spec.words}.get(spec.kind, ())
    return {
        "key": key,
        "meaning": spec.meaning,
        "allowed": spec.allowed,
        "choices": choices,
        "main": main,
    }


def _values(record: Record) -> dict[str, str]:
    return {key: written(each) for key, each in record.written.items()}


def _fields(system: System) -> list[dict[str, Any]]:
    main = {*system.headings.tracks.values(), *system.learning.party}
    return [
        _control(key, spec, spec.required or key in main)
        for key, spec in fields_of(system.ship).items()
        if key != "cost"
    ]


def _summed_up(table: Mapping[str, Any]) -> str:
    modifiers = [
        f"{each['add']:+} to {each['to']}"
        + (f" for a {each.get('ship')}" if "ship" in each else "")
        + (f" when {each.get('when')}" if "when" in each else "")
        for each in table.get("modifier", ())
    ]
    values = {key: each for key, each in table.items() if key != "modifier"}
    return ", ".join([*([settings(values)] if values else []), *modifiers])


@cache
def _house_rules(name: str) -> list[dict[str, str]]:
    plain = Scenario.of(system_named(name))
    about = listings.rules(plain)["about"]
    return [
        {
            "name": key,
            "about": about.get(key) or _summed_up(table),
            "text": built_in_file(key, plain)["text"],
        }
        for key, table in plain.system.cookbook.items()
    ]


def _seat(setup: Setup, key: SideKey, scenario: Scenario) -> list[dict[str, Any]]:
    """Its ships before the visitor's changes."""
    with contextlib.suppress(InputError):
        side = scenario.side(side_of(setup, key, ""), key)
        return [{"name": ship.name, "values": _values(ship)} for ship in side.ships]
    return []


def describe(setup: Setup) -> dict[str, Any]:
    """The choices under this setup, and what is wrong with it."""
    with among(files_of(setup)):
        checked = Checked(setup)
    scenario, system = checked.scenario, checked.scenario.system
    ships = [*scenario.roster, *(each.name for each in scenario.ships.values())]
    return {
        "system": system.name,
        "errors": checked.errors,
        "ships": list({fold(name): name for name in ships}.values()),
        "classes": {
            each.name: _values(scenario.settings.refitted(each)) for each in scenario.ships.values()
        },
        "sheet": shown(views.ships(listings.ships(scenario, scenario.roster))[:1]),
        "fleets": bool(system.fleets),
        "strategies": [
            {"name": each.name, "about": each.description} for each in scenario.strategies.values()
        ],
        "usual_strategy": checked.changed.default,
        "scenes": [
            {"name": name, "about": table.get("question", "")}
            for name, table in (system.scenes.built_in if system.scenes else {}).items()
        ],
        "setting": setting(checked.matchup) if checked.matchup else "",
        "switches": [_control(*each) for each in fields_of(system.rules).items()],
        "values": _values(scenario.settings.rules),
        "fields": _fields(system),
        "seats": {key: _seat(setup, key, scenario) for key in SIDES},
        "house": _house_rules(system.name),
    }
