"""The margin: how far perfect play's score may be from an expert's, dice aside."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from analysis.results import Margin
from sim.scenario.matchup import Matchup

_WHEN_FOREGONE = 0.4  # of the margin at an even score
# In a coarse game with supports. Two such players err alike, but a script cancels nothing.
_AGAINST_A_SCRIPT = 2


def widest(margins: Iterable[float | None]) -> float | None:
    """None if any is unknown."""
    found = list(margins)
    return None if None in found else max(each or 0.0 for each in found)


def margin_of(matchup: Matchup, score: float = 0.5) -> Margin:
    """Empty between two scripts. A mistake moves a lopsided score less than an even one."""
    strategies = [side.strategy for side in matchup.sides if not side.strategy.scripted]
    if not strategies:
        return {}
    even = widest((s.margin or 0.0) if s.optimal else s.margin for s in strategies)
    is_crewed = matchup.has_supporters(0) or matchup.has_supporters(1)
    if even and matchup.coarse and is_crewed and len(strategies) == 1:
        even *= _AGAINST_A_SCRIPT
    closeness = max(2 * math.sqrt(max(score * (1 - score), 0)), _WHEN_FOREGONE)
    return {"margin": even and round(even * closeness, 3)}


def margins_in(result: Any) -> Iterator[float | None]:
    """Those of all the scores in a result."""
    if isinstance(result, Mapping):
        if "score" in result and "margin" in result:
            yield result["margin"]
        elif "metrics" not in result:  # a battle has no others, and is large
            yield from margins_in(list(result.values()))
    elif isinstance(result, list):
        for each in result:
            yield from margins_in(each)
