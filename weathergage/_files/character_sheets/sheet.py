"""What a Fate sheet says, whichever app it came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Skill(NamedTuple):
    label: str
    rating: object  # as it is written


class Track(NamedTuple):
    label: str
    boxes: list[tuple[str, bool]]  # what is written on each, and whether it is marked
    section: str = ""


class Consequence(NamedTuple):
    label: str
    worth: object
    is_filled: bool


@dataclass
class Sheet:
    app: str
    name: str
    skills: list[Skill] = field(default_factory=list)
    tracks: list[Track] = field(default_factory=list)
    consequences: list[Consequence] = field(default_factory=list)
    stunts: list[str] = field(default_factory=list)
    fate_points: object = None


def table(value: object) -> Mapping[str, Any]:
    """An export may have null, or nothing, in the place of any part."""
    return value if isinstance(value, Mapping) else {}


def items(value: object) -> list[Any]:
    return (
        list(value.values())
        if isinstance(value, Mapping)
        else [*value]
        if isinstance(value, list)
        else []
    )


def tables(value: object) -> list[Mapping[str, Any]]:
    return [each for each in items(value) if isinstance(each, Mapping)]


def text(value: object) -> str:
    return "" if value is None else " ".join(str(value).split())
