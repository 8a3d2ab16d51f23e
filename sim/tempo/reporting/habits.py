"""The habits that a tempo party may be advised to have. Each sentence says just what its rules do."""

from collections.abc import Sequence
from functools import partial

from sim.scenario.encounters import Habit, Topic
from sim.scenario.matchup import Matchup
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
                "Once you flood, remove bilge before you shoot.",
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


def topics(matchup: Matchup) -> Sequence[Topic]:
    return _TOPICS
