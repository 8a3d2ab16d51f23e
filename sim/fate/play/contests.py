"""What two ships bring to a roll: the skills that each rolls, and their weapons and armour."""

from sim.core.arrays import Lanes, Mask, both, either, less, negate, pick, total, when
from sim.fate.play.situation import Situation
from sim.fate.play.vessel import Vessel
from sim.fate.rules.actions import ATTACKS, RETURN_FIRE, Roll


def ways(
    action: str, at: Situation
) -> list[tuple[tuple[str | int, str | int], Lanes, Lanes, Mask]]:
    """Each pair of skills that an action may roll: by name, by value, and where it is open."""
    foe, found = at.foe, []
    for number, pair in enumerate(at.me.setup.sequence.rolled[action].skills):
        mine = at.skill(pair[0])
        heard = not number or pair[0] != "guile" or both(mine > 0, either(at.rules.flags, at.close))
        found.append((pair, mine, foe.skill(pair[1]), heard))
    return found


def lead(roll: Roll, at: Situation) -> Lanes:
    """A trigger's skill, less the enemy's."""
    mine, theirs = roll.skills[0]
    return at.skill(mine) - at.foe.skill(theirs)


def contest(action: str, at: Situation) -> tuple[Lanes, Lanes]:
    """The actor's skill, and its lead over the defender's, with every bonus but dice and invokes."""
    sheet = at.me.sheet
    kept = sheet.contests.get(action)
    if kept and kept[0] is at.enemy.sheet.identity:
        return kept[1:]
    (_, mine, theirs, _), *others = ways(action, at)
    for _, own, against, open_ in others:
        better = both(open_, own - against > mine - theirs)
        mine, theirs = pick(better, own, mine), pick(better, against, theirs)
    if attack := ATTACKS.get(action):
        far = when(negate(at.close), -penalty) if (penalty := at.rules.long_range_penalty) else 0
        mine = total(mine, far, attack.bonus(at.rules))
        theirs = total(theirs, at.foe.bonus("defence"))
    mine = total(mine, at.bonus(action))
    found = mine, mine - theirs
    if at.me.setup.steady:
        sheet.contests[action] = (at.enemy.sheet.identity, *found)
    return found


def brace(at: Situation) -> Lanes:
    """The firer's skill against its own return fire."""
    return total(at.skill("physique"), at.bonus(RETURN_FIRE))


def arms(striker: Vessel, struck: Vessel) -> Lanes:
    return less(striker.sheet["weapon"], struck.sheet["armour"])
