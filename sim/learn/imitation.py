"""Short priority lists that choose, as nearly as they can, what a network would."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import median_low
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator

from sim.core.arrays import Flags, Lanes, Rows, some
from sim.core.distinct import Cells
from sim.core.network import Floats
from sim.core.policy import Answer, Legal, Options, Policy, Question, View
from sim.learn.choices import Menu, choices_of
from sim.learn.policy import NetworkPolicy
from sim.scenario.matchup import Matchup
from sim.scenario.strategy.lists import DEFAULT, Strategy, read_rules
from sim.scenario.strategy.script import ANY_AMOUNT, NOTHING
from sim.system import Resources

_SHARE_SEEN = 0.25  # of the moments, since each costs much in Python
_MOST_SAMPLES = 20_000
_MOST_LINES = 6  # for one question
_LEAST_GAIN = 0.02  # of the regret with no rules at all
_THRESHOLDS = 9
_BEAM = 10
_WORST = 3.0  # regret, in typical gaps between the best choice and the next
# A system may ask for an amount apart from the choice, and name that choice in this way.
AMOUNT, EFFECT = "amount", "effect"

Rules: TypeAlias = tuple[Mapping[str, Any], ...]  # as a strategies file has them


class Test(NamedTuple):
    name: str
    relation: str  # >=, <=, ==, != or, for a flag, "" or not
    value: int | str = ""
    seen: tuple[int, int] = (0, 0)  # the name's least and most, in the battles that were watched

    @property
    def outcomes(self) -> set[bool]:
        """Of a test on a number, in those battles."""
        least = self.relation == ">="
        return {each >= int(self.value) if least else each <= int(self.value) for each in self.seen}

    def __str__(self) -> str:
        if self.relation in ("", "not"):
            return f"{self.relation} {self.name}".strip()
        return f"{self.name} {self.relation} {self.value!r}"


@dataclass(frozen=True)
class Line:
    """One rule; or for picking a ship, a few that belong together."""

    question: str
    rules: Rules
    tests: tuple[Test, ...] = ()

    @property
    def written(self) -> Rules:
        when = {"when": " and ".join(map(str, self.tests))} if self.tests else {}
        return tuple({**when, **rule} for rule in self.rules)


def lists_of(lines: Sequence[Line], matchup: Matchup) -> dict[str, list[Mapping[str, Any]]]:
    """An action list needs a last rule that always applies. The usual script has one."""
    system = matchup.system
    lists: dict[str, list[Mapping[str, Any]]] = {key: [] for key in system.questions}
    for line in lines:
        lists[line.question] += line.written
    last = dict(system.strategies[DEFAULT].lists)["action"][-1].to_dict()
    lists["action"] += [last] if last not in lists["action"] else []
    del lists["action"][lists["action"].index(last) + 1 :]
    return {key: rules for key, rules in lists.items() if rules}


def _candidates(question: Question, matchup: Matchup) -> list[Rules]:
    """What a line may do."""
    if question.answer == "option":
        names = choices_of(matchup)[question.key]
        return [({"do": name.replace("charm_", "charm ", question.charms)},) for name in names]
    options = [each for each in question.options if each != ANY_AMOUNT]
    if question.answer == "amount":
        extras = [
            each for each in matchup.system.learning.extras if each.keys() <= question.extras.keys()
        ]
        return [({"do": option, **more},) for more in [{}, *extras] for option in options]
    whens = [rule["when"] for rule in question.fallback if "when" in rule]
    return [
        *(({"do": option},) for option in options),
        *(({"when": when, "do": option}, {"do": option}) for when in whens for option in options),
    ]


@dataclass
class _Samples:
    values: list[dict[str, Any]] = field(default_factory=list)
    regrets: list[Floats] = field(default_factory=list)  # [candidate, lane]; the last is no rule
    gaps: list[Floats] = field(default_factory=list)  # between the best choice and the next


class Observer:
    """Plays side a as it is told to, and notes what the network would have thought of each choice."""

    def __init__(self, matchup: Matchup, rng: Generator) -> None:
        self.matchup, self.rng = matchup, rng
        self.teacher = NetworkPolicy(matchup, 0)
        self.player: Policy = self.teacher
        questions = matchup.questions
        self.candidates = {key: _candidates(each, matchup) for key, each in questions.items()}
        self.samples: dict[str, _Samples] = {}
        by_amount = (
            q.names[EFFECT].words for q in matchup.system.learning.questions if q.key == AMOUNT
        )
        self.amounts = {effect: list[int]() for words in by_amount for effect in words}
        self._scripts: dict[tuple[str, int], Policy] = {}

    def choose(self, question: Question, view: View, legal: Legal[Answer]) -> Answer:
        watching = question.key in self.candidates and self.rng.random() < _SHARE_SEEN
        if watching and some((menu := self.teacher.menu(question, legal)).free):
            self._note(question, view, menu)
        answer = self.player.choose(question, view, legal)
        if question.key == AMOUNT and self.player is self.teacher:
            lanes = Cells.where(legal.asked, view.battle.shape)
            words, bought = question.names[EFFECT].words, lanes.of(answer)
            for effect, amount in zip(lanes.of(view.value(EFFECT)), bought, strict=True):
                self.amounts[words[effect]].append(max(int(amount), 1))
        return answer

    def _with_amount(self, rules: Rules) -> Rules:
        """An effect that is bought by the unit gets the network's usual amount, to be sharpened."""
        if (bought := self.amounts.get(rules[0]["do"])) is None:
            return rules
        return ({**rules[0], AMOUNT: median_low(bought or [1])},)

    def _script(self, question: Question, number: int) -> Policy:
        if (question.key, number) not in self._scripts:
            candidates, own = self.candidates[question.key], lists_of([], self.matchup)
            rules = [*candidates[number]] if number < len(candidates) else own.get(question.key, [])
            if rules and question.answer == "amount":
                rules.append({"do": NOTHING})
            script = Strategy(
                "",
                "",
                (
                    (
                        question.key,
                        read_rules(question.key, rules, self.matchup.questions[question.key]),
                    ),
                ),
            )
            played = self.matchup.with_strategies(script, script)
            self._scripts[question.key, number] = played.system.policies(played, Resources())[0]
        return self._scripts[question.key, number]

    def _note(self, question: Question, view: View, menu: Menu[Any]) -> None:
        reading, legal = self.teacher.reader.read(question, view), menu.legal
        shape = np.broadcast_shapes(menu.shape(reading), view.battle.shape)
        cells = Cells.where(menu.free, shape)
        rows, sampled, asked = cells.rows, cells.of, menu.decisions(reading, cells)
        scores = self.teacher.scores(question, reading, menu.outputs, asked)
        regrets = np.where(asked.open, scores.max(axis=0) - scores, np.nan)

        def regret(numbers: Lanes) -> Floats:
            found: Floats = regrets[
                sampled(menu.picks(numbers)), np.arange(len(rows), dtype=np.intp)
            ]
            return found

        def of_script(number: int) -> Lanes:
            return legal.numbers(self._script(question, number).choose(question, view, legal))

        candidates = self.candidates[question.key]
        found = np.full((len(candidates) + 1, len(rows)), np.nan, np.float32)  # NaN: passed over
        if isinstance(legal, Options):
            scored = self.teacher.network.heads[question.key].choices
            for output, row in zip(menu.outputs, regrets, strict=True):
                found[choices_of(self.matchup)[question.key].index(scored[output])] = row
        else:
            for number, (first, *_) in enumerate(candidates):
                numbers = of_script(number)
                follows = bool(menu.ships) or first["do"] == NOTHING or sampled(numbers) > 0
                found[number] = np.where(follows, regret(numbers), np.nan)
        found[-1] = regret(of_script(len(candidates)))
        samples = self.samples.setdefault(question.key, _Samples())
        samples.regrets.append(found)
        samples.gaps.append(np.sort(regrets, axis=0)[1])
        samples.values.append(
            {}
            if menu.ships
            else {n: sampled(view.value(n)) for n in self.matchup.questions[question.key].names}
        )

    def lines(self) -> list[Line]:
        questions = self.matchup.questions
        return [
            line for key in questions if key in self.samples for line in self._fit(questions[key])
        ]

    def _fit(self, question: Question) -> list[Line]:
        """Each new line goes on top, as an exception to those below."""
        samples = self.samples[question.key]
        regrets = np.concatenate(samples.regrets, axis=1)
        rows = self.rng.permutation(regrets.shape[1])[:_MOST_SAMPLES]
        typical = max(float(np.median(np.concatenate(samples.gaps))), 1.0)
        *costs, now = np.minimum(regrets[:, rows] / typical, _WORST)
        values = {
            name: np.concatenate([each[name] for each in samples.values])[rows]
            for name in samples.values[0]
        }
        tests, masks = zip((None, np.ones(len(rows), bool)), *_tests(question, values), strict=True)
        holds = np.array(masks, np.float32)
        least = _LEAST_GAIN * now.sum(dtype=float)
        lines = list[Line]()
        for _ in range(1 if question.answer == "ship" else _MOST_LINES):
            gains = np.nan_to_num(now - np.array(costs, np.float32))
            gain, candidate, chosen = _best_line(holds, gains, float(least))
            if gain <= least:
                break
            covered = holds[chosen].all(axis=0) & ~np.isnan(costs[candidate])
            now = np.where(covered, costs[candidate], now)
            own = _needed([test for number in chosen if (test := tests[number])])
            rules = self._with_amount(self.candidates[question.key][candidate])
            lines.insert(0, Line(question.key, rules, own))
        return lines


