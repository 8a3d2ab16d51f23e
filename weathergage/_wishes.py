"""Reading what a game master wishes for an encounter, or a designer for a fix."""

import contextlib
from collections.abc import Callable, Mapping
from typing import TypeVar

from analysis.questions.encounter.constraints import EncounterConstraints
from analysis.questions.tune.constraints import Band
from sim.errors import InputError, show
from sim.scenario.settings.fields import Field
from weathergage._options import several

_T = TypeVar("_T", int, float)
_ROUND, _SHARE = Field("whole", "", 0, 1, 10**6), Field("number", "", 0, 0, 1)
_PER_CENT, _AMOUNT = Field("number", "", 0, 0, 100), Field("number", "", 0, 0, 10**9)
WIN, TOLERANCE = 0.7, 0.05


def _share(value: object) -> float:
    if not isinstance(value, str):
        return float(_SHARE.read("", value))
    text = "0" * value.strip().startswith(".") + value.strip()
    return float(
        _PER_CENT.read("", text[:-1]) / 100 if text.endswith("%") else _SHARE.read("", text)
    )


def _fraction(name: str, value: object, example: str, least: float = 0) -> float:
    with contextlib.suppress(InputError):
        if (found := _share(value)) >= least:
            return found
    raise InputError(
        f"{name} cannot be {show(value)}. Allowed: a number from {least:g} to 1, such as {example}."
    )


def _span(name: str, value: object, read: Callable[[object], _T], allowed: str) -> tuple[_T, _T]:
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


def read_rounds(rounds: object) -> tuple[int, int] | None:
    allowed = "in whole numbers from 1, such as 4..8"
    return None if rounds is None else _span("rounds", rounds, _round, allowed)


def _round(value: object) -> int:
    return int(_ROUND.read("", value))


def _amount(value: object) -> float:
    if (isinstance(value, str) and value.strip().startswith(".")) or str(value).strip().endswith(
        "%"
    ):
        return _share(value)
    return float(_AMOUNT.read("", value))


def read_required(given: object) -> list[Band]:
    """From `KEY=LO..HI`, a list of such, or a mapping to `LO..HI` or to a pair."""
    pairs = (
        given.items()
        if isinstance(given, Mapping)
        else [str(each).partition("=")[::2] for each in several(given)]
    )
    allowed = "in numbers from 0, such as a.outcome.harm=0.2..0.6"
    return [
        Band(
            str(key).strip().lower().removeprefix("metrics."),
            *_span(f"require: {show(key)}", span, _amount, allowed),
        )
        for key, span in pairs
    ]


def read_seconds(value: object) -> float | None:
    if value is None:
        return None
    with contextlib.suppress(InputError):
        if seconds := float(_AMOUNT.read("", value)):
            return seconds
    raise InputError(f"time cannot be {show(value)}. Allowed: a number of seconds above 0.")


def read_wishes(
    win: object, tolerance: object, rounds: object, hurt: object, settled: bool
) -> EncounterConstraints:
    """Against an opponent that is `settled`, there need be no wish for the chance."""
    if win is None and settled and tolerance is not None:
        raise InputError(
            "tolerance says how near to win is near enough. Give --win too, or leave it out."
        )
    return EncounterConstraints(
        (None if settled else WIN) if win is None else _fraction("win", win, "0.7 or 70%"),
        TOLERANCE if tolerance is None else _fraction("tolerance", tolerance, "0.05", 0.001),
        read_rounds(rounds),
        None
        if hurt is None
        else _span("hurt", hurt, _share, "in shares from 0 to 1, such as 0.2..0.6"),
    )
