"""Each bullet of the Fleets rules with scripted dice, and what must hold in any fleet battle."""

import pytest
from hypothesis import given, settings

import weathergage as wg
from sim.core.driver import OUTCOMES
from sim.run.play import play as play_out
from tests import arbitrary
from tests.helpers import SIGMAS, standard_error
from tests.scripted import fate

HOLD = {"action": "hold", "defend": "none", "escape": "oppose"}
CLOSE = {"start_range": "close"}
THREE = "sloop+frigate+galleon"


def column(events, key):
    return [event[key] for event in events if event["kind"] == "turn"]


def test_formations_split_and_inherit_their_ranges():
    halves = {"action": ["broadside", "hold"], "split": [{"when": "place > 2", "do": "split"}]}
    _, events = fate(("4xgalleon", halves), ("galleon", HOLD), rules=CLOSE)
    assert events[0]["kind"] == "split"
    assert len(set(column(events, "formation")[:4])) == 2
    assert column(events, "action")[:4] == ["broadside"] * 4


def test_a_large_side_splits_down_to_single_ships():
    peels = HOLD | {"split": [{"when": "place == 1", "do": "split"}]}
    _, events = fate(("4xgalleon", peels), ("galleon", HOLD), rules={"max_rounds": 4})
    last = [each for each in events if each["round"] == 4 and each.get("side") == "a"]
    assert len(set(column(last, "formation"))) == 4
    assert [each["round"] for each in events if each["kind"] == "split"] == [1, 2, 3]


@pytest.mark.parametrize(("rules", "splits"), [({}, False), ({"small_sides_split": True}, True)])
def test_a_small_side_splits_only_by_the_switch(rules, splits):
    _, events = fate(
        (THREE, HOLD | {"split": [{"when": "place == 1", "do": "split"}]}),
        ("galleon", HOLD),
        rules=rules,
    )
    assert (events[0]["kind"] == "split") == splits


@pytest.mark.parametrize(
    ("first", "order"),
    [
        ("pilot", ["sloop 2 (a)", "frigate (b)", "galleon 1 (a)"]),
        ("b", ["frigate (b)", "sloop 2 (a)", "galleon 1 (a)"]),
    ],
)
def test_order_is_by_pilot_or_by_side(first, order):
    assert (
        column(fate(("galleon+sloop", HOLD), ("frigate", HOLD), rules={"first": first})[1], "ship")
        == order
    )


def test_range_is_kept_for_each_pair_of_formations():
    shoot = HOLD | {"action": ["broadside", "hold"]}
    _, events = fate(
        ("sloop", {"action": "close"}), ("2xfrigate/2xgalleon", shoot), [0, 0] + [-4, 0, 4] * 2
    )
    assert column(events, "action") == ["close", "broadside", "broadside", "hold", "hold"]


def test_a_move_is_the_action_of_the_whole_formation():
    _, events = fate((THREE, {"action": "close"}), ("galleon", HOLD), [1, 0])
    assert column(events, "action") == ["close", "hold"]
    assert len(events[0]["acting"]) == 3


def test_a_formation_that_has_acted_cannot_move_even_if_that_ship_sank():
    play = {"action": [{"when": "pilot == 3", "do": "broadside"}, "escape"]}
    _, events = fate(("sloop+frigate", play), ("galleon", HOLD), [4, 4, -4], CLOSE)
    assert events[0]["actor"]["taken_out"]
    assert events[1]["action"] == "advantage"


def test_the_lowest_pilots_roll_and_get_the_award():
    turn = fate((THREE, {"action": "close"}), ("sloop+frigate", HOLD), [4, 0])[1][0]
    assert (turn["ship"], turn["target"], turn["margin"], turn["holders"]) == (
        "galleon 3 (a)",
        "frigate 2 (b)",
        3,
        ["galleon 3 (a)"],
    )


def test_a_ship_that_is_out_slows_no_formation():
    rules = CLOSE | {"first": "b", "b.start_upper_hand": True, "b.shoot": 20}
    _, events = fate(
        ("sloop+galleon", {"action": "escape"}),
        ("frigate", {"action": "rake", "target": "most_dangerous"}),
        [4, 0],
        rules,
    )
    assert (events[0]["defender"]["taken_out"], events[1]["ship"], events[1]["margin"]) == (
        True,
        "sloop 1 (a)",
        1,
    )


