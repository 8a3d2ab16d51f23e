"""Checking a setup field by field, so that each error can stand beside its own."""

import contextlib
from collections.abc import Iterator
from typing import Any, cast

from analysis.command import Command
from analysis.options import Option
from analysis.questions.battle.command import BATTLE, REPLAY
from analysis.questions.encounter.command import ENCOUNTER
from analysis.questions.matrix.command import MATRIX
from sim.core.driver import SIDES, SideKey
from sim.errors import InputError
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from weathergage._browser.setup import KINDS, Setup, fleet_of, options_of, settings_of, side_of
from weathergage._commands import parameters_of
from weathergage._lab import scenario_of

# The option that each of these fields is.
_NUMBERS: dict[str, tuple[str, Command[Any]]] = {
    "battles": ("battles", BATTLE),
    "cell_battles": ("battles", MATRIX),
    "replay": ("battle", REPLAY),
    "seed": ("seed", BATTLE),
}
WISHES = ("win", "rounds", "hurt")
# Each may use what those before it define.
_IN_ORDER = ("ships", "house", "scene", "rules", "strategies", "trained")


def typed(setup: Setup, key: str) -> str | None:
    return cast(dict[str, str], setup)[key].strip() or None


def _read(name: str, command: Command[Any], text: str | None) -> Any:
    option = parameters_of(command)[name]
    assert isinstance(option, Option)
    return text and option.read(name, text)


def number(setup: Setup, key: str) -> int | None:
    text = typed(setup, key)
    found: int | None = _read(*_NUMBERS[key], text and text.replace(",", ""))
    return found


def _scenario(setup: Setup) -> Scenario:
    return scenario_of(options_of(setup))


class Checked:
    """`scenario` has all that is sound but the settings, and `changed` has those too."""

    def __init__(self, setup: Setup) -> None:
        self.errors: dict[str, str] = {}
        self.scenario = self._files(setup)
        values = {}
        for key, text in settings_of(setup).items():
            with self._at(f"set.{key}"):
                self.scenario.read({key: text})
                values[key] = text
        self.changed = self.scenario
        with self._at("set"):
            self.changed = self.scenario.changed(values)
        for side in SIDES:
            self._side(setup, side, values)
        self.matchup = self._matchup(setup)
        for key in _NUMBERS:
            with self._at(key):
                number(setup, key)
        for key in WISHES:
            with self._at(key):
                _read(key, ENCOUNTER, typed(setup, key))
        with self._at("play"):
            self.scenario.strategy(setup["play"] or self.scenario.default)

    @contextlib.contextmanager
    def _at(self, field: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.errors[field] = str(error)

    def _files(self, setup: Setup) -> Scenario:
        with contextlib.suppress(InputError):
            return _scenario({**setup, "set": {}})
        sound = cast(Setup, {**setup, **dict.fromkeys(_IN_ORDER, ""), "files": [], "set": {}})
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

    def _matchup(self, setup: Setup) -> Matchup | None:
        """An error that is about no one side is told where the answer would be."""
        if self.errors.keys() & SIDES:
            return None
        try:
            return self.changed.matchup(side_of(setup, "a"), side_of(setup, "b"))
        except InputError as error:
            for side in (key for key in SIDES if str(error).startswith(repr(fleet_of(setup, key)))):
                self.errors[side] = str(error)
            return None

    def _side(self, setup: Setup, side: SideKey, values: dict[str, str]) -> None:
        with self._at(side):
            text = side_of(setup, side)
            self.scenario.side(text, side)
            try:
                self.changed.side(text, side)
            except InputError as error:  # such as a marked box that the ship lacks
                own = (key for key in values if self.scenario.keys.whose(key)[:1] == side)
                named = (key for key in own if f": {key.rpartition('.')[2]} " in str(error))
                self.errors[next((f"set.{key}" for key in named), side)] = str(error)
