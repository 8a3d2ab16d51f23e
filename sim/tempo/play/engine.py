"""Battles of the tempo system: their bounds, and joining battle."""

import numpy as np

from sim.battle.engine import BattleEngine
from sim.battle.order import Order, order_of_two, outranks
from sim.battle.sides import Actor
from sim.core.arrays import WIDEST, Integers, Lanes, Mask, narrowest
from sim.core.counters import Column, Counters
from sim.core.dice import SET_UP, Dice
from sim.core.driver import SIDES
from sim.core.policy import Policies
from sim.scenario.matchup import Matchup
from sim.scenario.scene.definition import SideStatus
from sim.system import Event
from sim.tempo.play import counters as counted
from sim.tempo.play.replay import Recorder
from sim.tempo.play.situation import Situation
from sim.tempo.play.state import TempoBattle, Vessel
from sim.tempo.play.step import roll
from sim.tempo.play.turn import TempoTurn
from sim.tempo.reporting.metrics import SERIES
from sim.tempo.rules.charms import Charm, charms_in
from sim.tempo.rules.questions import NEVER
from sim.tempo.rules.ships import Ship
from sim.tempo.rules.switches import Rules

_COIN = 1
_UNBOUNDED = 1 << 62


def rules_of(matchup: Matchup) -> Rules:
    assert isinstance(matchup.rules, Rules)
    return matchup.rules


def ships_of(matchup: Matchup) -> list[Ship]:
    return [ship for side in matchup.sides for ship in side.ships if isinstance(ship, Ship)]


def charms_of(matchup: Matchup, side: int) -> dict[str, Charm]:
    """Those that a side has, by option."""
    return {each.option: each for each in charms_in(matchup) if matchup.covers(each.ship, side)}


def largest(matchup: Matchup) -> int:
    """A bound on every number in a battle. Charms and free effects get the widest type."""
    rules = rules_of(matchup)
    if matchup.charms or min(rules.cost__prevent, rules.cost__remove) == 0:
        return _UNBOUNDED
    carried = int(most["bilge"].max()) if (most := matchup.carries_in) else 0
    bound = NEVER + rules.max_rounds
    extra = sum(abs(each.add) for each in matchup.modifiers)
    for ship in ships_of(matchup):
        pool = (
            max(ship.officer_pool, ship.sail, ship.war, ship.gunnery)
            + max(*ship.accuracy, 0)
            + extra
        )
        shot = 2 * (ship.damage + ship.overwhelming + rules.aim_dice + 2 * pool + extra)
        crew = ship.crew_attack + ship.crew_damage + 2 * (ship.crew_size + ship.crew_might) + extra
        turn = (
            (ship.officers + 2) * max(shot, rules.ram_bilge, 2 * pool * rules.patch_levels)
            + 130
            + extra
        )
        turn = max(turn, 2 * crew + 4 * pool + rules.melee_minimum)
        bound = max(
            bound,
            ship.health + turn,
            2 * max(ship.start_bilge, carried, ship.start_tempo or 0, rules.start_tempo)
            + turn * rules.max_rounds,
        )
    return min(bound, _UNBOUNDED)


def status_at_start(matchup: Matchup, side: int) -> SideStatus:
    ship = ships_of(matchup)[0 if side == 0 else -1]
    found = {"ships": 1, "used": ship.start_damage, "whole": ship.health}
    return lambda name: found.get(name, 0)


class TempoEngine(BattleEngine[Vessel, Lanes]):
    series = tuple(f"{key}.{name}" for key in SIDES for name in SERIES)

    def __init__(self, matchup: Matchup, wide: bool, events: list[Event] | None) -> None:
        super().__init__(matchup)
        self.rules, self.ships, bound = rules_of(matchup), ships_of(matchup), largest(matchup)
        self.width = WIDEST if wide else narrowest(bound)
        self.charms = [charms_of(matchup, side) for side in (0, 1)]
        self.counters = [
            counted.declared(ship, self.rules, charms_in(matchup), bound) for ship in self.ships
        ]
        self.recorder = None if events is None else Recorder(matchup, events)

    def line_up(self, dice: Dice) -> tuple[tuple[Vessel, Vessel], Order, Lanes]:
        size = len(dice)
        a, b = (
            Vessel.at_start(ship, self.rules, self.matchup.modifiers_of(side), size, self.width)
            for side, ship in enumerate(self.ships)
        )
        return (a, b), order_of_two(True), np.full(size, self.rules.start_range, np.int8)

    def begin(self, battle: TempoBattle, dice: Dice) -> None:
        """Joining battle settles the order only now, as the bilge that a ship carries counts."""
        battle.turns = order_of_two(self._a_first(battle, dice))
        if self.recorder:
            self.recorder.begin(battle, 0 if battle.turns[0] else 1)

    def _a_first(self, state: TempoBattle, dice: Dice) -> Mask:
        if self.rules.first in SIDES:
            return self.rules.first == "a"
        coin: Mask = dice.turn(SET_UP, 0).below(_COIN, 2) == 0
        if self.rules.first == "random":
            return coin
        rolls = []
        for side, key in enumerate(SIDES):
            at = Situation(state, side)
            pool, successes = roll(
                at,
                dice.turn(SET_UP, side),
                0,
                at.stat("join_battle") - at.me.penalty,
                {"join_battle": True},
            )
            rolls.append(successes)
            if self.recorder:
                self.recorder.roll(f"join battle ({key})", pool, successes)
        return outranks(rolls[0], rolls[1], coin)

    def turn(
        self, battle: TempoBattle, actor: Actor, policies: Policies, counters: Counters
    ) -> None:
        side = actor.side
        turn = TempoTurn(
            battle, side, policies[side], self.charms[side], actor.dice, counters, self.recorder
        )
        turn.play(actor.lanes)

    def count_start(self, state: TempoBattle, counters: Counters) -> None:
        for counts, ship, first in zip(counters.sides, state.sides, state.turns, strict=True):
            counts.set("first", first)
            counts.set("tempo_start", ship.tempo)
            counts.set("bilge_start", ship.bilge)

    def measure(self, outcome: Integers, counters: Counters) -> tuple[Integers, dict[str, Column]]:
        return counted.concluded(outcome, counters, self.ships, self.rules, charms_in(self.matchup))
