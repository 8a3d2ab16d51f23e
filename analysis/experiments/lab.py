"""Sampling for every experiment: a fixed number of battles, or as many as a precision needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from analysis.stats import estimates
from analysis.stats.summary import Data, score_of, size_of, summary
from sim.core.progress import Report
from sim.errors import InputError
from sim.run.runner import Runner
from sim.run.tally import Tally, merged
from sim.run.worker import Played, Run
from sim.spec.matchup import GOALS, Matchup
from sim.spec.scenario import Scenario
from sim.system import OddsRow

BATTLES = 100_000
MOST_BATTLES = 10**9  # for one matchup
MOST_IN_ALL = 10**11  # for one command
FIRST_WAVE = 1000
_VARIANTS_A_TASK = 6  # each task replays the baseline, and many small ones share out better
_FIRST_MOVE_BATTLES = (1000, 20_000)
Groups = Sequence[Sequence[Matchup]]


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
    step: str = ""  # what whoever waits is told is going on
    last: bool = True  # no work follows it, so its time left is the command's

    def doing(self, step: str, last: bool = False) -> Self:
        """The same lab, for one of several steps."""
        named = f"{self.step}: {step[0].lower()}{step[1:]}" if self.step else step
        return replace(self, step=named, last=last and self.last)

    def run(self, runs: Sequence[Run]) -> Played:
        return self.runner.run(runs, self.step or "Playing", self.last)

    def report(self) -> Report:
        """For work that plays no battles."""
        return self.runner.progress.step(self.step or "Solving", self.last)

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

    def sample(self, groups: Groups, counted: bool = True) -> Played:
        """Tallies for groups of variants. Within a group, each is also paired with the first."""
        return self._sample(groups, counted, ())[0]

    def _sample(
        self, groups: Groups, counted: bool, beside: Sequence[Run]
    ) -> tuple[Played, Played]:
        """Waves are sized from the tallies alone, so a run stops at the same battle at any --jobs."""
        self.check_size(sum(map(len, groups)))
        lab = replace(self, last=False) if self.precision else self
        tallies: Played = [[{} for _ in group] for group in groups]
        others: Played = []
        first = min(FIRST_WAVE, self.most) if self.precision else self.battles
        spans = dict.fromkeys(range(len(groups)), (0, first))
        while spans:
            runs, places = [], []
            for index, span in spans.items():
                group = groups[index]
                for at in range(1, max(len(group), 2), _VARIANTS_A_TASK):
                    members = (group[0], *group[at : at + _VARIANTS_A_TASK])
                    runs.append(Run(members, self.seed, *span, counted))
                    places.append((index, at))
            played, beside = lab.run([*runs, *beside]), ()
            others += played[len(runs) :]
            for (index, at), (baseline, *variants) in zip(places, played, strict=False):
                for member, tally in [
                    *([(0, baseline)] if at == 1 else []),
                    *enumerate(variants, at),
                ]:
                    tallies[index][member] = merged(tallies[index][member], tally)
            wanted = {index: self._wanted(groups[index], tallies[index]) for index in spans}
            spans = {
                index: (spans[index][1], n) for index, n in wanted.items() if n > spans[index][1]
            }
        return tallies, others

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

    def each(self, matchups: Sequence[Matchup], counted: bool = True) -> list[Tally]:
        return [tallies[0] for tallies in self.sample([[each] for each in matchups], counted)]

    def results(self, matchups: Sequence[Matchup]) -> list[Data]:
        """What `battle` reports for each matchup."""
        return self.in_full([[each] for each in matchups])[1]

    def in_full(self, groups: Groups) -> tuple[Played, list[Data]]:
        """The groups' tallies; and what `battle` reports for each of their matchups, in one list."""
        matchups = [each for group in groups for each in group]
        if self.precision:  # how many first moves to play is not known until the rest has been
            sampled = self.sample(groups)
            sizes = [size_of(tally) for tallies in sampled for tally in tallies]
            orders = self.doing("Weighing the first move", last=True).run(
                self._orders(matchups, sizes)
            )
        else:
            sampled, orders = self._sample(
                groups, True, self._orders(matchups, [self.battles] * len(matchups))
            )
        tallies, moves = (tally for each in sampled for tally in each), iter(orders)
        return sampled, [
            summary(matchup, tally, self.seed)
            | {
                "first_move": None if matchup.has_optimal else _first_move(matchup, *next(moves)),
                "single_attack": odds,
            }
            for matchup, tally, odds in zip(
                matchups, tallies, _single_attacks(matchups), strict=True
            )
        ]

    def _orders(self, matchups: Sequence[Matchup], sizes: Sequence[int]) -> list[Run]:
        """Each matchup with b first and with a first. `optimal` would need a second solution."""
        fewest, most = _FIRST_MOVE_BATTLES
        return [
            Run(
                (each.led_by("b"), each.led_by("a")),
                self.seed,
                0,
                min(size, max(size // 10, fewest), most),
                False,
            )
            for each, size in zip(matchups, sizes, strict=True)
            if not each.has_optimal
        ]


def _first_move(matchup: Matchup, b_first: Tally, a_first: Tally) -> Data:
    return {
        "battles": size_of(a_first),
        "a_first": score_of(matchup, a_first),
        "b_first": score_of(matchup, b_first),
        "worth": estimates.difference(a_first["joint"], GOALS[matchup.goal]),
    }


def _single_attacks(matchups: Sequence[Matchup]) -> list[list[OddsRow] | None]:
    found: list[list[OddsRow] | None] = [None] * len(matchups)
    alike: dict[object, list[int]] = {}
    for index, each in enumerate(matchups):
        if each.is_duel:
            alike.setdefault((each.rules, each.modifiers), []).append(index)
    for indices in alike.values():
        if odds := matchups[indices[0]].system.odds:
            for index, rows in zip(indices, odds([matchups[i] for i in indices]), strict=True):
                found[index] = rows
    return found
