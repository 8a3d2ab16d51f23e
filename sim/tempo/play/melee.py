"""A crew's attack during a boarding action, and the rout checks that follow."""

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
from sim.tempo.play.step import FIRST_ROUT_CHECK, RESULT, ROLL, Step, with_next_roll


def attack(step: Step, lanes: Mask, unexpected: Mask) -> None:
    at, me, enemy, rules = step.at, step.at.me, step.at.enemy, step.at.me.rules
    foe, strength = at.turned(), me.crew_size + me.ship.crew_might
    penalty = when(negate(me.boarder), me.penalty)
    pool = total(
        at.stat("crew_attack") + strength,
        me.order_dice,
        -penalty,
        when(me.prone, -rules.prone_attack),
        when(me.obstructed, -rules.obstacle_penalty),
    )
    defence = total(
        foe.stat("crew_parry")
        + (enemy.ship.crew_drill + rules.might_defence[enemy.ship.crew_might]),
        when(enemy.prone, -rules.prone_defence),
        when(unexpected, -rules.unexpected_defence),
    )
    dice = at.stat("crew_damage") + strength - foe.stat("crew_soak") - enemy.crew_size
    extra = step.roll(
        "the crew's attack", ROLL, with_next_roll(me, pool, lanes), {"crew_attack": lanes}
    ) - most(defence, 0)
    me.order_dice = when(negate(lanes), me.order_dice)
    if rules.obstacle_lasts == "one_attack":
        me.obstructed = but(me.obstructed, lanes)
    if some(hits := both(lanes, extra >= 0)):
        dice = most(
            total(dice + extra, -penalty if rules.penalty_on_damage else 0), rules.melee_minimum
        )
        damage = step.roll("damage", RESULT, dice, {"crew_damage": hits})
        step.own.counts.add("dealt_melee", damage)
        step.own.counts.add("dealt_board", when(me.boarder, damage))
        enemy.magnitude = enemy.magnitude - damage
        _check_rout(step, both(hits, enemy.magnitude <= 0))


def _check_rout(step: Step, broken: Mask) -> None:
    crew, foe = step.at.enemy, step.at.turned()
    rules, slot = crew.rules, FIRST_ROUT_CHECK - step.slot
    while some(broken):
        pool: Lanes = foe.stat("crew_willpower")
        if rules.penalty_on_rout:
            pool = pool - when(negate(crew.boarder), crew.penalty)
        difficulty = rules.rout_difficulty + rules.poor_drill_rout * (crew.ship.crew_drill == 0)
        holds = (
            step.roll("the rout check", slot, pool, {"crew_willpower": broken}, by_enemy=True)
            >= difficulty + crew.ship.crew_size - crew.crew_size
        )
        holds = both(both(broken, holds), crew.crew_size > 1)
        routs = but(broken, holds)
        crew.crew_size = crew.crew_size - count(holds)
        crew.magnitude = crew.magnitude + when(holds, crew.crew_size + rules.magnitude_base)
        if rules.rout == "captured":
            crew.routed = either(crew.routed, routs)
        else:
            crew.crew_size = pick(routs, least(crew.crew_size, 1), crew.crew_size)
            crew.magnitude = pick(routs, crew.number(rules.magnitude_base + 1), crew.magnitude)
        broken, slot = both(holds, crew.magnitude <= 0), slot + 1
