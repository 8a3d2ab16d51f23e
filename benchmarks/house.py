"""House rules that do things: what they cost a turn, and how well they are learned and solved."""

import statistics
from functools import partial
from itertools import combinations

import weathergage as wg
from benchmarks.engines import DUEL, turns_in
from benchmarks.measure import empty_cache, run, seconds, show
from sim.system import system_named

_NEW = ["board", "reload", "repair", "work_to_windward", "chain_shot"]
# The usual scripts, but that they take a new action wherever they can, and at times hold.
KEEN = {
    name: {
        "base": name,
        "action": [*_NEW, {"when": "round == 2", "do": "hold"}, *written["action"]],
    }
    for name in ("raker", "brawler")
    for written in [system_named("fate").strategies[name].written]
}
# None of these was looked at in choosing how to train.
LEARNED = (
    ("frigate", "sloop", "boarding+morale"),
    ("sloop", "sloop", "chain_shot"),
    ("frigate", "frigate", "reload"),
    ("sloop", "merchantman", "weather_gage+critical_hits"),
    ("galleon", "sloop", "chain_shot+crew"),
    ("frigate", "merchantman", "repairs+boarding"),
    ("sloop", "sloop", "full_defence+reload+boarding"),
    ("frigate", "frigate", "critical_hits+crew"),
)


def house_turns() -> None:
    """Every three of the nine. A turn's triggers are part of it."""
    workshop, costs = system_named("fate").workshop, {}
    assert workshop
    strategies = {f"keen_{name}": each for name, each in KEEN.items()}
    keen = [side.replace(":", ":keen_") for side in DUEL]
    plain = partial(wg.battle, *DUEL, battles=250_000, jobs=1)
    usual = turns_in(plain().to_dict())
    for three in map("+".join, combinations(workshop.cookbook, 3)):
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
    gaps = []
    with empty_cache():
        for a, b, rules in LEARNED:
            shared = ("--rules", rules, "--scene", "fight", "--json")
            perfect = run("solve", f"{a}:optimal", f"{b}:optimal", *shared).json["score"]["value"]
            learned = run("train", a, b, *shared).json["score"]["value"]
            gaps.append(abs(learned - perfect))
            show(f"{a} v {b}, {rules}: perfect play's score", perfect)
            show("  the learned pair's", learned)
    show("its mean distance from perfect play's", statistics.fmean(gaps))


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
