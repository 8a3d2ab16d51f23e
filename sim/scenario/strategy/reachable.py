"""Which rules of a priority list may decide, told without playing. What is in doubt may."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from sim.scenario.conditions import Expression, conjuncts
from sim.scenario.house_rules.effects import Given
from sim.scenario.strategy.lists import Rule


@dataclass(frozen=True)
class Circumstances:
    """One kind of moment at which a question is asked."""

    sure: Collection[str] = ()  # options that decide whenever a rule comes to them
    closed: Collection[str] = ()  # and those that are not legal
    known: Mapping[str, int] = field(default_factory=dict)  # the names that have one value there


def truths(condition: Expression | None, moment: Circumstances) -> set[bool]:
    """All that a condition may come to."""
    parts = list(conjuncts(condition)) if condition else []
    told = [each.holds(Given(moment.known)) for each in parts if each.reads <= moment.known.keys()]
    return {True, len(told) == len(parts)} if all(told) else {False}


def undecided(rules: Iterable[Rule], moments: Sequence[Circumstances]) -> list[Circumstances]:
    """The moments at which none of these rules is sure to decide."""
    sure = [(rule, each) for rule in rules for each in moments if {*rule.do} & {*each.sure}]
    decided = [each for rule, each in sure if truths(rule.when, each) == {True}]
    return [each for each in moments if each not in decided]


def reachable(rules: Iterable[Rule], moments: Sequence[Circumstances]) -> Iterator[Rule]:
    earlier: list[Rule] = []
    for rule in dict.fromkeys(rules):
        # An earlier rule with the same condition is sure to hold wherever this one does.
        alike = [Rule(each.do) for each in earlier if each.when == rule.when]
        left = undecided([*earlier, *alike], moments)
        if any(True in truths(rule.when, each) and {*rule.do} - {*each.closed} for each in left):
            yield rule
        earlier.append(rule)
