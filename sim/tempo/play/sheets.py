"""The numbers that never change in a battle, for whichever ship or character acts in each lane."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from sim.core.arrays import Integers, Lanes, Mask, Width
from sim.scenario.house_rules.modifiers import Modifier
from sim.scenario.matchup import Matchup
from sim.scenario.settings.characters import MOST_CHARACTERS
from sim.tempo.rules.characters import Character
from sim.tempo.rules.charms import charms_in
from sim.tempo.rules.health_track import steps_of
from sim.tempo.rules.ships import MOST_SHIPS, Ship
from sim.tempo.rules.switches import Rules

_SHARED = ("damage", "defence", "soak")  # a ship has these too
_NOBODY = Character("", health=0)


def rules_of(matchup: Matchup) -> Rules:
    assert isinstance(matchup.rules, Rules)
    return matchup.rules


def ships_of(matchup: Matchup, side: int | None = None) -> list[Ship]:
    """One side's, or both sides'."""
    sides = matchup.sides if side is None else [matchup.sides[side]]
    return [ship for each in sides for ship in each.ships if isinstance(ship, Ship)]


def personal(to: str) -> str:
    """What a modifier to a character's number is kept under."""
    return f"character.{to}" if to in _SHARED else to


def wound_steps(ship: Ship, rules: Rules) -> list[tuple[int, int]]:
    """For each rise in the wound penalty: the health below which it applies, and how much it is."""
    usual = zip(rules.wound_sixths, rules.wound_penalties, strict=True)
    steps = (
        steps_of(ship.health_track, ship.health)
        if ship.health_track
        else [(ship.health * sixths // 6, penalty) for sixths, penalty in usual]
    )
    before = [0, *(penalty for _, penalty in steps)]
    return [
        (ship.health - lost, now - was) for (lost, now), was in zip(steps, before, strict=False)
    ]


class Figures:
    """Columns with an entry for each of some ships or characters. One that all share is a scalar."""

    def __init__(self, rows: Sequence[Mapping[str, Any]], width: Width) -> None:
        self.columns: dict[str, Any] = {}
        for name in dict.fromkeys(name for row in rows for name in row):
            values = [row.get(name, 0) for row in rows]
            kind = bool if isinstance(values[0], bool) else width
            self.columns[name] = values[0] if len({*values}) == 1 else np.array(values, kind)

    def of(self, name: str, index: Lanes) -> Any:
        column = self.columns[name]
        return column.take(index, mode="wrap") if isinstance(column, np.ndarray) else column


class Sheet:
    """Some `Figures` as attributes, each looked up when it is first read."""

    def __init__(self, figures: Figures, index: Lanes) -> None:
        self._figures, self._index = figures, index

    def __getattr__(self, name: str) -> Any:
        found = self.__dict__[name] = self._figures.of(name, self._index)
        return found


def _numbers(record: Ship | Character) -> dict[str, Any]:
    return {key: each for key, each in record.written.items() if isinstance(each, int)}


class Roster:
    """One side's ships and listed characters, with the house rules that reach each."""

    def __init__(self, matchup: Matchup, side: int, width: Width) -> None:
        self.side, self.width, self.rules = side, width, rules_of(matchup)
        self.ships = ships = ships_of(matchup, side)
        self.size, self.most_officers = len(ships), max(each.officers for each in ships)
        self.most_aboard = max(len(each.characters) for each in ships)
        self.seats = [(n, m) for n, ship in enumerate(ships) for m in range(len(ship.characters))]
        self.captains = {  # by ship, the row of each listed one
            n: self.seats.index((n, each.captain))
            for n, each in enumerate(ships)
            if each.captain is not None
        }
        self.member_bits = np.left_shift(
            1, np.arange(MOST_CHARACTERS + 1, dtype=width), dtype=width
        )
        self.may_flee, self.scene = matchup.may_flee[side], matchup.scene
        reaching = [matchup.modifiers_of(side, n) for n in range(self.size)]
        self._modifiers = [m for m in matchup.modifiers if any(m in own for own in reaching)]
        self.modifiers: dict[str, list[tuple[int, Modifier]]] = {}
        for number, each in enumerate(self._modifiers):
            to = personal(each.to) if each.character else each.to
            self.modifiers.setdefault(to, []).append((number, replace(each, to=to)))
        charms = charms_in(matchup)
        has = [
            {c.option: matchup.covers(c.ship, side, n) for c in charms} for n in range(self.size)
        ]
        self.charms = {c.option: c for c in charms if any(own[c.option] for own in has)}
        self.figures = Figures(
            [self._of_ship(n, reaching[n]) | has[n] for n in range(self.size)], width
        )
        self.wound_steps = max(len(wound_steps(each, self.rules)) for each in ships)
        accuracies = [each.accuracy for each in ships]  # with one row, if they are all alike
        self.accuracies = np.array(accuracies[: 1 if len({*accuracies}) == 1 else None], np.int8)
        # The last row stands for a seat that a ship lacks.
        rows = [self._of_character(*seat) for seat in self.seats]
        self.personal = Figures([*rows, rows[0] if rows else _numbers(_NOBODY)], width)
        self.rows = np.full((MOST_CHARACTERS + 1, self.size), len(rows), np.intp)
        for row, (ship, member) in enumerate(self.seats):
            self.rows[member, ship] = row

    def column(self, name: str) -> Lanes:
        """One of the ships' figures, to stand beside a table."""
        found: Lanes = self.figures.of(name, np.arange(self.size, dtype=np.intp)[:, None])
        return self.width.type(found) if isinstance(found, int) else found

    def attack_of(self, index: Lanes, standing: Lanes) -> Lanes:
        """The dice to attack of a ship's characters who are up."""
        return self._attacks.take((index << self.most_aboard) + standing) if self.seats else 0

    @cached_property
    def _attacks(self) -> Integers:
        sums = [
            sum(each.attack for member, each in enumerate(ship.characters) if up >> member & 1)
            for ship in self.ships
            for up in range(1 << self.most_aboard)
        ]
        return np.array(sums, self.width)

    def _of_ship(self, number: int, reaching: Sequence[Modifier]) -> dict[str, Any]:
        ship, rules = self.ships[number], self.rules
        found = _numbers(ship) | {
            "flood_steps": max(ship.weight, 1) - 1,
            "flood_at": rules.flood_step * max(ship.weight, 1),
            "base_income": ship.crew_might + ship.crew_drill - ship.weight,
            "crew_guard": ship.crew_drill + rules.might_defence[ship.crew_might],
            "rout_difficulty": rules.rout_difficulty
            + rules.poor_drill_rout * (ship.crew_drill == 0)
            + ship.crew_size,
            "order_bonus": rules.order_drill * (ship.crew_drill - 1),
            "bit": 1 << number,
            "captain": MOST_CHARACTERS if ship.captain is None else ship.captain,
        }
        for step, (below, more) in enumerate(wound_steps(ship, rules)):
            found |= {f"wound_{step}_below": below, f"wound_{step}": more}
        for n, each in enumerate(self._modifiers):
            found[f"modifier_{n}"] = each in reaching
            found[f"owner_{n}"] = sum(each.is_of(c) << m for m, c in enumerate(ship.characters))
        return found

    def _of_character(self, number: int, member: int) -> dict[str, Any]:
        ship = self.ships[number]
        own = ship.characters[member]
        return _numbers(own) | {
            "pool": ship.officer_pool if own.pool is None else own.pool,
            "ship": number,
            "ship_bit": 1 << number,
            "member": member,
            "bit": 1 << member,
            "officer": ship.officers + member + 1,
            # By their seat, so that leaving one ashore changes no dice on another ship.
            "dice": MOST_SHIPS + MOST_CHARACTERS * number + member,
        }

    def at_start(self, number: int) -> dict[str, Lanes | Mask]:
        """A ship's columns, as `Vessel` names them."""
        ship, rules = self.ships[number], self.rules
        zeros = ("patched", "prevented", "worst_flood", "order_dice", "next_roll")
        return {
            "health": ship.health - ship.start_damage,
            "bilge": ship.start_bilge,
            "tempo": rules.start_tempo if ship.start_tempo is None else ship.start_tempo,
            "crew_size": ship.crew_size,
            "magnitude": rules.magnitude_base + ship.crew_size,
            "standing": (1 << len(ship.characters)) - 1,
            **dict.fromkeys(zeros, 0),
            "ready": ship.start_ready,
            "has_closed": rules.start_range == 0,
            **dict.fromkeys(("aimed", "prone", "routed", "fled"), False),
        }
