"""One ship against one. It plays the same turn as a fleet, on a state that is quicker to keep."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from sim.battle.battle import Battle
from sim.battle.engine import BattleEngine
from sim.battle.order import Order, order_of_two, outranks
from sim.battle.sides import Actor, SideState
from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    Rows,
    both,
    but,
    count,
    either,
    folded,
    negate,
    part,
    some,
    total,
    when,
)
from sim.core.counters import Column, Counters, Counts
from sim.core.dice import Dice
from sim.core.driver import Carried
from sim.core.policy import Policies, agrees
from sim.fate.play import counters as counted
from sim.fate.play import status
from sim.fate.play.effects import Change, Pair
from sim.fate.play.exchange import Exchange
from sim.fate.play.replay import Recorder
from sim.fate.play.setup import Setup, ships_of
from sim.fate.play.situation import Rolling, Situation
from sim.fate.play.turn import Turn
from sim.fate.play.vessel import Alone, Vessel
from sim.fate.rules.questions import OPPOSE
from sim.scenario.matchup import Matchup
from sim.scenario.scene.definition import COUNTS
from sim.scenario.voyage.parts import OUT


@dataclass
class LoneShip(SideState):
    ship: Vessel
    departed: Lanes = 0  # how it left, if it has

    def take(self, rows: Rows) -> "LoneShip":
        ship, who = self.ship, part(self.ship.station.who, rows)
        taken = Vessel(
            ship.setup,
            ship.sheet.roster.sheet(who),
            Alone(who, part(ship.station.closed, rows)),
            part(ship.hull, rows),
            part(ship.bank, rows),
            part(ship.fate, rows),
            part(ship.upper_hand, rows),
            {name: part(each, rows) for name, each in ship.tracks.items()},
        )
        return LoneShip(taken, folded(part(self.departed, rows)))

    @property
    def gone(self) -> Mask:
        found: Mask = self.departed != 0
        return found

    @property
    def beaten(self) -> Mask:
        return counted.is_beaten(self.departed)

    def status(self, name: str) -> Lanes:
        ship = self.ship
        if name == "whole":
            return ship.sheet[name]
        if name == "used":
            return status.used(ship.setup, ship.sheet, ship.hull, self.beaten)
        if name not in COUNTS:
            return when(negate(self.beaten), ship.tracks.get(name, 0))
        lanes: Mask = True
        if name.endswith(("out", "fled")):
            lanes = self.beaten if name.endswith("out") else counted.has_fled(self.departed)
        return count(both(lanes, ship.merchant) if name.startswith("merchants") else lanes)

    @property
    def by_round(self) -> Mapping[str, Column]:
        return {"upper_hand": self.ship.upper_hand}

    def count_end(self, counts: Counts) -> None:
        counts.set("hull", self.ship.hull)
        counts.set("left", self.ship.bank)
        counts.set("departed", self.departed)

    def lasting(self) -> Mapping[str, Column]:
        return status.lasting(self.ship, self.beaten)

    def carry(self, carried: Carried) -> None:
        ship = self.ship
        hull, fate, tracks = status.carried_on(ship.setup, ship.sheet.roster.side, carried)
        own = {**ship.tracks, **{name: each[0] for name, each in tracks.items()}}
        self.ship = replace(ship, hull=hull[0], fate=fate[0], tracks=own, _facts={})
        self.departed = counted.departure(carried[OUT][0] != 0, False, False)


class DuelTurn(Turn):
    """It is its own `Pair`, as a duel has no other ships."""

    battle: Battle[LoneShip, Mask]

    @property
    def sides(self) -> tuple[LoneShip, LoneShip]:
        return self.battle.sides[self.actor.side], self.battle.sides[1 - self.actor.side]

    def facing(self) -> Situation:
        own, foe = self.sides
        return Situation(own.ship, foe.ship, self.battle.range, self.moment)

    def pair(self) -> Pair:
        return self

    @property
    def over(self) -> Mask:
        return either(*(side.gone for side in self.sides))

    def settle(self, change: Change) -> None:
        change.part.take_upper_hand_from(change.other)
        own, other = self.sides[change.who], self.sides[1 - change.who]
        own.ship, other.ship = change.part.ship, change.other.ship
        own.departed = total(own.departed, change.departure)

    def holds(self, at: Situation) -> tuple[Mask, Mask]:
        return at.me.upper_hand, at.enemy.upper_hand

    def roll(self, at: Situation, asked: Mask, actions: dict[str, Mask]) -> Exchange:
        theirs, table = self.policies[1], self.setup.sequence.actions
        allowed = (
            but(lanes, agrees(theirs, OPPOSE, at.turned(Rolling({name: True})), lanes))
            for name, lanes in actions.items()
            if table[name].may_be_allowed
        )
        return Exchange(at, self.policies, actions, either(*allowed))

    def keep(self, exchange: Exchange, departures: tuple[Lanes, Lanes]) -> None:
        parts = actor, defender = exchange.actor, exchange.defender
        actor.take_upper_hand_from(defender)
        defender.take_upper_hand_from(actor)
        award = exchange.finish()
        close = self.battle.range = but(either(self.battle.range, award.closes), award.opens)
        for side, each, departure in zip(self.sides, parts, departures, strict=True):
            side.ship, side.departed = each.ship, total(side.departed, departure)
            if self.setup.notes_closing and award.closes is not False:
                station = Alone(each.ship.station.who, either(each.ship.station.closed, close))
                side.ship = replace(each.ship, station=station)

    def causes(self, actions: Mapping[str, Mask]) -> Iterator[tuple[Pair, dict[str, Mask]]]:
        over = self.over
        yield self, {name: but(lanes, over) for name, lanes in actions.items()}


def firsts(matchup: Matchup) -> tuple[int, ...]:
    """The sides that can act first, each as likely."""
    a, b = (ships_of(matchup, side)[0].pilot for side in (0, 1))
    by_pilot = (0, 1) if a == b else (int(b > a),)
    return {"pilot": by_pilot, "random": (0, 1), "a": (0,), "b": (1,)}[matchup.rules.first]


class Duel(BattleEngine[LoneShip, Mask]):
    """Its range is true where it is close. Several matchups each take an equal stretch of the lanes."""

    drop_cost = 2.0
    series = counted.SERIES

    def __init__(self, setup: Setup, recorder: Recorder | None = None) -> None:
        super().__init__(setup.matchup)
        self.setup, self.recorder = setup, recorder
        self.counters = [counted.declared(setup, side, (1, 1), fleet=False) for side in (0, 1)]

    def line_up(self, dice: Dice) -> tuple[tuple[LoneShip, LoneShip], Order, Mask]:
        setup, ships = self.setup, []
        for roster, leading in zip(setup.rosters, setup.leading, strict=True):
            who = leading.repeat(len(dice) // len(leading)) if roster.entries[1:] else 0
            ships.append(Vessel.at_start(setup, roster.sheet(who), Alone(who, setup.starts_close)))
        if setup.rules.first == "pilot":
            a, b = (ship.sheet["pilot"] for ship in ships)
            wins_ties = some(a == b) and setup.tie_break(dice, 0, 0) >= setup.tie_break(dice, 1, 0)
            a_first = outranks(a, b, wins_ties)
        else:
            a_first = setup.side_a_leads(dice)
        return (LoneShip(ships[0]), LoneShip(ships[1])), order_of_two(a_first), setup.starts_close

    def begin(self, battle: Battle[LoneShip, Mask], dice: Dice) -> None:
        if self.recorder:
            self.recorder.begin([(int(not is_a), 0) for is_a in battle.turns], battle.lasting())

    def turn(
        self, battle: Battle[LoneShip, Mask], actor: Actor, policies: Policies, counters: Counters
    ) -> None:
        DuelTurn(self.setup, battle, actor, policies, counters, self.recorder).play(actor.lanes)

    def count_start(self, state: Battle[LoneShip, Mask], counters: Counters) -> None:
        ships, fresh = [side.ship for side in state.sides], state.progress.round == 0
        excess = [ship.sheet["start_invokes"] - ship.bank if fresh else 0 for ship in ships]
        banks, holds = [ship.bank for ship in ships], [ship.upper_hand for ship in ships]
        counted.count_opening(counters, state.turns[0], banks, excess, holds)

    def measure(self, outcome: Integers, counters: Counters) -> tuple[Integers, dict[str, Column]]:
        sides = [counted.ship_columns(counts, self.setup) for counts in counters.sides]
        return counted.concluded(outcome, sides, counters, self.setup)
