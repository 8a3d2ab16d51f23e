"""What a replay adds for fleets: formations, passes, and whose upper hand was taken."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sim.battle.battle import Battle
from sim.core.arrays import Mask, only
from sim.core.driver import SIDES
from sim.core.places import Bits
from sim.fate.play.exchange import Exchange
from sim.fate.play.fleet.squadron import Squadron, berth
from sim.fate.play.replay import Recorder
from sim.fate.play.setup import Setup
from sim.fate.play.vessel import Vessel
from sim.system import Event


class Manoeuvre(NamedTuple):
    """How a ship took its action."""

    ships: Bits  # that took it
    together: Mask = False
    alone: Mask = False  # it broke away from its formation
    blocked: Mask = False  # its formation could not move


class FleetRecorder(Recorder):
    def __init__(self, setup: Setup, events: list[Event]) -> None:
        super().__init__(setup, events)
        self._formations: dict[tuple[int, int], str] = {}

    def _names(self, squadron: Squadron, ships: Bits) -> list[str]:
        return [
            self.name(squadron.roster.side, only(who))
            for place, who in enumerate(squadron.who)
            if only(ships) >> place & 1
        ]

    def _formation(self, squadron: Squadron, ships: Bits) -> str:
        side = squadron.roster.side
        number = 1 + sum(key[0] == side for key in self._formations)
        return self._formations.setdefault((side, only(ships)), f"formation {SIDES[side]}{number}")

    def _roll_call(self, squadron: Squadron) -> list[str]:
        present = only(squadron.present)
        return [
            f"{self._formation(squadron, ships).capitalize()}: {', '.join(self._names(squadron, ships & present))}."
            for ships in dict.fromkeys(np.ravel(squadron.mates).tolist())
            if ships & present
        ]

    def line_up(self, battle: Battle[Squadron, bool]) -> None:
        sides, order = battle.sides, []
        places = [enumerate(each.who) for each in sides]
        for side in (int(not each) for each in battle.turns):
            place, who = next(places[side])
            order += [(side, only(who))] if only(sides[side].present) >> place & 1 else []
        formations = (line for squadron in sides for line in self._roll_call(squadron))
        self.begin(order, battle.lasting(), *formations)

    def split(self, squadron: Squadron, round_: int) -> None:
        side = SIDES[squadron.roster.side]
        self.note(round_, "split", f"Side {side} splits.", *self._roll_call(squadron), side=side)

    def passed(self, ship: Vessel, to: Bits, round_: int) -> None:
        me = self.of(ship)
        for ally in self._names(berth(ship).squadron, to):
            self.note(
                round_, "pass", f"{me} passes the upper hand to {ally}.", ship=me, target=ally
            )

    def fleet_turn(
        self, exchange: Exchange, ship: Vessel, how: Manoeuvre, victims: Sequence[Bits]
    ) -> None:
        """`victims` lost an upper hand: to the actor, and to the defender."""
        own, foes = berth(ship).squadron, berth(ship).foes
        formation = self._formation(own, berth(ship).mates)
        lead = f"In {formation}, "
        if only(how.together):
            lead = f"{formation.capitalize()} moves as one: "
        elif only(how.alone):
            lead = "Breaking away, "
        elif only(how.blocked):
            lead = f"{formation.capitalize()} has acted and cannot move, so "
        after = self._roll_call(own) if only(how.alone) and only(exchange.award.opens) else []
        if only(exchange.award.closes):
            theirs = self._formation(foes, berth(exchange.at.enemy).mates)
            after.append(f"{formation.capitalize()} is close to {theirs}.")
        for part, others, victim in zip(
            (exchange.actor, exchange.defender), (foes, own), victims, strict=True
        ):
            verb = "strips the upper hand from" if only(part.strips) else "takes it from"
            after += [
                f"{self.of(part.ship)} {verb} {name}." for name in self._names(others, victim)
            ]
        self.turn(
            exchange,
            lead,
            *after,
            formation=formation,
            acting=self._names(own, how.ships),
            holders=[name for side in (own, foes) for name in self._names(side, side.holders)],
        )
