"""The smallest rule system: a race. docs/architecture.md walks through it.

Each turn a ship sails its speed and a die, or its bosun fouls the rival's course. The first home wins.
"""

from dataclasses import dataclass

import numpy as np

from sim.battle.engine import BattleEngine
from sim.battle.order import order_of_two
from sim.battle.sides import SideState
from sim.core.arrays import WIDEST, count, narrowest, part, when
from sim.core.counters import Counter, Kind
from sim.core.dice import SET_UP
from sim.core.driver import SIDES, STALEMATE
from sim.core.policy import Name, Options, Question, View
from sim.errors import InputError
from sim.scenario.reporting import Metric
from sim.scenario.settings.fields import BaseRules, BaseShip, price, whole, word
from sim.scenario.strategy.lists import read_strategy
from sim.scenario.strategy.script import Script
from sim.system import Measures, ReportTopics, System, Tuning, event

DIE, CHOICE = range(2)  # what a turn's dice are for
BOSUN = 1  # of those aboard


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
class Boat(SideState):
    rival_to_go: np.ndarray

    def take(self, rows):
        return Boat(part(self.rival_to_go, rows))

    @property
    def gone(self):
        """Its rival is home."""
        return self.rival_to_go <= 0

    def count_end(self, counts):
        counts.set("beaten", self.gone)

    def lasting(self):
        return {"rival_to_go": self.rival_to_go}

    def carry(self, carried):
        self.rival_to_go = carried["rival_to_go"][0]


class Deck(View):
    def __init__(self, state, side, dice):
        super().__init__()
        self.state, self.side, self.dice = state, side, dice

    @property
    def battle(self):
        return self.state.progress.battle

    def read(self, name):
        own, rival = self.state.sides[self.side], self.state.sides[1 - self.side]
        return own.rival_to_go - rival.rival_to_go if name == "lead" else self.state.progress.round

    def draw(self, question, limit):
        return self.dice.below(CHOICE, limit)

    def describe(self, lanes):
        return f"in round {self.state.progress.round}"


class Engine(BattleEngine):
    def __init__(self, matchups, wide, events):
        super().__init__(matchups[0])
        self.rules, self.events = self.matchup.rules, events
        self.ships = [side.ships[0] for side in self.matchup.sides]
        self.width = WIDEST if wide else narrowest(self.rules.length + 15 * self.max_rounds)
        declared = dict.fromkeys(ACTION.options, Counter(self.max_rounds))
        self.counters = [declared | {"beaten": Counter(1, Kind.LAST)}] * 2

    def line_up(self, dice):
        coin = dice.turn(SET_UP, 0).below(DIE, 2) == 0
        boats = tuple(Boat(np.full(len(dice), self.rules.length, self.width)) for _ in SIDES)
        a_first = coin if self.rules.first == "random" else self.rules.first == "a"
        return boats, order_of_two(a_first), 0

    def turn(self, battle, actor, policies, counters):
        side, ship = actor.side, self.ships[actor.side]
        view = Deck(battle, side, actor.dice)
        possible = {"sail": True, "foul": view.value("lead") < 0}
        legal = Options(actor.lanes, tuple(ACTION.options), possible.get)
        for name, taken in policies[side].choose(ACTION, view, legal).options.items():
            counters.sides[side].add(name, taken)
            if name == "sail":
                die = actor.dice.below(DIE, 6) + 1
                battle.sides[1 - side].rival_to_go -= when(taken, die + ship.speed)
            else:
                die = actor.aboard(BOSUN).dice.below(DIE, 6) + 1
                battle.sides[side].rival_to_go += when(taken, die)
            if self.events is not None:
                text = f"{ship.name} {name}s"
                self.events.append(event(actor.round, "action", text, [f"a {die[0]}"]))
        battle.judge(actor.lanes)

    def count_start(self, state, counters):
        pass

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
    measures=Measures(
        endings={"home": "a ship comes home", "out_of_rounds": "the wind dies"},
        metrics=lambda matchup: dict.fromkeys(SIDES, METRICS),
        sections={"outcome": "How each side fares"},
        losses="outcome.beaten",
        lost="beaten",
        harm="outcome.beaten",
    ),
    report=ReportTopics(feature=("cutter", "barge:spoiler"), profiles="By ship and strategy"),
    tuning=Tuning(tunable=("speed",)),
)
