"""House rules that do things: tracks, new actions, triggers and forbidden actions."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sim.core.policy import Name
from sim.scenario.conditions import Expression, conjuncts
from sim.scenario.house_rules.effects import Effects, Given
from sim.scenario.house_rules.names import ACTIONS, FORBIDS, TRACKS, TRIGGERS, CustomNames, key_of
from sim.scenario.settings.fields import Field

TURN, MARGIN = "turn", "margin"
_FAR = 1000  # below any margin


@dataclass(frozen=True)
class HouseRuleParts:
    """For a system that takes such rules: what they may be made of."""

    skills: tuple[str, ...]
    actions: tuple[str, ...]  # its own, which a trigger may follow
    effects: Mapping[str, Field]  # besides the tracks, in the order in which they apply
    leaves: str  # the effect that takes a ship out of the battle
    names: Mapping[str, Name]  # that a trigger or an effect may read, besides the margin
    cookbook: Mapping[str, str]  # the rules that come with it, each as a file
    # For a form: what may set a trigger off, in words; and each effect's words and amounts.
    causes: Mapping[str, str]
    offered: Mapping[str, tuple[str, Sequence[tuple[str, str]]]]
    yielded: frozenset[str] = frozenset()  # its own names, that a house rule may take over


def _set(**written: object) -> dict[str, Any]:
    return {
        key: each.text if isinstance(each, Expression) else each
        for key, each in written.items()
        if each not in (None, "", [], {})
    }


@dataclass(frozen=True)
class Track:
    name: str
    max: int
    start: int = 0
    ship: str = ""  # who carries it; empty for everyone
    starts: tuple[tuple[str, int], ...] = ()  # for some ships. The last that covers one counts
    carries: bool = False  # from one leg of a voyage into the next

    @property
    def key(self) -> str:
        return self.name

    def to_dict(self) -> dict[str, Any]:
        starts = [list(each) for each in self.starts]
        own = _set(max=self.max, start=self.start, ship=self.ship, starts=starts)
        return own | _set(carries=self.carries or None)


@dataclass(frozen=True)
class Entry:
    """One of a `then` list."""

    when: Expression | None
    me: Effects
    enemy: Effects

    def to_dict(self) -> dict[str, Any]:
        return _set(when=self.when, me=self.me.written, enemy=self.enemy.written)

    def may_hold(self, margin: int) -> bool:
        """Going by the margin alone. Where that is weighed against more, it must be a success."""
        return all(
            bool(part.holds(Given({MARGIN: margin}))) if len(part.reads) == 1 else margin > 0
            for part in (conjuncts(self.when) if self.when else ())
            if MARGIN in part.reads
        )


@dataclass(frozen=True)
class Move:
    """A new action, or a trigger: perhaps a roll, and then effects."""

    name: str
    ship: str = ""
    on: tuple[str, ...] = ()  # what sets a trigger off
    when: Expression | None = None
    roll: str | int | None = None
    against: str | int | None = None
    then: tuple[Entry, ...] = ()
    says: str = ""  # in a replay
    support: bool = False  # a character may take it too

    @cached_property
    def key(self) -> str:
        return key_of(self.name)

    @property
    def title(self) -> str:
        """An action's name is a key, and a trigger's is the user's own text."""
        return self.name if self.on else self.name.replace("_", " ")

    @cached_property
    def reads(self) -> set[str]:
        parts = (part for e in self.then for part in (e.when, *e.me.sums, *e.enemy.sums))
        return {name for each in (self.when, *parts) if each for name in each.reads}

    @cached_property
    def succeeds_at(self) -> int:
        """The least margin, from 0 up, that earns an entry which the worst failure does not."""

        def entry_at(margin: int) -> int | None:
            return next((n for n, each in enumerate(self.then) if each.may_hold(margin)), None)

        worst = entry_at(-_FAR)
        earning = (m for m in range(50) if entry_at(m) not in (None, worst))
        return next(earning, int(entry_at(0) == worst))

    def to_dict(self) -> dict[str, Any]:
        return _set(
            name=self.name if self.on else None,
            ship=self.ship,
            on=TURN if self.on == (TURN,) else list(self.on),
            when=self.when,
            roll=self.roll,
            against=self.against,
            then=[each.to_dict() for each in self.then],
            says=self.says,
            support=self.support or None,
        )


@dataclass(frozen=True)
class Forbid:
    actions: tuple[str, ...]
    when: Expression | None = None
    ship: str = ""
    name: str = ""

    def to_dict(self) -> dict[str, Any]:
        return _set(name=self.name, ship=self.ship, actions=list(self.actions), when=self.when)


@dataclass(frozen=True)
class House:
    """Such rules as are in force, in order."""

    tracks: tuple[Track, ...] = ()
    actions: tuple[Move, ...] = ()
    triggers: tuple[Move, ...] = ()
    forbids: tuple[Forbid, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.tracks or self.actions or self.triggers or self.forbids)

    def __iter__(self) -> Iterator[Track | Move | Forbid]:
        return iter((*self.tracks, *self.moves, *self.forbids))

    @property
    def moves(self) -> tuple[Move, ...]:
        return self.actions + self.triggers

    @cached_property
    def supports(self) -> tuple[Move, ...]:
        return tuple(each for each in self.actions if each.support)

    @property
    def named(self) -> list[tuple[str, Track | Move]]:
        """Each rule that has a key, with its table."""
        kinds: dict[str, tuple[Track | Move, ...]]
        kinds = {TRACKS: self.tracks, ACTIONS: self.actions, TRIGGERS: self.triggers}
        return [(kind, each) for kind, own in kinds.items() for each in own]

    @cached_property
    def custom(self) -> CustomNames:
        return CustomNames(frozenset((kind, each.key) for kind, each in self.named))

    @property
    def reads(self) -> set[str]:
        forbids = (name for each in self.forbids if each.when for name in each.when.reads)
        return {*forbids, *(name for each in self.moves for name in each.reads)}

    def ending(self, leaves: str) -> dict[str, Move]:
        """By key, those that can take a ship out of the battle."""
        return {
            move.key: move
            for move in self.moves
            if any(own.span(leaves)[1] for each in move.then for own in (each.me, each.enemy))
        }

    def to_dict(self) -> dict[str, Any]:
        """As a rules file holds them."""
        written = {
            TRACKS: {each.name: each.to_dict() for each in self.tracks},
            ACTIONS: {each.name: each.to_dict() for each in self.actions},
            TRIGGERS: [each.to_dict() for each in self.triggers],
            FORBIDS: [each.to_dict() for each in self.forbids],
        }
        return _set(**written)


def title_of(kind: str, name: str) -> str:
    """A rule, as an error names it."""
    return f"the trigger {name!r}" if kind == TRIGGERS else f"[{kind}.{name}]"


def measured(move: Move, what: str) -> str:
    """The name of one of its counters."""
    return f"{SECTION}{move.key}_{what}"


SECTION = "rule_"  # before a key: its section of the measures
