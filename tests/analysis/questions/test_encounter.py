"""The encounter builder."""

import json
import re
import shlex
from itertools import permutations

import pytest
from markupsafe import escape

import weathergage as wg
from analysis.present import render
from analysis.questions.encounter import command as encounter
from analysis.questions.encounter.constraints import EncounterConstraints, Figures
from analysis.questions.encounter.opponents import Opponent, Stage, variations
from analysis.questions.encounter.screening import Screener
from sim.learn import habits
from sim.run.runner import Runner
from sim.scenario.wording.scripts import how_to_play
from tests.helpers import cli, lab_for, matchup, refused, said
from weathergage._lab import scenario_of

STUNT = {"name": "<i>Raking fire</i>", "ship": "sloop", "to": "rake", "add": 1}
PARTY = {"sloop": {"fate_points": 3, "marked_boxes": [1]}, "modifier": [STUNT]}
TURN = "On its turn, passing over what it cannot do"
SHORT = {"set": {"max_rounds": 5}, "battles": 1000}


@pytest.fixture(scope="module")
def found():
    return wg.encounter(
        "sloop",
        win="60%",
        tolerance=0.1,
        rounds=(2, 5),
        hurt="0.2..0.9",
        rules=PARTY,
        roster=["sloop", "frigate"],
        **SHORT,
    )


@pytest.mark.end_to_end
def test_three_unlike_opponents_meet_the_wishes(found):
    data = found.to_dict()
    entries = data["encounters"]
    assert (len({each["b"] for each in entries}), data["unmet"], data["nearest"]) == (3, [], [])
    for each in entries:
        assert 0.5 <= each["score"]["value"] <= 0.7
        assert (
            each["in_rounds"]["value"] == sum(each["result"]["rounds"]["counts"][1:5]) / 1000 >= 0.5
        )
        assert 0.2 <= each["hurt"]["value"] <= 0.9
        assert each["best"]["score"]["value"] <= each["score"]["value"]
        assert all(key.startswith("b.") for key in each["set"])
        assert (each["strategies"], 3 <= len(each["how_to_play"]) <= 4) == ({}, True)
        assert 2 <= len(each["typical"]["lines"]) <= 6


def test_the_printed_command_gives_the_same_figures(here):
    (here / "party.json").write_text(json.dumps(PARTY))
    asked = [
        "sloop",
        "2xsloop",
        "--win",
        0.5,
        "--tolerance",
        0.2,
        "--play",
        "brawler",
        "--rules",
        "party.json",
    ]
    ran = cli("encounter", *asked, "--set", "max_rounds=4", "-n", 500, "--seed", 7, "--json")
    (entry,) = json.loads(ran.stdout)["encounters"]
    again = json.loads(cli(*shlex.split(entry["command"])[1:], "--json").stdout)
    assert {key: again[key] for key in entry["result"]} == entry["result"]
    assert (again["score"], again["seed"]) == (entry["score"], 7)


def test_the_search_never_sees_the_dice_that_confirm(monkeypatch):
    seeds, run = {}, Runner.run

    def watched(self, runs, step="", last=False):
        seeds.setdefault(step.split()[0], set()).update(each.seed for each in runs)
        return run(self, runs, step, last)

    monkeypatch.setattr(Runner, "run", watched)
    wg.encounter("sloop:raker", "sloop", **SHORT)
    assert seeds["Trying"].isdisjoint(seeds["Confirming"])


@pytest.mark.parametrize(
    "options",
    [
        {"rules": PARTY},
        {"set": ["sloop.fate_points=9", "sloop.shoot=4"]},
        {"rules": {"modifier": [STUNT | {"ship": "a"}], "a": {"fate_points": 2}}},
        {"ships": {"sloop": {"base": "sloop", "fate_points": 9, "filled_consequences": [1]}}},
    ],
)
@pytest.mark.filterwarnings("ignore:.*replaces the built-in")
def test_nothing_of_the_partys_reaches_an_opponent_of_its_class(options):
    stage = Stage(scenario_of({"scene": "fight", **options}), "sloop")
    staged = stage.staged(Opponent((("frigate", "sloop"),), "brawler")).matchup
    plain = matchup("sloop", "frigate+sloop")
    assert [ship.written for ship in staged.sides[1].ships] == [
        ship.written for ship in plain.sides[1].ships
    ]
    assert staged.modifiers_of(1, 1) == ()
    assert staged.sides[0].ships[0].fate_points > 0


