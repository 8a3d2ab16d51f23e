"""Who has helped so far: the one part of a state that lasts only for a turn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim.core.arrays import Integers
from sim.fate.play import contests
from sim.fate.play.setup import Setup
from sim.fate.play.situation import Moment, Situation
from sim.fate.play.vessel import Alone, Vessel
from sim.fate.rules.actions import HELP
from sim.fate.rules.crew import bit_of, helping
from sim.fate.rules.ships import PERSONAL_SKILLS


class Phase(NamedTuple):
    """One character's support, or the ship's action."""

    member: int  # 0 for the ship
    helped: Sequence[int]  # a set of helpers for each kind that it tells apart
    kinds: Integers  # for any set, the place among those of the one that stands for it


def phases_of(setup: Setup, side: int) -> list[Phase]:
    """Of a side's turn, in order. Sets of helpers are alike if they add the same to every roll."""
    roster, strategy = setup.rosters[side], setup.matchup.sides[side].strategy
    may_help = not strategy.scripted or any(HELP in rule.do for rule in strategy.rules)
    rolls = _able(setup, side) if roster.supporters else []
    everyone = [-1] * (bool(strategy.learned) or "helpers" in strategy.reads)
    found = []
    for before, member in enumerate((*range(1, roster.supporters + 1), 0)):
        sets, masks = range(bit_of(before + 1)), rolls + everyone * bool(member)
        keys = [tuple((each * may_help & mask).bit_count() for mask in masks) for each in sets]
        kinds = list(dict.fromkeys(keys))
        places = np.array([kinds.index(key) for key in keys], np.intp)
        found.append(Phase(member, [keys.index(key) for key in kinds], places))
    return found


def _able(setup: Setup, side: int) -> list[int]:
    """For each skill that the ship may roll, the supporters whose help counts."""
    me, enemy = (
        Vessel.at_start(setup, setup.rosters[each].sheet(0), Alone()) for each in (side, 1 - side)
    )
    if setup.matchup.modifiers:  # which may change the skill that it picks
        return [int(me.sheet[helping(skill)]) for skill in PERSONAL_SKILLS]
    return [
        int(contests.unhelped(name, Situation(me, enemy, close, Moment(1, side))).helping)
        for name, action in setup.sequence.actions.items()
        if action.roll
        for close in (False, True)
    ]
