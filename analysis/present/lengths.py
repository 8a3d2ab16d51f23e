"""How long battles last, as a distribution."""

from collections.abc import Sequence

from analysis.present.blocks import Bars, Block, Picture, Table, share
from analysis.stats.estimates import exactly, wilson
from analysis.stats.summary import round_by

_MOST_ROWS, _LONGEST_BAR = 12, 40
_TITLE = "How long battles last"


def _spans(lengths: Sequence[float], limit: int) -> list[tuple[int, int]]:
    """Of equal width. A thin tail shares a row, and the round limit, where battles pile up, has one."""
    first, last = round_by(1e-12, lengths) or 1, round_by(1 - 1e-12, lengths) or 1
    if last - first < _MOST_ROWS:
        return [(each, each) for each in range(first, last + 1)]
    end = min(last, limit - 1)
    bulk = round_by(0.99, lengths[:end]) or end
    width = -(-(bulk - first + 1) // (_MOST_ROWS - 2))
    spans = [(at, min(at + width - 1, end)) for at in range(first, bulk + 1, width)]
    tail = [(spans[-1][1] + 1, end)] if spans[-1][1] < end else []
    return [*spans, *tail, *([(limit, limit)] if last == limit else [])]


def lengths_of(lengths: Sequence[float], limit: int, battles: int | None) -> list[Block]:
    """`lengths` counts the battles of 1, 2... rounds; or, without `battles`, has their exact odds."""
    rates = {
        f"{low}{f' to {high}' * (high > low)}{' (the limit)' * (low == limit)}": (
            wilson(part, battles) if battles else exactly(min(part, 1.0))
        )
        for low, high in _spans(lengths, limit)
        for part in [sum(lengths[low - 1 : high])]
    }
    most = max(each["value"] for each in rates.values())
    rows = [
        [label, share(rate), "#" * round(_LONGEST_BAR * rate["value"] / most)]
        for label, rate in rates.items()
    ]
    labels = [f"round{'s' * (' to ' in label)} {label}" for label in rates]
    chart = Bars(labels, {"share": list(rates.values())}, "share of battles", shares=True)
    return [
        Table("lengths", _TITLE, ("rounds", "share", "bar"), rows),
        Picture("lengths", _TITLE, chart),
    ]
