"""Single battles: one as a log, or many as a row each."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from analysis.experiments.lab import Lab
from analysis.results import ReplayResult, header
from sim.core.driver import OUTCOMES, Battles
from sim.core.progress import Report, share_of
from sim.run.play import play
from sim.run.runner import Runner
from sim.scenario.matchup import Matchup
from sim.system import Event

_ROWS_AT_ONCE = 1 << 16


def replay(lab: Lab, matchup: Matchup, battle: int) -> ReplayResult:
    events: list[Event] = []
    played = play(
        [matchup], lab.seed, battle, battle + 1, events=events, resources=lab.runner.resources
    )
    return as_a_replay(matchup, played, events, battle, lab.seed)


def as_a_replay(
    matchup: Matchup, played: Battles, events: list[Event], battle: int, seed: int
) -> ReplayResult:
    assert played.ending is not None
    return {
        **header("replay"),
        "battle": battle,
        "seed": seed,
        "outcome": OUTCOMES[played.outcome[0]],
        "ending": list(matchup.endings)[played.ending[0]],
        "rounds": int(played.rounds[0]),
        "events": events,
        **matchup.to_dict(),
        "notes": matchup.system.caveats(matchup),
    }


def records(
    runner: Runner, matchup: Matchup, seed: int, battles: int, report: Report
) -> Iterator[dict[str, Any]]:
    """Columns for a run of battles at a time: the counts that each side's metrics are made of."""
    system = matchup.system
    step = min(system.chunk(matchup), _ROWS_AT_ONCE)
    names = dict.fromkeys(
        f"{owner}.{name}"
        for owner, metrics in matchup.metrics.items()
        for metric in metrics
        for name in (metric.column, metric.per)
        if name
    )
    for start in range(0, battles, step):
        stop = min(start + step, battles)
        own = share_of(report, start / battles, (stop - start) / battles)
        played = play([matchup], seed, start, stop, resources=runner.resources, report=own)
        assert played.ending is not None
        zeros = np.zeros(stop - start, np.int64)
        yield {
            "battle": np.arange(start, stop, dtype=np.int64),
            "outcome": np.array(OUTCOMES, str).take(played.outcome),
            "ending": np.array(list(matchup.endings), str).take(played.ending),
            "rounds": played.rounds + zeros,
            **{name.replace(".", "_"): played.column(name) + zeros for name in names},
        }
