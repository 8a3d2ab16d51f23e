"""Faults that simulators are known for."""

import contextlib
import json
import os
import signal
import subprocess
import time
from concurrent.futures import BrokenExecutor

import joblib
import psutil
import pytest

import weathergage as wg
from analysis.present.blocks import percent
from analysis.stats.estimates import wilson
from sim.run import pool
from tests.helpers import COMMAND, SIGMAS, cli, standard_error

CASES = {
    "duel": ("sloop:raker", "frigate:brawler", "fate"),
    "fleet": ("2xsloop:brawler", "frigate:berserker", "fate"),
    "tempo": ("sloop:gunner", "frigate:boarder", "tempo"),
}
each_case = pytest.mark.parametrize(("a", "b", "system"), CASES.values(), ids=CASES)


def battle(a, b, **options):
    return wg.battle(a, b, **options).to_dict()


@each_case
def test_the_json_is_the_same_at_any_jobs_and_chunk_size(a, b, system, request):
    alone = battle(a, b, system=system, battles=10_001, jobs=1)
    request.getfixturevalue("eager_workers")
    assert [battle(a, b, system=system, battles=10_001, jobs=jobs) for jobs in (1, 2, 3)] == [
        alone
    ] * 3


def test_workers_are_used_and_never_share_dice(eager_workers, monkeypatch):
    seen, play = [], pool.Pool.play
    monkeypatch.setattr(
        pool.Pool,
        "play",
        lambda *given: (seen.append(each) or each for each in play(*given)),
    )
    battle("sloop:raker", "frigate:brawler", battles=6000, jobs=2)
    lengths = [tuple(tallies[0][0]["rounds"]) for _, tallies in seen]
    assert len(set(lengths)) == len(lengths) >= 4


def test_a_small_run_starts_no_workers(monkeypatch):
    monkeypatch.setattr(pool, "pool_of", None)
    assert battle("sloop:raker", "frigate:brawler", battles=5000, jobs=8)["battles"] == 5000


@pytest.mark.parametrize(
    ("side", "system"),
    [("frigate:brawler", "fate"), ("sloop", "fate"), ("frigate:rammer", "tempo")],
)
def test_a_mirror_match_is_even(side, system):
    score = battle(side, side, system=system, battles=20_000)["score"]
    assert abs(score["value"] - 0.5) < SIGMAS * standard_error(score)


@each_case
def test_swapping_the_sides_mirrors_every_metric(a, b, system):
    one, other = (
        battle(a, b, system=system, battles=20_000),
        battle(b, a, system=system, battles=20_000, seed=1),
    )
    pairs = [
        (f"{section}.{name}", mine, other["metrics"][swapped][section][name])
        for side, swapped in ("ab", "ba")
        for section, found in one["metrics"][side].items()
        if section != "ships"
        for name, mine in found.items()
        if mine["total"] > 50
    ]
    assert len(pairs) > 30
    for key, mine, theirs in pairs:
        assert (
            abs(mine["value"] - theirs["value"])
            <= SIGMAS * (standard_error(mine) ** 2 + standard_error(theirs) ** 2) ** 0.5
        ), key


def test_two_passive_ships_draw_and_neither_is_lost():
    result = battle(
        "sloop:idle", "galleon:idle", strategies={"idle": {"action": "hold"}}, battles=10
    )
    assert (result["counts"]["stalemate"], result["score"]["value"], result["rounds"]["mean"]) == (
        10,
        0.5,
        30,
    )
    assert result["metrics"]["a"]["outcome"]["lost"]["value"] == 0


def test_one_run_leaks_nothing_into_the_next():
    before = battle("sloop", "frigate", battles=500)
    battle(
        "sloop",
        "frigate",
        battles=700,
        rules={"sloop.shoot": 9, "stress": "condensed", "a.marked_boxes": 1},
    )
    before["rules"].clear()
    assert battle("sloop", "frigate", battles=500) | {"rules": {}} == before


