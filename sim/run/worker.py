"""The one function that plays and tallies, whether here, in a worker process or across a cluster."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Self, TypeAlias

import numpy as np

from sim.core.progress import Report, ignore, share_of
from sim.errors import InputError, RunError
from sim.run.cache import build
from sim.run.play import play as play_battles
from sim.run.tally import Tally, paired, tallies_of
from sim.spec.matchup import Matchup
from sim.system import Resources


@dataclass(frozen=True)
class Run:
    """Battles `start` to `stop` of some variants. All but the first are also paired with the first."""

    matchups: tuple[Matchup, ...]
    seed: int
    start: int
    stop: int
    counted: bool = True  # without counters, a tally has only outcomes and lengths

    @property
    def battles(self) -> int:
        return self.stop - self.start

    @property
    def span(self) -> tuple[int, int, int, bool]:
        return self.seed, self.start, self.stop, self.counted

    @cached_property
    def packed(self) -> bytes:
        """The form that is sent to workers, and that the cache is keyed by."""
        return b"\n".join([b"%d %d %d %d" % self.span, *(each.packed for each in self.matchups)])

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        head, *matchups = packed.split(b"\n")
        seed, start, stop, counted = map(int, head.split())
        return cls(tuple(map(_matchup, matchups)), seed, start, stop, bool(counted))


Bundle: TypeAlias = Sequence[Run]  # one run, or several small ones of one kind and span
Played: TypeAlias = list[list[Tally]]  # for each run, a tally for each of its matchups


@lru_cache(maxsize=16)
def _matchup(packed: bytes) -> Matchup:
    return Matchup.from_dict(json.loads(packed))


@cache
def _keep_freed_memory() -> None:
    """glibc returns large blocks to the system, and faults them in again, until it has freed one."""
    np.empty(31 << 20, np.uint8)


def play(bundle: Bundle, report: Report = ignore, resources: Resources | None = None) -> Played:
    _keep_freed_memory()
    first, runs, members, baseline = bundle[0], len(bundle), [], None
    for member, matchup in enumerate(first.matchups):
        battles = play_battles(
            [run.matchups[member] for run in bundle],
            first.seed,
            first.start,
            first.stop,
            counted=first.counted,
            resources=resources,
            report=share_of(report, member / len(first.matchups), 1 / len(first.matchups)),
        )
        system = matchup.system
        tallies = tallies_of(battles, runs, system.metrics(matchup), len(system.endings))
        if baseline:
            tallies = [a | b for a, b in zip(tallies, paired(baseline, battles, runs), strict=True)]
        baseline = baseline or battles
        battles.columns.clear()
        members.append(tallies)
    return [list(each) for each in zip(*members, strict=True)]


def pack(bundle: Bundle) -> bytes:
    return b"\0".join(run.packed for run in bundle)


def play_elsewhere(packed: bytes, expected: str, report: Report) -> Played | Exception:
    """Errors travel back as values, so that the pool outlives them and no traceback is shown."""
    if build() != expected:
        return RunError(mismatch("a worker", build(), expected))
    try:
        return play([Run.unpacked(each) for each in packed.split(b"\0")], report)
    except (InputError, RunError) as error:
        return error


def mismatch(worker: str, theirs: str, ours: str) -> str:
    return (
        f"{worker} has weathergage {theirs}, and this machine has {ours}. "
        "Install the same version on every worker."
    )
