"""From a study file and options to a report on the disk."""

import os
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, cast

from analysis.experiments.lab import Lab
from analysis.experiments.parameters import read_ranges, ship_parameters
from analysis.questions.sensitivity.command import MOST_POINTS
from analysis.questions.tune.axes import Aim
from analysis.questions.tune.command import checked_axes
from analysis.questions.tune.constraints import Target, TuneConstraints
from analysis.report.findings import findings
from analysis.report.parts import RECOMMENDED, Plan
from analysis.report.result import ReportResult
from analysis.report.sections import SECTIONS, USUAL_SECTIONS, run
from analysis.report.study import Study
from analysis.results import header
from sim.errors import InputError, place, unknown
from sim.scenario.scenario import Scenario
from weathergage._files.folder import Folder
from weathergage._files.rules import read_variant, toml_text
from weathergage._files.study import StudyFile, TargetTable, read_study
from weathergage._files.text import announce
from weathergage._kernel import executed
from weathergage._lab import fraction, lab_of, tell_unused
from weathergage._notebooks import study_notebook
from weathergage._options import SCENARIO, SHARED, Options, files_named, pairs_of, several, words_of
from weathergage._wishes import read_required, read_rounds

REPORT_BATTLES = 5000
NOTEBOOK = "study.ipynb"


def opened(source: Any, options: Options) -> tuple[StudyFile, Options]:
    """A study, and its options with the caller's on top."""
    study = StudyFile() if source is None else read_study(source)
    merged: dict[str, Any] = {
        key: value for key, value in study if key in SHARED and value not in (None, [], {})
    }
    given = {key: value for key, value in options.items() if value is not None and value != []}
    if given.keys() & {"battles", "precision"}:
        merged = {
            key: value for key, value in merged.items() if key not in ("battles", "precision")
        }
    if "set" in merged or "set" in given:
        given["set"] = pairs_of(merged.get("set")) + pairs_of(given.get("set"))
    return study, cast(Options, merged | given)


def _target(table: TargetTable, target: float, tolerance: float) -> Target:
    with place(f"the target for {table.a} v {table.b}"):
        if table.low is None and table.high is None:
            middle = fraction("target", table.target, target)
            reach = fraction("tolerance", table.tolerance, tolerance, open_below=True)
            return Target(
                table.a,
                table.b,
                max(round(middle - reach, 12), 0),
                min(round(middle + reach, 12), 1),
            )
        low, high = fraction("low", table.low, 0), fraction("high", table.high, 1)
        if low >= high or table.target is not None:
            raise InputError(
                f"it runs from {low:g} to {high:g}. Give low below high, or else a target."
            )
        return Target(table.a, table.b, low, high)


def aim_of(study: StudyFile, sides: Sequence[str] | None, **given: Any) -> Aim:
    """What `tune` aims at. `sides` counts only where the study lists no targets."""
    asked = dict(study.tune) | {
        key: value
        for key, value in given.items()
        if value is not None and value is not False and value != []
    }
    target = fraction("target", asked["target"], 0.5)
    tolerance = fraction("tolerance", asked["tolerance"], 0.05, open_below=True)
    tables = asked["targets"] or ([TargetTable(a=str(sides[0]), b=str(sides[1]))] if sides else [])
    if not tables:
        raise InputError("tune needs two sides, or a study with [[tune.targets]].")
    return Aim(
        [_target(each, target, tolerance) for each in tables],
        asked["vary"] or [],
        [str(each) for each in several(asked["lock"])],
        bool(asked["rules_only"]),
        TuneConstraints(
            fraction("max_stalemate", asked["max_stalemate"], 0.2),
            read_rounds(asked["rounds"]),
            read_required(asked["require"]),
        ),
    )


def _feature(scenario: Scenario) -> tuple[str, str]:
    """The system's own showpiece if the roster has its ships, else the first ship and the last.

    If those cannot meet as they are, the nearest ship that can takes the second's place.
    """
    showpiece, (first, *_) = scenario.system.report.feature, scenario.roster
    a, b = (each.partition(":")[0] for each in showpiece)
    # Its scripts are for a study that wants no experts, and they know nothing of a scene.
    scripted = scenario.default != scenario.expert.name and not scenario.settings.scene
    pairs = [showpiece if scripted else (a, b)] * ({a, b} <= set(scenario.roster))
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
        aim = aim_of(study, (a, b))
        checked_axes(scenario, aim)
    with place("recommended"):
        advice = read_variant(study.recommended, scenario).changes if study.recommended else None
        if advice:
            sections = [*sections, "recommended"]
            aim.matchups(scenario.changed(advice))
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
        aim,
        words_of(options, [key for key in SCENARIO if key != "roster"]),
        words_of(options, ["roster"]),
        tune,
        advice,
        study.recommended or "",
    )


def report(source: Any, given: Options) -> ReportResult:
    from analysis.report.page import laid_out, report_files

    study, options = opened(source, given)
    variants = [*(study.variants or ()), *several(study.recommended)]
    folder = Folder(
        options.get("out") or "report",
        options.get("force", False),
        ("index.html", "summary.md", NOTEBOOK, *[RECOMMENDED] * bool(study.recommended)),
        spared=[NOTEBOOK],
        inputs=files_named(options, variants, source),
    )
    with (
        place("" if source is None else str(source)),
        lab_of(options, "report", resume=True, battles=REPORT_BATTLES, variants=variants) as lab,
    ):
        work = Study(lab, _plan(lab, study, source, options))
        sections = run(work)
        work.results.notes += tell_unused(lab, options, header("report"))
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
    }
