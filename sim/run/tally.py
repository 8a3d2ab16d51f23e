"""What workers return: whole-number totals that merge exactly, whatever the number of battles."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import TypeAlias

import numpy as np

from sim.core.arrays import Integers
from sim.core.driver import OUTCOMES, Battles
from sim.core.moments import Summed
from sim.scenario.reporting import Metric

Tally: TypeAlias = dict[str, list[int]]
Totals: TypeAlias = dict[str, list[list[int]]]  # the same, with a row for each run
_KINDS = len(OUTCOMES)
_TRAINING = "training "


def tallies_of(
    battles: Battles,
    runs: int,
    metrics: Mapping[str, Sequence[Metric]],
    endings: int,
    ways: bool = False,
) -> list[Tally]:
    """For each run: counts of outcomes, lengths and endings; and each metric's sums and cross-product.

    With `ways`, also the endings and the lengths of each outcome: [ending or length, outcome].
    """
    lengths = battles.rounds.reshape(runs, -1).max(axis=1).tolist()
    rounds = _counts(battles.rounds, runs, max(lengths) + 1)
    totals = {
        "outcomes": _counts(battles.outcome, runs, _KINDS),
        "rounds": [row[: length + 1] for row, length in zip(rounds, lengths, strict=True)],
    }
    if battles.ending is not None:
        totals |= {"endings": _counts(battles.ending, runs, endings)} | _moments(
            battles, runs, metrics
        )
        totals |= {
            f"series:{name}": [own[name] for own in battles.series] for name in battles.series[0]
        }
        for name, codes in (
            (("endings", battles.ending), ("rounds", battles.rounds)) if ways else ()
        ):
            kinds = [endings] * runs if name == "endings" else [each + 1 for each in lengths]
            rows = _counts(
                codes.astype(np.intp) * _KINDS + battles.outcome, runs, _KINDS * max(kinds)
            )
            totals[f"{name} by outcome"] = [
                row[: _KINDS * n] for row, n in zip(rows, kinds, strict=True)
            ]
    # Dropping the zeros makes a tally the same however its battles were chunked.
    kept = [key.startswith("series:") for key in totals]
    return [
        {
            key: row
            for key, row, always in zip(totals, rows, kept, strict=True)
            if row[0] or always or any(row)
        }
        for rows in zip(*totals.values(), strict=True)
    ]


def _moments(battles: Battles, runs: int, metrics: Mapping[str, Sequence[Metric]]) -> Totals:
    by_unit: dict[str, dict[str, None]] = {}  # so that a unit is made a float only once
    for owner, declared in metrics.items():
        for metric in declared:
            unit = metric.per and f"{owner}.{metric.per}"
            by_unit.setdefault(unit, {})[f"{owner}.{metric.column}"] = None
    size = len(battles.outcome) // runs
    top, bottom, totals = Summed(runs, size), Summed(runs, size), Totals()

    def load(summed: Summed, name: str) -> bool:
        column = battles.column(name)
        if not isinstance(column, np.ndarray) and not column:
            return False
        summed.load(column)
        if name not in totals:
            totals[name] = [list(pair) for pair in zip(*summed.moments(), strict=True)]
        return True

    for unit in sorted(by_unit, reverse=True):
        crossed = bool(unit) and load(bottom, unit)
        for name in by_unit[unit]:
            if (crossed or name not in totals) and load(top, name) and crossed:
                totals[f"{name}*{unit}"] = [[each] for each in top.times(bottom)]
    return totals


def paired(baseline: Battles, variant: Battles, runs: int) -> list[Tally]:
    """How two variants' outcomes and lengths differ over the same dice, in each run."""
    gap = (variant.rounds.astype(np.int64) - baseline.rounds).reshape(runs, -1)
    both = joint(baseline.outcome, variant.outcome, runs)
    sums = zip(gap.sum(axis=1, dtype=np.int64).tolist(), np.vecdot(gap, gap).tolist(), strict=True)
    return [{"joint": row, "rounds_gap": list(pair)} for row, pair in zip(both, sums, strict=True)]


def joint(one: Integers, other: Integers, runs: int) -> list[list[int]]:
    """For each run, how often each pair of outcomes came up."""
    return _counts(one * _KINDS + other, runs, _KINDS * _KINDS)


def by_training(tally: Tally, number: int) -> Tally:
    """With every row once more, under that training's name, so that merging keeps them apart."""
    return tally | {f"{_TRAINING}{number}:{key}": row for key, row in tally.items()}


def trainings_of(tally: Tally) -> list[Tally]:
    """The part of each training that played. There are none unless several were to play."""
    parts: dict[str, Tally] = {}
    if f"{_TRAINING}0:outcomes" in tally:
        for name, row in tally.items():
            if name.startswith(_TRAINING):
                training, _, key = name.partition(":")
                parts.setdefault(training, {})[key] = row
    return list(parts.values())


def merged(one: Tally, other: Tally) -> Tally:
    if not one or not other:
        return one or other
    return {
        key: [a + b for a, b in zip_longest(one.get(key, ()), other.get(key, ()), fillvalue=0)]
        for key in one | other
    }


def _counts(codes: Integers, runs: int, kinds: int) -> list[list[int]]:
    if runs == 1 and kinds <= 16:
        return [[int(np.count_nonzero(codes == code)) for code in range(kinds)]]
    cells = codes.reshape(runs, -1) + np.arange(0, runs * kinds, kinds, dtype=np.intp)[:, None]
    found: list[list[int]] = (
        np.bincount(cells.ravel(), minlength=runs * kinds).reshape(runs, -1).tolist()
    )
    return found
