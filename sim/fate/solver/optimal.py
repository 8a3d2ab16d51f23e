"""`optimal` as a policy, so that the sampler can play it."""

from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from sim.core.arrays import Integers, Lanes, Rows, both, count, either, flags, pick
from sim.core.distinct import Cells, kinds_of
from sim.core.policy import Amounts, Answer, Legal, Question, View
from sim.fate.play.situation import Situation
from sim.fate.rules.actions import ATTACKS, HOLD
from sim.fate.rules.questions import ACTION, DEFEND, REROLL, SUPPORT
from sim.fate.solver import kernel
from sim.fate.solver.action import Decision
from sim.fate.solver.game import Game, game_of
from sim.fate.solver.graph import TurnGraph
from sim.fate.solver.kernel import ENEMY, ME
from sim.fate.solver.tiles import Tiling
from sim.scenario.matchup import Matchup
from sim.system import Resources


class _Turn(NamedTuple):
    """What a look ahead from one phase needs."""

    plan: TurnGraph
    graphs: kernel.Graphs
    later: Any
    payoff: Any


class Optimal:
    def __init__(self, matchup: Matchup, side: int, resources: Resources) -> None:
        self.matchup, self.side, self.resources = matchup, side, resources
        # The two sides of a voyage's leg may go by different games, more than `game_of` keeps.
        self._games = cache(partial(game_of, matchup))

    def _game(self, first: int) -> Game:
        game = self._games(first)
        if game.values is None:
            game.prepare(self.resources.threads, self.resources.progress.step("Solving the duel"))
        return game

    def choose(self, question: Question, view: View, legal: Legal[Answer]) -> Answer:
        assert isinstance(view, Situation)
        moment, size = view.moment, len(view.battle)
        game = self._game(moment.first)
        turn = 2 * (moment.round - 1) + (moment.actor != moment.first)
        turn = max(turn, game.begins + turn % 2)
        plan = game.turn(turn)[moment.member - 1]  # the ship's own action comes last
        solved = game.within(turn, self.resources.threads)[moment.member - 1]
        if question in (ACTION, SUPPORT):
            digits = plan.states.digits(view.me, view.enemy, view.close)
            numbers = np.zeros(size, np.int32)
            numbers += plan.phase.kinds.take(moment.helped).astype(np.int32)
            for digit, span in zip(digits, plan.states.shape, strict=True):
                numbers *= span
                numbers += digit
            # A ship that is out has no state, and is not asked.
            chosen = solved.chosen.take(numbers, mode="clip")
            if self.matchup.coarse:
                return legal.answer(_if_open(chosen, legal, plan.names.index(HOLD)))
            return legal.answer(chosen)
        asked = both(legal.asked, legal.most > 0) if isinstance(legal, Amounts) else legal.asked
        answers, graphs = np.zeros(size, np.int8), game.graphs(turn, plan)
        turn_of = _Turn(plan, graphs, solved.later, game.payoffs[moment.actor])
        for action, lanes in view.roll.actions.items():
            if len(rows := np.flatnonzero(flags(both(asked, lanes), size))):
                answers[rows] = self._best(turn_of, question, action, view, rows)
        return legal.answer(answers)

    def _best(
        self, turn: _Turn, question: Question, action: str, at: Situation, rows: Rows
    ) -> Integers:
        """Look ahead into the solved values, once for each distinct question."""
        plan, graphs, roll = turn.plan, turn.graphs, at.roll
        who, seen = ME if at.is_acting else ENEMY, roll.origin or at
        seen = seen if who == ME else seen.turned()
        is_defence = question is DEFEND or (question is REROLL and at.value("defending"))
        exposed = is_defence and action in ATTACKS and ATTACKS[action].return_fire
        values = (
            *plan.states.digits(seen.me, seen.enemy, seen.close),
            plan.onward(at.moment.helped),
            roll.margin,
            roll.beside if exposed else 0,
            roll.dice if question is REROLL else 0,
            count(roll.rerolled),
        )
        kinds, kind = kinds_of(values, Cells(at.battle.shape, rows))
        close, holder, mine, its, my_purse, its_purse, *of_the_roll = (
            kinds.of(each).astype(np.intp) for each in values
        )
        program = graphs.program[close, holder, mine, its]
        moments, inverse = _distinct(program, *of_the_roll)
        nodes = [
            plan.node_for(
                p, onward, Decision(who, question.key, action, m, b, roll.return_fire, *more)
            )
            for p, onward, m, b, *more in moments.tolist()
        ]
        pair = my_purse * graphs.its_purses + its_purse
        block = np.ravel_multi_index((close, holder, mine, its), graphs.program.shape)
        asks, inverse = _distinct(program, block, np.array(nodes, np.intp)[inverse], pair)
        is_new = np.diff(asks[:, 1], prepend=-1) != 0
        found = np.zeros(len(asks), np.int8)
        kernel.answer(
            graphs,
            kernel.room_for(graphs),
            *Tiling.of(graphs, asks[is_new, 1]),
            turn.later,
            turn.payoff,
            plan.names.index(action),
            np.column_stack([np.cumsum(is_new, dtype=np.intp) - 1, asks[:, 2:]]).astype(np.int32),
            found,
        )
        # A graph counts the reroll among what is spent.
        best: Integers = np.maximum(found[inverse] - of_the_roll[-1], 0).astype(np.int8)
        return best.take(kind, mode="wrap")


def _if_open(chosen: Integers, legal: Legal[Answer], hold: int) -> Lanes:
    """A coarse game's choice may be closed to the real hull. It then holds, or does what it can."""
    masks = legal.masks()
    instead: Lanes = 0
    for number, open_ in (*reversed(list(enumerate(masks))), (hold, masks[hold])):
        instead = pick(open_, number, instead)
    is_open = either(*(both(open_, chosen == number) for number, open_ in enumerate(masks)))
    return pick(is_open, chosen, instead)


def _distinct(*columns: Integers) -> tuple[Integers, Rows]:
    """The distinct rows in rising order, and which of them each row is."""
    numbers = np.zeros(len(columns[0]), np.int64)  # which may outgrow a browser's indices
    for each in columns:
        numbers = numbers * int(np.ptp(each) + 1) + (each - each.min())
    _, firsts, inverse = np.unique(numbers, return_index=True, return_inverse=True)
    return np.stack([each[firsts] for each in columns], axis=1), inverse
