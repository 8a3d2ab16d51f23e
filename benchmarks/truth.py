"""The obvious command, with nothing cached: how near the truth it is, how soon, and how honestly."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

from joblib import Parallel, delayed

import weathergage as wg
from analysis.experiments.solvable import EXACT, games_for, work_to_solve
from benchmarks import drawn, plain_duel
from benchmarks.drawn import Case
from benchmarks.measure import empty_cache, run, seconds, show
from sim.system import system_named

# The matchups of earlier seeds were used to choose how to solve and to train.
SEED, FLEETS_SEED = 4, 2
_THOROUGH = Path(__file__).with_name("thorough.json")
_MOST_WORK = 40  # for the truth of a duel, which takes twice that in seconds


class Answer(NamedTuple):
    error: float
    covered: bool  # by the margin and the interval together
    millions: float  # of compiled battles, in the same time
    megabytes: float


def million() -> float:
    """The seconds that the compiled loop takes for a million battles."""
    return seconds(partial(plain_duel.compiled(), 3_000_000), repeats=3)[0] / 3


def _answer(case: Case, truth: float) -> Answer:
    with empty_cache():
        ran = run("battle", *case.words, "--json")
    score, margin = ran.json["score"], ran.json["margin"]
    covered = margin is not None and score["low"] - margin <= truth <= score["high"] + margin
    found = Answer(abs(score["value"] - truth), covered, ran.seconds / million(), ran.megabytes)
    print(
        f"    {score['value']:.3f} for {truth:.3f}, margin {margin}, {found.millions:.0f} million:",
        *case.words,
        flush=True,
    )
    return found


def judge(
    cases: Sequence[Case],
    truths: Sequence[float],
    mean: float | None = None,
    worst: float | None = None,
) -> list[float]:
    """Returns the times."""
    answers = list(map(_answer, cases, truths))
    show("the distance from the truth, on average", fmean(a.error for a in answers), most=mean)
    show("  at worst", max(each.error for each in answers), most=worst)
    show("the share within their margins", fmean(each.covered for each in answers), least=0.9)
    show("MB in the largest process", max(each.megabytes for each in answers), most=1500)
    return [each.millions for each in answers]


def _score(result: wg.Result) -> float:
    return float(result.to_dict()["score"]["value"])


def perfect(case: Case) -> float:
    matchup = case.matchup("optimal")
    assert matchup.system.solving
    return matchup.system.solving.solver(1).value(matchup)


def thorough(case: Case) -> float:
    """On dice and trainings of its own."""
    return _score(wg.battle(case.a, case.b, effort="thorough", seed=1, jobs=1, **case.options))


def thoroughly(cases: Sequence[Case]) -> list[float]:
    """These take an hour, so they are kept. Delete the file after a change to the rules."""
    kept: dict[str, float] = json.loads(_THOROUGH.read_text()) if _THOROUGH.exists() else {}
    named = {" ".join(each.words): each for each in cases}
    new = [name for name in named if name not in kept]
    kept |= zip(new, truths_of(thorough, [named[name] for name in new]), strict=True)
    _THOROUGH.write_text(json.dumps(kept, indent=1) + "\n")
    return [kept[name] for name in named]


def truths_of(truth: Callable[[Case], float], cases: Sequence[Case]) -> list[float]:
    with empty_cache():
        return list(Parallel(n_jobs=-1)(delayed(truth)(each) for each in cases))


def _open(cases: Iterator[Case], count: int) -> list[Case]:
    return list(islice(filter(Case.is_open, cases), count))


def _is_solved(case: Case) -> bool:
    return games_for([[case.matchup()]], 1) == [EXACT]


def forty_duels() -> list[Case]:
    """A third are too large to solve by default."""
    cases = (each for each in drawn.duels(SEED) if work_to_solve(each.matchup()) <= _MOST_WORK)
    small = _open(filter(_is_solved, cases), 26)
    return small + _open((each for each in cases if not _is_solved(each)), 14)


def true_duels() -> None:
    cases = forty_duels()
    times = judge(cases, truths_of(perfect, cases), 0.01, 0.04)
    show("millions of compiled battles, at the median", median(times), most=15)
    show("  at worst", max(times), most=50)


def true_fleets() -> None:
    cases = _open(drawn.fleets(FLEETS_SEED), 12)
    times = judge(cases, thoroughly(cases), 0.03, 0.07)
    show("millions of compiled battles, at worst", max(times))
    with empty_cache():
        took = run("battle", "3xsloop", "3xfrigate").seconds
    show("  for 3xsloop v 3xfrigate", took / million(), most=100)


def true_tempo() -> None:
    cases = _open(drawn.tempo(SEED), 8)
    times = judge(cases, thoroughly(cases), 0.02, 0.05)
    show("millions of compiled battles, at the median", median(times), most=50)
    show("  at worst", max(times), most=50)


def _changes(a: str, b: str, rule: str) -> tuple[float, dict[str, Any]]:
    """The exact one, and what `compare` says."""
    before, after = (perfect(Case(a, b, {"rules": each})) for each in (None, rule))
    return after - before, wg.compare(a, b, rule, jobs=1).to_dict()["variants"][0]


def true_signs() -> None:
    fate = system_named("fate")
    asked = [(*pair, rule) for pair in combinations(fate.ships, 2) for rule in fate.cookbook]
    with empty_cache():
        found = Parallel(n_jobs=-1)(delayed(_changes)(*each) for each in asked)
    clear = [(exact, said) for exact, said in found if abs(exact) >= 0.01]
    show("house rules and pairs whose exact change is 0.01 or more", len(clear))
    wrong = sum(exact * said["difference"]["value"] <= 0 for exact, said in clear)
    show("  those given the wrong sign", wrong, most=0)
    show("  those too close to call", sum("helps" not in said["verdict"] for _, said in clear))
    errors = (abs(exact - said["difference"]["value"]) for exact, said in found)
    show("the distance from the exact change, at worst", max(errors))
