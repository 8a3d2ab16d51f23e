"""What a visitor has set up, as the files and the options of a command."""

import base64
import contextlib
import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

from sim.core.driver import SIDES, SideKey
from sim.errors import InputError
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import Field, Slots, fields_of
from sim.scenario.sides import MOST_SHIPS
from sim.system import SYSTEMS, system_named
from weathergage._browser.crews import Character, crew_field, for_a_file
from weathergage._browser.forms import Form, toml_of

TRAINED, TRAINED_WITHOUT = "trained", "trained_without"
TABLE, FORMS, CREWS = "ship-table.json", "made-rules.toml", "characters.toml"
KINDS = {"ships": ("ships", "workbook"), "rules": ("rules",), "strategies": ("strategies",)}
_COUNT = Field("whole", "", 1, 1, MOST_SHIPS)


class Group(TypedDict):
    count: str
    ship: str
    apart: bool  # it begins a formation
    crews: NotRequired[dict[str, list[Character]]]  # by a ship's place within it, from 1


class Seat(TypedDict):
    fleet: list[Group]
    strategy: str  # empty for the usual one


class Leg(TypedDict):
    name: str
    scene: str
    rest: str
    gain: str
    optional: bool
    fleet: list[Group]  # empty, where its enemy is to be picked
    strategy: str
    set: dict[str, str]


class File(TypedDict):
    """One that was dropped on the page."""

    name: str
    kind: str  # ships, workbook, rules or strategies
    text: str  # a workbook's is in base 64


class Row(TypedDict):
    """A ship that was edited in the table, whole. It takes the place of any other of that name."""

    name: str
    values: dict[str, str]
    characters: NotRequired[list[Character]]


class Setup(TypedDict):
    """Numbers are text, as they were typed. An empty one takes its default."""

    system: str
    a: Seat
    b: Seat
    scene: str
    set: dict[str, str]
    house: list[str]
    files: list[File]
    table: list[Row]
    forms: list[Form]
    # What was typed or pasted, in place of a file.
    rules: str
    ships: str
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
    including: str
    min_ships: str
    skill: str
    settled: bool  # side b is the encounter's opponent
    legs: list[Leg]
    night_win: str
    after: str  # the legs that have been played
    left: dict[str, str]  # and how they left the party


def _pasted_name(text: str) -> str:
    """Pasted text has no name to tell its format by."""
    patterns = {
        "json": r"\A\s*\{",
        "toml": r"(?m)^[ \t]*[\w\"'.-]+[ \t]*=[ \t]*[\w\"'{[+-]",  # but not Excel's sep=;
        "md": r"(?m)^[ \t]*\|?[ \t]*:?-{3,}:?[ \t]*\|",
        "tsv": r"\t",
    }
    return "ships." + next((k for k, each in patterns.items() if re.search(each, text)), "csv")


def safe_name(name: str) -> str:
    """A `+` would join rules files."""
    return re.sub(r"[^\w .()-]|^\.", "_", name[-60:]).strip() or "file"


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace") if text.strip() else b""


def _content(file: File) -> bytes:
    if file["kind"] != "workbook":
        return _encoded(file["text"])
    try:
        return base64.b64decode(file["text"], validate=True)
    except ValueError:
        return b"damaged"  # which its reader will say


def crews_of(setup: Setup) -> dict[str, list[Character]]:
    """Those that the visitor has edited, by their ships' places, such as `a.2`."""
    found = {}
    for side in SIDES if crew_field(system_named(setup["system"])) else ():
        before = 0
        for group in setup[side]["fleet"]:
            count, crews = 1, group.get("crews", {})
            with contextlib.suppress(InputError):  # which is told with the side
                count = _COUNT.read("", group["count"])
            for within in (n for n in range(1, count + 1) if str(n) in crews):
                found[f"{side}.{before + within}"] = crews[str(within)]
            before += count
    return found


def without_crews(setup: Setup) -> Setup:
    a, b = (
        {**setup[side], "fleet": [{**each, "crews": {}} for each in setup[side]["fleet"]]}
        for side in SIDES
    )
    return cast(Setup, {**setup, "a": a, "b": b})


