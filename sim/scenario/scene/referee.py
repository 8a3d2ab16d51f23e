"""Judging battles by a scene. Every engine, and the solver, goes by this."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    Rows,
    anywhere,
    both,
    but,
    either,
    negate,
    part,
    pick,
    total,
    when,
)
from sim.core.counters import Counter, Kind
from sim.core.driver import SIDES
from sim.core.policy import Question, Value, View
from sim.errors import InputError
from sim.scenario.scene.definition import LESS_HURT, Scene, SideStatus

if TYPE_CHECKING:
    from sim.scenario.matchup import Matchup

OBJECTIVE, GOT_AWAY, DRIVEN_OFF = "objective", "fled", "driven_off"
ON_POINTS, OUT_OF_ROUNDS = "on_points", "out_of_rounds"
ENDINGS = {
    OUT_OF_ROUNDS: "out of rounds",
    OBJECTIVE: "a side did what it came for",
    ON_POINTS: "on points: the less hurt side won",
}
FLIGHTS = {GOT_AWAY: "a side got away", DRIVEN_OFF: "a side was driven off"}
# What the winner has done, with {} for the loser.
FEATS = {
    OUT_OF_ROUNDS: "lasts until the rounds run out",
    ON_POINTS: "wins on points",
    GOT_AWAY: "gets away",
    DRIVEN_OFF: "drives {} off",
}
RULING = "ruling"  # side a's counter for `Referee.ending`
COUNTERS = {RULING: Counter(100, Kind.LAST)}


class _Board(View):
    """What a condition on the battle reads."""

    def __init__(self, round_: int, sides: Sequence[SideStatus]) -> None:
        super().__init__()
        self.round, self.sides = round_, sides

    def read(self, name: str) -> Value:
        if name == "round":
            return self.round
        key, _, fact = name.partition(".")
        own = self.sides[SIDES.index(key)]
        if fact == "afloat":
            return own("ships") - own("out") - own("fled")
        if fact == "wounds":
            return np.asarray(100 * np.asarray(own("used"), float) / own("whole"), float)[()]
        return own(fact)

    @property
    def battle(self) -> Integers:
        raise LookupError("no condition asks which battle it is")

    def draw(self, question: Question, limit: Lanes) -> Lanes:
        raise LookupError("no condition rolls dice")

    def describe(self, lanes: Mask) -> str:
        return f"in round {self.round}"


@dataclass
class Referee:
    """Of some battles. It remembers where each side's condition has held."""

    scene: Scene
    endings: Sequence[str]
    met: tuple[Mask, Mask] = (False, False)

    @classmethod
    def of(cls, matchup: "Matchup") -> Self | None:
        return cls(matchup.scene, tuple(matchup.endings)) if matchup.scene else None

    def take(self, rows: Rows) -> Self:
        return replace(self, met=(part(self.met[0], rows), part(self.met[1], rows)))

    @property
    def reads_round(self) -> bool:
        return "round" in self.scene.reads(0) | self.scene.reads(1)

    def judge(self, round_: int, sides: Sequence[SideStatus], lanes: Mask) -> Mask:
        """Returns where, among these lanes, a condition ends the battle."""
        board = _Board(round_, sides)
        a, b = (
            wins is not None and anywhere(both(lanes, wins.holds(board)))
            for wins in map(self.scene.wins, (0, 1))
        )
        self.met = either(self.met[0], a), either(self.met[1], b)
        return either(a, b)

    def _undecided(self, sides: Sequence[SideStatus]) -> tuple[Mask, Mask]:
        """Where each side would lose, if nothing else had decided it."""
        if self.scene.undecided != LESS_HURT:
            return self.scene.undecided == "b", self.scene.undecided == "a"
        a, b = (
            np.asarray(own("used"), np.int32) * np.asarray(other("whole"), np.int32)
            for own, other in (sides, sides[::-1])
        )
        return a > b, b > a

    def beaten(self, sides: Sequence[SideStatus]) -> tuple[Mask, Mask]:
        """If the battles end as they stand."""
        called = either(*self.met)
        out = [but(own("out") == own("ships"), called) for own in sides]
        settled, loses = either(called, *out), self._undecided(sides)
        a, b = (either(self.met[1 - n], out[n], but(loses[n], settled)) for n in (0, 1))
        return a, b

    def ending(self, sides: Sequence[SideStatus]) -> Lanes:
        """One more than the number of each battle's ending; 0 where the system is to name it."""
        code = {name: number for number, name in enumerate(self.endings, 1)}
        left = [own("out") + own("fled") == own("ships") for own in sides]
        a, b = self._undecided(sides)
        found = pick(either(*left), code.get(GOT_AWAY, 0), code[OUT_OF_ROUNDS])
        if self.scene.undecided == LESS_HURT:
            found = pick(either(a, b), code[ON_POINTS], found)
        else:
            routed = either(both(a, left[0]), both(b, left[1]))
            found = pick(routed, code.get(DRIVEN_OFF, 0), found)
        found = when(negate(either(*(own("out") == own("ships") for own in sides))), found)
        flew = [
            self.scene.is_won_by_flight(n)
            and both(but(self.met[n], self.met[1 - n]), own("fled") > 0)
            for n, own in enumerate(sides)
        ]
        return pick(
            either(*self.met), pick(either(*flew), code.get(GOT_AWAY, 0), code[OBJECTIVE]), found
        )


def overruled(ending: Lanes, ruling: Lanes) -> Lanes:
    """The system's own ending, unless the referee has given another."""
    return total(when(ruling == 0, ending), when(ruling > 0, ruling - 1))


def check_opening(matchup: "Matchup") -> None:
    """Refuse a scene that is over before anyone has acted."""
    referee, scenes = Referee.of(matchup), matchup.system.scenes
    if not (referee and scenes and (referee.scene.a_wins or referee.scene.b_wins)):
        return
    sides = [scenes.start(matchup, side) for side in (0, 1)]
    if not referee.judge(1, sides, True):
        return
    scene, side = referee.scene, 0 if referee.met[0] else 1
    where = f"the scene {scene.name!r}" if scene.name else "the scene"
    for key, own, each in zip(SIDES, sides, matchup.sides, strict=True):
        if f"{key}.merchants" in scene.reads(side) and not own("merchants"):
            ours = [
                name for name, ship in matchup.system.ships.items() if ship.written.get("merchant")
            ]
            raise InputError(
                f"{where} needs a merchant on side {key}, and {each.fleet} has none. "
                f"Allowed: a side with {' or '.join([*(f'a {n}' for n in ours), 'a ship that has merchant = true'])}."
            )
    raise InputError(
        f"{where} is decided before the first action: in {matchup.sides[0].fleet} v "
        f"{matchup.sides[1].fleet}, {SIDES[side]}_wins = {(scene.a_wins, scene.b_wins)[side]!r} holds at the "
        "start. Allowed: a condition that is false then."
    )
