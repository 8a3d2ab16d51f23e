"""A saved result runs again from its file alone, whichever release saved it."""

import json
import lzma
import shutil
import warnings

import pytest

import weathergage as wg
from sim.run.trainer import Training
from tests.helpers import ROOT, cli, refused
from weathergage._rerun import _differences

pytestmark = pytest.mark.usefixtures("captains")

# Saved by the release that introduced schema 1, and never edited.
RELEASED = json.loads(lzma.decompress((ROOT / "tests/data/released-results.json.xz").read_bytes()))
# And by the next, whose results have `inputs` and no `request`.
WITH_INPUTS = json.loads(
    lzma.decompress((ROOT / "tests/data/results-with-inputs.json.xz").read_bytes())
)
OWN = {
    "ships": {name: {"base": "sloop", "boxes": n} for n, name in enumerate(("x", "B", "y"), 1)},
    "strategies": {"bold": {"base": "raker", "cost": "pay"}, "other": {"base": "brawler"}},
    "rules": {
        "max_rounds": 3,
        "side.b.shoot": 3,
        "modifier": {"ship": "y", "to": "rake", "add": 1},
    },
    "set": "x.pilot=4,start_range=close",
    "seed": 5,
}
# Kinds that are asked or answered otherwise now, and the part that is still the same.
CHANGED = {"tune_vary": "proposals", "audit": "baseline", "worth": "counts"}
FEW = {"battles": 30}
NIGHT = {
    "party": "x:expert",
    "leg": [
        {"enemy": "2xy:bold", "optional": True, "rules": "morale"},
        {"enemy": "y:expert", "rest": "none", "set": {"b.pilot": 2}},
    ],
}
RUNS = {
    "battle": lambda: wg.battle("2xx+B:bold", "x", precision=0.2, goal="sink", **OWN),
    "tempo": lambda: wg.battle(
        "sloop", "sloop", system="tempo", set="b.health=9,max_rounds=5", **FEW
    ),
    "replay": lambda: wg.replay("B", "B:bold", 3, **OWN),
    "solve": lambda: wg.solve("x:optimal", "x", **OWN),
    "matrix": lambda: wg.matrix(play=["bold"], precision=0.2, **OWN),
    "worth": lambda: wg.worth("x", "y", max=2, instead="other", **OWN, **FEW),
    "compare": lambda: wg.compare("x", "y", ["y.shoot=5", "long_guns"], **OWN, **FEW),
    "roster": lambda: wg.compare(variant="rake_bonus", roster=["x", "y"], **OWN, **FEW),
    "sweep": lambda: wg.sweep("x", "y", "a.shoot=1,4", adapt=True, **OWN, **FEW),
    "weights": lambda: wg.weights("x", "B", **OWN, **FEW),
    "tune": lambda: wg.tune("x", "y", vary="y.shoot=1..2", tolerance=0.3, **OWN, **FEW),
    "expert": lambda: wg.battle("2xx:expert", "y", **OWN, **FEW),
    "voyage": lambda: wg.voyage(NIGHT, **OWN, **FEW),
    "voyage_begun": lambda: wg.voyage(NIGHT, after=1, left="fate_points=1", **OWN, **FEW),
    "voyage_compare": lambda: wg.compare(NIGHT, ["rest=port", "long_guns"], **OWN, **FEW),
    "voyage_sweep": lambda: wg.sweep(NIGHT, "leg.2.fate_points=0..1", **OWN, **FEW),
    "voyage_replay": lambda: wg.replay(NIGHT, 3, **OWN),
    "train": lambda: wg.train("x", "y", **OWN, **FEW),
}


@pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)
def test_it_gives_the_same_with_no_other_file_and_no_training(here, cache, monkeypatch, run):
    with warnings.catch_warnings(action="ignore"):
        (first := run()).save("saved.json")
    shutil.rmtree(cache)
    monkeypatch.setattr(Training, "run", lambda *_: pytest.fail("it trained"))
    again = cli("rerun", "saved.json", "--json")
    assert (again.stderr, json.loads(again.stdout)) == ("", first.to_dict())


