"""One side's turn as a small graph of rolls and decisions, from the table of actions.

A node stands for a moment in the turn, for all hulls and purses at once. Moments with the same
future are one node, so the defender's step is shared by every roll and purse that leads to it.
The kernel that walks these graphs knows nothing of the rules.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.core.arrays import Integers, Lanes, Mask, count, only, total, when
from sim.core.dice import FUDGE_WAYS
from sim.core.policy import Amounts, Chosen, Legal, Options
from sim.fate.play import contests
from sim.fate.play.script import FateScript
from sim.fate.play.situation import Moment, Rolling, Situation
from sim.fate.rules import resolution
from sim.fate.rules.actions import CONCEDE, HOLD, Action
from sim.fate.rules.awards import Award, Outcome, hold_off, return_fire
from sim.fate.rules.questions import ACTION, DEFEND, INVOKE, OPPOSE, QUESTIONS, RANGE
from sim.fate.rules.rolls import ROLL_STEPS, Terms, Totals, draws_fire
from sim.fate.rules.ships import MOST_CONSEQUENCES
from sim.fate.solver.kernel import (
    CHOOSE,
    END,
    ENEMY,
    I_CONCEDE,
    I_FLEE,
    IT_CONCEDES,
    LEAF,
    ME,
    ROLL,
    SPEND,
    UNSCRIPTED,
    Graphs,
)
from sim.fate.solver.states import Axes
from sim.fate.solver.steps import Stage, Steps
from sim.fate.solver.tiles import Tiling
from sim.learn.policy import NetworkPolicy
from sim.scenario.matchup import Matchup

DICE = range(-4, 5)
_ASKED = 300  # bytes, for each moment at which a side is asked
_SPENDING = (INVOKE.key, DEFEND.key)
_REMEMBERED = ("roll_steps", "invokes", "returned", "settled", "awarded")


class Decision(NamedTuple):
    """A moment at which a side is asked something, after the action is chosen."""

    who: int
    question: str
    action: str
    margin: int = 0
    beside: int = 0
    return_fire: bool = False


_CHOICE = Decision(ME, ACTION.key, "")


@dataclass(frozen=True)
class Position:
    """All that the shape of a turn depends on."""

    range: int  # its number among the states' ranges
    holder: int
    edges: tuple[int, ...]  # my skill less the enemy's, for each action
    skills: tuple[int, ...]  # my own, for each action that draws return fire
    brace: int


class TurnGraph:
    def __init__(self, steps: Steps, round_: int, forbid: str = "") -> None:
        self.steps, self.round, self.forbid = steps, round_, forbid
        self.states = states = steps.states
        self.setup, self.rules = states.setup, states.setup.rules
        self.sequence = self.setup.sequence
        self.names = tuple(self.sequence.actions)
        # A script's answers are the bits of a uint32, of which `break_away` takes one.
        assert len(self.sequence.choices) <= 32
        self.stages: dict[Stage, int] = {(): 0}  # what house rules can make follow an action
        self.axes = (states.mine, states.theirs)
        self.scripts = [_fixed_policy(self.setup.matchup, each.side) for each in self.axes]
        self.toughest = [
            int(self.setup.hulls.facts["can_absorb"][a.hulls].max()) for a in self.axes
        ]
        self.nodes: list[tuple[int, ...]] = []
        self.children: list[int] = []
        self.asked: dict[tuple[int, Decision], int] = {}  # nodes by position, for `optimal`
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

    def node_for(self, position: int, decision: Decision) -> int:
        """The node at which this is asked, or -1.

        A real hull may have other skills than the one that stands for it in a coarse game, and so come
        to a margin that the graph lacks. The nearest margin then serves.
        """
        if (position, decision) not in self.asked:
            who, question, action, margin, beside, return_fire = decision
            gaps = {
                node: abs(each.margin - margin) + abs(each.beside - beside)
                for (own, each), node in self.asked.items()
                if (own, *each[:3], each.return_fire)
                == (position, who, question, action, return_fire)
            }
            return min(gaps, key=gaps.__getitem__, default=-1)
        return self.asked[position, decision]

    def _at(self, range_: int, holder: int, boosts: tuple[int, int] = (0, 0)) -> Situation:
        """Every hull and purse at once, each along its own axis."""
        grid = np.ix_(*(np.arange(size, dtype=np.intp) for size in self.states.shape[2:]))
        close, closed = self.states.ranges[range_]
        me, enemy = (
            axes.vessel(grid[who], grid[2 + who], holder == who + 1, closed).earn(boosts[who])[0]
            for who, axes in enumerate(self.axes)
        )
        return Situation(me, enemy, close, Moment(self.round))

    def _script(self, decision: Decision, where: tuple[Any, ...]) -> int:
        """The number of a script's table of answers, given the arguments of `at`."""
        script = self.scripts[decision.who]
        if script is None:
            return self._table(self._legal(self.at(*where))) if decision == _CHOICE else UNSCRIPTED
        at = self.at(*where)
        margin = self.setup.width.type(decision.margin)
        roll = Rolling({decision.action: True}, margin, decision.return_fire)
        view = at.turned(roll) if decision.who == ENEMY else at.turned().turned(roll)
        bits = np.asarray(_answers(script, decision.question, view), np.uint32)
        if decision.who == ENEMY and decision.question == ACTION.key:
            bits = np.maximum(bits, 1)  # with no legal action, it at least does not concede
        return self._table(bits)

    def _legal(self, at: Situation) -> NDArray[np.uint32]:
        """A bit for each action that `optimal` may take."""
        bits = total(
            *(
                when(at.allows(name), np.int64(1 << number))
                for number, (name, action) in enumerate(self.sequence.actions.items())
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
        names, rolled = self.names, self.sequence.rolled
        exposed = [name for name, roll in rolled.items() if draws_fire(roll)]
        for range_, holder in np.ndindex(program.shape[:2]):
            at = self.at(range_, holder)
            numbers = [contests.contest(n, at)[1] if n in rolled else 0 for n in names]
            numbers += [contests.contest(n, at)[0] if n in exposed else 0 for n in names]
            numbers.append(contests.brace(at))
            spread = np.broadcast_arrays(*numbers, np.zeros((1, 1, 1, 1), np.int8))
            grid = np.stack(spread[:-1], axis=-1)
            rows, inverse = np.unique(grid.reshape(-1, len(numbers)), axis=0, return_inverse=True)
            found = [
                Position(
                    range_, holder, tuple(row[: len(names)]), tuple(row[len(names) : -1]), row[-1]
                )
                for row in rows.tolist()
            ]
            numbered = np.array(
                [positions.setdefault(each, len(positions)) for each in found], np.int32
            )
            program[range_, holder] = numbered[inverse].reshape(grid.shape[:2])
        return list(positions), program

    def _compile(self) -> Graphs:
        self.positions, program = self._positions()
        acting = np.array(
            [[self.script(_CHOICE, (r, h)) for h in range(3)] for r in range(len(program))],
            np.int32,
        )
        spans = np.full((len(self.positions), len(self.names), 2), -1, np.int32)
        for number, position in enumerate(self.positions):
            script = acting[position.range, position.holder]
            for index, action in enumerate(self.names):
                if (self._bits[script] >> index & 1).any():
                    first = len(self.nodes)
                    spans[number, index] = first, _ActionGraph(self, number, action).root()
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
        gains = [
            [changed(axes, 0, earned) for earned in range(MOST_CONSEQUENCES + 3)]
            for axes in self.axes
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
    options = at.options(True) if question is ACTION else Options(True, tuple(question.options))
    if isinstance(script, NetworkPolicy):
        legal: Legal[Any] = Amounts(True, at.me.spendable) if key in _SPENDING else options
        return 1 << np.asarray(legal.numbers(script.choose(question, at, legal)), np.int64)
    bits: Lanes = np.int64(0)
    if key in _SPENDING:
        for lanes, amount, any_up_to in script.spends(question, at, True):
            bit = 1 << np.asarray(amount, np.int64)
            bits = bits + when(lanes, 2 * bit - 1 if any_up_to else bit)
        return bits + count(bits == 0)
    for _, open_ in script.offers(question, at, options, Chosen({})):
        for option, lanes in open_.items():
            bits = bits + when(lanes, np.int64(1 << options.names.index(option)))
    return bits


class _Undecided(Exception):
    """An award has asked a question that has no answer yet."""


class _ActionGraph:
    """The nodes of one action in one position. Each method returns the node of a moment."""

    def __init__(self, turn: TurnGraph, program: int, name: str) -> None:
        self.turn, self.program, self.rules = turn, program, turn.rules
        self.name, self.action = name, turn.sequence.actions[name]
        self.position = position = turn.positions[program]
        self.where = (position.range, position.holder)
        self.edge, self.skill = (
            each[turn.names.index(name)] for each in (position.edges, position.skills)
        )
        roll, target = self.action.roll, turn.setup.rosters[turn.axes[ENEMY].side].ships[0]
        self.dice = [each for each in ROLL_STEPS if roll and each.is_in(roll)]
        self.cap = (target.merchant, target.shoot)
        self.terms = Terms(self.rules, bool(roll and draws_fire(roll)), position.brace, *self.cap)
        at = turn.at(*self.where)
        self.arms, self.its_arms = (
            int(contests.arms(*each)) for each in ((at.me, at.enemy), (at.enemy, at.me))
        )
        self.known: dict[tuple[object, ...], int] = {}
        for method in _REMEMBERED:
            setattr(self, method, cache(getattr(self, method)))

    def node(self, kind: int, children: tuple[int, ...] = (), *columns: int) -> int:
        key, turn = (kind, children, columns), self.turn
        if key not in self.known:
            self.known[key] = len(turn.nodes)
            turn.nodes.append(
                (kind, len(turn.children), len(children), *columns, *[0] * (8 - len(columns)))
            )
            turn.children += children
        return self.known[key]

    def roll(self, then: Callable[[int], int]) -> int:
        children = tuple(map(then, DICE))
        return children[0] if len(set(children)) == 1 else self.node(ROLL, children)

    def decide(
        self, decision: Decision, children: tuple[int, ...], where: tuple[Any, ...] = ()
    ) -> int:
        spends = decision.question in _SPENDING
        # Scripts read only the margin, and only when they spend, so they share most tables.
        seen = decision._replace(beside=0) if spends else Decision(*decision[:2], "")
        script = self.turn.script(seen, where or self.where)
        node = self.node(SPEND if spends else CHOOSE, children, decision.who, script)
        self.turn.asked[self.program, decision] = node
        return node

    def root(self) -> int:
        ways = [self.roll_steps(0, (self.edge, self.skill))] if self.action.roll else []
        if self.action.attack and self.turn.setup.interrupts[self.turn.axes[ENEMY].side]:
            won = self.node(END, (), IT_CONCEDES)
            answers = tuple(
                won if each == CONCEDE else ways[0] for each in self.turn.sequence.choices
            )
            return self.decide(Decision(ENEMY, ACTION.key, self.name), answers)
        if self.action.unopposed:
            ways.append(self.result(self.action.unopposed(True), 0, 0, (0, 0), rolled=False))
        return (
            self.decide(Decision(ENEMY, OPPOSE.key, self.name), tuple(ways))
            if ways[1:]
            else ways[0]
        )

    def roll_steps(self, number: int, totals: Totals) -> int:
        """The dice of this step and those after it."""
        if number < len(self.dice):
            thrown = self.dice[number].thrown
            return self.roll(lambda dice: self.invokes(number, thrown(totals, dice, self.terms)))
        margin, back = map(int, totals)
        return self.settled(margin, *self.returned(back) if self.terms.exposed else (0, (0, 0)))

    def invokes(self, number: int, totals: Totals) -> int:
        roll_step = self.dice[number]
        margin, beside = map(int, roll_step.shown(totals))
        amounts = range(self.turn.axes[roll_step.who].most_spent + 1)
        return self.decide(
            Decision(
                roll_step.who,
                roll_step.question.key,
                self.name,
                margin,
                beside,
                roll_step.return_fire,
            ),
            tuple(
                self.roll_steps(number + 1, roll_step.invoked(totals, n, self.terms))
                for n in amounts
            ),
        )

    def returned(self, margin: int) -> tuple[int, tuple[int, ...]]:
        """The hit that I take from return fire, and each ship's boosts."""
        hit = int(resolution.return_hit(margin, self.rules, self.its_arms, *self.cap))
        boosts = return_fire(True, margin, self.rules, self.its_arms)
        return min(hit, self.turn.toughest[ME] + 1), tuple(map(int, boosts))

    def settled(
        self, margin: int, my_hit: int, returned: tuple[int, ...], answers: tuple[bool, ...] = ()
    ) -> int:
        """`returned` is each ship's boosts from return fire."""
        award = self.awarded(margin, answers)
        if isinstance(award, Award):
            return self.result(award, margin, my_hit, returned)
        return self.decide(
            award,
            tuple(self.settled(margin, my_hit, returned, (*answers, yes)) for yes in (True, False)),
        )

    def awarded(self, margin: int, answers: tuple[bool, ...]) -> Award | Decision:
        """The action's own award, given these answers to its questions; or its next question."""
        given, award_for = list(answers), self.turn.sequence.rolled[self.name].award
        if not award_for:
            return Award()

        def ask(who: int, question: str, lanes: Mask) -> Mask:
            if not given:
                raise _Undecided(Decision(who, question, self.name, margin))
            return given.pop(0)

        try:
            award = award_for(Outcome(True, margin, self.rules, ask, self.arms))
        except _Undecided as undecided:
            return Decision(*undecided.args[0])
        hold_off(award, True, margin, self.rules)
        return award

    def result(
        self, award: Award, margin: int, my_hit: int, returned: tuple[int, ...], rolled: bool = True
    ) -> int:
        if award.flees or award.concedes:
            return self.node(END, (), I_FLEE if award.flees else I_CONCEDE)
        held = self.position.holder
        holds = resolution.keeps_upper_hand({self.name: rolled}, self.rules, held == 1)
        mine = resolution.claim(award.actor_style, award.actor_seizes, holds)
        theirs = resolution.claim(award.defender_style, False, held == 2)
        holder = 1 if mine[0] else 2 if theirs[0] else int(holds) + 2 * (held == 2)
        boosts = (
            int(award.actor_boost) + int(mine[1]) + returned[ME],
            int(award.defender_boost) + int(theirs[1]) + returned[ENEMY],
        )
        hit = (
            only(resolution.hit_of(margin, self.rules, holds, self.arms))
            if self.action.attack and rolled
            else 0
        )
        hits = (my_hit, min(hit, self.turn.toughest[ENEMY] + 1))

        def leaf(closes: Mask) -> int:
            states, stages = self.turn.states, self.turn.stages
            close, closed = states.ranges[self.position.range]
            range_ = states.range_number((close or closes) and not award.opens, closed)
            stage = stages.setdefault(self.turn.steps.after(self.name, margin), len(stages))
            range_ = stage * len(states.ranges) + int(range_)
            return self.node(LEAF, (), 0, 0, range_, holder, *hits, *boosts)

        if not award.defender_picks_range:
            return leaf(award.closes)
        decision = Decision(ENEMY, RANGE.key, self.name, margin)
        return self.decide(
            decision, (leaf(True), leaf(award.closes)), (self.position.range, holder, boosts)
        )
