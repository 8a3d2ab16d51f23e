"""The result of `matrix`."""

from collections.abc import Sequence

from analysis.results import BattleResult, Game, Header, Sides, Standing
from analysis.stats.estimates import opposite
from analysis.stats.summary import standing


class PairGame(Sides, Game):
    pass


class MatrixResult(Header):
    system: str
    seed: int
    goal: str
    sides: list[str]
    cells: list[BattleResult]
    notes: list[str]
    games: list[PairGame]
    never_worth_playing: dict[str, list[str]]


def grid(cells: Sequence[BattleResult]) -> dict[tuple[str, str], Standing]:
    """The score and the stalemates of every ordered pair of sides."""
    turned: dict[tuple[str, str], Standing] = {
        (c["b"], c["a"]): {**standing(c), "score": opposite(c["score"])} for c in cells
    }
    return turned | {(c["a"], c["b"]): standing(c) for c in cells}
