"""Fate's names, choices and effects, as they are said at a table."""

from sim.fate.rules.actions import ATTACKS
from sim.fate.rules.questions import DEFEND, HELPED, INVOKE, SWITCHES
from sim.fate.rules.sequence import CLEAR_BOXES, HIT, INVOKES, OUT, UPPER_HAND
from sim.scenario.matchup import Matchup
from sim.scenario.wording.phrasebook import Phrasebook
from sim.scenario.wording.words import spaced


def _lines(matchup: Matchup, side: int) -> list[dict[str, str]]:
    targets = {"target": "Its target", "steal": "Whose upper hand it takes"}
    return [
        {"support": "Each character but the first"} if matchup.has_supporters(side) else {},
        {"action": "On its turn, passing over what it cannot do"},
        {"invoke": "Invokes on its own roll"},
        {"defend": "Invokes in defence"},
        {"reroll": "Once it has seen its dice"},
        {
            "reward": "Offered style or a boost",
            "cost": "When its approach fails",
            "range": "When it picks the range",
            "escape": "When an enemy tries to escape",
            **(targets if matchup.sides[1 - side].ships[1:] else {}),
            "strip": "On style, with the upper hand",
            "pass": "It passes the upper hand to",
            "split": "As a round begins",
        },
    ]


PHRASES = Phrasebook(
    flags={
        "upper_hand": ("{it} has the upper hand", "{it} lacks the upper hand"),
        "merchant": ("{it} is a merchant", "{it} is no merchant"),
        "crippled": ("{it} has no consequence slot left", "{it} is not crippled"),
        "engaged": ("an enemy is close to {it}", "no enemy is close to {it}"),
        "has_closed": ("{it} has been at close range", "{it} has never been close"),
        "near_merchant": ("{it} is close to a merchant", "{it} is close to no merchant"),
        "bank_full": ("{it} can bank no more invokes", "{it} can bank more invokes"),
        "defending": ("it is defending", "it is acting"),
        **{
            f"helps_{skill}": (
                f"their help counts for {skill}",
                f"their help is no use for {skill}",
            )
            for skill in HELPED
        },
        "can_move": ("{its} formation has yet to act", "{its} formation has acted"),
    },
    nouns={
        "action": "the roll",
        "can_absorb": "the largest hit that {it} can survive",
        "stress_left": "the largest hit that {its} boxes can take",
        "wounds": "the percentage of {its} hull that is used up",
        "dice": "the total of its dice",
        "helpers": "the number who have helped",
        "supports_left": "the number of supports to come",
        "prepare_difficulty": "the difficulty of preparing",
        **{f"{skill}_help": f"the help to its {skill}" for skill in HELPED},
        "all_in": "the margin with both banks spent",
        "place": "{its} place in the order of acting",
        **{
            key: f"the number of {{its}} {things}"
            for key, things in {
                "invokes": "invokes",
                "fate_points": "fate points",
                "boxes": "stress boxes",
                "free_boxes": "unmarked boxes",
                "consequences": "consequence slots",
                "free_consequences": "free consequence slots",
                "consequences_taken": "consequences",
                "allies": "allies",
                "supporters": "supporting characters",
            }.items()
        },
        **{key: f"the {spaced(key)}" for key in SWITCHES},
    },
    counts={
        "invokes": "invoke",
        "fate_points": "fate point",
        "consequences_taken": "consequence",
        "free_consequences": "free consequence slot",
    },
    conditions={
        "range == 'long'": "at long range",
        "range == 'close'": "at close range",
        "wounds == 0": "it is unhurt",
        "consequences_taken > 0": "it has a consequence",
        "free_boxes < boxes": "it has a marked box",
        "action == 'rake'": "it is a rake",
        "action in ('rake', 'broadside')": "it is an attack",
        "action in ('rake', 'broadside', 'return_fire')": "under fire",
    },
    effects={
        INVOKES: ("gains {} invoke(s)", "loses {} invoke(s)"),
        HIT: ("takes a hit of {} shift(s)", "takes no hit"),
        CLEAR_BOXES: ("clears {} stress box(es)", "clears no stress box"),
        UPPER_HAND: ("gains the upper hand", "loses the upper hand"),
        OUT: ("is out of the battle", "stays in the battle"),
    },
    options={
        "action.rake": "with the upper hand, rake",
        "action.broadside": "fire a broadside",
        "action.close": "close in",
        "action.advantage": "create an advantage",
        "action.escape": "at close range, try to escape",
        "action.break_away": "at close range, break away alone",
        "action.flee": "where the scene lets it, flee",
        **{
            key: f"spend {meaning}" for key, meaning in {**INVOKE.options, **DEFEND.options}.items()
        },
        "all": "spend them all",
        "one": "spend one",
        "none": "spend none",
        "random": "spend any number, at random",
        "reduce": "spend until nothing gets through",
        "support.advantage": "create an advantage",
        "reroll.keep": "keep them",
        "reward.style": "take style",
        "reward.boost": "take the boost",
        "cost.pay": "succeed at a cost",
        "cost.refuse": "accept it",
        "escape.allow": "let it go",
        "first": "the first to act",
        "weakest": "the weakest",
        "most_dangerous": "the most dangerous",
        "best_gun": "the best gun",
    },
    offered=(
        "range == 'close'",
        "range == 'long'",
        "upper_hand",
        "not upper_hand",
        "enemy.upper_hand",
        "wounds == 0",
        "free_boxes < boxes",
        "consequences_taken > 0",
        "enemy.consequences_taken > 0",
        "crippled",
        "enemy.crippled",
        "enemy.merchant",
        "round == 1",
    ),
    lines=_lines,
    unsaid=("strip.boost", "pass.keep", "split.stay", "reroll.keep"),
)

CAUSES = {
    ",".join(ATTACKS): "after its attack",
    "rake": "after its rake",
    "broadside": "after its broadside",
    "advantage": "after it seeks an advantage",
    "close": "after it tries to close",
    "escape": "after it tries to escape",
}
OFFERED_EFFECTS = {
    HIT: (
        "takes a hit",
        [*((str(n), f"of {n}") for n in range(1, 7)), ("margin", "of the margin")],
    ),
    INVOKES: ("has invokes", [(str(n), f"{n:+}") for n in (1, 2, 3, -1, -2, -3)]),
    CLEAR_BOXES: ("clears boxes", [(str(n), str(n)) for n in range(1, 5)]),
    UPPER_HAND: ("the upper hand", [("true", "is gained"), ("false", "is lost")]),
    OUT: ("is out of the battle", [("true", "afloat")]),
}
