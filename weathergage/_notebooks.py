"""The notebooks that we hand to users: our own without their outputs, and one of their study."""

import contextlib
import json
import os
import pprint
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from analysis.present.render import escaped
from analysis.questions.matrix.command import roster_sides
from analysis.report.page import as_prose
from analysis.report.parts import Section
from analysis.report.sections import SIDE_QUESTION
from analysis.report.study import Study
from weathergage._files.text import path_of
from weathergage._options import SHARED, Options


def packed(notebook: Mapping[str, Any]) -> bytes:
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode() + b"\n"


def our_notebooks() -> dict[str, bytes]:
    home = Path(__file__).parent.parent
    folder = next(
        path for name in ("weathergage_notebooks", "notebooks") if (path := home / name).is_dir()
    )
    found = {}
    for path in sorted(folder.glob("*.ipynb")):
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                cell |= {"outputs": [], "execution_count": None, "metadata": {}}
        found[path.name] = packed(notebook)
    return found


def study_notebook(
    study: Study, sections: Sequence[Section], options: Options, folder: Path
) -> bytes:
    """The report's words and figures, each section with a cell that asks its question again.

    Its paths are as seen from its folder.
    """
    lab, plan, request = study.lab, study.plan, study.plan.tune

    def nearby(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return list(map(nearby, value))
        if not isinstance(value, str | os.PathLike):
            return value
        path = path_of(value).resolve()
        with contextlib.suppress(ValueError):  # no relative path leads to another drive
            path = Path(os.path.relpath(path, folder.resolve()))
        return path.as_posix()

    given: dict[str, Any] = dict(options)
    shared = {
        key: nearby(given[key]) if option.file else given[key]
        for key, option in SHARED.items()
        if option.scenario and key in given
    }
    shared |= {"precision": lab.precision} if lab.precision else {"battles": lab.battles}
    variants = [nearby(text) if os.path.isfile(text) else text for text, _ in plan.variants]
    scenario, constraints, advice = lab.scenario, request.constraints, study.results.recommendation
    side = f"{roster_sides(scenario, plan.play)[0][-1]!r}"
    light = lab.at_most(SIDE_QUESTION).battles
    asked = {
        "targets": [vars(each) for each in request.targets],
        "vary": dict(request.vary),
        "lock": list(request.lock),
        "rules_only": request.rules_only,
        "max_stalemate": constraints.max_stalemate,
        "rounds": constraints.rounds,
        "require": list(map(str, constraints.require)),
    }
    wishes = "".join(f"    {key}={each!r},\n" for key, each in asked.items() if each or each == 0)
    # The whole table is in the figures above, and to play it again would double the report's time.
    featured = {ship.name for each in study.featured.sides for ship in each.ships}
    some = [name for name in scenario.roster if name in featured] or list(scenario.roster[:2])
    hint, fewer = "# Add ships to the roster for more of the table.\n", f" | {{'roster': {some}}}"
    if len(some) == len(scenario.roster):
        hint = fewer = ""
    exact = dict.fromkeys(("battles", "precision", "seed"))  # or each would draw a note
    calls = {
        # As a table, or it would say again just what the prose has said.
        "overview": ("wg.overview(**options).to_frame()" if study.results.overview else ""),
        "matchups": f"{hint}wg.matrix(play={list(plan.play)!r}, **options{fewer})",
        "profiles": f"wg.battle({side}, {side}, **options)",
        "feature": "wg.battle(a, b, **options)",
        "solver": f"wg.solve(a, b, **options | {exact})" if study.results.verdicts else "",
        "playbook": "wg.advise(a, b, **options)",
        "fleets": f"wg.worth(a, b, **options | {{'battles': {light}, 'precision': None}})",
        "variants": f"wg.compare(a, b, variants={variants!r}, **options)",
        "sweep": f"wg.sweep(a, b, vary={list(plan.sweep)!r}, **options)",
        "weights": "wg.weights(a, b, **options)",
        "tune": f"wg.tune(\n{wishes}    **options,\n)",
        "audit": "wg.audit(a, b, **options)",
    }
    if advice:
        # `rules` holds the settings and the scene. To name the expert would ask for its slack too.
        others = "{'rules': rules, 'set': None, 'scene': None, 'expert': None}"
        a, b = (each.removesuffix(f":{scenario.expert.name}") for each in advice.sides)
        calls["recommended"] = (
            f"rules = {pprint.pformat(dict(advice.rules), sort_dicts=False)}\n"
            f"wg.battle({a!r}, {b!r}, **options | {others})"
        )
    cells = [
        (
            "markdown",
            f"# {escaped(plan.title)}\n\n{scenario.system.title}. Each section ends with the code that asks its "
            "question, to run again and to change.",
        ),
        (
            "code",
            f"import weathergage as wg\n\noptions = {pprint.pformat(shared | {'seed': lab.seed}, sort_dicts=False)}\na, b = {plan.feature!r}",
        ),
    ]
    for section in sections:
        cells.append(("markdown", as_prose(section)))
        cells += [("code", call) for call in [calls.get(section.name)] if call]
    blank: dict[str, dict[str, Any]] = {
        "code": {"outputs": [], "execution_count": None},
        "markdown": {},
    }
    return packed(
        {
            "cells": [
                {
                    "cell_type": kind,
                    "id": f"cell-{number}",
                    "metadata": {},
                    "source": text,
                    **blank[kind],
                }
                for number, (kind, text) in enumerate(cells)
            ],
            "metadata": {
                "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}
            },
            "nbformat": 4,
            "nbformat_minor": 5,
        }
    )
