"""A value as people type it, made plain enough for its field to check."""

import re
import unicodedata
from typing import Any, Self

from sim.errors import InputError, show
from sim.scenario.settings.fields import Field, Slots

MOST_ROWS, MOST_COLUMNS = 5000, 200
Grid = list[list[str]]
NUMBER = re.compile(r"[+\-\u2212]?\d+([.,]\d+)?")
_BLANK = ("", "-", "n/a")
_YES = (
    "x",
    "t",
    "\u2713",
    "\u2714",
    "\u2611",
    "ja",
    "oui",
    "si",
    "s\u00ed",
    "wahr",
    "vrai",
    "verdadero",
    "1.0",
)
_NO = ("f", "\u2717", "\u2610", "nein", "non", "falsch", "faux", "falso", "0.0")
_RUNG = re.compile(r"(?:([a-z]+) ?\(?([+-]?\d+)\)?|\(?([+-]?\d+)\)? ?\(?([a-z]+)\)?)")


class Unusable(str):
    """A workbook's cell that has no value to read."""

    why: str

    @classmethod
    def of(cls, text: str, why: str) -> Self:
        cell = cls(text)
        cell.why = why
        return cell


class Merged(str):
    """A cell that shows the value of another."""


class MergedAcross(Merged):
    """One whose value comes from a column to its left."""


def tidy(text: str) -> str:
    """Without stray spaces, or the marks that make a spreadsheet keep a cell as text."""
    text = " ".join(text.replace("\u200b", "").replace("\ufeff", "").split())
    if quoted := re.fullmatch(r'="(.*)"', text):
        return quoted[1]
    return text[1:] if re.match(r"'[=+\-@\d]", text) else text


def _plainly(text: str) -> str:
    return re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", tidy(text))).lower()


def is_blank(text: str) -> bool:
    return _plainly(text) in _BLANK


def read_cell(key: str, spec: Field, value: object) -> Any:
    """The checked value; None for a blank, which leaves the field to its base or default."""
    if not isinstance(value, str):
        return spec.read(key, value)
    if (text := _plainly(value)) in _BLANK:
        return None
    plain: object = text
    if spec.kind == "flag":
        plain = True if text in _YES else False if text in _NO else text
    elif spec.kind in ("whole", "number"):
        plain = _number(key, spec, text, value)
    if isinstance(spec, Slots) and not NUMBER.fullmatch(str(plain)):
        plain = None  # a list that can mean only one thing has been read as a track
    try:
        return spec.read(key, plain)
    except InputError:
        raise InputError(f"{key} cannot be {show(value)}. Allowed: {spec.allowed}.") from None


def _number(key: str, spec: Field, text: str, written: str) -> object:
    ladder = dict(spec.ladder)
    if (rung := _RUNG.fullmatch(text)) and (word := rung[1] or rung[4]) in ladder:
        if ladder[word] != int(rung[2] or rung[3]):
            raise InputError(
                f"{key} is {show(written)}, but {word.title()} is {ladder[word]:+}. Which is meant?"
            )
        return ladder[word]
    if signed := re.fullmatch(r"\(([+-]\d+)\)", text):  # with no sign, brackets may mean a minus
        return signed[1]
    if spec.kind == "number":  # a cost, which may come with a currency or grouped digits
        text = re.sub(r"(?<=\d) (?=\d{3}\b)", "", text.strip("$\u00a3\u20ac "))
    if re.fullmatch(r"[+-]?\d+(\.\d+)?e[+-]?\d{1,2}", text):
        return float(text)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text) and spec.high >= 1000:
        raise InputError(
            f"{key} is {show(written)}, which may be thousands or a decimal. Write it without the separator."
        )
    return re.sub(r"^([+-]) ", r"\1", text).replace(",", ".")
