"""Chances and ranges are taken as people type them."""

import json

import pytest

from analysis.experiments.parameters import values_of
from analysis.options import read_rounds, read_share, read_shares, read_tolerance
from sim.errors import InputError
from tests.helpers import cli


@pytest.mark.parametrize(
    "typed", [0.7, 70, "0.7", ".7", "0,7", "70", "70%", "70 %", "70 per cent", "7 in 10", "7/10"]
)
def test_a_chance(typed):
    assert read_share("win", typed) == 0.7


@pytest.mark.parametrize(
    "typed", ["7", "1.5", "101", "150%", "-1", "30 in 2", "1/0", "", True, "nan"]
)
def test_what_is_no_chance_or_could_be_two(typed):
    with pytest.raises(InputError, match=r"win cannot be .* or a percentage"):
        read_share("win", typed)


def test_a_small_number_is_a_tolerance_in_points():
    assert read_tolerance("tolerance", "3") == 0.03


@pytest.mark.parametrize("typed", ["4..8", "4-8", "4 - 8", "4\u20138", "4 to 8", "4...8", (4, 8)])
def test_rounds(typed):
    assert read_rounds("rounds", typed) == (4, 8)


@pytest.mark.parametrize("typed", ["0.01..0.6", "1-60", "1 to 60%", "1%-60%", ".01-.6", (1, 60)])
def test_shares(typed):
    assert read_shares("hurt", typed) == (0.01, 0.6)


@pytest.mark.parametrize(
    ("typed", "values"),
    [("3-5", [3, 4, 5]), ("-2 to -1", [-2, -1]), ("-2--1", [-2, -1]), ("-2,-1", ["-2", "-1"])],
)
def test_values_to_try(typed, values):
    assert list(values_of(typed)) == values


def test_a_range_needs_no_quotes():
    words = "sweep sloop:raker sloop:raker --vary a.shoot=1 to 3 -n 10 --json"
    assert json.loads(cli(*words.split()).stdout)["vary"] == {"a.shoot": [1, 2, 3]}
