"""House rules that do things: what they cost a turn, and how well they are learned and solved."""

import random
import statistics
import warnings
from functools import partial
from itertools import combinations
from typing import Any

import weathergage as wg
from benchmarks.engines import DUEL, turns_in
from benchmarks.measure import empty_cache, run, seconds, show
from sim.fate.rules.ships import SKILLS
from sim.system import system_named

_FATE = system_named("fate")
NINE = [name for name in _FATE.cookbook if name not in _FATE.house_rules]
_NEW = ["board", "reload", "repair", "work_to_windward", "chain_shot"]
# The usual scripts, but that they take a new action wherever they can, and at times hold.
KEEN = {
    name: {
        "base": name,
        "action": [*_NEW, {"when": "round == 2", "do": "hold"}, *written["action"]],
    }
    for name in ("raker", "brawler")
    for written in [_FATE.strategies[name].written]
}


def house_turns() -> None:
    """Every three of the nine. A turn's triggers are part of it."""
    warnings.filterwarnings("ignore", ".* can never decide")  # of an action that the rules lack
    costs = {}
    strategies = {f"keen_{name}": each for name, each in KEEN.items()}
    keen = [side.replace(":", ":keen_") for side in DUEL]
    plain = partial(wg.battle, *DUEL, battles=250_000, jobs=1)
    usual = turns_in(plain().to_dict())
    for three in map("+".join, combinations(NINE, 3)):
        ruled = partial(wg.battle, *keen, rules=three, strategies=strategies, **plain.keywords)
        turns = turns_in(ruled().to_dict())
        without, under = seconds(plain, ruled, repeats=3)
        costs[three] = (under / turns) / (without / usual)
    show(
        "a turn under three house rules over a plain one: the median",
        statistics.median(costs.values()),
    )
    for three in sorted(costs, key=costs.__getitem__)[-3:]:
        show(f"  {three}", costs[three], most=2)


def house_learning() -> None:
    """Each rule with another at random, between random sloops, in skirmishes that are not foregone."""
    rng, gaps, options = random.Random(2029), list[float](), dict[str, Any]()
    with empty_cache():
        for name in NINE:
            perfect = 0.0
            while not 0.1 < perfect < 0.9:
                skills = (f"{side}.{skill}" for side in "ab" for skill in SKILLS[:3])
                rules = f"{name}+{rng.choice([each for each in NINE if each != name])}"
                changes = {key: rng.randint(1, 4) for key in skills}
                options = {"rules": rules, "set": changes, "scene": "skirmish"}
                perfect = _score(wg.solve("sloop:optimal", "sloop:optimal", **options))
            gaps.append(abs(_score(wg.train("sloop", "sloop", **options)) - perfect))
            show(f"{options['rules']}, at {perfect:.3f}: the learned pair is off by", gaps[-1])
    show("on average", statistics.fmean(gaps))


def _score(result: wg.Result) -> float:
    return float(result.to_dict()["score"]["value"])


def house_solver() -> None:
    """Near the limit on states, with steps before and after the action."""
    with empty_cache():
        sides = ("galleon:optimal", "galleon:optimal", "--set", "first=a,max_rounds=3")
        plain = run("solve", *sides)
        ruled = run("solve", *sides, "--rules", "reload+boarding+critical_hits+morale")
        show(
            "time with four times the states, over that of the plain duel",
            ruled.seconds / plain.seconds,
        )
        show("  MB", ruled.megabytes, most=4000)
