"""The engines against plain loops, and against themselves, battle for battle."""

from collections import Counter
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import weathergage as wg
from sim.core import driver
from sim.core.dice import Dice
from sim.core.driver import OUTCOMES
from sim.fate.play.fleet.engine import Fleet
from sim.fate.play.setup import Setup
from sim.fate.rules.actions import ACTIONS
from sim.run import worker
from sim.run.play import play
from sim.system import Resources
from sim.tempo.reporting.metrics import DOINGS, of_character
from sim.tempo.rules.switches import EFFECTS
from tests import arbitrary
from tests.helpers import ROOT, column, matchup, same
from tests.reference import fate, tempo

FATE_COUNTS = (
    *ACTIONS,
    "sunk",
    "out",
    "wounded",
    "won_wounded",
    "earned",
    "spent",
    "lost",
    "left",
    "fate_points",
    "rerolls",
    "gains",
    "steals",
    "strips",
    "first",
    "hand_turns",
    "first_hand",
    "first_hand_round",
    "won_first_hand",
    "wounds",
    "won_wounds",
    "won_consequences",
    "won_unhurt",
    "rake_hits",
    "rake_sinks",
    "broadside_hits",
    "broadside_sinks",
    "broadside_self_sunk",
    "rake_dealt",
    "broadside_dealt",
    "broadside_suffered",
    "broadside_backfires",
)
SHIP_COUNTS = (
    "dealt",
    "taken",
    "gains",
    "steals",
    "strips",
    "passes",
    "rake",
    "broadside_suffered",
)
TEMPO_COUNTS = (
    "won_wounds",
    "won_bilge_out_left",
    "flood_round",
    "health_left",
    "tempo_on_left",
    "bilge_out_left",
    "captured",
    "dealt_melee",
    "bilge_out_prevented",
    "tempo_from_generated",
    *(f"tempo_on_{effect}" for effect in EFFECTS),
)


def agree(case, reference, names, battles=12):
    """Returns the engine's battles, and the reference's."""
    played = play([case], 7, 100, 100 + battles)
    plain = [reference.Battle(case, 7, 100 + lane) for lane in range(battles)]
    assert [OUTCOMES[each] for each in played.outcome] == [each.play() for each in plain]
    assert played.rounds.tolist() == [each.round for each in plain]
    for side, key in enumerate("ab"):
        counts = [each.counts(side) for each in plain]
        for name in names:
            assert column(played, f"{key}.{name}") == [each[name] for each in counts], name
    assert played.series == [
        {
            name + suffix: [
                sum(noted[name] ** power for noted in round_) for round_ in by_round(plain)
            ]
            for name in plain[0].by_round[0]
            for suffix, power in (("", 1), ("^2", 2))
        }
    ]
    return played, plain


def by_round(plain):
    """For each round, what each battle still going noted as it began."""
    rounds = range(max(each.round for each in plain))
    return [[each.by_round[n] for each in plain if each.round > n] for n in rounds]


@settings(max_examples=80)
@given(arbitrary.fate())
def test_the_duel_agrees_with_the_reference(case):
    agree(case.matchup, fate, FATE_COUNTS)


@settings(max_examples=70)
@given(arbitrary.fate(fleets=True))
def test_fleets_agree_with_the_reference(case):
    played, plain = agree(case.matchup, fate, FATE_COUNTS, battles=6)
    if not case.matchup.is_duel:
        for lane, battle in enumerate(plain):
            for boat in battle.order:
                ship = f"{'ab'[boat.side]}.{boat.listed + 1}"
                assert [column(played, f"{ship}.{n}")[lane] for n in SHIP_COUNTS] == [
                    boat.counts[n] for n in SHIP_COUNTS
                ]


@settings(max_examples=60)
@given(arbitrary.tempo())
def test_tempo_agrees_with_the_reference(case):
    agree(case.matchup, tempo, TEMPO_COUNTS, battles=8)


def agree_ship_by_ship(case, battles):
    played, plain = agree(case, tempo, (*TEMPO_COUNTS, "fled"), battles)
    for lane, battle in enumerate(plain):
        for boat in battle.boats:
            owner, counts = case.owner_of(boat.side, boat.listed), battle.counts_of(boat)
            for name in TEMPO_COUNTS[2:]:
                assert column(played, f"{owner}.{name}")[lane] == counts[name], name
            for person in boat.people:
                found = person.counts + Counter(wounds=person.sheet.health - person.health)
                for name in (*DOINGS, "turns", "useful", "wounds"):
                    own = f"{owner}.{of_character(person.member, name)}"
                    assert column(played, own)[lane] == found[name], own
    return played, plain


def in_full(**options):
    kinds = ({"fleets": True}, {"crewed": True}, {"fleets": True, "crewed": True})
    return st.one_of([arbitrary.tempo(**each, **options) for each in kinds])


@settings(max_examples=40)
@given(in_full() | in_full(scene=True))
def test_tempo_fleets_and_characters_agree_with_the_reference(case):
    agree_ship_by_ship(case.matchup, 4)


