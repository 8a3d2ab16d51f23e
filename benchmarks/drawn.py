"""Random matchups, such as tables play: other stats, fate points, scenes, switches and house rules."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import weathergage as wg
from sim.errors import InputError
from sim.scenario.matchup import Matchup
from sim.system import system_named
from weathergage._lab import scenario_of
from weathergage._options import SCENARIO, words_of

_SHIPS = ("sloop", "frigate", "galleon")
_SCENES = (None, None, None, "fight", "fight", "skirmish", "hunt", "escape", "blockade", "convoy")
_SWITCHES: dict[str, tuple[object, ...]] = {
    "first": ("random", "a", "b"),
    "max_rounds": (8, 16, 20),
    "max_invokes": (1, 2, 4),
    "stress": ("condensed",),
    "defence_takes_upper_hand": (False,),
    "rake_spends_upper_hand": (True,),
    "succeed_at_cost": (False,),
    "invokes_return": (False,),
    "escape_on_tie": (False,),
    "style_costs_shift": (True,),
    "start_range": ("close",),
    "style_margin": (2, 4),
    "rake_bonus": (-1, 1),
    "return_fire_bonus": (-2, -1, 1),
    "long_range_penalty": (1, 2, 3),
}
_TEMPO: dict[str, tuple[object, ...]] = {
    "start_range": (0, 1, 2, 3),
    "max_rounds": (15, 20, 30),
    "cost.board": (3, 5),
    "cost.move": (1, 3),
    "cost.fire_weapons": (3, 8),
    **{f"{side}.crew_might": (1, 2, 3) for side in "ab"},
    **{f"{side}.soak": (2, 4, 6) for side in "ab"},
    **{f"{side}.officers": (1, 2, 3) for side in "ab"},
}


@dataclass(frozen=True)
class Case:
    a: str
    b: str
    options: dict[str, Any]

    @property
    def words(self) -> list[str]:
        """As a command takes it."""
        return [self.a, self.b, *words_of(self.options, SCENARIO)]

    def matchup(self, strategy: str = "expert") -> Matchup:
        options: Any = self.options
        return scenario_of(options).matchup(f"{self.a}:{strategy}", f"{self.b}:{strategy}")

    def is_open(self) -> bool:
        """Any play gets a foregone battle right, so those would flatter the averages.

        Scripts judge it, so that new starting weights draw the same matchups.
        """
        try:
            found = wg.battle(self.a, self.b, expert=False, battles=400, jobs=1, **self.options)
        except InputError:
            return False
        return bool(0.06 < found.to_dict()["score"]["value"] < 0.94)


def _some(choices: dict[str, tuple[object, ...]], most: int, rng: random.Random) -> dict[str, Any]:
    return {
        key: rng.choice(choices[key]) for key in rng.sample(list(choices), rng.randint(0, most))
    }


def _fate(a: str, b: str, rng: random.Random, house_rules: float) -> Case:
    changes, scene = _some(_SWITCHES, 3, rng), rng.choice(_SCENES)
    for side in "ab":
        for skill in ("pilot", "shoot", "physique"):
            if rng.random() < 0.2:
                changes[f"{side}.{skill}"] = rng.randint(1, 5)
    changes["a.fate_points"] = rng.choice((0, 0, 1, 2, 3, 5))
    changes["b.fate_points"] = rng.choice((0, 0, 0, 0, 1, 2))
    options: dict[str, Any] = {"set": changes, "scene": scene}
    if rng.random() < house_rules:
        options["rules"] = rng.choice(list(system_named("fate").cookbook))
    if scene == "convoy":
        b = "merchantman" if b in _SHIPS else f"{b}+merchantman"
    return Case(a, b, options)


def duels(seed: int) -> Iterator[Case]:
    rng = random.Random(seed)
    while True:
        yield _fate(rng.choice(_SHIPS), rng.choice(_SHIPS), rng, 0.5)


def party(size: int, rng: random.Random) -> list[dict[str, Any]]:
    """Each has one skill that they are good at, and perhaps a second."""
    found = []
    for number in range(1, size + 1):
        best, second = rng.sample(("pilot", "shoot", "guile", "nerve", "craft", "craft"), 2)
        skills = {second: rng.randint(0, 2), best: rng.randint(2, 4)}
        found.append(
            {"name": f"Player {number}", **skills, "fate_points": rng.choice((0, 1, 1, 2))}
        )
    return found


def crewed(cases: Iterator[Case], seed: int, aboard: str = "") -> Iterator[Case]:
    """A party of two to five. Half of their enemies have officers, and a quarter of tables reroll.

    `aboard` is the place of each side's crewed ship, as in `.1`.
    """
    rng = random.Random(seed)
    for case in cases:
        enemy = party(rng.choice((0, 0, 2, 3)), rng)
        rules = {
            f"a{aboard}.characters": party(rng.randint(2, 5), rng),
            f"b{aboard}.characters": [each | {"fate_points": 0} for each in enemy],
            "rerolls": rng.random() < 0.25,
        }
        named = [case.options["rules"]] if "rules" in case.options else []
        changes = case.options["set"] | {"a.fate_points": 0}
        yield Case(case.a, case.b, case.options | {"rules": [*named, rules], "set": changes})


def fleets(seed: int) -> Iterator[Case]:
    """Of 3 to 8 ships."""
    rng = random.Random(seed)
    while True:
        ships = rng.randint(3, 8)
        first = rng.randint(1, ships - 1)
        a, b = ("+".join(sorted(rng.choices(_SHIPS, k=n))) for n in (first, ships - first))
        if (case := _fate(a, b, rng, 0.15)).options["scene"] != "convoy" or (
            ships < 8 and "+" in case.a + case.b
        ):
            yield case


def tempo(seed: int) -> Iterator[Case]:
    rng = random.Random(seed)
    while True:
        options = {"system": "tempo", "set": _some(_TEMPO, 4, rng)}
        yield Case(rng.choice(_SHIPS), rng.choice(_SHIPS), options)
