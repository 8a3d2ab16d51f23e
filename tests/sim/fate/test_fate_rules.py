"""The duel's rules, a sentence at a time, with scripted dice."""

import pytest

import weathergage as wg
from sim.core.driver import OUTCOMES
from sim.fate.rules.hull import Hulls
from tests.helpers import matchup
from tests.scripted import fate

HOLD = {"action": "hold", "defend": "none"}
CLOSE = {"start_range": "close"}


def first_turn(a, rolls, rules=None, b=HOLD, ships=("frigate", "frigate")):
    return fate((ships[0], a), (ships[1], b), rolls, rules)[1][0]


def hands_and_banks(turn):
    return [(turn[who]["upper_hand"], turn[who]["invokes"]) for who in ("actor", "defender")]


def test_the_published_broadside():
    turn = first_turn(
        "berserker", [1, 2, 0], CLOSE | {"a.start_invokes": 1}, ships=("frigate", "sloop")
    )
    assert (turn["defender"]["hit"], turn["actor"]["hit"]) == (2, 5)
    assert turn["defender"]["marked_boxes"] == [2]
    assert (turn["actor"]["marked_boxes"], turn["actor"]["filled_consequences"]) == ([3], [1])
    assert turn["defender"]["invokes"] == 1  # a consequence from return fire gives one too


@pytest.mark.parametrize(
    ("ship", "hit", "rules", "marks"),
    [
        ("sloop", 4, {}, ([2], [1])),
        ("sloop", 5, {}, None),
        ("frigate", 3, {}, ([3], [])),
        ("frigate", 3, {"absorb": "consequences_first"}, ([], [2])),
        ("frigate", 4, {}, ([2], [1])),
        ("frigate", 3, {"b.marked_boxes": "2+3"}, ([1, 2, 3], [1])),
        ("frigate", 5, {"stress": "condensed"}, ([1, 2, 3], [1])),
        ("galleon", 9, {}, ([3], [3])),
        ("sloop", 5, {"consequence_step": 3}, ([2], [1])),
    ],
)
def test_a_hit_is_absorbed_whole_or_not_at_all(ship, hit, rules, marks):
    rules = (
        CLOSE | {"a.start_upper_hand": True, "a.shoot": hit, "b.pilot": 0, "b.physique": 0} | rules
    )
    target = first_turn("raker", [0, 0], rules, ships=("frigate", ship))["defender"]
    assert (
        None if target["taken_out"] else (target["marked_boxes"], target["filled_consequences"])
    ) == marks


@pytest.mark.parametrize(
    ("margin", "rules", "after"),
    [
        (0, {}, [(False, 1), (False, 0)]),
        (3, {}, [(True, 1), (False, 0)]),
        (3, {"a.start_upper_hand": True}, [(True, 2), (False, 0)]),
        (3, {"b.start_upper_hand": True}, [(True, 1), (False, 0)]),
        (3, {"a.start_upper_hand": True, "max_invokes": 1}, [(True, 1), (False, 0)]),
        (-2, {}, [(False, 0), (False, 0)]),
        (-3, {}, [(False, 0), (True, 0)]),
        (-3, {"defence_takes_upper_hand": False}, [(False, 0), (False, 1)]),
    ],
)
def test_advantage(margin, rules, after):
    turn = first_turn({"action": "advantage"}, [margin, 0], {"a.shoot": 2} | rules)
    assert (turn["margin"], hands_and_banks(turn)) == (margin, after)


@pytest.mark.parametrize(
    ("rules", "margin"), [({}, 2), (CLOSE, 5), ({"flags": True}, 5), (CLOSE | {"b.nerve": 4}, 2)]
)
def test_guile_needs_close_range_or_flags(rules, margin):
    assert first_turn({"action": "advantage"}, [0, 0], {"a.guile": 5} | rules)["margin"] == margin


