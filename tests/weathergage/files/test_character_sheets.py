"""Sheets that Fari and Foundry export, as ships and as the people aboard them."""

import json
import shutil
import warnings

import pytest

import weathergage as wg
from sim.system import system_named
from tests.helpers import ROOT, cli, refused
from tests.weathergage.files.test_sheets import read
from weathergage._files.character_sheets import as_character, as_ship, is_sheet

SHEETS = ROOT / "tests" / "data" / "sheets"
HERON, OX = SHEETS / "grey-heron.fari.json", SHEETS / "old-ox.foundry.json"
FATE = system_named("fate")
KEYS = (
    *("pilot", "shoot", "physique", "boxes", "marked_boxes"),
    *("consequences", "filled_consequences", "fate_points"),
)
PERSONAL = ("pilot", "shoot", "guile", "nerve", "craft", "fate_points")
SKILLS = {"Drive": "3", "Shoot": "+2", "Physique": "Average (+1)", "Will": ""}


def block(kind, label, value, **meta):
    return {"type": kind, "label": label, "value": value, "meta": meta}


def tracker(label, *boxes):
    """A box that ends in x is marked."""
    own = [{"label": each.rstrip("x"), "checked": each.endswith("x")} for each in boxes]
    return block("SlotTracker", label, own)


def fari(skills=SKILLS, version=6, name="Gull", dice="4dF", **others):
    own = {
        "Skills": [block("Skill", *each, commands=[dice]) for each in skills.items()],
        "Stress": [tracker("Mental", "1", "2", "3"), tracker("Physical", "1", "2x")],
        "Consequences": [block("Text", "Mild", "<p><br></p>"), block("Text", "Moderate", "Holed")],
        "Fate Points": [block("PointCounter", "Fate Points", "2", max="3")],
    }
    sections = [{"label": label, "blocks": blocks} for label, blocks in (own | others).items()]
    page = {
        3: {"sections": sections},
        4: {"sections": {"left": sections[:1], "right": sections[1:]}},
        6: {"rows": [{"columns": [{"sections": [each]} for each in sections]}]},
    }[version]
    return {"name": name, "version": version, "pages": [page]}


def old_fari(version, boxes):
    return {
        "name": "Gull",
        "version": version,
        "skills": [{"name": name, "value": value} for name, value in SKILLS.items()],
        "stressTracks": [{"name": "Physical", "value": boxes}],
        "consequences": [{"name": "Mild", "value": ""}, {"name": "Moderate", "value": "Holed"}],
        "refresh": 2,
    }


def ship(sheet):
    values = as_ship(sheet, FATE).values
    return [values.get(key, 0) for key in KEYS]


def person(sheet):
    character = as_character(sheet, FATE)[0]
    return [character[key] for key in PERSONAL]


def test_a_fari_sheet_is_a_ship():
    ships, notes = read(HERON, None, *KEYS)
    assert ships == {"Grey Heron": [3, 2, 1, 3, [2], 3, [1], 2]}
    assert "pilot 3 (DRIVE)" in notes
    assert "not read for Grey Heron: the track 'MENTAL'; the stunt 'SHALLOW DRAUGHT'." in notes


def test_a_foundry_sheet_is_a_ship():
    ships, notes = read(OX, None, *KEYS)
    assert ships == {"Old Ox": [1, 3, 5, 4, [1], [2, 2, 4, 6], [1], 1]}
    assert "the stunt 'Double-shotted'" in notes
    assert "Mental Mild" not in notes


