"""The engines against plain loops, and against themselves in int64, battle for battle."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sim.core import driver
from sim.core.dice import Dice
from sim.core.driver import OUTCOMES
from sim.fate.actions import ACTIONS
from sim.fate.fleet.engine import Fleet
from sim.fate.setup import Setup
from sim.run import worker
from sim.run.play import play
from sim.system import Resources
from sim.tempo.switches import EFFECTS
from tests import arbitrary
from tests.helpers import column, matchup
from tests.reference import fate, tempo

seeds = st.integers(0, 10**6)
FATE_COUNTS = (
    *ACTIONS,
    "sunk",
    "earned",
    "spent",
    "lost",
    "left",
    "fate_points",
    "gains",
    "steals",
    "strips",
    "passes",
    "rake_dealt",
    "broadside_dealt",
    "broadside_suffered",
    "broadside_backfires",
)
TEMPO_COUNTS = (
    "health_left",
    "tempo_on_left",
    "bilge_out_left",
    "captured",
    "dealt_melee",
    "bilge_out_prevented",
    "tempo_from_generated",
    *(f"tempo_on_{effect}" for effect in EFFECTS),
)


def agree(case, reference, names, battles=12):
    played = play([case], 7, 100, 100 + battles)
    for lane in range(battles):
        plain = reference.Battle(case, 7, 100 + lane)
        assert (OUTCOMES[played.outcome[lane]], played.rounds[lane]) == (plain.play(), plain.round)
        for side, key in enumerate("ab"):
            names = [name for name in names if name != "passes" or not case.is_duel]
            counted = {name: column(played, f"{key}.{name}")[lane] for name in names}
            assert counted == {name: plain.counts(side)[name] for name in names}


def same(one, other):
    for name in ("outcome", "ending", "rounds"):
        assert np.array_equal(getattr(one, name), getattr(other, name)), name
    for name in one.columns:
        assert column(one, name) == column(other, name), name
    assert one.series == other.series


@settings(max_examples=60)
@given(seeds)
def test_the_duel_agrees_with_the_reference(seed):
    agree(arbitrary.fate(seed), fate, FATE_COUNTS)


@settings(max_examples=40)
@given(seeds)
def test_fleets_agree_with_the_reference(seed):
    agree(arbitrary.fate(seed, fleets=True), fate, FATE_COUNTS, battles=6)


@settings(max_examples=50)
@given(seeds)
def test_tempo_agrees_with_the_reference(seed):
    agree(arbitrary.tempo(seed), tempo, TEMPO_COUNTS, battles=8)


@settings(max_examples=20)
@given(seeds)
def test_one_ship_a_side_in_the_fleet_engine_is_the_duel(seed):
    duel = arbitrary.fate(seed)
    fleet, dice = Fleet(Setup([duel])), Dice.of(3, 0, 1500)
    state, policies = fleet.start(dice), duel.system.policies(duel, Resources())
    played = driver.finish(fleet, state, policies, dice, driver.counters_for(fleet, state))
    same(play([duel], 3, 0, 1500), played)


@pytest.mark.parametrize(
    "case",
    [
        arbitrary.fate(5),
        arbitrary.fate(4, fleets=True),
        matchup("sloop:corsair", "frigate:random", system="tempo"),
    ],
    ids=["duel", "fleet", "tempo"],
)
def test_dropping_finished_battles_changes_none(case):
    whole = play([case], 1, 0, 12_000)
    parts = [play([case], 1, start, start + 2000) for start in range(0, 12_000, 2000)]
    for name in whole.columns:
        assert column(whole, name) == [each for part in parts for each in column(part, name)], name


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
    same(play([case], 0, 0, 60), play([case], 0, 0, 60, wide=True))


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


@settings(max_examples=15)
@given(seeds)
def test_duels_played_in_one_pass_come_out_as_they_do_alone(seed):
    first, *others = (replace(arbitrary.fate(seed + n), modifiers=()) for n in range(5))
    strategies = [side.strategy for side in first.sides]
    cases = [
        first,
        *(replace(each, rules=first.rules).with_strategies(*strategies) for each in others),
    ]
    tasks = [worker.Run((case,), 1, 10, 410) for case in cases]
    assert worker.play(tasks) == [worker.play([task])[0] for task in tasks]
