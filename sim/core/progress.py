"""Saying how far the work has come. Whoever shows it is outside `sim`."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import NamedTuple, TypeAlias

Report: TypeAlias = Callable[[float], None]  # is told the share of some work that is done


class Status(NamedTuple):
    step: str
    done: float  # of this step, from 0 to 1
    began: float  # by time.monotonic
    last: bool  # nothing follows, so the time that this step has left is all that is left
    best: str = ""  # what a search has found so far


class OutOfTime(BaseException):
    """Like Ctrl-C, it is no error of the work that it ends."""


_DUE = ContextVar("due", default=math.inf)  # so that only the thread that set it is stopped


def seconds_left() -> float:
    return _DUE.get() - time.monotonic()


def check_time() -> None:
    if seconds_left() < 0:
        raise OutOfTime


@contextlib.contextmanager
def deadline(seconds: float | None) -> Iterator[None]:
    """After that long, the next report of progress raises OutOfTime."""
    before = _DUE.set(math.inf if seconds is None else time.monotonic() + seconds)
    try:
        yield
    finally:
        _DUE.reset(before)


def ignore(done: float) -> None:
    pass


def share_of(report: Report, start: float, share: float) -> Report:
    """The report for one stretch of the work."""
    return report if report is ignore else lambda done: report(start + share * done)


class Progress:
    def __init__(self, show: Callable[[Status], None] | None = None) -> None:
        self._show = show
        self.best = ""

    def step(self, name: str, last: bool = False) -> Report:
        show, began = self._show, time.monotonic()
        if show is None and _DUE.get() == math.inf:
            return ignore

        def report(done: float) -> None:
            check_time()
            if show:
                show(Status(name, done, began, last, self.best))

        report(0.0)
        return report
