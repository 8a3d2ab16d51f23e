"""One ship facing another: what its side sees when it is asked a question."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    both,
    count,
    either,
    is_zero,
    least,
    less,
    most,
    negate,
    some,
    total,
    when,
)
from sim.core.dice import TurnDice
from sim.core.places import has, how_many
from sim.core.policy import Options, Question, Value, View
from sim.fate.play.vessel import AMONG_OTHERS, Vessel
from sim.fate.rules.actions import BREAK_AWAY, CONCEDE, ESCAPE, RATINGS, RETURN_FIRE, ROLLS
from sim.fate.rules.crew import SUPPORTERS, bit_of, helping, own
from sim.fate.rules.hull import FACTS
from sim.fate.rules.questions import (
    ACTION,
    HELPED,
    ON_THE_SHEET,
    PURPOSES,
    REROLL,
    SWITCHES,
    YIELDED,
)
from sim.fate.rules.ships import PERSONAL_SKILLS
from sim.fate.rules.switches import Rules
from sim.scenario.house_rules.definition import Forbid, Move
from sim.scenario.house_rules.names import CHARACTER, word_in


@dataclass(frozen=True, slots=True)
class Moment:
    """Whose turn it is, and in which battles. What only weighs up a turn has no dice."""

    round: int
    actor: int = 0  # the side
    first: int = 0  # in a duel, the side that acts first in each round
    battle: Integers | None = None
    dice: TurnDice | None = None
    member: int = 0  # the character whose support it is; 0 for the ship's own action
    helped: Lanes = 0  # the supporters who have helped so far


@dataclass(frozen=True, slots=True)
class Rolling:
    """The roll that a question is about."""

    actions: Mapping[str, Mask]  # where each is rolled, among the lanes that are asked
    margin: Lanes = 0
    return_fire: bool = False  # the roll is against that, and not for the action itself
    # Only `optimal` looks at these: an attack's other number, and the two ships as they were before
    # an award, or before a reroll was paid for.
    beside: Lanes = 0
    origin: "Situation | None" = None
    dice: Lanes = 0  # the roller's own, as it is asked to reroll
    rerolled: Mask = False
    points: Lanes = 0  # the fate points that the reroll took


_NO_ROLL = Rolling({})


class Situation(View):
    __slots__ = ("close", "enemy", "me", "moment", "roll", "rules")

    def __init__(
        self, me: Vessel, enemy: Vessel, close: Mask, moment: Moment, roll: Rolling = _NO_ROLL
    ) -> None:
        """`enemy` is the ally, when the question is whom to pass to."""
        super().__init__()
        self.me, self.enemy, self.close, self.moment, self.roll = me, enemy, close, moment, roll
        self.rules: Rules = me.setup.rules

    def turned(self, roll: Rolling = _NO_ROLL) -> "Situation":
        """The same moment, as the enemy sees it."""
        return Situation(self.enemy, self.me, self.close, self.moment, roll)

    @property
    def foe(self) -> "Situation":
        """The same, kept, so that what modifiers read there is worked out once."""
        found: Situation | None = self.known.get("the foe")
        if found is None:
            found = self.known["the foe"] = self.turned()
        return found

    @property
    def battle(self) -> Integers:
        assert self.moment.battle is not None
        return self.moment.battle

    @property
    def upper_hand(self) -> Mask:
        return self.me.upper_hand

    @property
    def engaged(self) -> Mask:
        found: Mask = self.value("engaged") != 0
        return found

    @property
    def may_flee(self) -> Mask:
        condition = self.me.setup.matchup.may_flee[self.me.sheet.roster.side]
        return condition.holds(self) if condition else self.rules.allow_flee

    def allows(self, option: str) -> Mask:
        """Where a choice of the `action` list is legal."""
        if option == BREAK_AWAY:
            company = self.me.station.has_company
            return some(company) and both(company, self.allows(ESCAPE))
        return self.me.setup.sequence.allows(option, self)

    def options(self, lanes: Mask) -> Options:
        return Options(lanes, self.me.setup.sequence.choices, self.allows)

    def allows_support(self, option: str) -> Mask:
        return self.me.setup.sequence.allows_support(option, self)

    def supports(self, lanes: Mask) -> Options:
        return Options(lanes, tuple(self.me.setup.sequence.supports), self.allows_support)

    @property
    def is_acting(self) -> bool:
        return self.moment.actor == self.me.sheet.roster.side

    @property
    def fate_to_spend(self) -> Lanes:
        """The fate points that this roll may still take."""
        if is_zero(fate := self.me.fate):
            return 0
        return least(fate, less(self.rules.fate_points_per_roll, self.roll.points))

    @property
    def spendable(self) -> Lanes:
        """The most invokes that it can still put into this roll."""
        return total(self.me.bank, self.fate_to_spend)

    def holds(self, rule: Move | Forbid) -> Mask:
        has: Mask = not rule.ship or self.me.sheet[f"is {rule.ship}"] != 0
        return some(has) and both(has, rule.when.holds(self) if rule.when else True)

    def read(self, name: str) -> Value:
        return _reader(name)(self)

    def source(self, name: str) -> tuple[Value, Callable[[Any], Value] | None]:
        """A network takes skills with their modifiers, as it knows what a skill is worth."""
        theirs, _, fact = name.rpartition(".")
        if fact in PERSONAL_SKILLS and theirs == CHARACTER:
            return self.skill(fact, self.moment.member), None
        if fact in RATINGS and self.me.setup.matchup.modifiers and fact not in self.me.tracks:
            return (self.foe if theirs else self).skill(fact), None
        if fact not in FACTS:
            return self.value(name), None
        ship = self.enemy if theirs else self.me
        return ship.hull, ship.setup.hulls.facts[fact].take

    def among(self, name: str, words: Sequence[int]) -> Mask:
        if name == "range":
            return either(*(self.close if word else negate(self.close) for word in words))
        if self.roll.return_fire:
            return ROLLS.index(RETURN_FIRE) in words
        return self.rolls([ROLLS[each] for each in words])

    def rolls(self, actions: Sequence[str]) -> Mask:
        found = [lanes for each, lanes in self.roll.actions.items() if each in actions]
        return len(found) == len(self.roll.actions) or either(*found)

    def draw(self, question: Question, limit: Lanes) -> Lanes:
        assert self.moment.dice
        return self.moment.dice.below(PURPOSES[self._purpose(question)], limit)

    def _purpose(self, question: Question) -> str:
        """A question that comes more than once in a turn has other dice each time."""
        if self.roll.return_fire:
            return "reroll return_fire" if question is REROLL else RETURN_FIRE
        if question is REROLL:
            return "reroll invoke" if self.is_acting else "reroll defend"
        return CONCEDE if question is ACTION and self.roll.actions else question.key

    def describe(self, lanes: Mask) -> str:
        where, close, holds = np.broadcast_arrays(np.atleast_1d(lanes), self.close, self.upper_hand)
        first = where.argmax()
        return (
            f"at {'close' if close.flat[first] else 'long'} range "
            f"{'with' if holds.flat[first] else 'without'} the upper hand"
        )

    def skill(self, name: str | int, member: int = 0) -> Lanes:
        """The ship's or a supporter's, with its modifiers. A number stands for itself."""
        if isinstance(name, int):
            return name
        if not (member or self.me.sheet.roster.modifiers):
            return self.me.sheet[name]
        column = own(member, name)
        if (key := f"skill {column}") not in self.known:
            self.known[key] = (
                most(self.skill("pilot", member), self.skill("physique", member))
                if name == "guard"
                else total(self.me.sheet[column], self.bonus(column))
            )
        found: Lanes = self.known[key]
        return found

    def bonus(self, to: str) -> Lanes:
        """What the house rules' modifiers add to one of my skills or rolls."""
        sheet = self.me.sheet
        if to not in sheet.roster.modifiers:
            return 0
        return total(
            *(
                when(modifier.when.holds(self) if modifier.when else True, sheet[column])
                for modifier, column in sheet.roster.modifiers[to]
            )
        )


