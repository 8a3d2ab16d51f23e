"""The numbers on one side's ship sheets, as lanes."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from sim.core.arrays import Lanes, Width, folded
from sim.fate.rules.actions import RATINGS
from sim.fate.rules.crew import SUPPORTERS, own
from sim.fate.rules.hull import Hulls
from sim.fate.rules.ships import STATS, Ship
from sim.scenario.house_rules.modifiers import Modifier


class Entry(NamedTuple):
    ship: Ship
    modifiers: tuple[Modifier, ...]
    formation: int
    listed: int  # its index on its side, as the user wrote it
    house: tuple[tuple[str, int], ...]  # its columns for house rules: which it has, and its tracks
    crew: tuple[tuple[str, int], ...]  # and those for its characters

    def has(self, modifier: Modifier, member: int) -> bool:
        """Does it count for this supporter's rolls, or for the ship's if that is member 0?"""
        if modifier not in self.modifiers or not member:
            return modifier in self.modifiers
        if modifier.character:
            return any(map(modifier.is_of, self.ship.characters[member : member + 1]))
        return modifier.to not in RATINGS


class Contest(NamedTuple):
    """With every bonus but help, dice and invokes."""

    skill: Lanes  # the actor's
    lead: Lanes  # over the defender's
    helping: Lanes  # the supporters whose help would count


class Sheet:
    """The unchanging numbers of the ship in each lane. Each is looked up when it is first read."""

    __slots__ = ("_known", "_look_up", "contests", "identity", "roster")

    def __init__(self, roster: "Roster", look_up: Callable[[str], Lanes]) -> None:
        self.roster, self._look_up = roster, look_up
        self._known = dict(roster.alike)
        # What `contests` keeps, by action, for the enemy whose sheet has that identity.
        self.contests: dict[str, tuple[object, Contest]] = {}
        self.identity = object()

    def __getitem__(self, name: str) -> Lanes:
        if name not in self._known:
            self._known[name] = self._look_up(name)
        return self._known[name]


class Roster:
    """One side's ships, by their numbers."""

    def __init__(
        self,
        side: int,
        entries: Sequence[Entry],
        modifiers: Sequence[Modifier],
        hulls: Hulls,
        width: Width,
        track_width: Width,
    ) -> None:
        self.side, self.entries = side, entries
        self.ships = ships = [each.ship for each in entries]
        values = {
            name: [getattr(ship, name) for ship in ships]
            for name in (*STATS, "fate_points", "start_invokes", "start_upper_hand")
        }
        values["consequences"] = [len(ship.slots) for ship in ships]
        crews = [dict(each.crew) for each in entries]
        values |= {name: [each.get(name, 0) for each in crews] for name in max(crews, key=len)}
        self.supporters = max(values[SUPPORTERS])  # on any one ship
        self.modifiers: dict[str, list[tuple[Modifier, str]]] = {}  # by what they add to
        for member, (number, modifier) in product(range(self.supporters + 1), enumerate(modifiers)):
            if any(adds := [modifier.add * each.has(modifier, member) for each in entries]):
                values[column := own(member, f"modifier {number}")] = adds
                self.modifiers.setdefault(own(member, modifier.to), []).append((modifier, column))
        self._columns = {name: np.array(each, width) for name, each in values.items()}
        self._columns["hull"] = np.array([hulls.span(ship).start for ship in ships], hulls.dtype)
        self._columns["whole"] = np.array([max(hulls.absorbs(ship), 1) for ship in ships], np.int16)
        for name, _ in entries[0].house:
            self._columns[name] = np.array([dict(e.house)[name] for e in entries], track_width)
        # What all the ships agree on is a scalar, which the lanes then fold away.
        self.alike: dict[str, Lanes] = {
            name: value
            for name, column in self._columns.items()
            if not isinstance(value := folded(column), np.ndarray)
        }
        self.shared = None
        if len(self.alike) == len(self._columns):
            self.shared = Sheet(self, self.alike.__getitem__)

    def sheet(self, who: Lanes) -> Sheet:
        """For the ships with these numbers."""
        return self.shared or Sheet(self, lambda name: self._columns[name].take(who, mode="wrap"))
