"""The result of `solve`."""

from analysis.present.blocks import Block, Text
from analysis.present.lengths import lengths_of
from analysis.present.sentences import captain_note
from analysis.questions.battle.answer import reasons, scene_hint, verdict
from analysis.questions.battle.view import endings_table, outcome_picture, outcome_table
from analysis.results import SolveResult
from sim.scenario.matchup import Matchup


def answer(data: SolveResult) -> list[Block]:
    matchup = Matchup.from_dict(data)
    return [
        Text(verdict(data, matchup), "lead"),
        *reasons(data, matchup),
        outcome_table(data, data["goal"], "Exact odds"),
        *scene_hint(data, matchup),
        *captain_note(data),
    ]


def details(data: SolveResult) -> list[Block]:
    matchup, shares = Matchup.from_dict(data), data["rounds"].get("shares")
    return [
        outcome_picture(data),
        endings_table(data, matchup),
        *(lengths_of(shares, matchup.rules.max_rounds, None) if shares else ()),
    ]
