"""Each of the page's views, as the command that answers it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, cast

from sim.commands import command_line
from sim.core.driver import SIDES
from sim.spec.scenario import Scenario
from sim.spec.sides import seat_in
from sim.spec.strategy import DEFAULT
from weathergage import _api
from weathergage._browser.checks import WISHES, number, typed
from weathergage._browser.setup import (
    TRAINED,
    Setup,
    fleet_of,
    options_of,
    settings_of,
    side_of,
)
from weathergage._lab import scenario_of
from weathergage._options import SCENARIO, Options, several, words_of
from weathergage._result import Result

CELL_BATTLES = 2000


@dataclass(frozen=True)
class Call:
    name: str
    sides: Sequence[str]
    options: dict[str, Any]
    own: dict[str, Any] = field(default_factory=dict)  # the command's own options

    def given(self, **options: Any) -> Self:
        return replace(self, options=self.options | options)

    def __call__(self) -> Result:
        result: Result = getattr(_api, self.name)(*self.sides, **self.own, **self.options)
        return result

    @property
    def command(self) -> str:
        keys = (*SCENARIO, "battles", "seed")
        own = (w for k, v in self.own.items() for each in several(v) for w in (f"--{k}", str(each)))
        return command_line(self.name, *self.sides, *own, *words_of(self.options, keys))

    def scenario(self) -> Scenario:
        return scenario_of(cast(Options, self.options))


def _call(name: str, setup: Setup, sides: Sequence[str], **own: Any) -> Call:
    options: dict[str, Any] = options_of(setup) | {"seed": number(setup, "seed")}
    if not any(each.rpartition(":")[2] == TRAINED for each in (*sides, own.get("play") or "")):
        files = options.get("strategies", [])
        options["strategies"] = [each for each in files if each != f"{TRAINED}.json"]
    return Call(name, sides, options, own)


def _expert(setup: Setup) -> str:
    return _call("battle", setup, ()).scenario().expert.name


def _sides(setup: Setup, *as_usual: str) -> list[str]:
    """`expert` goes unnamed, as do the strategies `as_usual`. Naming it would ask for its slack."""
    unnamed = (_expert(setup), *as_usual)
    return [side_of(setup, key, "" if setup[key]["strategy"] in unnamed else None) for key in SIDES]


def with_scripts(setup: Setup) -> Setup:
    """With the usual script in the place of each expert."""
    expert = _expert(setup)

    def scripted(strategy: str) -> str:
        return DEFAULT if strategy in ("", expert) else strategy

    a, b = ({**setup[key], "strategy": scripted(setup[key]["strategy"])} for key in SIDES)
    return cast(Setup, {**setup, "a": a, "b": b, "play": scripted(setup["play"])})


def _battle(setup: Setup) -> Call:
    return _call("battle", setup, _sides(setup)).given(battles=number(setup, "battles"))


def _seat_of(key: str) -> str:
    return seat_in(key.rpartition(".")[0])


def without_house_rules(setup: Setup) -> Setup:
    """The sides and the scene stay as they are."""
    own = {k: v for k, v in settings_of(setup).items() if _seat_of(k)}
    return {**setup, "house": [], "rules": "", "set": own}


def has_house_rules(setup: Setup) -> bool:
    return options_of(setup) != options_of(without_house_rules(setup))


def _compare(setup: Setup) -> Call:
    """A saved expert knows only one of the two games, so `expert` takes its place."""
    plain = without_house_rules(setup)
    # In a battle a side's own changes come last. Here the variant does, so it repeats them.
    pairs = [
        f"{key}={each}"
        for key, each in settings_of(setup).items()
        if key not in plain["set"] or key.rpartition(".")[2] in setup["rules"]
    ]
    variant = "+".join([*options_of(setup).get("rules", ()), *[",".join(pairs)] * bool(pairs)])
    call = _call("compare", plain, _sides(plain, TRAINED), variant=[variant])
    return call.given(battles=number(setup, "battles"))


def _matrix(setup: Setup) -> Call:
    play = setup["play"] or _call("matrix", setup, ()).scenario().default
    battles = number(setup, "cell_battles") or CELL_BATTLES
    return _call("matrix", setup, (), play=play).given(battles=battles)


def _encounter(setup: Setup) -> Call:
    sides = [side_of(setup, "a")]
    if setup["settled"]:
        sides.append(fleet_of(setup, "b"))
    else:
        kept = {k: v for k, v in setup["set"].items() if _seat_of(k)[:1] != "b"}
        setup = {**setup, "set": kept}
    return _call("encounter", setup, sides, **{key: typed(setup, key) for key in WISHES})


def call_of(view: str, setup: Setup) -> Call:
    if view == "rules" and has_house_rules(setup):
        return _compare(setup)
    if view == "replay":
        return _call("replay", setup, _sides(setup), battle=number(setup, "replay") or 0)
    return {"roster": _matrix, "encounter": _encounter}.get(view, _battle)(setup)
