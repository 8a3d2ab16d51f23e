"""Answering a view: playing a slice of its battles, and showing what is known so far.

Tallies travel as text that the page never reads, as their sums can outgrow JavaScript's numbers.
"""

import contextlib
import json
from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import Any, cast

from analysis.present.blocks import Block, Picture, Text
from analysis.questions.battle.view import outcome_bars
from analysis.questions.voyage import log
from analysis.questions.voyage.records import legs_in
from sim.core.driver import SIDES
from sim.errors import InputError
from sim.run.tally import merged
from sim.run.worker import Played, Run
from sim.scenario.matchup import Matchup
from sim.scenario.strategy.lists import OPTIMAL
from sim.scenario.voyage.definition import Voyage
from weathergage._browser import relay
from weathergage._browser.legs import picks_in
from weathergage._browser.plans import glance_at, planned
from weathergage._browser.questions import Call, call_of, saved_expert_is_unfit, with_scripts
from weathergage._browser.setup import TRAINED, Setup, among, files_of, fleet_of
from weathergage._browser.shown import shown, terms
from weathergage._browser.turns import turns_of
from weathergage._commands import KINDS
from weathergage._restored import damage_told, lab_behind
from weathergage._result import Result

_MATCHUP = ("rules", "ships", "modifiers", "charms", "house", "scene")
_STALE = (
    "Warning: the expert trained for other ships or rules than these, so it may play less well."
)
_UNFIT = "The saved expert was made for rules with other choices, so expert plays in its place."
# The parts of an encounter or a voyage that its pages do not show. A link goes without them.
_UNSHOWN = (
    "experts",
    "challengers",
    "inputs",
    "request",
    "by_round",
    "shared",
    "single_attack",
    "rules_file",
    "passage",
)
_BUILT = ("encounter", "voyage")
_SHOWN_METRICS = ("cost", "winner")
_PROVISIONAL = (
    "Provisional figures. They may move a long way, once the expert has worked out its play."
)


def _glanced(run: Run, stop: int) -> Run:
    """Without the worth of acting first, which would play every round twice more."""
    return replace(run, stop=min(stop, run.stop), first_moves=0)


def play(view: str, setup: Setup, start: int, stop: int, glance: bool = False) -> dict[str, Any]:
    runs = [
        _glanced(run, stop) if glance else replace(run, start=start, stop=stop)
        for run in planned(view, setup).runs
    ]
    return {"tallies": json.dumps(relay.here().run(runs))}


def provisional(view: str, setup: Setup, by: str) -> dict[str, Any]:
    """A first picture, `by` scripts or the starting weights. It has no verdict, as they may be far out."""
    if by == "scripts":
        with among(files_of(setup)):
            setup = with_scripts(setup)
    call, runs = found = planned(view, setup, provisional=True)
    played = relay.here().run([_glanced(run, glance_at(found.matchups)) for run in runs])
    with among(files_of(setup)):
        data = relay.finished(call, played, final=False)._data
    picture = _parts(data)[0][-1]
    return {"blocks": shown([Text(_PROVISIONAL, "lead"), picture])}


def _summed(one: Played, other: Played) -> Played:
    return [list(map(merged, *pair)) for pair in zip(one, other, strict=True)]


def _exact_odds(setup: Setup, call: Call, matchup: Matchup) -> str:
    """The command for perfect play of this battle, where there is such a thing."""
    if not (matchup.system.solving and matchup.is_duel):
        return ""
    sides = [f"{fleet_of(setup, key)}:{OPTIMAL}" for key in SIDES]
    exact = call.given(battles=None, seed=None, strategies=None)
    return replace(exact, name="solve", sides=sides).command


def _trained_for_another(setup: Setup, data: Mapping[str, Any], call: Call) -> bool:
    if f"{TRAINED}.json" not in call.options.get("strategies", ()):
        return False
    saved = json.loads(setup["trained"])
    return any(saved.get(key) != data.get(key) for key in _MATCHUP)


