"""What `tune` may change: an axis for each stat, switch or named house rule, and the grid of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from analysis.experiments.parameters import Parameter, attempt, ship_parameters, switch_parameters
from analysis.questions.tune.constraints import Target
from analysis.questions.tune.request import NAMED, TuneRequest, varied
from analysis.results import Settings
from sim.errors import InputError, fold, unknown
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.changes import Changes
from sim.scenario.settings.fields import fields_of

STEP = 4  # how far one stat may go, unless a range is given
Choice: TypeAlias = tuple[int, ...]  # an option on each axis


@dataclass(frozen=True)
class Option:
    values: Settings
    size: int  # points of change
    rule: str = ""  # the house rule that it brings in


Axes: TypeAlias = dict[str, list[Option]]


def reach_of(value: int) -> int:
    """How far a stat may move and stay in character: by a point, or a quarter."""
    return max(1, abs(value) // 4)


def is_strong(matchups: Sequence[Matchup]) -> bool:
    """Does a side's play follow the rules, as a script's does not?"""
    return any(each.untrained or each.has_optimal for each in matchups)


def named_layer(scenario: Scenario, name: str) -> Changes:
    return scenario.read(scenario.system.cookbook[name], f"the house rule {name}")


def under(scenario: Scenario, named: Sequence[str]) -> Scenario:
    for name in named:
        scenario = scenario.changed(named_layer(scenario, name))
    return scenario


def value_now(scenario: Scenario, key: str, matchups: Sequence[Matchup]) -> Any:
    for matchup in matchups[:-1]:
        try:
            return scenario.settings.value(key, matchup)
        except InputError:
            continue
    return scenario.settings.value(key, matchups[-1])


def _parameter_axes(parameters: Sequence[Parameter]) -> Axes:
    return {
        each.label: [
            Option(values if by else {}, abs(by))
            for by in range(-STEP, STEP + 1)
            if (values := each.turned(by))
        ]
        for each in parameters
    }


def _range_axis(key: str, now: Any, values: Sequence[Any]) -> list[Option]:
    def size(value: Any) -> int:
        return abs(value - now) if type(value) is type(now) is int else int(value != now)

    return [Option({key: value} if size(value) else {}, size(value)) for value in values]


def _switch_axes(scenario: Scenario, matchup: Matchup, strong: bool) -> Axes:
    """A scene's own switches are part of the question, and are left alone."""
    system = scenario.system
    choices: Mapping[str, Sequence[Any]] = (strong and system.tuning.levers) or {
        key: spec.readings
        for key, spec in fields_of(system.rules).items()
        if spec.ruling and spec.kind in ("flag", "word")
    }
    axes = _parameter_axes(switch_parameters(matchup))
    for key, values in choices.items():
        now = scenario.settings.value(key, matchup)
        axes[key] = _range_axis(key, now, values if now in values else [now, *values])
    return {key: each for key, each in axes.items() if key not in scenario.settings.scene_table}


def _can_matter(scenario: Scenario, name: str, request: TuneRequest) -> bool:
    """It must be new, clash with nothing, and be for a ship that is there."""
    try:
        owners = named_layer(scenario, name).owners
        after = request.matchups(under(scenario, [name]))
    except InputError:
        return False
    before = request.matchups(scenario)
    there = (any(m.covers(whom, *at) for m in after for at in m.places) for whom in owners)
    return all(there) and any(
        was != now and len({*now.modifiers}) == len(now.modifiers)
        for was, now in zip(before, after, strict=True)
    )


def _named_axes(names: Sequence[str]) -> Axes:
    return {f"{NAMED}.{name}": [Option({}, 0), Option({}, 1, name)] for name in names}


def axes_of(scenario: Scenario, request: TuneRequest, with_named: bool = False) -> Axes:
    """`with_named` adds the house rules that have names, unless the aim lists what to vary."""
    matchups, system = request.matchups(scenario), scenario.system
    strong, axes = is_strong(matchups), Axes()
    if request.vary:
        ranges, named = varied(scenario, request.vary)
        for key, values in ranges.items():
            axes[key] = _range_axis(key, value_now(scenario, key, matchups), values)
        for name in (each for each in named if not _can_matter(scenario, each, request)):
            raise InputError(
                f"--vary {NAMED}: {name} cannot be added here. It is in force already, or clashes "
                "with a rule that is, or is for a ship that is not in the battle."
            )
        axes |= _named_axes(named)
    else:
        if not request.rules_only:
            axes |= _parameter_axes(
                [p for m in matchups for p in ship_parameters(m, system.tuning.tunable)]
            )
        if request.rules_only or strong:
            axes |= _switch_axes(scenario, matchups[0], strong)
        if with_named:
            axes |= _named_axes([n for n in system.cookbook if _can_matter(scenario, n, request)])
    return unlocked(scenario, axes, request)


