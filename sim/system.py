"""What the runner and `analysis` know about a rule system. A new system implements this."""

import importlib
import tomllib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NotRequired, Protocol, TypedDict, cast

import numpy as np
from numpy.typing import NDArray

from sim.core.driver import AnyEngine
from sim.core.policy import Name, Policies, Question, Value, View
from sim.core.progress import Progress, Report, ignore
from sim.errors import fold, unknown
from sim.scenario.encounters import Encounters
from sim.scenario.house_rules.definition import HouseRuleParts
from sim.scenario.house_rules.modifiers import Modifier, read_modifier
from sim.scenario.house_rules.names import CustomNames
from sim.scenario.reporting import (
    Advice,
    Alarm,
    Claim,
    Exhibit,
    Fleets,
    Measured,
    Metric,
    OneAttack,
    PlaybookRow,
    Series,
    Telltale,
)
from sim.scenario.scene.definition import Scenes
from sim.scenario.settings.fields import BaseCharm, BaseRules, BaseShip
from sim.scenario.strategy.lists import Coarse, Strategy
from sim.scenario.strategy.reachable import Circumstances
from sim.scenario.voyage.outlook import Table
from sim.scenario.voyage.parts import Voyaging
from sim.scenario.wording.phrasebook import Phrasebook

if TYPE_CHECKING:
    from sim.scenario.matchup import Matchup

SYSTEMS = ("fate", "tempo")


class Event(TypedDict):
    """One step of a replay. A system adds keys of its own."""

    round: int
    kind: str
    side: NotRequired[str]
    action: NotRequired[str | None]
    text: str
    details: list[str]


def event(round_: int, kind: str, text: str, details: Iterable[str], **more: object) -> Event:
    return cast(
        Event, {"round": round_, "kind": kind, **more, "text": text, "details": list(details)}
    )


@dataclass(frozen=True)
class Resources:
    """What work inside one process may use, and whom it tells how far it has come."""

    threads: int = 1
    progress: Progress = field(default_factory=Progress)


@dataclass(frozen=True)
class Exact:
    odds: NDArray[np.float64]  # of ending in each [round, ending, outcome]

    @property
    def rates(self) -> tuple[float, ...]:
        """In the order of OUTCOMES."""
        return tuple(min(each, 1.0) for each in self.odds.sum(axis=(0, 1), dtype=float).tolist())

    @property
    def lengths(self) -> list[float]:
        """The odds of 1, 2... rounds."""
        return list(self.odds.sum(axis=(1, 2), dtype=float).tolist())

    @property
    def rounds(self) -> float:
        return sum(length * odds for length, odds in enumerate(self.lengths, 1))


class Solver(Protocol):
    def actions(self, matchup: "Matchup") -> Sequence[str]:
        """Those that these rules allow and `value` can forbid."""

    def check(self, matchup: "Matchup") -> None:
        """Refuse, before any large allocation, what cannot be solved."""

    def work(self, matchup: "Matchup") -> float:
        """About how many seconds solving takes, going by its size; infinite if `check` refuses."""

    @property
    def coarse_games(self) -> Mapping[Coarse, float]:
        """Limits that make a large duel's game smaller, the mildest first, each with its margin."""

    def knows_both_orders(self, matchup: "Matchup") -> bool:
        """Does its solution hold play for either side acting first?"""

    def solve(self, matchup: "Matchup", report: Report = ignore) -> Exact: ...

    def value(self, matchup: "Matchup", forbid: str = "", report: Report = ignore) -> float:
        """Side a's score alone, perhaps with one action forbidden to it."""

    def playbook(self, matchup: "Matchup", report: Report = ignore) -> list[PlaybookRow]:
        """What side a does under perfect play, a row for each kind of situation."""

    def outlook(self, matchup: "Matchup", report: Report = ignore) -> Table | None:
        """Of a voyage's later leg, for each way to arrive at it; None if there are too many."""


@dataclass(frozen=True)
class Solving:
    """For a system whose duels can be solved. Its strategies then include `optimal`."""

    solver: Callable[[int], Solver]  # with this many threads
    advice: Advice


