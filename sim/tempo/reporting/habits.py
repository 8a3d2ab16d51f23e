"""The habits that a tempo party may be advised to have. Each sentence says just what its rules do."""

from collections.abc import Iterator, Sequence
from functools import partial

from sim.scenario.encounters import Habit, Topic
from sim.scenario.matchup import Matchup
from sim.scenario.wording.words import listed
from sim.tempo.rules.switches import RANGES

_NOTHING = Habit("", {})


def _does(question: str, says: str, *rules: str | tuple[str, str], mistake: str = "") -> Habit:
    """A rule is a choice, or a condition and a choice."""
    own = [{"do": r} if isinstance(r, str) else {"when": r[0], "do": r[1]} for r in rules]
    return Habit(says, {question: own}, mistake)


_officers, _captain, _nautical = (partial(_does, key) for key in ("officer", "action", "nautical"))

_TOPICS = (
    Topic(
        0,
        [
            Habit("", {}, "leaving the officers out of the bailing"),
            *(
                _officers(f"Officers bail from {n} bilge up.", (f"bilge >= {n}", "bail"))
                for n in (3, 5, 10)
            ),
            _officers("Officers bail once you flood.", ("bilge >= flood_at", "bail")),
        ],
    ),
    Topic(
        0,
        [
            _officers(
                "Any officer who is free generates tempo.",
                "serve",
                mistake="having the officers only generate tempo",
            ),
            _officers(
                "Any officer who is free readies the weapons, or else generates tempo.",
                "ready",
                "serve",
            ),
            _officers(
                "Any officer who is free fires by hand, or else readies the weapons.",
                "fire",
                "ready",
                mistake="having the officers fire by hand",
            ),
        ],
    ),
    Topic(
        1, [_NOTHING, _captain("In a boarding, the captain gives orders.", ("boarding", "order"))]
    ),
    Topic(
        1,
        [
            _NOTHING,
            *(
                _captain(
                    f"From {n} bilge up, the captain bails before all else.",
                    (f"bilge >= {n}", "bail"),
                )
                for n in (3, 5)
            ),
        ],
    ),
    Topic(
        1,
        [
            _captain(
                "The captain fires with tempo if the weapons are ready, and else generates tempo.",
                "fire_weapons",
                "generate",
            ),
            _captain(
                "With 6 tempo, the captain fires or readies the weapons with it, and else generates tempo.",
                ("tempo >= 6", "fire_weapons"),
                ("tempo >= 6", "ready_weapons"),
                "generate",
            ),
            _captain(
                "The captain fires by hand, or else readies the weapons by hand.",
                "fire",
                "ready",
                "generate",
                mistake="having the captain work the weapons by hand",
            ),
            _captain(
                "With 3 tempo, the captain fires with it or readies the weapons by hand, and else generates tempo.",
                ("tempo >= 3", "fire_weapons"),
                ("tempo >= 3", "ready"),
                "generate",
            ),
            _captain(
                "The captain generates tempo.",
                "generate",
                mistake="having the captain only generate tempo",
            ),
        ],
    ),
    Topic(
        2,
        [
            _NOTHING,
            *(
                _nautical(
                    f"Move in to {RANGES[n]} range before any other nautical action.",
                    (f"range > {n}", "move_nearer"),
                )
                for n in (3, 2)
            ),
            _nautical(
                "Close and board before any other nautical action.",
                "move_nearer",
                "board",
                mistake="closing to board",
            ),
            _nautical(
                "Close, ram for bilge and withdraw before any other nautical action.",
                "move_nearer",
                "withdraw",
                "ram_bilge",
                mistake="closing to ram",
            ),
        ],
    ),
    Topic(
        2,
        [
            _NOTHING,
            *(
                Habit(
                    f"With {n} tempo and no bilge prevented yet, prevent {n - 3} before you shoot.",
                    {
                        "nautical": [
                            {
                                "when": f"tempo >= {n} and prevented == 0",
                                "do": "prevent",
                                "amount": n - 3,
                            }
                        ]
                    },
                )
                for n in (7, 10)
            ),
            Habit(
                "With 5 tempo or more, spend all of it on preventing bilge.",
                {"nautical": [{"when": "tempo >= 5", "do": "prevent", "amount": "tempo"}]},
            ),
            _nautical(
                "Once you flood, remove all the bilge that you can pay for before you shoot.",
                ("bilge >= flood_at", "remove"),
                mistake="spending your tempo on removing bilge",
            ),
        ],
    ),
    Topic(
        2,
        [
            _nautical(
                "As the nautical action, fire with tempo, or else have the crew ready the weapons while you have under 5 bilge, or bail.",
                "fire_weapons",
                ("bilge < 5", "ready"),
                "bail",
            ),
            _nautical(
                "As the nautical action, fire or ready the weapons with tempo, or else bail.",
                "fire_weapons",
                "ready_weapons",
                "bail",
            ),
            _nautical(
                "As the nautical action, fire with tempo, or else have the crew ready the weapons, or bail.",
                "fire_weapons",
                "ready",
                "bail",
            ),
            _nautical(
                "As the nautical action, have the crew bail.",
                "bail",
                mistake="using the nautical action only to bail",
            ),
        ],
    ),
    Topic(
        3,
        [
            _NOTHING,
            Habit(
                "Take the nautical action before the captain's.",
                {"sequence": [{"do": "nautical_first"}]},
            ),
        ],
    ),
)


