"""What is rolled, and what a margin brings. Written once, for lanes and for plain numbers."""

from collections.abc import Mapping
from dataclasses import dataclass

from sim.core.lanes import (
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
    total,
    when,
)
from sim.fate.switches import ATTACKS, Rules
from sim.fate.vessel import Situation


def legal(action: str, rules: Rules, close: Mask, hand: Mask) -> Mask:
    in_reach = True if rules.long_range_penalty is not None else close
    match action:
        case "rake":
            return both(in_reach, hand)
        case "broadside":
            return in_reach
        case "close":
            return negate(close)
        case "escape":
            return close
        case "flee":
            return rules.allow_flee and negate(close)
    return True


def guard(at: Situation) -> Lanes:
    return most(at.skill("pilot"), at.skill("physique"))


def advantages(at: Situation) -> list[tuple[str, str, Lanes, Lanes, Mask]]:
    """Each way to create an advantage: the two skills by name and by value, and where it is open."""
    foe, guile = at.turned(), at.skill("guile")
    heard = both(guile > 0, either(at.me.tables.rules.flags, at.close))
    return [
        ("shoot", "guard", at.skill("shoot"), guard(foe), True),
        ("pilot", "pilot", at.skill("pilot"), foe.skill("pilot"), True),
        ("guile", "nerve", guile, foe.skill("nerve"), heard),
    ]


def contest(action: str, at: Situation) -> tuple[Lanes, Lanes]:
    """The actor's skill and the defender's, with every bonus but dice and invokes."""
    fixed, key = at.me.tables.fixed_contests, (action, at.me.sheets.side)
    if key in fixed:
        return fixed[key]
    skills = _contest(action, at)
    if at.me.tables.plain:
        fixed[key] = skills
    return skills


def _contest(action: str, at: Situation) -> tuple[Lanes, Lanes]:
    rules, foe = at.me.tables.rules, at.turned()
    if action == "advantage":
        (_, _, skill, against, _), *others = advantages(at)
        for _, _, mine, theirs, open_ in others:
            better = both(open_, mine - theirs > skill - against)
            skill, against = pick(better, mine, skill), pick(better, theirs, against)
    elif action in ATTACKS:
        far = when(negate(at.close), -rules.long_range_penalty) if rules.long_range_penalty else 0
        skill = total(at.skill("shoot"), far, rules.rake_bonus if action == "rake" else 0)
        against = total(guard(foe), foe.bonus("defence"))
    else:
        skill, against = at.skill("pilot"), foe.skill("pilot")
    return total(skill, at.bonus(action)), against


def brace(at: Situation) -> Lanes:
    """The firer's skill against its own return fire."""
    return total(at.skill("physique"), at.bonus("return_fire"))


def succeeds_at(action: str, rules: Rules) -> int:
    """The least margin at which the action does what it is for."""
    return 0 if action == "advantage" or (action == "escape" and rules.escape_on_tie) else 1


def keeps_hand(action: str, rules: Rules, hand: Mask) -> Mask:
    """Does the attacker hold the upper hand when the attack's result applies?"""
    return False if action == "rake" and rules.rake_spends_upper_hand else hand


def hit_of(margin: Lanes, rules: Rules, hand: Mask) -> Lanes:
    cost = but(margin >= rules.style_margin, hand) if rules.style_costs_shift else False
    return total(most(margin, 0), -count(cost))


def margin_within(hit: Lanes, rules: Rules, hand: Mask) -> Lanes:
    """The largest margin that deals no more than this hit."""
    cost = but(hit >= rules.style_margin - 1, hand) if rules.style_costs_shift else False
    return total(hit, count(cost))


def returning(rolled: Lanes, invokes: Lanes, rules: Rules, merchant: Mask, shoot: Lanes) -> Lanes:
    """The total that comes back from a broadside, given the target's `merchant` and shoot."""
    invoked = invokes * rules.invoke_bonus if rules.invokes_return else 0
    whole = total(rolled, invoked, rules.return_fire_bonus)
    return _capped(whole, merchant, shoot) if rules.merchant_cap == "before" else whole


def return_hit(margin: Lanes, rules: Rules, merchant: Mask, shoot: Lanes) -> Lanes:
    return most(_capped(margin, merchant, shoot) if rules.merchant_cap == "after" else margin, 0)


def _capped(value: Lanes, merchant: Mask, shoot: Lanes) -> Lanes:
    return pick(merchant, least(value, shoot), value) if both(merchant) is not False else value


@dataclass(frozen=True)
class Choices:
    """What the two captains chose about an approach. Each counts only where it was asked."""

    mover_takes_style: Mask = False
    tie_goes_close: Mask = False
    pays_cost: Mask = False
    defender_takes_style: Mask = False


@dataclass
class Award:
    actor_boosts: Lanes = 0
    actor_style: Mask = False
    actor_seizes: Mask = False  # the upper hand, and nothing if it is held already
    defender_boosts: Lanes = 0
    defender_style: Mask = False
    closes: Mask = False
    opens: Mask = False
    flees: Mask = False
    defender_picks_range: Mask = False


def award_of(acts: Mapping[str, Mask], margin: Lanes, rules: Rules, chose: Choices) -> Award:
    """The result of opposed rolls, hits apart. `acts` says where each action was rolled."""
    great, tie = margin >= rules.style_margin, margin == 0
    attack = either(*(acts.get(action, False) for action in ATTACKS))
    advantage, escape, flee = (
        acts.get(action, False) for action in ("advantage", "escape", "flee")
    )
    slipped = both(escape, tie, rules.escape_on_tie)
    may_be_held_off = either(attack, advantage, escape, flee)
    boost = either(both(attack, tie), advantage is not False and both(advantage, margin >= 0))
    award = Award(
        actor_style=both(either(advantage, escape), great), actor_seizes=both(attack, great)
    )
    if escape is not False or flee is not False:
        award.opens, award.flees = either(both(escape, margin > 0), slipped), both(flee, margin > 0)
    defender_boost = slipped
    badly = margin <= -rules.style_margin

    if (close := acts.get("close", False)) is not False:
        swept, level, failed = both(close, great), both(close, tie), both(close, margin < 0)
        paid = both(failed, chose.pays_cost)
        refused = but(failed, paid)
        drawn_in = both(level, chose.tie_goes_close)
        award.closes = either(both(close, margin > 0), drawn_in, paid)
        award.defender_picks_range = refused
        award.actor_style = either(award.actor_style, both(swept, chose.mover_takes_style))
        award.defender_style = both(paid, chose.defender_takes_style)
        boost = either(boost, but(swept, chose.mover_takes_style), but(level, drawn_in))
        defender_boost = either(
            defender_boost, drawn_in, but(paid, chose.defender_takes_style), but(refused, badly)
        )
        may_be_held_off = either(may_be_held_off, refused)

    held_off = both(may_be_held_off, badly)
    if rules.defence_takes_upper_hand:
        award.defender_style = either(award.defender_style, held_off)
    else:
        defender_boost = either(defender_boost, held_off)
    award.actor_boosts, award.defender_boosts = count(boost), count(defender_boost)
    return award


def claim(style: Mask, seizes: Mask, hand: Mask) -> tuple[Mask, Mask]:
    """Where a ship gains the upper hand, and where style is a boost because it holds it."""
    return but(either(style, seizes), hand), both(style, hand)
