"""The smallest rule system: a race. docs/architecture.md walks through it.

Each turn a ship sails its speed and a die, or fouls its rival's course. The first home wins.
"""

from dataclasses import dataclass

import numpy as np

from sim.core.arrays import WIDEST, both, but, count, flags, narrowest, negate, part, when
from sim.core.counters import Counter, Kind
from sim.core.dice import SET_UP
from sim.core.driver import SIDES, STALEMATE, BattleProgress, State
from sim.core.policy import Name, Options, Question, View
from sim.errors import InputError
from sim.scenario.reporting import Metric
from sim.scenario.settings.fields import BaseRules, BaseShip, price, whole, word
from sim.scenario.strategy.lists import read_strategy
from sim.scenario.strategy.script import Script
from sim.system import System, event

DIE, CHOICE = range(2)  # what a turn's dice are for


@dataclass(frozen=True)
class Rules(BaseRules):
    max_rounds: int = whole(12, 1, 100, "rounds before the wind dies")
    first: str = word(("random", "a", "b"), "who sails first", ruling="Who sails first?")
    length: int = whole(30, 1, 200, "of the course", stat=True)


@dataclass(frozen=True)
class Ship(BaseShip):
    name: str
    speed: int = whole(1, 0, 9, "added to the die", stat=True)
    cost: float | None = price()


ACTION = Question(
    "action",
    "what to do with a turn",
    {"sail": "move on", "foul": "set a rival who leads back by a die"},
    {"lead": Name("how far it is ahead"), "round": Name("the round")},
)
QUESTIONS = {"action": ACTION}
SCRIPTS = {
    "captain": {"action": "sail"},
    "spoiler": {"action": [{"when": "lead < -4", "do": ["foul", "sail"]}, "sail"]},
}


@dataclass
class Race(State):
    progress: BattleProgress
    left: list  # for each side, how far it has to go
    a_first: object

    def take(self, rows):
        left = [part(each, rows) for each in self.left]
        return Race(self.progress.take(rows), left, part(self.a_first, rows))

    @property
    def beaten(self):
        return self.left[1] <= 0, self.left[0] <= 0

    @property
    def order(self):
        return [self.a_first]


class Deck(View):
    def __init__(self, state, side, dice):
        super().__init__()
        self.state, self.side, self.dice = state, side, dice

    @property
    def battle(self):
        return self.state.progress.battle

    def read(self, name):
        left = self.state.left
        return (
            left[1 - self.side] - left[self.side] if name == "lead" else self.state.progress.round
        )

    def draw(self, question, limit):
        return self.dice.below(CHOICE, limit)

    def describe(self, lanes):
        return f"in round {self.state.progress.round}"


class Engine:
    drop_cost, series = 1.0, ()

    def __init__(self, matchups, wide, events):
        self.rules, self.events = matchups[0].rules, events
        self.ships = [side.ships[0] for side in matchups[0].sides]
        self.max_rounds = self.rules.max_rounds
        self.width = WIDEST if wide else narrowest(self.rules.length + 15 * self.max_rounds)
        declared = dict.fromkeys(ACTION.options, Counter(self.max_rounds))
        self.counters = [declared | {"beaten": Counter(1, Kind.LAST)}] * 2

    def start(self, dice):
        coin = dice.turn(SET_UP, 0).below(DIE, 2) == 0
        left = [np.full(len(dice), self.rules.length, self.width) for _ in SIDES]
        a_first = coin if self.rules.first == "random" else self.rules.first == "a"
        return Race(BattleProgress.at_start(len(dice)), left, a_first)

    def step(self, state, policies, dice, counters):
        progress = state.progress
        for side, lanes in ((0, state.a_first), (1, True), (0, negate(state.a_first))):
            own = dice.turn(progress.round, side)
            view, die = Deck(state, side, own), own.below(DIE, 6) + 1
            possible = {"sail": True, "foul": view.value("lead") < 0}
            legal = Options(both(progress.going, lanes), tuple(ACTION.options), possible.get)
            for name, taken in policies[side].choose(ACTION, view, legal).options.items():
                counters.sides[side].add(name, taken)
                if name == "sail":
                    state.left[side] -= when(taken, die + self.ships[side].speed)
                else:
                    state.left[1 - side] += when(taken, die)
                if self.events is not None:
                    text = f"{self.ships[side].name} {name}s"
                    self.events.append(event(progress.round, "action", text, [f"a {die[0]}"]))
            progress.going = flags(but(progress.going, state.left[side] <= 0), len(dice))

    def count_start(self, state, counters):
        pass

    def count_end(self, state, counters):
        for counts, beaten in zip(counters.sides, state.beaten, strict=True):
            counts.set("beaten", beaten)

    def measure(self, outcome, counters):
        return count(outcome == STALEMATE), {
            f"{key}.{name}": counts[name]
            for key, counts in zip(SIDES, counters.sides, strict=True)
            for name in counts.declared
        }


def check(matchup):
    if not matchup.is_duel:
        raise InputError("a race has one ship a side.")


METRICS = [
    Metric("outcome.beaten", "beaten", "beaten", share=True),
    Metric("outcome.fouls", "fouls, for each race", "foul", headline=True),
]
SYSTEM = System(
    name="race",
    title="A race",
    rules=Rules,
    ship=Ship,
    ships={"cutter": Ship("cutter", 2), "barge": Ship("barge", 1)},
    questions=QUESTIONS,
    strategies={name: read_strategy(name, table, QUESTIONS) for name, table in SCRIPTS.items()},
    check=check,
    engine=Engine,
    policies=lambda matchup, resources: tuple(
        Script(side.strategy, QUESTIONS) for side in matchup.sides
    ),
    chunk=lambda matchup: 1 << 18,
    endings={"home": "a ship comes home", "out_of_rounds": "the wind dies"},
    metrics=lambda matchup: dict.fromkeys(SIDES, METRICS),
    sections={"outcome": "How each side fares"},
    losses="outcome.beaten",
    lost="beaten",
    harm="outcome.beaten",
    feature=("cutter", "barge:spoiler"),
    profiles="By ship and strategy",
    tunable=("speed",),
)
