"""Ships as rulebooks, wikis and character sheets print them."""

import csv

import pytest

import weathergage as wg
from tests.helpers import cli, refused
from tests.weathergage.files.test_sheets import read, workbook
from tests.weathergage.test_browser import ask, setup_of

pytestmark = pytest.mark.usefixtures("captains")

STATS = ("pilot", "shoot", "physique", "boxes", "consequences")
KETCH, CARRACK = [4, 1, 1, 2, 1], [0, 3, 4, 4, 2]
BOTH = {"Ketch": KETCH, "Carrack": CARRACK}


def dashed(text):
    return text.replace("--", "\u2013")


def test_our_ships_in_the_layout_of_the_published_rules(here):
    sizes = {"sloop": "Small", "frigate": "Middling", "galleon": "Great Ship"}
    ours = {each["name"]: each for each in wg.ships().to_dict()["ships"]}
    line = "{} -- {} -- Shoot +{shoot}, Pilot +{pilot}, Physique +{physique} -- {boxes} Stress Boxes, {consequences} Consequences"
    lines = [line.format(size, name.title(), **ours[name]) for name, size in sizes.items()]
    text = dashed(
        "\n\n".join(["SKILLS", "Ships roll Shoot, Pilot and Physique. Some samples:", *lines])
    )
    found, _ = read(here / "s.txt", text, *STATS)
    assert found == {name.title(): [ours[name][key] for key in STATS] for name in sizes}


LINES = [
    """1. **Ketch.** Pilot+4 / Shoot+1 / Physique+1 / Stress 2 / Consequences 1 (mild)
2. Carrack (+0 Pilot, +3 Shoot, +4 Physique; 4 stress; Consequences: 2 (mild, moderate))""",
    """Light -- Ketch -- Pilot +4, Shoot +1, Physique +1 -- 2 Stress Boxes, 1 Consequence

Heavy -- Carrack -- Physique +4, Shoot +3, Pilot +0 -- 4 Stress Boxes, 2 Consequences""",
    """- **Ketch**: Pilot 4, Shoot 1, Physique 1, Stress 2, Consequences 1.
- **Carrack**: Pilot 0; Shoot 3; Physique 4; Stress [1][2][3][4]; Consequences mild, moderate.""",
    """Ketch - Light - Great (+4) Sail, Average (+1) Shoot and Physique - two stress boxes, one mild consequence
Carrack\u2014a fat trader\u2014Great Physique, Good Shoot, Mediocre Drive\u20144 boxes, 2 consequences""",
    """Ketch, Pilot +4 Shoot +1 Physique +1
2 Stress Boxes, 1 Consequence
Carrack | Pilot: 0 | Shoot: 3 | Physique: 4 | Stress: 4 | Consequences: 2""",
    """Ketch\tPilot +4\tShoot +1\tPhysique +1\t2 Stress Boxes\t1 Consequence
Carrack\tPilot +0\tShoot +3\tPhysique +4\t4 Stress Boxes\t2 Consequences""",
]
BLOCKS = [
    """# Ships

## Ketch

**Skills:** Great (+4) Sail; Average (+1) Shoot, Physique

**Stress:** [1][2]

**Consequences:** Mild (2)

**Stunts:** Raking Fire: +2 Shoot

## [[Carrack]]
*Slow, and "rich*

### Aspects
- Good Shoot
- Pilot error sank her sister

### Skills
- Great (+4): Physique
- Good (+3): Shoot
- Mediocre (+0): Pilot

### Stress
\u2610 \u2610 \u2610 \u2610

### Consequences
- Mild (2): ____
- Moderate (4):
""",
    """Ketch
Pilot: +4
Shoot: +1
Physique: +1
Stress: 2
Consequences: 1
Carrack
Pilot Mediocre (+0)
Shoot Good (+3)
Physique Great (+4)
Stress 1, 2, 3, 4
Consequences 2/4
""",
    """Ketch
Aspects
Small crew
Skills
- +4 Trim sails (Drive)
- +1 Cannons (Shoot)
- +1 Physique
Ship stress
[1] \u2022 [2]
Consequences
Mild
Stunts
Slippery
+2 Shoot
Carrack
Aspects
Built for cargo
Skills
- +4 Hardy hull (Physique)
- +3 Cannons (Shoot)
- +0 Drive
Ship stress
[1] \u2022 [2] \u2022 [3] \u2022 [4]
Consequences
Mild
Moderate
""",
    """Name: Ketch
Base: sloop
Pilot:: 4
Shoot:: 1

Name: Carrack
Base: galleon
Pilot: 0
Shoot: 3
Physique: 4
Consequences: [2] [4]
""",
    """# The northern sea

**Ketch**
Pilot +4, Shoot +1, Physique +1
Stress: 2, Consequences: 1

**Carrack**
Pilot +0, Shoot +3, Physique +4
Stress: 4, Consequences: 2
""",
    """## Ketch
| Stat | Value |
|---|---|
| Physique | 1 |
| Stress | 2 |
| Consequences | 1 |
| Pilot | 4 |
| Shoot | 1 |

## Carrack
| Stat | Value |
|---|---|
| Pilot | 0 |
| Shoot | 3 |
| Physique | 4 |
| Stress | 4 |
| Consequences | 2 |
""",
]
COLUMNS = [
    """| | Ketch | Carrack |
|---|---|---|
| Pilot | 4 | 0 |
| Shoot | 1 | 3 |
| Physique | 1 | 4 |
| Stress boxes | 2 | 4 |
| Consequences | 1 | 2 |
""",
    "Our ships;;\n\nStat;Ketch;Carrack\nBase;sloop;galleon\nSail;Great;0\nShoot;1;3\nPhysique;;4\nConsequences;;2",
    "Base\tsloop\tgalleon\tas printed\nName\tKetch\tCarrack\tNotes\nPilot\t4\t0\nShoot\t1\t3\nPhysique\t1\t4\nConsequences\t1\t2",
    ",,Ketch\n,Base,sloop\n,Pilot,4\n,Shoot,1\n\n,,Carrack\n,Base,galleon\n,Pilot,0\n,Shoot,3\n,Physique,4\n,Consequences,2",
]
LINKED = """---
date created: 2024-01-01
tags: [ships]
---
| Name | [[Drive]] | [[Skills#Shoot]] | [[Physique]] | Stress | Consequences |
|---|---|---|---|---|---|
| ![[ketch.png]] [[Ships/Ketch]] | 4 | 1 | 1 | 2 | 1 |
| [[Old Ox\\|Carrack]] | 0 | 3 | 4 | 4 | 2 |
"""


