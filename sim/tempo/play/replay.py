"""The recorder behind `replay`: each step's rolls, and what it changed."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from sim.core.arrays import Lanes, only
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.wording.words import spaced
from sim.system import Event, event
from sim.tempo.play.situation import Situation
from sim.tempo.play.vessel import Meeting
from sim.tempo.rules.switches import RANGES

NUMBERS = {
    "health": "health",
    "bilge": "bilge",
    "tempo": "tempo",
    "patched": "levels patched",
    "prevented": "bilge to prevent",
    "order_dice": "order dice",
    "next_roll": "dice on the next roll",
    "crew_size": "crew size",
    "magnitude": "magnitude",
}
FLAGS = {
    "ready": ("weapons ready", "weapons not ready"),
    "aimed": ("aimed", "aim used"),
    "prone": ("crew prone", "crew back on its feet"),
    "routed": ("crew routs", ""),
    "fled": ("gets away", ""),
}
SEEN = {"seen_bilge": "enemy's bilge as assessed", "seen_tempo": "enemy's tempo as assessed"}
_BONDS = {
    "rammer": ("engaged by its ram", "free of its ram"),
    "boarder": ("boards", "boarding over"),
    "obstructed": ("boarders obstructed", "obstacle gone"),
}
_STEPS = {"nautical": "nautical action", "free": "before acting"}
State = Mapping[str, Any]


def changes(
    old: State, new: State, numbers: Mapping[str, str], flags: Mapping[str, tuple[str, str]]
) -> list[str]:
    parts = [
        f"{label} from {old[k]} to {new[k]}" for k, label in numbers.items() if old[k] != new[k]
    ]
    return parts + [words[not new[k]] for k, words in flags.items() if old[k] != new[k]]


def opening(name: str, weight: int, ship: State) -> str:
    shown = ("health", "bilge", "tempo", "crew_size", "magnitude")
    return f"{name}: weight {weight}, {', '.join(f'{NUMBERS[k]} {ship[k]}' for k in shown)}."


class Recorder(ABC):
    def __init__(self, matchup: Matchup, events: list[Event]) -> None:
        self.matchup, self.events, self.phrases = matchup, events, matchup.system.phrases
        self._rolls: list[dict[str, Any]] = []
        self.seen: State = {}

    @abstractmethod
    def read(self, meeting: Meeting) -> State: ...

    @abstractmethod
    def told(self, before: State, after: State) -> list[str]:
        """What has changed, a line for each ship or character."""

    def name(self, side: int, index: int = 0) -> str:
        return f"{self.matchup.sides[side].ship_label(index)} ({SIDES[side]})"

    def about(self, at: Situation) -> dict[str, Any]:
        """What an event holds besides its words."""
        return {"side": SIDES[at.side]}

    def roll(self, what: str, pool: Lanes, successes: Lanes) -> None:
        self._rolls.append({"for": what, "dice": only(pool), "successes": only(successes)})

    def changed(self, meeting: Meeting) -> list[str]:
        before, self.seen = self.seen, self.read(meeting)
        return self.told(before, self.seen)

    def step(self, at: Situation, step: str, option: str, officer: int) -> None:
        label = _STEPS.get(step, step)
        if step == "officer":
            label = at.doer.name if at.doer else f"officer {officer}"
        done = f": {self.phrases.option(step, option)}" if option else ""
        text = f"{self.name(at.side, only(at.me.index))}, {label}{done}."
        self.add(
            at.round, step, text, self.changed(at.meeting), **self.about(at), action=option or None
        )

    def end_of_turn(self, meeting: Meeting) -> None:
        if lines := self.changed(meeting):
            self.add(meeting.round, "end_of_turn", "The turn ends.", lines)

    def add(self, round_: int, kind: str, text: str, details: list[str], **data: Any) -> None:
        rolls, self._rolls = self._rolls, []
        rolled = [
            f"{r['dice']} dice for {spaced(r['for'])}: {r['successes']} success{'es' * (r['successes'] != 1)}."
            for r in rolls
        ]
        self.events.append(
            event(round_, kind, text, rolled + details, **data, rolls=rolls, state=self.seen)
        )


class DuelRecorder(Recorder):
    def read(self, meeting: Meeting) -> State:
        names = (*NUMBERS, *SEEN, *FLAGS, *_BONDS)
        ships = ({name: only(getattr(ship, name)) for name in names} for ship in meeting.sides)
        return {"range": only(meeting.range), **dict(zip(SIDES, ships, strict=True))}

    def begin(self, meeting: Meeting, first: int) -> None:
        self.seen = seen = self.read(meeting)
        details = [
            opening(self.name(side), ship.ship.weight, seen[SIDES[side]])
            for side, ship in enumerate(meeting.sides)
        ]
        text = f"Range is {RANGES[seen['range']]}. {self.name(first)} acts first."
        self.add(0, "start", text, details)

    def told(self, before: State, after: State) -> list[str]:
        lines = [f"Range is now {RANGES[after['range']]}."] * (before["range"] != after["range"])
        for side, key in enumerate(SIDES):
            if parts := changes(before[key], after[key], NUMBERS | SEEN, FLAGS | _BONDS):
                lines.append(f"{self.name(side)}: {', '.join(parts)}.")
        return lines
