"""What no price can mend, from battles between fleets of one class each."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, combinations_with_replacement, permutations, product
from typing import TypeAlias

from analysis.experiments.lab import Lab
from analysis.questions.price.fit import Fit
from analysis.questions.price.fleets import Pair, only
from analysis.questions.price.result import Bout, Flaw
from analysis.questions.price.trials import SCREENING, Trials, bout
from analysis.stats.estimates import opposite
from analysis.stats.summary import measure_of, measures
from sim.core.driver import SIDES
from sim.run.tally import Tally
from sim.scenario.matchup import Matchup
from sim.scenario.settings.fields import fields_of

CLEARLY = 0.6  # a score that is surely above this beats the other side
_UNHURT = 0.05  # of its hull, on average
_MOST_IN_A_ROUND_ROBIN, _MOST_SUSPECTS = 16, 2
Table: TypeAlias = Mapping[tuple[int, int], Bout]  # each class against each other


def both_ways(bouts: Mapping[tuple[int, int], Bout]) -> Table:
    turned: dict[tuple[int, int], Bout] = {
        (j, i): {**each, "a": each["b"], "b": each["a"], "score": opposite(each["score"])}
        for (i, j), each in bouts.items()
    }
    return turned | dict(bouts)


def _even(prices: Sequence[float], one: int, other: int, budget: float, most: int) -> Pair:
    """As near in cost as whole ships come, and near the budget."""

    def misfit(counts: tuple[int, ...]) -> float:
        mine, theirs = counts[0] * prices[one], counts[1] * prices[other]
        return 6 * abs(math.log(mine / theirs)) + abs(math.log(max(mine, theirs) / budget))

    mine, theirs = min(product(range(1, most + 1), repeat=2), key=misfit)
    return only(one, mine, len(prices)), only(other, theirs, len(prices))


def circles(beats: Table, names: Sequence[str]) -> Iterator[Flaw]:
    """The clearest of the shortest. Others that share no class with it follow."""
    named: set[int] = set()
    for size in (3, 4):
        found = []
        for ring in permutations(range(len(names)), size):
            edges = list(zip(ring, (*ring[1:], ring[0]), strict=True))
            if all(edge in beats for edge in edges):
                found.append(([beats[edge] for edge in edges], ring))
        for bouts, ring in sorted(
            found, key=lambda each: -min(b["score"]["value"] for b in each[0])
        ):
            if not named & {*ring}:
                named.update(ring)
                yield {"kind": "circle", "ships": [names[n] for n in ring], "bouts": bouts}


def standoffs(played: Sequence[tuple[Matchup, Tally]]) -> Iterator[Flaw]:
    for matchup, tally in played:
        system, found = matchup.system, bout(matchup, tally)
        found.pop("margin", None)  # it is the score's, and only the stalemates are reported
        harm = [each for each in matchup.metrics["a"] if each.key == system.measures.harm]
        hurt = (
            measure_of(measures(harm, side, tally), system.measures.harm)["value"] for side in SIDES
        )
        if found["stalemate"]["value"] > 0.5 and all((each or 0) < _UNHURT for each in hurt):
            yield {"kind": "standoff", "ships": [found["a"], found["b"]], "bouts": [found]}


def _duels(lab: Lab) -> list[tuple[Matchup, Tally]]:
    """Whether a ship can be hurt at all takes no training to see."""
    pairs = combinations_with_replacement(lab.scenario.roster, 2)
    duels = lab.experts.pretrained([lab.scenario.paired(*each).matchup for each in pairs], False)
    return list(
        zip(duels, lab.doing("Playing duels").at_most(2 * SCREENING).each(duels), strict=True)
    )


def _outclassed(lab: Lab, prices: Sequence[int]) -> Iterator[Flaw]:
    """Where whole numbers leave a class no cheaper than one that is as good in every way."""
    scenario, stats = lab.scenario, lab.scenario.system.tuning.tunable
    sheets = [scenario.settings.ship(name).written for name in scenario.roster]
    specs = fields_of(scenario.system.ship)
    ruled = {each.lower() for each in scenario.settings.in_force.owners}

    def betters(one: int, other: int) -> bool:
        changed = {key for key, each in sheets[one].items() if each != sheets[other][key]} - {
            "cost"
        }
        plain = not ruled & {scenario.roster[each].lower() for each in (one, other)}
        return (
            plain
            and bool(changed)
            and all(
                k in stats and specs[k].betters(sheets[one][k], sheets[other][k]) for k in changed
            )
        )

    for worse, name in enumerate(scenario.roster):
        for better in [n for n, p in enumerate(prices) if p <= prices[worse] and betters(n, worse)][
            :1
        ]:
            yield {"kind": "outclassed", "ships": [name, scenario.roster[better]], "bouts": []}


def flaws_of(
    trials: Trials, fit: Fit, prices: Sequence[int], budget: int
) -> tuple[list[Flaw], Table]:
    """And the table of each class against each other, at equal cost."""
    names, classes = trials.lab.scenario.roster, range(len(prices))
    limit = trials.lab.scenario.system.most_ships
    most = min(_MOST_IN_A_ROUND_ROBIN, limit)
    pairs = {e: _even(prices, *e, budget, most) for e in combinations(classes, 2)}
    bouts = trials.bouts(list(pairs.values()), "Playing each class against each", closely=False)
    table = both_ways(dict(zip(pairs, bouts, strict=True)))
    pairs |= {(j, i): (b, a) for (i, j), (a, b) in pairs.items()}

    def scores(one: int) -> list[float]:
        return [table[one, other]["score"]["value"] for other in classes if other != one]

    def against_all(one: int, share: float, size: float, step: str) -> list[Bout]:
        """At that share of its price, and that size of the budget."""
        offer = [each * (share if n == one else 1) for n, each in enumerate(prices)]
        rivals = [_even(offer, one, n, size * budget, limit) for n in classes if n != one]
        return trials.bouts(rivals, step, closely=False)

    found: list[Flaw] = []
    weak = [each for each in classes if max(scores(each)) < CLEARLY]
    for one in sorted(weak, key=lambda each: sum(scores(each)))[:_MOST_SUSPECTS] * (len(names) > 1):
        bouts = against_all(one, 0.5, 0.6, "Trying a weak class at half price")
        if all(
            each["score"]["value"] - each["stalemate"]["value"] / 2 < 1 - CLEARLY for each in bouts
        ):
            found.append({"kind": "never worth buying", "ships": [names[one]], "bouts": bouts})
    # Numbers tell more as fleets grow, so the cheapest is also tried at twice the budget.
    cheapest = min(classes, key=prices.__getitem__)
    for one in (each for each in classes if 2 * prices[each] <= budget):
        bouts = [table[one, other] for other in classes if other != one]
        if one == cheapest and sum(scores(one)) / len(bouts) > 0.5 and min(scores(one)) <= CLEARLY:
            bouts = against_all(one, 1, 2, "Trying a swarm")
        if all(each["score"]["low"] > 0.5 and each["score"]["value"] > CLEARLY for each in bouts):
            found.append({"kind": "swarm", "ships": [names[one]], "bouts": bouts})
    # A win that the difference in cost explains is no counter.
    beats = {
        edge: each
        for edge, each in table.items()
        if each["score"]["low"] > CLEARLY
        and each["score"]["low"] > Fit(prices, fit.power).score(pairs[edge]) + CLEARLY - 0.5
    }
    found += [
        *_outclassed(trials.lab, prices),
        *standoffs(_duels(trials.lab)),
        *circles(beats, names),
    ]
    return found, table
