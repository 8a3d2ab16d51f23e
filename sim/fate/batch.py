"""Many small runs of duels that differ only in their ships, played in one pass.

A turn costs about a millisecond of Python however few battles it holds, and a table of matchups
or a search for a fix is hundreds of small runs. Each comes out just as it would alone.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sim.core.books import Books
from sim.core.dice import battle_keys
from sim.core.lanes import Lanes, Mask
from sim.fate import counters
from sim.fate.duel import Duel
from sim.fate.script import ScriptedCaptain
from sim.fate.setup import Tables
from sim.spec.matchup import Matchup, Side
from sim.system import Battles


def kind_of(matchup: Matchup) -> Hashable | None:
    """Equal for duels that can share a pass. A modifier may name a ship's place, so it cannot."""
    if not matchup.is_duel or matchup.has_optimal or matchup.modifiers:
        return None
    return matchup.rules, *(side.strategy for side in matchup.sides)


class _Books(Books):
    """Keeps the by-round series of each run apart."""

    def __init__(self, runs: int, size: int, dtype: Any) -> None:
        super().__init__(runs * size, dtype)
        self.runs, self.all = runs, np.arange(runs).repeat(size)
        self.run = self.all
        self.counts: dict[str, dict[int, Any]] = {}

    def keep(self, rows: Any) -> None:
        super().keep(rows)
        self.run = self.run.take(rows)

    def close(self) -> Any:
        self.run = self.all
        return super().close()

    def note(self, name: str, round_: int, values: Lanes, live: Mask) -> None:
        rounds = self.counts.setdefault(name, {})
        rounds[round_] = rounds.get(round_, 0) + np.bincount(
            self.run[values & live], minlength=self.runs
        )


def play(matchups: Sequence[Matchup], seed: int, start: int, stop: int) -> list[Battles]:
    def side(number: int) -> Side:
        ships = tuple(dict.fromkeys(each.sides[number].ships[0] for each in matchups))
        return replace(matchups[0].sides[number], ships=ships, formations=(0,) * len(ships))

    tables, size = Tables(replace(matchups[0], sides=(side(0), side(1)))), stop - start
    whos = []
    for sheets in tables.sheets:
        sheets.alone = True
        numbers = [sheets.ships.index(each.sides[sheets.side].ships[0]) for each in matchups]
        whos.append(np.repeat(numbers, size))
    a, b = (ScriptedCaptain(each.strategy) for each in matchups[0].sides)
    books = _Books(len(matchups), size, counters.counter_types(tables))
    keys = np.tile(battle_keys(seed, start, stop), len(matchups))
    played = Duel(tables, lambda first: (a, b)).play_lanes(keys, (whos[0], whos[1]), books)

    def run(number: int) -> Battles:
        own = slice(number * size, (number + 1) * size)
        rounds = range(1, int(played.rounds[own].max()) + 1)
        series = {
            name + power: [int(counts[each][number]) for each in rounds]
            for name, counts in books.counts.items()
            for power in ("", "^2")
        }
        columns = {name: column[own] for name, column in played.columns.items()}
        return Battles(played.outcome[own], played.ending[own], played.rounds[own], columns, series)

    return [run(number) for number in range(len(matchups))]
