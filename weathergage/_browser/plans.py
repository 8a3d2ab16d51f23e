"""Planning a view's answer: how long it is, what must be learned first, and how it is played."""

import base64
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from analysis.experiments.experts import NO_EFFORT
from analysis.experiments.solvable import work_to_solve
from analysis.questions.voyage.request import VoyageRequest
from sim.run.trainer import Training
from sim.run.worker import Run
from sim.scenario.matchup import Matchup
from weathergage._browser import relay
from weathergage._browser.questions import Call, call_of
from weathergage._browser.setup import Setup, among, files_of
from weathergage._files.voyage import read_voyage

_SLICED = ("battle", "compare", "matrix")
_LONG = 10**8  # ships' turns, at most: a quarter of a minute or more
_AT_ONCE, _FEWEST, _MOST_AT_A_GLANCE = 10**5, 100, 1000  # a glance: in turns, and in battles
_BY_A_NETWORK = 4  # times the work
_IN_PYTHON = 40_000  # a turn costs as much there as it does for so many battles in numpy
_SOLUTIONS_AT_HAND = 2
_MOST_TO_SOLVE = 12.0  # of the solver's work. Its solution then takes some 300 MB


class Planned(NamedTuple):
    call: Call
    runs: Sequence[Run]

    @property
    def matchups(self) -> list[Matchup]:
        return [each for run in self.runs for each in run.matchups]


def planned(view: str, setup: Setup, provisional: bool = False) -> Planned:
    """Where it is `provisional`, each expert plays from the starting weights."""
    return _planned(view, json.dumps(setup), provisional)


@lru_cache(maxsize=2)
def _planned(view: str, text: str, provisional: bool) -> Planned:
    setup = json.loads(text)
    with among(files_of(setup)):
        call = call_of(view, setup).given(effort=NO_EFFORT if provisional else None)
        return Planned(call, relay.runs_of(call))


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


def glance_at(matchups: Sequence[Matchup]) -> int:
    """The battles that can be played at once."""
    return min(max(_AT_ONCE // _work(matchups), _FEWEST), _MOST_AT_A_GLANCE)


def _sized(found: Planned) -> dict[str, Any]:
    """Solved play is sliced only if it is long, and if its solutions stay at hand from slice to slice."""
    battles, matchups = found.runs[0].battles, found.matchups
    long, solved = _is_long(matchups, battles), sum(each.has_optimal for each in matchups)
    return {
        "kind": "whole" if solved > _SOLUTIONS_AT_HAND * long else "sliced",
        "battles": battles,
        "matchups": len(matchups),
        "long": long,
        "glance": glance_at(matchups),
    }


def _whole(long: bool = False) -> dict[str, Any]:
    return {"kind": "whole", "battles": 1, "matchups": 1, "long": long}


def _is_too_large(matchups: Sequence[Matchup]) -> bool:
    return any(work_to_solve(each) > _MOST_TO_SOLVE for each in matchups if each.has_optimal)


def _is_slow_to_glance(matchups: Sequence[Matchup]) -> bool:
    """With the starting weights. Each choice costs them far more Python than it does a script."""
    return len(matchups) > 2 or not all(each.is_duel and each.system.solving for each in matchups)


def plan(view: str, setup: Setup) -> dict[str, Any]:
    """`show` works out a `whole` answer by itself. One for `experts` is planned again by `ready`."""
    with among(files_of(setup)):
        call = call_of(view, setup)
        scenario = call.scenario()
        if call.voyage:  # so that a mistake is told at once, and not at a click
            file = read_voyage(call.voyage)
            scenario = replace(scenario, legs=len(file.legs))
            VoyageRequest.read(call.own | {"voyage": file.read(scenario, {})}, scenario)
        if call.name not in _SLICED:
            if call.name != "replay":
                return _whole(long=True)
            matchups = [scenario.matchup(call.sides[0], call.sides[1])]
        else:
            matchups = (found := planned(view, setup, provisional=True)).matchups
    if _is_too_large(matchups):
        return {"kind": "solver", "command": call.command}
    sides = (side for each in matchups for side in each.sides)
    learning = any(side.strategy.is_expert and not side.strategy.optimal for side in sides)
    if call.name == "replay":
        size, glances = _whole(_is_long(matchups, 1)), []
    else:
        size, glances = _sized(found), ["scripts"] * _is_slow_to_glance(matchups) + ["weights"]
    return size | {"kind": "experts", "glances": glances} if learning else size


def _trainings(view: str, setup: Setup) -> list[Training]:
    with among(files_of(setup)):
        # A replay is one of the battle's battles.
        return relay.trainings_of(call_of("battle" if view == "replay" else view, setup))


def trainings(view: str, setup: Setup) -> dict[str, Any]:
    """Each one's key, which is the same in any view or setup that needs that training."""
    return {"keys": [each.key.hex() for each in _trainings(view, setup)]}


def train(view: str, setup: Setup, number: int) -> dict[str, Any]:
    (learner,) = relay.here().train([_trainings(view, setup)[number]], "Training")
    return {"learner": base64.b64encode(learner).decode()}


def ready(view: str, setup: Setup, learners: list[str]) -> dict[str, Any]:
    """Gives this worker what others have learned."""
    for training, learner in zip(_trainings(view, setup), learners, strict=True):
        training.keep(base64.b64decode(learner))
    return _whole() if view == "replay" else _sized(planned(view, setup))
