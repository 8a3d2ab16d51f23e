"""The characters aboard a ship, as the page's fields hold them and as a file does."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from sim.scenario.settings.characters import CHARACTERS, Characters
from sim.scenario.settings.fields import BaseCharacter, fields_of
from sim.system import System
from weathergage._browser.forms import value_of

Character: TypeAlias = dict[str, str]  # a name and fields, as typed. An empty one takes its default


def crew_field(system: System) -> Characters | None:
    found = fields_of(system.ship).get(CHARACTERS)
    return found if isinstance(found, Characters) else None


def as_typed(character: BaseCharacter) -> Character:
    return {"name": character.name} | {
        key: spec.shown(character.written[key])
        for key, spec in fields_of(type(character)).items()
        if getattr(character, spec.attribute) != spec.default
    }


def for_a_file(crew: Iterable[Character]) -> list[dict[str, Any]]:
    return [
        {"name": each.get("name", "")}
        | {k: value_of(v.strip()) for k, v in each.items() if k != "name" and v.strip()}
        for each in crew
    ]
