"""`tune` under strong play, with a designer's wishes, and when it is cut short."""

import itertools

import numpy as np
import pytest

import weathergage as wg
from analysis.questions.tune import limit, strong
from analysis.questions.tune.constraints import Band, log_chances
from analysis.stats import gaussian_process
from sim.core import progress
from tests.helpers import matchup, refused, said

SMALL = {"max_invokes": 1, "b.shoot": 3, "max_rounds": 6}
FIGHT = {"scene": "fight", "set": SMALL, "roster": ["sloop"], "battles": 3000, "max_stalemate": 0.5}
GRID = {"a.pilot": range(3, 6), "a.shoot": range(1, 3)}
SCRIPTS = ("sloop:brawler", "sloop:brawler")
QUICK = {"roster": ["sloop"], "battles": 1000, "set": {"max_rounds": 8}}


def perfect(**options):
    return wg.solve("sloop:optimal", "sloop:optimal", **options).to_dict()


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(strong, "BUDGET", 1e6)


def test_the_smallest_fix_is_found_and_holds_under_perfect_play(here, patient):
    sizes = []
    for pilot, shoot in itertools.product(*GRID.values()):
        solved = perfect(scene="fight", set=SMALL | {"a.pilot": pilot, "a.shoot": shoot})
        sizes += [pilot - 3 + 2 - shoot] * (abs(solved["score"]["value"] - 0.6) <= 0.1)
    found = wg.tune("sloop", "sloop", vary=GRID, target=0.6, tolerance=0.1, out="fix.toml", **FIGHT)
    best = found.to_dict()["proposals"][0]
    assert (best["size"], best["solved"], best["house_rules"]) == (min(sizes), True, [])
    assert (
        best["score"]["low"] < perfect(rules="fix.toml")["score"]["value"] < best["score"]["high"]
    )
    assert "No smaller change will do" in said(found)


@pytest.mark.end_to_end
def test_without_ranges_it_grows_a_fix_from_stats_and_switches(monkeypatch):
    monkeypatch.setattr(strong, "MOST_SCREENED", 60)
    lock = ["house_rules", "b", "physique", "boxes", "consequences", "max_invokes", "stress"]
    lock += ["long_range_penalty", "escape_on_tie", "succeed_at_cost", "invokes_return"]
    found = wg.tune("sloop:optimal", "sloop:optimal", lock=lock, tolerance=0.08, **FIGHT).to_dict()
    assert {"a.shoot", "rake_bonus"} < {*found["search"]["keys"]}
    assert "allow_escape" not in found["search"]["keys"]  # which is the scene's
    assert found["proposals"]
    for each in found["proposals"]:
        assert abs(perfect(rules=each["rules_file"])["score"]["value"] - 0.5) <= 0.08


def test_a_named_house_rule_can_be_the_fix(here):
    options = FIGHT | {"set": SMALL | {"b.shoot": 2, "first": "random"}}
    found = wg.tune(
        "sloop",
        "sloop",
        vary="house_rules=crew",
        target=0.8,
        tolerance=0.22,
        out="fix.toml",
        **options,
    )
    (best,) = found.to_dict()["proposals"]
    assert (best["house_rules"], best["set"], best["size"]) == (["crew"], {}, 1)
    assert "add the house rule crew" in said(found)
    assert (
        best["score"]["low"] < perfect(rules="fix.toml")["score"]["value"] < best["score"]["high"]
    )


def test_what_overturns_one_guess_corrects_those_like_it():
    known, wanted = np.array([[1.0, 0, 0]]), np.array([[1.0, 0, 0], [1, 1, 0], [0, 3, 4]])
    more, left = gaussian_process.posterior(known, np.array([[-2.0]]), wanted, 0.01)
    assert more[0, 0] == pytest.approx(-2, abs=0.05)
    assert more[0, 0] < more[1, 0] < -1 < more[2, 0] < 0
    assert left[0] < left[1] < left[2]
    means = np.array([[gaussian_process.scaled(each, True)] for each in (0.5, 0.6, 0.9)])
    chances = log_chances(means, np.full(3, 0.2), [Band("score", 0.45, 0.55)], [True])
    assert 0 > chances[0] > np.log(0.5) > chances[1] > chances[2]


