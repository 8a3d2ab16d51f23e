"""`ordinary` plays each round either as `expert` or as the careless script."""

import numpy as np
import pytest

import weathergage as wg
from sim.core.dice import Dice
from sim.core.policy import Amounts
from sim.core.slipping import Slipping
from sim.scenario.house_rules.effects import Given
from tests.helpers import error_of, refused

DUEL = {"scene": "fight", "set": {"a.fate_points": 2, "max_rounds": 4}}
BATTLES = [
    ("sloop", "sloop", "hothead", DUEL),
    ("sloop", "frigate:brawler", "bolter", {"scene": "escape", "set": {"max_rounds": 3}}),
    ("2xsloop", "2xsloop:raker", "hothead", DUEL),
    ("sloop", "sloop:rammer", "gunner", {"system": "tempo", "set": {"max_rounds": 4}}),
]


def played(a, b, **options):
    data = wg.battle(a, b, **{"battles": 400} | options).to_dict()
    return data["counts"], data["rounds"], data["metrics"]


@pytest.mark.parametrize(("a", "b", "careless", "options"), BATTLES)
def test_its_ends_are_the_expert_and_the_script(a, b, careless, options):
    at = {skill: played(f"{a}:ordinary", b, skill=skill, **options) for skill in (0, 0.5, 1)}
    assert at[1] == played(a, b, **options)
    assert at[0] == played(f"{a}:{careless}", b, **options)
    assert at[0] != at[0.5] != at[1]


@pytest.mark.parametrize(("a", "b", "careless", "options"), BATTLES[1:])
def test_its_draws_change_no_other_roll(a, b, careless, options):
    assert played(f"{a}:ordinary", b, skill=1e-9, **options) == played(
        f"{a}:{careless}", b, **options
    )


def test_a_battle_of_one_round_is_the_one_or_the_other_as_often_as_the_skill_says():
    options = {"scene": "fight", "set": {"a.fate_points": 2, "max_rounds": 1}, "battles": 20_000}
    careless, mixed, careful = (
        wg.battle("sloop:ordinary", "frigate:brawler", skill=skill, **options).to_dict()["score"][
            "value"
        ]
        for skill in (0, "70", 1)
    )
    assert careful - careless > 0.1
    assert mixed == pytest.approx(0.7 * careful + 0.3 * careless, abs=error_of(mixed, 20_000))


def test_it_draws_once_for_each_round_and_side():
    class Always(int):
        def choose(self, question, view, legal):
            return legal.answer(np.int8(self))

    class Round(Given):
        battle = np.arange(20_000)

    def careful(side, round_):
        policy = Slipping(Always(1), Always(0), 0.75, Dice.of(0, 0, 20_000), side)
        return policy.choose(None, Round({"round": round_}), Amounts(True, 1)) == 1

    first = careful(0, 1)
    assert (first == careful(0, 1)).all()
    for other in (careful(0, 2), careful(1, 1)):
        assert (first & other).mean() == pytest.approx(0.75**2, abs=error_of(0.75**2, 20_000))


def test_it_is_the_same_in_any_chunks_and_on_a_rerun(here, request):
    sides, options = ("sloop:ordinary", "sloop:ordinary"), DUEL | {"skill": 0.6, "battles": 4000}
    whole = wg.battle(*sides, out="b.json", **options)
    request.getfixturevalue("eager_workers")
    assert wg.rerun("b.json") == whole


def test_a_users_own_ordinary_keeps_its_name():
    own = {"strategies": {"ordinary": {"base": "raker"}}, **DUEL}
    assert played("sloop:ordinary", "sloop:brawler", **own) == played(
        "sloop:raker", "sloop:brawler", **DUEL
    )
    assert played("sloop:built-in ordinary", "sloop:brawler", **own) == played(
        "sloop:ordinary", "sloop:brawler", **DUEL
    )


def test_what_cannot_take_it_says_so():
    refused(["solve", "sloop:ordinary", "sloop"], "slips", "battle sloop:ordinary sloop")
    refused(["train", "sloop:ordinary", "sloop"], "cannot take ordinary")
    refused(["battle", "sloop:ordinary", "sloop", "--skill", "1.5"], "skill", "1.5", "0.75 or 75%")
