"""The order of acting in a fleet battle, which changes with the characters' Initiative."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from sim.battle.battle import Battle
from sim.battle.sides import Actor
from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    Rows,
    Width,
    both,
    but,
    folded,
    negate,
    part,
    pick,
    some,
)
from sim.core.dice import Dice, Words
from sim.core.places import has
from sim.tempo.play.fleet.squadron import Squadron
from sim.tempo.play.table import Entries

# A key is Initiative, then the rank that settles ties, and then the actor's row in its table.
_ROW_BITS, _TIE_BITS = 7, 15
_TURNS_TOLD = 12  # battles that begin a round alike are played together


class Entrant(NamedTuple):
    side: int
    is_character: bool  # and not a ship, with its captain
    row: int
    initiative: Integers
    draw: Words


@dataclass(kw_only=True)
class Next(Actor):
    """A ship or a character of one side, which may be another in each of some lanes."""

    rows: Rows
    index: Lanes  # in its table
    is_character: bool


class _Waiting:
    """A side's ships or its characters, in one round. Whoever is yet to act has a key above 0."""

    def __init__(self, own: Squadron, is_character: bool, steady: bool) -> None:
        self.own, self.is_character = own, is_character
        self.table = table = own.heroes if is_character else own.ships
        self.listed = list(own.roster.captains.items())
        self.varies = is_character or bool(self.listed)
        able = np.broadcast_to(self._able(None, slice(None)), (table.size, table.lanes))
        self.keys: Integers = table.columns["tie"] * able
        self.spent = 0
        if not steady:
            kind: Width = np.dtype(np.int32 if own.roster.width.itemsize <= 2 else np.int64)
            self.spent = -(1 << 8 * kind.itemsize - 3)
            self.keys = self.keys + (self.spent - 2 * self.spent * able.astype(kind))
            if is_character:
                self.keys[[*own.roster.captains.values(), -1]] = self.spent
            else:
                fixed = table.columns["initiative"].astype(kind)
                fixed[[*own.roster.captains]] = 0
                self.keys += fixed << _TIE_BITS
        self.keys = np.ascontiguousarray(self.keys)
        self._best: tuple[int, Integers] | None = None

    def _able(self, index: Lanes | None, rows: Rows | slice) -> Mask:
        """Of some in these lanes, or else of all by [row, lane]."""
        own, figures = self.own, self.own.roster.personal
        if index is None:
            index = np.arange(self.table.size, dtype=np.intp)[:, None]
        if not self.is_character:
            return has(own.present[rows], own.roster.figures.of("bit", index))
        wounds = own.heroes.columns["wounds"]
        if isinstance(wounds, np.ndarray) and not isinstance(rows, slice):
            wounds = Entries(own.heroes, rows, index).get("wounds")
        there = has(own.present[rows], figures.of("ship_bit", index))
        return both(there, wounds < figures.of("health", index))

    def best(self) -> Integers:
        """The key of whoever is next among these."""
        changes = self.own.heroes.changes["initiative"] + self.own.heroes.changes["wounds"]
        if self._best is None or (self.varies and self._best[0] != changes):
            self._best = changes, self._now().max(axis=0)
        return self._best[1]

    def _now(self) -> Integers:
        if not self.varies:
            return self.keys
        heroes, roster = self.own.heroes, self.own.roster
        if self.is_character:
            found: Integers = heroes.columns["initiative"].astype(self.keys.dtype)
            found <<= _TIE_BITS
            found += self.keys
            return found
        found = self.keys.copy()
        for ship, row in self.listed:
            up = heroes.whole("wounds")[row] < roster.personal.of("health", row)
            initiative = pick(up, heroes.columns["initiative"][row], roster.rules.base_initiative)
            found[ship] += np.asarray(initiative, found.dtype) << _TIE_BITS
        return found

    def take_turn(self, rows: Rows, keys: Integers) -> tuple[Rows, Lanes]:
        """Where it is taken, and by whom. Whoever has fallen in this round loses theirs."""
        index: Lanes = 0
        if self.table.size > 1:
            index = (keys.take(rows, mode="wrap") & (1 << _ROW_BITS) - 1).astype(np.intp)
        self.keys.reshape(-1)[rows + index * self.table.lanes] = self.spent
        self._best = None
        if some(negate(able := self._able(index, rows))):
            kept = np.flatnonzero(able)
            return rows.take(kept), part(index, kept)
        return rows, index


