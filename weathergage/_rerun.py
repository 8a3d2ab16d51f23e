"""Running a saved result again, from its file alone."""

import contextlib
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any, Literal, cast

from analysis.experiments.inputs import scenario_from
from analysis.experiments.lab import MOST_BATTLES, Lab
from analysis.questions.advise import exact, playbook
from analysis.questions.battle import command as battle_command
from analysis.questions.battle import records
from analysis.questions.compare.command import Variant, compare
from analysis.questions.encounter.command import Brief, encounter
from analysis.questions.matrix.command import matrix
from analysis.questions.overview.command import overview
from analysis.questions.price.command import price
from analysis.questions.sensitivity import command as sensitivity
from analysis.questions.solve.command import solve
from analysis.questions.train import command as train_command
from analysis.questions.tune.axes import NAMED, Aim, axes_of
from analysis.questions.tune.command import tune
from analysis.questions.tune.constraints import Target, TuneConstraints
from analysis.questions.tune.limit import Limit
from analysis.questions.worth.command import MOST_BY_DEFAULT, balance_of, worth
from analysis.results import Header
from analysis.stats.estimates import reach
from sim.core.network import Network
from sim.errors import InputError, place, show
from sim.scenario.behind import scenario_behind
from sim.scenario.house_rules.reader import MOST
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.sides import MOST_SHIPS
from weathergage._files.text import announce, path_of
from weathergage._lab import run, whole
from weathergage._options import SCENARIO, Options
from weathergage._pricing import read_budget
from weathergage._result import Result, load
from weathergage._wishes import read_required, read_rounds, read_wishes

Saved = dict[str, Any]
_SEARCHES = ("tune", "encounter", "price")
_UNCOMPARED = ("weathergage", "notes", "no_switch", "description")


def _compare(lab: Lab, data: Saved) -> Header:
    first = data["matchups"][0] if "matchups" in data else data
    variants = [Variant(v["name"], lab.scenario.read(v["set"])) for v in first["variants"]]
    sides = (first["baseline"]["a"], first["baseline"]["b"]) if first is data else None
    return compare(lab, sides, variants, first["adapted"] is not None)


def _worth(lab: Lab, data: Saved) -> Header:
    counts = data["counts"]
    stopped = balance_of(counts[:-1], data["goal"]).enough == len(counts) - 1
    most = data.get("max", None if stopped or len(counts) == MOST_BY_DEFAULT else len(counts))
    return worth(lab, data["a"], data["b"], whole("max", most, 1, MOST_SHIPS), data["instead"])


def _advise(lab: Lab, data: Saved) -> Header:
    a = data["a"] if data["exact"] else f"{lab.scenario.side(data['a']).fleet}:{data['own']}"
    if data["exact"]:
        return exact.advise(lab, a, data["b"])
    return playbook.advise(lab, a, data["b"], as_list=True)


def _tune(lab: Lab, data: Saved) -> Header:
    targets = [Target(t["a"], t["b"], t["low"], t["high"]) for t in data["targets"]]
    wishes, search = data.get("wishes", {}), data["search"]
    required = [
        f"{each['key']}={each['low']}..{each['high']}" for each in wishes.get("require", ())
    ]
    constraints = TuneConstraints(
        data["max_stalemate"], read_rounds(wishes.get("rounds")), read_required(required)
    )
    aim = Aim(targets, constraints=constraints, seconds=search.get("time"))
    if "vary" in search:
        aim = replace(aim, **{key: search[key] for key in ("vary", "lock", "rules_only")})
        return tune(lab, aim, Limit(like=search.get("stopped")))
    # An earlier release kept the keys that it searched, and the size of their grid.
    for guess in (aim, replace(aim, rules_only=True)):
        axes = axes_of(lab.scenario, guess)
        if math.prod(len(axes.get(key, ())) for key in search["keys"]) == search["grid"]:
            lock = [key for key in axes if key not in search["keys"]] + [NAMED] * guess.rules_only
            return tune(lab, replace(guess, lock=lock))
    vary: dict[str, list[Any]] = {}
    for entry in (*data["proposals"], *data["nearest"]):
        for key, value in entry["set"].items():
            vary.setdefault(key, [entry["was"][key]]).append(value)
    announce("it was saved without its --vary, so only the values that it shows are tried.")
    baseline = lab.scenario.matchup(targets[0].a, targets[0].b)
    ranges = {
        key: vary.get(key) or [lab.scenario.settings.value(key, baseline)] for key in search["keys"]
    }
    return tune(lab, replace(aim, vary=ranges))


