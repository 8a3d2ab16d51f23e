"""How strong `expert` is, how soon it is ready, and how fast it plays. Each starts with no cache."""

import math
import random
from collections.abc import Iterator
from functools import partial
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any

import weathergage as wg
from benchmarks import plain_duel
from benchmarks.measure import empty_cache, run, seconds, show
from sim.scenario.scenario import Scenario
from sim.system import system_named

Case = tuple[str, str, dict[str, Any]]
TEMPO: dict[str, Any] = {"system": "tempo"}
_SWITCHES: dict[str, tuple[object, ...]] = {
    "first": ("random", "a", "b"),
    "max_invokes": (1, 2, 4),
    "stress": ("condensed",),
    "defence_takes_upper_hand": (False,),
    "rake_spends_upper_hand": (True,),
    "succeed_at_cost": (False,),
    "invokes_return": (False,),
    "escape_on_tie": (False,),
    "style_costs_shift": (True,),
    "allow_flee": (True,),
    "start_range": ("close",),
    "style_margin": (2, 4),
    "rake_bonus": (-1, 1),
    "return_fire_bonus": (-2, -1, 1),
    "long_range_penalty": (1, 2, 3),
}


def _score(result: Any) -> float:
    return float(result.to_dict()["score"]["value"])


def _random_duels(count: int) -> Iterator[tuple[dict[str, Any], float]]:
    """With perfect play's score. They are small, so that a network can be solved, and not foregone."""
    rng, system = random.Random(2027), system_named("fate")
    assert system.solving
    while count:
        changes: dict[str, object] = {"max_rounds": rng.choice((8, 12, 16, 20, 30))}
        changes |= {
            key: rng.choice(_SWITCHES[key])
            for key in rng.sample(list(_SWITCHES), rng.randint(0, 4))
        }
        for side in "ab":
            changes |= {
                f"{side}.{skill}": rng.randint(1, 5) for skill in ("pilot", "shoot", "physique")
            }
            changes[f"{side}.boxes"], changes[f"{side}.consequences"] = (
                rng.randint(2, 4),
                rng.randint(1, 2),
            )
            changes[f"{side}.fate_points"] = rng.choice((0, 0, 1, 2, 4))
        goal = rng.choice(("score", "score", "sink", "survive"))
        matchup = Scenario.of(system, goal=goal).changed(changes).matchup("sloop", "frigate")
        options: dict[str, Any] = {"set": changes, "goal": goal}
        if system.solving.solver(1).work(matchup) < 1.5:
            perfect = _score(wg.solve("sloop:optimal", "frigate:optimal", **options))
            if 0.03 < perfect < 0.97:
                count -= 1
                yield options, perfect


def duels() -> None:
    errors, true, found = [], [], []
    with empty_cache() as folder:
        saved = Path(folder, "learned.json")
        for number, (options, perfect) in enumerate(_random_duels(20), 1):
            result = wg.train("sloop", "frigate", out=saved, **options)
            solve: Any = partial(wg.solve, strategies=saved, **options)
            errors.append(abs((score := _score(result)) - perfect))
            true += [
                score - _score(solve("sloop:learned", "frigate:optimal")),
                _score(solve("sloop:optimal", "frigate:learned")) - score,
            ]
            found += [each["value"] for each in result.to_dict()["slack"].values()]
            slacks = ", ".join(
                f"{t:.3f} ({f:.3f})" for t, f in zip(true[-2:], found[-2:], strict=True)
            )
            show(
                f"{number}: perfect {perfect:.3f}; slack (as estimated) {slacks}; off by",
                errors[-1],
            )
    show("the learned pair's distance from perfect play, on average", fmean(errors), most=0.02)
    show("at worst", max(errors), most=0.05)
    show("the true slack, on average", fmean(true), most=0.05)
    show("at worst", max(true))
    show("the estimated slack, on average", fmean(found))
    show("the most that it fell short", max(t - f for t, f in zip(true, found, strict=True)))


