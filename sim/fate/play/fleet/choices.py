"""The choices that only a fleet has: who rolls, passing, stealing and splitting."""

from sim.core.arrays import Mask, anywhere, both, but, either, is_zero, less, negate, some, when
from sim.core.places import Bits, first_of, has, highest, how_many, those
from sim.core.policy import Policy, Ships, agrees
from sim.fate.play.exchange import Part
from sim.fate.play.fleet.squadron import Squadron, berth
from sim.fate.play.situation import Moment, Rolling, Situation
from sim.fate.play.vessel import Vessel
from sim.fate.rules.questions import OPPOSE, PASS, SPLIT, STEAL, STRIP


def facing(me: Vessel, moment: Moment) -> Situation:
    """One ship against every enemy, as [place, battle] lanes."""
    own = berth(me)
    foes = own.foes
    close = has(own.near, foes.bits) if foes.divided else own.near != 0
    return Situation(me, foes.everyone(own.squadron), close, moment)


def pilot_of(among: Bits, against: Vessel, moment: Moment, best: bool) -> Bits:
    """The best or the lowest pilot among these enemies of a ship, modifiers counted."""
    roster = berth(against).foes.roster
    if "pilot" not in roster.modifiers and (best or "pilot" in roster.alike):
        return first_of(among)  # places go by pilot
    pilots = facing(against, moment).turned().skill("pilot")
    return highest(among, pilots if best else -pilots)


def willing(policy: Policy, action: str, leaver: Vessel, asked: Mask, moment: Moment) -> Bits:
    """The enemies at close range that choose to resist."""
    foes, near = berth(leaver).foes, when(asked, berth(leaver).near)
    theirs = facing(leaver, moment).turned(Rolling({action: True}))
    return those(near, agrees(policy, OPPOSE, theirs, has(near, foes.bits)))


def each_its_own(own: Squadron, foes: Squadron) -> Mask:
    """Where enough ships began the battle for each to have an upper hand of its own."""
    found: Mask = own.strength + foes.strength >= own.setup.rules.multi_ship_from
    return found


def settle_upper_hand(a: Squadron, b: Squadron) -> None:
    """A party's losses can leave one upper hand, and several ships that start with it. None then does."""
    if some(shared := negate(each_its_own(a, b))):
        contested = both(shared, how_many(a.holders) + how_many(b.holders) > 1)
        a.holders, b.holders = (each.holders - when(contested, each.holders) for each in (a, b))


def pass_upper_hand(policy: Policy, me: Vessel, asked: Mask, moment: Moment) -> Bits:
    """The ally that it passes to, if any."""
    seat = berth(me)
    own = seat.squadron
    may = own.size > 1 and each_its_own(own, seat.foes)
    if may is False or not some(holds := both(both(asked, may), me.upper_hand)):
        return 0
    view = Situation(me, own.everyone(seat.foes), False, moment)
    allies = Ships(when(holds, own.present & ~own.holders), own.size, or_none=True)
    if not is_zero(ally := policy.choose(PASS, view, allies)):
        own.holders = own.holders ^ (ally | when(ally != 0, seat.bit))
    return ally


def move_upper_hands(policy: Policy, part: Part, view: Situation) -> Bits:
    """Give a ship the upper hand that it gained. Returns the enemy that lost one, if any."""
    if part.gains is False and part.may_strip is False:
        return 0
    seat = berth(part.ship)
    own, foes = seat.squadron, seat.foes
    held: Mask = foes.holders != 0
    if some(several := each_its_own(own, foes)):
        part.strips = agrees(policy, STRIP, view, both(both(part.may_strip, several), held))
    if part.gains is not False:
        part.steals = anywhere(both(part.gains, held))
        kept = less(own.holders, when(but(part.gains, several), own.holders))
        own.holders = kept | when(part.gains, seat.bit)
        part.ship = part.ship.holding(either(part.ship.upper_hand, part.gains))
    if (takes := either(part.steals, part.strips)) is False:
        return 0
    holders = Ships(when(takes, foes.holders), foes.size)
    victim = policy.choose(STEAL, facing(part.ship, view.moment), holders)
    foes.holders = foes.holders & ~victim
    return victim


def split(policy: Policy, own: Squadron, foes: Squadron, asked: Mask, moment: Moment) -> bool:
    """Let the ships that want to form new formations do so. Returns whether any did."""
    if not some(may := own.may_split):
        return False
    ships, present = own.everyone(foes), when(both(asked, may), own.present)
    wants = agrees(policy, SPLIT, Situation(ships, ships, False, moment), has(present, own.bits))
    if is_zero(leaving := those(present, wants)):
        return False
    leaving = those(leaving, own.mates & present & ~leaving != 0)  # some ship must stay behind
    if not some(leaving != 0):
        return False
    own.divide(leaving)
    return True
