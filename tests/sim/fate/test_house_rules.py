"""Tracks, new actions, triggers and forbids, with dice that the tests dictate."""

import pytest

from sim.run.play import play
from tests.helpers import column, matchup
from tests.scripted import fate

CLOSE = {"start_range": "close"}
PAIR = {"max_rounds": 2}


def doing(*actions, ships="sloop", **more):
    return ships, {"action": list(actions), **more}


HOLD = doing("hold")


def action(**table):
    return {"actions": {"deed": table}}


def trigger(on, *then, **more):
    return {"name": "Event", "on": on, "then": list(then), **more}


def deed(rolls=(), rules=None, b=HOLD, **table):
    """Side a's first turn, and the finished battle."""
    played, events = fate(doing("deed", "hold"), b, rolls, action(**table) | (rules or {}))
    return events[0], played


@pytest.mark.parametrize(
    ("roll", "against", "margin"),
    [("shoot", "guard", 2 + 3 - 3 - 1), ("shoot", 4, 2 + 3 - 4), (5, "physique", 5 + 3 - 1 - 1)],
)
def test_only_a_skill_rolls_against_it(roll, against, margin):
    assert deed([3, 1], roll=roll, against=against)[0]["margin"] == margin


def test_its_roll_takes_invokes_and_modifiers():
    rules = {
        "sloop.start_invokes": 2,
        "modifier": [{"to": "deed", "add": 3}, {"to": "physique", "add": 4}],
    }
    rules |= action(roll="shoot", against="guard")
    _, (turn, _) = fate(doing("deed", invoke="all"), doing("hold", defend="one"), [], rules)
    assert turn["margin"] == (2 + 3 + 4) - (5 + 2)


@pytest.mark.parametrize("dice", [4, -4])
def test_its_roll_brings_nothing_by_itself(dice):
    turn, _ = deed([dice, 0], roll="pilot", against="pilot")
    assert [(turn[k]["invokes"], turn[k]["upper_hand"]) for k in ("actor", "defender")] == [
        (0, False)
    ] * 2


def test_only_the_first_entry_that_holds_applies():
    then = [
        {"when": "margin > 2", "me": {"invokes": 3}},
        {"me": {"invokes": 1}},
        {"me": {"hit": 1}},
    ]
    turn, _ = deed([2], roll=0, against=0, then=then)
    assert (turn["actor"]["invokes"], turn["actor"]["marked_boxes"]) == (1, [])


def test_all_amounts_are_worked_out_before_any_applies():
    swap = [{"me": {"wind": "enemy.wind - wind"}, "enemy": {"wind": "wind - enemy.wind"}}]
    turn, _ = deed(rules={"tracks": {"wind": {"max": 9}}, "a.wind": 2, "b.wind": 7}, then=swap)
    assert [turn[key]["tracks"]["wind"] for key in ("actor", "defender")] == [7, 2]


@pytest.mark.parametrize(("amount", "left"), [(500, 3), (-500, 0), ("5 / 4", 2), ("-1 / 4", 0)])
def test_a_track_keeps_its_bounds_and_sums_round_down(amount, left):
    amount = f"wind * {amount}" if isinstance(amount, str) else amount
    turn, _ = deed(
        rules={"tracks": {"wind": {"max": 3, "start": 1}}}, then=[{"me": {"wind": amount}}]
    )
    assert turn["actor"]["tracks"] == {"wind": left}


def test_a_hit_is_absorbed_as_ever_and_its_consequence_gives_an_invoke():
    turn, _ = deed(rules={"b.start_invokes": 3}, then=[{"enemy": {"hit": 3}}])
    hurt = turn["defender"]
    assert (hurt["marked_boxes"], hurt["filled_consequences"], hurt["invokes"]) == ([1], [1], 3)
    assert turn["actor"]["invokes"] == 1


def test_the_largest_boxes_are_cleared_first():
    rules = {"a.boxes": 4, "a.marked_boxes": [1, 2, 4]}
    assert deed(rules=rules, then=[{"me": {"clear_boxes": 2}}])[0]["actor"]["marked_boxes"] == [1]


def test_the_upper_hand_is_taken_from_the_enemy():
    turn, _ = deed(rules={"b.start_upper_hand": True}, then=[{"me": {"upper_hand": True}}])
    assert (turn["actor"]["upper_hand"], turn["defender"]["upper_hand"]) == (True, False)


