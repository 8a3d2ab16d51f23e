"""Battles played to learn from: a network tries its choices by their odds, and they are logged."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sim.core import driver
from sim.core.arrays import Flags, Integers, Lanes, Mask, both, but, flags, pick, some, total, when
from sim.core.dice import Dice
from sim.core.distinct import Cells
from sim.core.driver import STALEMATE, AnyEngine, State
from sim.core.network import Floats
from sim.core.policy import Answer, Legal, Policy, Question, View
from sim.learn.choices import Menu, among, menu_of
from sim.learn.features import Reader
from sim.learn.model import Batch, Model
from sim.learn.policy import NetworkPolicy
from sim.scenario.house_rules.names import ACTION
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.strategy.lists import OPTIMAL, Strategy
from sim.system import Resources

UNFINISHED = -1
EXPLORE = (
    0.05  # of the picks are made at random, or a choice once given up would never be tried again
)
# The share of picks of a ship that go to the best, as all will in play. Ships score much alike, so
# a fleet that drew them by their odds would learn to count on spreading its fire.
_FIRM = np.float32(0.7)
_NOVELTY = 0.1  # more for a house rule's actions, of which the starting weights know nothing
_MOST_ROUNDS = 80  # of a longer battle, the beginning or the end is played
_LONGEST_LEAD = 16  # rounds
_STRAGGLERS = 0.03  # of the battles: mostly they are not worth the rounds that they take
_TRIALS = 0.2  # of the battles that scripts begin, those that one plays to the end
_SPARRING = 0.3  # of all battles, those that a rival plays to the end
_MOST_SIFTED = 64  # battles begun for each one that is kept


class Learner(NamedTuple):
    actor: Model
    critic: Model  # the chance of winning, from a view and all that it hides. Its inputs go on from the actor's


@dataclass(slots=True)
class Entry:
    """One side's choices at one moment."""

    side: int
    batch: Batch
    open: Flags
    picks: Integers
    odds: Floats  # that each pick had
    own: Floats  # how far each pick was the network's own, and not made at random
    battles: Integers
    counts: Flags  # not while a script leads, since what follows is then not the learner's play
    shown: Flags  # the pick is a script's, in a battle that it plays to the end


@dataclass
class Rollouts:
    entries: list[Entry] = field(default_factory=list)
    outcome: Integers = field(default_factory=lambda: np.zeros(0, np.int8))
    # To side a. A battle that was cut short is a stalemate, as things then stood.
    scores: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    new: Sequence[int] = ()  # the outputs of the actions that house rules add
    # By battle: 0 where no script played, a side's bit where one played all of that side, or else -1.
    players: Integers = field(default_factory=lambda: np.zeros(0, np.int8))
    plans: Integers = field(default_factory=lambda: np.zeros(0, np.int8))  # by battle, which script
    is_sparring: bool = False  # against the system's rivals, and not one script in its turn
    calls: int = 0  # of a policy, which is what costs time in Python


def softmax(scores: Floats) -> Floats:
    # Odds too small to matter are made 0, or they would be slow denormal numbers.
    gaps = scores - scores.max(axis=0)
    odds: Floats = np.exp(gaps * (likely := gaps > -30)) * likely
    odds /= odds.sum(0, np.float32)
    return odds


@cache
def _running_sums(size: int) -> Floats:
    """A product with this is quicker than `cumsum`."""
    return np.tri(size, dtype=np.float32)


def plans_of(matchup: Matchup) -> list[Strategy]:
    """The scripts that show a learner other plans. Under new actions, every other one takes those."""
    scripts = Scenario.of(matchup.system).scripts(not matchup.is_duel, every=bool(matchup.scene))
    return list(dict.fromkeys(each for one in scripts for each in (matchup.keen(one), one)))


def rivals_of(matchup: Matchup) -> list[Strategy]:
    system = matchup.system
    return [system.strategies[name] for name in system.learning.rivals(matchup)]


