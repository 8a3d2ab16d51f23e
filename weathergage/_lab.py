"""Checking the shared options, and turning them into a lab to work in."""

import contextlib
import math
import os
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from analysis.experiments.experts import EFFORTS, NO_EFFORT, Experts
from analysis.experiments.inputs import inputs_of
from analysis.experiments.lab import BATTLES, LEARNED_BATTLES, MOST_BATTLES, Lab, battles_for
from analysis.questions.encounter import command as encounter
from analysis.questions.encounter.result import EncounterResult
from analysis.questions.overview.command import BATTLES as OVERVIEW_BATTLES
from analysis.questions.price.command import BATTLES as PRICE_BATTLES
from analysis.results import Header
from sim.commands import TryInstead
from sim.core.progress import Progress
from sim.errors import InputError, place, show, unknown
from sim.run.runner import Runner
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import SCENE
from sim.scenario.settings.fields import Field
from sim.scenario.settings.unused import idle_settings
from sim.scenario.strategy.script import Stuck
from sim.system import system_named
from weathergage._files.forms import Out, claim_out
from weathergage._files.rules import names_defined_by, read_scene, read_settings, rules_files
from weathergage._files.ships import read_ships
from weathergage._files.strategies import read_strategies
from weathergage._files.text import announce, source_name
from weathergage._options import SCENARIO, SHARED, Options, files_named, several, words_of
from weathergage._progress import progress_bar
from weathergage._result import Result

_ONE_MATCHUP = ("battle", "replay", "solve", "train")  # which holds all that they were given
# The battles and the scene, for the commands that have their own.
_USUAL = {
    "encounter": (encounter.BATTLES, encounter.SCENE),
    "price": (PRICE_BATTLES, encounter.SCENE),
    "overview": (OVERVIEW_BATTLES, ""),
}
_OF_THE_ROSTER = ("overview", "matrix", "compare_roster", "tune", "price", "report")
MOST_SEED = 2**63 - 1
RESUME = "WEATHERGAGE_RESUME"  # set for a report's notebook, so that it replays none of the report
_EXPERT = Field("flag", "", True)
_EFFORT = Field("word", "", "normal", words=(*EFFORTS, NO_EFFORT))
# Their answers rest on play that is solved or learned.
_NEED_EFFORT = ("train", "advise", "overview", "tune", "price", "report")


@dataclass(frozen=True)
class Host:
    """What a program that shares out the battles itself, as the web page does, may replace."""

    runner: Callable[[int | None, str | None, Progress, bool], Runner] = Runner
    checks_settings: bool = True


HOST = ContextVar("host", default=Host())  # noqa: B039  # it is frozen


def whole(name: str, value: object, low: int, high: int, default: Any = None) -> Any:
    return default if value is None else Field("whole", name, 0, low, high).read(name, value)


def fraction(name: str, value: Any, default: float, open_below: bool = False) -> float:
    if value is None:
        return default
    if (
        isinstance(value, bool)
        or not isinstance(value, int | float)
        or not 0 <= value <= 1
        or (open_below and not value)
    ):
        raise InputError(
            f"{name} cannot be {show(value)}. Allowed: a number {'above' if open_below else 'from'} 0, up to 1."
        )
    return float(value)


def scenario_of(options: Options, usual_scene: str = "", variants: Sequence[Any] = ()) -> Scenario:
    """`usual_scene` is for a command that needs one. `--set` may change its keys.

    Rules and strategies may use the names that `variants` will define.
    """
    system = system_named(options.get("system") or "fate")
    ships, strategies, rules = options.get("ships"), options.get("strategies"), options.get("rules")
    files = [file for source in several(rules) for file in rules_files(source, system)]
    others = [*variants, options.get("scene"), options.get("set"), *(file.table for file in files)]
    custom = names_defined_by(others, system)
    scenario = Scenario.of(
        system,
        read_ships(several(ships), system),
        read_strategies(several(strategies), system, custom),
        options.get("goal") or "score",
    ).knowing(custom)
    chosen = options.get("expert") is not None
    if _EXPERT.read("expert", options["expert"] or False) if chosen else _EXPERT.default:
        scenario = replace(scenario, default=scenario.expert.name)
    scenario = replace(scenario, default_is_chosen=chosen)
    if roster := several(options.get("roster")):
        with place("roster"):
            scenario = replace(
                scenario,
                roster=tuple(dict.fromkeys(scenario.keys.ship(str(name)).name for name in roster)),
            )
    if (scene := options.get("scene")) is not None:
        scenario = scenario.changed(read_scene(scene, scenario))
    for file in files:
        layer = file.read(scenario)
        if layer.house and layer in scenario.layers:
            announce(f"{file.origin or 'a table of rules'} is given twice, and counts once.")
        scenario = scenario.changed(layer)
    with place("--set"):
        last = [read_settings(settings, scenario)] if (settings := options.get("set")) else []
    chosen = any(SCENE in each.values for each in (*scenario.layers, *last))
    if usual_scene and not (chosen or scenario.settings.scene):
        layers = (scenario.read({SCENE: usual_scene}), *scenario.layers)
        scenario = replace(scenario, layers=layers)
    return scenario.changed(last[0]) if last else scenario


