"""Every choice that the Fate rules leave to a side, and what its conditions may read."""

from sim.core.policy import Name, Question
from sim.fate.rules import actions
from sim.fate.rules.actions import ACTIONS, ATTACKS, BREAK_AWAY, CONCEDE, RETURN_FIRE, ROLLED, ROLLS
from sim.fate.rules.crew import SUPPORTERS
from sim.fate.rules.hull import FACTS
from sim.fate.rules.ships import CRAFT, HIGHEST_SKILL, LOWEST_SKILL, SKILLS, STATS, Character
from sim.fate.rules.switches import Rules
from sim.scenario.settings.fields import fields_of
from sim.scenario.sides import MOST_SHIPS
from sim.scenario.wording.words import spaced

SWITCHES = ("max_invokes", "invoke_bonus", "style_margin", "rake_bonus", "return_fire_bonus")
ON_THE_SHEET = (*STATS, SUPPORTERS)
_SHIP = {
    **{name: f"its {name}, without modifiers" for name in (*SKILLS, "weapon", "armour")},
    "guard": "the better of its pilot and physique",
    "edge": "its shoot and guard together, less the other ship's, plus one for each ship more on its side; below 0 it is outgunned",
    "boxes": "its stress boxes, marked or not",
    "consequences": "its consequence slots, filled or not",
    "merchant": "it is a merchant",
    SUPPORTERS: "its characters besides the first",
    **FACTS,
    "upper_hand": "it holds the upper hand",
    "engaged": "some enemy is at close range to it",
    "has_closed": "it has been at close range to an enemy in this battle, the start included",
    "near_merchant": "it is at close range to a merchant of the other side",
    "allies": "the other ships of its side still in the battle",
    "formation_size": "the ships of its formation still in the battle, itself included",
    "place": "its place in its formation's order of acting, from 1",
}
_PURSE = {
    "invokes": "the invokes in its bank",
    "bank_full": "it can bank no more",
    "fate_points": "the fate points that it has left",
}
_BATTLE = {
    "round": Name("the round, from 1"),
    "rounds_left": Name("the rounds after this one", steps=(1, 2, 4)),
    **{switch: Name("that switch", steady=True) for switch in SWITCHES},
}
_RANGE = {"range": Name("the range to the enemy", ("long", "close"))}


_BOUNDS = {
    **dict.fromkeys((*SKILLS, "guard"), max(HIGHEST_SKILL, -LOWEST_SKILL)),
    "edge": 2 * (HIGHEST_SKILL - LOWEST_SKILL) + MOST_SHIPS,
    "invokes": fields_of(Rules)["max_invokes"].high,
}


def _of(facts: dict[str, str], *others: str) -> dict[str, Name]:
    prefixes = ["", *(f"{other}." for other in others)]
    return {
        prefix + name: Name(meaning, bound=_BOUNDS.get(name), steady=name in ON_THE_SHEET)
        for prefix in prefixes
        for name, meaning in facts.items()
    }


# A modifier cannot read invokes or fate points, which change in the middle of the roll it changes.
MODIFIER_NAMES = _of(_SHIP, "enemy") | _RANGE | _BATTLE
NAMES = _of(_SHIP | _PURSE, "enemy") | _RANGE | _BATTLE
HELPED = ("pilot", "shoot")  # the skills for which a condition can read the help
_HELP = {f"{skill}_help": Name(f"what help adds to its {skill} this turn") for skill in HELPED}
_LEFT = {"supports_left": Name("the supports still to come in this turn, with the one at hand")}
_ACTING = NAMES | _HELP | {"can_move": Name("no ship of its formation has acted this round")}
_CHARACTER = {
    **{key: f"the character's own {spaced(key)}, as listed" for key in fields_of(Character)},
    **{f"helps_{skill}": f"their help would count, if the ship rolls {skill}" for skill in HELPED},
}
_SUPPORTING = {
    **NAMES,
    **{f"character.{key}": Name(meaning) for key, meaning in _CHARACTER.items()},
    "prepare_difficulty": Name("that switch", steady=True),
    "helpers": Name("how many have helped so far this turn"),
    **_HELP,
    **_LEFT,
}
_ROLLING = NAMES | {
    "action": Name("the action being rolled", ROLLS),
    "margin": Name(
        "the actor's margin so far; before the defender rolls, as if it rolled 0",
        steps=tuple(range(-3, 7)),
    ),
    **_LEFT,
}
_ALL_IN = {"all_in": Name("the margin if both ships spent their whole banks")}

MODIFIABLE = {
    **dict.fromkeys((*SKILLS, CRAFT), "that skill, in every roll"),
    **dict.fromkeys(ROLLED, "the roll for that action"),
    "defence": "the roll against a broadside or a rake",
    "return_fire": "the firer's roll against return fire",
    actions.SUPPORT: "a character's roll for any support",
}

_AMOUNTS = {
    "none": "spend nothing",
    "one": "spend one",
    "all": "spend all that it may",
    "random": "spend any number that it may, each as likely",
}
_SPENDING = {
    "keep": "leave this many in the bank",
    "fate_points": "true: fate points may be spent too",
}
SPREAD = "spread"
_PICKS = {
    "first": "the first in the order of acting",
    "weakest": "the one that can absorb least",
    "most_dangerous": "the one with the best shoot, the upper hand breaking ties",
}
_CLOSE_FIRST = ({"when": "range == 'close'", "do": "first"}, {"do": "first"})

