"""Finding the ships in a grid: which rows are headers, which are ships, and which sum them up."""

import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from sim.errors import InputError, fold, place, show
from sim.spec.fields import fields_of
from sim.system import System, other_systems
from weathergage._files.cells import Grid, Merged, MergedAcross, Unusable, read_cell, tidy
from weathergage._files.entries import Entry
from weathergage._files.grids import MARKDOWN, Header, delimiter_of, read_grids
from weathergage._files.headings import columns_of, late_field, letter, meaning, with_names
from weathergage._files.text import Notice, announce, checked_name, decode, read_bytes

_TOTALS = ("total", "totals", "subtotal", "grand_total", "sum")
_MEANS = ("average", "averages", "avg", "mean")
_NUMBER = re.compile(r"[+\-\u2212]?\d+([.,]\d+)?")


class _Row(NamedTuple):
    where: str
    name: str
    cells: dict[str, tuple[str, str]]  # by key: the column, and its text
    at: int  # in the grid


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


def _keys(row: Sequence[str], system: System) -> set[str]:
    cells = with_names(row[:250], system)
    return {key for cell in cells if cell and (key := meaning(cell, system).key)} - {"notes"}


def _merit(row: Sequence[str], system: System) -> int:
    keys = _keys(row, system)
    return len(keys) + ("name" in keys) if keys - {"name"} else 0


def _best(grid: Grid, system: System) -> int:
    return max((_merit(row, system) for row in _top(grid)), default=0)


def _top(grid: Grid) -> Grid:
    return [row for row in grid if isinstance(row, Header)] or grid[:100]


def _values(row: Sequence[str], system: System) -> int:
    """How many cells only a ship's row would have: numbers, their words, and our ships as bases."""
    words = {word for spec in fields_of(system.ship).values() for word, _ in spec.ladder}
    texts = [tidy(cell).lower() for cell in row[:250] if cell and not isinstance(cell, Merged)]
    return sum(
        each in words or each in system.ships or bool(_NUMBER.fullmatch(each)) for each in texts
    )


def _tables(grid: Grid, system: System, where: str) -> list[tuple[int, int]]:
    """Where each table of ships has its header, and where it ends."""
    if marked := [at for at, row in enumerate(grid) if isinstance(row, Header)]:
        return _marked_tables(grid, marked, system, where)
    valued = [_values(row, system) for row in grid]
    plain = [at for at, row in enumerate(grid) if not valued[at] and _merit(row, system)]
    # A blank first cell stands for `name` only in the first header.
    named = [at for at in plain if "name" in _keys(["-", *grid[at]], system)] or [
        at for at in plain if "name" in _keys(grid[at], system)
    ][:1]
    # A header with no ships under it is a title, or groups the headings below.
    tops = [
        top
        for top, end in pairwise([*named, len(grid)])
        if any(valued[top + 1 : end])
        or ("base" in _keys(grid[top], system) and any(map(any, grid[top + 1 : end])))
    ]
    tops = tops or [max(range(len(_top(grid))), key=lambda at: _merit(grid[at], system))]
    for at in range(tops[0]):
        if valued[at] and valued[tops[0]] and (over := [each for each in plain if each < at]):
            raise InputError(
                f"the header may be row {over[-1] + 1} or row {tops[0] + 1}. Give the one that is "
                "meant a name column, and no numbers."
            )
        if valued[at] > 1:
            announce(f"{where}: row {at + 1} is above the header, and is not read as a ship.")
    ends = [next((at for at in named if at > top), len(grid)) for top in tops]
    return list(zip(tops, ends, strict=True))


def _marked_tables(
    grid: Grid, tops: list[int], system: System, where: str
) -> list[tuple[int, int]]:
    """A rulebook has other tables too, such as one of prices."""
    needed = {key for key, spec in fields_of(system.ship).items() if spec.required}
    tables = [each for each in pairwise([*tops, len(grid)]) if _merit(grid[each[0]], system)]
    whole = [
        each
        for each in tables
        for keys in [_keys(grid[each[0]], system)]
        if "name" in keys and ("base" in keys or needed <= keys)
    ] or [max(tables, key=lambda each: _merit(grid[each[0]], system))]
    for top in sorted(set(tops) - {top for top, _ in whole}):
        announce(
            f"{where}: the table at row {top + 1} does not describe whole ships, and is not used."
        )
    return whole


def _header(grid: Grid, top: int, end: int, system: System) -> list[str]:
    """A heading that is merged over several columns heads only those with values of their own."""
    header = with_names(grid[top], system)
    for index, cell in enumerate(header):
        if isinstance(cell, Unusable):
            raise InputError(f"row {top + 1}, column {letter(index)}: {cell.why}")
        below = (each for row in grid[top + 1 : end] for each in row[index : index + 1])
        if _across(cell) and all(_across(each) or not tidy(each) for each in below):
            header[index] = "notes"
    return header


