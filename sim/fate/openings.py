"""What is legal wherever a Fate strategy is asked, for finding rules that can never decide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from sim.core.driver import SIDES
from sim.fate.actions import ACTIONS, BREAK_AWAY, ESCAPE, IF_BLOCKED
from sim.fate.questions import (
    ACTION,
    COST,
    OPPOSE,
    PASS,
    QUESTIONS,
    RANGE,
    REWARD,
    SPLIT,
    STEAL,
    STRIP,
    TARGET,
)
from sim.fate.script import falls_back
from sim.fate.setup import rules_of
from sim.fate.switches import Rules
from sim.spec.matchup import Matchup
from sim.spec.reachable import Opening, always_decides
from sim.spec.script import ANY_AMOUNT, NOTHING

_FOR_FLEETS = (TARGET, STEAL, STRIP, PASS, SPLIT)


@dataclass(frozen=True)
class _Position:
    rules: Rules
    close: bool
    engaged: bool
    upper_hand: bool
    may_flee: bool


def flights(matchup: Matchup, side: int) -> set[bool]:
    """All that `may_flee` can be for a side."""
    if (condition := matchup.may_flee[side]) is None:
        return {rules_of(matchup).allow_flee}
    return {condition.text == "true"} if condition.text in ("true", "false") else {False, True}


def openings(matchup: Matchup, key: str, sides: Sequence[int] = (0, 1)) -> list[Opening]:
    rules, question, found = rules_of(matchup), QUESTIONS[key], []
    if (
        (question in _FOR_FLEETS and matchup.is_duel)
        or (question is COST and not rules.succeed_at_cost)
        or (question is OPPOSE and not rules.allow_escape)
        or (question in (COST, RANGE, REWARD) and rules.stays_close)
    ):
        return []
    may_flee = sorted({each for side in sides for each in flights(matchup, side)})
    for close, engaged, holds, flees in product(*[(False, True)] * 3, may_flee):
        if engaged < close or (matchup.is_duel and engaged != close) or rules.stays_close > close:
            continue
        known = {"range": [close], "engaged": [engaged], "upper_hand": [holds]}
        known |= {"has_closed": [True]} if engaged or rules.start_range == "close" else {}
        # `holder` is passed over if there is none, and an amount if it comes to 0.
        sure, closed = {*question.options} - {"holder"}, set[str]()
        if question.answer == "amount":
            sure = {NOTHING, ANY_AMOUNT}
        elif question is ACTION:
            at = _Position(rules, close, engaged, holds, flees)
            closed = {name for name, action in ACTIONS.items() if not action.legal(at)}
            closed |= {BREAK_AWAY} if ESCAPE in closed or matchup.is_duel else set()
        found.append(Opening(sure - closed, closed, known))
    return found


def fallbacks(matchup: Matchup) -> Iterator[str]:
    """A note for each script that these rules can leave with no legal action."""
    for number, (key, side) in enumerate(zip(SIDES, matchup.sides, strict=True)):
        if not (side.strategy.scripted and falls_back(matchup)):
            continue
        rules = dict(side.strategy.lists)[ACTION.key]
        gaps = [
            o
            for o in openings(matchup, ACTION.key, [number])
            if not always_decides(rules, ACTION, o)
        ]
        if gaps:
            close, holds = (gaps[0].known[name][0] for name in ("range", "upper_hand"))
            yield (
                f"Side {key}'s {side.strategy.name} can be left with no legal action here, as at "
                f"{'close' if close else 'long'} range {'with' if holds else 'without'} the upper "
                f"hand. It then falls back on {IF_BLOCKED}."
            )
