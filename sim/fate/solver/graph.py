"""One side's turn as a small graph of rolls and decisions, from the rules in `margins`.

A node stands for a moment in the turn, for all hulls and purses at once. Moments with the same
future are one node, so the defender's step is shared by every roll and purse that leads to it.
The kernel that walks these graphs knows nothing of the rules.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from sim.core.dice import FUDGE_WAYS
from sim.core.lanes import only
from sim.fate import resolution
from sim.fate.resolution import Award, Choices
from sim.fate.script import ScriptedCaptain
from sim.fate.solver.kernel import CHOOSE, END, ENEMY, LEAF, ME, ROLL, SPEND, UNSCRIPTED, Graphs
from sim.fate.solver.states import Axes, States
from sim.fate.switches import ACTIONS, ATTACKS, RETURN_FIRE
from sim.fate.vessel import Situation
from sim.system import A_WINS, B_WINS, BOTH_LOST, STALEMATE

DICE = range(-4, 5)


@dataclass(frozen=True)
class Position:
    """All that the shape of a turn depends on."""

    close: bool
    hand: int
    edges: tuple[int, ...]  # my skill less the enemy's, for each action
    shoot: int
    brace: int


class Turn:
    def __init__(self, states: States, round_: int, forbid: str = "") -> None:
        self.states, self.round, self.forbid = states, round_, forbid
        self.tables, self.rules = states.tables, states.tables.rules
        self.axes = (states.mine, states.theirs)
        strategies = [self.tables.matchup.sides[each.side].strategy for each in self.axes]
        self.captains = [None if each.optimal else ScriptedCaptain(each) for each in strategies]
        self.toughest = [
            int(self.tables.hulls.facts["can_absorb"][a.hulls.start]) for a in self.axes
        ]
        self.nodes: list[tuple[int, ...]] = []
        self.children: list[int] = []
        self.asked: dict[tuple[Any, ...], int] = {}  # the node of each decision, for `optimal`
        self._scripts: dict[tuple[Any, ...], int] = {}
        self._bits: list[Any] = []
        self.script = cache(self._script)
        self.at = cache(self._at)
        self.graphs = self._compile()

    def _at(self, close: bool, hand: int, boosts: tuple[int, int] = (0, 0)) -> Situation:
        """Every hull and purse at once, each along its own axis."""
        grid = np.ix_(*map(np.arange, self.states.shape[2:]))
        ships = [
            axes.vessel(grid[who], grid[2 + who], hand == who + 1)
            for who, axes in enumerate(self.axes)
        ]
        for ship, earned in zip(ships, boosts, strict=True):
            ship.earn(earned)
        return Situation(ships[ME], ships[ENEMY], close, self.round)

    def _script(
        self,
        who: int,
        question: str,
        moment: tuple[Any, ...],
        action: str = "hold",
        margin: int = 0,
    ) -> int:
        captain = self.captains[who]
        if captain is None:
            return UNSCRIPTED
        at = self.at(*moment)
        at = (at.turned() if who == ENEMY else at).about(action, self.tables.dtype.type(margin))
        bits = captain.options(question, at, ACTIONS if question == "action" else ())
        bits = np.asarray(bits, np.uint16).reshape((1,) * (4 - np.ndim(bits)) + np.shape(bits))
        number = self._scripts.setdefault((bits.shape, bits.tobytes()), len(self._scripts))
        if number == len(self._bits):
            self._bits.append(bits)
        return number

    def _positions(self) -> tuple[list[Position], Any]:
        positions: dict[Position, int] = {}
        program = np.zeros(self.states.shape[:4], np.int32)
        for close, hand in np.ndindex(2, 3):
            at = self.at(bool(close), hand)
            skills = [resolution.contest(action, at) for action in ACTIONS]
            numbers = [skill - against for skill, against in skills]
            numbers += [skills[ACTIONS.index("broadside")][0], resolution.brace(at)]
            grid = np.stack(
                np.broadcast_arrays(*numbers, np.zeros((1, 1, 1, 1), int))[:-1], axis=-1
            )
            rows, inverse = np.unique(grid.reshape(-1, len(numbers)), axis=0, return_inverse=True)
            found = [
                Position(bool(close), hand, tuple(row[:-2]), *row[-2:]) for row in rows.tolist()
            ]
            numbered = np.array([positions.setdefault(each, len(positions)) for each in found])
            program[close, hand] = numbered[inverse].reshape(grid.shape[:2])
        return list(positions), program

    def _compile(self) -> Graphs:
        self.positions, program = self._positions()
        acting = np.array(
            [[self.script(ME, "action", (bool(c), h)) for h in range(3)] for c in range(2)]
        )
        spans = np.full((len(self.positions), len(ACTIONS), 2), -1, np.int32)
        for number, position in enumerate(self.positions):
            script = acting[int(position.close), position.hand]
            for index, action in enumerate(ACTIONS):
                if script == UNSCRIPTED:
                    legal = resolution.legal(action, self.rules, position.close, position.hand == 1)
                    used = legal and action not in (self.forbid, "concede")
                else:
                    used = (self._bits[script] >> index & 1).any()
                if used:
                    first = len(self.nodes)
                    spans[number, index] = first, _Action(self, number, action).root()
        scripts, offset = np.zeros((len(self._bits), 5), np.int64), 0
        for row, bits in zip(scripts, self._bits, strict=True):
            row[:] = (
                offset,
                *(s // 2 * (n > 1) for s, n in zip(bits.strides, bits.shape, strict=True)),
            )
            offset += bits.size
        mine, theirs = (A_WINS, B_WINS) if self.states.side == 0 else (B_WINS, A_WINS)
        return Graphs(
            np.array(self.nodes, np.int32).reshape(-1, 11),
            np.array(self.children, np.int32),
            program,
            spans,
            scripts,
            np.concatenate([np.zeros(0, np.uint16), *(bits.ravel() for bits in self._bits)]),
            acting.astype(np.int32),
            *self._hull_tables(),
            *self._purse_tables(),
            self.axes[ENEMY].purses,
            np.array([[-1, mine], [theirs, BOTH_LOST]], np.int32),
            np.array(FUDGE_WAYS, float) / sum(FUDGE_WAYS),
        )

    def _hull_tables(self) -> tuple[Any, Any]:
        hulls = self.tables.hulls
        shape = (2, max(len(axes.hulls) for axes in self.axes), hulls.width)
        after, consequences = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
        for who, axes in enumerate(self.axes):
            hull, taken = hulls.absorb(
                np.array(axes.hulls)[:, None], np.arange(hulls.width)[None, :]
            )
            after[who, : len(hull)] = np.where(hull == 0, -1, hull - axes.hulls.start)
            consequences[who, : len(hull)] = taken
        return after, consequences

    def _purse_tables(self) -> tuple[Any, Any]:
        def changed(axes: Axes, spent: int, earned: int) -> Any:
            ship = axes.vessel(np.zeros(1, int), np.arange(axes.purses), False)
            affords = ship.purse >= spent
            ship.spend(affords * self.tables.dtype.type(spent))
            ship.earn(earned)
            return np.where(affords, axes.purse(ship), -1)

        def pairs(mine: Any, theirs: Any) -> Any:
            both = mine[:, None] * len(theirs) + theirs
            return np.where((mine[:, None] < 0) | (theirs < 0), -1, both).ravel()

        me, enemy = self.axes
        spends = range(max(me.most_spent, enemy.most_spent) + 1)
        gains = [[changed(axes, 0, earned) for earned in range(7)] for axes in self.axes]
        pays = [
            [pairs(changed(me, spent, 0), gains[ENEMY][0]) for spent in spends],
            [pairs(gains[ME][0], changed(enemy, spent, 0)) for spent in spends],
        ]
        earns = [[pairs(mine, theirs) for theirs in gains[ENEMY]] for mine in gains[ME]]
        return np.array(pays, np.int32), np.array(earns, np.int32)


class _Action:
    """The nodes of one action in one position. Each method returns the node of a moment."""

    def __init__(self, turn: Turn, program: int, action: str) -> None:
        self.turn, self.program, self.action, self.rules = turn, program, action, turn.rules
        self.position = position = turn.positions[program]
        self.moment = (position.close, position.hand)
        self.edge = position.edges[ACTIONS.index(action)]
        target = turn.tables.sheets[turn.axes[ENEMY].side].ships[0]
        self.cap = (target.merchant, target.shoot)
        self.known: dict[tuple[Any, ...], int] = {}
        for name in ("invoked", "defence", "defended", "braced", "settled", "awarded"):
            setattr(self, name, cache(getattr(self, name)))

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
        self,
        who: int,
        question: str,
        children: tuple[int, ...],
        margin: int = 0,
        beside: int = 0,
        action: str = "",
        moment: tuple[Any, ...] = (),
    ) -> int:
        action, spends = action or self.action, question in ("invoke", "defend")
        script = self.turn.script(
            who, question, moment or self.moment, *((action, margin) if spends else ())
        )
        node = self.node(SPEND if spends else CHOOSE, children, who, script)
        self.turn.asked[self.program, who, question, action, margin, beside] = node
        return node

    def spend(self, who: int, question: str, then: Callable[[int], int], *context: Any) -> int:
        return self.decide(
            who, question, tuple(map(then, range(self.turn.axes[who].most_spent + 1))), *context
        )

    def root(self) -> int:
        side = self.turn.states.side
        if self.action == "concede":
            return self.node(END, (), (B_WINS, A_WINS)[side])
        if self.action == "hold":
            return self.leaf(*self.moment)
        rolled = self.roll(
            lambda dice: self.spend(ME, "invoke", lambda n: self.invoked(dice, n), self.edge + dice)
        )
        if self.action == "escape":
            return self.decide(ENEMY, "escape", (rolled, self.leaf(False, self.position.hand)))
        return rolled

    def invoked(self, dice: int, invokes: int) -> int:
        margin, coming = self.edge + dice + invokes * self.rules.invoke_bonus, 0
        if self.action == "broadside":
            coming = resolution.returning(
                self.position.shoot + dice, invokes, self.rules, *self.cap
            )
        return self.defence(margin, coming)

    def defence(self, margin: int, coming: int) -> int:
        def rolled(dice: int) -> int:
            def then(invokes: int) -> int:
                return self.defended(margin - dice - invokes * self.rules.invoke_bonus, coming)

            return self.spend(ENEMY, "defend", then, margin - dice, coming)

        return self.roll(rolled)

    def defended(self, margin: int, coming: int) -> int:
        if self.action != "broadside":
            return self.settled(margin, 0)
        return self.roll(lambda dice: self.braced(margin, coming - self.position.brace - dice))

    def braced(self, margin: int, back: int) -> int:
        def then(invokes: int) -> int:
            hit = resolution.return_hit(
                back - invokes * self.rules.invoke_bonus, self.rules, *self.cap
            )
            return self.settled(margin, min(hit, self.turn.toughest[ME] + 1))

        return self.spend(ME, "defend", then, back, margin, RETURN_FIRE)

    def settled(self, margin: int, my_hit: int) -> int:
        if self.action != "close":
            return self.result(margin, Choices(), my_hit)

        def ask(who: int, question: str, choice: str, **others: bool) -> int:
            options = (
                self.result(margin, Choices(**others, **{choice: yes})) for yes in (True, False)
            )
            return self.decide(who, question, tuple(options), margin)

        if margin >= self.rules.style_margin:
            return ask(ME, "reward", "mover_takes_style")
        if margin == 0:
            return ask(ENEMY, "range", "tie_goes_close")
        refused = self.result(margin, Choices())
        if margin > 0 or not self.rules.succeed_at_cost:
            return refused
        paid = ask(ENEMY, "reward", "defender_takes_style", pays_cost=True)
        return self.decide(ME, "cost", (paid, refused), margin)

    def awarded(self, margin: int, chose: Choices) -> tuple[Award, int, tuple[int, int], int]:
        """The award; then who holds the upper hand, each side's boosts, and the hit on the enemy."""
        award = resolution.award_of({self.action: True}, margin, self.rules, chose)
        holds = [
            resolution.keeps_hand(self.action, self.rules, self.position.hand == 1),
            self.position.hand == 2,
        ]
        hit = resolution.hit_of(margin, self.rules, holds[ME]) if self.action in ATTACKS else 0
        mine = resolution.claim(award.actor_style, award.actor_seizes, holds[ME])
        theirs = resolution.claim(award.defender_style, False, holds[ENEMY])
        hand = 1 if mine[0] else 2 if theirs[0] else holds[ME] + 2 * holds[ENEMY]
        boosts = (award.actor_boosts + mine[1], award.defender_boosts + theirs[1])
        return award, hand, boosts, min(only(hit), self.turn.toughest[ENEMY] + 1)

    def result(self, margin: int, chose: Choices, my_hit: int = 0) -> int:
        award, hand, boosts, its_hit = self.awarded(margin, chose)
        if award.flees:
            return self.node(END, (), STALEMATE)
        if award.defender_picks_range:
            options = tuple(self.leaf(close, hand, 0, 0, *boosts) for close in (True, False))
            return self.decide(ENEMY, "range", options, margin, moment=(False, hand, boosts))
        close = (self.position.close or award.closes) and not award.opens
        return self.leaf(close, hand, my_hit, its_hit, *boosts)

    def leaf(self, close: bool, hand: int, *hits_and_boosts: int) -> int:
        return self.node(LEAF, (), 0, 0, int(close), hand, *hits_and_boosts)
