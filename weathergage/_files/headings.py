"""Which field of a ship a column's heading means."""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from sim.errors import InputError, fold, nearest, place, show
from sim.scenario.settings.fields import fields_of
from sim.scenario.settings.keys import missing
from sim.system import System, other_systems, system_named
from weathergage._files.cells import tidy
from weathergage._files.layouts.tables import Tables

_ANY_SYSTEMS = {
    "ship": "name",
    "ship_name": "name",
    "based_on": "base",
    "points": "cost",
    "price": "cost",
}
_NOTES = re.compile(r"(^|_)(notes?|comments?|remarks?|description)(_|$)")
_BRACKETS = re.compile(r"\((.*)\)|\[(.*)\]")
# Words beside a track's name: it is some other track, or it is the state of this one.
_OTHER = re.compile("mental|social|morale|composure|will|sanity|wealth|crew|captain|officers?")
_STATE = re.compile("current|now|used|marked|filled|taken|lost|left|remaining")
_IDLE = re.compile("..?|max(imum)?|total|physical|hull|ship|skill|optional|required|yes|true|false")
# Headings that a rulebook gives its first column.
OF_NAMES = (
    *("", "class", "type", "vessel", "craft", "boat", "description"),
    *("ship_type", "ship_class", "vessel_type", "vessel_class", "vessel_name"),
)


class Meaning(NamedTuple):
    key: str | None  # a field, or name, base or notes
    # A synonym is a game's word for it. A remark is in brackets, and may change what is meant.
    how: Literal["plain", "synonym", "remark", "state", "other"] = "plain"


@cache
def _known(system_name: str) -> dict[str, Meaning]:
    system = system_named(system_name)
    plain = {key: key for key in ("name", "base", *fields_of(system.ship))} | _ANY_SYSTEMS
    known = {key: Meaning(each, "synonym") for key, each in system.headings.synonyms.items()}
    known |= {key: Meaning(each) for key, each in (plain | dict(system.headings.aliases)).items()}
    return {
        k.replace("_", ""): each
        for k, each in known.items()
        if k not in system.headings.late_fields
    }


def _fields(system: System) -> list[str]:
    """Those that a heading may be a slip for."""
    return [key for key in fields_of(system.ship) if key not in system.headings.late_fields]


def is_whole(keys: Collection[str | None], system: System) -> bool:
    """Do these fields make a ship?"""
    needed = (key for key, spec in fields_of(system.ship).items() if spec.required)
    return "base" in keys or all(key in keys for key in needed)


def late_field(heading: str, system: System) -> str | None:
    return system.headings.late_fields.get(fold(tidy(heading).rstrip(":")))


def _used_up(key: str | None, system: System) -> str | None:
    """The field that a heading such as "Stress (taken)" may mean in place of this one."""
    at_start = f"start_{key}"
    return (
        at_start
        if at_start in system.headings.tracks.values()
        else system.headings.tracks.get(key or "")
    )


def meaning(heading: str, system: System) -> Meaning:
    return _meaning(tidy(heading), system.name)


@lru_cache(maxsize=4096)
def _meaning(heading: str, system_name: str) -> Meaning:
    system, known = system_named(system_name), _known(system_name)

    def words(text: str) -> list[str]:
        return [each for each in fold(re.sub(r"[:?*#/,]", " ", text)).split("_") if each]

    outside = words(_BRACKETS.sub(" ", heading))
    inside = re.findall(r"[^\W\d_]+", " ".join(map("".join, _BRACKETS.findall(heading))).casefold())
    for order in (outside + inside, inside + outside):
        if found := known.get("".join(order)):
            return found
    if (found := known.get("".join(outside[::-1]))) and found.how == "synonym" and not inside:
        return found  # as in "Stress: physical"
    rest = known.get("".join(each for each in outside if not _OTHER.fullmatch(each)))
    if rest and rest.key in system.headings.tracks and any(map(_OTHER.fullmatch, outside + inside)):
        return Meaning(None, "other")
    if not (found := known.get("".join(outside))):
        return Meaning("notes" if _NOTES.search("_".join(outside)) else None)
    if _used_up(found.key, system) and any(map(_STATE.fullmatch, inside)):
        return Meaning(found.key, "state")
    if all(_IDLE.fullmatch(each) or known.get(each, (None,))[0] == found.key for each in inside):
        return found
    return Meaning(found.key, "remark")


def unknown_field(heading: str, system: System) -> InputError:
    return missing("field", heading, system, lambda each: [*fields_of(each.ship), "base", "notes"])


def key_of(heading: str, system: System) -> str | None:
    key, how = meaning(heading, system)
    if key and how == "state":
        raise InputError(
            f"{show(tidy(heading))} may be {key}, as on the ship's sheet, or "
            f"{_used_up(key, system)}, the harm that it starts with. Name it one of those, or notes."
        )
    return key


def with_names(header: Sequence[str], system: System) -> list[str]:
    """The same, with `name` over a first column that can only be the names."""
    keys = {meaning(each, system).key for each in header}
    unnamed = header and "name" not in keys and fold(tidy(header[0])) in OF_NAMES
    return ["name", *header[1:]] if unnamed else list(header)


def columns_of(
    header: Sequence[str], system: System, tables: Tables, top: int
) -> tuple[dict[int, str], dict[int, str]]:
    """By column: the key that it gives; and what should be said of it, if it has any cells."""
    theirs = [key for other in other_systems(system) for key in _fields(other)]
    ours = ["name", "base", *_fields(system), *system.headings.aliases]
    meanings = [meaning(each, system) for each in header]
    keys: dict[int, str] = {}
    notes: dict[int, str] = {}

    def column(index: int) -> str:
        return f"{tables.column(top, index)} ({show(tidy(header[index]))})"

    def surer(index: int) -> int | None:
        """A column that gives the same field beyond doubt, as Pilot does beside Drive."""
        key, how = meanings[index]
        for other, each in enumerate(meanings):
            if each.key == key and (
                (how == "remark" and each.how in ("plain", "synonym"))
                or (how == "synonym" and fold(header[other]) == key)
            ):
                return None if fold(header[index]) in theirs else other
        return None

    for index, heading in enumerate(header):
        with place(tables.cell(top, index)):
            key, how = key_of(heading, system), meanings[index].how
            if key is None:
                if how != "other" and (fold(heading) in theirs or nearest(heading, ours, 0.7)):
                    raise unknown_field(tidy(heading), system)
                notes[index] = f"{column(index)} is no field of a ship, and is not used."
            elif (other := surer(index)) is not None:
                notes[index] = f"{column(index)} is not used, as {column(other)} gives {key}."
            elif key in keys.values():
                first = next(at for at, each in keys.items() if each == key)
                raise InputError(
                    f"{show(tidy(heading))} gives {key} for the second time, after {column(first)}. "
                    "Keep the one that is meant, and name the other notes."
                )
            elif key != "notes":
                keys[index] = key
                if how == "remark":
                    notes[index] = f"{column(index)} is read as the ship's {key}."
    return keys, notes
