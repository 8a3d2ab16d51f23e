"""The lines of a text, as Markdown would show them."""

import re
from typing import Literal, NamedTuple, TypeAlias

from sim.errors import fold
from weathergage._files.cells import tidy
from weathergage._files.layouts.tables import Placed

_MARKS = re.compile(r"[>\s]*(?:(?P<hashes>#{1,6}) |(?P<item>(?:[-*+\u2022]|\d{1,3}[.)]) |\|))?\s*")
_OF_MANY = re.compile(r"(.*_)?(ships|fleets?|vessels|roster|classes)")
NOTES = re.compile(r"\**(?:notes?|description)\**:", re.IGNORECASE)
_LONGEST_LINE, _LONGEST_TITLE = 500, 6  # in letters, and in words

_Style: TypeAlias = Literal["heading", "bold", "plain", "item"]


class Line(NamedTuple):
    number: int
    text: str  # without Markdown's marks
    style: _Style
    level: int = 0  # of a heading
    lead: str = ""  # the bold words that it begins with

    @property
    def placed(self) -> Placed:
        return Placed(self.text.rstrip(":"), f"line {self.number}")

    @property
    def may_be_a_name(self) -> bool:
        key = fold(self.placed.text)
        if not re.search(r"\w", key) or re.match("an?_", key) or _OF_MANY.fullmatch(key):
            return False
        is_prose = len(self.text.split()) > _LONGEST_TITLE or re.search(r"[.!]$|: ", self.text)
        return self.style == "heading" or not (is_prose or self.style == "item")


def lines_of(text: str) -> list[Line]:
    from markdown_it import MarkdownIt

    markdown, lines = MarkdownIt("js-default"), text.split("\n")
    found = []
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        marks = _MARKS.match(line)
        assert marks
        # One tab parts a heading from its value, and more part a line's stats.
        tab = " " if line.count("\t") < 2 else " | "
        end = None if NOTES.match(line, marks.end()) else _LONGEST_LINE
        body = tidy(line[marks.end() : end].replace("\t", tab))
        if marks["hashes"]:
            body = re.sub(r"(?<![\\#])#+$", "", body)
        if marks["item"] == "|":
            body = tidy(body.replace("|", " "))
        (inline,) = markdown.parseInline(body)
        shown = tidy("".join(each.content for each in inline.children or ()))
        underlined = re.fullmatch(r"===+\s*", below)
        if not re.search(r"[^\s=*_:|-]", shown):
            found.append(Line(number, "", "plain"))
        elif marks["hashes"] or underlined:
            found.append(Line(number, shown, "heading", len(marks["hashes"] or "#")))
        else:
            lead = bold[2] if (bold := re.match(r"(\*\*|__)([^*_]+)\1", body)) else ""
            is_bold = shown.rstrip(":") == lead.rstrip(":")
            style: _Style = "item" if marks["item"] else "bold" if is_bold else "plain"
            found.append(Line(number, shown, style, lead=lead))
    return found
