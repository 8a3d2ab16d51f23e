"""Asking a side what it does: the protocol, and the captain who answers from a priority list."""

from collections.abc import Iterator
from functools import partial
from typing import Protocol

import numpy as np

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
    some,
    total,
    when,
)
from sim.errors import InputError
from sim.fate import resolution
from sim.fate.questions import PURPOSES, QUESTIONS
from sim.fate.switches import ATTACKS, RETURN_FIRE
from sim.fate.vessel import ROLLS, Situation
from sim.spec.strategy import Legal, Rule, Script, Strategy


class Captain(Protocol):
    def action(self, at: Situation, asked: Mask) -> dict[str, Mask]:
        """Where each action is taken."""

    def spend(self, question: str, at: Situation, asked: Mask) -> Lanes:
        """Invokes for `invoke` or `defend`; 0 where not asked."""

    def agrees(self, question: str, at: Situation, asked: Mask) -> Mask:
        """Where the first of a question's two options is taken."""


class ScriptedCaptain:
    def __init__(self, strategy: Strategy) -> None:
        self.script = Script(strategy, QUESTIONS)
        # Most spending rules ask only which roll it is, so that is settled here, once.
        for question in ("invoke", "defend"):
            for number, action in enumerate(ROLLS):
                self.script.settle(question, f"{question} {action}", "action", number)

    def action(self, at: Situation, asked: Mask) -> dict[str, Mask]:
        acts = self._choose("action", at.about("hold", memo={}), asked, _legal_actions(at))
        if some(stuck := but(asked, either(*acts.values()))):
            raise self.stuck(at, stuck)
        return acts

    def stuck(self, at: Situation, lanes: Mask) -> InputError:
        lanes, close, hand = np.broadcast_arrays(np.atleast_1d(lanes), at.close, at.me.hand)
        first = lanes.argmax()
        return self.script.stuck(
            "action",
            f"at {'close' if close.flat[first] else 'long'} range "
            f"{'with' if hand.flat[first] else 'without'} the upper hand",
        )

    def agrees(self, question: str, at: Situation, asked: Mask) -> Mask:
        if not some(asked):
            return False
        first = next(iter(QUESTIONS[question].options))
        return self._choose(question, at, asked, _always).get(first, False)

    def _choose(self, question: str, at: Situation, asked: Mask, legal: Legal) -> dict[str, Mask]:
        chosen: dict[str, Mask] = {}
        below = partial(at.draw, PURPOSES[question])
        for _, option, lanes in self.script.choices(question, at, asked, legal, below):
            chosen[option] = either(chosen.get(option, False), lanes)
        return chosen

    def spend(self, question: str, at: Situation, asked: Mask) -> Lanes:
        first = self.script.lists[f"{question} {at.action}"][0]
        if first.when is None and first.do == ("none",):
            return 0
        if (
            first.when is not None
        ):  # a longer list is worth skipping where there is nothing to spend
            asked = both(asked, at.me.purse > 0)
        purpose = PURPOSES[RETURN_FIRE if at.action == RETURN_FIRE else question]
        return total(
            *(
                when(lanes, at.draw(purpose, amount + 1) if any_up_to else amount)
                for lanes, amount, any_up_to in self._spends(question, at, asked)
            )
        )

    def _spends(
        self, question: str, at: Situation, asked: Mask
    ) -> Iterator[tuple[Mask, Lanes, bool]]:
        amount: Lanes = 0

        def legal(option: str, rule: Rule) -> Mask:
            nonlocal amount
            amount = 0 if option == "none" else _amount(option, rule, at)
            return option in ("none", "random") or amount > 0

        for rule, open_ in self.script.offers(f"{question} {at.action}", at, asked, legal):
            yield open_[rule.do[0]], amount, rule.do[0] == "random"

    def options(self, question: str, at: Situation, order: tuple[str, ...] = ()) -> Lanes:
        """For the solver: a bit for each answer that it may give, all equally likely.

        Bit k is spending k, or the kth option of `order` or of the question.
        """
        bits: Lanes = np.zeros((), np.int64)
        if question in ("invoke", "defend"):
            for lanes, amount, any_up_to in self._spends(question, at, True):
                bit = 1 << np.asarray(amount, np.int64)
                bits = bits + lanes * (2 * bit - 1 if any_up_to else bit)
            return bits
        legal = _legal_actions(at) if question == "action" else _always
        names = order or tuple(QUESTIONS[question].options)
        for _, open_ in self.script.offers(question, at, True, legal):
            for option, lanes in open_.items():
                if some(lanes):
                    bits = bits + lanes * np.int64(1 << names.index(option))
        return bits


