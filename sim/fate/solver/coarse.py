"""A smaller game that stands for a duel which is too large to solve quickly.

It keeps only some of each ship's hulls, and perhaps only the last rounds. Its solution plays real
battles by the nearest state that it has, so its own odds are never reported: only those battles are.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sim.core.arrays import Integers
from sim.fate.rules.hull import Hull, Shape, hull_of
from sim.scenario.strategy.lists import Coarse

# From the finest to the coarsest, each with its margin. `make bench ONLY=true_duels` checks those.
GAMES: dict[Coarse, float] = {
    (("hulls", 40),): 0.005,
    (("hulls", 26),): 0.01,
    (("hulls", 18), ("rounds", 16)): 0.025,
    (("hulls", 12), ("rounds", 12)): 0.05,
    (("hulls", 8), ("rounds", 12)): 0.07,
}
_FADING = (0.5, 0.8)  # how much rarer each larger hit is, under light fire and under heavy
_HITS = 8
_CANDIDATES = 256
Values = NDArray[np.float64]


def _starts(shape: Shape, hull: Hull) -> Values:
    """The odds of starting with each hull. In a voyage, each further mark is the less likely."""
    if shape.may_carry is None:
        return np.eye(1, len(hull.marks), dtype=float).ravel()
    odds = (hull.marks & ~shape.may_carry == 0) * 0.5 ** np.bitwise_count(hull.marks).astype(float)
    return np.asarray(odds / odds.sum(dtype=float), float)


def _described(hull: Hull, starts: Values) -> tuple[Integers, Integers]:
    """How often battles reach each hull, and its traits. Whole numbers, so every machine agrees."""
    after = np.where(hull.after < 0, len(hull.after), hull.after)[:, 1:]
    size, hits = len(after), np.arange(after.shape[1], dtype=np.intp)
    visits, traits = np.full(size, 1e-4, float), []
    visits[1:] += 4 * starts[1:]  # the first is always kept
    for fading in _FADING:
        odds = fading**hits / (fading**hits).sum(dtype=float)
        afloat, here = np.ones(size, float), starts
        for _ in range(_HITS):
            traits.append(afloat := np.append(afloat, 0)[after] @ odds)
            onward = np.bincount(after.ravel(), np.outer(here, odds).ravel(), size + 1)
            here = np.asarray(onward[:-1], float)
            visits += here
    facts = hull.facts
    traits += [facts["wounds"] / 50, facts["consequences_taken"] / 4, facts["can_absorb"] / 6]
    return np.rint(1e4 * visits).astype(np.int64), np.rint(1e3 * np.array(traits, float)).astype(
        np.int64
    )


def _gaps(traits: Integers, some: Integers, others: Integers) -> Integers:
    """The squared distance from each of some hulls to each of the others."""
    found = np.zeros((len(some), len(others)), np.int64)
    for trait in traits:
        found += np.subtract.outer(trait[some], trait[others]) ** 2
    return found


@lru_cache(maxsize=64)
def likeliest(shape: Shape, most: int) -> tuple[Integers, Integers]:
    """Up to `most` hulls, the first among them; and for every hull, its nearest among those.

    Each next one is that which brings the hulls that battles tend to reach nearest to one that is kept.
    """
    hull = hull_of(shape)
    every = np.arange(len(hull.marks), dtype=np.intp)
    if len(hull.marks) <= most:
        return every, every
    visits, traits = _described(hull, _starts(shape, hull))
    usual = np.union1d([0], np.argsort(-visits, kind="stable")[:_CANDIDATES])
    gaps = _gaps(traits, usual, usual)
    picks = [0]
    while len(picks) < most:
        left = np.minimum(gaps, gaps[picks].min(axis=0)) @ visits[usual]
        picks.append(next(n for n in np.argsort(left, kind="stable").tolist() if n not in picks))
    kept = np.sort(usual[picks])
    nearest = _gaps(traits, kept, every).argmin(axis=0)
    nearest[kept] = np.arange(most, dtype=np.intp)
    return kept, nearest
