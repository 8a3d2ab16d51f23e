"""Workers on a dask.distributed cluster, through joblib's backend for it.

Only plain data and the names of functions are sent, never code, so the workers' Python may differ.
"""

import logging
import multiprocessing
import pkgutil
import warnings
from collections.abc import Mapping
from concurrent.futures import CancelledError
from typing import Any

import joblib
from joblib.parallel import get_active_backend

from sim.errors import InputError, RunError, show
from sim.run import parallel
from sim.run.cache import build
from sim.run.tasks import Task, mismatch
from sim.run.waves import Watch, Wave, WorkersLost

CONNECT_SECONDS = 10
SILENCE_SECONDS = 600  # with no task done. dask waits for ever, once a cluster has no workers left


class Cluster:
    def __init__(self, address: str) -> None:
        self.client = _connect(address)

    def close(self) -> None:
        self.client.close()

    def wave(self, tasks: Mapping[int, Task], watch: Watch) -> Wave:
        from distributed import KilledWorker

        with joblib.parallel_config("dask", client=self.client):
            backend = get_active_backend()[0]
        # One more than there are, as joblib would play a cluster of one thread in this process.
        backend.effective_n_jobs = lambda n_jobs: max(sum(self.client.nthreads().values()), 1) + 1
        try:
            yield from parallel.wave(tasks, None, watch, backend, SILENCE_SECONDS)
        except (KilledWorker, CancelledError, multiprocessing.TimeoutError) as error:
            raise WorkersLost(type(error).__name__) from None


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
    # Only dask's own version matters: `_check_workers` sees to ours, and the rest may differ.
    warnings.filterwarnings("ignore", r"(?s)Mismatched versions found(?!.*\| distributed )")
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
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except TimeoutError:
        raise RunError(
            f"the scheduler at {address} has no workers. Start some: dask worker {address}"
        ) from None
    builds = client.run(build, on_error="return")
    for worker, theirs in builds.items():
        if theirs != build():
            # A worker with another release may have no such function, but it has a version.
            asked = client.run(
                pkgutil.resolve_name, "sim:VERSION", workers=[worker], on_error="return"
            )
            known = [each for each in (theirs, *asked.values()) if isinstance(each, str)]
            raise RunError(
                mismatch(f"the worker at {worker}", next(iter(known), "missing"), build())
            )
