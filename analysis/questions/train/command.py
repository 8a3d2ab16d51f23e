"""`train`: strong play for one matchup, learned and kept as a strategy."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from analysis.command import Command, MatchupRequest
from analysis.experiments.experts import EFFORTS
from analysis.experiments.exploitability import covering, exploitability_of
from analysis.experiments.inputs import opening
from analysis.experiments.lab import Lab
from analysis.experiments.solvable import games_for, solving
from analysis.present.expert import ONE_SCORE
from analysis.present.kinds import ResultKind
from analysis.questions.train import view
from analysis.questions.train.result import TrainResult
from analysis.stats.summary import brief
from sim.commands import TryInstead
from sim.core.driver import SIDES
from sim.errors import InputError
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.strategy.lists import OPTIMAL, ORDINARY


def _from_solved(lab: Lab, asked: Matchup, score: float) -> float:
    """How far a score is from what `battle` gives, where that solves the duel. Else 0."""
    if (game := games_for([[asked]], EFFORTS[lab.experts.effort])[0]) is None:
        return 0.0
    (tally,) = lab.doing("Checking with the solver").each([solved := solving(asked, game)], False)
    truth = brief(solved, tally)
    ends = (abs(score - truth["score"]["low"]), abs(score - truth["score"]["high"]))
    return round(max(ends) + (truth.get("margin") or 0), 3)


@dataclass(frozen=True)
class TrainRequest(MatchupRequest):
    """Learn strong play for a matchup, and save it as a strategy.

    Each side that names no strategy learns, by self-play.

    >>> options = {"set": "max_rounds=4", "battles": 500}
    >>> trained = wg.train("2xsloop", "frigate", effort="quick", out="pack.json", **options)
    >>> wg.battle("2xsloop:pack", "frigate:brawler", strategies="pack.json", **options).to_dict()["a"]
    '2xsloop:pack'
    """

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        return super().read(given, replace(scenario, default=scenario.expert.name))


def train(lab: Lab, request: TrainRequest) -> TrainResult:
    matchup = request.matchup
    if matchup.has_ordinary:
        raise InputError(
            f"train cannot take {ORDINARY}, which is an expert that slips. Leave that out, or name a script."
        )
    if not matchup.untrained:
        raise TryInstead(
            "there is nothing to learn, as both sides name a strategy. Leave one out, as in",
            ["train", matchup.sides[0].fleet, matchup.sides[1].label],
        )
    if matchup.has_optimal:
        raise InputError(
            f"train learns without the solver, so neither side can play {OPTIMAL}. Leave that out; "
            "afterwards, solve can set the saved expert against it."
        )
    learned = [SIDES[side] for side in matchup.untrained]
    asked, (matchup,) = matchup, lab.each_ready([matchup], solver=False)
    (tally,) = lab.doing("Playing").each([matchup], counted=False)
    (slack,) = exploitability_of(lab, [matchup])
    assert slack
    found = brief(matchup, tally)
    if (margin := covering(found, slack, matchup).get("margin")) is not None:
        found["margin"] = max(margin, _from_solved(lab, asked, found["score"]["value"]))
    return {
        **opening("train", lab, matchup),
        **found,
        "learned": learned,
        "slack": slack,
    }


TRAIN = Command(
    "train",
    TrainRequest,
    train,
    [ResultKind("train", view.answer, view.details, margin=ONE_SCORE)],
    help={"out": "Save it as NAME.json. --strategies NAME.json then offers NAME."},
    needs_training=True,
)
