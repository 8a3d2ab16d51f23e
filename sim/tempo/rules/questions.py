"""Every choice that the tempo rules leave to a captain, and what its conditions may read."""

from sim.core.policy import ANY_CHARM, Name, Question
from sim.scenario.settings.fields import fields_of
from sim.tempo.rules.characters import ATTACKS, DECIDE, WITHER, WITHER_CREW, Character
from sim.tempo.rules.ships import Ship
from sim.tempo.rules.switches import DEEDS, EFFECTS, FLEE, RANGES

NEVER = 9999
SHEET = tuple(
    key for key, spec in fields_of(Ship).items() if spec.stat and key not in ("health", "crew_size")
)
# A listed character reads their own pool in the place of the officers'.
_STEADY = {*SHEET, "max_health", "flood_at", "merchant"} - {"officer_pool"}
_OPEN = {
    **{key: fields_of(Ship)[key].meaning for key in SHEET},
    "health": "health left",
    "max_health": "health when unhurt",
    "wound_penalty": "its wound penalty, after patches",
    "flood_at": "the bilge at which it starts to flood",
    "income": "the tempo that it gains each turn",
    "accuracy": "its weapons' accuracy at this range",
    "ready": "its weapons are ready",
    "aimed": "its next shot is aimed",
    "crew_size": "its crew's size now",
    "magnitude": "its crew's magnitude now",
    "prone": "its crew is prone",
    "order_dice": "dice that orders have added to its crew's next attack",
    "rammer": "it rammed, and the ships are still engaged",
    "boarder": "its crew is the boarding party",
    "obstructed": "its boarders face an obstacle",
    "merchant": "it is a merchant",
    "has_closed": "it has been at close range to an enemy in this battle, the start included",
    "may_flee": "the scene or allow_flee lets it flee, once it is at extreme range",
    "wins_by_fleeing": "its side wins the scene by its getting away, if need be after closing",
    "nearest": "the range to its nearest enemy",
    "allies": "the other ships of its side still in the battle",
    "fleet_health": "the health left to all the ships of its side",
    "engagements": "the ships that it is engaged with",
    "routed": "its crew has routed",
    "characters": "its listed characters who are not down",
    "characters_attack": "their dice to attack, added up",
    "characters_health": "their health left, added up",
}
_HIDDEN = {
    "bilge": "its bilge",
    "tempo": "its tempo",
    "penalty": "its bilge penalty",
    "prevented": "bilge that it has paid to prevent, still to come",
    "since_assess": f"rounds since it last assessed the enemy; {NEVER} if it has not",
}
NAMES = {
    **{name: Name(text, steady=name in _STEADY) for name, text in (_OPEN | _HIDDEN).items()},
    **{f"enemy.{name}": Name(text, steady=name in _STEADY) for name, text in _OPEN.items()},
    "enemy.bilge": Name("as last assessed; 0 before that"),
    "enemy.tempo": Name("as last assessed; 0 before that"),
    "range": Name("0 to 4, or by name", RANGES, counts=True),
    "engaged": Name("it is engaged with its target"),
    "boarding": Name("a boarding is under way between it and its target"),
    "round": Name("the round, from 1", steps=(2, 3)),
    "rounds_left": Name("the rounds after this one"),
    **{f"cost.{effect}": Name("that switch", steady=True) for effect in EFFECTS},
}
PERSONAL = tuple(
    key for key in fields_of(Character) if key not in ("health", "pool", "join_battle")
)
_OF_A_CHARACTER = {
    **{key: fields_of(Character)[key].meaning for key in PERSONAL},
    "defence": "their defence now, after wounds, onslaught and falling",
    "health": "their health left",
    "wound_penalty": "their wound penalty",
    "initiative": "their Initiative",
    "crashed": "they are in crash",
    "prone": "they are prone",
}


def _personal(whose: str) -> dict[str, Name]:
    return {
        f"{whose}.{key}": Name(text, steps=(8, 12) if key == "initiative" else ())
        for key, text in _OF_A_CHARACTER.items()
    }


OWN_NAMES = NAMES | _personal("character")
_AGAINST = OWN_NAMES | _personal("victim")
TARGET_NUMBER, DOUBLES = "target_number", "doubles"
ROLLS = (
    *(deed for deed in DEEDS if deed != "aim"),
    *("join_battle", "damage", "crew_attack", "crew_damage", "crew_willpower", "crew_footing"),
    *(*ATTACKS, "withering_damage", "decisive_damage", "footing"),
)
MODIFIABLE = {
    **dict.fromkeys(
        ("sail", "war", "gunnery", "perception", "join_battle", "officer_pool"), "that pool"
    ),
    **{deed: "that deed, whoever does it" for deed in DEEDS if deed != "aim"},
    **dict.fromkeys(
        (
            "damage",
            "defence",
            "soak",
            "crew_attack",
            "crew_damage",
            "crew_parry",
            "crew_soak",
            "crew_willpower",
            "crew_footing",
            "income",
            "wear",
        ),
        "that number",
    ),
    "attack": "a listed character's attacks of every kind",
    **dict.fromkeys(ATTACKS, "that attack"),
    **dict.fromkeys(("hardness", "footing"), "that number of a listed character"),
    TARGET_NUMBER: "that switch, in all its rolls: -1 makes a 6 a success",
    DOUBLES: "that switch, in all its rolls but damage in melee: -1 gives double 9s",
    **{
        f"{roll}.{key}": "the same, in that roll alone"
        for key in (TARGET_NUMBER, DOUBLES)
        for roll in ROLLS
    },
}