_TARGETS = [
    Habit(f"Go for the {words}.", {"target": [{"do": pick}]})
    for pick, words in (
        ("nearest", "nearest enemy"),
        ("weakest", "enemy with the least health"),
        ("most_dangerous", "enemy with the best weapons, and then the largest crew"),
    )
]


def _flight(matchup: Matchup) -> Iterator[Topic]:
    """For a party that may flee, or that must keep the enemy from it."""
    if matchup.may_flee[0]:
        away = [{"do": "flee"}, {"do": "withdraw"}, {"when": "may_flee", "do": "move_farther"}]
        away.append({"when": "wins_by_fleeing and not may_flee", "do": "move_nearer"})
        saving = [{"do": "flee"}, {"when": "may_flee and not engaged", "do": "full_speed_farther"}]
        saving.append({"when": "wins_by_fleeing and not boarding", "do": "generate"})
        first = (
            "Close if you must, and then draw"
            if "has_closed" in matchup.may_flee[0].reads
            else "Draw"
        )
        says = f"{first} off with each nautical action, and flee as soon as you can."
        more = " Unless you are boarded, the captain generates tempo for that, and uses full speed when it can be paid for."
        habits = [
            Habit(says, {"nautical": away}),
            Habit(says + more, {"nautical": away, "action": saving}),
        ]
        yield Topic(0, [*habits, Habit("", {}, "standing to fight")])
    if matchup.may_flee[1]:
        habits = [
            _nautical(
                f"Move nearer from {RANGES[n]} range out, before any other nautical action.",
                (f"range >= {n}", "move_nearer"),
            )
            for n in (2, 3)
        ]
        yield Topic(2, [*habits, Habit("", {}, "letting the range open")])


def _attacks(has_rivals: bool) -> list[Habit]:
    does = partial(_does, "attack")
    found = [does("Attack the crew whenever it is in reach.", "wither_crew")]
    if has_rivals:
        found += [
            does(
                f"Go for their characters: wither, and decide from {n} Initiative up.",
                (f"character.initiative >= {n}", "decide"),
                "wither",
            )
            for n in (12, 8)
        ]
    deeds = does(
        "Do deeds as the officers do, and attack only in a boarding.", ("not boarding", "deed")
    )
    return [*found, deeds]


def topics(matchup: Matchup) -> Sequence[Topic]:
    party, foes = matchup.sides
    found = [*_flight(matchup), *_TOPICS]
    if foes.ships[1:]:
        found.append(Topic(3, _TARGETS))
    if any(each.written["captain"] for ship in party.ships for each in ship.characters):
        found.insert(
            0,
            Topic(
                1,
                [
                    _NOTHING,
                    _captain("The captain attacks in person whenever that is possible.", "attack"),
                ],
            ),
        )
    if names := [each.name for ship in party.ships for each in ship.characters]:
        has_rivals = any(ship.characters for ship in foes.ships)
        found.append(Topic(4, _attacks(has_rivals), listed([*dict.fromkeys(names)])))
    return found
