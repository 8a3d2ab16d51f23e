"""The recorder behind `replay`: each step's rolls, and what it changed."""

from typing import Any

from sim.core.arrays import Lanes, only
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.wording.words import spaced
from sim.system import Event, event
from sim.tempo.play.situation import Situation
from sim.tempo.play.state import TempoBattle
from sim.tempo.rules.switches import RANGES

_NUMBERS = {
    "health": "health",
    "bilge": "bilge",
    "tempo": "tempo",
    "patched": "levels patched",
    "prevented": "bilge to prevent",
    "order_dice": "order dice",
    "next_roll": "dice on the next roll",
    "crew_size": "crew size",
    "magnitude": "magnitude",
    "seen_bilge": "enemy's bilge as assessed",
    "seen_tempo": "enemy's tempo as assessed",
}
_STEPS = {"nautical": "nautical action", "free": "before acting"}
_FLAGS = {
    "ready": ("weapons ready", "weapons not ready"),
    "aimed": ("aimed", "aim used"),
    "prone": ("crew prone", "crew back on its feet"),
    "routed": ("crew routs", ""),
    "rammer": ("engaged by its ram", "free of its ram"),
    "boarder": ("boards", "boarding over"),
    "obstructed": ("boarders obstructed", "obstacle gone"),
}


class Recorder:
    def __init__(self, matchup: Matchup, events: list[Event]) -> None:
        self.names = [
            f"{side.fleet} ({key})" for key, side in zip(SIDES, matchup.sides, strict=True)
        ]
        self.events, self.phrases = events, matchup.system.phrases
        self._rolls: list[dict[str, Any]] = []

    def roll(self, what: str, pool: Lanes, successes: Lanes) -> None:
        self._rolls.append({"for": what, "dice": only(pool), "successes": only(successes)})

    def _read(self, state: TempoBattle) -> dict[str, Any]:
        ships = (
            {name: only(getattr(ship, name)) for name in (*_NUMBERS, *_FLAGS)}
            for ship in state.sides
        )
        return {"range": only(state.range), **dict(zip(SIDES, ships, strict=True))}

    def begin(self, state: TempoBattle, first: int) -> None:
        self._seen = seen = self._read(state)
        shown = ("health", "bilge", "tempo", "crew_size", "magnitude")
        details = [
            f"{name}: weight {ship.ship.weight}, {', '.join(f'{_NUMBERS[k]} {seen[key][k]}' for k in shown)}."
            for name, key, ship in zip(self.names, SIDES, state.sides, strict=True)
        ]
        self._add(
            0,
            "start",
            f"Range is {RANGES[seen['range']]}. {self.names[first]} acts first.",
            details,
        )

    def _changes(self, state: TempoBattle) -> list[str]:
        before, self._seen = self._seen, self._read(state)
        lines = []
        if before["range"] != self._seen["range"]:
            lines.append(f"Range is now {RANGES[self._seen['range']]}.")
        for name, key in zip(self.names, SIDES, strict=True):
            old, new = before[key], self._seen[key]
            parts = [
                f"{label} from {old[k]} to {new[k]}"
                for k, label in _NUMBERS.items()
                if old[k] != new[k]
            ]
            parts += [words[not new[k]] for k, words in _FLAGS.items() if old[k] != new[k]]
            lines += [f"{name}: {', '.join(parts)}."] if parts else []
        return lines

    def step(self, at: Situation, step: str, option: str, officer: int) -> None:
        side = at.side
        label = f"officer {officer}" if step == "officer" else _STEPS.get(step, step)
        done = f": {self.phrases.option(step, option)}" if option else ""
        text = f"{self.names[side]}, {label}{done}."
        self._add(
            at.round, step, text, self._changes(at.state), side=SIDES[side], action=option or None
        )

    def end_of_turn(self, at: Situation) -> None:
        if changes := self._changes(at.state):
            self._add(at.round, "end_of_turn", "The turn ends.", changes)

    def _add(self, round_: int, kind: str, text: str, details: list[str], **data: Any) -> None:
        rolls, self._rolls = self._rolls, []
        rolled = [
            f"{r['dice']} dice for {spaced(r['for'])}: {r['successes']} success{'es' * (r['successes'] != 1)}."
            for r in rolls
        ]
        self.events.append(
            event(round_, kind, text, rolled + details, **data, rolls=rolls, state=self._seen)
        )
