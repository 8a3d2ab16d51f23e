"""One ship against one. Python loops over turns; numpy over the battles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    Rows,
    both,
    but,
    either,
    flags,
    folded,
    negate,
    part,
    some,
    total,
    when,
)
from sim.core.counters import Column, Counters
from sim.core.dice import Dice
from sim.core.driver import BattleProgress, State
from sim.core.policy import Policies, agrees
from sim.fate.play import counters as counted
from sim.fate.play.effects import Duellists, Firing, follow
from sim.fate.play.exchange import Exchange
from sim.fate.play.house_counters import count_choice, count_firing
from sim.fate.play.replay import Recorder
from sim.fate.play.setup import Setup, ships_of
from sim.fate.play.situation import Moment, Rolling, Situation
from sim.fate.play.status import of_ship
from sim.fate.play.vessel import Alone, Vessel
from sim.fate.rules.questions import ACTION, OPPOSE
from sim.fate.rules.sequence import Step
from sim.scenario.house_rules.definition import TURN
from sim.scenario.matchup import Matchup
from sim.scenario.scene.definition import SideStatus
from sim.scenario.scene.referee import RULING, Referee


@dataclass
class DuelState(State):
    progress: BattleProgress
    ships: list[Vessel]
    close: Mask
    a_first: Mask
    departed: list[Lanes]  # how each ship left, if it has
    referee: Referee | None = None

    def take(self, rows: Rows) -> "DuelState":
        def cut(ship: Vessel) -> Vessel:
            who = part(ship.station.who, rows)
            return Vessel(
                ship.setup,
                ship.sheet.roster.sheet(who),
                Alone(who, part(ship.station.closed, rows)),
                part(ship.hull, rows),
                part(ship.bank, rows),
                part(ship.fate, rows),
                part(ship.upper_hand, rows),
                {name: part(each, rows) for name, each in ship.tracks.items()},
            )

        going = self.progress.take(rows)
        return DuelState(
            going,
            [cut(ship) for ship in self.ships],
            part(self.close, rows),
            folded(part(self.a_first, rows)),
            [0 if going.going.all() else part(each, rows) for each in self.departed],
            self.referee and self.referee.take(rows),
        )

    @property
    def statuses(self) -> list[SideStatus]:
        return [
            of_ship(ship, counted.is_beaten(left), counted.has_fled(left))
            for ship, left in zip(self.ships, self.departed, strict=True)
        ]

    @property
    def beaten(self) -> tuple[Mask, Mask]:
        if self.referee:
            return self.referee.beaten(self.statuses)
        return counted.is_beaten(self.departed[0]), counted.is_beaten(self.departed[1])

    @property
    def order(self) -> Sequence[Mask]:
        return [self.a_first]


def firsts(matchup: Matchup) -> tuple[int, ...]:
    """The sides that can act first, each as likely."""
    a, b = (ships_of(matchup, side)[0].pilot for side in (0, 1))
    by_pilot = (0, 1) if a == b else (int(b > a),)
    return {"pilot": by_pilot, "random": (0, 1), "a": (0,), "b": (1,)}[matchup.rules.first]


class Duel:
    """With several matchups in its setup, each takes an equal stretch of the lanes."""

    drop_cost = 2.0
    series = counted.SERIES

    def __init__(self, setup: Setup, recorder: Recorder | None = None) -> None:
        self.setup, self.recorder, self.max_rounds = setup, recorder, setup.rules.max_rounds
        a, b = (counted.declared(setup, side, (1, 1), fleet=False) for side in (0, 1))
        self.counters = (a, b)

    def start(self, dice: Dice) -> DuelState:
        setup, size, ships = self.setup, len(dice), []
        for roster, leading in zip(setup.rosters, setup.leading, strict=True):
            who = leading.repeat(size // len(leading)) if roster.entries[1:] else 0
            ships.append(Vessel.at_start(setup, roster.sheet(who), Alone(who, setup.starts_close)))
        if setup.rules.first == "pilot":
            a, b = (ship.sheet["pilot"] for ship in ships)
            tied = some(a == b) and setup.tie_break(dice, 0, 0) >= setup.tie_break(dice, 1, 0)
            a_first = folded(either(a > b, both(a == b, tied)))
        else:
            a_first = folded(setup.side_a_leads(dice))
        if self.recorder:
            self.recorder.begin([(0, 0), (1, 0)][:: 1 if a_first else -1])
        return DuelState(
            BattleProgress.at_start(size),
            ships,
            setup.starts_close,
            a_first,
            [0, 0],
            Referee.of(setup.matchup),
        )

    def step(self, state: DuelState, policies: Policies, dice: Dice, counters: Counters) -> None:
        progress = state.progress
        for name, ship in zip(self.series, state.ships, strict=True):
            counters.note(name, progress.round, ship.upper_hand, progress.going)
        if state.referee:
            state.referee.open_round(progress, state.statuses)
        for first, lanes in enumerate((state.a_first, negate(state.a_first))):
            for side in (first, 1 - first):
                if some(asked := both(progress.going, lanes)):
                    moment = Moment(
                        progress.round,
                        side,
                        first,
                        progress.battle,
                        dice.turn(progress.round, side),
                    )
                    self.turn(state, moment, asked, policies, counters)

    def turn(
        self, state: DuelState, moment: Moment, asked: Mask, policies: Policies, counters: Counters
    ) -> None:
        side, other = moment.actor, 1 - moment.actor
        own, theirs = policies[side], policies[other]
        sequence = self.setup.sequence
        clock = counted.clock_of(self.setup, 2 * moment.round + (side != moment.first))
        if sequence.opening:
            gone = self._follow(sequence.opening, state, moment, {TURN: asked}, 0, counters, clock)
            self._judge(state, asked, gone)
            if not some(asked := both(asked, state.progress.going)):
                return
        at = Situation(state.ships[side], state.ships[other], state.close, moment)
        chosen = own.choose(ACTION, at, at.options(asked))
        actions = chosen.options
        allowed = either(
            *(
                but(lanes, agrees(theirs, OPPOSE, at.turned(Rolling({name: True})), lanes))
                for name, lanes in actions.items()
                if sequence.actions[name].may_be_allowed
            )
        )
        exchange = Exchange(at, (own, theirs), actions, allowed)
        actor, defender = exchange.actor, exchange.defender
        actor.take_upper_hand_from(defender)
        defender.take_upper_hand_from(actor)
        award = exchange.finish()

        state.ships[side], state.ships[other] = actor.ship, defender.ship
        state.close = but(either(state.close, award.closes), award.opens)
        if self.setup.notes_closing and award.closes is not False:
            state.ships = [
                replace(
                    ship, station=Alone(ship.station.who, either(ship.station.closed, state.close))
                )
                for ship in state.ships
            ]
        left = counted.departure(actor.sunk, award.concedes, award.flees)
        state.departed[side] = total(state.departed[side], left)
        state.departed[other] = total(
            state.departed[other], counted.departure(defender.sunk, exchange.yields, False)
        )
        over = either(actor.sunk, defender.sunk, award.concedes, award.flees, exchange.yields)
        if counters.on:
            counts = (counters.sides[side], counters.sides[other])
            for each, ship in zip(counts, (at.me, at.enemy), strict=True):
                each.add("hand_turns", both(ship.upper_hand, asked))
            for name, lanes in actions.items():
                counts[0].add(counted.counter_of(name), lanes)
            counted.count_exchange(exchange, counts[0].add, counts[1].add)
            counted.count_gains(exchange, counts, clock)
            if sequence.house:
                count_choice(counts[0], at, asked, chosen)
        if self.recorder:
            self.recorder.turn(exchange)
        if sequence.following:
            causes = {name: but(lanes, over) for name, lanes in actions.items()}
            margin = when(exchange.rolling, exchange.margin)
            gone = self._follow(sequence.following, state, moment, causes, margin, counters, clock)
            over = either(over, gone)
        self._judge(state, asked, over)

    @staticmethod
    def _judge(state: DuelState, asked: Mask, over: Mask) -> None:
        progress = state.progress
        if state.referee:
            over = either(over, state.referee.judge(progress.round, state.statuses, asked))
        progress.going = flags(but(progress.going, over), len(progress.going))

    def _follow(
        self,
        steps: Sequence[Step],
        state: DuelState,
        moment: Moment,
        causes: Mapping[str, Mask],
        margin: Lanes,
        counters: Counters,
        clock: Iterator[int],
    ) -> Mask:
        """Returns where a ship has left."""
        sides = (moment.actor, 1 - moment.actor)
        pair = Duellists(
            Situation(state.ships[sides[0]], state.ships[sides[1]], state.close, moment)
        )

        def watch(firing: Firing) -> None:
            if counters.on:
                count_firing(firing, [counters.sides[each] for each in sides], clock)
            if self.recorder:
                self.recorder.firing(firing)

        gone = follow(steps, pair, causes, margin, watch)
        for side, ship, left in zip(sides, (pair.at.me, pair.at.enemy), pair.left, strict=True):
            state.ships[side], state.departed[side] = ship, total(state.departed[side], left)
        return gone

    def count_start(self, state: DuelState, counters: Counters) -> None:
        ships, fresh = state.ships, state.progress.round == 0
        excess = [ship.sheet["start_invokes"] - ship.bank if fresh else 0 for ship in ships]
        banks, holds = [ship.bank for ship in ships], [ship.upper_hand for ship in ships]
        counted.count_opening(counters, state.a_first, banks, excess, holds)

    def count_end(self, state: DuelState, counters: Counters) -> None:
        for counts, ship, departed in zip(counters.sides, state.ships, state.departed, strict=True):
            counts.set("hull", ship.hull)
            counts.set("left", ship.bank)
            counts.set("departed", departed)
        if state.referee:
            counters.sides[0].set(RULING, state.referee.ending(state.statuses))

    def measure(self, outcome: Integers, counters: Counters) -> tuple[Integers, dict[str, Column]]:
        sides = [counted.ship_columns(counts, self.setup) for counts in counters.sides]
        return counted.concluded(outcome, sides, counters, self.setup)
