"""Strategies as priority lists: for each question, "when this, do that", first match wins."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeAlias

from sim.core.arrays import Mask
from sim.core.network import Network
from sim.core.policy import Question, Value, View
from sim.errors import InputError, fold, place, show, unknown
from sim.scenario.conditions import Expression, parse
from sim.scenario.house_rules.names import ACTION, key_of

MOST_RULES = 100
DEFAULT = "captain"
OPTIMAL = "optimal"
EXPERT = "expert"
ORDINARY = "ordinary"
SKILL = 0.75  # our assumption, which was not measured at any table

Coarse: TypeAlias = tuple[tuple[str, int], ...]  # the limits of that game, by the solver's names


@dataclass(frozen=True)
class Rule:
    do: tuple[str, ...]
    when: Expression | None = None
    extras: tuple[tuple[str, Expression], ...] = ()

    def extra(self, key: str, view: View, default: Value) -> Value:
        for name, expression in self.extras:
            if name == key:
                return expression.value(view)
        return default

    def applies(self, view: View) -> Mask:
        return True if self.when is None else self.when.holds(view)

    def to_dict(self) -> dict[str, Any]:
        written: dict[str, Any] = {} if self.when is None else {"when": self.when.text}
        written["do"] = self.do[0] if len(self.do) == 1 else list(self.do)
        return written | {key: value.text for key, value in self.extras}


@dataclass(frozen=True)
class Learned:
    """The networks that play a strategy: one from each training, or none as yet."""

    digests: tuple[str, ...] = ()
    context: tuple[
        str, ...
    ] = ()  # what they are told besides: whose script they face, which variant
    networks: tuple[Network, ...] = field(default=(), compare=False)  # a result shows without them

    @classmethod
    def of(cls, *networks: Network, context: tuple[str, ...] = ()) -> Self:
        return cls(tuple(each.digest for each in networks), context, networks)


@dataclass(frozen=True)
class Strategy:
    name: str
    description: str
    lists: tuple[tuple[str, tuple[Rule, ...]], ...]
    fleet: bool = False  # made for fleets, so left out of tables of duels
    learned: Learned | None = None
    solved: bool = False  # it is `optimal` under another name
    coarse: Coarse = ()  # unless it solves a smaller game in the place of the battle
    margin: float | None = None  # how far from perfect play's an even score may be, if it is known
    skill: float | None = None  # for `ordinary`: the share of rounds in which it plays well

    @property
    def optimal(self) -> bool:
        return self.solved or (self.name == OPTIMAL and not self.learned)

    @property
    def untrained(self) -> bool:
        """Is it `expert`, before that has been made ready for a matchup?"""
        return self.learned is not None and not self.learned.digests

    @property
    def is_expert(self) -> bool:
        """Is it our `expert` or `ordinary`, ready or not? A saved expert is a fixed strategy."""
        is_ours = self.description == UNTRAINED.description and not self.scripted
        return is_ours or self.skill is not None

    @property
    def slips(self) -> bool:
        """Does it play some rounds well, and others carelessly?"""
        return self.skill is not None and 0 < self.skill < 1

    @property
    def as_asked(self) -> "Strategy":
        """As it was before it was made ready for a matchup."""
        asked = UNTRAINED if self.skill is None else ordinary(self.skill)
        return replace(asked, name=self.name) if self.is_expert else self

    def played_by(self, *networks: Network) -> Self:
        assert self.learned
        return replace(self, learned=Learned.of(*networks, context=self.learned.context))

    def of_training(self, number: int) -> Self:
        if not self.learned or len(self.learned.networks) < 2:
            return self
        return self.played_by(self.learned.networks[number])

    @property
    def scripted(self) -> bool:
        return bool(self.lists)

    @property
    def rules(self) -> list[Rule]:
        return [rule for _, rules in self.lists for rule in rules]

    def named_for(self, question: str) -> list[str]:
        """The choices that its list for that question names."""
        rules = dict(self.lists).get(question, ())
        return list(dict.fromkeys(do for rule in rules for do in rule.do))

    @property
    def actions(self) -> list[str]:
        return self.named_for(ACTION)

    @property
    def reads(self) -> set[str]:
        expressions = [e for rule in self.rules for e in (rule.when, *dict(rule.extras).values())]
        return {name for each in expressions if each for name in each.reads}

    @cached_property
    def written(self) -> Mapping[str, Any]:
        """As JSON holds it. Every matchup that plays it shares this one."""
        lists = {key: [rule.to_dict() for rule in rules] for key, rules in self.lists}
        written = {"name": self.name, "description": self.description, "fleet": self.fleet, **lists}
        if self.learned:
            written |= {"networks": list(self.learned.digests), "cues": list(self.learned.context)}
        extras = {"solved": self.solved, "coarse": dict(self.coarse), "margin": self.margin}
        written |= {key: each for key, each in extras.items() if each}
        return written if self.skill is None else written | {"skill": self.skill}

    @cached_property
    def _hash(self) -> int:
        return hash((self.lists, self.learned))

    def __hash__(self) -> int:
        return self._hash


UNTRAINED = Strategy(
    EXPERT, "Strong play for this matchup, in any battle: solved or learned.", (), learned=Learned()
)


def ordinary(skill: float) -> Strategy:
    description = "Players who think but slip: an expert in most rounds, and careless in the rest."
    return replace(UNTRAINED, name=ORDINARY, description=description, skill=skill)


def from_written(
    written: Mapping[str, Any], questions: Mapping[str, Question], networks: Mapping[str, Network]
) -> Strategy:
    """The reverse of `Strategy.written`, with those of its networks that are at hand."""
    table = dict(written)
    if (skill := table.pop("skill", None)) is not None:
        return replace(from_written(table, questions, networks), skill=skill)
    name, margin = table.pop("name"), table.get("margin")
    if "networks" in table:
        digests = tuple(table["networks"])
        known = tuple(networks[each] for each in digests if each in networks)
        learned = Learned(digests, tuple(table["cues"]), known)
        return Strategy(name, table["description"], (), learned=learned, margin=margin)
    if "solved" in table:
        coarse = tuple((key, int(most)) for key, most in table.get("coarse", {}).items())
        return Strategy(name, table["description"], (), solved=True, coarse=coarse, margin=margin)
    return read_strategy(name, table, questions)


def read_strategy(
    name: str,
    table: Mapping[str, Any],
    questions: Mapping[str, Question],
    base: Strategy | None = None,
) -> Strategy:
    """A strategy from its TOML table. A list that it leaves out is its base's."""
    lists = dict(base.lists) if base else {}
    for key, value in table.items():
        if key in questions:
            lists[key] = read_rules(key, value, questions[key])
        elif key not in ("description", "fleet"):
            raise unknown("list", key, [*questions, "description", "base", "fleet", "system"])
    description, fleet = table.get("description", ""), table.get("fleet", False)
    if not isinstance(description, str):
        raise InputError(f"description cannot be {show(description)}. Allowed: text in quotes.")
    if not isinstance(fleet, bool):
        raise InputError(f"fleet cannot be {show(fleet)}. Allowed: true or false.")
    if name != OPTIMAL and not lists.get("action"):
        raise InputError('it has no legal action. Give it a list: action = [{ do = "..." }].')
    ordered = tuple((key, lists[key]) for key in questions if key in lists)
    return Strategy(name, description, ordered, fleet)


