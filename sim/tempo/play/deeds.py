"""What a captain or an officer does by hand, and the hit that a shot makes."""

from collections.abc import Mapping

from sim.core.arrays import (
    Lanes,
    Mask,
    both,
    but,
    either,
    least,
    most,
    negate,
    pick,
    some,
    total,
    when,
)
from sim.tempo.play.situation import Situation
from sim.tempo.play.step import RESULT, ROLL, Step, with_next_roll

_CAPTAINS_POOL = {"fire": "gunnery", "order": "war", "assess": "perception"}


def possible(deed: str, at: Situation) -> Mask:
    match deed:
        case "fire":
            return at.me.ready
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
        bilge = step.roll("damage", RESULT, dice, {"damage": hits})
        step.theirs.take_bilge(source, bilge)
        step.own.counts.add(f"dealt_{source}", bilge)
    me.aimed = but(me.aimed, fired)
    if rules.each_shot_readied:
        me.ready = but(me.ready, fired)


def _pool(deed: str, slot: str, at: Situation) -> Lanes:
    me = at.me
    if slot == "officer":
        green = False if me.ship.officers_can_sail else me.bilge > 0
        pool = total(at.stat("officer_pool"), when(green, -me.rules.cannot_sail_penalty))
    else:
        pool = at.stat(
            me.rules.command_pool if slot == "nautical" else _CAPTAINS_POOL.get(deed, "sail")
        )
    return total(pool, at.bonus(deed), at.accuracy if deed == "fire" else 0)


def perform(step: Step, slot: str, deeds: Mapping[str, Mask]) -> None:
    """One roll serves all the deeds, since each battle does only one of them."""
    at, me, rules = step.at, step.at.me, step.at.me.rules
    rolled = {deed: lanes for deed, lanes in deeds.items() if deed != "aim"}
    successes: Lanes = 0
    if rolled:
        lanes = either(*rolled.values())
        pool = total(*(when(where, _pool(deed, slot, at)) for deed, where in rolled.items()))
        successes = step.roll(
            next(iter(rolled)), ROLL, with_next_roll(me, pool - me.penalty, lanes), rolled
        )
    for deed, lanes in deeds.items():
        own = successes if len(rolled) == 1 else when(lanes, successes)
        match deed:
            case "generate":
                step.own.gain("generated", own)
            case "bail":
                step.own.lose_bilge("bailed", own)
            case "ready":
                me.ready = either(me.ready, both(lanes, own >= rules.ready_difficulty))
            case "aim":
                me.aimed = either(me.aimed, lanes)
            case "fire":
                extra = own - most(at.turned().stat("defence"), 0)
                shoot(step, "fire", lanes, both(lanes, extra >= 0), extra)
            case "patch":
                me.patched = least(
                    me.patched + own * rules.patch_levels, me.ship.health - me.health
                )
            case "order":
                me.order_dice = me.order_dice + own
            case "assess":
                seen = both(lanes, own >= rules.assess_difficulty)
                me.seen_bilge = pick(seen, at.enemy.bilge, me.seen_bilge)
                me.seen_tempo = pick(seen, at.enemy.tempo, me.seen_tempo)
                me.assessed_in = pick(seen, me.number(at.round), me.assessed_in)
