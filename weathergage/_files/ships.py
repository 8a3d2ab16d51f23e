"""A user's ships, from TOML, JSON or a table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sim.errors import InputError, fold, place, show
from sim.scenario.settings.fields import BaseShip, fields_of, plain
from sim.scenario.settings.keys import missing
from sim.system import System
from weathergage._files.aboard import name_from
from weathergage._files.character_sheets import EXPORTS, as_ship, is_sheet
from weathergage._files.entries import Entry
from weathergage._files.frames import tables_of
from weathergage._files.grids import MARKDOWN
from weathergage._files.headings import key_of, late_field, unknown_field
from weathergage._files.layouts.finding import tables_in
from weathergage._files.pages import PAGES
from weathergage._files.sheets import from_tables
from weathergage._files.text import (
    Source,
    UnknownFormat,
    announce,
    checked_name,
    path_of,
    read_tables,
    source_name,
)

MOST_SHIPS = 500
SHEETS = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", *MARKDOWN, *PAGES)
_FORMATS = "TOML (.toml), JSON (.json), CSV (.csv), TSV (.tsv), Markdown (.md) or XLSX (.xlsx)"


class FromFrame(dict[str, Any]):
    """A DataFrame's ships, as a ships file has them. Its entries remember their rows, for errors."""

    def __init__(self, frame: Any, system: System) -> None:
        with place("ships"):
            self.entries = list(from_tables(tables_of(frame, system), system, "ships"))
        keys = {spec.attribute: key for key, spec in fields_of(system.ship).items()}
        for each in self.entries:
            words = {"base": each.base, "notes": each.notes}
            self[each.name] = {key: text for key, text in words.items() if text}
            self[each.name] |= {keys[name]: plain(value) for name, value in each.values.items()}


def named_in(tables: Mapping[str, Any]) -> Iterator[tuple[Any, Any]]:
    """Each ship's table under its name; or the roster, from what `ships --json` prints."""
    if tables.get("kind") != "ships" or not isinstance(rows := tables.get("ships"), list):
        yield from tables.items()
        return
    notes: Any = tables.get("ship_notes")
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping) or "name" not in row:
            raise InputError(f"ship {number} has no name.")
        if not isinstance(roster := tables.get("roster"), list) or row["name"] in roster:
            own = {key: each for key, each in row.items() if key != "name"}
            has_notes = isinstance(notes, Mapping) and str(row["name"]) in notes
            yield row["name"], own | ({"notes": notes[str(row["name"])]} if has_notes else {})


def _from_a_sheet(tables: Mapping[str, Any], path: Path | None, system: System) -> Entry:
    ship = as_ship(tables, system, name_from(path) if path else "ship")
    entry = Entry("its sheet", checked_name(ship.name), one_point_boxes=ship.one_point_boxes)
    for key, value in ship.values.items():
        entry.put(key, value, system)
    for note in ship.notes:
        announce(f"{path or 'ships'}: {note}")
    return entry


def _from_toml(source: Source, system: System) -> Iterator[Entry]:
    path = None if isinstance(source, Mapping) else path_of(source)
    if is_sheet(tables := read_tables(source, system)):
        yield _from_a_sheet(tables, path, system)
        return
    for name, table in named_in(tables):
        if not isinstance(table, Mapping):
            raise InputError(
                f"{name} = {show(table)} is not a ship. Give each ship a table of its own: [brig], "
                f'or in JSON {{"brig": {{"base": "sloop"}}}}. Also allowed: {EXPORTS}.'
            )
        entry = Entry(f"[{name}]", checked_name(name), folder=path.parent if path else Path())
        seen: dict[str, str] = {}
        with place(entry.where):
            for heading, value in table.items():
                key = late_field(str(heading), system) or key_of(str(heading), system)
                if key is None or key == "name":
                    raise unknown_field(str(heading), system)
                if seen.setdefault(key, heading) != heading and key != "notes":
                    raise InputError(f"{seen[key]!r} and {heading!r} both give {key}.")
                entry.put(key, value, system)
        yield entry


def _entries(source: Source, system: System) -> Iterator[Entry]:
    try:
        if isinstance(source, FromFrame):
            yield from source.entries
        elif not isinstance(source, Mapping) and (path := path_of(source)).suffix.lower() in SHEETS:
            yield from from_tables(tables_in(path, system), system, path)
        else:
            yield from _from_toml(source, system)
    except UnknownFormat as error:
        raise UnknownFormat(_FORMATS, error.detail) from None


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
            return replace(parent, name=entry.name, **entry.with_levels(system))
        if base:
            raise missing(
                "base",
                entry.base,
                system,
                lambda each: each.ships,
                *(each.name for each in entries.values()),
            )
        if lacking := entry.lacking(system):
            raise InputError(
                f"it has no {', '.join(lacking)}. Give them, or a base such as sloop to take them from."
            )
        return system.ship(name=entry.name, **entry.with_levels(system))


def _named_entries(source: Source, system: System) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    for entry in _entries(source, system):
        if (first := entries.setdefault(fold(entry.name), entry)) is not entry:
            raise InputError(
                f"{entry.where}: the name {entry.name!r} is used already, at {first.where}."
            )
        if len(entries) > MOST_SHIPS:
            raise InputError(f"it has more than {MOST_SHIPS} ships, which is the limit.")
    if not entries:
        raise InputError("it has no ships.")
    return entries


def read_ships(
    sources: Sequence[Source], system: System, of_stress: Callable[[str], None] = announce
) -> dict[BaseShip, str]:
    """Each with its notes. A base may be in any of the files. Of two with one name, the later counts.

    `of_stress` takes the note on boxes of one point, which the rules may make needless.
    """
    entries: dict[str, Entry] = {}
    files: dict[str, str] = {}  # by ship
    for source in sources:
        with place(where := source_name(source, "ships")):
            own = _named_entries(source, system)
            if len(own.keys() | entries.keys()) > MOST_SHIPS:
                raise InputError(
                    f"with it there are more than {MOST_SHIPS} ships, which is the limit."
                )
        for key in (key for key in own if key in entries):
            announce(f"{where}: its {own[key].name} is used, and not the one in {files[key]}.")
            own[key].notes = own[key].notes or entries[key].notes
        entries |= own
        files |= dict.fromkeys(own, where)
    ships = {}
    for key, entry in entries.items():
        with place(files[key]):
            ships[_build(entry, entries, system)] = entry.notes
    for key in [key for key, each in entries.items() if each.one_point_boxes][:1]:
        of_stress(
            f"{files[key]}: {entries[key].name} has boxes of one point each. They play that way "
            "only if stress is set to condensed: --set stress=condensed."
        )
    for key in (key for key in entries if key in system.ships):
        announce(f"{files[key]}: its {entries[key].name} replaces the built-in one.")
    return ships
