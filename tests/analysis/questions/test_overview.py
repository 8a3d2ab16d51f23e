"""What is broken in a roster: by its costs, and by stats that backfire."""

import json
import shlex

import pytest

import weathergage as wg
from analysis.questions.overview import command
from analysis.questions.overview.backfires import backfires
from analysis.stats.balance import aims_of, flaws_among, may_miss, surely_misses
from analysis.stats.estimates import estimate
from tests.helpers import ROOT, cli, error_of, said

pytestmark = pytest.mark.filterwarnings("ignore:.*is read as the ship's")
FIVE = ROOT / "tests/data/five-classes.csv"


@pytest.fixture
def probes(monkeypatch):
    monkeypatch.setattr(command, "backfires", backfires)


def flaws(costs, scores, misses=surely_misses):
    def read(span):
        pair = span.ship + span.rival
        value = scores[pair] if pair in scores else 1 - scores[pair[::-1]]
        return estimate(value, value - 0.02, value + 0.02)

    found = flaws_among(aims_of(dict(zip("xyz", costs, strict=True))), read, misses)
    return {(each["kind"], each["ship"], "".join(each["rivals"])) for each in found}


def test_the_dearest_may_beat_all_but_without_costs_that_is_dominant():
    scores = {"xy": 0.2, "xz": 0.1, "yz": 0.3}
    assert flaws((1, 2, 3), scores) == set()
    assert flaws((None,) * 3, scores) == {("dominant", "z", "xy"), ("hopeless", "x", "yz")}
    assert flaws((3, 2, 2), scores) == {
        ("bargain", "y", "x"),
        ("bargain", "z", "x"),
        ("uneven", "z", "y"),
        ("dominant", "z", "xy"),
        ("hopeless", "x", "yz"),
    }


def test_a_score_within_the_dice_of_its_bound_is_neither_a_sure_flaw_nor_mended():
    scores = {"xy": 0.51, "xz": 0.1, "yz": 0.3}
    assert flaws((1, 2, 3), scores) == set()
    assert flaws((1, 2, 3), scores, may_miss) == {("bargain", "x", "y")}


def test_a_report_puts_the_cheap_winner_first_and_its_command_shows_it(here):
    (here / "s.toml").write_text('sections = ["overview"]\nbattles = 1000')
    options = {"ships": FIVE, "roster": ["cutter", "ironclad"], "set": "max_rounds=6"}
    first, *_ = wg.report("s.toml", **options).to_dict()["findings"]
    assert first["text"].startswith(
        "The cutter (cost 2) beats the ironclad (cost 6) in a fight, mostly on points, with a score of"
    )
    played = json.loads(cli(*shlex.split(first["command"])[1:], "--json").stdout)
    assert f"a score of {played['score']['value']:.0%}" in first["text"]
    summary = (here / "report/summary.md").read_text()
    assert "The ironclad (cost 6) is the" in summary and "armour 1)" in summary
    assert summary.index("overview-fight.svg") == summary.index("figures/") + len("figures/")


@pytest.mark.end_to_end
@pytest.mark.parametrize(
    "options",
    [
        {"set": "succeed_at_cost=true"},
        {"scene": {"base": "escape", "succeed_at_cost": True}},
    ],
)
def test_more_pilot_makes_a_ship_worse_where_a_pursuer_succeeds_at_a_cost(options, probes):
    result = wg.overview(roster=["sloop", "galleon"], battles=4000, **options)
    (found,) = result.to_dict()["backfires"]
    assert (found["stat"], found["cure"]) == ("pilot", {"succeed_at_cost": False})
    assert 'To cure it, turn "succeed at cost" off.' in said(result)
    for key, raised in (("before", {}), ("after", found["set"])):
        rules = {"succeed_at_cost": True, **raised}
        exact = wg.solve(found["a"], found["b"], scene="escape", rules=rules).score.value
        assert found[key]["value"] == pytest.approx(exact, abs=error_of(exact, 4000))


@pytest.mark.end_to_end
def test_nothing_backfires_in_the_scenes_as_they_come(probes):
    assert wg.overview(roster=["sloop", "galleon"], battles=2000).to_dict()["backfires"] == []