def test_the_best_willing_pilot_opposes_and_a_success_leaves_them_all():
    picky = {"action": ["broadside", "hold"], "escape": [{"when": "pilot < 3", "do": "oppose"}]}
    _, events = fate(
        ("sloop", {"action": "escape"}), ("2xsloop/frigate+galleon", picky), [0, 0], CLOSE
    )
    assert (events[0]["target"], column(events, "action")[1:]) == ("frigate 3 (b)", ["hold"] * 4)


def test_a_ship_breaks_away_with_its_own_pilot_after_allies_have_acted():
    play = {"action": [{"when": "pilot == 2 and round == 1", "do": "break_away"}, "hold"]}
    _, events = fate((THREE, play), ("galleon", HOLD), [0, 0], CLOSE | {"max_rounds": 2})
    assert (events[1]["ship"], events[1]["margin"]) == ("frigate 2 (a)", 1)
    sloop, frigate, galleon = column(events, "formation")[4:7]
    assert sloop == galleon != frigate


@pytest.mark.parametrize(
    ("threshold", "holders"), [(3, ["sloop 1 (a)", "frigate 2 (a)"]), (4, ["frigate 2 (a)"])]
)
def test_allies_hold_an_upper_hand_each_from_the_threshold(threshold, holders):
    _, events = fate(
        ("sloop+frigate", {"action": "advantage"}),
        ("galleon", HOLD),
        [4, 0, 4, 0],
        {"multi_ship_from": threshold},
    )
    assert events[1]["holders"] == holders


@pytest.mark.parametrize(
    ("steal", "keeps"), [("first", "frigate 2 (b)"), ("most_dangerous", "sloop 1 (b)")]
)
def test_gaining_steals_one_upper_hand_of_the_gainers_choice(steal, keeps):
    _, events = fate(
        ("sloop", {"action": "advantage", "steal": steal}),
        ("sloop+frigate", HOLD),
        [4, 0],
        {"b.start_upper_hand": True},
    )
    assert events[0]["holders"] == ["sloop (a)", keeps]


@pytest.mark.parametrize(("strip", "holders", "bank"), [("strip", 2, 1), ("boost", 3, 2)])
def test_a_holder_may_strip_in_place_of_a_boost(strip, holders, bank):
    turn = fate(
        ("sloop", {"action": "advantage", "strip": strip}),
        ("2xsloop", HOLD),
        [4, 0],
        {"sloop.start_upper_hand": True},
    )[1][0]
    assert (len(turn["holders"]), turn["actor"]["invokes"]) == (holders, bank)


@pytest.mark.parametrize(
    ("strip", "holders"),
    [
        ("strip", 2),
        ("boost", 3),
        ([{"when": "action == 'rake' and margin >= 3", "do": "strip"}], 2),
    ],
)
def test_a_holder_whose_attack_has_style_may_strip(strip, holders):
    turn = fate(
        ("sloop", {"action": "rake", "strip": strip}),
        ("2xfrigate", HOLD),
        [3, 0],
        CLOSE | {"a.start_upper_hand": True, "b.start_upper_hand": True},
    )[1][0]
    assert (len(turn["holders"]), turn["actor"]["invokes"]) == (holders, 0)


def test_the_wolf_pack_passes_to_its_best_gun_and_strips_nobody():
    rules = CLOSE | {"a.1.start_upper_hand": True, "b.start_upper_hand": True}
    _, events = fate(("sloop+frigate", "wolf_pack"), ("galleon", HOLD), rules=rules)
    assert (events[0]["kind"], events[0]["target"]) == ("pass", "frigate 2 (a)")
    assert events[1]["holders"] == ["frigate 2 (a)", "galleon (b)"]
    assert events[2]["action"] == "rake"


def test_a_ship_taken_out_loses_its_upper_hand_before_the_award():
    turn = fate(
        ("galleon", "berserker"),
        ("sloop+frigate", HOLD),
        [4, 0, 4],
        CLOSE | {"b.start_upper_hand": True},
    )[1][0]
    assert turn["defender"]["taken_out"]
    assert turn["holders"] == ["galleon (a)"]  # so it stole the frigate's


