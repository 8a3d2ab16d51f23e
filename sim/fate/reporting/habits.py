"""The habits that a Fate party may be advised to have. Each sentence says just what its rules do."""

from collections.abc import Iterator, Mapping
from functools import partial

from sim.fate.play.legality import flights
from sim.fate.play.setup import rules_of, ships_of
from sim.fate.reporting.supports import players_of
from sim.fate.rules.actions import ATTACKS, RETURN_FIRE
from sim.scenario.encounters import Habit, Topic
from sim.scenario.matchup import Matchup
from sim.scenario.scene.definition import LESS_HURT
from sim.scenario.wording.words import plural

_AN_ATTACK, _A_MOVE = f"action in {tuple(ATTACKS)}", "action in ('close', 'escape', 'flee')"
_UNDER_FIRE, _NOT_UNDER_FIRE = (
    f"action {word} {(*ATTACKS, RETURN_FIRE)}" for word in ("in", "not in")
)
_NOTHING = Habit("", {})
_LONG, _CLOSE = "range == 'long'", "range == 'close'"


def _rule(do: str, when: str = "", **extras: int) -> dict[str, object]:
    return {**({"when": when} if when else {}), "do": do, **extras}


def _acts(says: str, *rules: dict[str, object], mistake: str = "") -> Habit:
    return Habit(says, {"action": rules}, mistake)


def _banks(matchup: Matchup) -> dict[str, str]:
    """Numbers of invokes to wait for, in words and as a condition."""
    counts = range(1, min(rules_of(matchup).max_invokes, 3) + 1)
    return {plural(each, "invoke"): f"invokes >= {each}" for each in counts}


def _moving(matchup: Matchup) -> Iterator[list[Habit]]:
    rules, banks = rules_of(matchup), _banks(matchup)
    runs = matchup.scene and matchup.scene.is_won_by_flight(0)
    for move in matchup.house.actions:
        if any(matchup.covers(move.ship, *at) for at in matchup.places if not at[0]):
            always = f"Take the action {move.title} whenever you can."
            yield [
                _NOTHING,
                _acts(
                    always,
                    _rule(move.key),
                    mistake=f"taking the action {move.title} whenever you can",
                ),
            ]
    if True in flights(matchup, 0):
        yield [
            _NOTHING,
            _acts("Flee whenever the scene lets you.", _rule("flee")),
        ]
    if rules.allow_escape:
        shuns_escorts = _acts(
            "If only escorts are alongside, try to escape.", _rule("escape", "not near_merchant")
        )
        yield [
            _NOTHING,
            _acts(
                "At close range, try to escape.",
                _rule("escape"),
                mistake="trying to escape at once" if runs else "",
            ),
            _acts(
                "Caught without the upper hand, try to escape.", _rule("escape", "not upper_hand")
            ),
            *(
                _acts(f"At close range, try to escape once you have {n}.", _rule("escape", has))
                for n, has in banks.items()
            ),
            *([shuns_escorts] if any(ship.merchant for ship in ships_of(matchup, 1)) else []),
        ]
    if matchup.is_duel and matchup.scene and matchup.scene.undecided == LESS_HURT:
        yield [
            Habit("", {}, "attacking when you are ahead on points"),
            _acts(
                "While you are the less hurt, just create advantages.",
                _rule("advantage", "wounds < enemy.wounds"),
            ),
        ]
    if not rules.stays_close:
        wait = _rule("advantage", _LONG)
        yield [
            _acts(
                "At long range, close in at once.",
                _rule("close", _LONG),
                mistake="closing in at once",
            ),
            *(
                _acts(
                    f"At long range, create advantages until you have {n}, then close in.",
                    _rule("close", f"{_LONG} and {has}"),
                    wait,
                )
                for n, has in {"the upper hand": "upper_hand", **banks}.items()
            ),
            _acts("At long range, stay there and create advantages.", wait),
            *([_NOTHING] if runs or rules.long_range_penalty is not None else []),
        ]


