"""What is legal wherever a Fate strategy is asked, and where a script may have to fall back."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

from sim.fate.play.script import last_resorts
from sim.fate.play.setup import rules_of
from sim.fate.rules.actions import BREAK_AWAY, ESCAPE
from sim.fate.rules.questions import (
    ACTION,
    COST,
    OPPOSE,
    PASS,
    QUESTIONS,
    RANGE,
    REROLL,
    REWARD,
    SPLIT,
    STEAL,
    STRIP,
    SUPPORT,
    TARGET,
)
from sim.fate.rules.sequence import sequence_of
from sim.fate.rules.switches import Rules
from sim.scenario.house_rules.definition import Forbid, Move
from sim.scenario.matchup import Matchup
from sim.scenario.strategy.reachable import Circumstances, truths, undecided
from sim.scenario.strategy.script import ANY_AMOUNT, NOTHING
from sim.scenario.wording.words import spaced

_FOR_FLEETS = (TARGET, STEAL, STRIP, PASS, SPLIT)
_MOST_WAYS = 12


@dataclass(frozen=True)
class _Position:
    rules: Rules
    close: bool
    engaged: bool
    upper_hand: bool
    may_flee: bool
    truths: Callable[[Move | Forbid], set[bool]]  # all that a house rule's condition may be
    hopeful: bool  # what is in doubt goes the way that makes more legal

    def holds(self, rule: Move | Forbid) -> bool:
        return (max if self.hopeful == isinstance(rule, Move) else min)(self.truths(rule))


def _truths(
    matchup: Matchup, sides: Sequence[int], moment: Circumstances, rule: Move | Forbid
) -> set[bool]:
    has = {matchup.covers(rule.ship, *at) for at in matchup.places if at[0] in sides}
    return {one and other for one in has for other in truths(rule.when, moment)}


def _track_values(matchup: Matchup) -> list[dict[str, int]]:
    """Each way for a ship's tracks to stand, of the few that decide what is legal."""
    house, found = matchup.house, [dict[str, int]()]
    whens = [*(each.when for each in house.forbids), *(each.when for each in house.actions)]
    for track in house.tracks:
        read = any(each and track.name in each.reads for each in whens)
        if read and len(found) * (track.max + 1) <= _MOST_WAYS:
            found = [each | {track.name: n} for each in found for n in range(track.max + 1)]
    return found


def flights(matchup: Matchup, side: int) -> set[bool]:
    """All that `may_flee` can be for a side."""
    if (condition := matchup.may_flee[side]) is None:
        return {rules_of(matchup).allow_flee}
    return {condition.text == "true"} if condition.text in ("true", "false") else {False, True}


def circumstances(matchup: Matchup, key: str, sides: Sequence[int] = (0, 1)) -> list[Circumstances]:
    rules, question, found = rules_of(matchup), QUESTIONS[key], []
    if (
        (question in _FOR_FLEETS and matchup.is_duel)
        or (question is SUPPORT and not any(map(matchup.has_supporters, sides)))
        or (question is REROLL and not rules.rerolls)
        or (question is COST and not rules.succeed_at_cost)
        or (question is OPPOSE and not rules.allow_escape)
        or (question in (COST, RANGE, REWARD) and rules.stays_close)
    ):
        return []
    may_flee = sorted({each for side in sides for each in flights(matchup, side)})
    sequence, either_way = sequence_of(matchup.house), (False, True)
    tracks = _track_values(matchup) if question is ACTION else [{}]
    for close, engaged, holds, flees, own in product(
        either_way, either_way, either_way, may_flee, tracks
    ):
        if engaged < close or (matchup.is_duel and engaged != close) or rules.stays_close > close:
            continue
        known = {"range": close, "engaged": engaged, "upper_hand": holds, **own}
        known |= {"has_closed": True} if engaged or rules.start_range == "close" else {}
        # `holder` is passed over if there is none, and an amount if it comes to 0.
        sure, closed = {*question.options} - {"holder"}, set[str]()
        if question.answer == "amount":
            sure = {NOTHING, ANY_AMOUNT}
        elif question is ACTION:
            truth = cache(partial(_truths, matchup, sides, Circumstances(known=known)))
            sure, may = (
                {name for name in sequence.actions if sequence.allows(name, at)}
                for hopeful in (False, True)
                for at in [_Position(rules, close, engaged, holds, flees, truth, hopeful)]
            )
            for legal in () if matchup.is_duel else (sure, may):
                legal |= {BREAK_AWAY} if ESCAPE in legal else set()
            closed = {
                *sequence.choices,
                *(o for s in matchup.sides for o in s.strategy.actions),
            } - may
        elif question is SUPPORT:
            sure = {*sure} - ({"advantage"} if matchup.house.forbids else set())
            closed = {*matchup.questions[key].options} - {*sequence.supports}
        found.append(Circumstances(sure - closed, closed, known))
    return found


def _gaps(matchup: Matchup, side: int) -> list[Circumstances]:
    """Where a side's script may have no legal action, and falls back."""
    strategy = matchup.sides[side].strategy
    if not (strategy.scripted and last_resorts(matchup)):
        return []
    return undecided(dict(strategy.lists)[ACTION.key], circumstances(matchup, ACTION.key, [side]))


def resorted_to(matchup: Matchup, side: int) -> list[str]:
    gaps, found = _gaps(matchup, side), []
    for action in last_resorts(matchup):
        found += [action] if any(action not in each.closed for each in gaps) else []
        gaps = [each for each in gaps if action not in each.sure]
    return found


def fallbacks(matchup: Matchup) -> Iterator[str]:
    """A note for each script that these rules can leave with no legal action."""
    for number, side in enumerate(matchup.sides):
        for gap in _gaps(matchup, number)[:1]:
            close, holds = (gap.known[name] for name in ("range", "upper_hand"))
            tracks = (each.name for each in matchup.house.tracks if each.name in gap.known)
            yield (
                f"The script {spaced(side.strategy.name)} can be left with no legal action here, as at "
                f"{'close' if close else 'long'} range {'with' if holds else 'without'} the upper "
                f"hand{''.join(f' and with {spaced(each)} {gap.known[each]}' for each in tracks)}. "
                f"It then falls back on {spaced(', else '.join(resorted_to(matchup, number)))}."
            )
