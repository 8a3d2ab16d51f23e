"""A wave is one try at some tasks, on this machine or on a cluster. Lost tasks get another."""

from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from typing import TypeAlias

from sim.errors import RunError
from sim.run.tasks import Done, Task

TRIES = 3
Watch: TypeAlias = Callable[[int, float], None]  # is told a task's number, and the share done
Finished: TypeAlias = tuple[int, Done]
Wave: TypeAlias = Generator[Finished, None, None]


class WorkersLost(Exception):
    """Names how they were lost."""


def with_retries(
    wave: Callable[[Mapping[int, Task], Watch], Wave], tasks: Mapping[int, Task], watch: Watch
) -> Iterator[Finished]:
    """Each task's result, once and in any order."""
    waiting, failure = dict(tasks), ""
    for _ in range(TRIES):
        try:
            with closing(wave(dict(waiting), watch)) as finished:
                for number, result in finished:
                    del waiting[number]
                    yield number, result
        except WorkersLost as error:
            failure = str(error)
        if not waiting:
            return
    raise RunError(
        f"workers died or fell silent in {TRIES} tries at the same battles ({failure}), so "
        "there is no result. They may be short of memory: try --jobs 1."
    )
