"""What a party carries through a voyage, and how each leg begins."""

import numpy as np
import pytest

import weathergage as wg
from sim.core.dice import Dice
from sim.run import sailing
from sim.system import Resources
from tests.helpers import error_of
from weathergage._files.voyage import read_voyage
from weathergage._lab import scenario_of

SIZE = 20_000
SUPPLIES = {"tracks": {"shot": {"max": 5, "start": 4, "carries": True}, "smoke": {"max": 2}}}


def legs_of(**voyage):
    file = read_voyage(voyage)
    scenario = scenario_of(file.options({"expert": False}), legs=len(file.legs))
    return file.read(scenario, {}).matchups(scenario)


def begun(rest, left, leg=(), **voyage):
    """How the party begins the second leg, in words."""
    legs = [{"enemy": "sloop"}, {"enemy": "sloop", "rest": rest, **dict(leg)}]
    return wg.voyage(voyage | {"leg": legs}, after=1, left=left, battles=1, expert=False).to_dict()[
        "start"
    ]


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        (
            "none",
            "2 stress boxes marked, its mild, mild, moderate and severe consequences, 1 fate point and shot 2",
        ),
        ("breather", "its mild, mild, moderate and severe consequences, 1 fate point and shot 2"),
        ("repairs", "its moderate and severe consequences, 1 fate point and shot 2"),
        ("session", "a severe consequence, 5 fate points and shot 2"),
        ("port", "no wounds, 5 fate points and shot 4"),
    ],
)
def test_what_each_rest_does_in_fate(rest, expected):
    ship = {
        "base": "frigate",
        "consequences": [2, 2, 4, 6],
        "fate_points": 2,
        "marked_boxes": [1],
        "characters": [{"name": "Ann", "fate_points": 3}],
    }
    left = {"marked_boxes": [1, 3], "filled_consequences": "1+2+3+4", "fate_points": 1, "shot": 2}
    assert begun(rest, left, party="gull", ships={"gull": ship}, rules=SUPPLIES) == expected


def test_fate_points_are_gained_after_the_rest_and_none_are_lost_to_it():
    party = {"party": "sloop", "set": {"a.fate_points": 3}}
    assert begun("session", {"fate_points": 1}, {"fate_points": 2}, **party).endswith(
        "5 fate points"
    )
    assert begun("port", {"fate_points": 7}, **party).endswith("7 fate points")


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("none", "12 of 30 health, 9 bilge and a crew of size 3 and magnitude 2"),
        ("breather", "12 of 30 health and a crew of size 3 and magnitude 10"),
        ("repairs", "17 of 30 health and a crew of size 3 and magnitude 10"),
        ("session", "22 of 30 health and a crew of size 3 and magnitude 10"),
        ("port", "30 of 30 health"),
    ],
)
def test_what_each_rest_does_in_tempo(rest, expected):
    left = {"health": 12, "bilge": 9, "crew_size": 3, "magnitude": 2}
    given = {
        "party": "frigate",
        "system": "tempo",
        "set": {"a.start_damage": 4, "magnitude_base": 7},
    }
    assert begun(rest, left, **given) == expected


@pytest.mark.parametrize(
    ("party", "enemy", "options"),
    [
        ("frigate:raker", "frigate:brawler", {"set": {"a.fate_points": 2, "a.marked_boxes": [2]}}),
        ("2xsloop+frigate", "2xfrigate:brawler", {}),
        ("frigate:boarder", "frigate:gunner", {"system": "tempo"}),
        ("sloop:ordinary", "sloop:expert", {"set": {"max_rounds": 4, "a.fate_points": 1}}),
    ],
)
def test_a_voyage_of_one_leg_is_that_battle(party, enemy, options):
    options = {**options, "battles": 2000, "seed": 3, "expert": False}
    night = wg.voyage({"party": party, "leg": [{"enemy": enemy}]}, **options)
    battle = wg.battle(party, enemy, scene="fight", goal="sink", **options).to_dict()
    assert 0 < night.score.value == battle["rates"]["a"]["value"] < 1


@pytest.mark.parametrize("system", ["fate", "tempo"])
def test_legs_with_port_between_them_are_a_product(system):
    enemies, given = (
        ("frigate", "sloop", "frigate"),
        {"system": system, "battles": SIZE, "expert": False},
    )
    night = wg.voyage(
        {"party": "frigate", "leg": [{"enemy": e, "rest": "port"} for e in enemies]}, **given
    )
    apart = (
        wg.battle("frigate", e, scene="fight", goal="sink", seed=n, **given)
        for n, e in enumerate(enemies, 1)
    )
    product = np.prod([each.score.value for each in apart])
    assert night.score.value == pytest.approx(product, abs=error_of(product, SIZE, SIZE))


