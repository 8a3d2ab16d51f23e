"""How a system tells `analysis` what to measure, and in what words to show it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from sim.scenario.sides import MOST_SHIPS

if TYPE_CHECKING:
    from sim.scenario.matchup import Matchup

# Rows whose keys are the system's own, as the declarations below name them.
OddsRow: TypeAlias = Mapping[str, str | float]
PlaybookRow: TypeAlias = Mapping[str, Any]

# Among a character's metrics: before the share of each support, and the share that were of use.
TOOK, USEFUL = "took_", "useful"
DOWN = "down"  # and, where they can be attacked, the share of battles that they end so


def section_of(member: int) -> str:
    """Of a ship's metrics, for one of its characters. `member` is from 0."""
    return f"character_{member + 1}"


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
    """That some strategies beat another, ship for ship: what the rules' author says, put to the test."""

    text: str
    favoured: tuple[str, ...]
    over: str
    taken_up: tuple[str, str]  # the share of battles in which a side plays that way; and the words
    # Conditions that may make it hold, the mildest first, each as settings under its words.
    trials: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    about_trials: str = ""


@dataclass(frozen=True)
class Tip:
    """The rules' advice that something pays only with numbers, and a strategy for each side of it."""

    text: str
    title: str
    strategy: str
    does: str  # what that strategy does, and `over` does not
    over: str
    if_it_always_pays: str
    if_it_never_pays: str


@dataclass(frozen=True)
class Fleets:
    """For a system whose sides may have several ships."""

    ship_table: Mapping[str, str]  # by heading, the metrics shown for each ship
    tip: Tip | None = None
    most: int = MOST_SHIPS  # on a side


@dataclass(frozen=True)
class OneAttack:
    """The exact odds of a single attack in a duel, as a table."""

    name: str
    title: str
    with_triggers: str  # what the title adds, under house rules that have any
    labels: Sequence[str]  # the keys that tell rows apart
    amounts: Sequence[str]
    chances: Mapping[str, str]  # by heading
    rows: Callable[
        [Sequence["Matchup"]], Iterable[list[OddsRow]]
    ]  # for duels under one set of rules


@dataclass(frozen=True)
class Advice:
    """How to read a solver's playbook. Each row also has `actions`, the share of each."""

    position: Mapping[str, str]  # by heading, the keys that always tell rows apart
    details: Sequence[str]  # those that do so only where the advice differs
    by_amount: str  # the key of the usual action for 0, 1, 2... of something
    unit: str  # that something
    note: str
    at_first: str  # the details of the first row for each position, in words
    # For some actions: what to say if it is worth something, with {worth}; and if not, with {ship}.
    remarks: Mapping[str, tuple[str, str]]


@dataclass(frozen=True)
class Measured:
    """What some battles showed, for a system to say why they went as they did."""

    names: Sequence[str]  # of the two sides
    of: Callable[[int, str], float]  # a side's metric, by its key; 0 where there is none
    endings: Mapping[str, float]
    one_attack: Sequence[OddsRow]  # in a duel: side a's rows, and then side b's
    is_played: bool  # else it was solved, and has no metrics


@dataclass(frozen=True)
class Telltale:
    """A metric that shows how a rule changes play. The words follow a side, and have {} for it."""

    key: str
    words: str
    notable: float  # the least change that is worth telling
