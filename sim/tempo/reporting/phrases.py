"""The tempo system's names and choices, as they are said at a table."""

from sim.scenario.wording.phrasebook import Phrasebook

PHRASES = Phrasebook(
    flags={
        "boarding": ("a boarding is under way", "no boarding is under way"),
        "engaged": ("the ships are engaged", "the ships are not engaged"),
        "acted": ("its other action came first", "its other action is yet to come"),
        "ready": ("{its} weapons are ready", "{its} weapons are not ready"),
        "aimed": ("{its} next shot is aimed", "{its} next shot is not aimed"),
        "prone": ("{its} crew is prone", "{its} crew is on its feet"),
        "rammer": ("{it} is engaged by its own ram", "{it} is not engaged by its own ram"),
        "boarder": ("{its} crew is the boarding party", "{its} crew is not boarding"),
        "obstructed": ("{its} boarders face an obstacle", "{its} boarders face no obstacle"),
    },
    nouns={
        "flood_at": "the bilge at which {it} floods",
        "max_health": "{its} health when unhurt",
        "penalty": "{its} bilge penalty",
        "prevented": "the bilge that {it} has paid to prevent",
        "since_assess": "the number of rounds since {it} assessed",
        "officer": "the officer's number",
        "officers": "the number of {its} officers",
        "order_dice": "the number of dice that {its} orders have added",
    },
    conditions={"range == 'close'": "at close range", "bilge >= flood_at": "it is flooding"},
    options={
        "serve": "generate tempo",
        "generate": "generate tempo",
        "order": "give the crew an order",
        "ready": "ready the weapons by hand",
        "fire": "fire by hand",
        "ready_weapons": "ready the weapons with tempo",
        "fire_weapons": "fire the weapons with tempo",
        "move_nearer": "move nearer",
        "full_speed_nearer": "close at full speed",
        "full_speed_farther": "draw off at full speed",
        "ram_bilge": "ram for bilge",
        "ram_health": "ram for health",
        "ram_prone": "ram to knock the crew down",
        "obstacle": "raise an obstacle",
        "prevent": "prevent bilge",
        "remove": "remove bilge",
        "patch": "patch the hull",
        "assess": "assess the enemy",
        "action_first": "the captain's action",
        "nautical_first": "the nautical action",
    },
    lines=lambda matchup, side: [
        {"officer": "Each officer", "free": "Before the captain acts"},
        {
            "sequence": "Which comes first",
            "action": "The captain takes the first that is possible and affordable",
        },
        {"nautical": "The nautical action, likewise"},
    ],
    unsaid=("sequence.action_first", "free.hold"),
)
