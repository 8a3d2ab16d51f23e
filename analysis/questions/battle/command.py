"""`battle` and `replay`: one matchup, many times over or once."""

from typing import cast

from analysis.experiments.experts import NO_EFFORT
from analysis.experiments.exploitability import covering, exploitability_of
from analysis.experiments.lab import Lab
from analysis.results import BattleResult
from sim.scenario.matchup import Matchup


def battle(lab: Lab, matchup: Matchup, with_slack: bool = False) -> BattleResult:
    """For a matchup that is ready. The slack takes as long as all the rest, unless it is 0."""
    with_slack |= all(side.strategy.optimal for side in matchup.sides)
    experts = lab.experts.effort != NO_EFFORT and matchup.has_expert
    if not (with_slack and experts):
        return lab.results([matchup])[0]
    result = lab.doing("Playing").results([matchup])[0]
    slack = exploitability_of(lab, [matchup])[0]
    return cast(BattleResult, {**result, **covering(result, slack, matchup), "slack": slack})
