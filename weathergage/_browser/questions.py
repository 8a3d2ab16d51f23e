"""Each of the page's views, as the command that answers it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self, cast

from analysis.options import several
from analysis.present.render import toml_text
from sim.commands import command_line
from sim.core.driver import SIDES
from sim.errors import InputError
from sim.learn.choices import OtherChoices, check_saved
from sim.run.runner import Runner
from sim.scenario.scenario import Scenario
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.sides import seat_in
from sim.scenario.strategy.lists import DEFAULT, ORDINARY
from sim.scenario.voyage.keys import LEG
from weathergage._browser.checks import WISHES, number, typed
from weathergage._browser.legs import VOYAGE, WIN, has_open_legs, voyage_of
from weathergage._browser.setup import (
    CREWS,
    TRAINED,
    Setup,
    fleet_of,
    options_of,
    settings_of,
    side_of,
)
from weathergage._commands import COMMANDS
from weathergage._lab import scenario_of
from weathergage._options import SCENARIO, words_of
from weathergage._result import Result
from weathergage._run import ask

CELL_BATTLES = 2000
ALL_SHIPS = "all-ships.json"


@dataclass(frozen=True)
class Call:
    name: str
    sides: Sequence[str]
    options: dict[str, Any]
    own: dict[str, Any] = field(default_factory=dict)  # the command's own options
    voyage: dict[str, Any] | None = None  # in the place of the sides

    @property
    def files(self) -> dict[str, bytes]:
        """That its command needs besides the setup's own."""
        if not self.voyage:
            return {}
        return {
            VOYAGE: toml_text(
                self.voyage, self.scenario().system.name, "the command voyage."
            ).encode()
        }

    def given(self, **options: Any) -> Self:
        return replace(self, options=self.options | options)

    def answered_by(self, runner: Runner, final: bool) -> Result:
        sides: dict[str, Any] = dict(zip(SIDES, self.sides, strict=False))
        sides |= {"voyage": self.voyage, "printed": True} if self.voyage else {}
        return ask(COMMANDS[self.name], sides | self.own | self.options, runner, final)

    @property
    def command(self) -> str:
        keys = (*SCENARIO, "battles", "seed")
        own = (
            w
            for k, v in self.own.items()
            for each in several(v)
            for w in (f"--{k.replace('_', '-')}", str(each))
        )
        options = self.options | ({"ships": ALL_SHIPS} if self.has_several_ship_files else {})
        voyage = [VOYAGE] if self.voyage else []
        return command_line(self.name, *self.sides, *voyage, *own, *words_of(options, keys))

    @property
    def has_several_ship_files(self) -> bool:
        """The command line takes one, so the setup's files then have another that holds them all."""
        return len(self.options.get("ships", ())) > 1

    def scenario(self) -> Scenario:
        return scenario_of(self.options, variants=self.own.get("variant", ()))


def _call(name: str, setup: Setup, sides: Sequence[str], **own: Any) -> Call:
    options: dict[str, Any] = options_of(setup) | {"seed": number(setup, "seed")}
    if not any(each.rpartition(":")[2] == TRAINED for each in (*sides, own.get("play") or "")):
        files = options.get("strategies", [])
        options["strategies"] = [each for each in files if each != f"{TRAINED}.json"]
    return Call(name, sides, options, own)


def _expert(setup: Setup) -> str:
    return _call("battle", setup, ()).scenario().expert.name


def _sides(setup: Setup) -> list[str]:
    """`expert` goes unnamed, as naming it would ask for its slack."""
    expert = _expert(setup)
    return [side_of(setup, key, "" if setup[key]["strategy"] == expert else None) for key in SIDES]


def _replaced(setup: Setup, olds: Sequence[str], new: str) -> Setup:
    """With another strategy wherever one of these is played."""

    def played(strategy: str) -> str:
        return new if strategy in olds else strategy

    a, b = ({**setup[key], "strategy": played(setup[key]["strategy"])} for key in SIDES)
    return cast(Setup, {**setup, "a": a, "b": b, "play": played(setup["play"])})


