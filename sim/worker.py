"""The one function that plays battles, whether here, in a worker process or across a cluster."""

import json
from functools import lru_cache
from typing import NamedTuple

from sim.errors import InputError, RunError
from sim.matchup import Matchup
from sim.shelf import build
from sim.system import Engine
from sim.tally import Tally, paired, tally_of


class Task(NamedTuple):
    """Some variants over the same battles. All but the first are also paired with the first."""

    matchups: tuple[bytes, ...]
    seed: int
    start: int
    stop: int

    @property
    def packed(self) -> bytes:
        # Plain bytes, because joblib's dask backend would pin anything else to one worker.
        return b"\n".join([b"%d %d %d" % self[1:], *self.matchups])


@lru_cache(maxsize=16)
def _compiled(packed: bytes) -> tuple[Matchup, Engine]:
    matchup = Matchup.from_dict(json.loads(packed))
    return matchup, matchup.system.engine(matchup)


def play(task: Task) -> list[Tally]:
    tallies, baseline = [], None
    for packed in task.matchups:
        matchup, engine = _compiled(packed)
        battles = engine.play(task.seed, task.start, task.stop)
        tally = tally_of(battles, matchup.system.metrics(matchup), len(matchup.system.endings))
        tallies.append(tally | paired(baseline, battles) if baseline else tally)
        baseline = baseline or battles
    return tallies


def play_elsewhere(
    number: int, packed: bytes, expected: str
) -> tuple[int, list[Tally] | Exception]:
    """Errors travel back as values, so that the pool outlives them and no traceback is shown."""
    if build() != expected:
        return number, RunError(mismatch("a worker", build(), expected))
    head, *matchups = packed.split(b"\n")
    seed, start, stop = map(int, head.split())
    try:
        return number, play(Task(tuple(matchups), seed, start, stop))
    except InputError as error:
        return number, error


def mismatch(worker: str, theirs: str, ours: str) -> str:
    return (
        f"{worker} has weathergage {theirs}, and this machine has {ours}. "
        "Install the same version on every worker."
    )
