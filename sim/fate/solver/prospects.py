"""What a solved leg of a voyage is worth to the party, for every way in which it may arrive."""

import math
from collections.abc import Sequence

import numpy as np

from sim.core.driver import Carried
from sim.fate.play.duel import LoneShip
from sim.fate.play.setup import MARKS
from sim.fate.play.vessel import Alone, Vessel
from sim.fate.solver.game import Game
from sim.fate.solver.states import Values
from sim.scenario.voyage.outlook import Table
from sim.scenario.voyage.parts import OUT


def table_of(games: Sequence[Game], sizes: dict[str, int]) -> Table:
    """`games` are solved, one for each order of acting. `sizes` counts each column's values."""
    setup = games[0].states[0].setup
    grid = np.indices(list(sizes.values()), np.int64).reshape(len(sizes), 1, -1)
    columns = dict(zip(sizes, grid, strict=True))
    hulls = setup.hulls.marks[setup.hulls.span(setup.rosters[0].ships[0])]
    possible = np.isin(columns[MARKS][0], hulls)
    arrived = {name: each[:, possible] for name, each in columns.items()}
    arrived[OUT] = np.zeros_like(arrived[MARKS])
    chances = np.zeros(math.prod(sizes.values()), float)
    chances[possible] = sum(_at_start(each, arrived) for each in games) / len(games)
    return Table.scaled(sizes, np.maximum(chances, 0))


def _at_start(game: Game, arrived: Carried) -> Values:
    states = game.states[game.first]
    setup = states.setup
    party, enemy = (Vessel.at_start(setup, each.sheet(0), Alone()) for each in setup.rosters)
    (side := LoneShip(party)).carry(arrived)
    me, other = (enemy, side.ship) if game.first else (side.ship, enemy)
    digits = (np.asarray(each, np.intp) for each in states.digits(me, other, setup.starts_close))
    return game.opening(game.values[0]).take(np.ravel_multi_index(tuple(digits), states.shape))
