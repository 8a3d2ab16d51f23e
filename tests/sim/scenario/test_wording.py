"""Conditions, house rules and ships, in words."""

import re

import pytest

from sim.scenario.conditions import parse
from sim.scenario.wording.conditions import condition_in_words
from sim.scenario.wording.house_rules import rules_for_all, stunts
from sim.scenario.wording.names import Named
from sim.scenario.wording.scenes import setting
from sim.scenario.wording.scripts import how_to_play
from sim.scenario.wording.words import per_cent
from sim.system import SYSTEMS, system_named
from tests.helpers import matchup

FATE = system_named("fate")
NOTATION = re.compile(r"[_=<>{}*]|\w\.\w|'\w+'")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "range == 'close' and not enemy.upper_hand",
            "at close range and the enemy lacks the upper hand",
        ),
        (
            "invokes >= 1 or enemy.fate_points == 0",
            "it has at least 1 invoke or the enemy has no fate points",
        ),
        ("1 < round <= 4", "1 is below the round and the round is 4 or less"),
        (
            "crippled and (edge < -1 or merchant)",
            "it has no consequence slot left and (its edge is below -1 or it is a merchant)",
        ),
        (
            "2 * (shoot - 1) >= max(enemy.pilot, 3)",
            "2 times (its shoot less 1) is at least the greatest of the enemy's pilot and 3",
        ),
        ("not (pilot > 2)", "it is not so that (its pilot is above 2)"),
        ("action not in ('close', 'return_fire')", "the roll is not close or return fire"),
    ],
)
def test_a_condition(text, words):
    assert condition_in_words(parse(text, FATE.questions["invoke"].names), FATE.phrases) == words


@pytest.mark.parametrize("name", SYSTEMS)
def test_no_script_rule_or_scene_of_ours_is_told_in_notation(name):
    system, told = system_named(name), []
    for script in (each for each in system.strategies.values() if each.scripted):
        told += how_to_play(matchup("sloop", f"sloop:{script.name}", system=name), 1)
        crewed = {f"{key}.characters": [{"name": "Ann"}, {"name": "Bo"}] for key in "ab"}
        fleets = matchup("2xsloop", f"2xsloop:{script.name}", crewed, scene="hunt", system=name)
        told += how_to_play(fleets, 1) if name == "tempo" else []
    for rule in system.cookbook:
        case = matchup("sloop", "sloop", rule, system=name)
        told += [*rules_for_all(case), *stunts(case, 0, 0)]
    told += [
        setting(matchup("sloop", "frigate", {"b.merchant": True}, scene=each, system=name))
        for each in system.scenes.built_in
    ]
    assert len(told) > 20
    assert [each for each in told if NOTATION.search(each)] == []


def test_a_new_action():
    assert rules_for_all(matchup("sloop", "sloop", "repairs")) == [
        "Repair (an action, if its timber track is above 0 and it has a marked box): roll physique against 1. "
        "If the margin is 3 or more, it takes 1 off its timber track and clears 2 stress boxes; "
        "else if the margin is 0 or more, it takes 1 off its timber track and clears 1 stress box"
    ]


@pytest.mark.parametrize(
    ("fleet", "words"),
    [
        (
            "2xmerchantman+ironclad/12xgalley",
            "the fleet of two merchantmen, an ironclad and 12 galleys",
        ),
        ("2xketch+2xCherry", "the fleet of two ketches and two Cherries"),
        ("2xShip of the Line", "the fleet of two ships like the Ship of the Line"),
        ("The Revenge", "The Revenge"),
        ("L'Aurore", "L'Aurore"),
        ("Lady Anne", "the Lady Anne"),
    ],
)
def test_a_side(fleet, words):
    assert Named.read(fleet).subject == words


def test_a_share_is_never_rounded_to_none_or_to_all():
    shares = (0, 0.004, 0.006, 0.454, 0.456, 0.996, 1)
    assert list(map(per_cent, shares)) == ["0%", "under 1%", "1%", "45%", "46%", "over 99%", "100%"]
    assert per_cent(1 / 200) == "under 1%"
