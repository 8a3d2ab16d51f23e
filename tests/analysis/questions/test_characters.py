"""What the commands say of a party."""

import pytest

import weathergage as wg
from analysis.experiments import solvable
from analysis.experiments.solvable import games_for, games_in_haste
from analysis.present.render import MOST_LINES
from tests.helpers import error_of, matchup, said

CREW = [
    {"name": "Captain", "fate_points": 1},
    {"name": "Helm", "pilot": 4},
    {"name": "Cook", "craft": -3},
]
PARTY = {"a.characters": CREW, "max_rounds": 4, "start_range": "close"}


@pytest.mark.parametrize("a", ["sloop:brawler", "frigate+sloop:brawler"])
def test_a_battle_without_a_character_is_the_battle_with_them_left_off_the_sheet(a):
    stunt = {"character": "Helm", "to": "rake", "add": 2}

    def played(crew, **more):
        rules = {"sloop.characters": crew, **more}
        return wg.battle(a, "galleon:raker", rules=rules, battles=600).to_dict()

    result = played(CREW, modifier=[stunt])
    assert [each["name"] for each in result["characters"]] == ["Captain", "Helm", "Cook"]
    without = result["characters"][1]["without"]
    alone = wg.battle(
        a, "galleon:raker", rules={"sloop.characters": CREW[::2]}, battles=without["battles"]
    )
    assert without["rates"] == alone.to_dict()["rates"] != result["rates"]


def test_it_says_what_each_does_and_who_is_bored():
    result = wg.battle("sloop:raker", "frigate:brawler", rules=PARTY, battles=4000)
    captain, helm, cook = result.to_dict()["characters"]
    assert (captain["supports"], helm["supports"]["prepare"]["value"]) == ({}, 1)
    assert cook["useful"]["value"] == 0
    assert "Captain takes the ship's action. Without them it" in said(result)
    assert "Cook has nothing useful to do on 100% of turns" in said(result)
    assert list(result.tables["characters"]["character"]) == ["Captain", "Helm", "Cook"]


def test_strong_play_is_worked_out_anew_without_each_character():
    result = wg.battle("sloop", "sloop", rules=PARTY, battles=4000).to_dict()
    helm = result["characters"][1]
    exact = wg.solve("sloop", "sloop", rules=PARTY | {"a.characters": CREW[::2]}).score.value
    assert helm["without"]["score"]["value"] == pytest.approx(
        exact, abs=error_of(0.5, helm["without"]["battles"])
    )
    assert helm["supports"]["advantage"]["value"] > 0.5
    assert "Helm: advantage" in said(wg.battle("sloop", "sloop", rules=PARTY, battles=4000))


def test_perfect_supports_and_rerolls_beat_every_fixed_habit():
    rules = PARTY | {"rerolls": True, "a.fate_points": 1, "max_rounds": 2}
    best = wg.solve("sloop:optimal", "sloop:captain", rules=rules).score.value
    habits = {
        f"{support}_{reroll}": {"base": "captain", "support": support, "reroll": reroll}
        for support in ("advantage", "help")
        for reroll in ("keep", "reroll")
    }
    for name in ("captain", *habits):
        assert (
            wg.solve(f"sloop:{name}", "sloop:captain", rules=rules, strategies=habits).score.value
            < best
        )


def test_a_replay_names_whoever_acts():
    told = said(wg.replay("sloop:captain", "frigate:raker", rules=PARTY))
    assert "Helm, aboard sloop, seeks an advantage over frigate. Helm: pilot 4" in told
    assert "Captain, for sloop," in told


def test_an_audit_tries_the_rulings_on_characters_and_rerolls():
    result = wg.audit(
        "sloop:captain",
        "frigate:captain",
        rules=PARTY | {"a.characters": [*CREW, {"name": "Mate", "craft": 3}]},
        battles=500,
    )
    tried = {row["key"] for row in result.to_dict()["rulings"] if row["came_into_play"]}
    assert {"rerolls", "crew_skills", "prepare_difficulty"} <= tried


def test_an_encounter_has_a_line_of_advice_for_each_player(here):
    result = wg.encounter(
        "sloop",
        "frigate:brawler",
        rules=PARTY | {"rerolls": True, "max_rounds": 2},
        battles=500,
        effort="none",
        out="scene.html",
    )
    (opponent,) = result.to_dict()["encounters"]
    assert [line.partition(":")[0] for line in opponent["advice"][:3]] == [
        "Captain",
        "Helm",
        "Cook",
    ]
    assert "Helm, pilot 4" in (here / "scene.html").read_text()


@pytest.mark.end_to_end
def test_the_partys_twin_sails_without_them():
    ships = {"gull": {"base": "sloop", "characters": CREW}}
    result = wg.encounter(
        "gull:captain", roster="gull", ships=ships, set="max_rounds=2", battles=100, win=0.8
    )
    for opponent in result.to_dict()["encounters"]:
        ships = opponent["result"]["ships"]["b"]
        assert {(ship["name"], len(ship["characters"])) for ship in ships} == {("gull", 0)}


def test_haste_never_turns_a_duel_that_can_be_solved_into_one_that_is_learned(monkeypatch):
    monkeypatch.setattr(solvable, "_BOUNDS", ((6.5, 3.0),))
    crew = [{"name": str(n), "pilot": 1, "shoot": n % 2, "fate_points": 3} for n in range(4)]
    rules = {"a.characters": crew, "rerolls": True}
    duels = [[matchup("sloop:expert", "sloop:expert", rules)]]
    assert games_for(duels, 0.25) == [None] != games_in_haste(duels, 1)


@pytest.mark.parametrize("size", [4, 8])
def test_an_answer_that_is_cut_to_fit_keeps_the_characters_longest(size):
    crew = [{"name": f"Player {n}", "craft": n % 4} for n in range(size)]
    rules = ["chain_shot", {"a.characters": crew, "b.characters": crew, "max_rounds": 4}]
    text = str(wg.battle("sloop:raker", "sloop:brawler", rules=rules, scene="fight", battles=200))
    assert text.count("\n") < MOST_LINES
    assert text.count("- Player") >= 8
    assert text.count("With everyone aboard") == text.count("- Player 0")


@pytest.mark.parametrize(("battles", "is_sure"), [(20_000, True), (100, False)])
def test_that_nobody_matters_is_said_only_on_enough_battles(battles, is_sure):
    rules = {"a.characters": [{"name": "Ash"}, {"name": "Bo"}], "max_rounds": 1}
    text = said(wg.battle("galleon:brawler", "galleon:brawler", rules=rules, battles=battles))
    assert ("the same without any one of them" in text) == is_sure
    assert ("give or take" in text) != is_sure
