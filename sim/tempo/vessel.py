"""A ship of the tempo system in many battles at once, and what its captain can see."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.core.lanes import Lanes, Mask, count, either, least, total, when
from sim.spec.modifiers import Modifier
from sim.tempo.questions import NEVER, SHEET
from sim.tempo.ships import Ship
from sim.tempo.switches import Rules

STATE = (
    "health",
    "bilge",
    "tempo",
    "patched",
    "prevented",
    "worst_flood",
    "ready",
    "aimed",
    "order_dice",
    "next_roll",
    "crew_size",
    "magnitude",
    "prone",
    "routed",
    "rammer",
    "boarder",
    "obstructed",
    "flooded",
    "seen_bilge",
    "seen_tempo",
    "assessed_in",
)


class Vessel:
    """State that a matchup never touches stays a scalar, and costs nothing."""

    def __init__(
        self,
        ship: Ship,
        rules: Rules,
        modifiers: tuple[Modifier, ...],
        size: int,
        dtype: np.dtype[Any],
        add: Callable[[str, Lanes], None],
    ) -> None:
        self.ship, self.rules, self.modifiers, self.add, self.number = (
            ship,
            rules,
            modifiers,
            add,
            dtype.type,
        )
        self.health: Lanes = np.full(size, ship.health - ship.start_damage, dtype)
        self.bilge: Lanes = np.full(size, ship.start_bilge, dtype)
        start = rules.start_tempo if ship.start_tempo is None else ship.start_tempo
        self.tempo: Lanes = np.full(size, start, dtype)
        self.crew_size: Lanes = dtype.type(ship.crew_size)
        self.magnitude: Lanes = dtype.type(rules.magnitude_base + ship.crew_size)
        zero: Lanes = dtype.type(0)
        self.patched = self.prevented = self.worst_flood = self.order_dice = self.next_roll = zero
        self.seen_bilge = self.seen_tempo = self.assessed_in = zero
        self.ready: Mask = ship.start_ready
        no: Mask = False
        self.aimed = self.prone = self.routed = self.rammer = self.boarder = self.obstructed = (
            self.flooded
        ) = no
        add("tempo_start", start)
        add("bilge_start", ship.start_bilge)

    def keep(self, rows: Any) -> None:
        for name in STATE:
            if isinstance(lanes := getattr(self, name), np.ndarray):
                setattr(self, name, lanes.take(rows))

    @property
    def out(self) -> Mask:
        return either(self.health <= 0, self.routed)

    @property
    def penalty(self) -> Lanes:
        step = self.rules.penalty_step
        return (
            self.bilge + (step - 1) if self.rules.penalty_rounds == "up" else self.bilge
        ) // step

    @property
    def wound_penalty(self) -> Lanes:
        whole, rules = self.ship.health, self.rules
        counted, terms, last = total(self.health, self.patched), [], 0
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

    def gain(self, source: str, tempo: Lanes) -> None:
        self.tempo = total(self.tempo, tempo)
        self.add(f"tempo_from_{source}", tempo)

    def pay(self, use: str, tempo: Lanes) -> None:
        self.tempo = self.tempo - tempo
        self.add(f"tempo_on_{use}", tempo)

    def take_bilge(self, source: str, bilge: Lanes, preventable: bool = True) -> None:
        self.add(f"bilge_from_{source}", bilge)
        if preventable and isinstance(self.prevented, np.ndarray):
            stopped = least(self.prevented, bilge)
            self.prevented, bilge = self.prevented - stopped, bilge - stopped
            self.add("bilge_out_prevented", stopped)
        self.bilge = total(self.bilge, bilge)

    def lose_bilge(self, way: str, bilge: Lanes) -> None:
        bilge = least(self.bilge, bilge)
        self.bilge = self.bilge - bilge
        self.add(f"bilge_out_{way}", bilge)

    def hurt(self, cause: str, health: Lanes) -> Lanes:
        health = least(self.health, health)
        self.health = self.health - health
        self.add(f"health_to_{cause}", health)
        return health


@dataclass
class Sea:
    """Both ships and the range between them."""

    ships: tuple[Vessel, Vessel]
    range: Lanes

    @property
    def boarding(self) -> Mask:
        return either(*(ship.boarder for ship in self.ships))

    @property
    def engaged(self) -> Mask:
        return either(self.boarding, *(ship.rammer for ship in self.ships))


@dataclass
class Situation:
    """One ship's view. A strategy sees the enemy's bilge and tempo as last assessed."""

    sea: Sea
    me: Vessel
    enemy: Vessel
    round: int
    officer: int = 0
    sees_all: bool = False
    memo: dict[str, Mask] | None = None

    def read(self, name: str) -> Lanes:
        whose, _, fact = name.rpartition(".")
        if whose == "cost":
            return self.me.rules.cost(fact)
        ship = self.enemy if whose else self.me
        if whose and fact in ("bilge", "tempo") and not self.sees_all:
            return getattr(self.me, f"seen_{fact}")
        match fact:
            case "range" | "engaged" | "boarding":
                return getattr(self.sea, fact)
            case "round" | "officer":
                return getattr(self, fact)
            case "rounds_left":
                return ship.rules.max_rounds - self.round
            case "max_health":
                return ship.ship.health
            case "accuracy":
                return np.array(ship.ship.accuracy, np.int8).take(self.sea.range)
            case "since_assess":
                never = ship.assessed_in == 0
                return (
                    ship.number(self.round)
                    - ship.assessed_in
                    + count(never) * ship.number(NEVER - self.round)
                )
        return getattr(ship.ship if fact in SHEET else ship, fact)

    def turned(self) -> "Situation":
        return Situation(self.sea, self.enemy, self.me, self.round)

    def bonus(self, to: str) -> Lanes:
        """What the house rules' modifiers add. They are the game master's, so nothing is hidden."""
        modifiers = [each for each in self.me.modifiers if each.to == to]
        if not modifiers:
            return 0
        view = Situation(self.sea, self.me, self.enemy, self.round, sees_all=True)
        return total(
            *(
                when(m.when.holds(view) if m.when else True, self.me.number(m.add))
                for m in modifiers
            )
        )

    def stat(self, name: str) -> Lanes:
        return total(self.me.number(getattr(self.me.ship, name)), self.bonus(name))