def _attacking(matchup: Matchup) -> Iterator[list[Habit]]:
    banks, advantage, limit = _banks(matchup), _rule("advantage"), matchup.rules.max_rounds
    yield [
        _acts(
            "Rake whenever you can.", _rule("rake"), mistake="raking before you have invokes for it"
        ),
        *(
            _acts(f"Rake when you can, once you have {n}.", _rule("rake", has))
            for n, has in banks.items()
        ),
    ]
    times = {f"once you have {n}": has for n, has in banks.items()} | {
        "while you are unhurt": "wounds == 0",
        "if you are the more hurt": "wounds > enemy.wounds",
        "if you have more invokes than the enemy": "invokes > enemy.invokes",
        "if the enemy has the upper hand": "enemy.upper_hand",
        **{
            f"in the last {plural(n, 'round')}": f"rounds_left < {n}"
            for n in (2, 3, 5, 7)
            if n < limit
        },
    }
    yield [
        _acts(
            "Otherwise create an advantage, and never fire a broadside.",
            advantage,
            mistake="never firing a broadside",
        ),
        _acts(
            "Otherwise fire a broadside.",
            _rule("broadside"),
            advantage,
            mistake="firing a broadside whenever you cannot rake",
        ),
        *(
            _acts(
                f"Otherwise create an advantage, or fire a broadside {words}.",
                _rule("broadside", when),
                advantage,
            )
            for words, when in times.items()
        ),
    ]


def _spends(
    matchup: Matchup, question: str, says: str, *rules: dict[str, object], mistake: str = ""
) -> Iterator[Habit]:
    """With invokes alone, and then with fate points too. `says` and `mistake` have {} for either."""
    purses = {"invokes": False}
    if any(ship.fate_points for ship in ships_of(matchup, 0)):
        purses["invokes and fate points"] = True
    for words, fate in purses.items():
        own = [
            each | {"fate_points": True} if fate and each["do"] != "none" else each
            for each in rules
        ]
        yield Habit(says.format(words), {question: own}, mistake.format(words))


def _spending(matchup: Matchup) -> Iterator[list[Habit]]:
    spend, an_advantage = partial(_spends, matchup, "invoke"), "action == 'advantage'"
    yield [
        *spend(
            "On an attack, spend all the {} that you may.",
            _rule("all", _AN_ATTACK),
            mistake="putting all your {} into every attack",
        ),
        *spend("On a rake, spend all the {} that you may.", _rule("all", "action == 'rake'")),
        *spend(
            "On an attack whose total is at least the enemy's skill, spend all the {} that you may.",
            _rule("all", f"{_AN_ATTACK} and margin >= 0"),
        ),
        *spend(
            "On an attack, spend {} only if that should take the enemy out.",
            _rule("to_sink", _AN_ATTACK),
        ),
        Habit("Spend nothing on your attacks.", {}, "spending nothing on your attacks"),
    ]
    yield [
        _NOTHING,
        *spend(
            "Creating an advantage, spend {} if that should bring style.",
            _rule("for_style", an_advantage),
        ),
        *spend(
            "Creating an advantage, spend {} if that should bring you the upper hand.",
            _rule("for_style", f"{an_advantage} and not upper_hand"),
        ),
        *spend(
            "Creating an advantage, spend all the {} that you may.",
            _rule("all", an_advantage),
            mistake="spending all your {} on creating advantages",
        ),
    ]
    if not rules_of(matchup).stays_close:
        yield [
            _NOTHING,
            *spend(
                "On a move, spend {} if that should turn a failure into a success.",
                _rule("to_succeed", _A_MOVE),
            ),
            *(
                habit
                for spare in (1, 2)
                for habit in spend(
                    f"On a move, spend {{}} if that should succeed with {spare} to spare.",
                    _rule("to_succeed", _A_MOVE, by=spare),
                )
            ),
            *spend(
                "On a move, spend all the {} that you may.",
                _rule("all", _A_MOVE),
                mistake="spending all your {} on every move",
            ),
        ]


