"""One ship against one. Python loops over turns; numpy over the battles."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sim.books import Books, Columns
from sim.dice import Dice, Keys, battle_keys
from sim.fate import ledger
from sim.fate.captain import Captain
from sim.fate.exchange import Exchange
from sim.fate.log import Log
from sim.fate.tables import Tables
from sim.fate.vessel import Situation, Vessel
from sim.lanes import Mask, both, but, count, either, only, some, total, when
from sim.system import SIDES, Battles, Event

# Dropping finished battles costs about as much as two rounds, so it waits until most have ended.
_KEEP_BELOW = 0.4
_TOO_FEW_TO_DROP = 512


@dataclass
class Sea:
    """The whole state of many duels, between two turns."""

    ships: tuple[Vessel, Vessel]
    close: Mask

    @classmethod
    def at_start(cls, tables: Tables, size: int) -> "Sea":
        def vessel(side: int) -> Vessel:
            ship = tables.sheets[side].ships[0]
            return Vessel(
                tables,
                tables.sheets[side],
                0,
                hull=np.full(size, tables.hulls.span(ship).start, tables.hulls.dtype),
                bank=np.full(size, min(ship.start_invokes, tables.rules.max_invokes), tables.dtype),
                fate=np.full(size, ship.fate_points, tables.dtype) if ship.fate_points else 0,
                hand=np.full(size, ship.start_upper_hand),
            )

        return cls((vessel(0), vessel(1)), np.full(size, tables.rules.start_range == "close"))

    def rows(self, rows: Any) -> "Sea":
        def cut(ship: Vessel) -> Vessel:
            lanes = (ship.hull, ship.bank, ship.fate, ship.hand)
            kept = (each.take(rows) if isinstance(each, np.ndarray) else each for each in lanes)
            return Vessel(ship.tables, ship.sheets, 0, *kept)

        return Sea((cut(self.ships[0]), cut(self.ships[1])), self.close.take(rows))


def a_acts_first(tables: Tables, keys: Keys) -> Mask:
    if tables.rules.first != "pilot":
        return tables.side_a_leads(keys)
    a, b = (sheets.ships[0].pilot for sheets in tables.sheets)
    return a > b if a != b else tables.draw(keys, 0, 0) >= tables.draw(keys, 1, 0)


def firsts(tables: Tables) -> list[int]:
    """The sides that can act first, each as likely."""
    a_first = a_acts_first(tables, battle_keys(0, 0, 1))
    return [0, 1] if isinstance(a_first, np.ndarray) else [0 if a_first else 1]


class Duel:
    def __init__(
        self, tables: Tables, captains: Callable[[int], tuple[Captain, Captain]], dice: Any = Dice
    ) -> None:
        """`captains(first)` gives both sides', since `optimal` depends on who acts first."""
        self.tables, self.captains, self.dice = tables, captains, dice

    def play(self, seed: int, start: int, stop: int, log: Log | None = None) -> Battles:
        keys = battle_keys(seed, start, stop)
        a_first = np.full(stop - start, a_acts_first(self.tables, keys))
        books = Books(stop - start, ledger.counter_types(self.tables))
        for first, lanes in enumerate((a_first, ~a_first)):
            if lanes.all():
                self._fight(keys, first, books, log)
            elif lanes.any():
                rows = np.flatnonzero(lanes)
                books.keep(rows)
                self._fight(keys.take(rows, axis=1), first, books, log)
        columns = books.columns
        sides: list[Columns] = [
            {name[2:]: each for name, each in columns.items() if name.startswith(f"{key}.")}
            for key in SIDES
        ]
        last_left = []
        for own, sheets, leads in zip(sides, self.tables.sheets, (a_first, ~a_first), strict=True):
            ledger.ship_columns(own, self.tables, sheets.ships[0].start_invokes)
            own["first"] = leads
            last_left.append(
                total(count(own["sunk"]), 2 * own.get("concede", 0), 3 * own.get("fled", 0))
            )
        outcome, ending, named = ledger.conclude(sides, [1, 1], last_left)
        return Battles(outcome, ending, columns["rounds"], named, books.series)

    def replay(self, seed: int, battle: int) -> tuple[Battles, list[Event]]:
        log = Log(self.tables)
        first = 0 if only(a_acts_first(self.tables, battle_keys(seed, battle, battle + 1))) else 1
        log.begin([(first, 0), (1 - first, 0)])
        return self.play(seed, battle, battle + 1, log), log.events

    def _fight(self, keys: Keys, first: int, books: Books, log: Log | None) -> None:
        sea, live = Sea.at_start(self.tables, books.size), np.ones(books.size, bool)
        captains, adds = (
            self.captains(first),
            [partial(books.add, prefix=f"{key}.") for key in SIDES],
        )
        unclaimed = _first_hand(sea, live, 0, adds)
        for round_ in range(1, self.tables.rules.max_rounds + 1):
            books.add("rounds", live)
            for key, ship in zip(SIDES, sea.ships, strict=True):
                books.note(f"{key}.upper_hand", round_, ship.hand, live)
            for side in (first, 1 - first):
                for add, ship in zip(adds, sea.ships, strict=True):
                    add("hand_turns", ship.hand & live)
                exchange = turn(sea, side, captains, round_, self.dice(keys, round_, side), live)
                for action, lanes in exchange.acts.items():
                    adds[side](action, lanes)
                ledger.enter(exchange, adds[side], adds[1 - side])
                unclaimed = _first_hand(sea, unclaimed, round_, adds)
                if log and live[0]:
                    log.turn(exchange)
                live = but(live, ended(exchange))
            left = np.count_nonzero(live)
            if not left:
                break
            if left < _KEEP_BELOW * len(live) and len(live) > _TOO_FEW_TO_DROP:
                _settle(sea, ~live, adds)
                books.keep(rows := np.flatnonzero(live))
                sea, keys, live = sea.rows(rows), keys.take(rows, axis=1), np.ones(len(rows), bool)
                unclaimed = unclaimed.take(rows) if some(unclaimed) else False
        _settle(sea, True, adds)
        books.close()


