"""Workers, through joblib: processes on this machine, or a dask.distributed cluster."""

import contextlib
import logging
import os
import signal
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor, CancelledError
from multiprocessing import TimeoutError as SilentWorkers
from typing import Any

from sim.errors import InputError, RunError, show
from sim.run.cache import build
from sim.run.tally import Tally
from sim.run.worker import Bundle, mismatch, pack, play_elsewhere

TRIES = 3
CONNECT_SECONDS = 10
SILENCE_SECONDS = 120  # joblib waits for ever on a task that dask has given up


class Pool:
    def __init__(self, jobs: int, scheduler: str | None = None) -> None:
        self.jobs, self.client = jobs, _connect(scheduler) if scheduler is not None else None

    def close(self) -> None:
        if self.client:
            self.client.close()

    def play(self, tasks: Mapping[int, Bundle]) -> Iterator[tuple[int, list[list[Tally]]]]:
        """Each task's tallies, once and in any order. A lost task is played again."""
        waiting, failure = dict(tasks), ""
        for _ in range(TRIES):
            refusal: Exception | None = None
            try:
                for number, result in self._wave(dict(waiting)):
                    if isinstance(result, Exception):
                        refusal = result
                        break
                    if waiting.pop(number, None):
                        yield number, result
            except self._losses() as error:
                failure = type(error).__name__
            if refusal:
                raise refusal
            if not waiting:
                return
        raise RunError(
            f"workers died or fell silent in {TRIES} tries at the same battles ({failure}), so "
            "there is no result. They may be short of memory: try --jobs 1."
        )

    def _losses(self) -> tuple[type[BaseException], ...]:
        losses: tuple[type[BaseException], ...] = (
            BrokenExecutor,
            SilentWorkers,
            TimeoutError,
            CancelledError,
        )
        if not self.client:
            return losses
        from distributed import KilledWorker

        return (*losses, KilledWorker, OSError)

    def _wave(self, tasks: Mapping[int, Bundle]) -> Iterator[Any]:
        import joblib

        calls = (
            joblib.delayed(play_elsewhere)(n, pack(task), build()) for n, task in tasks.items()
        )
        options: dict[str, Any] = {"return_as": "generator_unordered", "batch_size": 1}
        with warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", module="joblib"
            )  # it warns of tasks cancelled by Ctrl-C
            if self.client:
                with joblib.parallel_config(backend="dask", client=self.client):
                    results = joblib.Parallel(n_jobs=-1, timeout=SILENCE_SECONDS, **options)(calls)
                    with contextlib.closing(results):
                        yield from results
                return
            with _deaf_to_interrupts():
                results = joblib.Parallel(
                    n_jobs=self.jobs,
                    backend="loky",
                    initializer=_watch,
                    initargs=(os.getpid(),),
                    **options,
                )(calls)
            with contextlib.closing(results):
                yield from results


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


def _watch(parent: int) -> None:
    """In each worker: leave when the parent is killed, rather than linger."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise InputError(
            '--scheduler needs the cluster extra. In the project\'s folder, run: pip install ".[cluster]"'
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    if not isinstance(address, str) or not address.strip():
        raise InputError(f"scheduler cannot be {show(address)}. Allowed: tcp://HOST:PORT.")
    dask: Any = distributed
    try:
        client = dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError, AssertionError):
        raise InputError(
            f"scheduler cannot be {show(address)}. Allowed: tcp://HOST:PORT."
        ) from None
    except OSError:
        raise RunError(
            f"no dask scheduler answered at {address} within {CONNECT_SECONDS} seconds. "
            "Check the address, and that `dask scheduler` is running."
        ) from None
    try:
        _check_workers(client, address)
    except BaseException:
        client.close()
        raise
    return client


def _check_workers(client: Any, address: str) -> None:
    def installed() -> str:  # nested, so that it travels whole to a worker that lacks our code
        try:
            from sim.run.cache import build
        except ImportError:
            return "missing"
        return build()

    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except TimeoutError:
        raise RunError(
            f"the scheduler at {address} has no workers. Start some: dask worker {address}"
        ) from None
    for worker, theirs in client.run(installed, on_error="ignore").items():
        if theirs != build():
            raise RunError(mismatch(f"the worker at {worker}", theirs, build()))
