"""What is counted in a Fate battle, and how the columns of a finished one follow from that."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    added,
    as_lanes,
    both,
    but,
    count,
    either,
    integers,
    less,
    most,
    total,
    when,
)
from sim.core.counters import Column, Counter, Counters, Counts, Declared, Kind
from sim.core.driver import A_WINS, B_WINS, SIDES
from sim.fate.play.exchange import Exchange, Part
from sim.fate.play.setup import Setup
from sim.fate.play.vessel import Vessel
from sim.fate.rules.actions import ACTIONS, ATTACKS, CONCEDE
from sim.fate.rules.hull import TAKEN_OUT
from sim.fate.rules.sequence import CLEAR_BOXES, HIT, INVOKES, UPPER_HAND
from sim.fate.rules.ships import MOST_CONSEQUENCES
from sim.scenario.house_rules.definition import SECTION, measured
from sim.scenario.reporting import TOOK, USEFUL, section_of
from sim.scenario.scene import referee

ENDINGS = {
    "sunk": "a ship was taken out",
    "conceded": "a ship conceded",
    "fled": "a ship fled",
    "out_of_rounds": "out of rounds",
}
FEATS = {"sunk": "takes {} out", "conceded": "makes {} concede"}
SERIES = tuple(f"{key}.upper_hand" for key in SIDES)
_OF_A_MOVE = ("used", "worked", "legal", "supports")
Add = Callable[[str, Column], None]


def departure(sunk: Mask, conceded: Mask, fled: Mask) -> Lanes:
    """How a ship leaves: one more than the number of the ending that it would make; else 0."""
    return total(count(sunk), when(conceded, 2), when(fled, 3))


def ending_of(departed: Lanes) -> Lanes:
    """Under the plain rules, from how the last ship left, if one did."""
    return departed - 1 + when(departed == 0, len(ENDINGS))


def has_fled(departed: Lanes) -> Mask:
    found: Mask = departed == 3
    return found


def is_beaten(departed: Lanes) -> Mask:
    """Is a side beaten, when its last ship has left in this way?"""
    return both(departed > 0, departed != 3)


def clock_of(setup: Setup, turn: int) -> Iterator[int]:
    """Tells apart the gains of an upper hand in one turn. Turns count from round times ships."""
    return itertools.count(turn * setup.ticks + 1)


def of_character(member: int, what: str) -> str:
    return f"{section_of(member)}_{what}"


def declared(setup: Setup, side: int, sizes: Sequence[int], fleet: bool) -> Declared:
    """A side's counters. In a fleet, those that each ship reports are kept for each."""
    rules, ships, foes = setup.rules, sizes[side], sizes[1 - side]
    own, theirs = setup.rosters[side].ships, setup.rosters[1 - side].ships
    rounds, turns = rules.max_rounds, rules.max_rounds * (ships + foes)
    acts = turns * setup.acts  # actions and supports
    # A ship takes no more than its hull absorbs, and one last hit.
    taken, each_foe = (
        max(setup.hulls.absorbs(ship) for ship in each) + setup.largest for each in (own, theirs)
    )
    sequence = setup.sequence
    house = sequence.house
    if sequence.most(CLEAR_BOXES):
        taken = each_foe = acts * (setup.largest + sequence.most(HIT))
    # Each brings at most two boosts, and each of the enemy's consequences one invoke.
    invokes = (
        (2 + sequence.most(INVOKES)) * acts
        + foes * max(len(ship.slots) for ship in theirs)
        + ships * max(ship.start_invokes for ship in own)
    )
    each = partial(Counter, places=ships if fleet else 0)
    found = {
        **{name: Counter(ships * rounds) for name in ACTIONS},
        **dict.fromkeys(("earned", "spent", "lost"), Counter(invokes)),
        "fate_points": Counter(ships * max(ship.fate_points for ship in own)),
        "fled": Counter(ships),
        "wounded": Counter(ships * MOST_CONSEQUENCES),
        "hand_turns": Counter(turns),
        **dict.fromkeys(("gains", "steals"), each(acts * (1 + sequence.most(UPPER_HAND)))),
        "strips": each(acts),
        "rerolls": Counter(2 * acts),
        "first_gain": Counter((turns + ships + foes) * setup.ticks, Kind.FIRST),
        "first": Counter(1, Kind.LAST),
        "departed": Counter(len(setup.matchup.endings), Kind.LAST),
        "hull": each(len(setup.hulls.marks), Kind.LAST),
        "left": each(rules.max_invokes, Kind.LAST),
    }
    for name in ATTACKS:
        found |= dict.fromkeys(
            (name, f"{name}_hits", f"{name}_hurts", f"{name}_backfires"), each(rounds)
        )
        found |= dict.fromkeys((f"{name}_self_sunk", f"{name}_both_sunk"), each(1))
        found |= {
            f"{name}_sinks": each(foes),
            f"{name}_dealt": each(foes * each_foe),
            f"{name}_suffered": each(taken),
        }
    if setup.matchup.scene:
        found |= referee.COUNTERS
    if house:
        found |= {"drained": Counter(invokes), "put_out": Counter(ships)}
        found["fallbacks"] = Counter(ships * rounds)
    for move in house.moves:
        times = ships * rounds * setup.acts * sum(move.key == other.key for other in house.moves)
        found |= {measured(move, what): Counter(times) for what in _OF_A_MOVE}
        found[measured(move, "ended")] = Counter(1)
    for member in range(1, setup.rosters[side].supporters + 1):
        names = ("turns", USEFUL, *(TOOK + option for option in sequence.supports))
        found |= {of_character(member, name): each(rounds) for name in names}
    if fleet:
        taken, each_foe = (each + sequence.most(HIT) for each in (taken, each_foe))
        # As the target. What a ship deals and takes as the attacker is counted with each attack.
        found |= {"dealt": each(foes * each_foe), "taken": each(taken), "passes": each(rounds)}
        found["who"] = each(ships, Kind.LAST)
    return found


