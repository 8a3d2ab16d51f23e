"""What a visitor has set up, as the files and the options of a command."""

import base64
import contextlib
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypedDict

from sim.core.driver import SideKey
from sim.errors import InputError
from sim.spec.fields import Field
from sim.spec.sides import MOST_SHIPS
from sim.system import SYSTEMS

TRAINED, TRAINED_WITHOUT = "trained", "trained_without"
RULES = "rules.toml"
_COUNT = Field("whole", "", 1, 1, MOST_SHIPS)


class Group(TypedDict):
    count: str
    ship: str
    apart: bool  # it begins a formation


class Seat(TypedDict):
    fleet: list[Group]
    strategy: str  # empty for the usual one


class Setup(TypedDict):
    """Numbers are text, as they were typed. An empty one takes its default."""

    system: str
    a: Seat
    b: Seat
    scene: str
    set: dict[str, str]
    house: list[str]
    # Files. A workbook is in base 64.
    rules: str
    ships: str
    workbook: str
    strategies: str
    trained: str
    trained_without: str  # the house rules
    battles: str
    seed: str
    replay: str
    play: str  # the roster's strategy
    cell_battles: str
    win: str
    rounds: str
    hurt: str
    settled: bool  # side b is the encounter's opponent


def _ships_file(setup: Setup) -> tuple[str, bytes]:
    """Pasted text has no name to tell its format by."""
    if setup["workbook"]:
        try:
            return "ships.xlsx", base64.b64decode(setup["workbook"], validate=True)
        except ValueError:
            return "ships.xlsx", b"damaged"  # which its reader will say
    patterns = {
        "json": r"\A\s*\{",
        "toml": r"(?m)^[ \t]*[\w\"'.-]+[ \t]*=[ \t]*[\w\"'{[+-]",  # but not Excel's sep=;
        "md": r"(?m)^[ \t]*\|?[ \t]*:?-{3,}:?[ \t]*\|",
        "tsv": r"\t",
    }
    ending = next((k for k, each in patterns.items() if re.search(each, setup["ships"])), "csv")
    return f"ships.{ending}", _encoded(setup["ships"])


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace") if text.strip() else b""


def files_of(setup: Setup) -> dict[str, bytes]:
    found = dict([_ships_file(setup)]) | {
        RULES: _encoded(setup["rules"]),
        "strategies.toml": _encoded(setup["strategies"]),
        f"{TRAINED}.json": _encoded(setup["trained"]),
        f"{TRAINED_WITHOUT}.json": _encoded(setup["trained_without"]),
    }
    return {name: each for name, each in found.items() if each}


@contextlib.contextmanager
def among(files: Mapping[str, bytes]) -> Iterator[None]:
    """In a folder of these alone, so that errors name them as the downloaded setup does."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, content in files.items():
            Path(name).write_bytes(content)
        yield


def settings_of(setup: Setup) -> dict[str, str]:
    return {key: each.strip() for key, each in setup["set"].items() if each.strip()}


def options_of(setup: Setup) -> dict[str, Any]:
    """Those that say what is played. What a command would assume is left out."""
    files = files_of(setup)
    found = {
        "system": setup["system"] != SYSTEMS[0] and setup["system"],
        "ships": next((name for name in files if name.startswith("ships.")), None),
        "strategies": [name for name in ("strategies.toml", f"{TRAINED}.json") if name in files],
        "scene": setup["scene"],
        "rules": [*setup["house"], *[RULES] * (RULES in files)],
        "set": [f"{key}={each}" for key, each in settings_of(setup).items()],
    }
    return {key: each for key, each in found.items() if each}


def fleet_of(setup: Setup, key: SideKey) -> str:
    if not (groups := setup[key]["fleet"]):
        raise InputError(f"side {key} has no ships.")
    text = ""
    for each in groups:
        count = _COUNT.read("the number of ships", each["count"])
        text += "+/"[each["apart"]] * bool(text) + f"{count}x" * (count > 1) + each["ship"]
    return text


def side_of(setup: Setup, key: SideKey, strategy: str | None = None) -> str:
    strategy = setup[key]["strategy"] if strategy is None else strategy
    return fleet_of(setup, key) + f":{strategy}" * bool(strategy)
