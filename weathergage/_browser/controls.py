"""All that the page offers: ships, switches, scenes and limits, as the engine declares them."""

import contextlib
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from analysis.experiments.lab import BATTLES
from analysis.present.blocks import Table
from analysis.questions.encounter.command import ENCOUNTER
from analysis.questions.encounter.request import WIN
from analysis.questions.listings import command as listings
from analysis.questions.listings.command import built_in_file
from sim import VERSION
from sim.core.driver import SIDES, SideKey
from sim.errors import InputError, fold
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.characters import CHARACTERS, MOST_CHARACTERS
from sim.scenario.settings.fields import BaseShip, Field, Record, Slots, fields_of, written
from sim.scenario.strategy.lists import SKILL
from sim.scenario.voyage.keys import MOST_LEGS
from sim.scenario.voyage.left import entries_of
from sim.scenario.voyage.parts import BREATHER, OUT
from sim.scenario.wording.house_rules import modifier_in_words, move_in_words
from sim.scenario.wording.settings import changes_in_words
from sim.scenario.wording.words import capital
from sim.system import SYSTEMS, System, system_named
from weathergage._browser import legs
from weathergage._browser.checks import Checked
from weathergage._browser.crews import as_typed, crew_field
from weathergage._browser.forms import Form, choices, toml_of
from weathergage._browser.questions import CELL_BATTLES
from weathergage._browser.setup import TRAINED, Setup, options_of, side_of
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
            "win": f"{100 * WIN:.0f}",
            "night_win": f"{100 * legs.WIN:.0f}",
            "skill": f"{100 * SKILL:.0f}",
        },
        "trained": TRAINED,
        "most_bytes": MOST_BYTES,
    }


def _control(key: str, spec: Field, main: bool = False) -> dict[str, Any]:
    words = {"flag": ("true", "false"), "word": spec.words}.get(spec.kind, ())
    may_be_listed = isinstance(spec, Slots)
    return {
        "key": key,
        "meaning": spec.meaning + ", or a list of their worths" * may_be_listed,
        "allowed": spec.allowed,
        "choices": words,
        "kind": "worths" if may_be_listed else spec.kind,
        "low": spec.low,
        "high": spec.high,
        "required": spec.required,
        "main": main,
    }


def _values(record: Record) -> dict[str, str]:
    specs = fields_of(type(record))
    return {k: specs[k].shown(each) for k, each in record.written.items() if k != CHARACTERS}


def _sheet(ship: BaseShip) -> dict[str, Any]:
    crew = {CHARACTERS: list(map(as_typed, ship.characters))} if ship.characters else {}
    return {"name": ship.name, "values": _values(ship), **crew}


def _crew_list(system: System) -> dict[str, Any] | None:
    if not (spec := crew_field(system)):
        return None
    return {
        "about": spec.about,
        "has_sheets": spec.has_sheets,
        "most": MOST_CHARACTERS,
        "fields": [
            _control(key, each) | {"usual": "" if each.required else written(each.default)}
            for key, each in fields_of(spec.record).items()
        ],
    }


def _voyaging(system: System, party: Matchup | None) -> dict[str, Any] | None:
    if not (voyaging := system.voyaging):
        return None
    ships = []
    for index in range(size := len(party.sides[0].ships) if party else 0):
        assert party
        entries = [
            _control(key, spec) | {"usual": written(spec.default)}
            for key, spec in entries_of(party, index).items()
            if key != OUT or size > 1
        ]
        ships.append({"name": party.sides[0].ship_label(index), "entries": entries})
    return {
        "most": MOST_LEGS,
        "rests": [{"name": name, "about": about} for name, about in voyaging.rests.items()],
        "usual_rest": BREATHER,
        "purse": voyaging.purse,
        "party": ships,
    }


def _fields(system: System) -> list[dict[str, Any]]:
    counts = {lost: track for track, lost in system.headings.tracks.items()}
    main = {*system.headings.tracks.values(), *system.learning.party}
    return [
        _control(key, spec, spec.required or key in main) | {"of": counts.get(key, "")}
        for key, spec in fields_of(system.ship).items()
        if key not in ("cost", CHARACTERS)
    ]


