"""What the verdict hangs on: `sweep` for chosen numbers, `weights` for stats, `audit` for rulings."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from itertools import product
from typing import Annotated, Any, Self

from analysis.command import Command, PairRequest
from analysis.experiments.adapt import adapted
from analysis.experiments.contrasts import contrasts
from analysis.experiments.inputs import opening
from analysis.experiments.lab import Lab
from analysis.experiments.parameters import attempt, read_ranges, ship_parameters
from analysis.options import ADAPT, VARY
from analysis.present.expert import LEARNED_APART
from analysis.present.kinds import ResultKind
from analysis.questions.sensitivity import answer, view
from analysis.questions.sensitivity.result import (
    AuditResult,
    Ruling,
    SweepResult,
    Trial,
    Weight,
    WeightsResult,
)
from analysis.results import DECIDED, Brief, Paired, Settings
from analysis.stats.summary import brief
from sim.errors import InputError, place
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import Setting, fields_of, plain

MOST_POINTS = 2500


@dataclass(frozen=True)
class SweepRequest(PairRequest):
    """How does the score move as numbers change?

    `vary` is `"KEY=1..6"`, a list of such, or a dict. A voyage may take the place of the two sides.

    >>> vary = {"a.shoot": [2, 3], "b.pilot": range(1, 4), "first": ["a", "b"]}
    >>> table = wg.sweep("sloop:raker", "frigate:brawler", vary, battles=1000).to_frame()
    >>> len(table), table.groupby("a.shoot")["score"].mean().is_monotonic_increasing
    (12, True)
    """

    vary: Annotated[Mapping[str, list[Setting]], VARY] = field(default_factory=dict)
    _: KW_ONLY
    adapt: Annotated[bool, ADAPT] = False

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        ranges = read_ranges(scenario, given.get("vary") or (), MOST_POINTS)
        return super().read({**given, "vary": plain(ranges)}, scenario)


def sweep(lab: Lab, request: SweepRequest) -> SweepResult:
    a, b, ranges, adapt = request.a, request.b, dict(request.vary), request.adapt
    scenario, baseline = lab.scenario, lab.scenario.matchup(a, b)
    if not ranges:
        raise InputError("sweep has 0 keys to vary. Allowed: one or more, each after --vary.")
    now = {key: scenario.settings.value(key, baseline) for key in ranges}
    points = [dict(zip(ranges, values, strict=True)) for values in product(*ranges.values())]
    lab.check_size(len(points))
    with place("--vary"):
        matchups = [scenario.changed(point).matchup(a, b) for point in points]
    (matchups,) = lab.ready([matchups])
    tallies = (lab.doing("Playing") if adapt else lab).each(matchups, counted=False)
    games = adapted(lab, matchups) if adapt else [None] * len(points)
    return {
        **opening("sweep", lab, baseline),
        "vary": ranges,
        "now": plain(now),
        "points": [
            {"set": point, **brief(matchup, tally), "adapted": game}
            for point, matchup, tally, game in zip(points, matchups, tallies, games, strict=True)
        ],
    }


def _tried(
    lab: Lab, request: PairRequest, changes: list[Settings | None]
) -> tuple[Matchup, Brief, list[Trial | None]]:
    """The baseline as it was played, its result, and each change against it.

    A change that makes no legal matchup gives None.
    """
    a, b = request.a, request.b
    matchups = [attempt(lab.scenario, each, a, b) for each in changes]
    ((played, *variants),) = lab.ready([[lab.scenario.matchup(a, b), *filter(None, matchups)]])
    baseline, found = contrasts(lab, played, variants)
    results = iter(found)
    return (
        played,
        baseline,
        [
            {"set": plain(each), **next(results)} if m and each is not None else None
            for each, m in zip(changes, matchups, strict=True)
        ],
    )


def _size(trial: Paired | None) -> float:
    return abs(trial["difference"]["value"]) if trial else 0.0


@dataclass(frozen=True)
class WeightsRequest(PairRequest):
    """What is one more point of each stat worth?

    >>> table = wg.weights("sloop:raker", "frigate:brawler", battles=2000).to_frame()
    >>> print(table.set_index("stat").loc["sloop.shoot", "one_up"] > 0.05)
    True
    """


def weights(lab: Lab, request: WeightsRequest) -> WeightsResult:
    matchup = lab.scenario.matchup(request.a, request.b)
    parameters = ship_parameters(
        matchup, [key for key, spec in fields_of(matchup.system.ship).items() if spec.stat]
    )
    matchup, baseline, trials = _tried(
        lab, request, [parameter.turned(by) for parameter in parameters for by in (1, -1)]
    )
    rows: list[Weight] = [
        {
            "key": parameter.label,
            "value": plain(next(iter(parameter.values.values()))),
            "up": up,
            "down": down,
        }
        for parameter, up, down in zip(parameters, trials[::2], trials[1::2], strict=True)
    ]
    rows.sort(key=lambda row: -max(_size(row["up"]), _size(row["down"])))
    return {**opening("weights", lab, matchup), "baseline": baseline, "weights": rows}


@dataclass(frozen=True)
class AuditRequest(PairRequest):
    """Which of our rulings does the verdict hang on?

    >>> table = wg.audit("sloop:raker", "frigate:brawler", battles=1000).to_frame()
    >>> {"reading", "difference", "verdict"} <= set(table.columns)
    True
    """


def audit(lab: Lab, request: AuditRequest) -> AuditResult:
    matchup = lab.scenario.matchup(request.a, request.b)
    system = matchup.system
    questions: list[tuple[str, str, str, Settings | None]] = [
        ("ruling", key, spec.ruling, {key: reading})
        for key, spec in fields_of(system.rules).items()
        for reading in (spec.readings if spec.ruling else ())
        if reading != getattr(matchup.rules, spec.attribute)
    ]
    questions += [
        (
            "stand-in",
            parameter.label,
            f"Is our stand-in for {parameter.label} right?",
            parameter.turned(by),
        )
        for parameter in ship_parameters(matchup, system.tuning.stand_ins)
        for by in (1, -1)
    ]
    matchup, baseline, trials = _tried(lab, request, [change for *_, change in questions])
    lead = baseline["score"]["value"] - 0.5
    rows: list[Ruling] = [
        {
            "kind": kind,
            "key": key,
            "question": question,
            **trial,
            "flips": lead * (trial["score"]["value"] - 0.5) < 0 and trial["verdict"] in DECIDED,
        }
        for (kind, key, question, _), trial in zip(questions, trials, strict=True)
        if trial
    ]
    rows.sort(key=lambda row: (-_size(row), not row["came_into_play"]))
    return {
        **opening("audit", lab, matchup),
        "baseline": baseline,
        "rulings": rows,
        "no_switch": list(system.tuning.unswitched_rulings),
    }


_kind = partial(ResultKind, learned=LEARNED_APART)
SWEEP = Command("sweep", SweepRequest, sweep, [_kind("sweep", answer.sweep, view.sweep)])
WEIGHTS = Command(
    "weights", WeightsRequest, weights, [_kind("weights", answer.weights, view.weights)]
)
AUDIT = Command("audit", AuditRequest, audit, [_kind("audit", answer.audit, view.audit)])
