"""The progress bar, on a terminal or in a notebook."""

import contextlib
import html
import math
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from sim.core.progress import Progress, Status

FIRST_SECONDS = 0.5  # a command that is over by then shows no bar, and loads none
EVERY_SECONDS = 0.2
_SURE_FROM = 0.03  # the share done, before which the time left would be a wild guess
Draw = Callable[[float, str], None]  # a share, and the words beside it


class Captions:
    """The words beside the bar. Only the last step of a command has a time left."""

    def __init__(self, began: float) -> None:
        self.began = began
        self.seen: deque[tuple[float, float]] = deque()  # when, and the share then done

    def of(self, status: Status, now: float) -> str:
        share, so_far = min(math.floor(100 * status.done), 99), _clock(now - self.began)
        if not status.last:
            return f"{status.step} ({share}% of this step), {so_far} so far"
        pace = self._pace(status, now)
        if status.done < _SURE_FROM or pace <= 0:
            return f"{status.step}: {share}%, {so_far} so far"
        left = max(math.ceil((1 - status.done) / pace), 1)
        return f"{status.step}: {share}%, about {_clock(left)} left"

    def _pace(self, status: Status, now: float) -> float:
        """Over the last third of the step: workers speed it up, and long battles slow its end.

        It is at least half the mean pace, or a pause, as when workers start, would read as hours.
        """
        seen, spent = self.seen, now - status.began
        while len(seen) > 1 and seen[1][0] <= now - spent / 3:
            seen.popleft()
        then, done = seen[0] if seen else (status.began, 0.0)
        seen.append((now, status.done))
        if now <= then:
            return 0.0
        return max((status.done - done) / (now - then), status.done / spent / 2)


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


@contextlib.contextmanager
def _on_a_terminal() -> Iterator[Draw]:
    from rich.console import Console
    from rich.progress import BarColumn, TextColumn
    from rich.progress import Progress as Bar

    columns = BarColumn(20), TextColumn("{task.description}", markup=False)
    options = {"redirect_stdout": False, "redirect_stderr": False, "auto_refresh": False}
    with Bar(*columns, console=Console(stderr=True), transient=True, **options) as bar:  # type: ignore[arg-type]
        task = bar.add_task("", total=1)
        yield lambda done, words: bar.update(task, completed=done, description=words, refresh=True)


@contextlib.contextmanager
def _in_a_notebook() -> Iterator[Draw]:
    """Plain HTML, which unlike a widget works in every front end."""
    handle = sys.modules["IPython"].display.DisplayHandle()
    handle.display({}, raw=True)

    def draw(done: float, words: str) -> None:
        bar = f'<progress value="{done:.3f}"></progress> {html.escape(words)}'
        handle.update({"text/html": bar, "text/plain": words}, raw=True)

    try:
        yield draw
    finally:
        handle.update({}, raw=True)


def _display() -> Callable[[], AbstractContextManager[Draw]] | None:
    if "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
        return _in_a_notebook
    return _on_a_terminal if sys.stderr and sys.stderr.isatty() else None


@contextlib.contextmanager
def progress_bar() -> Iterator[Progress]:
    """A thread draws the latest status, so the clock moves even while the work says nothing."""
    if (display := _display()) is None:
        yield Progress()
        return
    began, over = time.monotonic(), threading.Event()
    latest = Status("Setting up", 0.0, began, False)

    def keep(status: Status) -> None:
        nonlocal latest
        latest = status

    def show() -> None:
        if over.wait(FIRST_SECONDS):
            return
        captions = Captions(began)
        with display() as draw:
            while not over.is_set():
                draw(min(latest.done, 0.99), captions.of(latest, time.monotonic()))
                over.wait(EVERY_SECONDS)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield Progress(keep)
    finally:
        over.set()
        thread.join()
