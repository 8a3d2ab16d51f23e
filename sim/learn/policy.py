"""A network as a policy: it takes the open choice with the highest score."""

import numpy as np

from sim.core.arrays import some
from sim.core.dice import Dice
from sim.core.distinct import Cells, kinds_of
from sim.core.network import HIDDEN_UNIT, LARGEST_HIDDEN, WEIGHT_UNIT, Floats, Network
from sim.core.policy import Answer, Legal, Policies, Policy, Question, View
from sim.core.slipping import Slipping
from sim.learn.choices import Decisions, Menu, among, best, menu_of
from sim.learn.features import Bytes, Reader, Reading
from sim.scenario.matchup import Matchup
from sim.system import Resources

_TILE = 512  # lanes whose hidden units fit in the processor's cache
_F = np.float32


class NetworkPolicy:
    def __init__(self, matchup: Matchup, side: int) -> None:
        learned = matchup.sides[side].strategy.learned
        assert learned and len(learned.networks) == 1, "an expert must be made ready to play"
        self.network: Network = learned.networks[0]
        self.reader = Reader(self.network.usual, matchup, side)
        self._usual = np.array(list(self.network.usual.values()), _F)
        self._layers: dict[str, tuple[Floats, Floats]] = {}

    def menu(self, question: Question, legal: Legal[Answer]) -> Menu[Answer]:
        return menu_of(legal, self.network.heads[question.key].choices)

    def choose(self, question: Question, view: View, legal: Legal[Answer]) -> Answer:
        if not some((menu := self.menu(question, legal)).free):
            return legal.answer(menu.numbers())
        reading = self.reader.read(question, view)
        cells, sources = Cells.where(menu.free, menu.shape(reading)), reading.sources
        if menu.ships:
            grids = {id(each): each for each in sources}.values()
            sources = [row for each in grids for row in (each if each.ndim > 1 else [each])]
        kinds, kind = kinds_of([*sources, *menu.sources], cells)
        if menu.ships:
            scores = self._merits(question, reading, menu, kinds)
        else:
            scores = self.scores(question, reading, menu.outputs, menu.decisions(reading, kinds))
        return legal.answer(menu.numbers(cells, best(scores), kind))

    def _merits(
        self, question: Question, reading: Reading, menu: Menu[Answer], cells: Cells
    ) -> Floats:
        """Of each ship. Battles that differ may still have ships that are alike."""
        open_, merits = menu.open(cells), np.zeros((menu.ships, len(cells.rows)), _F)
        wanted = np.flatnonzero(open_[: menu.ships])
        grid = menu.grid(cells)
        kinds, kind = kinds_of(reading.sources, grid.take(wanted))
        found = self.outputs(question, reading, menu.outputs, reading.table(kinds))
        merits.reshape(-1)[wanted] = found[0].take(kind, mode="wrap")
        return among(open_, merits)

    def scores(
        self, question: Question, reading: Reading, outputs: list[int], asked: Decisions
    ) -> Floats:
        inputs, ships, lanes = asked.inputs.shape
        table = asked.inputs.reshape(inputs, ships * lanes)
        return among(asked.open, self.outputs(question, reading, outputs, table))

    def outputs(
        self, question: Question, reading: Reading, outputs: list[int], table: Bytes
    ) -> Floats:
        if question.key not in self._layers:
            head = self.network.heads[question.key]
            self._layers[question.key] = (
                head.first * _F(HIDDEN_UNIT / WEIGHT_UNIT),
                head.second.astype(_F),
            )
        first, second = self._layers[question.key]
        # Whatever is the same in all lanes goes into the bias.
        bias = first[:, :-1] @ (reading.fixed - self._usual) + first[:, -1]
        first, second = np.column_stack([first.take(reading.varying, 1), bias]), second[outputs]
        lanes = table.shape[1]
        found = np.empty((len(second), lanes), _F)
        inputs, hidden = (
            np.ones((each.shape[1], min(lanes, _TILE)), _F) for each in (first, second)
        )
        units = hidden[:-1]
        # Against a scalar, as in `clip`, numpy is several times slower.
        lowest, highest = (np.full(units.shape[1], each, _F) for each in (0, LARGEST_HIDDEN))
        for start in range(0, lanes, _TILE):
            tile = slice(min(start, lanes - inputs.shape[1]), start + _TILE)
            inputs[:-1] = table[:, tile]
            np.matmul(first, inputs, out=units)
            np.minimum(np.maximum(units, lowest, out=units), highest, out=units)
            np.floor(units, out=units)
            found[:, tile] = second @ hidden
        return found


def policies_of(matchup: Matchup, resources: Resources, dice: Dice) -> Policies:
    """The system's own, or a network for a side that has one. `dice` decide when `ordinary` slips."""
    system, steady = matchup.system, matchup.without_slips

    def policy_of(side: int, own: Policy) -> Policy:
        strategy = matchup.sides[side].strategy
        policy = NetworkPolicy(steady, side) if steady.sides[side].strategy.learned else own
        if not (strategy.slips and strategy.skill):
            return policy
        careless = system.policies(steady.with_strategy(matchup.careless(side), side), resources)
        return Slipping(policy, careless[side], strategy.skill, dice, side)

    a, b = (policy_of(*each) for each in enumerate(system.policies(steady, resources)))
    return a, b
