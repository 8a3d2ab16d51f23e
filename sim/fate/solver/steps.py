"""The steps that house rules add to a turn, as maps from each state to the next.

The engine's own code plays a step, on every state at once. So a condition or a sum may read anything.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from sim.core.arrays import Lanes, Mask, anywhere, fingerprint
from sim.fate.play.effects import Duellists, Firing, ways_to_fall
from sim.fate.play.situation import Rolling
from sim.fate.rules.sequence import Step
from sim.fate.solver.ends import judged
from sim.fate.solver.states import States, Values
from sim.scenario.house_rules.definition import MARGIN


@dataclass(frozen=True, eq=False)
class _Landing:
    """Its arrays have only the axes that they depend on."""

    digits: Sequence[Lanes]
    over: Mask
    code: Lanes  # of the ending and the outcome, where it is over

    def index(self, shape: tuple[int, ...]) -> Any:
        """Of each state's next. The endings come after the states."""
        found: Any = np.zeros((1,) * len(shape), np.intp)
        for digit, span in zip(self.digits, shape, strict=True):
            found = found * span + digit
        if self.over is not False:
            found = np.where(self.over, np.prod(shape, dtype=np.intp) + self.code, found)
        return np.broadcast_to(found, shape).ravel()


@dataclass(frozen=True, eq=False)
class Transition:
    shape: tuple[int, ...]
    ways: Sequence[tuple[float, _Landing]]  # each with its chance

    def back(self, values: Values, payoff: Values) -> Values:
        """What each state is worth before it, from what each is worth after."""
        worth, found = np.append(values, payoff), np.zeros(values.size, float)
        for chance, landing in self.ways:
            found += chance * worth.take(landing.index(self.shape))
        return found

    def forth(self, odds: Values, ended: Values) -> Values:
        """The odds of each state after it. Those of the battles that it ends are added to `ended`."""
        found = np.zeros(odds.size + len(ended), float)
        for chance, landing in self.ways:
            found += chance * np.bincount(landing.index(self.shape), odds.ravel(), len(found))
        ended += found[odds.size :]
        return found[: odds.size]


Stage = tuple[Transition, ...]  # in the order of play


class Steps:
    """One side's, in one round. Steps that come to the same are one object."""

    def __init__(self, states: States, round_: int) -> None:
        self.states, self.round, self.at = states, round_, states.everywhere(round_)
        self._landings: dict[bytes, _Landing] = {}
        self._alike: dict[Hashable, Transition] = {}
        self._played: dict[Hashable, Transition | None] = {}
        self.after = cache(self._after)

    def _after(self, cause: str, margin: int) -> Stage:
        sequence = self.states.setup.sequence
        steps = (each for each in (*sequence.opening, *sequence.following) if cause in each.on)
        return tuple(filter(None, (self._transition(each, margin) for each in steps)))

    def _transition(self, step: Step, margin: int) -> Transition | None:
        """None where it does nothing."""
        at = self.at.turned().turned(Rolling({}, margin))
        lanes = anywhere(at.holds(step.move)) if step.is_trigger else True
        if lanes is False:
            return None
        key = step, fingerprint(lanes), margin * (MARGIN in step.move.reads and not step.roll)
        if key not in self._played:
            self._played[key] = self._play(step, margin)
        return self._played[key]

    def _play(self, step: Step, margin: int) -> Transition | None:
        found, changes = dict[_Landing, int](), False
        for dice, count in ways_to_fall(step).items():
            pair, lead = Duellists(self.at), self.states.setup.narrow(margin)
            changes |= bool(Firing(step, pair, True, lead, (dice, 0)).changes)
            landing = self._landing(pair)
            found[landing] = found.get(landing, 0) + count
        chances = tuple((count / sum(found.values()), each) for each, count in found.items())
        return (
            self._alike.setdefault(chances, Transition(self.states.shape, chances))
            if changes
            else None
        )

    def _landing(self, pair: Duellists) -> _Landing:
        at, over = pair.at, anywhere(pair.over)
        code = (
            0 if over is False else judged(self.states, self.round, (at.me, at.enemy), pair.left)[1]
        )
        digits = self.states.digits(at.me, at.enemy, at.close)
        return self._landings.setdefault(
            fingerprint(*digits, over, code), _Landing(digits, over, code)
        )
