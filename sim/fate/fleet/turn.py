"""One ship's turn in many fleet battles."""

from typing import Any

import numpy as np

from sim.core.books import Books
from sim.core.lanes import Lanes, Mask, both, but, either, pick, some, total, when
from sim.fate import counters
from sim.fate.exchange import Exchange
from sim.fate.fleet import choices
from sim.fate.fleet.squadron import Berth, Bits, bit, has
from sim.fate.script import ScriptedCaptain
from sim.fate.vessel import Situation
from sim.system import SIDES

_SUNK, _CONCEDED, _FLED = 1, 2, 3  # one more than the ending that each would make


class Turn:
    def __init__(
        self,
        ship: Berth,
        captains: tuple[ScriptedCaptain, ScriptedCaptain],
        round_: int,
        dice: Any,
        books: Books,
    ) -> None:
        """`captains` are the acting side's, then its enemy's."""
        self.ship, self.captains, self.round, self.dice, self.books = (
            ship,
            captains,
            round_,
            dice,
            books,
        )
        self.own, self.foes, self.rows = ship.squadron, ship.squadron.enemy, ship.rows
        self.each_its_own = self.own.size + self.foes.size >= ship.tables.rules.multi_ship_from
        self.passed_to: Lanes = -1
        self.blocked: Mask = False
        self.alone: Mask = False
        self.victims: list[Lanes] = []

    def play(self) -> Exchange:
        ship, own, foes, rows = self.ship, self.own, self.foes, self.rows
        held = [side.hands.take(rows) != 0 for side in (own, foes)]
        if self.each_its_own and len(self.captains[0].script.lists["pass"]) > 1 and some(ship.hand):
            self.passed_to = choices.pass_hand(self.captains[0], ship, self.round)
            ship.adder(self.books)("passes", self.passed_to >= 0)
        place = choices.choose(
            self.captains[0], "target", ship, foes, foes.present.take(rows), self.round
        )
        target = foes.berth(place, rows)
        foes.targeted.ravel()[target.at] += 1
        at = Situation(ship, target, has(ship.near, place), self.round, self.dice)
        acts = self._actions(at)
        self.together = but(either(acts.get("close", False), acts.get("escape", False)), self.alone)
        self.moving = total(bit(ship.place), when(self.together, ship.mates ^ bit(ship.place)))
        self._count_actions(acts, held)

        at, opposed = self._rollers(at, target, acts)
        exchange = Exchange(at, self.captains, acts, opposed)
        self._settle(exchange, target)
        return exchange

    def _actions(self, at: Situation) -> dict[str, Mask]:
        acts = self.captains[0].action(at, np.ones(len(self.rows), bool))
        if "close" in acts or "escape" in acts:
            can_move = at.read("can_move")
            self.blocked = but(
                either(acts.get("close", False), acts.get("escape", False)), can_move
            )
            acts |= {move: acts[move] & can_move for move in ("close", "escape") if move in acts}
            acts["advantage"] = either(acts.get("advantage", False), self.blocked)
        self.alone = acts.pop("break_away", False)
        acts["escape"] = either(acts.get("escape", False), self.alone)
        return {action: lanes for action, lanes in acts.items() if some(lanes)}

    def _count_actions(self, acts: dict[str, Mask], held: list[Mask]) -> None:
        """A move is the action of each ship in the formation."""
        own, rows, books = self.own, self.rows, self.books
        acting = self.moving & own.present.take(rows)
        own.acted[rows] |= self.moving
        for side, holds in zip((own, self.foes), held, strict=True):
            turns = when(holds, np.bitwise_count(acting).view(np.int8))
            books.column(f"{SIDES[side.sheets.side]}.hand_turns")[rows] += turns
        add = self.ship.adder(books)
        for action, lanes in acts.items():
            add(action, lanes)
            if action in ("close", "escape"):
                mates = when(lanes, np.bitwise_count(acting).view(np.int8) - 1)
                books.column(f"{SIDES[own.sheets.side]}.{action}")[rows] += mates

    def _rollers(
        self, at: Situation, target: Berth, acts: dict[str, Mask]
    ) -> tuple[Situation, Mask]:
        """For a move, the ships that roll need not be the actor and its target."""
        if not acts.keys() & {"close", "escape", "flee"}:
            return at, False
        own, foes, rows, round_ = self.own, self.foes, self.rows, self.round
        place, against = self.ship.place.copy(), target.place.copy()
        opposed = np.zeros(len(rows), bool)
        present = foes.present.take(rows)
        if len(lanes := np.flatnonzero(self.together)):
            afloat = self.moving[lanes] & own.present[rows[lanes]]
            place[lanes] = choices.pilot_of(own, afloat, target.part(lanes), round_, -1)
        mover = own.berth(place, rows)
        if len(lanes := np.flatnonzero(acts.get("close", False))):
            resisting = (target.mates & present)[lanes]
            against[lanes] = choices.pilot_of(foes, resisting, mover.part(lanes), round_, -1)
        if len(lanes := np.flatnonzero(acts.get("flee", False))):
            against[lanes] = choices.pilot_of(foes, present[lanes], mover.part(lanes), round_, 1)
        if len(lanes := np.flatnonzero(acts.get("escape", False))):
            leaver = mover.part(lanes)
            theirs = choices.facing(leaver, foes, round_, self.dice.take(lanes)).turned()
            willing = foes.bits(self.captains[1].agrees("escape", theirs, theirs.close))
            willing = np.broadcast_to(willing, len(lanes))
            opposed[lanes] = willing != 0
            best = choices.pilot_of(foes, willing, leaver, round_, 1)
            against[lanes] = pick(willing != 0, best, against[lanes])
        return Situation(mover, foes.berth(against, rows), at.close, round_, self.dice), opposed

    def _settle(self, exchange: Exchange, target: Berth) -> None:
        at: Any = exchange.at
        parts = (exchange.actor, exchange.defender)
        ships: tuple[Berth, Berth] = (at.me, at.enemy)
        conceded, fled = exchange.acts.get("concede", False), exchange.award.flees
        leaves = (
            total(when(parts[0].sunk, _SUNK), when(conceded, _CONCEDED), when(fled, _FLED)),
            when(parts[1].sunk, _SUNK),
        )
        for part, ship, how in zip(parts, ships, leaves, strict=True):
            ship.store(part.before, "hull", "bank", "fate")
            _remove(ship, how, but(part.before.hand, ship.hand))
        spent = [ship.snapshot() for ship in ships]
        views = (at, at.turned())
        for part, ship, captain, view in zip(parts, ships, self.captains, views, strict=True):
            self.victims.append(choices.move_hands(part, ship, captain, view, self.each_its_own))
        for ship in ships:
            ship.hand = has(ship.squadron.hands.take(self.rows), ship.place)
        exchange.finish()
        for ship, before in zip(ships, spent, strict=True):
            ship.store(before, "bank")
        self._move(exchange, target)
        adds = [ship.adder(self.books) for ship in ships]
        counters.enter(exchange, *adds)
        for add, part, other in zip(adds, parts, reversed(parts), strict=True):
            add("taken", part.hit)
            add("dealt", other.hit)

    def _move(self, exchange: Exchange, target: Berth) -> None:
        own, rows = self.own, self.rows
        if len(lanes := np.flatnonzero(exchange.closes)):
            own.set_range(rows[lanes], self.moving[lanes], target.mates[lanes], close=True)
        if len(lanes := np.flatnonzero(exchange.opens)):
            everyone: Bits = np.full(len(lanes), -1, np.int32)
            own.set_range(rows[lanes], self.moving[lanes], everyone, close=False)
        if len(lanes := np.flatnonzero(both(exchange.opens, self.alone))):
            own.divide(rows[lanes], self.moving[lanes], own.mates[:, rows[lanes]])


def _remove(ship: Berth, how: Lanes, gave_up_hand: Mask) -> None:
    """Take ships that left out of the battle, and the upper hand from those that lost it."""
    squadron = ship.squadron
    if len(lanes := np.flatnonzero(either(how != 0, gave_up_hand))):
        squadron.hands[ship.rows[lanes]] &= ~bit(ship.place[lanes])
    if len(lanes := np.flatnonzero(how != 0)):
        rows = ship.rows[lanes]
        squadron.present[rows] &= ~bit(ship.place[lanes])
        squadron.last_left[rows] = when(squadron.present[rows] == 0, how[lanes])