@each_case
def test_one_battle_gives_no_nan(a, b, system):
    def refuse(constant):
        raise AssertionError(constant)

    assert (
        json.loads(
            cli("battle", a, b, "--system", system, "-n", 1, "--json").stdout, parse_constant=refuse
        )["rounds"]["low"]
        is None
    )
    assert "nan" not in cli("battle", a, b, "--system", system, "-n", 1).stdout.split()


def test_no_wins_in_77():
    assert battle("frigate:berserker", "galleon:raker", battles=77)["rates"]["a"] == wilson(0, 77)
    assert (wilson(0, 77)["low"], round(wilson(0, 77)["high"], 5)) == (0, 0.04752)


@pytest.mark.parametrize(
    ("rate", "text"),
    [(2e-4, "0.020%"), (1e-8, "0.0000010%"), (0.99972, "99.972%"), (0, "0%"), (0.6031, "60.3%")],
)
def test_a_rare_win_never_prints_as_nothing(rate, text):
    assert percent(rate) == text


@pytest.mark.parametrize(("name", "battles"), [("duel", 200), ("fleet", 30), ("tempo", 30)])
def test_replays_add_up_to_the_run(name, battles):
    a, b, system = CASES[name]
    replays = [wg.replay(a, b, system=system, battle=k).to_dict() for k in range(battles)]
    result = battle(a, b, system=system, battles=battles)
    assert {
        key: sum(each["outcome"] == key for each in replays) for key in result["counts"]
    } == result["counts"]
    assert sum(each["rounds"] for each in replays) / battles == pytest.approx(
        result["rounds"]["mean"]
    )


def test_the_ledger_of_invokes_balances():
    result = battle(
        "frigate:random", "galleon", battles=3000, rules={"a.start_invokes": 5, "a.fate_points": 2}
    )
    for side in result["metrics"].values():
        earned, spent, lost, left = (
            side["invokes"][key]["total"] for key in ("earned", "spent", "lost", "left")
        )
        assert earned == spent + lost + left
        assert min(spent, lost, left) > 0


def test_the_worth_of_acting_first_matches_the_solver():
    worth = battle("sloop:raker", "frigate:brawler")["first_move"]["worth"]
    a, b = (
        wg.solve("sloop:raker", "frigate:brawler", rules={"first": key}).to_dict()["score"]["value"]
        for key in "ab"
    )
    assert abs(worth["value"] - (a - b)) < SIGMAS * standard_error(worth)


def test_the_verdict_comes_first_and_names_the_default():
    text = " ".join(cli("battle", "sloop", "galleon:berserker", "-n", 500).stdout.split())
    assert "is taken out in" in text[:400]
    assert "Side a plays the default strategy, captain" in text
    assert "stand-ins" in cli("battle", "sloop", "frigate", "--system", "tempo", "-n", 50).stdout


@pytest.fixture
def with_workers():
    """Starts a command, and returns it once its two workers are there."""
    started = []

    def start(*words):
        process = subprocess.Popen(
            [*COMMAND, *words, "--jobs", "2"],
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
                children = psutil.Process(process.pid).children()
                workers = [each for each in children if "LokyProcess" in " ".join(each.cmdline())]
                if len(workers) == 2:
                    return process, workers
            time.sleep(0.05)
        raise AssertionError(process.communicate())

    yield start
    for process in started:
        process.kill()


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


def test_a_worker_that_dies_costs_a_retry(with_workers):
    process, workers = with_workers("battle", "sloop", "frigate", "-n", "4000000", "--json")
    workers[0].kill()
    assert json.loads(process.communicate(timeout=200)[0]) == battle(
        "sloop", "frigate", battles=4_000_000
    )


def test_workers_that_keep_dying_are_a_clear_error(eager_workers, monkeypatch):
    def dead(*given, **options):
        raise BrokenExecutor

    monkeypatch.setattr(joblib, "Parallel", dead)
    result = cli("battle", "sloop", "frigate", "-n", 5000, "--jobs", 2)
    assert (result.exit_code, result.stdout, "workers died" in result.stderr) == (1, "", True)
