"""The order of acting, which is drawn once for each battle."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np

from sim.core.arrays import Integers, Lanes, Mask, both, count, either, folded, negate
from sim.core.dice import Words

Order: TypeAlias = list[Mask]  # for each turn of a round: where it is side a's, and not side b's


class Entrant(NamedTuple):
    """A ship that wants a place in the order. The higher rank acts first, and then the higher draw."""

    rank: int
    draw: Words


def outranks(one: Lanes, other: Lanes, wins_ties: Mask) -> Mask:
    return either(one > other, both(one == other, wins_ties))


def order_of_two(a_first: Mask) -> Order:
    return [folded(a_first), folded(negate(a_first))]


def order_of_many(
    sides: Sequence[Sequence[Entrant]], a_leads: Mask | None = None
) -> tuple[list[Integers], Order]:
    """Each side's ships by [place, lane], and the order. With `a_leads`, a side acts all together."""
    ships = [(side, each) for side, entrants in enumerate(sides) for each in entrants]
    size = len(ships[0][1].draw)
    lanes = np.arange(size, dtype=np.intp)
    # Comparing every pair is quicker than sorting, as most pairs compare alike in all battles.
    places, foes_before = np.zeros((2, len(ships), size), np.int8)
    for (i, (side, one)), (j, (its_side, other)) in combinations(enumerate(ships), 2):
        ahead = outranks(one.rank, other.rank, one.rank == other.rank and one.draw >= other.draw)
        if side != its_side and a_leads is not None:
            ahead = a_leads
        before = places if side == its_side else foes_before
        before[j] += count(ahead)
        before[i] += count(negate(ahead))
    whos = [np.zeros((len(entrants), size), np.int8) for entrants in sides]
    is_a = np.zeros((len(ships), size), bool)
    for index, (side, _) in enumerate(ships):
        whos[side][places[index], lanes] = index - side * len(whos[0])
        if not side:
            is_a[places[index] + foes_before[index], lanes] = True
    return whos, [folded(each) for each in is_a]
