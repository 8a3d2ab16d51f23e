"""Tasks shared out by joblib: to processes on this machine, or as `parallel_config` says."""

import contextlib
import os
import signal
import tempfile
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor
from multiprocessing import resource_tracker
from typing import Any

import joblib
import numpy as np
from joblib.parallel import LokyBackend, get_active_backend
from numpy.typing import NDArray

from sim.core.progress import check_time, deadline, seconds_left
from sim.errors import RunError
from sim.run.cache import build
from sim.run.tasks import Task, do, mismatch, pack, unpacked
from sim.run.trainer import Training
from sim.run.waves import Finished, Watch, Wave, WorkersLost

_POLL_SECONDS = 0.2
# joblib warns that it dropped tasks after an error, may start no process here, or lacks psutil.
_NO_NEWS = r"\d+ tasks|Loky-backed|Inside a Dask worker|Failed to kill"
_lock = threading.Lock()
_waves: list[object] = []  # those under way, on any thread


def cores(jobs: int | None = None) -> int:
    """As many as were asked for, here or in `parallel_config`; else all that this process may use."""
    asked = jobs or get_active_backend()[1] or -1
    return int(asked if asked > 0 else max(joblib.cpu_count() + 1 + asked, 1))


def can_share(jobs: int | None) -> bool:
    with _quietly():
        return bool(joblib.effective_n_jobs(cores(jobs)) > 1)


def wave(
    tasks: Mapping[int, Task],
    jobs: int | None,
    watch: Watch,
    backend: Any = None,
    timeout: int | None = None,
) -> Wave:
    backend, due = backend or get_active_backend()[0], time.time() + seconds_left()
    is_here = isinstance(backend, LokyBackend) or getattr(backend, "uses_threads", False)
    # Another machine's processor may round in its own way, and so train another expert.
    if isinstance(next(iter(tasks.values())), Training) and not is_here:
        backend, is_here = LokyBackend(nesting_level=0), True
    with _lock:
        _waves.append(tasks)
    try:
        with (
            _board(max(tasks) + 1, watch) as board,
            _parallel(backend, cores(jobs), timeout) as parallel,
        ):
            play = joblib.delayed(_play)
            shared = board if is_here else None
            calls = (
                play(number, pack(task), build(), shared, due) for number, task in tasks.items()
            )
            with _deaf_to_interrupts(isinstance(backend, LokyBackend)):
                finished = parallel(calls)
            yield from finished
    except (BrokenExecutor, OSError) as error:
        raise WorkersLost(type(error).__name__) from None
    finally:
        _waves.pop()


def dismiss(jobs: int | None) -> None:
    """joblib would keep its processes for five minutes, with all the memory that they hold.

    They stay if a command on another thread is using them.
    """
    with _lock, _quietly():
        backend = LokyBackend(nesting_level=0)
        idle = not _waves and not getattr(get_active_backend()[0], "uses_threads", False)
        if idle and backend.effective_n_jobs(cores(jobs)) > 1:
            with _parallel(backend, cores(jobs)):
                backend.abort_everything(ensure_ready=False)


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", _NO_NEWS)
        yield


@contextlib.contextmanager
def _parallel(backend: Any, jobs: int, timeout: int | None = None) -> Iterator[Any]:
    options: dict[str, Any] = {"batch_size": 1, "max_nbytes": None, "timeout": timeout}
    if backend.supports_return_generator:
        options["return_as"] = "generator_unordered"
    if isinstance(backend, LokyBackend):
        options |= {"initializer": _begin, "initargs": (os.getpid(),)}
    with _quietly(), joblib.Parallel(jobs, backend, **options) as parallel:
        yield parallel


def _play(
    number: int, packed: bytes, expected: str, board: NDArray[np.float32] | None, due: float
) -> Finished:
    def report(done: float) -> None:
        check_time()
        if board is not None:
            board[number] = done

    if build() != expected:
        raise RunError(mismatch("a worker", build(), expected))
    with deadline(due - time.time()):
        return number, do(unpacked(packed), report)


@contextlib.contextmanager
def _board(slots: int, watch: Watch) -> Iterator[NDArray[np.float32]]:
    """Where workers say how far their tasks have come. joblib shares a mapped file with them."""
    with tempfile.TemporaryDirectory(prefix="weathergage-", ignore_cleanup_errors=True) as folder:
        board = np.memmap(os.path.join(folder, "board"), np.float32, "w+", shape=slots)
        over = threading.Event()

        def poll() -> None:
            while not over.wait(_POLL_SECONDS):
                for number in np.flatnonzero(board).tolist():
                    watch(number, float(board[number]))

        poller = threading.Thread(target=poll, daemon=True)
        poller.start()
        try:
            yield board
        finally:
            over.set()
            poller.join()


@contextlib.contextmanager
def _deaf_to_interrupts(starts_processes: bool) -> Iterator[None]:
    """Workers started here inherit it, so Ctrl-C reaches only the parent, which stops them."""
    if not (starts_processes and hasattr(signal, "pthread_sigmask")):
        yield
        return
    resource_tracker.ensure_running()  # starting it unblocks the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _begin(parent: int) -> None:
    """In each worker. It leaves when the parent is killed, rather than linger."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
