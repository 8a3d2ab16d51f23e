"""The shape of the result of `matrix`."""

from analysis.results import BattleResult, Game, Header, Sides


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