@pytest.mark.parametrize(
    "sheet",
    [
        old_fari(1, [False, True]),
        old_fari(2, tracker("", "1", "2x")["value"]),
        *(fari(version=each) for each in (3, 4, 6)),
        fari({"<b>Dri</b>ve&nbsp;<br>": "3<br>", "Cannons (SHOOT):": "2", "Hull": 1}),
        fari({"Drive": "", "Sail": "3", "Shoot": "2", "Physique": "1"}),
        fari(
            {"Conducir": "3", "Disparar": "2", "Físico": "1"},
            Stress=[tracker("Mental", "1"), tracker("Físico", "1", "2x")],
            Consequences=[block("Text", "Leve", "-"), block("Text", "Moderada", "", checked=True)],
        ),
        fari(
            Skills=[
                block("Text", "Good (+3)", "Drive"),
                block("Text", "Fair (+2)", "Notice<br>Shoot"),
                block("Numeric", "Physique", "1"),
            ],
            Stress=[tracker("Boxes", "", "x")],
            Consequences=[tracker("", "2", "4x")],
        ),
    ],
)
def test_every_version_and_layout_of_fari_gives_the_same_ship(sheet):
    assert is_sheet(sheet)
    assert ship(sheet) == [3, 2, 1, 2, [2], [2, 4], [2], 2]


def test_a_second_mild_consequence_takes_its_place_by_worth():
    labels = {"Mild": "", "Severe (6)": "", "Mild 2": "Torn", "Mental mild": "Shaken"}
    sheet = fari(Consequences=[block("Text", *each) for each in labels.items()])
    assert ship(sheet)[5:7] == [[2, 2, 6], [2]]
    assert "the consequence 'Mental mild'" in as_ship(sheet, FATE).notes[1]


def test_an_older_foundry_sheet_with_its_tracks_in_another_order():
    sheet = json.loads(OX.read_text())
    body = sheet.pop("system")
    body["tracks"] = {each["name"]: each for each in reversed(body["tracks"].values())}
    body["details"]["fatePoints"] = {"current": "", "refresh": "3"}
    found = ship(sheet | {"type": "ModularFate", "data": body})
    assert found == [1, 3, 5, 4, [1], [2, 2, 4, 6], [1], 3]


def test_boxes_of_one_point_name_the_switch_unless_it_is_set(here):
    foundry = json.loads(OX.read_text())
    for track in foundry["system"]["tracks"].values():
        track["label"] = "1"
    for sheet in (foundry, fari(Stress=[tracker("Physical", "1", "1", "1")])):
        (here / "s.json").write_text(json.dumps(sheet))
        assert "--set stress=condensed" in cli("ships", "--ships", "s.json").stderr
        assert (
            "condensed" not in cli("ships", "--ships", "s.json", "--set", "stress=condensed").stderr
        )


@pytest.mark.parametrize(
    ("skills", "expected"),
    [
        (
            {"Drive": 1, "Shoot": 2, "Provoke": 1, "Deceive": 4, "Will": 3, "Lore": 2, "Notice": 1},
            [1, 2, 4, 3, 2, 2],
        ),
        ({"Crafts": 3, "Provoke": "", "Deceive": -1}, [0, 0, -1, 0, 3, 2]),
        (
            {"Careful": 0, "Clever": 3, "Forceful": 1, "Flashy": 1, "Quick": 2, "Sneaky": 2},
            [2, 1, 2, 0, 3, 2],
        ),
    ],
)
def test_a_characters_skills(skills, expected):
    assert person(fari(skills)) == expected


def test_a_sheet_with_no_name_has_its_files(here):
    assert read(here / "Tern.fari.json", json.dumps(fari(name="")), "pilot")[0] == {"Tern": [3]}
    assert as_character(fari(name="<Bo> &amp; Co<br>"), FATE)[0]["name"] == "<Bo> & Co"


@pytest.fixture
def party(here):
    (here / "game" / "crew").mkdir(parents=True)
    (here / "game" / "crew" / "ana.json").write_text(json.dumps(fari(name="Ana")))
    shutil.copy(OX, here / "game" / "ox.json")
    return here / "game"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("s.toml", "[gull]\nbase = 'sloop'\ncharacters = ['crew\\ana.json', 'ox.json']"),
        ("s.csv", "Name,Base,Characters\ngull,sloop,crew/ana.json; ox.json"),
    ],
)
def test_a_character_may_be_a_sheet_beside_the_ships_file(party, file, text):
    ships, notes = read(party / file, text, "characters")
    assert [[each[key] for key in ("name", *PERSONAL)] for each in ships["gull"][0]] == [
        ["Ana", 3, 2, 0, 0, 1, 2],
        ["Old Ox", 1, 3, 0, 0, 5, 1],
    ]
    assert "ana.json: Ana is read from Fari as a character: pilot 3 (Drive), shoot 2" in notes