@pytest.mark.parametrize("kind", [kind for kind in RELEASED if kind not in CHANGED])
def test_a_result_of_the_first_release(here, kind):
    """A note would tell of any difference."""
    (here / "saved.json").write_text(json.dumps(RELEASED[kind]))
    again = cli("rerun", "saved.json", "--json")
    assert (again.stderr, json.loads(again.stdout)["kind"]) == ("", kind)


@pytest.mark.parametrize("name", WITH_INPUTS)
def test_a_result_that_has_inputs_and_no_request(here, name):
    (here / "saved.json").write_text(json.dumps(saved := WITH_INPUTS[name]))
    assert wg.load("saved.json").to_dict() == saved
    again = cli("rerun", "saved.json", "--json")
    found = json.loads(again.stdout)
    if name == "encounter":  # the tests screen opponents more briefly, and may find others
        assert found["wishes"] == saved["wishes"]
        assert found["search"]["options"] == saved["search"]["options"]
    elif name == "audit":  # later releases have more rulings to try
        was, now = ({str(r["set"]): r["score"] for r in each["rulings"]} for each in (saved, found))
        assert not any(_differences(was, now))
        assert "rulings had 18 entries" in again.stderr
    else:
        assert (again.stderr, found["kind"]) == ("", saved["kind"])


def test_one_cell_of_a_table_runs_again_by_itself(here):
    cell = wg.matrix("x", "y:bold", **OWN, **FEW).to_dict()["cells"][1]
    (here / "cell.json").write_text(json.dumps(cell))
    assert wg.rerun("cell.json").to_dict() | {"fight": None} == cell


def test_what_the_first_release_did_not_keep_is_said(here):
    for kind, key in CHANGED.items():
        (here / "saved.json").write_text(json.dumps(RELEASED[kind]))
        again = cli("rerun", "saved.json", "--json")
        assert not any(_differences(RELEASED[kind][key], json.loads(again.stdout)[key]))
        assert ("without its --vary" in again.stderr) == (kind == "tune_vary")


@pytest.mark.parametrize("system", ["fate", "tempo"])
def test_it_really_plays(here, system):
    saved = json.loads((ROOT / "tests/data/format_1" / system / "battle.json").read_text())
    counts, saved["counts"] = saved["counts"], dict.fromkeys(saved["counts"], 1)
    (here / "saved.json").write_text(json.dumps(saved))
    with pytest.warns(UserWarning, match=r"differs from the saved one: counts\.a was 1"):
        assert wg.rerun("saved.json").to_dict()["counts"] == counts
    other = wg.rerun("saved.json", battles=7, seed=9).to_dict()
    assert (other["battles"], other["seed"]) == (7, 9)
    assert all(other["ships"][key][0].items() >= saved["ships"][key][0].items() for key in "ab")


def test_what_cannot_be_run_again(here):
    wg.ships(out="ships.json")
    refused(["rerun", "ships.json"], "ships.json", "holds no battles")
    (here / "x.json").write_text(json.dumps(RELEASED["battle"]))
    refused(["rerun", "x.json", "--set", "max_rounds=3"], "takes no --set")
    (here / "x.json").write_text(json.dumps(RELEASED["sweep"] | {"inputs": {"ships": 3}}))
    refused(["rerun", "x.json"], "x.json: it is damaged")


def test_a_precision_is_kept_and_not_guessed(here):
    saved = wg.matrix("sloop:brawler", "galleon:brawler", precision=0.0173, out="x.json")
    assert wg.rerun("x.json") == saved


@pytest.mark.parametrize("change", [{"max": 99}, {"a": None}, {"command": "sink"}])
def test_an_edited_request_is_checked_as_a_typed_one_is(here, change):
    saved = wg.worth("sloop", "sloop", max=1, **FEW).to_dict()
    (here / "x.json").write_text(json.dumps(saved | {"request": saved["request"] | change}))
    refused(["rerun", "x.json"], "x.json")


def test_the_precision_of_an_older_table_is_worked_out(here):
    saved = wg.matrix("sloop:brawler", "galleon:brawler", precision=0.02).to_dict()
    assert len({cell["battles"] for cell in saved["cells"]}) > 1
    (here / "x.json").write_text(
        json.dumps({k: v for k, v in saved.items() if k not in ("inputs", "request")})
    )
    assert wg.rerun("x.json").to_dict()["cells"] == saved["cells"]
