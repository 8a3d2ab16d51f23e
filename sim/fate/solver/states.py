"""The states of a duel: how many there are, and how they are numbered."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.core.arrays import Integers, Lanes, Mask, but, count, least, narrowest
from sim.fate.play.setup import Setup
from sim.fate.play.situation import Moment, Situation
from sim.fate.play.vessel import Alone, Vessel
from sim.fate.solver.coarse import likeliest
from sim.scenario.house_rules.definition import Track
from sim.scenario.matchup import Matchup
from sim.scenario.scene.referee import Referee

Values = NDArray[np.float64]
ROUNDS = frozenset({"round", "rounds_left"})


def reads_round(matchup: Matchup) -> bool:
    learned = any(side.strategy.learned for side in matchup.sides)
    return learned or bool(matchup.reads & ROUNDS)


def rounds_of(matchup: Matchup) -> int:
    """Those that are solved. Early rounds can be left out only where they all play alike."""
    every, most = matchup.rules.max_rounds, matchup.coarse.get("rounds")
    if most is None or reads_round(matchup):
        return every
    referee = Referee.of(matchup)
    return every if referee and referee.reads_round else min(every, most)


class Range(NamedTuple):
    close: bool
    closed: bool  # the value of `has_closed`


def ranges_of(setup: Setup) -> list[Range]:
    """Those that the duel can come to."""
    if setup.rules.stays_close:
        return [Range(True, True)]
    if setup.notes_closing:
        return [Range(False, False), Range(True, True), Range(False, True)]
    return [Range(close, setup.starts_close) for close in (False, True)]


def _reach(matchup: Matchup, track: Track, side: int) -> range:
    """All that a track can come to, going by which way the rules move it."""
    (start, most), spans = matchup.track_of(track, side), [(0, 0)]
    if track.carries and matchup.carries_in and not side:
        return range(most + 1)
    for move in matchup.house.moves:
        for entry in move.then:
            spans += [entry.me.span(track.name)] * matchup.covers(move.ship, side)
            spans += [entry.enemy.span(track.name)] * matchup.covers(move.ship, 1 - side)
    lows, highs = zip(*spans, strict=True)
    return range(0 if min(lows) < 0 else start, (most if max(highs) > 0 else start) + 1)


@dataclass(frozen=True)
class Axes:
    """One ship's share of a state.

    Its condition is its hull and its tracks, and its purse is its invokes and fate points.
    """

    setup: Setup
    side: int
    hulls: Integers  # those that it tells apart
    nearest: Integers  # for any hull, the place among those of the one that stands for it
    banks: int
    fates: int
    tracks: Mapping[str, range]

    @classmethod
    def of(cls, setup: Setup, side: int) -> "Axes":
        ship, limits = setup.rosters[side].ships[0], setup.matchup.coarse
        span = setup.hulls.span(ship)
        hulls, nearest = likeliest(setup.hulls.shape(ship), limits.get("hulls", len(span)))
        return cls(
            setup,
            side,
            hulls + span.start,
            np.pad(nearest, (span.start, 0)).astype(narrowest(len(hulls))),
            setup.rules.max_invokes + 1,
            min(ship.fate_points, limits.get("fate_points", ship.fate_points)) + 1,
            {each.name: _reach(setup.matchup, each, side) for each in setup.matchup.house.tracks},
        )

    @property
    def conditions(self) -> int:
        return len(self.hulls) * math.prod(map(len, self.tracks.values()))

    @property
    def purses(self) -> int:
        return self.banks * self.fates

    @property
    def most_spent(self) -> int:
        return self.banks - 1 + min(self.fates - 1, self.setup.rules.fate_points_per_roll)

    def vessel(
        self, condition: Integers, purse: Integers, upper_hand: Mask, closed: Mask = False
    ) -> Vessel:
        setup, hull, tracks = self.setup, condition, dict[str, Lanes]()
        for name, reach in reversed(list(self.tracks.items())):
            hull, digit = np.divmod(hull, len(reach))
            tracks[name] = (
                (digit + reach.start).astype(setup.track_width) if reach[1:] else reach.start
            )
        bank, fate = (each.astype(setup.width) for each in np.divmod(purse, self.fates))
        hull = self.hulls[hull].astype(setup.hulls.dtype)
        sheet = setup.rosters[self.side].sheet(0)
        return Vessel(
            setup,
            sheet,
            Alone(closed=closed),
            hull,
            bank,
            fate if self.fates > 1 else 0,
            upper_hand,
            tracks,
        )

    def condition(self, vessel: Vessel) -> Lanes:
        found: Lanes = self.nearest.take(vessel.hull, mode="clip")
        for name, reach in self.tracks.items():
            if reach[1:]:
                found = np.asarray(found, np.int32) * len(reach) + vessel.tracks[name] - reach.start
        return found

    def purse(self, vessel: Vessel) -> Lanes:
        return np.asarray(vessel.bank, np.int16) * self.fates + least(vessel.fate, self.fates - 1)


class States:
    """States as one side sees them: [range, holder, my condition, its, my purse, its].

    The holder of the upper hand is 0 for nobody, 1 for me and 2 for the enemy.
    """

    def __init__(self, setup: Setup, side: int) -> None:
        self.setup, self.side = setup, side
        self.mine, self.theirs = mine, theirs = Axes.of(setup, side), Axes.of(setup, 1 - side)
        self.ranges = ranges_of(setup)
        self.shape = (
            len(self.ranges),
            3,
            mine.conditions,
            theirs.conditions,
            mine.purses,
            theirs.purses,
        )
        self.size = math.prod(self.shape)

    def range_number(self, close: Mask, closed: Mask) -> Lanes:
        if self.setup.notes_closing:
            return count(close) + 2 * count(but(closed, close))
        return 0 if self.setup.rules.stays_close else count(close)

    def digits(self, me: Vessel, enemy: Vessel, close: Mask) -> tuple[Lanes, ...]:
        mine, theirs = self.mine, self.theirs
        holder = count(me.upper_hand) + 2 * count(enemy.upper_hand)
        return (
            self.range_number(close, me.station.closed),
            holder,
            mine.condition(me),
            theirs.condition(enemy),
            mine.purse(me),
            theirs.purse(enemy),
        )

    def everywhere(self, round_: int) -> Situation:
        """Every state at once, each part of it along its own axis."""
        range_, holder, *grid = np.ix_(*(np.arange(size, dtype=np.intp) for size in self.shape))
        close, closed = (np.array(each, bool)[range_] for each in zip(*self.ranges, strict=True))
        me, enemy = (
            axes.vessel(grid[who], grid[2 + who], holder == who + 1, closed)
            for who, axes in enumerate((self.mine, self.theirs))
        )
        return Situation(me, enemy, close, Moment(round_))

    @property
    def start(self) -> int:
        me, enemy = (
            Vessel.at_start(self.setup, self.setup.rosters[axes.side].sheet(0), Alone())
            for axes in (self.mine, self.theirs)
        )
        digits = self.digits(me, enemy, self.setup.starts_close)
        return int(np.ravel_multi_index([int(each) for each in digits], self.shape))


def turned(values: Values) -> Values:
    """An array over states, as the other side sees them."""
    return np.ascontiguousarray(values[:, [0, 2, 1]].transpose(0, 1, 3, 2, 5, 4))
