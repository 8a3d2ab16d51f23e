"""CSV, TSV and XLSX files as grids of text, however they were saved."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sim.errors import InputError
from weathergage._files.text import decode, read_bytes

MOST_ROWS, MOST_COLUMNS = 5000, 200
MOST_UNZIPPED = 50 << 20
Grid = list[list[str]]


class Uncomputed(str):
    """A formula that the workbook holds no value for."""


def read_grids(path: Path, merit: Callable[[Grid], int]) -> dict[str, Grid]:
    """Each sheet by name. For text, `merit` says how well a delimiter splits the header."""
    data = read_bytes(path)
    if data.startswith(b"PK\x03\x04"):
        return _workbook(data)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            "it is an old or password-protected Excel file. Save it as .xlsx or .csv, with no password."
        )
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        raise InputError(
            "it is not an Excel workbook, despite its name. Save it again as .xlsx or .csv."
        )
    text = decode(data)
    if (lines := len(re.findall(r"(?m)^[^\n]*\w", text))) > MOST_ROWS:
        raise InputError(f"it has {lines:,} rows. The limit is {MOST_ROWS:,}.")
    best = max(",;\t|", key=lambda delimiter: merit(_split(text, delimiter, strict=False)))
    return {"": _split(text, best, strict=True)}


def _split(text: str, delimiter: str, strict: bool) -> Grid:
    # The extra line ends up inside the last cell exactly when a quote was never closed.
    rows: Grid = []
    try:
        rows.extend(
            csv.reader(
                io.StringIO(text + "\n\x1f"),
                delimiter=delimiter,
                skipinitialspace=delimiter != "\t",
            )
        )
    except csv.Error:
        rows.append([])
    if strict and rows[-1] != ["\x1f"]:
        raise InputError(
            f'row {len(rows)} opens a quote (") that is never closed, or has a cell too long to read.'
        )
    return rows[:-1]


def _workbook(data: bytes) -> dict[str, Grid]:
    import openpyxl

    try:
        if (
            size := sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist())
        ) > MOST_UNZIPPED:
            raise InputError(f"it unpacks to {size:,} bytes. The limit is {MOST_UNZIPPED:,}.")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which we do not read
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=each)
                for each in (True, False)
            )
            return {
                sheet.title: _sheet(sheet, formulas[sheet.title])
                for sheet in values.worksheets
                if sheet.sheet_state == "visible"
            }
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(
            "it is damaged, or not an .xlsx workbook. Save it again as .xlsx or .csv."
        ) from None


def _sheet(values: Any, formulas: Any) -> Grid:
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs write the wrong ones
    grid: Grid = []
    for number, (row, written) in enumerate(
        zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=False), 1
    ):
        cells = [_text(cell, formula) for cell, formula in zip(row, written, strict=False)]
        if any(cells[MOST_COLUMNS:]) or (number > MOST_ROWS and any(cells)):
            raise InputError(
                f"the sheet {values.title!r} is past the limit of {MOST_ROWS:,} rows and {MOST_COLUMNS} columns."
            )
        if number <= MOST_ROWS:
            grid.append(cells[:MOST_COLUMNS])
    return grid


def _text(cell: Any, formula: Any) -> str:
    if cell.value is None:
        # A formula whose value is empty text is stored with the type "str".
        return "" if formula is None or cell.data_type == "str" else Uncomputed(formula)
    return f"{cell.value:.12g}" if isinstance(cell.value, float) else str(cell.value)
