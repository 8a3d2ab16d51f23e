"""Refusing a stunt or a key for someone who is not aboard."""

from collections.abc import Iterator

from sim.errors import InputError, fold, place, show
from sim.scenario.matchup import Matchup
from sim.scenario.settings.character_keys import named_by
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import BaseCharacter
from sim.scenario.settings.layers import Layers


def check_aboard(settings: Layers, matchup: Matchup) -> None:
    """One for a character on another ship is only idle, unless it names a ship of this battle."""
    for layer in settings.layers:
        for where, whom, name in named_by(layer):
            with place(layer.origin), place(where):
                _check(settings, matchup, whom, name)


def _check(settings: Layers, matchup: Matchup, whom: str, name: str) -> None:
    places = [at for at in matchup.places if whom and matchup.covers(whom, *at)]
    here = [settings.keys.ship(matchup.sides[side].ships[index].name) for side, index in places]
    # A variant may take the characters off, so those who were ever aboard count.
    ships = here or settings.keys.ships.values()
    known = [each.name for ship in ships for each in ship.characters] + [*_set_by(settings)]
    if fold(name) not in map(fold, known):
        names = ", ".join(dict.fromkeys(known))
        raise InputError(
            f"the character {show(name)} is not aboard {whom if here else 'any ship'}. "
            + (f"Allowed: {names}." if names else f"List them under that ship's {CHARACTERS}.")
        )


def _set_by(settings: Layers) -> Iterator[str]:
    for value in (each for layer in settings.layers for each in layer.values.values()):
        if isinstance(value, tuple):
            yield from (each.name for each in value if isinstance(each, BaseCharacter))
