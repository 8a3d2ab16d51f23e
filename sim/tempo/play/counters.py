"""What is counted in a tempo battle, and how the columns of a finished one follow from that."""

from collections.abc import Mapping, Sequence

import numpy as np

from sim.core.arrays import Integers, Lanes, added, integers, most, pick, when
from sim.core.counters import Column, Counter, Counters, Counts, Declared, Kind
from sim.core.driver import A_WINS, B_WINS, SIDES, STALEMATE
from sim.scenario.scene import referee
from sim.tempo.reporting.metrics import ENDINGS
from sim.tempo.rules.charms import Charm
from sim.tempo.rules.ships import Ship
from sim.tempo.rules.switches import DEEDS, EFFECTS, Rules

_AMOUNTS = {
    "tempo_from": ("income", "generated"),
    "tempo_on": (*EFFECTS, "lost"),
    "bilge_from": ("wear", "fire", "fire_weapons", "ram"),
    "bilge_out": ("prevented", "bailed", "removed"),
    "health_to": ("flooding", "ram", "own_ram", "charms"),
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


def declared(ship: Ship, rules: Rules, charms: Sequence[Charm], largest: int) -> Declared:
    """`largest` bounds every number in the battle, its totals included."""
    amounts = [f"{kind}_{name}" for kind, names in _AMOUNTS.items() for name in names]
    amounts += [f"{kind}_{charm.option}" for charm in charms for kind in _OF_A_CHARM]
    uses = Counter(rules.max_rounds * (ship.officers + 2))
    return {
        **dict.fromkeys(amounts, Counter(largest)),
        **dict.fromkeys(_STANDING, Counter(largest, Kind.LAST)),
        **{f"used_{name}": uses for name in (*EFFECTS, *DEEDS)},
        **dict.fromkeys(("turns", "starved"), Counter(rules.max_rounds)),
        **dict.fromkeys(("first", "captured"), Counter(1, Kind.LAST)),
        **referee.COUNTERS,
        "sunk_in_ram": Counter(1),
        "flood_round": Counter(rules.max_rounds, Kind.FIRST),
    }


def concluded(
    outcome: Integers,
    counters: Counters,
    ships: Sequence[Ship],
    rules: Rules,
    charms: Sequence[Charm],
) -> tuple[Integers, dict[str, Column]]:
    """Each battle's ending, and both sides' columns under their full names."""
    columns: dict[str, Column] = {}
    causes = []
    for key, counts, ship, wins in zip(SIDES, counters.sides, ships, (A_WINS, B_WINS), strict=True):
        own = _amounts(counts, ship, charms)
        causes.append(_cause(own, rules, charms))
        won = outcome == wins
        made = {
            "won": won,
            "lost": (own["health_left"] == 0) | (own["captured"] > 0),
            "sunk": own["health_left"] == 0,
            "rammed_or_boarded": (own["used_ram"] > 0) | (own["used_board"] > 0),
            "flooded": own["flood_round"] > 0,
            **{
                f"won_{name}": when(won, own[name])
                for name in ("wounds", "whole", "bilge_out_left")
            },
        }
        columns |= {f"{key}.{name}": each for name, each in (own | made).items()}
    cause = pick(outcome == A_WINS, causes[1], causes[0])
    ending = pick(outcome == STALEMATE, list(ENDINGS).index("out_of_rounds"), cause)
    ending = referee.overruled(ending, counters.sides[0][referee.RULING])
    return integers(ending, len(outcome), np.dtype(np.int8)), columns


def _amounts(counts: Counts, ship: Ship, charms: Sequence[Charm]) -> dict[str, Lanes]:
    own = {name: counts[name] for name in counts.declared}
    gains = (*_AMOUNTS["tempo_from"], *(charm.option for charm in charms))
    totals = {
        "all_tempo": ("tempo_start", *(f"tempo_from_{each}" for each in gains)),
        "unspent": ("tempo_on_left", "tempo_on_lost"),
        "on_gunnery": ("tempo_on_ready_weapons", "tempo_on_fire_weapons"),
        "on_ramming": ("tempo_on_ram", "tempo_on_move", "tempo_on_full_speed", "tempo_on_withdraw"),
        "by_gunnery": ("dealt_fire", "dealt_fire_weapons"),
    }
    own |= {name: added(*(own[each] for each in parts)) for name, parts in totals.items()}
    wounds = ship.health - own["health_left"]
    return own | {
        "whole": ship.health,
        "wounds": wounds,
        "harmed": most(wounds - ship.start_damage, 0),
    }


def _cause(own: Mapping[str, Lanes], rules: Rules, charms: Sequence[Charm]) -> Lanes:
    """What a lost ship is put down to: a capture, a ram that sank it, or else the most harm."""
    step, code = np.int64(rules.flood_step), {name: index for index, name in enumerate(ENDINGS)}
    by_charms = added(*(own[f"bilge_from_{charm.option}"] for charm in charms))
    harm = {
        "shot": added(own["bilge_from_fire"], own["bilge_from_fire_weapons"]),
        "rammed": step * added(own["health_to_ram"], own["health_to_own_ram"])
        + own["bilge_from_ram"],
        "charm": step * own["health_to_charms"] + by_charms,
    }
    cause: Lanes = code["foundered"]
    worst: Lanes = 0
    for name, amount in harm.items():
        cause, worst = pick(amount > worst, code[name], cause), most(amount, worst)
    cause = pick(own["sunk_in_ram"] > 0, code["rammed"], cause)
    return pick(own["captured"] > 0, code["captured"], cause)
