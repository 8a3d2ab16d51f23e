"""What a party should hold back for later legs, going by what strong play does."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import cast

from analysis.questions.voyage.result import LegOdds, LegResult, Odds, Planning
from analysis.questions.voyage.words import from_the_purse, gauge_named, leg_named
from analysis.results import Estimate
from analysis.stats.estimates import Z, reach
from sim.run.tally import Tally
from sim.scenario.voyage.parts import HULL, SESSION, is_at_least
from sim.scenario.wording.words import per_cent, spaced, spelt
from sim.system import System

LEAST_GAIN = 0.005  # in the score: less is no reason to play otherwise
_NOTABLE = 0.3  # of a gauge's standard deviation, for a change in it to be worth a line


def usually_kept(tally: Tally) -> int | None:
    """The median purse with which the party goes on from a leg."""
    sums = list(accumulate(tally.get("kept", ())))
    return bisect_left(sums, sums[-1] / 2) if sums and sums[-1] else None


def helps(planning: Planning | None) -> bool:
    gain = planning and planning["gain"]
    return bool(gain and gain["low"] > 0 and gain["value"] >= LEAST_GAIN)


def to_keep(system: System, leg: LegResult, later: LegResult) -> int:
    """Nothing, where the rest that follows gives it back."""
    assert system.voyaging
    is_given_back = bool(later["rest"]) and is_at_least(later["rest"] or "", SESSION)
    if is_given_back and later["whole"].get(system.voyaging.purse, 0) - later["gain"] >= (
        leg["kept"] or 0
    ):
        return 0
    return leg["kept"] or 0


def amount(system: System, count: int) -> str:
    return from_the_purse(system, count).replace(str(count), spelt(count), 1)


def advice_of(system: System, legs: Sequence[LegResult], heedless: Odds) -> Iterator[str]:
    """`heedless` is the same party, where it fights each leg as if it were the last."""
    assert system.voyaging
    purse = system.voyaging.purse
    for (leg, later), other in zip(pairwise(legs), heedless["legs"][1:], strict=True):
        for_what = leg_named(later) if later is legs[-1] else f"after {leg_named(leg)}"
        if kept := to_keep(system, leg, later):
            yield f"Keep {amount(system, kept)} for {for_what}."
        elif leg["whole"].get(purse) and leg["kept"] is not None:
            yield f"Spend {spaced(purse)} freely in {leg_named(leg)}."
        yield from _with_care(leg, later, other, heedless["battles"], purse)


def _with_care(
    leg: LegResult, later: LegResult, heedless: LegOdds, battles: int, purse: str
) -> Iterator[str]:
    """For the one gauge that planning changes most, as measured against its own spread."""
    found = []
    for key, own in later["going_in"].items():
        theirs, reached = heedless["going_in"][key], heedless["reached"]["value"] * battles
        if key != purse and own["value"] is not None and theirs.get("low") is not None:
            spread = reach(cast(Estimate, theirs)) / Z * math.sqrt(reached)
            was = theirs["value"] or 0.0
            found.append((abs(own["value"] - was) / (spread or math.inf), key, own["value"], was))
    size, key, now, was = max(found, default=(0.0, "", 0.0, 0.0))
    if size >= _NOTABLE:
        whole = max(later["whole"][HULL], 1)
        told = [per_cent(each / whole) if key == HULL else f"{each:.1f}" for each in (now, was)]
        yield (
            f"Mind the {gauge_named(key)} in {leg_named(leg)}: with care the party goes on "
            f"with {told[0]} on average, and not {told[1]}."
        )
