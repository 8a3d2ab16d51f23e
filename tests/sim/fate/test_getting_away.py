"""`allow_escape`, `has_closed`, and the strategies that play only where they are named."""

import pytest

import weathergage as wg
from tests.scripted import fate

RUNS = {"action": [{"when": "not has_closed", "do": "close"}, "escape", "hold"]}
LETS_GO = {"action": "hold", "defend": "none", "escape": "allow"}


def actions(events):
    return [event["action"] for event in events if event.get("side") == "a"]


@pytest.mark.parametrize("enemy", ["galleon", "2xgalleon"])
def test_a_ship_has_closed_from_then_on(enemy):
    _, events = fate(("sloop", RUNS), (enemy, LETS_GO), rules={"max_rounds": 3})
    assert actions(events) == ["close", "escape", "hold"]
    _, events = fate(
        ("sloop", RUNS), (enemy, LETS_GO), rules={"max_rounds": 2, "start_range": "close"}
    )
    assert actions(events) == ["escape", "hold"]


@pytest.mark.parametrize("ships", ["sloop", "2xsloop"])
def test_without_escape_a_script_falls_back(ships):
    rules = {"start_range": "close", "allow_escape": False}
    _, events = fate(
        (ships, {"action": ["break_away", "escape"]}), ("galleon", LETS_GO), rules=rules
    )
    assert set(actions(events)) == {"advantage"}


def test_the_result_says_which_script_falls_back():
    notes = wg.battle(
        "sloop:skirmisher", "frigate:brawler", set="allow_escape=false", battles=9
    ).to_dict()["notes"]
    assert notes == [
        "The script skirmisher can be left with no legal action here, as at close range without the "
        "upper hand. It then falls back on advantage."
    ]


def test_a_new_strategy_joins_no_table_and_yields_to_a_user_s_own():
    def played(**options):
        sides = wg.matrix(roster=["sloop"], battles=1, expert=False, **options).to_dict()["sides"]
        return [side.partition(":")[2] for side in sides]

    usual = ["captain", "brawler", "berserker", "raker", "skirmisher", "random"]
    assert played() == usual
    with pytest.warns(UserWarning, match="replaces the built-in"):
        own = played(strategies={"mine": {"base": "raker"}, "runner": {"base": "brawler"}})
    assert own == [*usual, "mine", "runner"]
