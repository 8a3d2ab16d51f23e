"""Tempo with fleets and heroes: what a turn costs, and how soon and how well the expert plays."""

import random
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from statistics import median
from typing import Any

import numpy as np

import weathergage as wg
from benchmarks import plain_boarding
from benchmarks.drawn import Case
from benchmarks.engines import against
from benchmarks.measure import empty_cache, run, seconds, show
from benchmarks.truth import judge, million, thoroughly
from sim.core.network import Network
from sim.run.play import play
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from weathergage._lab import scenario_of

SEED = 2  # the matchups of earlier seeds were used to choose how to train
FLEETS_SEED = 3
_BATTLES = 2000  # for each script in each seat, all on the same dice
_SHIPS = ("sloop", "frigate", "galleon")


def _turns_in_a_battle(a: str, b: str) -> float:
    played = play([scenario_of({"system": "tempo", "expert": False}).matchup(a, b)], 0, 0, 4000)
    return float(np.mean(played.column("a.turns")) + np.mean(played.column("b.turns")))


def tempo_turns() -> None:
    """The whole of `battle` under `captain`, with every metric and its first-move battles."""
    cases = {
        ("sloop", "frigate"): 500_000,
        ("3xsloop", "3xfrigate"): 500_000,
        ("12xsloop", "12xfrigate"): 250_000,
    }
    battle = partial(wg.battle, system="tempo", jobs=1, expert=False)
    times = seconds(*(partial(battle, *ab, battles=n) for ab, n in cases.items()), repeats=3)
    duel, *others = (
        took / size / _turns_in_a_battle(*sides)
        for took, (sides, size) in zip(times, cases.items(), strict=True)
    )
    show("nanoseconds for a turn of sloop v frigate", duel * 1e9)
    for (a, b), cost, target in zip([*cases][1:], others, (2.5, 4), strict=True):
        show(f"time for a ship's turn in {a} v {b}, over that", cost / duel, most=target)
    ran = run("battle", "12xsloop", "12xfrigate", "--system", "tempo", "--no-expert", "--jobs", 1)
    show("MB at 12 v 12", ran.megabytes, most=500)


def boarding() -> None:
    """The whole of `battle`, which also plays it with each of the six left ashore."""
    aboard = {
        f"{key}.characters": [
            {"name": str(n), "attack": dice} for n in range(plain_boarding.ABOARD)
        ]
        for key, dice in zip("ab", plain_boarding.ATTACKS, strict=True)
    }
    loops = {"plain Python loop": (plain_boarding.plain, 3000, 25.0)}
    sides = ("frigate:boarder", "frigate:boarder")
    against(sides, 500_000, loops, system="tempo", set={"start_range": 0, **aboard})


def _hero(name: str, rng: random.Random) -> dict[str, Any]:
    spans = {"attack": (7, 13), "damage": (10, 15), "defence": (3, 6), "soak": (4, 11)}
    drawn = {key: rng.randint(*span) for key, span in spans.items()}
    return {"name": name, **drawn, "reach": rng.choice((0, 0, 2)), "can_sail": rng.random() < 0.7}


def _pirates(seed: int) -> Iterator[Case]:
    """One ship with two heroes, against two."""
    rng = random.Random(seed)
    while True:
        heroes = [_hero("Ash", rng) | {"captain": rng.random() < 0.5}, _hero("Birch", rng)]
        settings = {"a.characters": heroes, "start_range": rng.choice((4, 4, 2, 1, 0))}
        settings |= {"a.soak": rng.choice((0, 0, 2, 4)), "b.damage": rng.randint(7, 15)}
        pirates = "+".join(sorted(rng.choices(_SHIPS, (3, 1, 1), k=2)))
        yield Case(rng.choice(_SHIPS), pirates, {"system": "tempo", "set": settings})


def _score(matchup: Matchup) -> float:
    return float(matchup.scores(play([matchup], 1, 0, _BATTLES, counted=False).outcome, []).mean())


def _best_gain(result: dict[str, Any]) -> tuple[float, str]:
    """Of any built-in script, in either seat, over the expert that sat there."""
    networks = {digest: Network.read(each) for digest, each in result["experts"].items()}
    played = Matchup.from_dict(result, networks)  # type: ignore[arg-type]
    usual = _score(played)
    return max(
        (
            (_score(played.with_strategy(each, seat)) - usual) * (1 - 2 * seat),
            f"{each.name} as {'ab'[seat]}",
        )
        for each in Scenario.of(played.system).scripts(fleets=True, every=True)
        for seat in (0, 1)
    )


def tempo_heroes() -> None:
    """The obvious command, with nothing cached. The matchups are ones that scripts leave open."""
    times, gains = [], []
    for case in islice(filter(Case.is_open, _pirates(SEED)), 8):
        with empty_cache():
            ran = run("battle", *case.words, "--json")
        gain, script = _best_gain(ran.json)
        times.append(ran.seconds / million())
        gains.append(gain)
        print(
            f"    {ran.json['score']['value']:.3f}, {times[-1]:.0f} million, {script} gains {gain:.3f}:",
            *case.words[:2],
            flush=True,
        )
    show("millions of compiled battles, at the median", median(times), most=150)
    show("  at worst", max(times), most=150)
    show("the most that a built-in script gains", max(gains), most=0.03)


def _beyond_a_duel(seed: int) -> Iterator[Case]:
    """In turn: heroes against two ships, fleets without heroes, and a scene with fleeing."""
    rng = random.Random(seed)

    def fleet(*sizes: int) -> str:
        return "+".join(sorted(rng.choices(_SHIPS, k=rng.choice(sizes))))

    def drawn(sizes: tuple[int, ...], scenes: tuple[str, ...]) -> Iterator[Case]:
        while True:
            settings = {"a.soak": rng.choice((0, 0, 2)), "b.damage": rng.choice((15, 15, 12, 10))}
            options = {"system": "tempo", "set": settings, "scene": rng.choice(scenes)}
            yield Case(fleet(*sizes), fleet(*sizes), options)

    kinds = _pirates(seed), drawn((2, 2, 3), ("fight",)), drawn((1, 1, 2), ("escape", "blockade"))
    return chain.from_iterable(zip(*(filter(Case.is_open, each) for each in kinds), strict=True))


def true_tempo_fleets() -> None:
    cases = list(islice(_beyond_a_duel(FLEETS_SEED), 12))
    times = judge(cases, thoroughly(cases))
    show("millions of compiled battles, at the median", median(times))
    show("  at worst", max(times))
