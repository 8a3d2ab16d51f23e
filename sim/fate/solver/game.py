"""A duel with one side known to act first, solved turn by turn over all its states."""

import operator
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from sim.core.arrays import Integers
from sim.core.driver import OUTCOMES
from sim.core.progress import Report, share_of
from sim.errors import InputError
from sim.fate.play.setup import Setup
from sim.fate.rules.actions import ACTIONS, SUPPORTS
from sim.fate.rules.questions import ACTION
from sim.fate.solver import kernel
from sim.fate.solver.ends import GOES_ON, Ends, ends_of
from sim.fate.solver.graph import TurnGraph
from sim.fate.solver.helpers import phases_of
from sim.fate.solver.stakes import fate_offsets, payoffs_of
from sim.fate.solver.states import ROUNDS, States, Values, reads_round, rounds_of, turned
from sim.fate.solver.steps import Stage, Steps
from sim.run.cache import Cache
from sim.scenario.house_rules.definition import TURN
from sim.scenario.matchup import Matchup
from sim.scenario.scene.referee import Referee
from sim.scenario.strategy.script import Script

# Odds are always carried forwards in this many parts, so sums round the same way on any machine.
_PARTS = 4
MOST_CELLS = 160_000_000  # states, times the stages that can follow an action
_ONE_PART_FROM = 40_000_000  # cells, as each part carries the odds on into a copy of its own
_MOST_KEPT, _MOST_WITHIN = 200_000_000, 100_000_000  # bytes: of graphs, and of values within turns


class Solved(NamedTuple):
    """One phase of one turn. Its states have a copy for each kind of help so far."""

    later: Any  # what its leaves lead to
    values: Any  # to the side that acts
    chosen: Any


class _Turns:
    """A duel's graphs, for both orders of acting. Asking a network for its answers is slow."""

    def __init__(self, matchup: Matchup, forbid: str) -> None:
        setup, self.forbid = Setup([matchup]), forbid
        self.states, self.timely = (States(setup, 0), States(setup, 1)), reads_round(matchup)
        self.phases = phases_of(setup, 0), phases_of(setup, 1)
        self._kept: dict[tuple[int, int], list[TurnGraph]] = {}
        self._size = 0
        referee = Referee.of(matchup)
        self.opens_rounds = bool(referee and referee.reads_round)
        self.timely |= self.opens_rounds and bool(matchup.house.moves)
        self._ends = cache(lambda side, round_: ends_of(self.states[side], round_))
        self._steps = lru_cache(maxsize=4)(lambda side, round_: Steps(self.states[side], round_))
        self._steps_vary = self.opens_rounds or bool(matchup.house.reads & ROUNDS)

    def steps(self, side: int, round_: int) -> Steps:
        return self._steps(side, round_ if self._steps_vary else 1)

    def ends(self, side: int, round_: int) -> Ends:
        return self._ends(side, round_ if self.opens_rounds else 1)

    def of(self, side: int, round_: int) -> list[TurnGraph]:
        """A graph for each phase."""
        key = side, round_ if self.timely else 1
        if key not in self._kept:
            if self._size > _MOST_KEPT and len(self._kept) > 1:
                self._size -= sum(each.size for each in self._kept.popitem()[1])
            self._kept[key] = [
                TurnGraph(self.steps(*key), key[1], *phases, "" if side else self.forbid)
                for phases in zip(self.phases[side], [*self.phases[side][1:], None], strict=True)
            ]
            for each in self._kept[key]:
                self._size += each.size
                _check_copies(each)
        return self._kept[key]


def _check_copies(turn: TurnGraph) -> None:
    """How many there are is known only once the graph is."""
    if (cells := len(turn.stages) * turn.states.size) > MOST_CELLS:
        raise InputError(
            f"cannot solve it exactly: its house rules can follow an action in {len(turn.stages)} "
            f"ways, which makes {cells:,} states, and the limit is {MOST_CELLS:,}. Sample it instead."
        )


