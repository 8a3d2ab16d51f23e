"""What a fleet adds to a ship's turn: targets, formations, and several upper hands."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from sim.battle.battle import Battle
from sim.core.arrays import (
    Lanes,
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
from sim.core.places import Bits, has, how_many, places_at
from sim.fate.play.effects import Pair
from sim.fate.play.exchange import Exchange
from sim.fate.play.fleet import choices
from sim.fate.play.fleet.pair import FleetPair, put_back, store
from sim.fate.play.fleet.replay import FleetRecorder, Manoeuvre
from sim.fate.play.fleet.squadron import Squadron, berth
from sim.fate.play.replay import Recorder
from sim.fate.play.situation import Rolling, Situation
from sim.fate.play.turn import Turn
from sim.fate.play.vessel import Vessel
from sim.fate.rules.actions import BREAK_AWAY, ESCAPE, HOLD, IF_BLOCKED, ROLLED, Resister
from sim.fate.rules.questions import TARGET


class FleetTurn(Turn):
    battle: Battle[Squadron, bool]

    def play(self, asked: Mask) -> None:
        """The ship may pass its upper hand, and picks a target, before the steps of any turn."""
        side, policy, moment = self.actor.side, self.policies[0], self.moment
        self.own, self.foes = self.battle.sides[side], self.battle.sides[1 - side]
        ship = self.own.ship(self.actor.places, self.foes)
        self.passed_to = choices.pass_upper_hand(policy, ship, asked, moment)
        self.ship = ship = ship.holding(but(ship.upper_hand, self.passed_to != 0))
        # Where a move has spent its action, it needs a target only for what comes before that.
        lanes = self.actor.lanes if self.setup.has_prelude[side] else asked
        self.picked = self.foes.target(policy, TARGET, partial(choices.facing, ship, moment), lanes)
        self.foes.note_target(self.picked, asked)
        self.counts[0].add("passes", self.passed_to != 0, self.actor.places)
        if isinstance(self.recorder, FleetRecorder):
            self.recorder.passed(ship, self.passed_to, moment.round)
        super().play(asked)

    def facing(self) -> Situation:
        if self.setup.has_prelude[self.actor.side]:
            self.ship = self.own.ship(self.actor.places, self.foes)
        self.target = self.foes.ship(self.picked, self.own)
        close = has(berth(self.ship).near, self.picked.bits)
        return Situation(self.ship, self.target, close, self.moment)

    def pair(self) -> FleetPair:
        places = self.actor.places, self.picked
        return FleetPair(self.own, self.foes, places, self.policies, self.moment)

    def holds(self, at: Situation) -> tuple[Mask, Mask]:
        return self.own.holders != 0, self.foes.holders != 0

    def roll(self, at: Situation, asked: Mask, actions: dict[str, Mask]) -> Exchange:
        self.actions = self._unblocked(at, actions)
        self.together = but(self._moves(self.actions), self.alone)
        self.moving = when(asked, self.actor.place) | when(self.together, berth(at.me).mates)
        self.movers = self.moving & self.own.present
        self.own.acted = self.own.acted | self.moving
        at, allowed = self._rollers(at)
        return Exchange(at, self.policies, self.actions, allowed)

    def acting(self, asked: Mask) -> Lanes:
        return count(asked) if self.together is False else how_many(self.movers)

    def record(self, recorder: Recorder, exchange: Exchange) -> None:
        assert isinstance(recorder, FleetRecorder)
        how = Manoeuvre(self.actor.place)
        if not self.moment.member:
            how = Manoeuvre(self.moving, self.together, self.alone, self.blocked)
        recorder.fleet_turn(exchange, self.ship, how, self.victims)

    def causes(self, actions: Mapping[str, Mask]) -> Iterator[tuple[Pair, dict[str, Mask]]]:
        heeded = {name for step in self.setup.sequence.following for name in step.on}
        taken = {name: lanes for name, lanes in actions.items() if name in heeded}

        def of(pair: FleetPair, lanes: Mask) -> tuple[Pair, dict[str, Mask]]:
            lanes = both(lanes, pair.present)
            return pair, {name: both(each, lanes) for name, each in taken.items()}

        if taken:
            yield of(self.pair(), negate(self.together))
        for place in range(self.own.size if some(both(self.together, self._moves(taken))) else 0):
            mate = replace(self.actor, place=self.own.present.dtype.type(1 << place))
            moment = replace(self.moment, dice=mate.dice)
            pair = FleetPair(self.own, self.foes, (mate.places, self.picked), self.policies, moment)
            yield of(pair, both(self.together, has(self.movers, mate.place)))

    def _moves(self, actions: dict[str, Mask]) -> Mask:
        table = self.setup.sequence.actions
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
            lowest = choices.pilot_of(self.movers, at.enemy, moment, best=False)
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
        if mover is not at.me and not is_zero(moment.helped):  # they help only their own ship
            helped = when(berth(mover).bit == self.actor.place, moment.helped)
            moment = replace(moment, helped=helped)
        if mover is not at.me or enemy is not at.enemy:
            at = Situation(mover, enemy, at.close, moment)
        return at, either(*allowed)

    @staticmethod
    def _instead(ship: Vessel, bit: Bits, own: Squadron, foes: Squadron) -> Vessel:
        usual = berth(ship).bit
        return own.ship(places_at(bit), foes) if bit is not usual and some(bit != usual) else ship

    def keep(self, exchange: Exchange, departures: tuple[Lanes, Lanes]) -> None:
        actor, defender, award = exchange.actor, exchange.defender, exchange.award
        store(actor, departures[0])
        store(defender, departures[1])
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
