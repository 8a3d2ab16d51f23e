"""What a network reads: every declared name, the switches and the goal, as small whole numbers."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.core.arrays import Integers
from sim.core.distinct import Cells
from sim.core.driver import SIDES
from sim.core.network import LARGEST_INPUT
from sim.core.policy import Question, Value, View
from sim.scenario.house_rules.names import CustomNames
from sim.scenario.matchup import GOALS, Matchup
from sim.scenario.scene.definition import SCENE, Scene
from sim.scenario.settings.fields import BaseRules, fields_of
from sim.scenario.strategy.lists import Learned
from sim.system import System

Bytes = NDArray[np.int8]
_Rule = Callable[[Any], Value] | None
CONTEXT, HOUSE = "cue ", "house "
_WORTHS = ("worth of both lost", "worth of a stalemate")
_EXACT_TO = 100
# Past that, each step is a twelfth more. Whole numbers alone make it, so every machine agrees.
_STEPS = np.array([_EXACT_TO * 13**n // 12**n for n in range(LARGEST_INPUT - _EXACT_TO)], np.int64)


def questions_of(system: System, *matchups: Matchup) -> list[Question]:
    """With all that the house rules of these matchups add."""
    custom = reduce(operator.or_, (each.house.custom for each in matchups), CustomNames())
    return [*system.questions_with(custom).values(), *system.learning.questions]


def _squashed(table: Integers) -> Bytes:
    """Each entry as `_small` gives it."""
    if table.size and (table.max() > _EXACT_TO or table.min() < -_EXACT_TO):
        for number in np.flatnonzero(np.maximum(table.max(1), -table.min(1)) > _EXACT_TO):
            row, sizes = table[number], np.abs(table[number])
            large, largest = sizes > _EXACT_TO, sizes.max()
            # One huge value, such as "never", is common, and needs no search.
            searched = largest if np.array_equal(large, sizes == largest) else sizes
            small = (_EXACT_TO + _STEPS.searchsorted(searched)).astype(row.dtype)
            row += large * (np.sign(row) * small - row)
    return table.astype(np.int8, copy=False)


def _small(value: Any) -> int:
    number = int(value)
    if -_EXACT_TO <= number <= _EXACT_TO:
        return number
    return (_EXACT_TO + int(_STEPS.searchsorted(abs(number)))) * (1 if number > 0 else -1)


def with_context(matchup: Matchup, *more: str) -> Matchup:
    """With these context features for each side that is to learn, and the name of a built-in script that it faces."""
    for side in matchup.untrained:
        enemy = matchup.sides[1 - side].strategy
        known = enemy.scripted and matchup.system.strategies.get(enemy.name) == enemy
        learned = Learned(context=(*[f"against {enemy.name}"] * known, *more))
        matchup = matchup.with_strategy(
            replace(matchup.sides[side].strategy, learned=learned), side
        )
    return matchup


def _switches(rules: BaseRules) -> dict[str, int]:
    """Who acts first is left out, so that it changes no choice."""
    found: dict[str, int] = {}
    for key, spec in fields_of(type(rules)).items():
        value = getattr(rules, spec.attribute)
        if key == "first":
            continue
        if spec.kind == "word":
            found |= {f"rule {key}={word}": int(value == word) for word in spec.words[1:]}
        elif isinstance(value, tuple):
            found |= {f"rule {key}.{n}": _small(each) for n, each in enumerate(value, 1)}
        else:
            found[f"rule {key}"] = _small(value or 0)
            if spec.default is None:
                found[f"rule {key}=none"] = int(value is None)
    return found


def _scene_features(scene: Scene, side: int) -> list[str]:
    """As this side sees it, so that what is learned in one seat serves in the other."""
    whose: dict[str, str] = {SIDES[side]: "we", SIDES[1 - side]: "they"}
    context = [SCENE, f"undecided: {whose.get(scene.undecided, scene.undecided)}"]
    for key, who in whose.items():
        if wins := scene.written[f"{key}_wins"]:
            context.append(
                f"{who} win: " + re.sub(r"\b[ab](?=\.)", lambda each: whose[each[0]], wins)
            )
        if (flees := scene.written[f"{key}_may_flee"]) not in ("", "false"):
            context += [f"{who} may flee", f"{who} may flee: {flees}"]
    return context


def context_of(matchup: Matchup, side: int) -> dict[str, int]:
    """What holds for a whole battle."""
    learned = matchup.sides[side].strategy.learned
    worths = (round(2 * abs(side - each)) for each in GOALS[matchup.goal][-len(_WORTHS) :])
    context = [
        *(learned.context if learned else ()),
        *(_scene_features(matchup.scene, side) if matchup.scene else ()),
    ]
    return {
        **{CONTEXT + each: 1 for each in context},
        **_switches(matchup.rules),
        **dict(zip(_WORTHS, worths, strict=True)),
    }


def context_names(system: System) -> list[str]:
    """All but the cues."""
    return [*_switches(system.rules()), *_WORTHS]


class Part(NamedTuple):
    """One input of a question: a name itself, or whether it is a word, or has reached a step."""

    input: str
    name: str
    word: int | None = None
    step: int | None = None


@cache
def parts_of(question: Question) -> list[Part]:
    found = []
    for key, name in question.names.items():
        if name.counts or not name.words:
            found.append(Part(HOUSE * name.custom + key, key))
        found += [Part(f"{key}={word}", key, word=n) for n, word in enumerate(name.words)]
        found += [Part(f"{key}>={step}", key, step=step) for step in name.steps]
    return found


def inputs_of(system: System, *matchups: Matchup) -> list[str]:
    """All but the context."""
    questions = questions_of(system, *matchups)
    return list(dict.fromkeys(part.input for q in questions for part in parts_of(q)))


@dataclass(slots=True)
class Reading:
    """One view's inputs. Most are the same in every lane, and those cost nothing for each."""

    fixed: Bytes  # for every input; 0 for those that vary
    varying: list[int]  # in rising order
    sources: list[Integers]
    rules: list[tuple[_Rule, int | None]]  # with a step, the input is whether that is reached

    def add(self, number: int, source: Any, rule: _Rule = None, step: int | None = None) -> None:
        if isinstance(source, np.ndarray):
            self.fixed[number] = 0
            self.varying.append(number)
            self.sources.append(source)
            self.rules.append((rule, step))
        else:
            value = rule(source) if rule else source
            self.fixed[number] = _small(value) if step is None else int(value >= step)

    def table(self, cells: Cells) -> Bytes:
        """[varying input, lane]"""
        picked, rows = cells.of_each(self.sources), []
        for source, (rule, step) in zip(self.sources, self.rules, strict=True):
            value: Any = rule(picked[id(source)]) if rule else picked[id(source)]
            rows.append(value if step is None else value >= step)
        width = np.result_type(np.int8, *{each.dtype for each in rows})
        return _squashed(np.array(rows, width).reshape(len(rows), len(cells.rows)))


