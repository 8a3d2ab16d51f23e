"""The smallest whole-number change that makes a fair fight, and whether it would last."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import cast

from analysis.command import Command
from analysis.experiments.adapt import adapted
from analysis.experiments.inputs import opening, rules_file
from analysis.experiments.lab import MOST_BATTLES, Lab
from analysis.present.blocks import Block
from analysis.present.kinds import NothingToSave, ResultKind
from analysis.present.render import toml_text
from analysis.questions.tune import answer, view
from analysis.questions.tune.axes import (
    Axes,
    Candidate,
    Grid,
    axes_of,
    is_strong,
    under,
    unlocked,
    value_now,
)
from analysis.questions.tune.constraints import Target, TuneConstraints
from analysis.questions.tune.limit import Limit
from analysis.questions.tune.request import NAMED, TuneRequest
from analysis.questions.tune.result import Confirmed, Proposal, RosterEffect, TuneResult
from analysis.questions.tune.roster.answer import RosterAnswer
from analysis.questions.tune.roster.classes import class_axes
from analysis.questions.tune.roster.search import RosterSearch
from analysis.questions.tune.search import SURE, Search, Trial
from analysis.questions.tune.side_effects import roster_effects
from analysis.questions.tune.strong import SCREENING, StrongSearch, in_character
from analysis.results import Game
from analysis.stats import estimates
from analysis.stats.games import solve_game
from analysis.stats.summary import brief, summary
from sim.errors import InputError
from sim.run.tally import Tally
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import FIGHT
from sim.scenario.settings.fields import plain

_IN_HASTE = 2000  # battles, for what must still be played once the search has been stopped


def checked_axes(scenario: Scenario, request: TuneRequest) -> Axes:
    """Raises InputError, before any battle, for an aim that cannot be met."""
    narrowest = min(target.high - target.low for target in request.targets)
    if (needed := math.ceil((2 * SURE / narrowest) ** 2)) > MOST_BATTLES:
        raise InputError(
            f"a tolerance of {narrowest / 2:g} needs {needed:,} battles. The limit is {MOST_BATTLES:,}."
        )
    before = request.matchups(scenario)
    if request.keeps_character:
        return unlocked(scenario, class_axes(scenario), request)
    axes = axes_of(
        scenario,
        request,
        not request.whole_roster
        and (is_strong(before) or request.rules_only or bool(request.constraints.wishes)),
    )
    if request.constraints.wishes:
        changed = (each.asked for each in Grid(scenario, axes, request.targets).single_changes())
        request.constraints.check(request.targets, list(zip(before, *changed, strict=True)))
    return axes


def _searches(lab: Lab, request: TuneRequest, limit: Limit) -> list[tuple[Axes, Search]]:
    """Scripts try the named house rules last, as a caller may read only a proposal's `set`."""
    axes, strong = checked_axes(lab.scenario, request), is_strong(request.matchups(lab.scenario))
    if request.whole_roster:
        return [(axes, RosterSearch(lab, axes, request, limit))]
    plain = {key: each for key, each in axes.items() if not key.startswith(f"{NAMED}.")}
    twice = plain not in ({}, axes) and not (strong or request.vary or request.constraints.wishes)
    kind = StrongSearch if strong else Search
    return [
        (each, kind(lab, Grid(lab.scenario, each, request.targets), request, limit))
        for each in [plain] * twice + [axes]
    ]


def tune(lab: Lab, request: TuneRequest) -> TuneResult:
    if request.whole_roster and lab.scenario.system.scenes:  # or most pairs would only stall
        lab = replace(lab, scenario=lab.scenario.staged(FIGHT))
    scenario, limit = lab.scenario, Limit(request.time, request.interruptible, request.stopped)
    before, searches = request.matchups(scenario), _searches(lab, request, limit)
    strong = is_strong(before)
    lab.seen.update(dict.fromkeys(before))
    (axes, search), rosters, too_slow = searches[0], list[list[RosterEffect]](), None
    with limit.applied():
        for axes, search in searches:  # noqa: B007  # the last one that ran is the one shown
            search.run()
            if search.found:
                break
        if not request.whole_roster:
            limit.step()
            candidates = [each.candidate for each in search.proposals or search.nearest]
            step = lab.doing("Checking the rest of the roster")
            rosters, too_slow = roster_effects(step, candidates[: 1 if strong else None], before)
    lab = lab.at_most(_IN_HASTE) if limit.stopped else lab
    baseline = _baseline(lab, search, before)
    shown = search.proposals or search.nearest or ([baseline] if limit.stopped else [])
    entries = [
        _entry(lab, search, each, roster)
        for each, roster in zip(shown, chain(rosters, repeat([])), strict=False)
    ]
    constraints, (looked_at, judged) = request.constraints, search.effort
    return {
        **opening("tune", lab, baseline.matchups[0]),
        "confirmed_with_seed": search.fresh_seed,
        "targets": [
            {
                "a": m.sides[0].label,
                "b": m.sides[1].label,
                "low": t.low,
                "high": t.high,
                "baseline": brief(m, tally),
                "confirmed": baseline.confirmed,
            }
            for t, m, tally in zip(
                request.targets, baseline.matchups, baseline.tallies, strict=True
            )
        ],
        "max_stalemate": constraints.max_stalemate,
        "wishes": {
            "rounds": list(constraints.rounds) if constraints.rounds else None,
            "require": [{"key": key, "low": lo, "high": hi} for key, lo, hi in constraints.require],
        },
        "reached": bool(search.found),
        "proposals": entries if search.found else [],
        "nearest": [] if search.found else entries,
        "search": {
            "keys": list(axes),
            "vary": request.vary,
            "lock": list(request.lock),
            "rules_only": request.rules_only,
            "grid": float(sum(search.grid.counts)),
            "candidates": looked_at,
            "battles": sum(each.battles for _, each in searches),
            "complete_to_size": search.complete_to,
            "judged": judged,
            "time": request.time,
            "stopped": limit.stopped,
            "pairs_left_out": 0 if request.whole_roster else too_slow,
        },
        "whole_roster": search.roster_under(baseline),
    }


