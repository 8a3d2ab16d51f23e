"""Guessing a candidate's measures from those of candidates like it: Gaussian process regression."""

import math

import numpy as np

from analysis.stats.games import Floats

_REACH = 4.0  # steps between two candidates, at which they have a third of their error in common
_RARE, _LITTLE = 0.02, 0.25  # a share and an amount, below which differences say little


def scaled(value: float | None, is_share: bool) -> float:
    """On this scale the effects of small changes roughly add up."""
    value = max(value or 0.0, 0.0)
    if is_share:
        return math.log((min(value, 1) + _RARE) / (1 + _RARE - min(value, 1)))
    return math.log(value + _LITTLE)


def _kernel(ones: Floats, others: Floats, trend: float) -> Floats:
    apart = sum(np.abs(one[:, None] - other) for one, other in zip(ones.T, others.T, strict=True))
    found: Floats = np.exp(-apart / _REACH) + trend * ones @ others.T
    return found


def posterior(
    known: Floats, values: Floats, wanted: Floats, noise: float, trend: float = 0.0
) -> tuple[Floats, Floats]:
    """The values at the wanted points, about a mean of 0; and how much of the doubt is left.

    With a `trend`, a step that has helped is expected to help again.
    """
    whole = 1 + trend * (wanted**2).sum(axis=1)
    if not len(known):
        return np.zeros((len(wanted), values.shape[1]), float), whole
    across = _kernel(known, wanted, trend)
    weights = np.linalg.solve(_kernel(known, known, trend) + noise * np.eye(len(known)), across)
    return weights.T @ values, whole - (weights * across).sum(axis=0)
