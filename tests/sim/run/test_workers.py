"""Worker processes: when they start, what they play, and how they end."""

import contextlib
import itertools
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import psutil
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import weathergage as wg
from sim.core.progress import OutOfTime, deadline
from sim.core.threads import _controller
from sim.errors import InputError, RunError
from sim.learn.policy import NetworkPolicy
from sim.run import machine, parallel, runner, worker
from tests.helpers import COMMAND, cli, matchup

pytestmark = pytest.mark.usefixtures("captains")

SIDES = ("sloop:raker", "frigate:brawler")


def battle(jobs):
    return wg.battle(*SIDES, battles=6000, jobs=jobs).to_dict()


def workers_of(pid):
    children = psutil.Process(pid).children()
    return [each for each in children if "LokyProcess" in " ".join(each.cmdline())]


def test_workers_share_the_battles_but_never_dice_and_then_leave(eager_workers, monkeypatch):
    seen, play, alone = [], runner.with_retries, battle(1)
    monkeypatch.setattr(
        runner, "with_retries", lambda *given: (seen.append(each) or each for each in play(*given))
    )
    monkeypatch.setattr(worker, "play", None)  # so none can be played here
    assert battle(2) == alone
    lengths = [tuple(tallies[0][0]["rounds"]) for _, tallies in seen]
    assert len(set(lengths)) == len(lengths) == 4
    assert not workers_of(os.getpid())


def test_a_task_under_way_is_handed_over_and_counted_once(eager_workers, monkeypatch):
    alone, asked = battle(1), itertools.count()
    monkeypatch.setattr(machine.Machine, "_wants_workers", lambda *given: next(asked) > 2)
    with joblib.parallel_config("threading"):
        assert battle(2) == alone
    assert next(asked) == 4


@pytest.mark.parametrize(
    ("config", "jobs", "threads"),
    [
        ({"backend": "threading", "n_jobs": 3}, None, 3),
        ({"backend": "threading", "n_jobs": 3}, 2, 2),
        ({"n_jobs": 1}, None, 1),
        ({"backend": "sequential"}, 4, 1),
    ],
)
def test_joblibs_own_settings_are_followed(eager_workers, monkeypatch, config, jobs, threads):
    alone, play, seen = battle(1), worker.play, set()
    together = threading.Barrier(threads, timeout=60)

    def watched(*given):
        if threading.get_ident() not in seen:
            seen.add(threading.get_ident())
            together.wait()
        return play(*given)

    monkeypatch.setattr(worker, "play", watched)
    with joblib.parallel_config(**config):
        assert battle(jobs) == alone
    assert len(seen) == threads


@pytest.mark.end_to_end
def test_a_command_that_ends_leaves_the_workers_of_one_on_another_thread(eager_workers):
    sizes = (3000, 150_000)
    with ThreadPoolExecutor(2) as threads:
        found = threads.map(lambda size: wg.battle(*SIDES, battles=size, jobs=2), sizes)
        assert tuple(each.to_dict()["battles"] for each in found) == sizes


def test_a_container_gets_only_its_own_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64), raising=False)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # which joblib treats as it does a cgroup's quota
    assert runner.Runner().jobs == 1


def test_a_time_limit_reaches_the_workers(eager_workers):
    run = worker.Run((matchup(*SIDES),), 0, 0, 6000)
    with deadline(-1), pytest.raises(OutOfTime):
        list(parallel.wave({0: [run], 1: [run]}, 2, lambda *given: None))
    parallel.dismiss(2)


@pytest.mark.parametrize(
    ("jobs", "seconds", "share", "started"),
    [
        (8, 0.01, 0.0, False),  # too early to tell
        (8, 0.2, 0.2, False),
        (8, 10.0, 0.9, False),
        (8, 0.2, 0.05, True),
        (1, 10.0, 0.05, False),
    ],
)
def test_workers_start_only_if_enough_is_left(jobs, seconds, share, started):
    assert machine.Machine(jobs)._wants_workers(seconds, share) == started


def test_a_run_of_one_chunk_starts_no_workers(eager_workers, monkeypatch):
    monkeypatch.setattr(parallel, "wave", None)
    monkeypatch.setattr(runner, "chunk_of", lambda run: 6000)
    assert battle(8)["battles"] == 6000


def test_a_process_that_may_have_no_children_plays_alone(eager_workers, monkeypatch):
    monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    assert battle(2) == battle(1)


def test_a_worker_that_dies_costs_a_retry(eager_workers, monkeypatch, tmp_path):
    mark = tmp_path / "died"

    def die_once(*given):
        if not mark.exists():
            mark.touch()
            os._exit(1)
        from sim.run.parallel import _play

        return _play(*given)

    monkeypatch.setattr(parallel, "_play", die_once)
    monkeypatch.setattr(runner, "chunk_of", lambda run: 500)
    assert battle(2) == battle(1)
    assert mark.exists()


def test_workers_that_keep_dying_are_a_clear_error(eager_workers, monkeypatch):
    monkeypatch.setattr(parallel, "_play", lambda *given: os._exit(1))
    result = cli("battle", *SIDES, "-n", 30_000, "--jobs", 2)
    assert (result.exit_code, result.stdout, "workers died" in result.stderr) == (1, "", True)


def test_a_fault_in_a_worker_is_raised_here(eager_workers, monkeypatch):
    monkeypatch.setattr(parallel, "_play", lambda *given: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        battle(2)


@pytest.fixture
def with_workers():
    """Starts a command, and returns it once its three workers are there."""
    started = []

    def start(*words):
        process = subprocess.Popen(
            [*COMMAND, *words, "--no-expert", "--jobs", "3"],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            # A shell's background jobs ignore Ctrl-C, and would pass that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(process)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                if len(workers := workers_of(process.pid)) == 3:
                    return process, workers
            time.sleep(0.05)
        raise AssertionError(process.communicate())

    yield start
    for process in started:
        process.kill()


@pytest.mark.end_to_end
@pytest.mark.parametrize("wait", [0, 2])
def test_ctrl_c_stops_the_workers_and_leaves_no_file(here, with_workers, wait):
    process, workers = with_workers(
        "battle", "sloop", "galleon", "-n", "500000000", "--out", "result.json"
    )
    time.sleep(wait)
    os.killpg(process.pid, signal.SIGINT)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, out, "Traceback" in err) == (130, "", False), err
    assert not psutil.wait_procs(workers, timeout=20)[1]
    assert not list(here.iterdir())


def test_a_network_plays_on_one_thread_and_leaves_the_users_setting(monkeypatch):
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    _controller.cache_clear()  # as earlier tests may have loaded scipy's own library since
    seen, outputs = [], NetworkPolicy.outputs

    def watched(*arguments):
        seen.append(seen[-1] if len(seen) % 50 else threads())
        return outputs(*arguments)

    monkeypatch.setattr(NetworkPolicy, "outputs", watched)
    with threadpool_limits(2):
        wg.battle("2xsloop:expert", "sloop:raker", set="max_rounds=2", battles=200, jobs=1)
        assert threads() == {2}
    assert seen
    assert [each for each in seen if each != {1}] == []


@pytest.mark.parametrize("error", [InputError, RunError])
def test_an_error_from_a_worker_is_still_one_of_ours(error):
    code = (
        f"import sys, cloudpickle; from sim.errors import {error.__name__} as Error;"
        "sys.stdout.buffer.write(cloudpickle.dumps(Error('why')))"
    )
    sent = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert (type(found := pickle.loads(sent)), found.args) == (error, ("why",))
