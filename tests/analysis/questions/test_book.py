"""`ships --out` prints the user's ships as stat blocks, and they read back."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weathergage as wg
from sim.scenario.settings.characters import Characters
from sim.scenario.settings.fields import Slots, fields_of
from sim.system import system_named
from tests.helpers import cli, refused

pytestmark = pytest.mark.filterwarnings("ignore::weathergage._files.text.Notice")
FORMS = ("md", "html")
SHEET = """name,base,weapon,marked boxes,filled consequences,cost,notes
Cutter,sloop,,,,2,"Fast, and frail: Pilot +9 in a gale."
Old Ox,galleon,1,2,1,6,
"""
ODD = [
    "<script>alert(1)</script>",
    "=1+1",
    "[[Ships/Ox]]",
    "A Fine Lady",
    "Pilot 3, Shoot 2",
    "Notes",
    "Stress",
    "The Fleet",
    "No. 5 #",
    "*Belle* | \u00c9toile & Co.",
    "Notes: base_ship",
    'The "Gull',
]


def read_back(path, **options):
    return wg.ships(ships=path, **options).to_dict()["ships"]


def test_the_book_has_the_users_ships_alone_with_notes_and_boxes(here):
    (here / "ships.csv").write_text(SHEET)
    cli("ships", "--ships", "ships.csv", "--set", "cutter.shoot=3", "--out", "book.md")
    text = (here / "book.md").read_text()
    assert [line for line in text.splitlines() if line.startswith("## ")] == [
        "## Cutter",
        "## Old Ox",
    ]
    for line in (
        "- **Shoot:** Good (+3)",
        "- **Stress:** \u26101 \u26122 \u26103 \u26104",
        "- **Consequences:** \u2612 Mild (2) \u2610 Moderate (4) \u2610 Severe (6)",
        "**Notes:** Fast, and frail: Pilot +9 in a gale.",
    ):
        assert line in text.splitlines()


def test_boxes_are_drawn_as_the_rules_in_force_have_them(here):
    rules = {"stress": "condensed", "consequence_step": 3}
    ships = wg.ships(roster="sloop", rules=rules, out="book.md").to_dict()["ships"]
    assert "\u26101 \u26101\n- **Consequences:** \u2610 Mild\n" in (here / "book.md").read_text()
    assert read_back("book.md") == ships


@pytest.mark.parametrize("form", FORMS)
def test_any_name_and_any_note_stay_text_and_read_back(form, here):
    ships = {name: {"base": "sloop", "notes": f"{name} " * 60} for name in ODD}
    before = wg.ships(ships=ships, out=f"book.{form}")
    assert wg.ships(ships=f"book.{form}") == before == wg.ships(ships=before.to_dict())
    assert len(before.to_dict()["ship_notes"]) == len(ODD)
    assert "<script>" not in (here / f"book.{form}").read_text()


def any_ship(system):
    def values(spec):
        if spec.kind == "track":
            return st.sampled_from(["-0x20/-1x20/-2/-4/Incap", "-1x39/Incap"])
        if spec.kind == "flag":
            return st.booleans()
        if spec.kind == "number":
            return st.integers(0, 10**6).map(lambda each: each / 1000)
        if isinstance(spec, Characters):
            skills = {key: values(each) for key, each in fields_of(spec.record).items()}
            person = st.fixed_dictionaries({"name": st.sampled_from(ODD)}, optional=skills)
            return st.lists(person, max_size=8, unique_by=lambda each: each["name"])
        whole = st.integers(spec.low, min(spec.high, 70))
        if isinstance(spec, Slots):
            return whole | st.lists(st.integers(1, spec.most_worth), max_size=spec.most_listed)
        return st.lists(whole, min_size=5, max_size=5) if spec.kind == "wholes" else whole

    specs = fields_of(system_named(system).ship).items()
    fields = {key: values(spec) for key, spec in specs if spec.kind != "slots"}
    ships = st.fixed_dictionaries({"base": st.just("frigate")}, optional=fields)
    return ships.filter(
        lambda each: (
            each.get("start_damage", 0) < each.get("health", 30)
            and sum(one.get("captain", False) for one in each.get("characters", ())) < 2
        )
    )


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("system", ["fate", "tempo"])
@settings(max_examples=15)
@given(data=st.data())
def test_any_ships_read_back(system, form, data):
    ships = {name: data.draw(any_ship(system)) for name in ("one", "other")}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"book.{form}"
        before = wg.ships(system=system, ships=ships, out=path).to_dict()["ships"]
        assert read_back(path, system=system) == before


@pytest.mark.parametrize("form", FORMS)
def test_an_edit_to_the_book_counts_and_a_mistake_has_its_line(form, here):
    wg.ships(system="tempo", roster="sloop", out=(path := here / f"book.{form}"))
    text = path.read_text()
    path.write_text(text.replace("\u2610", "\u2612", 2))
    assert read_back(path, system="tempo")[0]["start_damage"] == 2
    path.write_text(text.replace(" 30 (", " 31 ("))
    line = text[: text.index(" 30 (")].count("\n") + 1
    refused(["ships", "--system", "tempo", "--ships", path], f"line {line} ", "31, but 30 boxes")
    refused(["ships", "--ships", path], "--system tempo")
