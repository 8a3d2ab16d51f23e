"""Every choice that the tempo rules leave to a captain, and what its conditions may read."""

from sim.core.policy import ANY_CHARM, Name, Question
from sim.scenario.settings.fields import fields_of
from sim.tempo.rules.ships import Ship
from sim.tempo.rules.switches import DEEDS, EFFECTS, RANGES

NEVER = 9999
SHEET = tuple(
    key for key, spec in fields_of(Ship).items() if spec.stat and key not in ("health", "crew_size")
)
_STEADY = (*SHEET, "max_health", "flood_at")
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
    "engaged": Name("the ships are engaged"),
    "boarding": Name("a boarding action is under way"),
    "round": Name("the round, from 1", steps=(2, 3)),
    "rounds_left": Name("the rounds after this one"),
    **{f"cost.{effect}": Name("that switch", steady=True) for effect in EFFECTS},
}
TARGET_NUMBER, DOUBLES = "target_number", "doubles"
ROLLS = (
    *(deed for deed in DEEDS if deed != "aim"),
    *("join_battle", "damage", "crew_attack", "crew_damage", "crew_willpower", "crew_footing"),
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
} | {effect: effect for effect in EFFECTS if effect not in ("move", "full_speed", "ram")}
_EFFECTS = {use: f"the effect {effect}" for use, effect in USES.items()}
_OFFICERS = {deed: "that deed" for deed in DEEDS if deed not in ("order", "assess")}
HOLD = "hold"
_NOTHING = {HOLD: "do nothing", ANY_CHARM: "use that Charm"}
_ACTING = NAMES | {"acted": Name("the other of the captain's two actions came first")}
_AMOUNT = {
    "amount": "for prevent and remove: at most this much bilge; else all that it can pay for"
}

_QUESTIONS = (
    Question(
        "officer",
        "each officer's deed",
        {"serve": "generate tempo"} | _OFFICERS | _NOTHING,
        NAMES | {"officer": Name("which officer is asked, from 1", steps=(2, 3))},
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
        _EFFECTS | dict.fromkeys(DEEDS, "that deed") | _NOTHING,
        _ACTING,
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
