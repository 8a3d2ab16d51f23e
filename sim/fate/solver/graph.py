"""One phase of a side's turn as a small graph of rolls and decisions, from the table of actions.

A node stands for a moment in the turn, for all hulls and purses at once. Moments with the same
future are one node, so the defender's step is shared by every roll and purse that leads to it.
The kernel that walks these graphs knows nothing of the rules.
"""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.core.arrays import Integers, Lanes, count, pick, total, when
from sim.core.dice import FUDGE_WAYS
from sim.core.policy import Amounts, Chosen, Legal, Options
from sim.fate.play import contests
from sim.fate.play.roster import Contest
from sim.fate.play.script import FateScript, may_reroll
from sim.fate.play.situation import Moment, Rolling, Situation
from sim.fate.rules.actions import HELP, HOLD, Action
from sim.fate.rules.crew import bit_of
from sim.fate.rules.questions import (
    ACTION,
    QUESTIONS,
    REROLL,
    SUPPORT,
)
from sim.fate.rules.rolls import draws_fire
from sim.fate.solver.action import SPENDING, ActionGraph, Decision, Position
from sim.fate.solver.helpers import Phase
from sim.fate.solver.kernel import (
    ENEMY,
    ME,
    ROOTS,
    UNSCRIPTED,
    Graphs,
)
from sim.fate.solver.stakes import fate_offsets
from sim.fate.solver.states import Axes
from sim.fate.solver.steps import Stage, Steps
from sim.fate.solver.tiles import Tiling
from sim.learn.policy import NetworkPolicy
from sim.scenario.matchup import Matchup

_ASKED = 300  # bytes, for each moment at which a side is asked
_NO_CONTEST = Contest(0, 0, 0)


