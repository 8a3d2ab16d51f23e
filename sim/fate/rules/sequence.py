"""A turn under one set of house rules: what is legal, what is rolled, and what follows.

The duel, the fleet and the solver all read this. A turn is its opening steps, each character's
support, and the ship's action. Steps may follow that action, or a support that is a house rule's.
"""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from sim.core.arrays import Mask, but, either, negate
from sim.core.dice import PURPOSES
from sim.fate.rules.actions import (
    ACTIONS,
    BREAK_AWAY,
    HOLD,
    IF_BLOCKED,
    SUPPORTS,
    Position,
    Roll,
    action_of,
    roll_of,
)
from sim.scenario.house_rules.definition import TURN, House, Move
from sim.scenario.settings.fields import Field

INVOKES, HIT, CLEAR_BOXES, UPPER_HAND, OUT = "invokes", "hit", "clear_boxes", "upper_hand", "out"
LARGEST_HIT = 120  # more than any hull can take
EFFECTS = {
    INVOKES: Field("whole", "added to its bank", 0, low=-20, high=20),
    HIT: Field("whole", "a hit of that many shifts", 0, high=LARGEST_HIT),
    CLEAR_BOXES: Field("whole", "clears that many marked boxes, the largest first", 0, high=20),
    UPPER_HAND: Field("flag", "true gains the upper hand, and false loses it", False),
    OUT: Field("flag", "true: it is out of the battle, afloat", False),
}


@dataclass(frozen=True, eq=False)
class Step:
    """A trigger, or a new action's own effects."""

    move: Move
    on: tuple[str, ...]
    roll: Roll | None = None
    purpose: int = 0  # of its dice

    @property
    def is_trigger(self) -> bool:
        return bool(self.move.on)


def _triggers(house: House) -> Iterator[Step]:
    """Dice go by a trigger's name, so that no other rule changes what it rolls."""
    seen = Counter[str]()
    for move in house.triggers:
        seen[move.key] += 1
        purpose = PURPOSES + zlib.crc32(f"{move.key} {seen[move.key]}".encode())
        yield Step(move, move.on, roll_of(move), purpose)


class TurnSequence:
    def __init__(self, house: House) -> None:
        self.house = house
        self.actions = ACTIONS | {move.key: action_of(move) for move in house.actions}
        # By the word that a strategy has for each.
        self.supports = SUPPORTS | {move.key: self.actions[move.key] for move in house.supports}
        self.table = self.actions | {each.name: each for each in self.supports.values()}
        self.rolled = {name: each.roll for name, each in self.table.items() if each.roll}
        self.choices = (*self.actions, BREAK_AWAY)
        self.last_resorts = (*(move.key for move in house.actions), IF_BLOCKED, HOLD)
        steps = [*(Step(move, (move.key,)) for move in house.actions), *_triggers(house)]
        self.opening = [each for each in steps if TURN in each.on]
        self.following = [each for each in steps if TURN not in each.on]
        self._forbids = {
            name: [each for each in house.forbids if name in each.actions] for name in self.actions
        }

    def allows(self, name: str, at: Position) -> Mask:
        """An action that these rules lack is never legal. A ship with no last resort may hold."""
        if name not in self.actions:
            return False
        legal = self.actions[name].legal(at)
        if legal is False or not (forbids := self._forbids[name]):
            return legal
        legal = but(legal, either(*map(at.holds, forbids)))
        if name == HOLD:
            others = either(*(self.allows(each, at) for each in self.last_resorts[:-1]))
            return either(legal, negate(others))
        return legal

    def allows_support(self, option: str, at: Position) -> Mask:
        if option not in self.supports:
            return False
        name = self.supports[option].name
        return name == HOLD or name not in self.actions or self.allows(name, at)

    def most(self, effect: str) -> int:
        """Of one effect, that all the steps of a turn can bring to one ship."""
        return sum(
            max(0, 0, *(own.span(effect)[1] for each in m.then for own in (each.me, each.enemy)))
            for m in self.house.moves
        )


sequence_of = lru_cache(maxsize=64)(TurnSequence)
