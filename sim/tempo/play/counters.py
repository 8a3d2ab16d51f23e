"""What is counted in a tempo battle, and how the columns of a finished one follow from that."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    added,
    both,
    integers,
    most,
    negate,
    pick,
    total,
    when,
)
from sim.core.counters import Column, Counter, Counters, Counts, Declared, Kind
from sim.core.driver import A_WINS, B_WINS, SIDES, STALEMATE
from sim.scenario.matchup import Matchup
from sim.scenario.scene import referee
from sim.tempo.play.sheets import rules_of, ships_of
from sim.tempo.reporting.metrics import DOINGS, ENDINGS, of_character
from sim.tempo.rules.charms import Charm, charms_in
from sim.tempo.rules.ships import Ship
from sim.tempo.rules.switches import DEEDS, EFFECTS, FLEE, Rules

_AMOUNTS = {
    "tempo_from": ("income", "generated"),
    "tempo_on": (*EFFECTS, FLEE, "lost"),
    "bilge_from": ("wear", "fire", "fire_weapons", "ram"),
    "bilge_out": ("prevented", "bailed", "removed"),
    "health_to": ("flooding", "shots", "ram", "own_ram", "charms"),
    "dealt": ("fire", "fire_weapons", "ram", "ram_health", "melee", "board"),
}
_OF_A_CHARM = (
    "tempo_from",
    "tempo_on",
    "bilge_from",
    "bilge_out",
    "dealt",
    "dealt_health",
    "paid",
    "used",
)
_STANDING = ("tempo_start", "bilge_start", "health_left", "tempo_on_left", "bilge_out_left")
_MANOEUVRES = ("move", "full_speed", FLEE, "ram", "board", "withdraw")
_OF_THE_SIDE = ("first", referee.RULING)
_OF_A_HERO = ("turns", "useful", *DOINGS)
_CODE = {name: index for index, name in enumerate(ENDINGS)}


def declared(matchup: Matchup, side: int, largest: int) -> Declared:
    """For a duel. `largest` bounds every number in the battle, its totals included."""
    rounds = matchup.rules.max_rounds
    amounts = [f"{kind}_{name}" for kind, names in _AMOUNTS.items() for name in names]
    amounts += [f"{kind}_{charm.option}" for charm in matchup.charms for kind in _OF_A_CHARM]
    deeds = max(each.officers + len(each.characters) for each in ships_of(matchup, side))
    return {
        **dict.fromkeys(amounts, Counter(largest)),
        **dict.fromkeys(_STANDING, Counter(largest, Kind.LAST)),
        **{f"used_{name}": Counter(rounds * (deeds + 2)) for name in (*EFFECTS, FLEE, *DEEDS)},
        **dict.fromkeys(("turns", "starved"), Counter(rounds)),
        **dict.fromkeys(("first", "captured", "fled"), Counter(1, Kind.LAST)),
        **referee.COUNTERS,
        "sunk_in_ram": Counter(1),
        "flood_round": Counter(rounds, Kind.FIRST),
    }


def by_ship(matchup: Matchup, side: int, largest: int) -> Declared:
    """For a fleet, with a row for each ship or each character."""
    ships, rounds = ships_of(matchup, side), matchup.rules.max_rounds
    found = {
        **declared(matchup, side, largest),
        **dict.fromkeys(("began", "last"), Counter(1, Kind.LAST)),
        "flood_round": Counter(rounds, Kind.LAST),
    }
    seats = sum(len(each.characters) for each in ships) + 1
    return {
        **{k: c if k in _OF_THE_SIDE else replace(c, places=len(ships)) for k, c in found.items()},
        **{f"hero_{name}": Counter(rounds, places=seats) for name in _OF_A_HERO},
        "hero_wounds": Counter(largest, Kind.LAST, seats),
    }


def count_opening(counts: Counts, ships: Mapping[str, Any], first: Mask) -> None:
    counts.set("first", first)
    counts.set("tempo_start", ships["tempo"])
    counts.set("bilge_start", ships["bilge"])


def count_standing(counts: Counts, ships: Mapping[str, Any], captured: Mask) -> None:
    counts.set("health_left", ships["health"])
    counts.set("tempo_on_left", ships["tempo"])
    counts.set("bilge_out_left", ships["bilge"])
    counts.set("fled", ships["fled"])
    counts.set("captured", captured)


def concluded(
    outcome: Integers, counters: Counters, matchup: Matchup
) -> tuple[Integers, dict[str, Column]]:
    """Each battle's ending, and both sides' columns under their full names."""
    columns: dict[str, Column] = {}
    causes, flights = [], []
    for side, (key, counts) in enumerate(zip(SIDES, counters.sides, strict=True)):
        counted = {name: counts[name] for name in counts.declared}
        ships, lasts = ships_of(matchup, side), counted.pop("last", 1)
        columns |= _of_characters(matchup, side, counted)
        shared = {name: counted.pop(name) for name in _OF_THE_SIDE}
        each_ship, ends = [], []
        for number, ship in enumerate(ships):
            own = {name: _row(column, number) for name, column in counted.items()}
            each_ship.append(_of_a_ship(own, ship, charms_in(matchup)))
            cause = _cause(own, rules_of(matchup), charms_in(matchup))
            ends.append(when(_row(lasts, number) > 0, cause))
        whole: dict[str, Any] = each_ship[0]
        if not matchup.is_duel:
            whole = {name: added(*(own[name] for own in each_ship)) for name in whole}
            whole["rammed_or_boarded"] = whole["rammed_or_boarded"] > 0
            for number, own_columns in enumerate(each_ship, 1):
                columns |= {f"{key}.{number}.{name}": each for name, each in own_columns.items()}
        won = outcome == (A_WINS, B_WINS)[side]
        whole |= {f"won_{k}": when(won, whole[k]) for k in ("wounds", "whole", "bilge_out_left")}
        columns |= {f"{key}.{name}": each for name, each in (whole | shared | {"won": won}).items()}
        causes.append(total(*ends))
        flights.append(both(whole["fled"] > 0, whole["fled"] + whole["lost"] == whole["began"]))
    cause = pick(outcome == A_WINS, causes[1], causes[0])
    undecided = pick(flights[0] | flights[1], _CODE["fled"], _CODE["out_of_rounds"])
    ending = pick(outcome == STALEMATE, undecided, cause)
    ending = referee.overruled(ending, counters.sides[0][referee.RULING])
    return integers(ending, len(outcome), np.dtype(np.int8)), columns


def _row(column: Lanes, number: int) -> Lanes:
    return column[number] if isinstance(column, np.ndarray) and column.ndim == 2 else column


def _of_characters(matchup: Matchup, side: int, counted: dict[str, Lanes]) -> dict[str, Column]:
    """Takes their counts out of the side's."""
    own = {name: counted.pop(f"hero_{name}", 0) for name in (*_OF_A_HERO, "wounds")}
    aboard = [
        (matchup.owner_of(side, number), member, each)
        for number, ship in enumerate(ships_of(matchup, side))
        for member, each in enumerate(ship.characters)
    ]
    found: dict[str, Column] = {}
    for row, (owner, member, character) in enumerate(aboard):
        columns: dict[str, Column] = {name: _row(each, row) for name, each in own.items()}
        columns["down"] = columns["wounds"] >= character.health
        found |= {f"{owner}.{of_character(member, name)}": each for name, each in columns.items()}
    return found


