"""The opponents that a party could meet, each as the matchup that its printed command gives."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

from analysis.results import Settings
from sim.errors import InputError, fold
from sim.scenario.encounters import Encounters
from sim.scenario.matchup import Matchup, Side
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import BaseShip, Setting, fields_of
from sim.scenario.sides import ENEMY, class_key, seat_in, write_fleet
from sim.scenario.strategy.lists import DEFAULT
from sim.scenario.voyage.passage import Passage

Lineup = tuple[tuple[str, ...], ...]  # the classes of each formation
Tweak = tuple[str, str]  # a class, and one of its stats
_LARGEST_CHANGE, _LARGEST_STEP = 3, 2  # in all, and to one stat
_COARSE = 6  # a large stat moves by this part of itself


@dataclass(frozen=True)
class Opponent:
    lineup: Lineup
    script: str
    steps: tuple[tuple[Tweak, int], ...] = ()

    @property
    def ships(self) -> list[str]:
        return [name for formation in self.lineup for name in formation]

    @property
    def commonest(self) -> str:
        return max(self.ships, key=self.ships.count)

    @cached_property
    def kind(self) -> "Opponent":
        return replace(self, steps=())

    @property
    def size(self) -> int:
        return sum(abs(steps) for _, steps in self.steps)


def lineup_of(names: Iterable[str]) -> Lineup:
    """One formation, in an order that does not depend on how it was put together."""
    return (tuple(sorted(names)),)


def similarity(one: Opponent, other: Opponent) -> float:
    """What it costs a choice to have both. Two of one kind are never chosen."""
    ours, theirs = Counter(one.ships), Counter(other.ships)
    return (
        1.0 * (one.lineup == other.lineup)
        + 0.4 * (one.commonest == other.commonest)
        + 1.4 * (ours & theirs).total() / (ours | theirs).total()
        + 0.15 * (one.script == other.script)
    )


def variations(opponent: Opponent, tweaks: Sequence[Tweak]) -> Iterator[Opponent]:
    """Its kind, with every small change to these stats."""
    ways = [each for each in range(-_LARGEST_STEP, _LARGEST_STEP + 1) if each]
    for count in range(1, _LARGEST_CHANGE + 1):
        for some, steps in product(combinations(tweaks, count), product(ways, repeat=count)):
            if sum(map(abs, steps)) <= _LARGEST_CHANGE:
                yield replace(opponent, steps=tuple(zip(some, steps, strict=True)))


def one_step_on(opponent: Opponent, tweaks: Sequence[Tweak], way: int) -> Iterator[Opponent]:
    """With one stat moved up or down. This may take a near miss one past the usual change."""
    for moved in tweaks:
        steps = [(t, dict(opponent.steps).get(t, 0) + way * (t == moved)) for t in tweaks]
        sizes = [abs(each) for _, each in steps]
        if max(sizes) <= _LARGEST_STEP and sum(sizes) <= _LARGEST_CHANGE + 1:
            yield replace(opponent, steps=tuple(each for each in steps if each[1]))


def _changes(said: Sequence[Mapping[Tweak, str]]) -> list[str]:
    """From each ship's. Where ships of one class differ, a change says whose it is."""
    whose: dict[Tweak, dict[str, list[str]]] = {}
    for number, own in enumerate(said, 1):
        for tweak, text in own.items():
            whose.setdefault(tweak, {}).setdefault(text, []).append(str(number))
    return [
        f"{text} for ship{'s' * (len(ships) > 1)} {', '.join(ships)}" if len(texts) > 1 else text
        for texts in whose.values()
        for text, ships in texts.items()
    ]


class Staged(NamedTuple):
    b: str
    values: Settings
    changes: list[str]
    matchup: Matchup


