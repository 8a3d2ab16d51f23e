"""The exact odds of a single broadside, for the ships as they start."""

from typing import Any

import numpy as np

from sim.core.dice import FUDGE_WAYS
from sim.core.lanes import only
from sim.fate import resolution
from sim.fate.duel import Sea
from sim.fate.setup import Tables
from sim.fate.vessel import Situation
from sim.spec.matchup import Matchup


def broadside_odds(matchup: Matchup) -> list[dict[str, Any]]:
    """A row for each firer and number of invokes on the attack. Nothing is spent in defence."""
    tables = Tables(matchup, wide=True)
    rules, ships = tables.rules, Sea.at_start(tables, 1).ships
    own, theirs, back = np.ix_(*[np.arange(-4, 5)] * 3)
    ways = np.array(FUDGE_WAYS)
    weight = ways[own + 4] * ways[theirs + 4] * ways[back + 4]
    rows = []
    for side in (0, 1):
        at = Situation(ships[side], ships[1 - side], True, 1)
        skill, against = map(only, resolution.contest("broadside", at))
        cap = at.enemy.fact("merchant"), at.enemy.fact("shoot")
        for invokes in range(only(at.me.purse - at.me.bank) + rules.max_invokes + 1):
            margin = skill + own + invokes * rules.invoke_bonus - against - theirs
            dealt = resolution.hit_of(margin, rules, only(at.me.hand))
            coming = resolution.returning(skill + own, invokes, rules, *cap)
            suffered = resolution.return_hit(
                coming - only(resolution.brace(at)) - back, rules, *cap
            )
            sinks, sunk = dealt > at.enemy.fact("can_absorb"), suffered > at.me.fact("can_absorb")
            results = {
                "dealt": dealt,
                "suffered": suffered,
                "hurts_target": dealt > 0,
                "hurts_firer": suffered > 0,
                "backfires": suffered > dealt,
                "sinks_target": sinks,
                "sinks_firer": sunk,
                "sinks_both": sinks & sunk,
            }
            rows.append(
                {
                    "side": "ab"[side],
                    "firer": matchup.sides[side].fleet,
                    "target": matchup.sides[1 - side].fleet,
                    "invokes": invokes,
                    **{key: int((weight * each).sum()) / 81**3 for key, each in results.items()},
                }
            )
    return rows
