"""What a network may answer: a score for each option, for each of some amounts, or for each ship."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, cast

import numpy as np

from sim.core.arrays import (
    Flags,
    Integers,
    Lanes,
    Mask,
    Rows,
    anywhere,
    both,
    but,
    count,
    either,
    least,
    narrowest,
    total,
    when,
)
from sim.core.distinct import Cells
from sim.core.network import Floats
from sim.core.places import Bits, each_bit, has, how_many
from sim.core.policy import ANY_CHARM, Amounts, Answer, Chosen, Legal, Options, Ships
from sim.errors import InputError
from sim.learn.features import Bytes, Reading, questions_of
from sim.scenario.matchup import Matchup

AMOUNTS = (0, 1, 2, 3, 4, 5, 6, 8, 11, 15)
_CLOSED = np.float32(1 << 26)  # off a score, this puts it below any other


class OtherChoices(InputError):
    """A saved expert was made for rules with other choices."""


def choices_of(matchup: Matchup) -> dict[str, tuple[str, ...]]:
    """By question: what a network needs a score for."""
    found = {}
    for question in questions_of(matchup.system, matchup):
        options = [o for o in question.options if o not in (ANY_CHARM, *question.surrender)]
        options += sorted(charm.option for charm in matchup.charms if question.charms)
        found[question.key] = {
            "option": tuple(options),
            "amount": (*map(str, AMOUNTS), "all"),
            "ship": ("ship",),
        }[question.answer]
    return found


def check_saved(matchup: Matchup) -> None:
    """A network is refused where it would meet a choice that it never learned, or miss one."""
    for side in matchup.sides:
        for network in side.strategy.learned.networks if side.strategy.learned else ():
            for question, choices in choices_of(matchup).items():
                known = network.heads[question].choices if question in network.heads else ()
                moments = matchup.system.circumstances(matchup, question)
                # One that these battles never offer may have come after the network did.
                here = [c for c in choices if c in known or any(c not in m.closed for m in moments)]
                if (known or moments) and set(known) != set(here):
                    raise OtherChoices(_other_choices(side.strategy.name, question, known, here))


def _other_choices(name: str, question: str, known: Sequence[str], here: Sequence[str]) -> str:
    differences = [
        f"{words} {', '.join(only)}"
        for words, own, other in (
            ("it never learned", here, known),
            ("these rules lack", known, here),
        )
        if (only := [each.replace("charm_", "charm ", 1) for each in own if each not in other])
    ]
    return (
        f"the expert {name!r} was made for other choices: for {question}, {', and '.join(differences)}. "
        "Use the rules that it was trained with, or make it again with weathergage train."
    )


@dataclass(slots=True)
class Decisions:
    """Some lanes of one question, as a network takes them."""

    inputs: Bytes  # [varying input, ship, lane], with one row of ships unless a ship is picked
    open: Flags  # [choice, lane]

    def take(self, rows: Rows) -> "Decisions":
        return Decisions(
            self.inputs.take(rows, 2, mode="wrap"), self.open.take(rows, 1, mode="wrap")
        )


def among(open_: Flags, outputs: Floats) -> Floats:
    """Scores by [choice, lane], from a network's outputs. Picking nobody scores 0."""
    scores = outputs.reshape(-1, open_.shape[1])
    if len(scores) < len(open_):
        scores = np.vstack([scores, np.zeros_like(scores[:1])])
    return scores + (open_.view(np.int8) - 1) * _CLOSED


class Menu(ABC, Generic[Answer]):
    """The choices that are open in some lane, at one moment."""

    legal: Legal[Answer]
    free: Mask  # where there is a choice
    outputs: list[int]  # the network's, one for each choice; or one for all ships
    sources: list[Any]  # all that `open` depends on
    ships = 0
    _numbers: list[int]  # of each choice, to `legal`

    @abstractmethod
    def open(self, cells: Cells) -> Flags:
        """[choice, lane]"""

    @abstractmethod
    def _forced(self) -> Lanes:
        """The number of the only choice, where there is just one."""

    def shape(self, reading: Reading) -> tuple[int, ...]:
        """Of the lanes."""
        shape = np.broadcast_shapes((1,), np.shape(self.free), *{v.shape for v in reading.sources})
        return shape[-1:] if self.ships else shape

    def grid(self, cells: Cells) -> Cells:
        """Each ship's, in these lanes."""
        starts = np.arange(self.ships, dtype=np.intp) * cells.shape[0]
        return Cells((self.ships, *cells.shape), np.add.outer(starts, cells.rows).ravel())

    def decisions(self, reading: Reading, cells: Cells) -> Decisions:
        table = reading.table(self.grid(cells) if self.ships else cells)
        inputs = table.reshape(len(table), self.ships or 1, len(cells.rows))
        return Decisions(inputs, self.open(cells))

    def picks(self, numbers: Lanes) -> Lanes:
        """The reverse of `numbers`."""
        return total(*(count(numbers >= each) for each in self._numbers[1:]))

    def numbers(
        self, cells: Cells | None = None, picks: Lanes = 0, kind: Rows | None = None
    ) -> Lanes:
        """For `legal`: the picks in these lanes, or those of their kinds; elsewhere the only choice."""
        if not cells:
            return self._forced()
        width = narrowest(max(self._numbers))
        found = np.array(self._numbers, width).take(picks, mode="wrap")
        taken = np.full(cells.shape, self._forced(), width)
        taken.reshape(-1)[cells.rows] = found if kind is None else found.take(kind, mode="wrap")
        return taken