@pytest.mark.parametrize("text", [*LINES, *BLOCKS, *COLUMNS, LINKED, LINKED.replace("\\|", "|")])
def test_each_layout_gives_the_same_ships_in_a_file_and_in_the_paste_box(here, text):
    name = "s.md" if text.startswith(("#", "|", "-")) else "s.txt"
    assert read(here / name, dashed(text) if "---" not in text else text, *STATS) == (BOTH, "")
    seats = {
        key: {"fleet": [{"count": "1", "ship": ship, "apart": False}], "strategy": ""}
        for key, ship in zip("ab", BOTH, strict=True)
    }
    found = ask("describe", setup=setup_of(ships=(here / name).read_text(), **seats))
    assert found["errors"] == {}
    assert [[int(found["seats"][k][0]["values"][s]) for s in STATS] for k in "ab"] == [
        KETCH,
        CARRACK,
    ]


def test_a_workbook_with_ships_in_columns(here):
    rows = [
        ["Fleet"],
        [None, "Ketch", "Carrack"],
        ["Base", "sloop"],
        ["Skills"],
        ["Pilot", 4, 0],
        ["Colour", "red"],
    ]
    found, notes = read(
        workbook(here / "s.xlsx", rows, "A1:C1", "B3:C3", "A4:C4"), None, "pilot", "shoot"
    )
    assert found == {"Ketch": [4, 2], "Carrack": [0, 2]}
    assert "row 6 ('Colour') is no field" in notes