def _encounter(lab: Lab, data: Saved) -> Header:
    asked, search = data["wishes"], data["search"]
    wishes = read_wishes(
        asked["win"],
        None if asked["win"] is None else asked["tolerance"],
        asked["rounds"],
        asked["hurt"],
        True,
    )
    # The printed commands must name the dice that this run has.
    words = list(takewhile(lambda word: word not in ("-n", "--precision"), search["options"]))
    words += ["--precision", str(lab.precision)] if lab.precision else ["-n", str(lab.battles)]
    words += ["--seed", str(lab.seed)] * bool(lab.seed)
    return encounter(
        lab, Brief(search["a"], wishes, search["b"], search["roster"], search["play"], words)
    )


_AGAIN: dict[str, Callable[[Lab, Saved], Header]] = {
    "battle": lambda lab, data: battle_command.battle(
        lab, lab.matchup(data["a"], data["b"]), bool(data.get("slack"))
    ),
    "replay": lambda lab, data: records.replay(
        lab, lab.matchup(data["a"], data["b"]), whole("battle", data["battle"], 0, MOST_BATTLES)
    ),
    "solve": lambda lab, data: solve(lab, data["a"], data["b"]),
    "train": lambda lab, data: train_command.train(lab, data["a"], data["b"]),
    "matrix": lambda lab, data: matrix(lab, data["sides"], data["notes"]),
    "sweep": lambda lab, data: sensitivity.sweep(
        lab, data["a"], data["b"], data["vary"], data["points"][0]["adapted"] is not None
    ),
    "weights": lambda lab, data: sensitivity.weights(lab, data["a"], data["b"]),
    "audit": lambda lab, data: sensitivity.audit(lab, data["a"], data["b"]),
    "compare": _compare,
    "compare_roster": _compare,
    "worth": _worth,
    "advise": _advise,
    "overview": lambda lab, data: overview(lab),
    "tune": _tune,
    "price": lambda lab, data: price(lab, read_budget(data["asked_budget"])),
    "encounter": _encounter,
}


def _matchups(data: Saved) -> list[Any]:
    """The parts that hold a matchup as it stood, before any variant."""
    if data["kind"] in ("compare", "compare_roster"):
        return [each["baseline"] for each in data.get("matchups", [data])]
    if data["kind"] == "overview":
        return list(data["answers"][0]["cells"])
    if data["kind"] == "encounter":
        return [each["result"] for each in (*data["encounters"], *data["nearest"])]
    return list(data.get("cells", [data]))


def _size(data: Saved) -> dict[str, Any]:
    """`battles` or `precision`, going by its matchups."""
    parts = [*_matchups(data), *data.get("points", ()), *data.get("targets", ())]
    parts += data["counts"] if data["kind"] == "worth" else []
    parts += [each["baseline"] for each in parts if "baseline" in each]
    parts = [each for each in parts if "battles" in each]
    if len(sizes := {each["battles"] for each in parts}) < 2:
        return {"battles": max(sizes, default=None)}
    # Only a precision makes them differ, and it is likely the round number that they just met.
    widest = max(reach(each["score"]) for each in parts)
    step = 10.0 ** math.floor(math.log10(widest)) / 2
    return {"precision": round(math.ceil(widest / step) * step, 12)}


