"""The solver, the house-rule lab and the report."""

import itertools
import os
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import weathergage as wg
from analysis.stats.estimates import reach
from benchmarks import coverage as intervals
from benchmarks import plain_duel
from benchmarks.engines import DUEL
from benchmarks.measure import empty_cache, run, seconds, show
from sim.run.parallel import cores
from sim.scenario.scenario import Scenario
from sim.system import system_named

PUBLISHED = ("sloop", "frigate", "galleon")


def solver() -> None:
    tiny = ("solve", "sloop:optimal", "sloop", "--set", "max_rounds=1")
    with empty_cache() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        show("seconds to compile the solver, once", run(*tiny).seconds)
        solved = run("solve", "sloop:raker", "galleon:brawler")
        sampled = run("battle", "sloop:raker", "galleon:brawler", "-n", 5_000_000)
        show(
            "time to solve two scripts over sampling 5 million",
            solved.seconds / sampled.seconds,
            most=1,
        )
        (loop,) = seconds(partial(plain_duel.compiled(), 5_000_000))
        perfect = run("solve", "sloop:optimal", "galleon:optimal")
        show(
            "perfect sloop v galleon, in millions of compiled battles",
            5 * perfect.seconds / loop,
            most=80,
        )
        show("its MB", perfect.megabytes, most=1000)
        largest = run("solve", "galleon:optimal", "galleon:optimal")
        show("MB for perfect galleon v galleon", largest.megabytes, most=4000)
        show("its seconds", largest.seconds)
    del os.environ["NUMBA_CACHE_DIR"]


def captain() -> None:
    system, given = system_named("fate"), []
    assert system.solving
    scenario, value = Scenario.of(system), system.solving.solver(cores()).value
    for a, b in itertools.product(PUBLISHED, repeat=2):
        # A mirror is even, and b against a is the rest of a against b.
        first, second = sorted((a, b))
        perfect = (
            0.5 if a == b else value(scenario.matchup(f"{first}:optimal", f"{second}:optimal"))
        )
        given.append(
            (perfect if a == first else 1 - perfect) - value(scenario.matchup(a, f"{b}:optimal"))
        )
        show(f"{a}:captain gives away against {b}:optimal", given[-1])
    show("the mean", statistics.fmean(given), most=0.05)
    rich = scenario.changed({"a.shoot": 4, "a.fate_points": 6, "max_rounds": 12})
    for own in ("captain", "optimal"):
        found = value(rich.matchup(f"sloop:{own}", "frigate:optimal"))
        show(f"sloop:{own}, with shoot 4 and 6 fate points, scores in 12 rounds", found)
    for reference in ("gunner", "rammer", "boarder"):
        pairs = itertools.product(PUBLISHED, repeat=2)
        scores = [
            wg.battle(f"{a}:captain", f"{b}:{reference}", system="tempo", battles=10_000).to_dict()[
                "score"
            ]["value"]
            for a, b in pairs
        ]
        show(
            f"the tempo captain's mean score against {reference}",
            statistics.fmean(scores),
            least=0.5,
        )


def coverage() -> None:
    for case, sides in intervals.CASES.items():
        for kind, held in intervals.of_case(case, runs=1000, battles=4000, seeds=True).items():
            most = 0.97 if (case, kind) == ("even", "score") else None
            show(
                f"{kind} intervals that hold, over 1,000 seeds of {' v '.join(sides)}",
                held,
                0.93,
                most,
            )


def lab() -> None:
    found = wg.compare(*DUEL, "sloop.shoot=3").to_dict()
    variant = found["variants"][0]
    apart = reach(found["baseline"]["score"]) ** 2 + reach(variant["result"]["score"]) ** 2
    show(
        "battles that pairing needs over two separate runs",
        reach(variant["difference"]) ** 2 / apart,
        most=0.5,
    )
    ranges = ["sloop.shoot=0..9", "sloop.pilot=0..9", "galleon.physique=0..9"]
    tuned = wg.tune("sloop:raker", "galleon:brawler", vary=ranges).to_dict()
    final = min(each["battles"] for each in tuned["proposals"])
    show(
        "battles for tune over a full grid of 1,000",
        tuned["search"]["battles"] / (1000 * final),
        most=0.1,
    )


def report() -> None:
    with empty_cache(), tempfile.TemporaryDirectory() as out:
        studies = [
            Path(__file__).parent.parent / f"reports/{each}.toml" for each in ("fate", "tempo")
        ]

        def one(study: Path) -> Any:
            return run("report", study, "--out", Path(out, study.stem), "--json")

        with ThreadPoolExecutor() as side_by_side:  # as `make report` runs them
            first, again = (list(side_by_side.map(one, studies)) for _ in range(2))
        (loop,) = seconds(partial(plain_duel.compiled(), 5_000_000))
        spent = max(each.seconds for each in first)
        show(
            "both reference reports, with no cache, in millions of compiled battles",
            5 * spent / loop,
            most=320,
        )
        show("  in seconds", spent)
        show(
            "battles that a rerun plays", sum(each.json["battles_played"] for each in again), most=0
        )


def matrix() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ships = Path(folder, "ships.csv")
        stats = itertools.product(PUBLISHED, (2, 3, 4, 5, 6), (2, 3))
        ships.write_text(
            "name,base,shoot,pilot\n" + "".join(f"{b} {s}{p},{b},{s},{p}\n" for b, s, p in stats)
        )
        for strategy in ("brawler", "captain"):
            _table_of(ships, strategy)


def _table_of(ships: Path, strategy: str) -> None:
    """Whole commands on one core. A first move is weighed by a battle in each order: two more."""
    shared = ("--ships", ships, "--jobs", 1)
    command = ("matrix", "--play", strategy, "-n", 2000, *shared)
    table = run(*command, "--json")
    cells = table.json["cells"]
    # Battles differ in length, so the large run is of the cell nearest the mean.
    rounds = statistics.fmean(cell["rounds"]["mean"] for cell in cells)
    typical = min(cells, key=lambda cell: abs(cell["rounds"]["mean"] - rounds))
    battles = sum(cell["battles"] + 2 * cell["first_move"]["battles"] for cell in cells)
    small, large = seconds(
        partial(run, *command),
        partial(run, "battle", typical["a"], typical["b"], "-n", battles, *shared),
    )
    show(
        f"time of a matrix of 30 ships under {strategy}, over one run of {battles:,}",
        small / large,
        most=1.5,
    )
    show("its MB", table.megabytes, most=1000)
