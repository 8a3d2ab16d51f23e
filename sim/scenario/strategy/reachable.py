"""Which rules of a priority list can never decide. What cannot be told is taken to be possible."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from sim.core.arrays import Flags, Integers
from sim.scenario.conditions import LARGEST, Expression, conjuncts
from sim.scenario.house_rules.effects import Given
from sim.scenario.strategy.lists import Rule


@dataclass(frozen=True)
class Circumstances:
    """One kind of moment at which a question is asked."""

    sure: Collection[str] = ()  # options that decide whenever a rule comes to them
    closed: Collection[str] = ()  # and those that are not legal
    known: Mapping[str, Sequence[int]] = field(default_factory=dict)  # all that a name may be


@cache
def _any_number() -> Integers:
    far = np.geomspace(1000, LARGEST, 200).astype(np.int64)
    return np.concatenate([np.arange(-1000, 1001, dtype=np.int64), far, -far])


def parts_of(rule: Rule) -> list[Expression]:
    return list(conjuncts(rule.when)) if rule.when else []


@dataclass
class _Region:
    """Where a condition holds: some values of single names, and what else it says, as text."""

    values: dict[str, Flags] = field(default_factory=dict)
    rest: set[str] = field(default_factory=set)

    @property
    def empty(self) -> bool:
        return not all(each.any() for each in self.values.values())

    def within(self, other: "_Region") -> bool:
        return other.rest <= self.rest and all(
            (each | ~self.values.get(name, np.True_)).all() for name, each in other.values.items()
        )


def _region(parts: Sequence[Expression], moment: Circumstances) -> _Region:
    region = _Region()
    for part in parts:
        if len(part.reads) > 1:
            region.rest.add(ast.unparse(ast.parse(part.text.lower())))
            continue
        name = next(iter(part.reads), "")
        words = part.names[name].words if name else ("",)
        listed = moment.known.get(name, range(len(words)))
        values = np.array(listed, np.int64) if listed else _any_number()
        holds = np.broadcast_to(part.holds(Given({name: values})), values.shape)
        region.values[name] = holds & region.values.get(name, True)
    return region


def truths(condition: Expression | None, moment: Circumstances) -> set[bool]:
    """All that it may come to."""
    region = _region(list(conjuncts(condition)) if condition else [], moment)
    if region.empty:
        return {False}
    sure = not region.rest and all(each.all() for each in region.values.values())
    return {True, sure}


def unreachable(
    rules: Sequence[Rule], circumstances: Sequence[Circumstances]
) -> Iterator[tuple[int, str]]:
    """The number of each such rule, from 1, and why."""
    parts = [parts_of(rule) for rule in rules]
    regions = [[_region(each, moment) for each in parts] for moment in circumstances]
    for at, rule in enumerate(rules):
        holds = [
            (o, own) for o, own in zip(circumstances, regions, strict=True) if not own[at].empty
        ]
        legal = [(o, own, open_) for o, own in holds if (open_ := {*rule.do} - {*o.closed})]
        earlier = [
            next(
                (
                    number
                    for number, other in enumerate(rules[:at], 1)
                    if own[at].within(own[number - 1])
                    and (
                        {*other.do} & {*moment.sure}
                        or (open_ <= {*other.do} and other.extras == rule.extras)
                    )
                ),
                0,
            )
            for moment, own, open_ in legal
        ]
        if not holds:
            yield at + 1, "its condition never holds"
        elif not legal:
            yield (
                at + 1,
                f"{' or '.join(rule.do)} is never legal{' where it holds' * bool(rule.when)}",
            )
        elif all(earlier):
            yield at + 1, f"rule {' or '.join(map(str, sorted({*earlier})))} always decides first"


def always_decides(rules: Sequence[Rule], moment: Circumstances) -> bool:
    """Is one of these sure to decide? What cannot be told is taken to be in doubt."""
    covered: dict[str, Flags] = {}
    for rule in (each for each in rules if {*each.do} & {*moment.sure}):
        region = _region(parts_of(rule), moment)
        limits = {name: each for name, each in region.values.items() if not each.all()}
        if region.rest or len(limits) > 1:
            continue
        for name, each in limits.items():
            covered[name] = each | covered.get(name, False)
        if all(covered[name].all() for name in limits):
            return True
    return False
