"""A user's strategies."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from sim.core.policy import Question
from sim.errors import InputError, fold, place, show
from sim.scenario.house_rules.names import CustomNames
from sim.scenario.settings.keys import missing
from sim.scenario.strategy.lists import EXPERT, OPTIMAL, Strategy, read_strategy
from sim.system import System, other_systems
from weathergage._files.experts import is_saved_expert, read_expert
from weathergage._files.text import (
    Source,
    announce,
    check_system,
    checked_name,
    path_of,
    read_tables,
    source_name,
)

MOST_STRATEGIES = 100


def read_strategies(
    sources: Sequence[Source], system: System, custom: CustomNames
) -> list[Strategy]:
    """From files of priority lists, and saved experts. A file may build on those before it.

    Besides the `custom` names, a list may name what any of our house rules defines.
    """
    sources = [each for each in sources if each != {}]  # as a result has, for one of our scripts
    questions = (
        system.questions_with(custom | CustomNames.by(system.cookbook.values())) if sources else {}
    )
    found: dict[str, Strategy] = {}
    origins: dict[str, str] = {}
    for source in sources:
        where = source_name(source, "strategies")
        with place(where):
            if is_saved_expert(source):
                own = [read_expert(source, _name(path_of(source).stem, ()), system)]
            else:
                own = _scripts(source, system, questions, {**system.strategies, **found})
            for strategy in own:
                if (key := fold(strategy.name)) in found:
                    raise InputError(
                        f"{origins[key]} has a strategy named {strategy.name!r} too. Rename one."
                    )
                found[key], origins[key] = strategy, where
                if key in system.strategies:
                    announce(f"{where}: its {strategy.name} replaces the built-in strategy.")
                elif key == EXPERT:
                    announce(f"{where}: {EXPERT} means this file's. Ours is 'built-in {EXPERT}'.")
    return list(found.values())


def _name(written: object, taken: Container[str]) -> str:
    name = checked_name(written)
    if fold(name) == OPTIMAL or ":" in name or fold(name) in taken:
        raise InputError(
            f"a strategy cannot be named {name!r}. Allowed: a name with no colon, used once, other than {OPTIMAL}."
        )
    return name


def _scripts(
    source: Source, system: System, questions: Mapping[str, Question], bases: Mapping[str, Strategy]
) -> list[Strategy]:
    tables: dict[str, tuple[str, Mapping[str, Any]]] = {}

    def build(key: str, above: tuple[str, ...] = ()) -> Strategy:
        name, table = tables[key][0], dict(tables[key][1])
        base = str(table.pop("base", ""))
        if fold(base) in above:
            raise InputError(f"[{name}]: base = {base!r} goes round in a circle.")
        own = fold(base) in tables and fold(base) != key
        parent = build(fold(base), (*above, key)) if own else bases.get(fold(base))
        with place(f"[{name}]"):
            if "system" in table:
                check_system(table.pop("system"), system)
            if base and (parent is None or not parent.scripted):
                raise missing(
                    "base",
                    base,
                    system,
                    lambda each: [s for s in each.strategies if s != OPTIMAL],
                    *tables,
                )
            return _read(name, table, system, questions, parent)

    for written, table in read_tables(source, system).items():
        if not isinstance(table, Mapping):
            raise InputError(
                f"{checked_name(written)} = {show(table)} is not a strategy. Give each a table of its own: [cautious]."
            )
        name = _name(written, tables)
        tables[fold(name)] = name, table
    if not 0 < len(tables) <= MOST_STRATEGIES:
        raise InputError(f"it has {len(tables):,} strategies. Allowed: 1 to {MOST_STRATEGIES}.")
    return [build(key) for key in tables]


def _read(
    name: str,
    table: Mapping[str, Any],
    system: System,
    questions: Mapping[str, Question],
    base: Strategy | None,
) -> Strategy:
    try:
        return read_strategy(name, table, questions, base)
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
