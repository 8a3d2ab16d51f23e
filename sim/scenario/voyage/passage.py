"""A battle's place in a voyage: what the party may bring to it, and what each way of ending is worth."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from sim.core.arrays import Flags, Integers, Rows
from sim.core.dice import SET_UP, Dice
from sim.core.driver import A_WINS, Carried
from sim.scenario.voyage.outlook import Outlook, outlook_from
from sim.scenario.voyage.parts import OUT

if TYPE_CHECKING:
    from sim.scenario.matchup import Matchup

_NO_SHIP = 126  # the draw of an arrival goes under a number that no ship has
_FAINT = 1e-9  # what passing a leg is still worth, where nothing after it can be passed
_PRIDE = 1e-7  # so that solved play wins an optional leg, where that costs it nothing


def lanes_of(carried: Carried, rows: Rows) -> Carried:
    return {name: each.take(rows, axis=1) for name, each in carried.items()}


def is_afloat(carried: Carried) -> Flags:
    """Where the party still has a ship."""
    return np.asarray((carried[OUT] == 0).any(axis=0), bool)


@dataclass(frozen=True)
class Snapshot:
    """A few lanes of what a party carries, in a form that a matchup can hold."""

    columns: tuple[tuple[str, tuple[tuple[int, ...], ...]], ...]

    @classmethod
    def of(cls, carried: Any) -> Self:
        """From arrays, or from the lists that JSON has."""
        lists = ((name, np.asarray(each, np.int64).tolist()) for name, each in carried.items())
        return cls(tuple((name, tuple(map(tuple, rows))) for name, rows in lists))

    @cached_property
    def carried(self) -> Carried:
        return {name: np.array(rows, np.int64) for name, rows in self.columns}

    @property
    def written(self) -> dict[str, list[list[int]]]:
        return {name: list(map(list, rows)) for name, rows in self.columns}

    def drawn(self, dice: Dice) -> Carried:
        """One of its lanes for each battle."""
        lanes = np.uint32(self.carried[OUT].shape[1])
        return lanes_of(
            self.carried, (dice.turn(SET_UP, 0, _NO_SHIP).word(0) % lanes).astype(np.intp)
        )


@dataclass(frozen=True)
class Rest:
    """What comes between two legs."""

    name: str
    gain: int  # to each ship's purse, after the rest
    sheet: Snapshot  # the party as the later leg's sheets have it

    def after(self, matchup: "Matchup", left: Carried) -> Carried:
        """How the party begins the later leg. The matchup may be any leg's."""
        voyaging = matchup.voyaging
        sheet, shape = self.sheet.carried, left[OUT].shape
        kept = {name: np.broadcast_to(left.get(name, own), shape) for name, own in sheet.items()}
        found = kept | voyaging.recovered(matchup, self.name, kept, sheet)
        if self.gain:
            found[voyaging.purse] = found[voyaging.purse] + self.gain
        return {name: np.broadcast_to(each, shape) for name, each in found.items()}

    @property
    def written(self) -> dict[str, Any]:
        return {"name": self.name, "gain": self.gain, "sheet": self.sheet.written}

    @classmethod
    def read(cls, data: Any) -> Self:
        return cls(data["name"], data["gain"], Snapshot.of(data["sheet"]))


@dataclass(frozen=True)
class Passage:
    number: int = 0  # of its leg, from 0, which gives it dice of its own
    optional: bool = False
    rest: Rest | None = None  # since the last leg; none where play begins
    most: Snapshot | None = None  # a bound on how the party can arrive, unless its sheets say how
    arrivals: Snapshot | None = None  # to start from, where no leg is played before it
    # The rest that follows it, and the prospects after that; none if it is played as the last leg.
    onward: tuple[Rest, Outlook] | None = None
    heedless: bool = False  # side a's solved play takes no notice of those prospects

    @property
    def has_stakes(self) -> bool:
        """Does more than the outcome count?"""
        return self.optional or self.onward is not None

    def as_seen_by(self, side: int) -> "Passage":
        """With only what a side's solved play depends on, so that solutions are shared."""
        onward = None if self.heedless and not side else self.onward
        return Passage(optional=self.optional, most=self.most, onward=onward)

    def passed(self, outcome: Integers, left: Carried) -> Flags:
        won: Flags = outcome == A_WINS
        return won | is_afloat(left) if self.optional else won

    def worth(self, matchup: "Matchup", outcome: Integers, left: Carried) -> NDArray[np.float64]:
        """To the party, as a share of what the best way to end this leg is worth."""
        found = self.passed(outcome, left) * np.where(outcome == A_WINS, 1.0, 1 - _PRIDE)
        if self.onward:
            rest, outlook = self.onward
            prospects = outlook.of(matchup, rest.after(matchup, left))
            found *= is_afloat(left) * np.maximum(prospects, _FAINT)
        return np.asarray(found, float)

    @property
    def written(self) -> dict[str, Any]:
        parts = {"rest": self.rest, "most": self.most, "arrivals": self.arrivals}
        return {
            "number": self.number,
            "optional": self.optional,
            **{key: each.written for key, each in parts.items() if each},
            **({"onward": [each.written for each in self.onward]} if self.onward else {}),
            "heedless": self.heedless,
        }

    @classmethod
    def read(cls, data: Any) -> Self:
        most, arrivals = (data.get(key) and Snapshot.of(data[key]) for key in ("most", "arrivals"))
        onward = data.get("onward")
        return cls(
            data["number"],
            data["optional"],
            Rest.read(data["rest"]) if "rest" in data else None,
            most,
            arrivals,
            onward and (Rest.read(onward[0]), outlook_from(onward[1])),
            data["heedless"],
        )
