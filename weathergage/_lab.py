"""From the shared options to a scenario, and to a lab to work in."""

import contextlib
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from analysis.command import Command
from analysis.experiments.experts import EFFORTS, NO_EFFORT, Experts
from analysis.experiments.lab import BATTLES, LEARNED_BATTLES, MOST_BATTLES, Lab, battles_for
from analysis.options import several
from sim.commands import TryInstead
from sim.errors import InputError, place
from sim.run.runner import Runner
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import SCENE
from sim.scenario.settings.fields import Field
from sim.scenario.settings.unused import idle_settings
from sim.scenario.strategy.lists import SKILL
from sim.scenario.strategy.script import Stuck
from sim.system import system_named
from weathergage._commands import REPORT
from weathergage._files.frames import is_a_frame
from weathergage._files.rules import names_defined_by, read_scene, read_settings, rules_files
from weathergage._files.ships import FromFrame, read_ships
from weathergage._files.strategies import read_strategies
from weathergage._files.text import announce, source_name
from weathergage._options import OF_A_BATTLE, SHARED, Options, checked, words_of
from weathergage._progress import progress_bar

RESUME = "WEATHERGAGE_RESUME"  # set for a report's notebook, so that it replays none of the report
_EXPERT = Field("flag", "", True)


def with_frames_read(options: Options) -> Options:
    """So that all that follows meets only files and dicts."""
    if not any(map(is_a_frame, sources := several(options.get("ships")))):
        return options
    system = system_named(options.get("system") or "fate")
    read = [FromFrame(each, system) if is_a_frame(each) else each for each in sources]
    return {**options, "ships": read if read[1:] else read[0]}


def scenario_of(
    options: Options, usual_scene: str = "", variants: Sequence[Any] = (), legs: int = 0
) -> Scenario:
    """`usual_scene` is for a command that needs one. `--set` may change its keys.

    Rules and strategies may use the names that `variants` will define. `legs` is for a voyage.
    """
    system = system_named(options.get("system") or "fate")
    strategies, rules = options.get("strategies"), options.get("rules")
    files = [file for source in several(rules) for file in rules_files(source, system)]
    others = [*variants, options.get("scene"), options.get("set"), *(file.table for file in files)]
    custom = names_defined_by(others, system)
    of_stress: list[str] = []
    ships = read_ships(several(options.get("ships")), system, of_stress.append)
    scenario = Scenario.of(
        system,
        ships,
        read_strategies(several(strategies), system, custom),
        options.get("goal") or "score",
        checked(options, "skill", SKILL),
    ).knowing(custom)
    notes = {ship.name: text for ship, text in ships.items()}
    scenario = replace(scenario, ship_notes=notes, legs=legs)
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
    if usual_scene and not any(SCENE in each.values for each in last):
        scenario = scenario.staged(usual_scene)
    scenario = scenario.changed(last[0]) if last else scenario
    if of_stress and scenario.settings.rules.written.get("stress") != "condensed":
        announce(of_stress[0])
    return scenario


def _size(options: Options, usual: int) -> tuple[int, float | None]:
    battles = checked(options, "battles", usual)
    if options.get("precision") is None:
        return battles, None
    if options.get("battles") is not None:
        raise InputError("battles and precision each say when to stop. Give one of them.")
    precision = checked(options, "precision")
    if (needed := battles_for(max(precision, 1e-30))) > MOST_BATTLES:
        finest = math.ceil(1e6 / math.sqrt(MOST_BATTLES)) / 1e6
        raise InputError(
            f"a precision of {precision:g} can take {needed:,} battles. The limit is {MOST_BATTLES:,}, "
            f"which is a precision of {finest:f}."
        )
    return battles, precision


@contextlib.contextmanager
def lab_of(
    command: Command[Any], scenario: Scenario, options: Options, runner: Runner | None = None
) -> Iterator[Lab]:
    """`runner` is for a program that shares out the battles itself, as the page does."""
    size, seed = _size(options, command.battles), checked(options, "seed", 0)
    jobs = None if options.get("jobs") == -1 else checked(options, "jobs")
    if (
        effort := checked(options, "effort", command.effort)
    ) == NO_EFFORT and command.needs_training:
        raise InputError(
            f"effort cannot be {NO_EFFORT!r} for {command.name}, which needs trained play. "
            f"Allowed: {' or '.join(EFFORTS)}."
        )
    is_usual = options.get("battles") is None and size == (BATTLES, None)
    learned_battles = LEARNED_BATTLES if is_usual else None
    resume = command is REPORT or RESUME in os.environ
    with progress_bar() as progress:
        runner = runner or Runner(jobs, options.get("scheduler"), progress, resume)
        with contextlib.closing(runner):
            yield Lab(scenario, runner, Experts(runner, effort, seed), *size, seed, learned_battles)


@contextlib.contextmanager
def errors_naming(options: Options) -> Iterator[None]:
    """Adds the user's options to a command that an error suggests, and their files to a script's error."""
    try:
        yield
    except TryInstead as error:
        raise error.adding(
            words_of(options, [*OF_A_BATTLE, "battles", "precision", "seed"])
        ) from None
    except Stuck as error:
        files = (source_name(each, "strategies") for each in several(options.get("strategies")))
        raise InputError(f"{', '.join(files) or 'strategies'}: {error}") from None


def tell_unused(lab: Lab, options: Options, unused: Mapping[str, str]) -> list[str]:
    """Announces what the user set that had no effect, and returns the notes.

    `unused` has the options that this command had no use for, each with the reason.
    """
    if not lab.experts.used:
        why = f"no side here plays {lab.scenario.expert.name}"
        unused = {"expert": why, "effort": why, **unused}
    if not any(each.has_ordinary for each in lab.seen):
        unused = {"skill": f"no side here plays {lab.scenario.ordinary.name}", **unused}
    notes = [
        f"{SHARED[key].short or f'--{key}'} changed nothing, as {why}."
        for key, why in unused.items()
        if options.get(key)
    ]
    for note in (notes := [*notes, *idle_settings(lab.scenario, list(lab.seen))]):
        announce(note)
    return notes
