"""Ships and sides, as a sentence or a table calls them. A side is always a singular subject."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from sim.errors import InputError
from sim.scenario.sides import counts_in
from sim.scenario.strategy.lists import EXPERT
from sim.scenario.wording.words import listed, spaced, spelt

if TYPE_CHECKING:
    from sim.scenario.matchup import Matchup, Side

_ARTICLE = re.compile(
    r"(the|an?|le|la|les|el|los|las|il|lo|der|die|das|de|het|den) |l['\u2019]", re.IGNORECASE
)
_ENDINGS = (
    (r"(?<=[a-z]{4})man$", "men"),
    (r"(?<=[^aeiou])y$", "ies"),
    (r"(?<=[sxz])$|(?<=[cs]h)$", "es"),
)


def the(name: str) -> str:
    """A name such as La Belle Étoile has its article already."""
    return name if _ARTICLE.match(name) else f"the {name}"


def owning(subject: str) -> str:
    return "its" if subject == "it" else f"{subject}'s"


def ships_named(name: str, count: int = 1) -> str:
    """As in "a sloop" and "three merchantmen"."""
    if count == 1:
        return (
            name
            if _ARTICLE.match(name)
            else f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"
        )
    if _ARTICLE.match(name) or " of " in name or not name[-1].isalpha():
        return f"{spelt(count)} ships like {the(name)}"
    plurals = (re.sub(end, new, name) for end, new in _ENDINGS if re.search(end, name))
    return f"{spelt(count)} {next(plurals, f'{name}s')}"


@dataclass(frozen=True)
class Named:
    """A side's ships, each with its count, and its strategy if that is worth a mention."""

    ships: tuple[tuple[str, int], ...]
    strategy: str = ""

    @classmethod
    def of(cls, side: "Side") -> Self:
        counts = Counter(ship.name for ship in side.ships)
        return cls(tuple(counts.items()), side.strategy.name)

    @classmethod
    def read(cls, fleet: str, known: Container[str] = (), strategy: str = "") -> Self:
        """From its ships as they are written. `known` has the folded names that hold + or /."""
        try:
            terms = [each for formation in counts_in(fleet, known) for each in formation]
        except InputError:
            terms = [(1, fleet)]
        counts = Counter[str]()
        for count, name in terms:
            counts[name] += count
        return cls(tuple(counts.items()), strategy)

    @classmethod
    def labelled(cls, label: str, known: Container[str] = ()) -> Self:
        """From a label such as `2xsloop:raker`."""
        fleet, _, strategy = label.rpartition(":")
        return cls.read(fleet, known, strategy)

    @property
    def is_fleet(self) -> bool:
        return sum(count for _, count in self.ships) > 1

    @property
    def some(self) -> str:
        """As in "two sloops and a frigate"."""
        return listed([ships_named(*each) for each in self.ships])

    @property
    def bare(self) -> str:
        """For a heading, a cell or a figure."""
        return self.some if self.is_fleet else self.ships[0][0]

    @property
    def subject(self) -> str:
        return f"the fleet of {self.some}" if self.is_fleet else the(self.ships[0][0])

    def playing(self, name: str) -> str:
        """A name for it, and its strategy. A side that names none plays `expert`."""
        is_usual = self.strategy.removeprefix("built-in ") in ("", EXPERT)
        return name if is_usual else f"{name} (playing {spaced(self.strategy)})"


@dataclass(frozen=True)
class SideNames:
    """Two sides, told apart even where their ships are alike."""

    sides: tuple[Named, Named]

    @classmethod
    def of(cls, matchup: "Matchup") -> Self:
        return cls((Named.of(matchup.sides[0]), Named.of(matchup.sides[1])))

    def _ordinal(self, side: int) -> str:
        own = self.sides[side]
        noun = (
            "fleet"
            if own.is_fleet
            else _ARTICLE.sub("", own.bare, 1)
            if _ARTICLE.match(own.bare)
            else own.bare
        )
        return f"{('first', 'second')[side]} {noun}"

    @property
    def _are_alike(self) -> bool:
        return self.sides[0].ships == self.sides[1].ships

    def __getitem__(self, side: int) -> str:
        """What a sentence calls it, once it has been introduced."""
        own, other = self.sides[side], self.sides[1 - side]
        if self._are_alike:
            return f"the {self._ordinal(side)}"
        return "the fleet" if own.is_fleet and not other.is_fleet else own.subject

    def introduced(self, side: int) -> str:
        own = self.sides[side]
        if self._are_alike and own.is_fleet and not side:
            return own.playing(f"{self[side]} of {own.some}")
        return own.playing(self[side] if self._are_alike else own.subject)

    def heading(self, side: int) -> str:
        return self._ordinal(side) if self._are_alike else self.sides[side].bare

    @property
    def title(self) -> str:
        return " v ".join(each.playing(each.bare) for each in self.sides)