def test_what_is_set_for_side_b_is_kept_and_changed_from():
    stage = Stage(scenario_of({"scene": "fight", "set": ["b.1.shoot=6"]}), "sloop")
    staged = stage.staged(
        Opponent((("frigate", "frigate"),), "brawler", ((("frigate", "shoot"), -1),))
    )
    assert [ship.shoot for ship in staged.matchup.sides[1].ships] == [5, 3]
    assert staged.values == {"b.1.shoot": 5, "b.2.shoot": 3}


def test_a_file_with_only_the_partys_ship_is_no_roster():
    own = {"Revenge": {"base": "sloop", "fate_points": 4}}
    assert "galleon" in Stage(scenario_of({"ships": own}), "Revenge").usual_roster()
    own |= {"cutter": {"base": "sloop"}}
    assert Stage(scenario_of({"ships": own}), "Revenge").usual_roster() == ["cutter"]


@pytest.mark.end_to_end
def test_if_nothing_fits_it_says_which_wish_and_shows_the_nearest(here):
    result = cli(
        "encounter",
        "sloop:raker",
        "galleon",
        "--win",
        0.99,
        "--rounds",
        "1..12",
        "-n",
        500,
        "--out",
        "r.toml",
    )
    words = said(result.stdout)
    assert (result.exit_code, "The nearest is a galleon" in words) == (0, True)
    assert "against which the chance is" in words
    assert "last that long" not in words
    assert "r.toml was not written" in result.stderr
    assert not (here / "r.toml").exists()


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        (["--rounds", "13..20"], ["13..20", "1 to 12", "max_rounds=20"]),
        (["--rounds", "8..4"], ["reversed", "4..8"]),
        (["--rounds", "0..4"], ["LO..HI", "from 1"]),
        (["--rounds", "six"], ["six", "4..8"]),
        (["--win", "7"], ["7", "0.7 or 70%"]),
        (["--tolerance", "0"], ["tolerance", "0.0001"]),
        (["--hurt", "0.5..2"], ["0.5..2", "0 to 1"]),
        (["--hurt", "0..0.1", "--set", "a.marked_boxes=2"], ["starts with 2 of its 5", "0.4"]),
        (["--hurt", "0..0.05", "--win", "0.1"], ["loses only by being hurt", "0.14"]),
        (["--set", "scene.a_wins=b.gold > 1"], ["b.gold", "b.wounds"]),
        (["--scene", "none"], ["needs a scene"]),
        (["--scene", "convoy", "--roster", "frigate"], ["needs a merchant"]),
        (["--play", "expert"], ["no person could run", "brawler"]),
        (["galleon:raker", "--play", "brawler"], ["not both"]),
        (["galleon", "--tolerance", "0.1"], ["--win"]),
    ],
)
def test_bad_wishes_are_refused_before_any_battle(more, expected, monkeypatch):
    monkeypatch.delattr(Runner, "run")
    refused(["encounter", "sloop", *more], *expected)


@pytest.mark.end_to_end
def test_the_page_has_boxes_to_tick_and_keeps_text_as_text(found, here):
    found.save("scene.html")
    page, data = (here / "scene.html").read_text(), found.to_dict()
    party = page[page.index("<h2>The party") : page.index('class="opponents"')]
    assert (party.count('type="checkbox"'), party.count(" checked")) == (2 + 1 + 3, 1)
    assert "&lt;i&gt;Raking fire&lt;/i&gt;: +1 to rake" in party
    assert page.count("Raking fire") == 1
    for each in data["encounters"]:
        assert all(
            escape(line) in page
            for line in (*each["how_to_play"], *each["advice"], *each["typical"]["lines"])
        )
    assert not re.search(r"<script|https?://", page)


