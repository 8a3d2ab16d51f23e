"""Tables of ships are read as they were meant, or refused with both readings."""

import json

import openpyxl
import pytest
import xlsxwriter

import weathergage as wg
from tests.helpers import cli, refused

pytestmark = pytest.mark.usefixtures("captains")

CLEAN = {
    "La Belle Étoile": {
        "pilot": 3,
        "shoot": -1,
        "physique": 2,
        "boxes": 3,
        "consequences": 1,
        "merchant": True,
        "notes": "slow, but rich",
    }
}
MESSY = [
    ["Our ships"],
    [],
    [
        " Name ",
        "PILOT",
        "Shoot",
        "Physique",
        "Stress Boxes",
        "Consequences",
        "Merchant?",
        "GM notes",
    ],
    [""] * 8,
    ["La Belle Étoile", "Good (+3)", "\u22121", "+2", "3.0", "1", "Yes", "slow, but rich"],
]


@pytest.mark.parametrize(
    ("delimiter", "encoding"),
    [(",", "utf-8"), (";", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")],
)
def test_a_spreadsheet_as_people_save_it(here, delimiter, encoding):
    text = "\r\n".join(
        delimiter.join(f'"{cell}"' if "," in cell else cell for cell in row) for row in MESSY
    )
    (here / "ships.csv").write_bytes(
        text.replace("\u2212", "\u2013" if encoding == "cp1252" else "\u2212").encode(encoding)
    )
    result = cli("ships", "--ships", "ships.csv", "--json")
    assert json.loads(result.stdout) == wg.ships(ships=CLEAN).to_dict()
    assert ("a guess: Windows-1252, in which it has 'Étoile'" in result.stderr) == (
        encoding == "cp1252"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["Él", "Caña", "Œuvre", "Sjöhäst", "d\u2019Or"])
def test_one_accent_in_a_short_sheet(here, encoding, name):
    assert list(read(here / "s.csv", f"name,base\n{name},sloop".encode(encoding))[0]) == [name]


def test_costs_as_a_spreadsheet_shows_them_and_a_row_of_totals(here):
    (here / "s.csv").write_text(
        "name;base;cost\nx;sloop;$2,5\ny;sloop;1 200\nz;sloop;3.0E+01\nTotal;;1232,5"
    )
    with pytest.warns(UserWarning, match="row 5 .Total."):
        found = wg.ships(ships="s.csv").to_dict()
    assert (found["roster"], [ship["cost"] for ship in found["ships"][:3]]) == (
        ["x", "y", "z"],
        [2.5, 1200, 30],
    )


def test_a_workbook(here):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Roster")
    for row in MESSY:
        sheet.append(row)
    sheet["E5"] = 3.0
    book.save("ships.xlsx")
    assert wg.ships(ships="ships.xlsx") == wg.ships(ships=CLEAN)
    sheet["E5"] = "=1+2"
    book.save("ships.xlsx")
    refused(["ships", "--ships", "ships.xlsx"], "sheet 'Roster', row 5, column E", "no saved value")


def test_what_is_replaced_or_unused_is_announced(here):
    (here / "s.csv").write_text("name,base,pilot,colour\nsloop,sloop,5,red")
    result = cli("ships", "--ships", "s.csv", "--json")
    assert (
        "replaces the built-in" in result.stderr,
        "'colour'" in result.stderr,
        result.stdout[0],
    ) == (True, True, "{")


def read(path, content, *keys, system="fate"):
    """These fields of each ship in the file, and the notes."""
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    result = cli("ships", "--ships", path, "--system", system, "--json")
    assert result.exit_code == 0, result.stderr
    found = json.loads(result.stdout)
    own = found["ships"][: len(found["roster"])]
    return {ship["name"]: [ship[key] for key in keys] for ship in own}, result.stderr


def test_the_games_own_words_for_numbers(here):
    text = "Name,Base,Pilot,Shoot\nHulk,sloop,Catastrophic,Horrifying (-4)"
    assert read(here / "s.csv", text, "pilot", "shoot") == ({"Hulk": [-3, -4]}, "")
    text = "Name,Base,Drill\nJunk,frigate,Elite\nDhow,sloop,Poor\nCog,sloop,Average (1)"
    assert read(here / "s.csv", text, "crew_drill", system="tempo") == (
        {"Junk": [2], "Dhow": [0], "Cog": [1]},
        "",
    )
    assert wg.ships(set="sloop.shoot=Great") == wg.ships(set="sloop.shoot=4")


STATS = "Name,Pilot,Shoot,Physique,Boxes,Consequences\n"


@pytest.mark.parametrize(
    ("text", "key", "value", "note"),
    [
        ("Physical Stress,Stress (Mental)\n4,1", "boxes", 4, "'Stress (Mental)') is no field"),
        ("Stress [mental],Stress (physical)\n1,4", "boxes", 4, "is no field"),
        ("Stress (Mental),Mental Consequences\n1,3", "boxes", 2, "'Mental Consequences'"),
        ("Consequences (crew),Shoot\n3,1", "consequences", 1, "is no field"),
        ("Stress (rigging),Stress\n1,4", "boxes", 4, "as column D ('Stress') gives boxes"),
        ("Stress (how many),Shoot\n4,1", "boxes", 4, "is read as the ship's boxes"),
        ("Stress (0-10),Shoot (stern)\n4,1", "shoot", 1, "is read as the ship's shoot"),
        ("Stress: mental,Stress: physical\n1,4", "boxes", 4, "is no field"),
        ("Boxes (marked),Boxes\n2,4", "marked_boxes", [2], ""),
        ("Sail,Shoot\n4,3", "pilot", 4, ""),
        ("Drive,Shoot\n4,3", "pilot", 4, ""),
        ("Drive,Pilot\n4,1", "pilot", 1, "('Drive') is not used"),
        ("Sails,Pilot\n4,1", "pilot", 1, "('Sails') is no field"),
    ],
)
def test_a_heading_means_what_all_of_it_says(here, text, key, value, note):
    text = "Name,Base," + text.replace("\n", "\nBrig,sloop,")
    found, notes = read(here / "s.csv", text, key)
    assert (found, note in notes, bool(notes)) == ({"Brig": [value]}, True, bool(note))


def test_a_crews_number_is_not_the_hulls(here):
    text = "Name,Base,Soak (crew),Crew (drill),Health (crew)\nJunk,sloop,5,2,9"
    found, _ = read(
        here / "s.csv", text, "soak", "crew_soak", "crew_drill", "health", system="tempo"
    )
    assert found == {"Junk": [0, 5, 2, 30]}
    (here / "s.csv").write_text("Name,Base,Damage (taken)\nJunk,sloop,5")
    refused(["ships", "--ships", "s.csv", "--system", "tempo"], "may be damage", "or start_damage")


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("Name,Base,Sail,Drive\nBrig,sloop,4,1", ["'Sail'", "'Drive'"]),
        ("Name,Base,Pilot,Sail\nBrig,sloop,4,1", ["'Sail'", "'Pilot'"]),
        ("Name,Base,Stress,Physical Stress\nBrig,sloop,4,1", ["'Stress'", "'Physical Stress'"]),
        ("Name,Base,Stress (taken)\nBrig,sloop,1", ["may be boxes", "or marked_boxes"]),
        (STATS + "x,1,1,1,1,1\ny,3,3,3,3,3\nAverage,2,2,2,2,2", ["row 4", "a ship, or a row that"]),
        (STATS + "x,1,1,1,1,1\nTotal,2,2,2,2,2", ["row 3", "a ship, or a row that"]),
        ("Hull,Base,Job,Rank\nx,sloop,,\nShip,sloop,Merchant,Pilot", ["row 1 or row 3"]),
    ],
)
def test_two_readings_are_refused_by_name(here, text, readings):
    (here / "s.csv").write_text(text)
    refused(["ships", "--ships", "s.csv"], "s.csv", *readings)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (STATS + "Average,1,1,0,0,0\nFair,2,1,1,1,0\nGood,3,2,1,2,0", "Average Fair Good"),
        (STATS + "Poor,1,1,1,1,1\nAverage,2,2,2,2,2\nGood,3,3,3,3,3", "Poor Average Good"),
        (STATS + "Good,3,2,1,2,0\nFair,2,1,1,1,0\nAverage,1,1,0,0,0", "Good Fair Average"),
        ("Name,Base\nx,sloop\nTotal,sloop\nAverage,frigate", "x Total Average"),
        (STATS + "x,1,1,1,1,1\ny,2,1,1,1,1\nAverage,1.5,1,1,1,1", "x y"),
        (STATS + "x,1,1,1,1,1\ny,3,1,1,1,1\nTotal,4,2,2,2,2\nAverage,2,1,1,1,1", "x y"),
        ("Name,Base,Job,Rank\nx,sloop,,\nShip,sloop,Merchant,Pilot\ny,sloop,,", "x Ship y"),
        ("Name,Base\nx,y\n\nName,Base,Shoot\ny,sloop,1\n\nBase,Name\ny,z", "x y z"),
        ("Ship,,Stress\nName,Base,Boxes\nx,sloop,3", "x"),
        ("Pilot,skill at sea\nLimit,20\n\nName,Base\nx,sloop", "x"),
    ],
)
def test_which_rows_are_ships(here, text, names):
    assert list(read(here / "s.csv", text)[0]) == names.split()


