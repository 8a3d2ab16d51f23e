"""Results of earlier releases, brought up to what `rerun` needs: a `request`, and full `inputs`.

The first release kept neither, so both are worked out from its matchups. The next kept `inputs`.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any, TypeAlias

from analysis.command import MatchupRequest
from analysis.experiments.inputs import scenario_from
from analysis.questions.tune.axes import axes_of
from analysis.questions.tune.request import NAMED, TuneRequest
from analysis.questions.worth.command import MOST_BY_DEFAULT
from analysis.questions.worth.result import balance_of
from analysis.stats.estimates import reach
from sim.core.driver import SIDES
from sim.core.network import Network
from sim.errors import fold
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import BaseShip, fields_of
from sim.scenario.strategy.lists import SKILL
from weathergage._commands import COMMANDS
from weathergage._files.text import announce

Saved: TypeAlias = dict[str, Any]


def upgraded(data: Saved, networks: Mapping[str, Network]) -> Saved:
    if "request" in data:
        return data
    name = data["kind"].removesuffix("_roster")
    if issubclass(COMMANDS[name].request, MatchupRequest):
        return data | {"request": {"command": name, "battle": data.get("battle")}}
    first = matchups_in(data)[0]
    inputs: Any = {
        **{key: first.get(key) for key in ("system", "goal", "seed")},
        "expert_is_chosen": False,
        "coined": [],
        "skill": SKILL,
        **(data.get("inputs") or _inputs_behind(data, networks)),
    }
    request = _request(data, scenario_from(inputs, networks))
    return data | {"inputs": inputs, "request": {"command": name, **request}}


def matchups_in(data: Saved) -> list[Any]:
    """The parts of a result that hold a matchup as it stood, before any variant."""
    if "baseline" in data and "variants" in data:
        return [data["baseline"]]
    if "matchups" in data:
        return [each["baseline"] for each in data["matchups"]]
    if "answers" in data:
        return list(data["answers"][0]["cells"])
    if "encounters" in data:
        return [each["result"] for each in (*data["encounters"], *data["nearest"])]
    return list(data.get("cells", [data] if "a" in data else []))


def _request(data: Saved, scenario: Scenario) -> Saved:
    sides: Saved = {key: data.get(key) for key in SIDES}
    match data["kind"]:
        case "matrix":
            return {"sides": data["sides"]}
        case "sweep":
            return sides | {"vary": data["vary"], "adapt": data["points"][0]["adapted"] is not None}
        case "compare" | "compare_roster":
            first = data.get("matchups", [data])[0]
            sides = {key: data["baseline"][key] for key in SIDES} if first is data else {}
            return sides | {"variants": first["variants"], "adapt": first["adapted"] is not None}
        case "worth":
            counts = data["counts"]
            stopped = balance_of(counts[:-1], data["goal"]).enough == len(counts) - 1
            most = None if stopped or len(counts) == MOST_BY_DEFAULT else len(counts)
            return sides | {"max": data.get("max", most), "instead": data["instead"]}
        case "advise" if not data["exact"]:
            return sides | {"a": f"{scenario.side(data['a']).fleet}:{data['own']}", "exact": False}
        case "advise":
            return sides | {"exact": True}
        case "price":
            return {"budget": data["asked_budget"]}
        case "tune":
            return _tune(data, scenario)
        case "encounter":
            wishes, search = data["wishes"], data["search"]
            typed = takewhile(lambda word: word not in ("-n", "--precision"), search["options"])
            tolerance = None if wishes["win"] is None else wishes["tolerance"]
            # Its party played `expert` unless told, so the strategy is named.
            return {
                **search,
                **wishes,
                "a": data["a"],
                "tolerance": tolerance,
                "typed": list(typed),
            }
    return sides


def _tune(data: Saved, scenario: Scenario) -> Saved:
    wishes, search = data.get("wishes", {}), data["search"]
    request = {
        "targets": [
            {key: each[key] for key in ("a", "b", "low", "high")} for each in data["targets"]
        ],
        "max_stalemate": data["max_stalemate"],
        "rounds": wishes.get("rounds"),
        "require": ["{key}={low}..{high}".format(**each) for each in wishes.get("require", ())],
    }
    if "vary" in search:
        return request | {key: search.get(key) for key in ("vary", "lock", "rules_only", "time")}
    # The first release kept only the keys that it searched, and the size of their grid.
    for rules_only in (False, True):
        guess = request | {"rules_only": rules_only}
        axes = axes_of(scenario, TuneRequest.read(guess, scenario))
        if math.prod(len(axes.get(key, ())) for key in search["keys"]) == search["grid"]:
            lock = [key for key in axes if key not in search["keys"]]
            return guess | {"lock": [*lock, NAMED] if rules_only else lock}
    vary: dict[str, list[Any]] = {}
    for entry in (*data["proposals"], *data["nearest"]):
        for key, value in entry["set"].items():
            vary.setdefault(key, [entry["was"][key]]).append(value)
    announce("it was saved without its --vary, so only the values that it shows are tried.")
    baseline = scenario.matchup(data["targets"][0]["a"], data["targets"][0]["b"])
    ranges = {k: vary.get(k) or [scenario.settings.value(k, baseline)] for k in search["keys"]}
    return request | {"vary": ranges}


def _inputs_behind(data: Saved, networks: Mapping[str, Network]) -> Saved:
    """As far as its matchups show them. That release had no scenes, tracks or new actions."""
    matchups = [Matchup.from_dict(each, networks) for each in matchups_in(data)]
    first, system, (classes, rules) = matchups_in(data)[0], matchups[0].system, _sheets(matchups)
    usual = system.rules().written
    rules |= {key: each for key, each in first["rules"].items() if each != usual[key]}
    layers = [rules | {"modifier": first["modifiers"], "charms": first["charms"]}]
    for entry in (*data.get("proposals", ()), *data.get("nearest", ()))[:1]:
        # The ships' own changes are on their sheets, but a rules file must still name them.
        dropped = (*entry["set"], "modifier", "charms")
        layers.append({k: each for k, each in entry["rules_file"].items() if k not in dropped})
    roster = [ship.name for ship in classes]
    if data["kind"] != "compare_roster" and all(fold(name) in system.ships for name in roster):
        roster = list(system.ships)
    played = {side.strategy: None for each in matchups for side in each.sides}
    return {
        "ships": [{"name": ship.name, **ship.written} for ship in classes],
        "strategies": [each.written for each in played if each.scripted],
        "roster": roster,
        "rules": layers,
        "expert": False,
        **_size(data),
    }


def _sheets(matchups: Sequence[Matchup]) -> tuple[list[BaseShip], dict[str, Any]]:
    """Each class, and the fields of sides and places that make ships of one class differ."""
    seen = {
        (SIDES[side], f"{SIDES[side]}.{index + 1}", each.sides[side].ships[index]): None
        for each in matchups
        for side, index in each.places
    }
    classes: dict[str, BaseShip] = {}
    for *_, ship in seen:
        classes.setdefault(ship.name, ship)
    values, own = {}, {name: dict[str, Any]() for name in classes}
    for key, spec in fields_of(matchups[0].system.ship).items():
        if all(ship.written[key] == classes[ship.name].written[key] for *_, ship in seen):
            continue
        there: dict[str, set[Any]] = {}
        for *seats, ship in seen:
            for seat in seats:
                there.setdefault(seat, set()).add(getattr(ship, spec.attribute))
        for *seats, ship in seen:
            if fixed := next((each for each in seats if len(there[each]) == 1), None):
                values[f"side.{fixed}.{key}"] = getattr(ship, spec.attribute)
            else:
                own[ship.name][spec.attribute] = getattr(ship, spec.attribute)
    return [replace(ship, **own[name]) for name, ship in classes.items()], values


def _size(data: Saved) -> dict[str, Any]:
    """`battles` or `precision`, going by its matchups."""
    parts = [*matchups_in(data), *data.get("points", ()), *data.get("targets", ())]
    parts += data["counts"] if data["kind"] == "worth" else []
    parts += [each["baseline"] for each in parts if "baseline" in each]
    parts = [each for each in parts if "battles" in each]
    if len(sizes := {each["battles"] for each in parts}) < 2:
        return {"battles": max(sizes, default=None)}
    # Only a precision makes them differ, and it is likely the round number that they just met.
    widest = max(reach(each["score"]) for each in parts)
    step = 10.0 ** math.floor(math.log10(widest)) / 2
    return {"precision": round(math.ceil(widest / step) * step, 12)}