HEROES = {"ships": ROOT / "tests/data/known-3/tempo-ships.toml", "system": "tempo"}


@pytest.mark.parametrize(
    ("scene", "a", "b", "changes"),
    [
        ("none", "circle:boarder", "corsair:boarder", {"start_range": 0}),
        ("none", "circle+sloop:random", "corsair:corsair", {"start_range": 1, "allow_flee": True}),
        ("fight", "2xcircle:corsair", "corsair+champion:repeller", {"start_range": 1}),
        ("skirmish", "3xsloop:rammer", "2xfrigate:rammer", {"engaged_holds": "attacker"}),
        ("hunt", "circle+sloop:chaser", "2xfrigate:runner", {"start_range": 1}),
        ("escape", "3xsloop:runner", "corsair+sloop:chaser", {}),
        ("blockade", "champion+2xsloop:captain", "2xfrigate:captain", {}),
        ("convoy", "2xsloop:chaser", "galleon+sloop", {"b.1.merchant": True, "start_range": 2}),
    ],
)
def test_each_tempo_scene_agrees_with_heroes_and_fleets(scene, a, b, changes):
    played, _ = agree_ship_by_ship(matchup(a, b, changes, scene=scene, **HEROES), 25)
    assert len(set(played.rounds.tolist()) | set(-played.outcome - 1)) > 2


@settings(max_examples=70)
@given(arbitrary.fate(fleets=True, scene=True) | arbitrary.fate(scene=True))
def test_scenes_agree_with_the_reference(case):
    agree(case.matchup, fate, ("out", "wounded", "flee", "wounds"), battles=6)


def agree_under_house_rules(case, battles):
    measures = ("used", "worked", "ended", "legal")
    own = [f"rule_{move.key}_{what}" for move in case.house.moves for what in measures]
    played, plain = agree(case, fate, (*FATE_COUNTS, "drained", *own), battles)
    ruled = [list(case.endings)[code] for code in played.ending]
    for lane, (battle, ending) in enumerate(zip(plain, ruled, strict=True)):
        by_rule = {each for each in battle.last_left if each in case.ruled_out}
        assert ending in by_rule or (case.scene and ending not in case.ruled_out) or not by_rule
        assert ending in by_rule or ending not in case.ruled_out
        for boat in battle.order if not case.is_duel else ():
            ship = f"{'ab'[boat.side]}.{boat.listed + 1}"
            for name in SHIP_COUNTS:
                assert column(played, f"{ship}.{name}")[lane] == boat.counts[name], name
    return played, plain


def crewed(fleets):
    kinds = ({}, {"scene": True}, {"house": True}, {"house": True, "scene": True})
    return st.one_of([arbitrary.fate(fleets, crewed=True, **each) for each in kinds])


@settings(max_examples=70)
@given(crewed(False) | crewed(True))
def test_characters_and_rerolls_agree_with_the_reference(case):
    case = case.matchup
    played, plain = (
        agree_under_house_rules(case, 5) if case.house else agree(case, fate, FATE_COUNTS, 5)
    )
    for lane, battle in enumerate(plain):
        for boat in battle.order:
            owner = case.owner_of(boat.side, boat.listed)
            for name in (e.column for e in case.metrics[owner] if e.key.startswith("character")):
                assert column(played, f"{owner}.{name}")[lane] == boat.counts[name], name


@settings(max_examples=50)
@given(arbitrary.fate(house=True) | arbitrary.fate(house=True, scene=True))
def test_house_rules_agree_with_the_reference(case):
    agree_under_house_rules(case.matchup, 8)


@settings(max_examples=50)
@given(arbitrary.fate(True, house=True) | arbitrary.fate(True, house=True, scene=True))
def test_house_rules_agree_with_the_reference_in_fleets(case):
    agree_under_house_rules(case.matchup, 5)


@settings(max_examples=25)
@given(arbitrary.tempo(scene=True))
def test_tempo_scenes_agree_with_the_reference(case):
    agree(case.matchup, tempo, ("health_left", "captured", "tempo_on_left"), battles=6)


@pytest.mark.parametrize(
    ("scene", "a", "b"),
    [
        ("fight", "2xsloop:skirmisher", "frigate+sloop:berserker"),
        ("skirmish", "3xsloop:wolf_pack", "frigate+merchantman:raker"),
        ("hunt", "2xsloop:brawler", "2xmerchantman:runner"),
        ("escape", "3xsloop:bolter", "2xfrigate:brawler"),
        ("blockade", "2xsloop+frigate:runner", "2xmerchantman:brawler"),
        ("convoy", "2xfrigate:hothead", "2xmerchantman+sloop:shepherd"),
    ],
)
def test_each_built_in_scene_agrees_for_fleets(scene, a, b):
    played, _ = agree(matchup(a, b, scene=scene), fate, ("out", "flee"), battles=40)
    assert {0, 1} <= set(played.outcome.tolist())


