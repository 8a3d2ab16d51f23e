"""How often our 95% intervals hold the exact answer from the solver."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from analysis.experiments.experts import Experts
from analysis.experiments.lab import Lab
from analysis.stats import estimates
from analysis.stats.summary import score_of
from sim.run.play import play
from sim.run.tally import Tally
from sim.run.worker import Run
from sim.scenario.matchup import GOALS, Matchup
from sim.scenario.scenario import Scenario
from sim.system import system_named

CASES = {"even": ("sloop:raker", "frigate:brawler"), "lopsided": ("sloop:raker", "galleon:brawler")}
_PRECISION = {"even": 0.025, "lopsided": 0.0035}


class _Dealt:
    """Stands in for the runner, dealing outcomes that are played already."""

    def __init__(self, outcomes: Any) -> None:
        self.outcomes = outcomes

    def run(self, runs: Sequence[Run], step: str, last: bool) -> list[list[Tally]]:
        assert all(run.stop <= len(self.outcomes) for run in runs)
        return [
            [{"outcomes": np.bincount(self.outcomes[r.start : r.stop], minlength=4).tolist()}]
            for r in runs
        ]


def of_case(case: str, runs: int, battles: int, seeds: bool = False) -> dict[str, float]:
    """Each run has its own seed if `seeds`; else, which is quicker, its own stretch of seed 0."""
    system, worth = system_named("fate"), GOALS["score"]
    assert system.solving
    scenario = Scenario.of(system)
    pair = [each.matchup(*CASES[case]) for each in (scenario, scenario.changed({"sloop.shoot": 3}))]
    exact = [float(np.dot(system.solving.solver(1).solve(each).rates, worth)) for each in pair]
    size = max(battles, 4000)  # more than either precision needs

    def outcomes(matchup: Matchup) -> Any:
        if seeds:
            return [play([matchup], seed, 0, size, counted=False).outcome for seed in range(runs)]
        starts = range(0, runs * size, 100 * size)
        return np.concatenate(
            [
                play([matchup], 0, start, start + 100 * size, counted=False).outcome.reshape(
                    -1, size
                )
                for start in starts
            ]
        )

    base, changed = map(outcomes, pair)
    held = dict.fromkeys(("score", "paired", "precision"), 0.0)
    for before, after in zip(base, changed, strict=True):
        runner = cast(Any, _Dealt(before))
        lab = Lab(scenario, runner, Experts(runner), precision=_PRECISION[case])
        found = {
            "score": (
                estimates.score(np.bincount(before[:battles], minlength=4).tolist(), worth),
                exact[0],
            ),
            "paired": (
                estimates.difference(
                    np.bincount(before[:battles] * 4 + after[:battles], minlength=16).tolist(),
                    worth,
                ),
                exact[1] - exact[0],
            ),
            "precision": (score_of(pair[0], lab.each(pair[:1])[0]), exact[0]),
        }
        for key, (interval, truth) in found.items():
            held[key] += (interval["low"] <= truth <= interval["high"]) / runs
    return held
