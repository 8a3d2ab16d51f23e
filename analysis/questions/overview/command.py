"""The first questions about a roster, answered by experts: each ship against each, in a few scenes."""

from dataclasses import dataclass, replace
from itertools import combinations, permutations

from analysis.command import Command, Request
from analysis.experiments.lab import Lab
from analysis.present.kinds import ResultKind
from analysis.questions.overview import view
from analysis.questions.overview.result import Answer, OverviewResult
from analysis.results import header
from analysis.stats.summary import summary
from sim.errors import InputError
from sim.scenario.matchup import Matchup
from sim.scenario.scene.definition import SCENE

MOST_SHIPS = 12


@dataclass(frozen=True)
class OverviewRequest(Request):
    """What are the ships, who wins a fight, and who gets away?

    >>> found = wg.overview(roster=["sloop", "merchantman"], battles=1000)
    >>> found.to_frame()["scene"].unique().tolist()
    ['fight', 'escape']
    """


def overview(lab: Lab, request: OverviewRequest) -> OverviewResult:
    """Of a larger roster, it covers the first ships and says so."""
    scenario, scenes = replace(lab.scenario, goal="score"), lab.scenario.system.scenes
    if not (scenes and scenes.headlines):
        raise InputError(f"the {scenario.system.name} system has no scenes to give an overview of.")
    names = scenario.roster[:MOST_SHIPS]
    sides = [f"{name}:{scenario.expert.name}" for name in names]
    asked: dict[str, list[Matchup]] = {}
    for name in scenes.headlines:
        staged = scenario.changed({SCENE: name})
        assert staged.settings.scene
        pairs = (combinations if staged.settings.scene.is_even_handed else permutations)(sides, 2)
        asked[name] = [staged.paired(a, b).matchup for a, b in list(pairs) or [(sides[0],) * 2]]
    matchups = lab.each_ready([each for own in asked.values() for each in own])
    tallies = lab.doing("Playing", last=True).each(matchups)
    results = (summary(*each, lab.seed) for each in zip(matchups, tallies, strict=True))
    answers: list[Answer] = [
        {"scene": name, "question": scenes.headlines[name], "cells": [next(results) for _ in own]}
        for name, own in asked.items()
    ]
    notes = [note for each in answers for cell in each["cells"] for note in cell["notes"]]
    if len(scenario.roster) > MOST_SHIPS:
        notes.append(
            f"The overview covers the first {MOST_SHIPS} ships. Name others with --roster."
        )
    ships = (scenario.settings.ship(name) for name in names)
    return {
        **header("overview"),
        "system": scenario.system.name,
        "seed": lab.seed,
        "roster": [{"name": each.name, **each.written} for each in ships],
        "answers": answers,
        "notes": list(dict.fromkeys(notes)),
    }


OVERVIEW = Command(
    "overview",
    OverviewRequest,
    overview,
    [ResultKind("overview", view.answer, view.evidence, learned="")],
    battles=10_000,
    help={"battles": "Battles for each pair. Default 10,000."},
    ignores=dict.fromkeys(("scene", "goal"), "an overview has its own scenes"),
    needs_training=True,
)