class TurnGraph:
    def __init__(
        self, steps: Steps, round_: int, phase: Phase, next_: Phase | None, forbid: str = ""
    ) -> None:
        self.steps, self.round, self.forbid = steps, round_, forbid
        self.phase, self.next = phase, next_
        self.states = states = steps.states
        self.setup, self.rules = states.setup, states.setup.rules
        self.sequence = self.setup.sequence
        self.actions = self.sequence.supports if phase.member else self.sequence.actions
        self.names = tuple(self.actions)
        self.choice = Decision(ME, (SUPPORT if phase.member else ACTION).key, "")
        # A script's answers are the bits of a uint32, of which `break_away` takes one.
        assert len(self.sequence.choices) <= 32
        # What a leaf can lead to: a kind of help, and what house rules make follow the action.
        kinds = range(len(next_.helped) if next_ else 1)
        self.stages: dict[tuple[int, Stage], int] = {(kind, ()): kind for kind in kinds}
        self.axes = (states.mine, states.theirs)
        self.scripts = [_fixed_policy(self.setup.matchup, each.side) for each in self.axes]
        self.may_reroll = [
            each.most_spent > 0 and may_reroll(self.setup.matchup, each.side) for each in self.axes
        ]
        self.toughest = [
            int(self.setup.hulls.facts["can_absorb"][a.hulls].max()) for a in self.axes
        ]
        self.nodes: list[tuple[int, ...]] = []
        self.children: list[int] = []
        # For `optimal`: nodes by position, and by the kind of help that they lead to.
        self.asked: dict[tuple[int, int, Decision], int] = {}
        self._numbers: dict[tuple[tuple[int, ...], bytes], int] = {}
        self._bits: list[NDArray[np.uint32]] = []
        self.script = cache(self._script)
        self.at = cache(self._at)
        self.graphs = self._compile()
        self.tiling = Tiling.whole(self.graphs)
        for scaffold in (self.nodes, self.children, self._numbers, self._bits):
            scaffold.clear()
        self.script.cache_clear()
        self.at.cache_clear()
        self.size = sum(np.asarray(each).nbytes for each in self.graphs) + _ASKED * len(self.asked)

    def onward(self, helped: Lanes) -> Lanes:
        """The kind of help in the next phase."""
        return self.next.kinds.take(helped) if self.next else 0

    def node_for(self, position: int, onward: int, decision: Decision) -> int:
        """The node at which this is asked, or -1.

        A real hull may have other skills than the one that stands for it in a coarse game, and so come
        to a margin that the graph lacks. The nearest margin then serves.
        """
        if (position, onward, decision) not in self.asked:
            margin, beside = decision.margin, decision.beside
            gaps = {
                node: abs(each.margin - margin) + abs(each.beside - beside)
                for (*own, each), node in self.asked.items()
                if own == [position, onward]
                and each._replace(margin=margin, beside=beside) == decision
            }
            return min(gaps, key=gaps.__getitem__, default=-1)
        return self.asked[position, onward, decision]

    def _at(
        self, range_: int, holder: int, boosts: tuple[int, int] = (0, 0), helped: int = 0
    ) -> Situation:
        """Every hull and purse at once, each along its own axis."""
        grid = np.ix_(*(np.arange(size, dtype=np.intp) for size in self.states.shape[2:]))
        close, closed = self.states.ranges[range_]
        me, enemy = (
            axes.vessel(grid[who], grid[2 + who], holder == who + 1, closed).earn(boosts[who])[0]
            for who, axes in enumerate(self.axes)
        )
        moment = Moment(self.round, self.states.side, member=self.phase.member, helped=helped)
        return Situation(me, enemy, close, moment)

    def _script(self, decision: Decision, where: tuple[Any, ...]) -> int:
        """The number of a script's table of answers, given the arguments of `at`."""
        script = self.scripts[decision.who]
        if script is None:
            is_choice = decision == self.choice
            return self._table(self._legal(self.at(*where))) if is_choice else UNSCRIPTED
        at = self.at(*where)
        margin = self.setup.width.type(decision.margin)
        roll = Rolling({decision.action: True}, margin, decision.return_fire, dice=decision.dice)
        view = at.turned(roll) if decision.who == ENEMY else at.turned().turned(roll)
        answers = _answers_after_a_reroll if decision.rerolled else _answers
        bits = np.asarray(answers(script, decision.question, view), np.uint32)
        if decision.who == ENEMY and decision.question == ACTION.key:
            bits = np.maximum(bits, 1)  # with no legal action, it at least does not concede
        return self._table(bits)

    def _legal(self, at: Situation) -> NDArray[np.uint32]:
        """A bit for each action that `optimal` may take."""
        allows = at.allows_support if self.phase.member else at.allows
        bits = total(
            *(
                when(allows(name), np.int64(1 << number))
                for number, (name, action) in enumerate(self.actions.items())
                if name != self.forbid and not concedes(action)
            )
        )
        # Without the action that is being weighed, it may have none.
        return np.asarray(bits + when(bits == 0, np.int64(1 << self.names.index(HOLD))), np.uint32)

    def _table(self, bits: NDArray[np.uint32]) -> int:
        bits = bits.reshape((1,) * (4 - bits.ndim) + bits.shape)
        number = self._numbers.setdefault((bits.shape, bits.tobytes()), len(self._numbers))
        if number == len(self._bits):
            self._bits.append(bits)
        return number

    def _positions(self) -> tuple[list[Position], Integers]:
        positions: dict[Position, int] = {}
        program = np.zeros(self.states.shape[:4], np.int32)
        actions, size = self.actions.values(), len(self.actions)
        for range_, holder in np.ndindex(program.shape[:2]):
            at = self.at(range_, holder)
            rolls = [contests.unhelped(a.name, at) if a.roll else _NO_CONTEST for a in actions]
            exposed = [bool(each.roll and draws_fire(each.roll)) for each in actions]
            numbers = [each.lead for each in rolls]
            numbers += [when(own, each.skill) for own, each in zip(exposed, rolls, strict=True)]
            numbers += [*(each.helping for each in rolls), when(any(exposed), contests.brace(at))]
            spread = np.broadcast_arrays(*numbers, np.zeros((1, 1, 1, 1), np.int8))
            grid = np.stack(spread[:-1], axis=-1)
            rows, inverse = np.unique(grid.reshape(-1, len(numbers)), axis=0, return_inverse=True)
            found = [
                Position(
                    range_, holder, row[:size], row[size : 2 * size], row[2 * size : -1], row[-1]
                )
                for row in map(tuple, rows.tolist())
            ]
            numbered = np.array(
                [positions.setdefault(each, len(positions)) for each in found], np.int32
            )
            program[range_, holder] = numbered[inverse].reshape(grid.shape[:2])
        return list(positions), program

    def _roots(self, program: int, name: str) -> list[int]:
        """An action's, for each kind of help. Those that lead on to the same kind share their nodes."""
        graph = cache(partial(ActionGraph, self, program, name))
        own = bit_of(self.phase.member) if self.phase.member and name == HELP else 0
        return [graph(int(self.onward(each | own))).root(each) for each in self.phase.helped]

    def _compile(self) -> Graphs:
        self.positions, program = self._positions()
        helps = self.phase.helped
        acting = np.zeros((len(helps), len(program), 3), np.int32)
        for kind, range_, holder in np.ndindex(acting.shape):
            where = (range_, holder, (0, 0), helps[kind])
            acting[kind, range_, holder] = self.script(self.choice, where)
        spans = np.full((len(self.positions), len(self.names), ROOTS + len(helps)), -1, np.int32)
        for number, position in enumerate(self.positions):
            choosing = set(acting[:, position.range, position.holder].tolist())
            for index, name in enumerate(self.names):
                if any((self._bits[script] >> index & 1).any() for script in choosing):
                    first, roots = len(self.nodes), self._roots(number, name)
                    spans[number, index] = first, len(self.nodes) - 1, *roots
        scripts, offset = np.zeros((len(self._bits), 5), np.int32), 0
        for row, bits in zip(scripts, self._bits, strict=True):
            row[:] = (
                offset,
                *(
                    s // bits.itemsize * (n > 1)
                    for s, n in zip(bits.strides, bits.shape, strict=True)
                ),
            )
            offset += bits.size
        return Graphs(
            np.array(self.nodes, np.int32).reshape(-1, 11),
            np.array(self.children, np.int32),
            program,
            spans,
            scripts,
            np.concatenate([np.zeros(0, np.uint32), *(bits.ravel() for bits in self._bits)]),
            acting,
            self.scripts[ME] is None,
            *self._hull_tables(),
            *self._purse_tables(),
            self.axes[ENEMY].purses,
            np.array(FUDGE_WAYS, float) / sum(FUDGE_WAYS),
            np.zeros((0, 0, 0), np.int32),  # `Game` gives each round its own
            fate_offsets(self.states),
        )

    def _hull_tables(self) -> tuple[Integers, Integers]:
        hulls = self.setup.hulls
        shape = (2, max(axes.conditions for axes in self.axes), hulls.width)
        after, consequences = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
        for who, axes in enumerate(self.axes):
            every, hits = np.ix_(
                *(np.arange(n, dtype=np.intp) for n in (axes.conditions, hulls.width))
            )
            ship, taken, sunk = axes.vessel(every, np.zeros(1, np.intp), False).absorb(hits)
            after[who, : len(every)] = np.where(sunk, -1, axes.condition(ship))
            consequences[who, : len(every)] = taken
        return after, consequences

    def _purse_tables(self) -> tuple[Integers, Integers, NDArray[np.uint32]]:
        def changed(axes: Axes, spent: int, earned: int) -> Integers:
            ship = axes.vessel(np.zeros(1, np.intp), np.arange(axes.purses, dtype=np.intp), False)
            affords = ship.spendable >= spent
            ship = ship.spend(when(affords, self.setup.width.type(spent)))[0].earn(earned)[0]
            return np.where(affords, axes.purse(ship), -1).astype(np.int32)

        def pairs(mine: Integers, theirs: Integers) -> Integers:
            both = mine[:, None] * len(theirs) + theirs
            return np.where((mine[:, None] < 0) | (theirs < 0), -1, both).ravel()

        me, enemy = self.axes
        spends = range(max(me.most_spent, enemy.most_spent) + 1)
        most_slots = max(len(roster.ships[0].slots) for roster in self.setup.rosters)
        gains = [
            [changed(axes, 0, earned) for earned in range(most_slots + 3)] for axes in self.axes
        ]
        pays = [
            [pairs(changed(me, spent, 0), gains[ENEMY][0]) for spent in spends],
            [pairs(gains[ME][0], changed(enemy, spent, 0)) for spent in spends],
        ]
        earns = [[pairs(mine, theirs) for theirs in gains[ENEMY]] for mine in gains[ME]]
        return np.array(pays, np.int32), np.array(earns, np.int32), _runs(pays)


