"""What a system gives `encounter`: its opponents' scripts, and its words for the table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from sim.scenario.settings.fields import BaseRules, BaseShip

if TYPE_CHECKING:
    from sim.scenario.matchup import Matchup
    from sim.system import Event


class Track(NamedTuple):
    name: str
    marks: Sequence[tuple[str, bool]] = ()  # each box's label, and if it is ticked; else a blank


class StatBlock(NamedTuple):
    stats: Sequence[tuple[str, str]]
    tracks: Sequence[Track]


class ShipState(NamedTuple):
    """A ship in the middle of a battle."""

    tracks: Sequence[Track]
    remarks: Sequence[str]


ShipStates: TypeAlias = Iterable[Mapping[tuple[int, int], ShipState]]  # by side and index


class Highlight(NamedTuple):
    round: int
    side: str  # whose turn it is in
    weight: int  # the heaviest are told
    text: str


class Habit(NamedTuple):
    """A sentence of advice for a party, and the rules of a strategy that do just that."""

    says: str  # empty, where it is what a person does who is told nothing
    lists: Mapping[str, Sequence[Mapping[str, Any]]]
    mistake: str = ""  # where players are tempted to it: what they are then doing


class Topic(NamedTuple):
    """Habits of which a party has one. Earlier topics' rules come first in each list."""

    line: int  # of the advice
    habits: Sequence[Habit]
    who: str = ""  # the players that its line is for, if it is not for everyone


@dataclass(frozen=True)
class Encounters:
    scripts: Callable[["Matchup"], Sequence[str]]  # that suit side b, the plainest first
    careless: Callable[["Matchup", int], str]  # the script of a side that gives it no thought
    topics: Callable[["Matchup"], Sequence[Topic]]  # on which side a needs advice
    history: Sequence[str]  # the fields that belong to one ship's story, and not to its class
    stat_block: Callable[[BaseShip, BaseRules], StatBlock]
    highlights: Callable[["Matchup", Sequence["Event"]], Iterable[Highlight]]
    # For each event: the ships that it may have changed. The first has them all.
    standings: Callable[["Matchup", Sequence["Event"]], ShipStates]
    folly: str = ""  # the metric for the share of a side's ships that are lost by their own doing
