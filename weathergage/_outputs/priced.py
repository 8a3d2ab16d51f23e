"""A user's ships written again, as they were but for their costs."""

import csv
import io
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from analysis.present.blocks import Table
from analysis.present.render import as_csv, as_markdown, csv_file, inert, toml_text
from analysis.questions.price.command import PRICE
from analysis.questions.price.result import PriceResult
from analysis.questions.price.view import sheet_of
from sim.errors import fold
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import plain
from sim.system import System, system_named
from weathergage._files import character_sheets
from weathergage._files.aboard import read_characters
from weathergage._files.cells import Grid
from weathergage._files.grids import MARKDOWN, Header
from weathergage._files.sheets import Sheet, costs_in
from weathergage._files.ships import SHEETS, named_in
from weathergage._files.text import Source, announce, decode, path_of, read_bytes, read_tables

_HEADING = "Cost"
_PIPE = re.compile(r"(?<!\\)\|(?![^\[]*\]\])")  # but for one in a wiki link


def is_a_sheet(form: str, source: Source | None) -> bool:
    """As Markdown, a result is the user's table only if that was Markdown too."""
    own = not isinstance(source, Mapping | None) and path_of(source).suffix.lower() in MARKDOWN
    return form in ("csv", "tsv", "xlsx", "toml") or (form == "md" and own)


def _cells(sheet: Sheet, prices: Mapping[str, int]) -> dict[tuple[int, int], Any]:
    """What to write, by row and column. A row that sums up the old costs loses its sum."""
    found: dict[tuple[int, int], Any] = {}
    for table in sheet.tables:
        column = table.cost
        if column is None:
            column = max(len(sheet.grid[at]) for at in (table.top, *table.names))
            found[table.top, column] = _HEADING
        for at, name in table.names.items():
            if name is None or fold(name) in prices:
                found[at, column] = None if name is None else prices[fold(name)]
    return found


def _filled(grid: Grid, cells: Mapping[tuple[int, int], Any]) -> list[list[Any]]:
    rows: list[list[Any]] = [list(row) for row in grid]
    for (row, column), value in cells.items():
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = "" if value is None else value
    return rows


def _is_number(cell: Any) -> bool:
    return bool(re.fullmatch(r"[+-]?\d+", str(cell)))


def _as_text(rows: list[list[Any]], delimiter: str) -> bytes:
    out = io.StringIO()
    kept = ([each if _is_number(each) else inert(each) for each in row] for row in rows)
    csv.writer(out, delimiter=delimiter, lineterminator="\n").writerows(kept)
    return csv_file(out.getvalue())


def _as_markdown(text: str, sheet: Sheet, cells: Mapping[tuple[int, int], Any]) -> bytes:
    lines, more = text.split("\n"), dict(cells)
    more |= {(r + 1, c): "---" for r, c in cells if isinstance(sheet.grid[r], Header)}
    for (row, column), value in more.items():
        lead = re.match(r"[> \t]*\|?", lines[row])
        assert lead
        parts = _PIPE.split(re.sub(r"(?<!\\)\|\s*$", "", lines[row][lead.end() :]))
        parts += [" "] * (column + 1 - len(parts))
        parts[column] = f" {'' if value is None else value} "
        lines[row] = f"{lead[0]}{'|'.join(parts)}|"
    return "\n".join(lines).encode()


def _as_workbook(path: Path, sheet: Sheet, cells: Mapping[tuple[int, int], Any]) -> bytes:
    import openpyxl

    out = io.BytesIO()
    if sheet.title:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions that it does not know
            book, typed = (openpyxl.load_workbook(path, data_only=each) for each in (True, False))
        # A formula that is saved from here has no value, until a spreadsheet program opens it.
        if any(cell.data_type == "f" for each in typed for row in each.rows for cell in row):
            announce(f"the copy of {path} has the values of its formulas, and not the formulas.")
        page = book[sheet.title]
        for (row, column), value in cells.items():
            at = page.cell(row + 1, column + 1).coordinate
            for merged in [each for each in page.merged_cells.ranges if at in each]:
                page.unmerge_cells(merged.coord)
            page[at] = value
    else:
        book = openpyxl.Workbook()
        for line in _filled(sheet.grid, cells):
            book.active.append([int(each) if _is_number(each) else each for each in line])
    for cell in (cell for page in book for row in page.rows for cell in row):
        if cell.data_type == "f":
            cell.data_type = "s"  # or a name that begins with = would be a formula
    book.save(out)
    return out.getvalue()


def _as_toml(source: Source | None, data: PriceResult, system: System) -> bytes:
    prices = {fold(name): each for name, each in data["prices"].items()}
    if source is None or character_sheets.is_sheet(own := read_tables(source, system)):
        tables = {each.pop("name"): each for each in sheet_of(data)}
    else:
        folder = Path() if isinstance(source, Mapping) else path_of(source).parent
        tables = {
            name: {
                # The copy may go to another folder, from which a sheet's path would lead nowhere.
                k: plain(read_characters(v, system, folder)) if fold(k) == CHARACTERS else v
                for k, v in table.items()
                if v is not None and (fold(k) != "cost" or fold(name) not in prices)
            }
            | ({"cost": prices[fold(name)]} if fold(name) in prices else {})
            for name, table in named_in(own)
        }
    return toml_text(tables, system.name, "--ships").encode()


def priced(source: Source | None, data: PriceResult, form: str) -> bytes:
    """Where there is no such file to copy, with a row for each ship, the roster is written afresh."""
    system = system_named(data["system"])
    path = None if isinstance(source, Mapping | None) else path_of(source)
    is_sheet = path is not None and path.suffix.lower() in SHEETS
    if form == "toml":
        return _as_toml(None if is_sheet or (path and not path.is_file()) else source, data, system)
    if own := path and is_sheet and path.is_file() and costs_in(path, system):
        sheet = own
        cells = _cells(sheet, {fold(name): each for name, each in data["prices"].items()})
    else:
        rows = PRICE.kinds[0].rows(data)
        sheet, cells = Sheet("", list(csv.reader(io.StringIO(as_csv(rows)))), ",", []), {}
    if form == "xlsx":
        return _as_workbook(path or Path(), sheet, cells)
    if form == "md" and path and own:
        return _as_markdown(decode(read_bytes(path)), sheet, cells)
    if form == "md":
        return as_markdown([Table("ships", "Ships", sheet.grid[0], sheet.grid[1:])]).encode()
    return _as_text(_filled(sheet.grid, cells), "\t" if form == "tsv" else sheet.delimiter)
