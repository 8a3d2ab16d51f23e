"""A duel with one side known to act first, solved turn by turn over all its states."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from typing import Any

import numpy as np

from sim.fate.setup import Tables
from sim.fate.solver import kernel
from sim.fate.solver.graph import Turn
from sim.fate.solver.states import States, reads_round, turned
from sim.run.cache import Cache
from sim.run.runner import cores
from sim.spec.matchup import GOALS, Matchup
from sim.system import OUTCOMES, STALEMATE

Tick = Callable[[], None]
# Blocks are always dealt into this many parts, so sums round the same way on any machine.
_PARTS = 4


class Game:
    def __init__(self, matchup: Matchup, first: int, forbid: str = "") -> None:
        self.matchup, self.first = matchup, first
        tables = Tables(matchup)
        self.turns = 2 * tables.rules.max_rounds
        self.states = (States(tables, 0), States(tables, 1))
        payoff = np.array(GOALS[matchup.goal])
        self.payoffs = (payoff, -payoff)
        self._timely = reads_round(matchup)
        self._turn = lru_cache(maxsize=2)(
            lambda side, round_: Turn(self.states[side], round_, "" if side else forbid)
        )
        self.values: Any = None  # [turn, state], to the side that acts, before it does
        self.chosen: Any = None

    def mover(self, turn: int) -> int:
        return (self.first + turn) % 2

    def turn(self, number: int) -> Turn:
        return self._turn(self.mover(number), number // 2 + 1 if self._timely else 1)

    def _flat(self, values: Any, turn: int) -> Any:
        return values.reshape(*self.states[self.mover(turn)].shape[:4], -1)

    def later(self, turn: int, following: Any = None) -> Any:
        """What each state is worth to this turn's mover, once it has acted."""
        side = self.mover(turn)
        if turn + 1 == self.turns:
            return self._flat(np.full(self.states[side].size, self.payoffs[side][STALEMATE]), turn)
        following = self.values[turn + 1] if following is None else following
        return self._flat(-turned(following.reshape(self.states[1 - side].shape)), turn)

    def induce(self, tick: Tick, keep: bool = True) -> float:
        """Work backwards from the last turn. Returns side a's value at the start."""
        rows = self.turns if keep else 1
        values, chosen = (
            np.zeros((rows, self.states[0].size)),
            np.zeros((rows, self.states[0].size), np.int8),
        )
        now = None
        for turn in reversed(range(self.turns)):
            later, now = self.later(turn, now), values[turn % rows]
            _in_parts(
                kernel.backward,
                self.turn(turn).graphs,
                later,
                self.payoffs[self.mover(turn)],
                self._flat(now, turn),
                self._flat(chosen[turn % rows], turn),
            )
            tick()
        if keep:
            self.values, self.chosen = values, chosen
        return float(values[0, self.states[self.first].start]) * (-1 if self.first else 1)

    def prepare(self, tick: Tick = lambda: None) -> None:
        """Have the values of every turn, from the cache if it holds them."""
        cache, key = Cache("solutions"), self.matchup.packed + bytes([self.first])
        cells = self.turns * self.states[0].size
        if self.values is None and (kept := cache.get(key)) and len(kept) == 9 * cells:
            self.values = np.frombuffer(kept, float, cells).reshape(self.turns, -1)
            self.chosen = np.frombuffer(kept, np.int8, cells, 8 * cells).reshape(self.turns, -1)
        if self.values is None:
            self.induce(tick)
            cache.put(key, self.values, self.chosen)
            cache.prune()

    def play(self, tick: Tick) -> tuple[Any, float]:
        """Carry the odds forwards from the start. Returns the outcomes and the mean length."""
        solved = self.matchup.has_optimal
        if solved:
            self.prepare(tick)
        size = self.states[0].size
        odds, outcomes, rounds = np.zeros(size), np.zeros(len(OUTCOMES)), 0.0
        odds[self.states[self.first].start] = 1
        for turn in range(self.turns):
            rounds += odds.sum() * (turn % 2 == 0)
            side, plan, here = self.mover(turn), self.turn(turn), self._flat(odds, turn)
            later = self.later(turn) if solved else here
            chosen = self._flat(
                np.array(self.chosen[turn]) if solved else np.zeros(size, np.int8), turn
            )
            onward, ended = np.zeros((_PARTS, *here.shape)), np.zeros((_PARTS, len(OUTCOMES)))
            given = (plan.graphs, here, later, self.payoffs[side], chosen, solved)
            stuck = max(
                _threads().map(
                    kernel.forward,
                    *([each] * _PARTS for each in given),
                    onward,
                    ended,
                    range(_PARTS),
                    [_PARTS] * _PARTS,
                )
            )
            if stuck >= 0 and (captain := plan.captains[0]):
                raise captain.stuck(plan.at(stuck >= 3, stuck % 3), True)
            outcomes += ended.sum(axis=0)
            odds = turned(onward.sum(axis=0).reshape(self.states[side].shape))
            tick()
        outcomes[STALEMATE] += odds.sum()
        return outcomes, float(rounds)


@cache
def _threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(_PARTS, cores()))


def _in_parts(work: Any, *arguments: Any) -> None:
    list(_threads().map(lambda part: work(*arguments, part, _PARTS), range(_PARTS)))


@lru_cache(maxsize=2)
def game_of(matchup: Matchup, first: int) -> Game:
    return Game(matchup, first)
