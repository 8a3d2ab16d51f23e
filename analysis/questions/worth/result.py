"""The result of `worth`, and where its counts balance."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from analysis.results import Brief, Experiment, Paired
from analysis.stats.summary import stalled


class Count(Brief):
    count: int
    instead: Paired | None


class WorthResult(Experiment):
    ship: str
    enemies: int
    instead: str | None
    max: int | None
    counts: list[Count]
    even: int | None
    enough: int | None
    crossing: float | None


_NEAR = 0.1


class Balance(NamedTuple):
    even: int | None = None  # the count that comes nearest to an even fight
    enough: int | None = None  # the least that scores 0.5
    crossing: float | None = None


def undecided(row: Count, goal: str) -> bool:
    """Under the other goals a stalemate is a win for one side."""
    return goal == "score" and stalled(row["stalemate"]["value"])


def balance_of(rows: Sequence[Count], goal: str) -> Balance:
    """A count whose battles are mostly stalemates is neither even nor enough."""
    for before, row in pairwise([None, *rows]):
        if row and not undecided(row, goal) and (above := row["score"]["value"]) >= 0.5:
            count = row["count"]
            if before is None:
                return Balance(1, 1)
            if undecided(before, goal):
                return Balance(count if above < 0.5 + _NEAR else None, count)
            below = before["score"]["value"]
            crossing = count - 1 + (0.5 - below) / (above - below)
            return Balance(round(crossing), count, crossing)
    return Balance()