@dataclass(frozen=True)
class Learning:
    """What helps `expert` to learn a system. It can do without any of it."""

    questions: Sequence[Question] = ()  # those that are asked, but are no list of a strategy
    # What decides a battle and is not among a view's names. It judges play, and never steers it.
    unseen: Sequence[str] = ()
    overview: Callable[[View], Sequence[Value]] = lambda view: ()  # their values
    work: float = 5.0  # for one duel, as `sim.learn.training` counts it
    against_a_script: float = 1.0  # times that work, as only one side's choices then teach it
    # How far from perfect play's an even score may be, as measured: in a duel, and between fleets.
    margins: tuple[float | None, float | None] = (None, None)
    published_margin: float | None = None  # for a duel of our ships under our rules, if it is less
    trace: float = 0.5  # lambda, for a duel: nearer 1 where a plan takes many choices
    extras: Sequence[Mapping[str, object]] = ()  # that a rule of a playbook may have
    weights: Path | None = None  # the folder of the starting weights
    # For those: the values to draw a switch or a stat from, where tables often leave its default.
    usual: Mapping[str, Sequence[object]] = field(default_factory=dict)
    # The same for side a's ships in a scene, and the scripts that they mostly meet. Without these,
    # the starting weights meet no scene.
    party: Mapping[str, Sequence[object]] = field(default_factory=dict)
    opponents: tuple[str, ...] = ()
    characters: Mapping[str, Sequence[object]] = field(default_factory=dict)  # and for their fields
    # Scripts whose plans are too long to find by chance. Every rollout then has all of them in it.
    rivals: Callable[["Matchup"], Sequence[str]] = lambda matchup: ()
    will_do_untrained: bool = False  # for a side question between two experts, at quick effort
    fleet_sizes: Sequence[int] = (1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 8)
    crewed: float = 0.45  # the share of matchups with characters aboard
    # Whether a matchup starts from the weights for duels, and not from those for fleets.
    is_simple: Callable[["Matchup"], bool] = lambda matchup: matchup.is_duel


@dataclass(frozen=True)
class Extension:
    """For a system whose rules files may define things of their own, as tables under one key."""

    key: str
    noun: str
    read: Callable[[str, object], BaseCharm]


class Levels(NamedTuple):
    """A track of levels, which a file may give in the place of their number."""

    key: str  # its own field
    is_a_track: Callable[[object], bool]
    is_a_part: Callable[[str], bool]  # of one that commas have cut up
    levels_in: Callable[[str], int]


@dataclass(frozen=True, kw_only=True)
class Headings:
    """What a table of ships may call the fields."""

    aliases: Mapping[str, str] = field(default_factory=dict)  # other headings for ship fields
    # More of them, which are near to other words, and so not looked for in a misspelt heading.
    synonyms: Mapping[str, str] = field(default_factory=dict)
    # Fields that a sheet may have had as columns of notes, by heading. Only numbers there are read.
    late_fields: Mapping[str, str] = field(default_factory=dict)
    # What a hull has to lose, and the field for what it has lost. A crew has such tracks too.
    tracks: Mapping[str, str] = field(default_factory=dict)
    levels: Mapping[str, Levels] = field(default_factory=dict)  # by the field for their number


@dataclass(frozen=True, kw_only=True)
class Measures:
    """What is measured of a battle, and what results call it."""

    endings: Mapping[str, str]
    metrics: Callable[["Matchup"], Mapping[str, Sequence[Metric]]]  # by owner: a, b, a.1, battle
    sections: Mapping[str, str]  # the titles of the sides' metrics
    shared_sections: Mapping[str, str] = field(default_factory=dict)  # and of the battle's
    losses: str  # the metric for the share of a side's ships that are lost
    lost: str  # what becomes of such a ship
    harm: str  # the metric for the share of its hull that a side loses
    series: Mapping[str, Series] = field(default_factory=dict)
    one_attack: OneAttack | None = None
    reasons: Callable[[Measured], Iterable[str]] = lambda measured: ()  # in a few sentences
    telltales: Sequence[Telltale] = ()


