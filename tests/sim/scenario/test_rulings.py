"""Every ruling is marked in the manual, and `audit` tries each that has a switch."""

import re

import pytest

import weathergage as wg
from sim.scenario.settings.fields import fields_of
from sim.system import system_named
from tests.helpers import ROOT, error_of

TIMID = {
    "timid": {
        "base": "berserker",
        "action": [{"when": "wounds > 0", "do": ["concede", "broadside"]}, "broadside", "close"],
    }
}


@pytest.mark.parametrize("system", ["fate", "tempo"])
def test_the_manual_marks_each_ruling_and_no_other_switch(system):
    text = " ".join((ROOT / "docs" / f"{system}.md").read_text().split())
    sentences = re.split(r"(?<=[.|]) (?=[A-Z*#|-])", text)
    marked = {key for each in sentences if "uling" in each for key in re.findall(r"`(\w+)`", each)}
    specs = fields_of(system_named(system).rules)
    assert marked & specs.keys() == {key for key, spec in specs.items() if spec.ruling}


def test_audit_tries_fate_points_return_fire_and_conceding():
    found = wg.audit(
        "frigate",
        "frigate:timid",
        strategies=TIMID,
        set="a.fate_points=6",
        battles=300,
        expert=False,
    )
    tried = {row["key"] for row in found.to_dict()["rulings"] if row["came_into_play"]}
    assert {"fate_points_per_roll", "return_fire_boosts", "concede"} <= tried


@pytest.mark.parametrize("reading", ["concede=interrupt", "return_fire_boosts=true"])
@pytest.mark.parametrize("a", ["sloop:timid", "sloop:optimal"])
def test_the_solver_plays_the_other_reading_as_the_dice_do(a, reading):
    rules = "max_rounds=5,start_range=close,a.physique=3,b.physique=3"
    options = {"strategies": TIMID, "set": [rules, reading]}
    exact = wg.solve(a, "sloop:timid", **options).to_dict()
    assert (
        exact["rates"] != wg.solve(a, "sloop:timid", strategies=TIMID, set=rules).to_dict()["rates"]
    )
    for key, rate in wg.battle(a, "sloop:timid", **options).to_dict()["rates"].items():
        truth = exact["rates"][key]["value"]
        assert rate["value"] == pytest.approx(truth, abs=error_of(truth, 100_000))
