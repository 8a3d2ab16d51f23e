"""Sampling for every experiment: a fixed number of battles, or as many as a precision needs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from analysis.experiments.experts import TRAININGS, Experts, Groups
from analysis.results import BattleResult
from analysis.stats import estimates
from analysis.stats.summary import score_of, size_of, summary
from sim.core.progress import Report
from sim.errors import InputError
from sim.run.runner import Runner
from sim.run.tally import Tally, merged
from sim.run.worker import FIRST_MOVES, Played, Run
from sim.scenario.matchup import Matchup
from sim.scenario.reporting import OddsRow
from sim.scenario.scenario import Scenario

BATTLES = 100_000
LEARNED_BATTLES = 20_000  # their error is then well inside the margin of learned play
_ROUGH = 0.01  # a margin from which solved play needs no more battles than learned play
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
    experts: Experts
    battles: int = BATTLES
    precision: float | None = None
    seed: int = 0
    learned_battles: int | None = None  # the most for learned play, unless the user chose a number
    step: str = ""  # what whoever waits is told is going on
    last: bool = True  # no work follows it, so its time left is the command's
    final: bool = True  # else only some battles are in, and further questions can wait
    seen: dict[Matchup, None] = field(default_factory=dict)  # by all the steps of a command

    def doing(self, step: str, last: bool = False) -> Self:
        """The same lab, for one of several steps."""
        named = f"{self.step}: {step[0].lower()}{step[1:]}" if self.step else step
        return replace(self, step=named, last=last and self.last)

    def ready(self, groups: Groups, **how: Any) -> list[list[Matchup]]:
        """With each `expert` ready to play. Variants need several trainings, to tell their luck."""
        self.check_size(sum(map(len, groups)))
        self.seen.update(dict.fromkeys(each for group in groups for each in group))
        how.setdefault("trainings", TRAININGS if any(group[1:] for group in groups) else 1)
        return self.experts.ready(groups, self.doing("Training").step, **how)

    def each_ready(self, matchups: Sequence[Matchup], **how: Any) -> list[Matchup]:
        return [each for (each,) in self.ready([[each] for each in matchups], **how)]

    def matchup(self, a: str, b: str, **how: Any) -> Matchup:
        """Ready to play."""
        return self.each_ready([self.scenario.matchup(a, b)], **how)[0]

    def run(self, runs: Sequence[Run]) -> Played:
        return self.runner.run(runs, self.step or "Playing", self.last)

    def report(self) -> Report:
        """For work that plays no battles."""
        return self.runner.progress.step(self.step or "Solving", self.last)

    @property
    def most(self) -> int:
        return battles_for(self.precision) if self.precision else self.battles

    @property
    def words(self) -> list[str]:
        """The options that give its battles, for a command that we print."""
        size = (
            ["--precision", f"{self.precision:g}"] if self.precision else ["-n", str(self.battles)]
        )
        return [*size, "--seed", str(self.seed)] if self.seed else size

    def at_most(self, battles: int) -> Self:
        """The same lab, for a side question that needs no more than this."""
        return replace(self, battles=min(self.most, battles), precision=None)

    def check_size(self, matchups: int) -> None:
        if matchups * self.most > MOST_IN_ALL:
            raise InputError(
                f"{matchups:,} matchups of {self.most:,} battles make {matchups * self.most:,}. "
                f"The limit is {MOST_IN_ALL:,}. Ask for fewer battles or a looser precision."
            )

    def sample(self, groups: Groups, counted: bool = True, first_moves: bool = False) -> Played:
        """Tallies for groups of variants. Within a group, each is also paired with the first.

        Waves are sized from the tallies alone, so a run stops at the same battle at any --jobs.
        """
        self.check_size(sum(map(len, groups)))
        lab = replace(self, last=False) if self.precision else self
        tallies: Played = [[{} for _ in group] for group in groups]
        spans = {index: (0, self.first_wave(group)) for index, group in enumerate(groups)}
        while spans:
            runs, places = [], []
            for index, span in spans.items():
                group, reordered = groups[index], _first_moves(span[1]) if first_moves else 0
                for at in range(1, max(len(group), 2), _VARIANTS_A_TASK):
                    members = (group[0], *group[at : at + _VARIANTS_A_TASK])
                    runs.append(Run(members, self.seed, *span, counted, reordered))
                    places.append((index, at))
            for (index, at), (baseline, *variants) in zip(places, lab.run(runs), strict=True):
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

    def first_wave(self, group: Sequence[Matchup]) -> int:
        if self.precision:
            return min(FIRST_WAVE, self.most)
        experts = (s for each in group for s in each.sides if s.strategy.is_expert)
        rough = (s.strategy.learned or (s.strategy.margin or 0) >= _ROUGH for s in experts)
        if self.learned_battles and any(rough):
            return min(self.battles, self.learned_battles)
        return self.battles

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

    def results(self, matchups: Sequence[Matchup]) -> list[BattleResult]:
        """What `battle` reports for each matchup."""
        return self.in_full([[each] for each in matchups])[1]

    def in_full(self, groups: Groups) -> tuple[Played, list[BattleResult]]:
        """The groups' tallies; and what `battle` reports for each of their matchups, in one list."""
        matchups = [each for group in groups for each in group]
        sampled = self.sample(groups, first_moves=not self.precision)
        tallies = moves = [tally for each in sampled for tally in each]
        if self.precision:  # how many first moves to play was not known until now
            sizes = [_first_moves(size_of(tally)) for tally in tallies]
            runs = [
                Run((m,), self.seed, 0, n, False, n) for m, n in zip(matchups, sizes, strict=True)
            ]
            moves = [each for (each,) in self.doing("Weighing the first move", last=True).run(runs)]
        return sampled, [
            summary(matchup, tally, self.seed, moved.get(FIRST_MOVES), odds)
            for matchup, tally, moved, odds in zip(
                matchups, tallies, moves, single_attacks(matchups), strict=True
            )
        ]


def _first_moves(battles: int) -> int:
    fewest, most = _FIRST_MOVE_BATTLES
    return min(battles, max(battles // 10, fewest), most)


def single_attacks(matchups: Sequence[Matchup]) -> list[list[OddsRow] | None]:
    found: list[list[OddsRow] | None] = [None] * len(matchups)
    alike: dict[object, list[int]] = {}
    for index, each in enumerate(matchups):
        if each.is_duel:
            alike.setdefault((each.rules, each.modifiers, each.house), []).append(index)
    for indices in alike.values():
        if odds := matchups[indices[0]].system.measures.one_attack:
            for index, rows in zip(indices, odds.rows([matchups[i] for i in indices]), strict=True):
                found[index] = rows
    return found