_turns_of = lru_cache(maxsize=1)(_Turns)


class Game:
    def __init__(self, matchup: Matchup, first: int, forbid: str = "") -> None:
        self.matchup, self.first = matchup, first
        self.turns, self._graphs = 2 * matchup.rules.max_rounds, _turns_of(matchup, forbid)
        self.states = self._graphs.states
        # A coarse game may begin later than the battle, whose turns before then all play alike.
        self.begins = self.turns - 2 * rounds_of(matchup)
        payoff = payoffs_of(self.states[0])
        self.payoffs, self._offsets = (payoff, -payoff), [fate_offsets(e) for e in self.states]
        self.values: Any = None  # [turn, state], to the side that acts, as its first phase begins
        self.chosen: Any = None
        self._within: dict[int, list[Solved]] = {}  # by turn

    def mover(self, turn: int) -> int:
        return (self.first + turn) % 2

    def turn(self, number: int) -> list[TurnGraph]:
        return self._graphs.of(self.mover(number), number // 2 + 1)

    def ends(self, turn: int) -> Ends:
        return self._graphs.ends(self.mover(turn), turn // 2 + 1)

    def graphs(self, turn: int, plan: TurnGraph) -> kernel.Graphs:
        return plan.graphs._replace(ends=self.ends(turn).leaving)

    def _closing(self, turn: int) -> Integers:
        """Where the battle ends after this turn with both ships there."""
        return self.ends(turn).at_time if turn + 1 == self.turns else self.ends(turn).called

    def _opening(self, turn: int) -> Integers | None:
        return self.ends(turn).called if self._graphs.opens_rounds and turn % 2 == 0 else None

    def _settle(self, values: Any, codes: Integers | None, turn: int) -> Any:
        """Give the states in which the battle is over their payoffs."""
        if codes is not None and (over := codes != GOES_ON).any():
            side = self.mover(turn)
            values[:, :, over] = self.payoffs[side][codes[over, None] + self._offsets[side]]
        return values

    def _stop(self, odds: Any, codes: Integers | None) -> Values:
        """Take the odds of those states away. Returns them, for each ending and outcome."""
        ended = np.zeros_like(self.payoffs[0])
        if codes is not None and (over := codes != GOES_ON).any():
            np.add.at(ended, codes[over], odds[:, :, over].sum(axis=(0, 1, 3), dtype=float))
            odds[:, :, over] = 0
        return ended

    def _flat(self, values: Any, turn: int) -> Any:
        """As the kernel takes one or more copies of the states."""
        shape = self.states[self.mover(turn)].shape
        return values.reshape(-1, *shape[1:4], shape[4] * shape[5])

    def _opening_steps(self, turn: int) -> Stage:
        return self._graphs.steps(self.mover(turn), turn // 2 + 1).after(TURN, 0)

    def _before(self, stage: Stage, values: Values, turn: int) -> Any:
        for step in reversed(stage):
            values = step.back(values, self.payoffs[self.mover(turn)])
        return self._flat(values, turn)

    def _begun(self, turn: int, values: Values) -> Values:
        """What each state is worth to this turn's mover, before its opening steps."""
        if stage := self._opening_steps(turn):
            values = self._settle(self._before(stage, values, turn), self._opening(turn), turn)
        return values.ravel()

    def within(self, turn: int, threads: int) -> list[Solved]:
        """Each phase, from the kept values. To keep every turn's would take many times the memory."""
        if turn not in self._within:
            row = turn - self.begins
            following = self.values[row + 1] if turn + 1 < self.turns else None
            first = self._flat(self.values[row], turn), self._flat(self.chosen[row], turn)
            self._keep(turn, self._work_out(turn, following, threads, first))
        return self._within[turn]

    def _keep(self, turn: int, phases: list[Solved]) -> None:
        """Each side's last turn is always kept, as a coarse game's first two stand for many."""
        self._within[turn] = phases
        sizes = {t: sum(each.later.nbytes for each in own) for t, own in self._within.items()}
        while len(sizes) > 2 and sum(sizes.values()) > _MOST_WITHIN:
            oldest = next(iter(sizes))
            del sizes[oldest], self._within[oldest]

    def _work_out(
        self,
        turn: int,
        following: Values | None,
        threads: int,
        first: tuple[Any, Any] | None = None,
    ) -> list[Solved]:
        """From the values as the next turn begins. `first` is the first phase's, if those are known."""
        side, found = self.mover(turn), list[Solved]()
        if following is None:
            values = np.zeros(self.states[side].size, float)
        else:
            values = -turned(self._begun(turn + 1, following).reshape(self.states[1 - side].shape))
        values = self._settle(self._flat(values, turn), self._closing(turn), turn)
        for number, plan in reversed(list(enumerate(self.turn(turn)))):
            later = self._staged(plan, values, turn)
            values, chosen = (
                first if first and not number else self._backward(turn, plan, later, threads)
            )
            if number or not first:
                self._settle(values, self._ended_at_once(turn, number), turn)
            found.insert(0, Solved(later, values, chosen))
        return found

    def _staged(self, plan: TurnGraph, values: Any, turn: int) -> Any:
        """What each state is worth once a phase's action is over, for each stage that may follow."""
        if not any(stage for _, stage in plan.stages):
            return values
        kinds = values.reshape(-1, plan.states.size)
        found = np.empty((len(plan.stages), plan.states.size), float)
        for row, (kind, stage) in zip(found, plan.stages, strict=True):
            row[...] = self._before(stage, kinds[kind], turn).ravel()
        return self._flat(found, turn)

    def _backward(self, turn: int, plan: TurnGraph, later: Any, threads: int) -> tuple[Any, Any]:
        values = self._flat(np.empty(len(plan.phase.helped) * plan.states.size, float), turn)
        chosen = np.empty(values.shape, np.int8)
        new = range(len(SUPPORTS if plan.phase.member else ACTIONS), len(plan.names))
        ties = np.zeros((2 if plan.graphs.free and new else 0, *chosen.shape), np.uint32)
        given = (later, self.payoffs[self.mover(turn)], values, chosen, ties)
        self._in_parts(turn, plan, threads, kernel.backward, [given] * min(threads, _PARTS))
        if len(ties):
            _favour(chosen, ties, new)
        return values, chosen

    def _ended_at_once(self, turn: int, phase: int = 0) -> Integers | None:
        """Where the battle is over as a phase begins."""
        if self.matchup.house.supports if phase else self._opening_steps(turn):
            return self.ends(turn).called
        return None if phase else self._opening(turn)

    def _in_parts(
        self,
        turn: int,
        plan: TurnGraph,
        threads: int,
        work: Callable[..., int],
        arguments: list[tuple[Any, ...]],
    ) -> list[int]:
        """Threads last for one phase, since a forked child would wait for ever on its parent's."""
        graphs, parts = self.graphs(turn, plan), len(arguments)

        def part(number: int) -> int:
            room = kernel.room_for(graphs)
            return work(graphs, room, *plan.tiling.part(number, parts), *arguments[number])

        if threads == 1:
            return [part(number) for number in range(parts)]
        with ThreadPoolExecutor(min(threads, parts)) as pool:
            return list(pool.map(part, range(parts)))

    def induce(self, threads: int, report: Report, keep: bool = True) -> float:
        """Work backwards from the last turn. Returns side a's value at the start."""
        rows = self.turns - self.begins if keep else 1
        values = np.zeros((rows, self.states[0].size), float)
        chosen = np.zeros((rows, self.states[0].size), np.int8)
        now = None
        for turn in reversed(range(self.begins, self.turns)):
            row, phases = (turn - self.begins) % rows, self._work_out(turn, now, threads)
            now = values[row]
            now[...], chosen[row] = phases[0].values.ravel(), phases[0].chosen.ravel()
            if keep and phases[1:]:
                self._keep(turn, phases)
            report((self.turns - turn) / (self.turns - self.begins))
        if keep:
            self.values, self.chosen = values, chosen
        return float(self.opening(values[0])[self.states[self.first].start])

    def opening(self, values: Values) -> Values:
        """What it is worth to side a to start in each state, given the first turn's values."""
        return self._begun(self.begins, np.array(values, float)) * (-1 if self.first else 1)

    def prepare(self, threads: int, report: Report) -> None:
        """Have the values of every turn, from the cache if it holds them."""
        cache, key = Cache("solutions"), self.matchup.packed + bytes([self.first])
        rows = self.turns - self.begins
        cells = rows * self.states[0].size
        if self.values is None and (kept := cache.get(key)) and len(kept) == 9 * cells:
            self.values = np.frombuffer(kept, float, cells).reshape(rows, -1)
            self.chosen = np.frombuffer(kept, np.int8, cells, 8 * cells).reshape(rows, -1)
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
        odds = np.zeros(self.states[0].size, float)
        found = np.zeros((self.turns // 2, len(self.payoffs[0])), float)
        odds[self.states[self.first].start] = 1
        for turn in range(self.turns):
            here, ended = self._flat(odds, turn), found[turn // 2]
            ended += self._stop(here, self._opening(turn))
            here = self._flat(_through(self._opening_steps(turn), here, ended), turn)
            for number, plan in enumerate(self.turn(turn)):
                ended += self._stop(here, self._ended_at_once(turn, number))
                own = self.within(turn, threads)[number] if solved else None
                here = self._forward(turn, plan, here, own, threads, ended)
            ended += self._stop(here, self._closing(turn))
            odds = turned(here.reshape(self.states[self.mover(turn)].shape))
            report((turn + 1) / self.turns)
        return found.reshape(len(found), -1, len(OUTCOMES))

    def _forward(
        self,
        turn: int,
        plan: TurnGraph,
        odds: Any,
        solved: Solved | None,
        threads: int,
        ended: Values,
    ) -> Any:
        """The odds of each state after a phase. Those of the battles that it ends are added to `ended`."""
        size = plan.states.size
        copies = _PARTS if len(plan.stages) * size < _ONE_PART_FROM else 1
        onward = np.zeros((copies, len(plan.stages), size), float)
        over = np.zeros((copies, len(ended)), float)
        later = solved.later if solved else odds
        chosen = np.array(solved.chosen, np.int8) if solved else np.zeros(odds.shape, np.int8)
        given = (odds, later, self.payoffs[self.mover(turn)], chosen, solved is not None)
        parts = [
            (*given, self._flat(own, turn), each) for own, each in zip(onward, over, strict=True)
        ]
        stuck = max(self._in_parts(turn, plan, threads, kernel.forward, parts))
        if stuck >= 0 and isinstance(script := plan.scripts[0], Script):
            raise script.stuck(ACTION, plan.at(*divmod(stuck, 3)), True)
        after = reduce(operator.iadd, onward)
        for (kind, stage), own in zip(plan.stages, after, strict=True):
            if stage:
                after[kind] += _through(stage, own, ended)
        ended += over.sum(axis=0, dtype=float)
        return self._flat(after[: sum(not stage for _, stage in plan.stages)], turn)


def _favour(chosen: Integers, ties: Integers, new: range) -> None:
    """Give the ties to a new action that is more often better than ours than it is worse.

    They would otherwise hide a dominant action, as a ship that is sure to win is in no hurry.
    """
    best = [ties[0] >> action & 1 > 0 for action in new]
    needed = np.isin(chosen, new)
    for action, own in reversed(list(zip(new, best, strict=True))):
        if np.count_nonzero(own & needed) > np.count_nonzero((ties[1] >> action & 1) > own):
            chosen[own] = action


def _through(stage: Stage, odds: Values, ended: Values) -> Values:
    for step in stage:
        odds = step.forth(odds, ended)
    return odds


@lru_cache(maxsize=2)
def game_of(matchup: Matchup, first: int) -> Game:
    return Game(matchup, first)
