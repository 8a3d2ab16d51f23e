"""`optimal` as a captain, so that the sampler can play it."""

from typing import Any

import numpy as np

from sim.core.lanes import Lanes, Mask, both, some
from sim.fate.script import Captain, ScriptedCaptain
from sim.fate.solver import kernel
from sim.fate.solver.game import Game, game_of
from sim.fate.solver.kernel import ENEMY, ME
from sim.fate.switches import ACTIONS, RETURN_FIRE
from sim.fate.vessel import Situation
from sim.spec.matchup import Matchup

_REACH = 1 << 11  # further than any margin goes from zero


class OptimalCaptain:
    def __init__(self, game: Game, side: int) -> None:
        self.game, self.side = game, side

    def _turn(self, at: Situation, mover: int) -> int:
        return 2 * (at.round - 1) + (mover != self.game.first)

    def action(self, at: Situation, asked: Mask) -> dict[str, Mask]:
        states = self.game.states[self.side]
        numbers = np.ravel_multi_index(
            states.digits(at.me, at.enemy, at.close), states.shape, mode="clip"
        )
        chosen = self.game.chosen[self._turn(at, self.side)].take(numbers)
        acts = {action: both(asked, chosen == index) for index, action in enumerate(ACTIONS)}
        return {action: lanes for action, lanes in acts.items() if some(lanes)}

    def spend(self, question: str, at: Situation, asked: Mask) -> Lanes:
        return self._answer(question, at, both(asked, at.me.purse > 0)).astype(at.me.tables.dtype)

    def agrees(self, question: str, at: Situation, asked: Mask) -> Mask:
        return some(asked) and both(asked, self._answer(question, at, asked) == 0)

    def _answer(self, question: str, at: Situation, asked: Mask) -> Any:
        """Look one turn ahead into the solved values, once for each distinct question."""
        answers, lanes = np.zeros(len(asked), np.int64), np.flatnonzero(asked)
        if not len(lanes):
            return answers
        mover = at.dice.side
        who, number = ME if mover == self.side else ENEMY, self._turn(at, mover)
        turn, seen = self.game.turn(number), at.origin or at
        seen = seen if who == ME else seen.turned()
        digits = turn.states.digits(seen.me, seen.enemy, seen.close)
        close, hand, mine, its, my_purse, its_purse = (
            each[lanes].astype(np.int64) for each in digits
        )
        program = turn.graphs.program[close, hand, mine, its].astype(np.int64)
        beside = (
            at.beside if question == "defend" and at.action in ("broadside", RETURN_FIRE) else 0
        )
        margin, beside = (
            np.broadcast_to(each, len(asked))[lanes].astype(np.int64)
            for each in (at.margin, beside)
        )
        shape = (len(turn.positions), 2 * _REACH, 2 * _REACH)
        moments, inverse = np.unique(
            np.ravel_multi_index((program, margin + _REACH, beside + _REACH), shape),
            return_inverse=True,
        )
        nodes = [
            turn.asked[p, who, question, at.action, m - _REACH, b - _REACH]
            for p, m, b in zip(
                *(each.tolist() for each in np.unravel_index(moments, shape)), strict=True
            )
        ]
        action = ACTIONS.index("broadside" if at.action == RETURN_FIRE else at.action)
        pair = my_purse * turn.graphs.its_purses + its_purse
        asks = (turn.graphs.spans[program, action, 0], mine, its, np.array(nodes)[inverse], pair)
        shape_of_asks = tuple(int(each.max()) + 1 for each in asks)
        distinct, inverse = np.unique(
            np.ravel_multi_index(asks, shape_of_asks), return_inverse=True
        )
        found = np.zeros(len(distinct), np.int64)
        rows = np.stack(np.unravel_index(distinct[::-1], shape_of_asks), axis=1)
        kernel.answer(turn.graphs, self.game.later(number), self.game.payoffs[mover], rows, found)
        answers[lanes] = found[::-1][inverse]
        return answers


def captains_of(matchup: Matchup, first: int) -> tuple[Captain, Captain]:
    game = game_of(matchup, first)
    game.prepare()

    def captain(side: int) -> Captain:
        strategy = matchup.sides[side].strategy
        return OptimalCaptain(game, side) if strategy.optimal else ScriptedCaptain(strategy)

    return captain(0), captain(1)
