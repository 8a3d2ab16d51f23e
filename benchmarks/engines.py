"""The three engines against their yardsticks, with every metric on."""

import subprocess
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import weathergage as wg
from benchmarks import plain_duel, plain_fleet, plain_tempo
from benchmarks.measure import COMMAND, run, seconds, show

DUEL = ("sloop:raker", "frigate:brawler")
FLEETS = ("3xsloop:raker", "3xfrigate:brawler")
TEMPO = ("frigate:gunner", "frigate:boarder")
Loop = Callable[[int], list[int]]


def against(
    sides: tuple[str, str],
    battles: int,
    loops: Mapping[str, tuple[Loop, int, float]],
    **options: Any,
) -> None:
    """Each loop must first show that it plays the same battle."""
    wins = wg.battle(*sides, **options).to_dict()["rates"]["a"]["value"]
    for name, (loop, size, _) in loops.items():
        if abs(loop(size)[0] / size - wins) > 5 * (wins * (1 - wins) * (1 / size + 1e-5)) ** 0.5:
            raise RuntimeError(f"the {name} does not play {sides} as the engine does")
    ours, *theirs = seconds(
        partial(wg.battle, *sides, battles=battles, jobs=1, **options),
        *(partial(loop, size) for loop, size, _ in loops.values()),
    )
    show("million battles a second, on one core", battles / ours / 1e6)
    for (name, (_, size, target)), took in zip(loops.items(), theirs, strict=True):
        show(f"times the speed of the {name}", (took / size) / (ours / battles), least=target)


def _two_workers(sides: tuple[str, str], battles: int, *options: str) -> None:
    """Two commands that share nothing show the most that this machine's two cores can give."""

    def command(size: int, jobs: int) -> None:
        run("battle", *sides, *options, "-n", size, "--jobs", jobs)

    def halves() -> None:
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(command, [battles // 2] * 2, [1, 1]))

    one, two, apart = seconds(partial(command, battles, 1), partial(command, battles, 2), halves)
    show(f"two workers against one, at {battles:,} battles, whole command", one / two, least=1.7)
    show("the same for two separate commands, with half of the battles each", one / apart)


def _scaling(sides: tuple[str, str], battles: int, *options: str) -> None:
    """`battles` is the size for two workers against one; memory is measured at five times that."""
    _two_workers(sides, battles, *options)
    tenth, whole = (
        run("battle", *sides, *options, "-n", size, "--jobs", 2)
        for size in (battles // 2, battles * 5)
    )
    show(
        f"time of {battles * 5:,} battles over that of a tenth as many",
        whole.seconds / tenth.seconds,
        most=11,
    )
    show(f"MB in the largest process, at {battles * 5:,} battles", whole.megabytes, most=300)


def duel() -> None:
    loops = {
        "plain Python loop": (plain_duel.plain(), 20_000, 60.0),
        "compiled loop": (plain_duel.compiled(), 4_000_000, 0.5),
    }
    against(DUEL, 4_000_000, loops)
    _scaling(DUEL, 20_000_000)
    _two_workers(DUEL, 100_000_000)
    alone, offered = seconds(*(partial(wg.battle, *DUEL, jobs=jobs) for jobs in (1, 2)), repeats=9)
    show(
        "time of a small run with --jobs 2 over --jobs 1 (equal but for noise)",
        offered / alone,
        most=1.1,
    )
    lines = (
        [*COMMAND, "battle", *DUEL],
        [*COMMAND, "battle", "sloop", "galleon", "--no-expert"],
        [sys.executable, "-c", "import pandas, matplotlib.pyplot"],
    )
    scripted, default, imports = seconds(
        *(partial(subprocess.run, line, stdout=subprocess.DEVNULL, check=True) for line in lines),
    )
    show("time of the battle command over importing pandas and pyplot", scripted / imports, most=1)
    show("the same for sloop v galleon under the default captain", default / imports)


def tempo() -> None:
    against(TEMPO, 500_000, {"plain Python loop": (plain_tempo.plain, 3000, 40)}, system="tempo")
    _scaling(TEMPO, 4_000_000, "--system", "tempo")


def turns_in(result: Any) -> int:
    """Those in which a ship took an action."""
    sides = (result["metrics"][key]["actions"].values() for key in "ab")
    return sum(each["total"] for side in sides for each in side)


def turns() -> None:
    """Under `captain`. The runs are of one size, so first-move battles are the same share of each."""
    cases = (("sloop", "frigate"), ("3xsloop", "3xfrigate"), ("10xsloop", "4xgalleon"))
    for size in (100_000, 500_000):
        calls = [partial(wg.battle, a, b, battles=size, jobs=1, expert=False) for a, b in cases]
        counts = [turns_in(call().to_dict()) for call in calls]
        duel, *others = (took / count for took, count in zip(seconds(*calls), counts, strict=True))
        show(f"nanoseconds for a turn of sloop v frigate, at {size:,} battles", duel * 1e9)
        for (a, b), cost, target in zip(cases[1:], others, (2, 3), strict=True):
            show(f"time for a ship's turn in {a} v {b}, over that", cost / duel, most=target)


def fleets() -> None:
    against(FLEETS, 250_000, {"plain Python loop": (plain_fleet.plain, 4000, 25)})
    _two_workers(FLEETS, 4_000_000)
    costs = []
    for ships, battles in ((2, 250_000), (20, 65_000)):
        ran = run(
            "battle",
            f"{ships}xsloop:raker",
            f"{ships}xfrigate:brawler",
            "-n",
            battles,
            "--jobs",
            1,
            "--json",
        )
        costs.append(ran.seconds / turns_in(ran.json))
    show("time for a ship's turn, 20 v 20 over 2 v 2", costs[1] / costs[0], most=10)
    show("MB at 20 v 20", ran.megabytes, most=500)
