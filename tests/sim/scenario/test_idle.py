"""A setting draws a note only if it surely has no effect."""

import warnings
from dataclasses import replace

import pytest
from hypothesis import given, settings

import weathergage as wg
from sim.run.play import play
from sim.scenario.strategy.reachable import unreachable
from tests import arbitrary
from tests.helpers import same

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
    ("lists", "dead"),
    [
        ({"action": ["advantage", "rake"]}, "action, rule 2 can never decide: rule 1 always"),
        ({"action": ["close", "broadside", "hold"]}, "rule 3 can never decide: rule 1 or 2 always"),
        ({"action": ["rake", "rake", "hold"]}, "rule 2 can never decide"),
        ({"action": ["flee", "hold"]}, "rule 1 can never decide: flee is never legal"),
        ({"action": [rule("range == 'long'", "rake"), "hold"]}, "never legal where it holds"),
        ({"action": [rule("round > 30", "rake"), "hold"]}, "its condition never holds"),
        ({"action": [rule("invokes > 2 and invokes < 1", "rake"), "hold"]}, "never holds"),
        (
            {
                "action": [
                    rule("invokes > 0", "hold"),
                    rule("invokes >= 2 and edge", "rake"),
                    "hold",
                ]
            },
            "rule 2 can never decide",
        ),
        ({"defend": ["none", "all"]}, "defend, rule 2 can never decide"),
        ({"target": "weakest"}, "target has no effect: these battles never ask it"),
        ({"action": [rule("invokes >= 2", "hold"), rule("invokes > 0", "rake"), "hold"]}, None),
        ({"invoke": ["to_sink", "for_style", {"do": "to_sink", "fate_points": True}]}, None),
        ({"cost": "pay"}, None),
    ],
)
def test_a_rule_that_can_never_decide(lists, dead):
    mine = {"mine": {"base": "captain", **lists}}
    found = notes(wg.battle, "sloop:mine", "frigate:brawler", strategies=mine, battles=1)
    assert [dead in each for each in found] == [True] * bool(dead)


@settings(max_examples=15)
@given(arbitrary.fate() | arbitrary.fate(fleets=True) | arbitrary.tempo())
def test_taking_out_the_rules_that_never_decide_changes_no_battle(case):
    matchup = case.matchup

    def pruned(strategy):
        lists = []
        for key, rules in strategy.lists:
            circumstances = matchup.system.circumstances(matchup, key)
            dead = dict(unreachable(rules, circumstances))
            lists.append((key, tuple(r for n, r in enumerate(rules, 1) if n not in dead)))
        return replace(strategy, lists=tuple(lists))

    other = matchup.with_strategies(*(pruned(side.strategy) for side in matchup.sides))
    same(play([matchup], 0, 0, 200), play([other], 0, 0, 200))
