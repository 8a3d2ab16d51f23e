"""The smallest whole-number change that makes a fair fight, and whether it would last."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from analysis.experiments.adapt import adapted
from analysis.experiments.compare import paired, roster_pairs
from analysis.experiments.lab import MOST_BATTLES, Lab
from analysis.experiments.parameters import (
    Parameter,
    Vary,
    attempt,
    read_ranges,
    ship_parameters,
    switch_parameters,
)
from analysis.experiments.search import SURE, Candidate, Option, Search, Target
from analysis.experiments.slack import slack_of
from analysis.results import Confirmed, Game, Proposal, RosterEffect, Slack, TuneResult, header
from analysis.stats.summary import brief
from sim.core.driver import SIDES
from sim.errors import InputError, fold, unknown
from sim.spec.fields import fields_of
from sim.spec.matchup import Matchup, Written
from sim.spec.scenario import Scenario
from sim.spec.sides import class_key, seat_in

MOST_CANDIDATES = 20_000
STEP = 4  # how far one stat may move, unless a range is given
LARGEST = 12  # points in all, unless a range is given
ROSTER_BATTLES, ROSTER_PAIRS = 10_000, 30


@dataclass(frozen=True)
class Aim:
    targets: Sequence[Target]
    vary: Vary = ()
    lock: Sequence[str] = ()
    rules_only: bool = False
    max_stalemate: float = 0.2
    proposals: int = 3


def _parameter_axis(parameter: Parameter) -> list[Option]:
    turns = ((by, parameter.turned(by)) for by in range(-STEP, STEP + 1))
    return [Option(values if by else {}, abs(by)) for by, values in turns if values]


def _range_axis(key: str, now: Any, values: list[Any]) -> list[Option]:
    def size(value: Any) -> int:
        return abs(value - now) if type(value) is type(now) is int else int(value != now)

    return [Option({key: value} if size(value) else {}, size(value)) for value in values]


def _now(scenario: Scenario, key: str, matchups: list[Matchup]) -> Any:
    for matchup in matchups[:-1]:
        try:
            return scenario.value(key, matchup)
        except InputError:
            continue
    return scenario.value(key, matchups[-1])


def axes_of(scenario: Scenario, aim: Aim) -> dict[str, list[Option]]:
    matchups = [scenario.matchup(target.a, target.b) for target in aim.targets]
    if aim.vary:
        ranges = read_ranges(scenario, aim.vary, MOST_CANDIDATES).items()
        axes = {
            key: _range_axis(key, _now(scenario, key, matchups), values) for key, values in ranges
        }
    elif aim.rules_only:
        axes = {
            parameter.label: _parameter_axis(parameter)
            for parameter in switch_parameters(matchups[0])
        }
        for key, spec in fields_of(scenario.system.rules).items():
            if spec.ruling and spec.kind in ("flag", "word"):
                axes[key] = _range_axis(key, scenario.value(key, matchups[0]), list(spec.readings))
    else:
        parameters = [
            parameter
            for matchup in matchups
            for parameter in ship_parameters(matchup, scenario.system.tunable)
        ]
        axes = {parameter.label: _parameter_axis(parameter) for parameter in parameters}
    names = {key: {fold(part) for part in (key, *key.rpartition(".")[::2])} for key in axes}
    for lock in aim.lock:
        if not any(fold(lock) in each for each in names.values()):
            raise unknown(
                "thing to lock",
                lock,
                [*axes, *dict.fromkeys(p for key in axes for p in key.split("."))],
            )
    locked = set(map(fold, aim.lock))
    axes = {
        k: axis
        for k, axis in axes.items()
        if not names[k] & locked and not (aim.rules_only and scenario.whose(k))
    }
    if not axes:
        raise InputError("nothing is left to change: every key is locked or ruled out.")
    return axes


def tune(lab: Lab, aim: Aim) -> TuneResult:
    ranges = read_ranges(lab.scenario, aim.vary, MOST_CANDIDATES)
    lab = lab.beside({key: each} for key, values in ranges.items() for each in values)
    scenario, targets = lab.scenario, aim.targets
    matchups = [scenario.matchup(target.a, target.b) for target in targets]
    narrowest = min(target.high - target.low for target in targets)
    if (needed := math.ceil((2 * SURE / narrowest) ** 2)) > MOST_BATTLES:
        raise InputError(
            f"a tolerance of {narrowest / 2:g} needs {needed:,} battles. The limit is {MOST_BATTLES:,}."
        )
    axes = axes_of(scenario, aim)
    search = Search(lab, list(axes.values()), targets, aim.max_stalemate, whole=bool(aim.vary))
    found = search.run(aim.proposals, len(search.counts) if aim.vary else LARGEST)
    shown = found or search.nearest(aim.proposals)
    played = [matchup for each in shown for matchup in each.matchups]
    games = iter(adapted(lab.doing("Checking the fixes"), played))
    rosters = _roster_effects(lab.doing("Checking the rest of the roster"), shown, matchups)
    slacks = iter(slack_of(lab.doing("Checking the experts"), played))
    matchups = lab.each_ready(matchups, apart=True)
    baselines = lab.doing("Playing it as it stands", last=True).each(matchups, counted=False)
    entries = [
        _entry(
            scenario, each, aim, matchups, [(next(games), next(slacks)) for _ in targets], roster
        )
        for each, roster in zip(shown, rosters, strict=True)
    ]
    return {
        **header("tune"),
        **matchups[0].to_dict(),
        "seed": lab.seed,
        "confirmed_with_seed": search.fresh_seed,
        "targets": [
            {
                "a": m.sides[0].label,
                "b": m.sides[1].label,
                "low": t.low,
                "high": t.high,
                "baseline": brief(m, tally),
            }
            for t, m, tally in zip(targets, matchups, baselines, strict=True)
        ],
        "max_stalemate": aim.max_stalemate,
        "reached": bool(found),
        "proposals": entries if found else [],
        "nearest": [] if found else entries,
        "search": {
            "keys": list(axes),
            "vary": ranges,
            "lock": list(aim.lock),
            "rules_only": aim.rules_only,
            "grid": float(sum(search.counts)),
            "candidates": len(search.tried),
            "battles": search.battles,
            "complete_to_size": search.complete_to,
        },
        "notes": scenario.system.caveats(matchups[0]),
    }


def _entry(
    scenario: Scenario,
    found: Candidate,
    aim: Aim,
    before: list[Matchup],
    checks: list[tuple[Game, Slack | None]],
    roster: list[RosterEffect],
) -> Proposal:
    targets = aim.targets
    results: list[Confirmed] = [
        {
            **brief(matchup, tally),
            "adapted": game,
            "undone": game["stalemate"] > aim.max_stalemate
            or not target.low <= game["score"]["value"] <= target.high,
        }
        for target, matchup, tally, (game, _) in zip(
            targets, found.matchups, found.tallies, checks, strict=True
        )
    ]
    for result, matchup, (_, slack) in zip(results, found.matchups, checks, strict=True):
        if slack:
            cast(dict[str, object], result).update(
                slack=slack, strategies=matchup.to_dict()["strategies"]
            )
    return {
        "set": found.values,
        "was": {key: _now(scenario, key, before) for key in found.values},
        "size": found.size,
        **results[0],
        "undone": any(each["undone"] for each in results),
        "targets": results,
        "rules_file": rules_file(scenario.changed(found.values), targets[0].a, targets[0].b),
        "roster": roster,
    }


def rules_file(scenario: Scenario, a: str, b: str) -> Written:
    """Every layer of house rules as one, so that the file alone gives the confirmed matchup."""
    layer = scenario.in_one_layer
    values, flat = dict(layer.values), replace(scenario, layers=(layer,))
    # In one layer a side's key beats its class's, even where a later layer had it the other way.
    sides = (each.matchup(a, b).sides for each in (scenario, flat))
    for key, wanted, got in zip(SIDES, *sides, strict=True):
        for number, (ship, merged) in enumerate(zip(wanted.ships, got.ships, strict=True), 1):
            values |= {
                f"{key}.{number}.{k}": getattr(ship, spec.attribute)
                for k, spec in fields_of(type(ship)).items()
                if ship.written[k] != merged.written[k]
            }
    return replace(layer, values=values).to_dict()


def _roster_effects(
    lab: Lab, candidates: list[Candidate], tuned: list[Matchup]
) -> list[list[RosterEffect]]:
    """What each candidate does to the roster's other matchups, those that it touches."""
    scenario, skipped = lab.scenario, [{side.fleet for side in each.sides} for each in tuned]
    changes = [
        {k: v for k, v in each.values.items() if not seat_in(k.rpartition(".")[0])}
        for each in candidates
    ]
    groups: list[list[Matchup]] = []
    owners = []
    touched = {scenario.whose(k) for each in changes for k in each}
    for pair in roster_pairs(lab):
        if len(groups) == ROSTER_PAIRS:
            break
        if not touched & {"", *map(class_key, pair)}:
            continue
        baseline = attempt(scenario, {}, *pair)
        changed = {
            i: m
            for i, each in enumerate(changes)
            if (m := attempt(scenario, each, *pair)) and m != baseline
        }
        if baseline and changed and set(pair) not in skipped:
            groups.append([baseline, *changed.values()])
            owners.append(list(changed))
    groups = lab.ready(groups)
    effects: list[list[RosterEffect]] = [[] for _ in candidates]
    for (baseline, *changed_), (before, *tallies), whose in zip(
        groups, lab.at_most(ROSTER_BATTLES).sample(groups), owners, strict=True
    ):
        for index, matchup, after in zip(whose, changed_, tallies, strict=True):
            effects[index].append(
                {
                    "a": baseline.sides[0].label,
                    "b": baseline.sides[1].label,
                    "baseline": brief(baseline, before),
                    **paired(baseline, matchup, before, after, len(groups)),
                }
            )
    return effects
