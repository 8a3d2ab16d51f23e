"""The shape of every result. A result is its JSON, so these are typed dictionaries."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypeAlias, TypedDict

from sim import VERSION
from sim.core.dice import DICE_VERSION
from sim.scenario.matchup import Additions, MatchupData, Written
from sim.scenario.reporting import OddsRow, PlaybookRow
from sim.scenario.settings.fields import Setting
from sim.system import Event

if TYPE_CHECKING:
    from typing_extensions import ReadOnly

SCHEMA = 1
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

    ships: list[Written]  # the user's own, as the strategies are
    strategies: list[Written]
    roster: list[str]
    rules: list[Written]  # the layers of house rules, in order
    expert: bool
    battles: int | None
    precision: float | None
    learned_battles: NotRequired[int | None]  # in their place, where the user chose no number
    coined: NotRequired[
        list[list[str]]
    ]  # the kind and key of each rule that they or a variant define


class MatchupResult(Header, MatchupData):
    notes: list[str]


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
    pass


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


class Game(TypedDict):
    """When each side picks its best mix of strategies."""

    score: Estimate
    stalemate: float
    mix: dict[str, dict[str, float]]
    never: dict[str, list[str]]


class PairGame(Sides, Game):
    pass


class MatrixResult(Header):
    system: str
    seed: int
    goal: str
    sides: list[str]
    cells: list[BattleResult]
    notes: list[str]
    games: list[PairGame]
    never_worth_playing: dict[str, list[str]]


class Contrast(TypedDict):
    """How a variant differs from the baseline that it was paired with."""

    difference: Estimate
    verdict: Verdict
    came_into_play: bool


class Paired(Brief, Contrast):
    pass


class MetricChange(TypedDict):
    side: str
    key: str
    label: str
    share: bool
    baseline: Measure
    variant: Measure


class SideEffects(TypedDict):
    stalemate: Estimate
    rounds: Reading
    metrics: list[MetricChange]


class VariantResult(Contrast):
    name: str
    set: Written
    result: BattleResult
    side_effects: SideEffects
    adapted: Game | None


class CompareResult(Header):
    baseline: BattleResult
    adapted: Game | None
    variants: list[VariantResult]


class RosterResult(Header):
    system: str
    matchups: list[CompareResult]


class Experiment(MatchupResult):
    seed: int


class TrainResult(Experiment, Brief):
    learned: Sequence[str]  # the sides
    slack: Slack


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


class Count(Brief):
    count: int
    instead: Paired | None


class WorthResult(Experiment):
    ship: str
    enemies: int
    instead: str | None
    max: int | None
    counts: list[Count]
    even: int | None
    enough: int | None
    crossing: float | None


class Point(Brief):
    set: Settings
    adapted: Game | None


class SweepResult(Experiment):
    vary: dict[str, list[Setting]]
    now: Settings
    points: list[Point]


class Trial(Paired):
    set: Settings


class Weight(TypedDict):
    key: str
    value: int
    up: Trial | None
    down: Trial | None


class WeightsResult(Experiment):
    baseline: Brief
    weights: list[Weight]


class Ruling(Trial):
    kind: str
    key: str
    question: str
    flips: bool


class AuditResult(Experiment):
    baseline: Brief
    rulings: list[Ruling]
    no_switch: list[str]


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


class Wished(TypedDict):
    """What a game master asked for. None is no wish."""

    win: float | None
    tolerance: float
    rounds: Sequence[int] | None
    hurt: Sequence[float] | None


class Otherwise(TypedDict):
    """The odds under other play."""

    strategy: str
    score: Estimate


class Typical(TypedDict):
    battle: int  # its number in the run
    lines: list[str]


class Encounter(TypedDict):
    b: str
    set: Written
    strategies: Mapping[str, Written]  # in the shape of a strategies file; empty for one of ours
    changes: list[str]  # to the roster's sheets, in words
    score: Estimate
    in_rounds: Estimate
    hurt: Estimate
    unmet: list[str]
    careless: Otherwise
    best: Otherwise
    how_to_play: list[str]
    typical: Typical
    command: str
    rules_file: Written
    result: BattleResult


class EncounterSearch(TypedDict):
    a: str  # as they were asked for
    b: str | None
    roster: list[str]
    play: list[str]
    options: list[str]  # that the printed commands repeat
    candidates: int
    confirmed: int


class EncounterResult(Header):
    system: str
    a: str
    goal: str
    seed: int
    wishes: Wished
    encounters: list[Encounter]
    nearest: list[Encounter]  # if there are none
    unmet: list[str]  # the wishes that the nearest misses
    search: EncounterSearch
    notes: list[str]


class Answer(TypedDict):
    scene: str
    question: str
    cells: list[BattleResult]  # each pair of ships: in both orders, if the sides' aims differ


class OverviewResult(Header):
    system: str
    seed: int
    roster: list[Written]
    answers: list[Answer]
    notes: list[str]


class Bout(Sides, Brief):
    pass


class Check(TypedDict):
    """How far from even the score is, on average, between fleets that cost the same."""

    gap: Reading
    pairs: list[Bout]


class Flaw(TypedDict):
    kind: Literal["never worth buying", "outclassed", "swarm", "standoff", "circle"]
    ships: list[str]
    bouts: list[Bout]  # that show it


class BestFleet(TypedDict):
    fleet: str
    cost: int
    score: Reading  # on average, against its rivals
    rivals: int
    tried: int


class PriceResult(Experiment):
    """Its matchup is the roster's first two ships, for the rules and the scene."""

    kind_of_price: str  # cost; or rating, where there are no fleets and so no gaps or budget
    roster: list[Written]
    prices: dict[str, int]
    gap: float | None
    baseline_gap: float | None
    own_gap: float | None
    checked: list[Bout]
    checks: dict[str, Check]  # under the `prices`, the sum of `stats`, and the user's `own`
    flaws: list[Flaw]
    asked_budget: int | None
    budget: int | None
    best_fleet: BestFleet | None
    stat_costs: dict[str, Reading]
    fitted: int  # pairs


