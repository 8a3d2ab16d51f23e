"""How play asks a side what it does. Scripts and `optimal` are policies, in every rule system."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, Protocol, Self, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    anywhere,
    both,
    but,
    either,
    pick,
    some,
    total,
    when,
)
from sim.core.places import Bits, has, how_many, those

Value: TypeAlias = Lanes | Mask | NDArray[np.float64] | float
Answer = TypeVar("Answer")
ANY_CHARM = "charm NAME"  # among a question's options, it stands for all of a matchup's Charms
_ILLEGAL = "a policy made a choice that is not legal"


@dataclass(frozen=True)
class Name:
    """Something that a side may look at. With `words`, it is the index of one of them."""

    meaning: str
    words: tuple[str, ...] = ()
    counts: bool = False  # the index means something too, as a range band does
    bound: int | None = None  # on its size, in any matchup; sums of small names need no widening
    steady: bool = False  # where it is the same in all lanes, it stays so throughout
    steps: tuple[int, ...] = ()  # values at which play may change abruptly; a hint for learning
    custom: bool = False  # by a house rule


@dataclass(frozen=True, eq=False)
class Question:
    """One kind of choice that the rules leave to a side, and how a strategy may write it."""

    key: str
    meaning: str
    options: Mapping[str, str]
    names: Mapping[str, Name]
    fallback: tuple[Mapping[str, Any], ...] = ()  # rules that follow every strategy's own
    extras: Mapping[str, str] = field(default_factory=dict)
    at_random: bool = True  # `do` may list several options
    charms: bool = False  # `do` may be "charm NAME"
    answer: Literal["option", "amount", "ship"] = "option"  # as Options, Amounts or Ships
    surrender: tuple[str, ...] = ()  # options that strong play never takes, however lost it is


class View(ABC):
    """What one side sees at one moment. It keeps what it reads, so each moment needs a new one.

    Lanes are battles. Where a question is about each of several ships, they are [place, battle].
    """

    __slots__ = ("known",)

    def __init__(self) -> None:
        self.known: dict[str, Any] = {}

    @property
    @abstractmethod
    def battle(self) -> Integers:
        """Which battle each lane is, by its lane at the start, however many have been dropped."""

    @abstractmethod
    def read(self, name: str) -> Value:
        """One of the question's names, worked out afresh."""

    @abstractmethod
    def draw(self, question: Question, limit: Lanes) -> Lanes:
        """A whole number below `limit`, from the battle's own dice."""

    @abstractmethod
    def describe(self, lanes: Mask) -> str:
        """The situation in the first of these lanes, for an error message."""

    def value(self, name: str) -> Value:
        found: Value | None = self.known.get(name)
        if found is None:
            found = self.known[name] = self.read(name)
        return found

    def source(self, name: str) -> tuple[Value, Callable[[Any], Value] | None]:
        """What a costly name is worked out from, lane by lane, and how: few lanes may be wanted."""
        return self.value(name), None

    def among(self, name: str, words: Sequence[int]) -> Mask:
        """Where a name is one of these of its words."""
        value = self.value(name)
        return either(*(value == word for word in words))


class Legal(ABC, Generic[Answer]):
    """What may be answered, and where. Every kind numbers its choices, for policies that know no rules."""

    __slots__ = ()

    @property
    @abstractmethod
    def asked(self) -> Mask: ...

    @abstractmethod
    def masks(self) -> list[Mask]:
        """For each numbered choice, where it is asked and legal."""

    @abstractmethod
    def numbers(self, answer: Answer) -> Lanes:
        """The numbered choices that an answer takes, where it was asked."""

    @abstractmethod
    def answer(self, numbers: Lanes) -> Answer:
        """The answer that takes these numbered choices."""

    @abstractmethod
    def only(self, lanes: Mask) -> Self:
        """The same question, asked in no other lanes than these."""

    def joined(self, one: Answer, other: Answer) -> Answer:
        """One answer from two that were given in different lanes."""
        return cast(Answer, total(cast(Lanes, one), cast(Lanes, other)))

    def _taken(self, numbers: Lanes) -> list[Mask]:
        taken = [
            open_ is not False and both(open_, numbers == number)
            for number, open_ in enumerate(self.masks())
        ]
        if some(but(self.asked, either(*taken))):
            raise ValueError(_ILLEGAL)
        return taken


