"""The people aboard a ship, as a field of that ship."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sim.errors import InputError, fold, place, show, unknown
from sim.scenario.settings.fields import BaseCharacter, Field, Text, declared, fields_of

CHARACTERS = "characters"
MOST_CHARACTERS, LONGEST_NAME = 8, 60
_NAME = Text("text", "a character's name", "")


def listed_in(text: str) -> object:
    """A cell or a setting holds a list as JSON. Other text is returned as it is."""
    if not text.lstrip().startswith("["):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(
            f"{CHARACTERS} cannot be {show(text)}, which is not valid JSON. Allowed: a list such "
            'as [{"name": "Helm", "pilot": 3}].'
        ) from None


@dataclass(frozen=True)
class Characters(Field):
    record: type[BaseCharacter] = BaseCharacter
    aliases: tuple[tuple[str, str], ...] = ()  # other spellings of a character's fields
    about: str = ""  # how they act, for whoever lists them
    has_sheets: bool = False  # Fari and Foundry export them

    @property
    def allowed(self) -> str:
        example = f'[{{ name = "Helm", {next(iter(fields_of(self.record)))} = 3 }}]'
        return f"a list of up to {MOST_CHARACTERS} characters, such as {example}, or none"

    def read(self, key: str, value: object) -> tuple[BaseCharacter, ...]:
        if value is None or (isinstance(value, str) and value.strip().lower() in ("", "none")):
            return ()
        value = listed_in(value) if isinstance(value, str) else value
        if not isinstance(value, list | tuple):
            raise InputError(f"{key} cannot be {show(value)}. Allowed: {self.allowed}.")
        if len(value) > MOST_CHARACTERS:
            raise InputError(
                f"{key} lists {len(value):,} characters. A ship has at most {MOST_CHARACTERS}."
            )
        found: dict[str, BaseCharacter] = {}
        for number, entry in enumerate(value, 1):
            with place(f"{key}, character {number}"):
                character = entry if isinstance(entry, self.record) else self.character(entry)
                if (name := fold(character.name)) in found:
                    raise InputError(
                        f"the name {character.name!r} is used already, by character "
                        f"{list(found).index(name) + 1}. Each needs a name of their own."
                    )
                found[name] = character
        return tuple(found.values())

    def character(self, entry: object) -> BaseCharacter:
        keys = ["name", *fields_of(self.record)]
        if not isinstance(entry, Mapping):
            raise InputError(f"it cannot be {show(entry)}. Allowed: a table of {', '.join(keys)}.")
        values: dict[str, object] = {}
        for written, value in entry.items():
            key = dict(self.aliases).get(fold(str(written)), fold(str(written)))
            if key not in keys:
                raise unknown("field of a character", written, keys)
            if key in values:
                raise InputError(f"it gives {key} twice.")
            values[key] = value
        if "name" not in values:
            raise InputError('it has no name. Give one, such as name = "Helm".')
        name = _NAME.read("name", values.pop("name"))
        if not fold(name).strip("_") or len(name) > LONGEST_NAME:
            raise InputError(f"name cannot be {show(name)}. Allowed: 1 to {LONGEST_NAME} letters.")
        return self.record.read(values, name=name)


def characters(
    record: type[BaseCharacter], aliases: Mapping[str, str], meaning: str, **more: Any
) -> Any:
    spec = Characters(CHARACTERS, meaning, (), record=record, aliases=(*aliases.items(),), **more)
    return declared(spec)
