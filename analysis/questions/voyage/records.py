"""Single voyages, as a row each."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from analysis.questions.voyage.result import VoyageResult
from sim.core.driver import OUTCOMES
from sim.core.network import Network
from sim.core.progress import Report, share_of
from sim.run.runner import Runner
from sim.run.sailing import gauges_of, play_legs
from sim.scenario.matchup import Matchup

_ROWS_AT_ONCE = 1 << 16
_NOT_REACHED = "not_reached"


def legs_in(data: VoyageResult, networks: Mapping[str, Network]) -> list[Matchup]:
    """Ready to play, just as they were."""
    return [Matchup.from_dict(each["matchup"], networks) for each in data["legs"]]


def records(
    runner: Runner, legs: Sequence[Matchup], data: VoyageResult, report: Report
) -> Iterator[dict[str, Any]]:
    """Columns for a run of voyages at a time. A leg that was not reached has 0 in its numbers."""
    battles, step = data["battles"], min(_ROWS_AT_ONCE, *(m.system.chunk(m) for m in legs))
    outcomes = np.array([*OUTCOMES, _NOT_REACHED], str)
    for start in range(0, battles, step):
        size = min(step, battles - start)
        own = share_of(report, start / battles, size / battles)
        passed, columns = np.zeros(size, np.int64), dict[str, Any]()
        sailing = play_legs(legs, data["seed"], start, start + size, runner.resources, own)
        for matchup, leg in zip(legs, sailing, strict=True):
            passed[leg.rows] += leg.passed
            found = {"outcome": leg.played.outcome, "rounds": leg.played.rounds}
            for key, values in (found | gauges_of(matchup, leg.arrived)).items():
                column = np.full(size, len(OUTCOMES) * (key == "outcome"), np.intp)
                column[leg.rows] = values
                name = f"leg_{matchup.leg.number + 1}_{key.replace(' ', '_')}"
                columns[name] = outcomes.take(column) if key == "outcome" else column
        yield {
            "voyage": np.arange(start, start + size, dtype=np.int64),
            "completed": passed == len(legs),
            "legs_passed": passed,
            **columns,
        }
