"""The one loop that plays rounds, ends battles and drops the finished ones, for every engine."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, Protocol, Self, TypeAlias, TypeVar

import numpy as np

from sim.core.arrays import (
    Flags,
    Integers,
    Lanes,
    Mask,
    Rows,
    count,
    integers,
    narrowest,
    part,
    some,
    total,
)
from sim.core.counters import Column, Counters, Declared, Series, UndeclaredCounter
from sim.core.dice import Dice
from sim.core.policy import Policies
from sim.core.progress import Report, ignore, share_of

SideKey: TypeAlias = Literal["a", "b"]
SIDES: tuple[SideKey, SideKey] = ("a", "b")
OUTCOMES = ("a", "b", "both_lost", "stalemate")
A_WINS, B_WINS, BOTH_LOST, STALEMATE = range(4)

# What one side keeps from a battle for the next: columns by [ship as listed, lane].
Carried: TypeAlias = dict[str, Integers]

PYTHON_LANES = 10_000  # a round costs as much in Python as this many lanes do in numpy
_KEPT_AT_MOST = 0.8  # of the lanes, at a drop: this bounds the depth of drops, and so the memory


@dataclass
class BattleProgress:
    """How far some battles have come."""

    battle: Integers  # which battle each lane is, by its lane at the start
    going: Flags
    round: int = 0  # the one being played, or else the last that was

    @classmethod
    def at_start(cls, size: int) -> Self:
        return cls(np.arange(size, dtype=np.int32), np.ones(size, bool))

    def take(self, rows: Rows) -> "BattleProgress":
        return BattleProgress(part(self.battle, rows), part(self.going, rows), self.round)


class State(ABC):
    """All that the rest of some battles depends on, but for the dice and the policies."""

    progress: BattleProgress

    @abstractmethod
    def take(self, rows: Rows) -> Self:
        """A copy of some of the battles."""

    @property
    @abstractmethod
    def beaten(self) -> tuple[Mask, Mask]:
        """Where each side has lost. A battle that ends with neither beaten is a stalemate."""

    @property
    @abstractmethod
    def order(self) -> Sequence[Mask]:
        """The order of acting: for each turn of a round that can vary, where it is side a's."""

    @abstractmethod
    def lasting(self) -> list[Carried]:
        """What each side would carry into another battle."""


S = TypeVar("S", bound=State)


class Engine(Protocol[S]):
    """A rule system, set up for one matchup."""

    @property
    def max_rounds(self) -> int: ...

    @property
    def drop_cost(self) -> float:
        """Of carrying a battle through a drop, in rounds of play."""

    @property
    def counters(self) -> Sequence[Declared]:
        """Each side's."""

    @property
    def series(self) -> Sequence[str]: ...

    def start(self, dice: Dice, carried: Sequence[Carried | None] = ()) -> S:
        """Each side starts from its sheets, or from what another battle left of it."""

    def step(self, state: S, policies: Policies, dice: Dice, counters: Counters) -> None:
        """Play the round `state.course.round`, and clear `going` where a battle ends."""

    def count_start(self, state: S, counters: Counters) -> None:
        """Count what the battles have as play begins."""

    def count_end(self, state: S, counters: Counters) -> None:
        """Set the counters that say how things stand. Later calls overwrite earlier ones."""

    def measure(self, outcome: Integers, counters: Counters) -> tuple[Integers, dict[str, Column]]:
        """How each battle ended, and every column that the system's metrics read."""


AnyEngine: TypeAlias = Engine[Any]  # only the engine itself looks inside its state


@dataclass
class Battles:
    """Finished battles, an entry for each. Without counters there are only the first three."""

    outcome: Integers
    rounds: Integers
    order: Sequence[Mask] = ()  # of acting
    ending: Integers | None = None
    columns: dict[str, Column] = field(default_factory=dict)  # a scalar holds for every battle
    series: list[Series] = field(default_factory=list)  # for each run
    left: list[Carried] = field(default_factory=list)  # of each side, if that was asked for

    def column(self, name: str) -> Column:
        if name not in self.columns:
            raise UndeclaredCounter(f"the engine measures no column {name!r}")
        return self.columns[name]


def counters_for(
    engine: Engine[S], state: S, *, runs: int = 1, on: bool = True, wide: bool = False
) -> Counters:
    size = len(state.progress.going)
    return Counters(engine.counters, engine.series, size, runs=runs, on=on, wide=wide)


def advance(
    engine: Engine[S], state: S, policies: Policies, dice: Dice, counters: Counters
) -> None:
    """Play one more round."""
    state.progress.round += 1
    engine.step(state, policies, dice, counters)


