"""The search for a fix that survives strong play.

Candidates are screened, with the pretrained network on both sides. The likeliest are solved or learned,
and what that overturns corrects the guess for every candidate like them.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from analysis.experiments.experts import EFFORTS
from analysis.experiments.exploitability import exploitability_of
from analysis.experiments.lab import Lab
from analysis.questions.tune.axes import Candidate, Choice, Grid, reach_of
from analysis.questions.tune.constraints import LENGTH, log_chances, measures_of
from analysis.questions.tune.limit import Limit
from analysis.questions.tune.request import TuneRequest
from analysis.questions.tune.search import PROPOSALS, Search, Trial, includes, named
from analysis.stats.games import Floats
from analysis.stats.gaussian_process import posterior, scaled
from sim.scenario.matchup import Matchup
from sim.scenario.settings.fields import fields_of

SCREENING, FIRST_LOOK = 400, 3000  # battles: under the starting weights, and to drop a clear miss
BUDGET = 90.0  # of work for confirming, at normal effort
MOST_SCREENED = 480  # at duels that are quick to play; at other matchups, half as many
PATIENCE = 1  # a duel is solved as finely as at normal effort, or more so
_WHOLE_GRID = 400
_WAVE, _PARENTS = 32, 3
_ERROR, _SLIP = 0.7, 0.12  # of screening, on the Gaussian process's scale: in all, and by its dice
# What each takes off the logarithm of a chance. A table would rather learn one change than two.
_A_POINT, _A_PART, _OUT_OF_CHARACTER = 0.3, 0.5, 0.6
_PROMISING, _STILL_WORTH_IT, _HOPELESS = (math.log(each) for each in (0.08, 0.04, 1e-4))
_SETTING_UP = 1.5  # of work, for any confirmation


def in_character(before: Sequence[Matchup], after: Sequence[Matchup]) -> bool:
    """No stat shifts by more than a point or a quarter, and none overtakes the enemy's."""
    for was, now in zip(before, after, strict=True):
        for stat in was.system.tuning.tunable:
            points = fields_of(was.system.ship)[stat].points
            a, b = (
                [
                    (points(getattr(x, stat)), points(getattr(y, stat)))
                    for x, y in zip(*ships, strict=True)
                ]
                for ships in ((s.ships, t.ships) for s, t in zip(was.sides, now.sides, strict=True))
            )
            if any(abs(new - old) > reach_of(old) for old, new in (*a, *b)):
                return False
            if any((one[0] - two[0]) * (one[1] - two[1]) < 0 for one in a for two in b):
                return False
    return True


