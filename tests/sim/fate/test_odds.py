"""The exact odds of one broadside, under house rules."""

import pytest

import weathergage as wg
from sim.fate.reporting import odds

ONE_TURN = {"start_range": "close", "first": "a", "max_rounds": 1, "frigate.boxes": 1}
STRATEGIES = {
    "firer": {"action": ["broadside"], "invoke": "all", "defend": "none"},
    "target": {"action": ["hold"], "defend": "none"},
}
MAGAZINE = {
    "name": "Magazine",
    "on": "broadside",
    "roll": "shoot",
    "against": "physique",
    "then": [
        {"when": "margin >= 4", "enemy": {"hit": "margin - enemy.invokes"}},
        {"when": "margin <= 1 and enemy.consequences_taken > 0", "me": {"hit": 9}},
    ],
}


def rows(rules, b="frigate"):
    return wg.battle("galleon", b, rules=rules, battles=1).to_dict()["single_attack"]


@pytest.mark.parametrize("invokes", [0, 2])
@pytest.mark.parametrize("house", [["critical_hits"], [{"trigger": [MAGAZINE]}, "critical_hits"]])
def test_they_are_those_of_a_duel_of_one_turn(house, invokes):
    rules = [*house, ONE_TURN | {"a.start_invokes": invokes}]
    solved = wg.solve("galleon:firer", "frigate:target", rules=rules, strategies=STRATEGIES)
    a, b, both, _ = (each["value"] for each in solved.to_dict()["rates"].values())
    row = rows(rules)[invokes]
    found = [row[key] for key in ("sinks_target", "sinks_firer", "sinks_both")]
    assert found == pytest.approx([a + both, b + both, both], abs=1e-12)
    assert row["sinks_target"] > rows(ONE_TURN)[invokes]["sinks_target"] + 0.01


def test_a_triggers_hit_is_dealt_too():
    extra = {"name": "Grapeshot", "on": "broadside", "then": [{"enemy": {"hit": 1}}]}
    plain, more = (rows(each, "galleon")[0] for each in (None, {"trigger": [extra]}))
    goes_on = 1 - plain["sinks_target"] - plain["sinks_firer"] + plain["sinks_both"]
    assert more["dealt"] == pytest.approx(plain["dealt"] + goes_on)
    assert more["hurts_target"] == pytest.approx(1)


def test_a_forbidden_broadside_has_no_odds():
    forbid = {"forbid": [{"actions": ["broadside"], "ship": "frigate"}]}
    assert {row["firer"] for row in rows(forbid)} == {"galleon"}
    assert rows("reload") == rows(None)


def test_nor_has_one_with_too_many_ways_to_come_out(monkeypatch):
    monkeypatch.setattr(odds, "MOST_WAYS", 2)
    result = wg.battle("galleon", "frigate", rules="critical_hits", battles=1)
    assert (result.to_dict()["single_attack"], "One broadside" in str(result)) == ([], False)
