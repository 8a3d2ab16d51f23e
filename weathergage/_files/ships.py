"""A user's ships, from TOML or from a spreadsheet."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from sim.errors import InputError, fold, nearest, place, show
from sim.spec.fields import BaseShip, fields_of
from sim.spec.scenario import missing
from sim.system import System, other_systems
from weathergage._files.cells import read_cell, tidy
from weathergage._files.grids import Grid, Uncomputed, read_grids
from weathergage._files.text import Source, announce, checked_name, path_of, read_toml, source_name

MOST_SHIPS = 500
_SHEETS = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
_HEADINGS = {
    "ship": "name",
    "ship_name": "name",
    "based_on": "base",
    "points": "cost",
    "price": "cost",
}
_SUMMARIES = ("total", "totals", "subtotal", "grand_total", "sum", "average")
_NOTES = re.compile(r"(^|_)(notes?|comments?|remarks?|description)(_|$)")


@dataclass
class Entry:
    where: str
    name: str
    base: str = ""
    values: dict[str, Any] = field(default_factory=dict)


def _key(heading: str, system: System) -> str | None:
    """The field that a heading means, or "name", "base" or "notes"; None if it is unknown."""
    known = (
        {key: key for key in ("name", "base", *fields_of(system.ship))}
        | _HEADINGS
        | dict(system.aliases)
    )
    squeezed = {key.replace("_", ""): meant for key, meant in known.items()}
    bare = fold(re.sub(r"\(.*\)|\[.*\]|[:?*#]", " ", tidy(heading)))
    return squeezed.get(bare.replace("_", ""), "notes" if _NOTES.search(bare) else None)


def _unknown(heading: str, system: System) -> InputError:
    return missing("field", heading, system, lambda each: [*fields_of(each.ship), "base", "notes"])


def _put(entry: Entry, key: str, value: Any, system: System) -> None:
    if key == "base":
        entry.base = tidy(str(value))
    elif (
        key != "notes" and (read := read_cell(key, fields_of(system.ship)[key], value)) is not None
    ):
        entry.values[fields_of(system.ship)[key].attribute] = read


def _from_toml(source: Source, system: System) -> Iterator[Entry]:
    for name, table in read_toml(source, system).items():
        if not isinstance(table, Mapping):
            raise InputError(
                f"{name} = {show(table)} is not a ship. Give each ship a table of its own: [brig]."
            )
        entry = Entry(f"[{name}]", checked_name(name))
        seen: dict[str | None, str] = {}
        with place(entry.where):
            for heading, value in table.items():
                if (key := _key(str(heading), system)) in (None, "name"):
                    raise _unknown(str(heading), system)
                if seen.setdefault(key, heading) != heading and key != "notes":
                    raise InputError(f"{seen[key]!r} and {heading!r} both give {key}.")
                _put(entry, str(key), value, system)
        yield entry


def _header(grid: Grid, system: System) -> tuple[int, int]:
    """How many headings we know in the row that looks most like the header, and its index."""
    rows = [
        {_key(cell, system) for cell in row[:250] if cell} - {None, "notes"} for row in grid[:100]
    ]
    merits = [len(keys) + ("name" in keys) if keys - {"name"} else 0 for keys in rows]
    return (max(merits), merits.index(max(merits))) if any(merits) else (0, 0)


def _letter(column: int) -> str:
    return (_letter(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


def _columns(grid: Grid, top: int, system: System, where: str) -> dict[int, str]:
    keys: dict[int, str] = {}
    theirs = [key for other in other_systems(system) for key in fields_of(other.ship)]
    for index, heading in enumerate(grid[top]):
        key = _key(heading, system)
        with place(f"row {top + 1}, column {_letter(index)}"):
            if key is None and (
                fold(heading) in theirs
                or nearest(heading, ["name", "base", *fields_of(system.ship), *system.aliases], 0.7)
            ):
                raise _unknown(tidy(heading), system)
            if key in keys.values():
                raise InputError(f"{show(heading)} gives {key} for the second time.")
        if key is None and any(
            tidy(cell) for row in grid[top + 1 :] for cell in row[index : index + 1]
        ):
            announce(
                f"{where}: column {_letter(index)} ({show(tidy(heading))}) is no field of a ship, and is not used."
            )
        if key not in (None, "notes"):
            keys[index] = str(key)
    if "name" not in keys.values():
        raise InputError(f"row {top + 1} is the header, and has no name column.")
    return keys


def _from_sheet(path: Path, system: System) -> Iterator[Entry]:
    grids = read_grids(path, lambda grid: _header(grid, system)[0])
    found = {title: grid for title, grid in grids.items() if _header(grid, system)[0]}
    found = {
        title: grid for title, grid in found.items() if fold(title) in ("ships", system.name)
    } or found
    if len(found) > 1:
        raise InputError(
            f"the sheets {', '.join(map(repr, found))} all hold ships. Name the one to use 'ships'."
        )
    if not found:
        for other in other_systems(system):
            if any(_header(grid, other)[0] for grid in grids.values()):
                raise InputError(
                    f"its columns belong to the {other.name} system. Use --system {other.name}."
                )
        raise InputError(
            f"no row is a header. It needs a name column, and some of: base, {', '.join(fields_of(system.ship))}."
        )
    ((title, grid),) = found.items()
    top = _header(grid, system)[1]
    keys = _columns(grid, top, system, str(path))
    for number, row in enumerate(grid[top + 1 :], top + 2):
        cells = {
            key: (index, row[index])
            for index, key in keys.items()
            if index < len(row) and tidy(row[index])
        }
        comment = list(cells) == ["name"] and cells["name"][1].lstrip().startswith("#")
        if not cells or comment or row == grid[top]:
            continue
        where = f"sheet {title!r}, " * bool(title) + f"row {number}"
        with place(where):
            if beyond := [cell for cell in row[len(grid[top]) :] if tidy(cell)]:
                if not title:
                    raise InputError(
                        f"{show(beyond[0])} lies past the last heading. A cell that holds the separator needs quotes."
                    )
                announce(
                    f"{path}: {where}: {show(beyond[0])} lies past the last heading, and is not used."
                )
            if "name" not in cells:
                raise InputError("it has values, but no name.")
            entry = Entry(where, checked_name(tidy(cells.pop("name")[1])))
        if fold(entry.name).rstrip(":") in _SUMMARIES:
            announce(
                f"{path}: {where} ({entry.name}) sums up the others, and is not read as a ship."
            )
            continue
        for key, (index, cell) in cells.items():
            with place(f"{where}, column {_letter(index)} ({tidy(grid[top][index])})"):
                if isinstance(cell, Uncomputed):
                    raise InputError(
                        f"the formula {show(str(cell))} has no saved value. Open the workbook and save it again."
                    )
                _put(entry, key, cell, system)
        yield entry


def _build(
    entry: Entry, entries: Mapping[str, Entry], system: System, above: tuple[str, ...] = ()
) -> BaseShip:
    key, base = fold(entry.name), fold(entry.base)
    if base in entries and base != key:
        if base in above:
            raise InputError(f"{entry.where}: base = {entry.base!r} goes round in a circle.")
        parent: BaseShip | None = _build(entries[base], entries, system, (*above, key))
    else:
        parent = system.ships.get(base)
    with place(entry.where if entry.where.startswith("[") else f"{entry.where} ({entry.name})"):
        if parent:
            return replace(parent, name=entry.name, **entry.values)
        if base:
            raise missing(
                "base",
                entry.base,
                system,
                lambda each: each.ships,
                *(each.name for each in entries.values()),
            )
        if lacking := [
            k
            for k, spec in fields_of(system.ship).items()
            if spec.required and spec.attribute not in entry.values
        ]:
            raise InputError(
                f"it has no {', '.join(lacking)}. Give them, or a base such as sloop to take them from."
            )
        return system.ship(name=entry.name, **entry.values)


def read_ships(source: Source, system: System) -> list[BaseShip]:
    where = source_name(source, "ships")
    with place(where):
        is_sheet = not isinstance(source, Mapping) and path_of(source).suffix.lower() in _SHEETS
        entries: dict[str, Entry] = {}
        for entry in (
            _from_sheet(path_of(source), system) if is_sheet else _from_toml(source, system)
        ):
            if (first := entries.setdefault(fold(entry.name), entry)) is not entry:
                raise InputError(
                    f"{entry.where}: the name {entry.name!r} is used already, at {first.where}."
                )
            if len(entries) > MOST_SHIPS:
                raise InputError(f"it has more than {MOST_SHIPS} ships, which is the limit.")
        if not entries:
            raise InputError("it has no ships.")
        ships = [_build(entry, entries, system) for entry in entries.values()]
    for key in entries:
        if key in system.ships:
            announce(f"{where}: its {entries[key].name} replaces the built-in one.")
    return ships
