"""A Fate matchup compiled for play. The duel, the fleet and the solver all read this."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sim.core.dice import SET_UP, TurnDice
from sim.core.lanes import Lanes, Mask, narrowest
from sim.fate.hull import Hulls
from sim.fate.ships import SKILLS, Ship
from sim.fate.switches import Rules
from sim.spec.matchup import Matchup
from sim.spec.modifiers import Modifier

SHEET = (*SKILLS, "boxes", "consequences", "merchant")
_TIE_BREAK, _FIRST_SIDE = 1, 2


class Sheets:
    """One side's ships in a canonical order, so that the order of listing changes no roll."""

    def __init__(self, matchup: Matchup, side: int, dtype: np.dtype[Any]) -> None:
        listed = matchup.sides[side]
        self.side, self.alone = side, len(listed.ships) == 1

        def identity(index: int) -> str:
            return repr((listed.ships[index], matchup.modifiers_of(side, index)))

        def place(index: int) -> tuple[list[str], int, str]:
            own = listed.formations[index]
            mates = [identity(i) for i, each in enumerate(listed.formations) if each == own]
            return sorted(mates), own, identity(index)

        self.listed = sorted(range(len(listed.ships)), key=place)
        self.ships: list[Ship] = [listed.ships[index] for index in self.listed]
        self.formations = [listed.formations[index] for index in self.listed]
        self._stats = {
            name: _column(
                [getattr(s, name) for s in self.ships], bool if name == "merchant" else dtype
            )
            for name in (*SHEET, "start_invokes")
        }
        self._modifiers: dict[str, list[tuple[Modifier, Any]]] = {}
        for each in matchup.modifiers:
            adds = [each.add * matchup.covers(each.ship, side, index) for index in self.listed]
            if any(adds):
                self._modifiers.setdefault(each.to, []).append((each, _column(adds, dtype)))

    def stat(self, name: str, who: Lanes) -> Lanes:
        return _entry(self._stats[name], who)

    def modifiers(self, to: str, who: Lanes) -> list[tuple[Modifier, Lanes]]:
        return [(each, _entry(adds, who)) for each, adds in self._modifiers.get(to, ())]


def _column(values: Sequence[Any], dtype: Any) -> Any:
    """A scalar where all the ships agree, which the lanes then fold away."""
    column = np.array(values, dtype)
    return column[0] if len(set(values)) == 1 else column


def _entry(column: Any, who: Lanes) -> Lanes:
    return column.take(who) if isinstance(column, np.ndarray) else column


class Tables:
    def __init__(self, matchup: Matchup, wide: bool = False) -> None:
        """With `wide` every number is an int64, which tests hold the narrow types against."""
        self.matchup = matchup
        self.rules: Rules = matchup.rules
        ships = [ship for side in matchup.sides for ship in side.ships]
        self.hulls = Hulls(ships, self.rules)
        self.wide = wide
        rules = self.rules
        fate = min(rules.fate_points_per_roll, max(ship.fate_points for ship in ships))
        skills = [0, *(getattr(ship, skill) for ship in ships for skill in SKILLS)]
        # No total, margin or gap between a margin and a goal can pass this.
        self.largest = (
            max(skills)
            - min(skills)
            + 8
            + (rules.max_invokes + fate + 1) * rules.invoke_bonus
            + abs(rules.rake_bonus)
            + abs(rules.return_fire_bonus)
            + (rules.long_range_penalty or 0)
            + 2 * sum(abs(each.add) for each in matchup.modifiers)
        )
        self.dtype = self.holding(self.largest + self.hulls.width + rules.style_margin + 2)
        self.sheets = (Sheets(matchup, 0, self.dtype), Sheets(matchup, 1, self.dtype))
        # Where no skill depends on the ship, the range or the moment, each is worked out once.
        self.plain = (
            all(len({replace(ship, name="") for ship in side.ships}) == 1 for side in matchup.sides)
            and not (matchup.modifiers or rules.long_range_penalty)
            and not any(ship.guile > 0 for ship in ships)
        )
        self.fixed_contests: dict[tuple[str, int], tuple[Lanes, Lanes]] = {}

    def holding(self, bound: int) -> np.dtype[Any]:
        return np.dtype(np.int64) if self.wide else narrowest(bound)

    def draw(self, keys: Any, side: int, ship: int) -> Lanes:
        """Among equal pilots, the higher draw acts first."""
        return TurnDice(keys, SET_UP, side, ship).uniform(_TIE_BREAK)

    def side_a_leads(self, keys: Any) -> Mask:
        """Where `first` names a side or draws one."""
        if self.rules.first == "random":
            return TurnDice(keys, SET_UP, 0).uniform(_FIRST_SIDE) < 1 << 31
        return self.rules.first == "a"
