"""A hull as Exalted publishes it: a track of health levels, each with its wound penalty."""

import re
from dataclasses import dataclass
from itertools import groupby

from sim.errors import InputError, show
from sim.scenario.settings.fields import Field

_MOST_RUNS, _MOST_LEVELS, _WORST = 12, 1000, 30
_DASHES = re.compile("[\u2010-\u2015\u2212]")
_TIMES = r"\s*[x\u00d7*]\s*"
_RUN = re.compile(
    rf"(?:(?P<before>\d{{1,4}}){_TIMES}(?=-))?"
    r"(?:(?:-\s?(?P<penalty>\d\d?)|0)|(?P<out>inc(?:ap(?:acitated)?)?\.?|i))"
    rf"(?:\s*\(?{_TIMES}(?P<after>\d{{1,4}})\)?)?",
    re.ASCII,
)
_MEANT = re.compile(r"-\s?\d.*-\s?\d|\d.*\binc|^\s*0\b.*-\s?\d", re.I)
_BETWEEN = re.compile(r"[\s/,;|]*")


def penalties_in(text: str) -> list[int] | None:
    """Of each level but the last, which incapacitates. None if the text is no track."""
    text, found, at = _DASHES.sub("-", text).strip().lower(), list[int](), 0
    while run := _RUN.match(text, at):
        gap = _BETWEEN.match(text, run.end())
        assert gap
        at, levels = gap.end(), int(run["before"] or run["after"] or 1)
        if run["out"]:
            return found if found and at == len(text) and levels == 1 else None
        found += [int(run["penalty"] or 0)] * levels
    # Every track ends in the same way, so people leave that level out.
    return found if at == len(text) and len(set(found)) > 1 else None


@dataclass(frozen=True)
class HealthTrack(Field):
    @property
    def allowed(self) -> str:
        return (
            f"up to {_MOST_LEVELS:,} health levels with penalties that never fall, such as "
            "-0x2/-1x2/-2/-4/Incap, or none"
        )

    def read(self, key: str, value: object) -> str | None:
        if value is None or str(value).strip().lower() in ("", "none"):
            return None
        text = "/".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
        levels = penalties_in(text) if len(text) <= 4 * _MOST_LEVELS else None
        runs = [(penalty, len(list(run))) for penalty, run in groupby(levels or ())]
        if (
            not levels
            or levels != sorted(levels)
            or len(levels) >= _MOST_LEVELS
            or len(runs) > _MOST_RUNS
            or levels[-1] > _WORST
        ):
            raise InputError(f"{key} cannot be {show(value)}. Allowed: {self.allowed}.")
        return "/".join([*(f"-{penalty}{f'x{n}' * (n > 1)}" for penalty, n in runs), "Incap"])


def is_a_track(value: object) -> bool:
    """Is it meant for one, however badly it is typed?"""
    return isinstance(value, list | tuple) or bool(_MEANT.search(_DASHES.sub("-", str(value))))


def is_a_run(text: str) -> bool:
    return bool(_RUN.fullmatch(_DASHES.sub("-", text).strip().lower()))


def levels_of(track: str) -> int:
    return len(penalties_in(track) or ()) + 1


def steps_of(track: str, health: int) -> list[tuple[int, int]]:
    """Each penalty, after the most levels that a ship can lose without it.

    The track is stretched to fit a hull with more or fewer levels.
    """
    levels = penalties_in(track) or []
    return [
        (levels.index(penalty) * health // (len(levels) + 1), penalty)
        for penalty in dict.fromkeys(levels)
    ]
