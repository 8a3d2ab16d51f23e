"""How many of one ship make an even fight with another."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from analysis.experiments.contrasts import paired
from analysis.experiments.lab import Lab
from analysis.questions.worth.result import Count, WorthResult
from analysis.results import header
from analysis.stats.summary import brief, stalled
from sim.errors import InputError
from sim.scenario.sides import MOST_SHIPS

MOST_BY_DEFAULT = 12
_NEAR = 0.1


class Balance(NamedTuple):
    even: int | None = None  # the count that comes nearest to an even fight
    enough: int | None = None  # the least that scores 0.5
    crossing: float | None = None


def undecided(row: Count, goal: str) -> bool:
    """Under the other goals a stalemate is a win for one side."""
    return goal == "score" and stalled(row["stalemate"]["value"])


def balance_of(rows: Sequence[Count], goal: str) -> Balance:
    """A count whose battles are mostly stalemates is neither even nor enough."""
    for before, row in pairwise([None, *rows]):
        if row and not undecided(row, goal) and (above := row["score"]["value"]) >= 0.5:
            count = row["count"]
            if before is None:
                return Balance(1, 1)
            if undecided(before, goal):
                return Balance(count if above < 0.5 + _NEAR else None, count)
            below = before["score"]["value"]
            crossing = count - 1 + (0.5 - below) / (above - below)
            return Balance(round(crossing), count, crossing)
    return Balance()


def worth(
    lab: Lab, a: str, b: str, most: int | None = None, instead: str | None = None
) -> WorthResult:
    """Counts rise to `most`; without it, until one past the even fight.

    `instead` is another strategy for the many ships, tried at each count on the same dice.
    """
    scenario = lab.scenario
    if not scenario.system.fleets:
        raise InputError(
            f"worth needs fleets, and the {scenario.system.name} system's rules cover one ship a side."
        )
    side, enemy = scenario.side(a), scenario.side(b, "b")
    if len(side.ships) > 1:
        raise InputError(
            f"worth counts one kind of ship, and {a!r} is a fleet. Write {side.ships[0].name}."
        )
    names = [side.strategy.name, *([scenario.strategy(instead).name] if instead else [])]
    groups = [
        [scenario.matchup(f"{count}x{side.fleet}:{name}", b, any_size=True) for name in names]
        for count in range(1, min(most or MOST_BY_DEFAULT, MOST_SHIPS) + 1)
    ]
    rows: list[Count] = []
    for wave in [groups] if most else [[group] for group in groups]:
        step = lab if most else lab.doing(f"Trying {len(rows) + 1} of at most {len(groups)} ships")
        wave = step.ready(wave)
        for group, tallies in zip(wave, step.sample(wave, counted=bool(instead)), strict=True):
            row: Count = {"count": len(rows) + 1, **brief(group[0], tallies[0]), "instead": None}
            if instead:
                row["instead"] = paired(group[0], group[1], tallies[0], tallies[1], len(groups))
            rows.append(row)
        if balance_of(rows[:-1], scenario.goal).enough:
            break
    even, enough, crossing = balance_of(rows, scenario.goal)
    return {
        **header("worth"),
        **groups[0][0].to_dict(),
        "seed": lab.seed,
        "ship": side.fleet,
        "enemies": len(enemy.ships),
        "instead": names[1] if instead else None,
        "max": most,
        "counts": rows,
        "even": even,
        "enough": enough,
        "crossing": crossing,
        "notes": scenario.system.caveats(groups[0][0]),
    }