def count_opening(
    counters: Counters,
    a_first: Mask,
    banks: Sequence[Lanes],
    excess: Sequence[Lanes],
    holds: Sequence[Mask],
) -> None:
    """`excess` is the starting invokes that the cap took. If both hold an upper hand, the side that acts first had it first."""
    for side, (counts, leads) in enumerate(
        zip(counters.sides, (a_first, but(True, a_first)), strict=True)
    ):
        counts.set("first", leads)
        counts.add("earned", added(banks[side], excess[side]))
        counts.add("lost", excess[side])
        counts.first("first_gain", both(holds[side], leads), 1)
        counts.first("first_gain", holds[side], 2)


def adder(counts: Counts, ship: Vessel) -> Add:
    """Adds to a side's counters, and to this ship's row of those that are kept for each."""
    return partial(counts.add, ship=ship.station.places)


def count_exchange(exchange: Exchange, counts: Sequence[Counts], moment: int) -> None:
    """All of an exchange but the action itself. The actor's side is the first of `counts`."""
    firer, target = exchange.actor, exchange.defender
    actor, defender = adder(counts[0], firer.ship), adder(counts[1], target.ship)
    for name, attack in ATTACKS.items():
        if (fired := exchange.rolled.get(name)) is None:
            continue
        dealt = when(fired, target.hit)
        actor(f"{name}_dealt", dealt)
        actor(f"{name}_hits", dealt > 0)
        actor(f"{name}_sinks", sinks := both(fired, target.sunk))
        if attack.return_fire:
            actor(f"{name}_suffered", suffered := when(fired, firer.hit))
            actor(f"{name}_hurts", suffered > 0)
            actor(f"{name}_backfires", suffered > target.hit)
            actor(f"{name}_self_sunk", both(fired, firer.sunk))
            actor(f"{name}_both_sunk", both(sinks, firer.sunk))
    actor("fled", exchange.award.flees)
    defender(CONCEDE, exchange.yields)
    count_part(actor, firer)
    count_part(defender, target)
    counts[0].first("first_gain", firer.gains, moment)
    counts[1].first("first_gain", target.gains, moment)
    if target.ship.station.places:
        defender("taken", target.hit)
        defender("dealt", firer.hit)