def with_scripts(setup: Setup) -> Setup:
    """With the usual script in the place of each expert."""
    return _replaced(setup, ("", _expert(setup), ORDINARY), DEFAULT)


def saved_expert_is_unfit(setup: Setup) -> bool:
    """Is it named, under rules with other choices than those that it learned?"""
    named = (setup["play"], *(setup[key]["strategy"] for key in SIDES))
    if not setup["trained"] or TRAINED not in named:
        return False
    scenario = scenario_of(options_of(setup))
    # A view that lacks a side leaves its ship unnamed.
    a, b = (fleet_of(setup, key) or scenario.roster[0] for key in SIDES)
    try:
        check_saved(scenario.paired(f"{a}:{TRAINED}", b).matchup)
    except OtherChoices:
        return True
    except InputError:  # which is told when the view's own matchups are made
        pass
    return False


def _battle(setup: Setup) -> Call:
    return _call("battle", setup, _sides(setup)).given(battles=number(setup, "battles"))


def _seat_of(key: str) -> str:
    return seat_in(key.rpartition(".")[0])


def without_house_rules(setup: Setup) -> Setup:
    """The sides and the scene stay as they are."""
    own = {k: v for k, v in settings_of(setup).items() if _seat_of(k)}
    files = [each for each in setup["files"] if each["kind"] != "rules"]
    return {**setup, "house": [], "rules": "", "forms": [], "files": files, "set": own}


def has_house_rules(setup: Setup) -> bool:
    return options_of(setup) != options_of(without_house_rules(setup))


def _compare(setup: Setup) -> Call:
    """A saved expert knows only one of the two games, so `expert` takes its place."""
    setup = _replaced(setup, [TRAINED], "")
    plain = without_house_rules(setup)
    texts = [setup["rules"], *(each["text"] for each in setup["files"] if each["kind"] == "rules")]
    # In a battle a side's own changes come last. Here the variant does, so it repeats them.
    pairs = [
        f"{key}={each}"
        for key, each in settings_of(setup).items()
        if key not in plain["set"] or any(key.rpartition(".")[2] in text for text in texts)
    ]
    has_crews = any(CHARACTERS in text for text in texts)
    files = [each for each in options_of(setup).get("rules", ()) if each != CREWS or has_crews]
    variant = "+".join([*files, *([",".join(pairs)] if pairs else [])])
    call = _call("compare", plain, _sides(setup), variant=[variant])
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
    wishes = {key: typed(setup, key) for key in (*WISHES, "including")}
    if setup["settled"]:
        del wishes["including"], wishes["min_ships"]
    return _call("encounter", setup, sides, **wishes)


def _voyage(setup: Setup) -> Call:
    table = voyage_of(setup)
    sides = [table["party"], *(each.get("enemy", "") for each in table[LEG])]
    win = (typed(setup, "night_win") or WIN) if has_open_legs(table) else None
    return replace(_call("voyage", setup, sides, win=win), sides=(), voyage=table)


def overview_of(setup: Setup) -> Call:
    return _call("overview", setup, ()).given(battles=CELL_BATTLES, skill=None)


def tuning_of(view: str, setup: Setup) -> Call:
    """A saved expert knows only the game as it stands, so `expert` takes its place."""
    setup = _replaced(setup, [TRAINED], "")
    return _call("tune", setup, () if view == "roster" else _sides(setup))


def call_of(view: str, setup: Setup) -> Call:
    if saved_expert_is_unfit(setup):
        setup = _replaced(setup, [TRAINED], "")
    if view == "rules" and has_house_rules(setup):
        return _compare(setup)
    if view == "replay":
        return _call("replay", setup, _sides(setup), battle=number(setup, "replay") or 0)
    return {"roster": _matrix, "encounter": _encounter, "voyage": _voyage}.get(view, _battle)(setup)
