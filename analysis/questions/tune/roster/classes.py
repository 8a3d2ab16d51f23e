"""The changes that keep each class of a roster in character."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import Any, TypeAlias

from analysis.present.flaws import Roster
from analysis.questions.tune.axes import Axes, Option, reach_of
from sim.scenario.matchup import Written
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import Field, fields_of
from sim.scenario.sides import class_key

Clash: TypeAlias = tuple[tuple[int, int], tuple[int, int]]  # two options, each by axis and index


def roster_of(scenario: Scenario) -> Roster:
    ships = map(scenario.settings.ship, scenario.roster)
    return Roster.of(scenario.system, [{"name": each.name, **each.written} for each in ships])


def _steps(value: Any, others: list[Any], spec: Field) -> list[int]:
    """None passes another class's, and a ship keeps some of whatever it has."""
    reach = reach_of(now := spec.points(value))
    low = spec.low + 1 if spec.low == 0 and now else spec.low
    return [
        step
        for step in sorted({-reach, -(reach // 2), 0, reach // 2, reach})
        if low <= now + step and spec.turned(value, step) is not None
        if all((now - each) * (now + step - each) >= 0 for each in map(spec.points, others))
    ]


def class_axes(scenario: Scenario) -> Axes:
    roster, axes = roster_of(scenario), Axes()
    for (name, sheet), stat in product(roster.sheets.items(), roster.stats):
        if (now := sheet[stat]) or stat not in scenario.system.tuning.optional:
            key, spec = scenario.keys.parse(f"{class_key(name)}.{stat}")
            steps = _steps(now, [each[stat] for each in roster.sheets.values()], spec)
            axes[key] = [Option({key: spec.turned(now, by)} if by else {}, abs(by)) for by in steps]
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
            fields_of(roster.system.ship)[stat].betters(mine[stat], theirs[stat])
            if stat in roster.boons
            else mine[stat] < theirs[stat]
            for stat in roster.stats
        )

    return any(leads(*before[::way]) and not leads(*after[::way]) for way in (1, -1))


def clashes(scenario: Scenario, axes: Axes) -> Iterator[Clash]:
    """Options of two classes that would swap their order in a stat, as one goes up and the other down."""

    def move(key: str, to: object) -> tuple[str, int, int]:
        whom, _, stat = key.rpartition(".")
        now = scenario.settings.ship(whom.removeprefix("ship.")).written[stat]
        points = fields_of(scenario.system.ship)[stat].points
        return stat, points(now), points(to)

    moves = [
        (*move(key, option.values[key]), (axis, index))
        for axis, (key, options) in enumerate(axes.items())
        for index, option in enumerate(options)
        if option.values
    ]
    for (stat, was, to, one), (its, other_was, other_to, other) in combinations(moves, 2):
        if stat == its and (was - other_was) * (to - other_to) < 0:
            yield one, other
