"""A pandas DataFrame of ships, as the table that a sheet would give."""

import json
import sys
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any

from analysis.present.blocks import as_typed
from sim.errors import InputError, show
from sim.system import System
from weathergage._files.cells import MOST_COLUMNS, MOST_ROWS
from weathergage._files.headings import meaning, with_names
from weathergage._files.layouts.tables import Placed, Tables


def is_a_frame(source: object) -> bool:
    """Whoever has one has loaded pandas, so nobody else waits for that."""
    return "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)


def _text(value: Any) -> str:
    """A column of whole numbers turns to floats when it has a gap."""
    import pandas as pd

    if pd.api.types.is_list_like(value) and not isinstance(value, Mapping):
        parts = list(value)
        if any(
            isinstance(each, Mapping | PurePath) or _text(each).endswith(".json") for each in parts
        ):
            return json.dumps(parts, default=str)  # of characters
        return f"[{', '.join(map(_text, parts))}]" if parts else "none"
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    return as_typed(value) if pd.api.types.is_float(value) else str(value)


def _fields_among(labels: Iterable[object], system: System) -> int:
    return sum(bool(meaning(str(each), system).key) for each in labels)


def tables_of(frame: Any, system: System) -> Tables:
    """Places go by pandas' own labels. The names may be its index, and each ship may be a column."""
    for size, most, what in zip(
        frame.shape, (MOST_ROWS, MOST_COLUMNS), ("rows", "columns"), strict=True
    ):
        if size > most:
            raise InputError(f"it has {size:,} {what}. The limit is {most:,}.")
    if frame.index.nlevels > 1 or frame.columns.nlevels > 1:
        raise InputError("it has labels of several levels. Allowed: one, as after reset_index().")
    ship, field = "row", "column"
    if _fields_among(frame.index, system) > max(_fields_among(frame.columns, system), 1):
        frame, ship, field = frame.T, field, ship
    headings = list(map(str, frame.columns))
    has_names = any(meaning(each, system).key == "name" for each in headings)
    in_index = not has_names and any(isinstance(each, str) for each in frame.index)
    headings = ["name", *headings] if in_index else with_names(headings, system)
    if not any(meaning(each, system).key == "name" for each in headings):
        raise InputError(f"it has no {field} of names. Add one called name, or index it by name.")
    rows = [[Placed(each, f"{field} {show(each)}") for each in headings]]
    for label, *cells in frame.itertuples(name=None):
        where = f"{ship} {show(label)}"
        values = [label, *cells] if in_index else cells
        places = [where, *(f"{where}, {each.place}" for each in rows[0][1:])]
        rows.append(list(map(Placed, map(_text, values), places)))
    tables = Tables()
    tables.add(rows)
    return tables
