"""House rules, told so that a person can run them at the table."""

import re
from collections.abc import Callable, Iterator

from sim.scenario.conditions import Expression
from sim.scenario.house_rules.definition import TURN, Entry, Forbid, Move
from sim.scenario.house_rules.effects import Effect
from sim.scenario.house_rules.modifiers import Modifier
from sim.scenario.matchup import Matchup
from sim.scenario.wording.characters import told
from sim.scenario.wording.conditions import amount_in_words, condition_in_words
from sim.scenario.wording.names import owning
from sim.scenario.wording.phrasebook import Phrasebook
from sim.scenario.wording.words import capital, listed, spaced


def _only_if(when: Expression | None, phrases: Phrasebook) -> str:
    return f" if {condition_in_words(when, phrases)}" if when else ""


def modifier_in_words(modifier: Modifier, phrases: Phrasebook) -> str:
    said = f"{modifier.add:+} to {spaced(modifier.to)}{_only_if(modifier.when, phrases)}"
    name = modifier.name
    if modifier.character:
        name = f"{owning(modifier.character)} {name or 'stunt'}"
    return f"{name}: {said}" if name else said


def forbid_in_words(forbid: Forbid, phrases: Phrasebook) -> str:
    return f"no {listed(list(map(spaced, forbid.actions)), 'or')}{_only_if(forbid.when, phrases)}"


def _effect(effect: Effect, phrases: Phrasebook) -> str:
    track = f"its {spaced(effect.key)} track"
    more, less = phrases.effects.get(
        effect.key, (f"adds {{}} to {track}", f"takes {{}} off {track}")
    )
    if isinstance(effect.amount, Expression):
        amount = amount_in_words(effect.amount, phrases)
        return f"{more.format('X')}, where X is {amount}".replace("(s)", "s").replace("(es)", "es")
    said = (more if effect.amount > 0 else less).format(abs(effect.amount))
    return re.sub(r"\((e?s)\)", "" if abs(effect.amount) == 1 else r"\1", said)


def _entry(entry: Entry, phrases: Phrasebook) -> str:
    done = [
        f"{subject} {listed([_effect(each, phrases) for each in effects.listed])}"
        for subject, effects in (("it", entry.me), ("the enemy", entry.enemy))
        if effects.listed
    ]
    said = ", and ".join(done) or "nothing happens"
    return f"if {condition_in_words(entry.when, phrases)}, {said}" if entry.when else said


def _roll(move: Move) -> str:
    own = f"{move.roll}" if isinstance(move.roll, str) else f"4dF at {move.roll:+}"
    against = f"the enemy's {move.against}" if isinstance(move.against, str) else move.against
    return f"roll {own} against {against}"


def move_in_words(move: Move, phrases: Phrasebook) -> str:
    cause = "an action or a support" if move.support else "an action"
    if move.on:
        after = f"after its {listed(list(map(spaced, move.on)), 'or')}"
        cause = "as its turn begins" if TURN in move.on else after
    if move.when:
        cause += f",{_only_if(move.when, phrases)}"
    entries = "; else ".join(_entry(each, phrases) for each in move.then) or "nothing happens"
    said = entries if move.roll is None else f"{_roll(move)}. {capital(entries)}"
    return f"{capital(move.title)} ({cause}): {said}"


def _rules(matchup: Matchup, wanted: Callable[[str], bool]) -> Iterator[str]:
    house, phrases = matchup.house, matchup.system.phrases
    yield from (move_in_words(each, phrases) for each in house.moves if wanted(each.ship))
    yield from (
        capital(forbid_in_words(each, phrases)) for each in house.forbids if wanted(each.ship)
    )


def stunts(matchup: Matchup, side: int, index: int) -> Iterator[str]:
    """One ship's characters and modifiers, and what else the house rules give it."""
    system = matchup.system
    yield from map(told, matchup.sides[side].ships[index].characters)
    yield from (
        modifier_in_words(each, system.phrases) for each in matchup.modifiers_of(side, index)
    )
    for charm in matchup.charms:
        if system.extension and matchup.covers(charm.ship, side, index):
            yield f"{system.extension.noun}: {charm.name}"
    for track in matchup.house.tracks:
        start, most = matchup.track_of(track, side, index)
        if most:
            yield f"Its {spaced(track.name)} track starts at {start}, and goes from 0 to {most}"
    yield from _rules(matchup, lambda whom: bool(whom) and matchup.covers(whom, side, index))


def rules_for_all(matchup: Matchup) -> list[str]:
    """The actions, triggers and forbids that every ship has."""
    return list(_rules(matchup, lambda whom: not whom))
