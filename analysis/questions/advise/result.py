"""The shape of the result of `advise`."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from analysis.results import Brief, Estimate, Experiment, MatchupResult, Solved
from sim.scenario.matchup import Written
from sim.scenario.reporting import PlaybookRow


class ScriptRow(TypedDict):
    strategy: str
    score: float
    stalemate: float
    gives_away: float


class ActionRow(TypedDict):
    action: str
    score_without: float
    worth: float


class AdviseResult(MatchupResult):
    exact: bool
    verdicts: dict[str, Solved]
    playbook: list[PlaybookRow]
    scripts: list[ScriptRow]
    actions: list[ActionRow]


class ListRow(Brief):
    strategy: str
    gives_up: Estimate  # beside the expert


class PlaybookResult(Experiment):
    """What `advise` gives where nothing is solved."""

    exact: bool
    own: str  # the strategy that side a was given
    expert: Brief
    playbook: Mapping[str, Mapping[str, Sequence[Written]]]  # in the shape of a strategies file
    list: ListRow
    scripts: Sequence[ListRow]
    names: dict[str, str]  # that the playbook reads, and their meanings
