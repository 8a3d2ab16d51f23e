"""One ship against one, with no listed characters. Every lane is played, and masked."""

from collections.abc import Mapping
from copy import copy
from typing import Self, TypeAlias

import numpy as np

from sim.battle.battle import Battle
from sim.battle.order import Order, order_of_two, outranks
from sim.battle.sides import Actor, SideState
from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    Rows,
    anywhere,
    both,
    count,
    either,
    least,
    most,
    part,
    pick,
    when,
)
from sim.core.counters import Column, Counters, Counts
from sim.core.dice import SET_UP, Dice
from sim.core.driver import SIDES, Carried
from sim.core.policy import Policies, Value
from sim.scenario.matchup import Matchup
from sim.scenario.voyage.parts import OUT
from sim.system import Event
from sim.tempo.play import counters as counted
from sim.tempo.play.engine import TempoEngine
from sim.tempo.play.replay import DuelRecorder
from sim.tempo.play.sheets import Roster, Sheet
from sim.tempo.play.situation import Situation
from sim.tempo.play.step import join_battle
from sim.tempo.play.turn import TempoTurn
from sim.tempo.play.vessel import ASSESSED, ENGAGEMENT, FARTHEST, LASTING, Meeting, Vessel
from sim.tempo.reporting.metrics import SERIES


class LoneShip(Vessel, SideState):
    def __init__(self, roster: Roster, size: int) -> None:
        self.roster, self.rules, self.index = roster, roster.rules, 0
        self.ship = Sheet(roster.figures, 0)
        start = roster.at_start(0) | dict.fromkeys(ASSESSED, 0) | dict.fromkeys(ENGAGEMENT, False)
        for name, each in start.items():
            setattr(self, name, roster.width.type(each) if type(each) is int else each)
        for name in SERIES:
            setattr(self, name, np.full(size, start[name], roster.width))

    def take(self, rows: Rows) -> Self:
        found = copy(self)
        vars(found).update({name: part(each, rows) for name, each in vars(self).items()})
        return found

    @property
    def gone(self) -> Mask:
        return either(self.out, self.fled)

    @property
    def beaten(self) -> Mask:
        return self.out

    def status(self, name: str) -> Lanes:
        whole = self.number(self.ship.health)
        if name == "used":
            return pick(self.out, whole, whole - self.health)
        if name.startswith("merchants") and not self.ship.merchant:
            return 0
        if name.endswith(("out", "fled")):
            return count(getattr(self, name.rpartition("_")[2]))
        return whole if name == "whole" else 1

    @property
    def by_round(self) -> Mapping[str, Column]:
        return {name: getattr(self, name) for name in SERIES}

    def count_end(self, counts: Counts) -> None:
        counted.count_standing(counts, vars(self), self.routed)

    def lasting(self) -> Mapping[str, Column]:
        return {OUT: self.out, **{name: getattr(self, name) for name in LASTING}}

    def carry(self, carried: Carried) -> None:
        for name in LASTING:
            setattr(self, name, carried[name][0].astype(self.roster.width))
        self.routed = anywhere((carried[OUT][0] != 0) & (self.health > 0))


DuelBattle: TypeAlias = Battle[LoneShip, Lanes]  # its range is a band, from 0 for close


class Alone(Meeting):
    orders_add_up = True

    def __init__(self, state: DuelBattle) -> None:
        self.state, self.sides, self.round = state, state.sides, state.progress.round

    @property
    def battle(self) -> Integers:
        return self.state.progress.battle

    @property
    def range(self) -> Lanes:
        return self.state.range

    @property
    def _engaged(self) -> Mask:
        a, b = self.sides
        return either(a.rammer, a.boarder, b.rammer, b.boarder)

    def fact(self, side: int, name: str) -> Value:
        match name:
            case "nearest" | "distance":
                return self.range
            case "engagements":
                return count(self._engaged)
            case "acts_first":
                return self.state.turns[side]
            case "allies" | "characters_attack" | "characters_health":
                return 0
        found: Value = getattr(self.sides[side], name.removeprefix("fleet_"))
        return found

    def held(self, side: int) -> Mask:
        me = self.sides[side]
        return self._engaged if me.rules.engaged_holds == "both" else either(me.rammer, me.boarder)

    def move(self, side: int, lanes: Mask, bands: int) -> None:
        self.state.range = least(most(self.range + when(lanes, bands), 0), FARTHEST)
        if bands < 0:
            a, b = self.sides
            a.has_closed = b.has_closed = anywhere(either(a.has_closed, self.range == 0))
        if self.sides[side].rules.engaged_holds == "attacker":
            self.part(lanes)

    def judge(self, lanes: Mask) -> Mask:
        self.state.judge(lanes)
        return both(lanes, self.state.progress.going)


class DuelEngine(TempoEngine[LoneShip]):
    def __init__(self, matchup: Matchup, wide: bool, events: list[Event] | None) -> None:
        super().__init__(matchup, wide)
        self.counters = [counted.declared(matchup, side, self.bound) for side in (0, 1)]
        self.recorder = None if events is None else DuelRecorder(matchup, events)

    def line_up(self, dice: Dice) -> tuple[tuple[LoneShip, LoneShip], Order, Lanes]:
        a, b = (LoneShip(each, len(dice)) for each in self.rosters)
        return (a, b), order_of_two(True), np.full(len(dice), self.rules.start_range, np.int8)

    def begin(self, battle: DuelBattle, dice: Dice) -> None:
        """Joining battle settles the order only now, as the bilge that a ship carries counts."""
        meeting = Alone(battle)
        if (a_first := self.a_leads(dice)) is None:
            rolls = []
            for side, key in enumerate(SIDES):
                pool, successes = join_battle(Situation(meeting, side), dice.turn(SET_UP, side))
                rolls.append(successes)
                if self.recorder:
                    self.recorder.roll(f"join battle ({key})", pool, successes)
            a_first = outranks(rolls[0], rolls[1], self.coin(dice))
        battle.turns = order_of_two(a_first)
        if self.recorder:
            self.recorder.begin(meeting, 0 if battle.turns[0] else 1)

    def turn(
        self, battle: DuelBattle, actor: Actor, policies: Policies, counters: Counters
    ) -> None:
        side, meeting = actor.side, Alone(battle)
        turn = TempoTurn(meeting, side, policies[side], actor.dice, counters.sides, self.recorder)
        turn.play(actor.lanes)
        if self.recorder:
            self.recorder.end_of_turn(meeting)

    def count_start(self, state: DuelBattle, counters: Counters) -> None:
        for counts, ship, first in zip(counters.sides, state.sides, state.turns, strict=True):
            counted.count_opening(counts, vars(ship), first)

    def measure(self, outcome: Integers, counters: Counters) -> tuple[Integers, dict[str, Column]]:
        return counted.concluded(outcome, counters, self.matchup)