# Each way to use an effect, and the effect whose cost it pays.
USES = {
    "move_nearer": "move",
    "move_farther": "move",
    "full_speed_nearer": "full_speed",
    "full_speed_farther": "full_speed",
    "ram_bilge": "ram",
    "ram_health": "ram",
    "ram_prone": "ram",
} | {effect: effect for effect in (*EFFECTS, FLEE) if effect not in ("move", "full_speed", "ram")}
_EFFECTS = {use: f"the effect {effect}" for use, effect in USES.items()}
_OFFICERS = {deed: "that deed" for deed in DEEDS if deed not in ("order", "assess")}
HOLD, ATTACK, DEED = "hold", "attack", "deed"
_NOTHING = {HOLD: "do nothing", ANY_CHARM: "use that Charm"}
_ACTING = NAMES | {"acted": Name("the other of the captain's two actions came first")}
_WHICH_OFFICER = "which officer is asked, from 1; listed characters come after the others"
_COMMANDING = _ACTING | {
    name: OWN_NAMES[name] for name in ("character.attack", "character.initiative")
}
_AMOUNT = {
    "amount": "for prevent and remove: at most this much bilge; else all that it can pay for"
}

_IN_ORDER = {
    "enemy.place": Name("its place in the order in which its side's ships joined battle, from 1"),
    "distance": Name("how many bands away it is, which may be more than 4"),
    "last_target": Name("it was this ship's last target"),
}
_PICKS = {
    "nearest": "the nearest",
    "first": "the first in the order of joining battle",
    "weakest": "the one with the least health left",
    "most_dangerous": "the one with the most weapon damage, and then the largest crew",
}
TARGET = Question(
    "target",
    "in a fleet, whom its turn is about, among the enemies for which `when` holds",
    _PICKS,
    NAMES | _IN_ORDER,
    ({"do": "nearest"},),
    at_random=False,
    answer="ship",
)
VICTIM_SHIP = Question(
    "victim_ship",
    "which ship a listed character attacks, among those in reach for which `when` holds",
    _PICKS,
    OWN_NAMES | _IN_ORDER,
    ({"when": "enemy.characters", "do": "first"}, {"do": "first"}),
    at_random=False,
    answer="ship",
)
VICTIM = Question(
    "victim",
    "whom they attack aboard it, among the characters for which `when` holds",
    {
        "first": "the first as they are listed",
        "weakest": "the one with the least health left",
        "most_dangerous": "the one with the most Initiative",
    },
    _AGAINST,
    ({"do": "first"},),
    at_random=False,
    answer="ship",
)
STRIKE = Question(
    ATTACK,
    "what a listed character does who has an enemy in reach",
    {
        WITHER: "a withering attack on the victim",
        DECIDE: "a decisive attack on the victim",
        WITHER_CREW: "a withering attack on that ship's crew",
        DEED: "a deed, by the list for officers; not for a captain who has chosen to attack",
    },
    _AGAINST,
    (
        {"when": "character.initiative >= 12", "do": DECIDE},
        {"do": WITHER},
        {"do": WITHER_CREW},
    ),
)
_QUESTIONS = (
    Question(
        "officer",
        "each officer's deed",
        {"serve": "generate tempo"} | _OFFICERS | _NOTHING,
        NAMES | {"officer": Name(_WHICH_OFFICER, steps=(2, 3))},
        ({"do": "serve"},),
        charms=True,
    ),
    Question(
        "sequence",
        "which of the captain's two actions comes first",
        {"action_first": "the action, then the nautical action", "nautical_first": "the reverse"},
        NAMES,
        ({"do": "action_first"},),
    ),
    Question(
        "action",
        "the captain's action: an effect or a deed",
        _EFFECTS
        | dict.fromkeys(DEEDS, "that deed")
        | {ATTACK: "for a listed captain: attack in person"}
        | _NOTHING,
        _COMMANDING,
        (),
        _AMOUNT,
        charms=True,
    ),
    Question(
        "nautical",
        "the nautical action: an effect or a command to the crew",
        _EFFECTS | {"bail": "that command", "ready": "that command"} | _NOTHING,
        _ACTING,
        ({"do": "bail"},),
        _AMOUNT,
        charms=True,
    ),
    Question(
        "free",
        "Charms that take no slot, asked again and again before the two actions",
        _NOTHING,
        NAMES,
        ({"do": "hold"},),
        at_random=False,
        charms=True,
    ),
    TARGET,
    VICTIM_SHIP,
    VICTIM,
    STRIKE,
)
QUESTIONS = {each.key: each for each in _QUESTIONS}
# A strategy gives the amount with its choice. A policy that does not is asked this.
BY_AMOUNT = ("prevent", "remove")
AMOUNT = Question(
    "amount",
    "how much bilge to prevent or remove",
    {},
    _ACTING | {"effect": Name("the effect that was chosen", BY_AMOUNT)},
    answer="amount",
)
