"""Small changes to a leg's enemy, that give a battered or a fresh party the usual fight."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analysis.experiments.lab import Lab
from analysis.experiments.parameters import Parameter, attempt, ship_parameters
from analysis.questions.voyage.result import Adjustment
from analysis.questions.voyage.words import state_in_words
from analysis.stats.summary import score_of
from sim.core.driver import Carried
from sim.run.sailing import gauges_of
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.voyage.parts import HULL
from sim.scenario.voyage.passage import Snapshot, lanes_of
from sim.scenario.wording.words import spaced

BATTLES = 1500  # for each change that is tried
_RANKS = {"battered": 0.03, "fresh": 0.92}  # among the arrivals, from the worst off
_NEAR, _NEAR_ENOUGH = 0.04, 0.08  # of the usual chance: to end the search, and to call it that
_MOST_STEPS, _FOLLOWED = 3, 3  # in all; and the stats that are tried again after the first
_COARSE = 6  # a large stat moves by this part of itself
Steps = Mapping[int, int]  # by the number of a stat


def extremes(matchup: Matchup, arrived: Carried) -> dict[str, Carried]:
    """None where the party always arrives alike. A whole purse counts as half of a whole hull."""
    gauges, purse = gauges_of(matchup, arrived), matchup.voyaging.purse
    weights = {HULL: 1.0, **({purse: 0.5} if purse else {})}
    welfare = sum(w * gauges[key] / max(gauges[key].max(), 1) for key, w in weights.items())
    order = np.argsort(welfare, kind="stable")
    found = {
        name: lanes_of(arrived, order[int(rank * len(order))][None])
        for name, rank in _RANKS.items()
    }
    return found if len(set(map(Snapshot.of, found.values()))) > 1 else {}


@dataclass
class Adjuster:
    """It goes by the starting weights, in the place of any expert, and by winning the leg."""

    lab: Lab
    scenario: Scenario
    sides: tuple[str, str]
    matchup: Matchup

    def __post_init__(self) -> None:
        tunable = self.matchup.system.tuning.tunable
        self.stats: list[Parameter] = [
            each
            for each in ship_parameters(self.matchup, tunable)
            if self._is_the_enemys(each) and all(type(v) is int for v in each.values.values())
        ]

    def _is_the_enemys(self, stat: Parameter) -> bool:
        whom = self.scenario.keys.whose(next(iter(stat.values)))
        return any(self.matchup.covers(whom, *at) for at in self.matchup.places if at[0])

    def _values(self, steps: Steps) -> dict[str, Any] | None:
        """None where a stat would pass its limits, or fall below 1."""
        found: dict[str, Any] = {}
        for stat, count in ((self.stats[at], count) for at, count in steps.items()):
            turned = stat.turned(count * max(round(max(stat.values.values()) / _COARSE), 1))
            if turned is None or (count < 0 and min(turned.values()) < 1):
                return None
            found |= turned
        return found

    def _chances(self, tried: Sequence[Steps], arrived: Carried) -> list[tuple[float, Steps]]:
        passage = replace(
            self.matchup.leg, optional=False, onward=None, arrivals=Snapshot.of(arrived)
        )
        made = [(s, attempt(self.scenario, self._values(s), *self.sides)) for s in tried]
        legal = [(s, replace(m, goal="sink", passage=passage)) for s, m in made if m]
        ready = self.lab.experts.pretrained([m for _, m in legal], learning=False)
        tallies = replace(self.lab, battles=BATTLES, precision=None).each(ready, counted=False)
        chances = (score_of(*each)["value"] for each in zip(ready, tallies, strict=True))
        return list(zip(chances, (steps for steps, _ in legal), strict=True))

    def usual(self, arrived: Carried) -> float:
        return self._chances([{}], arrived)[0][0]

    def adjustment(self, arrived: Carried, usual: float) -> Adjustment:
        (chance, best), stats = self._chances([{}], arrived)[0], range(len(self.stats))
        followed = list(stats)
        for _ in range(_MOST_STEPS):
            if abs(chance - usual) <= _NEAR:
                break
            tried = [
                {**best, at: best.get(at, 0) + self._way(at, chance > usual)} for at in followed
            ]
            found = sorted(self._chances(tried, arrived), key=lambda each: abs(each[0] - usual))
            if not found or abs(found[0][0] - usual) > abs(chance - usual) - _NEAR / 2:
                break
            followed = [followed[tried.index(dict(steps))] for _, steps in found[:_FOLLOWED]]
            chance, best = found[0]
        steps = {at: count for at, count in best.items() if count}
        return {
            "carried": Snapshot.of(arrived).written,
            "arrival": state_in_words(self.matchup, arrived),
            "set": self._values(steps) or {},
            "changes": [self._told(at, count) for at, count in steps.items()],
            "is_enough": abs(chance - usual) <= _NEAR_ENOUGH,
        }

    def _way(self, at: int, harder: bool) -> int:
        is_a_burden = self.stats[at].spec.attribute in self.matchup.system.tuning.burdens
        return 1 if harder != is_a_burden else -1

    def _told(self, at: int, count: int) -> str:
        stat, classes = self.stats[at], {ship.name for ship in self.matchup.sides[1].ships}
        whom = self.scenario.keys.whose(next(iter(stat.values)))
        ships = enumerate(self.matchup.sides[1].ships)
        name = next(ship.name for n, ship in ships if self.matchup.covers(whom, 1, n))
        was, now = (max((each or {}).values()) for each in (stat.values, self._values({at: count})))
        return f"{f'{name} ' if len(classes) > 1 else ''}{spaced(stat.spec.attribute)} {now} (not {was})"