def _tests(question: Question, values: Mapping[str, Any]) -> Iterator[tuple[Test, Flags]]:
    for key, seen in values.items():
        name = question.names[key]
        if seen.min() == seen.max():
            continue
        if name.words and not name.counts:
            for number in np.unique(seen[seen < len(name.words)]).tolist():  # others have flags
                yield Test(key, "==", name.words[number]), seen == number
                yield Test(key, "!=", name.words[number]), seen != number
        elif seen.dtype == bool:
            yield from ((Test(key, ""), seen), (Test(key, "not"), ~seen))
        else:
            edges = np.quantile(seen, np.linspace(0.02, 0.98, _THRESHOLDS), method="higher")
            for edge in sorted({*edges.tolist(), *(edges + 1).tolist()}):
                if seen.min() < edge <= seen.max():
                    span = int(seen.min()), int(seen.max())
                    yield Test(key, ">=", edge, span), seen >= edge
                    yield Test(key, "<=", edge - 1, span), seen < edge


def _best_line(holds: Floats, gains: Floats, least: float) -> tuple[float, int, list[int]]:
    """Its gain, its candidate and up to two tests. Test 0 always holds; others must earn their place."""
    price = np.full(len(holds), least / 2, np.float32)
    price[0] = 0
    alone = gains @ holds.T - price
    # A first test is promising if it holds where there is much to gain, and little to lose.
    promise = alone + np.maximum(gains, 0) @ holds.T
    firsts: Rows = np.argsort(-promise, axis=None, kind="stable")[:_BEAM]
    found = []
    for candidate, first in (divmod(int(each), len(holds)) for each in (alone.argmax(), *firsts)):
        both = holds @ (gains[candidate] * holds[first]) - price - price[first]
        found.append((float(both.max()), candidate, [first, int(both.argmax())]))
    return max(found, key=lambda each: each[0])


def _needed(tests: Sequence[Test]) -> tuple[Test, ...]:
    """Without one that another implies."""
    found: dict[tuple[object, ...], Test] = {}
    for test in tests:
        key = test[:2] if isinstance(test.value, int) else test
        stricter = max if test.relation == ">=" else min
        found[key] = stricter(found.get(key, test), test)
    return tuple(found.values())


def nudged(line: Line) -> Iterator[Line]:
    """The same line with one number moved. A test that would then always hold is left out."""
    for at, test in enumerate(line.tests):
        for by in (1, -1) if isinstance(test.value, int) else ():
            moved = test._replace(value=int(test.value) + by)
            if True in moved.outcomes:
                kept = [moved] if False in moved.outcomes else []
                yield replace(line, tests=_needed([*line.tests[:at], *kept, *line.tests[at + 1 :]]))
    if amount := line.rules[0].get(AMOUNT):
        for other in sorted({amount // 2, amount - 1, amount + 1, 2 * amount} - {0, amount}):
            yield replace(line, rules=({**line.rules[0], AMOUNT: other},))
