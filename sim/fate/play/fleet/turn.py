"""One ship's turn in many fleet battles."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from sim.core.arrays import (
    Mask,
    anywhere,
    both,
    but,
    count,
    either,
    is_zero,
    negate,
    pick,
    some,
    when,
)
from sim.core.counters import Counts
from sim.core.dice import Dice
from sim.core.places import Bits, has, how_many, places_at
from sim.core.policy import Policies
from sim.fate.play import counters as counted
from sim.fate.play.exchange import Exchange
from sim.fate.play.fleet import choices
from sim.fate.play.fleet.pair import FleetPair, put_back, store
from sim.fate.play.fleet.squadron import Squadron, berth
from sim.fate.play.house_counters import count_choice
from sim.fate.play.situation import Moment, Rolling, Situation
from sim.fate.play.vessel import Vessel
from sim.fate.rules.actions import BREAK_AWAY, ESCAPE, HOLD, IF_BLOCKED, ROLLED, Resister
from sim.fate.rules.questions import ACTION


class FleetTurn:
    """Construct it to pass and pick a target; then `act`. What it keeps is for the counters and the replay."""

    def __init__(
        self,
        own: Squadron,
        foes: Squadron,
        bit: Bits,
        asked: Mask,
        spent: Mask,
        policies: Policies,
        moment: Moment,
        dice: Dice,
    ) -> None:
        """`policies` are the acting side's, then its enemy's.

        Where a move has `spent` its action, it only needs a target for its triggers.
        """
        self.own, self.foes, self.asked, self.policies = own, foes, asked, policies
        self.dice, self.sequence = dice, own.setup.sequence
        self.places = places_at(bit)
        ship = own.ship(self.places, foes)
        self.moment = moment = replace(
            moment, dice=dice.turn(moment.round, moment.actor, ship.station.who)
        )

        self.passed_to = own.setup.each_its_own and choices.pass_upper_hand(
            policies[0], ship, asked, moment
        )
        self.ship = ship = ship.holding(but(ship.upper_hand, self.passed_to != 0))
        self.picked = picked = places_at(
            choices.target(policies[0], ship, either(asked, spent), moment)
        )
        if isinstance(foes.targeted, np.ndarray):
            picked.add(foes.targeted, count(asked))

    def pair(self) -> FleetPair:
        return FleetPair(
            self.own, self.foes, (self.places, self.picked), self.policies, self.moment
        )

    def act(self, asked: Mask, counts: Counts) -> None:
        own, foes, policies, bit = self.own, self.foes, self.policies, self.places.bits
        self.asked, self.held = asked, (own.holders, foes.holders)
        if self.sequence.opening:
            self.ship = own.ship(self.places, foes)
        ship, self.target = self.ship, foes.ship(self.picked, own)
        close = has(berth(ship).near, self.picked.bits)
        at = Situation(ship, self.target, close, self.moment)
        chosen = policies[0].choose(ACTION, at, at.options(asked))
        if counts.on and self.sequence.house:  # while the squadrons are as it saw them
            count_choice(counts, at, asked, chosen)
        self.actions = self._unblocked(at, chosen.options)

        self.together = but(self._moves(self.actions), self.alone)
        self.moving = when(asked, bit) | when(self.together, berth(ship).mates)
        self.acting = self.moving & own.present
        own.acted = own.acted | self.moving
        at, allowed = self._rollers(at)
        self.exchange = Exchange(at, policies, self.actions, allowed)
        self._settle(self.exchange)

    def causes(self) -> Iterator[tuple[FleetPair, dict[str, Mask]]]:
        """Each ship that has taken the action, with the target and what it took where."""
        heeded = {name for step in self.sequence.following for name in step.on}
        actions = {name: lanes for name, lanes in self.actions.items() if name in heeded}

        def of(pair: FleetPair, lanes: Mask) -> tuple[FleetPair, dict[str, Mask]]:
            lanes = both(lanes, pair.present)
            return pair, {name: both(each, lanes) for name, each in actions.items()}

        if actions:
            yield of(self.pair(), negate(self.together))
        for place in range(self.own.size if some(both(self.together, self._moves(actions))) else 0):
            bit, moment = self.own.present.dtype.type(1 << place), self.moment
            dice = self.dice.turn(moment.round, moment.actor, self.own.who[place])
            places, moment = (places_at(bit), self.picked), replace(moment, dice=dice)
            pair = FleetPair(self.own, self.foes, places, self.policies, moment)
            yield of(pair, both(self.together, has(self.acting, bit)))

    def _moves(self, actions: dict[str, Mask]) -> Mask:
        table = self.sequence.actions
        return either(*(lanes for name, lanes in actions.items() if table[name].whole_formation))

    def _unblocked(self, at: Situation, actions: dict[str, Mask]) -> dict[str, Mask]:
        self.alone = actions.pop(BREAK_AWAY, False)
        moves = self._moves(actions)
        self.blocked = moves is not False and anywhere(both(moves, at.value("can_move") == 0))
        if self.blocked is False and self.alone is False:
            return actions
        actions = {name: but(lanes, self.blocked) for name, lanes in actions.items()}
        instead = both(self.blocked, at.allows(IF_BLOCKED))
        for name, lanes in (
            (IF_BLOCKED, instead),
            (ESCAPE, self.alone),
            (HOLD, but(self.blocked, instead)),
        ):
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
        store(actor, counted.departure(actor.sunk, award.concedes, award.flees))
        store(defender, counted.departure(defender.sunk, exchange.yields, False))
        if award.flees is not False:
            self.own.fled = self.own.fled | when(award.flees, berth(actor.ship).bit)
        stored = actor.ship, defender.ship
        roll = Rolling(exchange.rolled, exchange.margin)
        view = Situation(*stored, exchange.at.close, self.moment, roll)
        views = view, view.turned(roll)
        self.victims = [
            choices.move_upper_hands(*each)
            for each in zip(self.policies, (actor, defender), views, strict=True)
        ]
        for part, victim in zip((defender, actor), self.victims, strict=True):
            if not is_zero(victim):
                part.ship = part.ship.holding(
                    but(part.ship.upper_hand, has(victim, berth(part.ship).bit))
                )
        exchange.finish()
        for part, before in zip((actor, defender), stored, strict=True):
            put_back(before, part.ship)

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
            by_all = self.sequence.actions[name].whole_formation
            own.add(counted.counter_of(name), when(lanes, acting) if by_all else lanes, self.places)
        parts = (exchange.actor, exchange.defender)
        adds = [
            partial(each.add, ship=berth(part.ship).places)
            for each, part in zip((own, theirs), parts, strict=True)
        ]
        counted.count_exchange(exchange, *adds)
        adds[1]("taken", exchange.defender.hit)
        adds[1]("dealt", exchange.actor.hit)
