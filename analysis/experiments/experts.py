"""Making `expert` ready for some matchups: what is solved, and what one training covers."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, TypeAlias, cast

from analysis.experiments.solvable import (
    EXACT,
    UNDER_HOUSE_RULES,
    games_for,
    games_in_haste,
    learning_for,
    solving,
    work_to_solve,
)
from analysis.results import Expertise, Header
from analysis.stats.margins import margin_of, margins_in, widest
from sim.core.network import Network
from sim.errors import InputError
from sim.learn.choices import check_saved
from sim.learn.features import with_context
from sim.learn.model import unpacked
from sim.learn.start import shipped
from sim.learn.training import Schedule
from sim.run.runner import Runner
from sim.run.trainer import Training
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.strategy.lists import UNTRAINED, Coarse, Learned, Strategy

EFFORTS = {"quick": 0.25, "normal": 1.0, "thorough": 4.0}
NO_EFFORT = "none"  # nothing is solved or learned: `expert` plays from the starting weights
TRAININGS = 4  # for a comparison, so that their luck can be measured
_AT_ONCE = 1.0  # of the solver's work
_MOST_TOLD_APART = 256
_MOST_FOR_SHIPS, _MOST_FOR_MATCHUPS = 8, 4  # times the work for one duel
# Its work is a share of the usual. Good starting weights need less shaking up, and fewer scripts.
_IN_LEGS = Schedule(0.9, first_entropy=0.03, last_entropy=0.01, led=0.2, passes=2, legs=6)
# With rivals in every rollout a rut shows at once, and the time for checking each leg is better spent.
_SPARRING = replace(_IN_LEGS, work=0.5, legs=1)
_FURTHER = Schedule(0.5, first_entropy=0.05, last_entropy=0.01, led=0.2, passes=2)
# A system's margins were measured for one matchup at normal effort. These multiply them.
_WIDER_BY_EFFORT = {"quick": 1.5, "normal": 1.0, "thorough": 0.7}
_WIDER_UNDER_HOUSE_RULES, _WIDER_WITH_SUPPORTS, _WIDEST_WHEN_SHARED = 1.5, 1.5, 2.0
_WIDER_WITH_STAKES = (
    2.5  # a leg of a voyage may be passed at too high a cost, which only later legs show
)

Groups: TypeAlias = Sequence[Sequence[Matchup]]


@dataclass
class Experts:
    """Lasts for a whole command."""

    runner: Runner
    effort: str = "normal"
    seed: int = 0
    used: bool = False
    only: Literal["exact", "learned", None] = None  # as in a saved result that is run again
    played: dict[str, Network] = field(default_factory=dict)  # what a result must embed
    learners: dict[str, bytes] = field(default_factory=dict)  # by digest, for a challenger's start
    recalled: list[Network] = field(
        default_factory=list
    )  # a saved result's, for the next trainings
    # Networks for screening, cached by their starting weights and custom actions.
    _stand_ins: dict[frozenset[object], Network] = field(default_factory=dict)
    _trained: dict[bytes, Network] = field(default_factory=dict)
    _margins: list[float | None] = field(default_factory=list)  # of all that were made ready

    def ready(self, groups: Groups, step: str, **how: Any) -> list[list[Matchup]]:
        """The same matchups, with each `expert` and `ordinary` ready to play."""
        found = self._ready([[m.without_slips for m in group] for group in groups], step, **how)
        return [list(map(Matchup.with_slips_of, *pair)) for pair in zip(found, groups, strict=True)]

    def _ready(
        self,
        groups: Groups,
        step: str,
        *,
        trainings: int = 1,
        solver: bool = True,
        exactly: bool = False,
        apart: bool = False,
        patience: float = 0,
        hasty: bool = False,
    ) -> list[list[Matchup]]:
        """With a solved or a learned strategy in place of each `expert`.

        A group's members are compared, so all are solved or none, and each is told which it is.
        `exactly` solves each in full, however long that takes.
        `apart` gives each its own training. `patience` is the least effort for solving, and `hasty`
        spends a part of it.
        """
        for matchup in (each for group in groups for each in group if each.networks):
            if not matchup.networks.keys() <= {each.digest for each in self._trained.values()}:
                check_saved(matchup)
            self.played |= matchup.networks
        if not any(each.untrained for group in groups for each in group):
            return [list(group) for group in groups]
        self.used = True
        trainings = 1 if self.effort == NO_EFFORT else trainings
        games = self._games(groups, patience, hasty) if solver else learning_for(groups)
        if exactly and self.effort != NO_EFFORT:
            games = [EXACT] * len(groups)
        groups = [
            _told_apart(group) if game is None else [solving(each, game) for each in group]
            for group, game in zip(groups, games, strict=True)
        ]
        classes: dict[Hashable, dict[Matchup, None]] = {}
        class_of = (lambda matchup: matchup) if apart else _class_of
        for matchup in (m for group in groups for m in group):
            if matchup.untrained:
                classes.setdefault(class_of(matchup), {})[matchup] = None
        share = 1 / math.sqrt(math.sqrt(trainings))
        wanted = [
            self.training(tuple(members), number, share)
            for members in classes.values()
            for number in range(trainings)
        ]
        if self.effort == "normal" and trainings == 1:
            wanted = list(map(_until_settled, wanted))
        found = iter(self.train(wanted, step))
        networks = {each: [next(found) for _ in range(trainings)] for each in classes}
        self.played |= {each.digest: each for own in networks.values() for each in own}

        def learned(matchup: Matchup) -> Matchup:
            own = class_of(matchup)
            return playing(matchup, *networks[own], margin=self.margin(matchup, len(classes[own])))

        ready = [[learned(m) if m.untrained else m for m in group] for group in groups]
        self._margins += [margin_of(m).get("margin", 0.0) for group in ready for m in group]
        return ready

    def further(self, matchup: Matchup, step: str) -> Matchup:
        """A matchup that was learned, after more training for the stakes that it has now."""
        asked, begun, margin = matchup.without_slips, b"", None
        for side, own in enumerate(each.strategy for each in asked.sides):
            if own.is_expert and own.learned:
                begun, margin = self.learners.get(own.learned.digests[0], b""), own.margin
                untrained = replace(own, learned=Learned(context=own.learned.context), margin=None)
                asked = asked.with_strategy(untrained, side)
        training = self.training((asked,), 0, _FURTHER.work)
        schedule = replace(_FURTHER, work=training.schedule.work)
        (network,) = self.train([replace(training, schedule=schedule, begun=begun)], step)
        self.played[network.digest] = network
        margin = margin and round(margin * _WIDER_WITH_STAKES, 3)
        return playing(asked, network, margin=margin).with_slips_of(matchup)

    def margin(self, matchup: Matchup, sharing: int = 1) -> float | None:
        """Of learned play at an even score, where so many matchups are `sharing` a training."""
        learning = matchup.system.learning
        duel, fleet = learning.margins
        margin = duel if learning.is_simple(matchup) else fleet
        if learning.published_margin and _is_as_published(matchup):
            margin = learning.published_margin
        if margin is None or self.effort == NO_EFFORT:
            return None
        if matchup.house.moves:
            margin *= _WIDER_UNDER_HOUSE_RULES
        if matchup.has_supporters(0) or matchup.has_supporters(1):
            margin *= _WIDER_WITH_SUPPORTS
        margin *= _WIDER_BY_EFFORT[self.effort] * min(sharing**0.2, _WIDEST_WHEN_SHARED)
        return round(margin, 3)

    def pretrained(self, matchups: Sequence[Matchup], learning: bool = True) -> list[Matchup]:
        """With the starting weights as they are, in place of play that is solved or learned."""
        found = [
            with_context(
                m.with_strategy(
                    UNTRAINED, *(n for n, s in enumerate(m.sides) if s.strategy.optimal)
                )
            )
            for m in (each.without_slips for each in matchups)
        ]
        others = found * learning
        found = [playing(m, self._stand_in(m, others)) if m.untrained else m for m in found]
        return list(map(Matchup.with_slips_of, found, matchups))

    def _stand_in(self, matchup: Matchup, others: Sequence[Matchup]) -> Network:
        """The starting weights would never take a new action, so those are learned first, once.

        So is everything, in a system that has no such weights.
        """
        if (weights := shipped([matchup])) and not (matchup.house.actions and others):
            return _network_of(weights, matchup.system_name)
        is_simple = matchup.system.learning.is_simple
        wanted = (is_simple(matchup), *(each.key for each in matchup.house.actions))
        if found := next((n for k, n in self._stand_ins.items() if {*wanted} <= k), None):
            return found
        new = [m for m in others or [matchup] if m.untrained and (m.house.actions or not weights)]
        alike = tuple(m for m in new if is_simple(m) == wanted[0])
        training = self.training(alike, 0, 1 / min(math.sqrt(len(alike)), _MOST_FOR_MATCHUPS))
        known = frozenset((wanted[0], *(each.key for m in alike for each in m.house.actions)))
        (self._stand_ins[known],) = self.train([training], "Learning the house rules")
        return self._stand_ins[known]

    def roughly(self, matchups: Sequence[Matchup], step: str) -> list[Matchup]:
        """Ready, for a side question. Between two experts the starting weights' mistakes cancel."""
        rough = [
            self.effort == "quick"
            and len(each.untrained) == 2
            and not each.house.moves
            and each.system.learning.will_do_untrained
            and self.work_to_solve(each) > _AT_ONCE
            for each in matchups
        ]
        rest = [[each] for each, will_do in zip(matchups, rough, strict=True) if not will_do]
        ready = iter(self.ready(rest, step, apart=True))
        return [
            self.pretrained([each])[0] if will_do else next(ready)[0]
            for each, will_do in zip(matchups, rough, strict=True)
        ]

    def work_to_solve(self, matchup: Matchup, patience: float = 0) -> float:
        """Infinite where it has no expert, or a learned one."""
        matchup = matchup.without_slips
        game = self._games([[matchup]], patience)[0] if matchup.untrained else None
        return math.inf if game is None else work_to_solve(matchup, game)

    def work_to_ready(self, matchup: Matchup, patience: float = 0) -> float:
        if not matchup.untrained:
            return work_to_solve(matchup) if matchup.has_optimal else 0.0
        if (work := self.work_to_solve(matchup, patience)) < math.inf:
            return work
        return self.training((matchup,), 0).schedule.work

    def embedded_in(self, result: Header) -> Header:
        """The result, with all that is needed to play its experts again."""
        margins = list(margins_in(result)) or self._margins
        if not (self.used or self.played):
            return cast(Header, {**result, "margin": widest(margins)}) if margins else result
        trained = list(self._trained.values())
        more: Expertise = {
            "margin": widest(margins) if margins else None,
            "slack": cast(Expertise, result).get("slack"),
            "effort": self.effort,
            "experts": {digest: each.written for digest, each in self.played.items()},
            "challengers": {n.digest: n.written for n in trained if n.digest not in self.played},
            "trainings": [each.digest for each in trained],
        }
        return cast(Header, {**result, **more})

    def _games(
        self, groups: Groups, patience: float = 0, hasty: bool = False
    ) -> list[Coarse | None]:
        if self.effort == NO_EFFORT or self.only == "learned":
            return learning_for(groups)
        if self.only == "exact":
            return [EXACT] * len(groups)
        return (games_in_haste if hasty else games_for)(groups, max(EFFORTS[self.effort], patience))

    def training(self, matchups: tuple[Matchup, ...], number: int, share: float = 1) -> Training:
        """`number` gives it dice of its own."""
        ships = max(sum(len(side.ships) for side in each.sides) for each in matchups)
        learning, enemy = matchups[0].system.learning, _enemy(matchups[0])
        work = (
            learning.work
            * (learning.against_a_script if enemy and enemy.scripted else 1)
            * min((ships / 2) ** 0.85, _MOST_FOR_SHIPS)
            * min(math.sqrt(len(matchups)), _MOST_FOR_MATCHUPS)
            * (UNDER_HOUSE_RULES if any(each.house.moves for each in matchups) else 1)
            * EFFORTS.get(self.effort, 0)
        )
        # Against a script only one side's choices teach, so a second pass over them pays.
        passes = 2 if self.effort == "thorough" and enemy and enemy.scripted else 1
        schedule = Schedule(round(work * share, 3), tables=min(len(matchups), 2), passes=passes)
        return Training(matchups, schedule, self.seed * 64 + number)

    def train(self, trainings: Sequence[Training], step: str) -> list[Network]:
        new = list({each.key: each for each in trainings if each.key not in self._trained}.values())
        while new and self.recalled:
            self._trained[new.pop(0).key] = self.recalled.pop(0)
        idle = self.effort == NO_EFFORT
        learners = list(map(_starting_weights, new)) if idle else self.runner.train(new, step)
        for training, learner in zip(new, learners, strict=True):
            network = _network_of(learner, training.matchups[0].system_name)
            self._trained[training.key], self.learners[network.digest] = network, learner
        return [self._trained[each.key] for each in trainings]


