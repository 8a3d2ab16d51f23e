"""The log of a fleet battle, which names each ship and each character."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sim.core.arrays import Lanes, only
from sim.core.driver import SIDES
from sim.scenario.wording.words import listed
from sim.tempo.play.fleet.meeting import Abreast
from sim.tempo.play.fleet.order import FleetBattle
from sim.tempo.play.fleet.squadron import Squadron
from sim.tempo.play.hero import Hero
from sim.tempo.play.replay import FLAGS, NUMBERS, Recorder, State, changes, opening
from sim.tempo.play.situation import Situation
from sim.tempo.play.table import Table
from sim.tempo.play.vessel import FARTHEST, Meeting
from sim.tempo.rules.characters import WITHER_CREW
from sim.tempo.rules.switches import RANGES

_PERSONAL = {"initiative": "Initiative", "health": "health", "onslaught": "onslaught"}
_STATES = {
    "prone": ("prone", "back on their feet"),
    "crashed": ("in crash", "out of crash"),
    "down": ("down", ""),
}
_FATES = {"sunk": ("sinks", ""), "captured": ("strikes its colours", "")}
_BONDS = {
    "rams": ("engages {} by its ram", "is free of {}"),
    "boards": ("boards {}", "no longer boards {}"),
    "blocked": ("faces an obstacle aboard {}", "faces no obstacle aboard {}"),
}


def _row(table: Table, number: int) -> dict[str, Any]:
    return {
        k: only(v[number] if isinstance(v, np.ndarray) else v) for k, v in table.columns.items()
    }


def _characters(own: Squadron, ship: int) -> Iterator[State]:
    for member, each in enumerate(own.roster.ships[ship].characters):
        now = _row(own.heroes, own.roster.rows[member, ship])
        yield {
            "name": each.name,
            "health": each.health - now["wounds"],
            **{key: now[key] for key in ("initiative", "onslaught", "prone")},
            "crashed": now["initiative"] <= 0,
            "down": now["wounds"] >= each.health,
        }


def _ship(own: Squadron, number: int, foes: int) -> State:
    now = _row(own.ships, number)
    return {
        **{key: now[key] for key in (*NUMBERS, *FLAGS, "spot")},
        **{key: [n for n in range(foes) if now[key] >> n & 1] for key in _BONDS},
        "sunk": now["health"] <= 0,
        "captured": now["routed"] and not now["standing"],
        "characters": list(_characters(own, number)),
    }


def _state(battle: FleetBattle) -> State:
    return {
        key: [_ship(own, number, foes.size) for number in range(own.size)]
        for key, own, foes in zip(SIDES, battle.sides, battle.sides[::-1], strict=True)
    }


class FleetRecorder(Recorder):
    def read(self, meeting: Meeting) -> State:
        assert isinstance(meeting, Abreast)
        meeting.store()
        return _state(meeting.state)

    def about(self, at: Situation) -> dict[str, Any]:
        assert isinstance(at.meeting, Abreast)
        target = only(at.enemy.index) if at.meeting.foe.is_picked else None
        return {"side": SIDES[at.side], "ship": only(at.me.index), "target": target}

    def person(self, side: int, ship: int, name: str) -> str:
        """With their ship, if someone else has the same name."""
        names = [c.name for each in self.matchup.sides for s in each.ships for c in s.characters]
        return f"{name} of {self.name(side, ship)}" if names.count(name) > 1 else name

    def joins(self, side: int, ship: int, hero: Hero | None, pool: Lanes, successes: Lanes) -> None:
        who = self.person(side, ship, hero.name) if hero else self.name(side, ship)
        self.roll(f"join battle, {who}", pool, successes)

    def begin(self, battle: FleetBattle) -> None:
        self.seen, details, order = _state(battle), [], []
        leader = None if battle.a_leads is None else int(not only(battle.a_leads))
        for side, own in enumerate(battle.sides):
            for number, sheet in enumerate(own.roster.ships):
                if not only(own.present) >> number & 1:
                    continue
                ship, name = self.seen[SIDES[side]][number], self.name(side, number)
                details.append(opening(name, sheet.weight, ship))
                order.append((side == leader, _row(own.ships, number)["tie"], name))
                for member, each in enumerate(ship["characters"]):
                    role = "its captain" if member == sheet.captain else "aboard it"
                    said = (
                        "down"
                        if each["down"]
                        else f"Initiative {each['initiative']}, health {each['health']}"
                    )
                    details.append(f"{each['name']}, {role}: {said}.")
                    if member != sheet.captain and not each["down"]:
                        tie = _row(own.heroes, own.roster.rows[member, number])["tie"]
                        order.append((side == leader, tie, self.person(side, number, each["name"])))
        names = ", ".join(name for *_, name in sorted(order, reverse=True))
        band = RANGES[battle.sides[0].roster.rules.start_range]
        self.add(0, "start", f"Range is {band}. The order at the start is {names}.", details)

    def told(self, before: State, after: State) -> list[str]:
        lines = []
        for side, key in enumerate(SIDES):
            for number, (old, new) in enumerate(zip(before[key], after[key], strict=True)):
                parts = changes(old, new, NUMBERS, FLAGS | _FATES)
                parts += self._bearings(old, new, side, after[SIDES[1 - side]])
                lines += [f"{self.name(side, number)}: {', '.join(parts)}."] if parts else []
                for was, now in zip(old["characters"], new["characters"], strict=True):
                    parts = changes(was, now, _PERSONAL, _STATES)
                    who = self.person(side, number, now["name"])
                    lines += [f"{who}: {', '.join(parts)}."] if parts else []
        return lines

    def _bearings(self, old: State, new: State, side: int, foes: list[State]) -> Iterator[str]:
        there = [
            n
            for n, each in enumerate(foes)
            if not (each["sunk"] or each["captured"] or each["fled"])
        ]
        if old["spot"] != new["spot"]:
            ranges = {n: min(abs(foes[n]["spot"] - new["spot"]), FARTHEST) for n in there}
            for band in sorted({*ranges.values()}):
                names = listed([self.name(1 - side, n) for n in there if ranges[n] == band])
                yield f"at {RANGES[band]} range to {names}"
        for key, (begins, ends) in _BONDS.items():
            for number in sorted({*old[key]} ^ {*new[key]}):
                if number in there or number in new[key]:
                    yield (begins if number in new[key] else ends).format(
                        self.name(1 - side, number)
                    )

    def target(self, meeting: Abreast) -> None:
        at = Situation(meeting, meeting.side)
        me, foe = (
            self.name(at.side, only(at.me.index)),
            self.name(1 - at.side, only(at.enemy.index)),
        )
        text = f"{me} takes {foe} as its target, at {RANGES[only(at.range)]} range."
        self.add(at.round, "target", text, [], **self.about(at), action=None)

    def attack(self, at: Situation, kind: str, victim: Hero | None) -> None:
        assert at.doer
        theirs = 1 - at.side, only(at.enemy.index)
        whom = f"the crew of {self.name(*theirs)}"
        whom = self.person(*theirs, victim.name) if victim and kind != WITHER_CREW else whom
        done = self.phrases.option("attack", kind).removesuffix(" on the crew")
        text = f"{self.name(at.side, only(at.me.index))}, {at.doer.name}: {done} on {whom}."
        self.add(at.round, "attack", text, self.changed(at.meeting), **self.about(at), action=kind)