def _edge(at: Situation) -> Lanes:
    """Skills of up to 20 and 30 ships a side keep this within an int8."""
    mine, theirs = at.me.sheet, at.enemy.sheet
    sheets = mine["shoot"] + mine["guard"] - theirs["shoot"] - theirs["guard"]
    return total(sheets, less(at.me.station.allies, at.enemy.station.allies))


def _action(at: Situation) -> Lanes:
    if at.roll.return_fire:
        return ROLLS.index(RETURN_FIRE)
    numbers = {name: (*ROLLS, name).index(name) for name in at.roll.actions}
    return total(*(when(lanes, numbers[name]) for name, lanes in at.roll.actions.items()))


def _all_in(at: Situation) -> Lanes:
    return (at.me.bank - at.enemy.bank) * at.rules.invoke_bonus + at.roll.margin


def _help(at: Situation, skill: str = "") -> Lanes:
    """How many of its own have helped; or of those, how many count for a skill."""
    if is_zero(helped := at.moment.helped) or not at.is_acting:
        return 0
    return how_many(helped & at.me.sheet[helping(skill)] if skill else helped)


def _supports_left(at: Situation) -> Lanes:
    member, ship = at.moment.member, at.me if at.is_acting else at.enemy
    return member and ship.sheet[SUPPORTERS] - (member - 1)


