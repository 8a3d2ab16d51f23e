"""`optimal` and `expert` play for the whole voyage."""

import json
from dataclasses import replace

import numpy as np
import pytest

import weathergage as wg
from analysis.experiments import experts
from analysis.questions.voyage.scouting import repeated
from sim.core.dice import Dice
from sim.fate import solver
from sim.run.sailing import fight
from sim.scenario.matchup import Matchup
from sim.scenario.voyage.outlook import Fit
from sim.system import Resources
from tests.helpers import error_of, said
from tests.reference.voyage import Leg, Ship, best_score

SIZE = 40_000
BROADSIDES = {
    "max_invokes": 0,
    "fate_points_per_roll": 1,
    "first": "a",
    "forbid": [{"actions": ["advantage", "rake"]}],
}
SHIPS = {
    "gull": {
        "pilot": 2,
        "shoot": 2,
        "physique": 3,
        "boxes": 2,
        "consequences": 1,
        "fate_points": 2,
    },
    "brig": {"pilot": 1, "shoot": 2, "physique": 2, "boxes": 2, "consequences": 1},
}
GULL = Ship(2, 3, 3, frozenset({1, 2}), frozenset({2}))
BRIG = Ship(2, 2, 2, frozenset({1, 2}), frozenset({2}))
SAVING = {
    "party": "frigate:expert",
    "set": {"a.fate_points": 4, "max_rounds": 4},
    "leg": [{"enemy": "merchantman:brawler"}, {"name": "The flagship", "enemy": "galleon:brawler"}],
}


def short(legs, strategy="optimal"):
    tables = [
        {"enemy": f"brig:{strategy}", "rest": e.rest, "fate_points": e.gain, "optional": e.optional}
        | {"set": {"max_rounds": e.rounds}}
        for e in legs
    ]
    return {"party": f"gull:{strategy}", "ships": SHIPS, "rules": BROADSIDES, "leg": tables}


@pytest.mark.parametrize(
    "legs",
    [
        (Leg(BRIG, 2), Leg(BRIG, 2)),
        (Leg(BRIG, 2), Leg(BRIG, 1, "none", gain=1)),
        (Leg(BRIG, 1, optional=True), Leg(BRIG, 1), Leg(BRIG, 2, "none")),
    ],
)
def test_optimal_agrees_with_a_brute_force(legs):
    """The first leg's solution is in shares of the best arrival's chance at the second."""
    night, truth = wg.voyage(short(legs), battles=SIZE).to_dict(), best_score(GULL, 2, legs)
    assert night["score"]["value"] == pytest.approx(truth, abs=error_of(truth, SIZE))
    first = Matchup.from_dict(night["legs"][0]["matchup"])
    best = best_score(GULL, 2, legs[1:])
    assert first.system.solving.solver(1).value(first) * best == pytest.approx(truth, abs=1e-6)
    assert night["margin"] == 0


def test_planning_is_worth_something_and_the_advice_says_what_to_keep():
    night = wg.voyage(SAVING, battles=4000)
    data = night.to_dict()
    kept = data["legs"][0]["kept"]
    assert data["planning"]["gain"]["low"] > 0
    assert (
        data["advice"][0]
        == f"Keep {['no', 'one', 'two', 'three', 'four'][kept]} fate points for leg 2 (The flagship)."
    )
    assert data["advice"][0] in said(night)
    rows = night.records()
    assert rows.query("legs_passed > 0")["leg_2_fate_points"].median() == kept


def test_there_is_nothing_to_save_for_after_a_stay_in_port():
    data = wg.voyage(SAVING, set="rest=port", battles=4000).to_dict()
    assert data["planning"]["gain"]["low"] <= 0 <= data["planning"]["gain"]["high"]
    assert data["advice"] == []