@pytest.mark.parametrize(("last", "outcome"), [("concede", "b"), ("flee", "stalemate")])
def test_a_side_is_out_when_its_last_ship_leaves(last, outcome):
    play = {"action": [{"when": "allies > 0", "do": "concede"}, last]}
    played, events = fate(("sloop+frigate", play), ("galleon", HOLD), [4, 0], {"allow_flee": True})
    assert (OUTCOMES[played.outcome[0]], column(events, "action")) == (outcome, ["concede", last])


@pytest.mark.parametrize(
    ("target", "picked"),
    [
        ("weakest", ["merchantman 3 (b)"] * 2),
        ("most_dangerous", ["frigate 2 (b)"] * 2),
        ("holder", ["sloop 1 (b)"] * 2),
        ("spread", ["sloop 1 (b)", "frigate 2 (b)"]),
    ],
)
def test_targets(target, picked):
    rules = {"b.1.start_upper_hand": True, "b.3.boxes": 0}
    _, events = fate(
        ("2xgalleon", {"action": "advantage", "target": target}),
        ("sloop+frigate+merchantman", HOLD),
        rules=rules,
    )
    assert column(events, "target")[:2] == picked


def test_the_escort_goes_for_whoever_is_close_to_a_merchantman():
    raid = HOLD | {
        "action": [{"when": "pilot == 1", "do": "close"}, "hold"],
        "target": [{"when": "enemy.merchant", "do": "first"}],
    }
    _, events = fate(("2xsloop/2xgalleon", raid), ("2xfrigate/2xmerchantman", "escort"), [4, 0])
    answer = next(event for event in events if event.get("side") == "b")
    assert (answer["action"], answer["target"][:7]) == ("close", "galleon")


@settings(max_examples=25)
@given(arbitrary.fate(fleets=True))
def test_nobody_acts_twice_or_once_out(case):
    case = case.matchup
    out, acted, events = set(), set(), []
    play_out([case], 0, 0, 1, events=events)
    for turn in events:
        if turn["kind"] == "turn" and not case.is_duel:
            assert not out & {turn["ship"], turn["target"]}
            now = {(turn["round"], ship) for ship in turn["acting"]}
            assert not acted & now
            acted |= now
            out |= {
                turn[name]
                for name, who in (("ship", "actor"), ("target", "defender"))
                if turn[who]["taken_out"]
            }
            out |= {turn["ship"]} if turn["action"] == "concede" else set()
            assert not out & set(turn["holders"])


def test_mirror_fleets_come_out_even():
    score = wg.battle("sloop+2xfrigate:brawler", "sloop+2xfrigate:brawler", battles=8000).to_dict()[
        "score"
    ]
    assert abs(score["value"] - 0.5) < SIGMAS * standard_error(score)


def test_the_order_of_listing_changes_nothing():
    one = wg.battle(
        "sloop+frigate/2xgalleon:brawler", "merchantman+frigate:raker", battles=500
    ).to_dict()
    other = wg.battle(
        "2xgalleon/frigate+sloop:brawler", "frigate+merchantman:raker", battles=500
    ).to_dict()
    assert (one["counts"], one["rounds"]) == (other["counts"], other["rounds"])
    assert one["metrics"]["a"]["ships"][0]["damage"] == other["metrics"]["a"]["ships"][3]["damage"]


def test_the_ships_results_add_up_to_their_sides():
    result = wg.battle(
        "2xsloop+frigate:wolf_pack", "galleon+merchantman:escort", battles=500
    ).to_dict()["metrics"]
    for side, other in ("ab", "ba"):
        own = result[side]
        assert (
            sum(ship["damage"]["dealt"]["total"] for ship in own["ships"])
            == result[other]["damage"]["taken"]["total"]
        )
        assert sum(int(n) * each["total"] for n, each in own["ships_lost"].items()) == sum(
            500 - s["outcome"]["survives"]["total"] for s in own["ships"]
        )
    assert result["a"]["upper_hand"]["passed"]["total"] > 0


def test_worth_finds_the_even_fight():
    found = wg.worth("sloop:raker", "frigate:raker", battles=1500).to_dict()
    assert (found["enough"], len(found["counts"])) == (2, 3)
    assert (
        found["counts"][1]["score"]
        == wg.battle("2xsloop:raker", "frigate:raker", battles=1500).to_dict()["score"]
    )
