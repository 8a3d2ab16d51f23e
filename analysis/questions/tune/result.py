"""The shape of the result of `tune`."""

from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired, TypedDict

from analysis.results import Brief, Estimate, Experiment, Game, Paired, Reading, Settings, Sides
from analysis.stats.balance import Flaw
from sim.scenario.matchup import Written
from sim.scenario.settings.fields import Setting


class TargetRow(Sides):
    low: float
    high: float
    baseline: Brief
    confirmed: NotRequired[bool]  # else the search was stopped, and this is from screening


class Confirmed(Brief):
    rates: NotRequired[dict[str, Estimate]]
    rounds: NotRequired[Reading]
    wished: NotRequired[dict[str, Reading]]  # `in_rounds`, and each measure that was required
    adapted: Game
    undone: bool  # by players who adapt


class RosterEffect(Sides, Paired):
    baseline: Brief


class RosterState(TypedDict):
    ships: list[Written]
    flaws: list[Flaw]


class Proposal(Confirmed):
    set: Settings
    house_rules: NotRequired[list[str]]
    was: Settings
    size: int
    in_character: NotRequired[bool]
    confirmed: NotRequired[bool]
    targets: list[Confirmed]
    rules_file: Written
    roster: list[RosterEffect]
    mended: NotRequired[RosterState | None]  # where the whole roster was tuned


class Stopped(TypedDict):
    by: Literal["time", "interrupt"]
    at_step: int


class Required(TypedDict):
    key: str
    low: float
    high: float


class Demanded(TypedDict):
    rounds: Sequence[int] | None
    require: list[Required]


class SearchSummary(TypedDict):
    keys: list[str]
    vary: Mapping[str, Sequence[Setting]]
    lock: list[str]
    rules_only: bool
    grid: float
    candidates: int
    battles: int
    complete_to_size: int
    judged: NotRequired[int | None]  # the candidates that were solved or learned, under strong play
    time: NotRequired[float | None]
    stopped: NotRequired[Stopped | None]
    pairs_left_out: NotRequired[int | None]  # of the roster; None if it was not checked at all


class TuneResult(Experiment):
    confirmed_with_seed: int
    targets: list[TargetRow]
    max_stalemate: float
    wishes: NotRequired[Demanded]
    reached: bool
    proposals: list[Proposal]
    nearest: list[Proposal]
    search: SearchSummary
    whole_roster: NotRequired[RosterState | None]  # as it stands, where that was tuned
