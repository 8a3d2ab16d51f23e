"""Sailing voyages that are ready, and the estimates that their tallies give."""

import math
from collections.abc import Sequence
from itertools import pairwise

from analysis.experiments.lab import Lab
from analysis.questions.voyage.result import LegOdds, Odds
from analysis.results import Estimate, Margin, Reading
from analysis.stats import estimates
from analysis.stats.margins import margin_of
from sim.core.driver import A_WINS
from sim.run.sailing import GAUGE
from sim.run.tally import Tally
from sim.run.worker import Run
from sim.scenario.matchup import Matchup
from sim.scenario.voyage.definition import Voyage

Legs = Sequence[Matchup]
_VARIANTS_A_RUN = 4  # each run plays the first voyage again, to pair the others with it


def run_of(voyages: Sequence[Legs], seed: int, start: int, stop: int) -> Run:
    """What a leg was learned from need not travel to the workers."""
    legs = (m.with_passage(arrivals=None) if m.leg.rest else m for own in voyages for m in own)
    return Run(tuple(legs), seed, start, stop, counted=False, legs=len(voyages[0]))


def battles_for(lab: Lab, voyages: Sequence[Legs]) -> int:
    return lab.most if lab.precision else lab.first_wave([m for own in voyages for m in own])


def sailed(lab: Lab, voyages: Sequence[Legs], battles: int) -> list[list[Tally]]:
    """For each voyage, a tally for each leg. All meet the same dice, and are paired with the first."""
    first, size = voyages[0], len(voyages[0])
    starts = range(1, max(len(voyages), 2), _VARIANTS_A_RUN)
    groups = ([first, *voyages[at : at + _VARIANTS_A_RUN]] for at in starts)
    played = lab.run([run_of(each, lab.seed, 0, battles) for each in groups])
    tallies = [*played[0][:size], *(each for own in played for each in own[size:])]
    return [tallies[at : at + size] for at in range(0, len(tallies), size)]


def _reached(tally: Tally) -> int:
    return sum(tally["outcomes"])


def _among(count: int, size: int) -> Reading:
    return estimates.wilson(count, size) if size else estimates.reading(None)


def _mean(sums: Sequence[int], size: int) -> Reading:
    return estimates.mean(sums[0], sums[1], size)


def score_of(tallies: Sequence[Tally]) -> Estimate:
    return estimates.wilson(tallies[-1]["passed"][0], _reached(tallies[0]))


def _margin(legs: Legs, odds: Sequence[LegOdds]) -> Margin:
    """Each leg's own, times the chance of all the others. They may all lean one way, so they add up."""
    chances = [each["chance"]["value"] or 0.0 for each in odds]
    own = [margin_of(*each) for each in zip(legs, chances, strict=True)]
    if not any(own):
        return {}
    margins = [each.get("margin", 0.0) for each in own]
    if None in margins:
        return {"margin": None}
    others = (math.prod(chances[:at] + chances[at + 1 :]) for at in range(len(legs)))
    found = sum((margin or 0.0) * rest for margin, rest in zip(margins, others, strict=True))
    return {"margin": max(round(found, 3), 0.001) if any(margins) else 0.0}


def odds_of(voyage: Voyage, legs: Legs, tallies: Sequence[Tally]) -> Odds:
    battles, found = _reached(tallies[0]), list[LegOdds]()
    counts = [*map(_reached, tallies), tallies[-1]["passed"][0]]
    for number, tally, (reached, onward) in zip(
        voyage.ahead, tallies, pairwise(counts), strict=True
    ):
        gauges = {key.removeprefix(GAUGE): each for key, each in tally.items() if GAUGE in key}
        found.append(
            {
                "number": number + 1,
                "name": voyage.legs[number].name,
                "enemy": voyage.legs[number].enemy,
                "reached": estimates.wilson(reached, battles),
                "passed": estimates.wilson(tally["passed"][0], battles),
                "ends": estimates.wilson(reached - onward, battles),
                "chance": _among(tally["passed"][0], reached),
                "won": _among(tally["outcomes"][A_WINS], reached),
                "going_in": {key: _mean(each, reached) for key, each in gauges.items()},
            }
        )
    return {"battles": battles, "score": score_of(tallies), **_margin(legs, found), "legs": found}


def difference(tallies: Sequence[Tally], z: float = estimates.Z) -> Estimate:
    """This voyage's score less that of the first that it was sailed with."""
    return estimates.difference(tallies[-1]["joint"], (0, 1), z)
