"""Reading a side as users write it: `sloop:raker`, `3xsloop+frigate`, `2xsloop/2xfrigate`."""

import re
from collections.abc import Callable, Container
from itertools import groupby

from sim.errors import InputError, fold, show
from sim.scenario.settings.fields import BaseShip

MOST_SHIPS = 30
ENEMY = "enemy "  # before a ship's name: the same sheet, which no rule for that class reaches
_COUNTED = re.compile(r"(\d{1,9})\s*[x\u00d7]\s*(.*)", re.IGNORECASE | re.ASCII)
_SEAT = re.compile(r"(?:side\.)?([ab](?:\.\d{1,9})?)", re.ASCII)


def seat_in(whom: str) -> str:
    """The side (`a`) or the place (`b.2`) that a rule is for; empty if it is for a class."""
    return found[1] if (found := _SEAT.fullmatch(fold(whom))) else ""


def class_key(name: str) -> str:
    """What rules call a class. One that is named like a side needs a prefix."""
    return f"ship.{name}" if seat_in(name) else name


def owners(name: str, *seats: str) -> list[str]:
    """All that a rule may call a ship of this class in these seats, the least particular first."""
    return [class_key(name), *(f"{prefix}{seat}" for seat in seats for prefix in ("", "side."))]


def split_side(text: object, ships: Container[str]) -> tuple[str, str | None]:
    """The ships' part and the strategy's name, if one is given."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{show(text)} is not a side. Write SHIP[:STRATEGY], such as sloop:raker.")
    if fold(text) in ships or ":" not in text:
        return text, None
    fleet, _, strategy = text.rpartition(":")
    counted = _COUNTED.fullmatch(text.strip())
    return (text, None) if counted and fold(counted[2]) in ships else (fleet, strategy)


def counts_in(text: str, ships: Container[str]) -> list[list[tuple[int, str]]]:
    """For each starting formation, how many ships have each name."""
    whole = _COUNTED.fullmatch(text.strip())
    if fold(text) in ships or (whole and fold(whole[2]) in ships):
        groups = [[text]]
    else:
        groups = [formation.split("+") for formation in text.split("/")]
    return [[_counted(term, text, ships) for term in terms] for terms in groups]


def read_fleet(
    text: str, ships: Container[str], find: Callable[[str], BaseShip], most: int = MOST_SHIPS
) -> list[list[BaseShip]]:
    """The ships of each starting formation."""
    counts = counts_in(text, ships)
    size = sum(number for terms in counts for number, _ in terms)
    if size > most:
        raise InputError(f"{show(text)} has {size:,} ships. A side has at most {most}.")
    return [[find(name) for number, name in terms for _ in range(number)] for terms in counts]


def _counted(term: str, text: str, ships: Container[str]) -> tuple[int, str]:
    counted = None if fold(term) in ships else _COUNTED.fullmatch(term.strip())
    number, name = (int(counted[1]), counted[2]) if counted else (1, term.strip())
    if not name:
        raise InputError(
            f"{show(text)} is missing a ship. Every + and / stands between two ships, "
            "and a count before one, as in 2xsloop+frigate."
        )
    if number == 0:
        raise InputError(f"{show(term)} has no ships. A count is at least 1, as in 3xsloop.")
    return number, name


def write_fleet(formations: list[list[BaseShip]]) -> str:
    def terms(ships: list[BaseShip]) -> str:
        runs = [(len(list(run)), name) for name, run in groupby(ship.name for ship in ships)]
        return "+".join(name if number == 1 else f"{number}x{name}" for number, name in runs)

    return "/".join(map(terms, formations))
