"""Answering a view: planning it, playing a slice of its battles, and showing what is known so far.

Tallies travel as text that the page never reads, as their sums can outgrow JavaScript's numbers.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import islice
from typing import Any, NamedTuple, cast

from analysis.experiments.experts import NO_EFFORT
from analysis.present.blocks import Block, Picture, Text
from analysis.present.views import view as view_of
from analysis.present.views.battle import outcome_bars
from analysis.present.views.side_by_side import before_and_after, side_by_side
from sim.core.driver import SIDES
from sim.errors import InputError
from sim.run.tally import merged
from sim.run.worker import Played, Run
from sim.spec.matchup import Matchup
from sim.spec.strategy import OPTIMAL
from weathergage._browser import relay
from weathergage._browser.questions import Call, calls_of, training, without_house_rules
from weathergage._browser.setup import TRAINED, TRAINED_WITHOUT, Setup, among, files_of, fleet_of
from weathergage._browser.shown import shown, terms
from weathergage._result import Result

SLICED = ("battle", "compare", "matrix")
_LONG = 10**8  # ships' turns, at most: a quarter of a minute or more
_AT_ONCE, _FEWEST, _MOST_AT_A_GLANCE = 10**5, 100, 1000  # a glance: in turns, and in battles
_BY_A_NETWORK = 4  # times the work
_IN_PYTHON = 40_000  # a turn costs as much there as it does for so many battles in numpy
_MATCHUP = ("rules", "ships", "modifiers", "charms", "house", "scene")
_STALE = (
    "Warning: the expert trained for other ships or rules than these, so it may play less well."
)


class Planned(NamedTuple):
    call: Call
    runs: Sequence[Run]


def planned(view: str, setup: Setup) -> list[Planned]:
    return _planned(view, json.dumps(setup))


@lru_cache(maxsize=1)
def _planned(view: str, text: str) -> list[Planned]:
    setup = json.loads(text)
    with among(files_of(setup)):
        return [Planned(each, relay.wanted_by(each)) for each in calls_of(view, setup)]


def needs_the_solver(call: Call) -> bool:
    scenario = call.scenario()
    strategies = [scenario.side(each).strategy for each in call.sides]
    strategies += [scenario.strategy(call.own["play"])] if "play" in call.own else []
    return any(each.optimal for each in strategies)


def _turns(matchup: Matchup) -> int:
    """At most, in one battle."""
    return sum(len(side.ships) for side in matchup.sides) * matchup.rules.max_rounds


def _work(matchups: Sequence[Matchup]) -> int:
    """For a battle of each."""
    return sum(_turns(each) * (_BY_A_NETWORK if each.networks else 1) for each in matchups)


def _is_long(matchups: Sequence[Matchup], battles: int) -> bool:
    engines = {each.system.kind_of(each) or each: _turns(each) for each in matchups}
    in_python = _IN_PYTHON * (sum(engines.values()) + len(matchups))
    return battles * _work(matchups) + in_python > _LONG


def plan(view: str, setup: Setup) -> dict[str, Any]:
    """An answer that is `whole` is not made of slices: `show` works it all out."""
    with among(files_of(setup)):
        call = calls_of(view, setup)[-1]
        if needs_the_solver(call):
            return {"kind": "solver", "command": call.given(effort=None).command}
        if call.name not in SLICED:
            long = call.name != "replay" or _is_long(
                [call.scenario().matchup(call.sides[0], call.sides[1])], 1
            )
            return {"kind": "whole", "battles": 1, "matchups": 1, "long": long}
    runs = [run for each in planned(view, setup) for run in each.runs]
    matchups = [each for run in runs for each in run.matchups]
    return {
        "kind": "sliced",
        "battles": runs[0].battles,
        "matchups": len(matchups),
        "long": _is_long(matchups, runs[0].battles),
        "glance": min(max(_AT_ONCE // _work(matchups), _FEWEST), _MOST_AT_A_GLANCE),
    }


def play(view: str, setup: Setup, start: int, stop: int, glance: bool = False) -> dict[str, Any]:
    """A glance leaves out the worth of acting first, which would play every round twice more."""
    runs = [
        replace(run, start=start, stop=stop, first_moves=0 if glance else run.first_moves)
        for each in planned(view, setup)
        for run in each.runs
    ]
    return {"tallies": json.dumps(relay.here().run(runs))}


def _summed(one: Played, other: Played) -> Played:
    return [list(map(merged, *pair)) for pair in zip(one, other, strict=True)]


def results_of(view: str, setup: Setup, played: Played, final: bool) -> list[tuple[Call, Result]]:
    """Each call as it would have to be typed, and its result."""
    left, found = iter(played), []
    for call, runs in planned(view, setup):
        with among(files_of(setup)):
            result = relay.finished(call, list(islice(left, len(runs))), final)
        found.append((as_typed(call, result), result))
    return found


def as_typed(call: Call, result: Result) -> Call:
    return call.given(effort=NO_EFFORT) if "effort" in result._data else call


def _exact_odds(setup: Setup, call: Call, matchup: Matchup) -> str:
    """The command for perfect play of this battle, where there is such a thing."""
    if not (matchup.system.solving and matchup.is_duel):
        return ""
    sides = [f"{fleet_of(setup, key)}:{OPTIMAL}" for key in SIDES]
    exact = call.given(battles=None, seed=None, strategies=None, effort=None)
    return replace(exact, name="solve", sides=sides).command


def _trained_for_another(setup: Setup, data: Mapping[str, Any], call: Call) -> bool:
    saved = {
        f"{TRAINED}.json": setup["trained"],
        f"{TRAINED_WITHOUT}.json": setup["trained_without"],
    }
    experts = (
        json.loads(saved[each]) for each in call.options.get("strategies", ()) if each in saved
    )
    return any(each.get(key) != data.get(key) for each in experts for key in _MATCHUP)


def _blocks(data: Any) -> list[Block]:
    """The page shows the pictures in order, and the first beside the verdict."""
    blocks = view_of(data)
    if data["kind"] == "compare":
        both = before_and_after(data["baseline"], data["variants"][0]["result"])
        blocks.insert(1, outcome_bars("outcomes", "How battles turn out", both))
    return sorted(blocks, key=lambda each: isinstance(each, Picture) and each.name == "lengths")


def show(view: str, setup: Setup, tallies: list[str], final: bool) -> dict[str, Any]:
    """`kept` is all that a later `show` or `download` needs of it."""
    if tallies:
        played = reduce(_summed, map(json.loads, tallies))
        found, kept = results_of(view, setup, played, final), json.dumps(played)
    else:
        with among(files_of(setup)):
            (call,) = calls_of(view, setup)
            result = relay.whole(call)
        found, kept = [(as_typed(call, result), result)], result._text("json")
    (call, result), datas = found[-1], [cast(Any, each._data) for _, each in found]
    lead, *rest = side_by_side(*datas) if datas[1:] else _blocks(datas[0])
    stale = any(_trained_for_another(setup, each._data, own) for own, each in found)
    blocks = [lead, *[Text(_STALE, "item")] * stale, *rest]
    with among(files_of(setup)):
        return {
            "blocks": shown(blocks),
            "terms": terms(blocks, call.scenario()),
            "commands": [each.command for each, _ in found],
            "exact": _exact_odds(setup, call, Matchup.from_dict(datas[-1]))
            if call.name == "battle"
            else "",
            "events": [
                {key: each[key] for key in ("round", "text", "details")}
                for each in datas[-1].get("events", ())
            ],
            "handout": result._text("html") if call.name == "encounter" else "",
            "kept": kept,
        }


def train(setup: Setup, house_rules: bool) -> dict[str, Any]:
    """A saved expert, for the sides that are `learned`."""
    with among(files_of(setup)):
        call = training(setup if house_rules else without_house_rules(setup))
        if needs_the_solver(call):
            raise InputError(f"neither side can play {OPTIMAL} here, as it needs the solver.")
        result = relay.whole(call)
    # A link carries it, and only `rerun` would read its challengers.
    data = {k: v for k, v in result.to_dict().items() if k not in ("challengers", "trainings")}
    return {
        "expert": json.dumps(data),
        "learned": data["learned"],
        "said": shown(view_of(result._data)[:1]),
    }
