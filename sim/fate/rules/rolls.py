"""The dice of an action, in order: who rolls, what they see as they invoke, and what that changes.

`Exchange` plays these in many battles at once, and the solver branches on each face and amount.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from sim.core.arrays import Lanes, Mask, less, total
from sim.core.policy import Question
from sim.fate.rules import resolution
from sim.fate.rules.actions import Roll
from sim.fate.rules.awards import ACTOR, DEFENDER
from sim.fate.rules.questions import DEFEND, INVOKE
from sim.fate.rules.switches import Rules

# The action's margin, and that of its return fire. They start as its lead and the firer's skill.
Totals: TypeAlias = tuple[Lanes, Lanes]


class Terms(NamedTuple):
    """What is settled before any dice. Without return fire, only the rules matter."""

    rules: Rules
    exposed: bool = False
    brace: Lanes = 0
    merchant: Mask = False  # the target, as is the shoot
    shoot: Lanes = 0


@dataclass(frozen=True, kw_only=True)
class RollStep:
    who: int
    question: Question
    is_in: Callable[[Roll], bool]
    return_fire: bool  # it is against that, and leaves the action's margin alone
    thrown: Callable[[Totals, Lanes, Terms], Totals]  # given the dice
    shown: Callable[[Totals], Totals]  # as it is asked: the margin at stake, and the other
    invoked: Callable[[Totals, Lanes, Terms], Totals]


def draws_fire(roll: Roll) -> bool:
    return roll.attack is not None and roll.attack.return_fire


def _actor_invoked(totals: Totals, invokes: Lanes, terms: Terms) -> Totals:
    margin, back = totals
    if terms.exposed:
        back = resolution.returning(back, invokes, terms.rules, terms.merchant, terms.shoot)
    return total(margin, invokes * terms.rules.invoke_bonus), back


ROLL_STEPS = (
    RollStep(
        who=ACTOR,
        question=INVOKE,
        is_in=lambda roll: True,
        return_fire=False,
        thrown=lambda t, dice, terms: (total(dice, t[0]), dice + t[1] if terms.exposed else 0),
        shown=lambda t: (t[0], 0),
        invoked=_actor_invoked,
    ),
    RollStep(
        who=DEFENDER,
        question=DEFEND,
        is_in=lambda roll: roll.opposed,
        return_fire=False,
        thrown=lambda t, dice, terms: (t[0] - dice, t[1]),
        shown=lambda t: t,
        invoked=lambda t, invokes, terms: (less(t[0], invokes * terms.rules.invoke_bonus), t[1]),
    ),
    RollStep(
        who=ACTOR,
        question=DEFEND,
        is_in=draws_fire,
        return_fire=True,
        thrown=lambda t, dice, terms: (t[0], t[1] - dice - terms.brace),
        shown=lambda t: (t[1], t[0]),
        invoked=lambda t, invokes, terms: (t[0], less(t[1], invokes * terms.rules.invoke_bonus)),
    ),
)
