"""`solve`: the exact odds of a duel."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from analysis.command import Command, MatchupRequest
from analysis.experiments.lab import Lab, single_attacks
from analysis.experiments.solvable import solving
from analysis.present.kinds import ResultKind
from analysis.questions.battle.command import as_a_fight
from analysis.questions.solve import view
from analysis.results import Solved, SolveResult, header
from analysis.stats.estimates import exactly
from analysis.stats.summary import USUALLY, round_by
from sim.commands import TryInstead
from sim.core.driver import OUTCOMES
from sim.scenario.matchup import GOALS, Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.strategy.lists import OPTIMAL
from sim.system import Solver, Solving, System

_LONG = 3.0  # of the solver's work


def solving_of(system: System, a: str, b: str) -> Solving:
    if system.solving is None:
        a, b = (side.removesuffix(f":{OPTIMAL}") for side in (a, b))
        raise TryInstead(
            f"cannot solve it exactly: the {system.name} system's states have no bound on their "
            "number, and the limit is a few million. Sample it instead:",
            ["battle", a, b],
        )
    return system.solving


def solved_odds(solver: Solver, matchup: Matchup, lab: Lab) -> Solved:
    lab.seen[matchup] = None
    found = solver.solve(matchup, lab.report())
    score = sum(rate * worth for rate, worth in zip(found.rates, GOALS[matchup.goal], strict=True))
    rounds, odds = found.rounds, found.odds.sum(axis=0, dtype=float).tolist()
    by_ending = dict(zip(matchup.endings, odds, strict=True))
    solved: Solved = {
        "a": matchup.sides[0].label,
        "b": matchup.sides[1].label,
        "exact": True,
        "rates": dict(zip(OUTCOMES, map(exactly, found.rates), strict=True)),
        "score": exactly(min(score, 1.0)),
        "rounds": {"mean": rounds, "low": rounds, "high": rounds, "shares": found.lengths},
        "endings": {name: exactly(min(sum(each), 1.0)) for name, each in by_ending.items()},
        "ways": None,
    }
    if matchup.scene:
        lengths = found.odds.sum(axis=1, dtype=float).T.tolist()
        solved["ways"] = {
            key: {
                "endings": {name: exactly(min(e[n], 1.0)) for name, e in by_ending.items() if e[n]},
                "usually_by": round_by(USUALLY, lengths[n]),
            }
            for n, key in enumerate(OUTCOMES)
        }
    return solved


@dataclass(frozen=True)
class SolveRequest(MatchupRequest):
    """The exact odds of a Fate duel. A strategy may be optimal.

    >>> round(wg.solve("sloop", "frigate", scene="escape").score.value, 3)
    0.636
    """

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        solving_of(scenario.system, given["a"], given["b"])  # before `optimal` is found unknown
        return super().read(given, scenario)


def solve(lab: Lab, request: SolveRequest) -> SolveResult:
    scenario = lab.scenario
    solver = solving_of(scenario.system, request.a, request.b).solver(lab.runner.jobs)
    solver.check(solving(request.matchup))
    (matchup,) = lab.each_ready([request.matchup], exactly=True)
    # A fight may follow, which is next to nothing only beside a long solution.
    is_last = matchup.scene is not None or solver.work(matchup) > _LONG
    solved = solved_odds(solver, matchup, replace(lab, last=is_last))
    result: SolveResult = {
        **header("solve"),
        **solved,
        **matchup.to_dict(),
        "notes": scenario.system.caveats(matchup),
        "single_attack": single_attacks([matchup])[0],
        "fight": None,
    }
    if fought := as_a_fight(matchup, solved):
        odds = solved_odds(
            solver, fought, replace(lab.doing("Solving it as a fight", True), seen={})
        )
        strategies = fought.to_dict()["strategies"]
        result["fight"] = {
            "rates": odds["rates"],
            "score": odds["score"],
            "margin": 0.0,
            "strategies": strategies,
        }
    return result


SOLVE = Command("solve", SolveRequest, solve, [ResultKind("solve", view.answer, view.details)])
