"""Guessing a candidate's measures from those of candidates like it: Gaussian process regression."""

import math
from collections.abc import Sequence

import numpy as np

from analysis.experiments.demands import Band
from analysis.stats.games import Floats

_REACH = 4.0  # steps between two candidates, at which they have a third of their error in common
_RARE, _LITTLE = 0.02, 0.25  # a share and an amount, below which differences say little
_LOGISTIC = 1.7  # scales its curve to the normal one. Its heavier tails suit our errors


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


def log_chances(
    means: Floats, spreads: Floats, bands: Sequence[Band], shares: Sequence[bool]
) -> Floats:
    """For each row: the logarithm of the chance that every measure is in its band."""
    found = np.zeros(len(means), float)
    for mean, band, is_share in zip(means.T, bands, shares, strict=True):
        low, high = (
            _LOGISTIC * (scaled(end, is_share) + room - mean) / spreads
            for end, room in ((band.low, -0.01), (band.high, 0.01))
        )
        has_low, has_high = band.low > 0, band.high < (1 if is_share else math.inf)
        found -= has_low * np.logaddexp(0, low) + has_high * np.logaddexp(0, -high)
        if has_low and has_high:
            found += np.log(-np.expm1(low - high))
    return found