def test_a_ship_that_is_out_is_afloat_and_the_rule_is_the_ending():
    rules = action(then=[{"enemy": {"out": True}}]) | {
        "trigger": [trigger(["deed"], {"me": {"hit": 9}})]
    }
    played, events = fate(doing("deed"), HOLD, [], rules)
    ending = list(matchup("sloop", "sloop", rules).endings)[played.ending[0]]
    assert (played.outcome[0], ending, len(events)) == (0, "deed", 1)
    assert [column(played, name) for name in ("b.sunk", "b.out", "a.rule_deed_ended")] == [
        [0],
        [1],
        [1],
    ]


def test_triggers_follow_the_earnings_in_order_and_read_the_actions_margin():
    rules = {
        "tracks": {"wind": {"max": 20}},
        "trigger": [
            trigger(["advantage"], {"me": {"wind": "margin + 5 * invokes"}}, when="margin == 2"),
            trigger(["advantage"], {"me": {"wind": "wind"}}),
            trigger(["advantage"], {"me": {"wind": "margin"}}, roll=1, against=0),
        ],
    }
    _, events = fate(doing("advantage"), HOLD, [2, 0, -4], rules)
    assert [each["actor"]["tracks"]["wind"] for each in events[:4]] == [0, 7, 14, 11]


def test_a_scene_is_judged_before_the_action_that_follows_a_turns_triggers():
    rules = {"trigger": [trigger("turn", {"enemy": {"hit": 1}})], "scene.a_wins": "b.wounds > 0"}
    played, events = fate(doing("concede"), HOLD, [], rules)
    assert (played.outcome[0], [each["kind"] for each in events]) == (0, ["trigger"])


@pytest.mark.parametrize(
    ("forbidden", "taken"),
    [
        (["close"], "deed"),
        (["close", "deed"], "advantage"),
        (["close", "deed", "advantage", "hold"], "hold"),
    ],
)
def test_a_script_with_no_legal_choice_falls_back(forbidden, taken):
    played, events = fate(doing("close"), HOLD, [], action() | {"forbid": {"actions": forbidden}})
    assert (events[0]["action"], column(played, "a.fallbacks")) == (taken, [1])


def test_a_formations_move_sets_off_every_ships_triggers():
    rules = {
        "tracks": {"wind": {"max": 9}},
        "trigger": [
            trigger("turn", {"me": {"wind": 1}}, ship="a"),
            trigger(["close"], {"me": {"wind": "margin"}}),
        ],
    }
    _, events = fate(doing("close", ships="2xsloop"), HOLD, [2, 0], rules)
    fired = [(e["ship"], e["actor"]["tracks"]["wind"]) for e in events if e["kind"] == "trigger"]
    assert fired == [("sloop 1 (a)", 1), ("sloop 1 (a)", 3), ("sloop 2 (a)", 2), ("sloop 2 (a)", 3)]


def test_breaking_away_counts_as_an_escape():
    leaver = doing("break_away", "hold", ships="2xsloop")
    rules = CLOSE | {"trigger": [trigger(["escape"], {"me": {"hit": 1}})]}
    assert column(fate(leaver, HOLD, [], rules)[0], "a.rule_event_used") == [2]
    assert column(
        fate(leaver, HOLD, [], rules | {"forbid": {"actions": ["escape"]}})[0], "a.hold"
    ) == [2]


@pytest.mark.parametrize(
    ("rules", "least"),
    [
        ("boarding", 1),
        ("repairs", 0),
        ("chain_shot", 1),
        (action(roll=0, against=0, then=[{"when": "margin >= 3"}]), 3),
    ],
)
def test_an_action_succeeds_where_its_rewards_begin(rules, least):
    assert matchup("sloop", "sloop", rules).house.actions[0].succeeds_at == least


NEVER = {
    "tracks": {"wind": {"max": 3}},
    "actions": {"deed": {"when": "wind > 0", "then": [{"enemy": {"out": True}}]}},
    "trigger": [
        trigger(
            on,
            {"me": {"clear_boxes": 1, "upper_hand": True}},
            when="wind > 0",
            roll=0,
            against="pilot",
        )
        for on in ("turn", ["close", "rake"])
    ],
    "forbid": [{"actions": ["close"], "when": "wind > 0"}],
}


@pytest.mark.parametrize(
    "sides",
    [("sloop:random", "frigate:captain"), ("2xsloop/2xfrigate:wolf_pack", "3xfrigate:random")],
)
@pytest.mark.parametrize("rules", [[], ["critical_hits", "morale"]])
def test_a_rule_that_never_fires_changes_no_battle(sides, rules):
    plain, ruled = (play([matchup(*sides, each)], 0, 0, 500) for each in (rules, [NEVER, *rules]))
    for name in ("outcome", "rounds"):
        assert getattr(plain, name).tolist() == getattr(ruled, name).tolist()
    for name in plain.columns.keys() - {"a.departed", "b.departed"}:
        assert column(plain, name) == column(ruled, name), name
