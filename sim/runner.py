"""The batch runner: cuts runs into chunks, plays them where that is quickest, and merges tallies."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sim import worker
from sim.matchup import Matchup
from sim.shelf import Shelf
from sim.system import Progress
from sim.tally import Tally, merged
from sim.worker import Task

if TYPE_CHECKING:
    from sim.pool import Pool

# Starting workers takes most of a second, so they must have more than that to save.
WORTH_WORKERS = 2.0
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
        self.shelf = Shelf("battles") if resume else None
        self.played = 0  # battles, not counting those found on the shelf
        self._pool: Pool | None = None
        self._scheduler = scheduler
        self._done = self._expected = self._seconds_alone = 0.0

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        if self.shelf:
            self.shelf.prune()

    def expect(self, work: float) -> None:
        """Tell the progress bar that about this much `effort` is still to come."""
        self._expected = max(self._expected, self._done + work)

    def run(self, runs: Sequence[Run]) -> list[list[Tally]]:
        """For each run, a tally for each of its matchups."""
        owners, tasks, efforts = [], [], []
        for index, run in enumerate(runs):
            for task in run.tasks():
                owners.append(index)
                tasks.append(task)
                efforts.append(effort(len(task.matchups), task.stop - task.start, run.chunk))
        self.expect(sum(efforts))
        # A solved game is large, and lives in this process.
        local = [any(each.has_optimal for each in runs[index].matchups) for index in owners]
        results: list[list[Tally]] = [[{} for _ in run.matchups] for run in runs]
        for number, tallies in self._tallies(tasks, efforts, local):
            results[owners[number]] = list(map(merged, results[owners[number]], tallies))
            self._done += efforts[number]
            if self.progress:
                self.progress(round(1000 * self._done), round(1000 * self._expected))
        return results

    def _tallies(
        self, tasks: list[Task], efforts: list[float], local: list[bool]
    ) -> Iterator[tuple[int, list[Tally]]]:
        waiting = {}
        for number, task in enumerate(tasks):
            if self.shelf and (kept := self.shelf.get(task.packed)):
                yield number, json.loads(bytes(kept))
            else:
                waiting[number] = task
        for number, tallies in self._play(waiting, efforts, local):
            task = tasks[number]
            self.played += len(task.matchups) * (task.stop - task.start)
            if self.shelf:
                self.shelf.put(task.packed, json.dumps(tallies).encode())
            yield number, tallies

    def _play(
        self, waiting: dict[int, Task], efforts: list[float], local: list[bool]
    ) -> Iterator[tuple[int, list[Tally]]]:
        for number in [each for each in waiting if local[each]]:
            yield number, worker.play(waiting.pop(number))
        slowness, left = 1.0, sum(efforts[number] for number in waiting)
        while waiting and not self._worth_workers(len(waiting), slowness * left):
            number, began = next(iter(waiting)), time.perf_counter()
            yield number, worker.play(waiting.pop(number))
            seconds = time.perf_counter() - began
            self._seconds_alone += seconds
            slowness, left = max(seconds / efforts[number], 1.0), left - efforts[number]
        if waiting:
            from sim.pool import Pool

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
