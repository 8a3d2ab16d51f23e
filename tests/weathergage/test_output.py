"""Results: their forms, saving and loading, and the files that they may replace."""

import io
import json

import pandas as pd
import pytest
from matplotlib.figure import Figure

import weathergage as wg
from tests.helpers import ROOT, cli

pytestmark = pytest.mark.usefixtures("captains")

SMALL = "-n 60 --set max_rounds=3 --jobs 1"
LINES = [
    "battle sloop galleon",
    "battle 2xsloop galleon",
    "battle sloop galleon --system tempo",
    "matrix sloop:raker sloop:brawler galleon",
    "replay 2xsloop/2xfrigate:brawler galleon",
    "replay sloop frigate --system tempo",
    "solve sloop:optimal sloop",
    "advise sloop sloop --set max_invokes=1",
    "worth sloop galleon --max 2 --instead brawler",
    "compare sloop galleon --variant rake_bonus long_guns",
    "compare --variant rake_bonus",
    "sweep sloop galleon --vary sloop.shoot=1..2 --adapt",
    "sweep sloop galleon --vary first=a,b --vary sloop.shoot=1..2",
    "weights sloop sloop",
    "audit sloop galleon",
    "tune sloop galleon --vary sloop.shoot=2..3 --max-stalemate 1",
    "ships",
    "strategies raker",
    "rules --system tempo",
]
STORED = ROOT / "tests/data" / "format_1"


@pytest.mark.parametrize("line", LINES)
def test_every_result_saves_loads_and_shows(here, line):
    printed = cli(*line.split(), *SMALL.split(), "--out", "saved.json")
    assert printed.exit_code == 0, printed.stderr
    result = wg.load("saved.json")
    assert printed.stdout == f"{result}\n"
    assert "<table" in result._repr_html_() or "<pre" in result._repr_html_()
    listing = line.startswith(("ships", "strategies", "rules"))
    for _ in range(2):  # the second time, over our own file
        for form in ("json", "xlsx", "txt") if listing else ("json", "csv", "xlsx", "md"):
            result.save(f"again.{form}")
    assert wg.load("again.json") == result
    if not listing:
        assert len(pd.read_csv("again.csv")) == len(result.to_frame()) > 0
        ax = Figure().subplots()
        assert result.plot(ax=ax) is ax.figure
        assert ax.has_data()


def test_the_promised_json():
    found = json.loads(cli("battle", "sloop:raker", "frigate:brawler", "-n", 100, "--json").stdout)
    assert [found[key] for key in ("schema", "system", "a", "b", "battles", "seed")] == [
        1,
        "fate",
        "sloop:raker",
        "frigate:brawler",
        100,
        0,
    ]
    assert list(found["counts"]) == list(found["rates"]) == ["a", "b", "both_lost", "stalemate"]
    assert (found["rules"]["max_rounds"], list(found["score"]), list(found["metrics"])) == (
        30,
        ["value", "low", "high"],
        ["a", "b"],
    )
    table = pd.read_csv(
        io.StringIO(cli("battle", "sloop:raker", "frigate:brawler", "-n", 100, "--csv").stdout)
    )
    assert table[table.metric == "score"].value.item() == pytest.approx(found["score"]["value"])


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
@pytest.mark.parametrize("system", ["fate", "tempo"])
def test_records_add_up_to_the_result(here, name, system):
    wg.battle("sloop", "frigate", battles=5, records=name)
    result = wg.battle(
        "sloop:random", "frigate:random", system=system, battles=900, records=name
    ).to_dict()
    rows = (pd.read_csv if name.endswith("csv") else pd.read_parquet)(name)
    assert rows.battle.tolist() == list(range(900))
    assert {key: int((rows.outcome == key).sum()) for key in result["counts"]} == result["counts"]
    assert rows.a_wounds.sum() == result["metrics"]["a"]["outcome"]["harm"]["total"]


@pytest.mark.parametrize(
    "name", ["mine.json", "mine.csv", "mine.xlsx", "mine.html", "mine.png", "mine.svg"]
)
def test_a_file_that_is_not_ours_needs_force(here, name):
    (here / name).write_text("name,pilot\n")
    line = ["battle", "sloop", "galleon", *SMALL.split(), "--out", name]
    assert (cli(*line).exit_code, (here / name).read_text()) == (2, "name,pilot\n")
    assert (cli(*line, "--force").exit_code, cli(*line).exit_code) == (0, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "line 1"),
        ("[]", "not a weathergage result"),
        ('{"schema": 2}', "later weathergage"),
        ('{"schema": 1, "kind": "battle"}', "damaged"),
    ],
)
def test_load_refuses_what_it_cannot_read(here, text, message):
    (here / "x.json").write_text(text)
    with pytest.raises(wg.InputError, match=message):
        wg.load("x.json")


@pytest.mark.parametrize("system", ["fate", "tempo"])
def test_a_saved_expert_of_format_1_plays_as_it_was_scored(system):
    path = STORED / system / "saved_expert.json"
    stored, sides = wg.load(path), ("sloop:saved_expert", "frigate:saved_expert")
    options = {"system": system, "set": {"max_rounds": 8}, "battles": 2000}
    again = wg.battle(*sides, strategies=path, **options).to_dict()
    assert again["score"] == pytest.approx(stored.to_dict()["score"])
    assert "the sloop scores" in repr(stored)


@pytest.mark.parametrize("system", ["fate", "tempo"])
@pytest.mark.filterwarnings("ignore:.*has no effect")
def test_files_of_format_1_still_open(system):
    """These files are never edited: users have ones like them."""
    folder = STORED / system
    stored = wg.load(folder / "battle.json").to_dict()
    files = {
        key: folder / name
        for key, name in (
            ("ships", "ships.toml"),
            ("strategies", "strategies.toml"),
            ("rules", "house_rules.toml"),
        )
    }
    again = wg.battle(
        stored["a"], stored["b"], system=system, battles=stored["battles"], **files
    ).to_dict()
    assert again["counts"] == stored["counts"]
    sheet, tables = (
        wg.ships(system=system, ships=folder / name).to_dict()
        for name in ("ships.csv", "ships.toml")
    )
    notes = {"cutter": "quick and fragile", "Black Gull": "the players' ship"}  # only a sheet's
    assert sheet == tables | {"ship_notes": notes if system == "fate" else {}}