@dataclass
class FleetBattle(Battle[Squadron, Lanes]):
    """Its `turns` only tell battles apart by how they begin."""

    a_leads: Mask | None = None  # where one side acts all together

    def take(self, rows: Rows) -> Self:
        leads = None if self.a_leads is None else part(self.a_leads, rows)
        return replace(super().take(rows), a_leads=leads)

    @property
    def order(self) -> Sequence[Mask]:
        return self.turns

    @property
    def weighs_wounds(self) -> bool:
        """Can the scene be decided though no ship leaves?"""
        scene = self.referee and self.referee.scene
        return bool(scene and {"a.wounds", "b.wounds"} & (scene.reads(0) | scene.reads(1)))

    def join(self, entrants: Sequence[Entrant], a_leads: Mask | None) -> None:
        """Settle every tie, once for the whole battle."""
        size, self.a_leads = len(entrants), a_leads
        merits = np.array(
            [(e.initiative.astype(np.int64) << 32) + e.draw for e in entrants], np.int64
        )
        merits = (merits << 8) - np.arange(size, dtype=np.int64)[:, None]
        ranks = np.zeros(merits.shape, np.int16)  # the highest is first
        for merit in merits:
            ranks += (merits >= merit).view(np.int8)
        for each, rank in zip(entrants, ranks, strict=True):
            own = self.sides[each.side]
            table = own.heroes if each.is_character else own.ships
            table.whole("tie")[each.row] = (rank << _ROW_BITS) + each.row
            table.whole("initiative")[each.row] = each.initiative
        for own in self.sides:
            ties = own.ships.columns["tie"]
            own.ships.set("place", sum((ties <= each).view(np.int8) for each in ties))
            for ship, row in own.roster.captains.items():
                own.heroes.whole("initiative")[row] = own.ships.columns["initiative"][ship]
        of_a, of_characters = (
            ranks[[n for n, each in enumerate(entrants) if wanted(each)]]
            for wanted in (lambda each: not each.side, lambda each: each.is_character)
        )
        turns = range(size, max(size - _TURNS_TOLD, 0), -1)
        self.turns = [
            folded((own == n).any(axis=0)) for own in (of_a, of_characters) for n in turns
        ]
        if a_leads is not None:
            self.turns[: len(turns)] = [folded(a_leads)] * len(turns)
        self.turns.append(a_leads is None)

    def actors(self, dice: Dice) -> Iterator[Next]:
        """Lanes need not keep step. Those with the most usual kind of actor go next, together."""
        steady = not any(each.roster.seats for each in self.sides)
        kinds = [(side, False) for side in (0, 1)]
        kinds += [
            (n, True)
            for n, s in enumerate(self.sides)
            if len(s.roster.seats) > len(s.roster.captains)
        ]
        queues = [_Waiting(self.sides[side], is_character, steady) for side, is_character in kinds]
        for turn in range(1 << 30):
            bests = [each.best() for each in queues]
            a, b = (
                reduce(np.maximum, [k for k, (s, _) in zip(bests, kinds, strict=True) if s == side])
                for side in (0, 1)
            )
            is_a: Mask = a > b if self.a_leads is None else but(a > 0, but(b > 0, self.a_leads))
            going = self.progress.going
            due = both(going, both(a > 0, is_a)), both(going, but(b > 0, is_a))
            masks = [
                due[side] if steady else both(due[side], keys == (a, b)[side])
                for keys, (side, _) in zip(bests, kinds, strict=True)
            ]
            counts = list(map(np.count_nonzero, masks))
            if not max(counts):
                return
            number = counts.index(max(counts))
            side, is_character = kinds[number]
            rows, index = queues[number].take_turn(np.flatnonzero(masks[number]), bests[number])
            if len(rows):
                whose = (self.sides[side], side, self.progress.round, turn, 0, masks[number], dice)
                yield Next(*whose, rows=rows, index=index, is_character=is_character)
