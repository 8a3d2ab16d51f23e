"""The first questions about a roster, answered by experts: each ship against each, in a few scenes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations

from analysis.command import Command, Request
from analysis.experiments.lab import Lab
from analysis.experiments.parameters import attempt
from analysis.present.flaws import Roster
from analysis.present.kinds import ResultKind
from analysis.questions.overview import view
from analysis.questions.overview.backfires import Duel, backfires
from analysis.questions.overview.result import Answer, OverviewResult
from analysis.results import header
from analysis.stats.summary import score_of, summary
from sim.errors import InputError
from sim.scenario.matchup import Written
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import SCENE

MOST_SHIPS = 12


@dataclass(frozen=True)
class OverviewRequest(Request):
    """Who wins a fight, who gets away, and what is broken?

    >>> found = wg.overview(roster=["sloop", "merchantman"], battles=1000)
    >>> found.to_frame()["scene"].unique().tolist()
    ['fight', 'escape']
    """


def _pairs(scenario: Scenario, sides: Sequence[str]) -> list[tuple[str, str]]:
    assert scenario.settings.scene
    pairs = (combinations if scenario.settings.scene.is_even_handed else permutations)(sides, 2)
    return list(pairs) or [(sides[0], sides[0])]


def _own_duels(lab: Lab, scenario: Scenario, sides: Sequence[str]) -> list[Duel]:
    """Of the pairs that can play this scene, and that need no training."""
    asked = {each: attempt(scenario, {}, *each) for each in _pairs(scenario, sides)}
    kept = {k: m for k, m in asked.items() if m and lab.experts.work_to_solve(m) < math.inf}
    ready = lab.each_ready(list(kept.values()))
    return [
        Duel("", scenario, pair, matchup, score_of(matchup, tally)["value"])
        for pair, matchup, tally in zip(kept, ready, lab.each(ready, counted=False), strict=True)
    ]


def overview(lab: Lab, request: OverviewRequest) -> OverviewResult:
    """Of a larger roster, it covers the first ships and says so."""
    scenario, scenes = replace(lab.scenario, goal="score"), lab.scenario.system.scenes
    if not (scenes and scenes.headlines):
        raise InputError(f"the {scenario.system.name} system has no scenes to give an overview of.")
    names = scenario.roster[:MOST_SHIPS]
    sides = [f"{name}:{scenario.expert.name}" for name in names]
    staged = {name: scenario.changed({SCENE: name}) for name in scenes.headlines}
    asked = [(name, pair) for name, each in staged.items() for pair in _pairs(each, sides)]
    matchups = lab.each_ready([staged[name].paired(*pair).matchup for name, pair in asked])
    tallies = lab.doing("Playing").each(matchups)
    answers: dict[str, Answer] = {
        name: {"scene": name, "question": question, "cells": []}
        for name, question in scenes.headlines.items()
    }
    duels = []
    for (name, pair), matchup, tally in zip(asked, matchups, tallies, strict=True):
        answers[name]["cells"].append(cell := summary(matchup, tally, lab.seed))
        duels.append(Duel(name, staged[name], pair, matchup, cell["score"]["value"]))
    own = scenario.settings.scene_table
    if own and all(each.settings.scene_table != own for each in staged.values()):
        duels += _own_duels(lab.doing("Playing your scene"), scenario, sides)
    notes = [note for each in answers.values() for cell in each["cells"] for note in cell["notes"]]
    if len(scenario.roster) > MOST_SHIPS:
        notes.append(
            f"The overview covers the first {MOST_SHIPS} ships. Name others with --roster."
        )
    roster: list[Written] = [
        {"name": each.name, **each.written} for each in map(scenario.settings.ship, names)
    ]
    return {
        **header("overview"),
        "system": scenario.system.name,
        "seed": lab.seed,
        "roster": roster,
        "answers": list(answers.values()),
        "backfires": backfires(lab, duels, Roster.of(scenario.system, roster).boons),
        "notes": list(dict.fromkeys(notes)),
    }


OVERVIEW = Command(
    "overview",
    OverviewRequest,
    overview,
    [ResultKind("overview", view.answer, view.details, learned="", margin="")],
    battles=10_000,
    help={
        "battles": "Battles for each pair. Default 10,000.",
        "scene": "Also look in this scene for a stat of which more makes a ship worse.",
    },
    ignores={"goal": "an overview has its own scenes"},
    needs_training=True,
)