def turn(
    sea: Sea, side: int, captains: tuple[Captain, Captain], round_: int, dice: Any, live: Mask
) -> Exchange:
    """One side's turn, which changes `sea` where the battle is live."""
    at = Situation(sea.ships[side], sea.ships[1 - side], sea.close, round_, dice)
    own, theirs = captains[side], captains[1 - side]
    acts = own.action(at, live)
    opposed = "escape" in acts and theirs.agrees(
        "escape", at.turned().about("escape"), acts["escape"]
    )
    exchange = Exchange(at, (own, theirs), acts, opposed)
    for part, other in ((exchange.actor, at.enemy), (exchange.defender, at.me)):
        part.steals = both(part.gains, other.hand)
        part.vessel.hand = either(part.vessel.hand, part.gains)
        other.hand = but(other.hand, part.gains)
    exchange.finish()
    sea.close = but(either(sea.close, exchange.closes), exchange.opens)
    return exchange


def ended(exchange: Exchange) -> Mask:
    conceded = exchange.acts.get("concede", False)
    return either(exchange.actor.sunk, exchange.defender.sunk, exchange.award.flees, conceded)


def _first_hand(sea: Sea, unclaimed: Mask, round_: int, adds: list[ledger.Add]) -> Mask:
    if not some(unclaimed):
        return False
    for add, ship in zip(adds, sea.ships, strict=True):
        if some(claimed := unclaimed & ship.hand):
            add("first_hand", claimed)
            add("first_hand_round", when(claimed, round_))
            unclaimed = but(unclaimed, claimed)
    return unclaimed


def _settle(sea: Sea, over: Mask, adds: list[ledger.Add]) -> None:
    for add, ship in zip(adds, sea.ships, strict=True):
        add("hull", when(over, ship.hull))
        add("left", when(over, ship.bank))
