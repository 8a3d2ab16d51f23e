"""The round, for every rule system. A system lines up its sides, and plays one actor's turn."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic

import numpy as np

from sim.battle.battle import Battle, R, S
from sim.battle.order import Order
from sim.battle.sides import Actor
from sim.core.arrays import Integers
from sim.core.counters import Column, Counters, Declared
from sim.core.dice import Dice
from sim.core.driver import SIDES, BattleProgress, Carried
from sim.core.policy import Policies, Policy
from sim.scenario.matchup import Matchup
from sim.scenario.scene.referee import RULING, Referee


class BattleEngine(ABC, Generic[S, R]):
    """What `sim.core.driver` calls an `Engine`."""

    drop_cost = 0.4
    kind: type[Battle[Any, Any]] = Battle  # or a subclass with its own order of acting
    series: Sequence[str] = ()  # each as SIDE.NAME, for the names in the sides' `by_round`
    counters: Sequence[Declared]

    def __init__(self, matchup: Matchup) -> None:
        self.matchup, self.max_rounds = matchup, matchup.rules.max_rounds

    @abstractmethod
    def line_up(self, dice: Dice) -> tuple[tuple[S, S], Order, R]:
        """The sides as their sheets have them, the order of acting, and the range."""

    @abstractmethod
    def turn(
        self, battle: Battle[S, R], actor: Actor, policies: Policies, counters: Counters
    ) -> None:
        """Play one turn, and call `battle.judge` after whatever could end the battle."""

    @abstractmethod
    def count_start(self, state: Battle[S, R], counters: Counters) -> None: ...

    @abstractmethod
    def measure(
        self, outcome: Integers, counters: Counters
    ) -> tuple[Integers, dict[str, Column]]: ...

    def begin(self, battle: Battle[S, R], dice: Dice) -> None:
        """What comes before the first round, once the sides have taken on what they carry."""

    def before_turns(self, battle: Battle[S, R], side: int, policy: Policy, dice: Dice) -> None:
        """What a side may do in each round before anyone acts."""

    def start(self, dice: Dice, carried: Sequence[Carried | None] = ()) -> Battle[S, R]:
        progress, referee = BattleProgress.at_start(len(dice)), Referee.of(self.matchup)
        battle = self.kind(progress, *self.line_up(dice), referee)
        if not carried and (passage := self.matchup.passage) and passage.arrivals:
            carried = [passage.arrivals.drawn(dice)]
        for side, own in zip(battle.sides, carried, strict=False):
            if own:
                side.carry(own)
                progress.going = progress.going & ~np.asarray(side.gone)
        self.begin(battle, dice)
        return battle

    def step(self, state: Battle[S, R], policies: Policies, dice: Dice, counters: Counters) -> None:
        progress = state.progress
        for key, side in zip(SIDES, state.sides, strict=True):
            for name, values in side.by_round.items():
                counters.note(f"{key}.{name}", progress.round, values, progress.going)
        if state.referee and state.referee.reads_round:  # its number alone may decide a scene
            state.judge(progress.going)
        for number, side in enumerate(state.sides):
            side.open_round()
            self.before_turns(state, number, policies[number], dice)
        for actor in state.actors(dice):
            self.turn(state, actor, policies, counters)

    def count_end(self, state: Battle[S, R], counters: Counters) -> None:
        for side, counts in zip(state.sides, counters.sides, strict=True):
            side.count_end(counts)
        if state.referee:
            counters.sides[0].set(RULING, state.referee.ending(state.statuses))
