"""`tune` for a whole roster: its time, and whether better play bears out what it claims."""

import json
import random
import tempfile
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import weathergage as wg
from benchmarks import plain_duel
from benchmarks.measure import empty_cache, run, seconds, show

NAMES = ("cutter", "brig", "corsair", "razee", "ironclad")
COSTS = ((2, 3, 3, 4, 6), (1, 2, 3, 5, 5), (2, 2, 4, 5, 7))
# None of these had a part in choosing how to search.
UNSEEN = (("fate", 1805), ("fate", 1806), ("fate", 1807), ("tempo", 1808))


def drawn(system: str, seed: int) -> dict[str, dict[str, Any]]:
    """As a designer might write them: dearer ships are mostly larger, and each has a twist."""
    dice, ships = random.Random(seed), {}
    for size, (name, cost) in enumerate(zip(NAMES, dice.choice(COSTS), strict=True)):

        def near(least: float, each: float, size: int = size) -> int:
            return round(least + each * size + dice.uniform(-1, 1))

        if system == "fate":
            ships[name] = {
                "pilot": near(3, -0.3),
                "shoot": near(2, 0.5),
                "physique": near(1, 0.7),
                "boxes": near(2.2, 0.4),
                "consequences": min(max(near(1, 0.4), 1), 3),
                "weapon": int(dice.random() < 0.25),
                "armour": int(dice.random() < 0.1 * size),
            }
        else:
            ships[name] = {
                "weight": near(2, 0.6),
                "crew_size": near(2, 0.5),
                "officers": near(1.5, 0.5),
                "health": 5 * near(5, 0.7),
                "damage": near(14, 0.7),
            }
        ships[name]["cost"] = cost
    return ships


def mended(system: str, seed: int) -> None:
    with empty_cache(), tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "ships.json").write_text(json.dumps(drawn(system, seed)))
        (loop,) = seconds(partial(plain_duel.compiled(), 5_000_000))
        ran = run("tune", "--system", system, "--ships", path, "--json")
        best, *_ = (found := ran.json)["proposals"] or found["nearest"]
        show(f"{system} roster {seed}: flaws as it stands", len(found["whole_roster"]["flaws"]))
        show("  flaws that are left", len(best["mended"]["flaws"]))
        show("  points of change", best["size"])
        show("  in millions of compiled battles", 5 * ran.seconds / loop, most=1000)
        options = {"system": system, "ships": path, "rules": best["rules_file"]}
        better = wg.solve if system == "fate" else partial(wg.battle, effort="thorough", seed=7)
        errors = []
        for target, claim in zip(found["targets"], best["targets"], strict=True):
            a, b = (target[key].partition(":")[0] for key in "ab")
            errors.append(abs(better(a, b, **options).score.value - claim["score"]["value"]))
        show("  the most that a score is out, under better play", max(errors), most=0.05)
        show("    and the mean", sum(errors) / len(errors))


def rosters() -> None:
    warnings.filterwarnings("ignore", ".* has no effect")  # a roster's fix, in one of its pairs
    for each in UNSEEN:
        mended(*each)
