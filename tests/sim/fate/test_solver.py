import itertools
import math
import re
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weathergage as wg
from sim.battle.sides import Actor
from sim.core.dice import FUDGE_WAYS, Dice
from sim.core.driver import counters_for
from sim.fate.solver import game, kernel
from sim.run.play import play
from sim.scenario.matchup import GOALS as WORTHS
from sim.system import Resources, system_named
from tests import arbitrary
from tests.helpers import ROOT, SIGMAS, error_of, matchup

FATE = system_named("fate")
SOLVER, OPTIMAL = FATE.solving.solver(2), FATE.strategies["optimal"]
SHORT = {"max_rounds": 6}


def score(a, b, **options):
    return wg.solve(a, b, **options).to_dict()["score"]["value"]


class EveryRoll:
    ROLLS = np.array(list(itertools.product(range(-4, 5), repeat=3)), np.int8)
    ODDS = np.array(FUDGE_WAYS)[ROLLS + 4].prod(axis=1) / 81**3

    def __init__(self, states):
        self.rolls = np.tile(self.ROLLS, (states, 1)).T.copy()

    def turn(self, *whose):
        return self

    def fudge_pair(self):
        return self.rolls[0], self.rolls[1]

    def fudge_third(self):
        return self.rolls[2]


@pytest.mark.parametrize("rounds", [1, 2])
def test_a_short_duel_matches_brute_force(rounds):
    """The sampler's own turn, played with all 729 rolls from every state that comes up."""
    case = matchup(
        "sloop:berserker",
        "frigate:brawler",
        {"max_rounds": rounds, "start_range": "close", "a.start_invokes": 1},
    )
    engine, policies = FATE.engine([case], False, None), FATE.policies(case, Resources())
    state, odds, rates = engine.start(Dice.of(0, 0, 1)), np.ones(1), np.zeros(4)
    for number in range(2 * rounds):
        state, dice = state.take(np.arange(len(odds)).repeat(729)), EveryRoll(len(odds))
        odds, going = np.outer(odds, EveryRoll.ODDS).ravel(), state.progress.going
        side = number % 2
        actor = Actor(state.sides[side], side, 1, side, 1, going, dice)
        engine.turn(state, actor, policies, counters_for(engine, state, on=False))
        a, b = (np.broadcast_to(each.ship.hull == 0, len(odds)) for each in state.sides)
        rates[:3] += [odds[lanes].sum() for lanes in (b & ~a, a & ~b, a & b)]
        ships = [each.ship for each in state.sides]
        lanes = [each for s in ships for each in (s.hull, s.bank, s.upper_hand)]
        rows = np.flatnonzero(state.progress.going)
        states = np.stack(np.broadcast_arrays(*lanes, odds)[:-1], axis=1)[rows]
        _, firsts, inverse = np.unique(states, axis=0, return_index=True, return_inverse=True)
        state, odds = state.take(rows[firsts]), np.bincount(inverse, odds[rows])
    assert SOLVER.solve(case).rates == pytest.approx([*rates[:3], odds.sum()], abs=1e-12)


SOLVED, GOALS = st.sampled_from(["", "a", "b", "ab"]), st.sampled_from(["score", "sink", "survive"])


@settings(max_examples=40)
@given(arbitrary.fate(small=True) | arbitrary.fate(small=True, scene=True), SOLVED, GOALS)
def test_the_sampler_and_the_solver_agree(case, solved, goal):
    agree(case, solved, goal)


@settings(max_examples=15)
@given(
    st.booleans().flatmap(lambda scene: arbitrary.fate(small=True, scene=scene, house=True)),
    SOLVED,
    GOALS,
)
def test_they_agree_under_house_rules(case, solved, goal):
    agree(case, solved, goal)


@settings(max_examples=16)
@given(
    st.sampled_from([{}, {"scene": True}, {"house": True}, {"house": True, "scene": True}]).flatmap(
        lambda kind: arbitrary.fate(small=True, rounds=(1, 3), crewed=True, **kind)
    ),
    SOLVED,
    GOALS,
)
def test_they_agree_with_characters_and_rerolls(case, solved, goal):
    agree(case, solved, goal)


