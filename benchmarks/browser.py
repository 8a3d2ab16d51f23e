"""The web page: its size, and its speed in Chromium against the command line's."""

import contextlib
import gzip
import itertools
import json
import statistics
import time
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import Error, Page

import weathergage as wg
from benchmarks.engines import DUEL
from benchmarks.measure import empty_cache, run, seconds, show
from benchmarks.site import DIST, chromium, link, seat, served, wait_for, wait_for_the_engine
from benchmarks.truth import forty_duels

CHANGES: dict[str, dict[str, Any]] = {
    "sloop v galleon": {},
    "sloop:raker v frigate:brawler": {"a": seat("sloop", "raker"), "b": seat("frigate", "brawler")},
    "experts in a fight": {"scene": "fight"},
    "3xsloop v 3xfrigate": {"a": seat("sloop", count=3), "b": seat("frigate", count=3)},
    "tempo": {"system": "tempo"},
    "a house rule": {"view": "rules", "house": ["morale"]},
    "the roster": {"view": "roster"},
}
DUELS = {DUEL: 8_000_000, ("sloop:captain", "galleon:captain"): 2_000_000}
_SEEDS = itertools.count(1)  # or the page would remember the answer
_ONE_CORE = 'Object.defineProperty(navigator, "hardwareConcurrency", { value: 1 })'
_UNTIL_SHOWN = """seed => new Promise(shown => {
    const began = performance.now(), summary = document.getElementById("summary");
    new MutationObserver((_, own) => {
        if (!["provisional", "sharpening", "done"].includes(summary.dataset.state)) return;
        own.disconnect();
        shown((performance.now() - began) / 1000);
    }).observe(summary, { attributes: true });
    const label = [...document.querySelectorAll("label")].find(l => l.textContent === "Seed");
    label.control.value = seed;
    label.control.dispatchEvent(new Event("input"));
})"""


def _follow(page: Page, **setup: Any) -> None:
    page.goto(page.url + link(seed=str(next(_SEEDS)), **setup))
    wait_for(page, "stale")


def _in_turn(page: Page) -> tuple[float, float]:
    """The command line's start; and a change that comes while the run before it is still going."""
    (start,) = seconds(partial(run, "--version"), repeats=1)
    _, took = (page.evaluate(_UNTIL_SHOWN, next(_SEEDS)) for _ in range(2))
    with contextlib.suppress(Error):  # it may be done already
        page.get_by_role("button", name="Stop").click(timeout=500)
    page.wait_for_timeout(200)
    return start, took


def _first_estimates(page: Page) -> None:
    for name, setup in CHANGES.items():
        _follow(page, **setup)
        wait_for(page, "provisional", "sharpening", "done")
        start, took = map(statistics.median, zip(*(_in_turn(page) for _ in range(5)), strict=True))
        show(f"{name}: first estimate, over the command line's start", took / start, most=2)
        show("  in seconds", took)


def _played(page: Page, sides: tuple[str, str], battles: int) -> None:
    a, b = (seat(*each.split(":", 1)) for each in sides)  # type: ignore[arg-type]
    _follow(page, a=a, b=b, battles=str(battles))
    wait_for(page, "waiting")
    page.get_by_role("button", name="Run it").click()
    wait_for(page, "done")


def browser() -> None:
    files = [path.read_bytes() for path in DIST.rglob("*") if path.is_file()]
    show("MB to download, with gzip", sum(len(gzip.compress(f, 6)) for f in files) / 1e6, most=15)
    with served() as address, chromium() as found:

        def load() -> None:
            with found.new_context() as context:
                (page := context.new_page()).goto(address)
                wait_for_the_engine(page)

        show("seconds for the engine to start, on a first visit", *seconds(load))
        (page := found.new_page()).add_init_script(_ONE_CORE)
        page.goto(address)
        wait_for_the_engine(page)
        _first_estimates(page)
        for sides, battles in DUELS.items():
            there, here = seconds(
                partial(_played, page, sides, battles),
                partial(wg.battle, *sides, battles=battles, jobs=1),
            )
            show(
                f"{' v '.join(sides)}: speed on one core, over a desktop's",
                here / there,
                least=0.25,
            )


def true_page() -> None:
    """The duels of `true_duels`, on one core."""
    ratios, same = [], []
    with served() as address, chromium() as found:
        (page := found.new_page()).add_init_script(_ONE_CORE)
        page.goto(address)
        wait_for_the_engine(page)
        for case in forty_duels():
            setup: dict[str, Any] = {
                "a": seat(case.a),
                "b": seat(case.b),
                "scene": case.options["scene"] or "",
                "house": [case.options["rules"]] if "rules" in case.options else [],
                "set": {key: str(each).lower() for key, each in case.options["set"].items()},
            }
            began = time.perf_counter()
            page.goto(address + link(**setup))
            wait_for(page, "provisional")
            wait_for(page, "done")
            took = time.perf_counter() - began
            with page.expect_download() as coming:
                page.get_by_role("button", name="Result as JSON").click()
            with empty_cache():
                ran = run("battle", *case.words, "--jobs", 1, "--json")
            there = json.loads(Path(coming.value.path()).read_text())
            same.append(there["counts"] == ran.json["counts"])
            ratios.append(took / ran.seconds)
    show("the share with the command line's counts", statistics.fmean(same), least=1)
    show(
        "the final figure, over the command line's time: median", statistics.median(ratios), most=4
    )
    show("  at worst", max(ratios), most=4)
