"""Fleet battles: joining battle, and whose kind of turn is played."""

from collections.abc import Iterator

import numpy as np

from sim.battle.battle import Battle
from sim.battle.order import Order
from sim.battle.sides import Actor
from sim.core.arrays import Integers, Lanes, integers
from sim.core.counters import Column, Counters
from sim.core.dice import SET_UP, Dice
from sim.core.policy import Policies
from sim.scenario.matchup import Matchup
from sim.system import Event
from sim.tempo.play import counters as counted
from sim.tempo.play.engine import DRAW, TempoEngine
from sim.tempo.play.fleet.meeting import Abreast
from sim.tempo.play.fleet.order import Entrant, FleetBattle, Next
from sim.tempo.play.fleet.replay import FleetRecorder
from sim.tempo.play.fleet.squadron import Squadron
from sim.tempo.play.fleet.turn import Seat, ShipsTurn, characters_turn
from sim.tempo.play.situation import Situation
from sim.tempo.play.step import join_battle


class FleetEngine(TempoEngine[Squadron]):
    kind = FleetBattle
    drop_cost = 1.0  # only the lanes that are going are played, so the others cost less

    def __init__(self, matchup: Matchup, wide: bool, events: list[Event] | None) -> None:
        super().__init__(matchup, wide)
        self.counters = [counted.by_ship(matchup, side, self.bound) for side in (0, 1)]
        self.recorder = None if events is None else FleetRecorder(matchup, events)

    def line_up(self, dice: Dice) -> tuple[tuple[Squadron, Squadron], Order, Lanes]:
        a, b = self.rosters
        sides = Squadron.at_start(a, b.size, len(dice)), Squadron.at_start(b, a.size, len(dice))
        return sides, [], 0

    def _entrants(self, state: FleetBattle, dice: Dice, side: int) -> Iterator[Entrant]:
        roster, rows = self.rosters[side], np.arange(len(dice), dtype=np.intp)
        for number, ship in enumerate(roster.ships):
            meeting = Abreast(state, side, rows, number, lambda: 0)
            others = (m for m in range(len(ship.characters)) if m != ship.captain)
            for member in (ship.captain, *others):
                hero = None if member is None else meeting.me.hero(member)
                is_character = member != ship.captain
                actor = hero.sheet.dice if hero and is_character else number
                own = dice.of_actor(actor).turn(SET_UP, side)
                pool, successes = join_battle(Situation(meeting, side, hero), own)
                if self.recorder:
                    self.recorder.joins(side, number, hero, pool, successes)
                start = integers(successes + self.rules.base_initiative, len(dice), roster.width)
                row = int(hero.row) if hero and is_character else number
                yield Entrant(side, is_character, row, start, own.word(DRAW))

    def begin(self, battle: Battle[Squadron, Lanes], dice: Dice) -> None:
        assert isinstance(battle, FleetBattle)
        battle.join(
            [e for side in (0, 1) for e in self._entrants(battle, dice, side)], self.a_leads(dice)
        )
        if self.recorder:
            self.recorder.begin(battle)

    def turn(
        self, battle: Battle[Squadron, Lanes], actor: Actor, policies: Policies, counters: Counters
    ) -> None:
        assert isinstance(battle, FleetBattle)
        assert isinstance(actor, Next)
        side = actor.side
        seat = Seat(battle, side, policies[side], actor.battle_dice, counters, self.recorder)
        if actor.is_character:
            characters_turn(seat, actor.rows, actor.index)
        else:
            ShipsTurn(seat, actor.rows, actor.index).play_all()

    def count_start(self, state: Battle[Squadron, Lanes], counters: Counters) -> None:
        for side, (counts, own) in enumerate(zip(counters.sides, state.sides, strict=True)):
            counted.count_opening(counts, own.ships.columns, state.turns[0] != bool(side))

    def measure(self, outcome: Integers, counters: Counters) -> tuple[Integers, dict[str, Column]]:
        return counted.concluded(outcome, counters, self.matchup)