def count_part(add: Add, part: Part) -> None:
    for roll in part.rolls:
        add("spent", less(total(roll.invokes, count(roll.rerolled)), roll.fate_points))
        add("rerolls", roll.rerolled)
        add("fate_points", roll.fate_points)
    add("wounded", part.consequences)
    add("earned", part.earned)
    add("lost", part.lost)
    add("gains", part.gains)
    add("steals", part.steals)
    add("strips", part.strips)


def counter_of(action: str) -> str:
    """A house rule's action may have the name of any of our counters."""
    return action if action in ACTIONS else f"{SECTION}{action}_used"


def ship_columns(counts: Counts, setup: Setup) -> dict[str, Column]:
    """A side's counters, with what follows from each ship's last hull."""
    columns: dict[str, Column] = {name: counts[name] for name in counts.declared}
    hull, facts = np.asarray(columns.pop("hull"), np.intp), setup.hulls.facts
    columns["wounds"] = facts["wounds"].take(hull, mode="wrap")
    columns["consequences"] = facts["consequences_taken"].take(hull, mode="wrap")
    columns["sunk"] = counts["hull"] == TAKEN_OUT
    for member in range(1, setup.acts):
        if (
            turns := of_character(member, "turns")
        ) in columns:  # it is declared, but never added to
            took = (of_character(member, TOOK + each) for each in setup.sequence.supports)
            columns[turns] = added(*(columns[each] for each in took))
    return columns


def ships_lost(own: dict[str, Column]) -> Column:
    """Those that were taken out, conceded, or were put out by a house rule."""
    return added(own["sunk"], own[CONCEDE], own.get("put_out", 0))


def concluded(
    outcome: Integers, sides: Sequence[dict[str, Column]], counters: Counters, setup: Setup
) -> tuple[Integers, dict[str, Column]]:
    """Each battle's ending, and both sides' columns under their full names."""
    sizes = [len(side.ships) for side in setup.matchup.sides]
    gained = [counts["first_gain"] for counts in counters.sides]
    for own, size, code, mine, theirs in zip(
        sides, sizes, (A_WINS, B_WINS), gained, gained[::-1], strict=True
    ):
        del own["first_gain"]
        own["won"] = won = outcome == code
        own["ships"], own["whole"] = size, 100 * size
        for move in setup.sequence.house.actions:
            used, supports = (as_lanes(own[measured(move, n)]) for n in ("used", "supports"))
            own[measured(move, "actions")] = less(used, supports)
        own["turns"] = added(
            *(own[name] for name in ACTIONS),
            *(own[measured(move, "actions")] for move in setup.sequence.house.actions),
        )
        for move in setup.sequence.house.moves:
            own[measured(move, "ever")] = own[measured(move, "used")] > 0
        own["first_hand"] = first = both(mine > 0, either(theirs == 0, mine < theirs))
        own["first_hand_round"] = when(first, (mine - 1) // (sum(sizes) * setup.ticks))
        own["won_first_hand"] = both(won, first)
        own["out"] = ships_lost(own)
        own["won_wounded"] = both(won, own["wounded"] > 0)
        own["won_unhurt"] = both(won, own["wounds"] == 0)
        for name in ("wounds", "whole", "consequences"):
            own[f"won_{name}"] = when(won, added(own[name]))
    columns: dict[str, Column] = {
        f"battle.{name}": added(*(own[name] for own in sides))
        for name in ("turns", "first_hand", "first_hand_round", "won_first_hand", "steals")
    }
    for key, own in zip(SIDES, sides, strict=True):
        own["all_turns"] = columns["battle.turns"]
        columns |= {f"{key}.{name}": column for name, column in own.items()}
    ending = ending_of(most(*(counts["departed"] for counts in counters.sides)))
    if referee.RULING in sides[0]:
        ending = referee.overruled(ending, counters.sides[0][referee.RULING])
    return integers(ending, len(outcome), np.dtype(np.int8)), columns