def _is_as_published(matchup: Matchup) -> bool:
    """The starting weights have met such a duel far more often than any other."""
    system, (a, b) = matchup.system, matchup.sides
    if a.fleet not in system.ships or b.fleet not in system.ships:
        return False
    plain = Scenario.of(system).matchup(a.fleet, b.fleet)
    return matchup == plain.with_strategies(a.strategy, b.strategy)


def _until_settled(training: Training) -> Training:
    """Only for self-play in one matchup that the starting weights are near to.

    A new action may need a long plan, and play looks settled until that is found.
    """
    matchup, *others = training.matchups
    if others or _enemy(matchup) or matchup.house.moves or not shipped([matchup]):
        return training
    schedule = _SPARRING if matchup.system.learning.rivals(matchup) else _IN_LEGS
    work = round(training.schedule.work * schedule.work, 3)
    return replace(training, schedule=replace(schedule, work=work))


def _starting_weights(training: Training) -> bytes:
    if not (weights := shipped(training.matchups)):
        name = training.matchups[0].system_name
        raise InputError(
            f"the {name} system has no starting weights. Allowed efforts: {', '.join(EFFORTS)}."
        )
    return weights


@lru_cache(maxsize=4)
def _network_of(weights: bytes, system: str) -> Network:
    return unpacked(weights)[0][0].whole(system)


def playing(matchup: Matchup, *networks: Network, margin: float | None = None) -> Matchup:
    """With these for each side that was to learn."""
    for side in matchup.untrained:
        strategy = matchup.sides[side].strategy.played_by(*networks)
        matchup = matchup.with_strategy(replace(strategy, margin=margin), side)
    return matchup


def _told_apart(group: Sequence[Matchup]) -> list[Matchup]:
    """A context feature tells apart even variants that differ in what no name shows, such as a modifier."""
    numbers = {matchup: number for number, matchup in enumerate(dict.fromkeys(group))}
    few = len(numbers) <= _MOST_TOLD_APART
    return [with_context(m, *[f"variant {numbers[m]}"] * (few and numbers[m] > 0)) for m in group]


def _enemy(matchup: Matchup) -> Strategy | None:
    """The strategy that a side keeps. Each needs a training of its own, as self-play does."""
    return next((side.strategy for side in matchup.sides if not side.strategy.untrained), None)


def _class_of(matchup: Matchup) -> Hashable:
    """Other house rules or other rivals make another game, and one network learns two games badly."""
    return _enemy(matchup), matchup.house.custom, bool(matchup.system.learning.rivals(matchup))
