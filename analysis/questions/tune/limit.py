"""Ending a search early, at a time limit or on Ctrl-C, with what it has found."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from analysis.questions.tune.result import Stopped
from sim.core.progress import OutOfTime, check_time, deadline


@dataclass
class Limit:
    seconds: float | None = None
    interruptible: bool = False
    like: Stopped | None = None  # an earlier run, to be stopped where that was and by no clock
    steps: int = 0
    stopped: Stopped | None = None

    def step(self) -> None:
        """Before each piece of work. What a piece finds must be kept only once it is over."""
        self.steps += 1
        if self.like and self.steps >= self.like["at_step"]:
            raise OutOfTime
        check_time()

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        try:
            with deadline(None if self.like else self.seconds):
                yield
        except OutOfTime:
            self.stopped = self.like or {"by": "time", "at_step": self.steps}
        except KeyboardInterrupt:
            if not self.interruptible:
                raise
            self.stopped = {"by": "interrupt", "at_step": self.steps}
