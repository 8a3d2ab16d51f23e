"""What all results share. A result is its JSON, so these are typed dictionaries."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypeAlias, TypedDict

from sim import VERSION
from sim.core.dice import DICE_VERSION
from sim.scenario.matchup import MatchupData, Written
from sim.scenario.reporting import OddsRow
from sim.scenario.settings.fields import Setting
from sim.system import Event

if TYPE_CHECKING:
    from typing_extensions import ReadOnly

SCHEMA = 1
FILE_FORMAT = 1  # of users' ships, rules, strategies and studies
Settings: TypeAlias = Mapping[str, Setting]  # by the keys of --set
Verdict: TypeAlias = Literal["helps a", "helps b", "too close to call", "not tried"]
DECIDED = ("helps a", "helps b")


class Header(TypedDict):
    """What every result begins with."""

    schema: int
    kind: str
    weathergage: str
    dice_version: int


def header(kind: str) -> Header:
    return {"schema": SCHEMA, "kind": kind, "weathergage": VERSION, "dice_version": DICE_VERSION}


class Estimate(TypedDict):
    """A value with its interval."""

    value: float
    low: float
    high: float


class Reading(TypedDict):
    """The same where any part may be undefined: a mean of one battle has no interval."""

    value: ReadOnly[float | None]
    low: ReadOnly[NotRequired[float | None]]
    high: ReadOnly[NotRequired[float | None]]


class Measure(TypedDict):
    """A reading, and the total that it was made from."""

    value: float | None
    low: float | None
    high: float | None
    total: int


Sections: TypeAlias = dict[str, dict[str, Measure]]  # by section, and by name


class Standing(TypedDict):
    """The score, never without the stalemates that it hides."""

    score: Estimate
    stalemate: Estimate


class Margin(TypedDict, total=False):
    """Where a side has no script: how far perfect play's score may be from this one, dice aside."""

    margin: float | None


class Brief(Standing, Margin):
    battles: int


class Length(TypedDict):
    mean: float
    low: float | None
    high: float | None


class Lengths(Length):
    median: int
    p90: int
    counts: list[int]  # of the battles that lasted 1, 2... rounds


class ExactLengths(Length):
    shares: NotRequired[list[float]]  # of the battles that last 1, 2... rounds


class Way(TypedDict):
    """How one outcome of a scene comes about."""

    endings: dict[str, Estimate]  # as shares of all battles
    usually_by: int | None  # the round by which three in four of them are over


class Curve(TypedDict):
    value: list[float | None]
    low: list[float | None]
    high: list[float | None]


class ByRound(TypedDict):
    battles: list[int]  # still going
    a: dict[str, Curve]
    b: dict[str, Curve]


class FirstMove(TypedDict):
    battles: int
    a_first: Estimate
    b_first: Estimate
    worth: Estimate


class Sides(TypedDict):
    a: str
    b: str


class Odds(Sides):
    """What a sampled and a solved matchup both have."""

    rates: dict[str, Estimate]
    score: Estimate
    rounds: ReadOnly[Length]


class Slack(TypedDict):
    """For each side: the score that a challenger, trained against its play, gains."""

    a: Estimate
    b: Estimate


class Expertise(Margin, total=False):
    """What a result adds where a side plays `expert`, or a saved one."""

    slack: Slack | None
    effort: str
    experts: dict[str, dict[str, Any]]  # networks, by the digests that strategies name
    challengers: dict[str, dict[str, Any]]  # and those that measured the slack
    trainings: list[str]  # the digests of those that it trained, in order


class Inputs(TypedDict):
    """What an experiment adds as `inputs`, since its matchups do not show all that it was given."""

    system: str
    goal: str
    seed: int
    ships: list[Written]  # the user's own, as the strategies are
    strategies: list[Written]
    roster: list[str]
    rules: list[Written]  # the layers of house rules, in order
    skill: float
    expert: bool
    expert_is_chosen: bool  # by the user, and not by default
    battles: int | None
    precision: float | None
    learned_battles: int | None  # in their place, where the user chose no number
    coined: list[list[str]]  # the kind and key of each rule that they or a variant define
    legs: NotRequired[int]  # of a voyage


class MatchupResult(Header, MatchupData):
    notes: list[str]


class Fight(TypedDict):
    """The same sides, if neither may run."""

    battles: NotRequired[int]  # unless it was solved
    rates: dict[str, Estimate]
    score: Estimate
    margin: float | None
    strategies: dict[str, Written]


class Without(Brief):
    rates: dict[str, Estimate]


class Contribution(TypedDict):
    """What one character adds."""

    side: str
    ship: str
    name: str
    supports: dict[str, Measure]  # the share of each; empty for whoever takes the ship's action
    useful: Measure | None  # the share that came to anything
    down: NotRequired[Measure]  # the share of battles, where characters can be attacked
    without: Without  # the same battle, with them ashore


class BattleResult(MatchupResult, Margin):
    battles: int
    seed: int
    counts: dict[str, int]
    rates: dict[str, Estimate]
    score: Estimate
    rounds: Lengths
    endings: dict[str, Measure]
    # Each side's sections. In a fleet, `ships` stands among them: see `ships_of`.
    metrics: dict[str, Sections]
    shared: Sections
    by_round: ByRound
    first_move: FirstMove | None
    new_actions: NotRequired[dict[str, dict[str, str]]]  # how often each side takes each, in words
    single_attack: list[OddsRow] | None
    ways: dict[str, Way] | None  # in a scene, by outcome
    fight: Fight | None  # where the plain rules mostly stall
    characters: list[Contribution]
    request: Written  # so that one cell of a table is just what `battle` gives


class ReplayResult(MatchupResult):
    battle: int
    seed: int
    outcome: str
    ending: str
    rounds: int
    events: list[Event]


class Solved(Sides):
    exact: bool
    rates: dict[str, Estimate]
    score: Estimate
    rounds: ExactLengths
    endings: NotRequired[dict[str, Estimate]]
    ways: dict[str, Way] | None


class SolveResult(MatchupResult, Solved):
    single_attack: list[OddsRow] | None
    fight: Fight | None


class Game(TypedDict):
    """When each side picks its best mix of strategies."""

    score: Estimate
    stalemate: float
    mix: dict[str, dict[str, float]]
    never: dict[str, list[str]]


class Contrast(TypedDict):
    """How a variant differs from the baseline that it was paired with."""

    difference: Estimate
    verdict: Verdict
    came_into_play: bool


class Paired(Brief, Contrast):
    pass


class Experiment(MatchupResult):
    seed: int
