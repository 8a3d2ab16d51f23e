"""What prices tell a player and a designer: the best fleet to buy, and what a stat should cost."""

import math
import random
import statistics
from collections.abc import Mapping, Sequence

from analysis.experiments.parameters import attempt, ship_parameters
from analysis.questions.price.fit import Fit
from analysis.questions.price.flaws import Table
from analysis.questions.price.fleets import Fleet, Pair, affordable, drawn, total
from analysis.questions.price.result import BestFleet
from analysis.questions.price.trials import Trials
from analysis.results import Reading
from analysis.stats.estimates import mean_of_few
from analysis.stats.gaussian_process import scaled
from analysis.stats.summary import score_of
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup

CONTENDERS, FINALISTS = 12, 3
HEAT, FINAL = 4, 10  # rivals
PROBES = 8  # pairs of fleets, for each stat


def best_fleet(
    trials: Trials, fit: Fit, prices: Sequence[int], budget: int, table: Table, rng: random.Random
) -> BestFleet:
    """The bargains and the best of one class run heats, and a final against other rivals."""
    every = affordable(prices, 0, budget)
    full = [each for each in every if total(each, prices) >= 0.85 * total(every[-1], prices)]
    form = [
        statistics.fmean(each["score"]["value"] for (one, _), each in table.items() if one == n)
        for n in range(len(prices))
    ]
    bargains = sorted(full, key=lambda each: -total(each, fit.worth))
    led = [
        max(full, key=lambda each: (each[n], total(each, fit.worth)))
        for n in sorted(range(len(prices)), key=lambda n: -form[n])
    ]
    entries = list(dict.fromkeys([*led[: CONTENDERS // 2], *bargains]))[:CONTENDERS]

    def run(entries: Sequence[Fleet], rivals: int, step: str) -> dict[Fleet, list[float]]:
        panel = [drawn(full, rng) for _ in range(rivals)]
        scores = trials.scores(list(dict.fromkeys((a, b) for b in panel for a in entries)), step)
        found = {a: [scores[a, b] for b in panel] for a in entries}
        return dict(sorted(found.items(), key=lambda each: -sum(each[1])))

    heats = run(entries, HEAT, "Looking for the best fleet")
    best, scores = next(
        iter(run(list(heats)[:FINALISTS], FINAL, "Playing the best fleets").items())
    )
    return {
        "fleet": trials.name(best),
        "cost": int(total(best, prices)),
        "score": mean_of_few(scores, 0, 1),
        "rivals": FINAL,
        "tried": len(entries),
    }


def _improved(trials: Trials, pair: Pair, stat: str, side: int) -> tuple[Matchup, int] | None:
    """With one more point for each ship of a side that can have it; and how many those are."""
    matchup, names = trials.matchup(pair), [trials.name(each) for each in pair]
    spec = ship_parameters(matchup, [stat])[0].spec
    values = {
        f"side.{SIDES[side]}.{number}.{stat}": more
        for number, ship in enumerate(matchup.sides[side].ships, 1)
        if (more := spec.turned(getattr(ship, stat), 1)) is not None
    }
    changed = attempt(trials.lab.scenario, values, *names)
    return (changed, len(values)) if changed and values else None


def stat_costs(
    trials: Trials, fit: Fit, prices: Sequence[int], scores: Mapping[Pair, float]
) -> dict[str, Reading]:
    """For one ship. In close fights each side in turn gets the point, and the odds say what it bought."""
    close = sorted(scores, key=lambda each: abs(scores[each] - 0.5))[:PROBES]
    found: dict[str, Reading] = {}
    for stat in trials.lab.scenario.system.tuning.tunable:
        probes = [
            (pair, a, b)
            for pair in close
            if (a := _improved(trials, pair, stat, 0)) and (b := _improved(trials, pair, stat, 1))
        ]
        matchups = [matchup for _, *sides in probes for matchup, _ in sides]
        played = trials.play(matchups, f"Weighing a point of {stat}", turn=2)
        odds = [scaled(score_of(*each)["value"], True) for each in played]
        costs = []
        for (pair, (_, ours), (_, theirs)), up, down in zip(
            probes, odds[::2], odds[1::2], strict=True
        ):
            rise = math.expm1((up - down) / 2 / fit.power)
            costs.append(rise * sum(total(each, prices) for each in pair) / (ours + theirs))
        found[stat] = mean_of_few(costs)
    return found