def _defending(matchup: Matchup) -> Iterator[list[Habit]]:
    spend, no_more = partial(_spends, matchup, "defend"), _rule("none", _UNDER_FIRE)
    survive = _rule("to_survive", _UNDER_FIRE)
    yield [
        *spend("Under fire, spend {} until nothing gets through.", _rule("reduce", _UNDER_FIRE)),
        *spend(
            "Under fire, spend {} only to avoid a consequence, or to stay afloat.",
            _rule("to_spare_hull", _UNDER_FIRE),
            survive,
            no_more,
        ),
        *spend(
            "Under fire, spend {} only if that stops the whole hit, or avoids a consequence.",
            _rule("to_stop", _UNDER_FIRE),
            _rule("to_spare_hull", _UNDER_FIRE),
            no_more,
        ),
        *spend(
            "Under fire, spend {} only to stay afloat.",
            survive,
            no_more,
            mistake="letting hits through, and spending {} only to stay afloat",
        ),
    ]
    yield [
        _NOTHING,
        *spend(
            "Against other rolls, spend {} if that denies the enemy style.",
            _rule("to_deny_style", _NOT_UNDER_FIRE),
        ),
        *spend(
            "Against other rolls, spend {} if that makes them fail.",
            _rule("to_stop", _NOT_UNDER_FIRE),
        ),
        *spend(
            "When the enemy tries to close, spend {} if that makes it fail.",
            _rule("to_stop", "action == 'close'"),
        ),
        *spend(
            "Against other rolls, spend {} if that wins you the upper hand.",
            _rule("to_hold_off", f"{_NOT_UNDER_FIRE} and not upper_hand"),
        ),
    ]


def _the_rest(matchup: Matchup) -> Iterator[list[Habit]]:
    rules, enemies = rules_of(matchup), ships_of(matchup, 1)

    def answers(question: str, says: Mapping[str, str]) -> list[Habit]:
        return [Habit(words, {question: [_rule(do)]}) for do, words in says.items()]

    if enemies[1:]:
        picks = {"weakest": "weakest", "most_dangerous": "best-armed"}
        targets = [
            Habit(
                f"Go for the {words} enemy within reach.",
                {"target": [_rule(do, _CLOSE), _rule(do)]},
            )
            for do, words in picks.items()
        ]
        spread = Habit(
            "Take the enemies in turn.",
            {"target": [_rule("spread")]},
            "spreading your fire over every enemy",
        )
        cargo = Habit(
            "Go for the weakest merchant.", {"target": [_rule("weakest", "enemy.merchant")]}
        )
        yield [*targets, spread, *([cargo] if any(ship.merchant for ship in enemies) else [])]
    if not rules.stays_close:
        once = Habit(
            "When you pick the range, pick close until you have been there, and then long.",
            {"range": [_rule("long", "has_closed"), _rule("close")]},
        )
        ranges = {each: f"When you pick the range, pick {each}." for each in ("long", "close")}
        must_close = "has_closed" in matchup.reads and rules.start_range == "long"
        yield answers("reward", {"style": "", "boost": "Offered style or a boost, take the boost."})
        yield [*answers("range", ranges), *([once] if must_close else [])]
    if rules.succeed_at_cost and not rules.stays_close:
        yield answers("cost", {"refuse": "", "pay": "If your approach fails, succeed at a cost."})
    if rules.allow_escape:
        yield answers("escape", {"oppose": "", "allow": "Let an enemy escape."})


def _rerolling(matchup: Matchup) -> Iterator[list[Habit]]:
    rolls = {"any roll": "true", "an attack, or under fire": _UNDER_FIRE}
    if rules_of(matchup).rerolls:
        yield [
            Habit("Never reroll.", {}),
            *(
                Habit(
                    f"On {words}, reroll dice of {most} or worse.",
                    {"reroll": [_rule("reroll", f"dice <= {most} and {when}")]},
                    f"rerolling dice of {most}" if most == -1 and when == "true" else "",
                )
                for words, when in rolls.items()
                for most in (-3, -2, -1)
            ),
        ]


def topics(matchup: Matchup) -> list[Topic]:
    ship, *others = ships_of(matchup, 0)
    first = ship.characters[0].name if ship.characters and not others else ""
    acting = [
        Topic(0 if first else line, habits, first)
        for line, own in enumerate((_moving, _attacking))
        for habits in own(matchup)
    ]
    players = list(players_of(matchup, 2))
    lines = ((_spending, _rerolling), (_defending,), (_the_rest,))
    return [
        *acting,
        *players,
        *(
            Topic(line, habits)
            for line, parts in enumerate(lines, 2 + len(players))
            for own in parts
            for habits in own(matchup)
        ),
    ]
