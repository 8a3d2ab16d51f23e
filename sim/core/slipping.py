"""A player who thinks but slips: each round is played either carefully or carelessly."""

import numpy as np

from sim.core.arrays import Flags, some
from sim.core.dice import Dice
from sim.core.policy import Answer, Legal, Policy, Question, View

_NO_SHIP = 127  # its draws go under a number that no ship has, so they change no other roll


class Slipping:
    def __init__(
        self, careful: Policy, careless: Policy, skill: float, dice: Dice, side: int
    ) -> None:
        """`dice` are those of all the battles, as they were at the start."""
        self.careful, self.careless = careful, careless
        self.skill, self.dice, self.side = skill, dice, side
        self._round, self._drawn = 0, np.zeros(0, bool)

    def _is_careful(self, view: View) -> Flags:
        if (round_ := int(view.value("round"))) != self._round:
            drawn = self.dice.turn(round_, self.side, _NO_SHIP).word(0)
            self._round, self._drawn = round_, drawn < np.uint32(self.skill * (2**32 - 1))
        return self._drawn.take(view.battle, mode="wrap")

    def choose(self, question: Question, view: View, legal: Legal[Answer]) -> Answer:
        is_careful = self._is_careful(view)
        careful, careless = legal.only(is_careful), legal.only(~is_careful)
        if not some(careless.asked):
            return self.careful.choose(question, view, legal)
        if not some(careful.asked):
            return self.careless.choose(question, view, legal)
        return legal.joined(
            self.careful.choose(question, view, careful),
            self.careless.choose(question, view, careless),
        )
