"""One step of a turn: the two ships, and the dice slots that keep each of its rolls apart."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from sim.core.arrays import (
    Integers,
    Lanes,
    Mask,
    either,
    integers,
    least,
    most,
    negate,
    total,
    when,
)
from sim.core.dice import D10, NO_FACE, TurnDice
from sim.tempo.play.account import Account
from sim.tempo.play.hero import Hero
from sim.tempo.play.situation import Situation
from sim.tempo.play.vessel import Vessel
from sim.tempo.rules.questions import DOUBLES, TARGET_NUMBER

# A step of the turn has three slots: its own roll, a roll that follows from it, and a choice.
ROLL, RESULT, CHOICE = range(3)
STEPS = {"sequence": 0, "free": 3, "action": 6, "nautical": 9, "melee": 12, "officer": 15}
# A character's attack is on the slots of the action. These have a slot for each one who rolls.
FIRST_FOOTING, FIRST_BLOW, FIRST_ROUT_CHECK, CAPTAINS_ROUT_CHECK = 80, 112, 128, 160


def _die(at: Situation, rolls: Mapping[str, Mask]) -> tuple[Lanes, Lanes]:
    """The target number, and the lowest face that counts twice."""
    rules, melee = at.me.rules, "crew_damage" in rolls or "decisive_damage" in rolls
    doubles = rules.melee_doubles if melee else rules.doubles
    if not at.me.roster.modifiers:
        return rules.target_number, doubles

    def moved(key: str, usual: int, everywhere: bool, highest: int) -> Lanes:
        own = (when(lanes, at.bonus(f"{name}.{key}")) for name, lanes in rolls.items())
        return least(most(total(at.bonus(key) if everywhere else 0, *own, usual), 2), highest)

    return moved(TARGET_NUMBER, rules.target_number, True, 10), moved(
        DOUBLES, doubles, not melee, NO_FACE
    )


def roll(
    at: Situation, dice: TurnDice, slot: int, pool: Lanes, rolls: Mapping[str, Mask]
) -> tuple[Lanes, Lanes]:
    """The dice that a ship rolls, and their successes. `rolls` says which roll it makes where."""
    size = integers(
        when(either(*rolls.values()), most(pool, 0)), len(at.battle), at.me.roster.width
    )
    target, doubles = _die(at, rolls)
    if not isinstance(kinds := np.int16(NO_FACE + 1) * target + doubles, np.ndarray):
        return size, _pool(dice, slot, size, D10(int(target), int(doubles)))
    return size, total(
        np.zeros_like(size),
        *(
            _pool(dice, slot, size * (kinds == each), D10(*divmod(each, NO_FACE + 1)))
            for each in np.unique(kinds).tolist()
        ),
    )


def join_battle(at: Situation, dice: TurnDice) -> tuple[Lanes, Lanes]:
    """For a captain who is not listed, or for the doer."""
    pool = at.own("join_battle") - at.doer.wound_penalty if at.doer else at.stat("join_battle")
    return roll(at, dice, ROLL, pool - at.me.penalty, {"join_battle": True})


def _pool(dice: TurnDice, slot: int, size: Integers, die: D10) -> Integers:
    if 4 * np.count_nonzero(size) >= len(size):
        return dice.pool(slot, size, die)
    successes = np.zeros_like(size)
    if len(rows := np.flatnonzero(size != 0)):  # few enough to be worth picking out
        successes[rows] = dice.take(rows).pool(slot, size.take(rows), die)
    return successes


@dataclass
class Step:
    at: Situation
    own: Account
    theirs: Account
    dice: TurnDice
    slot: int
    watch: Callable[[str, Lanes, Lanes], None] | None = None

    def roll(
        self,
        what: str,
        slot: int,
        pool: Lanes,
        rolls: Mapping[str, Mask],
        by: Situation | None = None,
    ) -> Lanes:
        """Successes where one of these rolls is made, and 0 elsewhere. The enemy may be `by`."""
        size, successes = roll(by or self.at, self.dice, self.slot + slot, pool, rolls)
        if self.watch:
            self.watch(what, size, successes)
        return successes

    def name_of(self, hero: Hero) -> str:
        """For the log of one battle."""
        return hero.name if self.watch else ""


def with_next_roll(ship: Vessel, pool: Lanes, lanes: Mask) -> Lanes:
    """Add, and use up, what a Charm gave to the ship's next roll."""
    pool = total(pool, ship.next_roll)
    if isinstance(ship.next_roll, np.ndarray):
        ship.next_roll = when(negate(lanes), ship.next_roll)
    return pool