@dataclass(frozen=True)
class Stage:
    """One party, in its scene."""

    scenario: Scenario
    a: str
    core: tuple[str, ...] = ()  # the ships that every opponent has
    passage: Passage | None = None  # where it is a leg of a voyage

    @property
    def encounters(self) -> Encounters:
        assert self.scenario.system.encounters
        return self.scenario.system.encounters

    @property
    def own(self) -> Side:
        return self.scenario.side(self.a)

    @cached_property
    def party(self) -> set[str]:
        return {ship.name for ship in self.own.ships}

    def _without_history(self, name: str) -> BaseShip:
        ship, fields = self.scenario.keys.ship(name), fields_of(self.scenario.system.ship)
        return replace(
            ship, **{fields[k].attribute: fields[k].default for k in self.encounters.history}
        )

    def usual_roster(self) -> list[str]:
        """The players' own ship is no class of enemy, and a file that has no other is no roster."""
        scenario = self.scenario
        if set(scenario.roster) <= self.party:
            return [scenario.keys.ship(name).name for name in scenario.system.ships]
        return [
            name
            for name in scenario.roster
            if name not in self.party or self._without_history(name) == scenario.keys.ship(name)
        ]

    def _named(self, name: str) -> BaseShip:
        """Fields can be set back for side b, but a stunt for the party's class needs another name."""
        if (
            name not in self.party
            or class_key(name) not in self.scenario.settings.in_one_layer.owners
        ):
            return self.scenario.keys.ship(name)
        if fold(ENEMY + name) in self.scenario.ships:
            raise InputError(
                f"the party's rules for {name} would reach side b, as {ENEMY}{name} is taken."
            )
        return self.scenario.keys.ship(ENEMY + name)

    def _sheet(self, name: str, number: int) -> BaseShip:
        """Before any tweak."""
        ship = self.scenario.keys.ship(name)
        if name in self.party:
            ship = replace(self._without_history(name), name=ENEMY + name)
        return self.scenario.settings.refitted(ship, "b", f"b.{number}")

    def tweaks(self, opponent: Opponent, every_class: bool) -> list[Tweak]:
        """Else to the commonest alone, so that there is little to remember. The core is spared if it can be."""
        added = [name for name in opponent.ships if name not in self.core] or opponent.ships
        names = dict.fromkeys(opponent.ships) if every_class else [max(added, key=added.count)]
        return [
            (name, stat)
            for name in names
            for stat in self.scenario.system.tuning.tunable
            if isinstance(self._sheet(name, 1).written[stat], int)  # and is not a list of slots
        ]

    def _sheets(self, opponent: Opponent) -> Iterator[tuple[dict[str, Setting], dict[Tweak, str]]]:
        fields = fields_of(self.scenario.system.ship)
        for number, name in enumerate(opponent.ships, 1):
            sheet, said = self._sheet(name, number), {}
            values = {key: getattr(sheet, spec.attribute) for key, spec in fields.items()}
            for (whose, stat), steps in opponent.steps:
                if whose == name:
                    was = values[stat]
                    values[stat] += steps * max(round(was / _COARSE), 1)
                    if values[stat] < min(
                        was, 1 if stat in self.scenario.system.headings.tracks else 0
                    ):
                        raise InputError(f"{stat} {values[stat]} is no small change.")
                    whom = f"{name} " if len(set(opponent.ships)) > 1 else ""
                    said[whose, stat] = f"{whom}{stat.replace('_', ' ')} {values[stat]} (not {was})"
            yield values, said

    def _values(self, wanted: Sequence[dict[str, Setting]], now: Sequence[BaseShip]) -> Settings:
        """As `--set` keys, which must win over the user's own even in one layer with them."""
        whose = [
            self.scenario.keys.whose(key) for key in self.scenario.settings.in_one_layer.values
        ]
        long = "b" in self.scenario.ships or any(each.startswith("side.b") for each in whose)
        seat, by_place = "side.b" if long else "b", any("b." in seat_in(each) for each in whose)
        values: dict[str, Setting] = {}
        for key, spec in fields_of(self.scenario.system.ship).items():
            changed = {
                f"{seat}.{number}.{key}": sheet[key]
                for number, (sheet, ship) in enumerate(zip(wanted, now, strict=True), 1)
                if sheet[key] != getattr(ship, spec.attribute)
            }
            alike = len({sheet[key] for sheet in wanted}) == 1 and not by_place
            values |= {f"{seat}.{key}": wanted[0][key]} if changed and alike else changed
        return values

    def fleet(self, lineup: Lineup) -> str:
        return write_fleet([list(map(self._named, names)) for names in lineup])

    def staged(self, opponent: Opponent) -> Staged:
        """Raises InputError where the rules or the scene permit no such battle."""
        b = f"{self.fleet(opponent.lineup)}:{opponent.script}"
        wanted, said = zip(*self._sheets(opponent), strict=True)
        values = self._values(wanted, self.scenario.side(b, "b").ships)
        matchup = self.scenario.changed(values).matchup(self.a, b)
        return Staged(b, values, _changes(said), replace(matchup, passage=self.passage))

    def scripts(self, lineup: Lineup) -> list[str]:
        """Those that suit it. A user's own of the same name stands in, if it is a script."""
        names = self.encounters.scripts(self.staged(Opponent(lineup, DEFAULT)).matchup)
        return [each.name for each in map(self.scenario.strategy, names) if each.scripted]