class Reader:
    """Reads one side's inputs in one run of battles. One that a view lacks has its usual value."""

    def __init__(self, usual: Mapping[str, int], matchup: Matchup, side: int) -> None:
        context, self._questions = context_of(matchup, side), matchup.questions
        self._modified = bool(matchup.modifiers)
        self.numbers = {name: number for number, name in enumerate(usual)}
        self._start = [context.get(name, value) for name, value in usual.items()]
        self._plans: dict[Question, tuple[Bytes, list[tuple[int, Part]]]] = {}

    def _plan(self, question: Question, view: View) -> tuple[Bytes, list[tuple[int, Part]]]:
        fixed, changing = list(self._start), []
        if (asked := self.numbers.get(f"question {question.key}")) is not None:
            fixed[asked] = 1
        question = self._questions.get(question.key, question)
        for part in parts_of(question):
            if part.input in self.numbers:
                steady = question.names[part.name].steady and part.input == part.name
                if (
                    steady
                    and not self._modified
                    and not isinstance(value := view.value(part.name), np.ndarray)
                ):
                    fixed[self.numbers[part.input]] = _small(value)
                else:
                    changing.append((self.numbers[part.input], part))
        return np.array(fixed, np.int8), sorted(changing)

    def read(self, question: Question, view: View) -> Reading:
        if question not in self._plans:
            self._plans[question] = self._plan(question, view)
        start, parts = self._plans[question]
        reading = Reading(start.copy(), [], [], [])
        for number, (_, name, word, step) in parts:
            if word is None:
                reading.add(number, *view.source(name), step)
            else:
                reading.add(number, view.among(name, [word]))
        return reading
