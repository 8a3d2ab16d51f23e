"""The cores of this machine: this process plays, until enough work is left for joblib's workers."""

import time
from collections.abc import Mapping

from sim.run.tasks import Task, cost, do
from sim.run.waves import Watch, Wave

# Starting workers takes most of a second, so they must have more than that to save.
WORTH_WORKERS = 2.0
_TRIAL = 0.05  # of that time: how long to play before trusting the pace


class _HandOver(BaseException):
    """Ends the task under way, so that the workers can have it too."""


class Machine:
    def __init__(self, jobs: int | None) -> None:
        self._jobs, self._has_workers = jobs, False
        self._seconds_before = 0.0  # in earlier waves

    def close(self) -> None:
        if self._has_workers:
            from sim.run import parallel

            parallel.dismiss(self._jobs)

    def wave(self, tasks: Mapping[int, Task], watch: Watch) -> Wave:
        waiting, costs = dict(tasks), {number: cost(task) for number, task in tasks.items()}
        whole, done, began = sum(costs.values()), 0.0, time.perf_counter()

        def report(part: float) -> None:
            watch(number, part)
            share = (done + costs[number] * part) / whole
            if len(waiting) > 1 and self._wants_workers(time.perf_counter() - began, share):
                raise _HandOver

        try:
            for number, task in tasks.items():
                report(0.0)
                yield number, do(task, report)
                done += costs[number]
                del waiting[number]
        except _HandOver:
            pass
        self._seconds_before += time.perf_counter() - began
        if waiting:
            from sim.run import parallel

            yield from parallel.wave(waiting, self._jobs, watch)

    def _wants_workers(self, seconds: float, share: float) -> bool:
        """Are they worth it, now that this share of a wave has taken so long?"""
        long = seconds >= _TRIAL * WORTH_WORKERS and seconds * (1 - share) >= WORTH_WORKERS * share
        # An experiment of many small waves shows its size by the time that it has taken already.
        longer = long or self._seconds_before > WORTH_WORKERS
        if longer and not self._has_workers and self._jobs != 1:
            from sim.run import parallel

            self._has_workers = parallel.can_share(self._jobs)
            self._jobs = self._jobs if self._has_workers else 1
        return self._has_workers
