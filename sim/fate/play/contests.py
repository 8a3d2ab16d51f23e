"""What two ships bring to a roll: the skills that each rolls, and their weapons and armour."""

from sim.core.arrays import Lanes, Mask, both, either, is_zero, less, negate, pick, total, when
from sim.core.places import how_many
from sim.fate.play.roster import Contest
from sim.fate.play.situation import Situation
from sim.fate.play.vessel import Vessel
from sim.fate.rules.actions import ATTACKS, RETURN_FIRE, SUPPORT, Roll
from sim.fate.rules.crew import helping, own
from sim.fate.rules.ships import PERSONAL_SKILLS


def ways(
    action: str, at: Situation
) -> list[tuple[tuple[str | int, str | int], Lanes, Lanes, Mask]]:
    """Each pair of skills that an action may roll: by name, by value, and where it is open."""
    foe, found = at.foe, []
    for number, pair in enumerate(at.me.setup.sequence.rolled[action].pairs(at.rules)):
        mine = at.skill(pair[0], at.moment.member)
        heard = not number or pair[0] != "guile" or both(mine > 0, either(at.rules.flags, at.close))
        found.append((pair, mine, foe.skill(pair[1]), heard))
    return found


def lead(roll: Roll, at: Situation) -> Lanes:
    """A trigger's skill, less the enemy's."""
    mine, theirs = roll.skills[0]
    return at.skill(mine) - at.foe.skill(theirs)


def unhelped(action: str, at: Situation) -> Contest:
    """For the ship, or for the character whose support it is."""
    sheet, member = at.me.sheet, at.moment.member
    kept = sheet.contests.get(key := own(member, action))
    if kept and kept[0] is at.enemy.sheet.identity:
        return kept[1]
    (pair, mine, theirs, _), *others = ways(action, at)
    able = _helping(pair[0], at)
    for pair, skill, against, open_ in others:
        better = both(open_, skill - against > mine - theirs)
        mine, theirs = pick(better, skill, mine), pick(better, against, theirs)
        able = pick(better, _helping(pair[0], at), able)
    if attack := ATTACKS.get(action):
        far = when(negate(at.close), -penalty) if (penalty := at.rules.long_range_penalty) else 0
        mine = total(mine, far, attack.bonus(at.rules))
        theirs = total(theirs, at.foe.bonus("defence"))
    mine = total(mine, at.bonus(key))
    if member and SUPPORT not in at.me.setup.sequence.actions:  # else the word is a house rule's
        mine = total(mine, at.bonus(own(member, SUPPORT)))
    found = Contest(mine, mine - theirs, able)
    if at.me.setup.steady:
        sheet.contests[key] = (at.enemy.sheet.identity, found)
    return found


def _helping(skill: str | int, at: Situation) -> Lanes:
    sheet = at.me.sheet
    counts = sheet.roster.supporters and skill in PERSONAL_SKILLS and not at.moment.member
    return sheet[helping(skill)] if counts else 0


def helpers(action: str, at: Situation) -> Lanes:
    """The supporters whose help goes into the roll."""
    if is_zero(helped := at.moment.helped) or is_zero(able := unhelped(action, at).helping):
        return 0
    return helped & able


def contest(action: str, at: Situation) -> tuple[Lanes, Lanes]:
    """The actor's skill, and its lead over the defender's, with every bonus but dice and invokes."""
    skill, lead, _ = unhelped(action, at)
    if is_zero(helped := helpers(action, at)):
        return skill, lead
    added = how_many(helped)
    return skill + added, lead + added


def brace(at: Situation) -> Lanes:
    """The firer's skill against its own return fire."""
    return total(at.skill("physique"), at.bonus(RETURN_FIRE))


def arms(striker: Vessel, struck: Vessel) -> Lanes:
    return less(striker.sheet["weapon"], struck.sheet["armour"])
