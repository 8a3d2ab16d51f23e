"""Prices from scores: the odds of one fleet on another are taken as a power of their costs' ratio."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.questions.price.fleets import Pair, total
from analysis.stats.games import Floats

USUAL_POWER = 6.0
_FIRMNESS, _POWER_FIRMNESS = 0.3, 3.0  # of the last fit's prices, and of the usual power
_RESCALINGS = np.linspace(0.9, 1.1, 21)


@dataclass(frozen=True)
class Fit:
    worth: Sequence[float]  # of each class, before rounding
    power: float = USUAL_POWER

    def odds(self, pair: Pair) -> float:
        """Of side a, as a logarithm."""
        return self.power * math.log(total(pair[0], self.worth) / total(pair[1], self.worth))

    def score(self, pair: Pair) -> float:
        return 1 / (1 + math.exp(-self.odds(pair)))


class _Data:
    def __init__(self, scores: Mapping[Pair, float], classes: int) -> None:
        self.a, self.b = np.array(list(scores), float).reshape(-1, 2, classes).transpose(1, 0, 2)
        self.scores = np.array(list(scores.values()), float)

    def loss(self, prices: Floats, power: float) -> float:
        odds = power * np.log((self.a @ prices) / (self.b @ prices))
        return float((np.logaddexp(0, odds) - self.scores * odds).sum())


def fitted(scores: Mapping[Pair, float], before: Fit, firmness: float = _FIRMNESS) -> Fit:
    """Their scale is that of the fit before. A power of 1, which makes them ratings, stays so."""
    from scipy.optimize import minimize

    data, start = _Data(scores, len(before.worth)), np.log(before.worth)
    usual = 1.0 if before.power == 1 else USUAL_POWER

    def loss(point: Floats) -> float:
        pull = firmness * ((point[1:] - start) ** 2).sum() + _POWER_FIRMNESS * point[0] ** 2
        return data.loss(np.exp(point[1:]), usual * math.exp(point[0])) + float(pull)

    bounds = [(0, 0) if usual == 1 else (-1, 1), *[(None, None)] * len(start)]
    power, *worth = np.exp(minimize(loss, [0, *start], method="L-BFGS-B", bounds=bounds).x).tolist()
    return Fit(worth, usual * power)


def rescaled(fit: Fit, median: float, budget: int) -> Fit:
    """To that median; but every class costs from a point to the whole budget."""
    scale = min(median / statistics.median(fit.worth), budget / max(fit.worth))
    return Fit([max(each * scale, 1.0) for each in fit.worth], fit.power)


def rounded(scores: Mapping[Pair, float], fit: Fit, budget: int) -> list[int]:
    """A slightly larger or smaller point may suit whole numbers better."""
    data, worth = _Data(scores, len(fit.worth)), np.array(fit.worth, float)
    tried = [np.clip(np.rint(worth * each), 1, budget) for each in _RESCALINGS]

    def loss(prices: Floats) -> float:
        return data.loss(prices, fit.power) + _FIRMNESS * float(np.log(prices / worth).var())

    return [int(each) for each in min(tried, key=loss)]
