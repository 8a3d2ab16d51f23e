"""A tally, read as the JSON of one matchup's result."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any, cast

from analysis.results import (
    BattleResult,
    Brief,
    Curve,
    Estimate,
    FirstMove,
    Lengths,
    Measure,
    Odds,
    Reading,
    Sections,
    Standing,
    Way,
    header,
)
from analysis.stats import estimates
from analysis.stats.margins import margin_of
from analysis.stats.usage import is_explored, usage_of
from sim.core.driver import OUTCOMES, SIDES, STALEMATE
from sim.run.tally import Tally, trainings_of
from sim.scenario.matchup import GOALS, Matchup
from sim.scenario.reporting import Metric, OddsRow

_NOTHING = (0, 0)
IN_ROUNDS = 0.5  # of the battles, at least, must last as long as was wished
USUALLY = 0.75


def size_of(tally: Tally) -> int:
    return sum(tally["outcomes"])


def score_of(matchup: Matchup, tally: Tally, z: float = estimates.Z) -> Estimate:
    return estimates.score(tally["outcomes"], GOALS[matchup.goal], z)


def stalemates_of(tally: Tally, z: float = estimates.Z) -> Estimate:
    return estimates.wilson(tally["outcomes"][STALEMATE], size_of(tally), z)


def with_luck(
    estimate: Callable[[Tally], Estimate],
    tally: Tally,
    z: float = estimates.Z,
    least: float = 0.0,
    most: float = 1.0,
) -> Estimate:
    """The estimate, widened for the luck of training if several trainings played."""
    found = estimate(tally)
    values = [estimate(part)["value"] for part in trainings_of(tally)]
    return estimates.with_luck(found, values, z, least, most) if values else found


def _score(matchup: Matchup, tally: Tally) -> Estimate:
    return with_luck(partial(score_of, matchup), tally)


def _rate(tally: Tally, number: int, of: str = "outcomes") -> Estimate:
    return with_luck(lambda each: estimates.wilson(each[of][number], size_of(each)), tally)


def rates_of(tally: Tally) -> dict[str, Estimate]:
    return {key: _rate(tally, outcome) for outcome, key in enumerate(OUTCOMES)}


def _widened(found: Reading, values: Sequence[float | None], least: float, most: float) -> Reading:
    """The same for a reading, which may have no value or no bounds."""
    if found["low"] is None:
        return found
    known = [each for each in values if each is not None]
    wide = estimates.with_luck(cast(Estimate, found), known, least=least, most=most)
    return cast(Reading, wide)


def mean_of(read: Callable[[Tally], Reading], tally: Tally, least: float = -math.inf) -> Reading:
    found, values = read(tally), [read(part)["value"] for part in trainings_of(tally)]
    return _widened(found, values, least, math.inf) if values else found


def brief(matchup: Matchup, tally: Tally) -> Brief:
    """The score, never without the stalemates that it hides."""
    score = _score(matchup, tally)
    return {
        "battles": size_of(tally),
        "score": score,
        "stalemate": _rate(tally, STALEMATE),
        **margin_of(matchup, score["value"]),
    }


@lru_cache(maxsize=256)
def _keys(metrics: tuple[Metric, ...], owner: str) -> list[tuple[str, str, bool, str, str, str]]:
    """For each metric: its section and name, and where a tally has its column, unit and product."""
    found = []
    for metric in metrics:
        section, _, name = metric.key.partition(".")
        top, unit = f"{owner}.{metric.column}", metric.per and f"{owner}.{metric.per}"
        found.append((section, name, metric.share, top, unit, f"{top}*{unit}"))
    return found


def measures(metrics: Sequence[Metric], owner: str, tally: Tally) -> Sections:
    """By section and name. A tally leaves out the totals that are 0."""
    sections: Sections = {}
    battles, get = size_of(tally), tally.get
    parts = [measures(metrics, owner, part) for part in trainings_of(tally)]
    for section, name, share, column, unit, product in _keys(tuple(metrics), owner):
        top = get(column, _NOTHING)
        found: Reading
        if unit:
            found = estimates.ratio(
                top, get(unit, _NOTHING), get(product, _NOTHING)[0], battles, share
            )
        elif share:
            found = estimates.wilson(top[0], battles)
        else:
            found = _at_least(0, estimates.mean(top[0], top[1], battles))
        if parts:
            values = [part[section][name]["value"] for part in parts]
            found = _widened(found, values, 0.0, 1.0 if share else math.inf)
        if section not in sections:
            sections[section] = {}
        sections[section][name] = _measure(found, top[0])
    return sections


def _measure(found: Reading, total: int) -> Measure:
    return {"value": found["value"], "low": found["low"], "high": found["high"], "total": total}


def _at_least(floor: float, each: Reading) -> Reading:
    low = each["low"]
    return (
        each
        if low is None or low >= floor
        else estimates.reading(each["value"], float(floor), each["high"])
    )


def look_up(sections: Sections, key: str) -> Measure | None:
    """None where the owner has no such metric."""
    section, _, name = key.partition(".")
    return sections.get(section, {}).get(name)


def measure_of(sections: Sections, key: str) -> Measure:
    section, _, name = key.partition(".")
    return sections[section][name]


def ships_of(data: BattleResult, side: str) -> list[tuple[str, Sections]]:
    """Each ship's name and measures, in a fleet. Both stand where a section would."""
    ships = cast(list[dict[str, Any]], data["metrics"][side].get("ships", []))
    return [(ship["name"], {k: v for k, v in ship.items() if k != "name"}) for ship in ships]


