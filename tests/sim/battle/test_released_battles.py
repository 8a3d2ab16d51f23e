"""Battles are the same, one by one, as in the release that introduced dice version 1."""

import json

import pandas as pd
import pytest

import weathergage as wg
from tests.helpers import ROOT

CASES = json.loads((ROOT / "tests" / "data" / "released-battles.json").read_text())
ADDED = ("_wounded", "_out", "_harmed", "_boarded")  # columns that the release did not have


def checksums(case, folder):
    """Each column's sum, weighted by the battle's number, so that one battle's change shows."""
    path = folder / "battles.parquet"
    wg.battle(case["a"], case["b"], battles=2000, records=path, expert=False, **case["options"])
    table = pd.read_parquet(path)
    weights = table.pop("battle") + 1
    sums = pd.get_dummies(table).mul(weights, axis=0).sum()
    return {name: int(each) for name, each in sums.items() if each}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['a']}-{case['b']}")
def test_every_column_is_as_released(case, tmp_path):
    found = checksums(case, tmp_path)
    assert {k: v for k, v in found.items() if not k.endswith(ADDED)} == case["checksums"]
