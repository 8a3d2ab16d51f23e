"""Keys and their values in words, and all that a user has changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sim.core.driver import SIDES
from sim.scenario.house_rules.modifiers import Modifier
from sim.scenario.house_rules.names import TRACKS
from sim.scenario.matchup import Side
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import SCENE, Scene
from sim.scenario.settings.character_keys import CharacterKey
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import (
    BaseRules,
    BaseShip,
    Record,
    Slots,
    fields_of,
    plain,
    written,
)
from sim.scenario.settings.rule_keys import parts_of
from sim.scenario.sides import seat_in
from sim.scenario.voyage import keys as leg_keys
from sim.scenario.wording.house_rules import forbid_in_words, modifier_in_words
from sim.scenario.wording.names import Named, SideNames, owning, the
from sim.scenario.wording.words import capital, listed, spaced
from sim.system import System

_ORDINALS = ("first", "second")


def value_in_words(value: object, key: str = "", system: System | None = None) -> str:
    """Given its key, a list of slots keeps the brackets that tell it from a count."""
    if system and isinstance(spec := fields_of(system.ship).get(key.rpartition(".")[2]), Slots):
        return spec.shown(value)
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, list | tuple):
        parts = (each["name"] if isinstance(each, dict) else each for each in plain(value))
        return listed(list(map(str, parts))) or "none"
    return written(value).replace("_", " ")


def owner_in_words(whom: str, pair: SideNames | None = None) -> str:
    """Of a rule or a field: a class, a side, or one ship of a side."""
    if not (seat := seat_in(whom)):
        return the(whom.removeprefix("ship."))
    key, _, number = seat.partition(".")
    side = pair[SIDES.index(key)] if pair else f"the {_ORDINALS[SIDES.index(key)]} side"
    is_alone = pair and not pair.sides[SIDES.index(key)].is_fleet
    return f"ship {number} of {side}" if number and not is_alone else side


def key_in_words(key: str, system: System, pair: SideNames | None = None) -> str:
    if person := CharacterKey.of(key):
        return f"{owning(capital(spaced(person.character)))} {spaced(person.field)}"
    if leg_keys.is_for_legs(key):
        number, name = leg_keys.parts_of(key)
        return f'"{spaced(name)}" for leg {number}' if number else f"every {name}"
    whom, _, name = key.rpartition(".")
    if key in fields_of(system.rules) or not whom:
        return f"the {whom} of {spaced(name)}" if whom else f'"{spaced(key)}"'
    if name not in fields_of(system.ship) and (parts := parts_of(key)):
        return f'"{spaced(parts[2])}" in the rule {spaced(parts[1])}'
    seat, _, own = whom.partition(".")
    if seat in SIDES and own and not seat_in(whom):  # one class of a side
        return f"the {spaced(name)} of each {own} in {owner_in_words(seat, pair)}"
    owner = owner_in_words(whom, pair)
    return (
        f"the {spaced(name)} of {owner}" if " of " in owner else f"{owning(owner)} {spaced(name)}"
    )


def settings_in_words(
    values: Mapping[str, object], system: System, pair: SideNames | None = None
) -> str:
    """To follow "with"."""

    def told(key: str, value: object) -> str:
        if key == SCENE:
            return f"the scene {value_in_words(value)}"
        at = "" if isinstance(value, bool) else "at "
        return f"{key_in_words(key, system, pair)} {at}{value_in_words(value, key, system)}"

    return listed([told(*each) for each in values.items()]) or "no change"


def _differences(was: Record, now: Record, system: System) -> Iterator[tuple[str, str]]:
    """Each field that differs, with its value, and with the old one if that tells anything."""
    for key, value in now.written.items():
        if value != (old := was.written[key]):
            said, before = (value_in_words(each, key, system) for each in (value, old))
            is_plain = isinstance(value, bool) or old in (None, []) or said == before
            yield key, said + ("" if is_plain else f" (not {before})")


def switches_changed(rules: BaseRules, system: System, scene: Scene | None) -> list[str]:
    """From the usual ones, or from a built-in scene's."""
    own = system.scenes.built_in.get(scene.name, {}) if system.scenes and scene else {}
    usual = system.rules.read({k: v for k, v in own.items() if k in fields_of(system.rules)})
    return [
        f"{key_in_words(key, system)} is {value}"
        for key, value in _differences(usual, rules, system)
    ]


