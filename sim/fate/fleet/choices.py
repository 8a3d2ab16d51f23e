"""The choices that only a fleet has: targets, who rolls, passing, stealing and splitting."""

from typing import Any

import numpy as np

from sim.core.lanes import Lanes, Mask, count, pick, some, when
from sim.fate.exchange import Part
from sim.fate.fleet.squadron import Berth, Bits, Squadron, bit, first_of, has
from sim.fate.script import ScriptedCaptain
from sim.fate.vessel import Situation

_NOBODY = -1


def facing(me: Berth, others: Squadron, round_: int, dice: Any = None) -> Situation:
    """One ship against every ship of a squadron, as [place, battle] lanes."""
    close = others is not me.squadron and has(me.near, others.places)
    return Situation(me, others.everyone(me.rows), close, round_, dice)


def choose(
    captain: ScriptedCaptain, question: str, me: Berth, others: Squadron, among: Bits, round_: int
) -> Lanes:
    """The place of the ship that a list picks among these; -1 for nobody."""
    chosen: Lanes = np.full(len(me.rows), _NOBODY, np.int8)
    at: Situation | None = None
    for rule in captain.script.lists[question]:
        option, open_ = rule.do[0], among
        # The reference strategies' two rules are answered from the bit masks alone.
        plain = rule.when is None or rule.when.text == "range == 'close'"
        if at is None and not (plain and option in ("first", "holder", "keep")):
            at = facing(me, others, round_)
        if rule.when is not None:
            assert plain or at
            open_ = among & (me.near if plain or not at else others.bits(rule.when.holds(at)))
        if option == "holder":
            open_ = open_ & others.hands.take(me.rows)
        decided = open_ != 0
        if option != "keep":
            place = others.best(open_, _merit(option, at.enemy) if at else 0)
            chosen = pick(decided, place, chosen)
        among = when(~decided, among)
        if not among.any():
            break
    return chosen


def _merit(option: str, ship: Any) -> Lanes:
    match option:
        case "weakest":
            return -ship.fact("can_absorb")
        case "most_dangerous":
            return count(ship.hand) + 2 * ship.fact("shoot")
        case "best_gun":
            return ship.fact("shoot")
        case "spread":
            return -ship.squadron.targeted.take(ship.at)
    return 0


def pilot_of(squadron: Squadron, among: Bits, against: Berth, round_: int, sign: int) -> Lanes:
    """The best (+1) or lowest (-1) pilot among these ships, modifiers counted."""
    sheets = squadron.sheets
    if not sheets.modifiers("pilot", 0) and (sign > 0 or len({s.pilot for s in sheets.ships}) == 1):
        return first_of(among)
    return squadron.best(among, sign * facing(against, squadron, round_).turned().skill("pilot"))


def pass_hand(captain: ScriptedCaptain, me: Berth, round_: int) -> Lanes:
    """Where a holder passes, the ally's place; else -1."""
    own, rows = me.squadron, me.rows
    hands = own.hands.take(rows)
    ally = choose(captain, "pass", me, own, when(me.hand, own.present.take(rows) & ~hands), round_)
    passes = ally >= 0
    own.hands[rows] = hands ^ when(passes, bit(me.place) | bit(when(passes, ally)))
    me.hand = me.hand & ~passes
    return ally


def move_hands(
    part: Part, ship: Berth, captain: ScriptedCaptain, at: Situation, each_its_own: bool
) -> Lanes:
    """Give a ship the upper hand that it gained. Returns the place of who lost one, or -1."""
    own, enemy, rows = ship.squadron, ship.squadron.enemy, ship.rows
    victim = np.full(len(rows), _NOBODY, np.int8)
    if not (some(part.gains) or some(part.boosted)):
        return victim
    holders = enemy.hands.take(rows)
    if each_its_own:
        part.strips = captain.agrees("strip", at, part.boosted & (holders != 0))
    part.steals = part.gains & (holders != 0)
    gained = np.flatnonzero(part.gains)
    kept = own.hands[rows[gained]] if each_its_own else 0
    own.hands[rows[gained]] = kept | bit(ship.place[gained])
    if len(lanes := np.flatnonzero(part.steals | part.strips)):
        victim[lanes] = choose(captain, "steal", ship.part(lanes), enemy, holders[lanes], at.round)
        enemy.hands[rows[lanes]] &= ~bit(victim[lanes])
    return victim


def split(captain: ScriptedCaptain, squadron: Squadron, rows: Any, round_: int) -> Mask:
    """Let the ships that want to form new formations do so. Returns where any did."""
    ships = squadron.everyone(rows)
    present, mates = squadron.present.take(rows), ships.mates
    wants = captain.agrees(
        "split", Situation(ships, ships, False, round_), has(present, squadron.places)
    )
    if not some(wants):
        return False
    leaving = squadron.bits(wants)
    fewest = 1 if squadron.tables.rules.small_sides_split else 2
    parts = (np.bitwise_count(mates & present & part) >= fewest for part in (leaving, ~leaving))
    leaving = squadron.bits(wants & next(parts) & next(parts))
    squadron.divide(rows, leaving, mates)
    return leaving != 0