def untrained() -> None:
    """`--effort none`, which gives the web page its provisional figure."""
    ships = ("sloop", "frigate", "galleon")
    published: list[Case] = [
        (a, b, {"scene": scene})
        for scene in (None, "fight", "escape")
        for a, b in combinations(ships, 2)
    ]
    with empty_cache():
        groups = {
            "the published ships": [
                (a, b, options, _score(wg.solve(f"{a}:optimal", f"{b}:optimal", **options)))
                for a, b, options in published
            ],
            "random duels": [("sloop", "frigate", *each) for each in _random_duels(20)],
        }
        for name, cases in groups.items():
            errors = [
                abs(_score(wg.battle(a, b, effort="none", **options)) - perfect)
                for a, b, options, perfect in cases
            ]
            show(f"{name}: the distance from perfect play, on average", fmean(errors))
            show("  at worst", max(errors))


def scenes() -> None:
    """Random small duels, three in each scene, none of them foregone."""
    rng, errors = random.Random(2028), dict[str, list[float]]()
    with empty_cache():
        for scene in ("fight", "skirmish", "hunt", "escape", "blockade", "convoy"):
            while len(own := errors.setdefault(scene, [])) < 3:
                changes = {
                    f"{side}.{skill}": rng.randint(1, 5)
                    for side in "ab"
                    for skill in ("pilot", "shoot", "physique")
                }
                changes["a.fate_points"] = rng.choice((0, 2, 4, 9))
                options: dict[str, Any] = {"set": changes, "scene": scene}
                b = "merchantman" if scene == "convoy" else "frigate"
                perfect = _score(wg.solve("sloop:optimal", f"{b}:optimal", **options))
                if 0.05 < perfect < 0.95:
                    own.append(abs(_score(wg.train("sloop", b, **options)) - perfect))
            show(f"{scene}: the learned pair's distance from perfect play, at worst", max(own))
    show("over all, on average", fmean(each for own in errors.values() for each in own))


def replies() -> None:
    """The last of each system has no target, and played no part in choosing how to train."""
    cases: list[tuple[Case, float | None]] = [
        (("frigate", "frigate", TEMPO), 0.75),
        (("galleon", "sloop", TEMPO), 0.85),
        (("sloop", "frigate", TEMPO | {"set": ["a.officers=3", "start_range=3"]}), None),
        (("3xfrigate", "galleon", {}), 0.95),
        (("3xsloop", "3xsloop", {}), 0.62),
        (("2xsloop+frigate", "2xfrigate", {}), None),
    ]
    with empty_cache():
        for (a, b, options), target in cases:
            before = _score(wg.battle(a, b, expert=False, **options))
            found = _score(wg.battle(a, f"{b}:captain", effort="thorough", **options))
            system = options.get("system", "fate")
            show(
                f"{system}: {a}:expert v {b}:captain, where captain scores {before:.3f}",
                found,
                target,
            )


def sparring() -> None:
    boarding = {"cost.board": 3, "cost.move": 1, "cost.fire_weapons": 8, "start_range": 2}
    cases: list[Case] = [
        ("frigate", "galleon", {}),
        ("sloop", "frigate", {"set": {"a.shoot": 4, "a.fate_points": 6, "max_rounds": 12}}),
        ("3xfrigate", "galleon", {}),
        ("3xsloop", "3xsloop", {}),
        ("2xsloop+frigate", "2xfrigate", {}),
        ("4xfrigate", "2xgalleon", {}),
        ("2xgalleon+sloop", "4xfrigate", {}),
        ("5xsloop", "2xfrigate+galleon", {"set": {"max_invokes": 2}}),
        ("8xsloop", "3xgalleon", {}),
        ("frigate+merchantman", "3xsloop", {"goal": "survive"}),
        ("7xsloop", "2xgalleon+frigate", {}),
        ("3xgalleon", "6xfrigate", {"set": {"max_rounds": 20}}),
        ("2xsloop/2xfrigate", "galleon+frigate", {}),
        ("frigate", "frigate", TEMPO),
        ("sloop", "galleon", TEMPO),
        ("frigate", "galleon", TEMPO | {"set": boarding}),
        (
            "frigate",
            "frigate",
            TEMPO | {"set": {"a.crew_might": 3, "a.crew_drill": 2, "b.soak": 6}},
        ),
    ]
    with empty_cache() as folder:
        saved = Path(folder, "learned.json")
        for a, b, options in cases:
            system = options.get("system", "fate")
            scripts = Path(__file__).parent / "sparring" / f"{system}.toml"
            pair = _score(wg.train(a, b, out=saved, **options))
            play: Any = partial(wg.battle, strategies=[saved, scripts], battles=10_000, **options)
            listed = wg.strategies(system=system, strategies=scripts).to_dict()["strategies"]
            gains = {}
            for name in (each["name"] for each in listed if "action" in each):
                gains[f"a:{name}"] = _score(play(f"{a}:{name}", f"{b}:learned")) - pair
                gains[f"b:{name}"] = pair - _score(play(f"{a}:learned", f"{b}:{name}"))
            top = max(gains, key=gains.__getitem__)
            changed = ", changed" * ("set" in options)
            show(
                f"{system}: {a} v {b}{changed}, at {pair:.3f}: the best script, {top}, gains",
                gains[top],
                most=0.03,
            )