def _always(option: str, rule: Rule) -> Mask:
    return True


def _legal_actions(at: Situation) -> Legal:
    def legal(option: str, rule: Rule) -> Mask:
        if option == "break_away":
            return not at.me.sheets.alone and at.close
        close = at.read("engaged") if option == "flee" else at.close
        return resolution.legal(option, at.me.tables.rules, close, at.me.hand)

    return legal


def _extra(rule: Rule, key: str, at: Situation) -> Lanes:
    """A rule's `keep` or `by`, as a whole number too small to overflow anything."""
    value = rule.extra(key, at, 0)
    if isinstance(value, np.ndarray):
        return value.astype(float).clip(-1000, 1000).astype(np.int16)
    return np.int16(max(-1000, min(1000, value))) if value else 0


def _amount(option: str, rule: Rule, at: Situation) -> Lanes:
    """What a way of spending spends; 0 where its goal is met already or out of reach."""
    me, rules = at.me, at.me.tables.rules
    may = me.bank
    if rule.extras:
        keep = most(_extra(rule, "keep", at), 0)
        may = most(may - keep, 0) if some(keep) else may
        # Fate points come after the bank is empty, so keeping any of it rules them out.
        if some(points := both(rule.extra("fate_points", at, False) != 0, keep == 0)):
            may = total(may, when(points, least(me.fate, rules.fate_points_per_roll)))
    if option in ("one", "all", "random"):
        amount = count(may > 0) if option == "one" else may
    else:
        gap = _gap(option, at)
        if gap is None:
            return 0
        gap = most(total(gap, _extra(rule, "by", at)), 0)
        need = (gap + (rules.invoke_bonus - 1)) // rules.invoke_bonus
        amount = least(need, may) if option == "reduce" else when(need <= may, need)
    return amount.astype(me.tables.dtype, copy=False) if isinstance(amount, np.ndarray) else amount


def _gap(goal: str, at: Situation) -> Lanes | None:
    """How far the margin must move to reach a goal; None if this roll has no such goal."""
    rules, action, margin = at.me.tables.rules, at.action, at.margin
    harms = action in ATTACKS or action == RETURN_FIRE
    if goal == "to_succeed":
        return resolution.succeeds_at(action, rules) - margin
    if goal == "for_style":
        return rules.style_margin - margin
    if goal == "to_sink":
        hand = resolution.keeps_hand(action, rules, at.me.hand)
        survived = resolution.margin_within(at.enemy.fact("can_absorb"), rules, hand)
        return survived - margin + 1 if harms else None
    if goal in ("to_deny_style", "to_hold_off"):
        ceiling = rules.style_margin - 1 if goal == "to_deny_style" else -rules.style_margin
        return None if action == RETURN_FIRE else margin - ceiling
    stops = goal in ("reduce", "to_stop")
    if not harms:
        return margin - (resolution.succeeds_at(action, rules) - 1) if stops else None
    bearable = 0 if stops else at.me.fact("can_absorb" if goal == "to_survive" else "stress_left")
    if action in ATTACKS:
        hand = resolution.keeps_hand(action, rules, at.enemy.hand)
        return margin - resolution.margin_within(bearable, rules, hand)
    if rules.merchant_cap == "before":
        return margin - bearable
    harmless = both(at.enemy.fact("merchant"), at.enemy.fact("shoot") <= bearable)
    return when(negate(harmless), margin - bearable)
