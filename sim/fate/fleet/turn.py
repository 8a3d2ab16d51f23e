"""One ship's turn in many fleet battles."""

from dataclasses import replace
from functools import partial

import numpy as np

from sim.core.arrays import (
    Lanes,
    Mask,
    anywhere,
    both,
    but,
    count,
    either,
    is_zero,
    pick,
    some,
    total,
    when,
)
from sim.core.counters import Counts
from sim.core.dice import Dice
from sim.core.places import Bits, has, how_many, places_at
from sim.core.policy import Options, Policies
from sim.fate import counters as counted
from sim.fate.actions import ACTIONS, BREAK_AWAY, ESCAPE, IF_BLOCKED, ROLLED, Resister
from sim.fate.exchange import Exchange, Part
from sim.fate.fleet import choices
from sim.fate.fleet.squadron import Squadron, berth
from sim.fate.questions import ACTION, CHOICES
from sim.fate.situation import Moment, Situation
from sim.fate.vessel import Vessel


class FleetTurn:
    """Construct it to play the turn. What it keeps is for the counters and the replay."""

    def __init__(
        self,
        own: Squadron,
        foes: Squadron,
        bit: Bits,
        asked: Mask,
        policies: Policies,
        moment: Moment,
        dice: Dice,
    ) -> None:
        """`policies` are the acting side's, then its enemy's."""
        self.own, self.foes, self.asked, self.policies = own, foes, asked, policies
        self.each_its_own = own.size + foes.size >= own.setup.rules.multi_ship_from
        self.held = own.holders, foes.holders
        self.places = places_at(bit)
        ship = own.ship(self.places, foes)
        self.moment = moment = replace(
            moment, dice=dice.turn(moment.round, moment.actor, ship.station.who)
        )

        self.passed_to = self.each_its_own and choices.pass_upper_hand(
            policies[0], ship, asked, moment
        )
        self.ship = ship = ship.holding(but(ship.upper_hand, self.passed_to != 0))
        picked = places_at(choices.target(policies[0], ship, asked, moment))
        if isinstance(foes.targeted, np.ndarray):
            picked.add(foes.targeted, count(asked))
        self.target = foes.ship(picked, own)
        at = Situation(ship, self.target, has(berth(ship).near, picked.bits), moment)
        self.actions = self._choose(at)

        self.together = but(self._moves(self.actions), self.alone)
        self.moving = when(asked, bit) | when(self.together, berth(ship).mates)
        self.acting = self.moving & own.present
        own.acted = own.acted | self.moving
        at, allowed = self._rollers(at)
        self.exchange = Exchange(at, policies, self.actions, allowed)
        self._settle(self.exchange)

    @staticmethod
    def _moves(actions: dict[str, Mask]) -> Mask:
        return either(*(lanes for name, lanes in actions.items() if ACTIONS[name].whole_formation))

    def _choose(self, at: Situation) -> dict[str, Mask]:
        actions = (
            self.policies[0].choose(ACTION, at, Options(self.asked, CHOICES, at.allows)).options
        )
        self.alone = actions.pop(BREAK_AWAY, False)
        moves = self._moves(actions)
        self.blocked = moves is not False and anywhere(both(moves, at.value("can_move") == 0))
        if self.blocked is False and self.alone is False:
            return actions
        actions = {name: but(lanes, self.blocked) for name, lanes in actions.items()}
        for name, lanes in ((IF_BLOCKED, self.blocked), (ESCAPE, self.alone)):
            actions[name] = either(actions.get(name, False), lanes)
        return {name: lanes for name, lanes in actions.items() if some(lanes)}

    def _rollers(self, at: Situation) -> tuple[Situation, Mask]:
        """The ships that roll need not be the actor and its target. Also returns where none resists."""
        own, foes, moment = self.own, self.foes, self.moment
        mover, against, allowed = at.me, berth(at.enemy).bit, list[Mask]()
        if self.together is not False:
            lowest = choices.pilot_of(self.acting, at.enemy, moment, best=False)
            mover = self._instead(mover, pick(self.together, lowest, berth(mover).bit), own, foes)
        for name, lanes in self.actions.items():
            resister = ROLLED[name].resister if name in ROLLED else Resister.TARGET
            if resister is Resister.TARGET:
                continue
            among: Bits = foes.present
            if resister is Resister.SLOWEST_OF_FORMATION:
                among = among & berth(at.enemy).mates
            elif resister is Resister.BEST_WILLING:
                among = choices.willing(self.policies[1], name, mover, lanes, moment)
                allowed.append(both(lanes, among == 0))
                lanes = but(lanes, allowed[-1])
            best = resister is not Resister.SLOWEST_OF_FORMATION
            against = pick(lanes, choices.pilot_of(among, mover, moment, best), against)
        enemy = self._instead(at.enemy, against, foes, own)
        if mover is not at.me or enemy is not at.enemy:
            at = Situation(mover, enemy, at.close, moment)
        return at, either(*allowed)

    @staticmethod
    def _instead(ship: Vessel, bit: Bits, own: Squadron, foes: Squadron) -> Vessel:
        usual = berth(ship).bit
        return own.ship(places_at(bit), foes) if bit is not usual and some(bit != usual) else ship

    def _settle(self, exchange: Exchange) -> None:
        actor, defender, award = exchange.actor, exchange.defender, exchange.award
        _store(actor, counted.departure(actor.sunk, award.concedes, award.flees))
        _store(defender, counted.departure(defender.sunk, exchange.yields, False))
        if award.flees is not False:
            self.own.fled = self.own.fled | when(award.flees, berth(actor.ship).bit)
        stored = actor.ship, defender.ship
        view = Situation(*stored, exchange.at.close, self.moment)
        self.victims = [
            choices.move_upper_hands(part, at, self.each_its_own)
            for part, at in ((actor, view), (defender, view.turned()))
        ]
        for part, victim in zip((defender, actor), self.victims, strict=True):
            if not is_zero(victim):
                part.ship = part.ship.holding(
                    but(part.ship.upper_hand, has(victim, berth(part.ship).bit))
                )
        exchange.finish()
        for part, before in zip((actor, defender), stored, strict=True):
            _put_back(before, part.ship)

        own, foes = self.own, self.foes
        if some(award.closes):
            ours, theirs = (
                when(award.closes, each) for each in (self.moving, berth(self.target).mates)
            )
            own.set_range(ours, theirs, close=True)
            foes.set_range(theirs, ours, close=True)
        if some(award.opens):
            if some(broke_away := both(award.opens, self.alone)):
                own.divide(when(broke_away, self.moving))
            ours = when(award.opens, self.moving)
            own.set_range(ours, -1, close=False)
            foes.near = foes.near & ~ours

    def count(self, own: Counts, theirs: Counts) -> None:
        """A move is the action of each ship in the formation."""
        exchange = self.exchange
        acting = count(self.asked) if self.together is False else how_many(self.acting)
        for counts, holders in zip((own, theirs), self.held, strict=True):
            counts.add("hand_turns", when(holders != 0, acting))
        for name, lanes in self.actions.items():
            own.add(
                name, when(lanes, acting) if ACTIONS[name].whole_formation else lanes, self.places
            )
        own.add("passes", self.passed_to != 0, self.places)
        parts = (exchange.actor, exchange.defender)
        adds = [
            partial(each.add, ship=berth(part.ship).places)
            for each, part in zip((own, theirs), parts, strict=True)
        ]
        counted.count_exchange(exchange, *adds)
        adds[1]("taken", exchange.defender.hit)
        adds[1]("dealt", exchange.actor.hit)


def _put_back(old: Vessel, new: Vessel) -> None:
    seat = berth(new)
    assert seat.places
    seat.squadron.store(seat.places, old, new)


def _store(part: Part, departure: Lanes) -> None:
    """Put a ship back as the rolls left it, without its upper hand if it has left the battle."""
    _put_back(part.before, part.ship)
    seat, leaves = berth(part.ship), anywhere(departure != 0)
    squadron = seat.squadron
    if (loses := either(leaves, but(part.before.upper_hand, part.ship.upper_hand))) is not False:
        squadron.holders = squadron.holders & ~when(loses, seat.bit)
    if leaves is not False:
        squadron.present = squadron.present & ~when(leaves, seat.bit)
        squadron.departed = total(squadron.departed, when(squadron.present == 0, departure))
        part.ship = part.ship.holding(but(part.ship.upper_hand, leaves))
