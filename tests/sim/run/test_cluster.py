"""A real dask scheduler and workers, on loopback."""

import contextlib
import json
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import time

import pytest
from distributed import Client

import weathergage as wg
from sim.run import cluster as clusters
from tests.helpers import COMMAND, ROOT, cli

pytestmark = [pytest.mark.end_to_end, pytest.mark.usefixtures("captains")]

DASK = [sys.executable, "-m", "dask"]
DUEL = ("sloop:raker", "frigate:brawler")


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture
def cluster(here):
    address = free_address()
    with contextlib.ExitStack() as stack:

        def start(*words, **env):
            options = [
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
                "--host",
                "127.0.0.1",
            ]
            process = subprocess.Popen(
                [*DASK, *words, *options], stderr=subprocess.DEVNULL, env=os.environ | env
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", address.rpartition(":")[2])
        client = stack.enter_context(Client(address, timeout=90, set_as_default=False))
        yield (
            address,
            client,
            lambda **env: start("worker", address, "--nthreads", "1", "--no-nanny", **env),
        )


def test_the_json_is_the_same_even_when_a_worker_is_killed(cluster):
    address, client, start_worker = cluster
    workers = [start_worker(), start_worker()]
    client.wait_for_workers(2, timeout=90)
    assert wg.battle(*DUEL, battles=10_001, scheduler=address) == wg.battle(*DUEL, battles=10_001)

    run = subprocess.Popen(
        [
            *COMMAND,
            "battle",
            *DUEL,
            "-n",
            "4000000",
            "--no-expert",
            "--json",
            "--scheduler",
            address,
        ],
        stdout=subprocess.PIPE,
    )
    while sum(map(bool, client.processing().values())) < 2:
        assert run.poll() is None
        time.sleep(0.05)
    workers[0].kill()
    assert (
        json.loads(run.communicate(timeout=300)[0])
        == wg.battle(*DUEL, battles=4_000_000, jobs=1).to_dict()
    )


def test_a_cluster_of_one_thread_is_used_and_is_sent_no_code(cluster, monkeypatch):
    """Code would travel as bytecode, which a worker with another Python cannot run."""
    address, client, start_worker = cluster
    start_worker()
    client.wait_for_workers(1, timeout=90)
    alone, sent = wg.battle(*DUEL, battles=3000), []

    def by_name_only(method):
        def send(self, function, *arguments, **options):
            sent.append(pickle.dumps((function, arguments)))  # which refuses a nested function
            return method(self, function, *arguments, **options)

        return send

    for name in ("run", "submit"):
        monkeypatch.setattr(Client, name, by_name_only(getattr(Client, name)))
    monkeypatch.setattr("sim.run.worker.play", None)  # so none can be played here
    assert wg.battle(*DUEL, battles=3000, scheduler=address) == alone
    assert len(sent) == 2


def test_an_expert_is_trained_here_and_plays_the_same_battles_there(cluster, monkeypatch):
    address, client, start_worker = cluster
    start_worker(WEATHERGAGE_CACHE="elsewhere")
    client.wait_for_workers(1, timeout=90)
    options = {"expert": True, "battles": 500, "set": {"max_rounds": 4}}
    alone = wg.battle("2xsloop", "frigate", **options)
    monkeypatch.setattr("sim.run.worker.play", None)
    assert wg.battle("2xsloop", "frigate", scheduler=address, **options) == alone


def test_a_cluster_that_falls_silent_is_an_error(cluster, monkeypatch):
    address, client, start_worker = cluster
    worker, connect = start_worker(), clusters._connect
    client.wait_for_workers(1, timeout=90)

    def and_then_stop(address):
        found = connect(address)
        worker.send_signal(signal.SIGSTOP)
        return found

    monkeypatch.setattr(clusters, "SILENCE_SECONDS", 1)
    monkeypatch.setattr(clusters, "_connect", and_then_stop)
    result = cli("battle", *DUEL, "--scheduler", address)
    assert (result.exit_code, "fell silent" in result.stderr) == (1, True)


def test_a_worker_with_another_version(cluster, here):
    address, client, start_worker = cluster
    shutil.copytree(ROOT / "sim", here / "old" / "sim")
    (here / "old" / "sim" / "__init__.py").write_text('VERSION = "0.0.1"')
    start_worker(PYTHONPATH=str(here / "old"))
    client.wait_for_workers(1, timeout=90)
    result = cli("battle", *DUEL, "--scheduler", address)
    assert (result.exit_code, "has weathergage 0.0.1" in result.stderr) == (1, True)


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr("sim.run.cluster.CONNECT_SECONDS", 1)
    result = cli("battle", *DUEL, "--scheduler", free_address())
    assert (result.exit_code, "no dask scheduler answered" in result.stderr) == (1, True)
