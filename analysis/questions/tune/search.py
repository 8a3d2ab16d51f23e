"""The search behind `tune`: candidates in order of size, raced so that poor ones cost little."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from analysis.experiments.lab import MOST_BATTLES, Lab
from analysis.questions.tune.axes import Candidate, Choice, Grid
from analysis.questions.tune.constraints import Band
from analysis.questions.tune.limit import Limit
from analysis.questions.tune.request import TuneRequest
from analysis.questions.tune.result import RosterState
from analysis.results import Reading, Slack
from analysis.stats import estimates
from analysis.stats.summary import measure_of, measures, size_of
from sim.core.driver import SIDES
from sim.run.tally import Tally, merged
from sim.run.worker import Run
from sim.scenario.matchup import Matchup
from sim.scenario.wording.settings import settings_in_words
from sim.scenario.wording.words import listed, spaced

STAGES = (300, 1200, 4800)
PROPOSALS = 3
SURE = 3.0  # standard errors to drop or accept on: many candidates are tried, so 95% is not enough
WHOLE_LEVEL = 250  # a level larger than this grows from the best of the level before
LARGEST = 12  # points in all, unless ranges are given
BEAM = 6
_MOST_EXTENSION = 16


@dataclass(eq=False)
class Trial:
    """A candidate, as it has been played."""

    candidate: Candidate
    matchups: list[Matchup]  # ready to play
    confirmed: bool = False  # on dice that had no part in choosing it, and under the real experts
    tallies: list[Tally] = field(default_factory=list)
    slacks: Sequence[Slack | None] = ()


def named(trials: Sequence[Trial]) -> str:
    count, size = len(trials), max((each.candidate.size for each in trials), default=0)
    return f"{count:,} change{'s' * (count != 1)} of {size} point{'s' * (size != 1)}"


def includes(larger: Candidate, smaller: Candidate) -> bool:
    return smaller.values.items() <= larger.values.items() and {*smaller.named} <= {*larger.named}


class Search:
    def __init__(self, lab: Lab, grid: Grid, request: TuneRequest, limit: Limit) -> None:
        self.lab, self.grid, self.request, self.limit = lab, grid, request, limit
        self.largest = len(grid.counts) if request.vary else LARGEST
        self.tried: list[Trial] = []
        self.found: list[Trial] = []
        self.battles = 0
        self.complete_to = -1  # every change up to this size was tried

    def run(self) -> None:
        """Fills `found` with the smallest candidates that reach every target."""
        found, wanted, level = self.found, PROPOSALS, list[Trial]()
        for size, count in enumerate(self.grid.counts[: self.largest + 1]):
            if len(found) >= wanted or (found and size > found[0].candidate.size + 1):
                break
            whole = self.complete_to == size - 1 and (self.request.vary or count <= WHOLE_LEVEL)
            choices = self.grid.of_size(size) if whole else self._grown(level, size)
            # One that only adds to a proposal is no news.
            level = [
                Trial(each, each.asked)
                for each in filter(None, map(self.grid.candidate, choices))
                if not any(includes(each, f.candidate) for f in found)
            ]
            waiting = sorted(self._race(level), key=self.distance)
            while waiting and len(found) < wanted:
                batch, waiting = waiting[: wanted - len(found)], waiting[wanted - len(found) :]
                found += [each for each in self._anew(batch) if self.standing(each) == "in"]
            self.complete_to = size if whole else self.complete_to
            self.tell_best()
        if not found:
            self._anew(self._closest(self.tried))

    def _grown(self, level: list[Trial], size: int) -> Iterator[Choice]:
        parents = (each.candidate.choice for each in sorted(level, key=self.distance)[:BEAM])
        near = dict.fromkeys(each for parent in parents for each in self.grid.next_to(parent))
        return (each for each in near if self.grid.size(each) == size)

    def extend(self, trials: Sequence[Trial], seed: int, battles: int, step: str) -> None:
        self.limit.step()
        starts = [size_of(each.tallies[0]) if each.tallies else 0 for each in trials]
        runs = [
            Run((m,), seed, start, battles)
            for each, start in zip(trials, starts, strict=True)
            for m in each.matchups
        ]
        results = iter(self.lab.doing(f"{step}, to {battles:,} battles each").run(runs))
        self.battles += sum(run.stop - run.start for run in runs)
        for each in trials:
            each.tallies = [
                merged(old, next(results)[0]) for old in each.tallies or [{} for _ in each.matchups]
            ]

    def _race(self, level: list[Trial]) -> list[Trial]:
        trials = level
        for number, battles in enumerate(
            [n for n in STAGES if n < self.lab.most] or [self.lab.most]
        ):
            self.extend(trials, self.lab.seed, battles, f"Trying {named(trials)}")
            self.tried += level * (number == 0)
            trials = [each for each in trials if self.standing(each) != "out"]
        return trials

    @property
    def fresh_seed(self) -> int:
        return (self.lab.seed + 1) % 2**63

    def _anew(self, trials: Sequence[Trial]) -> Sequence[Trial]:
        old = [each for each in trials if not each.confirmed]
        new = [Trial(each.candidate, each.matchups, True) for each in old]
        self.confirm(new, self.lab.most)
        for was, now in zip(old, new, strict=True):
            was.tallies, was.confirmed = now.tallies, True
        return trials

    def confirm(self, trials: Sequence[Trial], battles: int) -> None:
        """On dice that played no part in the choice, with more while in doubt."""
        # However few battles were asked for, the interval must have room inside the target.
        needed = math.ceil((2 * SURE / min(t.high - t.low for t in self.request.targets)) ** 2)
        limit = min(max(self.lab.most * _MOST_EXTENSION, 4 * needed), MOST_BATTLES)
        while trials and battles <= limit:
            self.extend(trials, self.fresh_seed, battles, f"Confirming {named(trials)}")
            trials = [each for each in trials if self.standing(each) == "open"]
            battles = 4 * battles

    def readings(self, trial: Trial, z: float = estimates.Z) -> Iterator[tuple[Band, Reading]]:
        constraints = self.request.constraints
        for target, matchup, tally in zip(
            self.request.targets, trial.matchups, trial.tallies, strict=True
        ):
            yield from zip(
                constraints.bands(target), constraints.readings(matchup, tally, z), strict=True
            )

    def standing(self, trial: Trial) -> str:
        """Surely "in" every band, surely "out" of one, or still "open"."""
        readings = list(self.readings(trial, SURE))
        if any(band.excludes(found) for band, found in readings):
            return "out"
        return "in" if all(band.holds(found) for band, found in readings) else "open"

    def off_centre(self, trial: Trial) -> float:
        return sum(
            abs((found["value"] or 0) - (band.low + band.high) / 2)
            if band.key == "score"
            else band.miss(found["value"])
            for band, found in self.readings(trial)
        )

    def pull(self, trial: Trial) -> float:
        """Where a side never wins, the harm that it does shows the way."""
        found = 0.0
        for target, matchup, tally in zip(
            self.request.targets, trial.matchups, trial.tallies, strict=True
        ):
            system = matchup.system
            harm = [each for each in matchup.metrics["a"] if each.key == system.measures.harm]
            a, b = (
                measure_of(measures(harm, side, tally), system.measures.harm)["value"] or 0
                for side in SIDES
            )
            found += abs((1 + (b - a)) / 2 - target.middle)
        return found

    def distance(self, trial: Trial) -> float:
        return self.off_centre(trial) + self.pull(trial) / 4

    def _closest(self, trials: Sequence[Trial]) -> list[Trial]:
        ranked = sorted(trials, key=lambda each: (self.distance(each), each.candidate.size))
        return ranked[:PROPOSALS]

    def roster_under(self, trial: Trial) -> RosterState | None:
        """For a search that judges the roster as a whole."""
        return None

    def tell_best(self) -> None:
        """For whoever waits."""
        for best in (self.proposals or self.nearest)[:1]:
            values, system = best.candidate.values, self.lab.scenario.system
            words = [settings_in_words(values, system)] if values else []
            said = listed([*map(spaced, best.candidate.named), *words]) or "no change"
            self.lab.runner.progress.best = (
                f"{'A fix' if self.found else 'The nearest'} so far: {said}."
            )

    @property
    def as_it_stands(self) -> Trial | None:
        """If the search has played that."""
        return None

    @property
    def effort(self) -> tuple[int, int | None]:
        """The candidates that it looked at; and, under strong play, those that it solved or learned."""
        return len(self.tried), None

    @property
    def proposals(self) -> list[Trial]:
        return sorted(self.found, key=lambda each: (each.candidate.size, self.off_centre(each)))

    @property
    def nearest(self) -> list[Trial]:
        """Those that were confirmed, unless the search was stopped first."""
        sure = [each for each in self.tried if each.confirmed and not self.limit.stopped]
        return sorted(self._closest(sure or self.tried), key=self.off_centre)
