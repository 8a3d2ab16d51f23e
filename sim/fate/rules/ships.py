"""A Fate ship, the characters aboard it, and the four ships that come with the rules."""

from dataclasses import MISSING, dataclass, field
from typing import Any

from sim.errors import InputError
from sim.scenario.settings.characters import CHARACTERS, characters
from sim.scenario.settings.fields import (
    BaseCharacter,
    BaseShip,
    Slots,
    declare,
    declared,
    flag,
    price,
    whole,
)

SKILLS = ("pilot", "shoot", "physique", "guile", "nerve")
LOWEST_SKILL, HIGHEST_SKILL = -10, 20
CRAFT = "craft"
PERSONAL_SKILLS = ("pilot", "shoot", "guile", "nerve", CRAFT)
MOST_BOXES, MOST_CONSEQUENCES = 10, 6
# Fate Condensed's, which has two rungs more than Fate Core's; and the older word for -3.
_RUNGS = (
    "horrifying catastrophic terrible poor mediocre average fair good great superb fantastic epic "
    "legendary"
)
_LADDER = (*((word, rung) for rung, word in enumerate(_RUNGS.split(), -4)), ("abysmal", -3))
_BOXES = tuple(("", worth) for worth in range(1, MOST_BOXES + 1))
NAMED_SLOTS = (("mild", 2), ("moderate", 4), ("severe", 6), ("extreme", 8))
_CONSEQUENCES = Slots(
    "whole",
    "consequence slots",
    MISSING,
    high=len(NAMED_SLOTS),
    stat=True,
    slots=NAMED_SLOTS,
    most_listed=MOST_CONSEQUENCES,
    most_worth=8,
)

ALIASES = {
    "stress_boxes": "boxes",
    "stress_box": "boxes",
    "stress": "boxes",
    "box": "boxes",
    "consequence": "consequences",
    "consequence_slot": "consequences",
    "consequence_slots": "consequences",
    "is_merchant": "merchant",
    "piloting": "pilot",
    "shooting": "shoot",
    "fate_point": "fate_points",
    "fp": "fate_points",
}


def _skill(default: Any, meaning: str) -> Any:
    return whole(default, LOWEST_SKILL, HIGHEST_SKILL, meaning, stat=True, ladder=_LADDER)


@dataclass(frozen=True)
class Character(BaseCharacter):
    name: str
    pilot: int = _skill(0, "skill at manoeuvre")
    shoot: int = _skill(0, "skill at gunnery")
    guile: int = _skill(0, "their best personal skill to attack with")
    nerve: int = _skill(0, "their best personal skill to resist with")
    craft: int = _skill(0, "the best of any other skill that they can bring to bear")
    fate_points: int = whole(0, 0, 20, "fate points at the start", stat=True)


@dataclass(frozen=True)
class Ship(BaseShip):
    name: str
    pilot: int = _skill(MISSING, "skill at manoeuvre")
    shoot: int = _skill(MISSING, "skill at gunnery")
    physique: int = _skill(MISSING, "strength of the hull")
    boxes: int = whole(MISSING, 0, MOST_BOXES, "stress boxes", stat=True, slots=_BOXES)
    consequences: int | tuple[int, ...] = declared(_CONSEQUENCES)
    merchant: bool = flag(False, "its return fire is at most its shoot")
    guile: int = _skill(0, "the captain's best personal skill to attack with")
    nerve: int = _skill(0, "the captain's best personal skill to resist with")
    weapon: int = whole(0, 0, 20, "shifts added to its hits, and to its return fire")
    armour: int = whole(0, 0, 20, "shifts taken off attacks and return fire that hit it")
    fate_points: int = whole(0, 0, 20, "fate points at the start", stat=True)
    marked_boxes: tuple[int, ...] = declare(
        "slots", (), "boxes already marked", low=1, high=MOST_BOXES
    )
    filled_consequences: tuple[int, ...] = declare(
        "slots", (), "consequences already taken", low=1, high=MOST_CONSEQUENCES
    )
    start_invokes: int = whole(0, 0, 20, "invokes banked at the start")
    start_upper_hand: bool = flag(False, "starts with the upper hand")
    cost: float | None = price()
    characters: tuple[Character, ...] = characters(
        Character,
        ALIASES,
        "the people aboard, who each act on its turn",
        about="Each character acts on the ship's turn. The first takes its action.",
        has_sheets=True,
    )
    # In a voyage, the marks that it may arrive with. It is no field of a sheet.
    may_carry: int | None = field(default=None, repr=False)

    @property
    def guard(self) -> int:
        return max(self.pilot, self.physique)

    @property
    def slots(self) -> tuple[int, ...]:
        """What each consequence slot is worth, at the usual `consequence_step` of 2."""
        return _CONSEQUENCES.worths(self.consequences)

    def marked(self, marks: int) -> tuple[list[int], list[int]]:
        """The boxes and the consequences that these bits stand for, each from 1."""
        return (
            [box + 1 for box in range(self.boxes) if marks >> box & 1],
            [slot + 1 for slot in range(len(self.slots)) if marks >> (self.boxes + slot) & 1],
        )

    def slots_at(self, step: int) -> tuple[int, ...]:
        return tuple(-(-worth * step // 2) for worth in self.slots)

    def __post_init__(self) -> None:
        for key, of, have in (
            ("marked_boxes", "boxes", self.boxes),
            ("filled_consequences", "consequences", len(self.slots)),
        ):
            slots = getattr(self, key)
            if slots and slots[-1] > have:
                allowed = f"1 to {have}" if have else "none"
                raise InputError(
                    f"{key} cannot hold {slots[-1]}, as {of} is {have}. Allowed: {allowed}."
                )


SHIPS = {
    ship.name: ship
    for ship in (
        Ship("sloop", pilot=3, shoot=2, physique=1, boxes=2, consequences=1),
        Ship("frigate", pilot=2, shoot=4, physique=2, boxes=3, consequences=2),
        Ship("galleon", pilot=1, shoot=4, physique=5, boxes=4, consequences=3),
        Ship("merchantman", pilot=1, shoot=1, physique=2, boxes=3, consequences=1, merchant=True),
    )
}

SYNONYMS = {
    **dict.fromkeys(("sail", "sailing", "drive", "driving"), "pilot"),
    **{
        f"{whose}_{track}": "boxes"
        for whose in ("physical", "hull", "ship")
        for track in ("stress", "boxes", "stress_box", "stress_boxes")
    },
    "physical_consequences": "consequences",
}
LATE_FIELDS = {"weapon": "weapon", "armour": "armour", "armor": "armour", CHARACTERS: CHARACTERS}
TRACKS = {"boxes": "marked_boxes", "consequences": "filled_consequences"}

# Those that conditions read.
STATS = (*SKILLS, "guard", "boxes", "consequences", "merchant", "weapon", "armour")
