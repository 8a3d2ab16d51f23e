"""Checking a setup field by field, so that each error can stand beside its own."""

import contextlib
from collections.abc import Iterator
from typing import Any, cast

from analysis.command import Command
from analysis.options import Option
from analysis.questions.battle.command import BATTLE, REPLAY
from analysis.questions.encounter.command import ENCOUNTER
from analysis.questions.matrix.command import MATRIX
from analysis.questions.voyage.command import VOYAGE
from sim.core.driver import SIDES, SideKey
from sim.errors import InputError, fold, place
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.characters import CHARACTERS, MOST_CHARACTERS
from sim.scenario.settings.fields import fields_of
from sim.scenario.voyage.definition import Voyage, voyaging_of
from sim.scenario.voyage.keys import fields_of_a_leg
from sim.scenario.voyage.left import as_left
from sim.scenario.voyage.parts import OUT
from sim.scenario.wording.words import spaced
from sim.system import system_named
from weathergage._browser.crews import Character, crew_field, for_a_file
from weathergage._browser.forms import Form, toml_of
from weathergage._browser.messages import for_the_page, label_of, seat_in_words
from weathergage._browser.setup import (
    KINDS,
    Row,
    Setup,
    among,
    crews_of,
    files_of,
    fleet_of,
    in_per_cent,
    options_of,
    settings_of,
    side_of,
    without_crews,
)
from weathergage._commands import parameters_of
from weathergage._files.text import checked_name
from weathergage._lab import scenario_of

# The option that each of these fields is.
_NUMBERS: dict[str, tuple[str, Command[Any]]] = {
    "battles": ("battles", BATTLE),
    "cell_battles": ("battles", MATRIX),
    "replay": ("battle", REPLAY),
    "seed": ("seed", BATTLE),
}
WISHES = ("win", "rounds", "hurt", "min_ships")
# Each may use what those before it define.
_IN_ORDER = ("ships", "table", "house", "scene", "forms", "rules", "strategies", "trained")


def typed(setup: Setup, key: str) -> str | None:
    text = cast(dict[str, str], setup)[key].strip()
    return in_per_cent(text) if key in ("win", "night_win", "hurt", "skill") else text or None


def _read(name: str, command: Command[Any], text: str | None) -> Any:
    option = parameters_of(command)[name]
    assert isinstance(option, Option)
    if text and ".." in text and not all(text.split("..")):
        raise InputError(f"{name} needs both of its ends, or neither.")
    return text and option.read(name, text)


def number(setup: Setup, key: str) -> int | None:
    text = typed(setup, key)
    found: int | None = _read(*_NUMBERS[key], text and text.replace(",", ""))
    return found


def _scenario(setup: Setup) -> Scenario:
    with among(files_of(setup)):
        return scenario_of(options_of(setup))


