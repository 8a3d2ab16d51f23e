"""`tune` with no sides mends the whole roster."""

from itertools import combinations, product

import pytest

import weathergage as wg
from analysis.questions.tune.roster import search
from analysis.questions.tune.roster.classes import clashes, class_axes
from tests.helpers import ROOT, error_of, refused, said
from weathergage._lab import scenario_of

pytestmark = pytest.mark.filterwarnings("ignore:.*(is read as the ship's|no ship here is a)")
FIVE = ROOT / "tests/data/five-classes.csv"
SHORT = {"set": "max_rounds=4,max_invokes=1", "max_stalemate": 1}
THREE = {
    "gull": {"base": "sloop", "pilot": 2, "shoot": 3, "cost": 1},
    "tern": {"base": "sloop", "pilot": 2, "cost": 2},
    "Old Ox": {"base": "sloop", "pilot": 2, "shoot": 1, "cost": 2},
}


@pytest.fixture(autouse=True)
def _whole_budget(monkeypatch):
    monkeypatch.setattr(search, "BUDGET", search.BUDGET * 1000)  # as the tests' effort is tiny


def exact(ships, rules, play=""):
    """Each pair's score, the dearer ship first."""
    ranked = sorted(ships, key=lambda name: -ships[name]["cost"])
    return {
        (a, b): wg.solve(a + play, b + play, ships=ships, rules=rules).score.value
        for a, b in combinations(ranked, 2)
    }


def is_sound(scores, slack=0.0):
    ox, gull, ox_gull = scores["tern", "Old Ox"], scores["tern", "gull"], scores["Old Ox", "gull"]
    return abs(ox - 0.5) < 0.1 - slack and min(gull, ox_gull) > 0.5 + slack


@pytest.mark.end_to_end
def test_a_mended_roster_is_borne_out_by_the_solver_and_runs_again(here):
    result = wg.tune(ships=THREE, **SHORT, battles=5000, out="fix.json")
    data = result.to_dict()
    best = data["proposals"][0]
    assert "bargain" in {each["kind"] for each in data["whole_roster"]["flaws"]}
    assert (best["in_character"], best["mended"]["flaws"]) == (True, [])
    scores = exact(THREE, best["rules_file"])
    assert is_sound(scores)
    for score, claim in zip(scores.values(), best["targets"], strict=True):
        assert claim["score"]["value"] == pytest.approx(score, abs=error_of(score, 5000))
    assert said(result).startswith(f"It takes {best['size']} points to mend the roster: give the ")
    assert wg.rerun("fix.json") == result
    again = wg.tune(ships=THREE, rules=best["rules_file"], battles=5000, max_stalemate=1)
    assert said(again).startswith("The roster needs no change: no class is dominant or hopeless")


@pytest.mark.end_to_end
def test_it_finds_as_small_a_fix_as_trying_everything_does():
    vary = {"gull.shoot": [1, 2, 3], "tern.boxes": [1, 2, 3], "Old Ox.shoot": [1, 2, 3]}
    best = wg.tune(ships=THREE, **SHORT, vary=vary).to_dict()["proposals"][0]
    sizes = []
    for values in product(*vary.values()):
        rules = dict(zip(vary, values, strict=True), max_rounds=4, max_invokes=1, scene="fight")
        if is_sound(exact(THREE, rules), slack=0.015):
            sizes.append(sum(abs(new - old) for new, old in zip(values, (3, 2, 1), strict=True)))
    assert 0 < best["size"] <= min(sizes)


def test_where_nothing_does_it_all_it_shows_the_nearest_and_what_is_left():
    ships = THREE | {"gull": {"base": "galleon", "pilot": 5, "cost": 1}}
    result = wg.tune(ships=ships, **SHORT, battles=3000, lock=["gull", "pilot"], expert=False)
    data = result.to_dict()
    (nearest,) = data["nearest"]
    assert (data["reached"], data["proposals"]) == (False, [])
    assert not any(key.startswith("gull") or key.endswith("pilot") for key in nearest["set"])
    assert {each["ship"] for each in nearest["mended"]["flaws"]} == {"gull"}
    assert "What is left: The gull" in said(result)


def test_a_class_keeps_its_character():
    scenario = scenario_of({"ships": FIVE})
    axes = class_axes(scenario)
    values = {key: [o.values.get(key) for o in own if o.values] for key, own in axes.items()}
    assert values["corsair.pilot"] == [3, 5]
    assert values["corsair.weapon"] == values["cutter.consequences"] == [2]
    assert "cutter.weapon" not in values and "cutter.cost" not in values
    options = list(axes.values())
    barred = [
        options[x][i].values | options[y][j].values for (x, i), (y, j) in clashes(scenario, axes)
    ]
    assert {"brig.shoot": 4, "razee.shoot": 3} in barred
    assert {"brig.shoot": 4, "corsair.shoot": 2} not in barred


def test_two_classes_of_one_cost_are_not_made_the_same():
    ships = {
        "hare": {"base": "sloop", "pilot": 3, "shoot": 2, "cost": 2},
        "hound": {"base": "sloop", "pilot": 2, "shoot": 3, "cost": 2},
    }
    aims = {"tolerance": 0.03, "lock": ["physique", "boxes", "consequences"], "battles": 5000}
    data = wg.tune(ships=ships, **SHORT, **aims).to_dict()
    assert data["whole_roster"]["flaws"]
    for each in data["proposals"] + data["nearest"]:
        hare, hound = each["mended"]["ships"]
        assert hare["pilot"] > hound["pilot"] and hound["shoot"] > hare["shoot"]


def test_out_of_time_it_still_answers():
    result = wg.tune(ships=THREE, **SHORT, time=1e-9, battles=500)
    assert said(result).startswith("The search was stopped at the time limit")
    assert "a rough figure" in said(result)


def test_a_change_that_makes_no_legal_ship_is_passed_over():
    ships = {name: each | {"marked_boxes": [2]} for name, each in THREE.items()}
    data = wg.tune(ships=ships, **SHORT, battles=2000, expert=False).to_dict()
    best, *_ = data["proposals"] or data["nearest"]
    assert best["size"] and all(each["boxes"] >= 2 for each in best["mended"]["ships"])


@pytest.mark.end_to_end
def test_a_tempo_roster(monkeypatch):
    monkeypatch.setattr(search, "BUDGET", 0)
    ships = {
        "junk": {"base": "sloop", "cost": 2},
        "ark": {"base": "sloop", "damage": 12, "cost": 3},
    }
    data = wg.tune(system="tempo", ships=ships, set="max_rounds=3", battles=1000).to_dict()
    best, *_ = data["proposals"] or data["nearest"]
    assert best["in_character"] and best["confirmed"]
    assert best["score"]["value"] >= data["targets"][0]["baseline"]["score"]["value"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--roster sloop", "has 1 ship. Allowed: 2 to 12"),
        ("--scene escape", "both ships to have the same aim"),
        ("--goal sink", "no --goal"),
        ("--target 0.7", "--target is for one matchup"),
        ("sloop", "give two sides, or none"),
    ],
)
def test_what_a_roster_cannot_be_asked(words, message):
    refused(["tune", *words.split()], message)
