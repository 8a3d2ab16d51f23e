"""Fleet battles: the order of acting, a round, and each ship's results."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from sim.core.arrays import (
    Flags,
    Integers,
    Mask,
    Rows,
    added,
    both,
    but,
    count,
    either,
    flags,
    folded,
    is_zero,
    negate,
    part,
    some,
    when,
)
from sim.core.counters import Column, Counters
from sim.core.dice import Dice
from sim.core.driver import SIDES, BattleProgress, State
from sim.core.places import Bits, has
from sim.core.policy import Policies
from sim.fate.play import counters as counted
from sim.fate.play.effects import Firing, follow
from sim.fate.play.fleet import choices
from sim.fate.play.fleet.pair import FleetPair
from sim.fate.play.fleet.replay import FleetRecorder
from sim.fate.play.fleet.squadron import Squadron
from sim.fate.play.fleet.turn import FleetTurn
from sim.fate.play.house_counters import count_firing
from sim.fate.play.setup import Setup
from sim.fate.play.situation import Moment
from sim.fate.play.status import of_squadron
from sim.fate.rules.actions import ATTACKS
from sim.scenario.house_rules.definition import TURN
from sim.scenario.scene.definition import SideStatus
from sim.scenario.scene.referee import RULING, Referee


@dataclass
class FleetState(State):
    progress: BattleProgress
    squadrons: tuple[Squadron, Squadron]
    a_acts: list[Mask]  # for each turn of a round: is it side a's next ship's, or side b's?
    referee: Referee | None = None

    def take(self, rows: Rows) -> "FleetState":
        a, b = (each.take(rows) for each in self.squadrons)
        return FleetState(
            self.progress.take(rows),
            (a, b),
            [folded(part(each, rows)) for each in self.a_acts],
            self.referee and self.referee.take(rows),
        )

    @property
    def statuses(self) -> list[SideStatus]:
        return [of_squadron(*pair) for pair in (self.squadrons, self.squadrons[::-1])]

    @property
    def beaten(self) -> tuple[Mask, Mask]:
        if self.referee:
            return self.referee.beaten(self.statuses)
        a, b = self.squadrons
        return counted.is_beaten(a.departed), counted.is_beaten(b.departed)

    @property
    def order(self) -> Sequence[Mask]:
        return self.a_acts


def _order_of_acting(setup: Setup, dice: Dice) -> tuple[list[Integers], Flags]:
    """Each side's ships by [place, battle]; and by [turn, battle], whether it is side a's turn."""
    size, lanes = len(dice), np.arange(len(dice), dtype=np.intp)
    a_leads = None if setup.rules.first == "pilot" else setup.side_a_leads(dice)
    ships = [
        (side, ship.pilot, setup.tie_break(dice, side, who))
        for side, roster in enumerate(setup.rosters)
        for who, ship in enumerate(roster.ships)
    ]
    # Comparing every pair is quicker than sorting, as most pairs compare alike in all battles.
    places, foes_before = np.zeros((2, len(ships), size), np.int8)
    for (i, (side, pilot, draw)), (j, (its_side, its_pilot, its_draw)) in combinations(
        enumerate(ships), 2
    ):
        ahead: Mask = draw >= its_draw if pilot == its_pilot else pilot > its_pilot
        if side != its_side and a_leads is not None:
            ahead = a_leads
        before = places if side == its_side else foes_before
        before[j] += count(ahead)
        before[i] += count(negate(ahead))
    whos = [np.zeros((len(roster.ships), size), np.int8) for roster in setup.rosters]
    is_a = np.zeros((len(ships), size), bool)
    for index, (side, _, _) in enumerate(ships):
        whos[side][places[index], lanes] = index - side * len(whos[0])
        if not side:
            is_a[places[index] + foes_before[index], lanes] = True
    return whos, is_a


class Fleet:
    drop_cost = 0.4
    series = counted.SERIES

    def __init__(self, setup: Setup, recorder: FleetRecorder | None = None) -> None:
        self.setup, self.recorder, self.max_rounds = setup, recorder, setup.rules.max_rounds
        self.sizes = [len(roster.ships) for roster in setup.rosters]
        a, b = (counted.declared(setup, side, self.sizes, fleet=True) for side in (0, 1))
        self.counters = (a, b)

    def start(self, dice: Dice) -> FleetState:
        setup, size = self.setup, len(dice)
        whos, is_a = _order_of_acting(setup, dice)
        a, b = (
            Squadron.at_start(setup, roster, who, foes)
            for roster, who, foes in zip(setup.rosters, whos, self.sizes[::-1], strict=True)
        )
        a_acts = [folded(each) for each in is_a]
        if self.recorder:
            self.recorder.line_up((a, b), a_acts)
        return FleetState(BattleProgress.at_start(size), (a, b), a_acts, Referee.of(setup.matchup))

    def step(self, state: FleetState, policies: Policies, dice: Dice, counters: Counters) -> None:
        progress, squadrons = state.progress, state.squadrons
        moments = [
            Moment(progress.round, side, 0, progress.battle, dice.turn(progress.round, side))
            for side in (0, 1)
        ]
        for name, own in zip(self.series, squadrons, strict=True):
            counters.note(name, progress.round, own.holders != 0, progress.going)
        if state.referee:
            state.referee.open_round(progress, state.statuses)
        for side, own in enumerate(squadrons):
            own.acted = 0
            split = choices.split(
                policies[side], own, squadrons[1 - side], progress.going, moments[side]
            )
            if split and self.recorder:
                self.recorder.split(own, progress.round)
        upcoming: list[Bits] = [each.present.dtype.type(1) for each in squadrons]
        for slot, a_acts in enumerate(state.a_acts):
            for side, acts in enumerate((a_acts, negate(a_acts))):
                if is_zero(bit := when(acts, upcoming[side])):
                    continue
                upcoming[side] = upcoming[side] + bit
                own, foes = squadrons[side], squadrons[1 - side]
                asked = both(progress.going, has(own.present & ~own.acted, bit))
                spent = bool(self.setup.sequence.opening) and both(
                    progress.going, has(own.present & own.acted, bit)
                )
                if some(asked) or some(spent):
                    sides = (policies[side], policies[1 - side])
                    turn = FleetTurn(own, foes, bit, asked, spent, sides, moments[side], dice)
                    self._play(
                        turn, state, spent, progress.round * sum(self.sizes) + slot, counters
                    )

    def _play(
        self, turn: FleetTurn, state: FleetState, spent: Mask, number: int, counters: Counters
    ) -> None:
        clock = counted.clock_of(self.setup, number)
        sequence, progress, asked = self.setup.sequence, state.progress, turn.asked
        counts = counters.sides[turn.moment.actor], counters.sides[1 - turn.moment.actor]
        before = [each.present for each in state.squadrons]

        def judge(lanes: Mask) -> None:
            for squadron, present in zip(state.squadrons, before, strict=True):
                if squadron.present is not present:
                    progress.going = progress.going & (squadron.present != 0)
            if state.referee:
                over = state.referee.judge(progress.round, state.statuses, lanes)
                progress.going = flags(but(progress.going, over), len(progress.going))

        def watch(pair: FleetPair, firing: Firing) -> None:
            if counters.on:
                count_firing(firing, counts, clock, pair.places)
            if self.recorder:
                self.recorder.firing(firing)

        counts[0].add("passes", turn.passed_to != 0, turn.places)
        if self.recorder:
            self.recorder.passed(turn)
        if sequence.opening:
            pair, lanes = turn.pair(), either(asked, spent)
            gone = follow(sequence.opening, pair, {TURN: lanes}, 0, partial(watch, pair))
            judge(lanes)
            if not some(asked := but(both(asked, progress.going), gone)):
                return
        turn.act(asked, counts[0])
        if counters.on:
            turn.count(*counts)
            counted.count_gains(turn.exchange, counts, clock)
        if self.recorder:
            self.recorder.fleet_turn(turn)
        for pair, causes in turn.causes() if sequence.following else ():
            margin = when(turn.exchange.rolling, turn.exchange.margin)
            follow(sequence.following, pair, causes, margin, partial(watch, pair))
        judge(asked)

    def count_start(self, state: FleetState, counters: Counters) -> None:
        cap, fresh = self.setup.rules.max_invokes, state.progress.round == 0
        counted.count_opening(
            counters,
            state.a_acts[0],
            [added(*each.bank) for each in state.squadrons],
            [
                fresh * sum(max(s.start_invokes - cap, 0) for s in r.ships)
                for r in self.setup.rosters
            ],
            [each.holders != 0 for each in state.squadrons],
        )
        for counts, squadron in zip(counters.sides, state.squadrons, strict=True):
            counts.set("who", squadron.who)

    def count_end(self, state: FleetState, counters: Counters) -> None:
        for counts, squadron in zip(counters.sides, state.squadrons, strict=True):
            counts.set("hull", squadron.hull)
            counts.set("left", squadron.bank)
            counts.set("departed", squadron.departed)
        if state.referee:
            counters.sides[0].set(RULING, state.referee.ending(state.statuses))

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
