"""The steps that house rules add to a turn, played on two ships in many battles or states at once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from sim.core.arrays import (
    Lanes,
    Mask,
    anywhere,
    both,
    but,
    either,
    is_zero,
    least,
    most,
    some,
    total,
    when,
)
from sim.core.dice import FUDGE_WAYS
from sim.fate.play import contests
from sim.fate.play.counters import departure
from sim.fate.play.exchange import Part
from sim.fate.play.situation import Rolling, Situation
from sim.fate.play.vessel import Vessel
from sim.fate.rules.sequence import CLEAR_BOXES, EFFECTS, HIT, INVOKES, OUT, UPPER_HAND, Step
from sim.scenario.house_rules.effects import Effects


@dataclass(slots=True)
class Change:
    """What one ship's effects did to it, and to the other."""

    who: int  # 0 for the ship whose rule it is
    part: Part
    other: Part
    departure: Lanes
    drained: Lanes  # invokes


class Pair(Protocol):
    """A ship and its enemy."""

    def facing(self) -> Situation:
        """As they stand."""

    @property
    def over(self) -> Mask:
        """Where a side has no ship left."""

    def settle(self, change: Change) -> None:
        """Keep the two ships as they now are, and move an upper hand that was gained."""


@dataclass
class Duellists:
    """Two ships outside any battle, as the solver and the exact odds have them."""

    at: Situation
    left: list[Lanes] = field(default_factory=lambda: [0, 0])  # how each has, if it has

    def facing(self) -> Situation:
        return self.at

    @property
    def over(self) -> Mask:
        return either(*(each != 0 for each in self.left))

    def settle(self, change: Change) -> None:
        change.part.take_upper_hand_from(change.other)
        me, enemy = (change.other, change.part) if change.who else (change.part, change.other)
        self.at = Situation(me.ship, enemy.ship, self.at.close, self.at.moment)
        self.left[change.who] = total(self.left[change.who], change.departure)