@pytest.mark.parametrize(
    ("margin", "mover", "defender", "closes", "after"),
    [
        (3, {"reward": "style"}, {}, True, [(True, 0), (False, 0)]),
        (3, {"reward": "boost"}, {}, True, [(False, 1), (False, 0)]),
        (1, {}, {}, True, [(False, 0), (False, 0)]),
        (0, {}, {"range": "long"}, False, [(False, 1), (False, 0)]),
        (0, {}, {"range": "close"}, True, [(False, 0), (False, 1)]),
        (-4, {"cost": "pay"}, {"reward": "style"}, True, [(False, 0), (True, 0)]),
        (-1, {"cost": "pay"}, {"reward": "boost"}, True, [(False, 0), (False, 1)]),
        (-2, {}, {}, False, [(False, 0), (False, 1)]),
        (
            -3,
            {},
            {},
            True,
            [(False, 0), (True, 0)],
        ),  # it wants close range once it has the upper hand
    ],
)
def test_close(margin, mover, defender, closes, after):
    turn = first_turn({"action": "close"} | mover, [margin, 0], b=HOLD | defender)
    assert ("Range is now close." in turn["details"], hands_and_banks(turn)) == (closes, after)


@pytest.mark.parametrize(
    ("margin", "rules", "opens", "after"),
    [
        (3, {}, True, [(True, 0), (False, 0)]),
        (0, {}, True, [(False, 0), (False, 1)]),
        (0, {"escape_on_tie": False}, False, [(False, 0), (False, 0)]),
        (-3, {}, False, [(False, 0), (True, 0)]),
    ],
)
def test_escape(margin, rules, opens, after):
    turn = first_turn({"action": "escape"}, [margin, 0], CLOSE | rules, HOLD | {"escape": "oppose"})
    assert ("Range is now long." in turn["details"], hands_and_banks(turn)) == (opens, after)


def test_an_escape_that_is_let_go_takes_no_roll():
    turn = first_turn({"action": "escape"}, [-4, 4], CLOSE, HOLD | {"escape": "allow"})
    assert "Range is now long." in turn["details"]
    assert turn["actor"]["rolls"] == []


@pytest.mark.parametrize(
    ("rules", "suffered"),
    [
        ({}, 6),
        ({"invokes_return": False}, 4),
        ({"return_fire_bonus": -2}, 4),
        ({"b.merchant": True, "b.shoot": 3}, 2),
        ({"b.merchant": True, "b.shoot": 3, "merchant_cap": "after"}, 3),
    ],
)
def test_return_fire(rules, suffered):
    assert (
        first_turn("berserker", [1, 4, -1], CLOSE | {"a.start_invokes": 1} | rules)["actor"]["hit"]
        == suffered
    )


def test_both_ships_can_be_lost():
    played, _ = fate(("sloop", "berserker"), ("sloop", HOLD), [4, -4, -4], CLOSE)
    assert OUTCOMES[played.outcome[0]] == "both_lost"


def test_a_defence_can_turn_a_hit_into_a_tie():
    turn = first_turn(
        "raker", [0, 0], CLOSE | {"a.start_upper_hand": True, "b.start_invokes": 3}, "raker"
    )
    assert (turn["margin"], hands_and_banks(turn)) == (0, [(True, 1), (False, 2)])


@pytest.mark.parametrize(
    ("dice", "rules", "hit", "holds"),
    [(0, {}, 2, False), (1, {}, 3, True), (1, {"style_costs_shift": True}, 2, True)],
)
def test_a_rake_that_spends_the_upper_hand(dice, rules, hit, holds):
    turn = first_turn(
        "raker",
        [dice, 0],
        CLOSE | {"a.start_upper_hand": True, "rake_spends_upper_hand": True} | rules,
    )
    assert (turn["defender"]["hit"], turn["actor"]["upper_hand"]) == (hit, holds)


def test_fate_points_follow_the_bank_and_are_limited():
    play = {"action": "advantage", "invoke": [{"do": "all", "fate_points": True}]}
    turn = first_turn(
        play, [0, 0], {"a.start_invokes": 1, "a.fate_points": 3, "fate_points_per_roll": 2}
    )
    assert (turn["margin"], turn["actor"]["fate_points"]) == (2 + 3 * 2, 1)


def test_attacks_at_long_range_need_the_switch():
    play = {"action": ["broadside", "hold"]}
    assert first_turn(play, [0, 0, 4])["action"] == "hold"
    assert first_turn(play, [0, 0, 4], {"long_range_penalty": 3})["margin"] == -1