class _Explorer:
    """A learning side. In some battles a script leads it for a while, to where it would never go."""

    def __init__(
        self,
        learner: Learner,
        matchup: Matchup,
        side: int,
        log: Rollouts,
        rng: Generator,
        scripts: Sequence[Strategy],
    ) -> None:
        self.actor = learner.actor
        self.system = matchup.system
        self.side = side
        self.log = log
        self.rng = rng
        self.reader = Reader(learner.critic.layout.usual, matchup, side)
        self.unseen = [self.reader.numbers[name] for name in self.system.learning.unseen]
        self.choices = learner.actor.layout.outputs
        log.new = [self.choices[ACTION].index(each.key) for each in matchup.house.actions]
        self.scripts = [
            self.system.policies(matchup.with_strategies(each, each), Resources())[side]
            for each in scripts
        ]
        self.led: Mask = False  # by battle
        self.shown: Flags
        self.counts: Flags

    def choose(self, question: Question, view: View, legal: Legal[Answer]) -> Answer:
        menu, led = menu_of(legal, self.choices[question.key]), self.led
        if isinstance(led, np.ndarray):
            led = question.key in self.system.questions and both(led.take(view.battle), menu.free)
        told = some(led) and self._told(question, view, legal, led)
        shown = both(led, self.shown.take(view.battle))
        if some(logged := but(menu.free, but(led, shown))):
            numbers = self._tried(question, view, menu, logged, shown, told)
        else:
            numbers = menu.numbers()
        return legal.answer(pick(led, told, numbers) if some(led) else numbers)

    def _told(self, question: Question, view: View, legal: Legal[Answer], led: Mask) -> Lanes:
        if not self.scripts[1:]:
            return legal.numbers(self.scripts[0].choose(question, view, legal))
        plans, told = self.log.plans.take(view.battle), list[Lanes]()
        for number, script in enumerate(self.scripts):
            if some(lanes := both(led, plans == number)):
                own = legal.only(lanes)
                told.append(when(lanes, own.numbers(script.choose(question, view, own))))
        return total(*told)

    def _tried(
        self,
        question: Question,
        view: View,
        menu: Menu[Answer],
        free: Mask,
        shown: Mask,
        told: Lanes,
    ) -> Lanes:
        """Where it is `shown`, it logs what the script has `told` it in place of its own pick."""
        reading = self.reader.read(question, view)
        for number, value in zip(self.unseen, self.system.learning.overview(view), strict=True):
            reading.add(number, value)
        shape = np.broadcast_shapes(menu.shape(reading), view.battle.shape)
        cells = Cells.where(free, shape)
        rows, asked = cells.rows, menu.decisions(reading, cells)
        batch = Batch(question.key, reading.fixed, reading.varying, asked.inputs, menu.outputs)
        odds = softmax(among(asked.open, self.actor.forward(batch)[0]))
        meant = (1 - _FIRM) * odds + _FIRM * (odds == odds.max(axis=0)) if menu.ships else odds
        tried = (1 - EXPLORE) * meant + asked.open * (EXPLORE / asked.open.sum(0, np.float32))
        if question.key == ACTION and self.log.new:
            new = asked.open * np.isin(menu.outputs, self.log.new)[:, None]
            tried += new * np.float32(_NOVELTY / len(self.log.new))
            tried /= tried.sum(0, np.float32)
        so_far = _running_sums(len(odds)) @ tried
        # Ships that are asked together share a draw. Where any one of them can oppose an escape,
        # separate draws would make each one's answer seem not to matter.
        luck = self.rng.random(shape[-1] if shape[1:] else len(rows), np.float32)
        drawn = 0.00001 + 0.99998 * (luck.take(rows, mode="wrap") if shape[1:] else luck)
        picks = (so_far < drawn * so_far[-1]).sum(axis=0, dtype=np.int16)
        battles = view.battle.take(rows, mode="wrap")
        lanes, copied = np.arange(len(rows), dtype=np.intp), np.zeros(len(rows), bool)
        if some(shown):
            theirs = np.broadcast_to(menu.picks(cells.of(told)), picks.shape)
            copied = cells.of(shown) & asked.open[theirs, lanes]
            picks = np.where(copied, theirs, picks)
        picked = picks, lanes
        own = np.maximum(np.minimum(meant[picked] / tried[picked], 1), copied)
        entry = Entry(
            self.side,
            batch,
            asked.open,
            picks,
            odds[picked] + 1e-12,
            own,
            battles,
            self.counts.take(battles),
            copied,
        )
        self.log.entries.append(entry)
        return menu.numbers(cells, picks)


@dataclass
class _Counted:
    policy: Policy
    log: Rollouts

    def choose(self, question: Question, view: View, legal: Legal[Answer]) -> Answer:
        self.log.calls += 1
        return self.policy.choose(question, view, legal)


