"""A listed character in some battles."""

from typing import Any

from sim.core.arrays import Lanes, Mask, both, count, most, only, some, total, when
from sim.tempo.play.sheets import Roster, Sheet
from sim.tempo.play.table import Entries

COLUMNS: dict[str, Lanes | Mask] = {
    "initiative": 0,
    "wounds": 0,
    "onslaught": 0,
    "crashed_for": 0,  # turns begun in crash, in a row
    "prone": False,
}


class Hero:
    """Changes are stored at once. Where `up` is false the seat is empty, or they are down."""

    initiative: Lanes
    wounds: Lanes
    onslaught: Lanes
    crashed_for: Lanes
    prone: Mask

    def __init__(self, roster: Roster, entries: Entries, up: Mask) -> None:
        self.roster, self.rules, self.entries, self.up = roster, roster.rules, entries, up
        self.row, self.sheet = entries.index, Sheet(roster.personal, entries.index)

    def __getattr__(self, name: str) -> Any:
        found = self.__dict__[name] = self.entries.get(name)
        return found

    def __setattr__(self, name: str, value: Any) -> None:
        if name in COLUMNS and value is not self.__dict__.get(name):
            self.entries.put(name, value)
        self.__dict__[name] = value

    @property
    def name(self) -> str:
        """In a run of one battle."""
        ship, member = self.roster.seats[only(self.row)]
        return self.roster.ships[ship].characters[member].name

    @property
    def health(self) -> Lanes:
        found: Lanes = self.sheet.health - self.wounds
        return found

    @property
    def crashed(self) -> Mask:
        return self.initiative <= 0

    @property
    def wound_penalty(self) -> Lanes:
        grave = self.wounds > 3
        return total(count(self.wounds > 1), count(grave), when(both(grave, self.health == 1), 2))

    def defence(self, bonus: Lanes) -> Lanes:
        off = total(self.onslaught, self.wound_penalty, when(self.prone, self.rules.prone_defence))
        return most(self.sheet.defence - off + bonus, 0)

    def gain(self, initiative: Lanes) -> None:
        self.initiative = total(self.initiative, initiative)
        self.crashed_for = when(self.crashed, self.crashed_for)

    def begin_turn(self, lanes: Mask) -> None:
        self.onslaught = self.onslaught - when(lanes, self.onslaught)
        self.crashed_for = total(self.crashed_for, count(both(lanes, self.crashed)))
        if some(recovers := self.crashed_for > self.rules.crash_turns):
            self.gain(when(recovers, self.rules.base_initiative - self.initiative))
