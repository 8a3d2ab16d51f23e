"""The ships of many tempo battles, and the range between them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from sim.core.arrays import Lanes, Mask, Rows, Width, count, either, folded, part, pick, total, when
from sim.core.driver import BattleProgress, State
from sim.scenario.house_rules.modifiers import Modifier
from sim.scenario.scene.definition import SideStatus
from sim.scenario.scene.referee import Referee
from sim.tempo.rules.ships import Ship
from sim.tempo.rules.switches import Rules


@dataclass(eq=False)
class Vessel:
    """Its lanes are replaced, never changed in place. One that a matchup never touches stays a scalar."""

    ship: Ship
    rules: Rules
    modifiers: tuple[Modifier, ...]
    width: Width
    health: Lanes
    bilge: Lanes
    tempo: Lanes
    crew_size: Lanes
    magnitude: Lanes
    patched: Lanes
    prevented: Lanes
    worst_flood: Lanes
    order_dice: Lanes
    next_roll: Lanes
    seen_bilge: Lanes
    seen_tempo: Lanes
    assessed_in: Lanes
    ready: Mask
    aimed: Mask = False
    prone: Mask = False
    routed: Mask = False
    rammer: Mask = False
    boarder: Mask = False
    obstructed: Mask = False

    @classmethod
    def at_start(
        cls, ship: Ship, rules: Rules, modifiers: tuple[Modifier, ...], size: int, width: Width
    ) -> "Vessel":
        zero, tempo = (
            width.type(0),
            rules.start_tempo if ship.start_tempo is None else ship.start_tempo,
        )
        return cls(
            ship,
            rules,
            modifiers,
            width,
            health=np.full(size, ship.health - ship.start_damage, width),
            bilge=np.full(size, ship.start_bilge, width),
            tempo=np.full(size, tempo, width),
            crew_size=width.type(ship.crew_size),
            magnitude=width.type(rules.magnitude_base + ship.crew_size),
            patched=zero,
            prevented=zero,
            worst_flood=zero,
            order_dice=zero,
            next_roll=zero,
            seen_bilge=zero,
            seen_tempo=zero,
            assessed_in=zero,
            ready=ship.start_ready,
        )

    def take(self, rows: Rows) -> "Vessel":
        return replace(
            self, **{each.name: part(getattr(self, each.name), rows) for each in fields(self)}
        )

    def number(self, value: int) -> Lanes:
        """A scalar of the battle's own type, so that sums with it have room."""
        return self.width.type(value)

    @property
    def out(self) -> Mask:
        return either(self.health <= 0, self.routed)

    def status(self, name: str) -> Lanes:
        """How it stands, as a scene reads it."""
        whole = self.number(self.ship.health)
        if name == "used":
            return pick(self.out, whole, whole - self.health)
        return count(self.out) if name == "out" else {"ships": 1, "whole": whole}.get(name, 0)

    @property
    def penalty(self) -> Lanes:
        step = self.rules.penalty_step
        return (
            self.bilge + (step - 1) if self.rules.penalty_rounds == "up" else self.bilge
        ) // step

    @property
    def wound_penalty(self) -> Lanes:
        return self.wound_penalty_at(total(self.health, self.patched))

    def wound_penalty_at(self, counted: Lanes) -> Lanes:
        whole, rules, terms, last = self.ship.health, self.rules, [], 0
        for sixths, penalty in zip(rules.wound_sixths, rules.wound_penalties, strict=True):
            terms.append(when(counted < whole - whole * sixths // 6, penalty - last))
            last = penalty
        return total(*terms)

    @property
    def flood_at(self) -> int:
        return self.rules.flood_step * max(self.ship.weight, 1)

    @property
    def income(self) -> Lanes:
        return self.crew_size + (self.ship.crew_might + self.ship.crew_drill - self.ship.weight)


@dataclass
class TempoState(State):
    progress: BattleProgress
    ships: tuple[Vessel, Vessel]
    range: Lanes
    a_first: Mask = True
    referee: Referee | None = None

    def take(self, rows: Rows) -> "TempoState":
        a, b = (ship.take(rows) for ship in self.ships)
        return TempoState(
            self.progress.take(rows),
            (a, b),
            part(self.range, rows),
            folded(part(self.a_first, rows)),
            self.referee and self.referee.take(rows),
        )

    @property
    def statuses(self) -> list[SideStatus]:
        return [ship.status for ship in self.ships]

    @property
    def beaten(self) -> tuple[Mask, Mask]:
        if self.referee:
            return self.referee.beaten(self.statuses)
        return self.ships[0].out, self.ships[1].out

    @property
    def order(self) -> Sequence[Mask]:
        return [self.a_first]

    @property
    def boarding(self) -> Mask:
        return either(*(ship.boarder for ship in self.ships))

    @property
    def engaged(self) -> Mask:
        return either(self.boarding, *(ship.rammer for ship in self.ships))
