"""The best habits for side a, against a script.

Each battle draws a habit on every topic, so one run weighs them all at once. The odds of drawing
each then move towards those that did well, as in the cross-entropy method.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from sim.core.arrays import Integers
from sim.core.dice import Dice
from sim.core.driver import counters_for, finish
from sim.core.network import Floats
from sim.core.policy import Answer, Legal, Name, Policy, Question, View
from sim.core.progress import Report, share_of
from sim.learn.policy import policies_of
from sim.scenario.encounters import Habit, Topic
from sim.scenario.matchup import Matchup
from sim.scenario.strategy.lists import Rule, Strategy, read_rules
from sim.system import Resources

Picks: TypeAlias = Sequence[int]  # a habit's number for each topic
_RUNS, _BATTLES = 10, 10_000  # the battles are a duel's; a fleet has fewer
_STARTS = 4  # at most, as a search can settle on habits that only suit each other
_PULL = 13.0  # on the log of a habit's odds, for each standard deviation that it gains
_SCATTER = 2.0  # of the logits, at a later start
_FADING = 0.85  # of what earlier runs showed, as they had other habits on the other topics
_ALWAYS_TRIED = 0.15  # of the battles draw any habit, so that none is lost for good
_DOUBT = 50  # battles with no gain, that are counted beside a habit's own
# The score that a habit must gain to be worth a sentence: at first, and at a later start.
_BREVITY = (0.012, 0.003)


def lists_of(topics: Sequence[Topic], picks: Picks) -> dict[str, list[Mapping[str, Any]]]:
    """As a strategies file has them."""
    lists: dict[str, list[Mapping[str, Any]]] = {}
    for topic, pick in zip(topics, picks, strict=True):
        for key, rules in topic.habits[pick].lists.items():
            lists.setdefault(key, []).extend(rules)
    return lists


def _odds(logits: NDArray[np.float64]) -> NDArray[np.float64]:
    odds = np.exp(logits - logits.max())
    mixed: NDArray[np.float64] = (1 - _ALWAYS_TRIED) * odds / odds.sum(
        dtype=float
    ) + _ALWAYS_TRIED / len(odds)
    return mixed


@dataclass
class _Drawn:
    """Tells a script which habits each battle drew."""

    script: Policy
    picks: Sequence[Integers]

    def choose(self, question: Question, view: View, legal: Legal[Answer]) -> Answer:
        for number, own in enumerate(self.picks):
            view.known[f"habit_{number}"] = own.take(view.battle, mode="wrap")
        return self.script.choose(question, view, legal)


@dataclass
class HabitSearch:
    matchup: Matchup
    topics: Sequence[Topic]
    seed: int
    played: int = 0  # battles, so that each run has dice of its own

    @cached_property
    def _rules(self) -> list[list[dict[str, tuple[Rule, ...]]]]:
        """Each habit's, to apply only in the battles that drew it."""
        return [
            [
                self._only_for(habit, f"habit_{at}", number)
                for number, habit in enumerate(topic.habits)
            ]
            for at, topic in enumerate(self.topics)
        ]

    def _only_for(self, habit: Habit, name: str, number: int) -> dict[str, tuple[Rule, ...]]:
        found = {}
        for key, rules in habit.lists.items():
            question = self.matchup.questions[key]
            guarded = [
                {**each, "when": f"{name} == {number} and ({each.get('when', 'true')})"}
                for each in rules
            ]
            found[key] = read_rules(
                key, guarded, replace(question, names={**question.names, name: Name("")})
            )
        return found

    def _scores(self, picks: Sequence[Integers]) -> Floats:
        lists: dict[str, tuple[Rule, ...]] = {}
        for rules, own in zip(self._rules, picks, strict=True):
            for number in np.flatnonzero(np.bincount(own)):
                for key, each in rules[number].items():
                    lists[key] = lists.get(key, ()) + each
        matchup = self.matchup.with_strategy(Strategy("", "", tuple(lists.items())), 0)
        dice = Dice.of(self.seed, self.played, self.played + len(picks[0]))
        self.played += len(dice)
        engine = matchup.system.engine([matchup], False, None)
        own_script, enemy = policies_of(matchup, Resources(), dice)
        state = engine.start(dice)
        counters = counters_for(engine, state, on=False)
        policies = _Drawn(own_script, picks), enemy
        played = finish(engine, state, policies, dice, counters, carry=matchup.has_stakes)
        return matchup.scores(played.outcome, played.left).astype(np.float32)

    @property
    def _size(self) -> int:
        return _BATTLES if self.matchup.is_duel else _BATTLES // 2

    def best(self, enough: float, report: Report) -> list[int]:
        """It starts afresh until some habits score `enough`."""
        rng, found = np.random.default_rng(self.seed), []
        for start in range(_STARTS):
            picks = self._settled(rng, share_of(report, start / _STARTS, 1 / _STARTS), start > 0)
            scores = self._scores([np.full(self._size, each, np.int8) for each in picks])
            found.append((float(scores.mean()), picks))
            if found[-1][0] >= enough:
                break
        return max(found)[1]

    def _settled(self, rng: Generator, report: Report, is_later: bool) -> list[int]:
        logits = [
            rng.normal(0, _SCATTER if is_later else 0, len(each.habits)) for each in self.topics
        ]
        for run in range(_RUNS):
            picks = [
                rng.choice(len(own), self._size, p=_odds(own)).astype(np.int8) for own in logits
            ]
            scores = self._scores(picks)
            gains, spread = scores - scores.mean(), max(float(scores.std()), 0.05)
            for topic, own, drawn in zip(self.topics, logits, picks, strict=True):
                counts = np.bincount(drawn, minlength=len(own))
                gain = np.bincount(drawn, gains, len(own)) / (counts + _DOUBT)
                gain -= _BREVITY[is_later] * np.array(
                    [bool(each.says) for each in topic.habits], float
                )
                own *= _FADING
                own += _PULL * gain / spread
            report((run + 1) / _RUNS)
        return [int(each.argmax()) for each in logits]

    def worst_mistake(self, best: Picks) -> tuple[list[int], Habit] | None:
        """The same picks, but for the tempting habit that costs most."""
        slips = [
            ([*best[:at], number, *best[at + 1 :]], habit)
            for at, topic in enumerate(self.topics)
            for number, habit in enumerate(topic.habits)
            if habit.mistake and number != best[at]
        ]
        if not slips:
            return None
        picks = np.array([each for each, _ in slips], np.int8).T.repeat(
            self._size // len(slips), axis=1
        )
        return slips[int(self._scores(list(picks)).reshape(len(slips), -1).mean(axis=1).argmin())]