def agree(case, solved, goal):
    case, battles = replace(case.matchup, goal=goal), 20_000
    case = case.with_strategies(
        *(
            OPTIMAL if key in solved else side.strategy
            for key, side in zip("ab", case.sides, strict=True)
        )
    )
    exact, played = SOLVER.solve(case), play([case], 0, 0, battles)
    assert sum(exact.rates) == pytest.approx(1, abs=1e-12)
    if solved:  # working backwards gives what working forwards does
        score = np.dot(exact.rates, WORTHS[goal])
        assert SOLVER.value(case) == pytest.approx(score, abs=1e-9)
    for code, rate in enumerate(exact.rates):
        assert np.mean(played.outcome == code) == pytest.approx(rate, abs=error_of(rate, battles))
    for code, rate in enumerate(np.minimum(exact.odds.sum(axis=(0, 2)), 1)):
        assert np.mean(played.ending == code) == pytest.approx(rate, abs=error_of(rate, battles))
    assert played.rounds.mean() == pytest.approx(
        exact.rounds, abs=SIGMAS * played.rounds.std() / math.sqrt(battles) + 20 / battles
    )


def test_a_mirror_with_a_random_start_is_even():
    for strategy in ("optimal", "brawler"):
        assert score(
            f"sloop:{strategy}", f"sloop:{strategy}", rules=SHORT | {"first": "random"}
        ) == pytest.approx(0.5, abs=1e-10)


def test_optimal_never_does_worse_than_a_script():
    best = score("sloop:optimal", "frigate:skirmisher", rules=SHORT)
    worst = score("frigate:skirmisher", "sloop:optimal", rules=SHORT)
    assert best == pytest.approx(1 - worst, abs=1e-10)
    assert all(
        score(f"sloop:{name}", "frigate:skirmisher", rules=SHORT) < best
        for name in FATE.strategies
        if name != "optimal"
    )


def test_each_goal_gets_the_most_of_what_it_asks_for():
    found = {
        goal: wg.solve("sloop:optimal", "frigate:raker", goal=goal, rules=SHORT).to_dict()
        for goal in ("sink", "survive")
    }
    wins, stalemates = (
        {goal: each["rates"][key]["value"] for goal, each in found.items()}
        for key in ("a", "stalemate")
    )
    assert found["sink"]["score"]["value"] == wins["sink"] > wins["survive"]
    assert found["survive"]["score"]["value"] == pytest.approx(
        wins["survive"] + stalemates["survive"]
    )
    assert found["survive"]["score"]["value"] > wins["sink"] + stalemates["sink"]


def test_when_nothing_matters_optimal_fights_and_never_concedes():
    hopeless = {
        "max_rounds": 3,
        "a.shoot": -10,
        "a.pilot": -10,
        "a.physique": -10,
        "start_range": "close",
    }
    actions = wg.battle(
        "sloop:optimal", "galleon:raker", goal="sink", rules=hopeless, battles=200
    ).to_dict()["metrics"]["a"]["actions"]
    assert actions["broadside"]["value"] == 1


