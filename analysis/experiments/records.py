"""Single battles: one as a log, or many as a row each."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from analysis.stats.summary import Data, header
from sim.spec.matchup import Matchup
from sim.system import OUTCOMES

_ROWS_AT_ONCE = 1 << 16


def replay(matchup: Matchup, seed: int, battle: int) -> Data:
    system = matchup.system
    played, events = system.engine(matchup).replay(seed, battle)
    return {
        **header("replay"),
        "battle": battle,
        "seed": seed,
        "outcome": OUTCOMES[played.outcome[0]],
        "ending": list(system.endings)[played.ending[0]],
        "rounds": int(played.rounds[0]),
        "events": events,
        **matchup.to_dict(),
        "notes": system.caveats(matchup),
    }


def records(matchup: Matchup, seed: int, battles: int) -> Iterator[dict[str, Any]]:
    """Columns for a run of battles at a time: the counts that each side's metrics are made of."""
    system = matchup.system
    engine, step = system.engine(matchup), min(system.chunk(matchup), _ROWS_AT_ONCE)
    names = dict.fromkeys(
        f"{owner}.{name}"
        for owner, metrics in system.metrics(matchup).items()
        for metric in metrics
        for name in (metric.column, metric.per)
        if name
    )
    for start in range(0, battles, step):
        stop = min(start + step, battles)
        played, zeros = engine.play(seed, start, stop), np.zeros(stop - start, np.int64)
        yield {
            "battle": np.arange(start, stop),
            "outcome": np.array(OUTCOMES).take(played.outcome),
            "ending": np.array(list(system.endings)).take(played.ending),
            "rounds": played.rounds + zeros,
            **{name.replace(".", "_"): played.columns.get(name, 0) + zeros for name in names},
        }
