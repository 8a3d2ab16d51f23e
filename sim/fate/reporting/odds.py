"""The exact odds of a single broadside: the engine's own turn, on every face of the dice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from sim.core.arrays import Lanes, Mask, but, either, fingerprint, least, most, total
from sim.core.dice import FUDGE_WAYS, TurnDice
from sim.core.driver import SIDES
from sim.core.policy import Answer, Legal, Question, View
from sim.fate.play.effects import Duellists, Firing, ways_to_fall
from sim.fate.play.exchange import Exchange
from sim.fate.play.setup import Setup, ships_of
from sim.fate.play.situation import Moment, Situation
from sim.fate.play.vessel import Alone, Vessel
from sim.fate.rules.questions import INVOKE
from sim.fate.rules.sequence import Step
from sim.scenario.matchup import Matchup
from sim.scenario.reporting import OddsRow, OneAttack

_ACTION = "broadside"
_AT_ONCE = 64  # matchups
MOST_WAYS = 200  # in which the triggers that follow it can come out


@dataclass(frozen=True)
class _Given:
    """Stands for the dice and for both sides' choices. Each of these lies along its own axis."""

    own: Lanes
    theirs: Lanes
    back: Lanes
    invokes: Lanes

    def fudge_pair(self) -> tuple[Lanes, Lanes]:
        return self.own, self.theirs

    def fudge_third(self) -> Lanes:
        return self.back

    def choose(self, question: Question, view: View, legal: Legal[Answer]) -> Answer:
        return legal.answer(self.invokes if question is INVOKE else 0)


@dataclass(frozen=True)
class _Way:
    """One way for the triggers' dice to fall. Its pairs are the firer's and the target's."""

    chance: float
    at: Situation
    hits: tuple[Lanes, ...]
    out: tuple[Mask, ...]

    def after(self, step: Step, margin: Lanes) -> Iterator["_Way"]:
        falls = ways_to_fall(step)
        for dice, ways in falls.items():
            pair, hits = Duellists(self.at), list(self.hits)
            firing = Firing(step, pair, but(True, either(*self.out)), margin, (dice, 0))
            for change in firing.changes:
                hits[change.who] = np.add(hits[change.who], change.part.hit, dtype=np.int32)
            out = (either(was, left != 0) for was, left in zip(self.out, pair.left, strict=True))
            yield _Way(self.chance * ways / sum(falls.values()), pair.at, tuple(hits), tuple(out))

    @property
    def key(self) -> bytes:
        ships = (self.at.me, self.at.enemy)
        parts = (p for s in ships for p in (s.hull, s.bank, s.upper_hand, *s.tracks.values()))
        return fingerprint(*parts, *self.hits, *self.out)

    @property
    def figures(self) -> dict[str, Lanes | Mask]:
        (suffered, dealt), (sunk, sinks) = self.hits, self.out
        return {
            "dealt": dealt,
            "suffered": suffered,
            "hurts_target": either(dealt > 0, sinks),
            "hurts_firer": either(suffered > 0, sunk),
            "backfires": suffered > dealt,
            "sinks_target": sinks,
            "sinks_firer": sunk,
            "sinks_both": np.logical_and(sinks, sunk),
        }


def broadside_odds(matchups: Sequence[Matchup]) -> Iterator[list[OddsRow]]:
    """For duels that differ only in their ships: a row for each firer and number of invokes.

    Nothing is spent in defence. A broadside that a house rule forbids has no row.
    """
    at_once = 1 if matchups[0].house.triggers else _AT_ONCE
    for start in range(0, len(matchups), at_once):
        some = matchups[start : start + at_once]
        setup = Setup(some)
        yield from (
            a + b for a, b in zip(_rows(setup, some, 0), _rows(setup, some, 1), strict=True)
        )


def _ways(at: Situation, given: _Given) -> list[_Way]:
    """None at all, where there are too many."""
    exchange = Exchange(at, (given, given), {_ACTION: True}, False, may_yield=False)
    parts = actor, defender = exchange.actor, exchange.defender
    actor.take_upper_hand_from(defender)
    defender.take_upper_hand_from(actor)
    exchange.finish()
    after = Situation(actor.ship, defender.ship, True, at.moment)
    ways = [_Way(1.0, after, tuple(p.hit for p in parts), tuple(p.sunk for p in parts))]
    for step in (each for each in exchange.sequence.following if _ACTION in each.on):
        alike: dict[bytes, _Way] = {}
        for way in (each for before in ways for each in before.after(step, exchange.margin)):
            met = alike.get(key := way.key)
            alike[key] = replace(way, chance=way.chance + met.chance) if met else way
            if len(alike) > MOST_WAYS:
                return []
        ways = list(alike.values())
    return ways


def _rows(setup: Setup, matchups: Sequence[Matchup], side: int) -> Iterator[list[OddsRow]]:
    rules, width = setup.rules, setup.width
    me, enemy = (
        Vessel.at_start(setup, setup.rosters[each].sheet(setup.leading[each]), Alone(closed=True))
        for each in (side, 1 - side)
    )
    spendable = [
        rules.max_invokes + min(ships_of(each, side)[0].fate_points, rules.fate_points_per_roll)
        for each in matchups
    ]
    # The axes are the firer's dice, the target's, the firer's again, the invokes, and the matchup.
    faces, amounts = np.arange(-4, 5, dtype=width), np.arange(max(spendable) + 1, dtype=width)
    own, theirs, back, invokes, limits = np.ix_(
        faces, faces, faces, amounts, np.array(spendable, width)
    )
    given = _Given(own, theirs, back, least(invokes, limits))
    me = replace(me, bank=most(me.bank, least(given.invokes, rules.max_invokes)))
    at = Situation(me, enemy, True, Moment(1, side, dice=cast(TurnDice, given)))
    shape = (len(amounts), len(matchups))
    legal, means = np.broadcast_to(at.allows(_ACTION), (1, 1, 1, *shape))[0, 0, 0], dict[str, Any]()
    for way in _ways(at, given):
        for key, each in way.figures.items():
            means[key] = total(means.get(key, 0), way.chance * _mean(each, shape))
    for lane, (matchup, limit) in enumerate(zip(matchups, spendable, strict=True)):
        yield [
            {
                "side": SIDES[side],
                "firer": matchup.sides[side].fleet,
                "target": matchup.sides[1 - side].fleet,
                "invokes": spent,
                **{key: float(each[spent, lane]) for key, each in means.items()},
            }
            for spent in range(limit + 1)
            if means and legal[spent, lane]
        ]


def _mean(values: Lanes | Mask, shape: tuple[int, int]) -> Any:
    """Over the three rolls. The totals are whole numbers, so only the last division rounds."""
    summed, ways = np.array(values, float, ndmin=5), np.array(FUDGE_WAYS, float)
    for _ in range(3):
        summed = np.tensordot(ways, summed, 1) if len(summed) > 1 else 81 * summed[0]
    return np.broadcast_to(summed / 81**3, shape)


ONE_BROADSIDE = OneAttack(
    "single_broadside",
    "One broadside at the start, exactly, with nothing spent in defence",
    with_triggers="The triggers that follow it count, and so does a ship that they put out",
    labels=("firer", "target", "invokes"),
    amounts=("dealt", "suffered"),
    chances={
        "hurts target": "hurts_target",
        "hurts firer": "hurts_firer",
        "hurts firer more": "backfires",
        "sinks target": "sinks_target",
        "sinks firer": "sinks_firer",
    },
    rows=broadside_odds,
)