def _refits(scenario: Scenario, whose: Sequence[tuple[str, BaseShip]]) -> Iterator[str]:
    # One character's field is told by its own key.
    replaces_them = any(key.endswith(CHARACTERS) for key in scenario.settings.in_one_layer.values)
    told = () if replaces_them else (CHARACTERS,)
    for subject, ship in dict.fromkeys(whose):
        changed = _differences(scenario.keys.ship(ship.name), ship, scenario.system)
        if said := [f"{spaced(key)} {value}" for key, value in changed if key not in told]:
            yield f"{subject} has {listed(said)}"


def refits_in_words(scenario: Scenario, side: Side) -> list[str]:
    """How its ships differ from their classes, to follow "with"."""
    found, is_mixed = [], len({ship.name for ship in side.ships}) > 1
    for number, ship in enumerate(side.ships, 1):
        own = ship.written
        for key, value in _differences(scenario.keys.ship(ship.name), ship, scenario.system):
            said = f"{spaced(key)} {value}"
            if any(each.written[key] != own[key] for each in side.ships if each.name == ship.name):
                found.append(f"{said} for ship {number}")
            else:
                found.append(f"{ship.name} {said}" if is_mixed else said)
    return list(dict.fromkeys(found))


def _ships_of(side: Side, subject: str) -> Iterator[tuple[str, BaseShip]]:
    for number, ship in enumerate(side.ships, 1):
        if not side.ships[1:]:
            yield subject, ship
        elif all(each == ship for each in side.ships if each.name == ship.name):
            yield f"each {ship.name} in {subject}", ship
        else:
            yield f"ship {number} of {subject}", ship


def changes_in_words(scenario: Scenario, sides: Sequence[Side]) -> list[str]:
    """What its layers change, for these sides; or, with none, for the roster."""
    system, settings = scenario.system, scenario.settings
    pair = SideNames((Named.of(sides[0]), Named.of(sides[1]))) if sides[1:] else None
    ships = [(the(name), settings.ship(name)) for name in scenario.roster if not sides]
    for number, side in enumerate(sides):
        ships += _ships_of(side, pair[number] if pair else Named.of(side).subject)
    layer = settings.in_force

    def whose(said: str, whom: str) -> str:
        is_the_party = len(sides) == 1 and seat_in(whom) == SIDES[0]
        owner = Named.of(sides[0]).subject if is_the_party else whom and owner_in_words(whom, pair)
        return f"{owner or 'every ship'} has {said}"

    def stunt(modifier: Modifier) -> str:
        said = modifier.name or modifier_in_words(replace(modifier, character=""), system.phrases)
        return (
            f"{modifier.character} has {said}" if modifier.character else whose(said, modifier.ship)
        )

    rules: dict[str, list[str]] = {}
    for move in layer.house.moves:
        rules.setdefault(move.ship, []).append(move.title)
    added = [
        *(
            whose(f"the rule{'s' if own[1:] else ''} {listed(own)}", whom)
            for whom, own in rules.items()
        ),
        *(
            stunt(each)
            for each in layer.modifiers
            if all(each.name != move.name for move in layer.house.moves)  # else it is that rule's
        ),
        *(whose(forbid_in_words(each, system.phrases), each.ship) for each in layer.house.forbids),
        *(whose(each.name, each.ship) for each in layer.charms),
    ]
    if not sides:
        seated = {k: v for k, v in layer.values.items() if seat_in(scenario.keys.whose(k))}
        added += [
            f"{key_in_words(k, system)} is {value_in_words(v, k, system)}"
            for k, v in seated.items()
        ]
    numbers = {
        k: v
        for k, v in layer.values.items()
        if scenario.keys.is_for_a_rule(k)
        or scenario.keys.is_for_legs(k)
        or CharacterKey.of(k)
        or (TRACKS, k.rpartition(".")[2]) in layer.custom.rules
    }
    added += [f"{key_in_words(k, system, pair)} is {value_in_words(v)}" for k, v in numbers.items()]
    switches = switches_changed(settings.rules, system, settings.scene)
    return list(dict.fromkeys([*_refits(scenario, ships), *switches, *added]))
