"""A tally, read as the JSON of one matchup's result."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from analysis.stats import estimates
from analysis.stats.estimates import Estimate
from sim import VERSION
from sim.core.dice import DICE_VERSION
from sim.core.driver import OUTCOMES, SIDES, STALEMATE
from sim.run.tally import Tally
from sim.spec.matchup import GOALS, Matchup
from sim.system import Metric

SCHEMA = 1
Data = dict[str, Any]


def header(kind: str) -> Data:
    return {"schema": SCHEMA, "kind": kind, "weathergage": VERSION, "dice_version": DICE_VERSION}


def size_of(tally: Tally) -> int:
    return sum(tally["outcomes"])


def score_of(matchup: Matchup, tally: Tally, z: float = estimates.Z) -> Estimate:
    return estimates.score(tally["outcomes"], GOALS[matchup.goal], z)


def stalemates_of(tally: Tally, z: float = estimates.Z) -> Estimate:
    return estimates.wilson(tally["outcomes"][STALEMATE], size_of(tally), z)


def brief(matchup: Matchup, tally: Tally) -> Data:
    """The score, never without the stalemates that it hides."""
    return {
        "battles": size_of(tally),
        "score": score_of(matchup, tally),
        "stalemate": stalemates_of(tally),
    }


def measure(metric: Metric, owner: str, tally: Tally) -> Estimate:
    battles, name = size_of(tally), f"{owner}.{metric.column}"
    top = tally.get(name, [0, 0])
    if metric.per:
        per = f"{owner}.{metric.per}"
        cross = tally.get(f"{name}*{per}", [0])[0]
        found = estimates.ratio(top, tally.get(per, [0, 0]), cross, battles, metric.share)
    elif metric.share:
        found = estimates.wilson(top[0], battles)
    else:
        found = _at_least(0, estimates.mean(top[0], top[1], battles))
    return found | {"total": top[0]}


def _at_least(floor: float, each: Estimate) -> Estimate:
    return each if each["low"] is None else each | {"low": max(each["low"], float(floor))}


def _sections(metrics: Sequence[Metric], owner: str, tally: Tally) -> Data:
    sections: Data = {}
    for metric in metrics:
        section, _, name = metric.key.partition(".")
        sections.setdefault(section, {})[name] = measure(metric, owner, tally)
    return sections


def look_up(sections: Data, key: str) -> Estimate | None:
    section, _, name = key.partition(".")
    found: Estimate | None = sections.get(section, {}).get(name)
    return found


def _rounds(lengths: list[int]) -> Data:
    battles = sum(lengths)
    total, squares = (
        sum(n * length**power for length, n in enumerate(lengths)) for power in (1, 2)
    )
    average = _at_least(1, estimates.mean(total, squares, battles))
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


def _by_round(name: str, tally: Tally, going: list[int], share: bool) -> Data:
    sums, squares = tally[f"series:{name}"], tally[f"series:{name}^2"]
    points = [
        estimates.wilson(total, size)
        if share
        else _at_least(0, estimates.mean(total, square, size))
        for total, square, size in zip(sums, squares, going, strict=True)
    ]
    return {key: [point[key] for point in points] for key in ("value", "low", "high")}


def summary(matchup: Matchup, tally: Tally, seed: int) -> Data:
    system, battles = matchup.system, size_of(tally)
    declared = system.metrics(matchup)
    metrics = {key: _sections(declared[key], key, tally) for key in SIDES}
    for key, side in zip(SIDES, matchup.sides, strict=True):
        if f"{key}.1" in declared:
            metrics[key]["ships"] = [
                {
                    "name": side.ship_label(i),
                    **_sections(declared[f"{key}.{i + 1}"], f"{key}.{i + 1}", tally),
                }
                for i in range(len(side.ships))
            ]
    going = list(accumulate(reversed(tally["rounds"][1:])))[::-1]
    inputs = matchup.to_dict()
    return {
        **header("battle"),
        **{key: inputs.pop(key) for key in ("system", "a", "b")},
        "battles": battles,
        "seed": seed,
        "counts": dict(zip(OUTCOMES, tally["outcomes"], strict=True)),
        "rates": {
            key: estimates.wilson(n, battles)
            for key, n in zip(OUTCOMES, tally["outcomes"], strict=True)
        },
        "score": score_of(matchup, tally),
        "rounds": _rounds(tally["rounds"]),
        "endings": {
            key: estimates.wilson(n, battles) | {"total": n}
            for key, n in zip(system.endings, tally["endings"], strict=True)
        },
        "metrics": metrics,
        "shared": _sections(declared.get("battle", ()), "battle", tally),
        "by_round": {
            "battles": going,
            **{
                key: {
                    name: _by_round(f"{key}.{name}", tally, going, each.share)
                    for name, each in system.series.items()
                }
                for key in SIDES
            },
        },
        "notes": system.caveats(matchup),
        **inputs,
    }
