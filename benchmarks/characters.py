"""Characters aboard: what a support costs, and how near the truth a crewed duel's answer is."""

import tempfile
import time
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import fmean, median
from typing import Any
from unittest.mock import patch

import tomli_w

import weathergage as wg
from analysis.experiments.solvable import solving, work_to_solve
from benchmarks import drawn
from benchmarks.drawn import Case
from benchmarks.engines import turns_in
from benchmarks.measure import empty_cache, run, show
from benchmarks.truth import judge, million, perfect, thorough, truths_of
from sim.fate.play.turn import Turn
from sim.run.play import play
from sim.scenario.matchup import Matchup
from weathergage._lab import scenario_of

SEED = 2  # the duels of earlier seeds were used to choose how to solve
_MOST_WORK = 60  # for the truth of a duel
PARTY = [
    {"name": "Captain", "guile": 3, "nerve": 2, "fate_points": 3},
    {"name": "Helm", "pilot": 4, "shoot": 1, "fate_points": 3},
    {"name": "Gunner", "shoot": 3, "pilot": 1, "fate_points": 3},
    {"name": "Carpenter", "craft": 3, "fate_points": 3},
]


def _acts(result: Any) -> tuple[int, int]:
    """Its ships' turns, and their characters' supports."""
    sides = result["metrics"].values()
    ships = [ship for side in sides for ship in side.get("ships", [side])]
    sections = (own for ship in ships for key, own in ship.items() if key.startswith("character"))
    return turns_in(result), sum(each["turns"]["total"] for each in sections)


def _timed(matchup: Matchup, battles: int) -> tuple[float, float]:
    """The seconds that go on the ships' own turns, and on the supports in those same battles."""
    spent = {"play": 0.0, "_prelude": 0.0}

    def timing(name: str) -> Any:
        method = getattr(Turn, name)

        def timed(*given: Any) -> Any:
            began = time.perf_counter()
            found = method(*given)
            spent[name] += time.perf_counter() - began
            return found

        return patch.object(Turn, name, timed)

    with timing("play"), timing("_prelude"):
        play([matchup], 0, 0, battles)
    return spent["play"] - spent["_prelude"], spent["_prelude"]


def supports() -> None:
    """With every counter on. Under `seeker` a support and a ship's action are the very same roll."""
    options: Any = {
        "rules": {"a.characters": PARTY},
        "strategies": {"seeker": {"action": "advantage", "support": "advantage"}},
    }
    for ships, battles in ((("sloop", "galleon"), 200_000), (("3xsloop", "3xgalleon"), 50_000)):
        for script in ("captain", "seeker"):
            a, b = (f"{each}:{script}" for each in ships)
            turns, supported = _acts(wg.battle(a, b, battles=battles, jobs=1, **options).to_dict())
            times = (_timed(scenario_of(options).matchup(a, b), battles) for _ in range(5))
            ratio = median(theirs / supported / (own / turns) for own, theirs in times)
            show(f"time for a support over a ship's turn, in {a} v {b}", ratio, most=1)


def _is_open(case: Case) -> bool:
    """Under strong play most parties win every time, which any play would get right."""
    matchup = case.matchup()
    assert matchup.system.solving
    solver = matchup.system.solving.solver(1)
    roughly = solving(matchup, [*solver.coarse_games][-1])
    return work_to_solve(matchup) <= _MOST_WORK and 0.06 < solver.value(roughly) < 0.94


@cache
def twenty_duels() -> tuple[list[Case], list[float]]:
    """With perfect play's scores."""
    drawing = filter(Case.is_open, drawn.crewed(drawn.duels(SEED), SEED))
    cases = list(islice(filter(_is_open, drawing), 20))
    return cases, truths_of(perfect, cases)


def _in_a_file(case: Case, path: Path) -> Case:
    """A command takes characters from a rules file."""
    *named, rules = case.options["rules"]
    path.write_text(tomli_w.dumps(rules))
    return replace(case, options=case.options | {"rules": [*named, str(path)]})


def true_crews() -> None:
    with tempfile.TemporaryDirectory() as folder:
        party = Case("sloop", "frigate", {"rules": [{"a.characters": PARTY}]})
        words, times = _in_a_file(party, Path(folder, "party.toml")).words, []
        for _ in range(3):
            with empty_cache():
                times.append(run("battle", *words).seconds / million())
        show(
            "millions of compiled battles, for a party of four v a frigate", median(times), most=60
        )
        cases, truths = twenty_duels()
        filed = [_in_a_file(each, Path(folder, f"{n}.toml")) for n, each in enumerate(cases)]
        times = judge(filed, truths, 0.02, 0.05)
    show("millions of compiled battles, at the median", median(times))
    show("  at worst", max(times))


def untrained_crews() -> None:
    """The starting weights, in the same duels."""
    errors = [
        abs(wg.battle(c.a, c.b, effort="none", jobs=1, **c.options).score.value - truth)
        for c, truth in zip(*twenty_duels(), strict=True)
    ]
    show("the distance from the truth at --effort none, on average", fmean(errors))
    show("  at worst", max(errors))


def _untrained_score(case: Case) -> float:
    found = wg.battle(case.a, case.b, effort="none", battles=1000, jobs=1, **case.options)
    return float(found.score.value)


def crewed_fleets() -> None:
    """Six battles of three or four ships. These are learned, as the largest crewed duels are."""
    small = (c for c in drawn.fleets(SEED) if (c.a + c.b).count("+") <= 2)
    drawing = filter(Case.is_open, drawn.crewed(small, SEED, ".1"))
    cases = list(islice((c for c in drawing if 0.1 < _untrained_score(c) < 0.9), 6))
    with tempfile.TemporaryDirectory() as folder:
        filed = [_in_a_file(each, Path(folder, f"{n}.toml")) for n, each in enumerate(cases)]
        times = judge(filed, truths_of(thorough, cases), 0.03, 0.07)
    show("millions of compiled battles, at the median", median(times))
