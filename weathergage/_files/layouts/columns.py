"""Tables with a ship in each column, and a field in each row."""

from collections.abc import Iterator

from sim.errors import InputError, fold
from sim.system import System
from weathergage._files.cells import Grid, MergedAcross, tidy
from weathergage._files.grids import Header
from weathergage._files.headings import OF_NAMES, meaning
from weathergage._files.layouts.tables import Placed, Tables, letter

_CORNERS = (*OF_NAMES, "stat", "stats", "skill", "skills", "field", "attribute", "trait", "ships")
_NO_NAMES = ("value", "rating", "rank", "score")  # such a table is one ship's stat block
_REMARKS = ("note", "notes", "comment", "comments", "remarks")
_LEFTMOST = 3  # columns that may hold the headings


def _fields(grid: Grid, column: int, system: System) -> dict[int, str]:
    """By row, the key that its cell in this column names."""
    cells = {at: row[column] for at, row in enumerate(grid[:500]) if row[column:] and row[column]}
    keys = {at: meaning(cell, system).key for at, cell in cells.items()}
    return {at: key for at, key in keys.items() if key and key != "notes"}


def _headings(grid: Grid, system: System) -> tuple[int, dict[int, str]]:
    """The column that names most fields, and those."""
    found = [(column, _fields(grid, column, system)) for column in range(_LEFTMOST)]
    return max(found, key=lambda each: len({*each[1].values()}))


def fields_down(grid: Grid, system: System) -> int:
    """How many fields head rows that have values."""
    column, fields = _headings(grid, system)
    return len({key for at, key in fields.items() if _values(grid[at], column)})


def _values(row: list[str], column: int) -> set[int]:
    return {at for at, cell in enumerate(row) if at > column and tidy(cell)}


def _tables(grid: Grid, fields: dict[int, str]) -> Iterator[list[int]]:
    """The rows of each one's fields. Another table begins at a header, or where they start over."""
    rows: list[int] = []
    for at, key in fields.items():
        between = grid[rows[-1] + 1 : at + 1] if rows else []
        again = any(fields[each] == key for each in rows)
        if any(isinstance(row, Header) for row in between) or (
            again and (between[1:] or key == "name")
        ):
            yield rows
            rows = []
        rows.append(at)
    yield rows


def _names(grid: Grid, column: int, fields: dict[int, str], since: int) -> int | None:
    """The row that has the ships' names."""
    if named := [at for at, key in fields.items() if key == "name"]:
        return named[0]
    first = min(fields)
    above = [
        at
        for at in range(since, first)
        if _values(grid[at], column) >= _values(grid[first], column) > set()
        and not any(isinstance(cell, MergedAcross) for cell in grid[at])
    ]
    marked = [at for at in above if isinstance(grid[at], Header)][-1:]
    rows = marked or [at for at in above if fold(tidy(grid[at][column])) in _CORNERS] or above
    if rows[1:]:
        raise InputError(
            f"the ships' names may be in row {rows[0] + 1} or in row {rows[1] + 1}. "
            "Begin the one that is meant with Name."
        )
    return next((at for at in rows if fold(tidy(grid[at][column + 1])) not in _NO_NAMES), None)


def _end(grid: Grid, last: int) -> int:
    """Rows of no field may follow the last that has one, until a blank row."""
    ends = (
        at
        for at in range(last + 1, len(grid))
        if isinstance(grid[at], Header) or not any(map(tidy, grid[at]))
    )
    return next(ends, len(grid))


def turned(grid: Grid, system: System, title: str) -> Tables:
    """It has no spans if no table names its ships."""
    (column, fields), found, since = _headings(grid, system), Tables(title=title), 0
    bounds = []
    for own in _tables(grid, fields):
        names = _names(grid, column, {at: fields[at] for at in own}, since)
        if names is not None and any(fields[at] != "name" for at in own):
            bounds.append((names, min(names, own[0]), _end(grid, own[-1])))
        since = own[-1] + 1
    for number, (names, top, end) in enumerate(bounds, 1):
        end = min([end, *(later for _, later, _ in bounds[number:])])
        rows = [names, *(at for at in range(top, end) if at != names)]
        header, *ships = _turned(grid, rows, column)
        found.add([header, *(each for each in ships if fold(each[0].text) not in _REMARKS)])
    return found


def _turned(grid: Grid, rows: list[int], column: int) -> list[list[Placed]]:
    def cell(at: int, index: int) -> str:
        return grid[at][index] if index < len(grid[at]) else ""

    names, *others = rows
    header = [Placed("name", f"row {names + 1}")]
    header += [Placed(cell(at, column), f"row {at + 1}") for at in others]
    ships = [
        [
            Placed(cell(names, index), f"column {letter(index)}"),
            *(Placed(cell(at, index), f"row {at + 1}, column {letter(index)}") for at in others),
        ]
        for index in range(column + 1, max(len(grid[at]) for at in rows))
    ]
    return [header, *ships]
