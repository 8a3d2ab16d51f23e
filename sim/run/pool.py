"""Workers that do tasks: what this machine and a cluster have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from typing import TypeAlias

from sim.errors import RunError
from sim.run.tasks import Done, Task

TRIES = 3
Watch: TypeAlias = Callable[[int, float], None]  # is told a task's number, and the share done
Finished: TypeAlias = tuple[int, Done | Exception]
Wave: TypeAlias = Generator[Finished, None, None]


class WorkersLost(Exception):
    """Names how they were lost."""


class Pool(ABC):
    @abstractmethod
    def wave(self, tasks: Mapping[int, Task], watch: Watch) -> Wave:
        """Each task's result or its error, in any order, until it raises WorkersLost."""

    def play(self, tasks: Mapping[int, Task], watch: Watch) -> Iterator[tuple[int, Done]]:
        """Each task's result, once and in any order. A lost task is played again."""
        waiting, failure = dict(tasks), ""
        for _ in range(TRIES):
            try:
                with closing(self.wave(dict(waiting), watch)) as wave:
                    for number, result in wave:
                        if isinstance(result, Exception):
                            raise result
                        if waiting.pop(number, None):
                            yield number, result
            except WorkersLost as error:
                failure = str(error)
            if not waiting:
                return
        raise RunError(
            f"workers died or fell silent in {TRIES} tries at the same battles ({failure}), so "
            "there is no result. They may be short of memory: try --jobs 1."
        )
