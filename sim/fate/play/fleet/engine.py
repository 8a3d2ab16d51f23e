"""Fleet battles: lining up, splitting, and each ship's results."""

import numpy as np

from sim.battle.battle import Battle
from sim.battle.engine import BattleEngine
from sim.battle.order import Entrant, Order, order_of_many
from sim.battle.sides import Actor
from sim.core.arrays import Integers, added, but, some
from sim.core.counters import Column, Counters
from sim.core.dice import Dice
from sim.core.driver import SIDES
from sim.core.places import has
from sim.core.policy import Policies, Policy
from sim.fate.play import counters as counted
from sim.fate.play.fleet import choices
from sim.fate.play.fleet.replay import FleetRecorder
from sim.fate.play.fleet.squadron import Squadron
from sim.fate.play.fleet.turn import FleetTurn
from sim.fate.play.setup import Setup
from sim.fate.play.situation import Moment
from sim.fate.rules.actions import ATTACKS


class Fleet(BattleEngine[Squadron, bool]):
    series = counted.SERIES

    def __init__(self, setup: Setup, recorder: FleetRecorder | None = None) -> None:
        super().__init__(setup.matchup)
        self.setup, self.recorder = setup, recorder
        self.sizes = [len(roster.ships) for roster in setup.rosters]
        self.counters = [counted.declared(setup, side, self.sizes, fleet=True) for side in (0, 1)]

    def line_up(self, dice: Dice) -> tuple[tuple[Squadron, Squadron], Order, bool]:
        setup = self.setup
        entrants = [
            [Entrant(s.pilot, setup.tie_break(dice, side, who)) for who, s in enumerate(r.ships)]
            for side, r in enumerate(setup.rosters)
        ]
        a_leads = None if setup.rules.first == "pilot" else setup.side_a_leads(dice)
        whos, order = order_of_many(entrants, a_leads)
        a, b = (
            Squadron.at_start(setup, roster, who, foes)
            for roster, who, foes in zip(setup.rosters, whos, self.sizes[::-1], strict=True)
        )
        return (a, b), order, setup.starts_close

    def begin(self, battle: Battle[Squadron, bool], dice: Dice) -> None:
        choices.settle_upper_hand(*battle.sides)
        if self.recorder:
            self.recorder.line_up(battle)

    def before_turns(
        self, battle: Battle[Squadron, bool], side: int, policy: Policy, dice: Dice
    ) -> None:
        progress, own, foes = battle.progress, battle.sides[side], battle.sides[1 - side]
        moment = Moment(progress.round, side, 0, progress.battle, dice.turn(progress.round, side))
        if choices.split(policy, own, foes, progress.going, moment) and self.recorder:
            self.recorder.split(own, progress.round)

    def turn(
        self, battle: Battle[Squadron, bool], actor: Actor, policies: Policies, counters: Counters
    ) -> None:
        asked = but(actor.lanes, has(battle.sides[actor.side].acted, actor.place))
        if self.setup.has_prelude[actor.side] or some(asked):
            FleetTurn(self.setup, battle, actor, policies, counters, self.recorder).play(asked)

    def count_start(self, state: Battle[Squadron, bool], counters: Counters) -> None:
        cap, fresh = self.setup.rules.max_invokes, state.progress.round == 0
        counted.count_opening(
            counters,
            state.turns[0],
            [added(*each.bank) for each in state.sides],
            [
                fresh * sum(max(s.start_invokes - cap, 0) for s in r.ships)
                for r in self.setup.rosters
            ],
            [each.holders != 0 for each in state.sides],
        )
        for counts, squadron in zip(counters.sides, state.sides, strict=True):
            counts.set("who", squadron.who)

    def measure(self, outcome: Integers, counters: Counters) -> tuple[Integers, dict[str, Column]]:
        sides, of_ships = [], {}
        for key, counts, roster in zip(SIDES, counters.sides, self.setup.rosters, strict=True):
            own = counted.ship_columns(counts, self.setup)
            # Counts were kept by place. A ship's number, unlike its place, is the same in all battles.
            who, lanes = np.asarray(own.pop("who")), np.arange(len(outcome), dtype=np.intp)
            cells = np.empty(who.shape, np.intp)
            for place, row in enumerate(who):
                cells[row, lanes] = lanes + place * len(lanes)
            for name, own_attack in (("dealt", "dealt"), ("taken", "suffered")):
                own[name] = added(own[name], *(own[f"{each}_{own_attack}"] for each in ATTACKS))
            own["survives"] = ~np.asarray(own["sunk"])
            for name, column in list(own.items()):
                by_place = isinstance(column, np.ndarray) and column.ndim == 2
                if by_place or counts.declared[name].places:
                    ships = np.take(column, cells, mode="wrap") if by_place else [0] * len(who)
                    own[name] = added(*ships)
                    for entry, each in zip(roster.entries, ships, strict=True):
                        of_ships[f"{key}.{entry.listed + 1}.{name}"] = each
            lost = counted.ships_lost(own)
            sides.append(own | {f"lost_{n}": lost == n for n in range(len(who) + 1)})
        ending, columns = counted.concluded(outcome, sides, counters, self.setup)
        return ending, columns | of_ships
