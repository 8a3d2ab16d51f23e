"""`price`: how fair its costs are on fleets that it did not fit, and how long it takes."""

import random
import tempfile
from functools import partial
from pathlib import Path
from statistics import fmean

from joblib import Parallel, delayed

import weathergage as wg
from analysis.questions.price.result import Bout
from benchmarks import plain_duel
from benchmarks.measure import empty_cache, run, seconds, show

SEVEN = Path(__file__).parent / "seven-classes.csv"
RANDOM = ((1, 6), (2, 9))  # a seed, and how many classes. None had a part in choosing how to fit


def roster(seed: int, classes: int) -> str:
    """Ships grow in size and grow slower, as ships do, each with its own quirks."""
    rng, lines = random.Random(seed), ["name,pilot,shoot,physique,boxes,consequences"]
    for number in range(classes):
        size = number / (classes - 1)
        usual = (3.5 - 3 * size, 1.5 + 3.5 * size, 0.5 + 4 * size, 1.5 + 3 * size, 1 + 2 * size)
        stats = (max(round(each + rng.uniform(-1, 1)), 0) for each in usual)
        lines.append(f"class {number + 1}," + ",".join(map(str, stats)))
    return "\n".join(lines)


def _as_a_battle(pair: Bout, ships: Path) -> float:
    found = wg.battle(pair["a"], pair["b"], ships=ships, scene="fight", battles=4000, jobs=1)
    return float(found.to_dict()["score"]["value"])


def _against_battle(pairs: list[Bout], ships: Path) -> None:
    """`battle` trains on one pair alone, where `price` shares two trainings among them all."""
    with empty_cache():
        scores = Parallel(n_jobs=-1)(delayed(_as_a_battle)(each, ships) for each in pairs)
    listed = [each["score"]["value"] for each in pairs]
    errors = [abs(one - other) for one, other in zip(listed, scores, strict=True)]
    show(f"  the distance of {len(pairs)} pairs from battle's scores, on average", fmean(errors))
    show("    at worst", max(errors))
    within = (error <= (pair["margin"] or 0) for error, pair in zip(errors, pairs, strict=True))
    show("    the share within their margins", fmean(within), least=0.9)
    for who, own in (("price", listed), ("battle", scores)):
        show(f"    their gap, by {who}", fmean(abs(each - 0.5) for each in own))


def priced(name: str, ships: Path) -> None:
    with empty_cache():
        (loop,) = seconds(partial(plain_duel.compiled(), 5_000_000))
        ran = run("price", "--ships", ships, "--json")
    found = ran.json
    show(f"{name}: the gap, over {len(found['checked'])} pairs", found["gap"])
    show("  for the sum of the stats", found["baseline_gap"])
    if found["own_gap"]:
        show("  for its own costs", found["own_gap"])
    show("  the first over the second", found["gap"] / found["baseline_gap"], most=0.5)
    show("  in millions of compiled battles", 5 * ran.seconds / loop, most=2000)
    show("  in seconds", ran.seconds)
    _against_battle(found["checked"][::3], ships)


def prices() -> None:
    priced("seven classes", SEVEN)
    with tempfile.TemporaryDirectory() as folder:
        for seed, classes in RANDOM:
            (path := Path(folder, "ships.csv")).write_text(roster(seed, classes))
            priced(f"{classes} random classes", path)
