"""One ship against one. Python loops over turns; numpy over the battles."""

from collections.abc import Sequence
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
)
from sim.core.counters import Column, Counters
from sim.core.dice import Dice
from sim.core.driver import Course, State
from sim.core.policy import Options, Policies, agrees
from sim.fate import counters as counted
from sim.fate.actions import ACTIONS
from sim.fate.exchange import Exchange
from sim.fate.fortunes import of_ship
from sim.fate.questions import ACTION, CHOICES, OPPOSE
from sim.fate.replay import Recorder
from sim.fate.setup import Setup, ships_of
from sim.fate.situation import Moment, Rolling, Situation
from sim.fate.vessel import Alone, Vessel
from sim.spec.matchup import Matchup
from sim.spec.referee import RULING, Referee
from sim.spec.scene import Fortunes


@dataclass
class DuelState(State):
    course: Course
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
            )

        going = self.course.take(rows)
        return DuelState(
            going,
            [cut(ship) for ship in self.ships],
            part(self.close, rows),
            folded(part(self.a_first, rows)),
            [0 if going.going.all() else part(each, rows) for each in self.departed],
            self.referee and self.referee.take(rows),
        )

    @property
    def fortunes(self) -> list[Fortunes]:
        return [
            of_ship(ship, counted.is_beaten(left), counted.has_fled(left))
            for ship, left in zip(self.ships, self.departed, strict=True)
        ]

    @property
    def beaten(self) -> tuple[Mask, Mask]:
        if self.referee:
            return self.referee.beaten(self.fortunes)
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
            Course.at_start(size),
            ships,
            setup.starts_close,
            a_first,
            [0, 0],
            Referee.of(setup.matchup),
        )

    def step(self, state: DuelState, policies: Policies, dice: Dice, counters: Counters) -> None:
        course = state.course
        for name, ship in zip(self.series, state.ships, strict=True):
            counters.note(name, course.round, ship.upper_hand, course.going)
        if state.referee:
            state.referee.open_round(course, state.fortunes)
        for first, lanes in enumerate((state.a_first, negate(state.a_first))):
            for side in (first, 1 - first):
                if some(asked := both(course.going, lanes)):
                    moment = Moment(
                        course.round, side, first, course.battle, dice.turn(course.round, side)
                    )
                    self.turn(state, moment, asked, policies, counters)

    def turn(
        self, state: DuelState, moment: Moment, asked: Mask, policies: Policies, counters: Counters
    ) -> None:
        side, other = moment.actor, 1 - moment.actor
        own, theirs = policies[side], policies[other]
        at = Situation(state.ships[side], state.ships[other], state.close, moment)
        actions = own.choose(ACTION, at, Options(asked, CHOICES, at.allows)).options
        allowed = either(
            *(
                but(lanes, agrees(theirs, OPPOSE, at.turned(Rolling({name: True})), lanes))
                for name, lanes in actions.items()
                if ACTIONS[name].may_be_allowed
            )
        )
        exchange = Exchange(at, (own, theirs), actions, allowed)
        actor, defender = exchange.actor, exchange.defender
        for gainer, loser in ((actor, defender), (defender, actor)):
            if gainer.gains is not False:
                gainer.steals = counters.on and both(gainer.gains, loser.ship.upper_hand)
                gainer.ship = gainer.ship.holding(either(gainer.ship.upper_hand, gainer.gains))
                loser.ship = loser.ship.holding(but(loser.ship.upper_hand, gainer.gains))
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
        if state.referee:
            over = either(over, state.referee.judge(moment.round, state.fortunes, asked))
        state.course.going = flags(but(state.course.going, over), len(state.course.going))
        if counters.on:
            counts = (counters.sides[side], counters.sides[other])
            for each, ship in zip(counts, (at.me, at.enemy), strict=True):
                each.add("hand_turns", both(ship.upper_hand, asked))
            for name, lanes in actions.items():
                counts[0].add(name, lanes)
            counted.count_exchange(exchange, counts[0].add, counts[1].add)
            counted.count_gains(exchange, counts, int(side != moment.first), 2)
        if self.recorder:
            self.recorder.turn(exchange)

    def count_start(self, state: DuelState, counters: Counters) -> None:
        ships, fresh = state.ships, state.course.round == 0
        excess = [ship.sheet["start_invokes"] - ship.bank if fresh else 0 for ship in ships]
        banks, holds = [ship.bank for ship in ships], [ship.upper_hand for ship in ships]
        counted.count_opening(counters, state.a_first, banks, excess, holds)

    def count_end(self, state: DuelState, counters: Counters) -> None:
        for counts, ship, departed in zip(counters.sides, state.ships, state.departed, strict=True):
            counts.set("hull", ship.hull)
            counts.set("left", ship.bank)
            counts.set("departed", departed)
        if state.referee:
            counters.sides[0].set(RULING, state.referee.ending(state.fortunes))

    def measure(self, outcome: Integers, counters: Counters) -> tuple[Integers, dict[str, Column]]:
        sides = [counted.ship_columns(counts, self.setup) for counts in counters.sides]
        return counted.concluded(outcome, sides, counters, (1, 1))
