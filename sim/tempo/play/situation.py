"""What a ship of the tempo system sees, and what the house rules add to its numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sim.core.arrays import Integers, Lanes, Mask, both, count, either, flags, total, when
from sim.core.dice import TurnDice
from sim.core.places import has, how_many
from sim.core.policy import Question, Value, View
from sim.scenario.house_rules.modifiers import Modifier
from sim.tempo.play.hero import Hero
from sim.tempo.play.sheets import personal
from sim.tempo.play.vessel import Meeting, Vessel
from sim.tempo.rules.questions import NEVER, PERSONAL, SHEET
from sim.tempo.rules.switches import RANGES

_ON_THE_SHEET = frozenset((*SHEET, "flood_at", "merchant"))
_OF_THE_FLEET = frozenset(
    [
        "nearest",
        "allies",
        "fleet_health",
        "engagements",
        "characters_attack",
        "characters_health",
        "place",
        "distance",
        "last_target",
    ]
)
_FOR_THE_CREW = ("crew_", "income", "wear")  # a stunt for these counts while its character is up


class Situation(View):
    """A side sees the enemy's bilge and tempo as last assessed."""

    def __init__(
        self,
        meeting: Meeting,
        side: int,
        doer: Hero | None = None,
        choosing: tuple[TurnDice, int] | None = None,
        sees_all: bool = False,
    ) -> None:
        """`choosing` is the dice, and the slot in them, for a choice made at random."""
        super().__init__()
        self.meeting, self.side, self.doer, self.sees_all = meeting, side, doer, sees_all
        self.me, self.enemy = meeting.sides[side], meeting.sides[1 - side]
        self.round, self._choosing = meeting.round, choosing
        self.victim: Hero | None = None

    @property
    def battle(self) -> Integers:
        return self.meeting.battle

    @property
    def range(self) -> Lanes:
        return self.meeting.range

    @property
    def boarding(self) -> Mask:
        return either(self.me.boarder, self.enemy.boarder)

    @property
    def engaged(self) -> Mask:
        return either(self.boarding, self.me.rammer, self.enemy.rammer)

    @property
    def accuracy(self) -> Lanes:
        table = self.me.roster.accuracies
        cells = self.range + self.me.index * len(RANGES) if len(table) > 1 else self.range
        return table.take(cells, mode="wrap")

    @property
    def may_flee(self) -> Mask:
        return (
            self._flight(self.me.has_closed)
            if self.me.roster.may_flee
            else self.me.rules.allow_flee
        )

    @property
    def wins_by_fleeing(self) -> Mask:
        roster = self.me.roster
        if not (scene := roster.scene):
            return False
        if not (scene.is_won_by_flight(self.side) or scene.undecided == "ab"[self.side]):
            return False
        return self._flight(True) if roster.may_flee else roster.rules.allow_flee

    def _flight(self, has_closed: Mask) -> Mask:
        assert self.me.roster.may_flee
        view = Situation(self.meeting, self.side, sees_all=True)
        view.known |= {"has_closed": has_closed, "may_flee": True, "wins_by_fleeing": True}
        view.known |= {"enemy.may_flee": False, "enemy.wins_by_fleeing": False}
        return self.me.roster.may_flee.holds(view)

    def read(self, name: str) -> Value:
        whose, _, fact = name.rpartition(".")
        if whose == "cost":
            return self.me.rules.cost(fact)
        if whose in ("character", "victim"):
            at = self if whose == "character" else self.turned(self.victim)
            return at._of_the_doer(fact)
        if fact in _OF_THE_FLEET:
            return self.meeting.fact(1 - self.side if whose else self.side, fact)
        ship = self.enemy if whose else self.me
        owner: object = ship.ship if fact in _ON_THE_SHEET else ship
        match fact:
            case "bilge" | "tempo" if whose and not self.sees_all:
                owner, fact = self.me, f"seen_{fact}"
            case "round" | "range" | "engaged" | "boarding":
                owner = self
            case "accuracy" | "may_flee" | "wins_by_fleeing":
                owner = self.turned() if whose else self
            case "rounds_left":
                return ship.rules.max_rounds - self.round
            case "max_health":
                fact, owner = "health", ship.ship
            case "characters":
                return how_many(ship.standing) if ship.roster.seats else 0
            case "since_assess":
                never = count(ship.assessed_in == 0) * ship.number(NEVER - self.round)
                return ship.number(self.round) - ship.assessed_in + never
        found: Value = getattr(owner, fact)
        return found

    def _of_the_doer(self, fact: str) -> Value:
        """0 where there is none."""
        if not (hero := self.doer):
            return 0
        if fact == "defence":
            return when(hero.up, hero.defence(0))
        value = getattr(hero.sheet if fact in PERSONAL and fact != "prone" else hero, fact)
        return when(hero.up, count(value) if np.asarray(value).dtype == bool else value)

    def source(self, name: str) -> tuple[Value, Callable[[Any], Value] | None]:
        whose, _, fact = name.rpartition(".")
        if fact in ("accuracy", "wound_penalty") and whose in ("", "enemy"):
            ship: Vessel = self.enemy if whose else self.me
            if len(ship.roster.accuracies) == 1 and fact == "accuracy":
                return self.range, ship.roster.accuracies.take
            if ship.roster.size == 1 and fact == "wound_penalty":
                return total(ship.health, ship.patched), ship.wound_penalty_at
        return self.value(name), None

    def draw(self, question: Question, limit: Lanes) -> Lanes:
        assert self._choosing
        dice, slot = self._choosing
        return dice.below(slot, limit)

    def describe(self, lanes: Mask) -> str:
        size = len(self.battle)
        first = flags(lanes, size).argmax()
        band, tempo = (np.broadcast_to(each, size)[first] for each in (self.range, self.me.tempo))
        return f"at {RANGES[band]} range with {tempo} tempo"

    def turned(self, doer: Hero | None = None) -> "Situation":
        return Situation(self.meeting, 1 - self.side, doer)

    def by(self, doer: Hero | None) -> "Situation":
        return self if doer is self.doer else Situation(self.meeting, self.side, doer)

    def bonus(self, to: str) -> Lanes:
        """What the house rules' modifiers add. They are the game master's, so nothing is hidden."""
        if not (modifiers := self.me.roster.modifiers.get(to)):
            return 0
        view = Situation(self.meeting, self.side, self.doer, sees_all=True)
        return total(
            *(
                when(
                    both(self._has(n, m), m.when.holds(view) if m.when else True),
                    self.me.number(m.add),
                )
                for n, m in modifiers
            )
        )

    def _has(self, number: int, modifier: Modifier) -> Mask:
        ship = self.me.ship
        reaches: Mask = getattr(ship, f"modifier_{number}")
        if not modifier.character:
            return reaches
        owner = getattr(ship, f"owner_{number}")
        if modifier.to.startswith(_FOR_THE_CREW):
            return both(reaches, has(self.me.standing, owner))
        doer = self.doer
        return doer is not None and both(both(reaches, doer.up), has(doer.sheet.bit, owner))

    def stat(self, name: str) -> Lanes:
        return total(self.me.number(getattr(self.me.ship, name)), self.bonus(name))

    def own(self, name: str) -> Lanes:
        """One of the doer's numbers."""
        assert self.doer
        return total(self.me.number(getattr(self.doer.sheet, name)), self.bonus(personal(name)))


_UNSEEN = ("bilge", "tempo", "penalty", "prevented", "patched")
_OF_FLEETS = ("fleet_bilge", "fleet_tempo")
UNSEEN = (
    *(f"their {name}" for name in _UNSEEN),
    "our patched",
    "we act first",
    *(f"{whose} {name}" for whose in ("our", "their") for name in _OF_FLEETS),
)


def overview(view: View) -> list[Value]:
    """What a captain cannot see. Without it, no shot would seem to do any good."""
    assert isinstance(view, Situation)
    fact, side = view.meeting.fact, view.side
    return [
        *(getattr(view.enemy, name) for name in _UNSEEN),
        view.me.patched,
        fact(side, "acts_first"),
        *(fact(whose, name) for whose in (side, 1 - side) for name in _OF_FLEETS),
    ]