class StrongSearch(Search):
    def __init__(self, lab: Lab, grid: Grid, request: TuneRequest, limit: Limit) -> None:
        super().__init__(lab, grid, request, limit)
        self.before = request.matchups(grid.scenario)
        self.bands = [
            band for target in request.targets for band in request.constraints.bands(target)
        ]
        changed = (m for each in grid.single_changes() for m in each.asked)
        known = {k: each for m in (*self.before, *changed) for k, each in measures_of(m).items()}
        self.shares = [each.key == LENGTH or known[each.key].share for each in self.bands]
        self.screened: dict[Candidate, Trial] = {}
        self.judged: dict[Candidate, Trial] = {}
        self.baseline = Candidate((), {}, [], 0, self.before)
        self._figures: dict[Trial, list[float]] = {}
        self._met: set[Choice | tuple[Matchup, ...]] = set()  # two choices may come to the same
        self._grown_from: set[Candidate] = set()
        self._put_off: list[Candidate] = []
        self._costs: dict[Candidate, float] = {}
        self._faithful: dict[Candidate, bool] = {}

    def run(self) -> None:
        whole = sum(self.grid.counts) <= _WHOLE_GRID
        sizes = range(len(self.grid.counts)) if whole else (0, 1)
        small = (each for size in sizes for each in self.grid.of_size(size))
        # Some changes do nothing until they are large.
        ends = (each.choice for each in self.grid.single_changes())
        first = self._new([self.grid.origin, *small, *ends])
        self.baseline = next((each for each in first if not each.size), self.baseline)
        # The starting weights know no new action or trigger, so those are slow to try and come last.
        self._put_off = [c for c in first if c.asked[0].house != self.before[0].house]
        self._glance([each for each in first if each not in self._put_off])
        self._judge([self.baseline])
        if self.found:
            return
        if whole or self.request.vary or self.request.rules_only or self._needs_new_rules:
            self._glance_at_new_rules()
        budget = max(BUDGET, 8 * self._cost(self.baseline)) * EFFORTS[self.lab.experts.effort]
        if whole and sum(map(self._cost, first)) <= budget:
            self._try_all()
            return
        while True:
            spent = sum(map(self._cost, self.judged))
            # With a time limit it looks for as long as it may, until it has one.
            hurried = bool(self.found) or self.request.time is None
            if hurried and spent >= budget and len(self.judged) > PROPOSALS:
                return
            if not self.found and spent >= budget / 2:
                self._glance_at_new_rules()
            grew = not whole and self._grow(hurried)
            least = _STILL_WORTH_IT if self._has_enough else _HOPELESS
            if picks := self._picks(_PROMISING if grew else least):
                self._judge(picks)
            elif not grew:
                return

    @property
    def _needs_new_rules(self) -> bool:
        known = {key for each in self.before for key in measures_of(each)}
        return any(each.key not in known for each in self.request.constraints.require)

    def _glance_at_new_rules(self) -> None:
        self._glance(self._put_off)
        self._put_off = []

    def _try_all(self) -> None:
        while (open_ := self._open()) and not self._has_enough:
            size = min(each.size for each in open_)
            if self.found and size > self.proposals[0].candidate.size + 1:
                return
            self._judge(self._picks(-math.inf, [each for each in open_ if each.size == size]))
            self.complete_to = min((each.size for each in self._open()), default=size + 1) - 1

    def _new(self, choices: Iterable[Choice]) -> list[Candidate]:
        found = []
        for choice in choices:
            each = None if choice in self._met else self.grid.candidate(choice)
            if each and tuple(each.asked) not in self._met:
                self._met.add(tuple(each.asked))
                found.append(each)
            self._met.add(choice)
        return found

    def _glance(self, candidates: Sequence[Candidate]) -> None:
        for start in range(0, len(candidates), _WAVE):
            self.limit.step()
            wave = candidates[start : start + _WAVE]
            ready = iter(self.lab.experts.pretrained([m for each in wave for m in each.asked]))
            trials = [Trial(each, [next(ready) for _ in each.asked]) for each in wave]
            step = f"Glancing at changes ({len(self.screened)} so far)"
            self.extend(trials, self.lab.seed, min(SCREENING, self.lab.most), step)
            self.screened |= {each.candidate: each for each in trials}
            self.tried += trials

    def _judge(self, candidates: Sequence[Candidate]) -> None:
        self.limit.step()
        lab = self.lab.doing(f"Strong play for change {len(self.judged) + 1}")
        asked = [m for each in candidates for m in each.asked]
        ready = iter(lab.each_ready(asked, apart=True, patience=PATIENCE))
        trials = [Trial(each, [next(ready) for _ in each.asked], True) for each in candidates]
        if self.lab.most > FIRST_LOOK:
            self.extend(trials, self.fresh_seed, FIRST_LOOK, f"Confirming {named(trials)}")
        close = [
            each
            for each in trials
            if not each.tallies or each.candidate is self.baseline or self.standing(each) != "out"
        ]
        self.confirm(close, self.lab.most)
        self.judged |= {each.candidate: each for each in trials}
        fixes = [each for each in close if self.standing(each) == "in" and each.candidate.choice]
        self.found += fixes
        self.tell_best()
        self.measure_slack(fixes)

    def measure_slack(self, trials: Sequence[Trial]) -> None:
        self.limit.step()
        played = [m for each in trials for m in each.matchups]
        slacks = iter(exploitability_of(self.lab.doing("Checking the experts"), played))
        for each in trials:
            each.slacks = list(islice(slacks, len(each.matchups)))

    def _cost(self, candidate: Candidate) -> float:
        if candidate not in self._costs:
            works = (self.lab.experts.work_to_ready(m, PATIENCE) for m in candidate.asked)
            self._costs[candidate] = sum(each + _SETTING_UP for each in works)
        return self._costs[candidate]

    def is_faithful(self, candidate: Candidate) -> bool:
        if candidate not in self._faithful:
            self._faithful[candidate] = in_character(self.before, candidate.asked)
        return self._faithful[candidate]

    @property
    def as_it_stands(self) -> Trial | None:
        return self.judged.get(self.baseline) or self.screened.get(self.baseline)

    @property
    def effort(self) -> tuple[int, int | None]:
        return len(self.tried), len(self.judged)

    @property
    def _has_enough(self) -> bool:
        return len(self.proposals) >= PROPOSALS

    @property
    def proposals(self) -> list[Trial]:
        """The smallest; but the last gives way to one that is in character, if none of them is."""
        ranked = super().proposals
        lean = [
            each
            for at, each in enumerate(ranked)
            if not any(includes(each.candidate, other.candidate) for other in ranked[:at])
        ]
        faithful = [each for each in lean if self.is_faithful(each.candidate)][:1]
        others = [each for each in lean if each not in faithful]
        kept = faithful + others[: PROPOSALS - len(faithful)]
        return [each for each in lean if each in kept]

    @property
    def nearest(self) -> list[Trial]:
        """Screening counts only if the search was stopped before it had judged a change."""
        judged = list(self.judged.values())
        rough = [t for c, t in self.screened.items() if c not in self.judged and self.limit.stopped]
        trials = judged if judged[1:] else judged + rough
        return sorted(trials, key=self.off_centre)[:PROPOSALS]

    def _open(self) -> list[Candidate]:
        """Those that are yet to be judged, and would improve on the proposals."""
        best = [each.candidate for each in self.proposals]
        largest = max(each.size for each in best) if self._has_enough else math.inf
        lacking = not any(map(self.is_faithful, best))
        return [
            each
            for each in self.screened
            if each not in self.judged
            and not any(includes(each, other) for other in best)
            and (each.size < largest or (lacking and self.is_faithful(each)))
        ]

    def _points(self, choices: Iterable[Choice]) -> Floats:
        origin = self.grid.origin
        found: Floats = np.array(list(choices), float).reshape(-1, len(origin)) - origin
        return found

    def _scaled(self, trials: Iterable[Trial]) -> Floats:
        for trial in (trials := list(trials)):
            if trial not in self._figures:
                pairs = zip(self.readings(trial), self.shares, strict=True)
                own = [scaled(found["value"], is_share) for (_, found), is_share in pairs]
                self._figures[trial] = [*own, self.pull(trial)]
        rows = [self._figures[each] for each in trials]
        return np.array(rows, float).reshape(-1, len(self.bands) + 1)

    def _chances(self, points: Floats, screenings: Floats, doubt: Floats | float = 0.0) -> Floats:
        """Of reaching every target under strong play, as logarithms."""
        both = [each for each in self.judged if each in self.screened]
        errors = self._scaled(map(self.judged.__getitem__, both))
        errors -= self._scaled(map(self.screened.__getitem__, both))
        known = self._points(each.choice for each in both)
        more, left = posterior(known, errors, points, (_SLIP / _ERROR) ** 2, trend=0.05)
        spreads = np.sqrt(_ERROR**2 * left + _SLIP**2 + doubt)
        return log_chances((screenings + more)[:, :-1], spreads, self.bands, self.shares)

    def _burden(self, choice: Choice) -> float:
        parts = sum(one != other for one, other in zip(choice, self.grid.origin, strict=True))
        return _A_POINT * self.grid.size(choice) + _A_PART * parts

    def _merits(self, candidates: Sequence[Candidate]) -> tuple[Floats, Floats]:
        """Their chances, and those less what counts against each."""
        screenings = self._scaled(map(self.screened.__getitem__, candidates))
        chances = self._chances(self._points(each.choice for each in candidates), screenings)
        wanted = _OUT_OF_CHARACTER * (1 + bool(self.found))
        against = [
            self._burden(each.choice)
            + wanted * (not self.is_faithful(each))
            + math.log(self._cost(each)) / 4
            for each in candidates
        ]
        return chances, chances - np.array(against, float) - 2 * screenings[:, -1]

    def _picks(self, least: float, among: Sequence[Candidate] = ()) -> list[Candidate]:
        """One duel to solve, or two matchups to learn side by side."""
        candidates = among or self._open()
        chances, merits = self._merits(candidates)
        picks = [candidates[n] for n in np.argsort(-merits, kind="stable") if chances[n] >= least]
        solved = self.judged[self.baseline].matchups[0].has_optimal
        return picks[: 1 if solved else 2]

    def _grow(self, hurried: bool) -> bool:
        """Screens the likeliest neighbours of the best so far. Returns whether there were any."""
        quick = all(each.system.kind_of(each) or each.has_optimal for each in self.before)
        room = MOST_SCREENED * math.sqrt(max(EFFORTS[self.lab.experts.effort], 0.25)) / (2 - quick)
        fixes = [each.candidate for each in self.found if each.candidate not in self._grown_from]
        if hurried and len(self.screened) >= room and not fixes:
            return False
        known = list(self.screened)
        open_ = {*self._open(), *self.judged}
        ranked = (known[n] for n in np.argsort(-self._merits(known)[1], kind="stable"))
        fresh = (each for each in ranked if each in open_ and each not in self._grown_from)
        parents = fixes or list(islice(fresh, _PARENTS))
        self._grown_from.update(parents)
        near = [c for each in parents for c in self.grid.next_to(each.choice, 2)]
        # A fix may have a part that it does not need, or two that one other would replace.
        less = [c for each in fixes for c in near if self.grid.size(c) < each.size]
        near += [c for each in less for c in self.grid.next_to(each) if c not in near]
        barred = self._points(each.choice for each in self._put_off).any(axis=0)
        choices = [
            each
            for each in dict.fromkeys(near)
            if each not in self._met
            and self.grid.size(each) <= self.largest
            and not self._points([each])[0, barred].any()
        ]
        points, seen = self._points(choices), self._scaled(self.screened.values())
        middle, places = np.median(seen, axis=0), self._points(each.choice for each in known)
        guesses, left = posterior(places, seen - middle, points, 0.1, trend=0.15)
        merits = self._chances(points, guesses + middle, left / 2) - 2 * guesses[:, -1]
        merits -= np.array(list(map(self._burden, choices)), float)
        likeliest = (choices[n] for n in np.argsort(-merits, kind="stable")[:_WAVE])
        self._glance(self._new([*less, *likeliest]))
        return bool(parents)