@pytest.mark.filterwarnings("ignore:-n changed nothing")
def test_the_cache_saves_the_work_and_its_damage_costs_only_time(cache, monkeypatch):
    def ask():
        game.game_of.cache_clear()
        return [
            call("sloop:optimal", "sloop:raker", rules=SHORT, battles=300).to_dict()
            for call in (wg.solve, wg.battle)
        ]

    first = ask()
    with monkeypatch.context() as patch:
        patch.setattr(game.Game, "induce", None)
        assert ask() == first
    game.game_of.cache_clear()
    for path in cache.rglob("*.wg"):
        data = path.read_bytes()
        path.write_bytes(data[: len(data) // 2] + bytes(len(data) - len(data) // 2))
    assert ask() == first
    monkeypatch.setenv("WEATHERGAGE_CACHE", str(path / "not a folder"))
    assert ask() == first


def test_advice():
    advice = wg.advise("frigate:berserker", "sloop:raker", rules={"max_rounds": 4})
    found = advice.to_dict()
    perfect = found["verdicts"]["perfect"]["score"]["value"]
    assert (
        found["verdicts"]["b_replies"]["score"]["value"]
        < perfect
        < found["verdicts"]["a_replies"]["score"]["value"]
    )
    berserker = next(row for row in found["scripts"] if row["strategy"] == "berserker")
    assert berserker["gives_away"] == pytest.approx(
        perfect - score("frigate:berserker", "sloop:optimal", rules={"max_rounds": 4})
    )
    assert all(row["score_without"] <= perfect + 1e-9 for row in found["actions"])
    assert next(row for row in found["actions"] if row["action"] == "rake")["worth"] > 0
    assert "What the frigate should usually do" in str(advice)


@pytest.mark.parametrize(
    ("a", "options", "words"),
    [
        ("2xsloop", {}, "3 ships, and the limit is 2"),
        ("sloop", {"system": "tempo"}, "weathergage battle sloop galleon --system tempo"),
        (
            "galleon",
            {"rules": {"galleon.boxes": 10}},
            r"[\d,]+ states, and the limit is 8,000,000. Sample it instead: weathergage battle",
        ),
        ("galleon:optimal", {"rules": {"max_rounds": 1000}}, "over all its turns"),
    ],
)
def test_what_cannot_be_solved_is_refused(a, options, words):
    with pytest.raises(wg.InputError, match=words):
        wg.solve(a, "galleon", **options)


def test_compiled_code_takes_no_constant_from_another_file():
    """numba's cache would keep the old value after an edit there, and give wrong odds."""
    compiled = [path for path in ROOT.glob("sim/**/*.py") if "import numba" in path.read_text()]
    assert compiled
    for path in compiled:
        assert not re.findall(r"(?m)^\s*(?:from|import) (?:sim\b|\.).*", path.read_text())


SMALLEST = {"max_rounds": 1, "max_invokes": 1}
FORKED = """
import multiprocessing
import weathergage as wg
from sim.run import machine, runner

machine.WORTH_WORKERS, runner.chunk_of = 0, lambda run: 500

def work(rounds):
    wg.solve("sloop:optimal", "sloop", set=f"max_rounds={rounds}", jobs=2)
    wg.battle("sloop:raker", "sloop:brawler", battles=2000, jobs=2)

work(1)
child = multiprocessing.get_context("fork").Process(target=work, args=[2])
child.start()
child.join(60)
print(child.exitcode)
child.kill()
"""


@pytest.mark.end_to_end
def test_a_forked_child_can_solve_and_use_workers(cache):
    ran = subprocess.run([sys.executable, "-c", FORKED], capture_output=True, text=True, check=True)
    assert ran.stdout == "0\n"


@pytest.mark.parametrize("ask", [wg.solve, wg.advise, wg.battle, wg.replay])
@pytest.mark.filterwarnings("ignore:-n changed nothing")
def test_the_solver_keeps_to_its_jobs(ask, tmp_path, monkeypatch):
    backward, found = kernel.backward, {}
    for jobs in (1, 2):
        threads = set()
        monkeypatch.setenv("WEATHERGAGE_CACHE", str(tmp_path / str(jobs)))
        monkeypatch.setattr(
            kernel,
            "backward",
            lambda *given, seen=threads: (
                seen.add(threading.current_thread().name) or backward(*given)
            ),
        )
        game.game_of.cache_clear()
        found[jobs] = ask("sloop:optimal", "sloop:raker", set=SMALLEST, battles=100, jobs=jobs)
        # A pool numbers its threads from 0.
        numbers = {name.rpartition("_")[2] for name in threads}
        assert (
            numbers == {threading.current_thread().name}
            if jobs == 1
            else set() < numbers <= {"0", "1"}
        )
    assert found[1] == found[2]
