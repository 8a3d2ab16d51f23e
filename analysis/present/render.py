"""Blocks as plain text, Markdown and CSV. Users' text stays text in each."""

import csv
import io
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from analysis.present.blocks import (
    ANSWER,
    Bars,
    Block,
    Heat,
    Number,
    Picture,
    Table,
    Text,
    decimal,
    percent,
)
from analysis.results import FILE_FORMAT
from sim import VERSION

WIDTH, MOST_LINES = 100, 30
_FEWEST_ROWS, _IN_PART = 4, " (in part)"
_MORE = "That list is cut short."


def text_of(cell: Any) -> str:
    return "-" if cell is None else str(cell)


def _width(text: str) -> int:
    """In a terminal, where a Chinese letter takes two columns and an accent none."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _wrapped(text: str, width: int) -> list[str]:
    lines, room = [text], width
    while room and max(map(_width, lines), default=0) > width:
        lines, room = textwrap.wrap(text, room), room - 1
    return [line + " " * (width - _width(line)) for line in lines]


def _aligned(table: Table) -> list[str]:
    """Values line up on the right, with their intervals after them; long text wraps."""
    columns = []
    for index, heading in enumerate(table.columns):
        cells = [row[index] for row in table.rows]
        widest = max((len(cell.value) for cell in cells if isinstance(cell, Number)), default=0)
        texts = [
            " " * (widest - len(c.value)) + str(c) if isinstance(c, Number) else text_of(c)
            for c in cells
        ]
        columns.append([heading, *texts])
    widths = [max(map(_width, column)) for column in columns]
    while sum(widths) + 2 * len(widths) > WIDTH + 20 and max(widths) > 42:
        widths[widths.index(max(widths))] -= 1
    lines = []
    for row in zip(*columns, strict=True):
        cells_ = list(map(_wrapped, row, widths))
        for line in range(max(map(len, cells_))):
            parts = (
                cell[line] if line < len(cell) else " " * w
                for cell, w in zip(cells_, widths, strict=True)
            )
            lines.append(("  " + "  ".join(parts)).rstrip())
    return lines


def as_text(blocks: Iterable[Block]) -> str:
    parts, before = list[str](), ""
    for block in blocks:
        if isinstance(block, Table) and block.rows and not block.restates:
            parts.append("\n".join([block.title, *_aligned(block)]))
        elif isinstance(block, Text) and block.style == "log":
            parts.append(block.text)
        elif isinstance(block, Text):
            first, rest = ("- ", "  ") if block.style == "item" else ("", "")
            wrapped = textwrap.fill(
                block.text,
                WIDTH,
                initial_indent=first,
                subsequent_indent=rest,
                break_on_hyphens=False,
            )
            follows = (
                before == "heading"
                or before == block.style == "note"
                or (block.style in ("item", "aside") and before != "table")
            )
            parts.append(f"{parts.pop()}\n{wrapped}" if follows and parts else wrapped)
        before = block.style if isinstance(block, Text) else "table"
    return "\n\n".join(parts)


def _is_a(style: str, block: Block) -> bool:
    return isinstance(block, Text) and block.style == style


def _is_kept(block: Block) -> bool:
    return isinstance(block, Text) and block.is_kept


def _cut(blocks: list[Block]) -> list[Block] | None:
    """Without a spare text, or with one row fewer; or else without the last item, note or other text."""
    if spare := [at for at, each in enumerate(blocks) if isinstance(each, Text) and each.is_spare]:
        return blocks[: spare[-1]] + blocks[spare[-1] + 1 :]
    for at, block in enumerate(blocks):
        if isinstance(block, Table) and block.name == ANSWER and len(block.rows) > _FEWEST_ROWS:
            title = block.title.removesuffix(_IN_PART) + _IN_PART
            return [
                *blocks[:at],
                replace(block, title=title, rows=block.rows[:-1]),
                *blocks[at + 1 :],
            ]
    for kind in ("item", "note", "plain"):
        if own := [at for at, b in enumerate(blocks) if _is_a(kind, b) and not _is_kept(b)]:
            after = blocks[own[-1] + 1 :]
            if kind == "item" and after and _is_a("aside", after[0]):
                after[0] = Text(_MORE, "aside")  # what it said is true only of all of them
            return blocks[: own[-1]] + after
    kept = [at for at, each in enumerate(blocks) if _is_kept(each)]
    # What leads into a list goes with the last of its items.
    last = kept[-2:] if kept[1:] and not _is_a("item", blocks[kept[-2]]) else kept[-1:]
    return [each for at, each in enumerate(blocks) if at not in last] if kept else None


def as_short_text(blocks: list[Block], last_line: str) -> str:
    """No longer than a terminal's screen. Whatever is cut, `last_line` must say where to find."""
    blocks = [
        replace(each, rows=each.rows[: MOST_LINES + 1])
        if isinstance(each, Table) and each.name == ANSWER
        else each
        for each in blocks
    ]
    while True:
        text = as_text([*blocks, Text(last_line, "note")])
        if text.count("\n") < MOST_LINES or not (fewer := _cut(blocks)):
            return text
        blocks = fewer


