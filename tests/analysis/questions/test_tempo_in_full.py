"""Tempo's fleets and heroes, as the commands tell of them."""

import re
import tomllib

import pytest
import tomli_w

import weathergage as wg
from sim.errors import InputError
from sim.learn.imitation import Line, nudged
from sim.learn.imitation import Test as Condition
from tests.helpers import ROOT, said

HEROES = [
    {"name": "Kael", "captain": True, "attack": 12, "damage": 14, "defence": 6, "soak": 9},
    {"name": "Mira", "attack": 11, "reach": 2, "soak": 0, "can_sail": False},
]
SHIPS = {"trireme": {"base": "frigate", "characters": HEROES}, "pirate": {"base": "sloop"}}
GIVEN = {"system": "tempo", "ships": SHIPS, "battles": 400}


@pytest.fixture(scope="module")
def boarding():
    return wg.battle("trireme:boarder", "2xpirate:boarder", **GIVEN | {"battles": 2000})


def test_each_ship_has_a_ledger_of_tempo_that_balances_and_adds_up_to_its_side(boarding):
    side = boarding.to_dict()["metrics"]["b"]

    def total(own, section):
        return sum(each["total"] for each in own[section].values())

    assert [total(s, "tempo_in") for s in side["ships"]] == [
        total(s, "tempo_out") for s in side["ships"]
    ]
    assert sum(total(ship, "tempo_in") for ship in side["ships"]) == total(side, "tempo_in") > 0
    assert re.search(r"pirate 2 .*%", str(boarding.details))
    assert "turns starved" in str(boarding.details)


def test_what_a_hero_adds_is_the_battle_without_them(boarding):
    kael, mira = boarding.to_dict()["characters"]
    alone = SHIPS | {"trireme": {"base": "frigate", "characters": HEROES[:1]}}
    without = wg.battle(
        "trireme:boarder", "2xpirate:boarder", system="tempo", ships=alone, battles=2000
    )
    assert mira["without"]["score"] == without.to_dict()["score"]
    for each in (kael, mira):
        assert sum(share["value"] for share in each["supports"].values()) == pytest.approx(1)
    assert mira["down"]["value"] > kael["down"]["value"]
    assert re.search(r"Mira: .*\. Goes down in \d+% of battles\. Without them", said(boarding))


def test_a_replay_names_ships_and_characters():
    log = said(wg.replay("2xtrireme:boarder", "pirate:boarder", system="tempo", ships=SHIPS))
    assert "Mira of trireme 2: Initiative from" in log
    assert re.search(r"trireme \d, Mira: make a withering attack on the crew of pirate\.", log)
    assert re.search(r"pirate takes trireme \d as its target", log)


@pytest.mark.parametrize("scene", ["fight", "skirmish", "hunt", "escape", "blockade", "convoy"])
def test_the_starting_weights_play_every_scene_no_worse_than_a_careless_script(scene):
    given = GIVEN | {"scene": scene, "set": {"b.1.merchant": True, "start_range": 2}}
    strong = wg.battle("trireme", "2xpirate:gunner", effort="none", **given).score
    careless = wg.battle("trireme:random", "2xpirate:gunner", **given).score
    assert strong.high > careless.value


def test_captain_gets_away_where_that_wins_and_gives_chase_where_the_enemy_would():
    def escapes(a, b):
        return wg.battle(f"sloop:{a}", f"sloop:{b}", scene="escape", **GIVEN).score

    assert escapes("captain", "gunner").low > escapes("gunner", "gunner").high
    assert escapes("runner", "captain").high < escapes("runner", "gunner").low


def test_a_voyage_carries_wounds_and_lost_ships_and_repairs_heal():
    def night(rest, **more):
        legs = [{"enemy": "pirate:boarder"}, {"enemy": "2xpirate:boarder", "rest": rest}]
        file = {"system": "tempo", "party": "trireme+pirate:boarder", "leg": legs, "ships": SHIPS}
        return wg.voyage(file, battles=600, **more)

    def arrival(rest):
        left = {"1.mira_health": 2, "2.out": True}
        file = {
            "system": "tempo",
            "party": "trireme+pirate:boarder",
            "ships": SHIPS,
            "after": 1,
            "left": left,
        }
        file["leg"] = [{"enemy": "pirate:boarder"}, {"enemy": "pirate:boarder", "rest": rest}]
        return said(wg.replay(file))

    assert night("none").score.value <= night("port").score.high
    assert "Mira, aboard it: Initiative" in arrival("breather")
    assert re.search(r"Mira, aboard it: Initiative \d+, health 2\.", arrival("breather"))
    assert re.search(r"Mira, aboard it: Initiative \d+, health 7\.", arrival("repairs"))
    assert "pirate 2: weight" not in arrival("port")


