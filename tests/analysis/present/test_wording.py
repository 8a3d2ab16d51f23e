"""What results say is true of what was played."""

import numpy as np
import pytest

import weathergage as wg
from analysis.present.blocks import ANSWER, Table, points, rounded
from analysis.present.sentences import dice_note
from analysis.stats.estimates import estimate
from sim.scenario.wording.words import spelt

pytestmark = pytest.mark.usefixtures("captains")

IDLE = {"strategies": {"idle": {"action": "hold"}}, "battles": 50}


def lead(result):
    return " ".join(str(result).partition("\n\n")[0].split())


def test_worth_takes_no_stalemate_for_an_even_fight():
    result = wg.worth("sloop", "galleon", max=3, battles=200)
    assert (result.to_dict()["even"], result.to_dict()["enough"]) == (None, None)
    assert "Neither side can win with 2 or 3" in lead(result)
    assert "even" not in lead(result).lower()


def test_worth_goes_on_past_the_stalemates():
    result = wg.worth(
        "sloop:berserker", "merchantman:idle", set="max_rounds=3", **IDLE | {"battles": 400}
    )
    found = result.to_dict()
    stalled = [row["stalemate"]["value"] > 0.5 for row in found["counts"]]
    assert stalled[0]
    assert (found["even"], found["enough"]) == (None, stalled.index(False) + 1)
    assert f"It takes {spelt(found['enough'])} sloops (playing berserker) to beat" in lead(result)


def test_a_sweep_finds_no_fair_point_among_stalemates():
    result = wg.sweep("sloop:brawler", "frigate:brawler", "max_rounds=1,30", battles=300)
    assert "At 1 of the 2 points most battles are stalemates" in lead(result)
    assert 'nearest to fair with "max rounds" at 30' in lead(result)


@pytest.mark.parametrize(
    "result",
    [
        lambda: wg.matrix("sloop:idle", "frigate:brawler", **IDLE),
        lambda: wg.sweep(
            "sloop:brawler", "frigate:brawler", ["max_rounds=1,30", "a.shoot=2,3"], **IDLE
        ),
    ],
)
def test_a_heat_map_paints_no_stalemate_as_fair(result):
    ax = result().plot().axes[0]
    masked = np.ma.getmaskarray(ax.images[0].get_array())
    assert 0 < masked.sum() < masked.size
    assert "stalemates" in ax.get_title()


def test_strategies_are_the_best_only_where_there_was_a_choice():
    one = lead(wg.matrix(play=["brawler"], battles=20))
    assert ("best" in one, "with brawler on both sides" in one) == (False, True)
    assert "the best of the strategies" in lead(wg.matrix(play=["brawler", "raker"], battles=20))


@pytest.mark.parametrize(
    ("doubt", "told"),
    [
        (0.02, "a figure by up to 2 points."),
        (0.09, "a score by up to 1 point, and imperfect play a change by up to 9 points."),
    ],
)
def test_the_dice_are_not_blamed_for_the_margin_of_a_change(doubt, told):
    row = [rounded(estimate(0.5, 0.49, 0.51)), points(estimate(0, -doubt, doubt))]
    (note,) = dice_note([Table(ANSWER, "", ("score", "change"), [row])])
    assert note.text == f"The luck of the dice could move {told}"