def readiness() -> None:
    """The whole `train` command, with its challengers; then the saved expert, on one core."""
    loop = partial(plain_duel.compiled(), 5_000_000)
    cases = [
        ("frigate", "galleon", "fate", 100, 500_000),
        ("sloop", "galleon", "tempo", 200, 250_000),
        ("3xsloop", "3xfrigate", "fate", 400, 100_000),
    ]
    for a, b, system, target, battles in cases:
        with empty_cache() as folder:
            saved = Path(folder, "learned.json")
            (before,) = seconds(loop)
            trained = run("train", a, b, "--system", system, "--out", saved)
            million = fmean([before, *seconds(loop)]) / 5
            show(f"{system}: seconds to train {a} v {b}", trained.seconds)
            show("the same in millions of compiled battles", trained.seconds / million, most=target)
            show("MB in the largest process", trained.megabytes, most=1000)
            play = partial(wg.battle, system=system, strategies=saved, battles=battles, jobs=1)
            scripted, learned = seconds(
                partial(play, a, b, expert=False), partial(play, f"{a}:learned", f"{b}:learned")
            )
            show("its battles a second, over captain's", scripted / learned, least=0.25)
    with empty_cache():
        took = run("battle", "sloop", "galleon").seconds
        show(
            "sloop v galleon, which is solved, in millions of compiled battles",
            took / million,
            most=100,
        )
        play = partial(wg.battle, "sloop", "galleon", battles=500_000, jobs=1)
        scripted, solved = seconds(partial(play, expert=False), play)
        show("its battles a second, over captain's", scripted / solved, least=0.25)


def luck() -> None:
    """No variant here can change a battle, so every interval should hold 0."""
    idle = ["flags=true", "merchant_cap=after", "a.nerve=2", "fate_points_per_roll=2"]
    differences = []
    with empty_cache():
        for seed, (a, b) in enumerate([("frigate", "galleon"), ("2xsloop", "frigate")] * 3):
            found = wg.compare(a, b, idle, effort="quick", seed=seed, battles=40_000)
            differences += [each["difference"] for each in found.to_dict()["variants"]]
    held = [each["low"] <= 0 <= each["high"] for each in differences]
    show(
        f"of {len(held)} intervals for variants that do nothing, those that hold 0",
        fmean(held),
        0.95,
    )
    show("their mean reach", fmean(each["high"] - each["value"] for each in differences))
    show("the typical difference", math.sqrt(fmean(each["value"] ** 2 for each in differences)))


def playbooks() -> None:
    cases: list[Case] = [
        ("sloop", "galleon", TEMPO),
        ("frigate", "frigate", TEMPO),
        ("3xfrigate", "galleon", {}),
        ("3xsloop", "3xsloop", {}),
    ]
    with empty_cache():
        for a, b, options in cases:
            found = wg.advise(a, b, **options).to_dict()
            lines = sum(map(len, found["playbook"]["playbook"].values()))
            show(
                f"{found['system']}: {a} v {b}: {lines} lines give up",
                found["list"]["gives_up"]["value"],
            )
            show(
                f"the best built-in script, {found['scripts'][0]['strategy']}, gives up",
                found["scripts"][0]["gives_up"]["value"],
            )
