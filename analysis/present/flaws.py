"""A roster's flaws in words, ranked by how much they would matter at a table."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from analysis.present.blocks import Heat, Picture
from analysis.results import Standing
from analysis.stats.balance import Flaw
from analysis.stats.summary import stalled
from sim.scenario.matchup import Written
from sim.scenario.settings.fields import fields_of
from sim.scenario.wording.names import the
from sim.scenario.wording.words import capital, listed, per_cent, some_of, spaced
from sim.system import System

_KINDS = {
    "bargain": "cheaper ship wins",
    "uneven": "unequal at one cost",
    "dominant": "dominant ship",
    "hopeless": "hopeless ship",
    "standoff": "standoff",
    "length": "wrong length",
}
_MOST_NAMED, _MOST_ON_A_PHONE = 2, 5
_A_WIN = 0.505  # a score that does not round to even


class Told(NamedTuple):
    weight: float
    kind: str
    text: str
    sides: tuple[str, str]  # of the battle that shows it
    settings: Mapping[str, object] = {}  # and what else that battle needs


@dataclass(frozen=True)
class Roster:
    system: System
    sheets: Mapping[str, Written]  # by name

    @classmethod
    def of(cls, system: System, rows: Sequence[Written]) -> "Roster":
        return cls(system, {each["name"]: each for each in rows})

    @property
    def costs(self) -> dict[str, float | None]:
        return {name: each["cost"] for name, each in self.sheets.items()}

    @property
    def stats(self) -> list[str]:
        """The main ones, and the optional ones that some ship has."""
        tuning, sheets = self.system.tuning, self.sheets.values()
        return [*tuning.tunable, *(k for k in tuning.optional if any(s.get(k) for s in sheets))]

    @property
    def boons(self) -> list[str]:
        """Those of which more should be better."""
        return [each for each in self.stats if each not in self.system.tuning.burdens]

    def priced(self, name: str) -> str:
        cost = self.costs[name]
        return name if cost is None else f"{name} (cost {cost:g})"

    def weight(self, flaw: Flaw) -> float:
        """Players choose ships by their costs, so a cost that lies matters most."""
        costs, values = self.costs, flaw["rivals"].values()
        cost, lopsided = costs[flaw["ship"]], min(abs(each - 0.5) for each in values)
        match flaw["kind"]:
            case "bargain":
                ratio = max(costs[each] or 0 for each in flaw["rivals"]) / (cost or 0.5)
                return 0.9 + lopsided + min(math.log2(max(ratio, 1)), 2) * min(3 * lopsided, 0.4)
            case "dominant" | "hopeless":
                return lopsided + (0.6 if cost is None else 1.1 + 0.1 * min(len(values), 4))
            case "uneven":
                return 0.7 + lopsided
        return max(values) if flaw["kind"] == "standoff" else 0.3

    def _edge(self, victor: str, losers: Sequence[str]) -> str:
        """The stats in which it betters them all. Listed slots are counted."""
        specs, better = fields_of(self.system.ship), []
        for key in self.boons:
            mine, *others = (specs[key].points(self.sheets[n][key]) for n in (victor, *losers))
            if mine > max(others):
                better.append(f"{spaced(key)} ({mine} to {max(others)})")
        return f" It has the edge in {some_of(better, 3)}." if better else ""

    def _sentence(self, flaw: Flaw, how: str) -> str:
        ship, kind, cost = flaw["ship"], flaw["kind"], self.costs[flaw["ship"]]
        rivals, values = list(flaw["rivals"]), list(flaw["rivals"].values())
        subject, other, value = capital(the(ship)), the(rivals[0]), per_cent(values[0])
        if kind == "bargain":
            verb = "beats" if values[0] > _A_WIN else "holds its own against"
            dear = the(self.priced(rivals[0]))
            return f"{capital(the(self.priced(ship)))} {verb} {dear}{how}, with a score of {value}."
        if kind == "uneven":
            return f"{subject} and {other} both cost {cost:g}, but {the(ship)} scores {value}{how}."
        if kind == "standoff":
            return f"Nobody wins {value} of the battles between {the(ship)} and {other}."
        if kind == "length":
            return f"Only {value} of the battles between {the(ship)} and {other} last as long as you asked."
        verb, than, worst = ("beats", "more", f"{per_cent(min(values))} or more")
        if kind == "hopeless":
            verb, than, worst = ("loses to", "less", f"{per_cent(max(values))} at best")
        whom = "every other ship" if cost is None else f"every ship that costs as much or {than}"
        price = "" if cost is None else f" for its cost of {cost:g}"
        return f"{subject} is {kind}{price}: it {verb} {whom}{how}, and scores {worst}."

    def _briefly(self, flaw: Flaw) -> str:
        (rival, value), *_ = flaw["rivals"].items()
        if flaw["kind"] in ("dominant", "hopeless"):
            return the(flaw["ship"])
        return f"{the(flaw['ship'])} against {the(rival)} ({per_cent(value)})"

    def told(
        self, flaws: Sequence[Flaw], how: Callable[[Flaw], str] = lambda flaw: ""
    ) -> list[Told]:
        """The worst of each kind, which names the others. `how` may say how the ships played."""
        found = []
        ranked = sorted(flaws, key=lambda each: (each["kind"], -self.weight(each)))
        for kind, (worst, *others) in groupby(ranked, lambda each: each["kind"]):
            text, rivals = self._sentence(worst, how(worst)), list(worst["rivals"])
            if kind in ("bargain", "uneven", "dominant"):
                text += self._edge(worst["ship"], rivals)
            if others:
                alike = some_of(list(map(self._briefly, others)), _MOST_NAMED)
                text += f" The same goes for {alike}."
            found.append(Told(self.weight(worst), _KINDS[kind], text, (worst["ship"], rivals[0])))
        return sorted(found, key=lambda each: -each.weight)

    def described(self, name: str) -> str:
        """What sets it apart from the others, and its numbers."""
        traits, ship = self.system.report.traits, self.sheets[name]
        others = [each for each in self.sheets.values() if each is not ship]
        words = [
            word
            for stat, ends in traits.items()
            for word, way in zip(ends, (-1, 1), strict=True)
            if others and all(way * ship[stat] > way * each[stat] for each in others)
        ]
        keys = [*(traits or self.system.tuning.tunable)]
        keys += [each for each in self.system.tuning.optional if ship.get(each)]
        numbers = ", ".join(f"{spaced(key)} {ship[key]}" for key in keys)
        subject = capital(the(self.priced(name)))
        return (
            f"{subject} is the {listed(words)} ({numbers})."
            if words
            else f"{subject} has {numbers}."
        )

    def picture(self, name: str, title: str, table: Mapping[tuple[str, str], Standing]) -> Picture:
        """Ship against ship, from the cheapest. One that has not met itself is even with itself."""
        ships = sorted(self.sheets, key=lambda each: self.costs[each] or 0)
        rows = [[table.get((a, b)) for b in ships] for a in ships]
        chart = Heat(
            list(map(self.priced, ships)),
            ships,
            [[each["score"]["value"] if each else 0.5 for each in row] for row in rows],
            [[bool(each and stalled(each["stalemate"]["value"])) for each in row] for row in rows],
            "the score of",
            "against",
        )
        return Picture(name, title, chart, narrow=len(ships) <= _MOST_ON_A_PHONE)
