"""What layers of settings come to, where each wins over those before it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sim.errors import InputError, fold, place, unknown
from sim.scenario.house_rules.definition import Track
from sim.scenario.house_rules.names import TRACKS
from sim.scenario.house_rules.reader import START
from sim.scenario.matchup import Additions, Matchup
from sim.scenario.scene.definition import NO_SCENE, PREFIX, SCENE, Scene, overlaid
from sim.scenario.settings import rule_keys
from sim.scenario.settings.changes import Changes, added
from sim.scenario.settings.character_keys import CharacterKey, with_fields
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import BaseRules, BaseShip, fields_of
from sim.scenario.settings.keys import Keys
from sim.scenario.sides import owners, seat_in


@dataclass(frozen=True)
class Layers:
    keys: Keys
    layers: tuple[Changes, ...]

    @cached_property
    def in_one_layer(self) -> Changes:
        values: dict[str, Any] = {}
        for layer in self.layers:
            if SCENE in layer.values:  # it takes the place of the scene so far
                values = {k: v for k, v in values.items() if not self.keys.is_for_scene(k)}
            values |= layer.values
        return replace(added(self.layers), values=values)

    @cached_property
    def in_force(self) -> Changes:
        """The rules that its layers define, with their numbers as its keys have set them."""
        layer = self.in_one_layer
        if numbers := {k: v for k, v in layer.values.items() if self.keys.is_for_a_rule(k)}:
            layer = rule_keys.with_numbers(layer, numbers, self.keys.system)
        tracks = tuple(map(self._started, layer.house.tracks))
        return replace(layer, house=replace(layer.house, tracks=tracks))

    def _started(self, track: Track) -> Track:
        """Within a layer, as for a field, a ship's place beats its side and its class."""
        starts, spec = list(track.starts), replace(START, high=track.max)
        for layer in self.layers:
            own = {self.keys.whose(k): k for k in layer.values if k.endswith(f".{track.name}")}
            for whom in sorted(filter(None, own), key=lambda w: (len(seat_in(w)[:3]), len(w))):
                starts.append((whom, spec.read(own[whom], layer.values[own[whom]])))
        return replace(track, starts=tuple(starts))

    @cached_property
    def scene_table(self) -> dict[str, Any]:
        """The keys of the scene in force, its switches among them; empty if there is none."""
        table: dict[str, Any] = {}
        for values in (layer.values for layer in self.layers):
            if (scenes := self.keys.system.scenes) and SCENE in values:
                table = dict(scenes.built_in.get(values[SCENE], {}))
            own = [key for key in values if key.startswith(PREFIX) and self.keys.is_for_scene(key)]
            table = overlaid(table, {key.removeprefix(PREFIX): values[key] for key in own})
        return table

    @cached_property
    def scene(self) -> Scene | None:
        table, switches = self.scene_table, fields_of(self.keys.system.rules)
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
        specs = fields_of(self.keys.system.rules)
        tables = (self.scene_table, *(layer.values for layer in self.layers))
        values = {key: each for table in tables for key, each in table.items() if key in specs}
        return self.keys.system.rules(
            **{specs[key].attribute: each for key, each in values.items()}
        )

    def refitted(self, ship: BaseShip, *places: str) -> BaseShip:
        """A ship under the house rules. Within a layer its place beats its side and its class."""
        tracks = self.keys.custom.of(TRACKS)
        fields = {
            k: spec for k, spec in fields_of(self.keys.system.ship).items() if k not in tracks
        }
        whose = owners(ship.name, *places)
        values: dict[str, Any] = {}
        for layer in (each.values for each in self.layers if each.values):
            values |= {
                spec.attribute: layer[f"{whom}.{name}"]
                for whom in whose
                for name, spec in fields.items()
                if f"{whom}.{name}" in layer
            }
            for whom in whose if values.get(CHARACTERS, ship.characters) else ():
                aboard = values.get(CHARACTERS, ship.characters)
                values[CHARACTERS] = with_fields(aboard, whom, layer)
        with place(ship.name):
            return replace(ship, **values) if values else ship

    def ship(self, name: str) -> BaseShip:
        """A class of ship under the house rules, on neither side."""
        return self.refitted(self.keys.ship(name))

    def value(self, key: str, matchup: Matchup) -> Any:
        """What a checked key stands at in this matchup."""
        spec = self.keys.parse(key)[1]
        if key == SCENE:
            return self.in_one_layer.values.get(SCENE, NO_SCENE)
        if self.keys.is_for_a_rule(key):
            numbers = rule_keys.numbers_of(
                Changes({}, matchup.modifiers, matchup.charms, matchup.house)
            )
            if key not in numbers:
                raise unknown("number of a rule", key, numbers)
            return numbers[key]
        if not self.keys.whose(key):
            if spec.attribute:
                return getattr(matchup.rules, spec.attribute)
            return getattr(matchup.scene or Scene(), key.removeprefix(PREFIX))
        if own := CharacterKey.of(key):
            ships = (
                matchup.sides[s].ships[n]
                for s, n in matchup.places
                if matchup.covers(own.whom, s, n)
            )
            for character in (each for ship in ships for each in ship.characters):
                if fold(character.name) == own.character:
                    return getattr(character, own.field)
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
