"""An actor or an extra that Foundry exports, under its system Fate Core Official."""

from collections.abc import Iterator, Mapping
from typing import Any

from sim.errors import InputError, show
from weathergage._files.character_sheets import words
from weathergage._files.character_sheets.sheet import (
    Consequence,
    Sheet,
    Skill,
    Track,
    items,
    table,
    text,
)
from weathergage._files.character_sheets.words import says, worth_named

_TYPES = ("fate-core-official", "FateCoreOfficial", "ModularFate", "Extra")


def _body(data: Mapping[str, Any]) -> Mapping[str, Any]:
    """It was `data` before Foundry 10."""
    return table(data.get("system") or data.get("data"))


def is_an_export(data: Mapping[str, Any]) -> bool:
    """Of any game."""
    is_a_document = isinstance(data.get("type"), str)
    return is_a_document and any(isinstance(data.get(k), Mapping) for k in ("system", "data"))


def _entries(part: object) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each by its name, since later versions encode the keys."""
    for key, each in part.items() if isinstance(part, Mapping) else enumerate(items(part)):
        if isinstance(each, Mapping) and each.get("enabled") is not False:
            yield text(each.get("name", key)), each


def _add_track(sheet: Sheet, name: str, track: Mapping[str, Any]) -> None:
    # `boxes` leaves out those that skills add.
    marks = [bool(each) for each in items(track.get("box_values"))]
    aspect, harm = table(track.get("aspect")), text(track.get("harm_can_absorb"))
    worth = harm if harm not in ("", "0") else worth_named(name)
    is_stress = marks and says(name, f"{words.STRESS} {words.HULL}") and not worth_named(name)
    if worth and not is_stress:
        is_filled = text(aspect.get("name")) if aspect.get("when_marked") else any(marks)
        sheet.consequences.append(Consequence(name, worth, bool(is_filled)))
    elif marks:
        label = text(track.get("label"))  # one figure, if every box is worth the same
        sheet.tracks.append(Track(name, [(label, each) for each in marks]))


def read(data: Mapping[str, Any]) -> Sheet:
    if data["type"] not in _TYPES:
        raise InputError(
            f"it is a Foundry sheet whose type is {show(data['type'])}. Allowed: an actor of the "
            f"type {_TYPES[0]!r}, or an {_TYPES[-1]!r}, from the system Fate Core Official."
        )
    body = _body(data)
    points = table(table(body.get("details")).get("fatePoints"))
    sheet = Sheet(
        "Foundry",
        text(data.get("name")),
        [Skill(name, text(each.get("rank"))) for name, each in _entries(body.get("skills"))],
        fate_points=text(points.get("current")) or text(points.get("refresh")),
    )
    # The order of keys means nothing, so Mild Consequence is put before Physical Mild Consequence.
    for name, track in sorted(_entries(body.get("tracks")), key=lambda e: (len(e[0]), e[0])):
        _add_track(sheet, name, track)
    sheet.stunts = [name for name, _ in _entries(body.get("stunts"))]
    return sheet