@pytest.mark.parametrize(
    ("action", "dice", "outcome", "ending"),
    [("concede", 0, "b", 1), ("flee", 1, "stalemate", 2), ("flee", 0, "stalemate", 3)],
)
def test_conceding_and_fleeing(action, dice, outcome, ending):
    played, _ = fate(
        ("sloop", {"action": action}), ("sloop", HOLD), [dice, 0], {"allow_flee": True}
    )
    assert (OUTCOMES[played.outcome[0]], played.ending[0], played.columns["a.sunk"][0]) == (
        outcome,
        ending,
        False,
    )


@pytest.mark.parametrize(
    ("rules", "margin"),
    [({}, 0), ({"a.filled_consequences": "1+2"}, -1), ({"b.filled_consequences": "1+2"}, 1)],
)
def test_a_crippled_ship_can_be_given_a_penalty(rules, margin):
    slow = {"modifier": [{"when": "crippled", "to": "pilot", "add": -1}]}
    assert first_turn({"action": "close"}, [0, 0], slow | rules)["margin"] == margin


def test_captain_spends_fate_points_and_a_script_that_never_does_is_said():
    rich = {"set": ["a.fate_points=6", "b.fate_points=1"], "battles": 2000}
    found = wg.battle("frigate:captain", "frigate:raker", **rich).to_dict()
    assert found["metrics"]["a"]["invokes"]["fate_points"]["low"] > 2
    assert [note.split(".")[0] for note in found["notes"]] == [
        "The script raker never spends its side's fate points"
    ]
    assert wg.battle("frigate:captain", "frigate:raker", battles=10).to_dict()["notes"] == []


@pytest.mark.parametrize(
    ("margin", "weapon", "armour", "hit", "boosts"),
    [(0, 2, 0, 2, 0), (-1, 2, 0, 0, 0), (2, 0, 2, 0, 1), (2, 1, 2, 1, 0), (0, 1, 1, 0, 1)],
)
def test_weapon_and_armour(margin, weapon, armour, hit, boosts):
    rules = {
        "start_range": "close",
        "a.start_upper_hand": True,
        "a.weapon": weapon,
        "b.armor": armour,
    }
    _, (turn, _) = fate(("sloop", "raker"), ("sloop", {"action": "hold"}), [margin + 1, 0], rules)
    assert (turn["margin"], turn["defender"]["hit"], turn["actor"]["invokes"]) == (
        margin,
        hit,
        boosts,
    )


@pytest.mark.parametrize(("dice", "hit"), [(1, 2), (2, 0)])
def test_return_fire_takes_the_targets_weapon_and_the_firers_armour(dice, hit):
    rules = {"start_range": "close", "b.weapon": 3, "a.armour": 1}
    _, (turn, _) = fate(("sloop", "berserker"), ("sloop", {"action": "hold"}), [0, 0, dice], rules)
    assert (turn["actor"]["hit"], turn["actor"]["invokes"]) == (hit, 0)


@pytest.mark.parametrize("slots", [[2, 2, 4, 6], "2, 2, 4, 6", ["mild", "Mild", 4, "severe"]])
def test_consequences_listed_by_slot_absorb_what_they_are_worth(slots):
    case = matchup("galleon", "sloop", {"a.consequences": slots, "a.marked_boxes": "1+2+3+4"})
    ship = case.sides[0].ships[0]
    hulls = Hulls([ship], case.rules)

    def after(hit):
        return int(hulls.absorb(hulls.span(ship).start, hit)[0])

    assert ship.written["consequences"] == [2, 2, 4, 6]
    assert [hulls.slots(ship, after(hit))[1] for hit in (1, 4, 7, 14)] == [
        [1],
        [3],
        [1, 4],
        [1, 2, 3, 4],
    ]
    assert after(15) == 0


def test_the_usual_slots_are_the_same_ship_as_their_number():
    listed = matchup("sloop", "sloop", {"a.consequences": [2, 4, 6]})
    assert listed == matchup("sloop", "sloop", {"a.consequences": 3})
