"""Fate at the table: which scripts suit an opponent, and how to tell them, a ship and a battle."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

from sim.core.driver import SIDES
from sim.fate.play.legality import flights
from sim.fate.play.setup import ships_of
from sim.fate.reporting.habits import topics
from sim.fate.rules.actions import ACTIONS, ATTACKS, SUPPORT, SUPPORTS
from sim.fate.rules.crew import crewed
from sim.fate.rules.ships import SKILLS, TRACKS, Ship
from sim.fate.rules.switches import Rules
from sim.scenario.encounters import Encounters, Highlight, ShipState, ShipStates, StatBlock, Track
from sim.scenario.matchup import Matchup
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import BaseRules, BaseShip
from sim.scenario.wording.words import plural, spaced
from sim.system import Event

FIGHTERS = ("brawler", "berserker", "marauder", "privateer", "raker")
_TOLD = ("turn", "trigger", SUPPORT)
RUNNERS = ("runner", "shepherd")


def _scripts(matchup: Matchup) -> Sequence[str]:
    # A raker lets a ship go, which is the whole scene if that ship wins by getting away.
    holds = matchup.scene and matchup.scene.is_won_by_flight(0)
    fighters = (*FIGHTERS[:-1], "grappler") if holds else FIGHTERS
    if True not in flights(matchup, 1):
        return fighters
    merchants = any(ship.merchant for ship in ships_of(matchup, 1))
    runners = RUNNERS[::-1] if merchants else RUNNERS[:1]
    return runners if matchup.scene and matchup.scene.is_won_by_flight(1) else (*runners, *fighters)


def _careless(matchup: Matchup, side: int) -> str:
    return "bolter" if matchup.scene and matchup.scene.is_won_by_flight(side) else "hothead"


def _stat_block(sheet: BaseShip, switches: BaseRules) -> StatBlock:
    rules = cast(Rules, switches)
    ship = crewed(cast(Ship, sheet), rules)
    stats = [
        (name, f"{getattr(ship, name):+}")
        for name in (*SKILLS, "weapon", "armour")
        if name in SKILLS[:3] or getattr(ship, name)
    ]
    stats += [("merchant", "")] * ship.merchant + [
        ("starts with the upper hand", "")
    ] * ship.start_upper_hand
    boxes = [
        (str(n if rules.stress == "core" else 1), n in ship.marked_boxes)
        for n in range(1, ship.boxes + 1)
    ]
    slots = [
        (str(worth), n in ship.filled_consequences)
        for n, worth in enumerate(ship.slots_at(rules.consequence_step), 1)
    ]
    tracks = [
        Track("stress", boxes),
        Track("consequences", slots),
        Track("fate points", [("", False)] * ship.fate_points),
    ]
    invokes = Track(f"invokes{f' ({ship.start_invokes} banked)' * bool(ship.start_invokes)}")
    return StatBlock(stats, [*(each for each in tracks if each.marks), invokes])


def _state(ship: Ship, rules: BaseRules, now: Mapping[str, Any], holds: bool) -> ShipState:
    marked: dict[str, Any] = {
        key: tuple(now.get(key, getattr(ship, key))) for key in TRACKS.values()
    }
    tracks = _stat_block(replace(ship, fate_points=0, characters=(), **marked), rules).tracks
    counts = {
        "invoke": now.get("invokes", ship.start_invokes),
        "fate point": now.get("fate_points", ship.fate_points),
    }
    remarks = [plural(count, noun) for noun, count in counts.items() if count]
    remarks += [f"{spaced(key)}: {each}" for key, each in now.get("tracks", {}).items() if each]
    remarks += ["the upper hand"] if holds else []
    return ShipState(
        [each for each in tracks if each.marks], ["taken out"] if now.get("taken_out") else remarks
    )


def _standings(matchup: Matchup, events: Sequence[Event]) -> ShipStates:
    places = {f"{matchup.sides[s].ship_label(n)} ({SIDES[s]})": (s, n) for s, n in matchup.places}
    ships = {name: ships_of(matchup, side)[index] for name, (side, index) in places.items()}
    states: dict[str, Mapping[str, Any]] = {name: {} for name in places}
    holders = {name for name, ship in ships.items() if ship.start_upper_hand}
    for number, turn in enumerate(cast(Sequence[Mapping[str, Any]], events)):
        before = holders
        parts = {
            turn[name]: turn[key]
            for name, key in (("ship", "actor"), ("target", "defender"))
            if key in turn
        }
        states |= parts
        holders = holders - parts.keys() | {
            name for name, now in parts.items() if now["upper_hand"]
        }
        if turn["kind"] == "pass":
            holders = holders - {turn["ship"]} | {turn["target"]}
        holders = set(turn.get("holders", holders))
        changed = parts.keys() | (before ^ holders) if number else places.keys()
        yield {places[n]: _state(ships[n], matchup.rules, states[n], n in holders) for n in changed}


def _attack(turn: Mapping[str, Any]) -> tuple[int, str]:
    me, foe = turn["actor"], turn["defender"]
    text = f"{turn['ship']} {ACTIONS[turn['action']].told.format(turn['target'])}"
    if points := sum(roll["fate_points"] for roll in me["rolls"]):
        text += f" with {plural(points, 'fate point')}"
    scars = [each for each in turn["details"] if "consequence" in each]
    scarred = any(each.startswith(f"{turn['target']} takes") for each in scars)
    if foe["taken_out"]:
        text += " and takes it out"
    else:
        text += f" for {foe['hit']}{' (a consequence)' * scarred}" if foe["hit"] else " in vain"
    if me["hit"]:
        text += (
            ", and is taken out by return fire"
            if me["taken_out"]
            else f", and takes {me['hit']} in return"
        )
    sunk = me["taken_out"] or foe["taken_out"]
    return 9 if sunk else 5 if scars else 3 if me["hit"] or foe["hit"] else 0, text


def _by_a_house_rule(turn: Mapping[str, Any]) -> tuple[int, str]:
    """A trigger is worth telling only where it does harm."""
    harm = [each for each in turn["details"] if re.search(r" takes \d| is out of", each)]
    leaves = any(each.endswith(("taken out.", "afloat.")) for each in harm)
    text = ", and ".join(each.rstrip(".") for each in (turn["text"], *harm))
    return 9 if leaves else 3 if harm else 1, text if harm or turn["kind"] != "trigger" else ""


def _manoeuvre(turn: Mapping[str, Any]) -> tuple[int, str]:
    me, action, details = turn["ship"], turn["action"], turn["details"]
    if action == "concede" or f"{me} gets away." in details:
        return 9, f"{me} {'concedes' if action == 'concede' else 'gets away'}"
    if "Range is now close." in details:
        return 4, f"{me} comes to close range"
    if "Range is now long." in details:
        return 4, f"{me} breaks off"
    if action == "advantage":
        gains = any(each.startswith(f"{me} earns") for each in details)
        return 0, f"{me} {'creates an advantage' if gains else 'seeks an advantage in vain'}"
    return 1, f"{me} holds" if action == "hold" else f"{me} fails to {action}"


def _swing(turn: Mapping[str, Any]) -> Iterator[Highlight]:
    """A support is worth telling only where it moves the upper hand."""
    for ship, words in (
        (turn["ship"], "wins {} the upper hand"),
        (turn["target"], "gives {} the upper hand"),
    ):
        if f"{ship} gains the upper hand." in turn["details"]:
            yield Highlight(
                turn["round"], turn["side"], 2, f"{turn['character']} {words.format(ship)}"
            )


def _highlights(matchup: Matchup, events: Sequence[Event]) -> Iterator[Highlight]:
    for turn in (cast(Mapping[str, Any], e) for e in events if e["kind"] in _TOLD):
        action = turn.get("action")
        if turn["kind"] == SUPPORT and action in SUPPORTS:
            yield from _swing(turn)
            continue
        tell = (
            _by_a_house_rule
            if action not in ACTIONS
            else _attack
            if action in ATTACKS
            else _manoeuvre
        )
        weight, text = tell(turn)
        for ship, words in ((turn["ship"], ", gaining"), (turn["target"], ", giving away")):
            if text and weight < 9 and f"{ship} gains the upper hand." in turn["details"]:
                weight, text = max(weight, 2), f"{text}{words} the upper hand"
        if text:
            yield Highlight(turn["round"], turn["side"], weight, text)


ENCOUNTERS = Encounters(
    _scripts,
    _careless,
    topics,
    ("fate_points", *TRACKS.values(), "start_invokes", "start_upper_hand", CHARACTERS),
    _stat_block,
    _highlights,
    _standings,
    folly="outcome.self_sunk",
)
