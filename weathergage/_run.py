"""From what a user gives to a request, and from a request to its result."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from analysis.command import Command, MatchupRequest, PairRequest, R, Request
from analysis.experiments.inputs import inputs_of
from analysis.experiments.lab import Lab
from analysis.present.kinds import NothingToSave
from analysis.questions.battle.command import BATTLE
from analysis.questions.price.result import PriceResult
from analysis.questions.voyage.request import AboutAVoyage
from sim.core.driver import SIDES
from sim.errors import InputError, place
from sim.run.runner import Runner
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import SCENE
from sim.scenario.wording.settings import changes_in_words
from weathergage._commands import FOR_A_VOYAGE
from weathergage._files.rules import read_variant, variants_in
from weathergage._files.text import announce, path_of
from weathergage._files.voyage import is_a_voyage, read_voyage
from weathergage._lab import errors_naming, lab_of, scenario_of, tell_unused, with_frames_read
from weathergage._options import OF_A_BATTLE, Options, files_named, words_of
from weathergage._outputs.forms import Out, claim_out
from weathergage._outputs.ownership import sealed
from weathergage._outputs.priced import is_a_sheet, priced
from weathergage._outputs.records import claim_records, write_records
from weathergage._outputs.writing import check_not_read, save
from weathergage._result import Result


def ask(
    command: Command[Any], given: Options, runner: Runner | None = None, final: bool = True
) -> Result:
    """`given` has the command's own options and the shared ones. Only a `final` answer has notes."""
    study = given.get("study")
    if study is not None:
        from weathergage._files.study import read_study  # pydantic is slow to load

        given = (file := read_study(study)).options_for(command.name, given, file.feature)
    command, given = _for_its_subject(command, given)
    voyage = read_voyage(given["voyage"]) if issubclass(command.request, AboutAVoyage) else None
    if voyage:
        command = replace(command, effort="quick") if given.get("win") is not None else command
        given = voyage.options(given)
    given = with_frames_read(given)
    variants = [*variants_in(given.get("variants")), *variants_in(given.get("variant"))]
    sources = [*(source for source, _ in variants), *(voyage.sources if voyage else ())]
    inputs = files_named(given, sources, study, given.get("voyage"))
    for path in () if given.get("force") else filter(None, map(given.get, ("out", "records"))):
        check_not_read(path_of(path.path if isinstance(path, Out) else path), inputs)
    with errors_naming(given):
        with place(voyage.origin if voyage else ""):
            scenario = scenario_of(given, command.scene, sources, len(voyage.legs) if voyage else 0)
            worked_out = {
                "variants": [read_variant(source, scenario, name) for source, name in variants],
                "typed": words_of(_as_played(command, scenario, given), OF_A_BATTLE),
                "voyage": voyage and voyage.read(scenario, given),
            }
            request = command.request.read({**given, **worked_out}, scenario)
        with lab_of(command, scenario, given, runner) as lab:
            changes = _changes(request, scenario)
            return answer(command, request, replace(lab, final=final), given, inputs, changes)


def _for_its_subject(command: Command[Any], given: Options) -> tuple[Command[Any], Options]:
    """Its form for a voyage, if one is in the place of the sides. What follows then moves up."""
    if (other := FOR_A_VOYAGE.get(command.name)) is None or other is command:
        return command, given
    a, b = given.get("a"), given.get("b")
    if not is_a_voyage(a) or (isinstance(a, str) and isinstance(b, str) and not os.path.isfile(a)):
        if b is None and issubclass(command.request, PairRequest):
            raise InputError(f"{command.name} needs two sides, or a voyage's file in their place.")
        return command, given
    following = [*other.request.declared()][1]
    return other, {following: b, **given, "voyage": a, "a": None, "b": None}


def _changes(request: Request, scenario: Scenario) -> list[str]:
    sides = ((key, getattr(request, key, None)) for key in SIDES)
    if isinstance(request, MatchupRequest):
        return changes_in_words(scenario, request.matchup.sides)
    return changes_in_words(scenario, [scenario.side(text, key) for key, text in sides if text])


def _as_played(command: Command[Any], scenario: Scenario, given: Options) -> Options:
    """With what this command assumes and `battle` would not."""
    own = {"effort": command.effort} if command.effort != BATTLE.effort else {}
    if scenario.layers and scenario.layers[0].values == {SCENE: command.scene}:
        own["scene"] = command.scene
    return own | {key: each for key, each in given.items() if each is not None}


def answer(
    command: Command[R],
    request: R,
    lab: Lab,
    options: Options,
    inputs: Sequence[Path],
    changes: Sequence[str],
    notes: bool = True,
) -> Result:
    """Checks the files to be written, does the work, and writes them.

    `inputs` are the files read, and `changes` tells what the user changed.
    """
    assert command.answer
    kind, force = command.kind_of(request), options.get("force", False)
    if (out := options.get("out")) is not None:
        path, form = claim_out(out, kind, force, inputs)
        with place(f"cannot write {path}"):
            request = request.to_be_saved_as(form, lab.scenario)
    if (records := options.get("records")) is not None:
        records = claim_records(records, out, force, inputs)

    data: Any = command.answer(replace(lab, last=not records), request)
    if records and command.records:
        step = lab.doing("Writing the records", last=True)
        write_records(records, command.records(step, request, data))
    data = {
        **lab.experts.embedded_in(data),
        "request": {"command": command.name, **request.written},
    }
    if lab.seen and not isinstance(request, MatchupRequest):
        data["inputs"] = inputs_of(lab)
    if lab.seen and changes:
        data["changes"] = changes
    if notes and lab.final:
        tell_unused(lab, options, _unused(command, request, data))

    if kind.for_print and (options.get("printed") or (out is not None and form == "html")):
        data = kind.for_print(lab, data)
    result = Result(data, inputs, bool(options.get("details")))
    if out is not None:
        claimed = claim_out(out, kind, force, inputs)  # again, as it may have been edited meanwhile
        _write(result, claimed, options)
    return result


def _unused(command: Command[Any], request: Request, data: Mapping[str, Any]) -> dict[str, str]:
    unused = dict(command.ignores)
    if data.get("exact"):
        unused |= dict.fromkeys(("battles", "precision", "seed", "scheduler"), "the odds are exact")
    return unused if request.uses_roster else unused | {"roster": "the sides are named"}


def _write(result: Result, out: Out, options: Options) -> None:
    assert out.form
    ships = options.get("ships")
    if result._kind.has_prices and is_a_sheet(out.form, ships):
        if ships is not None and options.get("roster"):
            announce(f"in {out.path}, any ship that --roster left out keeps its old cost.")
        sheet = priced(ships, cast(PriceResult, result._data), out.form)
        save(out.path, sealed(sheet, out.form, "price") if out.form == "toml" else sheet, "price")
        return
    try:
        result._write(out)
    except NothingToSave:
        announce(f"nothing reaches the target, so {out.path} was not written.")