def _size(options: Options, usual: int) -> tuple[int, float | None]:
    battles = whole("battles", options.get("battles"), 1, MOST_BATTLES, usual)
    if options.get("precision") is None:
        return battles, None
    if options.get("battles") is not None:
        raise InputError("battles and precision each say when to stop. Give one of them.")
    precision = fraction("precision", options["precision"], 0, open_below=True)
    if (needed := battles_for(max(precision, 1e-30))) > MOST_BATTLES:
        finest = math.ceil(1e6 / math.sqrt(MOST_BATTLES)) / 1e6
        raise InputError(
            f"a precision of {precision:g} can take {needed:,} battles. The limit is {MOST_BATTLES:,}, "
            f"which is a precision of {finest:f}."
        )
    return battles, precision


def _effort(options: Options, kind: str) -> str:
    effort: str = _EFFORT.read("effort", options.get("effort") or "normal")
    if effort == NO_EFFORT and kind in _NEED_EFFORT:
        raise InputError(
            f"effort cannot be {NO_EFFORT!r} for {kind}, which needs trained play. "
            f"Allowed: {' or '.join(EFFORTS)}."
        )
    return effort


@contextlib.contextmanager
def lab_of(
    options: Options,
    kind: str = "",
    resume: bool = False,
    battles: int = BATTLES,
    saved: Scenario | None = None,
    usual_scene: str = "",
    variants: Sequence[Any] = (),
) -> Iterator[Lab]:
    for key in options:
        if key not in SHARED:
            raise unknown("option", key, SHARED)
    scenario, size = saved or scenario_of(options, usual_scene, variants), _size(options, battles)
    seed = whole("seed", options.get("seed"), 0, MOST_SEED, 0)
    jobs = None if options.get("jobs") == -1 else whole("jobs", options.get("jobs"), 1, 1024)
    effort = _effort(options, kind)
    is_usual = options.get("battles") is None and size == (BATTLES, None)
    learned_battles = LEARNED_BATTLES if is_usual else None
    resume = resume or RESUME in os.environ
    with (
        progress_bar() as progress,
        contextlib.closing(
            HOST.get().runner(jobs, options.get("scheduler"), progress, resume)
        ) as runner,
    ):
        try:
            yield Lab(scenario, runner, Experts(runner, effort, seed), *size, seed, learned_battles)
        except TryInstead as error:
            keys = [key for key in (*SCENARIO, "battles", "precision", "seed") if key != "roster"]
            raise error.adding(words_of(options, keys)) from None
        except Stuck as error:
            files = (source_name(each, "strategies") for each in several(options.get("strategies")))
            raise InputError(f"{', '.join(files) or 'strategies'}: {error}") from None


def tell_unused(lab: Lab, options: Options, result: Header) -> list[str]:
    """Announces what the user set that had no effect, and returns the notes."""
    kind, unused = result["kind"], dict[str, str]()
    if not lab.experts.used:
        unused |= dict.fromkeys(
            ("expert", "effort"), f"no side here plays {lab.scenario.expert.name}"
        )
    if result.get("exact"):
        unused |= dict.fromkeys(("battles", "precision", "seed", "scheduler"), "the odds are exact")
    searched = kind == "encounter" and cast(EncounterResult, result)["search"]["b"] is None
    if kind == "overview":
        unused |= dict.fromkeys(("scene", "goal"), "an overview has its own scenes")
    if lab.seen and kind not in _OF_THE_ROSTER and not searched:
        unused["roster"] = "the sides are named"
    notes = [
        f"{SHARED[key].short or f'--{key}'} changed nothing, as {why}."
        for key, why in unused.items()
        if options.get(key)
    ]
    for note in (notes := [*notes, *idle_settings(lab.scenario, list(lab.seen))]):
        announce(note)
    return notes


def out_of(options: Options, kind: str, inputs: Sequence[Path] = ()) -> Out | None:
    """`inputs` are the files that the command reads, besides those in its options."""
    if (out := options.get("out")) is None:
        return None
    return claim_out(out, kind, options.get("force", False), [*inputs, *files_named(options)])


def run(
    options: Options,
    work: Callable[[Lab], Header],
    kind: str,
    saved: Scenario | None = None,
    variants: Sequence[Any] = (),
    source: object = None,
) -> Result:
    """Check everything, do the work, and write the result if `out` asks for it.

    `kind` is the result's. `saved` is the scenario of a result that is run again, and `source` is
    the file of that result, or of a study.
    """
    inputs = files_named(options, variants, source)
    out_of(options, kind, inputs)
    battles, scene = _USUAL.get(kind, (BATTLES, ""))
    with lab_of(
        options, kind, battles=battles, saved=saved, usual_scene=scene, variants=variants
    ) as lab:
        data = lab.experts.embedded_in(work(lab))
        if lab.seen and data["kind"] not in _ONE_MATCHUP:
            data = cast(Header, {**data, "inputs": inputs_of(lab)})
        if not saved and HOST.get().checks_settings:
            tell_unused(lab, options, data)
    result = Result(data, inputs)
    if out := out_of(options, kind, inputs):  # again, as the file may have been edited meanwhile
        if out.form == "toml" and result._found_nothing:
            announce(f"nothing reaches the target, so {out.path} was not written.")
        else:
            result._write(out)
    return result