class Checked:
    """`scenario` has all that is sound but the settings and the crews, and `changed` has those too."""

    def __init__(self, setup: Setup) -> None:
        self.errors: dict[str, str] = {}
        self.system = system_named(setup["system"])
        setup = {**setup, "table": list(self._rows(setup)), "forms": self._forms(setup)}
        self.scenario = self._files(without_crews(setup))
        values = {}
        for key, text in settings_of(setup).items():
            with self._at(f"set.{key}", key):
                self.scenario.read({key: text})
                values[key] = text
        self.changed = self.scenario
        for seat, crew in crews_of(setup).items():
            self._crew(seat, crew)
        with self._at("set"):
            self.changed = self.changed.changed(values)
        for side in SIDES:
            self._side(setup, side, values)
        self._check_matchup(setup)
        for key in _NUMBERS:
            with self._at(key, _NUMBERS[key][0]):
                number(setup, key)
        for key in (*WISHES, "skill"):
            with self._at(key, key):
                _read(key, ENCOUNTER, typed(setup, key))
        if setup.get("legs") or setup.get("night_win") or setup.get("left"):
            self._voyage(setup)
        with self._at("including"):
            if setup["including"]:
                self.scenario.keys.ship(setup["including"])
        with self._at("play"):
            self.scenario.strategy(setup["play"] or self.scenario.default)

    @contextlib.contextmanager
    def _at(self, field: str, key: str = "") -> Iterator[None]:
        """`key` is what the engine calls that field."""
        try:
            yield
        except InputError as error:
            text = for_the_page(str(error))
            self.errors[field] = (
                label_of(key) + text.removeprefix(key) if key and text.startswith(key) else text
            )

    def party(self, setup: Setup) -> Matchup | None:
        """As a voyage has it, with no regard to any enemy; None if it is unsound."""
        with contextlib.suppress(InputError):
            return Voyage(side_of(setup, "a"), ()).alone(self.changed)
        return None

    def _voyage(self, setup: Setup) -> None:
        """What is typed. Any other mistake is told where the answer would be, with its leg."""
        with self._at("night_win", "win"):
            _read("win", VOYAGE, typed(setup, "night_win"))
        purse = voyaging_of(self.scenario).purse
        for number, leg in enumerate(setup["legs"] if purse else ()):
            with self._at(f"legs.{number}.gain"), place(f"leg {number + 1}"):
                fields_of_a_leg(self.system)[purse].read(spaced(purse), leg["gain"].strip() or 0)
        party = self.party(setup)
        for key, text in setup["left"].items():
            with self._at(f"left.{key}"):
                if party and text.strip() and not key.endswith(OUT):
                    as_left(party, {key: text})

    def _rows(self, setup: Setup) -> Iterator[Row]:
        """Those that are sound."""
        specs, names = fields_of(self.system.ship), set[str]()
        for number, row in enumerate(setup["table"]):
            before, values = len(self.errors), {k: v for k, v in row["values"].items() if v.strip()}
            with self._at(f"table.{number}.name"), place("the table of ships"):
                if fold(checked_name(row["name"])) in names:
                    raise InputError(f"two ships are named {row['name']}. Rename one.")
                names.add(fold(row["name"]))
            for key in (key for key, spec in specs.items() if spec.required or key in values):
                with self._at(f"table.{number}.{key}"), place(row["name"]):
                    specs[key].read(spaced(key), values.get(key, ""))
            if len(self.errors) == before:
                yield row

    def _crew(self, seat: str, crew: list[Character]) -> None:
        spec, whose, before = crew_field(self.system), seat_in_words(seat), len(self.errors)
        assert spec
        names = [{"name": f"unnamed {number}"} for number in range(len(crew))]
        for number, character in enumerate(for_a_file(crew)[:MOST_CHARACTERS]):
            with self._at(f"crew.{seat}.{number}.name"):
                spec.read(whose, [*names[:number], named := {"name": character["name"]}])
                names[number] = named
            for key, field in fields_of(spec.record).items():
                where = f"{whose}, character {number + 1}"
                with self._at(f"crew.{seat}.{number}.{key}"), place(where):
                    if key in character or field.required:
                        field.read(spaced(key), character.get(key, ""))
        if len(self.errors) == before:
            with self._at(f"crew.{seat}"):
                own = spec.read(whose, for_a_file(crew))
                self.changed = self.changed.changed({f"{seat}.{CHARACTERS}": own})

    def _forms(self, setup: Setup) -> list[Form]:
        """Those that can be written down. `_files` checks their rules."""
        sound: list[Form] = []
        for number, form in enumerate(setup["forms"]):
            with self._at(f"forms.{number}"), place(f"your {form['kind']}"):
                toml_of([*sound, form], self.system)
                sound.append(form)
        return sound

    def _files(self, setup: Setup) -> Scenario:
        with contextlib.suppress(InputError):
            return _scenario({**setup, "set": {}, "skill": ""})
        sound = cast(
            Setup,
            {
                **setup,
                **dict.fromkeys(_IN_ORDER, ""),
                "files": [],
                "table": [],
                "forms": [],
                "set": {},
                "skill": "",
            },
        )
        found = _scenario(sound)
        for key in _IN_ORDER:
            files = [each for each in setup["files"] if each["kind"] in KINDS.get(key, ())]
            text: Any = {key: setup.get(key)}
            whole = cast(Setup, {**sound, **text, "files": [*sound["files"], *files]})
            with contextlib.suppress(InputError):  # together, as one may need another
                found, sound = _scenario(whole), whole
                continue
            for file in (None, *files):
                change = {"files": [*sound["files"], file]} if file else text
                with self._at(f"files.{file['name']}" if file else key):
                    found = _scenario(more := cast(Setup, {**sound, **change}))
                    sound = more
        return found

    def _check_matchup(self, setup: Setup) -> None:
        """An error that is about no one side is told where the answer would be."""
        if self.errors.keys() & SIDES:
            return
        try:
            self.changed.matchup(side_of(setup, "a"), side_of(setup, "b"))
        except InputError as error:
            for side in (key for key in SIDES if str(error).startswith(repr(fleet_of(setup, key)))):
                self.errors[side] = str(error)

    def _side(self, setup: Setup, side: SideKey, values: dict[str, str]) -> None:
        with self._at(side):
            text = side_of(setup, side)
            self.scenario.side(text, side)
            try:
                self.changed.side(text, side)
            except InputError as error:  # such as a marked box that the ship lacks
                own = (key for key in values if self.scenario.keys.whose(key)[:1] == side)
                named = (key for key in own if f": {key.rpartition('.')[2]} " in str(error))
                self.errors[next((f"set.{key}" for key in named), side)] = str(error).replace(
                    "_", " "
                )