def test_stat_lines_and_blocks_in_the_cells_of_a_sheet(here):
    line = "Ketch - Pilot (+4), Shoot (+1), Physique (+1) - 2 Stress Boxes, 1 Consequence"
    rows = [[line], [], ["Carrack"], *map(list, zip(STATS, CARRACK, strict=True))]
    assert read(workbook(here / "s.xlsx", rows), None, *STATS) == (BOTH, "")
    with (here / "s.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    assert read(here / "s.csv", None, *STATS) == (BOTH, "")


def test_ships_that_have_the_names_of_fields_stay_in_rows(here):
    text = "Name,Base\nPilot,sloop\nMerchant,merchantman\nStress,frigate"
    assert list(read(here / "s.csv", text)[0]) == ["Pilot", "Merchant", "Stress"]
    text = "Merchant - Pilot +1, Shoot +1, Physique +2 - 3 Stress Boxes, no consequences - merchant"
    assert read(here / "s.txt", text, "merchant", "consequences")[0] == {"Merchant": [True, 0]}


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Swift - Ketch - Base: sloop", "'Ketch' is read as the name, and 'Swift' as its size"),
        ("Ketch - Base: sloop, Notice +2", "line 1 ('Notice') is no field"),
        ("Ketch\nBase: sloop\nStunts: two\n- Stress 3", "line 4 is taken for prose"),
        ("Ketch - Base: sloop - painted red", "'painted red' is not used"),
        (
            "Ketch\nBase: sloop\nStress: Mental [1], Physical [1][2]",
            "line 3 ('Mental') is no field",
        ),
        ("Ketch\nBase: sloop\nMental stress\n[1][2][3]", "('Mental stress') is no field"),
        ("Ketch - Base: sloop\nBrig - Shoot +3", "line 2 is not read"),
        (
            "| Name | Base |\n|-|-|\n| Ketch | sloop |\n\nBrig - Base: sloop",
            "line 5 (Brig) is not read",
        ),
        ("Ketch - Base: sloop, Stress [1][1]", "only if stress is set to condensed"),
    ],
)
def test_what_is_passed_over_is_told(here, text, note):
    found, notes = read(here / "s.md", text, "boxes")
    assert (found, note in notes) == ({"Ketch": [2]}, True), notes


@pytest.mark.parametrize(
    ("text", "reasons"),
    [
        ("Black Gull - Sloop - Pilot +4, Shoot +1", ["line 1", "'Black Gull' or 'Sloop'"]),
        ("Ketch\nBase: sloop\nPilot - 1", ["line 3", "a dash or a minus"]),
        ("Ketch\nBase: sloop\nPilot +4 (+5 in a storm)", ["line 3 (Pilot)", "cannot be"]),
        ("Ketch\nBase: sloop\nPilto: 4", ["line 3", "Did you mean 'pilot'"]),
        ("Ketch\nBase: sloop\nSkills: Good (+4) Shoot", ["line 3", "Which is meant?"]),
        ("Ketch\nBase: sloop\nPilot +1\nPilot +2", ["line 4", "second time, after line 3"]),
        ("Ketch\nBase: sloop\nConsequences\nMild (2): Torn sails", ["line 4", "Torn sails"]),
        ("Ketch - Pilot +4, Shoot +1 - 2 boxes, 1 consequence", ["line 1 (Ketch)", "no physique"]),
        ("Pilot +4, Shoot +1", ["line 1", "have no name"]),
        ("Grey Heron\nKetch\nBase: sloop", ["'Grey Heron' (line 1) or 'Ketch' (line 2)"]),
        (",Small,Large\n,Ketch,Carrack\nBase,sloop,sloop\nPilot,1,2", ["row 1 or in row 2"]),
        (",Ketch,Carrack\nBase,sloop,sloop\nPilot,1,2.5", ["row 3, column C (Pilot)"]),
        (",Ketch,\nBase,sloop,sloop\nPilot,1,2\nName,x,", ["column C", "no name"]),
        (
            "Vessel class,Cannon,Planking\nSkiff,0,1\nPilot,1,2\nCog,2,4",
            ["row 1 has the headings 'Vessel class', 'Cannon', 'Planking'", "base, pilot, shoot"],
        ),
        ("Bring snacks.\nThe pilot is Anna", ["no row is a header, and no line has"]),
    ],
)
def test_what_could_be_read_in_two_ways_or_none_is_refused(here, text, reasons):
    (here / "s.txt").write_text(text)
    refused(["ships", "--ships", "s.txt"], "s.txt", *reasons)


@pytest.mark.parametrize("form", ["md", "csv", "xlsx"])
def test_prices_for_another_layout_are_written_as_a_table(here, form):
    (here / "s.md").write_text("Junk - Base: sloop\nDhow - Base: frigate")
    words = ["--system", "tempo", "--no-expert", "--set", "max_rounds=2", "-n", 20]
    result = cli("price", "--ships", "s.md", *words, "--out", f"priced.{form}")
    assert result.exit_code == 0, result.stderr
    found, _ = read(here / f"priced.{form}", None, "cost", system="tempo")
    assert list(found) == ["Junk", "Dhow"]
    assert all(cost > 0 for (cost,) in found.values())


@pytest.mark.parametrize("health", ["Health: 40", "Health\n40", "- **Health:** 40"])
def test_health_in_a_tempo_stat_block_is_a_stat_and_no_heading(health, here):
    (here / "ships.txt").write_text(f"Junk\nWeight 2, Crew size 3, Officers 1\n{health}\n")
    (junk, *_) = wg.ships(system="tempo", ships="ships.txt").to_dict()["ships"]
    assert (junk["name"], junk["health"]) == ("Junk", 40)
