"""Saying how far the work has come. Whoever shows it is outside `sim`."""

import time
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

Report: TypeAlias = Callable[[float], None]  # is told the share of some work that is done


class Status(NamedTuple):
    step: str
    done: float  # of this step, from 0 to 1
    began: float  # by time.monotonic
    last: bool  # nothing follows, so the time that this step has left is all that is left


def ignore(done: float) -> None:
    pass


def share_of(report: Report, start: float, share: float) -> Report:
    """The report for one stretch of the work."""
    return report if report is ignore else lambda done: report(start + share * done)


def at_intervals(report: Report, seconds: float) -> Report:
    """For a report that costs something to make. Work that takes less than this makes none."""
    due = time.monotonic() + seconds

    def sparing(done: float) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + seconds
            report(done)

    return sparing


class Progress:
    def __init__(self, show: Callable[[Status], None] | None = None) -> None:
        self._show = show

    def step(self, name: str, last: bool = False) -> Report:
        show, began = self._show, time.monotonic()
        if show is None:
            return ignore
        show(Status(name, 0.0, began, last))
        return lambda done: show(Status(name, done, began, last))
