"""What the runner and `analysis` know about a rule system. A new system implements this."""

import importlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from sim.core.driver import AnyEngine
from sim.core.policy import Name, Policies, Question
from sim.core.progress import Progress, Report, ignore
from sim.errors import fold, unknown
from sim.spec.fields import BaseRules, BaseShip
from sim.spec.strategy import Strategy

if TYPE_CHECKING:
    from sim.spec.matchup import Matchup

SYSTEMS = ("fate", "tempo")

Event = dict[str, object]
OddsRow = dict[str, str | float]


@dataclass(frozen=True)
class Resources:
    """What work inside one process may use, and whom it tells how far it has come."""

    threads: int = 1
    progress: Progress = field(default_factory=Progress)


@dataclass(frozen=True, eq=False)
class Metric:
    """A total over battles of one column, for each battle or for each unit of another column."""

    key: str  # section.name
    label: str
    column: str
    per: str = ""
    share: bool = False  # from 0 to 1, and shown as a percentage
    headline: bool = False  # a side effect that `compare` shows


@dataclass(frozen=True)
class Series:
    """Something of each side's that is noted as each round begins."""

    label: str
    share: bool = False


@dataclass(frozen=True)
class Exhibit:
    """A figure that a system wants in reports, over metrics or by-round series of each side."""

    name: str
    kind: str  # bars, stack or rounds
    title: str
    unit: str
    keys: tuple[str, ...]  # a key that ends in a dot stands for its whole section


@dataclass(frozen=True)
class Alarm:
    """A metric that is a finding when it passes a threshold. The text gets {side} and {value}."""

    kind: str
    key: str
    above: float
    text: str
    exhibit: str


@dataclass(frozen=True)
class Claim:
    """Something that the rules' author says, which a report puts to the test."""

    text: str
    favoured: tuple[str, ...]
    over: str


@dataclass(frozen=True)
class Exact:
    rates: tuple[float, ...]  # in the order of OUTCOMES
    rounds: float


class Solver(Protocol):
    def actions(self, matchup: "Matchup") -> Sequence[str]:
        """Those that these rules allow and `value` can forbid."""

    def check(self, matchup: "Matchup") -> None:
        """Refuse, before any large allocation, what cannot be solved."""

    def solve(self, matchup: "Matchup", report: Report = ignore) -> Exact: ...

    def value(self, matchup: "Matchup", forbid: str = "", report: Report = ignore) -> float:
        """Side a's score alone, perhaps with one action forbidden to it."""

    def playbook(self, matchup: "Matchup", report: Report = ignore) -> list[dict[str, Any]]:
        """What side a does under perfect play, a row for each kind of situation."""


@dataclass(frozen=True)
class System:
    name: str
    title: str
    rules: type[BaseRules]
    ship: type[BaseShip]
    ships: Mapping[str, BaseShip]
    strategies: Mapping[str, Strategy]
    questions: Mapping[str, Question]
    modifiable: Mapping[str, str]
    modifier_names: Mapping[str, Name]
    house_rules: Mapping[str, Mapping[str, Any]]
    unswitched_rulings: Sequence[str]
    endings: Mapping[str, str]
    sections: Mapping[str, str]
    series: Mapping[str, Series]
    exhibits: Sequence[Exhibit]
    alarms: Sequence[Alarm]
    lost: str  # what becomes of a ship that is lost
    check: Callable[["Matchup"], None]
    # For one matchup, or several of one kind; in int64 throughout, or not; and where to record it.
    engine: Callable[[Sequence["Matchup"], bool, list[Event] | None], AnyEngine]
    policies: Callable[["Matchup", Resources], Policies]
    chunk: Callable[["Matchup"], int]  # how many battles are best played at once
    metrics: Callable[["Matchup"], Mapping[str, Sequence[Metric]]]  # by owner: a, b, a.1...
    caveats: Callable[["Matchup"], list[str]]
    feature: tuple[str, str]  # the matchup that a report dwells on, unless its study names one
    tunable: Sequence[str]  # the stats that `tune` changes, unless it is told which
    claim: Claim | None = None  # that some strategies beat others, ship for ship
    fleet_tip: Claim | None = None  # that one strategy beats another only with more ships
    stand_ins: Sequence[str] = ()  # ship fields that are our guesses, which `audit` varies
    fleets: bool = False
    aliases: Mapping[str, str] = field(default_factory=dict)  # other headings for ship fields
    read_charm: Callable[[str, Any], Any] | None = None
    odds: Callable[[Sequence["Matchup"]], Iterable[list[OddsRow]]] | None = None
    solver: Callable[[int], Solver] | None = None  # with this many threads
    # Small runs cost more in Python than in numpy. A system may play those of one kind in one pass.
    kind_of: Callable[["Matchup"], Hashable | None] = lambda matchup: None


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
