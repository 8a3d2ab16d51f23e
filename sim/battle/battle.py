"""Many battles between two sides: whose turn it is, and when each is over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

import numpy as np

from sim.battle.order import Order
from sim.battle.sides import Actor, SideState
from sim.core.arrays import Lanes, Mask, Rows, both, but, either, flags, folded, negate, part, some
from sim.core.dice import Dice
from sim.core.driver import BattleProgress, Carried, State
from sim.scenario.scene.definition import SideStatus
from sim.scenario.scene.referee import Referee

S = TypeVar("S", bound=SideState)
R = TypeVar("R", bound=Lanes | Mask)


@dataclass
class Battle(State, Generic[S, R]):
    progress: BattleProgress
    sides: tuple[S, S]
    turns: Order
    range: R  # between one ship and one, in the system's terms. A `Lineup` keeps its own ranges
    referee: Referee | None = None

    def take(self, rows: Rows) -> Self:
        return replace(
            self,
            progress=self.progress.take(rows),
            sides=(self.sides[0].take(rows), self.sides[1].take(rows)),
            turns=[folded(part(each, rows)) for each in self.turns],
            range=part(self.range, rows),
            referee=self.referee and self.referee.take(rows),
        )

    @property
    def order(self) -> Sequence[Mask]:
        return self.turns[:-1]  # the last turn follows from the others

    @property
    def statuses(self) -> list[SideStatus]:
        return [side.status for side in self.sides]

    @property
    def beaten(self) -> tuple[Mask, Mask]:
        if self.referee:
            return self.referee.beaten(self.statuses)
        return self.sides[0].beaten, self.sides[1].beaten

    def lasting(self) -> list[Carried]:
        lanes = len(self.progress.going)
        return [
            {k: np.full((side.size, lanes), v, np.int64) for k, v in side.lasting().items()}
            for side in self.sides
        ]

    def actors(self, dice: Dice) -> Iterator[Actor]:
        """Each ship in its turn. Battles that end meanwhile are left out of the later turns."""
        for turn, is_a in enumerate(self.turns):
            for side, is_own in enumerate((is_a, negate(is_a))):
                if is_own is not False:
                    own = self.sides[side]
                    place, there = own.next_ship(is_own)
                    if some(lanes := both(self.progress.going, there)):
                        yield Actor(own, side, self.progress.round, turn, place, lanes, dice)

    def judge(self, lanes: Mask) -> None:
        """End the battles that a side has left, and those of these lanes that the scene decides."""
        progress, over = self.progress, either(self.sides[0].gone, self.sides[1].gone)
        if self.referee:
            over = either(over, self.referee.judge(progress.round, self.statuses, lanes))
        progress.going = flags(but(progress.going, over), len(progress.going))
