"""What every engine promises the driver, and every policy may count on."""

import numpy as np
import pytest

from sim.core import driver
from sim.core.dice import Dice
from sim.core.policy import Amounts, Options
from sim.system import Resources
from tests.helpers import column, matchup

CHARM = {"slot": "free", "cost": {"tempo": 9}, "enemy": {"bilge": 1}}
CASES = {
    "duel": matchup("frigate", "frigate:brawler", {"a.fate_points": 2, "max_rounds": 12}),
    "fleet": matchup(
        "2xsloop+2xfrigate:brawler",
        "sloop+frigate:wolf_pack",
        {"max_rounds": 10, "allow_flee": True},
    ),
    "crewed": matchup(
        "sloop+frigate:random",
        "galleon:hothead",
        {
            "a.characters": [{"name": name, "shoot": 2} for name in "ABC"],
            "rerolls": True,
            "max_rounds": 14,
        },
    ),
    "tempo": matchup(
        "sloop:random", "frigate", {"charms": {"gust": CHARM}, "max_rounds": 12}, system="tempo"
    ),
    "heroes": matchup(
        "2xsloop:random",
        "2xfrigate:boarder",
        {
            **{
                f"{key}.characters": [{"name": "A", "reach": 2, "captain": True}, {"name": "B"}]
                for key in "ab"
            },
            "max_rounds": 12,
            "start_range": 1,
        },
        system="tempo",
    ),
}
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
SIZE = 6000


class Table:
    """An engine with all that it needs to play."""

    def __init__(self, case, size=SIZE):
        self.engine, self.dice = case.system.engine([case], False, None), Dice.of(5, 0, size)
        self.policies = case.system.policies(case, Resources())
        self.state = self.engine.start(self.dice)

    def advance(self, rounds):
        for _ in range(rounds):
            off = driver.counters_for(self.engine, self.state, on=False)
            driver.advance(self.engine, self.state, self.policies, self.dice, off)
        return self

    def finish(self, rows=None, on=True):
        state, dice = (
            each if rows is None else each.take(rows) for each in (self.state, self.dice)
        )
        counters = driver.counters_for(self.engine, state, on=on)
        return driver.finish(self.engine, state, self.policies, dice, counters)


class Stranger:
    """Knows no rules. It reads every name, and takes a legal choice by the battle's number."""

    def __init__(self):
        self.asked, self.calls = set(), 0

    def choose(self, question, view, legal):
        self.asked.add(question.key)
        shape = np.broadcast_shapes(np.shape(legal.asked), view.battle.shape)
        for name in question.names:
            assert np.broadcast_shapes(np.shape(view.value(name)), shape)[-1] == len(view.battle)
        masks = np.stack([np.broadcast_to(each, shape) for each in legal.masks()])
        if isinstance(legal, Options):
            masks[[name == "concede" for name in legal.names]] = False
        numbers = np.arange(len(masks)).reshape(-1, *[1] * len(shape))
        liking = (
            (view.battle * 31 + view.value("round") * 7 + len(question.key)) * (numbers + 3) % 101
        )
        return legal.answer(np.where(masks, liking, -1).argmax(axis=0))


@each_case
def test_a_battle_resumes_from_any_state(case):
    whole, table = Table(case).finish(), Table(case).advance(3)
    rows = np.flatnonzero(table.state.progress.going)[::2]
    assert len(rows) > 100
    for rest in (table.finish(rows), table.finish(rows)):  # so `take` leaves the original alone
        assert rest.outcome.tolist() == whole.outcome[rows].tolist()
        assert rest.rounds.tolist() == whole.rounds[rows].tolist()
    assert table.finish().outcome.tolist() == whole.outcome.tolist()


@each_case
def test_a_single_battle_resumes(case):
    whole, table = Table(case, 50).finish(), Table(case, 50)
    assert table.finish(np.array([7])).rounds.tolist() == [whole.rounds[7]]


@each_case
def test_switching_the_counters_off_changes_no_battle(case):
    on, off = Table(case).finish(), Table(case).finish(on=False)
    assert (off.outcome.tolist(), off.rounds.tolist()) == (on.outcome.tolist(), on.rounds.tolist())
    assert (off.columns, off.series) == ({}, [])


def test_a_policy_that_knows_no_rules_is_asked_every_question():
    asked = {}
    for case in CASES.values():
        table, stranger = Table(case, 400), Stranger()
        table.policies = (stranger, stranger)
        played = table.finish()
        asked.setdefault(case.system.name, set()).update(stranger.asked)
        if case.system.name == "fate":
            earned, *uses = (
                np.array(column(played, f"a.{n}")) for n in ("earned", "spent", "lost", "left")
            )
            assert earned.tolist() == sum(uses).tolist()
        else:
            assert max(column(played, "a.tempo_on_prevent")) > 1
    assert asked == {
        "fate": {*CASES["duel"].system.questions},
        "tempo": {*CASES["tempo"].system.questions, "amount"},
    }


@each_case
def test_a_policy_can_tell_its_battles_after_others_are_dropped(case):
    class Watcher:
        def choose(self, question, view, legal):
            asked = np.atleast_2d(legal.asked).any(axis=0)
            last_asked[view.battle[np.broadcast_to(asked, view.battle.shape)]] = view.value("round")
            sizes.add(len(view.battle))
            return script.choose(question, view, legal)

    table, last_asked, sizes = Table(case, 30_000), np.zeros(30_000, int), set()
    script, table.policies = table.policies[0], (Watcher(), table.policies[1])
    rounds = table.finish(on=False).rounds
    assert len(sizes) > 2
    # A side may be sunk in the last round before it is asked anything.
    assert set((rounds - last_asked).tolist()) <= {0, 1}


def test_a_choice_that_is_not_legal_is_refused():
    asked = np.array([True, False])
    assert Amounts(asked, np.array([2, 0])).answer(np.array([2, 9])).tolist() == [2, 0]
    with pytest.raises(ValueError, match="not legal"):
        Amounts(asked, np.array([1, 3])).answer(np.array([2, 0]))