def _parts(data: Any) -> tuple[list[Block], list[Block]]:
    """What stands beside the verdict, which ends with the first picture; and all the rest."""
    kind = KINDS[data["kind"]]
    if data["kind"] == "compare":  # its one variant is named for files that the visitor never made
        (variant,) = data["variants"]
        data = data | {"variants": [variant | {"name": "your house rules"}]}
    told, details = kind.told(data), kind.details(data)
    if data["kind"] == "compare":
        both = {"without the house rules": data["baseline"], "with them": variant["result"]}
        details.insert(0, outcome_bars("outcomes", "How battles turn out", both))
    details.sort(key=lambda each: isinstance(each, Picture) and each.name == "lengths")
    first = [each for each in details if isinstance(each, Picture)][:1]
    words = [each for each in told if isinstance(each, Text)]
    rest = (each for each in (*told, *details) if not isinstance(each, Text) and each not in first)
    return [*words, *first], list(rest)


def _brief(data: Any) -> Any:
    if isinstance(data, list):
        return list(map(_brief, data))
    if not isinstance(data, dict):
        return round(data, 6) if isinstance(data, float) else data
    if "metrics" in data:
        data = data | {
            "metrics": {"a": {key: data["metrics"]["a"].get(key, {}) for key in _SHOWN_METRICS}}
        }
    # The keys below these are the user's own, and may be any word.
    own = ("house", "charms", "strategies", "set")
    return {k: v if k in own else _brief(v) for k, v in data.items() if k not in _UNSHOWN}


def _answer(result: Result, setup: Setup, call: Call) -> dict[str, Any]:
    data = cast(Any, result._data)
    (lead, *rest), details = _parts(data)
    warnings = [_STALE] if _trained_for_another(setup, data, call) else []
    warnings += [_UNFIT] if saved_expert_is_unfit(setup) else []
    blocks = [lead, *(Text(each, "warning") for each in warnings), *rest]
    is_built, is_a_log = call.name in _BUILT, call.name == "replay"
    if call.voyage:  # its pages have the small table, and all the other words
        blocks, details = [*blocks[: 1 + len(warnings)], blocks[-1]], details[1:]
    elif is_built:
        blocks, details = blocks[: 1 + len(warnings)], []
    return {
        "blocks": shown(
            each for each in blocks if not (isinstance(each, Text) and each.style == "log")
        ),
        "details": [] if is_a_log else shown(details),
        "terms": terms([*blocks, *details], call.scenario()),
        "command": call.command,
        "learned": bool(data.get("trainings")),
        "exact": _exact_odds(setup, call, Matchup.from_dict(data)) if call.name == "battle" else "",
        "turns": turns_of(data) if is_a_log else [],
        "handout": result._text("html") if is_built else "",
        "picks": picks_in(data) if call.voyage else {},
        "brief": json.dumps(_brief(data), separators=(",", ":")) if is_built else "",
    }


def recall(view: str, setup: Setup, kept: str, brief: str) -> dict[str, Any]:
    """An encounter or a voyage that was built before. One that came in a link has only its `brief`."""
    with among(files_of(setup)):
        call = call_of(view, setup)
        with contextlib.suppress(InputError), damage_told():
            data = json.loads(kept or brief)
            if data["kind"] == call.name in _BUILT:
                return _answer(Result(data), setup, call) | {"kept": kept}
    raise InputError("the opponents that came with this setup are damaged. Build them again.")


def night(kept: str, number: int) -> dict[str, Any]:
    """One of a result's voyages, roll by roll."""
    with lab_behind(data := json.loads(kept), relay.here()) as lab:
        voyage = Voyage.read(data["voyage"], lab.scenario)
        told = log.told(lab, voyage, legs_in(data, lab.experts.played), number)
    return {"blocks": shown(log.answer(told))}


def show(view: str, setup: Setup, tallies: list[str], final: bool) -> dict[str, Any]:
    """With no tallies, it does all the work. `kept` is their sum, or the result if that is final."""
    played = reduce(_summed, map(json.loads, tallies)) if tallies else None
    with among(files_of(setup)):
        call = call_of(view, setup)
        result = relay.finished(call, played, final) if played else relay.whole(call)
        kept = result._text("json") if final else json.dumps(played)
        return _answer(result, setup, call) | {"kept": kept}
