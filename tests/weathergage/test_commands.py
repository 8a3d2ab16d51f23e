"""One table of commands serves Python and the command line."""

import doctest
import inspect
import pickle
import subprocess
import sys
from dataclasses import replace

import jedi
import numpy as np
import pytest

import weathergage as wg
from tests.helpers import cli
from weathergage import _lab
from weathergage._commands import COMMANDS

pytestmark = pytest.mark.usefixtures("captains")

# The parameters that each function takes by position, as they were released.
BY_POSITION = dict.fromkeys(("battle", "encounter", "train", "solve", "advise", "worth"), "a b")
BY_POSITION |= dict.fromkeys(("weights", "audit", "tune"), "a b")
BY_POSITION |= dict.fromkeys(("overview", "price", "ships"), "")
BY_POSITION |= {"replay": "a b battle", "compare": "a b variants", "sweep": "a b vary"}
BY_POSITION |= {"matrix": "sides", "report": "study", "rerun": "result", "init": "folder"}
BY_POSITION |= {"strategies": "name", "rules": "name", "voyage": "voyage"}


def test_the_public_names_are_the_commands_and_four_more():
    assert set(wg.__all__) == {*BY_POSITION, "InputError", "Result", "RunError", "load"}
    assert set(dir(wg)) == {*wg.__all__, "__version__"}
    assert pickle.loads(pickle.dumps(wg.battle)) is wg.battle


@pytest.mark.parametrize("name", COMMANDS)
def test_python_and_the_command_line_take_the_same(name):
    function, shown = getattr(wg, name), cli(name, "--help").stdout
    parameters = inspect.signature(function).parameters.values()
    by_position = [each.name for each in parameters if each.kind is not each.KEYWORD_ONLY]
    assert by_position == BY_POSITION[name].split()
    for each in parameters:
        if each.name not in (*by_position, "targets"):
            assert f"--{each.name.replace('_', '-')}" in shown
    assert function.__doc__.splitlines()[0] in shown


def test_an_unknown_keyword_is_refused_and_so_is_a_field_that_is_not_an_option():
    for keyword in ("batles", "matchup"):
        with pytest.raises(wg.InputError, match=f"unknown option '{keyword}'"):
            wg.battle("sloop", "sloop", **{keyword: 3})


def test_a_result_holds_its_request_as_values():
    found = wg.sweep(
        "sloop", "frigate", {"A.Shoot": np.arange(1, 3)}, adapt=np.False_, battles=10
    ).to_dict()
    assert found["request"] == {
        "command": "sweep",
        "a": "sloop",
        "b": "frigate",
        "vary": {"a.shoot": [1, 2]},
        "adapt": False,
    }


def test_one_battle_is_one_result_however_it_was_asked():
    one = wg.battle("Sloop", "frigate:captain", set="max_rounds=3", battles=10)
    assert one == wg.battle("sloop:captain", "frigate", rules={"max_rounds": 3}, battles=10)


@pytest.mark.end_to_end
@pytest.mark.parametrize("name", ["", "load", "Result", *COMMANDS])
def test_each_docstring_has_an_example_that_runs(name, here, monkeypatch):
    monkeypatch.setattr(_lab, "_EXPERT", replace(_lab._EXPERT, default=True))
    text = inspect.getdoc(getattr(wg, name) if name else wg)
    example = doctest.DocTestParser().get_doctest(text, {"wg": wg}, name, None, None)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed


def test_jupyter_completes_keywords_and_explains_them():
    names = [each.name for each in jedi.Interpreter("wg.tune(max_s", [{"wg": wg}]).complete()]
    assert names == ["max_stalemate="]
    assert "max_stalemate\n    The most" in wg.tune.__doc__


def test_a_note_shows_once_for_each_call_and_without_our_source():
    call = "wg.ships(ships=[{'sloop': {'base': 'frigate'}}] * 3)"
    program = [sys.executable, "-c", f"import weathergage as wg; {call}; {call}"]
    notes = [
        "note: ships: its sloop is used, and not the one in ships.",
        "note: ships: its sloop replaces the built-in one.",
    ]
    assert subprocess.run(program, capture_output=True, text=True).stderr.splitlines() == notes * 2