def unlocked(scenario: Scenario, axes: Axes, request: TuneRequest) -> Axes:
    def names(key: str) -> set[str]:
        """A house rule is locked by each key that it sets, too."""
        keys = [
            key,
            *(k for o in axes[key] if o.rule for k in named_layer(scenario, o.rule).values),
        ]
        return {fold(part) for each in keys for part in (each, *each.rpartition(".")[::2])}

    known, locked = {key: names(key) for key in axes}, set(map(fold, request.lock))
    for lock in request.lock:
        if not any(fold(lock) in each for each in known.values()):
            parts = dict.fromkeys(part for key in axes for part in key.split("."))
            raise unknown("thing to lock", lock, [*axes, *parts])
    axes = {
        key: axis
        for key, axis in axes.items()
        if not known[key] & locked
        and not (
            request.rules_only and not key.startswith(f"{NAMED}.") and scenario.keys.whose(key)
        )
    }
    if not axes:
        raise InputError("nothing is left to change: every key is locked or ruled out.")
    return axes


@dataclass(eq=False)
class Candidate:
    choice: Choice
    values: Settings
    named: list[str]
    size: int
    asked: list[Matchup]


class Grid:
    def __init__(self, scenario: Scenario, axes: Axes, targets: Sequence[Target]) -> None:
        self.scenario, self.axes, self.targets = scenario, list(axes.values()), targets
        self.origin = tuple(min(range(len(a)), key=lambda n: a[n].size) for a in self.axes)
        self.counts = [1]  # of the points of each size
        for axis in self.axes:
            grown = [0] * (len(self.counts) + max(option.size for option in axis))
            for option in axis:
                for size, count in enumerate(self.counts):
                    grown[size + option.size] += count
            self.counts = grown

    def size(self, choice: Choice) -> int:
        return sum(axis[index].size for axis, index in zip(self.axes, choice, strict=True))

    def of_size(self, size: int, axis: int = 0) -> Iterator[Choice]:
        if axis == len(self.axes):
            yield from ([()] if size == 0 else [])
            return
        for index, option in enumerate(self.axes[axis]):
            if option.size <= size:
                yield from ((index, *rest) for rest in self.of_size(size - option.size, axis + 1))

    def next_to(self, choice: Choice, reach: int = 1) -> list[Choice]:
        """With a nearby option on one axis, or with that axis as it stood."""
        return list(
            dict.fromkeys(
                (*choice[:axis], other, *choice[axis + 1 :])
                for axis, (options, index) in enumerate(zip(self.axes, choice, strict=True))
                for other in (*range(index - reach, index + reach + 1), self.origin[axis])
                if 0 <= other < len(options) and other != index
            )
        )

    def single_changes(self) -> Iterator[Candidate]:
        """Each axis at each of its ends."""
        ends = (
            (*self.origin[:number], index, *self.origin[number + 1 :])
            for number, axis in enumerate(self.axes)
            for index in (range(len(axis)) if len(axis) <= STEP else (0, len(axis) - 1))
        )
        return filter(None, map(self.candidate, dict.fromkeys(ends)))

    def _options(self, choice: Choice) -> list[Option]:
        return [axis[index] for axis, index in zip(self.axes, choice, strict=True)]

    def values(self, choice: Choice) -> dict[str, Any]:
        return {key: value for each in self._options(choice) for key, value in each.values.items()}

    def candidate(self, choice: Choice) -> Candidate | None:
        """None if it makes no legal matchup, or if two of its parts set one key."""
        values = self.values(choice)
        named = [option.rule for option in self._options(choice) if option.rule]
        try:
            scenario = under(self.scenario, named)
        except InputError:
            return None
        keys = [key for each in scenario.layers[len(self.scenario.layers) :] for key in each.values]
        matchups = [m for t in self.targets if (m := attempt(scenario, values, t.a, t.b))]
        if len(matchups) < len(self.targets) or len({*keys, *values}) < len(keys) + len(values):
            return None
        return Candidate(choice, values, named, self.size(choice), matchups)
