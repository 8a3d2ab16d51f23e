"""`voyage`, and the commands that take a voyage in place of two sides."""

import html
import json
import re
import tomllib
from dataclasses import replace

import pytest

import weathergage as wg
from analysis.present.render import MOST_LINES
from analysis.questions.voyage import picking
from sim.run import sailing
from sim.run.runner import Runner
from tests.helpers import ROOT, cli, error_of, refused, said
from weathergage import _lab

pytestmark = pytest.mark.usefixtures("captains", "here")
NIGHT = """
party = "frigate"
set = { "a.fate_points" = 3 }

[[leg]]
name = "The <picket>"
enemy = "sloop:brawler"

[[leg]]
name = "The flagship"
enemy = "frigate:raker"
rest = "none"
fate_points = 1
"""
OPEN = re.sub(r"enemy = .*\n", "", NIGHT) + '[[leg]]\nrest = "repairs"\n'


@pytest.fixture
def night(here):
    (here / "night.toml").write_text(NIGHT)
    return "night.toml"


def test_the_answer_says_how_likely_where_it_ends_and_what_is_left(night):
    result = wg.voyage(night, battles=3000)
    data, rows = result.to_dict(), result.records()
    first, last = data["legs"]
    assert rows["completed"].mean() == pytest.approx(data["score"]["value"])
    assert (rows["legs_passed"] == 1).mean() == pytest.approx(last["ends"]["value"])
    assert first["ends"]["value"] + last["ends"]["value"] + data["score"]["value"] == pytest.approx(
        1
    )
    there = rows[rows["leg_2_outcome"] != "not_reached"]
    for key in ("hull", "fate_points", "consequences"):
        assert there[f"leg_2_{key}"].mean() == pytest.approx(last["going_in"][key]["value"])
    worst = max(data["legs"], key=lambda leg: leg["ends"]["value"])
    assert f"gets through both legs {data['score']['value']:.0%} of the time" in said(result)
    assert f"most often fails at leg {worst['number']} ({worst['name']})" in said(result)
    assert list(result.tables["voyage"]["passed"]) == [
        each["passed"]["value"] for each in (first, last)
    ]
    assert len(result.plot().axes) == 1


def test_records_can_be_streamed(night, here):
    cli("voyage", night, "-n", 50, "--records", "rows.csv")
    heading, *rows = (here / "rows.csv").read_text().splitlines()
    assert (heading.split(",")[:4], len(rows)) == (
        ["voyage", "completed", "legs_passed", "leg_1_outcome"],
        50,
    )


def test_unless_told_the_party_is_ordinary_and_the_enemy_an_expert(monkeypatch):
    monkeypatch.setattr(_lab, "_EXPERT", replace(_lab._EXPERT, default=True))
    night = {"party": "sloop", "set": {"max_rounds": 2}, "leg": [{"enemy": "sloop"}]}
    for options, sides in (
        ({}, ("ordinary", "expert")),
        ({"expert": False}, ("captain", "captain")),
    ):
        leg = wg.voyage(night, battles=10, **options).to_dict()["legs"][0]["matchup"]
        assert (leg["a"], leg["b"]) == tuple(f"sloop:{each}" for each in sides)


def test_a_replay_is_one_of_the_runs_voyages(night):
    rows = wg.voyage(night, expert=False, battles=400, seed=2).records()
    assert set(rows["legs_passed"]) == {0, 1, 2}
    for number in rows.groupby("legs_passed")["voyage"].first():
        told, row = wg.replay(night, battle=number, expert=False, seed=2), rows.iloc[number]
        data = told.to_dict()
        assert data["completed"] == row["completed"]
        for at, leg in enumerate(data["legs"], 1):
            assert (leg["battle"]["outcome"], leg["battle"]["rounds"]) == (
                row[f"leg_{at}_outcome"],
                row[f"leg_{at}_rounds"],
            )
            assert f"The party begins with {leg['arrival']}." in said(told)
        assert len(data["legs"]) == min(row["legs_passed"] + 1, 2)


