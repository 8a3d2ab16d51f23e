"""Reading a table of ships: which rows are ships, and which sum them up."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sim.errors import InputError, fold, place, show
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import fields_of
from sim.system import System
from weathergage._files.aboard import lists_characters
from weathergage._files.cells import NUMBER, Grid, Merged, MergedAcross, Unusable, read_cell, tidy
from weathergage._files.entries import Entry
from weathergage._files.grids import MARKDOWN, delimiter_of
from weathergage._files.headings import columns_of, late_field, meaning, with_names
from weathergage._files.layouts.finding import merit_of, tables_in
from weathergage._files.layouts.tables import Tables
from weathergage._files.text import Notice, announce, checked_name, decode, read_bytes

_TOTALS = ("total", "totals", "subtotal", "grand_total", "sum")
_MEANS = ("average", "averages", "avg", "mean")


class _Row(NamedTuple):
    where: str
    name: str
    cells: dict[str, tuple[str, str]]  # by key: the column, and its text
    at: int  # in the grid
    notes: str
    folder: Path  # of its file


class Costs(NamedTuple):
    """Where one table of ships has its costs."""

    top: int
    cost: int | None  # the column, if it has one
    names: dict[int, str | None]  # by row; None for one that sums up the others


class Sheet(NamedTuple):
    title: str  # empty, unless it is in a workbook
    grid: Grid
    delimiter: str
    tables: list[Costs]


def _header(tables: Tables, top: int, end: int, system: System) -> list[str]:
    """A heading that is merged over several columns heads only those with values of their own."""
    grid = tables.grid
    header = with_names(grid[top], system)
    for index, cell in enumerate(header):
        if isinstance(cell, Unusable):
            raise InputError(f"{tables.cell(top, index)}: {cell.why}")
        below = (each for row in grid[top + 1 : end] for each in row[index : index + 1])
        if _across(cell) and all(_across(each) or not tidy(each) for each in below):
            header[index] = "notes"
    return header


def _across(cell: str) -> bool:
    return isinstance(cell, MergedAcross)


def _rows(tables: Tables, span: tuple[int, int], system: System, path: object) -> list[_Row]:
    (top, end), grid, found = span, tables.grid, []
    folder = path.parent if isinstance(path, Path) else Path()
    header = _header(tables, top, end, system)
    keys, notes = columns_of(header, system, tables, top)
    if "name" not in keys.values():
        raise InputError(
            f"row {top + 1} is the header, and has no name column. Put Name over the ships' names."
        )
    for index, heading in enumerate(header):
        if (key := late_field(heading, system)) and key not in keys.values():
            below = (row[index : index + 1] for row in grid[top + 1 : end] if row != grid[top])
            own = [each for row in below for each in row if not _across(each)]
            column = f"{tables.column(top, index)} ({show(tidy(heading))})"
            if key == CHARACTERS:
                if any(map(lists_characters, own)) or {*map(fold, own)} <= {"none", ""}:
                    keys[index] = key
                    notes.pop(index, None)
                else:
                    notes[index] = (
                        f"{column} is not used, as it has no list or sheet of characters."
                    )
                continue
            try:
                for cell in own:
                    read_cell(key, fields_of(system.ship)[key], cell)
            except InputError as error:
                notes[index] = f"{column} is not used, as {error}"
            else:
                keys[index], notes[index] = key, f"{column} is read as the ship's {key}."
    for index, note in notes.items():
        if any(tidy(cell) for row in grid[top + 1 : end] for cell in row[index : index + 1]):
            announce(f"{path}: {note}")
    of_notes = [n for n, each in enumerate(header) if meaning(each, system).key == "notes"]
    for at, row in enumerate(grid[top + 1 : end], top + 1):
        where = tables.row(at)
        cells = {
            key: (f"{tables.cell(at, index)} ({tidy(header[index])})", row[index])
            for index, key in keys.items()
            if index < len(row) and tidy(row[index])
        }
        if all(isinstance(text, Merged) for _, text in cells.values()) or row == grid[top]:
            continue
        column, name = cells.pop("name", (where, ""))
        if isinstance(name, Unusable):
            raise InputError(f"{column}: {name.why}")
        if name.lstrip().startswith("#") and not cells:
            continue
        if name and cells and all(_across(text) and text == name for _, text in cells.values()):
            announce(f"{path}: {where} ({tidy(name)}) spans the table, and is not read as a ship.")
            continue
        with place(where):
            if beyond := [cell for cell in row[len(header) :] if tidy(cell)]:
                if not tables.title:
                    raise InputError(
                        f"{show(beyond[0])} lies past the last heading. A cell that holds the separator needs quotes."
                    )
                announce(
                    f"{path}: {where}: {show(beyond[0])} lies past the last heading, and is not used."
                )
            if not name:
                raise InputError("it has values, but no name.")
            said = (each for n in of_notes for each in row[n : n + 1] if not _across(each))
            found.append(_Row(where, checked_name(tidy(name)), cells, at, " ".join(said), folder))
    return found


def _entry(row: _Row, system: System) -> Entry:
    entry = Entry(row.where, row.name, folder=row.folder)
    entry.put("notes", row.notes, system)
    for key, (column, text) in row.cells.items():
        with place(column):
            if isinstance(text, Unusable):
                raise InputError(text.why)
            entry.put(key, text, system)
    return entry


def _adds_up(row: _Row, others: Sequence[_Row], mean: bool) -> bool:
    """Is each of its numbers the sum, or the rounded mean, of that column of the others?"""

    def numbers(each: _Row) -> dict[str, float]:
        texts = {key: tidy(text).replace("\u2212", "-") for key, (_, text) in each.cells.items()}
        return {k: float(t.replace(",", ".")) for k, t in texts.items() if NUMBER.fullmatch(t)}

    theirs, own = list(map(numbers, others)), numbers(row)
    columns = {key: [each[key] for each in theirs if key in each] for key in own}
    return bool(own) and all(
        column and abs(own[key] - sum(column) / (len(column) if mean else 1)) <= 0.5
        for key, column in columns.items()
    )


def _sums_up(rows: Sequence[_Row], at: int, system: System) -> bool:
    """Average is also a rung of Fate's ladder, and so a likely name for a ship."""

    def word(row: _Row) -> str:
        return "" if "base" in row.cells else fold(row.name).rstrip(":.")

    row, mean = rows[at], word(rows[at]) in _MEANS
    if not mean and word(row) not in _TOTALS:
        return False
    try:
        whole = not _entry(row, system).lacking(system)
    except InputError:
        whole = False
    ships = [n for n, each in enumerate(rows) if word(each) not in _TOTALS + _MEANS]
    since = max((n for n in range(at) if n not in ships), default=-1)
    above, latest, others = (
        [rows[n] for n in ships if low < n < high]
        for low, high in ((-1, at), (since, at), (-1, len(rows)))
    )
    if not mean:
        if not whole or any(_adds_up(row, each, mean) for each in (above, latest, others)):
            return True
    elif not whole:
        return len(above) == len(others) or _adds_up(row, others, mean)
    elif len(above) < 2 or not _adds_up(row, above, mean):
        return False
    elif since >= 0:
        return True
    raise InputError(
        f"{row.where}: {row.name!r} may be a ship, or a row that sums up the others. "
        "If it is a ship, give it a base or another name; if not, remove the row."
    )


