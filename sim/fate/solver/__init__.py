"""Exact odds and perfect play for Fate duels. numba is imported only once there is work for it."""

import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sim.commands import TryInstead
from sim.core.progress import Report, ignore, share_of
from sim.errors import InputError
from sim.fate.play.duel import firsts
from sim.fate.play.legality import circumstances
from sim.fate.play.script import may_reroll
from sim.fate.play.setup import Setup
from sim.fate.rules.actions import ROLLED
from sim.fate.rules.questions import ACTION
from sim.fate.solver.coarse import GAMES
from sim.fate.solver.helpers import phases_of
from sim.fate.solver.states import States, reads_round, rounds_of
from sim.run.cache import Cache
from sim.scenario.matchup import Matchup
from sim.scenario.reporting import PlaybookRow
from sim.scenario.strategy.lists import ORDINARY
from sim.scenario.voyage.outlook import Table
from sim.scenario.voyage.parts import OUT, TRACK
from sim.system import Exact

MOST_STATES = 8_000_000
MOST_STEPS = 300_000_000  # states times turns; `optimal` keeps nine bytes for each
MOST_WITHIN = 60_000_000
MOST_SPENT = 15
MOST_PURSES = 4096
_MOST_ARRIVALS = 20_000  # in a table, which travels with the leg before
_STEP_SECONDS, _GRAPH_SECONDS = 4e-7, 0.1
_WITH_NEW_ACTIONS = 1.5  # times as long
_A_SUPPORT, _REROLLS = 0.16, 0.9  # of a turn: for each kind of help; and for each side that may
_NETWORK_STEPS, _NETWORK_GRAPHS = 25, 8  # times as long, where a network must be asked


class FateSolver:
    coarse_games = GAMES

    def __init__(self, threads: int) -> None:
        self.threads = threads

    def actions(self, matchup: Matchup) -> list[str]:
        found = circumstances(matchup, ACTION.key, [0])
        own = [*ROLLED, *(each.key for each in matchup.house.actions)]
        return [name for name in own if any(name not in each.closed for each in found)]

    def check(self, matchup: Matchup) -> None:
        if not matchup.is_duel:
            ships = sum(len(side.ships) for side in matchup.sides)
            raise _refusal(
                matchup, f"this battle has {ships} ships, and the limit is 2, one a side"
            )
        states = States(setup := Setup([matchup]), 0)
        mine, theirs = states.mine, states.theirs
        helps = max(_kinds_of_help(setup, side) for side in (0, 1))
        for size, limit, what in (
            (states.size, MOST_STATES, "states"),
            (states.size * 2 * rounds_of(matchup), MOST_STEPS, "states over all its turns"),
            (states.size * helps, MOST_WITHIN, "states within one turn, with its supports"),
            (max(mine.most_spent, theirs.most_spent), MOST_SPENT, "invokes that one roll can take"),
            (mine.purses * theirs.purses, MOST_PURSES, "ways to hold invokes and fate points"),
        ):
            if size > limit:
                raise _refusal(
                    matchup, f"this duel has {size:,} {what}, and the limit is {limit:,}"
                )

    def work(self, matchup: Matchup) -> float:
        try:
            self.check(matchup)
        except InputError:
            return math.inf
        turns = 2 * rounds_of(matchup) * len(firsts(matchup))
        setup = Setup([matchup])
        supports = sum(_kinds_of_help(setup, side) for side in (0, 1)) / 2
        longer = (1 + _A_SUPPORT * supports) * (
            1 + _REROLLS * sum(may_reroll(matchup, side) for side in (0, 1))
        )
        steps = States(setup, 0).size * turns * _STEP_SECONDS * longer
        if matchup.house.actions:
            steps *= _WITH_NEW_ACTIONS
        graphs = turns * _GRAPH_SECONDS * longer * reads_round(matchup)
        if any(side.strategy.learned for side in matchup.sides):
            return steps * _NETWORK_STEPS + graphs * _NETWORK_GRAPHS
        return steps + graphs

    def knows_both_orders(self, matchup: Matchup) -> bool:
        return len(firsts(matchup)) == 2

    def solve(self, matchup: Matchup, report: Report = ignore) -> Exact:
        def work() -> Any:
            from sim.fate.solver.game import game_of

            played = [
                game_of(matchup, first).play(self.threads, own)
                for first, own in _orders(matchup, report)
            ]
            return np.mean(played, axis=0).tolist()

        return Exact(np.array(self._kept(matchup, "outcomes", work), float))

    def value(self, matchup: Matchup, forbid: str = "", report: Report = ignore) -> float:
        def work() -> float:
            from sim.fate.solver.game import Game

            games = ((Game(matchup, first, forbid), own) for first, own in _orders(matchup, report))
            return float(
                np.mean([game.induce(self.threads, own, keep=False) for game, own in games])
            )

        return min(max(float(self._kept(matchup, f"value without {forbid}", work)), 0.0), 1.0)

    def playbook(self, matchup: Matchup, report: Report = ignore) -> list[PlaybookRow]:
        def work() -> list[PlaybookRow]:
            from sim.fate.solver.game import game_of
            from sim.fate.solver.playbook import playbook

            games = []
            for first, own in _orders(matchup, report):
                games.append(game_of(matchup, first))
                games[-1].prepare(self.threads, own)
            return playbook(games)

        return list(self._kept(matchup, "playbook", work))

    def outlook(self, matchup: Matchup, report: Report = ignore) -> Table | None:
        from sim.fate.solver.game import game_of
        from sim.fate.solver.prospects import table_of

        bounds = matchup.carries_in or {}
        sizes = {name: int(most[0, 0]) + 1 for name, most in bounds.items() if name != OUT}
        sizes |= {TRACK + e.name: e.max + 1 for e in matchup.house.tracks if e.carries}
        if math.prod(sizes.values()) > _MOST_ARRIVALS:
            return None
        games = []
        for first, own in _orders(matchup, report):
            games.append(game_of(matchup.as_seen_by(1), first))
            games[-1].prepare(self.threads, own)
        return table_of(games, sizes)

    def _kept(self, matchup: Matchup, what: str, work: Callable[[], Any]) -> Any:
        self.check(matchup)
        if any(side.strategy.slips for side in matchup.sides):
            raise _refusal(matchup, f"the solver does not know of the slips that {ORDINARY} makes")
        cache, key = Cache("solutions"), matchup.packed + what.encode()
        text = cache.get(key)
        if text is None:
            text = memoryview(json.dumps(work()).encode())
            cache.put(key, text)
        return json.loads(bytes(text))


def _kinds_of_help(setup: Setup, side: int) -> int:
    """That a side's supports are worked out for, all together."""
    return sum(len(each.helped) for each in phases_of(setup, side) if each.member)


def _refusal(matchup: Matchup, why: str) -> InputError:
    sides = (
        side.fleet if side.strategy.optimal and side.strategy.skill is None else side.label
        for side in matchup.sides
    )
    return TryInstead(f"cannot solve it exactly: {why}. Sample it instead:", ["battle", *sides])


def _orders(matchup: Matchup, report: Report) -> list[tuple[int, Report]]:
    """Each side that can act first, with its share of the progress."""
    sides = firsts(matchup)
    return [
        (side, share_of(report, n / len(sides), 1 / len(sides))) for n, side in enumerate(sides)
    ]