def test_a_replay_leaves_out_the_ships_that_were_lost():
    night = {
        "party": "sloop+frigate",
        "after": 1,
        "left": {"sloop": {"out": True}, "2.marked_boxes": [2]},
        "leg": [{}, {"enemy": "sloop", "rest": "none"}],
    }
    (leg,) = wg.replay(night, expert=False).to_dict()["legs"]
    start = leg["battle"]["events"][0]
    assert start["order"] == ["sloop (b)", "frigate 2 (a)"]
    assert "marked box 2" in start["details"][1]
    assert leg["arrival"] == "sloop 1 lost; 1 stress box marked on frigate 2"


def test_what_really_happened_gives_the_odds_of_the_rest(night):
    words = (
        "--after",
        1,
        "--left",
        "fate_points=0",
        "--left",
        "filled_consequences=1",
        "--no-expert",
    )
    data = json.loads(cli("voyage", night, *words, "-n", 20_000, "--json").stdout)
    sheet = {"a.fate_points": 1, "a.filled_consequences": [1]}
    alone = wg.battle(
        "frigate", "frigate:raker", scene="fight", goal="sink", set=sheet, battles=20_000
    )
    assert [each["number"] for each in data["legs"]] == [2]
    assert data["score"]["value"] == pytest.approx(
        alone.score.value, abs=error_of(alone.score.value, 20_000, 20_000)
    )
    assert "begins leg 2 (The flagship) with a mild consequence and 1 fate point." in said(
        cli("voyage", night, *words).stdout
    )


def test_compare_gives_what_a_rest_or_a_rule_is_worth(night):
    given = {"expert": False, "battles": 5000}
    found = wg.compare(night, ["rest=port", "leg.1.rest=port", "repairs"], **given)
    port, idle, repairs = (data := found.to_dict())["variants"]
    assert data["baseline"]["score"] == wg.voyage(night, **given).to_dict()["score"]
    assert (
        repairs["result"]["score"] == wg.voyage(night, rules="repairs", **given).to_dict()["score"]
    )
    gain = port["result"]["score"]["value"] - data["baseline"]["score"]["value"]
    assert (port["verdict"], port["difference"]["value"]) == ("helps a", pytest.approx(gain))
    assert (idle["came_into_play"], idle["difference"]["high"]) == (False, 0)
    assert "with every rest at port" in said(found)
    typed = cli(
        "compare", night, "--variant", "rest=port", "repairs", "--no-expert", "-n", 5000, "--json"
    )
    assert json.loads(typed.stdout)["variants"][0]["result"] == port["result"]


def test_sweep_takes_the_keys_of_legs(night):
    vary = ["rest=none,port", "leg.2.fate_points=0,4"]
    table = wg.sweep(night, vary, expert=False, battles=5000).to_frame()
    scores = table.set_index(["rest", "leg.2.fate_points"])["score"]
    assert scores["none", 0] < min(scores["none", 4], scores["port", 0])
    assert max(scores["none", 4], scores["port", 0]) < scores["port", 4]


@pytest.fixture(scope="module")
def picked():
    night = tomllib.loads(OPEN) | {"party": "frigate:captain", "roster": ["sloop", "frigate"]}
    return wg.voyage(night, win=0.6, battles=20_000)


def test_win_picks_enemies_whose_danger_rises(picked):
    data = picked.to_dict()
    chances = [leg["chance"]["value"] for leg in data["legs"]]
    assert abs(data["score"]["value"] - 0.6) < picking.TOLERANCE
    assert chances == sorted(chances, reverse=True)
    assert all(leg["picked"] for leg in data["legs"])


def test_the_picked_voyage_is_saved_whole(picked, here):
    (here / "far").mkdir()
    picked.save("far/ready.toml")
    again = wg.voyage("far/ready.toml", battles=20_000).to_dict()
    assert [each["passed"] for each in again["legs"]] == [
        each["passed"] for each in picked.to_dict()["legs"]
    ]


def test_win_keeps_the_enemies_that_are_given_and_goes_on_from_what_happened():
    legs = [{}, {"enemy": "merchantman:brawler"}, {}]
    night = {"party": "frigate:captain", "leg": legs, "roster": ["frigate"]}
    data = wg.voyage(
        night, win="50%", after=1, left={"filled_consequences": [2]}, battles=20_000
    ).to_dict()
    assert [(leg["number"], leg["picked"]) for leg in data["legs"]] == [(2, False), (3, True)]
    assert abs(data["score"]["value"] - 0.5) < picking.TOLERANCE


