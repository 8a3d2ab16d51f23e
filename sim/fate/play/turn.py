"""A Fate ship's turn, in a duel or in a fleet."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sim.battle.battle import Battle
from sim.battle.sides import Actor
from sim.core.arrays import Lanes, Mask, both, but, count, is_zero, some, total, when
from sim.core.counters import Counters
from sim.core.policy import Policies
from sim.fate.play import counters as counted
from sim.fate.play.character_counters import count_help, count_support
from sim.fate.play.effects import Firing, Pair, follow
from sim.fate.play.exchange import Exchange
from sim.fate.play.house_counters import count_choice, count_firing
from sim.fate.play.replay import Recorder
from sim.fate.play.setup import Setup
from sim.fate.play.situation import Moment, Situation
from sim.fate.rules.actions import HELP
from sim.fate.rules.crew import SUPPORTERS, bit_of
from sim.fate.rules.questions import ACTION, SUPPORT
from sim.fate.rules.sequence import Step
from sim.scenario.house_rules.definition import TURN


class Turn(ABC):
    """The steps are here. A duel and a fleet differ in how they keep their ships, and who rolls."""

    together: Mask = False  # where a whole formation takes the action

    def __init__(
        self,
        setup: Setup,
        battle: Battle[Any, Any],
        actor: Actor,
        policies: Policies,
        counters: Counters,
        recorder: Recorder | None,
    ) -> None:
        """Its `policies` and its `counts` are the acting side's, and then the enemy's."""
        side, other = actor.side, 1 - actor.side
        self.setup, self.battle, self.actor, self.recorder = setup, battle, actor, recorder
        self.policies = policies[side], policies[other]
        self.counts = counters.sides[side], counters.sides[other]
        first = other if actor.turn else side
        self.moment = Moment(actor.round, side, first, battle.progress.battle, actor.dice)
        self.clock = counted.clock_of(setup, actor.round * len(battle.turns) + actor.turn)

    @abstractmethod
    def facing(self) -> Situation:
        """The ship and its target, as they stand."""

    @abstractmethod
    def pair(self) -> Pair:
        """The same two, for house rules to change."""

    @abstractmethod
    def holds(self, at: Situation) -> tuple[Mask, Mask]:
        """Where each side has an upper hand."""

    @abstractmethod
    def roll(self, at: Situation, asked: Mask, actions: dict[str, Mask]) -> Exchange:
        """The chosen actions, against whoever resists them."""

    @abstractmethod
    def keep(self, exchange: Exchange, departures: tuple[Lanes, Lanes]) -> None:
        """Move the upper hand, finish the exchange, and keep the ships and the range that it leaves."""

    @abstractmethod
    def causes(self, actions: Mapping[str, Mask]) -> Iterator[tuple[Pair, dict[str, Mask]]]:
        """Each ship that took an action and is still there with its target, and what it took where."""

    def acting(self, asked: Mask) -> Lanes:
        """How many ships took the action."""
        return count(asked)

    def record(self, recorder: Recorder, exchange: Exchange) -> None:
        recorder.turn(exchange)

    def play(self, asked: Mask) -> None:
        """`asked` is where the ship has its action. What comes before that is played even without one."""
        sequence, battle, own = self.setup.sequence, self.battle, self.counts[0]
        if self.setup.has_prelude[self.actor.side] and not some(
            asked := both(asked, self._prelude())
        ):
            return

        at = self.facing()
        chosen = self.policies[0].choose(ACTION, at, at.options(asked))
        held = self.holds(at) if own.on else None
        if own.on and sequence.house:
            count_choice(own, at, asked, chosen)
        exchange = self.roll(at, asked, chosen.options)
        award = exchange.award
        self.keep(
            exchange,
            (
                counted.departure(exchange.actor.sunk, award.concedes, award.flees),
                counted.departure(exchange.defender.sunk, exchange.yields, False),
            ),
        )
        if held:
            self._count(exchange, self.acting(asked), held)
            if not is_zero(self.moment.helped):
                count_help(own, exchange)
        if self.recorder:
            self.record(self.recorder, exchange)

        for pair, causes in self.causes(exchange.actions) if sequence.following else ():
            margin = when(exchange.rolling, exchange.margin)
            follow(sequence.following, pair, causes, margin, self._watch)
        battle.judge(asked)

    def _prelude(self) -> Mask:
        """The opening steps, and the supports. Returns where the ship and its target are still there."""
        lanes, ships_own = self.actor.lanes, self.moment
        if opening := self.setup.sequence.opening:
            lanes = self._after(opening, {TURN: lanes}, 0, lanes)
        helped: Lanes = 0
        for member in range(1, self.setup.rosters[self.actor.side].supporters + 1):
            dice = self.actor.aboard(member).dice
            self.moment = replace(ships_own, member=member, dice=dice, helped=helped)
            lanes, helps = self._support(lanes)
            helped = total(helped, when(helps, bit_of(member)))
        self.moment = replace(ships_own, helped=helped)
        return lanes

    def _after(
        self, steps: Sequence[Step], causes: Mapping[str, Mask], margin: Lanes, lanes: Mask
    ) -> Mask:
        gone = follow(steps, self.pair(), causes, margin, self._watch)
        self.battle.judge(lanes)
        return but(both(lanes, self.battle.progress.going), gone)

    def _support(self, lanes: Mask) -> tuple[Mask, Mask]:
        """One character's. Returns where the turn goes on, and where they help."""
        at, sequence, own = self.facing(), self.setup.sequence, self.counts[0]
        if not some(asked := both(lanes, at.me.sheet[SUPPORTERS] >= self.moment.member)):
            return lanes, False
        taken = self.policies[0].choose(SUPPORT, at, at.supports(asked)).options
        actions = {sequence.supports[option].name: each for option, each in taken.items()}
        exchange = Exchange(at, self.policies, actions, False)
        self.keep(exchange, (0, 0))
        if own.on:
            count_support(own, exchange, asked, taken)
            counted.count_exchange(exchange, self.counts, next(self.clock))
        if self.recorder:
            self.record(self.recorder, exchange)
        if causes := {m.key: taken[m.key] for m in sequence.house.supports if m.key in taken}:
            margin = when(exchange.rolling, exchange.margin)
            lanes = self._after(sequence.following, causes, margin, lanes)
        return lanes, taken.get(HELP, False)

    def _watch(self, firing: Firing) -> None:
        if self.counts[0].on:
            count_firing(firing, self.counts, self.clock)
        if self.recorder:
            self.recorder.firing(firing)

    def _count(self, exchange: Exchange, acting: Lanes, held: tuple[Mask, Mask]) -> None:
        for counts, holds in zip(self.counts, held, strict=True):
            counts.add("hand_turns", when(holds, acting))
        for name, lanes in exchange.actions.items():
            by_all = self.together is not False and exchange.sequence.actions[name].whole_formation
            times = when(lanes, acting) if by_all else lanes
            self.counts[0].add(counted.counter_of(name), times, self.actor.places)
        counted.count_exchange(exchange, self.counts, next(self.clock))
