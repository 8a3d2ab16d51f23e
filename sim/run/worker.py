"""The one function that plays battles, whether here, in a worker process or across a cluster."""

import json
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sim.errors import InputError, RunError
from sim.run.cache import build
from sim.run.tally import Tally, paired, tally_of
from sim.spec.matchup import Matchup
from sim.system import Battles, Engine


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

    @classmethod
    def unpacked(cls, packed: bytes) -> "Task":
        head, *matchups = packed.split(b"\n")
        return cls(tuple(matchups), *map(int, head.split()))


Bundle = Sequence[Task]  # one task, or several small ones that their system can play in one pass


@lru_cache(maxsize=16)
def _matchup(packed: bytes) -> Matchup:
    return Matchup.from_dict(json.loads(packed))


@lru_cache(maxsize=16)
def _engine(packed: bytes) -> Engine:
    return _matchup(packed).system.engine(_matchup(packed))


def _battles(bundle: Bundle, member: int) -> Iterator[tuple[Matchup, Battles]]:
    matchups = [_matchup(task.matchups[member]) for task in bundle]
    together, packed, span = matchups[0].system.together, bundle[0].matchups, bundle[0][1:]
    played = (
        together(matchups, *span)
        if together and bundle[1:]
        else [_engine(packed[member]).play(*span)]
    )
    return zip(matchups, played, strict=True)


def play(bundle: Bundle) -> list[list[Tally]]:
    """For each task, a tally for each of its matchups."""
    tallies: list[list[Tally]] = [[] for _ in bundle]
    baselines: dict[int, Battles] = {}
    for member in range(len(bundle[0].matchups)):
        for index, (matchup, battles) in enumerate(_battles(bundle, member)):
            tally = tally_of(battles, matchup.system.metrics(matchup), len(matchup.system.endings))
            baseline = baselines.setdefault(index, battles)
            tallies[index].append(tally | paired(baseline, battles) if member else tally)
    return tallies


def pack(bundle: Bundle) -> bytes:
    return b"\0".join(task.packed for task in bundle)


def play_elsewhere(
    number: int, packed: bytes, expected: str
) -> tuple[int, list[list[Tally]] | Exception]:
    """Errors travel back as values, so that the pool outlives them and no traceback is shown."""
    if build() != expected:
        return number, RunError(mismatch("a worker", build(), expected))
    try:
        return number, play([Task.unpacked(each) for each in packed.split(b"\0")])
    except InputError as error:
        return number, error


def mismatch(worker: str, theirs: str, ours: str) -> str:
    return (
        f"{worker} has weathergage {theirs}, and this machine has {ours}. "
        "Install the same version on every worker."
    )
