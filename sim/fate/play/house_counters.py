"""What is counted of each house rule."""

from collections.abc import Iterator, Sequence

from sim.core.arrays import Mask, both, but
from sim.core.counters import Counts
from sim.core.policy import Chosen
from sim.fate.play.counters import adder, count_part
from sim.fate.play.effects import Firing
from sim.fate.play.situation import Situation
from sim.scenario.house_rules.definition import measured


def count_choice(counts: Counts, at: Situation, asked: Mask, chosen: Chosen) -> None:
    for move in at.me.setup.sequence.house.actions:
        counts.add(measured(move, "legal"), both(asked, at.allows(move.key)))
    counts.add("fallbacks", chosen.last_resort)


def count_firing(firing: Firing, counts: Sequence[Counts], clock: Iterator[int]) -> None:
    """The side whose rule it is comes first."""
    move, own = firing.step.move, counts[0]
    worked = firing.applied
    if firing.step.is_trigger:
        own.add(measured(move, "used"), firing.lanes)
    elif move.roll is not None:
        worked = both(firing.lanes, firing.margin >= move.succeeds_at)
    own.add(measured(move, "worked"), worked)
    if (leaves := firing.leaves) is not False:
        own.add(measured(move, "ended"), both(leaves, firing.pair.over))
    adds = adder(counts[0], firing.at.me), adder(counts[1], firing.at.enemy)
    for change in firing.changes:
        who, part = change.who, change.part
        count_part(adds[who], part)
        count_part(adds[1 - who], change.other)
        adds[who]("drained", change.drained)
        adds[who]("put_out", but(change.departure != 0, part.sunk))
        if part.gains is not False:
            counts[who].first("first_gain", part.gains, next(clock))
        if part.ship.station.places:
            adds[who]("taken", part.hit)
            adds[0]("dealt", part.hit if who else 0)
