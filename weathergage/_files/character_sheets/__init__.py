"""A sheet that Fari or Foundry exports, as a ship or as a character aboard one."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sim.errors import InputError
from sim.scenario.settings.characters import CHARACTERS, Characters
from sim.scenario.settings.fields import fields_of
from sim.system import System, other_systems
from weathergage._files.character_sheets import fari, foundry
from weathergage._files.character_sheets.sheet import Sheet
from weathergage._files.character_sheets.taking import Taking

EXPORTS = "a Fate sheet as Fari or Foundry (Fate Core Official) exports it"


class ShipSheet(NamedTuple):
    name: str
    values: dict[str, Any]  # as a ships file has them
    one_point_boxes: bool
    notes: list[str]


def is_sheet(data: object) -> bool:
    """Is this parsed JSON from either app? If it is for another game, reading it says so."""
    return isinstance(data, Mapping) and (fari.is_an_export(data) or foundry.is_an_export(data))


def with_sheets(system: System) -> Characters | None:
    """Its field for characters, if those apps export them."""
    spec = fields_of(system.ship).get(CHARACTERS)
    return spec if isinstance(spec, Characters) and spec.has_sheets else None


def _read(data: Any, system: System) -> tuple[Sheet, Characters]:
    if not is_sheet(data):
        raise InputError(f"it is not a character's sheet. Allowed: {EXPORTS}.")
    sheet = fari.read(data) if fari.is_an_export(data) else foundry.read(data)
    if not (spec := with_sheets(system)):
        meant = next(filter(with_sheets, other_systems(system)))
        raise InputError(
            f"it is a sheet for the {meant.name} system, and this is the {system.name} system. "
            f"Use --system {meant.name}."
        )
    return sheet, spec


def as_character(
    data: object, system: System, unnamed: str = "Unnamed"
) -> tuple[dict[str, Any], list[str]]:
    """The character as a ships file has it, and notes on what was taken and what was not."""
    sheet, spec = _read(data, system)
    (taking := Taking(sheet, fields_of(spec.record))).as_a_character()
    character = spec.character({"name": sheet.name or unnamed, **taking.values})
    notes = taking.notes(character.name, "a character")
    return {"name": character.name, **character.written}, notes


def as_ship(data: object, system: System, unnamed: str = "Unnamed") -> ShipSheet:
    sheet = _read(data, system)[0]
    (taking := Taking(sheet, fields_of(system.ship))).as_a_ship()
    name = sheet.name or unnamed
    return ShipSheet(name, taking.values, taking.one_point_boxes, taking.notes(name, "a ship"))