def _baseline(lab: Lab, search: Search, before: list[Matchup]) -> Trial:
    if found := search.as_it_stands:
        return found
    candidate, strong = Candidate((), {}, [], 0, before), is_strong(before)
    if strong:
        lab, before = lab.at_most(SCREENING), lab.experts.pretrained(before, learning=False)
    tallies = lab.doing("Playing it as it stands").each(before)
    return Trial(candidate, before, not strong, tallies)


def _confirmed(
    target: Target, constraints: TuneConstraints, matchup: Matchup, tally: Tally, game: Game
) -> Confirmed:
    data, (_, _, *wished) = summary(matchup, tally, 0), constraints.readings(matchup, tally)
    rounds = data["rounds"]
    return {
        **brief(matchup, tally),
        "rates": data["rates"],
        "rounds": estimates.reading(rounds["mean"], rounds["low"], rounds["high"]),
        "wished": {band.key: each for band, each in zip(constraints.wishes, wished, strict=True)},
        "adapted": game,
        "undone": game["stalemate"] > constraints.max_stalemate
        or not target.low <= game["score"]["value"] <= target.high,
    }


def _game(lab: Lab, asked: Matchup, matchup: Matchup, tally: Tally) -> Game:
    a, b = (side.strategy for side in asked.sides)
    if all(each.untrained or each.optimal for each in (a, b)):  # they have adapted already
        return solve_game([a.name], [b.name], [[brief(matchup, tally)]])
    return adapted(lab.doing("Checking the fixes"), [matchup])[0]


def _entry(lab: Lab, search: Search, trial: Trial, roster: list[RosterEffect]) -> Proposal:
    request = search.request
    scenario, found, first = lab.scenario, trial.candidate, request.targets[0]
    played = zip(request.targets, found.asked, trial.matchups, trial.tallies, strict=True)
    results = [
        _confirmed(target, request.constraints, matchup, tally, _game(lab, asked, matchup, tally))
        for target, asked, matchup, tally in played
    ]
    slacks: Sequence[object] = trial.slacks or [None] * len(results)
    for result, matchup, slack in zip(results, trial.matchups, slacks, strict=True):
        if is_strong(found.asked):
            strategies = matchup.to_dict()["strategies"]
            cast(dict[str, object], result).update(
                slack=slack,
                strategies=strategies,
                solved=matchup.has_optimal and not matchup.coarse,
            )
    before, changed = request.matchups(scenario), under(scenario, found.named).changed(found.values)
    return {
        "set": plain(found.values),
        "house_rules": found.named,
        "was": {key: plain(value_now(scenario, key, before)) for key in found.values},
        "size": found.size,
        "in_character": in_character(before, found.asked),
        "confirmed": trial.confirmed,
        **results[0],
        "undone": any(each["undone"] for each in results),
        "targets": results,
        "rules_file": rules_file(changed, first.a, first.b),
        "roster": roster,
        "mended": search.roster_under(trial),
    }


def _proposal_file(data: TuneResult) -> str:
    if not data["proposals"]:
        raise NothingToSave("nothing reaches the target, so there is no proposal to save.")
    return toml_text(data["proposals"][0]["rules_file"], data["system"], "--rules")


def _answer(data: TuneResult) -> list[Block]:
    return RosterAnswer(data).answer() if data.get("whole_roster") else answer.tune(data)


def _details(data: TuneResult) -> list[Block]:
    picture, *tables = view.tune(data)
    return [*(RosterAnswer(data).details() if data.get("whole_roster") else [picture]), *tables]


TUNE = Command(
    "tune",
    TuneRequest,
    tune,
    [ResultKind("tune", _answer, _details, as_toml=_proposal_file, usual_form="toml")],
    help={"out": "Write the best proposal as a rules file; or, as .json, the result."},
    needs_training=True,
    searches=True,
    in_study=True,
)