def escaped(text: object) -> str:
    return re.sub(r"([\\`*\[\]<>|$&~#]|(?<!\w)_|_(?!\w))", r"\\\1", text_of(text))


def as_markdown(blocks: Iterable[Block], heading: str = "## ") -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Table) and block.rows and not block.restates:
            rows = [block.columns, ["---"] * len(block.columns), *block.rows]
            lines = ("| " + " | ".join(map(escaped, row)) + " |" for row in rows)
            parts.append(f"**{escaped(block.title)}**\n\n" + "\n".join(lines))
        elif isinstance(block, Text):
            lead = {"heading": heading, "item": "- "}.get(block.style, "")
            lead += f"> *{escaped(block.term)}*: " if block.term else ""
            parts.append(
                textwrap.indent(block.text, "    ")
                if block.style == "log"
                else lead + escaped(block.text)
            )
    return "\n\n".join(parts) + "\n"


def inert(value: Any) -> Any:
    """A spreadsheet runs text that begins like a formula, unless an apostrophe comes first."""
    return (
        f"'{value}"
        if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
        else value
    )


def as_csv(rows: Sequence[Mapping[str, Any]], digits: int | None = None) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    columns = list(dict.fromkeys(key for row in rows for key in row))
    writer.writerow(map(inert, columns))
    for row in rows:
        values = (row.get(column) for column in columns)
        writer.writerow(
            float(f"{v:.{digits}g}") if digits and isinstance(v, float) else inert(v)
            for v in values
        )
    return out.getvalue()


def csv_file(text: str) -> bytes:
    """Excel reads accents correctly only after a byte-order mark, which other programs dislike."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def alt_text(picture: Picture) -> str:
    """What the picture shows, with its extremes, for a reader who cannot see it."""
    chart = picture.chart
    show: Callable[[float], str]
    if isinstance(chart, Heat):
        kind, show = f"Heat map of scores, by {chart.down} and {chart.across}", decimal
        points = [
            (v, f"{r} against {c}")
            for r, row in zip(chart.rows, chart.values, strict=True)
            for c, v in zip(chart.columns, row, strict=True)
        ]
        if stalled := sum(map(sum, chart.stalled)):
            kind += f", with {stalled} of {len(points)} grey for being mostly stalemates"
    elif isinstance(chart, Bars):
        kind, show = f"Bar chart of {chart.unit}", percent if chart.shares else decimal
        points = [
            (each["value"], f"{name}, {label}")
            for name, row in chart.series.items()
            for label, each in zip(chart.labels, row, strict=True)
            if each and each["value"] is not None
        ]
    else:
        kind = f"Line chart of {chart.unit}, by {chart.across}"
        show = percent if chart.shares else decimal
        points = [
            (each["value"], f"{f'{title} {name}'.strip()} at {x}")
            for title, curves in chart.panels.items()
            for name, (xs, row) in curves.items()
            for x, each in zip(xs, row, strict=True)
            if each["value"] is not None
        ]
    ends = (
        [
            f"{word}: {where}, {show(value)}."
            for word, (value, where) in (("Highest", max(points)), ("Lowest", min(points)))
        ]
        if points
        else []
    )
    return " ".join([f"{picture.title}.", f"{kind}.", *ends])


def toml_text(table: Mapping[str, Any], system: str, option: str) -> str:
    import tomli_w

    values = {key: "none" if value is None else value for key, value in table.items()}
    return (
        f"# Written by weathergage {VERSION}. Use it with {option}{'.' * (' ' not in option)}\n"
        + tomli_w.dumps({"format": FILE_FORMAT, "system": system, **values})
    )
