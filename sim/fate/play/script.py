"""What the words of a Fate strategy mean: its ways to spend invokes, and to pick a ship."""

import numpy as np

from sim.core.arrays import (
    Lanes,
    both,
    count,
    is_zero,
    least,
    less,
    most,
    negate,
    some,
    total,
    when,
)
from sim.core.places import Bits, first_of, highest, those
from sim.core.policy import View
from sim.fate.play import contests
from sim.fate.play.setup import rules_of
from sim.fate.play.situation import Situation
from sim.fate.play.vessel import Vessel
from sim.fate.rules import resolution
from sim.fate.rules.actions import ATTACKS
from sim.fate.rules.questions import DEFEND, INVOKE, QUESTIONS, REROLL
from sim.fate.rules.sequence import sequence_of
from sim.scenario.matchup import Matchup
from sim.scenario.strategy.lists import Rule
from sim.scenario.strategy.script import ANY_AMOUNT, NOTHING, Script

_WAYS_TO_SPEND = {*INVOKE.options, *DEFEND.options}


class FateScript(Script):
    def __init__(self, matchup: Matchup, side: int) -> None:
        super().__init__(matchup.sides[side].strategy, QUESTIONS, last_resorts(matchup))

    def amount(self, option: str, rule: Rule, view: View) -> Lanes | None:
        """0 where a goal is met already, or is out of reach."""
        if option not in _WAYS_TO_SPEND:
            return None
        assert isinstance(view, Situation)
        if rule.extras:
            return _amount(option, view, _allowance(rule, view), _extra(rule, "by", view))
        if (key := f"spend {option}") not in view.known:
            view.known[key] = _amount(option, view, view.me.bank, 0)
        found: Lanes = view.known[key]
        return found

    def pick(self, option: str, view: View, among: Bits) -> Bits:
        assert isinstance(view, Situation)
        if option == "first":
            return first_of(among)
        ships = view.enemy
        if option == "holder":
            return first_of(those(among, ships.upper_hand))
        return highest(among, _merit(option, ships))


def last_resorts(matchup: Matchup) -> tuple[str, ...]:
    """A script is not at fault for lacking a choice that these rules have taken from it."""
    restricted = matchup.scene or matchup.house.forbids or not rules_of(matchup).allow_escape
    return sequence_of(matchup.house).last_resorts if restricted else ()


def may_reroll(matchup: Matchup, side: int) -> bool:
    strategy = matchup.sides[side].strategy
    wants = not strategy.scripted or any(REROLL.key in rule.do for rule in strategy.rules)
    return rules_of(matchup).rerolls and wants


def may_spend_fate_points(matchup: Matchup, side: int) -> bool:
    return may_reroll(matchup, side) or any(
        key == "fate_points" and allowed.text.lower() not in ("false", "0")
        for rule in matchup.sides[side].strategy.rules
        if rule.do[0] != NOTHING
        for key, allowed in rule.extras
    )


def _merit(option: str, ship: Vessel) -> Lanes:
    match option:
        case "weakest":
            return -ship.hull_fact("can_absorb")
        case "most_dangerous":
            return count(ship.upper_hand) + 2 * ship.sheet["shoot"]
        case "best_gun":
            return ship.sheet["shoot"]
        case "spread":
            return -ship.station.targeted
    raise LookupError(f"the choice {option!r} is declared, but means no ship")


def _extra(rule: Rule, key: str, at: Situation) -> Lanes:
    """A rule's `keep` or `by`, as a whole number too small to overflow anything."""
    value = rule.extra(key, at, 0)
    if isinstance(value, np.ndarray):
        return value.astype(float).clip(-1000, 1000).astype(np.int16)
    return np.int16(max(-1000, min(1000, float(value)))) if value else 0