def _scenario(data: Saved, networks: dict[str, Network]) -> Scenario:
    if "inputs" in data:
        first = Matchup.from_dict(_matchups(data)[0])
        return scenario_from(data["inputs"], first.system, first.goal, networks)
    matchups = [Matchup.from_dict(each, networks) for each in _matchups(data)]
    scenario = scenario_behind(matchups)
    if data["kind"] == "compare_roster":
        ships = (side.fleet for each in matchups for side in each.sides)
        scenario = replace(scenario, roster=tuple(dict.fromkeys(ships)))
    for entry in (*data.get("proposals", ()), *data.get("nearest", ()))[:1]:
        # The ships' own changes are on their sheets, but a rules file must still name them.
        dropped = (*entry["set"], "modifier", "charms", *MOST)
        with contextlib.suppress(InputError):
            kept = {key: each for key, each in entry["rules_file"].items() if key not in dropped}
            scenario = scenario.changed(kept)
    return scenario


def _way_of(data: Saved) -> Literal["exact", "learned", None]:
    """How all its experts came to play, if all did so alike. The limits may have moved since."""
    if "experts" not in data:
        return None
    if not data["experts"]:
        return None if data.get("margin") else "exact"
    return None if '"solved": true' in json.dumps(data) else "learned"


def _differences(saved: Any, now: Any, where: str = "") -> Iterator[str]:
    """A later release may add keys."""
    if isinstance(saved, dict) and isinstance(now, dict):
        for key in (key for key in saved if key not in _UNCOMPARED):
            yield from _differences(saved[key], now.get(key), f"{where}.{key}")
    elif isinstance(saved, list) and isinstance(now, list):
        if len(saved) != len(now):
            yield f"{where[1:]} had {len(saved)} entries, and has {len(now)}"
        for number, pair in enumerate(zip(saved, now, strict=False), 1):
            yield from _differences(*pair, f"{where}.{number}")
    elif saved != now and not (
        isinstance(saved, float) and isinstance(now, float) and abs(saved - now) < 1e-9
    ):
        yield f"{where[1:]} was {show(saved)}, and is {show(now)}"


@contextlib.contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise InputError(
            f"it is damaged: part of the result is missing or wrong ({error})."
        ) from None


def rerun(source: object, given: Options) -> Result:
    data, where = load(source).to_dict(), str(path_of(source))
    if data["kind"] not in _AGAIN:
        raise InputError(
            f"{where}: a result of {data['kind']} holds no battles to run again. Allowed: one of "
            f"{', '.join(kind for kind in _AGAIN if '_' not in kind)}."
        )
    if changes := [key for key in SCENARIO if given.get(key) or given.get(key) is False]:
        raise InputError(
            f"rerun takes no --{changes[0]}, as {where} says what is played. "
            "Allowed: -n, --precision, --seed, and the options for where to play and what to write."
        )
    with place(where), _damage():
        stored = data.get("experts", {}) | data.get("challengers", {})
        networks = {key: Network.read(each) for key, each in stored.items()}
        scenario, trained = (
            _scenario(data, networks),
            map(networks.__getitem__, data.get("trainings", ())),
        )
        size = data.get("inputs") or _size(data)
        saved = {key: size.get(key) for key in ("battles", "precision")}
        seed, recalled = _matchups(data)[0].get("seed"), list(trained)
    resampled = {k: v for k, v in given.items() if k in (*saved, "seed") and v is not None}
    options = ({} if resampled.keys() & saved else saved) | {"seed": seed} | resampled
    options |= {"effort": data.get("effort")} | {k: v for k, v in given.items() if v is not None}

    def work(lab: Lab) -> Header:
        # On other dice, a search would ask for other trainings.
        lab.experts.recalled += [] if resampled and data["kind"] in _SEARCHES else recalled
        if data["kind"] not in _SEARCHES:
            lab.experts.only = _way_of(data)
        if not resampled.keys() & saved:
            lab = replace(lab, learned_battles=size.get("learned_battles"))
        with place(where), _damage():
            return _AGAIN[data["kind"]](lab, data)

    result = run(cast(Options, options), work, data["kind"], scenario, source=source)
    if not resampled and (difference := next(_differences(data, result.to_dict()), None)):
        announce(
            f"{where}: this run differs from the saved one: {difference}. The file was edited, or is "
            "from a release that asked or answered otherwise, or kept fewer of its inputs."
        )
    return result
