"""A character, in words."""

from sim.scenario.settings.fields import BaseCharacter, fields_of, written
from sim.scenario.wording.words import spaced


def told(character: BaseCharacter) -> str:
    """Their name, and all that is unusual or more than nothing."""
    specs, said = fields_of(type(character)), [character.name]
    for key, each in character.written.items():
        if specs[key].kind == "flag":
            said += [] if each == specs[key].default else [specs[key].unusually]
        elif each or key in character.stated:
            said.append(f"{spaced(key)} {written(each)}")
    return ", ".join(said)
