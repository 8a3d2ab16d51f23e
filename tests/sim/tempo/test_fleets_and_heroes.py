"""The rules for several ships and for listed characters, each worked out by hand."""

import numpy as np
import pytest

import weathergage as wg
from sim.core import driver
from sim.core.dice import Dice
from sim.core.driver import OUTCOMES
from sim.errors import InputError
from sim.run.play import play
from sim.system import Resources
from sim.tempo.play.fleet.engine import FleetEngine
from sim.tempo.rules.health_track import HealthTrack, steps_of
from tests.helpers import column, matchup, refused

# With these nothing happens but what a test asks for. The giant all but never misses.
CALM = {"a.weight": 0, "b.weight": 0, "a.officers": 0, "b.officers": 0, "first": "a"}
IDLE = {"action": "hold", "nautical": "hold", "officer": "hold", "attack": "deed"}
GIANT = {"name": "Giant", "attack": 60, "damage": 60, "defence": 60, "join_battle": 60}


def case(a, b, script, other=IDLE, **settings):
    strategies = {"mine": IDLE | script, "theirs": IDLE | other}
    rules = CALM | {"max_rounds": 1} | settings
    return matchup(f"{a}:mine", f"{b}:theirs", rules, system="tempo", strategies=strategies)


def told(played, battle=0):
    play([played], 0, battle, battle + 1, events=(events := []))
    return events


def end(played):
    return told(played)[-1]["state"]


@pytest.mark.parametrize(
    ("pick", "hit"), [("weakest", 1), ("most_dangerous", 2), ("nearest", None), ("first", None)]
)
def test_a_ship_shoots_at_the_target_that_it_picks(pick, hit):
    script = {"action": "fire_weapons", "target": pick}
    changes = {"a.start_ready": True, "a.start_tempo": 3, "b.2.health": 9, "b.3.damage": 16}
    events = told(case("sloop", "3xsloop", script, **changes, **{"b.1.join_battle": 99}))
    flooded = [n for n, ship in enumerate(events[-1]["state"]["b"]) if ship["bilge"]]
    assert flooded == [hit or 0]


def test_full_speed_stops_at_the_target_and_drawing_off_at_extreme_range():
    rich = {"a.start_tempo": 20, "start_range": 1}
    nearer = end(case("sloop", "2xsloop", {"action": "full_speed_nearer"}, **rich))
    away = dict.fromkeys(("action", "nautical"), "full_speed_farther")
    assert nearer["a"][0]["spot"] == 1
    assert end(case("sloop", "2xsloop", away, **rich))["a"][0]["spot"] == -3


def test_a_boarded_ship_must_pick_its_boarder():
    boards = {"action": [{"when": "max_health == 40", "do": "board"}, "hold"]}
    changes = {"a.2.health": 40, "a.2.start_tempo": 6, "start_range": 0}
    events = told(case("2xsloop", "sloop", boards, {"target": "weakest"}, **changes))
    assert [each["target"] for each in events if each["kind"] == "target"] == [1]


@pytest.mark.parametrize(("start", "outcome"), [(4, "stalemate"), (3, None)])
def test_fleeing_needs_extreme_range(start, outcome):
    script = {"action": ["flee", "hold"]}
    played = case("sloop", "sloop", script, allow_flee=True, start_range=start, start_tempo=3)
    battles = play([played], 0, 0, 1)
    assert column(battles, "a.fled") == [bool(outcome)]
    assert list(played.endings)[battles.ending[0]] == ("fled" if outcome else "out_of_rounds")


def test_one_enemy_within_reach_keeps_a_ship_from_fleeing():
    closes = {"action": [{"when": "max_health == 40", "do": "move_nearer"}, "hold"]}
    changes = {"allow_flee": True, "start_tempo": 3, "a.2.health": 40}
    flees = {"action": ["flee", "hold"], "target": "weakest"}
    assert not end(case("2xsloop", "sloop", closes, flees, **changes))["b"][0]["fled"]
    assert end(case("2xsloop", "sloop", {}, flees, **changes))["b"][0]["fled"]


def test_a_withering_hit_moves_initiative_and_a_crash_earns_five():
    aboard = {"a.characters": [GIANT | {"reach": 1}], "b.characters": [{"name": "Mook"}]}
    events = told(case("sloop", "sloop", {"attack": "wither"}, start_range=1, **aboard))
    start, after = (each["state"] for each in events if each["kind"] in ("start", "attack"))
    gained, lost = (
        after[key][0]["characters"][0]["initiative"] - start[key][0]["characters"][0]["initiative"]
        for key in "ab"
    )
    assert gained == -lost + 1 + 5
    assert after["b"][0]["characters"][0]["onslaught"] == 1


@pytest.mark.parametrize(("hardness", "is_down"), [(0, True), (200, False)])
def test_a_decisive_hit_resets_the_attacker_and_must_pass_hardness(hardness, is_down):
    victim = {"name": "Mook", "hardness": hardness, "health": 1}
    aboard = {"a.characters": [GIANT | {"reach": 1}], "b.characters": [victim]}
    state = end(case("sloop", "sloop", {"attack": "decide"}, start_range=1, **aboard))
    assert state["a"][0]["characters"][0]["initiative"] == 3
    assert state["b"][0]["characters"][0]["down"] is is_down


