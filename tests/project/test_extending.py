"""The recipes in docs/architecture.md, followed in a copy of the source."""

import dataclasses
import json
import re
import shutil
import subprocess
import sys

import pytest

from sim.core.counters import UndeclaredCounter
from sim.fate.rules.actions import ACTIONS, Resister
from sim.run.play import play
from sim.run.tally import tallies_of
from sim.scenario.reporting import Metric
from tests.helpers import ROOT, command, error_of, matchup

pytestmark = [pytest.mark.end_to_end, pytest.mark.usefixtures("captains")]

RECIPES = dict(
    re.findall(r"(?ms)^```python add=(\w+)\n(.*?)^```", (ROOT / "docs/architecture.md").read_text())
)
# Each line of its input is a call to the API. Rendering each result is part of the test.
CALLS = """
import json, sys, weathergage as wg
results = {key: eval(call) for key, call in json.load(sys.stdin).items()}
json.dump({key: each.to_dict() | {"text": str(each)} for key, each in results.items()}, sys.stdout)
"""


@pytest.fixture
def source(tmp_path):
    for package in ("sim", "analysis", "weathergage"):
        shutil.copytree(ROOT / package, tmp_path / package)
    return tmp_path


def insert(path, after, text):
    before = path.read_text()
    assert before.count(after) == 1
    path.write_text(before.replace(after, after + text))


def results(source, **calls):
    ran = subprocess.run(
        [sys.executable, "-c", CALLS],
        cwd=source,
        input=json.dumps(calls),
        capture_output=True,
        text=True,
        check=False,
    )
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def test_a_switch_and_an_action_take_one_file_each(source):
    insert(source / "sim/fate/rules/switches.py", "class Rules(BaseRules):\n", RECIPES["switch"])
    insert(source / "sim/fate/rules/actions.py", "_ACTIONS = (\n", RECIPES["action"])
    sniper = {"sniper": {"base": "brawler", "action": ["potshot", "escape"]}}
    shared = {"strategies": sniper, "set": {"max_rounds": 6, "potshot_bonus": 2}, "battles": 40_000}
    exact = {key: shared[key] for key in ("strategies", "set")}
    found = results(
        source,
        duel=f"wg.battle('sloop:sniper', 'sloop:brawler', **{shared})",
        solved=f"wg.solve('sloop:sniper', 'sloop:brawler', **{exact})",
        perfect=f"wg.battle('sloop:optimal', 'sloop:brawler', **{shared})",
        fleet=f"wg.battle('2xsloop:sniper', 'frigate:brawler', **{shared})",
        replay=f"wg.replay('2xsloop:sniper', 'frigate:brawler', **{exact})",
        swept=f"wg.sweep('sloop:sniper', 'sloop:brawler', 'potshot_bonus=-2,2', strategies={sniper})",
    )
    for name in ("duel", "perfect", "fleet"):
        potshots = found[name]["metrics"]["a"]["potshot"]
        assert potshots["dealt"]["value"] > 0 == potshots["suffered"]["value"]
    sampled, solved = (found[name]["rates"]["a"]["value"] for name in ("duel", "solved"))
    assert 0.1 < solved == pytest.approx(sampled, abs=error_of(solved, 40_000))
    assert "takes a potshot at" in found["replay"]["text"]
    weak, strong = (each["score"] for each in found["swept"]["points"])
    assert strong["low"] > weak["high"]


def test_a_command_takes_its_own_folder_and_one_line(source):
    (source / "analysis/questions/length").mkdir()
    (source / "analysis/questions/length/command.py").write_text(RECIPES["command"])
    insert(source / "weathergage/_commands.py", "_FOLDERS = {\n", '"length": "length",\n')
    ran = command(
        "length", "sloop:raker", "sloop:brawler", "--within", 30, "--out", "x.json", cwd=source
    )
    found = results(
        source,
        called="wg.length('sloop:raker', 'sloop:brawler', within=30)",
        again="wg.rerun('x.json')",
        sooner="wg.length('sloop:raker', 'sloop:brawler')",
    )
    assert found["called"] == found["again"]
    assert ran.stdout == found["called"]["text"] + "\n"
    assert "over within 30 rounds" in ran.stdout
    assert 0 < found["sooner"]["over"] < found["called"]["over"]


@pytest.mark.parametrize("part", ["", "roll", "attack"])
def test_an_action_with_any_field_left_out_is_refused(part):
    whole = getattr(ACTIONS["rake"], part) if part else ACTIONS["rake"]
    for name in vars(whole):
        with pytest.raises(TypeError, match=name):
            type(whole)(**{key: value for key, value in vars(whole).items() if key != name})


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("close", {"roll": None}),
        ("escape", {"unopposed": None}),
        ("rake", {"whole_formation": True}),
        ("hold", {"roll": ACTIONS["flee"].roll}),
        (
            "flee",
            {"roll": dataclasses.replace(ACTIONS["flee"].roll, resister=Resister.BEST_WILLING)},
        ),
    ],
)
def test_an_action_whose_parts_do_not_fit_is_refused(name, change):
    with pytest.raises(ValueError, match=name):
        dataclasses.replace(ACTIONS[name], **change)


def test_a_metric_of_a_misspelt_column_raises():
    played = play([matchup("sloop", "sloop")], 0, 0, 10)
    for metric in (Metric("x.y", "", "raek"), Metric("x.y", "", "rake", per="trns")):
        with pytest.raises(UndeclaredCounter, match=r"raek|trns"):
            tallies_of(played, 1, {"a": [metric]}, 9)


def test_a_third_system_needs_only_its_own_folder(source):
    (source / "sim/race").mkdir()
    shutil.copy(ROOT / "tests/race.py", source / "sim/race/system.py")
    insert(source / "sim/system.py", "\nSYSTEMS = (", '"race", ')
    race = "system='race', battles=4000, expert=False"
    found = results(
        source,
        sprint=f"wg.battle('cutter', 'barge', set=['length=6', 'max_rounds=1', 'first=a'], {race})",
        replay="wg.replay('cutter', 'barge:spoiler', system='race')",
        matrix=f"wg.matrix({race})",
        compare=f"wg.compare('cutter', 'barge', 'barge.speed=2', adapt=True, {race})",
        weights=f"wg.weights('cutter', 'barge', {race})",
        audit=f"wg.audit('cutter', 'barge', {race})",
        tune=f"wg.tune('cutter', 'barge', {race})",
        train=f"wg.train('cutter', 'barge:spoiler', effort='quick', jobs=1, {race})",
        strong="wg.tune('cutter', 'barge', vary='barge.speed=1..2', system='race', effort='quick')",
        report=f"wg.report(out='report', {race})",
        **{name: f"wg.{name}(system='race')" for name in ("ships", "strategies", "rules")},
    )
    # The cutter is home on a 4 or more. Failing that, the barge is on a 5 or more.
    for outcome, rate in (("a", 1 / 2), ("b", 1 / 6), ("stalemate", 1 / 3)):
        sampled = found["sprint"]["rates"][outcome]["value"]
        assert sampled == pytest.approx(rate, abs=error_of(rate, 4000))
    assert (
        found["train"]["score"]["low"] > 0.6
    )  # with no starting weights, and no word of its rules
    assert found["strong"]["margin"] is None
    assert "cutter sails" in found["replay"]["text"]
    assert re.search(r"(raise the barge|lower the cutter)'s speed", found["tune"]["text"])
    assert "barge:spoiler" in (source / "report/index.html").read_text()
