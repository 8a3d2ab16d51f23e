"""Scenes as users meet them: files, refusals, verdicts, and every command."""

import json
import tomllib

import pytest

import weathergage as wg
from analysis.present.lengths import lengths_of
from tests.helpers import cli, error_of, matchup, refused

SCENES = ("fight", "skirmish", "hunt", "escape", "blockade", "convoy")
TINY = {"set": {"max_rounds": 4}, "battles": 200}
RUN = ("sloop:runner", "galleon:brawler")


def words(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("name", SCENES)
def test_a_built_in_scene_prints_as_a_file_that_is_the_same_scene(name, here):
    (here / "mine.toml").write_text(cli("rules", name).stdout)
    built_in = matchup("sloop", "merchantman", scene=name)
    assert matchup("sloop", "merchantman", scene="mine.toml") == built_in
    assert matchup("sloop", "merchantman", "mine.toml") == built_in
    assert name in cli("rules").stdout


def test_a_house_rule_prints_as_a_file(here):
    wg.rules("sloops_rake", out="rule.toml")
    assert tomllib.loads((here / "rule.toml").read_text())["modifier"][0]["to"] == "rake"
    refused(["rules", "blokade"], "blokade", "blockade")


def test_rules_and_set_win_over_the_scene():
    found = matchup("sloop", "frigate", {"max_rounds": 5}, scene="fight", set=["scene.undecided=b"])
    assert (found.rules.max_rounds, found.rules.start_range) == (5, "close")
    assert (found.scene.name, found.scene.undecided) == ("fight", "b")


def test_a_bare_side_plays_expert_in_a_scene_and_beside_one():
    data = wg.compare("sloop", "sloop:brawler", ["fight"], **TINY).to_dict()
    assert data["baseline"]["a"] == data["variants"][0]["result"]["a"] == "sloop:expert"


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        (["--scene", "ambush"], ["ambush", "blockade", "[scene]"]),
        (["--scene", "convoy"], ["merchant on side b", "merchantman"]),
        (["--scene", "convoy", "--system", "tempo"], ["needs a merchant", "merchant = true"]),
        (["--set", "scene.a_wins=b.sunk >= 1"], ["b.sunk", "b.out"]),
        (["--set", "scene.a_may_flee=a.fled > 0"], ["a.fled", "has_closed"]),
        (["--set", "scene.b_wins=a.afloat == 1"], ["before the first action", "a.afloat == 1"]),
        (["--set", "scene.undecided=c"], ["less_hurt"]),
        (["--set", "scene.a_win=round > 2"], ["a_win", "a_wins"]),
    ],
)
def test_a_bad_scene_is_refused_with_what_is_allowed(more, expected):
    refused(["battle", "sloop", "galleon", *more], *expected)


def test_a_file_without_a_scene_is_no_scene(here):
    (here / "rules.toml").write_text("max_rounds = 5")
    refused(["battle", "sloop", "galleon", "--scene", "rules.toml"], "rules.toml", "--rules")
    (here / "rules.toml").write_text('[scene]\na_wins = "b.gold > 2"')
    refused(["battle", "sloop", "galleon", "--scene", "rules.toml"], "rules.toml", "a_wins", "gold")


def test_the_verdict_speaks_the_scenes_language():
    result = wg.battle(*RUN, scene="escape", battles=20_000)
    data = result.to_dict()
    rate, way = data["rates"]["a"]["value"], data["ways"]["a"]
    said = f"The sloop (playing runner) gets away {rate:.0%} of the time, usually by round {way['usually_by']}"
    assert words(result).startswith(said)
    scarred = data["metrics"]["a"]["winner"]["wounded"]["value"]
    assert scarred == pytest.approx(0.2, abs=0.025)
    assert f"{said}. {scarred:.0%} of its wins come with a consequence." in words(result)
    assert "The scene is escape." in words(result)
    for key, each in data["ways"].items():
        total = sum(ending["value"] for ending in each["endings"].values())
        assert total == pytest.approx(data["rates"][key]["value"])


def test_usually_is_three_in_four_of_that_sides_wins(here):
    import pandas as pd

    data = wg.battle(*RUN, scene="escape", battles=4000, records="r.csv").to_dict()
    table = pd.read_csv("r.csv")
    for key in "ab":
        rounds, by = table[table.outcome == key].rounds, data["ways"][key]["usually_by"]
        assert (rounds < by).mean() < 0.75 <= (rounds <= by).mean()


def test_a_solved_scene_tells_what_a_sampled_one_does():
    exact, played = (
        wg.solve(*RUN, scene="escape").to_dict(),
        wg.battle(*RUN, scene="escape").to_dict(),
    )
    assert exact["ways"]["a"]["usually_by"] == played["ways"]["a"]["usually_by"]
    for share, count in zip(exact["rounds"]["shares"], played["rounds"]["counts"], strict=True):
        assert count / 100_000 == pytest.approx(share, abs=error_of(share, 100_000))
    for name, each in exact["ways"]["b"]["endings"].items():
        assert played["ways"]["b"]["endings"][name]["value"] == pytest.approx(
            each["value"], abs=error_of(each["value"], 100_000)
        )


