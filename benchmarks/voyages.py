"""Voyages: their cost beside their legs, how near learned play comes, and the enemies of --win."""

import random
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import tomli_w

import weathergage as wg
from analysis.experiments import solvable
from benchmarks import drawn
from benchmarks.characters import PARTY
from benchmarks.measure import empty_cache, run, seconds, show
from benchmarks.truth import million
from sim.fate.solver import game

SEED = 7  # the parties of earlier seeds were used to choose how to search
Night = dict[str, Any]
_SHIPS = ("sloop", "frigate", "galleon")


def _night(party: str, *enemies: str, **options: Any) -> Night:
    return {"party": party, "leg": [{"enemy": each} for each in enemies], **options}


# The early legs are easy, which is the dear case: nearly every voyage plays every leg.
_POINTS = {"set": {"a.fate_points": 4}}
_SCRIPTED = {
    "a Fate ship": _night(
        "frigate:captain", "merchantman:brawler", "sloop:brawler", "frigate:raker", **_POINTS
    ),
    "a fleet": _night("3xfrigate:captain", "2xsloop:brawler", "3xsloop:brawler", "3xfrigate:raker"),
    "tempo": _night(
        "frigate:captain", "sloop:rammer", "sloop:boarder", "frigate:gunner", system="tempo"
    ),
}
_STRONG = {
    "a Fate ship, solved": _night("frigate:ordinary", "merchantman", "sloop", "frigate", **_POINTS),
    "a party of four, solved": _night(
        "sloop:ordinary",
        "sloop:raker",
        "frigate:brawler",
        "frigate:raker",
        rules={"a.characters": PARTY},
    ),
    "a fleet, learned": _night(
        "2xfrigate:ordinary", "sloop:raker", "2xsloop:brawler", "2xfrigate:raker", **_POINTS
    ),
    "tempo, learned": _night(
        "frigate:ordinary", "sloop:rammer", "sloop:gunner", "frigate:gunner", system="tempo"
    ),
}


def _afresh(call: Callable[[], object]) -> None:
    game.game_of.cache_clear()
    with empty_cache():
        call()


def _apart(night: Night) -> None:
    options = {key: each for key, each in night.items() if key not in ("party", "leg")}
    for leg in night["leg"]:
        wg.battle(night["party"], leg["enemy"], scene="fight", jobs=1, **options)


@contextmanager
def _in_a_file(night: Night) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "night.toml")).write_text(tomli_w.dumps(night))
        yield path


def voyages() -> None:
    """In this process and on one core, so that no start-up flatters the voyage."""
    wg.solve("sloop:optimal", "sloop", set="max_rounds=1")
    for nights, most, repeats in ((_SCRIPTED, 1.3, 5), (_STRONG, 2.0, 1)):
        for name, night in nights.items():
            calls = partial(wg.voyage, night, jobs=1), partial(_apart, night)
            whole, apart = seconds(*(partial(_afresh, each) for each in calls), repeats=repeats)
            show(f"time for three legs over the same apart: {name}", whole / apart, most=most)


def long_voyages() -> None:
    """Every leg has an enemy of its own, so that none shares a solution."""
    for party, battles in (("captain", 1_000_000), ("ordinary", 20_000)):
        ran = []
        for count in (2, 12):
            legs = [
                {"enemy": "sloop:brawler", "rest": "session", "set": {"b.nerve": n}}
                for n in range(count)
            ]
            night = {"party": f"galleon:{party}", "leg": legs, "set": {"a.fate_points": 3}}
            with _in_a_file(night) as path, empty_cache():
                ran.append(run("voyage", path, "-n", battles, "--jobs", 1, "--json"))
        show(f"{party}: time for 12 legs over 2", ran[1].seconds / ran[0].seconds, most=6)
        show("  memory", ran[1].megabytes / ran[0].megabytes, most=6)
        show("  MB for 12", ran[1].megabytes)
        show(
            "  the share of voyages that reach the last",
            ran[1].json["legs"][-1]["reached"]["value"],
        )


