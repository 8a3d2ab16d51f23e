"""A name works wherever a name can stand, and never means two things in silence."""

import json
import shlex
import sys

import pytest

import weathergage as wg
from sim.commands import command_line
from tests.helpers import cli, refused

pytestmark = pytest.mark.usefixtures("captains")

NAMES = {
    "Widow\u2019s Luck": "Widow's Luck",
    "Hope, No. 2": "hope, no. 2",
    "-Dash-": "-Dash-",
    "x=1, y": "x=1, y",
    "\u9ed2\u8239": "\u9ed2\u8239",
}
SMALL = ("-n", 20, "--ships", "s.json", "--json")


def answer(*words):
    result = cli(*words, *SMALL)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(("name", "typed"), NAMES.items())
def test_an_odd_name_in_every_place(here, name, typed):
    (here / "s.json").write_text(json.dumps({name: {"base": "sloop"}}))
    sides, key = (f"{typed}:brawler", "frigate:brawler"), f"{typed}.shoot"
    both = f"a.marked_boxes=1,2,{key}=5,max_rounds=3"
    (ship,) = answer("battle", "--force", *sides, "--set", both)["ships"]["a"]
    assert (ship["name"], ship["shoot"], ship["marked_boxes"]) == (name, 5, [1, 2])
    found = answer("compare", *sides, "--variant", f"{key}=5", both)
    assert [each["set"][f"{name}.shoot"] for each in found["variants"]] == [5, 5]
    assert answer("sweep", *sides, "--vary", f"{key}=1,2")["vary"] == {f"{name}.shoot": [1, 2]}
    assert answer("matrix", *sides)["sides"][0] == f"{name}:brawler"
    assert answer("worth", *sides, "--max", 2, "--roster", typed)["ship"] == name


def test_a_key_that_is_set_twice():
    with pytest.warns(UserWarning, match="sloop.shoot is set twice: 4 counts, and 3 does not"):
        wg.ships(set=["sloop.shoot=3", "Sloop.Shoot=4"])


def test_a_mistyped_option_is_still_one():
    assert "No such option" in cli("battle", "sloop", "sloop", "-j", 2).stderr
    refused(["battle", "sloop", "sloop", "--set", "max_rounds=3,flag=true"], "switch 'flag'")


AB = {"A": {"base": "sloop"}, "B": {"base": "frigate"}}


@pytest.mark.parametrize(
    "rules", [{"B.shoot": 0}, {"modifier": {"ship": "B", "to": "shoot", "add": 1}}]
)
def test_a_ship_named_like_a_side_is_never_mistaken_for_it(rules):
    with pytest.raises(wg.InputError, match=r"side b or the ship named B. Write side.b or ship.B"):
        wg.battle("B", "A", ships=AB, rules=rules)


@pytest.mark.parametrize(
    ("sides", "key", "shoots"),
    [
        ("BA", "ship.B", [0, 2]),
        ("BA", "side.B", [4, 0]),
        ("AB", "B", [2, 0]),
        (("sloop", "galleon"), "b", [2, 0]),
    ],
)
def test_either_meaning_can_be_written(sides, key, shoots):
    found = wg.battle(*sides, ships=AB, set=f"{key}.shoot=0", battles=1).to_dict()["ships"]
    assert [found[side][0]["shoot"] for side in "ab"] == shoots


def test_our_own_keys_mean_the_side():
    options = {"battles": 300, "set": "max_rounds=4"}
    named = wg.weights("B:brawler", "A:brawler", ships=AB, **options).to_dict()["weights"]
    plain = wg.weights("frigate:brawler", "sloop:brawler", **options).to_dict()["weights"]
    assert [each["up"]["score"] for each in named] == [each["up"]["score"] for each in plain]


@pytest.mark.parametrize("name", [*NAMES, "-X", "$5 `a` \\"])
@pytest.mark.parametrize("system", ["fate", "tempo"])
def test_a_suggested_command_runs_the_same_battle(here, name, system):
    (here / "my ships.json").write_text(json.dumps({name: {"base": "sloop"}}))
    options = ["--ships", "my ships.json", "--system", system, "--goal", "sink", "--seed", 3]
    options += ["-n", 20, "--set", "max_rounds=2"]
    sides = ["--", name, "2xfrigate" if system == "fate" else "frigate"]
    suggested = cli("solve", *options, *sides).stderr.partition("instead: weathergage ")[2]
    assert cli(*shlex.split(suggested)).stdout == cli("battle", *options, *sides).stdout != ""


def test_commands_are_quoted_for_windows_too(monkeypatch):
    words = ("battle", "Widow's Luck", "a,b", "--ships", r"C:\My ships\s.csv")
    assert command_line(*words).endswith(
        r'''battle "Widow's Luck" "a,b" --ships "C:\My ships\s.csv"'''
    )
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line("init", 'say "ho!"', "D:\\") == r'''weathergage init "say ""ho!""" "D:\\"'''
