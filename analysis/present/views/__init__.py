"""Each kind of result as blocks. A view reads only the result's JSON, so a saved one shows too."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

from analysis.present.blocks import Block, Table, Text
from analysis.present.views import (
    battle,
    encounter,
    exact,
    experiments,
    listings,
    matrix,
    overview,
    playbook,
    price,
    tune,
    worth,
)
from analysis.present.views.expert import experts_note, good_to, untrained_warning
from analysis.present.views.scene import scene_note
from analysis.results import BattleResult, Header

VIEWS: dict[str, Callable[[Any], list[Block]]] = {  # each takes the result of its kind
    "battle": battle.battle,
    "replay": battle.replay,
    "overview": overview.overview,
    "matrix": matrix.matrix,
    "solve": exact.solve,
    "advise": lambda data: (exact if data["exact"] else playbook).advise(data),
    "train": playbook.train,
    "worth": worth.worth,
    "compare": experiments.compare,
    "compare_roster": experiments.compare_roster,
    "sweep": experiments.sweep,
    "weights": experiments.weights,
    "audit": experiments.audit,
    "tune": tune.tune,
    "price": price.price,
    "encounter": encounter.encounter,
    "ships": listings.ships,
    "strategies": listings.strategies,
    "rules": listings.rules,
    "rules_file": listings.rules_file,
    "report": listings.report,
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
        return battle.tidy(cast(BattleResult, data))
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
