"""A user's strategies."""

from collections.abc import Mapping
from typing import Any

from sim.errors import InputError, fold, place, show
from sim.spec.scenario import missing
from sim.spec.strategy import OPTIMAL, Strategy, read_strategy
from sim.system import System, other_systems
from weathergage._files.text import (
    Source,
    announce,
    check_system,
    checked_name,
    read_toml,
    source_name,
)

MOST_STRATEGIES = 100


def read_strategies(source: Source, system: System) -> list[Strategy]:
    where = source_name(source, "strategies")
    tables: dict[str, tuple[str, Mapping[str, Any]]] = {}

    def build(key: str, above: tuple[str, ...] = ()) -> Strategy:
        name, table = tables[key][0], dict(tables[key][1])
        base = str(table.pop("base", ""))
        if fold(base) in above:
            raise InputError(f"[{name}]: base = {base!r} goes round in a circle.")
        own = fold(base) in tables and fold(base) != key
        parent = build(fold(base), (*above, key)) if own else system.strategies.get(fold(base))
        with place(f"[{name}]"):
            if "system" in table:
                check_system(table.pop("system"), system)
            if base and (parent is None or parent.optimal):
                raise missing(
                    "base",
                    base,
                    system,
                    lambda each: [s for s in each.strategies if s != OPTIMAL],
                    *tables,
                )
            return _read(name, table, system, parent)

    with place(where):
        for written, table in read_toml(source, system).items():
            name = checked_name(written)
            if not isinstance(table, Mapping):
                raise InputError(
                    f"{name} = {show(table)} is not a strategy. Give each a table of its own: [cautious]."
                )
            if fold(name) == OPTIMAL or ":" in name or fold(name) in tables:
                raise InputError(
                    f"a strategy cannot be named {name!r}. Allowed: a name with no colon, used once, other than {OPTIMAL}."
                )
            tables[fold(name)] = name, table
        if not 0 < len(tables) <= MOST_STRATEGIES:
            raise InputError(f"it has {len(tables):,} strategies. Allowed: 1 to {MOST_STRATEGIES}.")
        strategies = [build(key) for key in tables]
    for key in tables:
        if key in system.strategies:
            announce(f"{where}: its {tables[key][0]} replaces the built-in strategy.")
    return strategies


def _read(name: str, table: Mapping[str, Any], system: System, base: Strategy | None) -> Strategy:
    try:
        return read_strategy(name, table, system.questions, base)
    except InputError as error:
        for other in other_systems(system):
            try:
                read_strategy(name, table, other.questions)
            except InputError:
                continue
            raise InputError(
                f"{error} As written, it belongs to the {other.name} system: use --system {other.name}."
            ) from None
        raise
