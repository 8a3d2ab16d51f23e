"""The yardsticks for the duel: sloop:raker v frigate:brawler, one battle at a time.

One loop serves both. As plain Python it rolls with `random`; compiled by numba it rolls with a
small generator. Both have the strategies and the switches written in, look damage up in a
table, and count nothing but outcomes, so each does less work than the engine it is held against.
"""

import random
from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from sim.core.dice import FUDGE_WAYS
from sim.fate.rules.hull import Hulls
from sim.fate.rules.ships import SHIPS
from sim.fate.rules.switches import Rules

SHIP_PAIR = (SHIPS["sloop"], SHIPS["frigate"])
FUDGE = np.repeat(np.arange(-4, 5), FUDGE_WAYS)
RAKE, BROADSIDE, CLOSE, ADVANTAGE = range(4)


def damage_tables() -> tuple[Any, Any, tuple[int, int]]:
    """The next hull and the consequences taken, by hull and hit; and the two starting hulls."""
    hulls = Hulls(SHIP_PAIR, Rules())
    hull, hit = np.meshgrid(np.arange(len(hulls.marks)), np.arange(32), indexing="ij")
    after, consequences = hulls.absorb(hull, hit)
    return (
        np.asarray(after),
        np.asarray(consequences),
        (hulls.span(SHIP_PAIR[0]).start, hulls.span(SHIP_PAIR[1]).start),
    )


def duel_loop(roll: Callable[[Any], int]) -> Callable[..., list[int]]:
    def play(battles: int, after: Any, consequences: Any, fresh: Any, state: Any) -> list[int]:
        pilot, shoot, physique, guard = (3, 2), (2, 4), (1, 2), (3, 2)
        outcomes = [0, 0, 0, 0]
        for _ in range(battles):
            my_hull, their_hull = fresh
            my_bank = their_bank = 0
            holder, close, outcome = -1, False, 3
            for turn in range(60):
                me = turn & 1
                foe = 1 - me
                if close:
                    action = RAKE if holder == me else BROADSIDE if me else ADVANTAGE
                else:
                    action = CLOSE if me or holder == me else ADVANTAGE
                mine = theirs = 0
                style = held_off = False
                if action <= BROADSIDE:
                    attack = shoot[me] + roll(state)
                    if action == RAKE:
                        attack, my_bank = attack + 2 * my_bank, 0
                    margin = attack - guard[foe] - roll(state)
                    while margin > 0 and their_bank:
                        margin, their_bank = margin - 2, their_bank - 1
                    if action == BROADSIDE:
                        back = attack - physique[me] - roll(state)
                        while back > 0 and my_bank:
                            back, my_bank = back - 2, my_bank - 1
                        if back > 0:
                            theirs, my_hull = consequences[my_hull][back], after[my_hull][back]
                    if margin > 0:
                        mine = consequences[their_hull][margin]
                        their_hull = after[their_hull][margin]
                    if not my_hull or not their_hull:
                        outcome = me if my_hull else foe if their_hull else 2
                        break
                    mine += margin == 0
                    holder = me if margin >= 3 else holder
                    held_off = margin <= -3
                elif action == ADVANTAGE:
                    margin = 1 + roll(state) - roll(state)  # the sloop's best is pilot v pilot
                    mine, style, held_off = int(margin >= 0), margin >= 3, margin <= -3
                else:
                    margin = pilot[me] + roll(state) - pilot[foe] - roll(state)
                    if margin > 0:
                        close, style = True, margin >= 3
                    elif margin == 0:
                        close = foe == 1 or holder == foe
                        mine, theirs = int(not close), int(close)
                    else:  # the brawler pays the cost, or as the defender wants close range
                        close, held_off = True, me == 1 or margin <= -3
                        theirs = int(not held_off)
                if style:
                    mine, holder = mine + (holder == me), me
                if held_off:
                    theirs, holder = theirs + (holder == foe), foe
                my_bank, their_bank = min(their_bank + theirs, 3), min(my_bank + mine, 3)
                my_hull, their_hull = their_hull, my_hull
            outcomes[outcome] += 1
        return outcomes

    return play


def plain() -> Callable[[int], list[int]]:
    after, consequences, fresh = damage_tables()
    faces = (-1, 0, 1)

    def roll(rng: random.Random) -> int:
        return rng.choice(faces) + rng.choice(faces) + rng.choice(faces) + rng.choice(faces)

    play, tables = duel_loop(roll), (after.tolist(), consequences.tolist())
    return lambda battles: play(battles, *tables, fresh, random.Random(0))


def _splitmix_roll(state: Any) -> int:
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    word = state[0]
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(FUDGE[((word >> np.uint64(32)) * np.uint64(81)) >> np.uint64(32)])


def compiled() -> Callable[[int], list[int]]:
    after, consequences, fresh = damage_tables()
    play = numba.njit(duel_loop(numba.njit(inline="always")(_splitmix_roll)))

    def run(battles: int) -> list[int]:
        return list(play(battles, after, consequences, fresh, np.zeros(1, np.uint64)))

    run(1)
    return run
