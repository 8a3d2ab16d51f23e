"""A rule system with a user's ships, strategies and house rules: the maker of matchups."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from sim.core.driver import SIDES
from sim.errors import InputError, fold, unknown
from sim.scenario.house_rules.modifiers import MOST_MODIFIERS
from sim.scenario.house_rules.names import CustomNames
from sim.scenario.matchup import GOALS, Matchup, Side
from sim.scenario.reporting import Fleets
from sim.scenario.scene.definition import SCENE
from sim.scenario.scene.referee import check_opening
from sim.scenario.settings.aboard import check_aboard
from sim.scenario.settings.changes import Changes
from sim.scenario.settings.fields import BaseShip
from sim.scenario.settings.keys import Keys, missing
from sim.scenario.settings.layers import Layers
from sim.scenario.settings.reader import read_layer
from sim.scenario.sides import class_key, read_fleet, seat_in, split_side, write_fleet
from sim.scenario.strategy.lists import DEFAULT, SKILL, UNTRAINED, Strategy, ordinary
from sim.system import System


class Pairing(NamedTuple):
    matchup: Matchup
    settings: Mapping[str, Any]  # that it took to make it legal
    notes: list[str]


@dataclass(frozen=True)
class Scenario:
    system: System
    ships: Mapping[str, BaseShip]  # by folded name, as the strategies are
    strategies: Mapping[str, Strategy]
    roster: tuple[str, ...]
    layers: tuple[Changes, ...] = ()
    goal: str = "score"
    skill: float = SKILL  # that `ordinary` has
    default: str = DEFAULT  # what a side plays that names no strategy
    default_is_chosen: bool = False  # by the user, with --expert or --no-expert
    custom: CustomNames = field(
        default_factory=CustomNames
    )  # by its layers, or by variants that are to come
    ship_notes: Mapping[str, str] = field(default_factory=dict)  # the user's own words, by name
    legs: int = 0  # of the voyage that it is for, whose keys its layers may then have

    @classmethod
    def of(
        cls,
        system: System,
        ships: Iterable[BaseShip] = (),
        strategies: Iterable[Strategy] = (),
        goal: str = "score",
        skill: float = SKILL,
    ) -> Self:
        if not isinstance(goal, str) or goal not in GOALS:
            raise unknown("goal", goal, GOALS)
        own = {fold(ship.name): ship for ship in ships}
        users = {fold(each.name): each for each in strategies}
        # A user's own `expert` or `ordinary` keeps its name.
        unscripted = [
            replace(each, name=f"built-in {each.name}") if each.name in users else each
            for each in ([UNTRAINED, ordinary(skill)] if system.encounters else [UNTRAINED])
        ]
        ours = {
            k: s for k, s in system.strategies.items() if k not in {*users} & {*system.by_name_only}
        }
        scripts = {**ours, **{fold(each.name): each for each in unscripted}, **users}
        roster = tuple(ship.name for ship in (own or system.ships).values())
        return cls(system, {**system.ships, **own}, scripts, roster, goal=goal, skill=skill)

    @cached_property
    def keys(self) -> Keys:
        return Keys(self.system, self.ships, self.custom, self.legs)

    @cached_property
    def settings(self) -> Layers:
        return Layers(self.keys, self.layers)

    def strategy(self, name: str) -> Strategy:
        if fold(name) not in self.strategies:
            names = (each.name for each in self.strategies.values())
            raise missing("strategy", name, self.system, lambda system: system.strategies, *names)
        return self.strategies[fold(name)]

    @cached_property
    def expert(self) -> Strategy:
        return next((each for each in self.strategies.values() if each.untrained), UNTRAINED)

    @cached_property
    def ordinary(self) -> Strategy:
        found = (each for each in self.strategies.values() if each.skill is not None)
        return next(found, ordinary(self.skill))

    def names_expert(self, *sides: str) -> bool:
        """Did the user ask for `expert`, and not just leave the strategy out?"""
        usual = self.default if self.default_is_chosen else ""
        named = (split_side(each, self.keys.nameable)[1] or usual for each in sides)
        return fold(self.expert.name) in map(fold, named)

    def scripts(self, fleets: bool = False, every: bool = False) -> list[Strategy]:
        """The strategies that a table of matchups tries; with `every`, the others too."""
        spared = [self.system.strategies[name] for name in self.system.by_name_only if not every]
        found = (s for s in self.strategies.values() if s.scripted and s not in spared)
        return [each for each in found if fleets or not each.fleet]

    def read(self, table: Mapping[str, Any], origin: str = "") -> Changes:
        """Check a layer of house rules, with keys either dotted or nested."""
        keys = self.knowing(CustomNames.by([table])).keys
        layer = read_layer(keys, dict(table), self.settings.in_one_layer.custom, origin)
        if layer.house or any(map(self.keys.is_for_a_rule, layer.values)):
            self.changed(layer).settings.in_force  # noqa: B018  # so that a clash is told with its file
        return layer

    def knowing(self, custom: CustomNames) -> Self:
        new = not custom.rules <= self.custom.rules
        return replace(self, custom=self.custom | custom) if new else self

    def changed(self, changes: Changes | Mapping[str, Any]) -> Self:
        layer = changes if isinstance(changes, Changes) else self.read(changes)
        return replace(self.knowing(layer.custom), layers=(*self.layers, layer))

    def staged(self, usual_scene: str) -> Self:
        """In that scene, unless it has one. Its own layers may change the scene's keys."""
        if self.settings.scene or any(SCENE in each.values for each in self.layers):
            return self
        return replace(self, layers=(self.read({SCENE: usual_scene}), *self.layers))

    @cached_property
    def _sides(self) -> dict[tuple[str, str], Side]:
        return {}

    def side(self, text: str, key: str = "a") -> Side:
        if not isinstance(text, str) or (text, key) not in self._sides:
            self._sides[text, key] = self._side(text, key)
        return self._sides[text, key]

    def _side(self, text: str, key: str) -> Side:
        fleet, strategy = split_side(text, self.keys.nameable)
        limit = (self.system.fleets or Fleets({})).most
        formations = read_fleet(fleet, self.keys.nameable, self.keys.ship, limit)
        listed = [(number, ship) for number, ships in enumerate(formations) for ship in ships]
        return Side(
            write_fleet(formations),
            tuple(
                self.settings.refitted(ship, key, f"{key}.{i}")
                for i, (_, ship) in enumerate(listed, 1)
            ),
            tuple(number for number, _ in listed),
            self.strategy(self.default if strategy is None else strategy),
        )

    @cached_property
    def _contested(self) -> list[str]:
        """The sides and places that rules name, and that are also the names of ships."""
        return [w for w in self.settings.in_one_layer.whose if w in self.ships and w == seat_in(w)]

    def matchup(self, a: str, b: str, any_size: bool = False) -> Matchup:
        """With `any_size`, a rule for a ship's place that the side lacks is passed over."""
        matchup = self._unchecked(a, b, any_size)
        self.system.check(matchup)
        return matchup

    def paired(self, a: str, b: str, any_size: bool = True) -> Pairing:
        """For two sides that only a roster brought together, so that one odd ship stops nothing."""
        matchup = self._unchecked(a, b, any_size)
        if truce := self.system.truce(matchup):
            values = {f"side.{key}.{k}": v for key in SIDES for k, v in truce[0].items()}
            changes = self.read(values)
            return Pairing(
                self.changed(changes).matchup(a, b, any_size), changes.values, [truce[1]]
            )
        self.system.check(matchup)
        return Pairing(matchup, {}, [])

    def _unchecked(self, a: str, b: str, any_size: bool) -> Matchup:
        layer = self.settings.in_force
        modifiers = layer.modifiers
        if len(modifiers) > MOST_MODIFIERS:
            raise InputError(
                f"there are {len(modifiers)} modifiers. The limit is {MOST_MODIFIERS}."
            )
        charms = {fold(each.name): each for each in layer.charms}
        sides = (self.side(a, "a"), self.side(b, "b"))
        matchup = Matchup(
            self.system.name,
            self.settings.rules,
            sides,
            modifiers,
            tuple(charms.values()),
            self.goal,
            self.settings.scene,
            layer.house,
        )
        if not any_size:
            _check_places(replace(layer, charms=matchup.charms).whose, sides)
            check_aboard(self.settings, matchup)
        for seat in self._contested:
            if name := matchup.namesake(seat):
                raise InputError(
                    f"in {sides[0].fleet} v {sides[1].fleet}, a rule for {seat} may mean side {seat} or "
                    f"the ship named {name}. Write side.{seat} or {class_key(name)} in its place."
                )
        check_opening(matchup)
        return matchup


def _check_places(whose: Iterable[str], sides: tuple[Side, Side]) -> None:
    for whom in whose:
        key, _, number = seat_in(whom).partition(".")
        if number:
            size = len(sides[SIDES.index(key)].ships)
            if number not in map(str, range(1, size + 1)):
                raise InputError(f"there is no ship {whom}. Side {key} has ships 1 to {size}.")
