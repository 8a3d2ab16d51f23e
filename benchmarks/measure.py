"""Timing and memory, and the line that each measurement prints."""

import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import psutil

COMMAND = (sys.executable, "-m", "weathergage")


def seconds(*calls: Callable[[], object], repeats: int = 5) -> list[float]:
    """The median time of each. They take turns, so a busy spell on the machine falls on all.

    The best time would favour a short call, which can fit into a quiet spell.
    """
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(repeats):
        for call, own in zip(calls, times, strict=True):
            began = time.perf_counter()
            call()
            own.append(time.perf_counter() - began)
    return [statistics.median(own) for own in times]


@dataclass(frozen=True)
class Ran:
    seconds: float
    megabytes: float  # the peak of the largest process
    output: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def run(*words: object, program: tuple[str, ...] = COMMAND) -> Ran:
    with tempfile.TemporaryFile() as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen([*program, *map(str, words)], stdout=output)
        while True:
            try:
                status = process.wait(0.05)
                break
            except (psutil.TimeoutExpired, subprocess.TimeoutExpired):
                with contextlib.suppress(psutil.Error):
                    peak = max(
                        peak, *(each.memory_info().rss for each in (process, *process.children()))
                    )
        took = time.perf_counter() - began
        if status:
            raise RuntimeError(f"{words} failed")
        output.seek(0)
        return Ran(took, peak / 1e6, output.read())


@contextlib.contextmanager
def empty_cache() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WEATHERGAGE_CACHE"] = folder
        yield folder


def show(what: str, value: float, least: float | None = None, most: float | None = None) -> None:
    bounds = [
        f"{word} {bound:g}"
        for word, bound in (("at least", least), ("at most", most))
        if bound is not None
    ]
    met = (least is None or value >= least) and (most is None or value <= most)
    verdict = f"{', '.join(bounds)}: {'met' if met else 'MISSED'}" if bounds else ""
    print(f"  {what:<74} {value:>9.4g}  {verdict}", flush=True)
