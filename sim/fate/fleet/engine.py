"""Fleet battles: the order of acting, the rounds, and each ship's results."""

from typing import Any

import numpy as np

from sim.core.books import Books, Columns
from sim.core.dice import TurnDice, battle_keys
from sim.core.lanes import Mask, count, some, when
from sim.fate import counters
from sim.fate.fleet import choices
from sim.fate.fleet.replay import FleetLog
from sim.fate.fleet.squadron import Squadron, has
from sim.fate.fleet.turn import Turn
from sim.fate.script import ScriptedCaptain
from sim.fate.setup import Tables
from sim.system import SIDES, Battles, Event

_KEEP_BELOW = 0.25  # turns pick out their own battles, so finished ones cost little
_TOO_FEW_TO_DROP = 512


class Fleet:
    def __init__(
        self,
        tables: Tables,
        captains: tuple[ScriptedCaptain, ScriptedCaptain],
        dice: Any = TurnDice,
    ) -> None:
        self.tables, self.captains, self.dice = tables, captains, dice
        self.sizes = [len(sheets.ships) for sheets in tables.sheets]

    def _line_up(self, keys: Any) -> tuple[list[Squadron], Any, Any]:
        """Both squadrons; and for each turn of a round, whether it is side a's and which place's."""
        tables, (size_a, _) = self.tables, self.sizes
        lead = np.zeros(keys.shape[1], np.int64)
        if tables.rules.first != "pilot":
            lead += 2 * count(tables.side_a_leads(keys)) - 1
        rank = np.stack(
            [
                ((lead * (1 - 2 * side) * 64 + ship.pilot) << 32) + tables.draw(keys, side, who)
                for side, sheets in enumerate(tables.sheets)
                for who, ship in enumerate(sheets.ships)
            ],
            axis=1,
        )
        order = np.argsort(-rank, axis=1, kind="stable").astype(np.int8)
        is_a = order < size_a
        whos = (
            order[is_a].reshape(keys.shape[1], -1),
            order[~is_a].reshape(keys.shape[1], -1) - size_a,
        )
        squadrons = [
            Squadron(tables, sheets, np.ascontiguousarray(who.T), enemies)
            for sheets, who, enemies in zip(tables.sheets, whos, self.sizes[::-1], strict=True)
        ]
        squadrons[0].enemy, squadrons[1].enemy = squadrons[1], squadrons[0]
        is_a = np.ascontiguousarray(is_a.T)
        earlier = [np.cumsum(own, axis=0, dtype=np.int8) - 1 for own in (is_a, ~is_a)]
        return squadrons, is_a, when(is_a, earlier[0]) + when(~is_a, earlier[1])

    def play(self, seed: int, start: int, stop: int, log: FleetLog | None = None) -> Battles:
        keys = battle_keys(seed, start, stop)
        squadrons, is_a, places = self._line_up(keys)
        a_first = is_a[0]
        books = Books(keys.shape[1], counters.counter_types(self.tables))
        live = np.ones(keys.shape[1], bool)
        unclaimed = _first_hand(squadrons, live, 0, books, a_first)
        if log:
            log.line_up(squadrons, is_a[:, 0], places[:, 0])
        for round_ in range(1, self.tables.rules.max_rounds + 1):
            self._begin_round(squadrons, live, round_, books, log)
            for a_acts, place in zip(is_a, places, strict=True):
                for side, own in enumerate(squadrons):
                    ready = (
                        has(own.present & ~own.acted, place) & live & (~a_acts if side else a_acts)
                    )
                    if not len(rows := np.flatnonzero(ready)):
                        continue
                    ship = own.berth(place.take(rows), rows)
                    dice = self.dice(keys.take(rows, axis=1), round_, side, ship.who)
                    turn = Turn(
                        ship, (self.captains[side], self.captains[1 - side]), round_, dice, books
                    )
                    exchange = turn.play()
                    if log:
                        log.fleet_turn(turn, exchange)
                live = (squadrons[0].present != 0) & (squadrons[1].present != 0)
                unclaimed = _first_hand(squadrons, unclaimed, round_, books, a_acts)
            left = np.count_nonzero(live)
            if not left:
                break
            if left < _KEEP_BELOW * len(live) and len(live) > _TOO_FEW_TO_DROP:
                _settle(squadrons, np.flatnonzero(~live), books)
                rows = np.flatnonzero(live)
                books.keep(rows)
                for squadron in squadrons:
                    squadron.keep(rows)
                keys, live, is_a, places = (
                    x.take(rows, axis=-1) for x in (keys, live, is_a, places)
                )
                unclaimed = unclaimed.take(rows) if some(unclaimed) else False
        _settle(squadrons, np.arange(len(live)), books)
        for squadron in squadrons:
            del squadron.enemy  # or the cycle would keep these arrays until the collector runs
        return self._results(books, a_first)

    def replay(self, seed: int, battle: int) -> tuple[Battles, list[Event]]:
        log = FleetLog(self.tables)
        return self.play(seed, battle, battle + 1, log), log.events

    def _begin_round(
        self, squadrons: list[Squadron], live: Mask, round_: int, books: Books, log: FleetLog | None
    ) -> None:
        books.add("rounds", live)
        for key, squadron, captain in zip(SIDES, squadrons, self.captains, strict=True):
            books.note(f"{key}.upper_hand", round_, squadron.hands != 0, live)
            squadron.acted[:] = 0
            if len(captain.script.lists["split"]) > 1:
                divided = choices.split(captain, squadron, np.flatnonzero(live), round_)
                if log and some(divided):
                    log.split(squadron, round_)

    def _results(self, books: Books, a_first: Mask) -> Battles:
        columns = books.close()
        sides: list[Columns] = []
        of_ships: Columns = {}
        for key, sheets, leads in zip(SIDES, self.tables.sheets, (a_first, ~a_first), strict=True):
            ships = {name[2:]: each for name, each in columns.items() if name.startswith(f"{key}:")}
            invokes = np.array([[ship.start_invokes] for ship in sheets.ships], np.int8)
            counters.ship_columns(ships, self.tables, invokes)
            own = {
                name: each.sum(axis=0, dtype=np.promote_types(np.int32, each.dtype))
                for name, each in ships.items()
            }
            for name, each in columns.items():
                if name.startswith(f"{key}."):
                    own[name[2:]] = own.get(name[2:], 0) + each.astype(np.int32)
            own["first"] = leads
            own |= {
                f"lost_{number}": own["sunk"] == number for number in range(len(sheets.ships) + 1)
            }
            sides.append(own)
            ships["survives"] = ~ships["sunk"]
            for who, listed in enumerate(sheets.listed):
                of_ships |= {
                    f"{key}.{listed + 1}.{name}": each[who] for name, each in ships.items()
                }
        last_left = [own.pop("last_left").astype(np.int8) for own in sides]
        outcome, ending, named = counters.conclude(sides, self.sizes, last_left)
        return Battles(outcome, ending, columns["rounds"], named | of_ships, books.series)


def _first_hand(
    squadrons: list[Squadron], unclaimed: Mask, round_: int, books: Books, a_first: Mask
) -> Mask:
    """Where both sides start with an upper hand, the one that acts first counts as having it first."""
    if not some(unclaimed):
        return False
    a, b = (unclaimed & (squadron.hands != 0) for squadron in squadrons)
    for key, claimed in zip(SIDES, (a & (a_first | ~b), b & ~(a_first & a)), strict=True):
        books.add(f"{key}.first_hand", claimed)
        books.add(f"{key}.first_hand_round", when(claimed, round_))
    return unclaimed & ~(a | b)


def _settle(squadrons: list[Squadron], rows: Any, books: Books) -> None:
    for key, squadron in zip(SIDES, squadrons, strict=True):
        ships = squadron.everyone(rows)
        books.column(f"{key}:hull", squadron.size)[ships.who, rows] = ships.hull
        books.column(f"{key}:left", squadron.size)[ships.who, rows] = ships.bank
        books.column(f"{key}.last_left")[rows] = squadron.last_left[rows]