def _opponent(matchup: Matchup, side: int) -> Policy:
    strategy = matchup.sides[side].strategy
    if strategy.learned:
        return NetworkPolicy(matchup, side)
    # No best reply to a learner can be solved, so `optimal` plays as against a perfect enemy.
    both_sides = matchup.system.strategies[OPTIMAL] if strategy.optimal else strategy
    return matchup.system.policies(matchup.with_strategies(both_sides, both_sides), Resources())[
        side
    ]


def started(engine: AnyEngine, size: int, runs: int, rng: Generator) -> tuple[State, Dice]:
    """Up to so many battles, with one order of acting if it can be had: that halves the Python."""
    seed, each = int(rng.integers(1 << 62)), -(-size // runs)
    state = engine.start(dice := Dice.of(seed, 0, each * runs))
    lane = rng.integers(len(dice))
    wanted = [flags(turn, len(dice))[lane] for turn in state.order]

    def alike(state: State) -> Flags:
        pairs = zip(state.order, wanted, strict=True)
        return flags(reduce(both, (turn == was for turn, was in pairs)), len(state.progress.going))

    times = len(dice) / np.count_nonzero(alike(state))
    if 1 < times <= min(_MOST_SIFTED, len(dice) / 2):
        state = engine.start(dice := Dice.of(seed, 0, int(1.2 * times * each) * runs))
        if len(rows := np.sort(rng.permutation(np.flatnonzero(alike(state)))[:size])):
            state, dice = state.take(rows), dice.take(rows)
    skipped = max(engine.max_rounds - _MOST_ROUNDS, 0) * int(rng.integers(2))
    state.progress = replace(driver.BattleProgress.at_start(len(dice)), round=skipped)
    return state, dice


def roll_out(
    learner: Learner,
    matchups: Sequence[Matchup],
    size: int,
    led: float,
    rng: Generator,
    turn: int = 0,
) -> Rollouts:
    """About `size` battles of matchups of one kind.

    `led` is the share that a script begins. The scripts take turns at that, and `turn` counts them.
    """
    matchup, log = matchups[0], Rollouts()
    engine = matchup.system.engine(matchups, False, None)
    state, dice = started(engine, size, len(matchups), rng)
    size, start = len(dice), state.progress.round
    scripts, log.plans = rivals_of(matchup), np.zeros(size, np.int8)
    if scripts:
        log.is_sparring, log.plans = True, rng.integers(len(scripts), size=size, dtype=np.int8)
    else:
        scripts = [(plans := plans_of(matchup))[turn % len(plans)]]
    pupils = {n: _Explorer(learner, matchup, n, log, rng, scripts) for n in matchup.untrained}
    a, b = (_Counted(pupils.get(side) or _opponent(matchup, side), log) for side in (0, 1))
    leads = (rng.random(size) < led) * np.ceil(
        rng.random(size) ** 2 * min(engine.max_rounds, _LONGEST_LEAD)
    )
    whom = rng.integers(1, 4, size)  # a bit for each side
    drawn = rng.random(size)
    on_trial = drawn < _SPARRING if log.is_sparring else (leads > 0) & (drawn < _TRIALS)
    whom[on_trial] = 1 << rng.choice(matchup.untrained, np.count_nonzero(on_trial))
    leads[on_trial] = engine.max_rounds
    log.players = np.where(on_trial, whom, np.where(leads > 0, -1, 0))
    for side, pupil in pupils.items():
        pupil.shown = log.players == 1 << side
    log.outcome, log.scores = np.full(size, UNFINISHED, np.int8), np.zeros(size, np.float32)
    counters, patient = driver.counters_for(engine, state, on=False), rng.random() < 0.25
    for played in range(min(engine.max_rounds - start, _MOST_ROUNDS)):
        for side, pupil in pupils.items():
            pupil.counts = leads <= played
            pupil.led = some(lanes := ~pupil.counts & (whom >> side & 1 > 0)) and lanes
            if log.is_sparring:  # it also learns to meet a rival
                pupil.counts |= on_trial & ~pupil.shown
        driver.advance(engine, state, (a, b), dice, counters)
        progress = state.progress
        over = ~progress.going | (progress.round == engine.max_rounds)
        outcome = driver.outcome_of(state)
        log.outcome[progress.battle[over]] = outcome[over]
        left = state.lasting() if matchup.has_stakes else []
        log.scores[progress.battle] = matchup.scores(np.where(over, outcome, STALEMATE), left)
        if len(rows := np.flatnonzero(~over)) <= (0 if patient else _STRAGGLERS * size):
            break
        if len(rows) < 0.6 * len(over):
            state, dice = state.take(rows), dice.take(rows)
    return log
