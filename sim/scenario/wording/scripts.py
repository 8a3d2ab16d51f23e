"""A script, told so that a person can follow it at the table."""

from sim.core.policy import Question
from sim.scenario.conditions import Expression
from sim.scenario.house_rules.names import ACTION
from sim.scenario.matchup import Matchup
from sim.scenario.strategy.lists import Rule, read_rules
from sim.scenario.strategy.reachable import reachable
from sim.scenario.wording.conditions import amount_in_words, condition_in_words
from sim.scenario.wording.phrasebook import Phrasebook
from sim.scenario.wording.words import spaced


def _extra(key: str, amount: Expression, phrases: Phrasebook) -> str:
    if amount.text == "true":
        return f"{spaced(key)} too"
    return f"{spaced(key)}: {amount_in_words(amount, phrases)}"


def choice_in_words(rule: Rule, question: str, phrases: Phrasebook) -> str:
    given = dict(rule.extras)
    amount = given.pop("amount", None) if {*rule.do} <= phrases.amounts.keys() else None
    options = [
        phrases.amounts[each].format(amount_in_words(amount, phrases))
        if amount
        else phrases.option(question, each)
        for each in rule.do
    ]
    said = " or ".join(options) + (", at random" if options[1:] else "")
    extras = ", ".join(_extra(*each, phrases) for each in given.items())
    return f"{said} ({extras})" if extras else said


def _rule(rule: Rule, question: Question, phrases: Phrasebook) -> str:
    said = choice_in_words(rule, question.key, phrases)
    return f"if {condition_in_words(rule.when, phrases)}, {said}" if rule.when else said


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
    phrases = matchup.system.phrases
    lines = (
        " ".join(
            f"{lead}: {said}."
            for key, lead in line.items()
            if (said := _answer(matchup, side, key, phrases))
        )
        for line in phrases.lines(matchup, side)
    )
    return list(filter(None, lines))
