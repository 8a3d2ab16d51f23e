"""Sampling for every experiment: a fixed number of battles, or as many as a precision needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from analysis.stats import estimates
from analysis.stats.summary import Data, score_of, size_of, summary
from sim.errors import InputError
from sim.run.runner import Run, Runner
from sim.run.tally import Tally, merged
from sim.spec.matchup import GOALS, Matchup
from sim.spec.scenario import Scenario

BATTLES = 100_000
MOST_BATTLES = 10**9  # for one matchup
MOST_IN_ALL = 10**11  # for one command
FIRST_WAVE = 1000
_VARIANTS_A_TASK = 6  # each task replays the baseline, and many small ones share out better
_FIRST_MOVE_BATTLES = (1000, 20_000)


def battles_for(precision: float) -> int:
    """What an even fight needs; any other needs fewer."""
    return math.ceil((estimates.Z / (2 * precision)) ** 2 + 1 / precision)


@dataclass(frozen=True)
class Lab:
    scenario: Scenario
    runner: Runner
    battles: int = BATTLES
    precision: float | None = None
    seed: int = 0

    @property
    def most(self) -> int:
        return battles_for(self.precision) if self.precision else self.battles

    def at_most(self, battles: int) -> Self:
        """The same lab, for a side question that needs no more than this."""
        return replace(self, battles=min(self.most, battles), precision=None)

    def check_size(self, matchups: int) -> None:
        if matchups * self.most > MOST_IN_ALL:
            raise InputError(
                f"{matchups:,} matchups of {self.most:,} battles make {matchups * self.most:,}. "
                f"The limit is {MOST_IN_ALL:,}. Ask for fewer battles or a looser precision."
            )

    def sample(self, groups: Sequence[Sequence[Matchup]]) -> list[list[Tally]]:
        """Tallies for groups of variants. Within a group, each is also paired with the first.

        Waves are sized from the tallies alone, so a run stops at the same battle at any --jobs.
        """
        self.check_size(sum(map(len, groups)))
        tallies: list[list[Tally]] = [[{} for _ in group] for group in groups]
        first = min(FIRST_WAVE, self.most) if self.precision else self.battles
        spans = dict.fromkeys(range(len(groups)), (0, first))
        while spans:
            runs, places = [], []
            for index, span in spans.items():
                group = groups[index]
                for at in range(1, max(len(group), 2), _VARIANTS_A_TASK):
                    runs.append(
                        Run((group[0], *group[at : at + _VARIANTS_A_TASK]), self.seed, *span)
                    )
                    places.append((index, at))
            for (index, at), (baseline, *variants) in zip(
                places, self.runner.run(runs), strict=True
            ):
                for member, tally in [
                    *([(0, baseline)] if at == 1 else []),
                    *enumerate(variants, at),
                ]:
                    tallies[index][member] = merged(tallies[index][member], tally)
            wanted = {index: self._wanted(groups[index], tallies[index]) for index in spans}
            spans = {
                index: (spans[index][1], n) for index, n in wanted.items() if n > spans[index][1]
            }
        return tallies

    def _wanted(self, group: Sequence[Matchup], tallies: list[Tally]) -> int:
        if not self.precision:
            return 0
        over = (
            max(estimates.reach(score_of(*each)) for each in zip(group, tallies, strict=True))
            / self.precision
        )
        # The width falls with the square root of the battles, but for rare events it falls faster.
        growth = min(max(1.02 * over * over, 1.05), max(over, 8))
        return math.ceil(size_of(tallies[0]) * growth) if over > 1 else 0

    def each(self, matchups: Sequence[Matchup]) -> list[Tally]:
        return [tallies[0] for tallies in self.sample([[matchup] for matchup in matchups])]

    def results(
        self, matchups: Sequence[Matchup], tallies: Sequence[Tally] | None = None
    ) -> list[Data]:
        """What `battle` reports for each matchup, playing them unless their tallies are given."""
        tallies = self.each(matchups) if tallies is None else tallies
        results = [summary(*each, self.seed) for each in zip(matchups, tallies, strict=True)]
        # `optimal` would need a second solution for the other order.
        asked = [
            (m, result) for m, result in zip(matchups, results, strict=True) if not m.has_optimal
        ]
        fewest, most = _FIRST_MOVE_BATTLES
        runs = [
            Run(
                (matchup.with_rules(first="b"), matchup.with_rules(first="a")),
                self.seed,
                0,
                min(result["battles"], max(result["battles"] // 10, fewest), most),
            )
            for matchup, result in asked
        ]
        for matchup, result in zip(matchups, results, strict=True):
            odds = matchup.system.odds
            result |= {
                "first_move": None,
                "single_attack": odds(matchup) if odds and matchup.is_duel else None,
            }
        for (matchup, result), (second, first) in zip(asked, self.runner.run(runs), strict=True):
            result["first_move"] = {
                "battles": size_of(first),
                "a_first": score_of(matchup, first),
                "b_first": score_of(matchup, second),
                "worth": estimates.difference(first["joint"], GOALS[matchup.goal]),
            }
        return results
