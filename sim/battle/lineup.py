"""A side of several ships: who is still there, their formations, their ranges and their targets."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Self

import numpy as np

from sim.battle.sides import SideState
from sim.core.arrays import Integers, Lanes, Mask, Rows, count, folded, is_zero, part, pick, when
from sim.core.places import Bits, Places, each_bit, has, how_many, places_at
from sim.core.policy import Policy, Question, Ships, View


@dataclass(kw_only=True)
class Lineup(SideState):
    """Ships are kept by their place in each battle's order of acting, and sets of them as bits.

    Its [place, lane] arrays are changed in place. The others are replaced.
    """

    who: Integers  # [place, lane]: the ship's number on its side
    present: Integers  # the ships still in the battle
    # While the side is one formation these two are the same for every ship, and have no rows.
    mates: Bits  # the ships of its formation, afloat or not
    near: Bits  # the enemies at close range, afloat or not
    targeted: Lanes = 0  # how often each was picked; plain 0, unless the enemy goes by that
    fled: Bits = 0
    absent: Bits = 0  # those that were lost before this battle, and have no part in it
    acted: Bits = 0  # in this round
    _upcoming: Bits = field(init=False, default=0)
    _afloat: tuple[Integers, Lanes] | None = field(init=False, default=None)

    def take(self, rows: Rows) -> Self:
        own = (each.name for each in fields(self) if each.init)
        return replace(self, **{name: part(getattr(self, name), rows) for name in own})

    @property
    def size(self) -> int:
        return len(self.who)

    @property
    def bits(self) -> Integers:
        return each_bit(self.size, self.present.dtype)

    @property
    def gone(self) -> Mask:
        found: Mask = self.present == 0
        return found

    @property
    def out(self) -> Bits:
        """The ships that have left the battle, and not by fleeing."""
        return self.began & ~self.present & ~self.fled

    @property
    def began(self) -> Bits:
        """The ships that began the battle."""
        return (1 << self.size) - 1 & ~self.absent

    @property
    def strength(self) -> Lanes:
        """How many those are."""
        return self.size if is_zero(self.absent) else self.size - how_many(self.absent)

    @property
    def afloat(self) -> Lanes:
        if self._afloat is None or self._afloat[0] is not self.present:
            self._afloat = self.present, how_many(self.present)
        return self._afloat[1]

    @property
    def divided(self) -> bool:
        return np.ndim(self.mates) == 2

    def open_round(self) -> None:
        self.acted, self._upcoming = 0, self.present.dtype.type(1)

    def next_ship(self, turn: Mask) -> tuple[Bits, Mask]:
        place = when(turn, self._upcoming)
        self._upcoming = self._upcoming + place
        return place, has(self.present, place)

    def number_at(self, places: Places) -> Lanes:
        return folded(places.of(self.who))

    def target(
        self, policy: Policy, question: Question, view: Callable[[], View], lanes: Mask
    ) -> Places:
        """The ship of this side that an enemy picks, in these lanes."""
        if self.size == 1:
            return places_at(self.present.dtype.type(1))
        return places_at(
            policy.choose(question, view(), Ships(when(lanes, self.present), self.size))
        )

    def note_target(self, picked: Places, lanes: Mask) -> None:
        if isinstance(self.targeted, np.ndarray):
            picked.add(self.targeted, count(lanes))

    def set_range(self, ours: Bits, theirs: Bits, close: bool) -> None:
        """Between whole formations of ours, and these enemies."""
        change = when(has(ours, self.bits) if self.divided else ours != 0, theirs)
        self.near = self.near | change if close else self.near & ~change

    def divide(self, leaving: Bits) -> None:
        """In each formation, the ships that are leaving and the rest become two formations."""
        self.mates = self.mates & pick(has(leaving, self.bits), leaving, ~leaving)
        self.near = np.broadcast_to(self.near, self.who.shape)
