"""How an option is declared, and the readers that check what is typed for one."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

from sim.errors import InputError, show
from sim.scenario.settings.fields import Field

_T = TypeVar("_T", int, float)
_ROUND, _SHARE = Field("whole", "", 0, 1, 10**6), Field("number", "", 0, 0, 1)
_AMOUNT = Field("number", "", 0, 0, 10**9)
_PER_CENT = re.compile(r"(.*?)(?:%|per ?cent)\s*", re.IGNORECASE)
_ODDS = re.compile(r"\s*(\d{1,9})\s*(?:/|in|out of)\s*([1-9]\d{0,8})\s*", re.ASCII)
_BETWEEN = re.compile(r"(?<=[\d%])\s*(?:\.\.\.?|[-\u2013\u2014\u2026]|to)\s*", re.IGNORECASE)
_SURELY_PER_CENT = 10  # a plain 7 might mean 7 in 10
Reader: TypeAlias = Callable[[str, Any], Any]  # is given an option's name and its value


@dataclass(frozen=True)
class Option:
    kind: Any  # its type on the command line
    metavar: str
    help: str
    short: str = ""
    read: Reader = lambda name, value: value
    flag: str = ""  # its name on the command line, if that differs. Python takes both
    in_study: Any = None  # its type in a study, if a study may hold it
    scenario: bool = False  # it changes the battles, so suggested commands and notebooks repeat it
    opposite: bool = False  # it is a flag that --no-NAME turns off
    file: bool = False  # in a study, it is a path from there


@dataclass(frozen=True)
class Argument:
    metavar: str
    help: str
    many: bool = False


def several(given: Any) -> list[Any]:
    """One thing or a list of them, as a list."""
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def whole_number(low: int, high: int) -> Reader:
    return Field("whole", "", 0, low, high).read


def flag(name: str, value: object) -> bool:
    return bool(value)


def texts(name: str, value: object) -> list[str]:
    return [str(each) for each in several(value)]


def _number(value: object) -> float:
    """Which may be typed as `.7`, or with a decimal comma."""
    if isinstance(value, str):
        value = re.sub(r"^\.", "0.", re.sub(r"^(\d*),(\d\d?)$", r"\1.\2", value.strip()))
    return float(_AMOUNT.read("", value))


def amount_from(value: object) -> float:
    """A number, a percentage, or odds such as `7 in 10`."""
    if isinstance(value, str) and (per_cent := _PER_CENT.fullmatch(value)):
        return _number(per_cent[1]) / 100
    if isinstance(value, str) and (odds := _ODDS.fullmatch(value)):
        return int(odds[1]) / int(odds[2])
    return _number(value)


def share_from(value: object, per_cent_from: float = _SURELY_PER_CENT) -> float:
    """A plain number that is too large to be a share is a percentage."""
    found = amount_from(value)
    if found >= per_cent_from and not re.search(r"[^\d\s.,]", str(value)):
        found /= 100
    return float(_SHARE.read("", found))


def read_share(
    name: str,
    value: object,
    example: str = "0.5 or 50%",
    least: float = 0,
    per_cent_from: float = _SURELY_PER_CENT,
) -> float:
    with contextlib.suppress(InputError):
        if (found := share_from(value, per_cent_from)) >= least:
            return found
    raise InputError(
        f"{name} cannot be {show(value)}. Allowed: a number from {least:g} to 1 or a percentage, "
        f"such as {example}."
    )


def read_tolerance(name: str, value: object) -> float:
    return read_share(name, value, "0.05 or 5%", least=0.0001, per_cent_from=2)


def read_precision(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= 1:
        raise InputError(f"{name} cannot be {show(value)}. Allowed: a number above 0, up to 1.")
    return float(value)


def ends_of(text: str) -> list[str]:
    """Of a range, as in `4..8`, `4-8` or `4 to 8`. A dash that follows no number is a minus."""
    return _BETWEEN.split(text.strip())


def read_span(name: str, value: object, read: Callable[[Any], _T], allowed: str) -> tuple[_T, _T]:
    ends = ends_of(value) if isinstance(value, str) else value
    try:
        if not isinstance(ends, list | tuple) or len(ends) != 2:
            raise InputError(name)
        if str(ends[1]).endswith("%") and not str(ends[0]).endswith("%"):
            ends = [f"{ends[0]}%", ends[1]]
        low, high = map(read, ends)
    except InputError:
        raise InputError(f"{name} cannot be {show(value)}. Allowed: LO..HI, {allowed}.") from None
    if low > high:
        raise InputError(
            f"{name} cannot be {low:g}..{high:g}, which is reversed. Allowed: LO..HI, as in {high:g}..{low:g}."
        )
    return low, high


def read_shares(name: str, value: object) -> tuple[float, float]:
    """If the higher end is a percentage, so is the lower."""
    allowed = "in shares from 0 to 1 or in percentages, such as 0.2..0.6 or 20 to 60"
    low, high = read_span(name, value, amount_from, allowed)
    if _SURELY_PER_CENT <= high <= 100:
        return low / 100, high / 100
    return read_span(name, value, share_from, allowed)


def read_rounds(name: str, value: object) -> tuple[int, int]:
    return read_span(
        name, value, partial(_ROUND.read, ""), "in whole numbers from 1, such as 4..8 or 4 to 8"
    )


A = Argument("A", "SHIP[:STRATEGY], such as sloop:raker, or a fleet: 3xsloop+frigate.")
B = Argument("B", "The other side.")
ADAPT = Option(bool, "", "Also let both sides pick their best strategies anew.", read=flag)
VARY = Option(
    list[str],
    "KEY=LO..HI",
    "A key and its values, also as KEY=x,y,z. Repeatable.",
    in_study=list[str],
)
ROUNDS = Option(
    str,
    "LO..HI",
    "At least half of the battles are to last this long.",
    read=read_rounds,
    in_study=str | list[int],
)