class FieldRow(TypedDict):
    name: str
    required: bool
    default: object
    allowed: str
    meaning: str
    ruling: str | None


class ShipsResult(Header):
    system: str
    roster: list[str]
    ships: list[Written]
    seated: list[Written]  # where rules name a side or a place: each ship there
    fields: list[FieldRow]


class QuestionRow(TypedDict):
    meaning: str
    options: dict[str, str]
    extras: dict[str, str]
    fallback: list[dict[str, Any]]
    names: list[str]


class StrategiesResult(Header):
    system: str
    strategies: list[Written]
    questions: dict[str, QuestionRow]
    names: dict[str, str]


class RulesResult(Header, Additions):
    system: str
    rules: Written
    switches: list[FieldRow]
    fields: list[FieldRow]
    modifiable: dict[str, str]
    house_rules: dict[str, Written]
    no_switch: list[str]
    scenes: NotRequired[dict[str, Written]]
    scene_keys: NotRequired[list[FieldRow]]
    scene: NotRequired[Written]  # the one in force
    house: NotRequired[Written]  # the tracks, actions, triggers and forbids in force
    numbers: NotRequired[Written]  # the keys of the rules in force, and where each stands
    effects: NotRequired[list[FieldRow]]
    about: NotRequired[dict[str, str]]  # some of the house rules, each in a line


class RulesFileResult(Header):
    system: str
    name: str
    rules_file: Written
    text: str  # the same, as TOML


class Finding(TypedDict):
    weight: float  # roughly, how much score is at stake
    kind: str
    text: str
    figure: str
    command: str


class ReportResult(Header):
    system: str
    seed: int
    page: str
    sections: list[str]
    battles_played: int
    findings: list[Finding]