def test_a_chance_that_cannot_be_had_is_said_to_be_missed():
    night = {
        "party": "sloop:captain",
        "leg": [{"enemy": "galleon:brawler"}, {}],
        "roster": ["sloop"],
    }
    assert said(wg.voyage(night, win=0.9, battles=2000)).startswith(
        "No enemies that were tried give 90%"
    )


def test_the_pages_have_each_leg_and_what_to_change(night, here):
    assert (
        cli("voyage", night, "--set", "max_rounds=5", "-n", 2000, "--out", "night.html").exit_code
        == 0
    )
    page = (here / "night.html").read_text()
    assert "<picket>" not in page
    first, second = html.unescape(page).split('<section class="leg">')[1:]
    assert "Leg 1 (The <picket>): A sloop (playing brawler)" in first
    for each in (first, second):
        assert {"How to play it", "Advice for the party", "A typical battle"} <= set(
            re.findall("<h3>(.*?)</h3>", each)
        )
    assert "battered" not in first
    assert re.search(
        r"If the party arrives battered, as with .*consequence.*, give the enemy \w+ \d \(not \d\)",
        second,
    )
    assert "If the party arrives fresh, as with no wounds" in second


def test_a_saved_result_prints_the_same_pages(night, here):
    wg.voyage(night, expert=False, battles=2000, out="plain.json")
    wg.load("plain.json").save("later.html")
    wg.voyage(night, expert=False, battles=2000, out="now.html")
    assert (here / "later.html").read_text() == (here / "now.html").read_text()


def test_the_change_for_a_battered_party_restores_its_odds(night):
    data = wg.voyage(night, expert=False, battles=20_000, out="night.html").to_dict()
    found = data["pages"]["legs"][1]["adjustments"]["battered"]
    usual = data["legs"][1]["chance"]["value"]
    ((marks,),), ((points,),) = found["carried"]["marks"], found["carried"]["fate_points"]
    party = {
        "a.fate_points": points,
        "a.marked_boxes": [n + 1 for n in range(3) if marks >> n & 1],
        "a.filled_consequences": [n + 1 for n in range(2) if marks >> 3 + n & 1],
    }
    scores = [
        wg.battle(
            "frigate", "frigate:raker", scene="fight", goal="sink", set=party | each
        ).score.value
        for each in ({}, found["set"])
    ]
    assert found["is_enough"]
    assert abs(scores[1] - usual) < 0.08 < usual - scores[0]


def test_its_own_file_is_not_written_over(night, here):
    refused(["voyage", night, "--out", night], "night.toml")
    assert (here / night).read_text() == NIGHT


LEG = '[[leg]]\nenemy = "sloop"\n'
BAD = {
    LEG * 11: ("leg 13", "the limit is 12"),
    LEG + 'rest = "nap"': ("leg 3", "'nap'", "breather or repairs"),
    '[[leg]]\nname = "Dawn"': ("leg 3 ('Dawn') has no enemy", "--win"),
    LEG + 'scene = "convoy"': ("leg 3", "needs a merchant"),
    LEG + 'scene = "duel"': ("leg 3", "'duel'", "blockade"),
    LEG + 'set = { "a.boxes" = 5 }': ("leg 3", "the boxes of the party's frigate"),
    LEG + 'set = { stress = "condensed" }': ("leg 3", "the boxes of"),
    LEG + 'set = { "frigate.consequences" = 1 }': ("leg 3", "the consequences of"),
    LEG + 'set = { "a.fate_points" = 9 }': ("leg 3", "the key fate_points of this leg"),
    LEG + 'set = { rest = "port" }': ("leg 3", "its own key"),
    LEG + "fate_points = -1": ("leg 3", "-1", "from 0 to 20"),
    LEG + "optinal = true": ("leg 3", "Did you mean 'optional'?"),
    '[[leg]]\nenemy = "slop"': ("leg 3", "Did you mean 'sloop'?"),
    '[[leg]]\nenemy = "2xsloop:optimal"': ("leg 3", "cannot solve it exactly"),
    "[left]\nout = true": ("--after 1",),
}


