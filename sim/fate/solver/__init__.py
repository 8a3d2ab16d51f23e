"""Exact odds and perfect play for Fate duels. numba is imported only once there is work for it."""

import json
from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

from sim.errors import InputError
from sim.fate.duel import firsts
from sim.fate.setup import Tables
from sim.fate.solver.states import States
from sim.fate.switches import ACTIONS
from sim.run.cache import Cache
from sim.spec.matchup import Matchup
from sim.system import Exact, Progress

MOST_STATES = 8_000_000
MOST_STEPS = 300_000_000  # states times turns; `optimal` keeps nine bytes for each
MOST_SPENT = 15  # a script's answers are the bits of a uint16
MOST_PURSES = 4096


class FateSolver:
    def actions(self, matchup: Matchup) -> list[str]:
        left_out = ("hold", "concede", *(() if matchup.rules.allow_flee else ("flee",)))
        return [action for action in ACTIONS if action not in left_out]

    def check(self, matchup: Matchup) -> None:
        if not matchup.is_duel:
            ships = sum(len(side.ships) for side in matchup.sides)
            raise _refusal(
                matchup, f"this battle has {ships} ships, and the limit is 2, one a side"
            )
        states = States(Tables(matchup), 0)
        mine, theirs = states.mine, states.theirs
        for size, limit, what in (
            (states.size, MOST_STATES, "states"),
            (states.size * 2 * matchup.rules.max_rounds, MOST_STEPS, "states over all its turns"),
            (max(mine.most_spent, theirs.most_spent), MOST_SPENT, "invokes that one roll can take"),
            (mine.purses * theirs.purses, MOST_PURSES, "ways to hold invokes and fate points"),
        ):
            if size > limit:
                raise _refusal(
                    matchup, f"this duel has {size:,} {what}, and the limit is {limit:,}"
                )

    def solve(self, matchup: Matchup, progress: Progress | None = None) -> Exact:
        def work() -> list[float]:
            from sim.fate.solver.game import game_of

            orders = firsts(Tables(matchup))
            tick = _ticker(
                progress, len(orders) * 2 * matchup.rules.max_rounds * (1 + matchup.has_optimal)
            )
            played = [game_of(matchup, first).play(tick) for first in orders]
            return list(np.mean([[*outcomes, rounds] for outcomes, rounds in played], axis=0))

        *rates, rounds = self._kept(matchup, "outcomes", work)
        return Exact(tuple(min(rate, 1.0) for rate in rates), rounds)

    def value(self, matchup: Matchup, forbid: str = "", progress: Progress | None = None) -> float:
        def work() -> float:
            from sim.fate.solver.game import Game

            orders = firsts(Tables(matchup))
            tick = _ticker(progress, len(orders) * 2 * matchup.rules.max_rounds)
            return float(
                np.mean([Game(matchup, first, forbid).induce(tick, keep=False) for first in orders])
            )

        return min(max(float(self._kept(matchup, f"value without {forbid}", work)), 0.0), 1.0)

    def playbook(self, matchup: Matchup) -> list[dict[str, Any]]:
        def work() -> list[dict[str, Any]]:
            from sim.fate.solver.game import game_of
            from sim.fate.solver.playbook import playbook

            games = [game_of(matchup, first) for first in firsts(Tables(matchup))]
            for game in games:
                game.prepare()
            return playbook(games)

        return list(self._kept(matchup, "playbook", work))

    def _kept(self, matchup: Matchup, what: str, work: Callable[[], Any]) -> Any:
        self.check(matchup)
        cache, key = Cache("solutions"), matchup.packed + what.encode()
        text = cache.get(key)
        if text is None:
            text = memoryview(json.dumps(work()).encode())
            cache.put(key, text)
        return json.loads(bytes(text))


def _refusal(matchup: Matchup, why: str) -> InputError:
    sides = " ".join(side.fleet if side.strategy.optimal else side.label for side in matchup.sides)
    return InputError(
        f"cannot solve it exactly: {why}. Sample it instead: weathergage battle {sides}"
    )


def _ticker(progress: Progress | None, steps: int) -> Callable[[], None]:
    done = count(1)
    return lambda: progress(next(done), steps) if progress else None
