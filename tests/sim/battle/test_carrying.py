"""A battle can start from what another left, and those aboard a ship have dice of their own."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from sim.core import driver
from sim.core.dice import Dice
from sim.system import Resources
from tests.helpers import matchup

SIZE = 3000
FIGHT = {"start_range": "close", "max_rounds": 4, "a.fate_points": 3}


def played(case, carried=(), seed=1, size=SIZE, start=0):
    engine, dice = case.system.engine([case], True, None), Dice.of(seed, start, start + size)
    state, policies = engine.start(dice, carried), case.system.policies(case, Resources())
    counters = driver.counters_for(engine, state, on=False)
    return driver.finish(engine, state, policies, dice, counters, carry=True)


def fate_sheets(ships, left, lane):
    """The settings that start side a's ships as one battle left them."""
    found = {}
    for number, ship in enumerate(ships):
        marks, key = int(left["marks"][number, lane]), f"a.{number + 1}"
        boxes, slots = marks % (1 << ship.boxes), marks >> ship.boxes
        found[f"{key}.marked_boxes"] = [n + 1 for n in range(ship.boxes) if boxes >> n & 1]
        found[f"{key}.filled_consequences"] = [n + 1 for n in range(4) if slots >> n & 1]
        found[f"{key}.fate_points"] = int(left["fate_points"][number, lane])
    return found


@pytest.mark.parametrize("party", ["frigate", "galleon+sloop+frigate"])
def test_a_carried_fate_side_plays_as_if_its_sheets_had_those_wounds(party):
    first = matchup(party, "galleon:brawler", FIGHT)
    left = played(first).left[0]
    # Another enemy numbers the hulls differently.
    second = played(matchup(party, "frigate:brawler", FIGHT), [left], seed=2)
    hurt = np.flatnonzero(left["marks"].any(axis=0) & ~left["out"].any(axis=0))
    assert len(hurt) > 100
    assert left["fate_points"].min() < 3
    for lane in hurt[:12].tolist():
        sheets = fate_sheets(first.sides[0].ships, left, lane)
        case = matchup(party, "frigate:brawler", FIGHT | sheets)
        alone = played(case, seed=2, size=1, start=lane)
        assert (alone.outcome[0], alone.rounds[0]) == (second.outcome[lane], second.rounds[lane])
        for name in ("marks", "fate_points"):
            assert alone.left[0][name][:, 0].tolist() == second.left[0][name][:, lane].tolist()


def test_a_carried_tempo_ship_plays_as_if_its_sheet_had_that_bilge():
    sides, rules = ("frigate:gunner", "frigate:gunner"), {"start_range": 1, "max_rounds": 5}
    case = matchup(*sides, rules, system="tempo")
    left = played(case).left[0]
    second = played(case, [left], seed=2)
    wet = np.flatnonzero((left["bilge"][0] > 0) & (left["health"][0] > 0))
    assert len(wet) > 100
    for lane in wet[:8].tolist():
        damage = case.sides[0].ships[0].health - int(left["health"][0, lane])
        sheet = {"a.start_bilge": int(left["bilge"][0, lane]), "a.start_damage": damage}
        alone = played(matchup(*sides, rules | sheet, system="tempo"), seed=2, size=1, start=lane)
        for own, expected in zip(second.left, alone.left, strict=True):
            assert {k: v[0, lane] for k, v in own.items()} == {
                k: v[0, 0] for k, v in expected.items()
            }


@pytest.mark.parametrize(("party", "rounds"), [("frigate", 2), ("sloop+frigate", 4)])
def test_a_ship_that_is_out_stays_out(party, rounds):
    case = matchup(f"{party}:berserker", "galleon:brawler", FIGHT | {"max_rounds": rounds})
    first = played(case)
    out, second = first.left[0]["out"] > 0, played(case, [first.left[0]], seed=2)
    lost = out.all(axis=0)
    assert lost.tolist() == np.isin(first.outcome, (driver.B_WINS, driver.BOTH_LOST)).tolist()
    assert 0 < lost.sum() < SIZE
    assert second.left[0]["out"][out].all()
    assert (set(second.outcome[lost]), set(second.rounds[lost])) == ({driver.B_WINS}, {0})


def test_a_track_is_carried_only_if_it_carries():
    rules = {
        "max_rounds": 2,
        "start_range": "long",
        "tracks": {"miles": {"max": 9, "carries": True}, "knots": {"max": 9}},
        "trigger": [{"name": "sail", "on": "turn", "then": [{"me": {"miles": 1}}]}],
    }
    case = matchup("2xsloop:idle", "sloop:idle", rules, strategies={"idle": {"action": "hold"}})
    a, b = played(case, size=5).left
    assert "track knots" not in a
    del b["track miles"]
    a, b = played(case, [a, b], size=5).left
    assert (set(a["track miles"].flat), set(b["track miles"].flat)) == ({4}, {2})


def test_those_aboard_roll_apart_from_their_ship_and_from_each_other():
    case, dice = matchup("2xsloop", "sloop"), Dice.of(4, 0, 20_000)
    battle = case.system.engine([case], False, None).start(dice)
    battle.sides[0].open_round()
    ship = next(battle.actors(dice))
    rolls = [ship.aboard(member).dice.below(0, 4) for member in (0, 1, 8)]
    assert rolls[0].tolist() == ship.dice.below(0, 4).tolist()
    for one, other in ((0, 1), (0, 2), (1, 2)):
        table = np.bincount(4 * rolls[one] + rolls[other]).reshape(4, 4)
        assert chi2_contingency(table).pvalue > 1e-5
