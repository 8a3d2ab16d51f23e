"""The keys that change a voyage's legs: `rest` for all of them, and `leg.2.rest` and the like for one."""

import re

from sim.errors import InputError, fold, unknown
from sim.scenario.settings.fields import Field
from sim.scenario.voyage.parts import BREATHER, RESTS
from sim.system import System

LEG, REST, OPTIONAL = "leg", "rest", "optional"
MOST_LEGS = 12
_KEY = re.compile(rf"{LEG}s?\.(\d{{1,9}})\.(.+)", re.ASCII)


def fields_of_a_leg(system: System) -> dict[str, Field]:
    found = {
        REST: Field("word", "the rest since the last leg", BREATHER, words=RESTS),
        OPTIONAL: Field("flag", "any outcome that leaves the party a ship passes it", False),
    }
    if purse := system.voyaging and system.voyaging.purse:
        found[purse] = Field("whole", "each ship of the party gains these first", 0, high=20)
    return found


def is_for_legs(key: str) -> bool:
    return fold(key) == REST or bool(_KEY.fullmatch(fold(key)))


def parts_of(key: str) -> tuple[int | None, str]:
    """Of such a key: its leg's number, from 1, and its field."""
    return (int(found[1]), found[2]) if (found := _KEY.fullmatch(fold(key))) else (None, REST)


def parse(written: str, system: System, legs: int) -> tuple[str, Field]:
    (number, name), fields = parts_of(written), fields_of_a_leg(system)
    if number is None:
        return REST, fields[REST]
    if not 1 <= number <= legs:
        raise InputError(f"there is no leg {number}. Allowed: 1 to {legs}.")
    if name not in fields:
        raise unknown("key of a leg", name, fields)
    return f"{LEG}.{number}.{name}", fields[name]
