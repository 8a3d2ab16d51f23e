"""Every action, declared once.

The engines, the solver, the strategies' choices, the counters, the metrics and the replay all read
this table. No field has a default that could hide a forgotten part of a new action.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Protocol

from sim.core.arrays import Mask, both, but, either, negate, some
from sim.fate.rules.awards import ACTOR, DEFENDER, Award, Outcome
from sim.fate.rules.ships import CRAFT, SKILLS
from sim.fate.rules.switches import Rules
from sim.scenario.house_rules.definition import Forbid, Move
from sim.scenario.house_rules.names import SUPPORT as SUPPORT

RETURN_FIRE = "return_fire"
RATINGS = (*SKILLS, "guard", CRAFT)


class Position(Protocol):
    """What the legality of an action may depend on."""

    @property
    def rules(self) -> Rules: ...
    @property
    def close(self) -> Mask:
        """To the target."""

    @property
    def engaged(self) -> Mask:
        """Close to any enemy."""

    @property
    def upper_hand(self) -> Mask: ...

    @property
    def may_flee(self) -> Mask:
        """By the switch or the scene, whatever the range."""

    def holds(self, rule: Move | Forbid) -> Mask:
        """Where the ship has a house rule, and its condition is met."""


class Resister(Enum):
    """Which enemy rolls against an action, in a fleet."""

    TARGET = auto()
    SLOWEST_OF_FORMATION = auto()  # the target's
    BEST_PILOT = auto()
    BEST_WILLING = auto()  # of those at close range; if none is, the action is unopposed


@dataclass(frozen=True, kw_only=True)
class Attack:
    """The margin is a hit."""

    title: str  # of its table of measures
    return_fire: bool
    bonus: Callable[[Rules], int]
    spends_upper_hand: Callable[[Rules], bool]


@dataclass(frozen=True, kw_only=True)
class Roll:
    # The actor's and the defender's; the best pair is rolled. Nobody rolls for a number against it.
    skills: tuple[tuple[str | int, str | int], ...]
    resister: Resister
    succeeds_at: Callable[[Rules], int]  # the least margin at which it does what it is for
    # Besides a hit, and being held off by an enemy who rolls. With none, it brings not even that.
    award: Callable[[Outcome], Award] | None
    attack: Attack | None
    takes_invokes: bool
    difficulty: Callable[[Rules], int] | None  # where a switch takes the place of the number

    def __post_init__(self) -> None:
        named = {skill for pair in self.skills for skill in pair if isinstance(skill, str)}
        if not self.skills or named - {*RATINGS}:
            raise ValueError(f"a roll cannot use {self.skills}. Allowed: pairs of {RATINGS}")

    def pairs(self, rules: Rules) -> tuple[tuple[str | int, str | int], ...]:
        """Its skills under these rules."""
        return ((self.skills[0][0], self.difficulty(rules)),) if self.difficulty else self.skills

    @property
    def opposed(self) -> bool:
        return isinstance(self.skills[0][1], str)


@dataclass(frozen=True, kw_only=True)
class Action:
    name: str
    meaning: str  # in the list of a strategy's choices
    told: str  # in a replay, with {} for the target
    legal: Callable[[Position], Mask]
    roll: Roll | None
    unopposed: Callable[[Mask], Award] | None  # what it brings where nobody rolls against it
    whole_formation: bool  # in a fleet it takes each ship's action, and the lowest pilot rolls

    def __post_init__(self) -> None:
        if (self.unopposed is None) == (self.roll is None or self.may_be_allowed):
            raise ValueError(
                f"the action {self.name!r} needs `unopposed` if, and only if, it has no roll or "
                "the enemy may choose not to resist"
            )
        if self.attack and self.whole_formation:
            raise ValueError(f"the attack {self.name!r} must be one ship's")

    @property
    def attack(self) -> Attack | None:
        return self.roll.attack if self.roll else None

    @property
    def may_be_allowed(self) -> bool:
        return self.roll is not None and self.roll.resister is Resister.BEST_WILLING


def _in_reach(at: Position) -> Mask:
    return at.rules.long_range_penalty is not None or at.close


def _attack(attack: Attack) -> Roll:
    return Roll(
        skills=(("shoot", "guard"),),
        resister=Resister.TARGET,
        succeeds_at=lambda rules: 1,
        award=lambda roll: Award(actor_boost=roll.glances, actor_seizes=roll.style),
        attack=attack,
        takes_invokes=True,
        difficulty=None,
    )


def _approach(roll: Outcome) -> Award:
    failed, tie, style = roll.failure, roll.tie, roll.style
    paid = roll.agrees(ACTOR, "cost", both(failed, roll.rules.succeed_at_cost))
    takes_style = roll.agrees(ACTOR, "reward", style)
    drawn_in = roll.agrees(DEFENDER, "range", tie)
    gives_style = roll.agrees(DEFENDER, "reward", paid)
    refused = but(failed, paid)
    repelled = some(refused) and but(refused, roll.held_off)
    return Award(
        closes=either(roll.success, drawn_in, paid),
        actor_style=takes_style,
        actor_boost=either(but(style, takes_style), but(tie, drawn_in)),
        defender_style=gives_style,
        defender_boost=either(drawn_in, but(paid, gives_style), repelled),
        defender_picks_range=refused,
        at_a_cost=paid,
    )


def _escape(roll: Outcome) -> Award:
    slipped = roll.rules.escape_on_tie and roll.tie
    return Award(
        opens=either(roll.success, slipped), actor_style=roll.style, defender_boost=slipped
    )


def _advantage(roll: Outcome) -> Award:
    return Award(actor_boost=roll.at_least(0), actor_style=roll.style)


_PILOTS = (("pilot", "pilot"),)

# In the order that `optimal` breaks ties: fighting before waiting.
_ACTIONS = (
    Action(
        name="rake",
        meaning="attack, with the upper hand",
        told="rakes {}",
        legal=lambda at: both(_in_reach(at), at.upper_hand),
        roll=_attack(
            Attack(
                title="Rakes",
                return_fire=False,
                bonus=lambda rules: rules.rake_bonus,
                spends_upper_hand=lambda rules: rules.rake_spends_upper_hand,
            )
        ),
        unopposed=None,
        whole_formation=False,
    ),
    Action(
        name="broadside",
        meaning="attack, and suffer return fire",
        told="fires a broadside at {}",
        legal=_in_reach,
        roll=_attack(
            Attack(
                title="Broadside risk",
                return_fire=True,
                bonus=lambda rules: 0,
                spends_upper_hand=lambda rules: False,
            )
        ),
        unopposed=None,
        whole_formation=False,
    ),
    Action(
        name="close",
        meaning="approach",
        told="tries to close with {}",
        legal=lambda at: negate(at.close),
        roll=Roll(
            skills=_PILOTS,
            resister=Resister.SLOWEST_OF_FORMATION,
            succeeds_at=lambda rules: 1,
            award=_approach,
            attack=None,
            takes_invokes=True,
            difficulty=None,
        ),
        unopposed=None,
        whole_formation=True,
    ),
    Action(
        name="advantage",
        meaning="create an advantage",
        told="seeks an advantage over {}",
        legal=lambda at: True,
        roll=Roll(
            skills=(("shoot", "guard"), ("pilot", "pilot"), ("guile", "nerve")),
            resister=Resister.TARGET,
            succeeds_at=lambda rules: 0,
            award=_advantage,
            attack=None,
            takes_invokes=True,
            difficulty=None,
        ),
        unopposed=None,
        whole_formation=False,
    ),
    Action(
        name="escape",
        meaning="open the range",
        told="tries to escape from {}",
        legal=lambda at: at.rules.allow_escape and at.close,
        roll=Roll(
            skills=_PILOTS,
            resister=Resister.BEST_WILLING,
            succeeds_at=lambda rules: 0 if rules.escape_on_tie else 1,
            award=_escape,
            attack=None,
            takes_invokes=True,
            difficulty=None,
        ),
        unopposed=lambda lanes: Award(opens=lanes),
        whole_formation=True,
    ),
    Action(
        name="flee",
        meaning="leave the battle from long range",
        told="tries to flee from {}",
        legal=lambda at: (may := at.may_flee) is not False and both(may, negate(at.engaged)),
        roll=Roll(
            skills=_PILOTS,
            resister=Resister.BEST_PILOT,
            succeeds_at=lambda rules: 1,
            award=lambda roll: Award(flees=roll.success),
            attack=None,
            takes_invokes=True,
            difficulty=None,
        ),
        unopposed=None,
        whole_formation=False,
    ),
    Action(
        name="hold",
        meaning="do nothing",
        told="holds",
        legal=lambda at: True,
        roll=None,
        unopposed=lambda lanes: Award(),
        whole_formation=False,
    ),
    Action(
        name="concede",
        meaning="give up, afloat",
        told="concedes",
        legal=lambda at: True,
        roll=None,
        unopposed=lambda lanes: Award(concedes=lanes),
        whole_formation=False,
    ),
)

ACTIONS = {action.name: action for action in _ACTIONS}
if len(ACTIONS) < len(_ACTIONS):
    raise ValueError("two actions have one name")
ROLLED = {action.name: action.roll for action in _ACTIONS if action.roll}
ATTACKS = {action.name: action.attack for action in _ACTIONS if action.attack}
ROLLS = (*ACTIONS, RETURN_FIRE)  # the words of a condition's `action`

CONCEDE, HOLD = "concede", "hold"
# In a fleet: the choice to take ESCAPE alone, and what a ship does if its formation cannot move.
BREAK_AWAY, ESCAPE, IF_BLOCKED = "break_away", "escape", "advantage"

HELP = "help"
# Only a character takes it. No house rule's action can have this name, though one may be `prepare`.
PREPARE = Action(
    name="to prepare",
    meaning="roll craft against a fixed difficulty, for an invoke",
    told="prepares",
    legal=lambda at: True,
    roll=Roll(
        skills=((CRAFT, 0),),
        resister=Resister.TARGET,
        succeeds_at=lambda rules: 0,
        award=_advantage,
        attack=None,
        takes_invokes=False,
        difficulty=lambda rules: rules.prepare_difficulty,
    ),
    unopposed=None,
    whole_formation=False,
)
# In the order that `optimal` breaks ties: what risks nothing comes first.
SUPPORTS = {
    "prepare": PREPARE,
    "advantage": ACTIONS["advantage"],
    HELP: replace(
        ACTIONS[HOLD], name="to help", meaning="add 1 to the ship's action", told="helps"
    ),
    HOLD: ACTIONS[HOLD],
}


def roll_of(move: Move) -> Roll | None:
    if move.roll is None or move.against is None:
        return None
    return Roll(
        skills=((move.roll, move.against),),
        resister=Resister.TARGET,
        succeeds_at=lambda rules: move.succeeds_at,
        award=None,
        attack=None,
        takes_invokes=True,
        difficulty=None,
    )


def action_of(move: Move) -> Action:
    """A house rule's action. Its effects are the first step that follows it."""
    roll = roll_of(move)
    return Action(
        name=move.key,
        meaning="a house rule's action",
        told=move.says
        or f'takes the action "{move.title}"{" against {}" * bool(roll and roll.opposed)}',
        legal=lambda at: at.holds(move),
        roll=roll,
        unopposed=None if roll else lambda lanes: Award(),
        whole_formation=False,
    )
