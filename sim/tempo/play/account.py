"""Changing a ship's tempo, bilge and health, and entering each change in its side's counters."""

from dataclasses import dataclass
from typing import Protocol

from sim.core.arrays import Lanes, Mask, is_zero, least, total
from sim.core.counters import Column
from sim.tempo.play.vessel import Vessel


class Ledger(Protocol):
    """Where one ship's doings are counted."""

    def add(self, name: str, amount: Column) -> None: ...

    def first(self, name: str, lanes: Mask, moment: int) -> None: ...


@dataclass(frozen=True)
class Account:
    ship: Vessel
    counts: Ledger

    def gain(self, source: str, tempo: Lanes) -> None:
        self.ship.tempo = total(self.ship.tempo, tempo)
        self.counts.add(f"tempo_from_{source}", tempo)

    def pay(self, use: str, tempo: Lanes) -> None:
        self.ship.tempo = self.ship.tempo - tempo
        self.counts.add(f"tempo_on_{use}", tempo)

    def take_bilge(self, source: str, bilge: Lanes, preventable: bool = True) -> None:
        ship = self.ship
        self.counts.add(f"bilge_from_{source}", bilge)
        if preventable and not is_zero(ship.prevented):
            stopped = least(ship.prevented, bilge)
            ship.prevented, bilge = ship.prevented - stopped, bilge - stopped
            self.counts.add("bilge_out_prevented", stopped)
        ship.bilge = total(ship.bilge, bilge)

    def lose_bilge(self, way: str, bilge: Lanes) -> None:
        bilge = least(self.ship.bilge, bilge)
        self.ship.bilge = self.ship.bilge - bilge
        self.counts.add(f"bilge_out_{way}", bilge)

    def hurt(self, cause: str, health: Lanes) -> Lanes:
        health = least(self.ship.health, health)
        self.ship.health = self.ship.health - health
        self.counts.add(f"health_to_{cause}", health)
        return health