@pytest.mark.parametrize(
    ("changes", "kept"),
    [
        ({"sloop.shoot": 3, "galleon.shoot": 3, "max_invokes": 1}, True),
        ({"sloop.shoot": 4}, False),
        ({"sloop.pilot": 2, "galleon.pilot": 2, "galleon.boxes": 3, "sloop.boxes": 3}, True),
        ({"sloop.consequences": 2, "galleon.consequences": 1}, False),
    ],
)
def test_a_sloop_is_still_a_sloop(changes, kept):
    before, after = (matchup("sloop", "galleon", each) for each in (None, changes))
    assert strong.in_character([before], [after]) == kept


def test_wishes_choose_among_fair_fixes(few_scripts):
    def fix(**wishes):
        options = {"vary": "return_fire_bonus=-4..4", "tolerance": 0.2, "max_stalemate": 1}
        return wg.tune(*SCRIPTS, **options, **wishes, **QUICK).to_dict()

    assert fix()["proposals"][0]["set"] == {}
    found = fix(require={"a.broadside.backfires": (0, 0.25)}, rounds="2..8")
    best = found["proposals"][0]
    assert best["set"]["return_fire_bonus"] < 0
    again = wg.battle(*SCRIPTS, rules=best["rules_file"], battles=best["battles"], seed=1).to_dict()
    share = again["metrics"]["a"]["broadside"]["backfires"]["value"]
    assert best["wished"]["a.broadside.backfires"]["value"] == share <= 0.25
    lasting = sum(again["rounds"]["counts"][1:8]) / best["battles"]
    assert best["wished"]["in_rounds"]["value"] == lasting >= 0.5


def test_a_wish_that_is_missed_is_named(few_scripts):
    found = wg.tune(*SCRIPTS, vary="a.boxes=2..3", require="rounds.mean=7.9..8", **QUICK)
    assert not found.to_dict()["proposals"]
    assert "misses the wish for rounds mean" in said(found)


@pytest.mark.parametrize("stop", [progress.OutOfTime, KeyboardInterrupt])
@pytest.mark.parametrize(
    ("sides", "step"), [(("sloop", "sloop"), 1), (("sloop", "sloop"), 5), (SCRIPTS, 2)]
)
def test_cut_short_it_gives_the_best_so_far(here, monkeypatch, few_scripts, stop, sides, step):
    calls = itertools.count(1)

    def check():
        if next(calls) == step:
            raise stop

    with monkeypatch.context() as patch:
        patch.setattr(limit, "check_time", check)
        found = wg.tune(*sides, vary=GRID, target=0.95, out="cut.json", **FIGHT | {"battles": 300})
    data, by_time = found.to_dict(), stop is progress.OutOfTime
    assert data["search"]["stopped"] == {"by": "time" if by_time else "interrupt", "at_step": step}
    assert ("time limit" if by_time else "interrupted") in said(found)
    assert ("rough figure" in said(found)) == (not data["nearest"][0]["confirmed"])
    assert wg.rerun("cut.json") == found


def test_the_time_limit_ends_even_a_long_solve(few_scripts):
    found = wg.tune("galleon:optimal", "galleon:optimal", vary="a.shoot=4..5", time=0.5).to_dict()
    assert (found["search"]["stopped"]["by"], found["search"]["judged"]) == ("time", 0)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--require a.actions.brodside=0..1", "Did you mean 'a.actions.broadside'"),
        ("--require a.actions.broadside=10..100", "always from 0 to 1"),
        ("--require a.actions.broadside=0.9..0.1", "reversed"),
        ("--require a.actions.broadside", "Allowed: LO..HI"),
        ("--require a.actions.flee=0.1..1", "permits flee"),
        ("--require a.actions.rake=0.6..1 --require a.actions.hold=60%..1", "add up to 1.2"),
        ("--require rates.stalemate=0.5..1", "cannot hold together"),
        ("--require rates.a=0.8..1", "score is from 0.8 to 1"),
        ("--rounds 40..50", "no battle lasts over 30"),
        ("--time 0", "seconds above 0"),
        ("--vary house_rules=bording", "Did you mean 'boarding'"),
        ("--vary house_rules=reload --rules reload", "in force already"),
    ],
)
def test_a_wish_that_cannot_hold_is_refused(words, expected):
    refused(["tune", "sloop", "galleon", "--expert", *words.split()], expected)