def test_each_table_of_a_sheet_is_read_under_its_own_header(here):
    text = "Name,Base,Shoot\nx,sloop,5\n\nName,Base,Pilot,Shoot\ny,sloop,1,0"
    assert read(here / "s.csv", text, "pilot", "shoot") == ({"x": [3, 5], "y": [1, 0]}, "")


def workbook(path, rows, *merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for each in merged:
        book.active.merge_cells(each)
    book.save(path)
    return path


def test_a_merged_cell_fills_all_that_it_covers(here):
    rows = [
        ["The fleet"],
        ["Name", None, "Base", "Skills"],
        [None, None, None, "Pilot", "Shoot"],
        ["Small ships"],
        ["x", None, "sloop", 1, 5],
        ["y", None, None, 2],
        ["z", None, "frigate", 0],
        [None, None, None, None, None],
    ]
    merged = [
        "A1:E1",
        "A2:B3",
        "C2:C3",
        "D2:E2",
        "A4:E4",
        "A5:B5",
        "C5:C6",
        "E5:E6",
        "A7:B8",
        "C7:C8",
        "D7:E8",
    ]
    found, notes = read(workbook(here / "s.xlsx", rows, *merged), None, "pilot", "shoot", "boxes")
    assert found == {"x": [1, 5, 2], "y": [2, 5, 2], "z": [0, 0, 3]}
    assert "row 4 (Small ships) spans the table" in notes


def test_one_heading_merged_over_two_tracks_is_refused(here):
    rows = [["Name", "Base", "Stress"], ["x", "sloop", 1, 4]]
    refused(["ships", "--ships", workbook(here / "s.xlsx", rows, "C1:D1")], "column C", "column D")


@pytest.mark.parametrize("column", range(3))
def test_a_formula_that_was_never_computed(here, column):
    def written(*value):
        with xlsxwriter.Workbook(here / "s.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["Name", "Base", "Shoot"])
            sheet.write_row(1, 0, cells)
            sheet.write_formula(1, column, "=Z1", None, *value)
        return here / "s.xlsx"

    cells = ["x", "sloop", 5]
    for stored in ((), ("",)):
        refused(["ships", "--ships", written(*stored)], f"column {'ABC'[column]}", "save it again")
    refused(["ships", "--ships", written("#REF!")], "the error #REF!")
    assert read(written(cells[column]), None, "shoot") == ({"x": [5]}, "")


RULEBOOK = """# Ships

| Cargo | Price |
|---|---|
| silk | 30 |

| Name | Weight | Crew size | Officers |
| :--- | :----- | :-------: | -------: |
| **Skiff** | 0 | 1 | 0 |
| [Junk](#junk) \\| II | 3 | 4 | 2 |
Larger hulls follow.

Class | Officers | Weight | Crew size
--- | --- | --- | ---
Barque | 4 | 5 | 4

```
| Name | Base |
|---|---|
| Example | sloop |
```
"""


@pytest.mark.parametrize("name", ["book.md", "book.txt"])
def test_the_tables_of_a_rulebook(here, name):
    found, notes = read(here / name, RULEBOOK, "weight", "officers", system="tempo")
    assert found == {"Skiff": [0, 0], "Junk | II": [3, 2], "Barque": [5, 4]}
    assert "the table at row 3 does not describe whole ships" in notes


def test_a_markdown_row_with_a_cell_too_many(here):
    (here / "s.md").write_text("| Name | Base | Shoot |\n|-|-|-|\n| x | sloop | 1 | 5 |")
    refused(["ships", "--ships", "s.md"], "row 3", "past the last heading")


def test_json_in_our_own_shapes(here):
    assert read(here / "s.json", '{"brig": {"base": "sloop", "boxes": 3}}', "boxes") == (
        {"brig": [3]},
        "",
    )
    wg.ships(ships="s.json", out="listed.json")
    assert wg.ships(ships="listed.json") == wg.ships(ships="s.json")
    (here / "r.json").write_text('{"max_rounds": 3, "sloop": {"shoot": 5}}')
    (here / "p.json").write_text('{"mine": {"base": "raker"}}')
    found = wg.battle("sloop:mine", "frigate", rules="r.json", strategies="p.json", battles=9)
    assert found.to_dict()["ships"]["a"][0]["shoot"] == 5


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("s.yaml", b"brig:\n  base: sloop", "Allowed: TOML (.toml), JSON (.json), CSV"),
        ("s.pdf", b"%PDF-1.4\n\x00\x81\x8d", "Markdown (.md) or XLSX"),
        ("s.ods", b"PK\x05\x06" + bytes(18), "Markdown (.md) or XLSX"),
        ("s.json", b'{"x": {"base": "sloop"}, "x": {"base": "frigate"}}', "gives 'x' twice"),
        ("s.json", b'{"x": {"base": "sloop",}}', "line 1 is not valid JSON"),
        ("s.json", b'// mine\n{"x": {"base": "sloop"}}', "line 1 is not valid JSON"),
        ("s.json", b'[{"name": "x"}]', "it is a list"),
    ],
)
def test_any_other_format_is_refused_with_those_that_we_read(here, name, content, expected):
    (here / name).write_bytes(content)
    refused(["ships", "--ships", name], name, expected)


@pytest.mark.parametrize(
    ("cells", "weapon", "note"),
    [
        (("2", ""), 2, "is read as the ship's weapon"),
        (("2", "carronades"), 0, "is not used, as weapon cannot be 'carronades'"),
        (("2", "74"), 0, "is not used, as weapon cannot be '74'"),
    ],
)
def test_a_weapon_column_counts_only_if_it_holds_ratings(cells, weapon, note, here):
    (here / "ships.csv").write_text(
        "name,base,Weapon,Armor,Weapons,Armory\nbrig,sloop,{},1,12,yes\ncog,sloop,{},0,4,no\n".format(
            *cells
        )
    )
    result = cli("ships", "--ships", "ships.csv", "--json")
    brig = json.loads(result.stdout)["ships"][0]
    assert (brig["weapon"], brig["armour"]) == (weapon, 1)
    assert note in result.stderr
    assert cli("ships", "--ships", "ships.csv", "--system", "tempo").exit_code == 0
