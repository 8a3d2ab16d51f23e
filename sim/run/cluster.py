"""Workers on a dask.distributed cluster.

Only plain data and the names of functions are sent, never code, so the workers' Python may differ.
joblib's dask backend would play a cluster of one thread on this machine, and hears nothing from a
task until it ends.
"""

import contextlib
import logging
import pkgutil
import queue
import secrets
import warnings
from collections.abc import Mapping
from concurrent.futures import CancelledError
from typing import Any

from sim.core.progress import at_intervals
from sim.errors import InputError, RunError, show
from sim.run.cache import build
from sim.run.pool import Pool, Watch, Wave, WorkersLost
from sim.run.tasks import Done, Task, do_elsewhere, mismatch, pack

CONNECT_SECONDS = 10
SILENCE_SECONDS = 120  # dask waits for ever, once a cluster has no workers left
_REPORT_SECONDS = 1
_TASKS_A_THREAD = 3  # sent ahead, so that a long run never floods the scheduler


class Cluster(Pool):
    def __init__(self, address: str) -> None:
        self.client = _connect(address)

    def close(self) -> None:
        self.client.close()

    def wave(self, tasks: Mapping[int, Task], watch: Watch) -> Wave:
        from distributed import KilledWorker

        client, topic = self.client, f"weathergage-{secrets.token_hex(8)}"
        news: queue.SimpleQueue[int | None] = (
            queue.SimpleQueue()
        )  # a finished task, or a sign of life
        unsent, sent = list(tasks.items())[::-1], dict[int, Any]()

        def heard(event: tuple[float, tuple[int, float]]) -> None:
            watch(*event[1])
            news.put(None)

        try:
            client.subscribe_topic(topic, heard)
            while unsent or sent:
                room = _TASKS_A_THREAD * max(sum(client.nthreads().values()), 1)
                while unsent and len(sent) < room:
                    number, task = unsent.pop()
                    sent[number] = client.submit(
                        _play, number, pack(task), build(), topic, pure=False
                    )
                    sent[number].add_done_callback(lambda _, number=number: news.put(number))
                if (done := news.get(timeout=SILENCE_SECONDS)) is not None:
                    yield done, sent.pop(done).result(timeout=SILENCE_SECONDS)
        except (queue.Empty, KilledWorker, CancelledError, OSError) as error:
            raise WorkersLost(
                "silence" if isinstance(error, queue.Empty) else type(error).__name__
            ) from None
        finally:
            with contextlib.suppress(Exception):  # the scheduler may be gone
                client.cancel(list(sent.values()))
                client.unsubscribe_topic(topic)


def _play(number: int, packed: bytes, expected: str, topic: str) -> Done | Exception:
    from distributed import get_worker

    worker = get_worker()
    return do_elsewhere(
        packed,
        expected,
        at_intervals(lambda done: worker.log_event(topic, (number, done)), _REPORT_SECONDS),
    )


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
