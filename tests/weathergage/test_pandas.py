"""Results as DataFrames, and ships from one."""

import warnings

import pandas as pd
import pytest

import weathergage as wg
from weathergage import _result

DUEL = ("sloop:raker", "frigate:brawler")


def test_the_score_is_that_of_the_json():
    result = wg.battle(*DUEL, battles=500)
    assert vars(result.score) == result.to_dict()["score"]
    assert float(result.score) == result.score.value
    exact = wg.solve(*DUEL, set="max_rounds=3").score
    assert exact.low == exact.value == exact.high


def test_a_result_with_many_scores_offers_none():
    result = wg.sweep(*DUEL, "a.shoot=1..2", battles=50)
    with pytest.raises(AttributeError, match=r"sweep has no single score.*\.tables"):
        result.score  # noqa: B018


def test_tables_hold_numbers_and_not_their_words():
    result = wg.battle(*DUEL, battles=500)
    outcomes = result.tables["outcomes"]
    assert outcomes["value"][0] == result.to_dict()["rates"]["a"]["value"]
    assert (outcomes["value_low"] <= outcomes["value"]).all()
    for name, table in result.tables.items():
        assert not table.select_dtypes("number").empty, name
    swept = wg.sweep(*DUEL, "a.shoot=1..2", battles=50).tables
    assert all(table.select_dtypes(exclude="number").empty for table in swept.values())


@pytest.mark.parametrize("sides", [DUEL, ("sloop", "sloop"), ("2xsloop", "frigate:captain")])
def test_records_are_those_of_the_file_even_after_loading(sides, here):
    options = {"battles": 300, "seed": 4, "scene": "fight", "set": "max_rounds=3"}
    result = wg.battle(*sides, **options, records="rows.parquet", out="duel.json")
    rows = wg.load("duel.json").records()
    pd.testing.assert_frame_equal(rows, pd.read_parquet("rows.parquet"), check_dtype=False)
    assert (rows["outcome"] == "a").sum() == result.to_dict()["counts"]["a"]


def test_records_are_refused_where_they_would_not_fit_or_not_match(monkeypatch):
    result = wg.battle(*DUEL, battles=300)
    with pytest.raises(wg.InputError, match="now end otherwise"):
        wg.Result(result.to_dict() | {"seed": 1}).records()
    with pytest.raises(wg.InputError, match="ships has no records"):
        wg.ships().records()
    monkeypatch.setattr(_result, "MOST_RECORDS", 299)
    with pytest.raises(wg.InputError, match="the limit for a DataFrame is 299"):
        result.records()


def test_a_sweep_of_three_keys_is_a_tidy_frame():
    vary = {"a.shoot": [2, 4], "b.pilot": range(1, 4), "first": ["a", "b"]}
    result = wg.sweep(*DUEL, vary, battles=200)
    frame = result.to_frame().set_index(list(vary))
    assert len(frame) == 12 and frame.index.is_unique
    alone = wg.battle(*DUEL, set="a.shoot=4,b.pilot=1,first=b", battles=200)
    assert frame.loc[(4, 1, "b"), "score"] == alone.score.value
    shoot, *others = result.plot().axes
    assert len(others) == 2
    means = frame.groupby("a.shoot")["score"].mean()
    assert list(shoot.lines[0].get_ydata()) == pytest.approx(list(means))


def roster(**columns):
    own = {"name": ["cutter", "ox"], "base": ["sloop", "galleon"], "Shoot": [3, None]}
    return pd.DataFrame(own | {"cost": [1.125, 6], "merchant": [False, True]} | columns)


@pytest.mark.parametrize(
    "frame",
    [roster(), roster().set_index("name"), roster().set_index("name").T, roster().convert_dtypes()],
    ids=["column", "index", "turned", "nullable"],
)
def test_a_frame_gives_the_ships_that_a_file_does(frame):
    tables = {
        "cutter": {"base": "sloop", "shoot": 3, "cost": 1.125},
        "ox": {"base": "galleon", "cost": 6, "merchant": True},
    }
    assert wg.ships(ships=frame) == wg.ships(ships=tables)


@pytest.mark.parametrize("system", ["fate", "tempo"])
def test_the_frame_of_a_listing_reads_back(system):
    ships = {"brig": {"base": "frigate", "cost": 3}}
    listed = wg.ships(system=system, ships=ships)
    frame = listed.to_frame().query("name == 'brig'")
    with warnings.catch_warnings(action="ignore"):  # that weapon and armour are read
        assert wg.ships(system=system, ships=frame) == listed


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (
            roster(Shoot=[3, 2.5]),
            r"ships: row 1, column 'Shoot'.*'2.5'.*a whole number from -10 to 20",
        ),
        (roster(Shoot=[99, 2]).set_index("name"), r"row 'cutter', column 'Shoot'.*'99'"),
        (roster(Shoot=[float("inf"), 2]), r"row 0, column 'Shoot'.*'inf'"),
        (roster(Shoot=[True, False]), r"row 0, column 'Shoot'.*'True'"),
        (roster(base=["slop", "sloop"]), r"row 0 \(cutter\).*'slop'"),
        (roster(name=["ox", "Ox"]), r"row 1: the name 'Ox' is used already, at row 0"),
        (roster(name=["ox", None]), r"row 1: it has values, but no name"),
        (roster(pilto=[1, 2]), r"column 'pilto'.*pilot"),
        (roster().drop(columns="name"), "no column of names"),
        (roster().drop(columns="base"), r"row 0 \(cutter\): it has no pilot"),
        (roster()[:0], "it has no ships"),
        (roster().set_index(["name", "base"]), "several levels"),
        (pd.DataFrame({"name": range(501), "base": "sloop"}), "more than 500 ships"),
        (pd.DataFrame({"name": range(5001)}), "5,001 rows. The limit is 5,000"),
    ],
)
def test_a_frame_is_checked_as_a_sheet_is(frame, message):
    with pytest.raises(wg.InputError, match=message):
        wg.ships(ships=frame)


def test_a_frame_serves_a_study_and_only_as_ships(here):
    (here / "study.toml").write_text('sections = ["feature"]\nexpert = false\nbattles = 20')
    frame = roster(notes=["=quick", None])
    wg.report("study.toml", ships=frame)
    assert "'notes': '=quick'" in (here / "report/study.ipynb").read_text()
    with pytest.raises(wg.InputError, match="rules cannot be a DataFrame"):
        wg.ships(rules=frame)


def test_an_opponent_with_one_of_our_scripts_can_be_passed_on_with_its_empty_strategies():
    assert wg.battle(*DUEL, battles=50, strategies={}) == wg.battle(*DUEL, battles=50)
