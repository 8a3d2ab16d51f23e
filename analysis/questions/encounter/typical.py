"""One battle that stands for many, told in a few lines."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from analysis.experiments.lab import Lab
from analysis.questions.battle.log import how_it_ends, plain_names
from analysis.questions.battle.records import replay
from analysis.questions.encounter.result import Typical
from sim.core.driver import OUTCOMES, SIDES
from sim.run.play import play
from sim.scenario.encounters import Highlight
from sim.scenario.matchup import Matchup

_AMONG = 300  # of the run's first battles
_ROUNDS, _A_SIDE = 3, 2  # told, at most; and in each, the turns of a side


def _most_typical(lab: Lab, matchup: Matchup, battles: int) -> int:
    """It ends in the commonest way, and is the nearest to the usual length and harm of those."""
    played = play([matchup], lab.seed, 0, battles, resources=lab.runner.resources)
    assert played.ending is not None
    ways = played.ending.astype(np.intp) * len(OUTCOMES) + played.outcome
    rows = np.flatnonzero(ways == np.bincount(ways).argmax())
    harm = next(m for m in matchup.metrics["a"] if m.key == matchup.system.measures.harm)
    columns = (played.rounds, played.column(f"a.{harm.column}"))
    rounds, hurt = (np.broadcast_to(each, ways.shape)[rows].astype(float) for each in columns)
    return int(rows[np.lexsort((abs(hurt - hurt.mean()), abs(rounds - np.median(rounds))))[0]])


def _told(round_: Sequence[Highlight]) -> str:
    """The weightiest turns of each side, in the order in which they came."""
    weightiest = sorted(range(len(round_)), key=lambda at: -round_[at].weight)
    kept = [[at for at in weightiest if round_[at].side == key][:_A_SIDE] for key in SIDES]
    return "; ".join(round_[at].text for at in sorted(kept[0] + kept[1]))


def typical(lab: Lab, matchup: Matchup, battles: int) -> Typical:
    assert matchup.system.encounters
    told = replay(lab, matchup, _most_typical(lab, matchup, min(_AMONG, battles)))
    found = matchup.system.encounters.highlights(matchup, told["events"])
    rounds = {number: list(own) for number, own in groupby(found, lambda each: each.round)}
    weightiest = sorted(rounds, key=lambda number: -max(each.weight for each in rounds[number]))
    lines = [
        plain_names(f"Round {number}: {_told(rounds[number])}.", matchup)
        for number in sorted(weightiest[:_ROUNDS])
    ]
    return {"battle": told["battle"], "lines": [*lines, f"Result: {how_it_ends(told, matchup)}."]}