def test_an_enemy_expert_plays_to_lower_the_nights_chance():
    """Where it is ahead on points in an optional leg, only the later leg is a reason to go on firing."""
    night = short((Leg(BRIG, 3, optional=True), Leg(BRIG, 1, "none")), "expert")
    planned = wg.voyage(night | {"party": "gull:berserker"}, battles=10).to_dict()
    first = Matchup.from_dict(planned["legs"][0]["matchup"])
    arrived = repeated(first.voyaging.fresh(first), SIZE)
    worths = []
    for played_by in (first, first.with_passage(onward=None, optional=False)):
        played = fight(replace(played_by, goal="score"), Dice.of(1, 0, SIZE), arrived, Resources())
        worths.append(first.scores(played.outcome, played.left).mean())
    assert worths[0] < worths[1] - error_of(worths[1], SIZE, SIZE)
    assert planned["planning"] is None


def test_a_carried_track_and_a_house_rules_ending_count_in_the_solution():
    """The solution's own value must be what its play comes to."""
    volley = {
        "tracks": {"shot": {"max": 2, "start": 2, "carries": True, "ship": "a"}},
        "actions": {
            "volley": {
                "when": "shot > 0",
                "ship": "a",
                "then": [{"me": {"shot": -1}, "enemy": {"hit": 3}}],
            }
        },
    }
    night = short((Leg(BRIG, 2), Leg(BRIG, 2)))
    data = wg.voyage(night, rules=[BROADSIDES, volley, "morale"], battles=SIZE).to_dict()
    first, last = (Matchup.from_dict(each["matchup"]) for each in data["legs"])
    value = first.system.solving.solver(1).value
    expected = value(first) * value(last)  # a fresh party has the best prospects
    assert data["score"]["value"] == pytest.approx(expected, abs=error_of(expected, SIZE))
    assert 0 < data["legs"][1]["going_in"]["track shot"]["value"] < 2


def test_a_fit_gives_nearly_what_a_table_does(monkeypatch):
    exact = wg.voyage(SAVING, battles=SIZE).score.value
    monkeypatch.setattr(solver, "_MOST_ARRIVALS", 0)
    fitted = wg.voyage(SAVING, battles=SIZE).to_dict()
    assert "weights" in fitted["legs"][0]["matchup"]["passage"]["onward"][1]
    assert fitted["score"]["value"] == pytest.approx(exact, abs=0.01 + error_of(exact, SIZE, SIZE))


def test_a_fit_finds_what_a_fate_point_is_worth():
    matchup = Matchup.from_dict(wg.voyage(SAVING, battles=10).to_dict()["legs"][1]["matchup"])
    rng = np.random.default_rng(0)
    points = rng.integers(0, 5, (1, SIZE))
    arrived = {"out": 0 * points, "marks": 0 * points, "fate_points": points}
    chances = 0.2 + 0.1 * points[0]
    fit = Fit.to(matchup, arrived, (rng.random(SIZE) < chances).astype(float))
    assert fit.of(matchup, arrived) == pytest.approx(
        chances / 0.6, abs=error_of(0.5, SIZE / 5) / 0.6
    )


@pytest.mark.end_to_end
def test_a_learned_expert_saves_as_the_solver_does(monkeypatch, request):
    exact = wg.voyage(SAVING, battles=SIZE).to_dict()
    request.getfixturevalue("unsolved")
    monkeypatch.setitem(experts.EFFORTS, "normal", 1.0)
    learned = wg.voyage(SAVING, battles=SIZE).to_dict()
    assert learned["experts"]
    assert abs(learned["score"]["value"] - exact["score"]["value"]) < learned["margin"] + error_of(
        0.5, SIZE, SIZE
    )
    assert learned["planning"]["gain"]["low"] > 0


@pytest.mark.end_to_end
@pytest.mark.usefixtures("eager_workers")
@pytest.mark.parametrize(
    "night",
    [
        SAVING,
        {"party": "2xsloop", "leg": [{"enemy": "frigate"}, {"enemy": "sloop:raker"}]},
        {"party": "frigate:boarder", "system": "tempo", "leg": [{"enemy": "sloop:gunner"}] * 2},
    ],
    ids=["solved", "learned", "tempo"],
)
def test_it_is_the_same_at_any_jobs(night, tmp_path, monkeypatch):
    found = []
    for jobs in (1, 2):
        monkeypatch.setenv("WEATHERGAGE_CACHE", str(tmp_path / str(jobs)))
        found.append(json.dumps(wg.voyage(night, battles=4000, jobs=jobs).to_dict()))
    assert found[0] == found[1]