def _runs(pays: list[list[Integers]]) -> NDArray[np.uint32]:
    """A run is compared several pairs at a time, which looking each one up would prevent."""
    runs = np.zeros((2, len(pays[0]), len(pays[0][0]), 3), np.uint32)
    for who, spent in np.ndindex(runs.shape[:2]):
        paid = pays[who][spent]
        able = np.flatnonzero(paid >= 0)
        follows = (np.diff(able, prepend=-2) == 1) & (np.diff(paid[able], prepend=-2) == 1)
        starts = np.flatnonzero(~follows)
        found = able[starts], paid[able[starts]], np.diff(starts, append=len(able))
        runs[who, spent, : len(starts)] = np.column_stack(found)
    return runs


def concedes(action: Action) -> bool:
    return action.unopposed is not None and bool(action.unopposed(True).concedes)


def _fixed_policy(matchup: Matchup, side: int) -> FateScript | NetworkPolicy | None:
    strategy = matchup.sides[side].strategy
    if strategy.learned:
        return NetworkPolicy(matchup, side)
    return None if strategy.optimal else FateScript(matchup, side)


def _answers(script: FateScript | NetworkPolicy, key: str, at: Situation) -> Lanes:
    """A bit for each answer that a script may give, all equally likely.

    Bit k is spending k, or the question's kth option.
    """
    question = QUESTIONS[key]
    options = Options(True, tuple(question.options))
    if question in (ACTION, SUPPORT):
        options = at.options(True) if question is ACTION else at.supports(True)
    elif question is REROLL:
        options.possible = lambda option: option != REROLL.key or at.spendable > 0
    if isinstance(script, NetworkPolicy):
        legal: Legal[Any] = Amounts(True, at.spendable) if key in SPENDING else options
        return 1 << np.asarray(legal.numbers(script.choose(question, at, legal)), np.int64)
    bits: Lanes = np.int64(0)
    if key in SPENDING:
        for lanes, amount, any_up_to in script.spends(question, at, True):
            bit = 1 << np.asarray(amount, np.int64)
            bits = bits + when(lanes, 2 * bit - 1 if any_up_to else bit)
        return bits + count(bits == 0)
    for _, open_ in script.offers(question, at, options, Chosen({})):
        for option, lanes in open_.items():
            bits = bits + when(lanes, np.int64(1 << options.names.index(option)))
    return bits


def _answers_after_a_reroll(script: FateScript | NetworkPolicy, key: str, at: Situation) -> Lanes:
    """The reroll is paid for with the invokes, so that its fate point counts towards the roll's limit."""
    able = at.spendable > 0
    ship, points = at.me.spend(at.me.setup.narrow(count(able)))
    paid = Situation(ship, at.enemy, at.close, at.moment, replace(at.roll, points=points))
    return pick(able, 2 * _answers(script, key, paid), np.int64(1))
