"""A ship of the tempo system, and the three that come with the rules."""

from dataclasses import MISSING, dataclass
from typing import Any

from sim.errors import InputError
from sim.scenario.settings.characters import CHARACTERS, characters
from sim.scenario.settings.fields import BaseShip, declare, declared, flag, price, whole
from sim.tempo.rules import characters as listed
from sim.tempo.rules.characters import Character
from sim.tempo.rules.health_track import HealthTrack
from sim.tempo.rules.switches import RANGES

MOST_SHIPS = 12  # on a side
_DRILLS = (("poor", 0), ("average", 1), ("elite", 2))


def _pool(default: int, meaning: str) -> Any:
    return whole(default, 0, 200, meaning, stat=True)


@dataclass(frozen=True)
class Ship(BaseShip):
    name: str
    weight: int = whole(
        MISSING, 0, 100, "bilge from wear, and tempo off the income, each turn", stat=True
    )
    crew_size: int = whole(MISSING, 1, 20, "the crew's size, as a battle group", stat=True)
    officers: int = whole(
        MISSING, 0, 20, "those who do deeds, besides any listed characters", stat=True
    )
    health: int = whole(30, 1, 1_000_000, "health levels of the hull", stat=True)
    defence: int = _pool(3, "the difficulty to hit it with the fire deed")
    soak: int = _pool(0, "dice off each hit on it")
    damage: int = whole(15, 0, 1000, "damage dice of its weapons", stat=True)
    overwhelming: int = _pool(3, "the fewest damage dice of a hit")
    accuracy: tuple[int, ...] = declare(
        "wholes", (-5, -3, 4, 2, 0), "added to the fire deed", low=-50, high=50, words=RANGES
    )
    sail: int = _pool(8, "the captain's pool for most deeds")
    war: int = _pool(6, "the captain's pool for an order")
    gunnery: int = _pool(7, "the captain's pool to fire")
    perception: int = _pool(6, "the captain's pool to assess")
    join_battle: int = _pool(6, "the captain's pool to act first")
    officer_pool: int = _pool(6, "an officer's pool for any deed")
    officers_can_sail: bool = flag(True, "otherwise they take a further penalty with any bilge")
    crew_drill: int = whole(1, 0, 2, "0 poor, 1 average, 2 elite", stat=True, ladder=_DRILLS)
    crew_might: int = whole(0, 0, 3, "the crew's might", stat=True)
    crew_attack: int = _pool(7, "the crew's attack pool")
    crew_damage: int = _pool(12, "the crew's damage dice")
    crew_parry: int = _pool(4, "the crew's defence")
    crew_soak: int = _pool(8, "the crew's soak")
    crew_willpower: int = _pool(4, "the crew's pool against rout")
    crew_footing: int = _pool(5, "the crew's pool to stay upright")
    start_damage: int = whole(0, 0, 1_000_000, "health already lost")
    start_bilge: int = whole(0, 0, 10_000, "bilge at the start")
    start_tempo: int | None = whole(None, 0, 10_000, "tempo at the start, in place of the switch")
    start_ready: bool = flag(False, "weapons are ready at the start")
    cost: float | None = price()
    health_track: str | None = declared(
        HealthTrack("track", "the wound penalty of each level, in place of the usual", None)
    )
    merchant: bool = flag(False, "it carries the cargo, in a convoy")
    characters: tuple[Character, ...] = characters(
        Character,
        listed.ALIASES,
        "those who fight in person, besides its officers",
        about="Each joins battle, and attacks or does a deed on their own Initiative. One may be the captain.",
    )

    @property
    def captain(self) -> int | None:
        """Their number among its characters, if they are listed."""
        return next((n for n, each in enumerate(self.characters) if each.captain), None)

    def __post_init__(self) -> None:
        if self.start_damage >= self.health:
            raise InputError(
                f"start_damage cannot be {self.start_damage}, as health is {self.health}. "
                f"Allowed: 0 to {self.health - 1}."
            )
        if (captains := [each.name for each in self.characters if each.captain])[1:]:
            raise InputError(
                f"{captains[0]!r} and {captains[1]!r} both have captain = true. "
                "Allowed: one captain for a ship, or none."
            )


SHIPS = {
    ship.name: ship
    for ship in (
        Ship("sloop", weight=1, crew_size=2, officers=1),
        Ship("frigate", weight=3, crew_size=4, officers=2),
        Ship("galleon", weight=5, crew_size=4, officers=4),
    )
}

STAND_INS = (
    "crew_size",
    "officers",
    "officer_pool",
    "sail",
    "war",
    "gunnery",
    "crew_drill",
    "crew_attack",
    "crew_damage",
    "crew_parry",
    "crew_soak",
    "crew_willpower",
)
ALIASES = {
    "defense": "defence",
    "health_levels": "health",
    "drill": "crew_drill",
    "might": "crew_might",
    "crew": "crew_size",
}
SYNONYMS = {"ovw": "overwhelming", "crew_defence": "crew_parry", "crew_defense": "crew_parry"}
LATE_FIELDS = {CHARACTERS: CHARACTERS}
TRACKS = {"health": "start_damage"}