@pytest.mark.parametrize("more", BAD, ids=lambda more: more[-24:])
def test_a_bad_voyage_is_refused_before_any_battle(here, monkeypatch, more):
    monkeypatch.setattr(sailing.driver, "finish", lambda *_, **__: pytest.fail("it played"))
    monkeypatch.setattr(Runner, "train", lambda *_: pytest.fail("it trained"))
    (here / "bad.toml").write_text(f"{NIGHT}\n{more}\n")
    refused(["voyage", "bad.toml"], "bad.toml: ", *BAD[more])


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["--after", 2], "from 0 to 1"),
        (["--after", 1, "--left", "marked_boxes=4"], "slot numbers from 1 to 3"),
        (["--after", 1, "--left", "2.out=true"], "as the party is frigate"),
        (["--after", 1, "--left", "out=true"], "the voyage is over"),
        (["--after", 1, "--left", "health=3"], "Allowed: fate_points, marked_boxes"),
        (["--set", "leg.3.rest=port"], "there is no leg 3"),
        (["--system", "tempo"], "belongs to the fate system"),
    ],
)
def test_bad_options_are_refused(night, words, expected):
    refused(["voyage", night, *words], expected)


def test_a_scene_that_cannot_be_played_is_refused_before_any_search(here, monkeypatch):
    monkeypatch.setattr(sailing.driver, "finish", lambda *_, **__: pytest.fail("it played"))
    (here / "bad.toml").write_text(
        f'{OPEN}set = {{ "scene.b_wins" = "a.merchants_out >= a.merchants" }}'
    )
    refused(["voyage", "bad.toml", "--win", 0.6], "leg 3", "needs a merchant on side a")


def test_a_later_format_and_a_lone_side_are_refused(here):
    (here / "new.toml").write_text(f"format = 2\n{NIGHT}")
    refused(["voyage", "new.toml"], "new.toml", "format cannot be 2")
    refused(["sweep", "sloop", "--vary", "a.shoot=1..2"], "two sides, or a voyage")


@pytest.mark.parametrize("system", ["fate", "tempo"])
def test_a_voyage_of_format_1_plays_as_it_did(system):
    stored = ROOT / "tests/data/format_1" / system
    saved = wg.load(stored / "voyage.json")
    assert (
        wg.voyage(stored / "voyage.toml").to_dict()["legs"][-1]["passed"]
        == saved.to_dict()["score"]
    )
    assert wg.rerun(stored / "voyage.json").score == saved.score


def test_the_answer_tells_what_each_leg_changes():
    legs = [
        {"enemy": "2xsloop+frigate", "set": {"b.2.pilot": 1, "b.3.shoot": 2}},
        {"enemy": "sloop", "scene": "escape", "set": {"b.pilot": 4, "rake_bonus": 1, "a.shoot": 1}},
    ]
    night = wg.voyage({"party": "galleon", "leg": legs}, set="a.fate_points=2", battles=100)
    assert [each["changes"] for each in night.to_dict()["legs"]] == [
        ["pilot 1 (not 3) for ship 2", "frigate shoot 2 (not 4)"],
        ["pilot 4 (not 3)"],
    ]
    assert "a sloop with pilot 4 (not 3)" in said(night)
    (note,) = night.to_dict()["notes"]
    assert note.startswith("In leg 2, the galleon has shoot 1 (not 4)")
    assert '"rake bonus" is 1' in note


def test_the_longest_voyage_has_every_leg_on_one_screen():
    leg = {"enemy": "sloop:brawler", "rest": "session", "set": {"rake_bonus": 1}, "optional": True}
    night = {"party": "frigate:optimal", "leg": [leg] * 12}
    text = str(wg.voyage(night, set=["a.fate_points=2", "max_rounds=3"], battles=200))
    assert text.count("\n") < MOST_LINES
    assert len(re.findall(r"(?m)^  \d+\. fight", text)) == 12
