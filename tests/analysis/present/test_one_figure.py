"""One thing has one figure, wherever a result gives it."""

import pytest

import weathergage as wg
from analysis.present.blocks import Picture
from analysis.questions.encounter.opponents import Opponent, Stage
from sim.scenario.wording.words import per_cent
from tests.helpers import said
from weathergage._lab import scenario_of

GIVES_UP = {
    "gives_up": {
        "base": "brawler",
        "action": [{"when": "round > 2", "do": "concede"}, "close", "rake", "broadside"],
    }
}
SPLINTERS = {
    "name": "Splinters",
    "on": ["rake", "broadside"],
    "when": "margin >= 1",
    "then": [{"when": "margin >= 5", "enemy": {"out": True}}, {"enemy": {"hit": 3}}],
}


def test_a_ship_that_gives_up_is_lost_in_every_table():
    result = wg.battle("2xgalleon:gives_up", "2xgalleon:brawler", strategies=GIVES_UP, battles=200)
    own = result.to_dict()["metrics"]["a"]
    assert (own["cost"]["ships"]["value"], own["ships_lost"]["2"]["value"]) == (2, 1)
    assert "first fleet 0% 100%" in said(result)


@pytest.mark.parametrize("a", ["frigate:brawler", "2xsloop:brawler"])
def test_a_house_rule_ends_as_many_battles_as_the_table_of_endings_says(a):
    result = wg.battle(a, "frigate:brawler", rules={"trigger": [SPLINTERS]}, battles=1000)
    data = result.to_dict()
    (ends,) = (each["value"] for key, each in data["endings"].items() if "splinters" in key)
    last = sum(data["metrics"][key]["rule_splinters"]["ends"]["value"] for key in "ab")
    assert 0 < ends < last - 0.05
    assert (
        f"ends {per_cent(ends)} of battles, and deals the last blow in another {per_cent(last - ends)}"
        in said(result)
    )


def test_an_opponent_says_which_ship_has_which_change():
    stage = Stage(scenario_of({"set": {"b.2.shoot": 4}, "scene": "fight"}), "frigate")
    steps = ((("sloop", "shoot"), -1), (("sloop", "pilot"), 1))
    assert stage.staged(Opponent((("sloop",) * 3,), "raker", steps)).changes == [
        "shoot 1 (not 2) for ships 1, 3",
        "shoot 3 (not 4) for ship 2",
        "pilot 4 (not 3)",
    ]


def test_sinking_the_pursuer_is_not_getting_away():
    ships = {
        "ox": {"base": "sloop", "pilot": 1, "shoot": 4, "physique": 5},
        "cog": {"base": "sloop"},
    }
    result = wg.overview(ships=ships, battles=1000)
    (escape,) = (each for each in result.to_dict()["answers"] if each["scene"] == "escape")
    cell = next(each for each in escape["cells"] if each["a"] == "ox:expert")
    sinks = cell["ways"]["a"]["endings"]["sunk"]["value"]
    assert sinks > 0.05
    assert f"ox gets away {cell['rates']['a']['value'] - sinks:.0%} of the time" in said(result)
    assert f"ox takes the cog out {sinks:.0%} of the time" in said(result)


def test_a_lone_bar_is_named_for_what_it_shows():
    result = wg.battle("sloop:raker", "galleon:raker", scene="escape", battles=200)
    titles = {each.name: each.title for each in result._blocks if isinstance(each, Picture)}
    assert titles["broadside_risk"] == "Shifts dealt, for each rake"
