"""The tempo system at the table: how to tell a script, a ship and a battle."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, cast

from sim.core.driver import SIDES
from sim.scenario.encounters import Encounters, Highlight, ShipState, ShipStates, StatBlock, Track
from sim.scenario.matchup import Matchup
from sim.scenario.settings.fields import BaseRules, BaseShip, fields_of
from sim.scenario.wording.phrasebook import Phrasebook
from sim.system import Event
from sim.tempo.reporting.habits import topics
from sim.tempo.rules.characters import Character
from sim.tempo.rules.ships import Ship
from sim.tempo.rules.switches import FLEE

_MOST_TICKS = 60  # more health than this is written down
_REMARKS = {"ready": "weapons ready", "routed": "crew routed", "fled": "got away"}


def _tracks_of(character: Character) -> Iterator[Track]:
    ticks = [("", False)] * character.health if character.health <= _MOST_TICKS else []
    yield Track(f"{character.name}: health", ticks)
    yield Track(f"{character.name}: Initiative")


def _stat_block(sheet: BaseShip, rules: BaseRules) -> StatBlock:
    ship = cast(Ship, sheet)
    stats = [
        (key.replace("_", " "), str(getattr(ship, key)))
        for key, spec in fields_of(Ship).items()
        if spec.stat
    ]
    stats += [("accuracy", "/".join(f"{each:+}" for each in ship.accuracy))]
    stats += [("health levels", ship.health_track)] if ship.health_track else []
    stats += [("weapons ready", "")] * ship.start_ready + [("merchant", "")] * ship.merchant
    health = [("", n < ship.start_damage) for n in range(min(ship.health, _MOST_TICKS + 1))]
    starts = {"bilge": ship.start_bilge, "tempo": ship.start_tempo, "magnitude": 0}
    return StatBlock(
        stats,
        [
            Track("health", health)
            if ship.health <= _MOST_TICKS
            else Track(f"health (from {ship.health - ship.start_damage})"),
            *(Track(name + (f" (from {at})" if at else "")) for name, at in starts.items()),
            *(track for each in ship.characters for track in _tracks_of(each)),
        ],
    )


def _state(ship: Ship, now: Mapping[str, Any]) -> ShipState:
    boxes = [
        ("", n < ship.health - now["health"]) for n in range(min(ship.health, _MOST_TICKS + 1))
    ]
    remarks = [f"{key} {max(now[key], 0)}" for key in ("health", "bilge", "tempo", "magnitude")]
    remarks += [words for key, words in _REMARKS.items() if now.get(key)]
    remarks += [
        f"{each['name']} down"
        if each["down"]
        else f"{each['name']}: Initiative {each['initiative']}, health {each['health']}"
        for each in now.get("characters", ())
    ]
    return ShipState([Track("health", boxes)] if ship.health <= _MOST_TICKS else [], remarks)


def _ships(step: Mapping[str, Any]) -> dict[tuple[int, int], Mapping[str, Any]]:
    """By side and index. A duel's log has one ship a side, and no list."""
    return {
        (side, index): ship
        for side, own in enumerate(step["state"][key] for key in SIDES)
        for index, ship in enumerate(own if isinstance(own, list) else [own])
    }


def _standings(matchup: Matchup, events: Sequence[Event]) -> ShipStates:
    for step in events:
        yield {
            (side, index): _state(cast(Ship, matchup.sides[side].ships[index]), now)
            for (side, index), now in _ships(step).items()
        }


def _deed(
    step: Mapping[str, Any], me: str, foe: str, bilge: int, phrases: Phrasebook
) -> tuple[int, str] | None:
    if (action := step["action"] or "") == "board":
        return 8, f"{me} boards {foe}"
    if action.startswith("ram"):
        return 6, f"{me} rams {foe}"
    if action.startswith("fire") and bilge:
        return min(bilge // 2, 6), f"{me} hits {foe} for {bilge} bilge"
    if action == FLEE:
        return 9, f"{me} gets away"
    if step["kind"] in ("action", "nautical") and action:
        return int(
            step["kind"] == "action"
        ), f"{me} chooses to {phrases.option(step['kind'], action)}"
    return None


def _harm(name: str, was: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[tuple[int, str]]:
    """What befell a ship's people."""
    if now["routed"] > was["routed"]:
        yield 9, f"the crew of {name} routs"
    for before, after in zip(was.get("characters", ()), now.get("characters", ()), strict=True):
        if lost := before["health"] - after["health"]:
            fate = "goes down" if after["down"] else f"loses {lost} health"
            yield (9 if after["down"] else 5), f"{after['name']} {fate}"
        elif after["crashed"] > before["crashed"]:
            yield 4, f"{after['name']} is crashed"


def _highlights(matchup: Matchup, events: Sequence[Event]) -> Iterator[Highlight]:
    names = {(s, n): f"{matchup.sides[s].ship_label(n)} ({SIDES[s]})" for s, n in matchup.places}
    for before, step in pairwise(cast(Sequence[Mapping[str, Any]], events)):
        if (key := step.get("side")) is None:
            continue
        side, was, now = SIDES.index(key), _ships(before), _ships(step)
        me, foe = (side, step.get("ship", 0)), (1 - side, step.get("target") or 0)
        bilge = now[foe]["bilge"] - was[foe]["bilge"]
        done = _deed(step, names[me], names[foe], bilge, matchup.system.phrases)
        told = [*filter(None, [done]), *_harm(names[foe], was[foe], now[foe])]
        if step["kind"] == "flooding" and (lost := was[me]["health"] - now[me]["health"]):
            left = now[me]["health"]
            fate = f", down to {left} health" if left else " and sinks"
            told.append((min(2 + lost, 7) if left else 9, f"{names[me]} floods{fate}"))
        yield from (Highlight(step["round"], key, *each) for each in told)


def _aims_to_flee(matchup: Matchup, side: int) -> bool:
    scene = matchup.scene
    if not (scene and matchup.may_flee[side]):
        return False
    return scene.is_won_by_flight(side) or scene.undecided == SIDES[side]


def _scripts(matchup: Matchup) -> tuple[str, ...]:
    if _aims_to_flee(matchup, 1):
        return ("runner", "gunner")
    return (
        ("chaser", "gunner", "boarder")
        if _aims_to_flee(matchup, 0)
        else ("gunner", "rammer", "boarder")
    )


def _careless(matchup: Matchup, side: int) -> str:
    if _aims_to_flee(matchup, side):
        return "runner"
    return "chaser" if _aims_to_flee(matchup, 1 - side) else "gunner"


ENCOUNTERS = Encounters(
    _scripts,
    _careless,
    topics,
    ("start_damage", "start_bilge", "start_tempo", "start_ready"),
    _stat_block,
    _highlights,
    _standings,
)
