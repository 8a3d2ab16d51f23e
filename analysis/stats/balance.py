"""What a balanced roster must satisfy, and the flaws of one that does not.

`overview` and a report look for these flaws, and `tune` mends them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple, TypeAlias, TypedDict

from analysis.results import Estimate

DOMINANT = 0.6  # the score that a class must pass against every rival
FAIR = 0.15  # how far from even two classes of one cost may be
SCORE, STALEMATES = "score", "rates.stalemate"
Kind: TypeAlias = Literal["bargain", "uneven", "dominant", "hopeless", "standoff", "length"]


class Span(NamedTuple):
    """Where one measure must lie, in the battles of a ship against a rival."""

    ship: str
    rival: str
    measure: str
    low: float
    high: float


class Aim(NamedTuple):
    flaw: Kind  # that the roster has if none of the spans is met
    spans: Sequence[Span]


class Flaw(TypedDict):
    kind: Kind
    ship: str
    rivals: dict[str, float]  # with the measure in the ship's battles against each


def _by_cost(costs: Mapping[str, float], fair: float) -> Iterator[Aim]:
    for cheap, dear in combinations(sorted(costs, key=costs.__getitem__), 2):
        if costs[cheap] < costs[dear]:
            yield Aim("bargain", [Span(cheap, dear, SCORE, 0, 0.5)])
        else:
            yield Aim("uneven", [Span(cheap, dear, SCORE, 0.5 - fair, 0.5 + fair)])


def aims_of(costs: Mapping[str, float | None], fair: float = FAIR) -> list[Aim]:
    """A class with a cost is dominant only among those as dear, and hopeless among those as cheap."""
    priced = {name: cost for name, cost in costs.items() if cost is not None}
    aims = list(_by_cost(priced, fair))
    for ship, cost in costs.items():
        others = [each for each in costs if each != ship]
        dearer = [n for n in others if cost is None or priced.get(n, -1) >= cost]
        cheaper = [n for n in others if cost is None or priced.get(n, cost + 1) <= cost]
        aims += [
            Aim("dominant", [Span(ship, each, SCORE, 0, DOMINANT) for each in dearer]),
            Aim("hopeless", [Span(ship, each, SCORE, 1 - DOMINANT, 1) for each in cheaper]),
        ]
    return [each for each in aims if each.spans]


def surely_misses(span: Span, found: Estimate) -> bool:
    return found["high"] < span.low or found["low"] > span.high


def may_miss(span: Span, found: Estimate) -> bool:
    return found["low"] < span.low or found["high"] > span.high


def flaws_among(
    aims: Sequence[Aim],
    read: Callable[[Span], Estimate],
    misses: Callable[[Span, Estimate], bool],
) -> list[Flaw]:
    """Where two flaws are about just the same pair, only the first is kept."""
    found: dict[object, Flaw] = {}
    for kind, spans in aims:
        if not all(misses(each, read(each)) for each in spans):
            continue
        ship, rivals = spans[0].ship, {each.rival: read(each)["value"] for each in spans}
        if kind == "uneven" and (score := read(spans[0])["value"]) < 0.5:
            ship, rivals = spans[0].rival, {ship: 1 - score}
        about = kind if spans[1:] else spans[0].measure
        flaw: Flaw = {"kind": kind, "ship": ship, "rivals": rivals}
        found.setdefault((about, ship if spans[1:] else frozenset((ship, *rivals))), flaw)
    return list(found.values())
