"""Enemies for the legs that have none, so that the night has a chance, and its danger rises.

Each leg has an encounter's search, from how the party tends to arrive. The whole voyage is then planned
and sailed, and that corrects the searches.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from analysis.experiments.lab import Lab
from analysis.questions.encounter.constraints import EncounterConstraints
from analysis.questions.encounter.opponents import Opponent, Stage, Staged
from analysis.questions.encounter.screening import Screener
from analysis.questions.voyage import odds
from analysis.questions.voyage.planning import Plan, plan
from analysis.questions.voyage.scouting import SCOUTS, budgeted, danger, repeated, scouted
from sim.errors import InputError, place
from sim.scenario.matchup import Matchup
from sim.scenario.voyage.definition import Voyage, unscathed
from sim.scenario.voyage.passage import Snapshot

TOLERANCE = 0.05
CONFIRMING = 5000  # voyages
_NEAR, _TRIES = 0.02, 6
_BREADTH = 4  # for each leg
_NO_RISE = 0.01  # a leg may be so much riskier than the next, as that is within the error
_SUREST, _BLEAKEST = 0.99, 0.02  # the limits of a leg's aim


class Picked(NamedTuple):
    voyage: Voyage
    plan: Plan
    staged: dict[int, Staged]  # by leg


@dataclass
class _Search:
    """A leg's `at` is its place among the legs ahead."""

    lab: Lab
    voyage: Voyage
    win: float
    roster: Sequence[str]
    screeners: dict[int, Screener] = field(default_factory=dict)
    picks: dict[int, Opponent] = field(default_factory=dict)
    passes: dict[int, float] = field(default_factory=dict)  # each leg's chance, as far as is known

    @property
    def open(self) -> list[int]:
        return [number - self.voyage.after for number in self.voyage.open]

    @property
    def staged(self) -> dict[int, Staged]:
        picks = self.picks.items()
        return {at + self.voyage.after: self.screeners[at].staged[each] for at, each in picks}

    @property
    def filled(self) -> Voyage:
        found = self.voyage
        for number, each in self.staged.items():
            own = [found.scenario_of(number, self.lab.scenario).read(each.values)]
            layers = (*found.legs[number].layers, *(own if each.values else ()))
            found = found.with_leg(number, enemy=each.b, layers=layers)
        return found

    @property
    def decisive(self) -> list[int]:
        """The open legs that bear the night's risk.

        It would take a monster to fail an optional leg. So unless that is the last to be picked, it
        is only given a chance of being won, by a party that tries to.
        """
        *earlier, last = self.open
        legs = (self.voyage.leg(at + self.voyage.after, self.lab.scenario) for at in earlier)
        return [*(at for at, leg in zip(earlier, legs, strict=True) if not leg.optional), last]

    def aim(self, at: int) -> float:
        """Its share of the risk that the other legs leave, by the weights of those yet to be picked."""
        sharing = [at, *(each for each in self.decisive if each > at)]
        others = math.prod(chance for leg, chance in self.passes.items() if leg not in sharing)
        left = min(self.win / max(others, 1e-9), 1.0)
        return min(max(left ** (danger(at) / sum(map(danger, sharing))), _BLEAKEST), _SUREST)

    def screener(self, at: int, stand_in: Matchup) -> tuple[Screener, list[Opponent]]:
        """With the opponents that it begins with. It plays nothing yet."""
        number = at + self.voyage.after
        scenario = self.voyage.scenario_of(number, self.lab.scenario)
        with place(self.voyage.place_of(number)):
            if not scenario.settings.scene:
                raise InputError("picking an enemy needs a scene. Allowed: any but none.")
            passage = replace(stand_in.leg, optional=False)
            stage = Stage(
                replace(scenario, goal="sink"), self.voyage.side_in(scenario), (), passage
            )
            roster = list(self.roster or stage.usual_roster())
            wishes = EncounterConstraints(self.win, TOLERANCE, None, None)
            lab = self.lab.doing(f"Leg {number + 1}")
            found = Screener(lab, stage, wishes, [], False, _BREADTH, roster)
            found.require(first := found.smallest(roster))
        return found, first

    def pick(self, at: int) -> None:
        screener = self.screeners[at]
        screener.wishes = replace(screener.wishes, win=self.aim(at))
        chosen = screener.refine(1, [])
        if before := [self.picks[each] for each in self.open if each < at][-1:]:
            # Another enemy than the last leg's, where one does as well.
            other = screener.shortlist(1, before)
            chosen = other if other and not screener.miss(screener.expected(other[0])) else chosen
        if chosen:
            self.picks[at] = chosen[0]
            self.passes[at] = screener.expected(chosen[0]).score

    def begin(self) -> None:
        legs = self.voyage.matchups(self.lab.scenario)
        for at in self.open:  # so that a scene that cannot be played is refused before any battle
            self.screener(at, legs[at])
        for at, own in enumerate(unscathed(legs)):
            if at not in self.open:
                self.passes[at] = scouted(self.lab, legs, at, repeated(own, SCOUTS))[0]
        now = repeated(unscathed(legs)[0], SCOUTS)
        for at in range(self.open[-1] + 1):
            if at in self.open:
                arrivals = Snapshot.of(budgeted(legs, at, now))
                most = legs[at].leg.most or Snapshot.of(unscathed(legs)[at])
                stand_in = legs[at].with_passage(arrivals=arrivals, most=most)
                self.screeners[at], first = self.screener(at, stand_in)
                self.screeners[at].look(first)
                self.pick(at)
                legs = self.filled.matchups(self.lab.scenario)
            if at < self.open[-1]:
                passes, now = scouted(self.lab, legs, at, now)
                if at not in self.decisive:
                    self.passes[at] = passes

    def confirm(self) -> tuple[float, Picked]:
        """On other dice than those of the search, and those of the answer. Also returns the score."""
        voyage, lab = self.filled, self.lab.doing("Trying the whole night")
        ready = plan(lab, voyage.matchups(lab.scenario))
        (tallies,) = odds.sailed(replace(lab, seed=lab.seed + 3), [ready.legs], CONFIRMING)
        found = odds.odds_of(voyage, ready.legs, tallies)
        for at, leg in enumerate(found["legs"]):
            if leg["chance"]["value"] is not None:
                self.passes[at] = leg["chance"]["value"]
                if at in self.decisive:
                    screener, pick = self.screeners[at], self.picks[at]
                    screener.correct(pick, screener.seen[pick]._replace(score=self.passes[at]))
        return found["score"]["value"], Picked(voyage, ready, self.staged)

    def excess(self, at: int) -> float:
        """How much riskier it is than a later leg that was picked."""
        later = [self.passes[each] for each in self.decisive if each > at]
        return max(max(later, default=0) - self.passes[at] - _NO_RISE, 0)

    def mend(self) -> None:
        """An earlier leg is changed only if it must be, as that changes how the party arrives at the rest."""
        *earlier, last = self.decisive
        for at in earlier:
            if self.passes[at] < max(self.aim(each) for each in self.decisive if each > at):
                self.pick(at)
        if abs(math.prod(self.passes.values()) - self.win) > _NEAR:
            self.pick(last)


def pick_enemies(lab: Lab, voyage: Voyage, win: float, roster: Sequence[str]) -> Picked:
    search, tried = _Search(replace(lab, seen={}, last=False), voyage, win, roster), []
    search.begin()
    for _ in range(_TRIES):
        score, picked = search.confirm()
        miss, excess = abs(score - win), sum(map(search.excess, search.decisive))
        tried.append((10 * max(miss - TOLERANCE + 0.01, 0) + excess + miss, picked))
        if miss <= _NEAR and not excess:
            break
        before = dict(search.picks)
        search.mend()
        if search.picks == before:
            break
    return min(tried, key=lambda each: each[0])[1]
