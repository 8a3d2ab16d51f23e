"""The batch runner: cuts runs into chunks, plays them where that is quickest, and merges tallies."""

import json
import os
import threading
import time
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from sim.core.progress import Progress, Report
from sim.run import worker
from sim.run.cache import Cache
from sim.run.tally import Tally, merged
from sim.run.worker import Played, Run
from sim.system import Resources

if TYPE_CHECKING:
    from sim.run.pool import Pool

# Starting workers takes most of a second, so they must have more than that to save.
WORTH_WORKERS = 2.0
_SECONDS_A_SHIP = 1e-7  # for each battle: a low guess, until there is a measurement


def chunk_of(run: Run) -> int:
    return min(each.system.chunk(each) for each in run.matchups)


@dataclass(frozen=True)
class _Piece:
    owner: int
    run: Run
    chunk: int


def _pieces(runs: Sequence[Run]) -> Iterator[_Piece]:
    for owner, run in enumerate(runs):
        chunk = chunk_of(run)
        pieces = -(-run.battles // chunk)
        for piece in range(pieces):
            start, stop = (run.start + run.battles * each // pieces for each in (piece, piece + 1))
            yield _Piece(owner, replace(run, start=start, stop=stop) if pieces > 1 else run, chunk)


def _bundled(pieces: Sequence[_Piece]) -> list[list[_Piece]]:
    """Small pieces of one kind go together, up to a chunk of battles."""
    bundles: list[list[_Piece]] = []
    filling: dict[Hashable, list[_Piece]] = {}
    for piece in pieces:
        room = piece.chunk // piece.run.battles
        kinds = [each.system.kind_of(each) if room > 2 else None for each in piece.run.matchups]
        bundle = None if None in kinds else filling.get(key := (*kinds, piece.run.span))
        if bundle is None or len(bundle) >= room:
            bundles.append(bundle := [])
            if None not in kinds:
                filling[key] = bundle
        bundle.append(piece)
    return bundles


def _effort(bundle: Sequence[_Piece]) -> float:
    """A guess at its seconds. It serves for shares of the progress, and for starting workers."""
    ships = sum(len(side.ships) for each in bundle[0].run.matchups for side in each.sides)
    return ships * sum(worker.effort([piece.run for piece in bundle])) * _SECONDS_A_SHIP


class _Gauge:
    """Adds up how far each bundle has come. Workers' figures arrive on other threads."""

    def __init__(self, efforts: Sequence[float], report: Report) -> None:
        whole = sum(efforts)
        self.shares, self.report = [each / whole for each in efforts], report
        self.each, self.done, self.lock = [0.0] * len(efforts), 0.0, threading.Lock()

    def set(self, number: int, done: float) -> None:
        with self.lock:
            if done > self.each[number]:
                self.done += self.shares[number] * (done - self.each[number])
                self.each[number] = done
                self.report(min(self.done, 1.0))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Runner:
    """Serves a whole experiment, with one pool of workers."""

    def __init__(
        self,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        resume: bool = False,
    ) -> None:
        self.jobs, self.progress = jobs or cores(), progress or Progress()
        self.resources = Resources(self.jobs, self.progress)
        self.cache = Cache("battles") if resume else None
        self.played = 0  # battles, not counting those found in the cache
        self._pool: Pool | None = None
        self._scheduler = scheduler
        self._seconds_alone = 0.0

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        if self.cache:
            self.cache.prune()

    def run(self, runs: Sequence[Run], step: str = "Playing", last: bool = False) -> Played:
        """`step` names the work for whoever waits, and `last` promises that no more follows."""
        results: Played = [[{} for _ in run.matchups] for run in runs]
        for piece, tallies in self._tallies(list(_pieces(runs)), step, last):
            results[piece.owner] = list(map(merged, results[piece.owner], tallies))
        return results

    def _tallies(
        self, pieces: list[_Piece], step: str, last: bool
    ) -> Iterator[tuple[_Piece, list[Tally]]]:
        waiting = []
        for piece in pieces:
            if self.cache and (kept := self.cache.get(piece.run.packed)):
                yield piece, json.loads(bytes(kept))
            else:
                waiting.append(piece)
        if not (bundles := _bundled(waiting)):
            return
        efforts = [_effort(bundle) for bundle in bundles]
        # A solved game is large, and lives in this process. Solving it is a step of its own.
        solved = [n for n, b in enumerate(bundles) if any(m.has_optimal for m in b[0].run.matchups)]
        gauge = _Gauge(efforts, self.progress.step(step, last and not solved))
        tasks = {number: [piece.run for piece in bundle] for number, bundle in enumerate(bundles)}
        for number, results in self._play(tasks, efforts, solved, gauge):
            gauge.set(number, 1.0)
            for piece, tallies in zip(bundles[number], results, strict=True):
                self.played += len(tallies) * (piece.run.battles + piece.run.reordered)
                if self.cache:
                    self.cache.put(piece.run.packed, json.dumps(tallies).encode())
                yield piece, tallies

    def _play(
        self, waiting: dict[int, list[Run]], efforts: list[float], here: list[int], gauge: _Gauge
    ) -> Iterator[tuple[int, Played]]:
        def play(number: int) -> Played:
            return worker.play(waiting.pop(number), partial(gauge.set, number), self.resources)

        for number in here:
            yield number, play(number)
        slowness, left = 1.0, sum(efforts[number] for number in waiting)
        while waiting and not self._worth_workers(len(waiting), slowness * left):
            number, began = next(iter(waiting)), time.perf_counter()
            yield number, play(number)
            seconds = time.perf_counter() - began
            self._seconds_alone += seconds
            slowness, left = max(seconds / efforts[number], 1.0), left - efforts[number]
        if waiting:
            from sim.run.pool import pool_of

            self._pool = self._pool or pool_of(self.jobs, self._scheduler)
            yield from self._pool.play(waiting, gauge.set)

    def _worth_workers(self, tasks: int, seconds: float) -> bool:
        if self._scheduler is not None:
            return True
        if self.jobs == 1 or tasks == 1:
            return False
        # An experiment of many small waves shows its size by the time that it has taken already.
        return (
            bool(self._pool) or seconds > WORTH_WORKERS or self._seconds_alone > 2 * WORTH_WORKERS
        )