def _across(cell: str) -> bool:
    return isinstance(cell, MergedAcross)


def _rows(grid: Grid, span: tuple[int, int], system: System, path: Path, title: str) -> list[_Row]:
    (top, end), found = span, []
    header, sheet = _header(grid, top, end, system), f"sheet {title!r}, " * bool(title)
    keys, notes = columns_of(header, system, top + 1)
    if "name" not in keys.values():
        raise InputError(
            f"row {top + 1} is the header, and has no name column. Each ship needs a row, and each field a column."
        )
    for index, heading in enumerate(header):
        if (key := late_field(heading, system)) and key not in keys.values():
            below = (row[index : index + 1] for row in grid[top + 1 : end] if row != grid[top])
            column = f"column {letter(index)} ({show(tidy(heading))})"
            try:
                for cell in (each for row in below for each in row if not _across(each)):
                    read_cell(key, fields_of(system.ship)[key], cell)
            except InputError as error:
                notes[index] = f"{column} is not used, as {error}"
            else:
                keys[index], notes[index] = key, f"{column} is read as the ship's {key}."
    for index, note in notes.items():
        if any(tidy(cell) for row in grid[top + 1 : end] for cell in row[index : index + 1]):
            announce(f"{path}: {note}")
    for number, row in enumerate(grid[top + 1 : end], top + 2):
        where = f"{sheet}row {number}"
        cells = {
            key: (f"{where}, column {letter(index)} ({tidy(header[index])})", row[index])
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
                if not title:
                    raise InputError(
                        f"{show(beyond[0])} lies past the last heading. A cell that holds the separator needs quotes."
                    )
                announce(
                    f"{path}: {where}: {show(beyond[0])} lies past the last heading, and is not used."
                )
            if not name:
                raise InputError("it has values, but no name.")
            found.append(_Row(where, checked_name(tidy(name)), cells, number - 1))
    return found


def _entry(row: _Row, system: System) -> Entry:
    entry = Entry(row.where, row.name)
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
        return {k: float(t.replace(",", ".")) for k, t in texts.items() if _NUMBER.fullmatch(t)}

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


def _sheet_of_ships(path: Path, system: System) -> tuple[str, Grid]:
    grids = read_grids(path, lambda grid: _best(grid, system))
    found = {title: grid for title, grid in grids.items() if _best(grid, system)}
    found = {
        title: grid for title, grid in found.items() if fold(title) in ("ships", system.name)
    } or found
    if len(found) > 1:
        raise InputError(
            f"the sheets {', '.join(map(repr, found))} all hold ships. Name the one to use 'ships'."
        )
    if not found:
        for other in other_systems(system):
            if any(_best(grid, other) for grid in grids.values()):
                raise InputError(
                    f"its columns belong to the {other.name} system. Use --system {other.name}."
                )
        raise InputError(
            f"no row is a header. It needs a name column, and some of: base, {', '.join(fields_of(system.ship))}."
        )
    return next(iter(found.items()))


def from_sheet(path: Path, system: System) -> Iterator[Entry]:
    title, grid = _sheet_of_ships(path, system)
    spans = _tables(grid, system, str(path))
    rows = [row for span in spans for row in _rows(grid, span, system, path, title)]
    for at, row in enumerate(rows):
        if _sums_up(rows, at, system):
            announce(
                f"{path}: {row.where} ({row.name}) sums up the others, and is not read as a ship."
            )
        else:
            yield _entry(row, system)


def costs_in(path: Path, system: System) -> Sheet:
    """For a file that has been read, so that its notes have been given."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Notice)
        title, grid = _sheet_of_ships(path, system)
        spans = _tables(grid, system, str(path))
        own = [_rows(grid, span, system, path, title) for span in spans]
    rows = [row for each in own for row in each]
    names = {row.at: None if _sums_up(rows, n, system) else row.name for n, row in enumerate(rows)}
    tables = []
    for (top, end), each in zip(spans, own, strict=True):
        keys = columns_of(_header(grid, top, end, system), system, top + 1)[0]
        cost = next((column for column, key in keys.items() if key == "cost"), None)
        tables.append(Costs(top, cost, {row.at: names[row.at] for row in each}))
    if title or path.suffix.lower() in MARKDOWN:
        return Sheet(title, grid, ",", tables)
    delimiter = delimiter_of(decode(read_bytes(path)), lambda each: _best(each, system))
    return Sheet(title, grid, ";" if delimiter == ";" else ",", tables)
