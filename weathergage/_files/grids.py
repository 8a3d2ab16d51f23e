"""CSV, TSV, Markdown and XLSX files as grids of text, however they were saved."""

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path

from sim.errors import InputError
from weathergage._files.cells import MOST_ROWS, Grid
from weathergage._files.pages import PAGES, as_markdown
from weathergage._files.text import UnknownFormat, decode, read_bytes
from weathergage._files.workbooks import read_workbook

MARKDOWN = (".md", ".markdown")
_RULE = re.compile(r"(?m)^(?=.*\|)(?=.*-)[ \t>|:-]+$")  # the line under a Markdown table's header
_WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]\n]{1,200})\]\]")


def read_sheets(path: Path) -> dict[str, Grid] | str:
    """A workbook's sheets by name; or else its text, with wiki links as they are shown."""
    data, suffix = read_bytes(path), path.suffix.lower()
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        if (sheets := read_workbook(data)) is None:
            raise UnknownFormat
        return sheets
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            "it is an old or password-protected Excel file. Save it as .xlsx or .csv, with no password."
        )
    if suffix in (".xlsx", ".xlsm"):
        raise InputError(
            "it is not an Excel workbook, despite its name. Save it again as .xlsx or .csv."
        )
    text = decode(data, path)
    if suffix in PAGES:
        text = as_markdown(text)
    if (lines := len(re.findall(r"(?m)^[^\n]*\w", text))) > MOST_ROWS:
        raise InputError(f"it has {lines:,} rows. The limit is {MOST_ROWS:,}.")
    return _WIKI_LINK.sub(_as_shown, text)


def _as_shown(link: re.Match[str]) -> str:
    """`[[Ships/Old Ox]]`, `[[Ships#Old Ox]]` and `[[Ox|Old Ox]]` are all Old Ox."""
    is_picture, target = link[1], link[2]
    return "" if is_picture else re.split(r"\|" if "|" in target else "[/#]", target)[-1]


def grid_of(text: str, path: Path, merit: Callable[[Grid], int], strict: bool) -> Grid:
    """`merit` says how well a delimiter splits the headings. Only if `strict` must quotes be closed."""
    is_markdown = path.suffix.lower() in MARKDOWN
    if is_markdown or _RULE.search(text):
        grid = _markdown(text)
        if is_markdown or merit(grid):
            return grid
    return _split(text, delimiter_of(text, merit), strict)


def delimiter_of(text: str, merit: Callable[[Grid], int]) -> str:
    return max(",;\t|", key=lambda delimiter: merit(_split(text, delimiter, strict=False)))


def _split(text: str, delimiter: str, strict: bool) -> Grid:
    # The extra line ends up inside the last cell exactly when a quote was never closed.
    rows: Grid = []
    try:
        rows.extend(
            csv.reader(
                io.StringIO(text + "\n\x1f"),
                delimiter=delimiter,
                skipinitialspace=delimiter != "\t",
            )
        )
    except csv.Error:
        rows.append([])
    if strict and rows[-1] != ["\x1f"]:
        raise InputError(
            f'row {len(rows)} opens a quote (") that is never closed, or has a cell too long to read.'
        )
    return rows[:-1]


class Header(list[str]):
    """A row that its format marks as the first of a table."""


def _markdown(text: str) -> Grid:
    """A row for each line, which is empty outside the tables."""
    from markdown_it import MarkdownIt

    lines, row, heads = text.split("\n"), 0, False
    grid: Grid = [[] for _ in lines]
    for token in MarkdownIt("js-default").parse(text):
        if token.type in ("thead_open", "thead_close"):
            heads = token.type == "thead_open"
        elif token.type == "tr_open" and token.map:
            row = token.map[0] + 1
            grid[row - 1] = Header() if heads else []
        elif token.type == "inline" and row:
            shown = "".join(each.content for each in token.children or ())
            grid[row - 1].append(re.sub(r"<br ?/?>", " ", shown))
        elif token.type == "tr_close":
            line, cells = lines[row - 1].lstrip("> \t"), grid[row - 1]
            # Markdown drops cells past the header, and takes a line of prose for a row.
            cells += re.split(r"(?<!\\)\|", line.removeprefix("|").rstrip("| \t"))[len(cells) :]
            if "|" not in line:
                cells.clear()
            row = 0
    return grid