@dataclass(slots=True)
class Chosen:
    """Where each option was taken. One that was taken nowhere is left out."""

    options: dict[str, Mask]
    amount: Lanes | None = None  # for options that take one; without it, the policy is asked
    unpaid: Mask = False  # where it would have chosen otherwise, if it could have paid
    last_resort: Mask = False  # where the rules had left a script none of its own choices


def _always(option: str) -> Mask:
    return True


@dataclass(slots=True)
class Options(Legal[Chosen]):
    """One of some named options."""

    lanes: Mask
    names: Sequence[str]
    possible: Callable[[str], Mask] = _always
    affordable: Callable[[str], Mask] = _always
    _masks: list[Mask] | None = field(default=None, init=False)

    @property
    def asked(self) -> Mask:
        return self.lanes

    def masks(self) -> list[Mask]:
        if self._masks is None:
            possible = (anywhere(both(self.lanes, self.possible(name))) for name in self.names)
            self._masks = [
                lanes is not False and anywhere(both(lanes, self.affordable(name)))
                for name, lanes in zip(self.names, possible, strict=True)
            ]
        return self._masks

    def numbers(self, answer: Chosen) -> Lanes:
        return total(*(when(lanes, self.names.index(n)) for n, lanes in answer.options.items()))

    def answer(self, numbers: Lanes) -> Chosen:
        taken = zip(self.names, self._taken(numbers), strict=True)
        return Chosen({name: lanes for name, lanes in taken if some(lanes)})

    def only(self, lanes: Mask) -> Self:
        return replace(self, lanes=both(self.lanes, lanes))

    def joined(self, one: Chosen, other: Chosen) -> Chosen:
        """It has no amount, so any that is needed is asked for."""
        answers = (one.options, other.options)
        return Chosen(
            {
                name: either(*(each.get(name, False) for each in answers))
                for name in one.options | other.options
            },
            unpaid=either(one.unpaid, other.unpaid),
            last_resort=either(one.last_resort, other.last_resort),
        )


@dataclass(slots=True)
class Amounts(Legal[Lanes]):
    """A whole number from 0 to `most`. The answer is 0 where nothing is asked."""

    lanes: Mask
    most: Lanes

    @property
    def asked(self) -> Mask:
        return self.lanes

    def masks(self) -> list[Mask]:
        return [both(self.lanes, self.most >= n) for n in range(int(np.max(self.most)) + 1)]

    def numbers(self, answer: Lanes) -> Lanes:
        return answer

    def answer(self, numbers: Lanes) -> Lanes:
        """Without `masks`, of which there may be a thousand."""
        if some(both(self.lanes, (numbers < 0) | (numbers > self.most))):
            raise ValueError(_ILLEGAL)
        amounts: Lanes = np.asarray(when(self.lanes, numbers), np.asarray(self.most).dtype)[()]
        return amounts

    def only(self, lanes: Mask) -> Self:
        return replace(self, lanes=both(self.lanes, lanes))


@dataclass(slots=True)
class Ships(Legal[Bits]):
    """One of a side's ships, numbered by place. Nothing is asked where there is none to pick."""

    among: Bits
    size: int  # of the side
    or_none: bool = False  # nobody is a choice too, the last

    @property
    def asked(self) -> Mask:
        return self.among != 0

    def masks(self) -> list[Mask]:
        return [*(has(self.among, 1 << n) for n in range(self.size)), *[self.asked] * self.or_none]

    def numbers(self, answer: Bits) -> Lanes:
        return pick(answer == 0, self.size, how_many(answer - 1))

    def answer(self, numbers: Lanes) -> Bits:
        taken = self._taken(numbers)
        return total(*(when(taken[n], self.among & 1 << n) for n in range(self.size)))

    def only(self, lanes: Mask) -> Self:
        return replace(self, among=those(self.among, lanes))


class Policy(Protocol):
    def choose(self, question: Question, view: View, legal: Legal[Answer]) -> Answer: ...


Policies: TypeAlias = tuple[Policy, Policy]


def agrees(policy: Policy, question: Question, view: View, asked: Mask) -> Mask:
    """Where the first of a question's two options is taken."""
    if not some(asked):
        return False
    names = tuple(question.options)
    return policy.choose(question, view, Options(asked, names)).options.get(names[0], False)