def from_tables(tables: Tables, system: System, path: object) -> Iterator[Entry]:
    """`path` names their source in a note."""
    rows = [row for span in tables.spans for row in _rows(tables, span, system, path)]
    for at, row in enumerate(rows):
        if _sums_up(rows, at, system):
            announce(
                f"{path}: {row.where} ({row.name}) sums up the others, and is not read as a ship."
            )
        else:
            yield _entry(row, system)


def costs_in(path: Path, system: System) -> Sheet | None:
    """For a file that has been read, so that its notes have been given. None unless its ships are rows."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)
        if (found := tables_in(path, system)).moved:
            return None
        title, grid, spans = found.title, found.grid, found.spans
        own = [_rows(found, span, system, path) for span in spans]
    rows = [row for each in own for row in each]
    names = {row.at: None if _sums_up(rows, n, system) else row.name for n, row in enumerate(rows)}
    tables = []
    for (top, end), each in zip(spans, own, strict=True):
        keys = columns_of(_header(found, top, end, system), system, found, top)[0]
        cost = next((column for column, key in keys.items() if key == "cost"), None)
        tables.append(Costs(top, cost, {row.at: names[row.at] for row in each}))
    if title or path.suffix.lower() in MARKDOWN:
        return Sheet(title, grid, ",", tables)
    delimiter = delimiter_of(decode(read_bytes(path)), lambda each: merit_of(each, system))
    return Sheet(title, grid, ";" if delimiter == ";" else ",", tables)
