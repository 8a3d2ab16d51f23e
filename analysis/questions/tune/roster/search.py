"""The search for the smallest change that mends a whole roster.

A pair's battles hang only on its own two classes, so each version of a pair is played once, for
every candidate that has it. The search plans on what it believes, plays the pairs that the
best plan rests on, and plans again. It is cautious until it has a fix, and then tries for less.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple, cast

import numpy as np

from analysis.experiments.experts import EFFORTS
from analysis.experiments.lab import Lab
from analysis.questions.tune.axes import Axes, Choice, Grid
from analysis.questions.tune.limit import Limit
from analysis.questions.tune.request import TuneRequest
from analysis.questions.tune.result import RosterState
from analysis.questions.tune.roster.beliefs import PairBeliefs, fit_usual_effects
from analysis.questions.tune.roster.classes import clashes, loses_an_edge, roster_of
from analysis.questions.tune.roster.planning import Bound, Planner, Temper
from analysis.questions.tune.search import PROPOSALS, Search, Trial, includes
from analysis.results import Estimate
from analysis.stats.balance import Aim, Flaw, Span, aims_of, flaws_among, may_miss
from analysis.stats.estimates import opposite
from analysis.stats.games import Floats
from sim.run.tally import Tally
from sim.run.worker import Run
from sim.scenario.matchup import Matchup
from sim.scenario.sides import class_key

SCREENING = 1000  # battles
BUDGET = 22.0  # of work for each pair, at normal effort
_TEMPERS = (Temper(doubt=2.0, reach=0.5), Temper(doubt=0.4, reach=1.2))
_FEWEST_PAIRS = 5  # that the budget counts
_TO_SET_UP, _TO_PLAN = 0.4, 0.03  # of work, for a confirmation; and for each pair in a plan
_KEPT = 24  # plans, from which the next are grown


class _Pace(NamedTuple):
    """How a search goes, where duels are quick to play and where they are not."""

    to_screen: float  # the work for one version
    plans: int  # whose pairs are screened together
    at_once: int  # versions that are confirmed together
    error: float  # of screening, in log odds


_QUICK, _SLOW = _Pace(0.015, 24, 4, 0.3), _Pace(0.4, 2, 2, 0.6)


class Version(NamedTuple):
    pair: int
    change: Choice  # on the axes that bear on it


class RosterSearch(Search):
    def __init__(self, lab: Lab, axes: Axes, request: TuneRequest, limit: Limit) -> None:
        scenario, targets = lab.scenario, request.targets
        super().__init__(lab, Grid(scenario, axes, targets), request, limit)
        self.keys, self.roster = list(axes), roster_of(scenario)
        self.pairs = [(each.a, each.b) for each in targets]
        self.measures = [band.key for band in request.constraints.bands(targets[0])]
        self.aims = [*aims_of(self.roster.costs, request.tolerance), *self._aims_for_each_pair()]
        before = request.matchups(scenario)
        self.pace = _QUICK if all(each.system.kind_of(each) for each in before) else _SLOW
        bearing = [self._axes_for(pair) for pair in self.pairs]
        self._grids = [
            Grid(scenario, {self.keys[n]: axes[self.keys[n]] for n in own}, [target])
            for own, target in zip(bearing, targets, strict=True)
        ]
        self.beliefs = [
            PairBeliefs(grid.origin, self.pace.error, cache(partial(self._is_barred, n)))
            for n, grid in enumerate(self._grids)
        ]
        self.planner = Planner(
            self.grid,
            bearing,
            self.beliefs,
            [list(map(self._bound, aim.spans)) for aim in self.aims],
            list(clashes(scenario, axes)) if request.keeps_character else [],
        )
        self.judged: dict[Choice, Trial] = {}  # candidates, of which every pair was confirmed
        self.planned: set[Choice] = set()
        self._played: dict[Version, tuple[Matchup, Tally]] = {}
        self._spent = 0.0

    def _aims_for_each_pair(self) -> Iterator[Aim]:
        for target in self.request.targets:
            _, stalemates, *length = self.request.constraints.bands(target)
            yield Aim("standoff", [Span(target.a, target.b, *stalemates)])
            yield from (Aim("length", [Span(target.a, target.b, *band)]) for band in length)

    def _whose(self, key: str) -> str | None:
        """The class that an axis changes, if it changes only one."""
        keys = self.lab.scenario.keys
        return next(
            (n for n in self.roster.sheets if keys.whom(class_key(n)) == keys.whose(key)), None
        )

    def _axes_for(self, pair: tuple[str, str]) -> list[int]:
        return [n for n, key in enumerate(self.keys) if self._whose(key) in (None, *pair)]

    def _is_barred(self, pair: int, change: Choice) -> bool:
        return self.request.keeps_character and loses_an_edge(
            self.roster, self.pairs[pair], self._grids[pair].values(change)
        )

    def _bound(self, span: Span) -> Bound:
        measure = self.measures.index(span.measure)
        if (span.ship, span.rival) in self.pairs:
            return Bound(self.pairs.index((span.ship, span.rival)), measure, span.low, span.high)
        return Bound(
            self.pairs.index((span.rival, span.ship)), measure, 1 - span.high, 1 - span.low
        )

    def _features(self, pair: int) -> Floats:
        """A step counts for its stat and for its own axis: for side a, and against side b."""
        stats = list(dict.fromkeys(key.rpartition(".")[2] for key in self.keys))
        found = np.zeros((len(self.planner.axes[pair]), len(stats) + len(self.keys)), float)
        for row, axis in enumerate(self.planner.axes[pair]):
            if whom := self._whose(key := self.keys[axis]):
                sign = 1 if whom == self.pairs[pair][0] else -1
                found[row, stats.index(key.rpartition(".")[2])] = sign
                found[row, len(stats) + axis] = sign / 2
        return found

    def _versions(self, choice: Choice) -> list[Version]:
        return [Version(n, self.planner.part(n, choice)) for n in range(len(self.pairs))]

    def _asked(self, version: Version) -> Matchup | None:
        candidate = self._grids[version.pair].candidate(version.change)
        return candidate.asked[0] if candidate else None

    def _measured(self, matchup: Matchup, tally: Tally) -> list[Estimate]:
        return cast(list[Estimate], self.request.constraints.readings(matchup, tally))

    def _unscreened(self, choices: Sequence[Choice]) -> list[Version]:
        versions = dict.fromkeys(each for choice in choices for each in self._versions(choice))
        return [each for each in versions if each.change not in self.beliefs[each.pair].screened]

    def _screen(self, versions: Sequence[Version]) -> None:
        self.limit.step()
        asked = {each: self._asked(each) for each in versions}
        legal = {each: matchup for each, matchup in asked.items() if matchup}
        ready = self.lab.experts.pretrained(list(legal.values()))
        battles = min(SCREENING, self.lab.most)
        runs = [Run((each,), self.lab.seed, 0, battles, False) for each in ready]
        seen = sum(len(each.screened) for each in self.beliefs) + len(runs)
        played = self.lab.doing(f"Glancing at changes ({seen} so far)").run(runs)
        for (pair, change), matchup, (tally,) in zip(legal, ready, played, strict=True):
            self.beliefs[pair].screened[change] = [
                r["value"] for r in self._measured(matchup, tally)
            ]
        for pair, change in asked:
            self.beliefs[pair].illegal |= {change} if (pair, change) not in legal else set()
            self.beliefs[pair].forget()
        self.battles += battles * len(runs)
        self._spent += self.pace.to_screen * len(runs)

    def _work(self, versions: Sequence[Version]) -> float:
        asked = filter(None, map(self._asked, versions))
        return sum(self.lab.experts.work_to_ready(each) + _TO_SET_UP for each in asked)

    def _unjudged(self, choice: Choice) -> list[Version]:
        return [each for each in self._versions(choice) if each not in self._played]

    def _judge(self, versions: Sequence[Version]) -> None:
        self.limit.step()
        lab = self.lab.doing(f"Strong play for pair {len(self._played) + 1}")
        ready = lab.each_ready(list(filter(None, map(self._asked, versions))), apart=True)
        battles = min(lab.learned_battles or lab.most, lab.most)
        played = lab.run([Run((each,), self.fresh_seed, 0, battles) for each in ready])
        for version, matchup, (tally,) in zip(versions, ready, played, strict=True):
            self._played[version] = matchup, tally
            self.beliefs[version.pair].judged[version.change] = self._measured(matchup, tally)
            self.beliefs[version.pair].forget()
        self.battles += battles * len(versions)
        self._spent += self._work(versions)

    def _settle(self, choice: Choice) -> None:
        """Confirms all that is left of a candidate, and keeps it."""
        while left := self._unjudged(choice):
            self._judge(left[: self.pace.at_once])
        if choice not in self.judged and (candidate := self.grid.candidate(choice)):
            matchups, tallies = zip(
                *map(self._played.__getitem__, self._versions(choice)), strict=True
            )
            self.judged[choice] = trial = Trial(candidate, list(matchups), True, list(tallies))
            self.found += [] if self.flaws(trial) else [trial]
            self.tell_best()

    def flaws(self, trial: Trial) -> list[Flaw]:
        """Those that its battles do not rule out."""
        played = zip(self.pairs, trial.matchups, trial.tallies, strict=True)
        found = {pair: self._measured(matchup, tally) for pair, matchup, tally in played}

        def read(span: Span) -> Estimate:
            own = found.get((span.ship, span.rival))
            return (
                own[self.measures.index(span.measure)]
                if own
                else opposite(found[span.rival, span.ship][0])
            )

        return flaws_among(self.aims, read, may_miss)

    def roster_under(self, trial: Trial) -> RosterState:
        roster = roster_of(self.lab.scenario.changed(trial.candidate.values))
        return {"ships": list(roster.sheets.values()), "flaws": self.flaws(trial)}

    def _first_look(self) -> list[Version]:
        """Each single change. Where that is slow: one end of each axis, in its most even pair."""
        singles = self._unscreened([each.choice for each in self.grid.single_changes()])
        if self.pace is _QUICK:
            return singles

        def axis_of(version: Version) -> int:
            moved = self.beliefs[version.pair].steps([version.change])[0]
            return self.planner.axes[version.pair][int(np.argmax(np.abs(moved)))]

        def evenness(version: Version) -> float:
            own = self.beliefs[version.pair]
            return -abs(own.screened[own.origin][0] - 0.5)

        return list({axis_of(each): each for each in sorted(singles, key=evenness)}.values())

    def run(self) -> None:
        origin = self.grid.origin
        self._screen(self._unscreened([origin]))
        self._settle(origin)
        if self.found:
            return
        self._screen(self._first_look())
        features = list(map(self._features, range(len(self.pairs))))
        budget = BUDGET * EFFORTS[self.lab.experts.effort] * max(len(self.pairs), _FEWEST_PAIRS)
        budget, plans = max(budget, 2.5 * self._spent), [origin]
        for temper in _TEMPERS:
            fit_usual_effects(self.beliefs, features)
            while True:
                plans = self.planner.best([*plans, *self.judged], temper, _KEPT)
                self.planned.update(plans)
                self._spent += _TO_PLAN * len(self.pairs)
                best, left = plans[0], self._unjudged(plans[0])
                is_last = self._spent + self._work(left) >= budget
                if self._unscreened([best]):
                    self._screen(self._unscreened([best] if is_last else plans[: self.pace.plans]))
                    if not is_last or not self.grid.candidate(best):
                        continue
                if is_last and (self.found or temper is not _TEMPERS[0]):
                    return
                if is_last or not left:
                    self._settle(best)
                    break
                doubts = self.planner.doubts(best)
                self._judge(sorted(left, key=lambda each: doubts[each.pair])[: self.pace.at_once])

    def _ranked(self, trials: Sequence[Trial]) -> list[Trial]:
        """The best first, without those that only add to a better one."""
        if not (choices := [each.candidate.choice for each in trials]):
            return []
        losses, _ = self.planner.losses(choices, _TEMPERS[0])
        ranked = [trials[n] for n in np.argsort(losses, kind="stable")]
        return [
            each
            for at, each in enumerate(ranked)
            if not any(includes(each.candidate, other.candidate) for other in ranked[:at])
        ]

    @property
    def proposals(self) -> list[Trial]:
        return self._ranked(self.found)[:PROPOSALS]

    @property
    def nearest(self) -> list[Trial]:
        return self._ranked(list(self.judged.values()))[:1]

    @property
    def as_it_stands(self) -> Trial | None:
        return self.judged.get(self.grid.origin)

    @property
    def effort(self) -> tuple[int, int | None]:
        return max(len(self.planned), 1), len(self.judged)
