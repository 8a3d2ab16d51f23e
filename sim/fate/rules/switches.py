"""The switches of the Fate system."""

from dataclasses import dataclass
from typing import Any

from sim.scenario.settings.fields import BaseRules, flag, whole, word

SPLITS_FROM = 4  # the ships that a side needs, to be in more than one formation


@dataclass(frozen=True)
class Rules(BaseRules):
    max_rounds: int = whole(
        30,
        1,
        5000,
        "rounds before a stalemate",
        ruling="How long may a battle last before it is a stalemate?",
        others=(15, 60),
    )
    first: str = word(
        ("pilot", "random", "a", "b"),
        "who acts first",
        ruling="Does the better pilot act first?",
        others=("random",),
    )
    max_invokes: int = whole(
        3,
        0,
        20,
        "the most invokes that a ship can bank",
        stat=True,
        ruling="How many boosts and free invokes can a ship bank?",
        others=(1, 5),
    )
    stress: str = word(("core", "condensed"), "core: box k absorbs k; condensed: each absorbs 1")
    defence_takes_upper_hand: bool = flag(
        True,
        "holding off gives style; otherwise one boost",
        ruling="Does a defence with style take the upper hand?",
    )
    rake_spends_upper_hand: bool = flag(
        False, "a rake gives up the upper hand", ruling="Does a rake use up the upper hand?"
    )
    succeed_at_cost: bool = flag(
        True,
        "a failed approach may succeed at a cost",
        ruling="May a failed approach succeed at a cost?",
    )
    invokes_return: bool = flag(
        True,
        "invokes spent on a broadside add to its return fire",
        ruling="Do invokes on a broadside also strengthen the return fire?",
    )
    flags: bool = flag(False, "guile works at long range too")
    small_sides_split: bool = flag(False, "any side may split, and may start with a ship alone")
    multi_ship_from: int = whole(
        3,
        3,
        4,
        "ships in all from which each has its own upper hand",
        ruling='Is the upper hand per ship from "3+" ships, or from "more than 3"?',
        others=(4,),
    )
    absorb: str = word(
        ("boxes_first", "consequences_first"),
        "what a ship gives up first to absorb a hit",
        ruling="Does a ship mark a large box before it takes a consequence?",
    )
    escape_on_tie: bool = flag(
        True,
        "a tied escape gets away, with a boost for the enemy",
        ruling="Does a tied escape get away?",
    )
    style_costs_shift: bool = flag(
        False,
        "an attack that gains the upper hand deals one less",
        ruling="Does gaining the upper hand with an attack cost a shift?",
    )
    merchant_cap: str = word(
        ("before", "after"),
        "cap a merchant's return fire before or after the defence",
        ruling="Is a merchant's return fire capped before or after the defence roll?",
    )
    fate_points_per_roll: int = whole(
        1,
        0,
        20,
        "the most fate points spent on one roll",
        ruling="How many fate points may go into one roll? Fate Core sets no limit.",
        others=(2, 20),
    )
    return_fire_boosts: bool = flag(
        False,
        "tied return fire gives the target a boost, and a defence with style the firer",
        ruling="Does return fire earn boosts, as any other attack does?",
    )
    concede: str = word(
        ("action", "interrupt"),
        "interrupt: a ship may also concede as it is attacked, before the roll",
        ruling="Does conceding take an action? In Fate Core it can interrupt one.",
    )
    rerolls: bool = flag(
        False,
        "an invoke may reroll the dice, once for each roll",
        ruling="May an invoke reroll the dice? In Fate Core it may.",
    )
    crew_skills: str = word(
        ("best", "ship"),
        "a ship rolls the best of its own skills and its characters', or only its own",
        ruling="Does a ship roll the best skill of those aboard?",
    )
    prepare_difficulty: int = whole(
        2,
        -10,
        20,
        "what a character rolls craft against, to prepare",
        ruling="How hard is it for a character to prepare an advantage?",
        others=(1, 3),
    )
    allow_flee: bool = flag(False, "a ship at long range may flee, for a stalemate")
    allow_escape: bool = flag(True, "a ship at close range may escape, or break away")
    start_range: str = word(("long", "close"), "the range at the start")
    style_margin: int = whole(3, 1, 20, "the margin of a success with style", stat=True)
    invoke_bonus: int = whole(2, 1, 10, "what one invoke adds", stat=True)
    consequence_step: int = whole(2, 1, 10, "consequence slot k absorbs k times this", stat=True)
    rake_bonus: int = whole(0, -20, 20, "added to a rake", stat=True)
    return_fire_bonus: int = whole(0, -20, 20, "added to the returning total", stat=True)
    long_range_penalty: int | None = whole(
        None, 0, 20, "allow attacks at long range, at this penalty"
    )

    @property
    def stays_close(self) -> bool:
        return self.start_range == "close" and not self.allow_escape


UNSWITCHED_RULINGS = (
    "Boosts and free invokes form one bank, and each gives a flat bonus.",
    "The actor spends invokes before the defender rolls; the defender then spends last.",
    "Fate points are spent only once the bank is empty.",
    "Return fire takes the target's weapon and the firer's armour, from a margin of 0.",
    "What an action earns arrives after its return fire.",
    "Wounds that a ship starts with give the enemy no invokes.",
    "Ships alternate, one action a turn.",
    "An escape follows Fate's overcome action: style at the style margin, held off at its opposite.",
    "A ship absorbs hits by a fixed order. Its captain has no say.",
    "The first character takes the ship's action, and each of the others one support before it.",
    "Characters pool their fate points with the ship's, and are never attacked.",
    "Help adds 1 to the ship's action, from each who has the skill and does not supply it.",
    "A roll is rerolled once at most, and the new dice stand.",
    "In a fleet, ships act by pilot, and that order settles every tie.",
    "In a fleet, moving takes the action of the whole formation, and its lowest pilot rolls.",
    "In a fleet, the best pilot among those who want to opposes an escape, once for all.",
    "In a fleet, return fire comes from the target alone.",
)

LEVERS: dict[str, tuple[object, ...]] = {
    "long_range_penalty": (2, 1, None, 0),
    "start_range": ("long", "close"),
    "stress": ("core", "condensed"),
    **dict.fromkeys(
        (
            "allow_escape",
            "escape_on_tie",
            "succeed_at_cost",
            "defence_takes_upper_hand",
            "rake_spends_upper_hand",
            "invokes_return",
        ),
        (False, True),
    ),
}

HOUSE_RULES: dict[str, dict[str, Any]] = {
    "rake_bonus": {"rake_bonus": 1},
    "gentle_return_fire": {"return_fire_bonus": -2},
    "rake_spends_upper_hand": {"rake_spends_upper_hand": True},
    "long_guns": {"long_range_penalty": 2},
    "sloops_rake": {"modifier": [{"ship": "sloop", "to": "rake", "add": 1}]},
    "crippled_ships_slow": {"modifier": [{"when": "crippled", "to": "pilot", "add": -1}]},
}
