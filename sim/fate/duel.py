"""One ship against one. Python loops over turns; numpy over the battles."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sim.core.books import Books, Columns
from sim.core.dice import Keys, TurnDice, battle_keys
from sim.core.lanes import Lanes, Mask, both, but, count, either, only, part, some, total, when
from sim.fate import counters
from sim.fate.exchange import Exchange
from sim.fate.replay import Log
from sim.fate.script import Captain
from sim.fate.setup import Sheets, Tables
from sim.fate.vessel import Situation, Vessel
from sim.system import SIDES, Battles, Event

# Dropping finished battles costs about as much as two rounds, so it waits until most have ended.
_KEEP_BELOW = 0.4
_TOO_FEW_TO_DROP = 512
Whos = tuple[Lanes, Lanes]  # each side's ship, by its number in the sheets


@dataclass
class Sea:
    """The whole state of many duels, between two turns."""

    ships: tuple[Vessel, Vessel]
    close: Mask

    @classmethod
    def at_start(cls, tables: Tables, size: int, whos: Whos = (0, 0)) -> "Sea":
        def vessel(sheets: Sheets, who: Lanes) -> Vessel:
            def each(values: list[Any], dtype: Any) -> Lanes:
                return np.full(size, np.array(values, dtype).take(who))

            ships, cap = sheets.ships, tables.rules.max_invokes
            fate = [ship.fate_points for ship in ships]
            return Vessel(
                tables,
                sheets,
                who,
                hull=each([tables.hulls.span(ship).start for ship in ships], tables.hulls.dtype),
                bank=each([min(ship.start_invokes, cap) for ship in ships], tables.dtype),
                fate=each(fate, tables.dtype) if any(fate) else 0,
                hand=each([ship.start_upper_hand for ship in ships], bool),
            )

        a, b = map(vessel, tables.sheets, whos)
        return cls((a, b), np.full(size, tables.rules.start_range == "close"))

    def rows(self, rows: Any) -> "Sea":
        def cut(ship: Vessel) -> Vessel:
            lanes = (ship.who, ship.hull, ship.bank, ship.fate, ship.hand)
            return Vessel(ship.tables, ship.sheets, *(part(each, rows) for each in lanes))

        return Sea((cut(self.ships[0]), cut(self.ships[1])), self.close.take(rows))


def a_acts_first(tables: Tables, keys: Keys, whos: Whos = (0, 0)) -> Mask:
    if tables.rules.first != "pilot":
        return tables.side_a_leads(keys)
    a, b = (sheets.stat("pilot", who) for sheets, who in zip(tables.sheets, whos, strict=True))
    tied = some(a == b) and both(a == b, tables.draw(keys, 0, 0) >= tables.draw(keys, 1, 0))
    return either(a > b, tied)


def firsts(tables: Tables) -> list[int]:
    """The sides that can act first, each as likely."""
    a_first = a_acts_first(tables, battle_keys(0, 0, 1))
    return [0, 1] if isinstance(a_first, np.ndarray) else [0 if a_first else 1]


class Duel:
    def __init__(
        self,
        tables: Tables,
        captains: Callable[[int], tuple[Captain, Captain]],
        dice: Any = TurnDice,
    ) -> None:
        """`captains(first)` gives both sides', since `optimal` depends on who acts first."""
        self.tables, self.captains, self.dice = tables, captains, dice

    def play(self, seed: int, start: int, stop: int, log: Log | None = None) -> Battles:
        books = Books(stop - start, counters.counter_types(self.tables))
        return self.play_lanes(battle_keys(seed, start, stop), (0, 0), books, log)

    def play_lanes(self, keys: Keys, whos: Whos, books: Books, log: Log | None = None) -> Battles:
        a_first = np.full(books.size, a_acts_first(self.tables, keys, whos))
        sea = Sea.at_start(self.tables, books.size, whos)
        for first, lanes in enumerate((a_first, ~a_first)):
            if lanes.all():
                self._fight(sea, keys, first, books, log)
            elif lanes.any():
                books.keep(rows := np.flatnonzero(lanes))
                self._fight(sea.rows(rows), keys.take(rows, axis=1), first, books, log)
        columns = books.columns
        sides: list[Columns] = [
            {name[2:]: each for name, each in columns.items() if name.startswith(f"{key}.")}
            for key in SIDES
        ]
        last_left = []
        for own, sheets, who, leads in zip(
            sides, self.tables.sheets, whos, (a_first, ~a_first), strict=True
        ):
            counters.ship_columns(own, self.tables, sheets.stat("start_invokes", who))
            own["first"] = leads
            last_left.append(
                total(count(own["sunk"]), 2 * own.get("concede", 0), 3 * own.get("fled", 0))
            )
        outcome, ending, named = counters.conclude(sides, [1, 1], last_left)
        return Battles(outcome, ending, columns["rounds"], named, books.series)

    def replay(self, seed: int, battle: int) -> tuple[Battles, list[Event]]:
        log = Log(self.tables)
        first = 0 if only(a_acts_first(self.tables, battle_keys(seed, battle, battle + 1))) else 1
        log.begin([(first, 0), (1 - first, 0)])
        return self.play(seed, battle, battle + 1, log), log.events

    def _fight(self, sea: Sea, keys: Keys, first: int, books: Books, log: Log | None) -> None:
        live = np.ones(books.size, bool)
        captains = self.captains(first)
        adds: list[counters.Add] = [partial(books.add, prefix=f"{key}.") for key in SIDES]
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
                counters.enter(exchange, adds[side], adds[1 - side])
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
    for own_part, other in ((exchange.actor, at.enemy), (exchange.defender, at.me)):
        own_part.steals = both(own_part.gains, other.hand)
        own_part.vessel.hand = either(own_part.vessel.hand, own_part.gains)
        other.hand = but(other.hand, own_part.gains)
    exchange.finish()
    sea.close = but(either(sea.close, exchange.closes), exchange.opens)
    return exchange


def ended(exchange: Exchange) -> Mask:
    conceded = exchange.acts.get("concede", False)
    return either(exchange.actor.sunk, exchange.defender.sunk, exchange.award.flees, conceded)


def _first_hand(sea: Sea, unclaimed: Mask, round_: int, adds: list[counters.Add]) -> Mask:
    if not some(unclaimed):
        return False
    for add, ship in zip(adds, sea.ships, strict=True):
        if some(claimed := unclaimed & ship.hand):
            add("first_hand", claimed)
            add("first_hand_round", when(claimed, round_))
            unclaimed = but(unclaimed, claimed)
    return unclaimed


def _settle(sea: Sea, over: Mask, adds: list[counters.Add]) -> None:
    for add, ship in zip(adds, sea.ships, strict=True):
        add("hull", when(over, ship.hull))
        add("left", when(over, ship.bank))
