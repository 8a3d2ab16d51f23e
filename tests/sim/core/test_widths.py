"""Narrow integers against int64 in every column, and every counter against its declared bound."""

import numpy as np
import pytest
from hypothesis import given, settings

from sim.core import driver
from sim.core.dice import Dice
from sim.run.play import play
from sim.system import Resources
from tests import arbitrary
from tests.helpers import matchup, same


def nothing_wraps(case, battles):
    engine, dice = case.system.engine([case], True, None), Dice.of(0, 0, battles)
    state, policies = engine.start(dice), case.system.policies(case, Resources())
    counters = driver.counters_for(engine, state, wide=True)
    same(play([case], 0, 0, battles), driver.finish(engine, state, policies, dice, counters))
    for counts in counters.sides:
        for name, counter in counts.declared.items():
            assert np.max(counts[name]) <= counter.bound, name


@settings(max_examples=30)
@given(arbitrary.fate(fleets=True, rounds=(1, 45)))
def test_random_fleets_at_any_round_limit(case):
    nothing_wraps(case.matchup, 150)


@settings(max_examples=25)
@given(arbitrary.fate(rounds=(1, 140)))
def test_random_duels_at_any_round_limit(case):
    nothing_wraps(case.matchup, 300)


@settings(max_examples=20)
@given(
    arbitrary.fate(rounds=(1, 70), house=True) | arbitrary.fate(True, rounds=(1, 30), house=True)
)
def test_random_house_rules_at_any_round_limit(case):
    nothing_wraps(case.matchup, 100)


@settings(max_examples=20)
@given(arbitrary.tempo(rounds=(1, 45)) | arbitrary.tempo((1, 45), fleets=True, crewed=True))
def test_random_tempo_battles_at_any_round_limit(case):
    nothing_wraps(case.matchup, 150)


@pytest.mark.parametrize("rounds", [29, 30])
def test_a_fleet_with_more_hulls_than_its_other_counters_need_room_for(rounds):
    rules = {"b.boxes": 6, "max_rounds": rounds}
    nothing_wraps(matchup("2xgalleon:berserker", "galleon:brawler", rules), 2000)


@pytest.mark.parametrize("ships", [6, 7, 14, 15, 30])
def test_fleets_that_just_fill_a_set_of_bits(ships):
    rules = {
        "max_rounds": 2,
        "start_range": "close",
        "small_sides_split": True,
        "sloop.start_upper_hand": True,
    }
    play_ = {"base": "random", "target": "spread", "split": [{"when": "place > 4", "do": "split"}]}
    nothing_wraps(
        matchup(
            f"{ships}xsloop:mine", f"{ships}xsloop:wolf_pack", rules, strategies={"mine": play_}
        ),
        100,
    )


HUGE = {
    "pilot": 20,
    "shoot": 20,
    "physique": 20,
    "boxes": 10,
    "consequences": 4,
    "fate_points": 20,
    "start_invokes": 20,
}
FEEBLE = {"pilot": -10, "shoot": -10, "physique": -10, "boxes": 10, "consequences": 4}
LARGE = {
    "max_invokes": 20,
    "fate_points_per_roll": 20,
    "invoke_bonus": 10,
    "consequence_step": 10,
    "rake_bonus": 20,
    "return_fire_bonus": -20,
    "max_rounds": 150,
}


@pytest.mark.parametrize(
    ("a", "b", "rules"),
    [
        ("huge:random", "feeble:random", LARGE),
        ("huge:berserker", "huge:captain", LARGE | {"return_fire_bonus": 20, "style_margin": 20}),
        (
            "feeble:random",
            "huge:random",
            {"max_invokes": 10, "fate_points_per_roll": 0, "invoke_bonus": 3, "max_rounds": 60},
        ),
        ("feeble:berserker", "feeble:raker", {"feeble.physique": 20, "max_rounds": 200}),
        ("3xhuge:random", "2xfeeble+huge:wolf_pack", LARGE | {"max_rounds": 30}),
        (
            "huge:random",
            "feeble:captain",
            {"modifier": [{"to": "shoot", "add": 20, "when": "round > 1"}] * 20},
        ),
    ],
)
def test_the_largest_fate_numbers_overflow_nothing(a, b, rules):
    case = matchup(a, b, rules, ships={"huge": HUGE, "feeble": FEEBLE})
    nothing_wraps(case, 60)


def test_a_long_fate_battle_is_counted_whole():
    case = matchup(
        "sloop:raker",
        "sloop:raker",
        {"max_rounds": 1000, "a.pilot": 20, "a.shoot": -10, "b.shoot": -10, "max_invokes": 20},
    )
    played = play([case], 0, 0, 2)
    assert played.rounds.tolist() == played.columns["a.turns"].tolist() == [1000, 1000]
    assert played.columns["battle.turns"].tolist() == [2000, 2000]


def test_bilge_and_tempo_pile_up_for_a_thousand_rounds():
    rules = {
        "max_rounds": 1000,
        "flooding": "once",
        "sloop.health": 1_000_000,
        "a.weight": 100,
        "sloop.officers": 0,
        "b.sail": 200,
        "b.weight": 0,
    }
    hoarder = {"hoarder": {"action": "generate", "nautical": "hold"}}
    case = matchup("sloop:hoarder", "sloop:hoarder", rules, system="tempo", strategies=hoarder)
    narrow = play([case], 0, 0, 2)
    same(narrow, play([case], 0, 0, 2, wide=True))
    assert narrow.columns["a.bilge_out_left"].tolist() == [100_000] * 2
    assert narrow.columns["b.tempo_on_left"].min() > 65_536