@pytest.mark.parametrize(
    ("party", "lost", "rest", "enemy", "scene"),
    [
        ("sloop+frigate+galleon", (1, 3), "frigate", "frigate:raker", "fight"),  # one upper hand
        ("sloop+frigate+galleon", (3,), "sloop+frigate", "2xfrigate:brawler", "skirmish"),
        ("3xsloop", (1, 2), "sloop", "frigate:brawler", "escape"),  # half of those that began it
        ("2xsloop/2xfrigate", (1, 3), "sloop+frigate", "2xfrigate:brawler", "skirmish"),
    ],
)
def test_a_party_that_has_lost_ships_fights_as_the_smaller_side(party, lost, rest, enemy, scene):
    legs, left = [{}, {"enemy": enemy, "scene": scene}], {f"{n}.out": True for n in lost}
    night = wg.voyage({"party": party, "leg": legs}, after=1, left=left, battles=SIZE, expert=False)
    alone = wg.battle(
        rest, enemy, scene=scene, goal="sink", battles=SIZE, seed=1, expert=False
    ).score.value
    assert 0.05 < alone < 0.95
    assert night.score.value == pytest.approx(alone, abs=error_of(alone, SIZE, SIZE))


def test_a_ship_that_is_out_is_gone_and_one_that_fled_sails_on():
    legs = [{"enemy": "2xfrigate:brawler", "scene": "escape", "optional": True}, {"enemy": "sloop"}]
    first, second = sailing.play_legs(legs_of(party="2xsloop", leg=legs), 0, 0, 3000, Resources())
    lost = first.left["out"].sum(axis=0)
    assert set(lost) == {0, 1, 2}
    assert (lost[first.played.outcome == 0] == 0).mean() > 0.5  # mostly, both got away
    assert second.rows.tolist() == np.flatnonzero(lost < 2).tolist()
    assert (second.arrived["out"] == first.left["out"][:, second.rows]).all()
    assert (second.left["out"] >= second.arrived["out"]).all()


@pytest.mark.parametrize(("legs", "score"), [(1, 1), (2, 0)])
def test_a_leg_that_is_won_with_no_ship_left_completes_only_the_last(legs, score):
    martyr = {"trigger": [{"on": "turn", "ship": "a", "then": [{"me": {"out": True}}]}]}
    leg = {"enemy": "galleon:idle", "set": {"scene.a_wins": "a.out == 1"}}
    night = {"party": "sloop:captain", "rules": martyr, "leg": [leg] * legs}
    found = wg.voyage(night, strategies={"idle": {"action": "hold"}}, battles=50).to_dict()
    assert (found["legs"][0]["passed"]["value"], found["score"]["value"]) == (1, score)


def test_invokes_the_upper_hand_and_other_tracks_start_afresh():
    spends = {"trigger": [{"on": "turn", "then": [{"me": {"shot": -1, "smoke": 1}}]}]}
    night = {
        "party": "galleon:captain",
        "rules": SUPPLIES | spends,
        "set": {"max_rounds": 2, "a.start_invokes": 2, "a.start_upper_hand": True},
        "leg": [{"enemy": "merchantman:idle", "optional": True, "set": {"b.boxes": 10}}] * 2,
    }
    told = wg.replay(night, strategies={"idle": {"action": "hold"}}).to_dict()["legs"]
    first, second = (
        next(d for d in leg["battle"]["events"][0]["details"] if "(a)" in d) for leg in told
    )
    assert first.endswith("start invokes 2, shot 4, smoke 0, upper hand.")
    assert second.endswith("start invokes 2, shot 2, smoke 0, upper hand.")


@pytest.mark.parametrize(
    "voyage",
    [
        {
            "party": "frigate:gunner",
            "system": "tempo",
            "set": {"start_range": 1, "max_rounds": 3, "a.health": 900},
        },
        {"party": "frigate", "set": {"max_rounds": 2, "a.fate_points": 20, "stress": "condensed"}},
    ],
)
def test_narrow_numbers_hold_all_that_twelve_legs_can_pile_up(voyage):
    leg = {"enemy": "sloop", "rest": "none", "optional": True}
    leg |= {} if "system" in voyage else {"fate_points": 20}
    legs = legs_of(**voyage, leg=[leg] * 12)
    for case, sailed in zip(legs, sailing.play_legs(legs, 0, 0, 400, Resources()), strict=True):
        dice = sailing.dice_of(case, 0, 0, 400).take(sailed.rows)
        wide = sailing.fight(case, dice, sailed.arrived, Resources(), wide=True)
        assert {k: v.tolist() for k, v in wide.left[0].items()} == {
            k: v.tolist() for k, v in sailed.left.items()
        }
    assert len(sailed.rows) > 10


def test_each_leg_has_dice_of_its_own():
    first, second = (
        sailing.dice_of(each, 5, 0, 100).keys
        for each in legs_of(party="sloop", leg=[{"enemy": "sloop"}] * 2)
    )
    assert (first == Dice.of(5, 0, 100).keys).all()
    assert not np.isin(second, first).any()
