"""Each kind of result as blocks. A view reads only the result's JSON, so a saved one shows too."""

from collections.abc import Callable
from typing import Any

from analysis.present.blocks import Block, Table, Text
from analysis.present.views import battle, exact, experiments, listings, matrix, tune
from analysis.stats.summary import Data

VIEWS: dict[str, Callable[[Data], list[Block]]] = {
    "battle": battle.battle,
    "replay": battle.replay,
    "matrix": matrix.matrix,
    "solve": exact.solve,
    "advise": exact.advise,
    "worth": experiments.worth,
    "compare": experiments.compare,
    "compare_roster": experiments.compare_roster,
    "sweep": experiments.sweep,
    "weights": experiments.weights,
    "audit": experiments.audit,
    "tune": tune.tune,
    "ships": listings.ships,
    "strategies": listings.strategies,
    "rules": listings.rules,
    "report": listings.report,
}


def view(data: Data) -> list[Block]:
    return [*VIEWS[data["kind"]](data), *(Text(note, "note") for note in data.get("notes", ()))]


def rows(data: Data) -> list[dict[str, Any]]:
    """The result as one tidy table: its own if it has one by that name, else its first."""
    if data["kind"] == "battle":
        return battle.tidy(data)
    tables = [block for block in view(data) if isinstance(block, Table)]
    return next((table for table in tables if table.name == data["kind"]), tables[0]).flat()