def ways_to_fall(step: Step) -> dict[int, int]:
    """What its dice can add to its margin, and in how many ways."""
    ways = np.array(FUDGE_WAYS if step.roll else [1], np.int64)
    if step.roll and step.roll.opposed:
        ways = np.convolve(ways, ways)
    return dict(enumerate(ways.tolist(), -(len(ways) // 2)))


def _thrown(step: Step, at: Situation) -> tuple[Lanes, Lanes]:
    """A trigger's own dice, and the enemy's."""
    assert step.roll and at.moment.dice
    if step.roll.opposed:
        return at.moment.dice.fudge_pair(step.purpose)
    return at.moment.dice.fudge(step.purpose), 0


class Firing:
    """Construct it to play one step. What it keeps is for the counters and the replay."""

    def __init__(
        self,
        step: Step,
        pair: Pair,
        lanes: Mask,
        margin: Lanes,
        dice: tuple[Lanes, Lanes] | None = None,
    ) -> None:
        """`margin` is the action's. `dice` take the place of the battles' own."""
        self.step, self.pair, self.at = step, pair, _with_margin(pair.facing(), margin)
        self.lanes = anywhere(both(lanes, self.at.holds(step.move))) if step.is_trigger else lanes
        self.margin = margin
        self.dice: tuple[Lanes, Lanes] = (0, 0)
        self.applied: Mask = False
        self.changes: list[Change] = []
        if self.lanes is False:
            return
        if step.roll:
            self.dice = own, theirs = dice or _thrown(step, self.at)
            self.margin = contests.lead(step.roll, self.at) + self.at.me.setup.narrow(own - theirs)
            self.at = _with_margin(pair.facing(), self.margin)
        for who, amounts in enumerate(self._amounts()):
            if amounts:
                self.changes.append(_change(who, pair.facing(), amounts, step))
                pair.settle(self.changes[-1])

    def _amounts(self) -> tuple[dict[str, Lanes], dict[str, Lanes]]:
        """Each ship's, from the first entry that holds."""
        found: tuple[dict[str, Lanes], dict[str, Lanes]] = ({}, {})
        for entry in self.step.move.then:
            holds = entry.when.holds(self.at) if entry.when else True
            if some(lanes := but(both(self.lanes, holds), self.applied)):
                self.applied = either(self.applied, lanes)
                for own, effects in zip(found, (entry.me, entry.enemy), strict=True):
                    for key, amount in _worked_out(effects, self.at).items():
                        own[key] = total(own.get(key, 0), when(lanes, amount))
        return found

    @property
    def leaves(self) -> Mask:
        return either(*(each.departure != 0 for each in self.changes))


def _with_margin(at: Situation, margin: Lanes) -> Situation:
    return Situation(at.me, at.enemy, at.close, at.moment, Rolling({}, margin))


def _worked_out(effects: Effects, at: Situation) -> dict[str, Lanes]:
    """No track moves by more than its length, so none can overflow."""
    found, tops = {}, at.me.setup.track_tops
    for key, amount in effects.worked_out(at).items():
        if key in EFFECTS:
            found[key] = amount
        elif key in tops:
            found[key] = least(most(amount, -tops[key]), tops[key])
    return found


def _change(who: int, at: Situation, amounts: Mapping[str, Lanes], step: Step) -> Change:
    ship, enemy = (at.enemy, at.me) if who else (at.me, at.enemy)
    part, other = Part(ship, _tracked(ship, amounts)), Part(enemy, enemy)
    drained: Lanes = 0
    if not is_zero(invokes := amounts.get(INVOKES, 0)):
        if some(invokes < 0):
            drained = least(most(-invokes, 0), ship.bank)
            part.ship = part.ship.spend(drained)[0]
        part.earned = most(invokes, 0)
        part.ship, part.uncapped = part.ship.earn(part.earned)
    part.hit = amounts.get(HIT, 0)
    part.ship, part.consequences, part.sunk = part.ship.absorb(part.hit)
    # The ship whose effects came first may have been sunk by them.
    other.earned = when(enemy.afloat, part.consequences) if not is_zero(part.consequences) else 0
    other.ship, other.uncapped = other.ship.earn(other.earned)
    if not is_zero(boxes := amounts.get(CLEAR_BOXES, 0)):
        part.ship = part.ship.mended(boxes)
    put_out = anywhere(but(amounts.get(OUT, 0) > 0, part.sunk))
    hand, leaves = amounts.get(UPPER_HAND, 0), either(put_out, part.sunk)
    part.gains = anywhere(hand > 0) is not False and anywhere(
        but(hand > 0, either(leaves, ship.upper_hand))
    )
    if (loses := either(anywhere(hand < 0), leaves)) is not False:
        part.ship = part.ship.holding(but(part.ship.upper_hand, loses))
    code = ship.setup.departures.get(step.move.key, 0)
    return Change(
        who, part, other, total(departure(part.sunk, False, False), when(put_out, code)), drained
    )


def _tracked(ship: Vessel, amounts: Mapping[str, Lanes]) -> Vessel:
    moved = {
        key: np.asarray(
            least(most(total(ship.tracks[key], amount), 0), ship.sheet[f"most {key}"]),
            ship.setup.track_width,
        )[()]
        for key, amount in amounts.items()
        if key in ship.tracks
    }
    return replace(ship, tracks={**ship.tracks, **moved}) if moved else ship


def follow(
    steps: Sequence[Step],
    pair: Pair,
    causes: Mapping[str, Mask],
    margin: Lanes,
    watch: Callable[[Firing], None],
) -> Mask:
    """Play the steps that these causes set off, in order. Returns where either ship has left."""
    gone: Mask = False
    for step in steps:
        lanes = either(*(causes.get(each, False) for each in step.on))
        if some(lanes := but(lanes, gone)):
            firing = Firing(step, pair, lanes, margin)
            if firing.lanes is not False:
                watch(firing)
                gone = either(gone, firing.leaves)
    return gone
