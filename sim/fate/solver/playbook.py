"""Perfect play, boiled down to a table that a player can use."""

from itertools import product
from typing import Any

import numpy as np

from sim.fate.reporting.metrics import BATTERED_FROM
from sim.fate.solver.ends import GOES_ON
from sim.fate.solver.game import Game
from sim.fate.solver.states import States
from sim.scenario.reporting import PlaybookRow

_HOLDERS = ("nobody", "you", "the enemy")
_WOUNDS = ("sound", "battered")
_DECIDED = 1e-6  # so near a certain result that no choice matters


def _range_of(states: States, number: int) -> str:
    close, closed = states.ranges[number]
    return (
        "close"
        if close
        else "long, having closed"
        if closed and states.setup.notes_closing
        else "long"
    )


def _unhelped(game: Game, turn: int) -> list[Any]:
    """The ship's action in each state where nobody has helped, and what that state is worth."""
    states, action = game.states[0], game.within(turn, 1)[-1]
    own = (
        each.ravel()[: states.size].reshape(states.shape) for each in (action.chosen, action.values)
    )
    return [each.copy() if len(action.chosen) > len(each) else each for each in own]


def playbook(games: list[Game]) -> list[PlaybookRow]:
    """Side a's actions over the first half of the rounds, each state of a kind counting once."""
    states = games[0].states[0]
    turns = [
        (game, t) for game in games for t in range(max(game.turns // 2, 2)) if game.mover(t) == 0
    ]
    solved = [_unhelped(*each) for each in turns]
    wounds, names = states.setup.hulls.facts["wounds"], list(states.setup.sequence.actions)
    battered = [
        wounds[axes.hulls].repeat(axes.conditions // len(axes.hulls)) >= BATTERED_FROM
        for axes in (states.mine, states.theirs)
    ]
    banks = np.arange(states.mine.purses, dtype=np.intp) // states.mine.fates
    rows: list[PlaybookRow] = []
    for range_, holder, mine, its in product(*map(range, (*states.shape[:2], 2, 2))):
        cell = np.ix_(battered[0] == mine, battered[1] == its)
        counts, worth = np.zeros((states.mine.banks, len(names)), float), []
        for (game, turn), unhelped in zip(turns, solved, strict=True):
            chosen, value = (each[range_, holder][cell] for each in unhelped)
            weight = np.where((value > _DECIDED) & (value < 1 - _DECIDED), 1, _DECIDED)
            weight = weight * (game.ends(turn).called[cell] == GOES_ON)[..., None, None]
            np.add.at(counts, (np.broadcast_to(banks[:, None], chosen.shape), chosen), weight)
            worth.append(value.ravel())
        if counts.any():
            shares = counts.sum(axis=0, dtype=float) / counts.sum(dtype=float)
            rows.append(
                {
                    "range": _range_of(states, range_),
                    "upper_hand": _HOLDERS[holder],
                    "you": _WOUNDS[mine],
                    "enemy": _WOUNDS[its],
                    "actions": {
                        names[i]: float(shares[i])
                        for i in np.argsort(-shares, kind="stable")
                        if shares[i] > 0
                    },
                    "by_invokes": [names[i] for i in counts.argmax(axis=1)],
                    "score": float(np.concatenate(worth).mean()),
                }
            )
    return rows