ACTION = Question(
    "action",
    "what to do on its turn",
    {name: action.meaning for name, action in ACTIONS.items()}
    | {BREAK_AWAY: "in a fleet, escape alone"},
    _ACTING,
    surrender=(CONCEDE,),
)
SUPPORT = Question(
    actions.SUPPORT,
    "what each character but the first does, before the ship's action",
    {option: action.meaning for option, action in actions.SUPPORTS.items()},
    _SUPPORTING,
    ({"do": "prepare"},),
)
INVOKE = Question(
    "invoke",
    "what to spend on its own roll",
    _AMOUNTS
    | {
        "to_succeed": "enough to succeed",
        "for_style": "enough to succeed with style",
        "to_sink": "enough to take the target out",
    },
    _ROLLING | _ALL_IN,
    ({"do": "none"},),
    _SPENDING | {"by": "aim this far past the goal"},
    at_random=False,
    answer="amount",
)
DEFEND = Question(
    "defend",
    "what to spend against the enemy's roll, or against return fire",
    _AMOUNTS
    | {
        "reduce": "one at a time while the action succeeds or an attack's margin is above 0",
        "to_stop": "enough that the action fails or the hit is 0",
        "to_deny_style": "enough that the action has no style",
        "to_hold_off": "enough to hold the enemy off",
        "to_spare_hull": "enough to take no consequence",
        "to_survive": "enough to stay afloat",
    },
    _ROLLING,
    ({"when": f"action in {(*ATTACKS, RETURN_FIRE)}", "do": "reduce"}, {"do": "none"}),
    _SPENDING,
    at_random=False,
    answer="amount",
)
REROLL = Question(
    "reroll",
    "with rerolls on, whether to spend an invoke or a fate point on new dice",
    {"keep": "keep the dice", "reroll": "roll all four again"},
    _ROLLING
    | _ALL_IN
    | {
        "dice": Name("the total of its own four dice", steps=(-2, -1, 0)),
        "defending": Name("the roll is against the enemy's, or against return fire"),
    },
    ({"do": "keep"},),
)
REWARD = Question(
    "reward",
    "offered style or a boost",
    {"style": "take style", "boost": "take one boost"},
    NAMES,
    ({"do": "style"},),
)
COST = Question(
    "cost",
    "after its approach fails",
    {"pay": "succeed at a cost", "refuse": "accept the failure"},
    NAMES,
    ({"do": "refuse"},),
)
RANGE = Question(
    "range",
    "after the enemy's approach ties or fails",
    {"close": "close range", "long": "long range"},
    NAMES,
    ({"when": "upper_hand", "do": "close"}, {"do": "long"}),
)
OPPOSE = Question(
    "escape",
    "when the enemy tries to escape",
    {"oppose": "roll against it", "allow": "let it go"},
    NAMES,
    ({"when": "upper_hand", "do": "oppose"}, {"do": "allow"}),
)
TARGET = Question(
    "target",
    "in a fleet, whom to act against, among the enemies for which `when` holds",
    _PICKS
    | {SPREAD: "the one picked least often so far", "holder": "the first with the upper hand"},
    NAMES,
    _CLOSE_FIRST,
    at_random=False,
    answer="ship",
)
STEAL = Question(
    "steal",
    "in a fleet, whose upper hand to steal or strip, among the holders for which `when` holds",
    _PICKS,
    NAMES,
    ({"do": "first"},),
    at_random=False,
    answer="ship",
)
STRIP = Question(
    "strip",
    "in a fleet, on style while it holds the upper hand",
    {
        "strip": "strip an enemy's upper hand",
        "boost": "take the boost, which an attack does not earn",
    },
    _ROLLING,
    ({"do": "boost"},),
)
PASS = Question(
    "pass",
    "in a fleet, whom to pass the upper hand to, among the allies for which `when` holds",
    {
        "keep": "nobody",
        "first": _PICKS["first"],
        "weakest": _PICKS["weakest"],
        "best_gun": "the one with the best shoot",
    },
    _of(_SHIP | _PURSE, "ally") | _BATTLE,
    ({"do": "keep"},),
    at_random=False,
    answer="ship",
)
SPLIT = Question(
    "split",
    "in a fleet, as a round begins",
    {"split": "form a new formation with the others who say so", "stay": "stay"},
    _of(_SHIP | _PURSE) | _BATTLE,
    ({"do": "stay"},),
    at_random=False,
)
QUESTIONS = {
    each.key: each
    for each in (
        ACTION,
        INVOKE,
        DEFEND,
        REWARD,
        COST,
        RANGE,
        OPPOSE,
        TARGET,
        STEAL,
        STRIP,
        PASS,
        SPLIT,
        SUPPORT,
        REROLL,
    )
}
# Rules files could give these names to their own tracks and actions before we had them, and still may.
YIELDED = frozenset(
    {
        "characters",
        "craft",
        "crew_skills",
        "defending",
        "dice",
        "helpers",
        "helps_pilot",
        "helps_shoot",
        "pilot_help",
        "prepare_difficulty",
        "rerolls",
        "shoot_help",
        "support",
        "supporters",
        "supports_left",
    }
)

# Dice slots for choices made at random. Slot 0 is the turn's three 4dF rolls.
PURPOSES = {
    "action": 1,
    "invoke": 2,
    "defend": 3,
    "return_fire": 4,
    "reward": 5,
    "cost": 6,
    "range": 7,
    "escape": 8,
    "strip": 9,
    "split": 10,
    "concede": 11,  # the action, of a ship that is being attacked
    "support": 12,
    "reroll invoke": 13,
    "reroll defend": 14,
    "reroll return_fire": 15,
    "new dice": 16,  # not a choice: the three rolls again
}
