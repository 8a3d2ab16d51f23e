"""What tempo buys: the eleven effects, and users' Charms."""

from collections.abc import Mapping

from sim.core.arrays import Lanes, Mask, both, but, either, least, most, negate, some, total, when
from sim.tempo.play import deeds
from sim.tempo.play.account import Account
from sim.tempo.play.situation import Situation
from sim.tempo.play.state import Vessel
from sim.tempo.play.step import RESULT, Step
from sim.tempo.rules.charms import Charm
from sim.tempo.rules.questions import USES
from sim.tempo.rules.switches import RANGES

MOST_AT_ONCE = 1000  # of bilge prevented or removed, which a cost of 0 would leave without a bound
_FARTHEST = len(RANGES) - 1


def possible(use: str, at: Situation) -> Mask:
    """Where an effect could be used, if it were paid for."""
    me, state, rules = at.me, at.state, at.me.rules
    match USES[use]:
        case "move" | "full_speed":
            held = at.engaged if rules.engaged_holds == "both" else either(me.rammer, me.boarder)
            return but(state.range > 0 if use.endswith("nearer") else state.range < _FARTHEST, held)
        case "ready_weapons":
            return negate(me.ready)
        case "fire_weapons":
            return me.ready
        case "ram":
            return but(state.range == 0, at.engaged)
        case "board":
            return but(state.range == 0, at.boarding)
        case "withdraw":
            ram = at.engaged if rules.ram_ended_by == "either" else me.rammer
            return either(
                but(ram, at.boarding),
                me.boarder if rules.boarding_ended_by == "boarder" else at.boarding,
            )
        case "swerve":
            return at.enemy.boarder
        case "obstacle":
            return but(at.enemy.boarder, at.enemy.obstructed)
        case "remove":
            return me.bilge > 0
    return True


def most_units(use: str, ship: Vessel) -> Lanes:
    """The most bilge that it could prevent or remove."""
    cost, limit = ship.rules.cost(use), ship.number(MOST_AT_ONCE)
    limit = least(ship.tempo // cost, limit) if cost else limit
    return least(ship.bilge, limit) if use == "remove" else limit


def apply(step: Step, use: str, lanes: Mask, units: Lanes) -> None:
    at, me, enemy, rules, effect = step.at, step.at.me, step.at.enemy, step.at.me.rules, USES[use]
    units = when(lanes, units)
    step.own.pay(effect, units * rules.cost(effect))
    match effect:
        case "move" | "full_speed":
            bands = getattr(rules, f"{effect}_bands") * (-1 if use.endswith("nearer") else 1)
            at.state.range = least(most(at.state.range + when(lanes, bands), 0), _FARTHEST)
            if rules.engaged_holds == "attacker":
                _part(at, lanes)
        case "ready_weapons":
            me.ready = either(me.ready, lanes)
        case "fire_weapons":
            deeds.shoot(step, "fire_weapons", lanes, lanes, 0)
        case "ram":
            _ram(step, use, lanes, units)
        case "board":
            me.boarder = either(me.boarder, lanes)
        case "withdraw":
            _part(at, lanes)
        case "swerve":
            _stagger(step, lanes)
        case "obstacle":
            enemy.obstructed = either(enemy.obstructed, lanes)
        case "prevent":
            me.prevented = me.prevented + units
        case "remove":
            step.own.lose_bilge("removed", units)


def _part(at: Situation, lanes: Mask) -> None:
    for ship in at.state.sides:
        ship.rammer, ship.boarder, ship.obstructed = (
            but(each, lanes) for each in (ship.rammer, ship.boarder, ship.obstructed)
        )


def _ram(step: Step, use: str, lanes: Mask, once: Lanes) -> None:
    me, rules = step.at.me, step.at.me.rules
    if use == "ram_bilge":
        step.theirs.take_bilge("ram", once * rules.ram_bilge)
        step.own.counts.add("dealt_ram", once * rules.ram_bilge)
    elif use == "ram_health":
        step.own.counts.add("dealt_ram_health", step.theirs.hurt("ram", once * rules.ram_health))
    else:
        _stagger(step, lanes)
    step.own.hurt("own_ram", once * rules.ram_own_health)
    me.rammer = either(me.rammer, lanes)
    for each in (step.own, step.theirs):
        each.counts.add("sunk_in_ram", both(lanes, each.ship.health <= 0))


def _stagger(step: Step, lanes: Mask) -> None:
    enemy = step.at.enemy
    successes = step.roll(
        "the enemy crew's footing",
        RESULT,
        step.at.turned().stat("crew_footing"),
        {"crew_footing": lanes},
        by_enemy=True,
    )
    enemy.prone = either(enemy.prone, both(lanes, successes < enemy.rules.footing_difficulty))


def cast(step: Step, charm: Charm, lanes: Mask) -> None:
    """Its amounts are worked out before it is paid for, and nothing is hidden from them."""
    once, name = when(lanes, step.at.me.number(1)), charm.option
    view = Situation(step.at.state, step.at.side, sees_all=True)
    mine, theirs = (
        {key: once * amount for key, amount in each.worked_out(view).items()}
        for each in (charm.me, charm.enemy)
    )
    step.own.pay(name, once * charm.costs("tempo"))
    step.own.counts.add(f"paid_{name}", once * charm.costs("tempo"))
    step.own.take_bilge(name, once * charm.costs("bilge"), preventable=False)
    step.own.hurt("charms", once * charm.costs("health"))
    _change(step.own, name, mine)
    step.own.counts.add(f"dealt_{name}", most(theirs.get("bilge", 0), 0))
    step.own.counts.add(f"dealt_health_{name}", _change(step.theirs, name, theirs))


def _change(account: Account, name: str, by: Mapping[str, Lanes]) -> Lanes:
    """Apply a Charm's changes to one ship. Returns the health that it lost."""
    ship = account.ship
    (tempo, bilge, health) = (by.get(k, 0) for k in ("tempo", "bilge", "health"))
    account.gain(name, most(tempo, 0))
    account.pay(name, least(ship.tempo, most(-tempo, 0)))
    account.take_bilge(name, most(bilge, 0))
    account.lose_bilge(name, most(-bilge, 0))
    ship.next_roll = total(ship.next_roll, by.get("next_roll", 0))
    if some(health > 0):
        ship.health = least(ship.health + most(health, 0), ship.ship.health)
        ship.patched = least(ship.patched, ship.ship.health - ship.health)
    return account.hurt("charms", most(-health, 0))
