"""A crew's attack during a boarding action."""

from sim.core.arrays import (
    Lanes,
    Mask,
    anywhere,
    both,
    but,
    most,
    negate,
    some,
    total,
    when,
)
from sim.tempo.play import combat
from sim.tempo.play.step import (
    CHOICE,
    FIRST_BLOW,
    FIRST_ROUT_CHECK,
    RESULT,
    ROLL,
    Step,
    with_next_roll,
)


def attack(step: Step, lanes: Mask, unexpected: Mask) -> None:
    """It is rolled once, and applies to the enemy crew and then to each of its characters."""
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
    surprise = when(unexpected, -rules.unexpected_defence)
    defence, soak = combat.crew_defence(foe, surprise), combat.crew_soak(foe)
    dice = total(at.stat("crew_damage") + strength, -penalty if rules.penalty_on_damage else 0)
    guards = [
        (hero, hero.defence(total(own.bonus("character.defence"), surprise)), own.own("soak"))
        for hero in enemy.aboard()
        for own in [foe.by(hero)]
    ]
    pool = with_next_roll(me, pool, lanes)
    successes = step.roll("the crew's attack", ROLL, pool, {"crew_attack": lanes})
    me.order_dice = when(negate(lanes), me.order_dice)
    if rules.obstacle_lasts == "one_attack":
        me.obstructed = but(me.obstructed, lanes)

    def damage(what: str, slot: int, hits: Mask, off: Lanes) -> Lanes:
        pool = most(dice + successes - off, rules.melee_minimum)
        return step.roll(what, slot, pool, {"crew_damage": hits})

    if some(hits := both(but(lanes, enemy.routed), successes >= defence)):
        dealt = damage("damage", RESULT, hits, defence + soak)
        step.own.counts.add("dealt_melee", dealt)
        step.own.counts.add("dealt_board", when(me.boarder, dealt))
        combat.thin_crew(step, hits, dealt, FIRST_ROUT_CHECK)
    for slot, (hero, defence, soak) in enumerate(guards, FIRST_BLOW - step.slot):
        if not some(attacked := both(lanes, hero.up)):
            continue
        hero.onslaught = total(hero.onslaught, when(attacked, rules.onslaught))
        if some(hits := both(attacked, successes >= defence)):
            dealt = damage(f"damage to {step.name_of(hero)}", slot, hits, defence + soak)
            wounds = when(hero.crashed, dealt)
            hero.initiative = hero.initiative - (dealt - wounds)
            combat.wound(hero, enemy, wounds)


def stand_up(step: Step, lanes: Mask) -> None:
    """As a ship's turn ends."""
    me = step.at.me
    if me.rules.standing_up == "roll" and some(lanes := both(lanes, me.prone)):
        pool = step.at.stat("crew_footing")
        held = step.roll("the crew's footing", CHOICE, pool, {"crew_footing": lanes})
        lanes = both(lanes, held >= me.rules.footing_difficulty)
    me.prone = anywhere(but(me.prone, lanes))
