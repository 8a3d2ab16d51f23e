"""Damage, compiled into tables: what each hull becomes after each hit.

A hull is a number that stands for a set of marked boxes and filled consequences. 0 is taken out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any

import numpy as np

from sim.core.arrays import Integers, Lanes, Width, least, narrowest
from sim.fate.rules.ships import Ship
from sim.fate.rules.switches import Rules

TAKEN_OUT = 0
FACTS = {
    "can_absorb": "the largest hit that it would survive",
    "stress_left": "the largest hit that its boxes alone can take",
    "free_boxes": "stress boxes not marked",
    "free_consequences": "consequence slots not filled",
    "consequences_taken": "consequence slots filled",
    "crippled": "it has consequence slots, and all are filled",
    "wounds": "the percentage used of all that its boxes and consequences absorb",
}


@dataclass(frozen=True)
class Shape:
    """What the damage rules need to know of a ship and the switches."""

    boxes: int
    slots: tuple[int, ...]  # what each consequence absorbs
    condensed: bool
    boxes_first: bool
    start: int  # a bit for each marked box, and above them one for each filled consequence
    mends: bool  # a house rule can clear boxes
    may_carry: int | None = None  # it may also start with any of these marks, or with none

    @classmethod
    def of(cls, ship: Ship, rules: Rules, mends: bool = False) -> "Shape":
        condensed = rules.stress == "condensed"
        marked = range(1, len(ship.marked_boxes) + 1) if condensed else ship.marked_boxes
        bits = [*marked, *(ship.boxes + slot for slot in ship.filled_consequences)]
        return cls(
            ship.boxes,
            ship.slots_at(rules.consequence_step),
            condensed,
            rules.absorb == "boxes_first",
            sum(1 << (bit - 1) for bit in bits),
            mends,
            ship.may_carry,
        )

    @property
    def worth(self) -> list[int]:
        """What each box absorbs, and then each consequence."""
        boxes = [1 if self.condensed else box for box in range(1, self.boxes + 1)]
        return [*boxes, *self.slots]

    @property
    def unused(self) -> Integers:
        """For each set of marks, all that the other boxes and consequences can absorb."""
        marks = np.arange(1 << len(self.worth), dtype=np.intp)
        free = ((~marks >> bit & 1) * value for bit, value in enumerate(self.worth))
        return sum(free, np.zeros_like(marks))

    def absorbed_by(self, slots: Sequence[int]) -> int:
        return sum(self.slots[slot - 1] for slot in slots)

    def ways(self) -> list[tuple[int, tuple[int, ...]]]:
        """Each (box, consequence slots) that could absorb a hit, the ship's favourite first."""
        sets = [
            tuple(slot + 1 for slot in range(len(self.slots)) if bits >> slot & 1)
            for bits in range(1 << len(self.slots))
        ]

        def order(way: tuple[int, tuple[int, ...]]) -> tuple[Any, ...]:
            box, slots = way
            worths = sorted(self.slots[slot - 1] for slot in slots)
            first = (sum(worths), box) if self.boxes_first else (box, sum(worths))
            return (*first, len(slots), worths, slots)

        return sorted(((box, slots) for box in range(self.boxes + 1) for slots in sets), key=order)


@dataclass(frozen=True)
class Hull:
    """One ship's reachable hulls. Row 0 is how it starts."""

    marks: Integers
    after: Integers  # [hull, hit]: the next hull, or -1; the last column is always too much
    mended: Integers  # [hull]: the same, with its largest marked box cleared
    facts: dict[str, Integers]
    used: Integers  # of all that its boxes and consequences absorb


@lru_cache(maxsize=256)
def hull_of(shape: Shape) -> Hull:
    marks = np.arange(1 << len(shape.worth), dtype=np.intp)
    boxes = marks & ((1 << shape.boxes) - 1)
    marked = np.bitwise_count(boxes).astype(np.intp)
    worth = shape.worth
    after = np.full((len(marks), shape.boxes + sum(worth[shape.boxes :]) + 2), -1, np.int32)
    stress_left = np.zeros_like(marks)
    for box, slots in reversed(shape.ways()):
        # Condensed boxes are all alike, so `box` is how many, marked from the lowest free one up.
        taken = (
            ((1 << box) - 1) << marked if shape.condensed else np.full_like(marks, 1 << box >> 1)
        )
        fits = taken < 1 << shape.boxes
        taken = taken | sum(1 << (shape.boxes + slot - 1) for slot in slots)
        free = np.flatnonzero(fits & (marks & taken == 0))
        after[free, : box + shape.absorbed_by(slots) + 1] = (marks | taken)[free, None]
        if not slots:
            stress_left[free] = np.maximum(stress_left[free], box)

    largest = np.array([1 << each.bit_length() >> 1 for each in boxes.tolist()], np.intp)
    mended = marks - largest * shape.mends
    reached = np.zeros(len(marks) + 1, bool)  # the spare entry catches -1
    frontier = np.array([shape.start], np.intp)
    if shape.may_carry is not None:
        in_order = (boxes & boxes + 1 == 0) | (not shape.condensed)
        frontier = np.append(frontier, np.flatnonzero((marks & ~shape.may_carry == 0) & in_order))
    while len(frontier):
        known = reached.copy()
        reached[after[frontier]] = reached[mended[frontier]] = True
        frontier = np.flatnonzero((reached & ~known)[:-1])
    kept = np.flatnonzero(reached[:-1])
    kept = np.roll(kept, -kept.searchsorted(shape.start))
    number = np.full(len(marks) + 1, -1, np.intp)
    number[kept] = np.arange(len(kept), dtype=np.intp)
    filled = np.bitwise_count(kept >> shape.boxes).astype(np.intp)
    used = sum(worth) - shape.unused[kept]
    facts = {
        "can_absorb": (after[kept] >= 0).sum(axis=1, dtype=np.intp) - 1,
        "stress_left": stress_left[kept],
        "free_boxes": shape.boxes - marked[kept],
        "free_consequences": len(shape.slots) - filled,
        "consequences_taken": filled,
        "crippled": (filled == len(shape.slots)) & (filled > 0),
        "wounds": 100 * used // max(sum(worth), 1),
    }
    return Hull(kept, number[after[kept]], number[mended[kept]], facts, used)


