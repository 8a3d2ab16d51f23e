"""A setting draws a note only if it surely has no effect."""

import warnings
from dataclasses import replace

import pytest
from hypothesis import given, settings

import weathergage as wg
from sim.run.play import play
from sim.scenario.strategy.reachable import reachable
from tests import arbitrary
from tests.helpers import matchup, same

pytestmark = pytest.mark.usefixtures("captains")

SIDES = ("sloop:raker", "frigate:brawler")
TEMPO = {"system": "tempo"}
GUNNERS = ("sloop:gunner", "frigate:gunner")
CHARM = {"cost": {"tempo": 1}, "enemy": {"bilge": 1}}


def notes(command, *sides, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        command(*sides, **options)
    return [str(each.message) for each in caught if isinstance(each.message, UserWarning)]


def modifier(**table):
    return {"rules": {"modifier": {"to": "rake", "add": 1, **table}}}


@pytest.mark.parametrize(
    ("sides", "options", "note"),
    [
        (
            ("brig:raker", "frigate"),
            {"ships": {"brig": {"base": "sloop"}}, "set": "sloop.shoot=5"},
            "sloop.shoot=5 has no effect: no ship here is a sloop",
        ),
        (SIDES, {"set": "sloop.shoot=5,a.shoot=4"}, "sloop.shoot=5 has no effect: a.shoot comes"),
        (SIDES, modifier(ship="galleon"), "modifier 1 (rake +1) has no effect: no ship here is a"),
        (SIDES, {"roster": ["sloop"]}, "--roster changed nothing"),
    ],
)
def test_a_setting_that_does_nothing(sides, options, note):
    (found,) = notes(wg.battle, *sides, battles=10, **options)
    assert note in found


@pytest.mark.parametrize(
    ("command", "sides", "options"),
    [
        (wg.battle, SIDES, {"set": "rake_bonus=1,max_invokes=3,a.shoot=3,sloop.cost=2"}),
        (wg.battle, SIDES, modifier(to="flee")),  # a stunt that this battle never calls on
        (wg.battle, SIDES, modifier(when="crippled and round > 5")),
        (wg.battle, GUNNERS, TEMPO | {"rules": {"charms": {"x": CHARM | {"when": "true"}}}}),
        (wg.compare, SIDES, {"set": "flags=true", "variant": "a.guile=6"}),
        (
            wg.compare,
            ("sloop:raker",) * 2,
            {"set": "return_fire_bonus=1", "variant": "flags=true", "adapt": True},
        ),
        (wg.matrix, (), {"set": "merchant_cap=after", "play": ["raker", "berserker"]}),
    ],
)
def test_one_that_could_do_something_draws_no_note(command, sides, options):
    assert notes(command, *sides, battles=1, **options) == []


def test_sampling_options_do_nothing_for_exact_odds():
    assert notes(wg.solve, *SIDES, battles=5, set="max_rounds=2") == [
        "-n changed nothing, as the odds are exact."
    ]


def rule(when, do):
    return {"when": when, "do": do}


@pytest.mark.parametrize(
    ("key", "rules", "kept"),
    [
        ("action", ["advantage", "rake"], 1),
        ("action", ["close", "broadside", "hold"], 2),
        ("action", ["flee", "hold"], 1),
        ("action", [rule("range == 'long'", "rake"), "hold"], 1),
        ("action", [rule("invokes >= 2", "hold"), rule("invokes > 0", "rake"), "hold"], 3),
        ("defend", ["none", "all"], 1),
        ("invoke", ["to_sink", "for_style", {"do": "to_sink", "fate_points": True}], 3),
        ("target", "weakest", 0),
    ],
)
def test_a_handout_leaves_out_the_rules_that_can_never_decide(key, rules, kept):
    case = matchup("sloop:mine", "frigate", strategies={"mine": {"base": "captain", key: rules}})
    own = dict(case.sides[0].strategy.lists)[key]
    assert len(list(reachable(own, case.system.circumstances(case, key)))) == kept


@settings(max_examples=15)
@given(arbitrary.fate() | arbitrary.fate(fleets=True) | arbitrary.tempo())
def test_taking_out_the_rules_that_never_decide_changes_no_battle(case):
    matchup = case.matchup

    def pruned(strategy):
        lists = []
        for key, rules in strategy.lists:
            circumstances = matchup.system.circumstances(matchup, key)
            lists.append((key, tuple(reachable(rules, circumstances))))
        return replace(strategy, lists=tuple(lists))

    other = matchup.with_strategies(*(pruned(side.strategy) for side in matchup.sides))
    same(play([matchup], 0, 0, 200), play([other], 0, 0, 200))
