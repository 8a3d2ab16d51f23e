"""A file that a visitor drops on the page: what kind it is, and its text."""

import base64
import contextlib
import warnings
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from sim.errors import InputError, fold, place
from sim.scenario.house_rules.names import CHARMS, CustomNames
from sim.scenario.house_rules.reader import MOST
from sim.scenario.scene.definition import SCENE
from sim.scenario.settings.fields import fields_of
from sim.scenario.voyage.keys import LEG
from sim.scenario.wording.words import capital
from sim.system import System, system_named
from weathergage._browser.crews import as_typed, crew_field
from weathergage._browser.setup import among, safe_name
from weathergage._files import experts
from weathergage._files.aboard import name_from
from weathergage._files.character_sheets import EXPORTS, as_character, is_sheet
from weathergage._files.ships import SHEETS, read_ships
from weathergage._files.strategies import read_strategies
from weathergage._files.text import (
    MOST_BYTES,
    UnknownFormat,
    announce,
    decode,
    read_bytes,
    read_tables,
)

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def _has_our_words(table: Mapping[str, Any], system: System) -> bool:
    """Or one that is misspelt, at its top."""
    ours = [*fields_of(system.rules), *fields_of(system.ship), *MOST, SCENE, CHARMS, "modifier"]
    inner = (key for each in table.values() if isinstance(each, dict) for key in each)
    parts = (part for key in table for part in fold(key).split("."))
    return any(fold(key) in ours for key in inner) or any(
        get_close_matches(each, ours, cutoff=0.8) for each in parts
    )


def _kind(path: Path, system: System) -> str:
    if path.suffix.lower() in SHEETS:
        return "workbook" if path.suffix.lower() in _WORKBOOKS else "ships"
    with contextlib.suppress(InputError), warnings.catch_warnings(action="ignore"):
        if is_sheet(read_tables(path)):
            return "ships"
    if '"schema"' in decode(read_bytes(path, experts.MOST_BYTES)):
        is_a_roster = path.stat().st_size < MOST_BYTES and read_tables(path).get("kind") == "ships"
        return "ships" if is_a_roster else "trained"
    with warnings.catch_warnings(action="ignore"):  # they are given when it is used
        with contextlib.suppress(InputError):
            read_ships([path], system)
            return "ships"
        with contextlib.suppress(InputError):
            read_strategies([path], system, CustomNames())
            return "strategies"
    # One with a mistake is checked as the kind that it seems to be.
    whole = read_tables(path)
    if {"party", LEG} <= whole.keys():
        raise InputError(
            "it is a voyage, which only the command line reads. Here, make its legs in the view "
            "Voyage, and drop the files that it names."
        )
    tables = [each for each in whole.values() if isinstance(each, dict)]
    if any("action" in each for each in tables):
        return "strategies"
    if any("base" in each for each in tables):
        return "ships"
    if path.suffix.lower() == ".json" and not _has_our_words(whole, system):
        raise InputError(
            "it seems to be from another game or program. Allowed: ships, house rules, "
            f"strategies, an expert, a backup, or {EXPORTS}."
        )
    return "rules"


def sort(system: str, name: str, content: str) -> dict[str, Any]:
    """`content` is in base 64. The page then has the file checked, along with the rest of its setup."""
    path = Path(safe_name(name))
    with among({path.name: base64.b64decode(content)}), place(path.name):
        kind = _kind(path, system_named(system))
        data = read_bytes(path, experts.MOST_BYTES if kind == "trained" else MOST_BYTES)
        if kind == "trained":
            experts.read_expert(path, kind, system_named(system))
        if not (text := content if kind == "workbook" else decode(data, path)).strip():
            raise InputError("it is empty.")
        return {"name": path.name, "kind": kind, "text": text}


def character(system: str, name: str, content: str) -> dict[str, Any]:
    """From a sheet that is dropped on a crew list. The notices say what was taken."""
    path, rules = Path(safe_name(name)), system_named(system)
    with among({path.name: base64.b64decode(content)}), place(path.name):
        try:
            data = read_tables(path)
        except UnknownFormat:
            raise UnknownFormat(EXPORTS) from None
        found, notes = as_character(data, rules, name_from(path))
    for note in notes:
        announce(capital(note))
    spec = crew_field(rules)
    assert spec
    return {"character": as_typed(spec.character(found))}