def built_in(path: Path, questions: Mapping[str, Question]) -> dict[str, Strategy]:
    """A system's own strategies. Each may build on one above it in the file."""
    found: dict[str, Strategy] = {}
    for name, table in tomllib.loads(path.read_text("utf-8")).items():
        base = found[table.pop("base")] if "base" in table else None
        found[name] = read_strategy(name, table, questions, base)
    return found


def read_rules(key: str, written: object, question: Question) -> tuple[Rule, ...]:
    if isinstance(written, str | Mapping):
        written = [written]
    if not isinstance(written, list | tuple) or len(written) > MOST_RULES:
        raise InputError(
            f"{key} cannot be {show(written)}. Allowed: a list of up to {MOST_RULES} rules, "
            'such as [{ when = "...", do = "..." }].'
        )
    rules = []
    for number, entry in enumerate(written, 1):
        with place(f"{key}, rule {number}"):
            rules.append(_read_rule({"do": entry} if isinstance(entry, str) else entry, question))
    return tuple(rules)


def _read_rule(entry: object, question: Question) -> Rule:
    if not isinstance(entry, Mapping) or "do" not in entry:
        raise InputError(f'{show(entry)} has no do. Write {{ when = "...", do = "..." }}.')
    for key in entry:
        if key not in ("when", "do", *question.extras):
            raise unknown("key", key, ["when", "do", *question.extras])
    listed = entry["do"] if isinstance(entry["do"], list) else [entry["do"]]
    options = tuple(fold(str(option)) for option in listed)
    options = tuple(
        key_of(each) if key_of(each) in question.options and not question.charms else each
        for each in options
    )
    for option in options:
        if option not in question.options and not (question.charms and option[:6] == "charm_"):
            raise unknown("choice", option, question.options)
    if not options or len(set(options)) < len(options) or (options[1:] and not question.at_random):
        several = ", or a list of different ones" if question.at_random else ""
        raise InputError(f"do cannot be {show(entry['do'])}. Allowed: one choice{several}.")
    return Rule(
        options,
        parse(entry["when"], question.names) if "when" in entry else None,
        tuple((key, parse(entry[key], question.names)) for key in question.extras if key in entry),
    )
