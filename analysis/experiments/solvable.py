"""Which experts are solved, and how finely. It goes by size alone, so a command always agrees with itself."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from sim.scenario.matchup import Matchup
from sim.scenario.strategy.lists import Coarse

EXACT: Coarse = ()
# The most work for one duel at normal effort, as the solver counts it: exactly, and coarsely. A
# command with many duels takes the first pair under which they all fit.
_BOUNDS = ((6.5, 3.0), (2.0, 2.0), (0.7, 0.7), (0.2, 0.2))
_FOR_ALL, _HASTE = 30.0, 0.25
UNDER_HOUSE_RULES = 2  # times the training, for actions and triggers that the weights never met
_AT_LAST_IN = 3.0  # at any effort the coarsest game may take this, since training is no quicker
_MOST_IN_ALL, _TO_SET_UP = 300.0, 0.4  # beyond that, a training that all share is quicker


def solving(matchup: Matchup, coarse: Coarse = EXACT) -> Matchup:
    """With solved play for each side that was to learn."""
    system = matchup.system
    margin = system.solving.solver(1).coarse_games[coarse] if system.solving and coarse else None
    for side in matchup.untrained:
        was = matchup.sides[side].strategy
        solved = replace(was, learned=None, solved=True, coarse=coarse, margin=margin)
        matchup = matchup.with_strategy(solved, side)
    return matchup


@lru_cache(maxsize=4096)
def work_to_solve(matchup: Matchup, coarse: Coarse = EXACT) -> float:
    system = matchup.system
    return system.solving.solver(1).work(solving(matchup, coarse)) if system.solving else math.inf


def _game_for(group: Sequence[Matchup], exactly_in: float, coarsely_in: float) -> Coarse | None:
    def fits(coarse: Coarse, most: float) -> bool:
        return all(work_to_solve(each, coarse) <= most for each in group if each.untrained)

    if any(each.has_optimal for each in group) or fits(EXACT, exactly_in):
        return EXACT
    if not (system := group[0].system).solving:
        return None
    *finer, coarsest = system.solving.solver(1).coarse_games
    for coarse in finer:
        if fits(coarse, coarsely_in):
            return coarse
    to_learn = UNDER_HOUSE_RULES if any(each.house.moves for each in group) else 1
    return coarsest if fits(coarsest, max(exactly_in * to_learn, _AT_LAST_IN)) else None


def games_for(groups: Sequence[Sequence[Matchup]], effort: float) -> list[Coarse | None]:
    """For each group, the game that all its members solve; None if they must learn instead."""
    for exactly_in, coarsely_in in _BOUNDS:
        games = [_game_for(each, exactly_in * effort, coarsely_in * effort) for each in groups]
        works = [
            work_to_solve(matchup, game)
            for group, game in zip(groups, games, strict=True)
            for matchup in group
            if game is not None and matchup.untrained
        ]
        if sum(works) <= _FOR_ALL * effort:
            break
    too_many = sum(works) + _TO_SET_UP * len(works) > _MOST_IN_ALL * max(effort, 1)
    return learning_for(groups) if too_many else games


def games_in_haste(groups: Sequence[Sequence[Matchup]], effort: float) -> list[Coarse | None]:
    """For a side question, whose games are coarser. What could be solved alone is never learned, as that is slower."""

    def coarsest(group: Sequence[Matchup]) -> Coarse | None:
        solving = group[0].system.solving
        if not solving or games_for([group], effort) == [None]:
            return None
        return [*solving.solver(1).coarse_games][-1]

    games = games_for(groups, effort * _HASTE)
    return [coarsest(g) if game is None else game for g, game in zip(groups, games, strict=True)]


def learning_for(groups: Sequence[Sequence[Matchup]]) -> list[Coarse | None]:
    """As `games_for`, with only those solved that name `optimal`."""
    return [EXACT if any(each.has_optimal for each in group) else None for group in groups]
