"""A script and a ship's house rules, told so that a person can run them at the table."""

import re
from collections.abc import Callable, Iterator

from sim.core.policy import Question
from sim.scenario.conditions import Expression, conjuncts
from sim.scenario.encounters import Phrasebook
from sim.scenario.house_rules.definition import TURN, Move
from sim.scenario.house_rules.names import ACTION
from sim.scenario.matchup import Matchup
from sim.scenario.strategy.lists import Rule, read_rules
from sim.scenario.strategy.reachable import reachable

_COMPARISON = re.compile(r"(enemy\.)?(\w+) (<|<=|==|>=|>) (-?\d+)")
_HOW = {"<": "below {}", "<=": "{} or less", "==": "{}", ">=": "{} or more", ">": "above {}"}


def _plain(name: str) -> str:
    return name.replace("_", " ")


def _condition(text: str, phrases: Phrasebook) -> str:
    if text in phrases.conditions or not (found := _COMPARISON.fullmatch(text)):
        return phrases.conditions.get(text, text)
    whose = (
        "the enemy's" if found[1] else "the" if found[2].startswith(("round", "margin")) else "its"
    )
    return f"{whose} {_plain(found[2])} is {_HOW[found[3]].format(found[4])}"


def _rule(rule: Rule, question: Question, phrases: Phrasebook) -> str:
    words = phrases.options
    options = [words.get(f"{question.key}.{do}", words.get(do, _plain(do))) for do in rule.do]
    said = " or ".join(options) + (", at random" if options[1:] else "")
    if rule.extras:
        said += f" ({', '.join(f'{_plain(key)}: {each.text}' for key, each in rule.extras)})"
    parts = [each.text for each in conjuncts(rule.when)] if rule.when else []
    joined = " and ".join(
        f"({_condition(each, phrases)})"
        if " or " in each and parts[1:]
        else _condition(each, phrases)
        for each in parts
    )
    return f"if {joined}, {said}" if parts else said


def _answer(matchup: Matchup, side: int, key: str, phrases: Phrasebook) -> str:
    """Empty where there is nothing to say."""
    system = matchup.system
    question, circumstances = system.questions[key], system.circumstances(matchup, key)
    own = dict(matchup.sides[side].strategy.lists).get(key, ())
    rules = own + read_rules(key, question.fallback, question)
    rules += tuple(Rule((each,)) for each in system.last_resorts(matchup, side) if key == ACTION)
    live = list(reachable(rules, circumstances))
    if all(f"{key}.{do}" in phrases.unsaid for rule in live for do in rule.do):
        return ""
    return "; else ".join(_rule(rule, question, phrases) for rule in live)


def how_to_play(matchup: Matchup, side: int) -> list[str]:
    """Made from the script's own rules, less those that these battles never come to."""
    assert matchup.system.encounters
    phrases = matchup.system.encounters.phrases
    lines = (
        " ".join(
            f"{lead}: {said}."
            for key, lead in line.items()
            if (said := _answer(matchup, side, key, phrases))
        )
        for line in phrases.lines(matchup, side)
    )
    return list(filter(None, lines))


def stunts(matchup: Matchup, side: int, index: int) -> Iterator[str]:
    """One ship's modifiers, and what else the house rules give it."""
    system = matchup.system
    assert system.encounters
    for each in matchup.modifiers_of(side, index):
        when = f" if {_condition(each.when.text, system.encounters.phrases)}" if each.when else ""
        yield f"{f'{each.name}: ' * bool(each.name)}{each.add:+} to {_plain(each.to)}{when}"
    for charm in matchup.charms:
        if system.extension and matchup.covers(charm.ship, side, index):
            yield f"{system.extension.noun}: {charm.name}"
    for track in matchup.house.tracks:
        start, most = matchup.track_of(track, side, index)
        yield from ([f"{_plain(track.name)} starts at {start} (0 to {most})"] if most else [])
    yield from _rules(matchup, lambda whom: bool(whom) and matchup.covers(whom, side, index))


def rules_for_all(matchup: Matchup) -> list[str]:
    """The actions, triggers and forbids that every ship has."""
    return list(_rules(matchup, lambda whom: not whom))


def _rules(matchup: Matchup, wanted: Callable[[str], bool]) -> Iterator[str]:
    assert matchup.system.encounters
    house, phrases = matchup.house, matchup.system.encounters.phrases
    yield from (_move(each, phrases) for each in house.moves if wanted(each.ship))
    for forbid in (each for each in house.forbids if wanted(each.ship)):
        when = f" if {_condition(forbid.when.text, phrases)}" if forbid.when else ""
        yield f"Cannot {' or '.join(map(_plain, forbid.actions))}{when}"


def _effect(whose: str, key: str, amount: object) -> str:
    if isinstance(amount, bool):
        return f"{whose} {_plain(key)}: {'yes' if amount else 'no'}"
    return f"{whose} {_plain(key)} {f'{amount:+}' if isinstance(amount, int) else f'+ ({amount})'}"


def _move(move: Move, phrases: Phrasebook) -> str:
    def only_if(when: Expression | None) -> str:
        return f"if {_condition(when.text, phrases)}, " if when else ""

    after = f"after {' or '.join(map(_plain, move.on))}"
    cause = "each turn" if TURN in move.on else after if move.on else "an action"
    roll = f"roll 4dF + {move.roll} against {move.against}; " if move.roll is not None else ""
    entries = (
        only_if(entry.when)
        + (
            " and ".join(
                _effect(whose, key, n)
                for whose, own in (("own", entry.me), ("enemy", entry.enemy))
                for key, n in own.written.items()
            )
            or "nothing"
        )
        for entry in move.then
    )
    return f"{move.name} ({cause}): {only_if(move.when)}{roll}{'; else '.join(entries)}"
