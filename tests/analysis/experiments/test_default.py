"""What the obvious command gives: strong play, and a margin that is honest."""

import pytest

import weathergage as wg
from analysis.experiments import experts, solvable
from analysis.stats.margins import margin_of
from sim.fate.solver.coarse import GAMES
from sim.scenario.scenario import Scenario
from sim.system import system_named
from tests.helpers import SIGMAS, cli, matchup, said, standard_error

SHORT = {"set": {"max_rounds": 4, "start_range": "close"}, "battles": 400}


def perfect(a, b, **options):
    return wg.solve(f"{a}:optimal", f"{b}:optimal", **options).to_dict()["score"]["value"]


@pytest.fixture
def full_effort(monkeypatch):
    """For solving alone."""
    monkeypatch.setattr(solvable, "_BOUNDS", ((6500, 2000),))


def test_a_bare_side_plays_expert_and_the_script_comes_back_on_request():
    usual = wg.battle("sloop", "frigate", **SHORT).to_dict()
    assert (usual["a"], usual["b"], usual["margin"]) == ("sloop:expert", "frigate:expert", 0)
    assert (
        usual["counts"]
        == wg.battle("sloop:optimal", "frigate:optimal", **SHORT).to_dict()["counts"]
    )
    script = wg.battle("sloop:captain", "frigate:captain", **SHORT)
    assert wg.battle("sloop", "frigate", expert=False, **SHORT) == script
    assert "margin" not in script.to_dict()
    assert "sloop (playing captain)" in said(
        cli("battle", "sloop", "frigate", "--no-expert", "-n", 9).stdout
    )


@pytest.mark.end_to_end
def test_long_guns_help_the_frigate(full_effort):
    """Between two captains they help the sloop."""
    (variant,) = wg.compare("sloop", "frigate", "long_guns", battles=30_000).to_dict()["variants"]
    found = variant["difference"]
    assert abs(found["value"] + 0.027) < SIGMAS * standard_error(found) + 0.0005
    assert variant["verdict"] == "helps b"


@pytest.mark.end_to_end
def test_a_table_keeps_its_scripts_and_expert_joins_them(few_scripts):
    table = wg.matrix("sloop", "sloop:raker", "frigate", **SHORT).to_dict()
    (cell,) = (c for c in table["cells"] if (c["a"], c["b"]) == ("sloop:raker", "frigate:expert"))
    assert cell["counts"] == wg.battle("sloop:raker", "frigate", **SHORT).to_dict()["counts"]
    sides = wg.matrix(roster=["sloop"], **SHORT).to_dict()["sides"]
    assert {"sloop:captain", "sloop:brawler", "sloop:expert"} <= set(sides)


@pytest.mark.end_to_end
@pytest.mark.parametrize("coarse", list(GAMES)[2:], ids=str)
def test_a_coarse_game_is_within_its_margin(coarse, monkeypatch):
    options = {"set": {"max_rounds": 14, "max_invokes": 1, "start_range": "close"}}
    monkeypatch.setattr(solvable, "_game_for", lambda *_: coarse)
    result = wg.battle("frigate", "galleon", battles=20_000, **options)
    found = result.to_dict()
    assert 0 < found["margin"] <= GAMES[coarse]
    error = abs(found["score"]["value"] - perfect("frigate", "galleon", **options))
    assert error < found["margin"] + SIGMAS * standard_error(found["score"])
    assert "good to about" in said(result)
    assert (found["experts"], found["strategies"]["a"]["name"]) == ({}, "expert")


def test_a_larger_duel_takes_a_coarser_game_and_a_fleet_learns(monkeypatch):
    monkeypatch.setattr(solvable, "_BOUNDS", ((6.5, 2.0),))
    rich = {"a.fate_points": 3, "b.fate_points": 2}
    asked = [("sloop", "frigate", {}), ("galleon", "galleon", {}), ("galleon", "galleon", rich)]
    asked.append(("2xsloop", "frigate", {}))
    small, large, larger, fleet = (
        solvable.games_for([[matchup(a, b, expert=True, set=own)]], 1)[0] for a, b, own in asked
    )
    assert (small, fleet) == (solvable.EXACT, None)
    assert GAMES[large] < GAMES[larger]


def test_a_duel_that_is_slow_to_learn_is_solved_for_longer(monkeypatch):
    rich = {"a.fate_points": 5, "b.fate_points": 2}
    plain, ruled = (
        matchup("frigate", "frigate", expert=True, set=rich, rules=each)
        for each in (None, "chain_shot")
    )
    monkeypatch.setattr(solvable, "_BOUNDS", ((6.5, 2.0),))
    monkeypatch.setattr(solvable, "work_to_solve", lambda *given: 10)
    assert solvable.games_for([[plain], [ruled]], 1) == [None, [*GAMES][-1]]


def test_learned_play_says_its_margin_in_words():
    result = wg.battle("2xsloop", "frigate", **SHORT)
    margin = result.to_dict()["margin"]
    assert f"good to about {round(100 * margin)} points in 100" in said(result)[:500]
    assert wg.battle("2xsloop", "frigate", effort="none", **SHORT).to_dict()["margin"] is None


def test_a_tempo_duel_has_a_wider_margin_once_anything_is_changed():
    tempo, ready = Scenario.of(system_named("tempo")), experts.Experts(None)
    changes = ({}, {"a.soak": 4}, {"cost.board": 3})
    margins = [ready.margin(tempo.changed(each).matchup("sloop", "galleon")) for each in changes]
    assert margins == [0.04, 0.12, 0.12]


def test_a_coarse_game_has_a_wider_margin_for_a_crew_against_a_script():
    crew = {"a.characters": [{"name": "Ash"}, {"name": "Bo"}]}
    cases = [("sloop:expert", crew), ("sloop:raker", crew), ("sloop:raker", {})]
    duels = [matchup("frigate:expert", *each) for each in cases]
    ready = [solvable.solving(each, [*GAMES][-1]) for each in duels]
    assert [margin_of(each)["margin"] for each in ready] == [0.07, 0.14, 0.07]


def test_the_margin_of_a_training_covers_the_solver(monkeypatch):
    """With no starting weights and next to no training, the score is far out."""
    monkeypatch.setattr("sim.learn.start.shipped", lambda matchups: b"")
    monkeypatch.setattr(experts.Experts, "margin", lambda *_: 0.001)
    monkeypatch.setattr("analysis.questions.train.command.covering", lambda *_: {"margin": 0.001})
    found = wg.train("sloop", "frigate", **SHORT).to_dict()
    error = abs(found["score"]["value"] - perfect("sloop", "frigate", set=SHORT["set"]))
    assert 0.01 < error <= found["margin"]


def test_an_action_that_no_play_explored_is_not_called_useless():
    result = wg.compare("sloop:raker", "frigate:raker", "boarding", **SHORT)
    assert result.to_dict()["variants"][0]["verdict"] == "not tried"
    assert "board was not tried" in said(result)
    assert not any(each in said(result) for each in ("never used", "too close to call"))
