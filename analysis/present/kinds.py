"""Each kind of result as blocks. A view reads only the result's JSON, so a saved one shows too."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

from analysis.present.blocks import Block, Table, Text
from analysis.present.expert import experts_note, good_to, untrained_warning
from analysis.present.scene import scene_note
from analysis.questions.advise import exact_view, playbook_view
from analysis.questions.battle import view as battle_view
from analysis.questions.compare.view import compare, compare_roster
from analysis.questions.encounter.view import encounter
from analysis.questions.listings.view import rules, rules_file, ships, strategies
from analysis.questions.matrix.view import matrix
from analysis.questions.overview.view import overview
from analysis.questions.price.view import price
from analysis.questions.sensitivity.view import audit, sweep, weights
from analysis.questions.solve.view import solve
from analysis.questions.train.view import train
from analysis.questions.tune.view import tune
from analysis.questions.worth.view import worth
from analysis.report.result import report
from analysis.results import BattleResult, Header

VIEWS: dict[str, Callable[[Any], list[Block]]] = {  # each takes the result of its kind
    "battle": battle_view.battle,
    "replay": battle_view.replay,
    "overview": overview,
    "matrix": matrix,
    "solve": solve,
    "advise": lambda data: (exact_view if data["exact"] else playbook_view).advise(data),
    "train": train,
    "worth": worth,
    "compare": compare,
    "compare_roster": compare_roster,
    "sweep": sweep,
    "weights": weights,
    "audit": audit,
    "tune": tune,
    "price": price,
    "encounter": encounter,
    "ships": ships,
    "strategies": strategies,
    "rules": rules,
    "rules_file": rules_file,
    "report": report,
}


def notes_of(data: Header) -> list[str]:
    return cast(list[str], data.get("notes", []))


def blocks_of(data: Header) -> list[Block]:
    """Its own view, with the margin in the verdict."""
    lead, *rest = VIEWS[data["kind"]](data)
    if isinstance(lead, Text) and data["kind"] != "replay":
        lead = replace(lead, text=lead.text + good_to(data))
    return [lead, *rest]


def view(data: Header) -> list[Block]:
    notes = (Text(note, "note") for note in notes_of(data))
    lead, *rest = blocks_of(data)
    return [lead, *untrained_warning(data), *rest, *scene_note(data), *experts_note(data), *notes]


def rows(data: Header) -> list[dict[str, Any]]:
    """The result as one tidy table: its own if it has one by that name, else its first."""
    if data["kind"] == "battle":
        return battle_view.tidy(cast(BattleResult, data))
    tables = [block for block in view(data) if isinstance(block, Table)]
    return next((table for table in tables if table.name == data["kind"]), tables[0]).flat()


def sheets(data: Header) -> dict[str, list[dict[str, Any]]]:
    """That table, then each other one, and what the result says in words."""
    blocks, found = view(data), {data["kind"]: rows(data)}
    for table in (each for each in blocks if isinstance(each, Table) and each.rows):
        if (flat := table.flat()) not in found.values():
            found[table.name] = flat
    if words := [{"text": each.text} for each in blocks if isinstance(each, Text)]:
        found["in words"] = words
    return found