@pytest.mark.parametrize(("aboard", "outcome"), [([], "a"), ([{"name": "Last"}], "stalemate")])
def test_a_routed_ship_strikes_only_with_no_character_up(aboard, outcome):
    changes = {"a.characters": [GIANT | {"reach": 1}], "b.characters": aboard, "b.crew_size": 1}
    played = case("sloop", "sloop", {"attack": "wither_crew"}, start_range=1, **changes)
    state = end(played)["b"][0]
    assert (state["routed"], state["tempo"]) == (True, 0)
    assert OUTCOMES[play([played], 0, 0, 1).outcome[0]] == outcome


def test_a_new_order_replaces_the_last_but_in_a_plain_duel():
    def dice(enemy):
        events = told(case("sloop", enemy, {"action": "order"}, max_rounds=3, **{"a.war": 30}))
        rolled = [each["rolls"][0]["successes"] for each in events if each.get("action") == "order"]
        own = events[-1]["state"]["a"]
        return (own[0] if isinstance(own, list) else own)["order_dice"], rolled

    (kept, rolled), (replaced, later) = dice("sloop"), dice("2xsloop")
    assert (kept, replaced) == (sum(rolled), later[-1])


def test_one_ship_a_side_in_the_fleet_engine_is_the_duel():
    duel = matchup("sloop:corsair", "frigate:repeller", {"first": "random"}, system="tempo")
    engine, dice = FleetEngine(duel, False, None), Dice.of(3, 0, 1500)
    state, policies = engine.start(dice), duel.system.policies(duel, Resources())
    played = driver.finish(engine, state, policies, dice, driver.counters_for(engine, state))
    alone = play([duel], 3, 0, 1500)
    assert np.array_equal(played.ending, alone.ending)
    for name in alone.columns:
        assert column(played, name) == column(alone, name), name


@pytest.mark.parametrize(
    ("switch", "sides", "more"),
    [
        ("hit_deals=health", ("sloop:gunner", "frigate:boarder"), []),
        ("order_difficulty=2", ("frigate:boarder", "frigate:captain"), ["start_range=0"]),
        (
            "order_drill=2",
            ("frigate:boarder", "frigate:captain"),
            ["start_range=0", "a.crew_drill=0"],
        ),
        ("standing_up=roll", ("frigate:boarder", "frigate:repeller"), ["start_tempo=30"]),
    ],
)
def test_each_new_ruling_changes_some_battles(switch, sides, more):
    usual, other = (
        play([matchup(*sides, system="tempo", set=each)], 0, 0, 400)
        for each in (more, [*more, switch])
    )
    assert not np.array_equal(usual.rounds, other.rounds)


@pytest.mark.parametrize(
    "text",
    [
        "-0x2/-1x2/-2/-4/Incap",
        "\u22120\u00d72/\u22121\u00d72/\u22122/\u22124/Incapacitated",
        "-0/-0/-1/-1/-2/-4/Inc.",
        "-0 x2, -1 x2, -2, -4, I",
        "2x-0 2x-1 -2 -4",
        "0/0/-1/-1/-2/-4/Incap",
    ],
)
@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("hull.csv", 'Name,Base,Health Levels\nTrireme,sloop,"{}"\n'),
        ("hull.toml", '[Trireme]\nbase = "sloop"\nhealth = "{}"\n'),
        ("hull.md", "## Trireme\n\nBase: sloop\nHealth Levels: {}\nSoak: 2\n"),
    ],
)
def test_a_track_is_read_as_people_write_it(text, name, form, here):
    (here / name).write_text(form.format(text), "utf-8")
    wg.ships(system="tempo", ships=name, out="book.md")
    ship = matchup("trireme", "sloop", system="tempo", ships="book.md").sides[0].ships[0]
    assert (ship.health, ship.health_track) == (7, "-0x2/-1x2/-2/-4/Incap")


def test_a_track_sets_the_wear_and_is_stretched_to_other_health():
    def wear(lost):
        own = {"health_track": "-0x2/-1x2/-2/-4/Incap", "health": 7, "start_damage": lost}
        played = case("sloop", "sloop", {}, **{f"a.{key}": each for key, each in own.items()})
        return column(play([played], 0, 0, 1), "a.bilge_from_wear")[0]

    assert list(map(wear, range(7))) == [0, 0, 0, 1, 1, 2, 4]
    assert steps_of("-0x2/-1x2/-2/-4/Incap", 14) == [(0, 0), (4, 1), (8, 2), (10, 4)]


@pytest.mark.parametrize(
    "text", ["-1/-0/Incap", "-0x2/Incap/-1", "-0x2000/-1", "-0/-1/banana", "Incap"]
)
def test_a_track_that_makes_no_sense_is_refused(text):
    with pytest.raises(InputError, match=r"health_track cannot be .* Allowed: .*-0x2/-1x2"):
        HealthTrack("track", "", None).read("health_track", text)


def test_bad_sides_say_what_is_allowed():
    def people(count, **more):
        return [{"name": f"P{n}", **more} for n in range(count)]

    refused(["battle", "13xsloop", "sloop", "--system", "tempo"], "13 ships", "at most 12")
    refused(
        ["battle", "sloop", "2xsloop/2xsloop", "--system", "tempo"], "formations", "2xsloop+2xsloop"
    )
    refused(["worth", "sloop", "galleon", "--system", "tempo", "--max", "13"], "from 1 to 12")
    for aboard, message in ((people(9), "at most 8"), (people(2, captain=True), "one captain")):
        with pytest.raises(InputError, match=message):
            wg.ships(system="tempo", ships={"x": {"base": "sloop", "characters": aboard}})
        with pytest.raises(InputError, match=message):
            matchup("sloop", "sloop", {"a.characters": aboard}, system="tempo")