@pytest.mark.end_to_end
def test_the_rules_file_gives_the_first_opponents_battle(found, here):
    found.save("first.toml")
    first = found.to_dict()["encounters"][0]
    again = wg.battle(
        "sloop:ordinary", first["b"], rules="first.toml", battles=1000, effort="quick"
    )
    assert again.to_dict()["score"] == first["score"]
    assert first["b"] in (here / "first.toml").read_text().splitlines()[0]


def test_the_typical_battle_is_one_of_the_run_that_ends_in_the_commonest_way():
    sides = ("sloop:runner", "frigate:brawler")
    chase = {"scene": "escape", "set": {"max_rounds": 3}}
    (entry,) = wg.encounter(*sides, battles=1000, **chase).to_dict()["encounters"]
    told = wg.replay(*sides, entry["typical"]["battle"], **chase).to_dict()
    ways = entry["result"]["ways"]
    rates = {
        (key, name): each["value"] for key in ways for name, each in ways[key]["endings"].items()
    }
    assert (told["outcome"], told["ending"]) == max(rates, key=rates.get)
    assert entry["typical"]["lines"][-1].endswith(f", in round {told['rounds']}.")
    assert entry["careless"]["strategy"] == "bolter"


def test_a_users_script_is_told_and_returned_in_the_shape_of_a_file():
    own = {
        "wary": {
            "base": "brawler",
            "action": [{"when": "wounds >= 50", "do": "concede"}, {"do": "broadside"}],
        }
    }
    (entry,) = wg.encounter("sloop:raker", "sloop:wary", strategies=own, **SHORT).to_dict()[
        "encounters"
    ]
    assert (
        entry["how_to_play"][0]
        == f"{TURN}: if the percentage of its hull that is used up is 50 or more, concede; else fire a broadside."
    )
    again = wg.battle(
        "sloop:raker", entry["b"], scene="fight", strategies=entry["strategies"], **SHORT
    )
    assert again.to_dict()["score"] == entry["score"]


def test_a_script_is_told_without_the_rules_that_the_scene_never_comes_to():
    fight, hunt = (
        how_to_play(matchup("sloop", "frigate:brawler", scene=s), 1) for s in ("fight", "hunt")
    )
    assert fight[0] == f"{TURN}: with the upper hand, rake; else fire a broadside."
    assert hunt[0].startswith(f"{TURN}: if at long range, close in; else")
    assert "escape" in hunt[-1]
    assert "escape" not in " ".join(fight)


@pytest.mark.end_to_end
def test_a_saved_encounter_opens_and_runs_again(found, here):
    found.save("e.json")
    assert str(wg.load("e.json")) == str(found)
    assert list(found.to_frame()["b"]) == [each["b"] for each in found.to_dict()["encounters"]]
    wg.encounter("sloop", "2xsloop:brawler", out="small.json", **SHORT)
    assert wg.rerun("small.json") == wg.load("small.json")


def test_it_works_in_the_tempo_system(here):
    result = wg.encounter(
        "sloop:captain", "sloop", system="tempo", set={"max_rounds": 4}, battles=200, out="t.html"
    )
    entries = result.to_dict()["encounters"]
    assert {each["b"] for each in entries} == {"sloop:gunner", "sloop:rammer", "sloop:boarder"}
    assert all(len(each["how_to_play"]) == 3 for each in entries)
    assert (here / "t.html").read_text().count('type="checkbox"') == 4 * 30