class _OptionMenu(Menu[Chosen]):
    def __init__(self, legal: Options, scored: Sequence[str]) -> None:
        self.legal, masks = legal, legal.masks()
        self._numbers = [
            n for n, name in enumerate(legal.names) if masks[n] is not False and name in scored
        ]
        self.outputs = [scored.index(legal.names[n]) for n in self._numbers]
        self.sources = [masks[n] for n in self._numbers]
        wide = np.int16(0) if len(self.sources) > 127 else 0
        self.free = total(wide, *map(count, self.sources)) > 1

    def open(self, cells: Cells) -> Flags:
        picked = cells.of_each(self.sources)
        return np.array([picked[id(each)] for each in self.sources], bool)

    def _forced(self) -> Lanes:
        forced = anywhere(but(self.legal.asked, self.free))
        pairs = zip(self.sources, self._numbers, strict=True)
        return total(*(when(both(lanes, forced), number) for lanes, number in pairs))


class _AmountMenu(Menu[Lanes]):
    def __init__(self, legal: Amounts) -> None:
        self.legal, self.most, top = legal, legal.most, int(np.max(legal.most))
        self.free, self.sources = both(legal.lanes, legal.most > 0), [legal.most]
        self._numbers = [each for each in AMOUNTS if each <= top]
        self.outputs = list(range(len(self._numbers)))
        if top >= len(self._numbers):
            self._numbers.append(top)
            self.outputs.append(len(AMOUNTS))

    def open(self, cells: Cells) -> Flags:
        most = cells.of(self.most)
        found: Flags = most >= np.array(self._numbers, most.dtype)[:, None]
        if self.outputs[-1] == len(AMOUNTS):
            found[-1] = but(True, either(*(most == each for each in AMOUNTS)))
        return found

    def _forced(self) -> Lanes:
        return 0

    def picks(self, numbers: Lanes) -> Lanes:
        """An amount that is not listed counts as the one below."""
        return total(*(count(numbers >= each) for each in AMOUNTS[1:]))

    def numbers(
        self, cells: Cells | None = None, picks: Lanes = 0, kind: Rows | None = None
    ) -> Lanes:
        return least(super().numbers(cells, picks, kind), self.most)


class _ShipMenu(Menu[Bits]):
    def __init__(self, legal: Ships) -> None:
        self.legal, self.among, self.ships = legal, legal.among, legal.size
        self.free, self.sources = how_many(legal.among) + legal.or_none > 1, [legal.among]
        self.outputs, self._numbers = [0], list(range(legal.size + legal.or_none))

    def open(self, cells: Cells) -> Flags:
        among, found = cells.of(self.among), np.ones((len(self._numbers), len(cells.rows)), bool)
        found[: self.ships] = has(among, each_bit(self.ships, among.dtype))
        return found

    def _forced(self) -> Lanes:
        return how_many(self.among - 1)


def menu_of(legal: Legal[Answer], scored: Sequence[str]) -> Menu[Answer]:
    """`scored` are the choices that a network has outputs for."""
    menu: Any
    if isinstance(legal, Options):
        menu = _OptionMenu(legal, scored)
    elif isinstance(legal, Amounts):
        menu = _AmountMenu(legal)
    else:
        assert isinstance(legal, Ships)
        menu = _ShipMenu(legal)
    return cast(Menu[Answer], menu)


def best(scores: Floats) -> Integers:
    """In each lane of [choice, lane], the first of the highest."""
    ranks = np.arange(len(scores), 0, -1, dtype=np.int16)[:, None]
    found: Integers = len(scores) - ((scores == scores.max(axis=0)) * ranks).max(axis=0)
    return found
