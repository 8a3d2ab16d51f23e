"""A rule system with a user's ships, strategies and house rules: the maker of matchups."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from sim.core.driver import SIDES
from sim.errors import InputError, fold, place, show, unknown
from sim.scenario.house_rules.definition import House, Track
from sim.scenario.house_rules.modifiers import MOST_MODIFIERS
from sim.scenario.house_rules.names import ACTIONS, TRACKS, CustomNames, key_of
from sim.scenario.house_rules.reader import MOST, START, HouseReader
from sim.scenario.matchup import GOALS, Additions, Matchup, Side
from sim.scenario.scene.definition import (
    NO_SCENE,
    PREFIX,
    SCENE,
    Scene,
    choice_of,
    keys_of,
    overlaid,
)
from sim.scenario.scene.referee import check_opening
from sim.scenario.settings import rule_keys
from sim.scenario.settings.changes import Changes, added
from sim.scenario.settings.fields import BaseCharm, BaseRules, BaseShip, Field, fields_of
from sim.scenario.sides import (
    ENEMY,
    class_key,
    owners,
    read_fleet,
    seat_in,
    split_side,
    write_fleet,
)
from sim.scenario.strategy.lists import DEFAULT, EXPERT, UNTRAINED, Strategy
from sim.system import System, other_systems


class Pairing(NamedTuple):
    matchup: Matchup
    settings: Mapping[str, Any]  # that it took to make it legal
    notes: list[str]


def missing(
    kind: str, name: str, system: System, known: Callable[[System], Iterable[str]], *more: str
) -> InputError:
    """An unknown name, or one that belongs to another system."""
    for other in other_systems(system):
        if fold(name) in map(fold, known(other)):
            return InputError(
                f"the {kind} {name!r} belongs to the {other.name} system, and this is the "
                f"{system.name} system. Use --system {other.name}, or leave it out."
            )
    return unknown(kind, name, dict.fromkeys([*more, *known(system)]))


@dataclass(frozen=True)
class Scenario:
    system: System
    ships: Mapping[str, BaseShip]  # by folded name, as the strategies are
    strategies: Mapping[str, Strategy]
    roster: tuple[str, ...]
    layers: tuple[Changes, ...] = ()
    goal: str = "score"
    default: str = DEFAULT  # what a side plays that names no strategy
    default_is_chosen: bool = False  # by the user, with --expert or --no-expert
    custom: CustomNames = field(
        default_factory=CustomNames
    )  # by its layers, or by variants that are to come

    @classmethod
    def of(
        cls,
        system: System,
        ships: Iterable[BaseShip] = (),
        strategies: Iterable[Strategy] = (),
        goal: str = "score",
    ) -> Self:
        if not isinstance(goal, str) or goal not in GOALS:
            raise unknown("goal", goal, GOALS)
        own = {fold(ship.name): ship for ship in ships}
        users = {fold(each.name): each for each in strategies}
        # A user's own `expert` keeps its name.
        expert = replace(UNTRAINED, name=f"built-in {EXPERT}") if EXPERT in users else UNTRAINED
        ours = {
            k: s for k, s in system.strategies.items() if k not in {*users} & {*system.by_name_only}
        }
        scripts = {**ours, fold(expert.name): expert, **users}
        roster = tuple(ship.name for ship in (own or system.ships).values())
        return cls(system, {**system.ships, **own}, scripts, roster, goal=goal)

    def ship(self, name: str) -> BaseShip:
        if fold(name) not in self._nameable:
            names = (ship.name for ship in self.ships.values())
            raise missing("ship", name, self.system, lambda system: system.ships, *names)
        return self._nameable[fold(name)]

    @cached_property
    def _nameable(self) -> dict[str, BaseShip]:
        twins = (replace(ship, name=ENEMY + ship.name) for ship in self.ships.values())
        return {**{fold(each.name): each for each in twins}, **self.ships}

    def strategy(self, name: str) -> Strategy:
        if fold(name) not in self.strategies:
            names = (each.name for each in self.strategies.values())
            raise missing("strategy", name, self.system, lambda system: system.strategies, *names)
        return self.strategies[fold(name)]

    @cached_property
    def expert(self) -> Strategy:
        return next((each for each in self.strategies.values() if each.untrained), UNTRAINED)

    def plays_expert(self, side: Side) -> bool:
        """Ready or not. A saved expert is a fixed strategy, and does not count."""
        return side.strategy.name == self.expert.name and not side.strategy.scripted

    def names_expert(self, *sides: str) -> bool:
        """Did the user ask for `expert`, and not just leave the strategy out?"""
        usual = self.default if self.default_is_chosen else ""
        named = (split_side(each, self._nameable)[1] or usual for each in sides)
        return fold(self.expert.name) in map(fold, named)

    def scripts(self, fleets: bool = False, every: bool = False) -> list[Strategy]:
        """The strategies that a table of matchups tries; with `every`, the others too."""
        spared = [self.system.strategies[name] for name in self.system.by_name_only if not every]
        found = (s for s in self.strategies.values() if s.scripted and s not in spared)
        return [each for each in found if fleets or not each.fleet]

    def key(self, written: str) -> tuple[str, Field]:
        """The usual spelling of a `--set` key, and what it sets."""
        switches, fields = fields_of(self.system.rules), fields_of(self.system.ship)
        if fold(written) in switches:
            return fold(written), switches[fold(written)]
        if self.is_for_scene(written):
            return self._scene_key(fold(written))
        if self.is_for_a_rule(written):
            return ".".join(rule_keys.parts_of(written)), rule_keys.spec_of(
                written, self.system, self.custom
            )
        whom, _, name = written.rpartition(".")
        fields = fields | dict.fromkeys(self.custom.of(TRACKS), START)
        if not whom and fold(name) in fields:
            raise InputError(f"{name} is a ship's field. Say whose: sloop.{name} or a.{name}.")
        if not whom or (fold(whom) == "cost" and "cost" not in self.ships):
            raise missing("switch", written, self.system, lambda system: fields_of(system.rules))
        whom, name = self._whom(whom), self.system.late_fields.get(fold(name), name)
        if fold(name) not in fields:
            raise missing("field", name, self.system, lambda each: fields_of(each.ship), *fields)
        return f"{whom}.{fold(name)}", fields[fold(name)]

    def is_for_scene(self, key: str) -> bool:
        """A user's ship that is named `scene` keeps its fields."""
        whom, _, name = fold(key).rpartition(".")
        if whom in self.ships and name in fields_of(self.system.ship):
            return False
        return fold(key).partition(".")[0] == SCENE

    def is_for_a_rule(self, key: str) -> bool:
        """As `actions.repair.against` is."""
        return bool(rule_keys.parts_of(key)) and fold(key).rpartition(".")[0] not in self.ships

    def whose(self, key: str) -> str:
        """The ship, side or place that a checked key is for; empty if it is for the battle."""
        general = key in fields_of(self.system.rules) or self.is_for_scene(key)
        return "" if general or self.is_for_a_rule(key) else key.rpartition(".")[0]

    def _scene_key(self, key: str) -> tuple[str, Field]:
        if not (scenes := self.system.scenes):
            raise InputError(f"the {self.system.name} system has no scenes.")
        if key in (SCENE, f"{PREFIX}base"):
            others = (each.scenes for each in other_systems(self.system))
            return SCENE, choice_of(scenes, tuple(n for o in others if o for n in o.built_in))
        own, switches = keys_of(scenes, self.custom), fields_of(self.system.rules)
        if (name := key.removeprefix(PREFIX)) not in (specs := own | switches):
            raise unknown("key of a scene", name, ["base", *specs])
        return key, specs[name]

    def _whom(self, written: str) -> str:
        if seat := seat_in(written):
            return fold(written) if seat in self.ships else seat
        if fold(written) not in self.ships and fold(written).startswith("ship."):
            written = written.partition(".")[2]
        return class_key(self.ship(written).name)

    def read(self, table: Mapping[str, Any], origin: str = "") -> Changes:
        """Check a layer of house rules, with keys either dotted or nested."""
        layer = self.knowing(CustomNames.by([table]))._read(dict(table), origin)
        if layer.house or any(map(self.is_for_a_rule, layer.values)):
            self.changed(layer).in_force  # noqa: B018  # so that a clash is told with its file
        return layer

    def knowing(self, custom: CustomNames) -> Self:
        new = not custom.rules <= self.custom.rules
        return replace(self, custom=self.custom | custom) if new else self

    def _house(self, table: dict[str, Any]) -> House:
        """Takes its definitions out of a layer. What only sets a known rule's numbers stays."""
        tables, known = {}, self.in_one_layer.custom.rules
        for kind in (each for each in MOST if each in table and not self._is_a_sheet(each, table)):
            if not self.system.house_parts:
                raise missing("table", kind, self.system, lambda s: [*MOST] * bool(s.house_parts))
            tables[kind] = own = table.pop(kind)
            if isinstance(own, Mapping) and kind in (TRACKS, ACTIONS):
                table[kind] = {
                    name: each
                    for name, each in own.items()
                    if (kind, key_of(str(name))) in known and _only_numbers(each)
                }
                tables[kind] = {name: each for name, each in own.items() if name not in table[kind]}
        return HouseReader(self.system, self.custom, self._whom).house(tables)

    def _is_a_sheet(self, key: str, table: Mapping[str, Any]) -> bool:
        """A user's ship that is named like one of our tables keeps its fields."""
        own, fields = table[key], fields_of(self.system.ship)
        return (
            key in self.ships and isinstance(own, Mapping) and all(fold(k) in fields for k in own)
        )

    def _read(self, table: dict[str, Any], origin: str) -> Changes:
        house, modifiers = self._house(table), []
        written = table.pop("modifier", [])
        for number, entry in enumerate(written if isinstance(written, list) else [written], 1):
            with place(f"modifier {number}"):
                modifier = self.system.read_modifier(entry, self.custom)
                modifiers.append(
                    replace(modifier, ship=modifier.ship and self._whom(modifier.ship))
                )
        charms = self._charms(table.pop("charms", {}))
        values: dict[str, Any] = (
            {f"{PREFIX}name": ""} if table.get(SCENE) == {} and SCENE not in self.ships else {}
        )
        for name, value in _flatten(table):
            key, spec = self.key(name)
            values[key] = spec.read(key, value)
        return Changes(values, tuple(modifiers), charms, house, origin)

    def _charms(self, tables: object) -> tuple[BaseCharm, ...]:
        if not isinstance(tables, Mapping):
            raise InputError(f"charms cannot be {show(tables)}. Write a table: [charms.NAME].")
        charms = []
        for name, table in tables.items():
            if self.system.extension is None:
                raise missing(
                    "table", "charms", self.system, lambda s: ["charms"] * bool(s.extension)
                )
            with place(f"[charms.{name}]"):
                charm = self.system.extension.read(name, table)
                charms.append(replace(charm, ship=charm.ship and self._whom(charm.ship)))
        return tuple(charms)

    def changed(self, changes: Changes | Mapping[str, Any]) -> Self:
        layer = changes if isinstance(changes, Changes) else self.read(changes)
        return replace(self.knowing(layer.custom), layers=(*self.layers, layer))

    @cached_property
    def in_one_layer(self) -> Changes:
        values: dict[str, Any] = {}
        for layer in self.layers:
            if SCENE in layer.values:  # it takes the place of the scene so far
                values = {k: v for k, v in values.items() if not self.is_for_scene(k)}
            values |= layer.values
        return replace(added(self.layers), values=values)

    @cached_property
    def in_force(self) -> Changes:
        """The rules that its layers define, with their numbers as its keys have set them."""
        layer = self.in_one_layer
        if numbers := {k: v for k, v in layer.values.items() if self.is_for_a_rule(k)}:
            layer = rule_keys.with_numbers(layer, numbers, self.system)
        tracks = tuple(map(self._started, layer.house.tracks))
        return replace(layer, house=replace(layer.house, tracks=tracks))

    def _started(self, track: Track) -> Track:
        """Within a layer, as for a field, a ship's place beats its side and its class."""
        starts, spec = list(track.starts), replace(START, high=track.max)
        for layer in self.layers:
            own = {self.whose(k): k for k in layer.values if k.endswith(f".{track.name}")}
            for whom in sorted(filter(None, own), key=lambda w: (len(seat_in(w)[:3]), len(w))):
                starts.append((whom, spec.read(own[whom], layer.values[own[whom]])))
        return replace(track, starts=tuple(starts))

    @cached_property
    def scene_table(self) -> dict[str, Any]:
        """The keys of the scene in force, its switches among them; empty if there is none."""
        table: dict[str, Any] = {}
        for values in (layer.values for layer in self.layers):
            if (scenes := self.system.scenes) and SCENE in values:
                table = dict(scenes.built_in.get(values[SCENE], {}))
            own = [key for key in values if key.startswith(PREFIX) and self.is_for_scene(key)]
            table = overlaid(table, {key.removeprefix(PREFIX): values[key] for key in own})
        return table

    @cached_property
    def scene(self) -> Scene | None:
        table, switches = self.scene_table, fields_of(self.system.rules)
        return Scene(**{k: v for k, v in table.items() if k not in switches}) if table else None

    @property
    def additions(self) -> Additions:
        layer = self.in_force
        return {
            "modifiers": [each.to_dict() for each in layer.modifiers],
            "charms": {each.name: each.to_dict() for each in layer.charms},
        }

    @cached_property
    def rules(self) -> BaseRules:
        specs = fields_of(self.system.rules)
        tables = (self.scene_table, *(layer.values for layer in self.layers))
        values = {key: each for table in tables for key, each in table.items() if key in specs}
        return self.system.rules(**{specs[key].attribute: each for key, each in values.items()})

    def refitted(self, ship: BaseShip, *places: str) -> BaseShip:
        """A ship under the house rules. Within a layer its place beats its side and its class."""
        fields = fields_of(self.system.ship)
        whose = owners(ship.name, *places)
        values = {
            spec.attribute: layer.values[f"{whom}.{name}"]
            for layer in self.layers
            if layer.values
            for whom in whose
            for name, spec in fields.items()
            if f"{whom}.{name}" in layer.values
        }
        with place(ship.name):
            return replace(ship, **values) if values else ship

    @cached_property
    def _sides(self) -> dict[tuple[str, str], Side]:
        return {}

    def side(self, text: str, key: str = "a") -> Side:
        if not isinstance(text, str) or (text, key) not in self._sides:
            self._sides[text, key] = self._side(text, key)
        return self._sides[text, key]

    def _side(self, text: str, key: str) -> Side:
        fleet, strategy = split_side(text, self._nameable)
        formations = read_fleet(fleet, self._nameable, self.ship)
        listed = [(number, ship) for number, ships in enumerate(formations) for ship in ships]
        return Side(
            write_fleet(formations),
            tuple(self.refitted(ship, key, f"{key}.{i}") for i, (_, ship) in enumerate(listed, 1)),
            tuple(number for number, _ in listed),
            self.strategy(self.default if strategy is None else strategy),
        )

    @cached_property
    def _contested(self) -> list[str]:
        """The sides and places that rules name, and that are also the names of ships."""
        return [w for w in self.in_one_layer.whose if w in self.ships and w == seat_in(w)]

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
        layer = self.in_force
        modifiers = layer.modifiers
        if len(modifiers) > MOST_MODIFIERS:
            raise InputError(
                f"there are {len(modifiers)} modifiers. The limit is {MOST_MODIFIERS}."
            )
        charms = {fold(each.name): each for each in layer.charms}
        sides = (self.side(a, "a"), self.side(b, "b"))
        matchup = Matchup(
            self.system.name,
            self.rules,
            sides,
            modifiers,
            tuple(charms.values()),
            self.goal,
            self.scene,
            layer.house,
        )
        if not any_size:
            _check_places(replace(layer, charms=matchup.charms).whose, sides)
        for seat in self._contested:
            if name := matchup.namesake(seat):
                raise InputError(
                    f"in {sides[0].fleet} v {sides[1].fleet}, a rule for {seat} may mean side {seat} or "
                    f"the ship named {name}. Write side.{seat} or {class_key(name)} in its place."
                )
        check_opening(matchup)
        return matchup

    def value(self, key: str, matchup: Matchup) -> Any:
        """What a checked key stands at in this matchup."""
        spec = self.key(key)[1]
        if key == SCENE:
            return self.in_one_layer.values.get(SCENE, NO_SCENE)
        if self.is_for_a_rule(key):
            numbers = rule_keys.numbers_of(
                Changes({}, matchup.modifiers, matchup.charms, matchup.house)
            )
            if key not in numbers:
                raise unknown("number of a rule", key, numbers)
            return numbers[key]
        if not self.whose(key):
            if spec.attribute:
                return getattr(matchup.rules, spec.attribute)
            return getattr(matchup.scene or Scene(), key.removeprefix(PREFIX))
        whom, _, name = key.rpartition(".")
        track = next((each for each in matchup.house.tracks if each.name == name), None)
        for number, side in enumerate(matchup.sides):
            for index, ship in enumerate(side.ships):
                if matchup.covers(whom, number, index):
                    if spec.attribute:
                        return getattr(ship, spec.attribute)
                    return matchup.track_of(track, number, index)[0] if track else 0
        raise InputError(
            f"{key} changes no ship in {matchup.sides[0].fleet} v {matchup.sides[1].fleet}."
        )


def _only_numbers(table: object) -> bool:
    """Of a rule: does it lack all that would define one anew?"""
    return (
        isinstance(table, Mapping)
        and bool(table)
        and all(
            key in ("start", "roll", "against")
            or (key == "then" and isinstance(each, Mapping) and all(str(n).isdigit() for n in each))
            for key, each in table.items()
        )
    )


def _check_places(whose: Iterable[str], sides: tuple[Side, Side]) -> None:
    for whom in whose:
        key, _, number = seat_in(whom).partition(".")
        if number:
            size = len(sides[SIDES.index(key)].ships)
            if number not in map(str, range(1, size + 1)):
                raise InputError(f"there is no ship {whom}. Side {key} has ships 1 to {size}.")


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
