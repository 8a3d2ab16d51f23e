"""The characters aboard a ship, as the page's fields hold them and as a file does."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from sim.scenario.settings.characters import CHARACTERS, Characters
from sim.scenario.settings.fields import BaseCharacter, fields_of, written
from sim.system import System
from weathergage._browser.forms import value_of

Character: TypeAlias = dict[str, str]  # a name and fields, as typed. An empty one takes its default


def crew_field(system: System) -> Characters | None:
    found = fields_of(system.ship).get(CHARACTERS)
    return found if isinstance(found, Characters) else None


def as_typed(character: BaseCharacter) -> Character:
    return {key: written(each) for key, each in character.stated.items()}


def for_a_file(crew: Iterable[Character]) -> list[dict[str, Any]]:
    return [
        {"name": each.get("name", "")}
        | {k: value_of(v.strip()) for k, v in each.items() if k != "name" and v.strip()}
        for each in crew
    ]
