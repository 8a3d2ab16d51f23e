"""How an option is declared, and the readers that check what is typed for one."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

from sim.errors import InputError, show
from sim.scenario.settings.fields import Field

_T = TypeVar("_T", int, float)
_ROUND, _SHARE = Field("whole", "", 0, 1, 10**6), Field("number", "", 0, 0, 1)
_PER_CENT, _AMOUNT = Field("number", "", 0, 0, 100), Field("number", "", 0, 0, 10**9)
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


def fraction(name: str, value: Any, default: float, open_below: bool = False) -> float:
    if value is None:
        return default
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not 0 <= value <= 1
        or (open_below and not value)
    ):
        raise InputError(
            f"{name} cannot be {show(value)}. Allowed: a number {'above' if open_below else 'from'} 0, up to 1."
        )
    return float(value)


def share_from(value: object) -> float:
    if not isinstance(value, str):
        return float(_SHARE.read("", value))
    text = "0" * value.strip().startswith(".") + value.strip()
    return float(
        _PER_CENT.read("", text[:-1]) / 100 if text.endswith("%") else _SHARE.read("", text)
    )


def read_share(name: str, value: object, example: str, least: float = 0) -> float:
    with contextlib.suppress(InputError):
        if (found := share_from(value)) >= least:
            return found
    raise InputError(
        f"{name} cannot be {show(value)}. Allowed: a number from {least:g} to 1, such as {example}."
    )


def read_span(
    name: str, value: object, read: Callable[[object], _T], allowed: str
) -> tuple[_T, _T]:
    ends = value.split("..") if isinstance(value, str) else value
    try:
        if not isinstance(ends, list | tuple) or len(ends) != 2:
            raise InputError(name)
        low, high = map(read, ends)
    except InputError:
        raise InputError(f"{name} cannot be {show(value)}. Allowed: LO..HI, {allowed}.") from None
    if low > high:
        raise InputError(
            f"{name} cannot be {low:g}..{high:g}, which is reversed. Allowed: LO..HI, as in {high:g}..{low:g}."
        )
    return low, high


def amount_from(value: object) -> float:
    if (isinstance(value, str) and value.strip().startswith(".")) or str(value).strip().endswith(
        "%"
    ):
        return share_from(value)
    return float(_AMOUNT.read("", value))


def read_rounds(name: str, value: object) -> tuple[int, int]:
    return read_span(name, value, partial(_ROUND.read, ""), "in whole numbers from 1, such as 4..8")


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