def _crews_in_toml(crews: Mapping[str, list[Character]]) -> str:
    import tomli_w

    tables: dict[str, Any] = {}
    for seat, crew in crews.items():
        side, number = seat.split(".")
        tables.setdefault(side, {})[number] = {CHARACTERS: for_a_file(crew)}
    return tomli_w.dumps(tables)


def _table_of(row: Row, specs: Mapping[str, Field]) -> dict[str, Any]:
    crew = for_a_file(row.get("characters", ()))
    values = {key: each for key, each in row["values"].items() if each.strip()}
    for key in (key for key in values if isinstance(specs.get(key), Slots)):
        with contextlib.suppress(InputError):  # as text, a file would take 2,2 for a decimal
            values[key] = specs[key].read(key, values[key])
    return values | ({CHARACTERS: crew} if crew else {})


def _files_for(setup: Setup, option: str) -> dict[str, bytes]:
    """What was typed; what was dropped, which has a folder so that no names clash; and what was made."""
    text = cast(dict[str, str], setup)[option]
    name = _pasted_name(text) if option == "ships" else f"{option}.toml"
    dropped = (each for each in setup["files"] if each["kind"] in KINDS[option])
    found = {name: _encoded(text)} | {f"files/{safe_name(f['name'])}": _content(f) for f in dropped}
    if option == "ships" and setup["table"]:
        specs = fields_of(system_named(setup["system"]).ship)
        rows = {each["name"]: _table_of(each, specs) for each in setup["table"]}
        found[TABLE] = json.dumps(rows, indent=1).encode()
    if option == "rules" and setup["forms"]:
        found[FORMS] = _encoded(toml_of(setup["forms"], system_named(setup["system"])))
    if option == "rules" and (crews := crews_of(setup)):  # too long for a command line
        found[CREWS] = _encoded(_crews_in_toml(crews))
    return {name: each for name, each in found.items() if each}


def files_of(setup: Setup) -> dict[str, bytes]:
    experts = {TRAINED: setup["trained"], TRAINED_WITHOUT: setup["trained_without"]}
    found = {name: each for option in KINDS for name, each in _files_for(setup, option).items()}
    return found | {
        f"{name}.json": _encoded(each) for name, each in experts.items() if each.strip()
    }


@contextlib.contextmanager
def among(files: Mapping[str, bytes]) -> Iterator[None]:
    """In a folder of these alone, so that errors name them as the downloaded setup does."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, content in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(content)
        yield


def in_per_cent(text: str) -> str | None:
    """For a field that asks for that. One that begins with 0. is a share, as earlier setups hold."""
    is_whole = re.search(r"(^|\.\.)\s*[1-9]\d*$", text.strip()) and not re.match(r"\s*0?\.\d", text)
    return f"{text.strip()}%" if is_whole else text.strip() or None


def settings_of(setup: Setup) -> dict[str, str]:
    return {key: each.strip() for key, each in setup["set"].items() if each.strip()}


def options_of(setup: Setup) -> dict[str, Any]:
    """Those that say what is played. What a command would assume is left out."""
    expert = [f"{TRAINED}.json"] if setup["trained"].strip() else []
    found = {
        "system": setup["system"] != SYSTEMS[0] and setup["system"],
        "ships": list(_files_for(setup, "ships")),
        "strategies": [*_files_for(setup, "strategies"), *expert],
        "scene": setup["scene"],
        "skill": in_per_cent(setup["skill"]),
        "rules": [*setup["house"], *_files_for(setup, "rules")],
        "set": [f"{key}={each}" for key, each in settings_of(setup).items()],
    }
    return {key: each for key, each in found.items() if each}


def fleet_of(setup: Setup, key: SideKey) -> str:
    if not (groups := setup[key]["fleet"]):
        raise InputError(f"side {key} has no ships.")
    return ships_in(groups)


def ships_in(groups: list[Group]) -> str:
    text = ""
    for each in groups:
        count = _COUNT.read("the number of ships", each["count"])
        text += "+/"[each["apart"]] * bool(text) + (f"{count}x" if count > 1 else "") + each["ship"]
    return text


def side_of(setup: Setup, key: SideKey, strategy: str | None = None) -> str:
    strategy = setup[key]["strategy"] if strategy is None else strategy
    return fleet_of(setup, key) + (f":{strategy}" if strategy else "")
