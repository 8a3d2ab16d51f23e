"""What a system provides for voyages: how its ships stand between battles, and how they recover."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from sim.core.driver import Carried
from sim.scenario.settings.fields import Field

if TYPE_CHECKING:
    from sim.scenario.matchup import Matchup

RESTS = NO_REST, BREATHER, REPAIRS, SESSION, PORT = "none", "breather", "repairs", "session", "port"
OUT = "out"  # a column that every system carries
HULL = "hull"  # a gauge that every system has
TRACK = "track "  # before the name of a house rule's track, among the columns and the gauges


def is_at_least(rest: str, other: str) -> bool:
    return RESTS.index(rest) >= RESTS.index(other)


class Voyaging(ABC):
    """Each method is about side a. Its columns are those of the side's `lasting`."""

    purse = ""  # the column for what a party may save for later, and a leg may add to
    history: tuple[str, ...] = ()  # the ship fields that only a voyage's first leg may set
    rests: Mapping[str, str]  # what each does, in words

    @abstractmethod
    def build(self, matchup: "Matchup", index: int) -> Mapping[str, object]:
        """What a ship's columns are measured against, and so must be the same in every leg."""

    @abstractmethod
    def fresh(self, matchup: "Matchup") -> Carried:
        """As the sheets have it, in one lane."""

    @abstractmethod
    def ceiling(self, matchup: "Matchup") -> Carried:
        """One lane that bounds how this battle can leave it, for setting up the next."""

    @abstractmethod
    def recovered(self, matchup: "Matchup", rest: str, left: Carried, sheet: Carried) -> Carried:
        """After a rest. `sheet` is `fresh` for the leg that follows."""

    @abstractmethod
    def gauges(self, matchup: "Matchup", carried: Carried) -> Carried:
        """The amounts that a table would ask about, with what is left of the `HULL` first."""

    @abstractmethod
    def entries(self, matchup: "Matchup", index: int) -> Mapping[str, Field]:
        """What a game master may enter for a ship, between two scenes. Each default is its sheet's."""

    @abstractmethod
    def entered(self, matchup: "Matchup", index: int, values: Mapping[str, Any]) -> dict[str, int]:
        """The ship's columns, from those values. What is not entered is as on its sheet."""

    @abstractmethod
    def told(self, matchup: "Matchup", index: int, own: Mapping[str, int]) -> list[str]:
        """A ship's columns as phrases, to follow "with"."""
