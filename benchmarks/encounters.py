"""The encounter builder: its time, and how its figures stand up to stronger play."""

import json
import shlex
import statistics
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import plain_duel
from benchmarks.measure import empty_cache, run, seconds, show

STUNTS = [{"ship": "a", "to": "rake", "add": 1}, {"ship": "a", "to": "escape", "add": 2}]
# The last three played no part in choosing how to search.
ASKED = (
    "sloop --win 0.7",
    "sloop --rules PARTY --win 0.7 --rounds 4..8",
    "frigate --set a.fate_points=3 --win 0.6 --hurt 0.3..0.7",
    "galleon --win 0.8",
    "frigate --set a.fate_points=6 --scene blockade --win 0.5",
    "frigate --win 0.5 --rounds 5..10",
    "sloop --set a.fate_points=4 --scene escape --win 0.6",
    "galleon --set a.fate_points=2 --scene skirmish --win 0.65",
    "frigate --set a.fate_points=4 --scene convoy --win 0.7",
    "frigate --set a.fate_points=2 --scene skirmish --win 0.75",
    "sloop --set a.fate_points=5 --win 0.55 --hurt 0.4..0.9",
)


def encounters() -> None:
    with tempfile.TemporaryDirectory() as folder:
        party = Path(folder) / "party.json"
        party.write_text(json.dumps({"a.fate_points": 9, "modifier": STUNTS}))
        gaps: dict[str, list[float]] = {"chance": [], "chance against its best": []}
        for asked in ASKED:
            with empty_cache():
                (loop,) = seconds(partial(plain_duel.compiled(), 5_000_000))
                words = [str(party) if word == "PARTY" else word for word in asked.split()]
                ran = run("encounter", *words, "--json")
                show(f"{asked}: opponents found", len(ran.json["encounters"]), least=3)
                show("  in millions of compiled battles", 5 * ran.seconds / loop, most=200)
                show("  in seconds", ran.seconds)
                for entry in ran.json["encounters"][:1]:
                    _, _, a, b, *more = shlex.split(entry["command"])
                    normal = [*more, "--effort", "normal", "--seed", 1, "--json"]
                    for own, side, was in zip(
                        gaps.values(),
                        (b, b.rpartition(":")[0]),
                        (entry, entry["best"]),
                        strict=True,
                    ):
                        now = run("battle", a, side, *normal)
                        own.append(now.json["score"]["value"] - was["score"]["value"])
        for name, own in gaps.items():
            show(
                f"the {name}: at normal effort it is higher, on average, by", statistics.fmean(own)
            )
            show("  and differs at most by", max(map(abs, own)))
