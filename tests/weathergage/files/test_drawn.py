"""Stress boxes and consequences, as a character sheet draws them."""

import pytest

from tests.helpers import refused
from tests.weathergage.files.test_sheets import read

HEADER = "Name,Pilot,Shoot,Physique,Stress,Consequences\n"


@pytest.mark.parametrize(
    ("boxes", "consequences", "expected"),
    [
        ("[1][2]", "1", [2, [], 1, []]),
        ("\u2612\u2610\u2610", "\u2610\u2611", [3, [1], 2, [2]]),
        ("[ ] [x] [ ]", '"Mild (2), Moderate (4), Severe (6)"', [3, [2], 3, []]),
        ("1\u2610 2\u25a0", "none", [2, [2], 0, []]),
        ("\u2460\u2461\u2462", "2 Mild 4 Moderate", [3, [], 2, []]),
        ("2", '"2, 2, 4, 6"', [2, [], [2, 2, 4, 6], []]),
        ("2", '"[1, 2]"', [2, [], [1, 2], []]),
        ("2", '"1, 2"', [2, [], 2, []]),
        ("2", "Moderate (4)", [2, [], [4], []]),
        ("2", "[4]", [2, [], [4], []]),
        ("2", "2+2+4", [2, [], [2, 2, 4], []]),
        ("2", "mild/mild/severe", [2, [], [2, 2, 6], []]),
        ("2", "two mild and one moderate", [2, [], [2, 2, 4], []]),
        ("2", "Mild (2) x2; Severe (6)", [2, [], [2, 2, 6], []]),
        ("2", "\u26102 \u26122 \u26104 \u26106 \u26108", [2, [], [2, 2, 4, 6, 8], [2]]),
        ("2", "\u2610 Mild \u2612 Mild \u2610 Slot (3)", [2, [], [2, 2, 3], [2]]),
        ("3 boxes", '"2, 4, 6"', [3, [], 3, []]),
    ],
)
def test_drawn_tracks(here, boxes, consequences, expected):
    keys = ("boxes", "marked_boxes", "consequences", "filled_consequences")
    text = f"{HEADER}x,1,1,1,{boxes},{consequences}"
    assert read(here / "s.csv", text, *keys) == ({"x": expected}, "")


@pytest.mark.parametrize(
    ("text", "reasons"),
    [
        (HEADER + "x,1,1,1,\u25cf\u25cf\u25cb,1", ["row 2, column E", "or one that is marked"]),
        (HEADER + "x,1,1,1,[2][4],1", ["the first few of 1, 2, 3"]),
        (HEADER + "x,1,1,1,[3],1", ["how many there are"]),
        (HEADER + "x,1,1,1,2,2 mild", ["consequences cannot be '2 mild'"]),
        (HEADER + 'x,1,1,1,2,"2 mild, 1 moderate"', ["row 2, column F", "such as [2, 2, 4, 6]"]),
        (HEADER + 'x,1,1,1,2,"2,2"', ["cannot be '2,2'", "such as [2, 2, 4, 6]"]),
        (HEADER + "x,1,1,1,2,2+1", ["cannot be '2+1'"]),
        (HEADER + "x,1,1,1,2,2/2", ["cannot be '2/2'", "in brackets"]),
        (HEADER + "x,1,1,1,2,[2][x][4][6]", ["in brackets"]),
        (HEADER + "x,1,1,1,2,2 2 2 4 4 6 6", ["up to 6 slots"]),
        (HEADER + "x,1,1,1,2,Mild (4)", ["mild (2), moderate (4)"]),
        ("Name,Base,Marked boxes,Boxes\nx,sloop,2,\u2612\u2610", ["both as 2 and as 1"]),
    ],
)
def test_a_track_that_could_mean_two_things_is_refused(here, text, reasons):
    (here / "s.csv").write_text(text)
    refused(["ships", "--ships", "s.csv"], "s.csv", *reasons)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("s.toml", "[Ox]\nbase = 'sloop'\nconsequences = ['mild', 2, 'Moderate', 6]"),
        ("s.json", '{"Ox": {"base": "sloop", "consequences": "mild, mild, moderate, severe"}}'),
        ("s.csv", "Name;Base;Consequences\nOx;sloop;2,2,4,6"),
        ("s.md", "|Name|Base|Consequences|\n|-|-|-|\n|Ox|sloop|[mild, mild, 4, 6]|"),
        ("s.md", "|Name|Ox|\n|-|-|\n|Base|sloop|\n|Pilot|1|\n|Consequences|2, 2, 4, 6|"),
        ("s.txt", "Ox - Base: sloop, Consequences: [2, 2, 4, 6], Pilot +1"),
        ("s.txt", "Ox\nBase: sloop\nConsequences: 2, 2, 4, 6"),
        ("s.txt", "Ox\nBase: sloop\nConsequences: 2x Mild, Moderate, Severe"),
        ("s.md", "# Ox\nBase: sloop\n## Consequences\n- Mild\n- Mild\n- Moderate\n- Severe"),
    ],
)
def test_slots_are_listed_in_any_layout(here, file, text):
    assert read(here / file, text, "consequences") == ({"Ox": [[2, 2, 4, 6]]}, "")
