"""The one function that plays and tallies, whether here, in a worker process or across a cluster."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Self, TypeAlias

import numpy as np

from sim.core.dice import Dice
from sim.core.driver import PYTHON_LANES, Battles
from sim.core.network import Network
from sim.core.progress import Report, ignore, share_of
from sim.run import sailing
from sim.run.play import outcomes_led_by
from sim.run.play import play as play_battles
from sim.run.tally import Tally, joint, paired, tallies_of
from sim.scenario.matchup import Matchup
from sim.system import Resources

FIRST_MOVES = "first_moves"
_UNCOUNTED = 0.7  # of the cost with counters


@dataclass(frozen=True)
class Run:
    """Battles `start` to `stop` of some variants. All but the first are also paired with the first."""

    matchups: tuple[Matchup, ...]
    seed: int
    start: int
    stop: int
    counted: bool = True  # without counters, a tally has only outcomes and lengths
    first_moves: int = 0  # battles below this number are also played with each side acting first
    legs: int = 0  # with these, the matchups are the legs of one voyage after another

    @property
    def battles(self) -> int:
        return self.stop - self.start

    @property
    def reordered(self) -> int:
        """How many of its own battles are among the first moves."""
        return max(min(self.first_moves, self.stop) - self.start, 0)

    @property
    def span(self) -> tuple[int, int, int, bool, int, int]:
        return self.seed, self.start, self.stop, self.counted, self.reordered, self.legs

    @cached_property
    def packed(self) -> bytes:
        """The form that is sent to workers, and that the cache is keyed by."""
        head = b" ".join(b"%d" % each for each in self.span)
        return b"\n".join([head, *(each.packed for each in self.matchups)])

    @classmethod
    def unpacked(cls, packed: bytes, networks: Mapping[str, Network]) -> Self:
        head, *matchups = packed.split(b"\n")
        seed, start, stop, counted, reordered, legs = map(int, head.split())
        read = (
            (lambda each: Matchup.from_dict(json.loads(each), networks)) if networks else _matchup
        )
        span = seed, start, stop, bool(counted), start + reordered, legs
        return cls(tuple(map(read, matchups)), *span)


Bundle: TypeAlias = Sequence[Run]  # one run, or several small ones of one kind and span
Played: TypeAlias = list[list[Tally]]  # for each run, a tally for each of its matchups


@lru_cache(maxsize=16)
def _matchup(packed: bytes) -> Matchup:
    return Matchup.from_dict(json.loads(packed))


@cache
def _keep_freed_memory() -> None:
    """glibc returns large blocks to the system, and faults them in again, until it has freed one."""
    np.empty(31 << 20, np.uint8)


def effort(bundle: Bundle) -> tuple[float, float]:
    """A guess at the work on one matchup of each run, in lanes: for its battles, and its first moves."""
    run = bundle[0]
    lanes = len(bundle) * run.battles * (1 if run.counted else _UNCOUNTED)
    again = len(bundle) * run.reordered * _UNCOUNTED
    return lanes + PYTHON_LANES, again + PYTHON_LANES if again else 0


def cost(bundle: Bundle) -> float:
    """A guess at all the work on a bundle, to weigh it against others."""
    ships = sum(len(side.ships) for each in bundle[0].matchups for side in each.sides)
    return ships * sum(effort(bundle))


def play(bundle: Bundle, report: Report = ignore, resources: Resources | None = None) -> Played:
    _keep_freed_memory()
    first, runs, members, baseline = bundle[0], len(bundle), [], None
    if first.legs:
        starts = range(0, len(first.matchups), first.legs)
        voyages = [first.matchups[at : at + first.legs] for at in starts]
        return [sailing.tallies_of(voyages, *first.span[:3], resources or Resources(), report)]
    share = effort(bundle)[0] / sum(effort(bundle))
    for member, matchup in enumerate(first.matchups):
        matchups = [run.matchups[member] for run in bundle]
        own = share_of(report, member / len(first.matchups), 1 / len(first.matchups))
        battles = play_battles(
            matchups,
            first.seed,
            first.start,
            first.stop,
            counted=first.counted,
            resources=resources,
            report=share_of(own, 0, share),
        )
        tallies = tallies_of(
            battles, runs, matchup.metrics, len(matchup.endings), matchup.scene is not None
        )
        battles.columns.clear()
        if baseline:
            tallies = [a | b for a, b in zip(tallies, paired(baseline, battles, runs), strict=True)]
        if first.reordered and _plays_both_orders(matchup):
            moves = _first_moves(first, matchups, battles, share_of(own, share, 1 - share))
            tallies = [a | {FIRST_MOVES: b} for a, b in zip(tallies, moves, strict=True)]
        baseline = baseline or battles
        members.append(tallies)
    return [list(each) for each in zip(*members, strict=True)]


def _plays_both_orders(matchup: Matchup) -> bool:
    """Solved play might need a second solution for the other order."""
    solving = matchup.system.solving
    return not (solving and matchup.has_optimal) or solving.solver(1).knows_both_orders(matchup)


def _first_moves(
    run: Run, matchups: Sequence[Matchup], played: Battles, report: Report
) -> list[list[int]]:
    """For each matchup, the joint outcomes with b first and with a first."""
    dice = Dice.of(run.seed, run.start, run.start + run.reordered, len(matchups))
    for_b = float(np.mean(played.order[0]))  # about the share of the work, as the rest had b first
    b, a = (
        outcomes_led_by(side, matchups, dice, played, share_of(report, start, share))
        for side, start, share in (("b", 0, for_b), ("a", for_b, 1 - for_b))
    )
    return joint(b, a, len(matchups))
