"""From a study file and options to a report on the disk."""

import os
from collections.abc import Iterable
from itertools import product
from typing import Any

from analysis.experiments.lab import Lab
from analysis.experiments.parameters import read_ranges, ship_parameters
from analysis.options import several
from analysis.present.render import toml_text
from analysis.questions.sensitivity.command import MOST_POINTS
from analysis.questions.tune.command import checked_axes
from analysis.questions.tune.request import TuneRequest
from analysis.report.findings import findings
from analysis.report.parts import RECOMMENDED, Plan
from analysis.report.result import ReportResult
from analysis.report.sections import SECTIONS, USUAL_SECTIONS, run
from analysis.report.study import Study
from analysis.results import header
from sim.errors import InputError, place, unknown
from sim.scenario.scenario import Scenario
from weathergage._commands import REPORT
from weathergage._files.rules import read_variant
from weathergage._files.study import StudyFile, read_study
from weathergage._files.text import announce
from weathergage._kernel import executed
from weathergage._lab import errors_naming, lab_of, scenario_of, tell_unused, with_frames_read
from weathergage._notebooks import study_notebook
from weathergage._options import OF_A_BATTLE, Options, files_named, words_of
from weathergage._outputs.folder import Folder

NOTEBOOK = "study.ipynb"


def _feature(scenario: Scenario) -> tuple[str, str]:
    """The system's own showpiece if the roster has its ships, else the first ship and the last.

    If those cannot meet as they are, the nearest ship that can takes the second's place.
    """
    showpiece, (first, *_) = scenario.system.report.feature, scenario.roster
    a, b = (each.partition(":")[0] for each in showpiece)
    # Its scripts are for a study that wants no experts, and they know nothing of a scene.
    scripted = scenario.default != scenario.expert.name and not scenario.settings.scene
    pairs = [showpiece if scripted else (a, b)] if {a, b} <= set(scenario.roster) else []
    pairs += [(first, other) for other in (*scenario.roster[::-1], *scenario.system.ships)]
    fit = (
        each for each in pairs if not (_barred(scenario, [each]) or scenario.paired(*each).notes)
    )
    return next(fit, pairs[0])


def _barred(scenario: Scenario, pairs: Iterable[tuple[str, str]]) -> InputError | None:
    """Why the scene cannot be played by one of these pairs, as a convoy cannot without merchants."""
    try:
        for pair in pairs if scenario.settings.scene else ():
            scenario.paired(*pair)
    except InputError as error:
        return error
    return None


def _plan(lab: Lab, study: StudyFile, source: Any, options: Options) -> Plan:
    """Checked in full, so that a mistake in the last section does not wait for the first."""
    scenario, system = lab.scenario, lab.scenario.system
    a, b = study.feature or _feature(scenario)
    with place("feature"):
        matchup = scenario.matchup(a, b)
    sections = USUAL_SECTIONS if study.sections is None else study.sections
    if study.sections is None and (
        why := _barred(scenario, product(scenario.roster, scenario.roster))
    ):
        sections = [name for name in sections if name not in ("matchups", "profiles")]
        announce(f"the table of matchups is left out: {why}")
    for name in sections:
        if name not in SECTIONS:
            raise unknown("section", name, SECTIONS)
    with place("play"):
        play = [scenario.strategy(name).name for name in study.play]
    variants = [
        (each, read_variant(each, scenario))
        for each in (system.house_rules if study.variants is None else study.variants)
    ]
    sweep = study.sweep
    if sweep is None:
        parameters = [
            parameter
            for parameter in ship_parameters(matchup, system.tuning.tunable[:2])[:2]
            if parameter.label in parameter.values
        ]
        sweep = [
            f"{k.label}={max(k.values[k.label] - 1, k.spec.low)}..{min(k.values[k.label] + 3, k.spec.high)}"
            for k in parameters
        ]
    with place("sweep"):
        for key in read_ranges(scenario, sweep, MOST_POINTS):
            scenario.settings.value(key, matchup)
    with place("[tune]"):
        request = TuneRequest.read(
            study.options_for("tune", {"interruptible": False}, (a, b)), scenario
        )
        checked_axes(scenario, request)
    with place("recommended"):
        advice = read_variant(study.recommended, scenario).changes if study.recommended else None
        if advice:
            sections = [*sections, "recommended"]
            request.matchups(scenario.changed(advice))
        elif "recommended" in (study.sections or ()):
            raise InputError('the section needs house rules to confirm: recommended = "fix.toml".')
    tune = ["--study", str(source)] if study.tune.model_fields_set else []
    tune = tune if study.tune.targets else [a, b, *tune]
    return Plan(
        study.title or "Balance report",
        (a, b),
        sections,
        play,
        variants,
        sweep,
        request,
        words_of(options, OF_A_BATTLE),
        words_of(options, ["roster"]),
        tune,
        advice,
        study.recommended or "",
    )


def report(given: Options) -> ReportResult:
    from analysis.report.page import laid_out, report_files

    source = given.get("study")
    study = StudyFile() if source is None else read_study(source)
    options = with_frames_read(study.options(given))
    variants = [*(study.variants or ()), *several(study.recommended)]
    folder = Folder(
        options.get("out") or "report",
        options.get("force", False),
        ("index.html", "summary.md", NOTEBOOK, *([RECOMMENDED] if study.recommended else [])),
        spared=[NOTEBOOK],
        inputs=files_named(options, variants, source),
    )
    with (
        place("" if source is None else str(source)),
        errors_naming(options),
        lab_of(REPORT, scenario_of(options, variants=variants), options) as lab,
    ):
        work = Study(lab, _plan(lab, study, source, options))
        sections = run(work)
        work.results.notes += tell_unused(lab, options, {})
    found = findings(work, sections)
    pages, advice = laid_out(work, sections, found), work.results.recommendation
    rules = toml_text(advice.rules, lab.scenario.system.name, "--rules") if advice else ""
    notebook = study_notebook(work, pages, options, folder.path)
    # A notebook that the user has edited is kept, so there is no need to run ours.
    with executed(
        notebook, folder.path / NOTEBOOK, not lab.runner.played, not folder.kept
    ) as outputs:
        files = report_files(work, pages, rules)
        folder.write({NOTEBOOK: outputs()} | files)
    if folder.kept:
        announce(f"{folder.path / NOTEBOOK} has your changes, so it was kept. --force replaces it.")
    return {
        **header("report"),
        "system": lab.scenario.system.name,
        "seed": lab.seed,
        "page": os.fspath(folder.path / "index.html"),
        "sections": [each.name for each in sections],
        "battles_played": lab.runner.played,
        "findings": found,
        "request": {"command": REPORT.name, "study": source and os.fspath(source)},
    }
