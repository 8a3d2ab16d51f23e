"""A character, in words."""

from sim.scenario.settings.fields import BaseCharacter, written
from sim.scenario.wording.words import spaced


def told(character: BaseCharacter) -> str:
    """Their name, and all that is not 0."""
    stats = (f"{spaced(key)} {written(each)}" for key, each in character.written.items() if each)
    return ", ".join([character.name, *stats])
