"""Blocks as JSON, with every number already put into words."""

from collections.abc import Iterable
from typing import Any

from analysis.present.blocks import (
    Bars,
    Block,
    Heat,
    Lines,
    Number,
    Picture,
    Text,
    amount,
    briefly,
    rounded,
)
from analysis.present.html import MOST_ROWS
from analysis.present.render import alt_text, text_of
from analysis.report.terms import glossary
from analysis.results import Reading
from sim.scenario.scenario import Scenario


def _cell(cell: object) -> list[str]:
    return [cell.value, cell.interval] if isinstance(cell, Number) else [text_of(cell)]


def _point(reading: Reading | None, shares: bool) -> dict[str, Any] | None:
    if not reading or reading["value"] is None:
        return None
    return {
        "low": None,
        "high": None,
        **reading,
        "text": (rounded(reading) if shares else amount(reading)).value,
    }


def _chart(chart: Bars | Lines | Heat) -> dict[str, Any]:
    if isinstance(chart, Bars):
        series = [
            {"name": name, "points": [_point(each, chart.shares) for each in row]}
            for name, row in chart.series.items()
        ]
        return {**vars(chart), "kind": "bars", "series": series}
    if isinstance(chart, Lines):
        panels = [
            {
                "title": title,
                "curves": [
                    {"name": name, "at": list(xs), "points": [_point(y, chart.shares) for y in ys]}
                    for name, (xs, ys) in curves.items()
                ],
            }
            for title, curves in chart.panels.items()
        ]
        return {**vars(chart), "kind": "lines", "panels": panels}
    texts = [list(map(briefly, row)) for row in chart.values]
    return {**vars(chart), "kind": "heat", "texts": texts}


def _block(block: Block) -> dict[str, Any]:
    if isinstance(block, Text):
        return {
            "kind": "text",
            "style": block.style,
            "text": block.text if block.in_browser is None else block.in_browser,
        }
    head = {"name": block.name, "title": block.title}
    if isinstance(block, Picture):
        return {**head, "kind": "picture", "alt": alt_text(block), "chart": _chart(block.chart)}
    return {
        **head,
        "kind": "table",
        "columns": block.columns,
        "rows": [list(map(_cell, row)) for row in block.rows[:MOST_ROWS]],
        "left_out": max(len(block.rows) - MOST_ROWS, 0),
    }


def shown(blocks: Iterable[Block]) -> list[dict[str, Any]]:
    found = map(_block, blocks)
    return [each for each in found if each.get("text") != "" and each.get("rows") != []]


def terms(blocks: list[Block], scenario: Scenario) -> list[tuple[str, str]]:
    return [(each.term, each.text) for each in glossary(blocks, scenario)]
