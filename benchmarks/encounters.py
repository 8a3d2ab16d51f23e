"""The encounter builder: whether its chances are true, what its advice scores, and its time."""

import json
import random
import shlex
import statistics
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import plain_duel
from benchmarks.measure import empty_cache, run, seconds, show

SHIPS = ("sloop", "frigate", "galleon")
SCENES = ("fight", "fight", "fight", "skirmish", "hunt", "escape", "blockade", "convoy")
EXTRAS = ("", ",a.pilot=4", ",a.shoot=3", ",a.physique=3", ",a.boxes=4", ",a.marked_boxes=1")
FRESH = ("--seed", "1", "--json")


def _requests() -> list[str]:
    """Eight ships, a fleet and a tempo ship. None had a part in choosing how to search or advise."""
    pick = random.Random(1805).choice
    parties = [
        f"{pick(SHIPS)} --set a.fate_points={pick(range(9))}{pick(EXTRAS)} --scene {scene}"
        for scene in SCENES
    ]
    parties += [f"sloop+{pick(SHIPS)} --set a.fate_points=2", f"{pick(SHIPS)} --system tempo"]
    return [f"{each} --win {pick(range(50, 85, 5))}" for each in parties]


def _command_scores(entry: dict[str, Any]) -> float:
    ran = run(*shlex.split(entry["command"])[1:], *FRESH)
    return float(ran.json["score"]["value"])


def _advice_scores(entry: dict[str, Any], folder: Path) -> float:
    """The printed command, with the advice as the party's script."""
    _, battle, party, *rest = shlex.split(entry["command"])
    del rest[rest.index("--effort") : rest.index("--effort") + 2]
    script = folder / "advice.json"
    script.write_text(json.dumps(entry["advised"]["strategies"]))
    advised = party.rpartition(":")[0] + ":advised"
    return float(run(battle, advised, *rest, "--strategies", script, *FRESH).json["score"]["value"])


def encounters() -> None:
    times, errors, losses = [], [], []
    for asked in _requests():
        with empty_cache(), tempfile.TemporaryDirectory() as folder:
            (loop,) = seconds(partial(plain_duel.compiled(), 5_000_000))
            ran = run("encounter", *asked.split(), "--json")
            times.append(5 * ran.seconds / loop)
            found = ran.json["encounters"]
            show(f"{asked}: opponents", len(found))
            show("  in millions of compiled battles", times[-1])
            for entry in found or ran.json["nearest"]:
                fresh = _command_scores(entry)
                errors.append(abs(fresh - entry["score"]["value"]))
                losses.append(fresh - _advice_scores(entry, Path(folder)))
                show(f"  {entry['b']}: the chance is out by", errors[-1])
                show("    and the advice scores below ordinary by", losses[-1])
    show("the most that a chance is out, on fresh dice", max(errors), most=0.03)
    show("the most that advice scores below ordinary", max(losses), most=0.10)
    show("  and the mean", statistics.fmean(losses))
    show("the median time, in millions of compiled battles", statistics.median(times), most=100)
    show("  and the longest", max(times))
