"""Everything that decides a battle except the dice, frozen and checked."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NotRequired, Self, TypeAlias, TypedDict

import numpy as np

from sim.core.arrays import Integers
from sim.core.driver import SIDES, Carried, SideKey
from sim.core.network import Network
from sim.core.policy import Question
from sim.errors import fold
from sim.scenario.conditions import Expression
from sim.scenario.house_rules.definition import House, Move, Track
from sim.scenario.house_rules.measures import sections_of
from sim.scenario.house_rules.modifiers import Modifier
from sim.scenario.house_rules.names import ACTION, ANYTHING, SUPPORT
from sim.scenario.house_rules.reader import HouseReader
from sim.scenario.reporting import Metric
from sim.scenario.scene.definition import Scene
from sim.scenario.scene.referee import ENDINGS, FLIGHTS
from sim.scenario.settings.fields import BaseCharm, BaseRules, BaseShip
from sim.scenario.sides import class_key, owners
from sim.scenario.strategy.lists import UNTRAINED, Rule, Strategy, from_written
from sim.scenario.voyage.outlook import Shares
from sim.scenario.voyage.parts import Voyaging
from sim.scenario.voyage.passage import Passage
from sim.system import System, system_named

# What each outcome is worth to side a.
GOALS = {
    "score": (1.0, 0.0, 0.5, 0.5),
    "sink": (1.0, 0.0, 0.0, 0.0),
    "survive": (1.0, 0.0, 0.0, 1.0),
}


Written: TypeAlias = Mapping[str, Any]  # a table whose keys are a system's own, as JSON holds it


class Additions(TypedDict):
    """The house rules that are not switches or fields."""

    modifiers: list[dict[str, Any]]
    charms: dict[str, dict[str, Any]]


class MatchupData(Additions):
    """A matchup as results hold it."""

    system: str
    a: str
    b: str
    goal: str
    rules: Written
    ships: dict[str, list[Written]]
    strategies: dict[str, Written]
    scene: NotRequired[dict[str, str]]
    house: NotRequired[dict[str, Any]]  # tracks, actions, triggers and forbids, as in a rules file
    passage: NotRequired[dict[str, Any]]


@dataclass(frozen=True)
class Side:
    fleet: str  # the ships as they are written, such as 2xsloop+frigate
    ships: tuple[BaseShip, ...]
    formations: tuple[int, ...]  # for each ship, the formation that it starts in
    strategy: Strategy

    @property
    def label(self) -> str:
        return f"{self.fleet}:{self.strategy.name}"

    def ship_label(self, index: int) -> str:
        name = self.ships[index].name
        return f"{name} {index + 1}" if self.ships[1:] else name


@dataclass(frozen=True)
class Matchup:
    system_name: str
    rules: BaseRules
    sides: tuple[Side, Side]
    modifiers: tuple[Modifier, ...] = ()
    charms: tuple[BaseCharm, ...] = ()
    goal: str = "score"
    scene: Scene | None = None
    house: House = field(default_factory=House)
    passage: Passage | None = None  # where it is a leg of a voyage

    @property
    def system(self) -> System:
        return system_named(self.system_name)

    @cached_property
    def endings(self) -> Mapping[str, str]:
        """The ways in which a battle can end, in the order of their numbers."""
        system, found = self.system, dict(self.system.measures.endings)
        if self.scene and system.scenes:
            found |= ENDINGS | FLIGHTS
        return found | {key: f"by the house rule {m.title}" for key, m in self.ruled_out.items()}

    @cached_property
    def ruled_out(self) -> Mapping[str, Move]:
        """The house rules that are endings too."""
        return self.house.ending(self.system.house_parts.leaves) if self.system.house_parts else {}

    @property
    def sections(self) -> Mapping[str, str]:
        """The titles of the sides' metrics."""
        return {**sections_of(self.house), **self.system.measures.sections}

    @cached_property
    def questions(self) -> Mapping[str, Question]:
        """With the actions and the names that its house rules add."""
        return self.system.questions_with(self.house.custom)

    @cached_property
    def may_flee(self) -> tuple[Expression | None, Expression | None]:
        """For each side, the scene's condition, if it has one."""
        names = self.system.scenes and self.system.scenes.flight
        a, b = (self.scene.may_flee(n, names) if self.scene and names else None for n in (0, 1))
        return a, b

    @property
    def is_duel(self) -> bool:
        return all(len(side.ships) == 1 for side in self.sides)

    @property
    def has_characters(self) -> bool:
        return any(ship.characters for side in self.sides for ship in side.ships)

    def has_supporters(self, side: int) -> bool:
        ships = self.sides[side].ships
        return SUPPORT in self.system.questions and any(ship.characters[1:] for ship in ships)

    @property
    def voyaging(self) -> Voyaging:
        assert self.system.voyaging
        return self.system.voyaging

    @property
    def leg(self) -> Passage:
        """Its passage, where it is known to be a leg."""
        assert self.passage
        return self.passage

    @property
    def has_stakes(self) -> bool:
        """Does it count what the party has left at the end?"""
        return bool(self.passage and self.passage.has_stakes)

    def scores(self, outcome: Integers, left: Sequence[Carried]) -> Shares:
        """What each battle was worth to side a. `left` is needed only where it has stakes."""
        if self.passage and self.has_stakes:
            return self.passage.worth(self, outcome, left[0])
        return np.array(GOALS[self.goal], float).take(outcome)

    @property
    def carries_in(self) -> Carried | None:
        """A bound on how side a can arrive, unless it starts as its sheets have it."""
        return self.passage.most.carried if self.passage and self.passage.most else None

    def with_passage(self, **changes: Any) -> Self:
        return replace(self, passage=replace(self.leg, **changes))

    def as_seen_by(self, side: int) -> Self:
        """The game that a side's solved play goes by."""
        return replace(self, passage=self.passage.as_seen_by(side)) if self.passage else self

    @property
    def has_optimal(self) -> bool:
        return any(side.strategy.optimal for side in self.sides)

    @property
    def has_expert(self) -> bool:
        return any(side.strategy.is_expert for side in self.sides)

    @property
    def has_ordinary(self) -> bool:
        return any(side.strategy.skill is not None for side in self.sides)

    def careless(self, side: int) -> Strategy:
        """Our script for a side that gives the battle no thought."""
        assert self.system.encounters
        return self.system.strategies[self.system.encounters.careless(self, side)]

    @cached_property
    def without_slips(self) -> Self:
        """With `expert` in the place of `ordinary`, so that the two share solutions and trainings.

        At a skill of 0 nothing is left of the expert, and the careless script takes its place.
        """
        found = self
        for side, own in enumerate(each.strategy for each in self.sides):
            if own.skill is not None:
                expert = replace(
                    own, name=UNTRAINED.name, description=UNTRAINED.description, skill=None
                )
                found = found.with_strategy(expert if own.skill else self.careless(side), side)
        return found

    def with_slips_of(self, asked: "Matchup") -> Self:
        """The reverse of `without_slips`, once the experts are ready."""
        found = self
        for side, own in enumerate(each.strategy for each in asked.sides):
            if own.skill is not None:
                ready = self.sides[side].strategy
                named = replace(ready, name=own.name, description=own.description, skill=own.skill)
                found = found.with_strategy(named, side)
        return found

    @property
    def metrics(self) -> Mapping[str, Sequence[Metric]]:
        """By owner: a, b, a.1 and so on, and battle."""
        return self.system.measures.metrics(self)

    def owner_of(self, side: int, index: int) -> str:
        """Of the metrics for one ship."""
        return SIDES[side] if self.is_duel else f"{SIDES[side]}.{index + 1}"

    @property
    def coarse(self) -> dict[str, int]:
        """The limits of the game that is solved in its place; empty if there is none."""
        return dict(self.sides[0].strategy.coarse or self.sides[1].strategy.coarse)

    @property
    def networks(self) -> dict[str, Network]:
        """Those that it plays, by digest. Its JSON has only the digests."""
        learned = (side.strategy.learned for side in self.sides)
        return {each.digest: each for own in learned if own for each in own.networks}

    @property
    def untrained(self) -> list[int]:
        """The sides that play `expert`, which is not yet ready."""
        return [number for number, side in enumerate(self.sides) if side.strategy.untrained]

    @property
    def trainings(self) -> int:
        """How many its experts come from. Each plays an equal share of a run."""
        return max(
            1, *(len(s.strategy.learned.digests) if s.strategy.learned else 1 for s in self.sides)
        )

    @cached_property
    def reads(self) -> frozenset[str]:
        """The names that its scripts and its rules look at, whoever's they are."""
        names = {name for side in self.sides for name in side.strategy.reads}
        names |= {name for each in self.modifiers if each.when for name in each.when.reads}
        names |= {name for each in self.may_flee if each for name in each.reads}
        return frozenset(name.rpartition(".")[2] for name in names | self.house.reads)

    def of_training(self, number: int) -> Self:
        a, b = (side.strategy.of_training(number) for side in self.sides)
        return self.with_strategies(a, b)

    def covers(self, whom: str, side: int, index: int = 0) -> bool:
        """Is this ship meant by a class, a side (`a`), a place (`b.2`) or nothing (everyone)?"""
        return not whom or fold(whom) in map(fold, self.owners(side, index))

    def owners(self, side: int, index: int) -> list[str]:
        name = self.sides[side].ships[index].name
        return owners(name, SIDES[side], f"{SIDES[side]}.{index + 1}")

    @property
    def places(self) -> list[tuple[int, int]]:
        """Each ship's side, and its index there."""
        return [(n, index) for n, side in enumerate(self.sides) for index in range(len(side.ships))]

    def namesake(self, seat: str) -> str | None:
        """A ship here that is named like this side or place, and is not just what is there."""
        named = [at for at in self.places if self.covers(class_key(seat), *at)]
        if not named or named == [at for at in self.places if self.covers(seat, *at)]:
            return None
        return self.sides[named[0][0]].ships[named[0][1]].name

    def modifiers_of(self, side: int, index: int = 0) -> tuple[Modifier, ...]:
        """A stunt is among them only if its character is aboard."""
        aboard = self.sides[side].ships[index].characters
        return tuple(
            each
            for each in self.modifiers
            if self.covers(each.ship, side, index)
            and (not each.character or any(map(each.is_of, aboard)))
        )

    def track_of(self, track: Track, side: int, index: int = 0) -> tuple[int, int]:
        """Where it starts for this ship, and the most that it can be."""
        if not self.covers(track.ship, side, index):
            return 0, 0
        own = (start for whom, start in track.starts[::-1] if self.covers(whom, side, index))
        return next(own, track.start), track.max

    def keen(self, script: Strategy) -> Strategy:
        """The same script, but that it takes a new action wherever it can."""
        lists = dict(script.lists)
        for key, moves in ((ACTION, self.house.actions), (SUPPORT, self.house.supports)):
            if moves:
                lists[key] = (Rule(tuple(each.key for each in moves)), *lists.get(key, ()))
        return replace(script, lists=tuple(lists.items()))

    def led_by(self, side: str) -> Self:
        """The same matchup, with this side acting first."""
        return replace(self, rules=_led_by(self.rules, side))

    def with_strategies(self, a: Strategy, b: Strategy) -> Self:
        return replace(
            self, sides=(replace(self.sides[0], strategy=a), replace(self.sides[1], strategy=b))
        )

    def with_strategy(self, strategy: Strategy, *sides: int) -> Self:
        return self.with_strategies(
            *(strategy if n in sides else side.strategy for n, side in enumerate(self.sides))
        )

    def to_dict(self) -> MatchupData:
        sides = dict(zip(SIDES, self.sides, strict=True))
        data: MatchupData = {
            "system": self.system_name,
            "a": self.sides[0].label,
            "b": self.sides[1].label,
            "goal": self.goal,
            "rules": self.rules.written,
            "modifiers": [each.to_dict() for each in self.modifiers],
            "charms": {each.name: each.to_dict() for each in self.charms},
            "ships": {
                key: [
                    {"name": ship.name, "formation": formation + 1, **ship.written}
                    for ship, formation in zip(side.ships, side.formations, strict=True)
                ]
                for key, side in sides.items()
            },
            "strategies": {key: side.strategy.written for key, side in sides.items()},
        }
        if self.scene:
            data["scene"] = self.scene.written
        if self.house:
            data["house"] = self.house.to_dict()
        if self.passage:
            data["passage"] = self.passage.written
        return data

    @cached_property
    def packed(self) -> bytes:
        """The form that is sent to workers, and that caches are keyed by."""
        return json.dumps(self.to_dict(), separators=(",", ":")).encode()

    @classmethod
    def from_dict(cls, data: MatchupData, networks: Mapping[str, Network] | None = None) -> Self:
        system = system_named(data["system"])

        def side(key: SideKey) -> Side:
            written = data["strategies"][key]
            if networks and "networks" in written:
                strategy = from_written(written, {}, networks)
            else:
                strategy = _strategy(system.name, json.dumps(written))
            rows = [dict(row) for row in data["ships"][key]]
            formations = tuple(row.pop("formation") - 1 for row in rows)
            ships = [system.ship.read(row, name=row.pop("name")) for row in rows]
            return Side(
                data[key].removesuffix(f":{strategy.name}"), tuple(ships), formations, strategy
            )

        extension = system.extension
        return cls(
            system.name,
            system.rules.read(data["rules"]),
            (side("a"), side("b")),
            tuple(system.read_modifier(each, ANYTHING) for each in data["modifiers"]),
            tuple(extension.read(*each) for each in data["charms"].items()) if extension else (),
            data["goal"],
            Scene(**data["scene"]) if "scene" in data else None,
            HouseReader(system, ANYTHING).house(data["house"]) if "house" in data else House(),
            Passage.read(data["passage"]) if "passage" in data else None,
        )


@lru_cache(maxsize=256)
def _strategy(system: str, text: str) -> Strategy:
    """Parsing takes longer than a small run does, and many matchups share a few strategies."""
    return from_written(json.loads(text), system_named(system).questions_with(ANYTHING), {})


@lru_cache(maxsize=64)
def _led_by(rules: BaseRules, side: str) -> BaseRules:
    return replace(rules, first=side)
