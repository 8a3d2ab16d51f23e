"""The keys that set one character's field, such as `gull.characters.helm.pilot`."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from sim.errors import fold
from sim.scenario.settings.changes import Changes
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import BaseCharacter


class CharacterKey(NamedTuple):
    whom: str  # a class, a side or a place
    character: str  # folded
    field: str

    @classmethod
    def of(cls, key: str) -> "CharacterKey | None":
        """None for a checked key of any other kind."""
        whom, _, rest = key.partition(f".{CHARACTERS}.")
        character, _, field = rest.rpartition(".")
        return cls(whom, character, field) if character else None

    def __str__(self) -> str:
        return f"{self.whom}.{CHARACTERS}.{self.character}.{self.field}"


def with_fields(
    aboard: tuple[BaseCharacter, ...], whom: str, values: Mapping[str, Any]
) -> tuple[BaseCharacter, ...]:
    """These characters, as a layer's keys for this class, side or place leave them."""
    changes: dict[str, dict[str, Any]] = {}
    for written, value in values.items():
        if (key := CharacterKey.of(written)) and key.whom == whom:
            changes.setdefault(key.character, {})[key.field] = value
    return tuple(replace(each, **changes.get(fold(each.name), {})) for each in aboard)


def named_by(layer: Changes) -> Iterator[tuple[str, str, str]]:
    """For each of a layer's stunts and such keys: what errors call it, whom it is for, and the name."""
    for number, stunt in enumerate(layer.modifiers, 1):
        if stunt.character:
            yield f"modifier {number}", stunt.ship, stunt.character
    for key in filter(None, map(CharacterKey.of, layer.values)):
        yield str(key), key.whom, key.character
