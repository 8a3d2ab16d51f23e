"""The batch runner: cuts runs into chunks, plays them where that is quickest, and merges tallies."""

import json
import os
import time
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sim.run import worker
from sim.run.cache import Cache
from sim.run.tally import Tally, merged
from sim.run.worker import Task
from sim.spec.matchup import Matchup
from sim.system import Progress

if TYPE_CHECKING:
    from sim.run.pool import Pool

# Starting workers takes most of a second, so they must have more than that to save.
WORTH_WORKERS = 2.0
_MOST_TOGETHER = 48
_SECONDS_A_CALL, _SECONDS_A_CHUNK = 0.03, 0.25  # low guesses, until there is a measurement


@dataclass(frozen=True)
class Run:
    """Battles `start` to `stop` of one matchup, or of several variants on the same dice."""

    matchups: tuple[Matchup, ...]
    seed: int
    start: int
    stop: int

    @property
    def chunk(self) -> int:
        return min(each.system.chunk(each) for each in self.matchups)

    def tasks(self) -> Iterator[Task]:
        size, packed = self.stop - self.start, tuple(each.packed for each in self.matchups)
        pieces = -(-size // self.chunk)
        for piece in range(pieces):
            edges = (self.start + size * each // pieces for each in (piece, piece + 1))
            yield Task(packed, self.seed, *edges)


def effort(matchups: int, battles: int, chunk: int) -> float:
    return matchups * (_SECONDS_A_CALL + _SECONDS_A_CHUNK * battles / chunk)


@dataclass(frozen=True)
class _Piece:
    owner: int
    run: Run
    task: Task

    @property
    def battles(self) -> int:
        return self.task.stop - self.task.start

    @property
    def effort(self) -> float:
        return effort(len(self.task.matchups), self.battles, self.run.chunk)


def _bundled(pieces: list[_Piece]) -> list[list[_Piece]]:
    """Small pieces of one kind go together, up to half a chunk of battles."""
    bundles: list[list[_Piece]] = []
    filling: dict[Hashable, list[_Piece]] = {}
    for piece in pieces:
        room = min(piece.run.chunk // (2 * piece.battles), _MOST_TOGETHER)
        kinds = [each.system.kind_of(each) if room > 1 else None for each in piece.run.matchups]
        key = (*kinds, piece.task[1:])
        if None in kinds or key not in filling or len(filling[key]) >= room:
            filling[key] = []
            bundles.append(filling[key])
        filling[key].append(piece)
    return bundles


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Runner:
    """Serves a whole experiment, with one pool of workers and one progress bar."""

    def __init__(
        self,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        resume: bool = False,
    ) -> None:
        self.jobs, self.progress = jobs or cores(), progress
        self.cache = Cache("battles") if resume else None
        self.played = 0  # battles, not counting those found in the cache
        self._pool: Pool | None = None
        self._scheduler = scheduler
        self._done = self._expected = self._seconds_alone = 0.0

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        if self.cache:
            self.cache.prune()

    def expect(self, work: float) -> None:
        """Tell the progress bar that about this much `effort` is still to come."""
        self._expected = max(self._expected, self._done + work)

    def run(self, runs: Sequence[Run]) -> list[list[Tally]]:
        """For each run, a tally for each of its matchups."""
        pieces = [
            _Piece(index, run, task) for index, run in enumerate(runs) for task in run.tasks()
        ]
        self.expect(sum(piece.effort for piece in pieces))
        results: list[list[Tally]] = [[{} for _ in run.matchups] for run in runs]
        for piece, tallies in self._tallies(pieces):
            results[piece.owner] = list(map(merged, results[piece.owner], tallies))
            self._done += piece.effort
            if self.progress:
                self.progress(round(1000 * self._done), round(1000 * self._expected))
        return results

    def _tallies(self, pieces: list[_Piece]) -> Iterator[tuple[_Piece, list[Tally]]]:
        waiting = []
        for piece in pieces:
            if self.cache and (kept := self.cache.get(piece.task.packed)):
                yield piece, json.loads(bytes(kept))
            else:
                waiting.append(piece)
        bundles = _bundled(waiting)
        for number, results in self._play(bundles):
            for piece, tallies in zip(bundles[number], results, strict=True):
                self.played += len(tallies) * piece.battles
                if self.cache:
                    self.cache.put(piece.task.packed, json.dumps(tallies).encode())
                yield piece, tallies

    def _play(self, bundles: list[list[_Piece]]) -> Iterator[tuple[int, list[list[Tally]]]]:
        waiting = {
            number: [piece.task for piece in bundle] for number, bundle in enumerate(bundles)
        }
        for number, bundle in enumerate(bundles):
            # A solved game is large, and lives in this process.
            if any(each.has_optimal for each in bundle[0].run.matchups):
                yield number, worker.play(waiting.pop(number))
        efforts = [
            effort(len(b[0].task.matchups), len(b) * b[0].battles, b[0].run.chunk) for b in bundles
        ]
        slowness, left = 1.0, sum(efforts[number] for number in waiting)
        while waiting and not self._worth_workers(len(waiting), slowness * left):
            number, began = next(iter(waiting)), time.perf_counter()
            yield number, worker.play(waiting.pop(number))
            seconds = time.perf_counter() - began
            self._seconds_alone += seconds
            slowness, left = max(seconds / efforts[number], 1.0), left - efforts[number]
        if waiting:
            from sim.run.pool import Pool

            self._pool = self._pool or Pool(self.jobs, self._scheduler)
            yield from self._pool.play(waiting)

    def _worth_workers(self, tasks: int, seconds: float) -> bool:
        if self._scheduler is not None:
            return True
        if self.jobs == 1 or tasks == 1:
            return False
        # An experiment of many small waves shows its size by the time that it has taken already.
        return (
            bool(self._pool) or seconds > WORTH_WORKERS or self._seconds_alone > 2 * WORTH_WORKERS
        )