def _summed_up(changed: Scenario) -> str:
    return f"{capital('; '.join(changes_in_words(changed, ())))}."


@cache
def _house_rules(name: str) -> list[dict[str, str]]:
    plain = Scenario.of(system_named(name))
    about = listings.rules(plain)["about"]
    return [
        {
            "name": key,
            "about": about.get(key) or _summed_up(plain.changed(table)),
            "text": built_in_file(key, plain)["text"],
        }
        for key, table in plain.system.cookbook.items()
    ]


@cache
def _toml_help(name: str) -> dict[str, Any]:
    system = system_named(name)
    names = system.house_parts.names if system.house_parts else system.modifier_names
    effects = system.house_parts.effects if system.house_parts else {}
    parts = {
        'What "when" may read, also as enemy.NAME': {
            k: n.meaning for k, n in names.items() if not k.startswith("enemy.")
        },
        'What a modifier may add "to"': {
            k: meaning for k, meaning in system.modifiable.items() if "." not in k
        },
        'What "then" may do, besides adding to a track': {
            k: spec.meaning for k, spec in effects.items()
        },
    }
    tables = (
        Table("", title, ("name", "meaning"), list(own.items())) for title, own in parts.items()
    )
    return {"example": system.example_rules, "tables": shown(tables)}


def _seat(setup: Setup, key: SideKey, scenario: Scenario) -> list[dict[str, Any]]:
    """Its ships before the visitor's changes."""
    with contextlib.suppress(InputError):
        side = scenario.side(side_of(setup, key, ""), key)
        return list(map(_sheet, side.ships))
    return []


def _told(form: Form, scenario: Scenario) -> dict[str, str]:
    """What the engine makes of a form, in words and as TOML. Empty where it is unsound."""
    with contextlib.suppress(InputError):
        text = toml_of([form], scenario.system)
        layer = replace(scenario, layers=()).read(tomllib.loads(text))
        phrases = scenario.system.phrases
        said = [move_in_words(each, phrases) for each in layer.house.moves]
        said += [modifier_in_words(each, phrases) for each in layer.modifiers]
        return {"words": " ".join(f"{each}." for each in said), "toml": text}
    return {"words": "", "toml": ""}


def describe(setup: Setup) -> dict[str, Any]:
    """The choices under this setup, and what is wrong with it."""
    checked = Checked(setup)
    scenario, system = checked.scenario, checked.scenario.system
    ships = [*scenario.roster, *(each.name for each in scenario.ships.values())]
    return {
        "system": system.name,
        "errors": checked.errors,
        "ships": list({fold(name): name for name in ships}.values()),
        "classes": {
            each.name: _sheet(scenario.settings.refitted(each)) for each in scenario.ships.values()
        },
        "roster": [_sheet(scenario.keys.ship(name)) for name in scenario.roster],
        "has_own_ships": "ships" in options_of({**setup, "forms": []}),
        "fleets": bool(system.fleets),
        "strategies": [
            {"name": each.name, "about": each.description} for each in scenario.strategies.values()
        ],
        "usual_strategy": checked.changed.default,
        "usual_party": scenario.ordinary.name,
        "scenes": [
            {"name": name, "about": table.get("question", "")}
            for name, table in (system.scenes.built_in if system.scenes else {}).items()
        ],
        "switches": [_control(*each) for each in fields_of(system.rules).items()],
        "values": _values(scenario.settings.rules),
        "fields": _fields(system),
        "crew_list": _crew_list(system),
        "voyaging": _voyaging(system, checked.party(setup)),
        "seats": {key: _seat(setup, key, scenario) for key in SIDES},
        "house": _house_rules(system.name),
        "toml_help": _toml_help(system.name),
        "form_choices": choices(system),
        "forms": [_told(each, scenario) for each in setup["forms"]],
    }