def test_a_result_holds_its_characters_and_not_their_paths(party):
    crew = [party / "crew" / "ana.json", json.loads(OX.read_text()), {"name": "Cook"}]
    ships = {"gull": {"base": "sloop", "characters": crew}}
    with warnings.catch_warnings(action="ignore"):
        wg.compare(
            "gull:raker", "sloop:raker", ships=ships, variants="b.shoot=3", battles=50, out="r.json"
        )
    shutil.rmtree(party)
    saved = wg.load("r.json").to_dict()
    assert [each["pilot"] for each in saved["inputs"]["ships"][0]["characters"]] == [3, 1, 0]
    assert wg.rerun("r.json").to_dict()["variants"] == saved["variants"]


@pytest.mark.parametrize(
    ("entries", "reasons"),
    [
        (["ox.json"] * 9, ["lists 9 characters", "at most 8"]),
        (["ox.json", {"name": "old ox"}], ["character 2", "used already, by character 1"]),
        (["gone.json"], ["character 1", "gone.json: cannot read it"]),
        (["s.json"], ["character 1", "not a character's sheet", "Fari or Foundry"]),
        (["Ana"], ["cannot be 'Ana'", "or the path of"]),
    ],
)
def test_a_bad_list_of_characters_is_refused_with_its_place(party, entries, reasons):
    (party / "s.json").write_text(json.dumps({"gull": {"base": "sloop", "characters": entries}}))
    refused(["ships", "--ships", party / "s.json"], "s.json: [gull]: characters", *reasons)


@pytest.mark.parametrize(
    ("sheet", "reasons"),
    [
        ({"name": "Elf", "type": "character", "system": {"hp": 9}}, ["type is 'character'"]),
        (fari({"Stealth": 5}, dice="1d20", Consequences=[]), ["another game", "'1d20'", "4dF"]),
        (fari(Skills=[block("Skill", "Luck", "9")], Consequences=[]), ["none of Fate's skills"]),
        ({"fariType": "scene", "name": "Docks"}, ["fariType is 'scene'"]),
        ({"success": True, "build": {}}, ["success = true is not a ship", "Fari or Foundry"]),
        ({"build": {"class": "Elf", "level": 3}}, ["[build]", "unknown field"]),
        ({"fariType": "character", "pages": [None, {"rows": 3}]}, ["no skills"]),
        (fari({"Quick": 3, "Clever": 2}), ["'Quick' and 'Clever'", "among a ship's characters"]),
        (fari({"Drive": "lots"}), ["the skill 'Drive'", "'lots'", "from -10 to 20"]),
        (fari(Stress=[tracker("Hull", "2", "4")]), ["the track 'Hull'", "'2, 4'", "Condensed"]),
        (fari(Stress=[tracker("Hull", *"1" * 11)]), ["the track 'Hull'", "from 0 to 10"]),
        (fari(Consequences=[block("Text", "Mild (4)", "")]), ["'Mild (4)' may be worth 2"]),
        (fari(Consequences=[block("Text", "Mild", "")] * 7), ["up to 6 slots"]),
    ],
)
def test_a_file_that_is_no_fate_ship_is_refused(here, sheet, reasons):
    (here / "s.json").write_text(json.dumps(sheet))
    refused(["ships", "--ships", "s.json"], "s.json: ", *reasons)


def test_a_sheet_in_the_other_system_is_refused():
    refused(["ships", "--system", "tempo", "--ships", HERON], HERON.name, "Use --system fate")


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("s.csv", "Name,Base,Characters\nGull,sloop,Anne (Pilot +4); Bo"),
        ("s.csv", "Name,Base,Character\nGull,sloop,nimble"),
        ("s.csv", "Name,Base,Characters\nGull,sloop,3"),
        ("s.md", "## Gull\nBase: sloop\nPilot +3\nCharacters: Anne and Bo"),
    ],
)
def test_notes_on_characters_stay_notes(here, file, text):
    assert read(here / file, text, "pilot", "characters")[0] == {"Gull": [3, []]}