def _allowance(rule: Rule, at: Situation) -> Lanes:
    """The most that a rule lets its ship spend."""
    me, keep = at.me, most(_extra(rule, "keep", at), 0)
    may = me.bank if is_zero(keep) else me.bank - least(me.bank, me.setup.narrow(least(keep, 100)))
    # Fate points come after the bank is empty, so keeping any of it rules them out.
    if not is_zero(me.fate) and some(
        points := both(rule.extra("fate_points", at, False) != 0, keep == 0)
    ):
        may = total(may, when(points, at.fate_to_spend))
    return may


def _amount(option: str, at: Situation, may: Lanes, by: Lanes) -> Lanes:
    if option in ("all", ANY_AMOUNT):
        return may
    if option == "one":
        return at.me.setup.narrow(count(may > 0))
    need = _need(option, at, by)
    if is_zero(need):
        return 0
    return at.me.setup.narrow(least(need, may) if option == "reduce" else when(need <= may, need))


def _need(goal: str, at: Situation, by: Lanes) -> Lanes:
    """The invokes that would reach a goal, and go this far past it."""
    key = f"need {goal}"
    if is_zero(by) and key in at.known:
        found: Lanes = at.known[key]
        return found
    gap = _against_return_fire(goal, at) if at.roll.return_fire else _gap(goal, at, by)
    bonus = at.rules.invoke_bonus
    need = 0 if is_zero(gap) else (most(gap, 0) + (bonus - 1)) // bonus
    if is_zero(by):
        at.known[key] = need
    return need


def _gap(goal: str, at: Situation, by: Lanes) -> Lanes:
    """How far the margin must move to reach a goal; 0 where the roll has no such goal."""
    rules, actions, margin = at.rules, at.roll.actions, at.roll.margin
    attack = all(name in ATTACKS for name in actions) or resolution.attacks(actions)

    def succeeds_at() -> Lanes:
        rolls = at.me.setup.sequence.rolled
        return resolution.by_action(actions, {n: rolls[n].succeeds_at(rules) for n in actions})

    def survived(hit: Lanes, actor: Vessel) -> Lanes:
        holds = resolution.keeps_upper_hand(actions, rules, actor.upper_hand)
        arms = _arms(goal, actor, at.enemy if actor is at.me else at.me)
        return resolution.margin_within(hit, rules, holds, arms)

    match goal:
        case "to_succeed":
            return total(succeeds_at() - margin, by)
        case "for_style":
            return total(rules.style_margin - margin, by)
        case "to_deny_style":
            return margin - (rules.style_margin - 1)
        case "to_hold_off":
            return margin + rules.style_margin
        case "to_stop" | "reduce":
            return less(margin, total(succeeds_at() - 1, when(attack, survived(0, at.enemy))))
        case "to_sink" | "to_survive" | "to_spare_hull" if attack is False:
            return 0
        case "to_sink":
            most_survived = survived(at.enemy.hull_fact("can_absorb"), at.me)
            return when(attack, total(most_survived - margin + 1, by))
    return when(attack, margin - survived(_bearable(goal, at.me), at.enemy))


def _arms(goal: str, striker: Vessel, struck: Vessel) -> Lanes:
    """`reduce` goes by the margin alone."""
    return 0 if goal == "reduce" else contests.arms(striker, struck)


def _bearable(goal: str, ship: Vessel) -> Lanes:
    if goal in ("to_stop", "reduce"):
        return 0
    return ship.hull_fact({"to_survive": "can_absorb", "to_spare_hull": "stress_left"}[goal])


def _against_return_fire(goal: str, at: Situation) -> Lanes:
    if goal in ("to_deny_style", "to_hold_off"):
        return 0
    bearable = resolution.unarmed(_bearable(goal, at.me), _arms(goal, at.enemy, at.me))
    gap = less(at.roll.margin, bearable)
    if at.rules.merchant_cap == "before":
        return gap
    return when(negate(both(at.enemy.merchant, at.enemy.sheet["shoot"] <= bearable)), gap)