def test_a_voyage_file_keeps_a_heros_zeros(here):
    file = {
        "system": "tempo",
        "party": "trireme:boarder",
        "ships": SHIPS,
        "leg": [{"enemy": "pirate:gunner"}],
    }
    wg.voyage(file, battles=50, out="night.toml")
    saved = tomllib.loads((here / "night.toml").read_text())
    assert saved["ships"]["trireme"]["characters"] == HEROES


def test_an_expert_saved_for_a_plain_duel_is_refused_where_it_would_meet_new_choices():
    saved = ROOT / "tests/data/format_1/tempo/saved_expert.json"
    with pytest.raises(InputError, match="never learned flee"):
        wg.battle("sloop:saved_expert", "sloop:gunner", scene="escape", strategies=saved, **GIVEN)


def test_a_test_that_is_nudged_until_it_always_holds_is_left_out():
    line = Line(
        "nautical", ({"do": "prevent", "amount": 4},), (Condition("round", ">=", 2, (1, 9)),)
    )
    assert [each.written[0] for each in nudged(line)] == [
        {"when": "round >= 3", "do": "prevent", "amount": 4},
        {"do": "prevent", "amount": 4},
        *({"when": "round >= 2", "do": "prevent", "amount": n} for n in (2, 3, 5, 8)),
    ]


@pytest.mark.end_to_end
@pytest.mark.parametrize("sides", [("trireme", "2xpirate:boarder"), ("frigate", "frigate:captain")])
def test_a_playbook_has_its_amounts(sides):
    found = wg.advise(*sides, effort="quick", **GIVEN)
    rules = [rule for own in found.to_dict()["playbook"]["playbook"].values() for rule in own]
    assert all(rule["amount"] >= 1 for rule in rules if rule["do"] in ("prevent", "remove"))
    assert len(rules) > 1
    assert "round is 1 or more" not in said(found)


@pytest.mark.end_to_end
def test_an_encounter_for_heroes_has_advice_for_them_and_a_page(here):
    found = wg.encounter("trireme", "2xpirate", effort="none", out="page.html", **GIVEN)
    assert "Kael and Mira" in said(found)
    page = (here / "page.html").read_text()
    assert "Mira: health" in page
    assert "cannot sail" in page


def test_a_scene_is_told_in_the_systems_own_ranges():
    found = said(wg.battle("trireme:runner", "2xpirate:boarder", scene="escape", **GIVEN))
    assert "The trireme may flee from extreme range." in found
    assert "captures the last enemy" in found


@pytest.mark.end_to_end
def test_a_report_says_what_the_authors_claim_takes(here):
    study = {"system": "tempo", "battles": 1000, "expert": False, "sections": ["matchups"]}
    study["play"] = ["gunner", "rammer", "boarder"]
    (here / "study.toml").write_text(tomli_w.dumps(study))
    found = said(wg.report("study.toml", out="report"))
    assert "With two heroes on each side, the author's plan pays for no ship." in found
    assert "What it takes: starting at close range, the author's plan pays for every ship." in found


@pytest.mark.end_to_end
def test_learned_play_with_heroes_has_a_wider_margin_than_a_changed_duel():
    short = GIVEN | {"effort": "quick", "set": "max_rounds=2"}
    heroes, duel = (wg.battle(a, "pirate", **short).to_dict() for a in ("trireme", "frigate"))
    assert heroes["margin"] > duel["margin"] > 0


def test_a_ship_that_wins_an_escape_by_fighting_is_said_not_to_get_away():
    caught = {"system": "tempo", "scene": "escape", "battles": 400}
    scripted = said(wg.battle("galleon:gunner", "sloop:gunner", **caught))
    assert "(playing gunner) almost never gets away, but it sinks the sloop" in scripted
    assert "chooses to fight" not in scripted
    assert "almost never" not in said(wg.battle("sloop:runner", "frigate:gunner", **caught))
    strong = said(wg.battle("galleon", "sloop", effort="none", **caught))
    assert "The galleon chooses to fight: have it play runner" in strong


@pytest.mark.end_to_end
def test_an_overview_in_which_nobody_flees_says_who_wins_instead():
    result = wg.overview(system="tempo", roster=["frigate", "galleon"], effort="quick", battles=400)
    (escape,) = (each for each in result.to_dict()["answers"] if each["scene"] == "escape")
    rate = next(c for c in escape["cells"] if c["a"] == "galleon:expert")["rates"]["a"]["value"]
    assert "Hardly any ship gets away: each chooses to fight instead." in said(result)
    assert f"The galleon wins {rate:.0%} of the time against the frigate." in said(result)
    fight, flight = map(int, re.findall(r"good to about (\d+) points", said(result)))
    assert fight < flight
