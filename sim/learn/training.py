"""Training: rollouts and PPO updates in turn, for an amount of work that no clock decides."""

import math
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict, dataclass
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from sim.core.progress import Report
from sim.core.threads import one_thread
from sim.learn import start
from sim.learn.model import packed, unpacked
from sim.learn.ppo import Pace, Samples, ppo_update, samples_of
from sim.learn.rollout import Learner, roll_out
from sim.scenario.matchup import Matchup

# Work is counted in calls and lanes. One unit takes a core two seconds or so.
CALL, ROW = 2.5e-4, 2.5e-6
_FEWEST_ROWS, _MOST_ROWS = 30_000, 300_000  # in one rollout
_FIRST_SIZE = 256
_AT_ONCE = 24  # matchups of one kind
_UNDER_HOUSE_RULES = 0.85  # lambda, as the critic starts with no idea what a track is worth
_CHECKPOINT = 2.0  # of work

Draw: TypeAlias = Callable[[Generator], Sequence[Matchup]]  # matchups that can share an engine


@dataclass(frozen=True)
class Schedule:
    work: float
    rate: float = 3e-3
    first_entropy: float = 0.08
    last_entropy: float = 0.015
    led: float = 0.4
    tables: int = 1  # draws of matchups, for each update
    passes: int = 1  # over each sample, in all
    memory: int = 1  # updates that those passes are spread over, so that each mixes more matchups
    legs: int = 1  # equal parts of the work, after any of which a training that has settled stops


@dataclass
class Stage:
    """How far a training has come."""

    spent: float = 0.0
    updates: int = 0
    rows: float = _FEWEST_ROWS  # for the next rollout
    length: float = 0.0  # rows for each ship in a battle, lately
    legs: int = 0  # that are finished. `spent` is then for the next alone
    outplayed: bool = False  # by a script, in this leg


def _trace(matchup: Matchup, ships: int) -> float:
    """A short trace has less noise, but the reward for a long plan never reaches its first step.

    Play then stays in a rut, such as a stalemate. A fleet's plans take far more choices, and so
    do a party's.
    """
    trace = max(matchup.system.learning.trace, _UNDER_HOUSE_RULES * bool(matchup.house))
    actors = sum(max(len(ship.characters), 1) for side in matchup.sides for ship in side.ships)
    return float(trace ** ((2 / ships) ** 4 * (ships / actors) ** 2))


def improve(
    learner: Learner,
    draw: Draw,
    schedule: Schedule,
    seed: int,
    stage: Stage,
    report: Report,
    keep: Callable[[bytes], None] | None = None,
) -> None:
    """`keep` is given checkpoints. Going on from one gives just what would have come anyway."""
    recent = deque[list[Samples]](maxlen=schedule.memory)
    with one_thread():  # with more threads, sums would round differently
        while (done := stage.spent / schedule.work) < 1:
            rng, before, samples = np.random.default_rng([seed, stage.updates]), stage.spent, []
            for table in range(schedule.tables):
                matchups = draw(rng)
                count = sum(len(side.ships) for side in matchups[0].sides)
                ships = count**1.3
                size = (
                    stage.rows / (stage.length * ships) if stage.length else _FIRST_SIZE * 2 / ships
                )
                turn = stage.updates * schedule.tables + table
                log = roll_out(
                    learner, matchups, min(math.ceil(size), 8192), schedule.led, rng, turn
                )
                trace = _trace(matchups[0], count)
                samples += samples_of(log, learner.critic, trace)
                rows = sum(math.prod(each.batch.table.shape[1:]) for each in log.entries)
                stage.spent += log.calls * CALL + rows * ROW
                # As much time on the lanes as on Python, which is the same for any number of them.
                wanted = min(max(log.calls * CALL / ROW, _FEWEST_ROWS), _MOST_ROWS)
                length = max(rows, 1) / (len(log.outcome) * ships)
                stage.rows += (wanted - stage.rows) / 2
                stage.length += (length - stage.length) / (2 if stage.length else 1)
                report(min(stage.spent / schedule.work, 1))
            first, last = schedule.first_entropy, schedule.last_entropy
            recent.append(samples)
            stage.outplayed |= any(each.copies.any() for each in samples)
            rate, entropy = schedule.rate * min(1.05 - done, 1), first + (last - first) * done
            pace = Pace(rate, entropy, min(schedule.passes / schedule.memory, 1))
            for _ in range(math.ceil(schedule.passes / schedule.memory)):
                ppo_update(learner, [each for own in recent for each in own], pace, rng)
            stage.updates += 1
            if keep and before // _CHECKPOINT != stage.spent // _CHECKPOINT:
                keep(packed(learner, asdict(stage)))


def drawing(matchups: Sequence[Matchup]) -> Draw:
    """One of these, with others of its kind."""
    kinds: dict[Hashable, list[Matchup]] = {}
    for number, matchup in enumerate(matchups):
        kinds.setdefault(matchup.system.kind_of(matchup) or number, []).append(matchup)
    mates = [kind for kind in kinds.values() for _ in kind]

    def draw(rng: Generator) -> list[Matchup]:
        kind = mates[rng.integers(len(mates))]
        return [kind[each] for each in rng.permutation(len(kind))[:_AT_ONCE]]

    return draw


def fitted(
    begun: bytes, matchups: Sequence[Matchup], draw: Draw, seed: int, looks: int = 1
) -> Learner:
    """A learner for these matchups: from these weights, or else from none."""
    rng = np.random.default_rng(seed)
    learner = start.grown(begun or packed(start.blank(matchups, rng)), matchups)
    logs = (
        roll_out(learner, draw(rng), 8, 0.5, rng, n)
        for n in range(looks if begun else max(looks, 8))
    )
    return start.scaled(learner, logs, anew=not begun)


def resumed(checkpoint: bytes) -> tuple[Learner, Stage]:
    models, stage = unpacked(checkpoint)
    return Learner(*models), Stage(**stage)
