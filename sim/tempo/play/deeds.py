"""What a captain or an officer does by hand, and the hit that a shot makes."""

from collections.abc import Mapping

from sim.core.arrays import (
    Lanes,
    Mask,
    both,
    but,
    either,
    least,
    less,
    most,
    negate,
    pick,
    some,
    total,
    when,
)
from sim.tempo.play.situation import Situation
from sim.tempo.play.step import RESULT, ROLL, Step, with_next_roll
from sim.tempo.play.vessel import Vessel

_CAPTAINS_POOL = {"fire": "gunnery", "order": "war", "assess": "perception"}


def possible(deed: str, at: Situation) -> Mask:
    match deed:
        case "fire":
            return both(at.me.ready, at.meeting.has_target)
        case "assess":
            return at.meeting.has_target
        case "ready":
            return negate(at.me.ready)
        case "aim":
            return negate(at.me.aimed)
    return True


def shoot(step: Step, source: str, fired: Mask, hits: Mask, extra: Lanes) -> None:
    at, me, rules = step.at, step.at.me, step.at.me.rules
    if some(hits):
        dice = total(
            at.stat("damage"), extra, when(me.aimed, rules.aim_dice), -at.turned().stat("soak")
        )
        dice = most(dice - me.penalty if rules.penalty_on_damage else dice, me.ship.overwhelming)
        harm = step.roll("damage", RESULT, dice, {"damage": hits})
        if rules.hit_deals == "health":
            step.theirs.hurt("shots", harm)
        else:
            step.theirs.take_bilge(source, harm)
            step.own.counts.add(f"dealt_{source}", harm)
    me.aimed = but(me.aimed, fired)
    if rules.each_shot_readied:
        me.ready = but(me.ready, fired)


def landlubbers_penalty(ship: Vessel, can_sail: Mask) -> Lanes:
    return (
        0
        if can_sail is True
        else when(but(ship.bilge > 0, can_sail), ship.rules.cannot_sail_penalty)
    )


def _pool(deed: str, slot: str, at: Situation) -> Lanes:
    me, hero = at.me, at.doer
    if slot != "officer":
        own = me.rules.command_pool if slot == "nautical" else _CAPTAINS_POOL.get(deed, "sail")
        pool = total(at.stat(own), me.ship.order_bonus if deed == "order" else 0)
    elif hero:
        pool = total(at.own("pool"), at.bonus("officer_pool"))
        pool = less(pool, landlubbers_penalty(me, hero.sheet.can_sail))
    else:
        pool = less(at.stat("officer_pool"), landlubbers_penalty(me, me.ship.officers_can_sail))
    pool = less(pool, when(hero.up, hero.wound_penalty)) if hero else pool
    return total(pool, at.bonus(deed), at.accuracy if deed == "fire" else 0)


def perform(step: Step, slot: str, deeds: Mapping[str, Mask]) -> Mask:
    """One roll serves all the deeds, since each battle does only one. Returns where that worked."""
    at, me, rules = step.at, step.at.me, step.at.me.rules
    rolled = {deed: lanes for deed, lanes in deeds.items() if deed != "aim"}
    successes: Lanes = 0
    if rolled:
        lanes = either(*rolled.values())
        pool = total(*(when(where, _pool(deed, slot, at)) for deed, where in rolled.items()))
        successes = step.roll(
            next(iter(rolled)), ROLL, with_next_roll(me, pool - me.penalty, lanes), rolled
        )
    worked = deeds.get("aim", False)
    for deed, lanes in deeds.items():
        own = successes if len(rolled) == 1 else when(lanes, successes)
        match deed:
            case "generate":
                step.own.gain("generated", own)
            case "bail":
                step.own.lose_bilge("bailed", own)
            case "ready":
                lanes = both(lanes, own >= rules.ready_difficulty)
                me.ready = either(me.ready, lanes)
            case "aim":
                me.aimed = either(me.aimed, lanes)
            case "fire":
                extra = own - most(at.turned().stat("defence"), 0)
                fired, lanes = lanes, both(lanes, extra >= 0)
                shoot(step, "fire", fired, lanes, extra)
            case "patch":
                me.patched = least(
                    me.patched + own * rules.patch_levels, me.ship.health - me.health
                )
            case "order":
                kept = (
                    me.order_dice
                    if at.meeting.orders_add_up
                    else when(negate(lanes), me.order_dice)
                )
                me.order_dice = total(kept, most(own - rules.order_difficulty, 0))
            case "assess":
                seen = both(lanes, own >= rules.assess_difficulty)
                me.seen_bilge = pick(seen, at.enemy.bilge, me.seen_bilge)
                me.seen_tempo = pick(seen, at.enemy.tempo, me.seen_tempo)
                me.assessed_in = pick(seen, me.number(at.round), me.assessed_in)
        if at.doer:
            worked = either(worked, both(lanes, own > 0))
    return worked
