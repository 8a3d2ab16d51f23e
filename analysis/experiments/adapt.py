"""What a matchup comes to when both sides pick their strategies anew."""

from collections.abc import Sequence

from analysis.experiments.lab import Lab
from analysis.results import Game
from analysis.stats.games import solve_game
from analysis.stats.summary import brief
from sim.scenario.matchup import Matchup

ADAPT_BATTLES = 10_000


def adapted(lab: Lab, matchups: Sequence[Matchup]) -> list[Game]:
    """For each matchup, the game when both sides pick their strategies anew."""
    grids = []
    for matchup in matchups:
        a, b = (lab.scenario.scripts(fleets=len(side.ships) > 1) for side in matchup.sides)
        if all(side.strategy.is_expert for side in matchup.sides):  # they have adapted already
            a, b = ([side.strategy] for side in matchup.sides)
        grids.append([[matchup.with_strategies(mine, theirs) for theirs in b] for mine in a])
    lab = lab.at_most(ADAPT_BATTLES).doing("Letting both sides adapt", last=True)
    cells = [cell for grid in grids for row in grid for cell in row]
    lab.seen.update(dict.fromkeys(cells))
    tallies = iter(lab.each(cells, counted=False))
    return [
        solve_game(
            [row[0].sides[0].strategy.name for row in grid],
            [cell.sides[1].strategy.name for cell in grid[0]],
            [[brief(cell, next(tallies)) for cell in row] for row in grid],
        )
        for grid in grids
    ]
