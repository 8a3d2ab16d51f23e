"""What tempo buys: the eleven effects, and users' Charms."""

from collections.abc import Mapping

from sim.core.arrays import (
    Lanes,
    Mask,
    anywhere,
    both,
    but,
    either,
    least,
    most,
    negate,
    some,
    total,
    when,
)
from sim.scenario.settings.characters import MOST_CHARACTERS
from sim.tempo.play import deeds
from sim.tempo.play.account import Account
from sim.tempo.play.situation import Situation
from sim.tempo.play.step import FIRST_FOOTING, RESULT, STEPS, Step
from sim.tempo.play.vessel import FARTHEST, Vessel
from sim.tempo.rules.charms import Charm
from sim.tempo.rules.questions import USES

MOST_AT_ONCE = 1000  # of bilge prevented or removed, which a cost of 0 would leave without a bound


def possible(use: str, at: Situation) -> Mask:
    """Where an effect could be used, if it were paid for."""
    return but(_allowed(use, at), at.me.routed)


def _allowed(use: str, at: Situation) -> Mask:
    me, rules, met = at.me, at.me.rules, at.meeting.has_target
    match USES[use]:
        case "move" | "full_speed":
            has_room = at.range > 0 if use.endswith("nearer") else at.range < FARTHEST
            return but(both(has_room, met), at.meeting.held(at.side))
        case "flee":
            may = anywhere(at.may_flee)
            return may is not False and both(may, at.meeting.fact(at.side, "nearest") == FARTHEST)
        case "ready_weapons":
            return negate(me.ready)
        case "fire_weapons":
            return both(me.ready, met)
        case "ram":
            return but(both(at.range == 0, met), at.engaged)
        case "board":
            return but(both(at.range == 0, met), at.boarding)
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


def may_cast(charm: Charm, at: Situation) -> Mask:
    me = at.me
    able = both(getattr(me.ship, charm.option), me.health > charm.costs("health"))
    needs_enemy = any(charm.enemy.written.values())
    return but(both(able, at.meeting.has_target if needs_enemy else True), me.routed)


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
            at.meeting.move(at.side, lanes, bands)
        case "flee":
            me.fled = either(me.fled, lanes)
        case "ready_weapons":
            me.ready = either(me.ready, lanes)
        case "fire_weapons":
            deeds.shoot(step, "fire_weapons", lanes, lanes, 0)
        case "ram":
            _ram(step, use, lanes, units)
        case "board":
            me.boarder = either(me.boarder, lanes)
        case "withdraw":
            at.meeting.part(lanes)
        case "swerve":
            _stagger(step, lanes)
        case "obstacle":
            enemy.obstructed = either(enemy.obstructed, lanes)
        case "prevent":
            me.prevented = me.prevented + units
        case "remove":
            step.own.lose_bilge("removed", units)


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
    enemy, foe = step.at.enemy, step.at.turned()
    hard, what = enemy.rules.footing_difficulty, "the enemy crew's footing"
    if some(crew := but(lanes, enemy.routed)):
        held = step.roll(what, RESULT, foe.stat("crew_footing"), {"crew_footing": crew}, foe)
        enemy.prone = either(enemy.prone, both(crew, held < hard))
    first = FIRST_FOOTING + MOST_CHARACTERS * (step.slot == STEPS["nautical"]) - step.slot
    for slot, hero in enumerate(enemy.aboard(), first):
        if some(up := both(lanes, hero.up)):
            own, what = foe.by(hero), f"the footing of {step.name_of(hero)}"
            pool = own.own("footing") - hero.wound_penalty
            held = step.roll(what, slot, pool, {"footing": up}, own)
            hero.prone = either(hero.prone, both(up, held < hard))


def cast(step: Step, charm: Charm, lanes: Mask) -> None:
    """Its amounts are worked out before it is paid for, and nothing is hidden from them."""
    once, name = when(lanes, step.at.me.number(1)), charm.option
    view = Situation(step.at.meeting, step.at.side, sees_all=True)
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
