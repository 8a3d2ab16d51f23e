"""The tempo system at the table: how to tell a script, a ship and a battle."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, cast

from sim.core.driver import SIDES
from sim.scenario.encounters import Encounters, Highlight, ShipState, ShipStates, StatBlock, Track
from sim.scenario.matchup import Matchup
from sim.scenario.settings.fields import BaseRules, BaseShip, fields_of
from sim.system import Event
from sim.tempo.reporting.habits import topics
from sim.tempo.rules.ships import Ship

_MOST_TICKS = 60  # more health than this is written down


def _stat_block(sheet: BaseShip, rules: BaseRules) -> StatBlock:
    ship = cast(Ship, sheet)
    stats = [
        (key.replace("_", " "), str(getattr(ship, key)))
        for key, spec in fields_of(Ship).items()
        if spec.stat
    ]
    stats += [("accuracy", "/".join(f"{each:+}" for each in ship.accuracy))]
    stats += [("weapons ready", "")] * ship.start_ready
    health = [("", n < ship.start_damage) for n in range(min(ship.health, _MOST_TICKS + 1))]
    starts = {"bilge": ship.start_bilge, "tempo": ship.start_tempo, "magnitude": 0}
    return StatBlock(
        stats,
        [
            Track("health", health)
            if ship.health <= _MOST_TICKS
            else Track(f"health (from {ship.health - ship.start_damage})"),
            *(Track(name + (f" (from {at})" if at else "")) for name, at in starts.items()),
        ],
    )


def _state(ship: Ship, now: Mapping[str, Any]) -> ShipState:
    boxes = [
        ("", n < ship.health - now["health"]) for n in range(min(ship.health, _MOST_TICKS + 1))
    ]
    remarks = [f"{key} {now[key]}" for key in ("health", "bilge", "tempo", "magnitude")]
    remarks += ["weapons ready"] if now["ready"] else []
    return ShipState([Track("health", boxes)] if ship.health <= _MOST_TICKS else [], remarks)


def _standings(matchup: Matchup, events: Sequence[Event]) -> ShipStates:
    for step in cast(Sequence[Mapping[str, Any]], events):
        yield {
            (side, 0): _state(cast(Ship, matchup.sides[side].ships[0]), step["state"][key])
            for side, key in enumerate(SIDES)
        }


def _highlights(matchup: Matchup, events: Sequence[Event]) -> Iterator[Highlight]:
    names = {key: f"{side.fleet} ({key})" for key, side in zip(SIDES, matchup.sides, strict=True)}
    for before, step in pairwise(cast(Sequence[Mapping[str, Any]], events)):
        if (key := step.get("side")) is None:
            continue
        other, was, now, at = SIDES[key == "a"], before["state"], step["state"], step["round"]
        me, foe, action = names[key], names[other], step["action"] or ""
        bilge = now[other]["bilge"] - was[other]["bilge"]
        if action == "board":
            yield Highlight(at, key, 8, f"{me} boards {foe}")
        elif action.startswith("ram"):
            yield Highlight(at, key, 6, f"{me} rams {foe}")
        elif action.startswith("fire") and bilge:
            yield Highlight(at, key, min(bilge // 2, 6), f"{me} hits {foe} for {bilge} bilge")
        elif step["kind"] in ("action", "nautical") and action:
            done = matchup.system.phrases.option(step["kind"], action)
            yield Highlight(at, key, int(step["kind"] == "action"), f"{me} chooses to {done}")
        if now[other]["routed"] > was[other]["routed"]:
            yield Highlight(at, key, 9, f"the crew of {foe} routs")
        if step["kind"] == "flooding" and (lost := was[key]["health"] - now[key]["health"]):
            left = now[key]["health"]
            yield Highlight(
                at,
                key,
                min(2 + lost, 7) if left else 9,
                f"{me} floods{f', down to {left} health' if left else ' and sinks'}",
            )


ENCOUNTERS = Encounters(
    lambda matchup: ("gunner", "rammer", "boarder"),
    lambda matchup, side: "gunner",
    topics,
    ("start_damage", "start_bilge", "start_tempo", "start_ready"),
    _stat_block,
    _highlights,
    _standings,
)
