"""Characters' attacks, and what any attack does to a crew or to a character."""

from collections.abc import Mapping

from sim.core.arrays import (
    Lanes,
    Mask,
    both,
    but,
    count,
    either,
    least,
    most,
    negate,
    pick,
    some,
    total,
    when,
)
from sim.tempo.play.deeds import landlubbers_penalty
from sim.tempo.play.hero import Hero
from sim.tempo.play.situation import Situation
from sim.tempo.play.step import CAPTAINS_ROUT_CHECK, RESULT, ROLL, Step, with_next_roll
from sim.tempo.play.vessel import Vessel
from sim.tempo.rules.characters import DECIDE, WITHER, WITHER_CREW

_MISS, _DEARER_FROM = 2, 11  # a decisive miss costs so much Initiative, and 1 more from there up


def crew_defence(own: Situation, bonus: Lanes = 0) -> Lanes:
    crew = own.me
    fallen = when(crew.prone, -crew.rules.prone_defence)
    return most(total(own.stat("crew_parry") + crew.ship.crew_guard, fallen, bonus), 0)


def crew_soak(own: Situation) -> Lanes:
    return own.stat("crew_soak") + own.me.crew_size


def thin_crew(step: Step, hits: Mask, damage: Lanes, first_slot: int) -> Lanes:
    """Take damage off the enemy's magnitude. Returns how many times that ran out."""
    crew, foe = step.at.enemy, step.at.turned()
    crew.magnitude = crew.magnitude - damage
    rules, slot, broken = crew.rules, first_slot - step.slot, both(hits, crew.magnitude <= 0)
    breaks = crew.number(0)
    while some(broken):
        pool: Lanes = foe.stat("crew_willpower")
        if rules.penalty_on_rout:
            pool = pool - when(negate(crew.boarder), crew.penalty)
        nerve = step.roll("the rout check", slot, pool, {"crew_willpower": broken}, foe)
        holds = both(broken, nerve >= crew.ship.rout_difficulty - crew.crew_size)
        holds = both(holds, crew.crew_size > 1)
        routs, breaks = but(broken, holds), breaks + count(broken)
        crew.crew_size = crew.crew_size - count(holds)
        crew.magnitude = crew.magnitude + when(holds, crew.crew_size + rules.magnitude_base)
        if rules.rout == "captured":
            crew.routed = either(crew.routed, routs)
        else:
            crew.crew_size = pick(routs, least(crew.crew_size, 1), crew.crew_size)
            crew.magnitude = pick(routs, crew.number(rules.magnitude_base + 1), crew.magnitude)
        broken, slot = both(holds, crew.magnitude <= 0), slot + 1
    return breaks


def wound(hero: Hero, ship: Vessel, levels: Lanes) -> None:
    if some(hurt := levels > 0):
        hero.wounds = least(hero.wounds + levels, hero.sheet.health)
        ship.standing = ship.standing - when(both(hurt, hero.health == 0), hero.sheet.bit)


def _pool(at: Situation, hero: Hero, attacks: Mapping[str, Mask]) -> Lanes:
    me, rules = at.me, at.me.rules
    afloat = total(me.penalty, landlubbers_penalty(me, hero.sheet.can_sail))
    return total(
        at.own("attack") - hero.wound_penalty - when(negate(me.boarder), afloat),
        when(hero.prone, -rules.prone_attack),
        when(me.obstructed, -rules.obstacle_penalty),
        when(negate(attacks.get(DECIDE, False)), hero.sheet.accuracy),
        *(when(lanes, at.bonus(name)) for name, lanes in attacks.items()),
    )


def strike(step: Step, victim: Hero | None, attacks: Mapping[str, Mask]) -> dict[str, Mask]:
    """The doer's attack. One roll serves every kind. Returns where each of them hit."""
    at, hero, foe, rules = step.at, step.at.doer, step.at.turned(victim), step.at.me.rules
    assert hero
    on_crew = attacks.get(WITHER_CREW, False)
    in_person = either(attacks.get(WITHER, False), attacks.get(DECIDE, False))
    defence: Lanes = 0
    soak: Lanes = 0
    if on_crew is not False:
        crew = at.turned()
        defence, soak = when(on_crew, crew_defence(crew)), when(on_crew, crew_soak(crew))
    if victim and in_person is not False:
        defence = total(defence, when(in_person, victim.defence(foe.bonus("character.defence"))))
        soak = total(soak, when(in_person, foe.own("soak")))
    dice, hardness = at.own("damage") - soak, foe.own("hardness") if victim else 0
    pool = with_next_roll(at.me, _pool(at, hero, attacks), either(*attacks.values()))
    extra = step.roll(next(iter(attacks)), ROLL, pool, attacks) - defence
    hits = {name: both(lanes, extra >= 0) for name, lanes in attacks.items()}

    damage: Lanes = 0
    if some(withers := either(hits.get(WITHER, False), hits.get(WITHER_CREW, False))):
        dice = most(dice + extra, hero.sheet.overwhelming)
        damage = step.roll("damage", RESULT, dice, {"withering_damage": withers})
    if some(thins := hits.get(WITHER_CREW, False)):
        step.own.counts.add("dealt_melee", dealt := when(thins, damage))
        step.own.counts.add("dealt_board", when(at.me.boarder, dealt))
        breaks = thin_crew(step, thins, dealt, CAPTAINS_ROUT_CHECK)
        hero.gain(breaks * rules.crash_bonus + count(thins))
    if victim and in_person is not False:
        if some(drains := hits.get(WITHER, False)):
            _drain(hero, victim, drains, when(drains, damage))
        if DECIDE in attacks:
            _decide(step, hero, victim, hardness, attacks[DECIDE], hits[DECIDE])
        victim.onslaught = total(victim.onslaught, when(in_person, rules.onslaught))
    return hits


def _drain(hero: Hero, victim: Hero, hits: Mask, damage: Lanes) -> None:
    was_crashed, victim.initiative = victim.crashed, victim.initiative - damage
    crashes = but(victim.crashed, was_crashed)
    hero.gain(total(damage, count(hits), when(crashes, hero.rules.crash_bonus)))


def _decide(step: Step, hero: Hero, victim: Hero, hardness: Lanes, lanes: Mask, hits: Mask) -> None:
    rules, had = hero.rules, hero.initiative
    if some(tells := both(hits, either(victim.crashed, had > hardness))):
        wound(victim, step.at.enemy, step.roll("damage", RESULT, had, {"decisive_damage": tells}))
    misses = but(lanes, hits)
    left = had - when(misses, count(had >= _DEARER_FROM) + _MISS)
    left = left - when(both(misses, left <= 0), rules.crash_bonus)
    hero.initiative = pick(hits, step.at.me.number(rules.base_initiative), left)
