"""What a ship of the tempo system sees, and what the house rules add to its numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sim.core.arrays import Integers, Lanes, Mask, count, either, flags, total, when
from sim.core.dice import TurnDice
from sim.core.policy import Question, Value, View
from sim.tempo.play.state import TempoBattle
from sim.tempo.rules.questions import NEVER, SHEET
from sim.tempo.rules.switches import RANGES


class Situation(View):
    """A side sees the enemy's bilge and tempo as last assessed."""

    def __init__(
        self,
        state: TempoBattle,
        side: int,
        officer: int = 0,
        choosing: tuple[TurnDice, int] | None = None,
        sees_all: bool = False,
    ) -> None:
        """`choosing` is the dice, and the slot in them, for a choice made at random."""
        super().__init__()
        self.state, self.side, self.officer, self.sees_all = state, side, officer, sees_all
        self.me, self.enemy = state.sides[side], state.sides[1 - side]
        self.round, self._choosing = state.progress.round, choosing

    @property
    def battle(self) -> Integers:
        return self.state.progress.battle

    @property
    def boarding(self) -> Mask:
        return either(self.me.boarder, self.enemy.boarder)

    @property
    def engaged(self) -> Mask:
        return either(self.boarding, self.me.rammer, self.enemy.rammer)

    @property
    def accuracy(self) -> Lanes:
        return np.array(self.me.ship.accuracy, np.int8).take(self.state.range)

    def read(self, name: str) -> Value:
        whose, _, fact = name.rpartition(".")
        if whose == "cost":
            return self.me.rules.cost(fact)
        ship = self.enemy if whose else self.me
        owner: object = ship.ship if fact in SHEET else ship
        match fact:
            case "bilge" | "tempo" if whose and not self.sees_all:
                owner, fact = self.me, f"seen_{fact}"
            case "range":
                owner = self.state
            case "round" | "officer" | "engaged" | "boarding":
                owner = self
            case "rounds_left":
                return ship.rules.max_rounds - self.round
            case "max_health":
                return ship.ship.health
            case "accuracy":
                return (self.turned() if whose else self).accuracy
            case "since_assess":
                never = count(ship.assessed_in == 0) * ship.number(NEVER - self.round)
                return ship.number(self.round) - ship.assessed_in + never
        found: Value = getattr(owner, fact)
        return found

    def source(self, name: str) -> tuple[Value, Callable[[Any], Value] | None]:
        whose, _, fact = name.rpartition(".")
        ship = self.enemy if whose else self.me
        match fact:
            case "accuracy":
                return self.state.range, np.array(ship.ship.accuracy, np.int8).take
            case "wound_penalty":
                return total(ship.health, ship.patched), ship.wound_penalty_at
        return self.value(name), None

    def draw(self, question: Question, limit: Lanes) -> Lanes:
        assert self._choosing
        dice, slot = self._choosing
        return dice.below(slot, limit)

    def describe(self, lanes: Mask) -> str:
        size = len(self.battle)
        first = flags(lanes, size).argmax()
        band, tempo = (
            np.broadcast_to(each, size)[first] for each in (self.state.range, self.me.tempo)
        )
        return f"at {RANGES[band]} range with {tempo} tempo"

    def turned(self) -> "Situation":
        return Situation(self.state, 1 - self.side)

    def bonus(self, to: str) -> Lanes:
        """What the house rules' modifiers add. They are the game master's, so nothing is hidden."""
        modifiers = [each for each in self.me.modifiers if each.to == to]
        if not modifiers:
            return 0
        view = Situation(self.state, self.side, sees_all=True)
        return total(
            *(
                when(m.when.holds(view) if m.when else True, self.me.number(m.add))
                for m in modifiers
            )
        )

    def stat(self, name: str) -> Lanes:
        return total(self.me.number(getattr(self.me.ship, name)), self.bonus(name))


_UNSEEN = ("bilge", "tempo", "penalty", "prevented", "patched")
UNSEEN = (*(f"their {name}" for name in _UNSEEN), "our patched", "we act first")


def overview(view: View) -> list[Value]:
    """What a captain cannot see. Without it, no shot would seem to do any good."""
    assert isinstance(view, Situation)
    first = view.state.turns[0] == (view.side == 0)
    return [*(getattr(view.enemy, name) for name in _UNSEEN), view.me.patched, first]
