"""Ships with characters or with listed slots go out and come back, and every command takes them."""

import json
import shutil

import pandas as pd
import pytest

import weathergage as wg
from sim.scenario.settings.fields import fields_of
from sim.system import system_named
from tests.helpers import refused, said
from tests.weathergage.files.test_character_sheets import HERON, OX
from weathergage._files.study import read_study
from weathergage._outputs.priced import priced

pytestmark = [
    pytest.mark.usefixtures("captains"),
    pytest.mark.filterwarnings("ignore::weathergage._files.text.Notice"),
]
CREW = [
    {"name": 'Bo "=1+1" (the | *younger*)', "pilot": 4, "guile": -1, "fate_points": 3},
    {"name": "Cook \u00c9"},
]
SHIPS = {
    "gull": {"base": "sloop", "consequences": [4], "marked_boxes": [2], "characters": CREW},
    "tern": {"base": "sloop", "consequences": [2, 2], "filled_consequences": [2]},
    "ox": {"base": "frigate", "consequences": [1, 2, 3]},
}
FEW = {"ships": SHIPS, "battles": 200, "jobs": 1}


def own(**options):
    found = wg.ships(**options).to_dict()["ships"]
    return [each | {"cost": None} for each in found if each["name"] in SHIPS]


@pytest.mark.parametrize("form", ["json", "csv", "xlsx", "md", "html"])
def test_each_form_of_the_listing_reads_back(here, form):
    wg.ships(ships=SHIPS, out=f"out.{form}")
    assert own(ships=f"out.{form}") == own(ships=SHIPS)


def test_a_dataframe_may_hold_lists_or_what_the_listing_gives():
    expected = own(ships=SHIPS)
    assert own(ships=pd.DataFrame(SHIPS).T) == expected
    assert own(ships=pd.DataFrame(expected)) == expected
    assert own(ships=wg.ships(ships=SHIPS).to_frame()) == expected


def test_the_listing_has_a_row_for_each_character():
    text = said(wg.ships(ships=SHIPS))
    assert "gull 3 2 1 2 [4] false 2 none" in text
    assert "gull Cook \u00c9 0 0 0 0 0 0" in text


def test_a_mistake_in_the_books_characters_has_its_line(here):
    wg.ships(ships=SHIPS, out="book.md")
    text = (here / "book.md").read_text()
    (here / "book.md").write_text(text.replace("pilot +4", "pilot high"))
    line = text[: text.index("pilot +4")].count("\n") + 1
    refused(["ships", "--ships", "book.md"], f"line {line}:", "is not a character")


def test_a_study_sets_a_list_of_one_slot_and_characters(here):
    study = {"set": {"sloop.consequences": [4], "sloop.characters": CREW}, "battles": 20}
    (here / "study.json").write_text(json.dumps(study))

    sloop = wg.ships(set=read_study("study.json").options({})["set"]).to_dict()["ships"][0]
    assert sloop["consequences"] == [4]
    assert sloop["characters"] == own(ships=SHIPS)[0]["characters"]


@pytest.mark.parametrize(
    ("value", "by", "expected"),
    [
        ((2, 2, 4), 1, (2, 2, 4, 6)),
        ((2, 2, 4), 3, (2, 2, 4, 6, 8, 8)),
        ((2, 2, 4), 4, None),
        ((2, 2, 4), -2, 1),
        ((4,), -1, 0),
        ((4,), -2, None),
        (4, 1, None),
    ],
)
def test_a_point_of_consequences_is_a_slot(value, by, expected):
    assert fields_of(system_named("fate").ship)["consequences"].turned(value, by) == expected


def test_weights_adds_a_slot_and_drops_one(here):
    result = wg.weights("gull:raker", "ox:brawler", **FEW, out="w.json")
    (row,) = (each for each in result.to_dict()["weights"] if each["key"] == "ox.consequences")
    assert row["value"] == [1, 2, 3]
    assert [row[way]["set"]["ox.consequences"] for way in ("up", "down")] == [[1, 2, 3, 4], [1, 2]]
    assert "one up adds a slot" in said(result)
    assert wg.rerun("w.json") == result


def test_a_sweep_tells_a_list_of_one_from_a_count():
    result = wg.sweep("gull:raker", "ox:brawler", vary="a.consequences=4,[4],[2,2]", **FEW)
    assert result.to_dict()["vary"] == {"a.consequences": [4, [4], [2, 2]]}
    assert "[4]" in said(result)


def test_a_sweep_of_characters_is_saved_and_run_again(here):
    vary = {"a.characters": ["none", CREW[:1]]}
    result = wg.sweep("gull:raker", "ox:brawler", vary=vary, **FEW, out="s.json")
    assert [len(each["set"]["a.characters"]) for each in result.to_dict()["points"]] == [0, 1]
    assert wg.rerun("s.json") == result


def test_a_change_of_slots_or_characters_is_told():
    changes = ["a.consequences=[4]", f"b.characters={json.dumps(CREW[1:])}"]
    text = said(wg.battle("sloop:raker", "frigate:brawler", set=changes, battles=20))
    assert "consequences [4] (not 1)" in text
    assert "characters Cook \u00c9" in text


@pytest.mark.parametrize("sides", [("tern:raker", "ox:brawler"), ()])
def test_tune_turns_listed_slots(here, sides):
    lock = ["pilot", "shoot", "physique", "boxes"]
    result = wg.tune(*sides, **FEW, lock=lock, scene="fight", out="t.json")
    found = result.to_dict()
    tried = found["proposals"] + found["nearest"]
    assert tried
    assert all(key.endswith(".consequences") for each in tried for key in each["set"])
    assert wg.load("t.json") == result


@pytest.mark.end_to_end
def test_an_overview_names_the_characters_aboard():
    result = wg.overview(**FEW, details=True)
    assert "Aboard, with skills of their own: Bo" in said(result)


@pytest.mark.end_to_end
def test_prices_keep_characters_and_slots_in_each_form(here):

    data = wg.price(**FEW, budget=12, set="max_rounds=4").to_dict()
    for form in ("toml", "csv", "xlsx", "md"):
        (here / f"p.{form}").write_bytes(priced(SHIPS, data, form))
        assert own(ships=f"p.{form}") == own(ships=SHIPS)

    (here / "game").mkdir()
    shutil.copy(HERON, here / "game" / "bo.json")
    (here / "game" / "s.toml").write_text("[gull]\nbase = 'sloop'\ncharacters = ['bo.json']")
    (here / "q.toml").write_bytes(priced("game/s.toml", data, "toml"))
    assert own(ships="q.toml") == own(ships="game/s.toml")
    (here / "r.toml").write_bytes(priced(OX, data, "toml"))
    assert own(ships="r.toml") == own(ships=SHIPS)
