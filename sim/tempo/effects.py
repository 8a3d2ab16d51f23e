"""What tempo buys: the eleven effects, and users' Charms."""

import numpy as np

from sim.core.lanes import Lanes, Mask, both, but, either, least, most, negate, total, when
from sim.spec.strategy import Rule
from sim.tempo import deeds
from sim.tempo.charms import Amounts, Charm
from sim.tempo.questions import USES
from sim.tempo.rolls import RESULT, Hand
from sim.tempo.switches import RANGES
from sim.tempo.vessel import Situation, Vessel

MOST_AT_ONCE = 1000  # of prevent or remove, which a cost of 0 would leave without a bound
_FARTHEST = len(RANGES) - 1


def possible(use: str, at: Situation) -> Mask:
    """Where an effect could be used, if it were paid for."""
    me, sea, rules = at.me, at.sea, at.me.rules
    match USES[use]:
        case "move" | "full_speed":
            held = sea.engaged if rules.engaged_holds == "both" else either(me.rammer, me.boarder)
            return but(sea.range > 0 if use.endswith("nearer") else sea.range < _FARTHEST, held)
        case "ready_weapons":
            return negate(me.ready)
        case "fire_weapons":
            return me.ready
        case "ram":
            return but(sea.range == 0, sea.engaged)
        case "board":
            return but(sea.range == 0, sea.boarding)
        case "withdraw":
            ram = sea.engaged if rules.ram_ended_by == "either" else me.rammer
            return either(
                but(ram, sea.boarding),
                me.boarder if rules.boarding_ended_by == "boarder" else sea.boarding,
            )
        case "swerve":
            return at.enemy.boarder
        case "obstacle":
            return but(at.enemy.boarder, at.enemy.obstructed)
        case "remove":
            return me.bilge > 0
    return True


def amount(use: str, rule: Rule, at: Situation) -> Lanes:
    """The X that a rule asks of prevent or remove, before it is cut to what can be paid."""
    asked = np.clip(np.asarray(rule.extra("amount", at, MOST_AT_ONCE), float), 0, MOST_AT_ONCE)
    asked = asked.astype(at.me.tempo.dtype)[()]
    return least(at.me.bilge, asked) if use == "remove" else asked


def wanted(use: str, rule: Rule, at: Situation) -> Mask:
    return both(possible(use, at), use not in ("prevent", "remove") or amount(use, rule, at) > 0)


def apply(hand: Hand, use: str, rule: Rule, lanes: Mask) -> None:
    at, me, enemy, rules, effect = hand.at, hand.at.me, hand.at.enemy, hand.at.me.rules, USES[use]
    cost, units = rules.cost(effect), me.number(1)
    if effect in ("prevent", "remove"):
        units = least(amount(use, rule, at), me.tempo // cost) if cost else amount(use, rule, at)
    units = when(lanes, units)
    me.pay(effect, units * cost)
    match effect:
        case "move" | "full_speed":
            bands = getattr(rules, f"{effect}_bands") * (-1 if use.endswith("nearer") else 1)
            at.sea.range = least(most(at.sea.range + when(lanes, bands), 0), _FARTHEST)
            if rules.engaged_holds == "attacker":
                _part(at, lanes)
        case "ready_weapons":
            me.ready = either(me.ready, lanes)
        case "fire_weapons":
            deeds.shoot(hand, "fire_weapons", lanes, lanes, 0)
        case "ram":
            _ram(hand, use, lanes, units)
        case "board":
            me.boarder = either(me.boarder, lanes)
        case "withdraw":
            _part(at, lanes)
        case "swerve":
            _stagger(hand, lanes)
        case "obstacle":
            enemy.obstructed = either(enemy.obstructed, lanes)
        case "prevent":
            me.prevented = me.prevented + units
        case "remove":
            me.lose_bilge("removed", units)


def _part(at: Situation, lanes: Mask) -> None:
    for ship in at.sea.ships:
        ship.rammer, ship.boarder, ship.obstructed = (
            but(each, lanes) for each in (ship.rammer, ship.boarder, ship.obstructed)
        )


def _ram(hand: Hand, use: str, lanes: Mask, once: Lanes) -> None:
    me, enemy, rules = hand.at.me, hand.at.enemy, hand.at.me.rules
    if use == "ram_bilge":
        enemy.take_bilge("ram", once * rules.ram_bilge)
        me.add("dealt_ram", once * rules.ram_bilge)
    elif use == "ram_health":
        me.add("dealt_ram_health", enemy.hurt("ram", once * rules.ram_health))
    else:
        _stagger(hand, lanes)
    me.hurt("own_ram", once * rules.ram_own_health)
    me.rammer = either(me.rammer, lanes)
    for ship in (me, enemy):
        ship.add("sunk_in_ram", both(lanes, ship.health <= 0))


def _stagger(hand: Hand, lanes: Mask) -> None:
    enemy = hand.at.enemy
    successes = hand.roll(
        "the enemy crew's footing", RESULT, hand.at.turned().stat("crew_footing"), lanes
    )
    enemy.prone = either(enemy.prone, both(lanes, successes < enemy.rules.footing_difficulty))


def cast(at: Situation, charm: Charm, lanes: Mask) -> None:
    me, once, name = at.me, when(lanes, at.me.number(1)), charm.option
    me.pay(name, once * charm.cost.tempo)
    me.add(f"paid_{name}", once * charm.cost.tempo)
    me.take_bilge(name, once * charm.cost.bilge, preventable=False)
    me.hurt("charms", once * charm.cost.health)
    _change(me, name, charm.me, once)
    me.add(f"dealt_{name}", once * max(charm.enemy.bilge, 0))
    me.add(f"dealt_health_{name}", _change(at.enemy, name, charm.enemy, once))


def _change(ship: Vessel, name: str, by: Amounts, once: Lanes) -> Lanes:
    """Apply a Charm's changes to one ship. Returns the health that it lost."""
    ship.gain(name, once * max(by.tempo, 0))
    ship.pay(name, least(ship.tempo, once * max(-by.tempo, 0)))
    ship.take_bilge(name, once * max(by.bilge, 0))
    ship.lose_bilge(name, once * max(-by.bilge, 0))
    ship.next_roll = total(ship.next_roll, once * by.next_roll)
    if by.health > 0:
        ship.health = least(ship.health + once * by.health, ship.ship.health)
        ship.patched = least(ship.patched, ship.ship.health - ship.health)
    return ship.hurt("charms", once * max(-by.health, 0))
