"""A duel with one side known to act first, solved turn by turn over all its states."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from typing import Any

import numpy as np

from sim.core.arrays import Integers
from sim.core.driver import OUTCOMES
from sim.core.progress import Report, share_of
from sim.fate.questions import ACTION
from sim.fate.setup import Setup
from sim.fate.solver import kernel
from sim.fate.solver.ends import GOES_ON, Ends, ends_of
from sim.fate.solver.graph import TurnGraph
from sim.fate.solver.states import States, Values, reads_round, turned
from sim.run.cache import Cache
from sim.spec.matchup import GOALS, Matchup
from sim.spec.referee import Referee
from sim.spec.script import Script

# Blocks are always dealt into this many parts, so sums round the same way on any machine.
_PARTS = 4
_MOST_KEPT = 200_000_000  # bytes


class _Turns:
    """A duel's graphs, for both orders of acting. Asking a network for its answers is slow."""

    def __init__(self, matchup: Matchup, forbid: str) -> None:
        setup, self.forbid = Setup([matchup]), forbid
        self.states, self.timely = (States(setup, 0), States(setup, 1)), reads_round(matchup)
        self._kept: dict[tuple[int, int], TurnGraph] = {}
        self._size = 0
        referee = Referee.of(matchup)
        self.opens_rounds = bool(referee and referee.reads_round)
        self._ends = cache(lambda side, round_: ends_of(self.states[side], round_))

    def ends(self, side: int, round_: int) -> Ends:
        return self._ends(side, round_ if self.opens_rounds else 1)

    def of(self, side: int, round_: int) -> TurnGraph:
        key = side, round_ if self.timely else 1
        if key not in self._kept:
            if self._size > _MOST_KEPT and len(self._kept) > 1:
                self._size -= self._kept.popitem()[1].size
            self._kept[key] = TurnGraph(self.states[side], key[1], "" if side else self.forbid)
            self._size += self._kept[key].size
        return self._kept[key]


_turns_of = lru_cache(maxsize=1)(_Turns)


