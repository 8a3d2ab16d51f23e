"""A ship in many tempo battles."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import TypeAlias

import numpy as np

from sim.battle.battle import Battle
from sim.battle.sides import SideState
from sim.core.arrays import (
    Lanes,
    Mask,
    Rows,
    Width,
    anywhere,
    count,
    either,
    part,
    pick,
    total,
    when,
)
from sim.core.counters import Column, Counts
from sim.core.driver import Carried
from sim.scenario.house_rules.modifiers import Modifier
from sim.scenario.voyage.parts import OUT
from sim.tempo.reporting.metrics import SERIES
from sim.tempo.rules.ships import Ship
from sim.tempo.rules.switches import Rules

_LASTING = ("health", "bilge", "crew_size", "magnitude")


@dataclass(eq=False)
class Vessel(SideState):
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
        zero = width.type(0)
        tempo = rules.start_tempo if ship.start_tempo is None else ship.start_tempo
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
    def gone(self) -> Mask:
        return either(self.health <= 0, self.routed)

    def status(self, name: str) -> Lanes:
        whole = self.number(self.ship.health)
        if name == "used":
            return pick(self.gone, whole, whole - self.health)
        return count(self.gone) if name == "out" else {"ships": 1, "whole": whole}.get(name, 0)

    @property
    def by_round(self) -> Mapping[str, Column]:
        return {name: getattr(self, name) for name in SERIES}

    def count_end(self, counts: Counts) -> None:
        counts.set("health_left", self.health)
        counts.set("tempo_on_left", self.tempo)
        counts.set("bilge_out_left", self.bilge)
        counts.set("captured", self.routed)

    def lasting(self) -> Mapping[str, Column]:
        return {OUT: self.gone, **{name: getattr(self, name) for name in _LASTING}}

    def carry(self, carried: Carried) -> None:
        for name in _LASTING:
            setattr(self, name, carried[name][0].astype(self.width))
        self.routed = anywhere((carried[OUT][0] != 0) & (self.health > 0))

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


TempoBattle: TypeAlias = Battle[Vessel, Lanes]  # its range is a band, from 0 for close