class Hulls:
    """The hulls of all the ships in a matchup, numbered as one table."""

    def __init__(self, ships: Sequence[Ship], rules: Rules, mends: bool = False) -> None:
        self.shape = partial(Shape.of, rules=rules, mends=mends)
        hulls = {shape: hull_of(shape) for shape in map(self.shape, ships)}
        sizes = list(accumulate((len(hull.marks) for hull in hulls.values()), initial=1))
        self._starts = dict(zip(hulls, sizes, strict=False))
        self.width = max(hull.after.shape[1] for hull in hulls.values())
        self.dtype = narrowest(sizes[-1])
        self._cell: Width = np.promote_types(np.int16, narrowest(sizes[-1] * max(self.width, 8)))
        self.marks = np.concatenate([[0], *(hull.marks for hull in hulls.values())])
        self.used = np.concatenate([[0], *(hull.used for hull in hulls.values())]).astype(np.int16)
        self.facts: dict[str, Integers] = {
            name: np.concatenate(
                [[100 * (name == "wounds")], *(hull.facts[name] for hull in hulls.values())]
            ).astype(narrowest(self.width))
            for name in FACTS
        }
        after = np.zeros((sizes[-1], self.width), np.int64)
        for shape, hull in hulls.items():
            start, (rows, hits) = self._starts[shape], hull.after.shape
            after[start : start + rows, :hits] = np.where(
                hull.after < 0, TAKEN_OUT, hull.after + start
            )
        taken = self.facts["consequences_taken"]
        fresh = np.where(after == TAKEN_OUT, 0, taken[after] - taken[:, None])
        self._table = (after << 3 | fresh).astype(self._cell).ravel()  # one look-up gives both
        once = np.concatenate([[0], *(h.mended + self._starts[s] for s, h in hulls.items())])
        cleared = [np.arange(sizes[-1], dtype=np.intp)]
        for _ in range(max(shape.boxes for shape in hulls) * mends):
            cleared.append(once[cleared[-1]])
        self._cleared = np.array(cleared, self.dtype)

    def span(self, ship: Ship) -> range:
        """A ship's hulls, beginning with the one that it starts in."""
        shape = self.shape(ship)
        return range(self._starts[shape], self._starts[shape] + len(hull_of(shape).marks))

    def with_marks(self, ship: Ship, marks: Integers) -> Integers:
        """A ship's hulls that have these marks. Refuses marks that it could never come by."""
        span, hulls = self.span(ship), np.zeros(1 << len(self.shape(ship).worth), self.dtype)
        hulls[self.marks[span]] = span
        if not (found := hulls.take(marks.astype(np.intp))).all():
            raise ValueError(f"{ship.name} cannot start with those boxes and consequences")
        return found

    def absorbs(self, ship: Ship) -> int:
        """The most that it can take in a whole battle, and stay afloat."""
        return sum(self.shape(ship).worth)

    def absorb(self, hull: Lanes, hit: Lanes) -> tuple[Lanes, Lanes]:
        """The hull after a hit of 0 or more, and how many consequences that took."""
        cells = np.multiply(hull, self.width, dtype=self._cell, casting="unsafe") + least(
            hit, self.width - 1
        )
        entry = self._table.take(cells, mode="wrap")
        return (entry >> 3).astype(self.dtype, copy=False), entry.astype(np.int8) & 7

    def clear(self, hull: Lanes, boxes: Lanes) -> Lanes:
        """The hull with up to so many boxes cleared."""
        times, hulls = self._cleared.shape
        cells = np.asarray(least(boxes, times - 1), np.intp) * hulls + hull
        found: Lanes = self._cleared.take(cells, mode="wrap")
        return found

    def slots(self, ship: Ship, hull: int) -> tuple[list[int], list[int]]:
        """The marked boxes and the filled consequences."""
        return ship.marked(int(self.marks[hull]))
