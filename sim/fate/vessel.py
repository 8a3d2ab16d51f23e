"""A ship in many battles at once, and what its captain can see."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sim.core.dice import TurnDice
from sim.core.lanes import Lanes, Mask, both, but, count, least, most, some, total, when
from sim.fate.hull import FACTS, TAKEN_OUT
from sim.fate.setup import SHEET, Sheets, Tables
from sim.fate.switches import ACTIONS, RETURN_FIRE

ROLLS = (*ACTIONS, RETURN_FIRE)
_ALONE = {"allies": 0, "formation_size": 1, "place": 1, "can_move": True}


@dataclass
class Vessel:
    """Its arrays are replaced and never changed in place, so a shallow copy is a snapshot."""

    tables: Tables
    sheets: Sheets
    who: Lanes
    hull: Lanes
    bank: Lanes
    fate: Lanes
    hand: Mask
    _facts: dict[str, Lanes] = field(default_factory=dict, init=False)
    _stats: dict[str, Lanes] = field(default_factory=dict, init=False)

    def snapshot(self) -> "Vessel":
        return Vessel(
            self.tables, self.sheets, self.who, self.hull, self.bank, self.fate, self.hand
        )

    def fact(self, name: str) -> Lanes:
        if name in SHEET:
            if name not in self._stats:
                self._stats[name] = self.sheets.stat(name, self.who)
            return self._stats[name]
        if name in FACTS:
            if name not in self._facts:
                self._facts[name] = self.tables.hulls.facts[name].take(self.hull, mode="wrap")
            return self._facts[name]
        if name == "bank_full":
            return self.bank >= self.tables.rules.max_invokes
        if name == "guard":
            return most(self.fact("pilot"), self.fact("physique"))
        return {"invokes": self.bank, "fate_points": self.fate, "upper_hand": self.hand}[name]

    def among_others(self, name: str, other: "Vessel", close: Mask) -> Lanes:
        """The facts that only a fleet makes interesting, as they stand for a ship alone."""
        if name == "engaged":
            return close
        return both(close, other.fact("merchant")) if name == "near_merchant" else _ALONE[name]

    @property
    def purse(self) -> Lanes:
        """The most that it can spend on one roll."""
        return total(self.bank, least(self.fate, self.tables.rules.fate_points_per_roll))

    def spend(self, invokes: Lanes) -> Lanes:
        """Pay from the bank first. Returns the fate points that it took."""
        if not isinstance(invokes, np.ndarray) and not invokes:
            return 0
        points = most(invokes - self.bank, 0) if isinstance(self.fate, np.ndarray) else 0
        self.bank = total(self.bank - invokes, points)
        self.fate = self.fate - points
        return points

    def take(self, hit: Lanes) -> tuple[Lanes, Mask]:
        """Absorb a hit. Returns the consequences taken, and where it took the ship out."""
        struck = hit > 0
        if not some(struck):
            return 0, False
        self.hull, consequences = self.tables.hulls.absorb(self.hull, hit)
        self._facts = {}
        sunk = struck & (self.hull == TAKEN_OUT)
        self.hand = but(self.hand, sunk)
        return consequences, sunk

    def earn(self, invokes: Lanes) -> Lanes:
        """Bank invokes. Returns those lost to the cap."""
        if not isinstance(invokes, np.ndarray) and not invokes:
            return 0
        wanted = self.bank + invokes
        self.bank = least(wanted, self.tables.rules.max_invokes)
        return wanted - self.bank


AMONG_OTHERS = (*_ALONE, "engaged", "near_merchant")


@dataclass
class Situation:
    """One ship facing another: the view that conditions read."""

    me: Vessel
    enemy: Vessel  # or the ally, when the question is whom to pass to
    close: Mask
    round: int
    dice: Any = None
    action: str = "hold"
    margin: Lanes = 0
    # Only `optimal` looks at these: a broadside's other number, and the ships before an award.
    beside: Lanes = 0
    origin: "Situation | None" = None
    memo: dict[str, Mask] | None = None

    def read(self, name: str) -> Lanes:
        whose, _, fact = name.rpartition(".")
        ship, other = (self.enemy, self.me) if whose else (self.me, self.enemy)
        if fact in AMONG_OTHERS:
            return ship.among_others(fact, other, self.close)
        if fact == "edge":
            mine, theirs = (
                total(
                    one.fact("shoot") + np.int16(0),
                    one.fact("guard"),
                    one.among_others("allies", two, self.close),
                )
                for one, two in ((ship, other), (other, ship))
            )
            return mine - theirs
        match name:
            case "range":
                return count(self.close)
            case "round":
                return self.round
            case "rounds_left":
                return self.me.tables.rules.max_rounds - self.round
            case "action":
                return ROLLS.index(self.action)
            case "all_in":
                bonus = np.int16(self.me.tables.rules.invoke_bonus)
                return (self.me.bank - self.enemy.bank) * bonus + self.margin
            case "margin":
                return self.margin
            case (
                "max_invokes" | "invoke_bonus" | "style_margin" | "rake_bonus" | "return_fire_bonus"
            ):
                return getattr(self.me.tables.rules, name)
        return ship.fact(fact)

    def turned(self) -> "Situation":
        """The same moment, as the enemy sees it."""
        return Situation(self.enemy, self.me, self.close, self.round, self.dice)

    def about(
        self, action: str, margin: Lanes = 0, beside: Lanes = 0, memo: Any = None
    ) -> "Situation":
        return Situation(
            self.me,
            self.enemy,
            self.close,
            self.round,
            self.dice,
            action,
            margin,
            beside,
            memo=memo,
        )

    def bonus(self, to: str) -> Lanes:
        """What the house rules' modifiers add to one of my skills or rolls."""
        modifiers = self.me.sheets.modifiers(to, self.me.who)
        return total(*(when(m.when.holds(self) if m.when else True, add) for m, add in modifiers))

    def skill(self, name: str) -> Lanes:
        return total(self.me.fact(name), self.bonus(name))

    def draw(self, purpose: int, limit: Lanes) -> Lanes:
        dice: TurnDice = self.dice
        return dice.below(purpose, limit)
