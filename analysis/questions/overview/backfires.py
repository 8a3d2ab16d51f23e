"""Stats of which more makes a ship worse, and the switch that cures that.

Only solved play can show it. The starting weights miss the reply that turns a gain into a loss,
and the margin of learned play would hide the rest.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, product
from typing import Any, NamedTuple

from analysis.experiments.contrasts import contrasts
from analysis.experiments.lab import Lab
from analysis.experiments.parameters import attempt
from analysis.experiments.solvable import solving
from analysis.questions.overview.result import Backfire
from analysis.results import Brief, Paired, Settings
from analysis.stats.summary import score_of
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import fields_of, plain

STEP = 2  # points, as one seldom shows it
NOTABLE = 0.05  # of score
_BATTLES, _PAIRS = 2000, 6  # for a first look; and in each scene, unless it has more ships


class Duel(NamedTuple):
    """A pair of ships as they stand, in one scene."""

    scene: str  # empty for the user's own
    scenario: Scenario
    sides: tuple[str, str]
    played: Matchup
    score: float  # side a's


class _Probe(NamedTuple):
    duel: Duel
    side: int
    stat: str

    @property
    def sign(self) -> int:
        return 1 - 2 * self.side

    @property
    def was(self) -> Any:
        return self.duel.played.sides[self.side].ships[0].written[self.stat]

    @property
    def raised(self) -> Settings:
        """Its value is None, which no matchup takes, where it would pass its limit."""
        spec = fields_of(self.duel.played.system.ship)[self.stat]
        return {f"side.{SIDES[self.side]}.{self.stat}": plain(spec.turned(self.was, STEP))}

    def matchups(self, lab: Lab, switch: Mapping[str, Any]) -> list[Matchup]:
        """Before and after; or none, if either is illegal or would have to be learned."""
        changes = (switch, {**switch, **self.raised})
        found = [
            m for each in changes if (m := attempt(self.duel.scenario, each, *self.duel.sides))
        ]
        is_solved = all(lab.experts.work_to_solve(each) < math.inf for each in found)
        return found if found[1:] and is_solved else []


def _closest(duels: Sequence[Duel]) -> list[tuple[Duel, int]]:
    """Each with the side to change. A change shows most near an even score, so each ship has its nearest."""
    is_even = all(each.played.scene and each.played.scene.is_even_handed for each in duels)
    seats = sorted(
        product(duels, (0, 1)), key=lambda at: (0 if is_even else at[1], abs(at[0].score - 0.5))
    )
    own = list({duel.sides[side]: (duel, side) for duel, side in reversed(seats)}.values())
    return own + [each for each in seats if each not in own][: max(_PAIRS - len(own), 0)]


def _coarsely(matchup: Matchup) -> Matchup:
    assert matchup.system.solving
    return solving(matchup, [*matchup.system.solving.solver(1).coarse_games][-1])


def _helps(lab: Lab, probe: _Probe, switches: Sequence[Settings]) -> list[tuple[float, Settings]]:
    """How much the stat helps under each switch, at a first look."""
    tried = [(each, own) for each in switches if (own := probe.matchups(lab, each))]
    groups = [list(map(_coarsely, own)) for _, own in tried]
    scores = (
        [score_of(*each)["value"] for each in zip(group, tallies, strict=True)]
        for group, tallies in zip(groups, lab.at_most(_BATTLES).sample(groups, False), strict=True)
    )
    return [
        (probe.sign * (after - before), switch)
        for (switch, _), (before, after) in zip(tried, scores, strict=True)
    ]


def _closely(lab: Lab, probe: _Probe, switch: Settings) -> tuple[Brief, Paired]:
    ((before, after),) = lab.ready([probe.matchups(lab, switch)], trainings=1)
    baseline, (found,) = contrasts(lab, before, [after])
    return baseline, found


def _cure(lab: Lab, probe: _Probe) -> Settings | None:
    """The switch under which the stat helps most, if it surely does help."""
    rules, levers = probe.duel.played.rules.written, probe.duel.played.system.tuning.levers
    switches: list[Any] = [
        {k: each} for k, own in levers.items() for each in own if each != rules[k]
    ]
    for _, switch in sorted(_helps(lab, probe, switches), key=lambda each: -each[0])[:1]:
        if _closely(lab, probe, switch)[1]["verdict"] == f"helps {SIDES[probe.side]}":
            return switch
    return None


def _confirmed(lab: Lab, probe: _Probe) -> Iterator[Backfire]:
    baseline, raised = _closely(lab.doing(f"Trying more {probe.stat}"), probe, {})
    is_sure = raised["verdict"] == f"helps {SIDES[1 - probe.side]}"
    if is_sure and abs(raised["difference"]["value"]) >= NOTABLE:
        a, b = (each.fleet for each in probe.duel.played.sides)
        yield {
            "stat": probe.stat,
            "scene": probe.duel.scene,
            "a": a,
            "b": b,
            "side": SIDES[probe.side],
            "was": probe.was,
            "set": probe.raised,
            "before": baseline["score"],
            "after": raised["score"],
            "cure": _cure(lab.doing("Looking for a cure"), probe),
        }


def backfires(lab: Lab, duels: Sequence[Duel], stats: Sequence[str]) -> list[Backfire]:
    """The worst for each stat. The duels of one scene stand together."""
    scenes = (list(own) for _, own in groupby(duels, lambda each: each.scene))
    asked = (_Probe(*seat, stat) for own in scenes for seat in _closest(own) for stat in stats)
    raised = [(each, _coarsely(own[1])) for each in asked if (own := each.matchups(lab, {}))]
    tallies = (
        lab.doing("Raising each stat").at_most(_BATTLES).each([m for _, m in raised], counted=False)
    )
    losses = [
        (probe.sign * (probe.duel.score - score_of(matchup, tally)["value"]), probe)
        for (probe, matchup), tally in zip(raised, tallies, strict=True)
    ]
    losses.sort(key=lambda each: each[0])
    worst = {probe.stat: probe for loss, probe in losses if loss >= NOTABLE}
    return [each for probe in worst.values() for each in _confirmed(lab, probe)]