class Game:
    def __init__(self, matchup: Matchup, first: int, forbid: str = "") -> None:
        self.matchup, self.first = matchup, first
        self.turns, self._graphs = 2 * matchup.rules.max_rounds, _turns_of(matchup, forbid)
        self.states = self._graphs.states
        payoff = np.array(GOALS[matchup.goal] * len(matchup.endings), float)
        self.payoffs = (payoff, -payoff)
        self.values: Any = None  # [turn, state], to the side that acts, before it does
        self.chosen: Any = None

    def mover(self, turn: int) -> int:
        return (self.first + turn) % 2

    def turn(self, number: int) -> TurnGraph:
        return self._graphs.of(self.mover(number), number // 2 + 1)

    def ends(self, turn: int) -> Ends:
        return self._graphs.ends(self.mover(turn), turn // 2 + 1)

    def graphs(self, turn: int) -> kernel.Graphs:
        return self.turn(turn).graphs._replace(ends=self.ends(turn).leaving)

    def _closing(self, turn: int) -> Integers:
        """Where the battle ends after this turn with both ships there."""
        return self.ends(turn).at_time if turn + 1 == self.turns else self.ends(turn).called

    def _opening(self, turn: int) -> Integers | None:
        return self.ends(turn).called if self._graphs.opens_rounds and turn % 2 == 0 else None

    def _settle(self, values: Any, codes: Integers | None, turn: int) -> Any:
        """Give the states in which the battle is over their payoffs."""
        if codes is not None and (over := codes != GOES_ON).any():
            values[:, :, over] = self.payoffs[self.mover(turn)][codes[over], None]
        return values

    def _stop(self, odds: Any, codes: Integers | None) -> Values:
        """Take the odds of those states away. Returns them, for each ending and outcome."""
        ended = np.zeros_like(self.payoffs[0])
        if codes is not None and (over := codes != GOES_ON).any():
            np.add.at(ended, codes[over], odds[:, :, over].sum(axis=(0, 1, 3), dtype=float))
            odds[:, :, over] = 0
        return ended

    def _flat(self, values: Any, turn: int) -> Any:
        return values.reshape(*self.states[self.mover(turn)].shape[:4], -1)

    def later(self, turn: int, following: Values | None = None) -> Any:
        """What each state is worth to this turn's mover, once it has acted."""
        side = self.mover(turn)
        if turn + 1 == self.turns:
            values = np.zeros(self.states[side].size, float)
        else:
            following = self.values[turn + 1] if following is None else following
            values = -turned(following.reshape(self.states[1 - side].shape))
        return self._settle(self._flat(values, turn), self._closing(turn), turn)

    def induce(self, threads: int, report: Report, keep: bool = True) -> float:
        """Work backwards from the last turn. Returns side a's value at the start."""
        rows = self.turns if keep else 1
        values, chosen = (
            np.zeros((rows, self.states[0].size), float),
            np.zeros((rows, self.states[0].size), np.int8),
        )
        now = None
        for turn in reversed(range(self.turns)):
            later, now = self.later(turn, now), values[turn % rows]
            given = (
                self.graphs(turn),
                later,
                self.payoffs[self.mover(turn)],
                self._flat(now, turn),
                self._flat(chosen[turn % rows], turn),
            )
            _in_parts(threads, kernel.backward, [given] * _PARTS)
            self._settle(self._flat(now, turn), self._opening(turn), turn)
            report(1 - turn / self.turns)
        if keep:
            self.values, self.chosen = values, chosen
        return float(values[0, self.states[self.first].start]) * (-1 if self.first else 1)

    def prepare(self, threads: int, report: Report) -> None:
        """Have the values of every turn, from the cache if it holds them."""
        cache, key = Cache("solutions"), self.matchup.packed + bytes([self.first])
        cells = self.turns * self.states[0].size
        if self.values is None and (kept := cache.get(key)) and len(kept) == 9 * cells:
            self.values = np.frombuffer(kept, float, cells).reshape(self.turns, -1)
            self.chosen = np.frombuffer(kept, np.int8, cells, 8 * cells).reshape(self.turns, -1)
        if self.values is None:
            self.induce(threads, report)
            cache.put(key, self.values, self.chosen)
            cache.prune()

    def play(self, threads: int, report: Report) -> Values:
        """Carry the odds forwards from the start. Returns those of each [round, ending, outcome]."""
        solved = self.matchup.has_optimal
        if solved:
            self.prepare(threads, share_of(report, 0, 0.5))
            report = share_of(report, 0.5, 0.5)
        size = self.states[0].size
        odds, found = (
            np.zeros(size, float),
            np.zeros((self.turns // 2, len(self.payoffs[0])), float),
        )
        odds[self.states[self.first].start] = 1
        for turn in range(self.turns):
            side, plan, here = self.mover(turn), self.turn(turn), self._flat(odds, turn)
            found[turn // 2] += self._stop(here, self._opening(turn))
            later = self.later(turn) if solved else here
            chosen = self._flat(
                np.array(self.chosen[turn], np.int8) if solved else np.zeros(size, np.int8), turn
            )
            onward, ended = (
                np.zeros((_PARTS, *here.shape), float),
                np.zeros((_PARTS, found.shape[1]), float),
            )
            given = (self.graphs(turn), here, later, self.payoffs[side], chosen, solved)
            parts = [(*given, *own) for own in zip(onward, ended, strict=True)]
            stuck = max(_in_parts(threads, kernel.forward, parts))
            if stuck >= 0 and isinstance(script := plan.scripts[0], Script):
                raise script.stuck(ACTION, plan.at(*divmod(stuck, 3)), True)
            after = onward.sum(axis=0, dtype=float)
            found[turn // 2] += ended.sum(axis=0, dtype=float) + self._stop(
                after, self._closing(turn)
            )
            odds = turned(after.reshape(self.states[side].shape))
            report((turn + 1) / self.turns)
        return found.reshape(len(found), -1, len(OUTCOMES))


def _in_parts(
    threads: int, work: Callable[..., int], arguments: list[tuple[Any, ...]]
) -> list[int]:
    """Threads last for one turn, since a forked child would wait for ever on its parent's."""

    def part(number: int) -> int:
        return work(*arguments[number], number, _PARTS)

    if threads == 1:
        return [part(number) for number in range(_PARTS)]
    with ThreadPoolExecutor(min(threads, _PARTS)) as pool:
        return list(pool.map(part, range(_PARTS)))


@lru_cache(maxsize=2)
def game_of(matchup: Matchup, first: int) -> Game:
    return Game(matchup, first)