def finish(
    engine: Engine[S],
    state: S,
    policies: Policies,
    dice: Dice,
    counters: Counters,
    report: Report = ignore,
    carry: bool = False,
) -> Battles:
    """Play battles to their ends, from the start or from any later state, which this uses up.

    With `carry`, it also keeps what is left of each side, for another battle to start from.
    """
    size, order = len(state.progress.going), state.order
    if counters.on:
        engine.count_start(state, counters)
    if cohorts := _cohorts(order):
        outcome, rounds = np.zeros(size, np.int8), np.zeros(size, narrowest(engine.max_rounds))
        played = Battles(outcome, rounds, left=state.lasting() if carry else [])
        done = 0
        for rows in cohorts:
            own = share_of(report, done / size, len(rows) / size)
            _Driver(engine, policies, counters, own, carry).play_on(played, state, dice, rows)
            done += len(rows)
    else:
        played = _Driver(engine, policies, counters, report, carry).play(state, dice)
    played.order = order
    if counters.on:
        played.ending, played.columns = engine.measure(played.outcome, counters)
        played.series = counters.series(played.rounds)
    return played


def _cohorts(order: Sequence[Mask]) -> list[Rows]:
    """Battles that share an order of acting are quicker to play apart, unless there are many orders."""
    varying = [each for each in order if isinstance(each, np.ndarray)]
    if len(varying) < 2:
        return [np.flatnonzero(lanes) for each in varying for lanes in (each, ~each) if some(lanes)]
    codes = total(*(each.astype(np.int64) << turn for turn, each in enumerate(varying)))
    distinct = np.unique(codes)
    few = len(distinct) <= max(2, len(varying[0]) // PYTHON_LANES)
    return [np.flatnonzero(codes == each) for each in distinct] if few else []


class _Driver(Generic[S]):
    def __init__(
        self, engine: Engine[S], policies: Policies, counters: Counters, report: Report, carry: bool
    ) -> None:
        self.engine, self.policies, self.counters, self.carry = engine, policies, counters, carry
        self.forecast = _Forecast(report)

    def play(self, state: S, dice: Dice) -> Battles:
        engine, progress, size = self.engine, state.progress, len(state.progress.going)
        rounds = np.full(size, progress.round, narrowest(engine.max_rounds))
        left, wasted = int(np.count_nonzero(progress.going)), 0
        while left and (to_come := engine.max_rounds - progress.round):
            # Drop once the lanes played for nothing have cost as much as dropping them does.
            wasted += size - left
            cost = engine.drop_cost * left + PYTHON_LANES / 4
            if left <= _KEPT_AT_MOST * size and min(wasted, (size - left) * to_come) > cost:
                break
            rounds += progress.going.view(np.int8)
            advance(engine, state, self.policies, dice, self.counters)
            left = int(np.count_nonzero(progress.going))
            self.forecast.played(size, left, to_come - 1)
        if self.counters.on:
            engine.count_end(state, self.counters)
        played = Battles(outcome_of(state), rounds, left=state.lasting() if self.carry else [])
        if left and progress.round < engine.max_rounds:
            self.play_on(played, state, dice, np.flatnonzero(progress.going))
        return played

    def play_on(self, played: Battles, state: S, dice: Dice, rows: Rows) -> None:
        with self.counters.within(rows):
            rest = self.play(state.take(rows), dice.take(rows))
        played.outcome[rows], played.rounds[rows] = rest.outcome, rest.rounds
        for columns, later in zip(played.left, rest.left, strict=True):
            for name, column in columns.items():
                column[:, rows] = later[name]


def outcome_code(a_beaten: Mask, b_beaten: Mask) -> Lanes:
    a, b = count(a_beaten), count(b_beaten)
    return (
        STALEMATE
        + a * (B_WINS - STALEMATE)
        + b * (A_WINS - STALEMATE)
        + a * b * (BOTH_LOST + STALEMATE - A_WINS - B_WINS)
    )


def outcome_of(state: State) -> Integers:
    return integers(outcome_code(*state.beaten), len(state.progress.going), np.dtype(np.int8))


class _Forecast:
    """Reports the share of the work that is done, if battles go on ending as they have lately."""

    def __init__(self, report: Report) -> None:
        self.report, self.done = report, 0.0
        self.left: list[int] = []

    def played(self, lanes: int, left: int, to_come: int) -> None:
        if self.report is ignore:
            return
        self.left.append(left)
        lately, rest = min(len(self.left) // 2, 10), 0.0
        if left and to_come:
            fading = math.log(self.left[-1 - lately] / left) / lately if lately else 0.0
            fading = max(fading, 1e-9)
            rest = left * -math.expm1(-fading * to_come) / fading / _KEPT_AT_MOST
            rest += PYTHON_LANES * min(to_come, math.log(2 * left) / fading)
        work = lanes + PYTHON_LANES
        self.done += (1 - self.done) * work / (work + rest)
        self.report(self.done)
