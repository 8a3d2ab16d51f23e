"""The result of `solve`."""

from analysis.present.blocks import Block, Text
from analysis.present.lengths import lengths_of
from analysis.questions.battle.view import (
    captain_note,
    endings_table,
    headline,
    outcome_picture,
    outcome_table,
    scene_hint,
)
from analysis.results import SolveResult
from sim.scenario.matchup import Matchup


def solve(data: SolveResult) -> list[Block]:
    matchup, shares = Matchup.from_dict(data), data["rounds"].get("shares")
    return [
        Text(headline(data, matchup), "lead"),
        outcome_picture(data),
        outcome_table(data, data["goal"], "Exact odds"),
        endings_table(data, matchup),
        *(lengths_of(shares, matchup.rules.max_rounds, None) if shares else ()),
        *scene_hint(data, matchup),
        *captain_note(data),
    ]