@pytest.mark.parametrize(
    "sides", [("sloop:raker", "frigate:brawler"), ("2xsloop:wolf_pack", "frigate+sloop:brawler")]
)
def test_what_a_result_says_of_the_upper_hand_and_the_winner(sides):
    """From the plain battles to the numbers that users read, with none of the product between."""
    result, case = wg.battle(*sides, battles=150).to_dict(), matchup(*sides)
    plain = [fate.Battle(case, 0, number) for number in range(150)]
    outcomes = [each.play() for each in plain]
    turns = sum(
        each.counts(side)[action] for each in plain for side in (0, 1) for action in ACTIONS
    )
    for side, key in enumerate("ab"):
        own, counts = result["metrics"][key], [each.counts(side) for each in plain]
        wins = [each for each, outcome in zip(counts, outcomes, strict=True) if outcome == key]
        firsts = [each for each in plain if each.first_hand and each.first_hand[0] == side]
        expected = {
            ("upper_hand", "held"): sum(each["hand_turns"] for each in counts) / turns,
            ("upper_hand", "first"): len(firsts) / 150,
            ("upper_hand", "first_round"): fmean(each.first_hand[1] for each in firsts),
            ("upper_hand", "first_wins"): fmean(each.outcome == key for each in firsts),
            ("winner", "wounds"): fmean(each["wounds"] for each in wins)
            / 100
            / len(case.sides[side].ships),
            ("winner", "unhurt"): fmean(not each["wounds"] for each in wins),
        }
        assert {path: own[path[0]][path[1]]["value"] for path in expected} == pytest.approx(
            expected
        )
        held = [fmean(noted[f"{key}.upper_hand"] for noted in round_) for round_ in by_round(plain)]
        assert result["by_round"][key]["upper_hand"]["value"] == pytest.approx(held)


@settings(max_examples=20)
@given(arbitrary.fate() | arbitrary.fate(scene=True) | arbitrary.fate(house=True) | crewed(False))
def test_one_ship_a_side_in_the_fleet_engine_is_the_duel(case):
    duel = case.matchup
    fleet, dice = Fleet(Setup([duel])), Dice.of(3, 0, 1500)
    state, policies = fleet.start(dice), duel.system.policies(duel, Resources())
    played = driver.finish(fleet, state, policies, dice, driver.counters_for(fleet, state))
    same(play([duel], 3, 0, 1500), played)


@pytest.mark.parametrize(
    "case",
    [
        matchup("frigate:random", "frigate:brawler", {"a.fate_points": 2}),
        matchup("2xsloop/2xfrigate:wolf_pack", "sloop+frigate:brawler", {"max_rounds": 14}),
        matchup("sloop:corsair", "frigate:random", system="tempo"),
        matchup("circle+sloop:boarder", "corsair:random", {"max_rounds": 12}, **HEROES),
        matchup(
            "sloop:runner",
            "sloop:hothead",
            {"scene.b_wins": "round > 3 and a.wounds > 0"},
            scene="blockade",
        ),
        matchup("2xfrigate:hothead", "2xmerchantman+sloop:shepherd", scene="convoy"),
        matchup("sloop:raker", "frigate:brawler", "reload+morale+critical_hits"),
        matchup("2xsloop:raker", "frigate:brawler", "reload+morale+crew"),
    ],
    ids=[
        "duel",
        "fleet",
        "tempo",
        "heroes",
        "blockade",
        "convoy",
        "house rules",
        "house rules in a fleet",
    ],
)
def test_dropping_finished_battles_changes_none(case):
    whole = play([case], 1, 0, 12_000)
    parts = [play([case], 1, start, start + 2000) for start in range(0, 12_000, 2000)]
    for name in ("outcome", "ending"):
        assert getattr(whole, name).tolist() == [
            n for part in parts for n in getattr(part, name).tolist()
        ]
    for name in whole.columns:
        assert column(whole, name) == [each for part in parts for each in column(part, name)], name


@settings(max_examples=15)
@given(
    arbitrary.fate() | arbitrary.fate(scene=True) | arbitrary.fate(house=True) | crewed(False),
    st.lists(st.tuples(*[st.sampled_from("xyz")] * 2), min_size=2, max_size=5),
)
def test_duels_played_in_one_pass_come_out_as_they_do_alone(case, pairs):
    duels = [case._replace(a=a + case.a[1:], b=b + case.b[1:]).matchup for a, b in pairs]
    crews = [[len(side.ships[0].characters) for side in each.sides] for each in duels]
    duels = [each for each, own in zip(duels, crews, strict=True) if own == crews[0]]
    runs = [worker.Run((each,), 1, 10, 410, first_moves=200) for each in duels]
    assert worker.play(runs) == [worker.play([run])[0] for run in runs]


@settings(max_examples=20)
@given(arbitrary.fate(fleets=True) | arbitrary.fate() | arbitrary.tempo() | in_full())
def test_first_moves_are_as_if_both_orders_were_played_in_full(case):
    run = worker.Run((case.matchup,), 1, 0, 300, first_moves=200)
    orders = worker.Run((case.matchup.led_by("b"), case.matchup.led_by("a")), 1, 0, 200)
    assert worker.play([run])[0][0][worker.FIRST_MOVES] == worker.play([orders])[0][1]["joint"]
