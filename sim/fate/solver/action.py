"""One action as nodes of a graph: its dice, its decisions, and what each way through them brings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from sim.core.arrays import Mask, only
from sim.fate.play import contests
from sim.fate.rules import resolution
from sim.fate.rules.actions import ACTIONS, CONCEDE
from sim.fate.rules.awards import Award, Outcome, hold_off, return_fire
from sim.fate.rules.questions import (
    ACTION,
    DEFEND,
    INVOKE,
    OPPOSE,
    RANGE,
    REROLL,
)
from sim.fate.rules.rolls import ROLL_STEPS, Terms, Totals, draws_fire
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
)

if TYPE_CHECKING:
    from sim.fate.solver.graph import TurnGraph

DICE = range(-4, 5)
SPENDING = (INVOKE.key, DEFEND.key)
_REMEMBERED = ("roll_steps", "rerolled", "invokes", "returned", "settled", "awarded")


class Decision(NamedTuple):
    """A moment at which a side is asked something, after the action is chosen."""

    who: int
    question: str
    action: str
    margin: int = 0
    beside: int = 0
    return_fire: bool = False
    dice: int = 0  # that it may reroll
    rerolled: bool = False


@dataclass(frozen=True)
class Position:
    """All that the shape of a turn depends on."""

    range: int  # its number among the states' ranges
    holder: int
    edges: tuple[int, ...]  # my skill less the enemy's, for each action
    skills: tuple[int, ...]  # my own, for each action that draws return fire
    helping: tuple[int, ...]  # the supporters whose help counts, for each action
    brace: int


class _Undecided(Exception):
    """An award has asked a question that has no answer yet."""


class ActionGraph:
    """The nodes of one action in one position. Each method returns the node of a moment."""

    def __init__(self, turn: "TurnGraph", program: int, name: str, onward: int) -> None:
        self.turn, self.program, self.rules, self.onward = turn, program, turn.rules, onward
        self.action = turn.actions[name]
        self.name = self.action.name
        self.position = position = turn.positions[program]
        self.where = (position.range, position.holder)
        self.edge, self.skill, self.helping = (
            each[turn.names.index(name)]
            for each in (position.edges, position.skills, position.helping)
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
        spends = decision.question in SPENDING
        # Scripts read only the margin, and only as they roll, so they share most tables.
        of_a_roll = spends or decision.question == REROLL.key
        seen = decision._replace(beside=0) if of_a_roll else Decision(*decision[:2], "")
        script = self.turn.script(seen, where or self.where)
        node = self.node(
            SPEND if spends else CHOOSE, children, decision.who, script, decision.rerolled
        )
        self.turn.asked[self.program, self.onward, decision] = node
        return node

    def root(self, helped: int) -> int:
        added = (helped & self.helping).bit_count()
        totals = self.edge + added, self.skill + added * self.terms.exposed
        ways = [self.roll_steps(0, totals)] if self.action.roll else []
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
            return self.roll(partial(self.thrown, number, totals))
        margin, back = map(int, totals)
        return self.settled(margin, *self.returned(back) if self.terms.exposed else (0, (0, 0)))

    def thrown(self, number: int, totals: Totals, dice: int) -> int:
        step = self.dice[number]
        after = step.thrown(totals, dice, self.terms)
        if not self.turn.sequence.rolled[self.name].takes_invokes:
            return self.roll_steps(number + 1, after)
        kept = self.invokes(number, after, False)
        if not self.turn.may_reroll[step.who]:
            return kept
        asked = self.decision(number, after)._replace(question=REROLL.key, dice=dice)
        return self.decide(asked, (kept, self.rerolled(number, totals)))

    def rerolled(self, number: int, totals: Totals) -> int:
        thrown = self.dice[number].thrown
        return self.roll(lambda dice: self.invokes(number, thrown(totals, dice, self.terms), True))

    def decision(self, number: int, totals: Totals) -> Decision:
        step = self.dice[number]
        margin, beside = map(int, step.shown(totals))
        return Decision(step.who, step.question.key, self.name, margin, beside, step.return_fire)

    def invokes(self, number: int, totals: Totals, rerolled: bool) -> int:
        """After a reroll, the first that is spent pays for that."""
        step = self.dice[number]
        return self.decide(
            self.decision(number, totals)._replace(rerolled=rerolled),
            tuple(
                self.roll_steps(number + 1, step.invoked(totals, max(n - rerolled, 0), self.terms))
                for n in range(self.turn.axes[step.who].most_spent + 1)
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
        hold_off(award, self.turn.sequence.rolled[self.name].opposed, margin, self.rules)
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
            sets_off = not self.turn.phase.member or self.name not in ACTIONS
            steps = self.turn.steps.after(self.name, margin) if sets_off else ()
            stage = stages.setdefault((self.onward, steps), len(stages))
            range_ = stage * len(states.ranges) + int(range_)
            return self.node(LEAF, (), 0, 0, range_, holder, *hits, *boosts)

        if not award.defender_picks_range:
            return leaf(award.closes)
        decision = Decision(ENEMY, RANGE.key, self.name, margin)
        return self.decide(
            decision, (leaf(True), leaf(award.closes)), (self.position.range, holder, boosts)
        )
