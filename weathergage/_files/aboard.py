"""A ship's characters as a file lists them, where any may be the path of a sheet."""

import os
import re
from pathlib import Path
from typing import Any

from sim.errors import InputError, place, show
from sim.scenario.settings.characters import CHARACTERS, MOST_CHARACTERS, listed_in
from sim.scenario.settings.fields import fields_of
from sim.system import System
from weathergage._files.character_sheets import as_character, is_sheet, with_sheets
from weathergage._files.text import announce, path_of, read_tables

_AFTER_A_PATH = re.compile(r"(?<=\.json) ?[,;+] ?| ?; ?", re.I)


def lists_characters(text: str) -> bool:
    """Otherwise a column with that heading holds someone's notes."""
    return bool(re.match(r'\s*\[\s*(\{|".*\.json")', text, re.I) or _is_a_path(text))


def _is_a_path(text: str) -> bool:
    return text.strip().lower().endswith(".json")


def name_from(path: Path) -> str:
    """For a sheet that has none."""
    return re.sub(r"\.(fari|foundry)$", "", path.stem)


def _opened(entry: object, system: System, folder: Path) -> tuple[object, list[str]]:
    if is_sheet(entry):
        return as_character(entry, system)
    if not isinstance(entry, str | os.PathLike):
        return entry, []
    path = folder / path_of(os.fspath(entry).replace("\\", "/"))
    if not (_is_a_path(path.name) or os.path.isfile(path)):
        if not with_sheets(system):
            return entry, []
        raise InputError(
            f"it cannot be {show(os.fspath(entry))}. Allowed: a table, such as "
            '{ name = "Helm", pilot = 3 }, or the path of a Fari or Foundry sheet (.json).'
        )
    with place(str(path)):
        character, notes = as_character(read_tables(path), system, name_from(path))
    return character, [f"{path}: {each}" for each in notes]


def read_characters(value: object, system: System, folder: Path) -> Any:
    """Paths start from `folder`."""
    spec = fields_of(system.ship)[CHARACTERS]
    if isinstance(value, str):
        value = _AFTER_A_PATH.split(value.strip()) if _is_a_path(value) else listed_in(value)
    entries = [value] if isinstance(value, os.PathLike) else value
    if not isinstance(entries, list | tuple) or len(entries) > MOST_CHARACTERS:
        return spec.read(CHARACTERS, entries)
    found = []
    for number, entry in enumerate(entries, 1):
        with place(f"{CHARACTERS}, character {number}"):
            found.append(_opened(entry, system, folder))
    characters = spec.read(CHARACTERS, [each for each, _ in found])
    for note in (note for _, notes in found for note in notes):
        announce(note)
    return characters
