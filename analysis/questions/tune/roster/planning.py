"""The changes to a whole roster that look best, going by what is believed of its pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from analysis.questions.tune.axes import Choice, Grid
from analysis.questions.tune.roster.beliefs import PairBeliefs, log_odds, share_from
from analysis.questions.tune.roster.classes import Clash
from analysis.stats.games import Floats
from sim.core.progress import check_time

_A_POINT = 0.04  # of loss, where a flaw costs 1 and as much again as the share that it misses by
_A_LONG_WAY = 0.08  # for each unit of log odds, so that the beam can cross ground that looks flat
_BEAM, _PATIENCE = 16, 3


class Bound(NamedTuple):
    """A span of an aim, as its pair is played."""

    pair: int
    measure: int
    low: float
    high: float


class Temper(NamedTuple):
    doubt: float  # the points that it would pay to make an aim e times as likely
    reach: float  # the spreads by which it may hope that a belief is out


@dataclass
class Planner:
    grid: Grid
    axes: Sequence[Sequence[int]]  # that bear on each pair
    beliefs: Sequence[PairBeliefs]
    aims: Sequence[Sequence[Bound]]  # each is met by any of its bounds
    clashes: Sequence[Clash]

    def part(self, pair: int, choice: Choice) -> Choice:
        return tuple(choice[axis] for axis in self.axes[pair])

    def _misses(self, choices: Sequence[Choice]) -> list[list[Floats]]:
        """For each bound of each aim: how far out it is, in log odds, in spreads and as a share."""
        options = np.array(choices, np.intp).reshape(len(choices), -1)
        found = [
            own.of(list(map(tuple, options[:, axes].tolist())))
            for own, axes in zip(self.beliefs, self.axes, strict=True)
        ]

        def miss(bound: Bound) -> Floats:
            low, high, spread = (each[:, bound.measure] for each in found[bound.pair])
            least = log_odds(bound.low) if bound.low > 0 else -np.inf
            most = log_odds(bound.high) if bound.high < 1 else np.inf
            out = np.maximum(least - low, high - most)
            share = np.maximum(bound.low - share_from(low), share_from(high) - bound.high)
            return np.array([out, out / spread, share], float)

        return [list(map(miss, aim)) for aim in self.aims]

    def losses(self, choices: Sequence[Choice], temper: Temper) -> tuple[Floats, Floats]:
        """Each one's loss; and the same with how far its flaws have to go, to steer by."""
        loss = _A_POINT * np.array(list(map(self.grid.size, choices)), float)
        to_go = np.zeros_like(loss)
        for aim in self._misses(choices):
            out, spreads, share = np.min(aim, axis=0)
            risk = (
                _A_POINT * temper.doubt * np.log1p(np.exp(1.7 * np.minimum(spreads, temper.reach)))
            )
            loss += np.where(spreads <= temper.reach, risk, 1 + share)
            to_go += np.maximum(out, 0)
        options = np.array(choices, np.intp).reshape(len(choices), -1)
        for (axis, index), (other, its) in self.clashes:
            loss[(options[:, axis] == index) & (options[:, other] == its)] = np.nan
        return loss, loss + _A_LONG_WAY * to_go

    def doubts(self, choice: Choice) -> list[float]:
        """For each pair: how near its likeliest bound is to going the other way, in spreads."""
        found = [np.inf] * len(self.beliefs)
        for aim, misses in zip(self.aims, self._misses([choice]), strict=True):
            spreads, bound = min(zip((float(each[1, 0]) for each in misses), aim, strict=True))
            found[bound.pair] = min(found[bound.pair], abs(spreads))
        return found

    def best(self, starts: Sequence[Choice], temper: Temper, count: int) -> list[Choice]:
        """By a beam search, one step along one axis at a time."""
        losses, open_, met = dict[Choice, float](), dict[Choice, float](), set[Choice]()
        fresh, least, idle = list(dict.fromkeys(starts)), (np.inf, np.inf), 0
        while fresh and idle < _PATIENCE:
            check_time()
            met.update(fresh)
            for choice, loss, steer in zip(fresh, *self.losses(fresh, temper), strict=True):
                if not np.isnan(loss):
                    losses[choice], open_[choice] = loss, steer
            now = min(losses.values()), min([least[1], *open_.values()])
            least, idle = now, (idle + 1 if now == least else 0)
            parents = [each for each, _ in sorted(open_.items(), key=itemgetter(1))[:_BEAM]]
            for each in parents:
                del open_[each]
            near = dict.fromkeys(each for parent in parents for each in self.grid.next_to(parent))
            fresh = [each for each in near if each not in met]
        return sorted(losses, key=losses.__getitem__)[:count]
