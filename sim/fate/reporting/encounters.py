"""Fate at the table: which scripts suit an opponent, and how to tell them, a ship and a battle."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, cast

from sim.fate.play.legality import flights
from sim.fate.play.setup import ships_of
from sim.fate.rules.actions import ACTIONS, ATTACKS
from sim.fate.rules.ships import SKILLS, Ship
from sim.fate.rules.switches import Rules
from sim.scenario.encounters import Encounters, Highlight, StatBlock, Track
from sim.scenario.matchup import Matchup
from sim.scenario.settings.fields import BaseRules, BaseShip
from sim.scenario.wording.words import plural
from sim.system import Event

FIGHTERS = ("brawler", "berserker", "marauder", "privateer", "raker")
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
    ship, rules = cast(Ship, sheet), cast(Rules, switches)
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
        (str(n * rules.consequence_step), n in ship.filled_consequences)
        for n in range(1, ship.consequences + 1)
    ]
    tracks = [
        Track("stress", boxes),
        Track("consequences", slots),
        Track("fate points", [("", False)] * ship.fate_points),
    ]
    invokes = Track(f"invokes{f' ({ship.start_invokes} banked)' * bool(ship.start_invokes)}")
    return StatBlock(stats, [*(each for each in tracks if each.marks), invokes])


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


def _by_a_house_rule(turn: Mapping[str, Any]) -> Iterator[Highlight]:
    """A trigger is worth telling only where it does harm."""
    harm = [each for each in turn["details"] if re.search(r" takes \d| is out of", each)]
    leaves = any(each.endswith(("taken out.", "afloat.")) for each in harm)
    if harm or turn["kind"] == "turn":
        text = ", and ".join(each.rstrip(".") for each in (turn["text"], *harm))
        yield Highlight(turn["round"], 9 if leaves else 3 if harm else 1, text)


def _highlights(matchup: Matchup, events: Sequence[Event]) -> Iterator[Highlight]:
    for turn in (cast(Mapping[str, Any], e) for e in events if e["kind"] in ("turn", "trigger")):
        me, foe, at = turn["ship"], turn["target"], turn["round"]
        if turn.get("action") not in ACTIONS:
            yield from _by_a_house_rule(turn)
        elif turn["action"] in ATTACKS:
            yield Highlight(at, *_attack(turn))
        elif turn["action"] == "concede":
            yield Highlight(at, 9, f"{me} concedes")
        elif turn["action"] == "flee":
            gone = f"{me} gets away." in turn["details"]
            yield Highlight(
                at, 9 if gone else 1, f"{me} {'gets away' if gone else 'fails to flee'}"
            )
        elif "Range is now close." in turn["details"]:
            yield Highlight(at, 4, f"{me} and {foe} come to close range")
        elif "Range is now long." in turn["details"]:
            yield Highlight(at, 4, f"{me} breaks off from {foe}")
        for ship in (me, foe):
            if f"{ship} gains the upper hand." in turn["details"]:
                yield Highlight(at, 2, f"{ship} gains the upper hand")


ENCOUNTERS = Encounters(
    _scripts,
    _careless,
    ("fate_points", "marked_boxes", "filled_consequences", "start_invokes", "start_upper_hand"),
    _stat_block,
    _highlights,
    folly="outcome.self_sunk",
)
