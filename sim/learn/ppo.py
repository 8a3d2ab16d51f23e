"""Learning from a log of battles: proximal policy optimisation, with lambda-returns."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from sim.core.arrays import Flags, Rows
from sim.core.network import Floats
from sim.learn.choices import Decisions, among
from sim.learn.model import Batch, Model
from sim.learn.rollout import UNFINISHED, Entry, Learner, Rollouts, softmax
from sim.scenario.house_rules.names import ACTION

_F = np.float32
_CLIP = 0.3
_GIVEN_UP = 0.003  # odds that are pushed no lower, so that they can recover
_NUDGE = 0.04  # against advantages of about 1
_STEP_ROWS = 2048
_FEWEST_ROWS = 256  # of one question in one step
_WORTH_COPYING = 0.08  # of score. A script has an edge, as the learner makes some picks at random
_KEPT_IN_A_RUT = 8  # one choice in so many
_LEAST_SPREAD = 0.01  # where every battle ends alike, what is left is noise


class Samples:
    """All of one side's choices for one question, in one log, and what each was worth."""

    def __init__(self, entries: Sequence[Entry], critic: Model, new: Sequence[int]) -> None:
        self.batch, self.asked, self.picks = _joined(entries)
        self.new = [n for n, each in enumerate(self.batch.outputs) if each in new]
        self.odds = np.concatenate([each.odds for each in entries])
        size = len(self.odds)
        self.counts = np.concatenate([each.counts for each in entries])
        self.copies = np.concatenate([each.shown for each in entries])
        parts = np.array_split(np.arange(size, dtype=np.intp), -(-size // 1024))
        self.expected = np.concatenate(
            [_chance(critic.forward(self.for_critic(self.asked.take(rows)))[0]) for rows in parts]
        )
        self.found = np.empty(size, _F)

    def for_critic(self, asked: Decisions) -> Batch:
        """Where a ship is picked, it sees the first that may be."""
        table = asked.inputs
        if (ships := table.shape[1]) > 1:
            table = np.take_along_axis(table, asked.open[:ships].argmax(axis=0)[None, None], 1)
        return self.batch._replace(table=table, outputs=(0,))


def _joined(entries: Sequence[Entry]) -> tuple[Batch, Decisions, Rows]:
    fixed, first = np.array([each.batch.fixed for each in entries], np.int8), entries[0]
    varies = (fixed != fixed[0]).any(axis=0)
    for each in entries:
        varies[each.batch.varying] = True
    varying, rank = np.flatnonzero(varies), np.cumsum(varies, dtype=np.intp) - 1
    outputs = sorted({output for each in entries for output in each.batch.outputs})
    of_ships, size = len(first.open) > len(first.batch.outputs), sum(len(e.picks) for e in entries)
    table = np.empty((len(varying), first.batch.table.shape[1], size), np.int8)
    open_ = np.zeros((len(first.open if of_ships else outputs), size), bool)
    picks, start = np.empty(size, np.intp), 0
    for each, own in zip(entries, fixed, strict=True):
        lanes = slice(start, start := start + len(each.picks))
        table[..., lanes] = own[varying, None, None]
        table[rank[each.batch.varying], :, lanes] = each.batch.table
        choices = (
            np.arange(len(open_), dtype=np.intp)
            if of_ships
            else np.searchsorted(outputs, each.batch.outputs)
        )
        open_[choices, lanes], picks[lanes] = each.open, choices[each.picks]
    lowest = table.min(axis=(1, 2))
    moves = lowest != table.max(axis=(1, 2))
    fixed[0, varying] = lowest * ~moves
    table = table[moves]
    batch = Batch(first.batch.question, fixed[0], varying[moves], table, outputs)
    return batch, Decisions(table, open_), picks


def _chance(outputs: Floats) -> Floats:
    found: Floats = 0.5 + 0.5 * np.tanh(0.5 * outputs[0])
    return found


def outplayed(log: Rollouts, side: int) -> int | None:
    """The script on trial that did best for this side, if that was clearly better than the learner."""
    own, found = log.scores[log.players == 0], dict[int, float]()
    for plan in np.unique(log.plans).tolist():
        scripted = log.scores[(log.players == 1 << side) & (log.plans == plan)]
        if min(len(own), len(scripted)) >= 10:
            gain = (scripted.mean() - own.mean()) * (-1 if side else 1)
            error = math.sqrt(own.var() / len(own) + scripted.var() / len(scripted))
            if gain > _WORTH_COPYING + 2 * error:
                found[plan] = gain
    return max(found, key=found.__getitem__, default=None)


def samples_of(log: Rollouts, critic: Model, trace: float) -> list[Samples]:
    """Returns run back through both sides' choices.

    `trace` is lambda: how far a choice is judged by what followed, and not by the critic.
    """
    groups: dict[tuple[int, str], list[Entry]] = {}
    for entry in log.entries:
        groups.setdefault((entry.side, entry.batch.question), []).append(entry)
    samples = {
        key: Samples(entries, critic, log.new if key[1] == ACTION else ())
        for key, entries in groups.items()
    }
    ends = {key: len(sample.found) for key, sample in samples.items()}
    later = np.where(log.outcome == UNFINISHED, _F(np.nan), log.scores)  # by battle, to side a
    for entry in reversed(log.entries):
        sample = samples[key := (entry.side, entry.batch.question)]
        lanes = slice(ends[key] - len(entry.picks), ends[key])
        ends[key], expected, found = lanes.start, sample.expected[lanes], later[entry.battles]
        sample.counts[lanes] &= (known := ~np.isnan(found))
        sample.found[lanes] = found = np.where(known, 1 - found if entry.side else found, expected)
        blend = expected + trace * entry.own * (found - expected)
        later[entry.battles] = 1 - blend if entry.side else blend
    betters = [outplayed(log, side) for side in (0, 1)]
    for (side, question), sample in samples.items():
        plans = np.concatenate([log.plans[each.battles] for each in groups[side, question]])
        sample.copies &= betters[side] is not None and plans == betters[side]
        if log.is_sparring and betters[side] is not None and sample.copies.any():
            # Its own play is in a rut, and has so many more samples that they would drown the script's.
            sample.counts &= np.arange(len(plans), dtype=np.intp) % _KEPT_IN_A_RUT == 0
        sample.counts |= sample.copies
    return list(samples.values())


@dataclass(frozen=True)
class Pace:
    rate: float
    entropy: float  # the bonus for keeping choices open, against advantages of about 1
    share: float = 1.0  # of each lesson's choices, that are studied


def ppo_update(learner: Learner, samples: Sequence[Samples], pace: Pace, rng: Generator) -> None:
    """One pass over the lessons, in steps that each have some of all of them."""
    gaps = np.concatenate([np.zeros(0, _F), *((e.found - e.expected)[e.counts] for e in samples)])
    if not len(gaps):
        return
    spread = math.sqrt(np.mean(gaps * gaps)) + _LEAST_SPREAD
    for step in _steps(
        samples, pace.share, max(round(pace.share * len(gaps) / _STEP_ROWS), 1), rng
    ):
        for sample, rows in step:
            asked, found = sample.asked.take(rows), sample.found[rows]
            outputs, tape = learner.critic.forward(sample.for_critic(asked))
            learner.critic.backward(tape, (_chance(outputs) - found)[None] / _STEP_ROWS)
            outputs, tape = learner.actor.forward(sample.batch._replace(table=asked.inputs))
            advantage = np.asarray((found - sample.expected[rows]) / spread, _F)
            odds = softmax(among(asked.open, outputs))
            slope = _slope(
                odds,
                sample.picks[rows],
                sample.odds[rows],
                advantage,
                sample.copies[rows],
                pace.entropy,
            )
            for choice in sample.new:
                slope += _tie_break(odds, asked.open[choice], choice)
            learner.actor.backward(
                tape, slope.ravel()[: outputs.size].reshape(outputs.shape) / _F(_STEP_ROWS)
            )
        for model in learner:
            model.step(pace.rate)


def _steps(
    samples: Sequence[Samples], share: float, count: int, rng: Generator
) -> Iterator[list[tuple[Samples, Rows]]]:
    steps: list[list[tuple[Samples, Rows]]] = [[] for _ in range(count)]
    for sample in samples:
        rows = rng.permutation(np.flatnonzero(sample.counts))
        if len(rows := rows[: math.ceil(share * len(rows))]):
            parts, start = max(min(count, len(rows) // _FEWEST_ROWS), 1), rng.integers(count)
            for number, part in enumerate(np.array_split(rows, parts)):
                steps[(start + number * count // parts) % count].append((sample, part))
    return filter(None, steps)


def _tie_break(odds: Floats, open_: Flags, choice: int) -> Floats:
    """Where it makes no difference, a new action is taken only if it is the usual choice.

    Otherwise chance would decide, and no action would be found useless or dominant.
    """
    usual = 2 * odds[choice].sum(dtype=float) > np.count_nonzero(open_)
    slope: Floats = odds * odds[choice]
    slope[choice] -= odds[choice]
    return slope * _F(_NUDGE if usual else -_NUDGE)


def _slope(
    odds: Floats, picks: Rows, before: Floats, advantage: Floats, copies: Flags, entropy: float
) -> Floats:
    """Of the clipped loss, in the scores. Where it `copies` a script, the loss is cross-entropy."""
    picked = picks, np.arange(len(picks), dtype=np.intp)
    ratio = odds[picked] / before
    pull = advantage * np.minimum(ratio, 3) * ((ratio - 1) * np.sign(advantage) < _CLIP)
    pull *= (advantage > 0) | (before > _GIVEN_UP)
    pull[copies] = 1
    logs = np.log(odds + 1e-12)
    slope: Floats = odds * (pull + entropy * (logs - (odds * logs).sum(0, _F)))
    slope[picked] -= pull
    return slope
