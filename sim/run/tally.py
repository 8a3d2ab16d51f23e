"""What workers return: whole-number totals that merge exactly, whatever the number of battles."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from sim.core.books import Sums
from sim.system import OUTCOMES, Battles, Metric

Tally = dict[str, list[int]]
_TILE = 1 << 16


def tally_of(battles: Battles, metrics: Mapping[str, Sequence[Metric]], endings: int) -> Tally:
    """Counts of outcomes, endings and lengths; and for each metric its sums and cross-product."""
    size = len(battles.outcome)
    tally: Tally = {
        "outcomes": _counts(battles.outcome, len(OUTCOMES)),
        "endings": _counts(battles.ending, endings),
        "rounds": np.bincount(battles.rounds).tolist(),
        **{f"series:{name}": row for name, row in battles.series.items()},
    }
    columns = battles.columns
    wanted: dict[tuple[str, ...], None] = {}
    for owner, declared in metrics.items():
        for metric in declared:
            names = tuple(
                n for name in (metric.per, metric.column) if (n := f"{owner}.{name}") in columns
            )
            wanted |= dict.fromkeys(
                [*((name,) for name in names), names[::-1]][: 2 * len(names) - 1]
            )
    wanted.pop((), None)
    for start in range(0, size, _TILE):
        tile = {name: column[start : start + _TILE] for name, column in columns.items()}
        sums = Sums(min(_TILE, size - start))
        for names in wanted:
            row = (
                [sums.product(*(tile[name] for name in names))]
                if names[1:]
                else sums.of(tile[names[0]])
            )
            before = tally.get(key := "*".join(names), (0, 0))
            tally[key] = [old + new for old, new in zip(before, row, strict=False)]
    # Dropping the zeros makes a tally the same however its battles were chunked.
    return {key: row for key, row in tally.items() if any(row) or key.startswith("series:")}


def paired(baseline: Battles, variant: Battles) -> Tally:
    """How two variants' outcomes and lengths differ over the same dice."""
    kinds = len(OUTCOMES)
    gap = variant.rounds.astype(np.int64) - baseline.rounds
    return {
        "joint": _counts(baseline.outcome * kinds + variant.outcome, kinds * kinds),
        "rounds_gap": [int(gap.sum()), int(gap @ gap)],
    }


def merged(one: Tally, other: Tally) -> Tally:
    return {
        key: [a + b for a, b in zip_longest(one.get(key, ()), other.get(key, ()), fillvalue=0)]
        for key in one | other
    }


def _counts(codes: Any, kinds: int) -> list[int]:
    return [int(np.count_nonzero(codes == code)) for code in range(kinds)]
