"""One battle that stands for many, told in a few lines."""

from itertools import groupby

import numpy as np

from analysis.experiments.lab import Lab
from analysis.questions.battle.log import how_it_ends, plain_names
from analysis.questions.battle.records import replay
from analysis.questions.encounter.result import Typical
from analysis.results import BattleResult
from sim.core.driver import OUTCOMES
from sim.run.play import play
from sim.scenario.matchup import Matchup

_AMONG = 300  # of the run's first battles
_HIGHLIGHTS, _ROUNDS = 7, 5  # told, at most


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


def typical(lab: Lab, matchup: Matchup, result: BattleResult) -> Typical:
    assert matchup.system.encounters
    told = replay(lab, matchup, _most_typical(lab, matchup, min(_AMONG, result["battles"])))
    found = list(matchup.system.encounters.highlights(matchup, told["events"]))
    kept: list[int] = []
    for at in sorted(range(len(found)), key=lambda at: -found[at].weight):
        if len(kept) < _HIGHLIGHTS and len({found[n].round for n in (*kept, at)}) <= _ROUNDS:
            kept.append(at)
    lines = [
        plain_names(f"Round {round_}: {'; '.join(each.text for each in some)}.", matchup)
        for round_, some in groupby((found[at] for at in sorted(kept)), lambda each: each.round)
    ]
    return {
        "battle": told["battle"],
        "lines": [*lines, f"Result: {how_it_ends(told, matchup)}."],
    }