@dataclass(frozen=True, kw_only=True)
class ReportTopics:
    """What a report dwells on, and how it explains that."""

    feature: tuple[str, str]  # the matchup that a report dwells on, unless its study names one
    profiles: str  # the title of the section that has the exhibits
    # For the stats that say most about a ship: the words for the one with the least, and the most.
    traits: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    glossary: Mapping[str, str] = field(default_factory=dict)
    exhibits: Sequence[Exhibit] = ()
    alarms: Sequence[Alarm] = ()
    claim: Claim | None = None


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """What `tune` and `audit` change."""

    tunable: Sequence[str]  # the stats that `tune` changes, unless it is told which
    optional: Sequence[str] = ()  # more of them, which count only for a ship that has any
    burdens: Sequence[str] = ()  # those of which more is meant to be worse
    # What it tries under strong play besides: switches that are no stats, with their values in order.
    levers: Mapping[str, Sequence[object]] = field(default_factory=dict)
    stand_ins: Sequence[str] = ()  # ship fields that are our guesses, which `audit` varies
    unswitched_rulings: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class System:
    """All that a rule system provides. What has a default may be left out."""

    name: str
    title: str

    # What users may write.
    rules: type[BaseRules]
    ship: type[BaseShip]
    ships: Mapping[str, BaseShip]
    headings: Headings = field(default_factory=Headings)
    questions: Mapping[str, Question]  # `action` among them
    strategies: Mapping[str, Strategy]  # `captain`, the usual script, among them
    by_name_only: Sequence[str] = ()  # those of them that tables of strategies leave out
    modifiable: Mapping[str, str] = field(default_factory=dict)
    modifier_names: Mapping[str, Name] = field(default_factory=dict)
    house_rules: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # that reports try
    example_rules: str = ""  # a rules file with one of everything, as a short help
    house_parts: HouseRuleParts | None = None
    extension: Extension | None = None
    # For a question: the kinds of moment at which it is asked, so that a handout is short.
    circumstances: Callable[["Matchup", str], Sequence[Circumstances]] = lambda matchup, key: [
        Circumstances()
    ]
    # What a side's script may come to, where the rules leave it none of its own actions.
    last_resorts: Callable[["Matchup", int], Sequence[str]] = lambda matchup, side: ()
    check: Callable[["Matchup"], None]  # refuses what its rules do not cover
    # Where a roster pairs ships that cannot meet as they are: fields for both sides, and why.
    truce: Callable[["Matchup"], tuple[Mapping[str, object], str] | None] = lambda matchup: None

    # Play. An engine is for one matchup or several of one kind; in int64 throughout or not; and
    # with a list to record its one battle in, or none.
    engine: Callable[[Sequence["Matchup"], bool, list[Event] | None], AnyEngine]
    policies: Callable[["Matchup", Resources], Policies]
    chunk: Callable[["Matchup"], int]  # how many battles are best played at once
    # Small runs cost more in Python than in numpy, so those of one kind share an engine.
    kind_of: Callable[["Matchup"], Hashable | None] = lambda matchup: None
    solving: Solving | None = None
    fleets: Fleets | None = None
    scenes: Scenes | None = None
    encounters: Encounters | None = None  # needs scenes
    voyaging: Voyaging | None = None  # needs encounters
    learning: Learning = field(default_factory=Learning)

    # What results make of it.
    measures: Measures
    phrases: Phrasebook = field(default_factory=Phrasebook)
    report: ReportTopics
    tuning: Tuning
    caveats: Callable[["Matchup"], list[str]] = lambda matchup: []

    @property
    def most_ships(self) -> int:
        """On a side."""
        return self.fleets.most if self.fleets else 1

    @cached_property
    def cookbook(self) -> dict[str, Mapping[str, Any]]:
        """All the house rules that have names."""
        files = self.house_parts.cookbook if self.house_parts else {}
        return {**self.house_rules, **{name: tomllib.loads(text) for name, text in files.items()}}

    def questions_with(self, custom: CustomNames) -> Mapping[str, Question]:
        if not self.house_parts:
            return self.questions
        return {key: custom.question(each) for key, each in self.questions.items()}

    def read_modifier(self, table: object, custom: CustomNames) -> Modifier:
        custom = custom if self.house_parts else CustomNames()
        targets, names = custom.actions(self.modifiable), custom.names(self.modifier_names)
        return read_modifier(table, targets, names)


def system_named(name: object) -> System:
    if name in SYSTEMS:
        return _system(name)
    if fold(str(name)) not in SYSTEMS:
        raise unknown("system", name, SYSTEMS)
    return _system(fold(str(name)))


@cache
def _system(name: str) -> System:
    system: System = importlib.import_module(f"sim.{name}.system").SYSTEM
    return system


def other_systems(system: System) -> list[System]:
    return [system_named(name) for name in SYSTEMS if name != system.name]
