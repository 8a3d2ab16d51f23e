"""The party's prospects for the rest of a voyage, by how it arrives at the next leg.

Each is a share of the best prospects. Play is the same at any scale, and a long voyage's chances
could otherwise be too small to learn from.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.core.driver import Carried
from sim.scenario.voyage.parts import OUT

if TYPE_CHECKING:
    from sim.scenario.matchup import Matchup

Shares: TypeAlias = NDArray[np.float64]
_RIDGE, _NEWTON_STEPS = 20.0, 12
_PLACES = 4  # of a weight, so that another processor's rounding seldom changes one


@dataclass(frozen=True)
class Table:
    """For a party of one ship: a share for every value of its columns."""

    sizes: tuple[tuple[str, int], ...]
    shares: tuple[float, ...]

    @classmethod
    def scaled(cls, sizes: dict[str, int], chances: Shares) -> Self:
        shares = chances / (chances.max() or 1)
        return cls(tuple(sizes.items()), tuple(shares.tolist()))

    @cached_property
    def _shares(self) -> Shares:
        return np.array(self.shares, float)

    def of(self, matchup: "Matchup", arrived: Carried) -> Shares:
        columns = [arrived[name][0].astype(np.intp) for name, _ in self.sizes]
        sizes = [size for _, size in self.sizes]
        return np.asarray(self._shares[np.ravel_multi_index(columns, sizes, mode="clip")], float)

    @property
    def written(self) -> dict[str, Any]:
        return {"sizes": dict(self.sizes), "shares": list(self.shares)}


def _traits(matchup: "Matchup", arrived: Carried) -> Shares:
    """[trait, lane]. A gauge's square root lets the first point of it count for more than the last."""
    afloat = arrived[OUT] == 0
    gauges = matchup.voyaging.gauges(matchup, arrived).values()
    amounts = np.concatenate([np.maximum(each, 0) * afloat for each in gauges]).astype(float)
    return np.concatenate([afloat.astype(float), amounts, np.sqrt(amounts)])


def _logistic(logits: Shares) -> Shares:
    found: Shares = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return found


@dataclass(frozen=True)
class Fit:
    """A logistic regression, for where no table can be had."""

    base: float
    weights: tuple[float, ...]
    best: float  # what it gives at most, among the arrivals that it was fitted to

    @classmethod
    def to(cls, matchup: "Matchup", arrived: Carried, worth: Shares) -> Self:
        """`worth` is what each arrival came to, from 0 to 1."""
        traits = _traits(matchup, arrived)
        middle, spread = traits.mean(axis=1), traits.std(axis=1)
        scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-9)
        inputs = np.vstack([np.ones_like(worth), (traits - middle[:, None]) * scale[:, None]])
        ridge = np.diag([1 / _RIDGE, *[_RIDGE * worth.var() + 1] * len(traits)])
        found = np.zeros(len(inputs), float)
        for _ in range(_NEWTON_STEPS):
            chance = _logistic(found @ inputs)
            curve = (inputs * (chance * (1 - chance))) @ inputs.T + ridge
            found += np.linalg.solve(curve, inputs @ (worth - chance) - ridge @ found)
        weights = np.round(found[1:] * scale, _PLACES)
        base = round(float(found[0] - weights @ middle), _PLACES)
        best = float(f"{_logistic(base + weights @ traits).max():.{_PLACES}g}")
        return cls(base, tuple(weights.tolist()), best or 1.0)

    def of(self, matchup: "Matchup", arrived: Carried) -> Shares:
        logits = self.base + np.array(self.weights, float) @ _traits(matchup, arrived)
        return np.minimum(np.round(_logistic(logits) / self.best, 2 * _PLACES), 1.0)

    @property
    def written(self) -> dict[str, Any]:
        return {"base": self.base, "weights": list(self.weights), "best": self.best}


Outlook: TypeAlias = Table | Fit


def outlook_from(data: Any) -> Outlook:
    if "sizes" in data:
        return Table(tuple(data["sizes"].items()), tuple(data["shares"]))
    return Fit(data["base"], tuple(data["weights"]), data["best"])