def test_a_raid_is_lost_when_the_merchants_get_away():
    result = wg.battle(
        "sloop:raker", "2xmerchantman:runner", scene="convoy", set={"b.pilot": 9}, battles=300
    )
    assert result.to_dict()["rates"]["b"]["value"] > 0.95
    assert "gets the cargo away" in words(result)


def test_a_users_scene_is_told_in_their_words_as_text(here):
    scene = {
        "name": "<b>toll</b> \U0001f3f4\u200d\u2620",
        "a_wins": "b.wounds >= 20",
        "a_feat": "makes {them} pay",
    }
    result = wg.battle(
        "frigate:brawler", "galleon:raker", scene=scene, battles=500, out="page.html"
    )
    assert "makes {them} pay" in words(result)
    assert "<b>toll" not in (here / "page.html").read_text()


def test_a_plain_verdict_mentions_the_ships_that_get_away():
    said = words(wg.battle("sloop", "galleon", set={"allow_flee": True}, battles=500))
    assert "a ship gets away" in said
    assert "--scene" in said


@pytest.mark.parametrize("system", ["fate", "tempo"])
def test_every_battle_shows_its_length_and_its_cost(system):
    said = words(wg.battle("sloop", "frigate", system=system, battles=500, details=True))
    assert "How long battles last" in said
    assert "What it costs each side" in said
    assert "ships lost" in said


@pytest.mark.parametrize(
    "lengths",
    [[5], [0, 0, 3, 1], [1] * 30, [9] * 12 + [0] * 60 + [1], [0] * 29 + [7], [1] + [0] * 28 + [99]],
)
def test_the_distribution_holds_every_battle_in_a_few_rows(lengths):
    table, _ = lengths_of(lengths, len(lengths), sum(lengths))
    assert len(table.rows) <= 12
    assert sum(row[1].estimate["value"] for row in table.rows) == pytest.approx(1)


@pytest.mark.end_to_end
@pytest.mark.parametrize(
    "command",
    [
        ["battle", *RUN],
        ["replay", *RUN],
        ["solve", "sloop", "sloop"],
        ["advise", "sloop:runner", "sloop:brawler"],
        ["train", "sloop", "2xsloop:brawler"],
        ["matrix", *RUN],
        ["worth", *RUN, "--max", 2],
        ["compare", *RUN, "--variant", "scene.undecided=a"],
        ["sweep", *RUN, "--vary", "scene.undecided=a,b,less_hurt"],
        ["weights", *RUN],
        ["audit", *RUN],
        ["tune", *RUN, "--vary", "a.pilot=3..6"],
    ],
    ids=lambda command: command[0],
)
def test_every_command_plays_a_scene_and_runs_again_from_its_file(command, here, few_scripts):
    first = cli(
        *command, "--scene", "escape", "--set", "max_rounds=3", "-n", 200, "--out", "r.json"
    )
    assert first.exit_code == 0, first.stderr
    assert "The scene is escape." in " ".join(first.stdout.split())
    again = cli("rerun", "r.json", "--json")
    assert (again.exit_code, again.stderr) == (0, "")
    assert json.loads(again.stdout)["kind"] == command[0]


@pytest.mark.end_to_end
def test_a_report_on_a_convoy_leaves_out_the_pairs_that_have_no_cargo(here):
    (here / "study.toml").write_text(
        'scene = "convoy"\nbattles = 100\nroster = ["sloop", "merchantman"]\nvariants = []\nsweep = []\n'
        'feature = ["sloop:brawler", "merchantman:runner"]\nset.max_rounds = 3\ntune.vary = ["sloop.shoot=2..3"]'
    )
    result = cli("report", "study.toml")
    assert (result.exit_code, "table of matchups is left out" in result.stderr) == (0, True)
    assert "The scene is convoy." in (here / "report" / "index.html").read_text()


def test_a_party_and_house_rules_may_be_in_files_of_their_own(here):
    (here / "party.toml").write_text(
        'a.fate_points = 9\nrake_bonus = 1\n[[modifier]]\nto = "rake"\nadd = 1'
    )
    (here / "house.toml").write_text("rake_bonus = 2")
    ran = cli("battle", *RUN, "--rules", "party.toml", "--rules", "house.toml", "-n", 50, "--json")
    data = json.loads(ran.stdout)
    assert (data["ships"]["a"][0]["fate_points"], len(data["modifiers"])) == (9, 1)
    assert data["rules"]["rake_bonus"] == 2
