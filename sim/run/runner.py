"""The batch runner: cuts runs into chunks, plays them where that is quickest, and merges tallies."""

import json
import threading
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING

from sim.core.progress import Progress, Report
from sim.run import worker
from sim.run.cache import Cache
from sim.run.machine import Machine
from sim.run.tally import Tally, by_training, merged
from sim.run.trainer import Training
from sim.run.waves import with_retries
from sim.run.worker import Played, Run
from sim.system import Resources

if TYPE_CHECKING:
    from sim.run.cluster import Cluster

_SMALL_GAME = 2.5  # in the solver's work
_MANY_GAMES, _MANY_CHUNKS = 4, 16


def _work_to_solve(run: Run) -> float:
    solved = [(m, m.system.solving) for m in run.matchups if m.has_optimal]
    return max((solving.solver(1).work(m) for m, solving in solved if solving), default=0.0)


def chunk_of(run: Run) -> int:
    return min(each.system.chunk(each) for each in run.matchups)


@dataclass(frozen=True)
class _Piece:
    owner: int
    run: Run
    chunk: int
    training: (
        int | None
    )  # where experts from several trainings share a run: whose battles these are


def _pieces(runs: Sequence[Run]) -> Iterator[_Piece]:
    for owner, whole in enumerate(runs):
        chunk, trainings = chunk_of(whole), max(each.trainings for each in whole.matchups)
        for number, run in enumerate(_cut(whole, trainings)):
            if trainings > 1:
                run = replace(
                    run, matchups=tuple(each.of_training(number) for each in run.matchups)
                )
            for piece in _cut(run, -(-run.battles // chunk)):
                yield _Piece(owner, piece, chunk, number if trainings > 1 else None)


def _cut(run: Run, parts: int) -> list[Run]:
    edges = [run.start + run.battles * each // parts for each in range(1, parts + 1)]
    return (
        [run]
        if parts == 1
        else [replace(run, start=a, stop=b) for a, b in pairwise([run.start, *edges])]
    )


def _bundled(pieces: Sequence[_Piece]) -> list[list[_Piece]]:
    """Small pieces of one kind go together, up to a chunk of battles."""
    bundles: list[list[_Piece]] = []
    filling: dict[Hashable, list[_Piece]] = {}
    for piece in pieces:
        room = 1 if piece.run.legs else piece.chunk // piece.run.battles
        kinds = [each.system.kind_of(each) if room > 2 else None for each in piece.run.matchups]
        bundle = None if None in kinds else filling.get(key := (*kinds, piece.run.span))
        if bundle is None or len(bundle) >= room:
            bundles.append(bundle := [])
            if None not in kinds:
                filling[key] = bundle
        bundle.append(piece)
    return bundles


class _Gauge:
    """Adds up how far each bundle has come. Workers' figures arrive on other threads."""

    def __init__(self, costs: Sequence[float], report: Report) -> None:
        whole = sum(costs)
        self.shares, self.report = [each / whole for each in costs], report
        self.each, self.done, self.lock = [0.0] * len(costs), 0.0, threading.Lock()

    def set(self, number: int, done: float) -> None:
        with self.lock:
            if done > self.each[number]:
                self.done += self.shares[number] * (done - self.each[number])
                self.each[number] = done
                self.report(min(self.done, 1.0))


class Runner:
    """Serves a whole experiment, with one pool of workers."""

    def __init__(
        self,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
        resume: bool = False,
        machine: Machine | None = None,
    ) -> None:
        self.progress = progress or Progress()
        self.cache = Cache("battles") if resume else None
        self.played = 0  # battles, not counting those found in the cache
        self._jobs, self._machine = jobs, machine or Machine(jobs)
        self._scheduler = scheduler
        self._cluster: Cluster | None = None

    @cached_property
    def jobs(self) -> int:
        if self._jobs:
            return self._jobs
        from sim.run.parallel import cores  # only now, as a small run is over before joblib loads

        return cores()

    @property
    def resources(self) -> Resources:
        return Resources(self.jobs, self.progress)

    def close(self) -> None:
        self._machine.close()
        if self._cluster:
            self._cluster.close()
        if self.cache:
            self.cache.prune()

    def run(self, runs: Sequence[Run], step: str = "Playing", last: bool = False) -> Played:
        """`step` names the work for whoever waits, and `last` promises that no more follows."""
        results: Played = [[{} for _ in run.matchups] for run in runs]
        for piece, tallies in self._tallies(list(_pieces(runs)), step, last):
            if piece.training is not None:
                tallies = [by_training(each, piece.training) for each in tallies]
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
        tasks = {number: [piece.run for piece in bundle] for number, bundle in enumerate(bundles)}
        solved = self._kept_here(tasks)
        gauge = _Gauge(
            list(map(worker.cost, tasks.values())), self.progress.step(step, last and not solved)
        )
        for number, results in self._play(tasks, solved, gauge):
            gauge.set(number, 1.0)
            for piece, tallies in zip(bundles[number], results, strict=True):
                self.played += len(tallies) * (piece.run.battles + piece.run.reordered)
                if self.cache:
                    self.cache.put(piece.run.packed, json.dumps(tallies).encode())
                yield piece, tallies

    def _kept_here(self, tasks: dict[int, list[Run]]) -> list[int]:
        """A solved game lives in this process, and takes its threads; unless there are many small ones."""
        works = {n: work for n, runs in tasks.items() if (work := _work_to_solve(runs[0]))}
        small = {n for n, work in works.items() if work <= _SMALL_GAME}
        games = {tasks[n][0].matchups for n in small}
        many = len(games) >= _MANY_GAMES or len(small) >= _MANY_CHUNKS
        return [n for n in works if self._scheduler or not (many and n in small)]

    def _play(
        self, waiting: dict[int, list[Run]], here: list[int], gauge: _Gauge
    ) -> Iterator[tuple[int, Played]]:
        for number in here:
            yield (
                number,
                worker.play(waiting.pop(number), partial(gauge.set, number), self.resources),
            )
        if waiting:
            yield from with_retries(self._pool().wave, waiting, gauge.set)

    def _pool(self) -> "Cluster | Machine":
        if self._scheduler is not None and not self._cluster:
            from sim.run.cluster import Cluster

            self._cluster = Cluster(self._scheduler)
        return self._cluster or self._machine

    def train(self, trainings: Sequence[Training], step: str) -> list[bytes]:
        """Each one's learner. Never on a cluster, whose processors may each round in their own way."""
        found = [each.kept() or b"" for each in trainings]
        if waiting := {number: each for number, each in enumerate(trainings) if not found[number]}:
            self._pool()  # so that a wrong address is found before the wait
            costs = [
                each.schedule.work * (number in waiting) for number, each in enumerate(trainings)
            ]
            gauge = _Gauge(costs, self.progress.step(step))
            for number, learner in with_retries(self._machine.wave, waiting, gauge.set):
                found[number] = learner
        return found
