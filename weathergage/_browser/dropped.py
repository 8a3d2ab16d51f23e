"""A file that a visitor drops on the page: what kind it is, and its text."""

import base64
import contextlib
import warnings
from pathlib import Path
from typing import Any

from sim.errors import InputError, place
from sim.scenario.house_rules.names import CustomNames
from sim.system import System, system_named
from weathergage._browser.setup import among, safe_name
from weathergage._files import experts
from weathergage._files.ships import SHEETS, read_ships
from weathergage._files.strategies import read_strategies
from weathergage._files.text import MOST_BYTES, decode, read_bytes, read_tables

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def _kind(path: Path, system: System) -> str:
    if path.suffix.lower() in SHEETS:
        return "workbook" if path.suffix.lower() in _WORKBOOKS else "ships"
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
    tables = [each for each in read_tables(path).values() if isinstance(each, dict)]
    if any("action" in each for each in tables):
        return "strategies"
    return "ships" if any("base" in each for each in tables) else "rules"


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
