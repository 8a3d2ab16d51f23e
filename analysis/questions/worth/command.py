"""How many of one ship make an even fight with another."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from analysis.command import Command, PairRequest
from analysis.experiments.contrasts import paired
from analysis.experiments.inputs import opening
from analysis.experiments.lab import Lab
from analysis.options import Option, whole_number
from analysis.present.kinds import ResultKind
from analysis.questions.worth import view
from analysis.questions.worth.result import Count, WorthResult, balance_of
from analysis.stats.summary import brief
from sim.errors import InputError
from sim.scenario.sides import MOST_SHIPS

MOST_BY_DEFAULT = 12


@dataclass(frozen=True)
class WorthRequest(PairRequest):
    """How many of A make an even fight with B?

    Counts rise to `max`; without it, until one past the even fight.

    >>> table = wg.worth("sloop:raker", "frigate:brawler", max=3, battles=1000).to_frame()
    >>> table["score"].is_monotonic_increasing
    True
    """

    _: KW_ONLY
    max: Annotated[
        int | None,
        Option(int, "N", "Try every count up to this.", read=whole_number(1, MOST_SHIPS)),
    ] = None
    instead: Annotated[
        str | None, Option(str, "STRATEGY", "Also try the many ships under this strategy.")
    ] = None


def worth(lab: Lab, request: WorthRequest) -> WorthResult:
    scenario, a, b, most, instead = lab.scenario, request.a, request.b, request.max, request.instead
    if not scenario.system.fleets:
        raise InputError(
            f"worth needs fleets, and the {scenario.system.name} system's rules cover one ship a side."
        )
    if (most or 0) > (limit := scenario.system.most_ships):
        raise InputError(f"max cannot be {most}. Allowed: a whole number from 1 to {limit}.")
    side, enemy = scenario.side(a), scenario.side(b, "b")
    if len(side.ships) > 1:
        raise InputError(
            f"worth counts one kind of ship, and {a!r} is a fleet. Write {side.ships[0].name}."
        )
    names = [side.strategy.name, *([scenario.strategy(instead).name] if instead else [])]
    groups = [
        [scenario.matchup(f"{count}x{side.fleet}:{name}", b, any_size=True) for name in names]
        for count in range(1, min(most or MOST_BY_DEFAULT, limit) + 1)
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
        **opening("worth", lab, groups[0][0]),
        "ship": side.fleet,
        "enemies": len(enemy.ships),
        "instead": names[1] if instead else None,
        "max": most,
        "counts": rows,
        "even": even,
        "enough": enough,
        "crossing": crossing,
    }


WORTH = Command("worth", WorthRequest, worth, [ResultKind("worth", view.answer, view.details)])
