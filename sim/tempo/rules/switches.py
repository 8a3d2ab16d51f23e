"""The switches of the tempo system."""

from dataclasses import dataclass
from typing import Any

from sim.scenario.settings.fields import BaseRules, declare, flag, whole, word
from sim.scenario.wording.words import spaced

RANGES = ("close", "short", "medium", "long", "extreme")
EFFECTS = (
    "move",
    "full_speed",
    "ready_weapons",
    "fire_weapons",
    "ram",
    "board",
    "withdraw",
    "swerve",
    "obstacle",
    "prevent",
    "remove",
)
FLEE = "flee"  # an effect too, which costs what a move does
DEEDS = ("generate", "bail", "ready", "aim", "fire", "patch", "order", "assess")
PERSONAL_DEEDS = ("serve", "bail", "ready", "aim", "fire", "patch")  # of an officer or a character


def _cost(default: int, effect: str) -> Any:
    return whole(default, 0, 1000, f"tempo for {spaced(effect)}", stat=True)


def _dice(default: int, meaning: str, **more: Any) -> Any:
    return whole(default, 0, 30, meaning, **more)


@dataclass(frozen=True)
class Rules(BaseRules):
    max_rounds: int = whole(
        40,
        1,
        5000,
        "rounds before a stalemate",
        ruling="How long may a battle last before it is a stalemate?",
        others=(20, 80),
    )
    first: str = word(("join_battle", "random", "a", "b"), "who acts first")
    start_range: int = whole(4, 0, 4, "the range at the start: 0 is close, 4 extreme", stat=True)
    start_tempo: int = whole(0, 0, 10_000, "tempo at the start", stat=True)
    target_number: int = whole(7, 2, 10, "the lowest face of a d10 that is a success")
    doubles: int = whole(
        10, 2, 11, "the lowest face that counts twice: 9 for double 9s, 11 for none"
    )
    melee_doubles: int = whole(11, 2, 11, "the same, for damage in melee")
    flooding: str = word(
        ("each_turn", "once"),
        "once: only steps above the worst so far cost health",
        ruling="Does flooding cost health every turn, or once for each step?",
    )
    cost__move: int = _cost(3, "move")
    cost__full_speed: int = _cost(10, "full_speed")
    cost__ready_weapons: int = _cost(3, "ready_weapons")
    cost__fire_weapons: int = _cost(3, "fire_weapons")
    cost__ram: int = _cost(6, "ram")
    cost__board: int = _cost(6, "board")
    cost__withdraw: int = _cost(3, "withdraw")
    cost__swerve: int = _cost(6, "swerve")
    cost__obstacle: int = _cost(10, "obstacle")
    cost__prevent: int = _cost(1, "each bilge prevented")
    cost__remove: int = _cost(2, "each bilge removed")
    move_bands: int = whole(1, 1, 4, "range bands for a move")
    full_speed_bands: int = whole(2, 1, 4, "range bands at full speed")
    ram_own_health: int = whole(1, 0, 100, "health that a ram costs the rammer", stat=True)
    ram_bilge: int = whole(10, 0, 100, "bilge from a ram", stat=True)
    ram_health: int = whole(3, 0, 100, "health lost to a ram, if that is chosen", stat=True)
    flood_step: int = whole(
        5, 1, 100, "bilge for each health lost; flooding starts at this x weight", stat=True
    )
    penalty_step: int = whole(5, 1, 100, "bilge for each die of bilge penalty", stat=True)
    penalty_rounds: str = word(
        ("down", "up"),
        "how the bilge penalty is rounded",
        ruling="Is the bilge penalty rounded down or up?",
    )
    penalty_on_damage: bool = flag(
        False,
        "damage rolls suffer the bilge penalty",
        ruling="Does the bilge penalty apply to damage rolls?",
    )
    penalty_on_rout: bool = flag(
        False,
        "rout rolls suffer the bilge penalty",
        ruling="Does the bilge penalty apply to rout rolls?",
    )
    cannot_sail_penalty: int = _dice(
        3, "further penalty, with any bilge, for officers who cannot sail"
    )
    wound_sixths: tuple[int, ...] = declare(
        "wholes",
        (1, 2, 4),
        "sixths of the health lost, past which each wound penalty applies",
        high=6,
        words=("light", "heavy", "grave"),
    )
    wound_penalties: tuple[int, ...] = declare(
        "wholes", (1, 2, 4), "the wound penalties", high=30, words=("light", "heavy", "grave")
    )
    negative_income: str = word(
        ("zero", "drains"),
        "what a negative income does",
        ruling="Does a negative income take tempo away?",
    )
    tempo_keeps: bool = flag(
        True,
        "unspent tempo is kept for later turns",
        ruling="Does unspent tempo keep from turn to turn?",
    )
    command_pool: str = word(
        ("sail", "war"),
        "the pool for a command to the crew",
        ruling="What is a command to the crew rolled with?",
    )
    each_shot_readied: bool = flag(
        True,
        "weapons need readying again after each shot",
        ruling="Do weapons need readying for each shot?",
    )
    prevent_stops_wear: bool = flag(
        True, "prevent also stops wear", ruling="Does prevent stop wear too?"
    )
    engaged_holds: str = word(
        ("both", "attacker"),
        "who cannot move while engaged; a ship that does breaks free",
        ruling="Can the ship that was rammed or boarded still move?",
    )
    ram_ended_by: str = word(
        ("either", "rammer"), "who may withdraw from a ram", ruling="May the rammed ship withdraw?"
    )
    boarding_ended_by: str = word(
        ("boarder", "either"),
        "who may withdraw from a boarding",
        ruling="May the boarded ship withdraw?",
    )
    obstacle_penalty: int = _dice(
        3,
        "dice off boarders' attacks",
        ruling="How much does an obstacle hinder boarders?",
        others=(1, 5),
    )
    obstacle_lasts: str = word(
        ("boarding", "one_attack"),
        "how long an obstacle stands",
        ruling="How long does an obstacle last?",
    )
    footing_difficulty: int = _dice(
        3, "difficulty to stay upright", ruling="How hard is it to stay upright?", others=(2, 4)
    )
    prone_attack: int = _dice(3, "dice off a prone crew's attack")
    prone_defence: int = _dice(1, "off a prone crew's defence")
    unexpected_defence: int = _dice(2, "off the defence against an unexpected attack")
    ready_difficulty: int = _dice(2, "difficulty of the ready deed")
    assess_difficulty: int = _dice(2, "difficulty of the assess deed")
    aim_dice: int = _dice(3, "damage dice for aiming")
    patch_levels: int = _dice(
        1,
        "lost health levels that a success at patch hides",
        ruling="What does a patch do?",
        others=(0, 2),
    )
    magnitude_base: int = whole(7, 1, 100, "a crew's magnitude is this plus its size", stat=True)
    might_defence: tuple[int, ...] = declare(
        "wholes",
        (0, 1, 1, 2),
        "added to a crew's defence",
        high=30,
        words=("might 0", "might 1", "might 2", "might 3"),
    )
    melee_minimum: int = _dice(2, "the fewest damage dice in melee")
    rout_difficulty: int = _dice(1, "difficulty of a rout check, before sizes lost")
    poor_drill_rout: int = _dice(1, "added to that difficulty with poor drill")
    rout: str = word(
        ("captured", "rallies"),
        "rallies: a routed crew drops to size 1 and fights on",
        ruling="Is a ship captured when its crew routs?",
    )
    hit_deals: str = word(
        ("bilge", "health"),
        "what each success of a shot's damage is",
        ruling="Does a hit deal bilge, or cost health?",
    )
    order_difficulty: int = _dice(
        0,
        "successes of an order that add no dice",
        ruling="Does an order have a difficulty?",
        others=(1, 2),
    )
    order_drill: int = _dice(
        0,
        "dice added to an order for an elite crew, and taken off for a poor one",
        ruling="Does the crew's drill count for an order?",
        others=(2,),
    )
    standing_up: str = word(
        ("free", "roll"),
        "roll: a prone crew stays so until it passes a roll to stay upright, as its turn ends",
        ruling="Does a prone crew stand up for free?",
    )
    allow_flee: bool = flag(False, "a ship at extreme range from every enemy may flee")
    base_initiative: int = whole(
        3, 1, 30, "added to join battle; and where a decisive hit or a long crash leaves Initiative"
    )
    crash_bonus: int = _dice(5, "Initiative for crashing someone, or for using up a magnitude")
    crash_turns: int = whole(3, 1, 30, "turns in a row that a character stays in crash")
    onslaught: int = _dice(1, "off a character's defence for each attack, until their turn")

    def cost(self, effect: str) -> int:
        return int(getattr(self, f"cost__{'move' if effect == FLEE else effect}"))


UNSWITCHED_RULINGS = (
    "Several ships lie on one line, and a ship's whole turn is about one enemy.",
    "Characters fight by a simplified form of Exalted 3rd edition's combat, and only if listed.",
    "Botches do nothing more than any other failure.",
    "A ship with no health left has lost. In Venture it stays afloat, and can only bail.",
    "A ship of weight 0 floods as one of weight 1 does.",
    "The only commands to the crew are bail and ready.",
    "A captain may ram with the ship's last health, and sink with it.",
    "A shot that misses still uses up the readied weapons and the aim.",
    "Dice from several orders add up in a duel. With more ships or any characters, the last counts.",
)

HOUSE_RULES: dict[str, dict[str, Any]] = {
    "cheaper_boarding": {"cost.board": 3, "cost.move": 2},
    "flood_once": {"flooding": "once"},
    "costly_guns": {"cost.fire_weapons": 8},
    "heavy_rams": {"ram_bilge": 15},
    "fierce_boarders": {"modifier": [{"when": "boarder", "to": "crew_attack", "add": 3}]},
}
