"""The fleets that some prices and a budget buy, and pairs of them that cost alike."""

import random
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from functools import partial
from typing import TypeAlias

Fleet: TypeAlias = tuple[int, ...]  # how many ships of each class
Pair: TypeAlias = tuple[Fleet, Fleet]
MOST_IN_A_FLEET, MOST_CLASSES_IN_A_FLEET = 12, 3
_LEAST_SPENT = 0.6  # of the budget
_FEWEST_TO_FIT = 3  # pairs, for each class
_TRIES = 40  # for each pair that is wanted
# Where few fleets cost just the same: the least and the most of the budget to spend, and most ships.
_WIDER = ((_LEAST_SPENT, 1, MOST_IN_A_FLEET), (0.3, 1.5, MOST_IN_A_FLEET), (0, 2.5, 20), (0, 5, 30))


def total(fleet: Fleet, prices: Sequence[float]) -> float:
    return sum(count * price for count, price in zip(fleet, prices, strict=True))


def only(index: int, count: int, classes: int) -> Fleet:
    return tuple(count * (each == index) for each in range(classes))


def _within(prices: Sequence[float], budget: float, ships: int, kinds: int) -> Iterator[Fleet]:
    if not prices or not kinds:
        yield (0,) * len(prices)
        return
    for count in range(min(int(budget / prices[0] + 1e-9), ships) + 1):
        rest = _within(prices[1:], budget - count * prices[0], ships - count, kinds - bool(count))
        yield from ((count, *each) for each in rest)


def affordable(
    prices: Sequence[float], least: float, most: float, ships: int = MOST_IN_A_FLEET
) -> list[Fleet]:
    """The cheapest first."""
    every = _within(prices, most, ships, MOST_CLASSES_IN_A_FLEET)
    found = [each for each in every if any(each) and total(each, prices) >= least]
    return sorted(found, key=lambda each: total(each, prices))


def drawn(fleets: Sequence[Fleet], rng: random.Random) -> Fleet:
    """One class is as likely as two or three, though there are far more mixtures."""
    by_kinds: dict[int, list[Fleet]] = {}
    for fleet in fleets:
        by_kinds.setdefault(sum(map(bool, fleet)), []).append(fleet)
    return rng.choice(rng.choice(list(by_kinds.values())))


def _pairs(
    fleets: Sequence[Fleet],
    prices: Sequence[float],
    count: int,
    rng: random.Random,
    slack: float,
    fits: Callable[[Pair], bool],
) -> list[Pair]:
    """No class is on both sides, and each is in as many as any other, as far as can be."""
    totals, found = [total(each, prices) for each in fleets], dict[frozenset[Fleet], Pair]()
    having = [own for n in range(len(prices)) if (own := [each for each in fleets if each[n]])]
    rng.shuffle(having)
    for attempt in range(_TRIES * count * bool(having)):
        a = drawn(having[(len(found) + attempt // _TRIES) % len(having)], rng)
        low, high = (total(a, prices) * (1 + way * (slack + 1e-9)) for way in (-1, 1))
        rivals = [
            b
            for b in fleets[bisect_left(totals, low) : bisect_right(totals, high)]
            if not any(map(min, a, b)) and frozenset((a, b)) not in found and fits((a, b))
        ]
        if rivals:
            b = drawn(rivals, rng)
            found[frozenset((a, b))] = (a, b) if len(found) % 2 else (b, a)
        if len(found) == count:
            break
    return list(found.values())


def to_fit(
    prices: Sequence[float],
    budget: float,
    count: int,
    rng: random.Random,
    seen: Collection[Pair],
    limit: int,
) -> list[Pair]:
    """Of about one cost. Half of all pairs are never drawn, so that some are left to check with.

    `limit` is the most ships that a side may have.
    """

    def fits(pair: Pair) -> bool:
        return _is_new(seen, pair) and zlib.crc32(repr(sorted(pair)).encode()) >> 7 & 1 == 0

    found: list[Pair] = []
    for (least, most, ships), slack in zip(_WIDER, (0.12, 0.2, 0.3), strict=False):
        fleets = affordable(prices, least * budget, most * budget, min(ships, limit))
        found = _pairs(fleets, prices, count, rng, slack, fits)
        # Fleets of other sizes are slow, and want other prices.
        if len(found) + len(seen) >= min(count, _FEWEST_TO_FIT * len(prices)):
            break
    return found


def to_check(
    prices: Sequence[float],
    budget: float,
    counts: tuple[int, int],
    rng: random.Random,
    seen: Collection[Pair],
    limit: int,
    slack: float = 0.0,
) -> list[Pair]:
    """Of just one cost. Other sizes are tried only to make up the lesser of the `counts`."""
    found: list[Pair] = []
    for least, most, ships in _WIDER:
        if len(found) < counts[0]:
            fleets = affordable(prices, least * budget, most * budget, min(ships, limit))
            wanted = counts[0] - len(found) if found else counts[1]
            found += _pairs(fleets, prices, wanted, rng, slack, partial(_is_new, {*seen, *found}))
    return found


def _is_new(seen: Container[Pair], pair: Pair) -> bool:
    return pair not in seen and pair[::-1] not in seen
