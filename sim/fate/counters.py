"""What is counted for each ship in each battle, and how a finished battle is read from it."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from sim.core.books import Columns
from sim.core.lanes import Lanes, both, narrowest, total, when
from sim.fate.exchange import Exchange
from sim.fate.setup import Tables
from sim.fate.switches import ACTIONS, ATTACKS
from sim.system import A_WINS, B_WINS, BOTH_LOST, SIDES, STALEMATE

Add = Callable[[str, Lanes], None]
ENDINGS = {
    "sunk": "a ship was taken out",
    "conceded": "a ship conceded",
    "fled": "a ship fled",
    "out_of_rounds": "out of rounds",
}
_SHIFTS = ("dealt", "suffered", "taken")
_INVOKES = ("earned", "spent", "lost")


def counter_types(tables: Tables) -> Callable[[str], Any]:
    """The narrowest type that each counter cannot outgrow."""
    rules, turns = (
        tables.rules,
        sum(1 if sheets.alone else len(sheets.ships) for sheets in tables.sheets),
    )

    @cache
    def dtype(name: str) -> Any:
        last = name.replace(".", "_").rpartition("_")[2]
        if last == "hull":
            return tables.hulls.dtype
        # A turn earns at most 5 invokes: four consequences and a boost.
        each = tables.largest if last in _SHIFTS else 5 if last in _INVOKES else 1
        return tables.holding(turns * rules.max_rounds * each + 40)

    return dtype


def enter(exchange: Exchange, actor: Add, defender: Add) -> None:
    """Count an exchange, all but the action itself."""
    firer, target = exchange.actor, exchange.defender
    for attack in ATTACKS:
        if (fired := exchange.rolled.get(attack)) is None:
            continue
        dealt = when(fired, target.hit)
        actor(f"{attack}_dealt", dealt)
        actor(f"{attack}_hits", dealt > 0)
        actor(f"{attack}_sinks", both(fired, target.sunk))
    if "broadside" in exchange.rolled:
        actor("broadside_suffered", firer.hit)
        actor("broadside_hurts", firer.hit > 0)
        actor("broadside_backfires", firer.hit > target.hit)
        actor("broadside_self_sunk", firer.sunk)
        actor("broadside_both_sunk", both(firer.sunk, target.sunk))
    actor("fled", exchange.award.flees)
    for add, part in ((actor, firer), (defender, target)):
        points = total(*(roll.fate_points for roll in part.rolls))
        add("spent", total(*(roll.invokes for roll in part.rolls), -points))
        add("fate_points", points)
        add("earned", part.earned)
        add("lost", part.lost)
        add("gains", part.gains)
        add("steals", part.steals)
        add("strips", part.strips)


def ship_columns(own: Columns, tables: Tables, start_invokes: Any) -> None:
    """Add what follows from a ship's last hull, and what its starting invokes add to the ledger."""
    hull, facts = own.pop("hull"), tables.hulls.facts
    own["sunk"] = hull == 0
    own["wounds"] = facts["wounds"].take(hull, mode="wrap")
    own["consequences"] = facts["consequences_taken"].take(hull, mode="wrap")
    excess = np.maximum(start_invokes - tables.rules.max_invokes, 0)
    for name, amount in (("earned", start_invokes), ("lost", excess)):
        if np.any(amount):
            own[name] = own.get(name, np.zeros(hull.shape, np.int8)) + amount


def conclude(
    sides: list[Columns], sizes: list[int], last_left: list[Any]
) -> tuple[Any, Any, Columns]:
    """The outcome and the ending of each battle, and every side's columns under their full names.

    `last_left` says for each side how its last ship left: 0 if it has not, else 1 + an ending.
    """
    out = [code > 0 for code in last_left]
    ending = np.maximum(*last_left) - 1 + when(~(out[0] | out[1]), len(ENDINGS))
    decided = ending < list(ENDINGS).index("fled")
    won = [decided & out[1] & ~out[0], decided & out[0] & ~out[1]]
    outcome = total(
        when(won[0], A_WINS),
        when(won[1], B_WINS),
        when(out[0] & out[1], BOTH_LOST),
        when(~decided, STALEMATE),
    )
    columns: Columns = {}
    for key, own, size, wins in zip(SIDES, sides, sizes, won, strict=True):
        own["won"] = wins
        own["ships"] = np.full(len(wins), size, np.int8)
        own["whole"] = np.full(len(wins), 100 * size, narrowest(100 * size))
        own["turns"] = total(*(own[action] for action in ACTIONS if action in own))
        for name in ("wounds", "whole", "consequences", "first_hand", "first"):
            if name in own:
                own[f"won_{name}"] = when(wins, own[name])
        own["won_unhurt"] = wins & (own["wounds"] == 0)
        columns |= {f"{key}.{name}": column for name, column in own.items()}
    for name in ("turns", "first_hand", "first_hand_round", "won_first_hand", "steals"):
        columns[f"battle.{name}"] = total(*(own.get(name, 0) for own in sides))
    for key in SIDES:
        columns[f"{key}.all_turns"] = columns["battle.turns"]
    return outcome, ending, {k: v for k, v in columns.items() if isinstance(v, np.ndarray)}
