"""The keys by which users set things: `max_rounds`, `sloop.shoot`, `scene.a_wins` and the like."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from sim.errors import InputError, fold, unknown
from sim.scenario.house_rules.names import TRACKS, CustomNames
from sim.scenario.house_rules.reader import START
from sim.scenario.scene.definition import PREFIX, SCENE, choice_of, keys_of
from sim.scenario.settings import rule_keys
from sim.scenario.settings.character_keys import CharacterKey
from sim.scenario.settings.characters import CHARACTERS, Characters
from sim.scenario.settings.fields import BaseShip, Field, fields_of
from sim.scenario.sides import ENEMY, class_key, seat_in
from sim.scenario.voyage import keys as leg_keys
from sim.system import System, other_systems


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
class Keys:
    """What a key can name: a system's switches and fields, the ships, and what house rules define."""

    system: System
    ships: Mapping[str, BaseShip]  # by folded name
    custom: CustomNames
    legs: int = 0  # of the voyage, if there is one

    def ship(self, name: str) -> BaseShip:
        if fold(name) not in self.nameable:
            names = (ship.name for ship in self.ships.values())
            raise missing("ship", name, self.system, lambda system: system.ships, *names)
        return self.nameable[fold(name)]

    @cached_property
    def nameable(self) -> dict[str, BaseShip]:
        twins = (replace(ship, name=ENEMY + ship.name) for ship in self.ships.values())
        return {**{fold(each.name): each for each in twins}, **self.ships}

    def parse(self, written: str) -> tuple[str, Field]:
        """The usual spelling of a `--set` key, and what it sets."""
        switches, fields = fields_of(self.system.rules), fields_of(self.system.ship)
        if fold(written) in switches:
            return fold(written), switches[fold(written)]
        if self.is_for_legs(written):
            return leg_keys.parse(written, self.system, self.legs)
        if self.is_for_scene(written):
            return self._scene_key(fold(written))
        if self.is_for_a_rule(written):
            return ".".join(rule_keys.parts_of(written)), rule_keys.spec_of(
                written, self.system, self.custom
            )
        if found := self._character_key(written):
            return found
        whom, _, name = written.rpartition(".")
        fields = fields | dict.fromkeys(self.custom.of(TRACKS), START)
        if not whom and fold(name) in fields:
            raise InputError(f"{name} is a ship's field. Say whose: sloop.{name} or a.{name}.")
        if not whom or (fold(whom) == "cost" and "cost" not in self.ships):
            raise missing("switch", written, self.system, lambda system: fields_of(system.rules))
        whom, name = self.whom(whom), self.system.headings.late_fields.get(fold(name), name)
        if fold(name) not in fields:
            raise missing("field", name, self.system, lambda each: fields_of(each.ship), *fields)
        return f"{whom}.{fold(name)}", fields[fold(name)]

    def _character_key(self, written: str) -> tuple[str, Field] | None:
        """The word `characters` may be left out of it, as in `gull.helm.pilot`."""
        spec, (path, _, name) = fields_of(self.system.ship).get(CHARACTERS), written.rpartition(".")
        cuts = [(path[:at], path[at + 1 :]) for at, letter in enumerate(path) if letter == "."]
        own = [each for each in cuts if self._is_a_ship(each[0]) and not each[1].isdigit()]
        if not (own and isinstance(spec, Characters)) or self._is_a_ship(path):
            return None
        (whom, character), fields = own[-1], fields_of(spec.record)
        if fold(name) not in fields:
            raise unknown("field of a character", name, fields)
        key = CharacterKey(
            self.whom(whom), fold(character).removeprefix(f"{CHARACTERS}."), fold(name)
        )
        return str(key), fields[key.field]

    def _is_a_ship(self, whom: str) -> bool:
        return bool(seat_in(whom)) or fold(whom).removeprefix("ship.") in self.nameable

    def is_for_scene(self, key: str) -> bool:
        """A user's ship that is named `scene` keeps its fields."""
        whom, _, name = fold(key).rpartition(".")
        if whom in self.ships and name in fields_of(self.system.ship):
            return False
        return fold(key).partition(".")[0] == SCENE

    def is_for_legs(self, key: str) -> bool:
        return bool(self.legs) and leg_keys.is_for_legs(key)

    def is_for_a_rule(self, key: str) -> bool:
        """As `actions.repair.against` is."""
        return bool(rule_keys.parts_of(key)) and fold(key).rpartition(".")[0] not in self.ships

    def whose(self, key: str) -> str:
        """The ship, side or place that a checked key is for; empty if it is for the battle."""
        if of_a_character := CharacterKey.of(key):
            return of_a_character.whom
        general = key in fields_of(self.system.rules) or self.is_for_scene(key)
        general = general or self.is_for_a_rule(key) or self.is_for_legs(key)
        return "" if general else key.rpartition(".")[0]

    def _scene_key(self, key: str) -> tuple[str, Field]:
        if not (scenes := self.system.scenes):
            raise InputError(f"the {self.system.name} system has no scenes.")
        if key in (SCENE, f"{PREFIX}base"):
            return SCENE, choice_of(scenes)
        own, switches = keys_of(scenes, self.custom), fields_of(self.system.rules)
        if (name := key.removeprefix(PREFIX)) not in (specs := own | switches):
            raise unknown("key of a scene", name, ["base", *specs])
        return key, specs[name]

    def whom(self, written: str) -> str:
        if seat := seat_in(written):
            return fold(written) if seat in self.ships else seat
        if fold(written) not in self.ships and fold(written).startswith("ship."):
            written = written.partition(".")[2]
        return class_key(self.ship(written).name)
