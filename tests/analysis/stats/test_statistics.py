"""The intervals, against exact answers. `make bench ONLY=coverage` does the same at full size."""

import numpy as np
import pytest
from scipy.special import ndtri, stdtrit
from scipy.stats import binom

import weathergage as wg
from analysis.stats import estimates
from analysis.stats.games import equilibrium, solve_game
from benchmarks import coverage

pytestmark = pytest.mark.usefixtures("captains")

SCORE = (1, 0, 0.5, 0.5)


@pytest.mark.parametrize("expected", [0.1, 0.17, 0.5, 1, 2, 5, 25, 500])
def test_the_score_interval_covers_however_rare_the_wins(expected):
    battles, rate = 2000, expected / 2000
    held = [
        wins
        for wins in range(700)
        if (e := estimates.score((wins, battles - wins, 0, 0), SCORE))["low"] <= rate <= e["high"]
    ]
    assert binom.pmf(held, battles, rate).sum() > 0.94


def test_a_score_has_width_even_when_every_battle_is_a_draw():
    found = estimates.score((0, 0, 0, 100), SCORE)
    assert found["low"] < found["value"] == 0.5 < found["high"]


@pytest.mark.parametrize("share", [True, False])
def test_ratios_allow_for_events_that_cluster_in_battles(share):
    rng, held = np.random.default_rng(0), 0
    for _ in range(1000):
        tries = rng.poisson(6, 300)
        hits = rng.binomial(tries, rng.choice([0.05, 0.75], 300))
        found = estimates.ratio(
            *([int(x.sum()), int(x @ x)] for x in (hits, tries)), int(hits @ tries), 300, share
        )
        held += found["low"] <= 0.4 <= found["high"]
    assert 930 <= held <= 970


@pytest.mark.parametrize("case", coverage.CASES)
def test_intervals_hold_the_exact_answer(case):
    found = coverage.of_case(case, runs=1000, battles=500)
    assert 0.93 <= found["score"] <= (0.97 if case == "even" else 1)
    assert min(found["paired"], found["precision"]) >= 0.93


def test_precision_is_reached_at_the_same_battle_with_any_jobs(eager_workers):
    one, two = (
        wg.battle("sloop:raker", "frigate:brawler", precision=0.01, jobs=jobs).to_dict()
        for jobs in (1, 2)
    )
    assert (
        one == two == wg.battle("sloop:raker", "frigate:brawler", battles=one["battles"]).to_dict()
    )
    assert 0.009 < estimates.reach(one["score"]) <= 0.01


def test_rock_paper_scissors():
    value, mix = equilibrium(np.array([[0.5, 0, 1], [1, 0.5, 0], [0, 1, 0.5]]))
    assert [value, *mix] == pytest.approx([0.5, 1 / 3, 1 / 3, 1 / 3])


@pytest.mark.parametrize("steps", [2, 10, 10_000])
def test_no_reply_beats_an_equilibrium_even_among_ties(steps):
    dice = np.random.default_rng(steps)
    for _ in range(300):
        payoff = dice.integers(steps + 1, size=dice.integers(1, 13, size=2)) / steps
        (value, mine), (_, theirs) = equilibrium(payoff), equilibrium(-payoff.T)
        assert [mine.sum(), theirs.sum()] == pytest.approx([1, 1]) and min(*mine, *theirs) >= 0
        assert [(mine @ payoff).min(), (payoff @ theirs).max()] == pytest.approx(
            [value] * 2, abs=1e-5
        )


@pytest.mark.parametrize(("error", "never"), [(0.01, ["weak"]), (0.1, [])])
def test_a_strategy_is_ruled_out_only_beyond_the_error(error, never):
    cells = [
        [
            {"score": estimates.estimate(v, v - error, v + error), "stalemate": {"value": 0}}
            for v in row
        ]
        for row in ([0.9, 0.1], [0.1, 0.9], [0.4, 0.4])
    ]
    game = solve_game(["left", "right", "weak"], ["x", "y"], cells)
    assert (game["never"]["a"], game["mix"]["a"]) == (
        never,
        pytest.approx({"left": 0.5, "right": 0.5}),
    )
    assert game["score"] == pytest.approx(estimates.estimate(0.5, 0.5 - error, 0.5 + error))


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 7, 30])
@pytest.mark.parametrize("level", [0.975, 0.9999])
def test_students_t_is_scipys(freedom, level):
    assert estimates.student_t(freedom, ndtri(level)) == pytest.approx(
        stdtrit(freedom, level), rel=1e-4
    )
