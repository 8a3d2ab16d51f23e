"""Finding the tables of ships in a file: its layout, its sheet, and which rows are headers."""

import contextlib
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from sim.errors import InputError, fold, show
from sim.scenario.settings.fields import fields_of
from sim.system import System, other_systems
from weathergage._files.cells import NUMBER, Grid, Merged, tidy
from weathergage._files.grids import MARKDOWN, Header, grid_of, read_sheets
from weathergage._files.headings import is_whole, meaning, with_names
from weathergage._files.layouts.blocks import stat_blocks
from weathergage._files.layouts.columns import fields_down, turned
from weathergage._files.layouts.tables import Tables
from weathergage._files.text import announce

_MOST_NAMED = 8  # headings, in a message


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
        each in words or each in system.ships or bool(NUMBER.fullmatch(each)) for each in texts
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
    if not tops:
        best = max(range(len(_top(grid))), key=lambda at: _merit(grid[at], system))
        if valued[best] and "name" not in _keys(grid[best], system):
            raise _no_header([grid], system)  # it is a ship that has a field's name
        tops = [best]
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
    tables = [each for each in pairwise([*tops, len(grid)]) if _merit(grid[each[0]], system)]
    whole = [
        each
        for each in tables
        for keys in [_keys(grid[each[0]], system)]
        if "name" in keys and is_whole(keys, system)
    ] or [max(tables, key=lambda each: _merit(grid[each[0]], system))]
    for top in sorted(set(tops) - {top for top, _ in whole}):
        announce(
            f"{where}: the table at row {top + 1} does not describe whole ships, and is not used."
        )
    return whole


def _has_ships_in_rows(grid: Grid, system: System) -> bool:
    """A blank first cell stands for `name` only in a row that has no values."""
    headers = (["-", *row] if _values(row, system) else row for row in _top(grid))
    return any("name" in (keys := _keys(row, system)) and is_whole(keys, system) for row in headers)


def _has_ships_in_columns(grid: Grid, system: System) -> bool:
    if _has_ships_in_rows(grid, system):
        return False
    across = (len(_keys(row, system)) for row in _top(grid) if not _values(row, system))
    return fields_down(grid, system) > max([1, *across])


def merit_of(grid: Grid, system: System) -> int:
    """How many fields it names, in either layout."""
    down = fields_down(grid, system) if _has_ships_in_columns(grid, system) else 0
    return max(_best(grid, system), down)


def _no_header(grids: Sequence[Grid], system: System) -> InputError:
    for other in other_systems(system):
        if any(merit_of(grid, other) > merit_of(grid, system) for grid in grids):
            return InputError(
                f"its columns belong to the {other.name} system. Use --system {other.name}."
            )
    known = f"a name column, and some of: base, {', '.join(fields_of(system.ship))}"
    for number, row in enumerate(grids[0] if grids else [], 1):
        headings = [tidy(cell) for cell in row if tidy(cell)]
        if headings[1:] and not _values(row, system):
            named = ", ".join(map(show, headings[:_MOST_NAMED]))
            return InputError(
                f"row {number} has the headings {named}, which are not those of a ship. Allowed: {known}."
            )
    return InputError(f"no row is a header, and no line has a ship's stats. A table needs {known}.")


def _sheet_of_ships(grids: dict[str, Grid], system: System) -> tuple[str, Grid]:
    found = {title: grid for title, grid in grids.items() if merit_of(grid, system)}
    # A sheet of notes may list the fields too, so columns count only where no sheet has rows.
    in_rows = {title: grid for title, grid in found.items() if _has_ships_in_rows(grid, system)}
    named = {title: grid for title, grid in found.items() if fold(title) in ("ships", system.name)}
    upright = {t: grid for t, grid in found.items() if not _has_ships_in_columns(grid, system)}
    found = named or (upright if in_rows else found)
    if len(found) > 1:
        raise InputError(
            f"the sheets {', '.join(map(repr, found))} all hold ships. Name the one to use 'ships'."
        )
    if not found:
        raise _no_header(list(grids.values()), system)
    return next(iter(found.items()))


def _in_columns(grid: Grid, system: System, title: str = "") -> Tables | None:
    found = turned(grid, system, title) if _has_ships_in_columns(grid, system) else None
    return found if found and found.spans else None


def _tell_of_blocks(text: str, grid: Grid, path: Path, system: System) -> None:
    """A rulebook may describe the ships of its table again."""
    outside = ("" if row else line for line, row in zip(text.split("\n"), grid, strict=False))
    with contextlib.suppress(InputError):
        blocks = stat_blocks("\n".join(outside), system)[0]
        for top, _ in blocks.spans:
            if is_whole(_keys(blocks.grid[top], system), system):
                name, where = blocks.grid[top + 1][0], blocks.row(top)
                announce(f"{path}: {where} ({name}) is not read, as the file has a table of ships.")


def _as_text(grid: Grid) -> str:
    """Stat lines may be typed into cells, and a stat block down two columns."""
    rows = (
        [tidy(cell) for cell in row if tidy(cell) and not isinstance(cell, Merged)] for row in grid
    )
    return "\n".join((": " if len(cells) == 2 else ", ").join(cells) for cells in rows)


def _has_whole_blocks(text: str, system: System) -> bool:
    with contextlib.suppress(InputError):
        blocks = stat_blocks(text, system)[0]
        return any(is_whole(_keys(blocks.grid[top], system), system) for top, _ in blocks.spans)
    return False


def _in_blocks(text: str, path: Path, system: System) -> Tables | None:
    blocks, notes = stat_blocks(text, system)
    for note in notes if blocks.spans else ():
        announce(f"{path}: {note}")
    for other in () if blocks.spans else other_systems(system):
        if _has_whole_blocks(text, other):
            raise InputError(
                f"its stats belong to the {other.name} system. Use --system {other.name}."
            )
    return blocks if blocks.spans else None


def _is_a_table(grid: Grid, system: System) -> bool:
    return _has_ships_in_rows(grid, system) or bool(_in_columns(grid, system))


def tables_in(path: Path, system: System) -> Tables:
    """A table with a ship to a row comes before any other layout."""
    if isinstance(content := read_sheets(path), str):
        text, merit = content, lambda grid: merit_of(grid, system)
        try:
            grid, unclosed = grid_of(text, path, merit, strict=True), None
        except InputError as error:  # a quote, which matters only if this is no stat block
            grid, unclosed = grid_of(text, path, merit, strict=False), error
        if not _is_a_table(grid, system):
            is_cells = path.suffix.lower() == ".csv" and re.search(
                r'(?m)^"|[,;]$|\w[,;]\+?\d', text
            )
            if blocks := _in_blocks(_as_text(grid) if is_cells else text, path, system):
                return blocks
        elif path.suffix.lower() in MARKDOWN:
            _tell_of_blocks(text, grid, path, system)
        if unclosed:
            raise unclosed
        content = {"": grid}
    elif not any(_is_a_table(grid, system) for grid in content.values()):
        # With a ship on each sheet, a line's number counts on through them all.
        text = "\n\n".join(map(_as_text, content.values()))
        if blocks := _in_blocks(text, path, system):
            return blocks
    title, grid = _sheet_of_ships(content, system)
    return _in_columns(grid, system, title) or Tables(grid, _tables(grid, system, str(path)), title)
