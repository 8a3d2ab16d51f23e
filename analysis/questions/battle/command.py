"""`battle` and `replay`: one matchup, many times over or once."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Self, cast

from analysis.command import Command, MatchupRequest
from analysis.experiments.experts import NO_EFFORT
from analysis.experiments.exploitability import covering, exploitability_of
from analysis.experiments.lab import BATTLES, MOST_BATTLES, Lab
from analysis.options import Option, whole_number
from analysis.present.expert import ONE_SCORE
from analysis.present.kinds import ResultKind
from analysis.questions.battle import answer, log, view
from analysis.questions.battle.characters import contributions
from analysis.questions.battle.records import records, replay
from analysis.results import BattleResult, Odds, ReplayResult
from analysis.stats.summary import brief, rates_of, stalled
from sim.core.network import Network
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import FIGHT, Scene

WHICH_BATTLE = Option(
    int, "K", "Which battle of that run, from 0.", read=whole_number(0, MOST_BATTLES)
)


@dataclass(frozen=True)
class BattleRequest(MatchupRequest):
    """Who wins, how often, how fast, at what risk?

    `records` is a file for a row for each battle.

    >>> result = wg.battle("sloop", "frigate", scene="fight")
    >>> round(result.score.value, 1)
    0.3
    """

    slack: bool = False  # measure that too, which takes as long as all the rest

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        request = super().read(given, scenario)
        if "slack" in given:
            return request
        return replace(request, slack=scenario.names_expert(given["a"], given["b"]))

    @classmethod
    def held_in(cls, result: Any, scenario: Scenario, networks: Mapping[str, Network]) -> Self:
        return replace(super().held_in(result, scenario, networks), slack=bool(result.get("slack")))


def as_a_fight(matchup: Matchup, found: Odds) -> Matchup | None:
    """Where the plain rules mostly stall. A switch that the user changed stays as it is."""
    system = matchup.system
    table = system.scenes and system.scenes.built_in.get(FIGHT)
    if matchup.scene or not table or not stalled(found["rates"]["stalemate"]["value"]):
        return None
    usual, own = system.rules().written, matchup.rules.written
    switches = {
        key: table.get(key, each) if each == usual[key] else each for key, each in own.items()
    }
    scene = Scene(**{key: each for key, each in table.items() if key not in own})
    return replace(matchup, rules=system.rules.read(switches), scene=scene)


def _played(lab: Lab, request: BattleRequest, matchup: Matchup) -> BattleResult:
    # Under perfect play the slack is 0, and costs nothing.
    wanted = request.slack or all(side.strategy.optimal for side in matchup.sides)
    if not (wanted and matchup.has_expert and lab.experts.effort != NO_EFFORT):
        return lab.results([matchup])[0]
    result = lab.doing("Playing").results([matchup])[0]
    slack = exploitability_of(lab, [matchup])[0]
    return cast(BattleResult, {**result, **covering(result, slack, matchup), "slack": slack})


def battle(lab: Lab, request: BattleRequest) -> BattleResult:
    # A fight or the characters may follow, which is next to nothing only beside a long run.
    asked = request.matchup
    is_crewed = asked.has_characters
    is_last = (asked.scene is not None and not is_crewed) or lab.most > BATTLES
    first = replace(lab, last=lab.last and is_last)
    (matchup,) = first.each_ready([asked])
    result = _played(first, request, matchup)
    if lab.final and is_crewed:
        without = replace(lab.doing("Leaving each character ashore"), seen={})
        result["characters"] = contributions(without, asked, matchup, result)
    if lab.final and (fought := as_a_fight(asked, result)):
        # What had no effect is judged by the battle that was asked for.
        lab = replace(lab.doing("Playing it as a fight", last=True).at_most(BATTLES), seen={})
        (fought,) = lab.each_ready([fought])
        (tally,) = lab.each([fought], counted=False)
        found = brief(fought, tally)
        result["fight"] = {
            "battles": found["battles"],
            "rates": rates_of(tally),
            "score": found["score"],
            "margin": found.get("margin", 0.0),
            "strategies": fought.to_dict()["strategies"],
        }
    return result


def _records(lab: Lab, request: BattleRequest, result: BattleResult) -> Iterator[dict[str, Any]]:
    (matchup,) = lab.each_ready([request.matchup])
    return records(lab.runner, matchup, lab.seed, result["battles"], lab.report())


@dataclass(frozen=True)
class ReplayRequest(MatchupRequest):
    """What happened in one battle, roll by roll?

    Given a voyage in place of the two sides, it tells one whole night.

    >>> log = wg.replay("sloop:raker", "frigate:brawler", battle=3)
    >>> log.to_dict()["outcome"]
    'b'
    """

    battle: Annotated[int, WHICH_BATTLE] = 0


def _replay(lab: Lab, request: ReplayRequest) -> ReplayResult:
    return replay(lab, lab.each_ready([request.matchup])[0], request.battle)


_BATTLE = ResultKind("battle", answer.battle, view.battle, margin=ONE_SCORE, tidy=view.tidy)
BATTLE = Command("battle", BattleRequest, battle, [_BATTLE], records=_records)
_REPLAY = ResultKind("replay", log.replay, log.events, is_a_list=True, margin="")
REPLAY = Command("replay", ReplayRequest, _replay, [_REPLAY])