def stalled(stalemates: float) -> bool:
    """Then a score of 0.5 says that nobody wins, and not that the fight is fair."""
    return stalemates > 0.5


def standing(data: Odds) -> Standing:
    return {"score": data["score"], "stalemate": data["rates"]["stalemate"]}


def _mean_length(tally: Tally) -> Reading:
    total, squares = (
        sum(n * length**power for length, n in enumerate(tally["rounds"])) for power in (1, 2)
    )
    return _at_least(1, estimates.mean(total, squares, size_of(tally)))


def _rounds(tally: Tally) -> Lengths:
    lengths, battles, average = tally["rounds"], size_of(tally), mean_of(_mean_length, tally, 1.0)
    assert average["value"] is not None
    so_far = list(accumulate(lengths))
    median, longer = (
        next(i for i, n in enumerate(so_far) if n >= part * battles) for part in (0.5, 0.9)
    )
    return {
        "mean": average["value"],
        "low": average["low"],
        "high": average["high"],
        "median": median,
        "p90": longer,
        "counts": lengths[1:],
    }


def round_by(part: float, lengths: Sequence[float]) -> int | None:
    """The round by which this part of some battles is over, given how many last 1, 2... rounds."""
    whole = sum(lengths)
    over = (at for at, n in enumerate(accumulate(lengths), 1) if n >= part * whole)
    return next(over) if whole else None


def lasting(lengths: Sequence[int], low: int, high: int) -> Estimate:
    """The share of battles that last from `low` to `high` rounds, given how many last 1, 2..."""
    return estimates.wilson(sum(lengths[low - 1 : high]), sum(lengths))


def ways_of(matchup: Matchup, tally: Tally) -> dict[str, Way]:
    kinds, endings = len(OUTCOMES), "endings by outcome"
    return {
        key: {
            "endings": {
                name: _rate(tally, at, endings)
                for code, name in enumerate(matchup.endings)
                if tally[endings][at := code * kinds + outcome]
            },
            "usually_by": round_by(USUALLY, tally["rounds by outcome"][kinds + outcome :: kinds]),
        }
        for outcome, key in enumerate(OUTCOMES)
    }


def _by_round(name: str, tally: Tally, going: list[int], share: bool) -> Curve:
    sums, squares = tally[f"series:{name}"], tally[f"series:{name}^2"]
    points = [
        estimates.wilson(total, size)
        if share
        else _at_least(0, estimates.mean(total, square, size))
        for total, square, size in zip(sums, squares, going, strict=True)
    ]
    return {
        "value": [p["value"] for p in points],
        "low": [p["low"] for p in points],
        "high": [p["high"] for p in points],
    }


def _first_move(matchup: Matchup, joint: list[int]) -> FirstMove:
    """`joint` counts each outcome with b first against each with a first."""
    kinds, worth = len(OUTCOMES), GOALS[matchup.goal]
    return {
        "battles": sum(joint),
        "a_first": estimates.score([sum(joint[each::kinds]) for each in range(kinds)], worth),
        "b_first": estimates.score(
            [sum(joint[each * kinds :][:kinds]) for each in range(kinds)], worth
        ),
        "worth": estimates.difference(joint, worth),
    }


def summary(
    matchup: Matchup,
    tally: Tally,
    seed: int,
    first_moves: list[int] | None = None,
    odds: list[OddsRow] | None = None,
) -> BattleResult:
    system, battles, score = matchup.system, size_of(tally), _score(matchup, tally)
    declared = matchup.metrics
    metrics: dict[str, Sections] = {key: measures(declared[key], key, tally) for key in SIDES}
    for key, side in zip(SIDES, matchup.sides, strict=True):
        if f"{key}.1" in declared:
            cast(dict[str, object], metrics[key])["ships"] = [
                {
                    "name": side.ship_label(i),
                    **measures(declared[f"{key}.{i + 1}"], f"{key}.{i + 1}", tally),
                }
                for i in range(len(side.ships))
            ]
    going = list(accumulate(reversed(tally["rounds"][1:])))[::-1]
    inputs, usage = matchup.to_dict(), usage_of(matchup, metrics)
    margin = margin_of(matchup, score["value"])
    # An action that learned play never found a use for might decide the battle.
    if margin and matchup.networks and not all(is_explored(matchup, u) for u in usage.values()):
        margin = {"margin": None}
    a, b = (
        {
            name: _by_round(f"{key}.{name}", tally, going, each.share)
            for name, each in system.measures.series.items()
        }
        for key in SIDES
    )
    return {
        **header("battle"),
        "system": inputs["system"],
        "a": inputs["a"],
        "b": inputs["b"],
        "battles": battles,
        "seed": seed,
        "counts": dict(zip(OUTCOMES, tally["outcomes"], strict=True)),
        "rates": rates_of(tally),
        "score": score,
        **margin,
        "rounds": _rounds(tally),
        "endings": {
            key: _measure(_rate(tally, number, "endings"), tally["endings"][number])
            for number, key in enumerate(matchup.endings)
        },
        "metrics": metrics,
        "shared": measures(declared.get("battle", ()), "battle", tally),
        "by_round": {"battles": going, "a": a, "b": b},
        "notes": system.caveats(matchup),
        **inputs,
        "first_move": _first_move(matchup, first_moves) if first_moves else None,
        "single_attack": odds,
        "ways": ways_of(matchup, tally) if matchup.scene else None,
        "new_actions": usage,
        "fight": None,
        "characters": [],
        "request": {"command": "battle", "a": inputs["a"], "b": inputs["b"]},
    }