def _duels(rng: random.Random) -> Night:
    scripts = ("brawler", "raker", "marauder", "privateer", "expert")
    enemies = ("merchantman", "sloop", rng.choice(("sloop", "frigate")))
    legs = [
        {
            "enemy": f"{each}:{rng.choice(scripts)}",
            "rest": rng.choice(("none", "breather", "repairs")),
        }
        for each in enemies
    ]
    party = rng.choice(("sloop", "frigate"))
    return {"party": f"{party}:expert", "leg": legs, "set": {"a.fate_points": rng.randint(2, 5)}}


def learned_voyages() -> None:
    """Voyages that can be solved, and are learned all the same, as fleets and tempo must be."""
    rng, errors, covered, shares = random.Random(SEED), list[float](), [], []
    while len(errors) < 6:
        night = _duels(rng)
        with empty_cache():
            exact = wg.voyage(night, effort="thorough").to_dict()
            if not 0.1 < exact["score"]["value"] < 0.9:
                continue
            with patch.multiple(solvable, _BOUNDS=((0, 0),), _AT_LAST_IN=0):
                learned = wg.voyage(night).to_dict()
        truth, found = exact["score"]["value"], learned["score"]["value"]
        gains = [each["planning"]["gain"]["value"] for each in (exact, learned)]
        print(
            f"    {found:.3f} for {truth:.3f}, margin {learned['margin']}; planning gains {gains[1]:.3f} for {gains[0]:.3f}:",
            night,
            flush=True,
        )
        errors.append(abs(found - truth))
        covered.append(errors[-1] <= learned["margin"] + 0.01)
        shares.append(abs(gains[1] - gains[0]))
    show("the distance from the solved voyage, on average", fmean(errors))
    show("  at worst", max(errors))
    show("the share within their margins and the dice", fmean(covered), least=0.8)
    show("the distance in what planning is worth, on average", fmean(shares))


def _parties() -> Iterator[Night]:
    """Two crewed ships, a bare one, a fleet and a tempo ship."""
    rng = random.Random(SEED)
    scenes = ("fight", "fight", "skirmish", "hunt", "blockade", "escape")
    nights: list[Night] = [
        *(
            {"party": rng.choice(_SHIPS[:2]), "rules": {"a.characters": drawn.party(size, rng)}}
            for size in (4, 3)
        ),
        {"party": rng.choice(_SHIPS), "set": {"a.fate_points": rng.randint(2, 8)}},
        {"party": f"sloop+{rng.choice(_SHIPS[:2])}", "set": {"a.fate_points": 2}},
        {"party": rng.choice(_SHIPS), "system": "tempo"},
    ]
    for night in nights:
        legs = [{"rest": rng.choice(("breather", "breather", "repairs", "none"))} for _ in range(3)]
        legs[0]["scene"] = "fight" if "system" in night else rng.choice(scenes)
        yield night | {"leg": legs, "win": rng.choice((0.5, 0.6, 0.7))}


def picked_voyages() -> None:
    times, errors, rising = [], [], []
    for night in _parties():
        win = night.pop("win")
        with _in_a_file(night) as path:
            with empty_cache():
                ran = run(
                    "voyage", path, "--win", win, "--out", ready := path.with_name("ready.toml")
                )
            times.append(ran.seconds / million())
            with empty_cache():
                fresh = run("voyage", ready, "--seed", 1, "--json").json
        chances = [leg["chance"]["value"] for leg in fresh["legs"]]
        errors.append(abs(fresh["score"]["value"] - win))
        rising.append(all(one >= other - 0.01 for one, other in pairwise(chances)))
        legs = ", ".join(f"{leg['enemy']} {leg['chance']['value']:.2f}" for leg in fresh["legs"])
        print(
            f"    {fresh['score']['value']:.3f} for {win}, {times[-1]:.0f} million: {night['party']} v {legs}",
            flush=True,
        )
    show(
        "the distance from the wish, on fresh dice and trainings, at worst", max(errors), most=0.05
    )
    show("the share whose danger rises", fmean(rising), least=1)
    show("millions of compiled battles, at worst", max(times), most=400)
