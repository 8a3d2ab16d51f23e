"""What the search believes of each pair of classes, under any change to either.

Screening gives each stat's usual effect, and a Gaussian process for each pair adds what is its own.
A second one corrects that by what strong play has shown.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from analysis.questions.tune.axes import Choice
from analysis.results import Estimate
from analysis.stats.games import Floats
from analysis.stats.gaussian_process import posterior

_RARE = 0.003  # a share, below which differences say little
_UNSEEN, _DICE = 0.8, 0.08  # the spread of a change that was never screened, and of one that was
_PAD = 0.04  # room for the interval that a confirmation will have
_SURE = 1e-6


def log_odds(share: Floats | float) -> Floats:
    found: Floats = np.log((share + _RARE) / (1 + _RARE - share))
    return found


def share_from(odds: Floats) -> Floats:
    found: Floats = (1 + 2 * _RARE) / (1 + np.exp(-odds)) - _RARE
    return found


class Belief(NamedTuple):
    """In log odds, with a row for each change and a column for each measure."""

    low: Floats
    high: Floats
    spread: Floats  # how far both may be out


@dataclass
class PairBeliefs:
    """A change is given as its options on the axes that bear on this pair. The score is the first measure."""

    origin: Choice
    error: float  # of screening, in log odds
    is_barred: Callable[[Choice], bool]  # which can be told without a battle
    screened: dict[Choice, Sequence[float]] = field(default_factory=dict)
    judged: dict[Choice, Sequence[Estimate]] = field(default_factory=dict)
    illegal: set[Choice] = field(default_factory=set)
    usual: Floats | None = None  # the effect on the score of one step along each axis
    _rows: dict[Choice, Floats] = field(default_factory=dict)

    def forget(self) -> None:
        """After anything new was learned."""
        self._rows.clear()

    def steps(self, changes: Sequence[Choice]) -> Floats:
        found: Floats = np.array(changes, float).reshape(-1, len(self.origin)) - self.origin
        return found

    def _usually(self, changes: Sequence[Choice]) -> Floats:
        found = np.tile(log_odds(np.array(self.screened[self.origin], float)), (len(changes), 1))
        if self.usual is not None:
            found[:, 0] += self.steps(changes) @ self.usual
        return found

    def _on_screening(self, changes: Sequence[Choice]) -> tuple[Floats, Floats]:
        seen = list(self.screened)
        own = log_odds(np.array(list(self.screened.values()), float)) - self._usually(seen)
        noise = (_DICE / _UNSEEN) ** 2
        more, left = posterior(self.steps(seen), own, self.steps(changes), noise, trend=0.1)
        return self._usually(changes) + more, left

    def _work_out(self, changes: Sequence[Choice]) -> None:
        known = list(self.judged)
        means, unseen = self._on_screening([*changes, *known])
        truths = [[each["value"] for each in own] for own in self.judged.values()]
        errors = log_odds(np.array(truths, float)) - means[len(changes) :]
        noise = (_DICE / self.error) ** 2
        more, left = posterior(self.steps(known), errors, self.steps(changes), noise)
        means = means[: len(changes)] + more
        spreads = np.sqrt(_UNSEEN**2 * np.maximum(unseen[: len(changes)], 0) + self.error**2 * left)
        for change, mean, spread in zip(changes, means, spreads, strict=True):
            row = [mean - _PAD, mean + _PAD, np.full_like(mean, spread)]
            if found := self.judged.get(change):
                lows, highs = np.array([(each["low"], each["high"]) for each in found], float).T
                row = [log_odds(lows), log_odds(highs), np.full_like(mean, _SURE)]
            is_out = change in self.illegal or self.is_barred(change)
            self._rows[change] = np.array(row, float) * (np.nan if is_out else 1)

    def of(self, changes: Sequence[Choice]) -> Belief:
        """An illegal change has no numbers."""
        if new := [each for each in dict.fromkeys(changes) if each not in self._rows]:
            self._work_out(new)
        return Belief(*np.array([self._rows[each] for each in changes], float).swapaxes(0, 1))


def fit_usual_effects(pairs: Sequence[PairBeliefs], features: Sequence[Floats]) -> None:
    """By ridge regression. Each pair's `features` turn its steps into ones that all pairs share."""
    steps = [
        each.steps(list(each.screened)) @ own for each, own in zip(pairs, features, strict=True)
    ]
    gains = [
        log_odds(np.array(list(each.screened.values()), float)[:, 0])
        - log_odds(each.screened[each.origin][0])
        for each in pairs
    ]
    x, y = np.concatenate(steps), np.concatenate(gains)
    effects = np.linalg.solve(x.T @ x + np.eye(x.shape[1], dtype=float), x.T @ y)
    for each, own in zip(pairs, features, strict=True):
        each.usual = own @ effects
        each.forget()