def test_a_change_is_small():
    kind, tweaks = Opponent((("sloop",),), "brawler"), [("sloop", "pilot"), ("sloop", "shoot")]
    steps = {tuple(dict(each.steps).get(t, 0) for t in tweaks) for each in variations(kind, tweaks)}
    grid = {(x, y) for x in range(-2, 3) for y in range(-2, 3)}
    assert steps == {each for each in grid if 0 < sum(map(abs, each)) <= 3}


def test_an_opponent_that_sinks_itself_comes_after_one_that_fights():
    with lab_for({"scene": "fight"}) as lab:
        wishes = EncounterConstraints(0.7, 0.2, None, None)
        screener = Screener(lab, Stage(lab.scenario, "sloop"), wishes, [], True, breadth=15)
        screener.look(kinds := screener.kinds((("frigate",),)))
    follies = {each.script: screener.seen[each].folly for each in kinds}
    assert follies["berserker"] > 0.3 > follies["marauder"] >= follies["privateer"] == 0
    assert screener.choose(1)[0].script not in ("berserker", "brawler")


def scout_of(lab, party, win):
    return Screener(
        lab,
        Stage(lab.scenario, party),
        EncounterConstraints(win, 0.05, None, None),
        ["brawler"],
        False,
        breadth=15,
    )


def test_no_more_ships_are_tried_where_more_are_no_harder():
    largest, changes = {}, {"a.fate_points": 6, "max_rounds": 6, "succeed_at_cost": True}
    for scene, ship in (("blockade", "galleon"), ("fight", "sloop")):
        with lab_for({"scene": scene, "set": changes}) as lab:
            screener = scout_of(lab, "frigate", 0.05)
            screener.look(screener.smallest([ship]))
            screener.unmustered = [ship]
            screener._muster()
        largest[scene] = max(len(each.ships) for each in screener.seen)
    assert largest["blockade"] <= 3 < largest["fight"]


def test_a_near_miss_with_other_ships_comes_before_the_same_ships_under_another_script():
    with lab_for({"scene": "fight"}) as lab:
        screener = scout_of(lab, "sloop:raker", 0.7)
    first, twin, other = (
        Opponent(((ship,),), script)
        for ship, script in (("frigate", "raker"), ("frigate", "brawler"), ("galleon", "brawler"))
    )
    for score, second in ((0.755, other), (0.9, twin)):
        scores = {first: 0.7, twin: 0.71, other: score}
        screener.seen = {each: Figures(own, 1, 0.5, 0, 0) for each, own in scores.items()}
        assert screener.choose(2) == [first, second]


@pytest.mark.end_to_end
def test_it_goes_on_picking_only_while_that_is_cheap(monkeypatch):
    def confirmed(most_work):
        monkeypatch.setattr(encounter, "_MOST_WORK", most_work)
        found = wg.encounter("sloop:raker", "sloop", win=0.5, tolerance=0.001, **SHORT)
        return found.to_dict()["search"]["confirmed"]

    monkeypatch.setattr(encounter, "_SURE_WAVES", 1)
    monkeypatch.setattr(encounter, "_WAVES", 2)
    assert confirmed(0) <= 3 < confirmed(100)


@pytest.mark.end_to_end
def test_the_party_is_ordinary_and_each_opponent_shows_it_from_careless_to_perfect(found):
    data = found.to_dict()
    assert (data["a"], "was not measured at any table" in said(found)) == ("sloop:ordinary", True)
    for each in data["encounters"]:
        scores = {at["skill"]: at["score"] for at in each["by_skill"]}
        assert [scores[0], scores[0.75], scores[1]] == [
            each["careless"]["score"],
            each["score"],
            each["perfect"],
        ]
        assert each["careless"]["score"]["high"] < each["perfect"]["low"]
    first = data["encounters"][0]
    perfect = wg.battle(
        "sloop", first["b"], rules=first["rules_file"], battles=1000, effort="quick"
    )
    assert perfect.to_dict()["score"] == first["perfect"]


