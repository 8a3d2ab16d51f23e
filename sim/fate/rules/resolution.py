"""The harm that a margin does. It is written once, for lanes and for plain numbers."""

from collections.abc import Mapping

from sim.core.arrays import (
    Lanes,
    Mask,
    both,
    but,
    count,
    either,
    is_zero,
    least,
    less,
    most,
    pick,
    some,
    total,
    when,
)
from sim.fate.rules.actions import ATTACKS
from sim.fate.rules.switches import Rules


def by_action(actions: Mapping[str, Mask], values: Mapping[str, Lanes]) -> Lanes:
    """Each action's value in its lanes. Other lanes get the first action's, which is not used."""
    first, *_ = values.values()
    others = (
        when(actions[name], each - first) for name, each in values.items() if each is not first
    )
    return total(first, *others)


def attacks(actions: Mapping[str, Mask]) -> Mask:
    return either(*(lanes for name, lanes in actions.items() if name in ATTACKS))


def keeps_upper_hand(actions: Mapping[str, Mask], rules: Rules, holds: Mask) -> Mask:
    """Does the actor hold the upper hand when its action's result applies?"""
    for name, lanes in actions.items():
        if name in ATTACKS and ATTACKS[name].spends_upper_hand(rules):
            holds = but(holds, lanes)
    return holds


def _shifts(margin: Lanes, arms: Lanes) -> Lanes:
    return most(margin, 0) if is_zero(arms) else when(margin >= 0, most(margin + arms, 0))


def hit_of(margin: Lanes, rules: Rules, holds: Mask, arms: Lanes) -> Lanes:
    cost = but(margin >= rules.style_margin, holds) if rules.style_costs_shift else False
    return _shifts(margin, less(arms, count(cost)))


def unarmed(hit: Lanes, arms: Lanes) -> Lanes:
    """The largest margin that these arms make no more than this hit."""
    return hit if is_zero(arms) else most(hit - arms, -1)


def margin_within(hit: Lanes, rules: Rules, holds: Mask, arms: Lanes) -> Lanes:
    """The largest margin that deals no more than this hit."""
    margin = less(hit, arms)
    cost = but(margin >= rules.style_margin - 1, holds) if rules.style_costs_shift else False
    return total(unarmed(hit, arms), count(cost))


def returning(rolled: Lanes, invokes: Lanes, rules: Rules, merchant: Mask, shoot: Lanes) -> Lanes:
    """The total that comes back from an attack, given the target's `merchant` and shoot."""
    invoked = invokes * rules.invoke_bonus if rules.invokes_return else 0
    whole = total(rolled, invoked, rules.return_fire_bonus)
    return _capped(whole, merchant, shoot) if rules.merchant_cap == "before" else whole


def return_hit(margin: Lanes, rules: Rules, arms: Lanes, merchant: Mask, shoot: Lanes) -> Lanes:
    after = _capped(margin, merchant, shoot) if rules.merchant_cap == "after" else margin
    return _shifts(after, arms)


def _capped(value: Lanes, merchant: Mask, shoot: Lanes) -> Lanes:
    return pick(merchant, least(value, shoot), value) if some(merchant) else value


def claim(style: Mask, seizes: Mask, holds: Mask) -> tuple[Mask, Mask]:
    """Where a ship gains the upper hand, and where style is a boost because it holds it."""
    return but(either(style, seizes), holds), both(style, holds)