def _of_a_ship(own: Mapping[str, Lanes], ship: Ship, charms: Sequence[Charm]) -> dict[str, Any]:
    gains = (*_AMOUNTS["tempo_from"], *(charm.option for charm in charms))
    totals = {
        "all_tempo": ("tempo_start", *(f"tempo_from_{each}" for each in gains)),
        "unspent": ("tempo_on_left", "tempo_on_lost"),
        "on_gunnery": ("tempo_on_ready_weapons", "tempo_on_fire_weapons"),
        "on_ramming": ("tempo_on_ram", "tempo_on_move", "tempo_on_full_speed", "tempo_on_withdraw"),
        "on_closing": tuple(f"tempo_on_{each}" for each in _MANOEUVRES),
        "by_gunnery": ("dealt_fire", "dealt_fire_weapons"),
    }
    began = own.get("began", 1) > 0  # in a voyage, it may have been lost already
    wounds, sunk = (
        when(began, ship.health - own["health_left"]),
        both(began, own["health_left"] == 0),
    )
    captured = both(began, own["captured"] > 0)
    return {
        **own,
        **{name: added(*(own[each] for each in parts)) for name, parts in totals.items()},
        "began": began,
        "whole": when(began, ship.health),
        "wounds": wounds,
        "harmed": most(wounds - ship.start_damage, 0),
        "sunk": sunk,
        "captured": captured,
        "lost": sunk | captured,
        "survives": both(began, negate(sunk | captured)),
        "rammed_or_boarded": (own["used_ram"] > 0) | (own["used_board"] > 0),
        "flooded": own["flood_round"] > 0,
    }


def _cause(own: Mapping[str, Lanes], rules: Rules, charms: Sequence[Charm]) -> Lanes:
    """What a lost ship is put down to: a capture, a ram that sank it, or else the most harm."""
    step = np.int64(rules.flood_step)
    by_charms = added(*(own[f"bilge_from_{charm.option}"] for charm in charms))
    harm = {
        "shot": step * own["health_to_shots"]
        + added(own["bilge_from_fire"], own["bilge_from_fire_weapons"]),
        "rammed": step * added(own["health_to_ram"], own["health_to_own_ram"])
        + own["bilge_from_ram"],
        "charm": step * own["health_to_charms"] + by_charms,
    }
    cause: Lanes = _CODE["foundered"]
    worst: Lanes = 0
    for name, amount in harm.items():
        cause, worst = pick(amount > worst, _CODE[name], cause), most(amount, worst)
    cause = pick(own["sunk_in_ram"] > 0, _CODE["rammed"], cause)
    return pick(own["captured"] > 0, _CODE["captured"], cause)
