"""The cores of this machine: this process plays, and workers join it if enough work is left."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from sim.core.progress import check_time
from sim.run.pool import Finished, Pool, Watch, Wave, WorkersLost, taken
from sim.run.tasks import Task, cost, do

if TYPE_CHECKING:
    from sim.run.processes import Processes

# Starting workers takes most of a second, so they must have more than that to save.
WORTH_WORKERS = 2.0
_TRIAL = 0.05  # of that time: how long to play before trusting the pace


class Machine(Pool):
    def __init__(self, jobs: int) -> None:
        self._others = jobs - 1
        self._workers: Processes | None = None
        self._seconds_before = 0.0  # in earlier waves

    def close(self, kill: bool = False) -> None:
        if self._workers:
            self._workers.close(kill)
            self._workers = None

    def wave(self, tasks: Mapping[int, Task], watch: Watch) -> Wave:
        unsent, finished = deque(tasks.items()), SimpleQueue[Finished | WorkersLost]()
        costs = {number: cost(task) for number, task in tasks.items()}
        whole, done, began, shared = sum(costs.values()), 0.0, time.perf_counter(), False

        def report(number: int, part: float) -> None:
            nonlocal shared
            watch(number, part)
            if unsent and not shared:
                share = (done + costs[number] * part) / whole
                if workers := self._wanted(time.perf_counter() - began, share):
                    stack.enter_context(workers.taking(unsent, finished.put, watch))
                    shared = True

        try:
            with ExitStack() as stack:
                for _ in tasks:
                    if finished.empty() and (own := taken(unsent)):
                        number, task = own
                        report(number, 0.0)
                        yield number, do(task, partial(report, number))
                        done += costs[number]
                    else:
                        yield _awaited(finished)
        except BaseException:
            unsent.clear()
            self.close(kill=True)
            raise
        finally:
            self._seconds_before += time.perf_counter() - began

    def _wanted(self, seconds: float, share: float) -> "Processes | None":
        """The workers, if they are worth it now that this share of a wave has taken so long."""
        long = seconds >= _TRIAL * WORTH_WORKERS and seconds * (1 - share) >= WORTH_WORKERS * share
        # An experiment of many small waves shows its size by the time that it has taken already.
        if self._others and not self._workers and (long or self._seconds_before > WORTH_WORKERS):
            from sim.run.processes import started

            self._workers = started(self._others)
            if not self._workers:
                self._others = 0
        return self._workers


def _awaited(finished: SimpleQueue[Finished | WorkersLost]) -> Finished:
    while True:
        try:
            news = finished.get(timeout=0.5)  # on Windows, Ctrl-C cannot end a wait without one
        except Empty:
            check_time()
            continue
        if isinstance(news, WorkersLost):
            raise news
        return news
