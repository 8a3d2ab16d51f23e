"""`optimal` as a policy, so that the sampler can play it."""

import numpy as np

from sim.core.arrays import Integers, Lanes, Rows, both, either, flags, pick
from sim.core.distinct import Cells, kinds_of
from sim.core.policy import Amounts, Answer, Legal, Question, View
from sim.fate.play.situation import Situation
from sim.fate.rules.actions import ACTIONS, ATTACKS, HOLD
from sim.fate.rules.questions import ACTION, DEFEND
from sim.fate.solver import kernel
from sim.fate.solver.game import Game, game_of
from sim.fate.solver.graph import Decision
from sim.fate.solver.kernel import ENEMY, ME
from sim.fate.solver.tiles import Tiling
from sim.scenario.matchup import Matchup
from sim.system import Resources

_HOLD = list(ACTIONS).index(HOLD)


class Optimal:
    def __init__(self, matchup: Matchup, side: int, resources: Resources) -> None:
        self.matchup, self.side, self.resources = matchup, side, resources

    def _game(self, first: int) -> Game:
        game = game_of(self.matchup, first)
        if game.values is None:
            game.prepare(self.resources.threads, self.resources.progress.step("Solving the duel"))
        return game

    def choose(self, question: Question, view: View, legal: Legal[Answer]) -> Answer:
        assert isinstance(view, Situation)
        moment, size = view.moment, len(view.battle)
        game = self._game(moment.first)
        turn = 2 * (moment.round - 1) + (moment.actor != moment.first)
        turn = max(turn, game.begins + turn % 2)
        if question is ACTION:
            states = game.states[self.side]
            digits = states.digits(view.me, view.enemy, view.close)
            numbers = np.zeros(size, np.int32)
            for digit, span in zip(digits, states.shape, strict=True):
                numbers *= span
                numbers += digit
            # A ship that is out has no state, and is not asked.
            chosen = game.chosen[turn - game.begins].take(numbers, mode="clip")
            return legal.answer(_if_open(chosen, legal) if self.matchup.coarse else chosen)
        asked = both(legal.asked, legal.most > 0) if isinstance(legal, Amounts) else legal.asked
        answers = np.zeros(size, np.int8)
        for action, lanes in view.roll.actions.items():
            if len(rows := np.flatnonzero(flags(both(asked, lanes), size))):
                answers[rows] = self._best(game, turn, question, action, view, rows)
        return legal.answer(answers)

    def _best(
        self, game: Game, turn: int, question: Question, action: str, at: Situation, rows: Rows
    ) -> Integers:
        """Look one turn ahead into the solved values, once for each distinct question."""
        actor, roll, plan = at.moment.actor, at.roll, game.turn(turn)
        who, seen = ME if actor == self.side else ENEMY, roll.origin or at
        seen = seen if who == ME else seen.turned()
        exposed = question is DEFEND and action in ATTACKS and ATTACKS[action].return_fire
        digits = plan.states.digits(seen.me, seen.enemy, seen.close)
        values, shape = (*digits, roll.margin, roll.beside if exposed else 0), at.battle.shape
        kinds, kind = kinds_of(values, Cells(shape, rows))
        close, holder, mine, its, my_purse, its_purse, margin, beside = (
            kinds.of(each).astype(np.intp) for each in values
        )
        program = plan.graphs.program[close, holder, mine, its]
        moments, inverse = _distinct(program, margin, beside)
        nodes = [
            plan.node_for(position, Decision(who, question.key, action, m, b, roll.return_fire))
            for position, m, b in moments.tolist()
        ]
        pair = my_purse * plan.graphs.its_purses + its_purse
        block = np.ravel_multi_index((close, holder, mine, its), plan.graphs.program.shape)
        asks, inverse = _distinct(program, block, np.array(nodes, np.intp)[inverse], pair)
        is_new = np.diff(asks[:, 1], prepend=-1) != 0
        graphs, found = game.graphs(turn), np.zeros(len(asks), np.int8)
        kernel.answer(
            graphs,
            kernel.room_for(graphs),
            *Tiling.of(graphs, asks[is_new, 1]),
            game.later(turn),
            game.payoffs[actor],
            plan.names.index(action),
            np.column_stack([np.cumsum(is_new, dtype=np.intp) - 1, asks[:, 2:]]).astype(np.int32),
            found,
        )
        return found[inverse].take(kind, mode="wrap")


def _if_open(chosen: Integers, legal: Legal[Answer]) -> Lanes:
    """A coarse game's choice may be closed to the real hull. It then holds, or does what it can."""
    masks = legal.masks()
    instead: Lanes = 0
    for number, open_ in (*reversed(list(enumerate(masks))), (_HOLD, masks[_HOLD])):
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
