"""The exact odds of a single broadside, for the ships as they start."""

from collections.abc import Iterator, Sequence

import numpy as np

from sim.core.arrays import Lanes, Mask
from sim.core.dice import FUDGE_WAYS
from sim.core.driver import SIDES
from sim.fate import resolution
from sim.fate.setup import Setup, ships_of
from sim.fate.situation import Moment, Situation
from sim.fate.vessel import Alone, Vessel
from sim.spec.matchup import Matchup
from sim.spec.reporting import OddsRow, OneAttack

_AT_ONCE = 64  # matchups


def broadside_odds(matchups: Sequence[Matchup]) -> Iterator[list[OddsRow]]:
    """For duels that differ only in their ships: a row for each firer and number of invokes.

    Nothing is spent in defence.
    """
    for start in range(0, len(matchups), _AT_ONCE):
        some = matchups[start : start + _AT_ONCE]
        setup = Setup(some)
        yield from (
            a + b for a, b in zip(_rows(setup, some, 0), _rows(setup, some, 1), strict=True)
        )


def _rows(setup: Setup, matchups: Sequence[Matchup], side: int) -> Iterator[list[OddsRow]]:
    rules, width = setup.rules, setup.width
    me, enemy = (
        Vessel.at_start(setup, setup.rosters[each].sheet(setup.leading[each]), Alone(closed=True))
        for each in (side, 1 - side)
    )
    at = Situation(me, enemy, True, Moment(1))
    spendable = [
        rules.max_invokes + min(ships_of(each, side)[0].fate_points, rules.fate_points_per_roll)
        for each in matchups
    ]
    # The axes are the firer's dice, the target's, the firer's again, the invokes, and the matchup.
    rolls = np.arange(-4, 5, dtype=width)
    own, theirs, back, invokes, lanes = np.ix_(
        rolls,
        rolls,
        rolls,
        np.arange(max(spendable) + 1, dtype=width),
        np.zeros(len(matchups), width),
    )
    (shoot, lead), cap = resolution.contest("broadside", at), (enemy.merchant, enemy.sheet["shoot"])
    margin = lanes + lead + own + invokes * rules.invoke_bonus - theirs
    dealt = resolution.hit_of(margin, rules, me.upper_hand, resolution.arms(me, enemy))
    coming = resolution.returning(lanes + shoot + own + 0 * invokes, invokes, rules, *cap)
    suffered = resolution.return_hit(
        coming - resolution.brace(at) - back, rules, resolution.arms(enemy, me), *cap
    )
    sinks, sunk = dealt > enemy.hull_fact("can_absorb"), suffered > me.hull_fact("can_absorb")
    means = {
        "dealt": _mean(dealt),
        "suffered": _mean(suffered),
        "hurts_target": _mean(dealt > 0),
        "hurts_firer": _mean(suffered > 0),
        "backfires": _mean(suffered > dealt),
        "sinks_target": _mean(sinks),
        "sinks_firer": _mean(sunk),
        "sinks_both": _mean(sinks & sunk),
    }
    for lane, (matchup, most) in enumerate(zip(matchups, spendable, strict=True)):
        firer, target = matchup.sides[side].fleet, matchup.sides[1 - side].fleet
        yield [
            {
                "side": SIDES[side],
                "firer": firer,
                "target": target,
                "invokes": spent,
                **{key: each[spent][lane] for key, each in means.items()},
            }
            for spent in range(most + 1)
        ]


def _mean(values: Lanes | Mask) -> list[list[float]]:
    """Over the three rolls. The totals are whole numbers, so only the last division rounds."""
    summed, ways = np.asarray(values, float), np.array(FUDGE_WAYS, float)
    for _ in range(3):
        summed = np.tensordot(ways, summed, 1) if len(summed) > 1 else 81 * summed[0]
    found: list[list[float]] = (summed / 81**3).tolist()
    return found


ONE_BROADSIDE = OneAttack(
    "single_broadside",
    "One broadside at the start, exactly, with nothing spent in defence",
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