@pytest.mark.end_to_end
def test_the_advice_scores_what_it_says_and_its_mistake_costs_something(found):
    for each in found.to_dict()["encounters"]:
        advised = each["advised"]
        again = wg.battle(
            "sloop:advised",
            each["b"],
            rules=each["rules_file"],
            strategies=advised["strategies"],
            battles=1000,
        )
        assert again.to_dict()["score"] == advised["score"]
        assert 3 <= len(each["advice"]) <= 5
        assert advised["score"]["low"] > each["careless"]["score"]["high"]
        assert advised["mistake"]["score"]["high"] < advised["score"]["low"]


def test_a_party_that_is_told_to_flee_is_not_also_told_to_close_in(monkeypatch):
    monkeypatch.setattr(habits, "_RUNS", 10)
    monkeypatch.setattr(habits, "_BATTLES", 10_000)
    data = wg.encounter("sloop", "frigate:brawler", scene="escape", **SHORT).to_dict()
    advice = " ".join(data["encounters"][0]["advice"])
    assert "Flee whenever" in advice and "At long range" not in advice


@pytest.mark.end_to_end
def test_the_advices_chance_is_printed_only_under_all_of_it(found, monkeypatch):
    advice, seen = found.to_dict()["encounters"][0]["advice"], set()
    for lines in range(18, 36):
        monkeypatch.setattr(render, "MOST_LINES", lines)
        text = " ".join(str(found).split())
        seen.add(is_whole := all(each in text for each in advice))
        assert ("Following that" in text, "cut short" in text) == (is_whole, not is_whole)
    assert seen == {True, False}


def test_a_typical_battle_shows_both_sides_turns():
    (entry,) = wg.encounter("sloop:raker", "frigate:marauder", **SHORT).to_dict()["encounters"]
    for line in entry["typical"]["lines"][:-2]:
        turns = line.partition(": ")[2].split("; ")
        assert [each.split()[0] for each in turns] == ["sloop", "frigate"]


@pytest.mark.end_to_end
@pytest.mark.parametrize(
    ("wish", "holds"),
    [
        ({"including": "merchantman"}, lambda names: "merchantman" in names),
        ({"min_ships": 3}, lambda names: len(names) >= 3),
    ],
    ids=["including", "min_ships"],
)
def test_part_of_the_enemy_may_be_fixed(wish, holds):
    few = {"roster": ["sloop"], "play": "brawler", "tolerance": 0.25, "battles": 200}
    data = wg.encounter("frigate:raker", win=0.5, **wish, **SHORT | few).to_dict()
    fleets = [
        [ship["name"] for ship in each["result"]["ships"]["b"]]
        for each in data["encounters"] or data["nearest"]
    ]
    assert any(each[1:] for each in fleets)
    assert all(map(holds, fleets))


def test_a_part_that_cannot_be_fixed_is_refused():
    refused(["encounter", "sloop", "galleon", "--including", "sloop"], "settles", "--including")
    refused(
        ["encounter", "sloop", "--including", "galeon"], "--including", "Did you mean 'galleon'"
    )
    refused(["encounter", "sloop", "--min-ships", "13", "--system", "tempo"], "from 1 to 12")


def test_it_prefers_a_scene_that_ends_in_its_own_way_and_hangs_least_on_skill():
    with lab_for({"scene": "blockade", "set": {"a.fate_points": 6}}) as lab:
        screener = scout_of(lab, "frigate:ordinary", 0.7)
        screener.look(sunk := screener.kinds((("merchantman",),)))
    assert screener.seen[sunk[0]].astray > 0.1
    one, other = (Opponent(((ship,),), "brawler") for ship in ("frigate", "galleon"))
    for first, second in permutations((one, other)):
        screener.seen = {
            first: Figures(0.6, 1, 0.5, 0, 0, 0.01),
            second: Figures(0.6, 1, 0.5, 0, 0, 0.5),
        }
        screener.careless = {}
        assert screener.choose(1) == [first]
        screener.seen[second] = screener.seen[first]
        screener.careless = {first: 0.4, second: 0.05}
        assert screener.choose(1) == [first]
