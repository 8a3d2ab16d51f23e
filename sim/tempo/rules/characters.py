"""A listed character: a hero or a villain who fights in person."""

from dataclasses import dataclass
from typing import Any

from sim.scenario.settings.fields import BaseCharacter, flag, whole

ATTACKS = WITHER, DECIDE, WITHER_CREW = "wither", "decide", "wither_crew"


def _number(default: int | None, meaning: str) -> Any:
    return whole(default, 0, 200, meaning, stat=True)


@dataclass(frozen=True)
class Character(BaseCharacter):
    name: str
    attack: int = _number(8, "their dice to attack")
    accuracy: int = whole(2, -20, 20, "added to their withering attacks", stat=True)
    damage: int = _number(11, "their withering damage dice")
    overwhelming: int = _number(1, "the fewest withering damage dice")
    defence: int = _number(4, "the difficulty to hit them")
    soak: int = _number(6, "dice off withering damage to them")
    hardness: int = _number(0, "the Initiative that a decisive attack must pass to hurt them")
    health: int = whole(7, 1, 200, "their health levels", stat=True)
    join_battle: int = _number(6, "their dice for Initiative")
    footing: int = _number(6, "their dice to stay upright")
    reach: int = whole(0, 0, 3, "the range bands that they shoot over; 0 is in a boarding only")
    pool: int | None = _number(None, "their dice for deeds, in place of the ship's officer_pool")
    can_sail: bool = flag(
        True, "otherwise they take a further penalty with any bilge", unusually="cannot sail"
    )
    captain: bool = flag(
        False,
        "the ship acts on their Initiative, and suffers from their wounds",
        unusually="the captain",
    )


ALIASES = {"defense": "defence", "health_levels": "health", "ovw": "overwhelming"}
