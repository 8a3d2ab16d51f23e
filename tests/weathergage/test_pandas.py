"""Results as DataFrames, and ships from one."""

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
