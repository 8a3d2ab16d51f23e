"""What a replay adds for fleets: formations, passes, and whose upper hand was taken."""

from typing import Any

from sim.core.lanes import only
from sim.fate.exchange import Exchange
from sim.fate.fleet.squadron import Squadron
from sim.fate.fleet.turn import Turn
from sim.fate.replay import Log
from sim.fate.setup import Tables
from sim.system import SIDES


class FleetLog(Log):
    def __init__(self, tables: Tables) -> None:
        super().__init__(tables)
        self._formations: dict[tuple[int, int], str] = {}

    def _at(self, squadron: Squadron, place: Any) -> str:
        return self.name(squadron.sheets.side, int(squadron.who[only(place), 0]))

    def _names(self, squadron: Squadron, ships: int) -> list[str]:
        return [self._at(squadron, place) for place in range(squadron.size) if ships >> place & 1]

    def _formation(self, squadron: Squadron, ships: int) -> str:
        side = squadron.sheets.side
        number = 1 + sum(key[0] == side for key in self._formations)
        return self._formations.setdefault((side, ships), f"formation {SIDES[side]}{number}")

    def _roll_call(self, squadron: Squadron) -> list[str]:
        present = only(squadron.present)
        return [
            f"{self._formation(squadron, ships).capitalize()}: {', '.join(self._names(squadron, ships & present))}."
            for ships in dict.fromkeys(squadron.mates[:, 0].tolist())
            if ships & present
        ]

    def line_up(self, squadrons: list[Squadron], is_a: Any, places: Any) -> None:
        sides = [0 if a_acts else 1 for a_acts in is_a]
        order = [
            (side, int(squadrons[side].who[at, 0])) for side, at in zip(sides, places, strict=True)
        ]
        self.begin(order, *(line for squadron in squadrons for line in self._roll_call(squadron)))

    def split(self, squadron: Squadron, round_: int) -> None:
        side = SIDES[squadron.sheets.side]
        self.note(round_, "split", f"Side {side} splits.", *self._roll_call(squadron), side=side)

    def fleet_turn(self, turn: Turn, exchange: Exchange) -> None:
        own, foes, me = turn.own, turn.foes, self.of(turn.ship)
        if only(turn.passed_to) >= 0:
            ally = self._at(own, turn.passed_to)
            self.note(
                turn.round, "pass", f"{me} passes the upper hand to {ally}.", ship=me, target=ally
            )
        broke_away = only(turn.alone) and only(exchange.opens)
        formation = self._formation(own, only(turn.ship.mates))
        lead = f"In {formation}, "
        if only(turn.together):
            lead = f"{formation.capitalize()} moves as one: "
        elif only(turn.alone):
            lead = "Breaking away, "
        elif only(turn.blocked):
            lead = f"{formation.capitalize()} has acted and cannot move, so "
        after = self._roll_call(own) if broke_away else []
        if only(exchange.closes):
            theirs: Any = exchange.at.enemy
            after.append(
                f"{formation.capitalize()} is close to {self._formation(foes, only(theirs.mates))}."
            )
        for part, others, victim in zip(
            (exchange.actor, exchange.defender), (foes, own), turn.victims, strict=True
        ):
            if only(victim) >= 0:
                verb = "strips the upper hand from" if only(part.strips) else "takes it from"
                after.append(f"{self.of(part.vessel)} {verb} {self._at(others, victim)}.")
        self.turn(
            exchange,
            lead,
            *after,
            formation=formation,
            acting=self._names(own, only(turn.moving)),
            holders=[name for side in (own, foes) for name in self._names(side, only(side.hands))],
        )
