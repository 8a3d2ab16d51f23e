"""The notebooks that we hand to users: our own without their outputs, and one of their study."""

import contextlib
import json
import os
import pprint
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from analysis.experiments.matrix import roster_sides
from analysis.present.render import escaped
from analysis.report.sections import SIDE_QUESTION, Study
from weathergage._files.text import path_of
from weathergage._options import SHARED, Options


def _packed(notebook: Mapping[str, Any]) -> bytes:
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
        notebook["metadata"].pop("widgets", None)
        found[path.name] = _packed(notebook)
    return found


def study_notebook(study: Study, sections: Sequence[str], options: Options, folder: Path) -> bytes:
    """The same questions as the report, a cell for each, with paths as seen from its folder."""
    lab, plan, aim = study.lab, study.plan, study.plan.aim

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
    targets = [vars(each) for each in aim.targets]
    side = f"{roster_sides(lab.scenario, plan.play)[0][-1]!r}"
    light = lab.at_most(SIDE_QUESTION).battles
    calls = {
        "matchups": ("Who beats whom", f"wg.matrix(play={list(plan.play)!r}, **options)"),
        "profiles": ("Risk and tempo of one side", f"wg.battle({side}, b, **options)"),
        "feature": ("The featured matchup", "wg.battle(a, b, **options)"),
        "solver": ("Its exact odds", "wg.solve(a, b, **options)"),
        "playbook": ("The playbook", "wg.advise(a, b, **options)"),
        "fleets": (
            "Fleets",
            f"wg.worth(a, b, **options | {{'battles': {light}, 'precision': None}})",
        ),
        "variants": ("House rules", f"wg.compare(a, b, variants={variants!r}, **options)"),
        "sweep": ("Turning the numbers", f"wg.sweep(a, b, vary={list(plan.sweep)!r}, **options)"),
        "weights": ("The worth of one point", "wg.weights(a, b, **options)"),
        "tune": (
            "The smallest fix",
            f"wg.tune(\n    targets={targets!r},\n    vary={aim.vary!r},\n    lock={list(aim.lock)!r},\n"
            f"    rules_only={aim.rules_only},\n    max_stalemate={aim.demands.max_stalemate},\n    **options,\n)",
        ),
        "audit": ("Which rulings matter", "wg.audit(a, b, **options)"),
    }
    if not study.results.verdicts:
        sections = [name for name in sections if name != "solver"]
    cells = [
        (
            "markdown",
            f"# {escaped(plan.title)}\n\nThe report's questions, to run again and to change.",
        ),
        (
            "code",
            f"import weathergage as wg\n\noptions = {pprint.pformat(shared | {'seed': lab.seed}, sort_dicts=False)}\na, b = {plan.feature!r}",
        ),
        *(
            cell
            for name in sections
            for cell in (("markdown", f"## {calls[name][0]}"), ("code", calls[name][1]))
        ),
    ]
    blank: dict[str, dict[str, Any]] = {
        "code": {"outputs": [], "execution_count": None},
        "markdown": {},
    }
    return _packed(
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
