"""The game between strategies: what each side should play when the other may pick any."""

from collections.abc import Sequence
from typing import Final

import numpy as np
from numpy.typing import NDArray

from analysis.results import Game, Standing
from analysis.stats.estimates import estimate

Floats = NDArray[np.float64]
_ENDS: Final = ("value", "low", "high")
_UNPLAYED, _ROUNDING = 1e-6, 1e-11


def _by_simplex(payoff: Floats) -> Floats:
    """The rows' best mix over the value of a game with positive payoffs. The page has no scipy.

    Ties go to the first variable, which is Bland's rule against cycling.
    """
    rows, columns = payoff.shape
    table = np.block(
        [
            [payoff, np.eye(rows), np.ones((rows, 1))],
            [-np.ones((1, columns)), np.zeros((1, rows + 1))],
        ]
    )
    basis = list(range(columns, columns + rows))
    while (gaining := np.flatnonzero(table[-1, :-1] < -_ROUNDING)).size:
        column = table[:, gaining[0]]
        room = {n: table[n, -1] / column[n] for n in range(rows) if column[n] > _ROUNDING}
        tightest = (n for n in room if room[n] <= min(room.values()) + _ROUNDING)
        row = min(tightest, key=basis.__getitem__)
        pivot = table[row] / column[row]
        table = table - np.outer(column, pivot)
        table[row], basis[row] = pivot, int(gaining[0])
    return table[-1, columns:-1]


def equilibrium(payoff: Floats) -> tuple[float, Floats]:
    """The most that the side picking rows can make sure of, and a mix that does."""
    floors = payoff.min(axis=1)
    if floors.max() >= payoff.max(axis=0).min():  # a saddle point needs no mix
        return float(floors.max()), np.eye(len(payoff))[floors.argmax()]
    shift = 1 - payoff.min()
    weights = _by_simplex(payoff + shift)
    mix = np.where(weights > _UNPLAYED * weights.sum(), weights, 0)
    return float(1 / weights.sum() - shift), mix / mix.sum()


def _never_worth_playing(low: Floats, high: Floats) -> list[int]:
    """Rows that some mix of the others beats against everything, by more than the error."""
    others = [np.delete(low, row, axis=0) for row in range(len(low))] if len(low) > 1 else []
    return [row for row, rest in enumerate(others) if equilibrium(rest - high[row])[0] > 0]


def solve_game(
    mine: Sequence[str], theirs: Sequence[str], cells: Sequence[Sequence[Standing]]
) -> Game:
    """`cells[i][j]` has the score and the stalemates of my strategy i against their j.

    A game's value never falls when a cell rises, so the games of the cells' two bounds bracket
    it, however the cells' errors are correlated.
    """
    if len(mine) == len(theirs) == 1:  # common in a large table, and quicker without numpy
        return {
            "score": cells[0][0]["score"],
            "stalemate": cells[0][0]["stalemate"]["value"],
            "mix": {"a": {mine[0]: 1.0}, "b": {theirs[0]: 1.0}},
            "never": {"a": [], "b": []},
        }
    value, low, high = (
        np.array([[c["score"][key] for c in row] for row in cells]) for key in _ENDS
    )
    stalemates = np.array([[cell["stalemate"]["value"] for cell in row] for row in cells])
    worth, a = equilibrium(value)
    b = equilibrium(-value.T)[1]
    return {
        "score": estimate(worth, min(equilibrium(low)[0], worth), max(equilibrium(high)[0], worth)),
        "stalemate": float(a @ stalemates @ b),
        "mix": {
            key: {name: float(share) for name, share in zip(names, mix, strict=True) if share}
            for key, names, mix in (("a", mine, a), ("b", theirs, b))
        },
        "never": {
            "a": [mine[row] for row in _never_worth_playing(low, high)],
            "b": [theirs[row] for row in _never_worth_playing(-high.T, -low.T)],
        },
    }