def _of_character(fact: str, at: Situation) -> Value:
    member = at.moment.member
    if skill := fact.partition("helps_")[2]:
        return has(at.me.sheet[helping(skill)], bit_of(member))
    return at.me.sheet[own(member, fact)]


_OF_BATTLE: dict[str, Callable[[Situation], Value]] = {
    "range": lambda at: count(at.close),
    "round": lambda at: at.moment.round,
    "rounds_left": lambda at: at.rules.max_rounds - at.moment.round,
    "action": _action,
    "margin": lambda at: at.roll.margin,
    "all_in": _all_in,
    "dice": lambda at: at.roll.dice,
    "defending": lambda at: at.roll.return_fire or not at.is_acting,
    "helpers": _help,
    **{f"{skill}_help": partial(_help, skill=skill) for skill in HELPED},
    "supports_left": _supports_left,
    "prepare_difficulty": lambda at: at.rules.prepare_difficulty,
    "edge": _edge,
    "enemy.edge": lambda at: -_edge(at),
    "ally.edge": lambda at: -_edge(at),
}
_OF_SHIP: dict[str, Callable[[Vessel], Value]] = {
    "invokes": lambda ship: ship.bank,
    "bank_full": lambda ship: ship.bank >= ship.setup.rules.max_invokes,
    "fate_points": lambda ship: ship.fate,
    "upper_hand": lambda ship: ship.upper_hand,
    "has_closed": lambda ship: ship.station.closed,
}


@cache
def _reader(name: str) -> Callable[[Situation], Value]:
    theirs, _, fact = name.rpartition(".")
    if theirs == CHARACTER:
        return partial(_of_character, fact)
    ours = _reader_of_ours(name)
    if fact not in YIELDED:
        return ours
    return lambda at: (
        (at.enemy if theirs else at.me).tracks[fact] if fact in at.me.tracks else ours(at)
    )


def _reader_of_ours(name: str) -> Callable[[Situation], Value]:
    if name in _OF_BATTLE:
        return _OF_BATTLE[name]
    if name in SWITCHES:
        return lambda at: getattr(at.rules, name)
    if action := word_in(name):
        return lambda at: not at.roll.return_fire and at.rolls([action])
    theirs, _, fact = name.rpartition(".")

    def of(ship: Vessel, other: Vessel, close: Mask) -> Value:
        if fact in _OF_SHIP:
            return _OF_SHIP[fact](ship)
        if fact in ON_THE_SHEET:
            return ship.sheet[fact]
        if fact in FACTS:
            return ship.hull_fact(fact)
        if fact == "allies":
            return ship.station.allies
        if fact in AMONG_OTHERS:
            return ship.station.fact(fact, other, close)
        if fact not in ACTION.names:
            return ship.tracks.get(fact, 0)  # one that these rules lack reads 0
        raise LookupError(f"the name {name!r} is declared, but nothing reads it")

    if theirs:
        return lambda at: of(at.enemy, at.me, at.close)
    return lambda at: of(at.me, at.enemy, at.close)
