"""What a result shows, apart from how: the same blocks make text, a page, Markdown and CSV."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from analysis.results import Reading
from sim.scenario.settings.fields import written
from sim.scenario.wording.words import per_cent


def percent(value: float | None) -> str:
    """With as many places as it takes never to round to none or to all."""
    if value is None:
        return "-"
    if value in (0, 1):
        return f"{value:.0%}"
    edge = min(abs(value), abs(1 - value))
    if edge < 1e-9:
        return "under 0.0000001%" if value < 0.5 else "over 99.9999999%"
    return f"{value:.{1 if edge >= 0.01 else -math.floor(math.log10(edge)) - 1}%}"


def briefly(share: float) -> str:
    """To fit the cell of a heat map, but never rounded to none or to all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def decimal(value: float | None, places: int = 3, sign: str = "") -> str:
    """A number, with more places if it would otherwise read as 0, or a score as 1."""
    if value is None:
        return "-"
    edge = min(abs(value), abs(1 - value)) if places > 2 else abs(value)
    if 1e-9 < edge < 10**-places:
        places = 1 - math.floor(math.log10(edge))
    return f"{value:{sign if value else ''}.{places}f}"


def as_typed(value: float) -> str:
    """In full, for a cell that will be read back. A fourth place keeps 1.125 from meaning thousands."""
    return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(float(value))).removesuffix(".0")


def _signed_points(change: float) -> str:
    if abs(change) <= 0.005:
        return "about 0" if change else "0"
    return f"{100 * change:+.0f}"


_ROUNDED = {"rounded": per_cent, "points": _signed_points}


@dataclass(frozen=True)
class Label:
    """A table cell that a file holds as it is typed, and that a reader gets in words."""

    typed: str
    words: str

    def __str__(self) -> str:
        return self.words


@dataclass(frozen=True)
class Number:
    """A table cell: an estimate, and how to print it."""

    estimate: Reading
    style: str  # share, score, gap or amount; or, for an answer, rounded or points

    def _one(self, value: float | None) -> str:
        if self.style in _ROUNDED:
            return "-" if value is None else _ROUNDED[self.style](value)
        if self.style == "share":
            return percent(value)
        return decimal(
            value, 2 if self.style == "amount" else 3, ("+" if self.style == "gap" else "")
        )

    @property
    def value(self) -> str:
        return self._one(self.estimate["value"])

    @property
    def interval(self) -> str:
        low, high = self.estimate.get("low"), self.estimate.get("high")
        return (
            ""
            if low == high or self.style in _ROUNDED
            else f"{self._one(low)} to {self._one(high)}"
        )

    def __str__(self) -> str:
        return f"{self.value} ({self.interval})" if self.interval else self.value


def _cell(style: str, each: Reading | float | None) -> Number:
    return Number({"value": each} if each is None or isinstance(each, int | float) else each, style)


def share(each: Reading | float | None) -> Number:
    return _cell("share", each)


def score(each: Reading | float | None) -> Number:
    return _cell("score", each)


def gap(each: Reading | float | None) -> Number:
    return _cell("gap", each)


def rounded(each: Reading | float | None) -> Number:
    return _cell("rounded", each)


def points(each: Reading | float | None) -> Number:
    return _cell("points", each)


def amount(each: Reading | float | None, is_share: bool = False) -> Number:
    return _cell("share" if is_share else "amount", each)


def settings(values: Mapping[str, object]) -> str:
    return ", ".join(f"{key}={written(value)}" for key, value in values.items()) or "no change"


@dataclass(frozen=True)
class Text:
    text: str
    style: str = "plain"  # lead, plain, warning, aside, note, heading, item, log or term
    term: str = ""  # that it explains
    # On a page: the figure or the file that it leads to, and a command that is folded away.
    link: str = ""
    command: str = ""
    is_spare: bool = False  # it is the first to go from an answer that is too long
    is_kept: bool = False  # it is the last to go
    in_browser: str | None = None  # what the web page has instead, where the text names an option


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    detail: bool = False  # folded on a page
    restates: bool = False  # it is a text's lines again, for CSV, and so is never printed

    def flat(self) -> list[dict[str, Any]]:
        """Rows of plain values: an estimate becomes three columns."""
        rows = [dict(zip(self.columns, row, strict=True)) for row in self.rows]
        spread = {
            c
            for row in rows
            for c, cell in row.items()
            if isinstance(cell, Number) and "low" in cell.estimate
        }
        flat = []
        for row in rows:
            values: dict[str, object] = {}
            for column, cell in row.items():
                key = column.replace(" ", "_")
                found = cell.estimate if isinstance(cell, Number) else None
                values[key] = (
                    found["value"] if found else cell.typed if isinstance(cell, Label) else cell
                )
                if column in spread:
                    values[f"{key}_low"] = found and found.get("low")
                    values[f"{key}_high"] = found and found.get("high")
            flat.append(values)
        return flat


@dataclass(frozen=True)
class Bars:
    """Horizontal bars with intervals, side by side; or end to end, if `stacked`."""

    labels: Sequence[str]
    series: Mapping[str, Sequence[Reading | None]]
    unit: str
    shares: bool = False
    stacked: bool = False
    numbered: bool = False  # each bar has its share beside it
    line: float | None = None


@dataclass(frozen=True)
class Lines:
    """Curves with their bands, in a panel for each title."""

    panels: Mapping[str, Mapping[str, tuple[Sequence[Any], Sequence[Reading]]]]
    across: str
    unit: str
    shares: bool = False
    line: float | None = None


@dataclass(frozen=True)
class Heat:
    """Scores from 0 to 1, with the line where they are fair if `fair_line`."""

    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float]]
    stalled: Sequence[Sequence[bool]]  # where most battles are stalemates
    down: str
    across: str
    fair_line: bool = False


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    chart: Bars | Lines | Heat = field(repr=False)
    narrow: bool = False  # to be read whole on a phone

    @property
    def labels(self) -> str:
        chart = self.chart
        if isinstance(chart, Lines):
            return " ".join(name for title, own in chart.panels.items() for name in (title, *own))
        if isinstance(chart, Heat):
            return " ".join([*chart.rows, *chart.columns])
        return " ".join([*chart.labels, *chart.series])


Block = Text | Table | Picture
ANSWER = "answer"  # the name of an answer's small table, whose figures other tables have in full
