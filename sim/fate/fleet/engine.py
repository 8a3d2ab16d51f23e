"""Fleet battles: the order of acting, a round, and each ship's results."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.core.arrays import (
    Integers,
    Mask,
    Rows,
    added,
    both,
    count,
    folded,
    is_zero,
    negate,
    part,
    some,
    total,
    when,
)
from sim.core.counters import Column, Counters
from sim.core.dice import Dice
from sim.core.driver import PYTHON_LANES, SIDES, Course, State
from sim.core.places import Bits, has
from sim.core.policy import Policies
from sim.fate import counters as counted
from sim.fate.fleet import choices
from sim.fate.fleet.replay import FleetRecorder
from sim.fate.fleet.squadron import Squadron
from sim.fate.fleet.turn import FleetTurn
from sim.fate.setup import Setup
from sim.fate.situation import Moment


@dataclass
class FleetState(State):
    course: Course
    squadrons: tuple[Squadron, Squadron]
    a_acts: list[Mask]  # for each turn of a round: is it side a's next ship's, or side b's?

    def take(self, rows: Rows) -> "FleetState":
        a, b = (each.take(rows) for each in self.squadrons)
        return FleetState(
            self.course.take(rows), (a, b), [folded(part(each, rows)) for each in self.a_acts]
        )

    @property
    def beaten(self) -> tuple[Mask, Mask]:
        a, b = self.squadrons
        return counted.is_beaten(a.departed), counted.is_beaten(b.departed)

    def cohorts(self) -> Sequence[Rows]:
        """Where the sides' turns interleave in many ways, both sides are played at each turn."""
        varying = [each for each in self.a_acts if isinstance(each, np.ndarray)]
        if not varying:
            return ()
        orders = total(*(each.astype(np.int64) << n for n, each in enumerate(varying)))
        distinct = np.unique(orders)
        if len(distinct) > max(2, len(varying[0]) // PYTHON_LANES):
            return ()
        return [np.flatnonzero(orders == each) for each in distinct]


class Fleet:
    drop_cost = 0.4
    series = counted.SERIES

    def __init__(self, setup: Setup, recorder: FleetRecorder | None = None) -> None:
        self.setup, self.recorder, self.max_rounds = setup, recorder, setup.rules.max_rounds
        self.sizes = [len(roster.ships) for roster in setup.rosters]
        a, b = (counted.declared(setup, side, self.sizes, fleet=True) for side in (0, 1))
        self.counters = (a, b)

    def start(self, dice: Dice) -> FleetState:
        setup, size, first_b = self.setup, len(dice), self.sizes[0]
        lead = np.zeros(size, np.int64)
        if setup.rules.first != "pilot":
            lead += 2 * count(setup.side_a_leads(dice)) - 1
        ranks = [
            ((lead * (1 - 2 * side) * 64 + ship.pilot) << 32) + setup.tie_break(dice, side, who)
            for side, roster in enumerate(setup.rosters)
            for who, ship in enumerate(roster.ships)
        ]
        order = np.argsort(-np.stack(ranks, axis=1), axis=1, kind="stable").astype(np.int8)
        is_a = order < first_b
        whos = (order[is_a].reshape(size, -1), order[~is_a].reshape(size, -1) - first_b)
        width = setup.holding(1 << max(self.sizes))
        a, b = (
            Squadron.at_start(setup, roster, np.ascontiguousarray(who.T), foes, width)
            for roster, who, foes in zip(setup.rosters, whos, self.sizes[::-1], strict=True)
        )
        a_acts = [folded(each) for each in np.ascontiguousarray(is_a.T)]
        if self.recorder:
            self.recorder.line_up((a, b), a_acts)
        return FleetState(Course.at_start(size), (a, b), a_acts)

    def step(self, state: FleetState, policies: Policies, dice: Dice, counters: Counters) -> None:
        course, squadrons = state.course, state.squadrons
        moments = [
            Moment(course.round, side, 0, course.battle, dice.turn(course.round, side))
            for side in (0, 1)
        ]
        for side, (name, own) in enumerate(zip(self.series, squadrons, strict=True)):
            counters.note(name, course.round, own.holders != 0, course.going)
            own.acted = 0
            split = choices.split(
                policies[side], own, squadrons[1 - side], course.going, moments[side]
            )
            if split and self.recorder:
                self.recorder.split(own, course.round)
        upcoming: list[Bits] = [squadrons[0].present.dtype.type(1)] * 2
        for slot, a_acts in enumerate(state.a_acts):
            for side, acts in enumerate((a_acts, negate(a_acts))):
                if is_zero(bit := when(acts, upcoming[side])):
                    continue
                upcoming[side] = upcoming[side] + bit
                own, foes = squadrons[side], squadrons[1 - side]
                if not some(asked := both(course.going, has(own.present & ~own.acted, bit))):
                    continue
                before = own.present, foes.present
                turn = FleetTurn(
                    own, foes, bit, asked, (policies[side], policies[1 - side]), moments[side], dice
                )
                for squadron, present in zip((own, foes), before, strict=True):
                    if squadron.present is not present:
                        course.going = course.going & (squadron.present != 0)
                if counters.on:
                    counts = counters.sides[side], counters.sides[1 - side]
                    turn.count(*counts)
                    counted.count_gains(turn.exchange, counts, slot, len(state.a_acts))
                if self.recorder:
                    self.recorder.fleet_turn(turn)

    def count_start(self, state: FleetState, counters: Counters) -> None:
        cap, fresh = self.setup.rules.max_invokes, state.course.round == 0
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

    def measure(self, outcome: Integers, counters: Counters) -> tuple[Integers, dict[str, Column]]:
        sides, of_ships = [], {}
        for key, counts, roster in zip(SIDES, counters.sides, self.setup.rosters, strict=True):
            own = counted.ship_columns(counts, self.setup)
            # Counts were kept by place. A ship's number, unlike its place, is the same in all battles.
            who, lanes = np.asarray(own.pop("who")), np.arange(len(outcome), dtype=np.intp)
            cells = np.empty(who.shape, np.intp)
            for place, row in enumerate(who):
                cells[row, lanes] = lanes + place * len(lanes)
            own["survives"] = ~np.asarray(own["sunk"])
            for name, column in list(own.items()):
                by_place = isinstance(column, np.ndarray) and column.ndim == 2
                if by_place or counts.declared[name].places:
                    ships = np.take(column, cells, mode="wrap") if by_place else [0] * len(who)
                    own[name] = added(*ships)
                    for entry, each in zip(roster.entries, ships, strict=True):
                        of_ships[f"{key}.{entry.listed + 1}.{name}"] = each
            sides.append(own | {f"lost_{n}": own["sunk"] == n for n in range(len(who) + 1)})
        ending, columns = counted.concluded(outcome, sides, counters, self.sizes)
        return ending, columns | of_ships
