"""A voyage as its user wrote it, and the matchups that it makes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sim.core.driver import Carried
from sim.errors import InputError, place, show
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import FIGHT, NO_SCENE, SCENE
from sim.scenario.settings.changes import Changes
from sim.scenario.sides import split_side
from sim.scenario.voyage import keys
from sim.scenario.voyage.left import as_left
from sim.scenario.voyage.parts import BREATHER, NO_REST, Voyaging
from sim.scenario.voyage.passage import Passage, Rest, Snapshot
from sim.scenario.wording.words import spaced


@dataclass(frozen=True)
class Leg:
    name: str = ""
    enemy: str = ""  # empty, where it is yet to be picked
    rest: str = BREATHER
    gain: int = 0  # to each ship's purse
    optional: bool = False
    layers: tuple[Changes, ...] = ()  # its scene, its rules and its settings

    @property
    def written(self) -> dict[str, Any]:
        return {**vars(self), "layers": [each.to_dict() for each in self.layers]}


@dataclass(frozen=True)
class Voyage:
    party: str
    legs: tuple[Leg, ...]
    after: int = 0  # so many legs have been played at the table
    left: Mapping[str, Any] = field(default_factory=dict)  # and this is how they left the party
    title: str = ""
    variant: tuple[Changes, ...] = ()  # which win over each leg's own layers

    @property
    def written(self) -> dict[str, Any]:
        legs = [each.written for each in self.legs]
        own = {"party": self.party, "title": self.title, "after": self.after}
        return {**own, "left": dict(self.left), "legs": legs}

    @classmethod
    def read(cls, data: Mapping[str, Any], scenario: Scenario) -> Self:
        """The reverse of `written`."""
        legs = []
        for each in data["legs"]:
            own, layers = scenario, []
            for table in each["layers"]:
                layers.append(own.read(table))
                own = own.changed(layers[-1])
            legs.append(Leg(**{**each, "layers": tuple(layers)}))
        return cls(data["party"], tuple(legs), data["after"], data["left"], data["title"])

    @property
    def ahead(self) -> range:
        """The legs that are yet to be played, from 0."""
        return range(self.after, len(self.legs))

    @property
    def open(self) -> list[int]:
        """Those of them that have no enemy."""
        return [number for number in self.ahead if not self.legs[number].enemy]

    def place_of(self, number: int) -> str:
        name = self.legs[number].name
        return f"leg {number + 1}{f' ({show(name)})' if name else ''}"

    def with_leg(self, number: int, **changes: Any) -> Self:
        legs = (replace(e, **changes) if n == number else e for n, e in enumerate(self.legs))
        return replace(self, legs=tuple(legs))

    def under(self, changes: Changes) -> Self:
        return replace(self, variant=(*self.variant, changes))

    def side_in(self, scenario: Scenario) -> str:
        """The party, which plays `ordinary` unless it is told otherwise."""
        is_told = split_side(self.party, scenario.keys.nameable)[1] or scenario.default_is_chosen
        return self.party if is_told else f"{self.party}:{scenario.ordinary.name}"

    def scenario_of(self, number: int, scenario: Scenario) -> Scenario:
        for layer in (*self.legs[number].layers, *self.variant):
            scenario = scenario.changed(layer)
        return scenario.staged(FIGHT)

    def leg(self, number: int, scenario: Scenario) -> Leg:
        """With the keys for legs applied."""
        found = self.legs[number]
        for layer in (*scenario.layers, *self.variant):
            own = {keys.parts_of(k): v for k, v in layer.values.items() if keys.is_for_legs(k)}
            for (whose, name), value in sorted(own.items(), key=lambda each: bool(each[0][0])):
                if whose in (None, number + 1):
                    found = replace(found, **{name if name in vars(found) else "gain": value})
        return found

    def alone(self, scenario: Scenario) -> Matchup:
        """The party under these rules, for what no enemy has a part in."""
        plain = scenario.changed({SCENE: NO_SCENE})
        fleet, script = split_side(self.party, plain.keys.nameable)[0], plain.scripts()[0].name
        enemy = next(iter(plain.system.ships))
        return plain.paired(f"{fleet}:{script}", f"{enemy}:{script}").matchup

    def _matchup(self, number: int, scenario: Scenario, usual: Matchup) -> Matchup:
        own, enemy = self.scenario_of(number, scenario), self.legs[number].enemy
        is_played = enemy and number >= self.after
        found = own.matchup(self.side_in(own), enemy) if is_played else self.alone(own)
        _check_party(found, usual, may_start_it=number == 0)
        return found

    def matchups(self, scenario: Scenario) -> list[Matchup]:
        """For the legs ahead. One that has no enemy gets a stand-in, which is not to be played."""
        voyaging = voyaging_of(scenario)
        with place("party"):
            scenario.side(self.side_in(scenario))
            usual = self.alone(replace(scenario, layers=(*scenario.layers, *self.variant)))
        found: list[Matchup] = []
        for number in range(max(self.after - 1, 0), len(self.legs)):
            with place(self.place_of(number)):
                found.append(self._matchup(number, scenario, usual))
        with place("left"):
            left = as_left(found.pop(0), self.left) if self.after else None
        return list(self._linked(found, left, scenario, voyaging))

    def _linked(
        self,
        matchups: Sequence[Matchup],
        left: Carried | None,
        scenario: Scenario,
        voyaging: Voyaging,
    ) -> Iterator[Matchup]:
        last = None
        for number, matchup in zip(self.ahead, matchups, strict=True):
            leg, sheet = self.leg(number, scenario), voyaging.fresh(matchup)
            rest = Rest(leg.rest if number else NO_REST, leg.gain, Snapshot.of(sheet))
            most = Snapshot.of(
                rest.after(matchup, voyaging.ceiling(last) if last else left or sheet)
            )
            passage = Passage(number, leg.optional, rest, most)
            if not last:
                begun = None if most == rest.sheet else most
                passage = Passage(number, leg.optional, None, begun, begun)
            last = replace(matchup, goal="survive" if leg.optional else "sink", passage=passage)
            with place(self.place_of(number)):
                scenario.system.check(last)  # which may have grown too large to solve
            yield last


def voyaging_of(scenario: Scenario) -> Voyaging:
    if not scenario.system.voyaging:
        raise InputError(f"the {scenario.system.name} system has no voyages.")
    return scenario.system.voyaging


def _check_party(matchup: Matchup, usual: Matchup, may_start_it: bool) -> None:
    voyaging = matchup.voyaging
    ships = zip(matchup.sides[0].ships, usual.sides[0].ships, strict=True)
    for index, (ship, was) in enumerate(ships):
        build, before = (voyaging.build(each, index) for each in (matchup, usual))
        for key in (key for key in build if build[key] != before[key]):
            raise InputError(
                f"its set or rules would change the {key} of the party's {ship.name}, which must be "
                "the same in every leg. Change that for the whole voyage, or for side b alone."
            )
        for key in () if may_start_it else voyaging.history:
            if ship.written[key] != was.written[key]:
                raise InputError(
                    f"its set or rules would change the {spaced(key)} of the party's {ship.name}, "
                    "but the party starts as the last leg left it. Allowed: a change for the first "
                    f"leg or for side b{f', or the key {key} of this leg' * (key == voyaging.purse)}."
                )


def unscathed(legs: Sequence[Matchup]) -> list[Carried]:
    """How the party would begin each leg, if it lost nothing and spent nothing on the way."""
    first, found = legs[0], []
    now = first.carries_in or first.voyaging.fresh(first)
    for matchup in legs:
        now = matchup.leg.rest.after(matchup, now) if matchup.leg.rest else now
        found.append(now)
    return found
