"""Faults that simulators are known for."""

import json

import pytest

import weathergage as wg
from analysis.present.blocks import percent
from analysis.stats.estimates import wilson
from tests.helpers import SIGMAS, cli, standard_error

pytestmark = pytest.mark.usefixtures("captains")

CASES = {
    "duel": ("sloop:raker", "frigate:brawler", "fate"),
    "fleet": ("2xsloop:brawler", "frigate:berserker", "fate"),
    "tempo": ("sloop:gunner", "frigate:boarder", "tempo"),
}
each_case = pytest.mark.parametrize(("a", "b", "system"), CASES.values(), ids=CASES)


def battle(a, b, **options):
    return wg.battle(a, b, **options).to_dict()


@pytest.mark.end_to_end
@each_case
def test_the_json_is_the_same_at_any_jobs_and_chunk_size(a, b, system, request):
    alone = battle(a, b, system=system, battles=10_001, jobs=1)
    request.getfixturevalue("eager_workers")
    assert [battle(a, b, system=system, battles=10_001, jobs=jobs) for jobs in (1, 2, 3)] == [
        alone
    ] * 3


@pytest.mark.parametrize(
    ("side", "system"),
    [("frigate:brawler", "fate"), ("sloop", "fate"), ("frigate:rammer", "tempo")],
)
def test_a_mirror_match_is_even(side, system):
    score = battle(side, side, system=system, battles=20_000)["score"]
    assert abs(score["value"] - 0.5) < SIGMAS * standard_error(score)


@each_case
def test_swapping_the_sides_mirrors_every_metric(a, b, system):
    one, other = (
        battle(a, b, system=system, battles=20_000),
        battle(b, a, system=system, battles=20_000, seed=1),
    )
    pairs = [
        (f"{section}.{name}", mine, other["metrics"][swapped][section][name])
        for side, swapped in ("ab", "ba")
        for section, found in one["metrics"][side].items()
        if section != "ships"
        for name, mine in found.items()
        if mine["total"] > 50
    ]
    assert len(pairs) > 30
    for key, mine, theirs in pairs:
        assert (
            abs(mine["value"] - theirs["value"])
            <= SIGMAS * (standard_error(mine) ** 2 + standard_error(theirs) ** 2) ** 0.5
        ), key


def test_two_passive_ships_draw_and_neither_is_lost():
    result = battle(
        "sloop:idle", "galleon:idle", strategies={"idle": {"action": "hold"}}, battles=10
    )
    assert (result["counts"]["stalemate"], result["score"]["value"], result["rounds"]["mean"]) == (
        10,
        0.5,
        30,
    )
    assert result["metrics"]["a"]["outcome"]["lost"]["value"] == 0


def test_one_run_leaks_nothing_into_the_next():
    before = battle("sloop", "frigate", battles=500)
    battle(
        "sloop",
        "frigate",
        battles=700,
        rules={"sloop.shoot": 9, "stress": "condensed", "a.marked_boxes": 1},
    )
    before["rules"].clear()
    assert battle("sloop", "frigate", battles=500) | {"rules": {}} == before


@each_case
def test_one_battle_gives_no_nan(a, b, system):
    def refuse(constant):
        raise AssertionError(constant)

    assert (
        json.loads(
            cli("battle", a, b, "--system", system, "-n", 1, "--json").stdout, parse_constant=refuse
        )["rounds"]["low"]
        is None
    )
    assert "nan" not in cli("battle", a, b, "--system", system, "-n", 1).stdout.split()


def test_no_wins_in_77():
    assert battle("frigate:berserker", "galleon:raker", battles=77)["rates"]["a"] == wilson(0, 77)
    assert (wilson(0, 77)["low"], round(wilson(0, 77)["high"], 5)) == (0, 0.04752)


@pytest.mark.parametrize(
    ("rate", "text"),
    [(2e-4, "0.020%"), (1e-8, "0.0000010%"), (0.99972, "99.972%"), (0, "0%"), (0.6031, "60.3%")],
)
def test_a_rare_win_never_prints_as_nothing(rate, text):
    assert percent(rate) == text


@pytest.mark.parametrize(("name", "battles"), [("duel", 200), ("fleet", 30), ("tempo", 30)])
def test_replays_add_up_to_the_run(name, battles):
    a, b, system = CASES[name]
    replays = [wg.replay(a, b, system=system, battle=k).to_dict() for k in range(battles)]
    result = battle(a, b, system=system, battles=battles)
    assert {
        key: sum(each["outcome"] == key for each in replays) for key in result["counts"]
    } == result["counts"]
    assert sum(each["rounds"] for each in replays) / battles == pytest.approx(
        result["rounds"]["mean"]
    )


def test_the_ledger_of_invokes_balances():
    result = battle(
        "frigate:random", "galleon", battles=3000, rules={"a.start_invokes": 5, "a.fate_points": 2}
    )
    for side in result["metrics"].values():
        earned, spent, lost, left = (
            side["invokes"][key]["total"] for key in ("earned", "spent", "lost", "left")
        )
        assert earned == spent + lost + left
        assert min(spent, lost, left) > 0


def test_the_worth_of_acting_first_matches_the_solver():
    worth = battle("sloop:raker", "frigate:brawler")["first_move"]["worth"]
    a, b = (
        wg.solve("sloop:raker", "frigate:brawler", rules={"first": key}).to_dict()["score"]["value"]
        for key in "ab"
    )
    assert abs(worth["value"] - (a - b)) < SIGMAS * standard_error(worth)


def test_the_verdict_comes_first_and_warns_of_the_script():
    text = " ".join(cli("battle", "sloop", "galleon:berserker", "-n", 500).stdout.split())
    assert text.startswith("Mostly a stalemate: 96% of battles are still going after 30 rounds.")
    assert "The script captain makes mistakes" in text
    assert "stand-ins" in cli("battle", "sloop", "frigate", "--system", "tempo", "-n", 50).stdout
