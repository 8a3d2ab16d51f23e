"""Running a saved result again, from its file alone."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Literal

from analysis.experiments.inputs import scenario_from
from sim.core.network import Network
from sim.errors import InputError, place, show
from sim.scenario.scenario import Scenario
from sim.system import system_named
from weathergage._commands import command_of
from weathergage._files.text import announce, path_of
from weathergage._lab import errors_naming, lab_of
from weathergage._migrations import matchups_in, upgraded
from weathergage._options import SCENARIO, Options, files_named
from weathergage._restored import damage_told
from weathergage._result import Result, load
from weathergage._run import answer

_UNCOMPARED = (
    "weathergage",
    "notes",
    "no_switch",
    "description",
    "request",
    "question",
    "fight",
    "pages",
    "strategies",  # ours gain rules for new choices, and any that matter show in the figures
)
_SIZE = ("battles", "precision")


def _way_of(data: Mapping[str, Any]) -> Literal["exact", "learned", None]:
    """How all its experts came to play, if all did so alike. The limits may have moved since."""
    if "experts" not in data:
        return None
    if not data["experts"]:
        return None if data.get("margin") else "exact"
    return None if '"solved": true' in json.dumps(data) else "learned"


def _differences(saved: Any, now: Any, where: str = "") -> Iterator[str]:
    """A later release may add keys."""
    if isinstance(saved, dict) and isinstance(now, dict):
        for key in (key for key in saved if key not in _UNCOMPARED):
            yield from _differences(saved[key], now.get(key), f"{where}.{key}")
    elif isinstance(saved, list) and isinstance(now, list):
        if len(saved) != len(now):
            yield f"{where[1:]} had {len(saved)} entries, and has {len(now)}"
        for number, pair in enumerate(zip(saved, now, strict=False), 1):
            yield from _differences(*pair, f"{where}.{number}")
    elif saved != now and not (
        isinstance(saved, float) and isinstance(now, float) and abs(saved - now) < 1e-9
    ):
        yield f"{where[1:]} was {show(saved)}, and is {show(now)}"


def rerun(given: Options) -> Result:
    source = given["result"]
    saved, where = load(source).to_dict(), str(path_of(source))
    if changes := [key for key in SCENARIO if given.get(key) or given.get(key) is False]:
        raise InputError(
            f"rerun takes no --{changes[0]}, as {where} says what is played. "
            "Allowed: -n, --precision, --seed, and the options for where to play and what to write."
        )
    if not ("inputs" in saved or matchups_in(saved)):
        raise InputError(
            f"{where}: a result of {saved['kind']} holds no battles to run again. Allowed: one of a command that plays, such as battle."
        )
    with place(where), damage_told():
        stored = saved.get("experts", {}) | saved.get("challengers", {})
        networks = {key: Network.read(each) for key, each in stored.items()}
        trained = [networks[digest] for digest in saved.get("trainings", ())]
        data = upgraded(saved, networks)
        command = command_of(data["request"])
        if inputs := data.get("inputs"):
            scenario = scenario_from(inputs, networks)
        else:
            inputs, scenario = data, Scenario.of(system_named(data["system"]))
        request = command.request.held_in(data, scenario, networks)
    assert command.answer
    command = replace(command, answer=place(where)(command.answer))  # so its errors name the file

    given = {key: each for key, each in given.items() if each is not None}
    resized, resampled = given.keys() & _SIZE, given.keys() & {*_SIZE, "seed"}
    size = {} if resized else {key: inputs.get(key) for key in _SIZE}
    options = {**size, "seed": inputs.get("seed"), "effort": data.get("effort"), **given}
    with errors_naming(options), lab_of(command, scenario, options) as lab:
        lab.experts.recalled += [] if resampled and command.searches else trained
        lab.experts.only = None if command.searches else _way_of(data)
        lab = lab if resized else replace(lab, learned_battles=inputs.get("learned_battles"))
        result = answer(
            command,
            request,
            lab,
            options,
            files_named({}, source),
            saved.get("changes", ()),
            notes=False,
        )
    if not resampled and (difference := next(_differences(saved, result.to_dict()), None)):
        announce(
            f"{where}: this run differs from the saved one: {difference}. The file was edited, or is "
            "from a release that asked or answered otherwise, or kept fewer of its inputs."
        )
    return result
