"""The changes that keep each class of a roster in character."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import TypeAlias, cast

from analysis.present.flaws import Roster
from analysis.questions.tune.axes import Axes, Option, reach_of
from sim.scenario.matchup import Written
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import Field
from sim.scenario.sides import class_key

Clash: TypeAlias = tuple[tuple[int, int], tuple[int, int]]  # two options, each by axis and index


def roster_of(scenario: Scenario) -> Roster:
    ships = map(scenario.settings.ship, scenario.roster)
    return Roster.of(scenario.system, [{"name": each.name, **each.written} for each in ships])


def _values(now: int, others: list[int], spec: Field) -> list[int]:
    """None passes another class's, and a ship keeps some of whatever it has."""
    reach = reach_of(now)
    steps = sorted({-reach, -(reach // 2), 0, reach // 2, reach})
    low = spec.low + 1 if spec.low == 0 and now else spec.low
    return [
        value
        for value in (now + step for step in steps)
        if low <= value <= spec.high and all((now - each) * (value - each) >= 0 for each in others)
    ]


def class_axes(scenario: Scenario) -> Axes:
    roster, axes = roster_of(scenario), Axes()
    for (name, sheet), stat in product(roster.sheets.items(), roster.stats):
        if (now := sheet[stat]) or stat not in scenario.system.tuning.optional:
            key, spec = scenario.keys.parse(f"{class_key(name)}.{stat}")
            values = _values(now, [each[stat] for each in roster.sheets.values()], spec)
            axes[key] = [Option({} if v == now else {key: v}, abs(v - now)) for v in values]
    return {key: each for key, each in axes.items() if each[1:]}


def loses_an_edge(roster: Roster, pair: tuple[str, str], values: Written) -> bool:
    """Of two classes of one cost, one that bettered the other in some stat must still do so."""
    cost, other = (roster.costs[name] for name in pair)
    if cost is None or cost != other:
        return False
    before = [roster.sheets[name] for name in pair]
    after = [
        {stat: values.get(f"{class_key(each['name'])}.{stat}", each[stat]) for stat in roster.stats}
        for each in before
    ]

    def leads(mine: Written, theirs: Written) -> bool:
        return any(
            mine[stat] > theirs[stat] if stat in roster.boons else mine[stat] < theirs[stat]
            for stat in roster.stats
        )

    return any(leads(*before[::way]) and not leads(*after[::way]) for way in (1, -1))


def clashes(scenario: Scenario, axes: Axes) -> Iterator[Clash]:
    """Options of two classes that would swap their order in a stat, as one goes up and the other down."""

    def now(key: str) -> int:
        whom, _, stat = key.rpartition(".")
        return int(scenario.settings.ship(whom.removeprefix("ship.")).written[stat])

    moves = [
        (key.rpartition(".")[2], now(key), option.values[key], (axis, index))
        for axis, (key, options) in enumerate(axes.items())
        for index, option in enumerate(options)
        if option.values
    ]
    for (stat, was, to, one), (its, other_was, other_to, other) in combinations(moves, 2):
        if stat == its and (was - other_was) * (cast(int, to) - cast(int, other_to)) < 0:
            yield one, other
