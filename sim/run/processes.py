"""Worker processes on this machine, through joblib."""

import contextlib
import multiprocessing
import os
import signal
import struct
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor, CancelledError
from pathlib import Path

import joblib
from joblib.externals.loky import get_reusable_executor

from sim.core.progress import at_intervals
from sim.run.cache import build
from sim.run.pool import Pool, Watch, Wave, WorkersLost
from sim.run.worker import Bundle, Played, pack, play_elsewhere

_SLOT = struct.Struct("f")
_POLL_SECONDS = 0.2


class Processes(Pool):
    def __init__(self, jobs: int) -> None:
        self.jobs = jobs

    def close(self) -> None:
        """joblib keeps its workers for the next command. A child process would wait on them to exit."""
        if multiprocessing.parent_process():
            get_reusable_executor(reuse=True).shutdown()

    def wave(self, tasks: Mapping[int, Bundle], watch: Watch) -> Wave:
        with warnings.catch_warnings(), _board(max(tasks) + 1, watch) as board:
            warnings.filterwarnings("ignore", module="joblib")  # of tasks cancelled by Ctrl-C
            calls = (
                joblib.delayed(_play)(n, pack(task), build(), board) for n, task in tasks.items()
            )
            try:
                with _deaf_to_interrupts():
                    results = joblib.Parallel(
                        n_jobs=self.jobs,
                        backend="loky",
                        initializer=_watch_parent,
                        initargs=(os.getpid(),),
                        return_as="generator_unordered",
                        batch_size=1,
                    )(calls)
                with contextlib.closing(results):
                    yield from results
            except (BrokenExecutor, CancelledError) as error:
                raise WorkersLost(type(error).__name__) from None


def _play(number: int, packed: bytes, expected: str, board: str) -> tuple[int, Played | Exception]:
    def report(done: float) -> None:
        with contextlib.suppress(OSError), open(board, "r+b") as file:
            file.seek(number * _SLOT.size)
            file.write(_SLOT.pack(done))

    return number, play_elsewhere(packed, expected, at_intervals(report, _POLL_SECONDS))


@contextlib.contextmanager
def _board(slots: int, watch: Watch) -> Iterator[str]:
    """A file in which workers say how far their tasks have come. Without one, they just play."""
    try:
        handle, name = tempfile.mkstemp(prefix="weathergage-")
        with os.fdopen(handle, "wb") as file:
            file.write(bytes(slots * _SLOT.size))
    except OSError:
        yield ""
        return
    over = threading.Event()

    def poll() -> None:
        while not over.wait(_POLL_SECONDS):
            with contextlib.suppress(OSError):
                for number, (done,) in enumerate(_SLOT.iter_unpack(Path(name).read_bytes())):
                    if 0 < done <= 1:
                        watch(number, done)

    poller = threading.Thread(target=poll, daemon=True)
    poller.start()
    try:
        yield name
    finally:
        over.set()
        poller.join()
        with contextlib.suppress(OSError):
            os.unlink(name)


@contextlib.contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Workers started here inherit it, so Ctrl-C reaches only the parent, which stops them."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    for tracker in (resource_tracker, loky_tracker):  # starting one unblocks the signal
        tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _watch_parent(parent: int) -> None:
    """In each worker: leave when the parent is killed, rather than linger."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
