"""Exact odds, and how a script measures up to perfect play."""

from collections.abc import Iterator

from analysis.experiments.lab import Lab
from analysis.experiments.solvable import solving
from analysis.results import ActionRow, AdviseResult, ScriptRow, Solved, SolveResult, header
from analysis.stats.estimates import exactly
from analysis.stats.summary import USUALLY, round_by
from sim.commands import TryInstead
from sim.core.driver import OUTCOMES
from sim.scenario.matchup import GOALS, Matchup
from sim.scenario.strategy.lists import OPTIMAL, Strategy
from sim.system import Solver


def solver_for(lab: Lab, a: str, b: str) -> Solver:
    system = lab.scenario.system
    if system.solving is None:
        a, b = (side.removesuffix(f":{OPTIMAL}") for side in (a, b))
        raise TryInstead(
            f"cannot solve it exactly: the {system.name} system's states have no bound on their "
            "number, and the limit is a few million. Sample it instead:",
            ["battle", a, b],
        )
    return system.solving.solver(lab.runner.jobs)


def _solved(solver: Solver, matchup: Matchup, lab: Lab) -> Solved:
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


def solve(lab: Lab, a: str, b: str) -> SolveResult:
    scenario = lab.scenario
    solver = solver_for(lab, a, b)
    solver.check(solving(scenario.matchup(a, b)))
    matchup = lab.matchup(a, b, exactly=True)
    solved = _solved(solver, matchup, lab)
    return {
        **header("solve"),
        **solved,
        **matchup.to_dict(),
        "notes": scenario.system.caveats(matchup),
    }


def _steps(lab: Lab, steps: int) -> Iterator[Lab]:
    """Solutions differ too much in length for one bar to be honest about them all."""
    return (lab.doing(f"Solving {step} of {steps}") for step in range(1, steps + 1))


def verdicts(
    lab: Lab, a: str, b: str, steps: Iterator[Lab] | None = None, both: bool = True
) -> dict[str, Solved]:
    """The same two ships as scripted, with a's best reply (and b's, if `both`), and played perfectly."""
    scenario, steps = lab.scenario, steps or _steps(lab, 3 + both)
    solver = solver_for(lab, a, b)
    solver.check(solving(scenario.matchup(a, b)))
    matchup = lab.matchup(a, b, exactly=True)
    (mine, theirs), best = (side.strategy for side in matchup.sides), scenario.strategy(OPTIMAL)
    plays = {
        "scripted": (mine, theirs),
        "a_replies": (best, theirs),
        "b_replies": (mine, best),
        "perfect": (best, best),
    }
    if not both:
        del plays["b_replies"]
    # An expert is `optimal` under another name, and one solution does for both.
    found: dict[tuple[Strategy, ...], Solved] = {}
    named = {}
    for key, pair in plays.items():
        played, same = matchup.with_strategies(*pair), tuple(best if s.optimal else s for s in pair)
        step = next(steps)
        if same not in found:
            found[same] = _solved(solver, matchup.with_strategies(*same), step)
        named[key] = found[same].copy()
        named[key]["a"], named[key]["b"] = (side.label for side in played.sides)
    return named


def advise(lab: Lab, a: str, b: str) -> AdviseResult:
    scenario = lab.scenario
    solver, matchup = solver_for(lab, a, b), solving(scenario.matchup(a, b))
    best, scripts = scenario.strategy(OPTIMAL), scenario.scripts()
    own = matchup.sides[0].strategy
    scripts += [own] if own not in scripts and own.scripted else []
    perfect = matchup.with_strategies(best, best)
    allowed = solver.actions(matchup)
    steps = _steps(lab, 5 + len(scripts) + len(allowed))
    found = verdicts(lab, a, b, steps)
    playbook, top = (
        solver.playbook(perfect, next(steps).report()),
        found["perfect"]["score"]["value"],
    )

    played: list[ScriptRow] = []
    for script in scripts:
        solved = _solved(solver, matchup.with_strategies(script, best), next(steps))
        score, stalemate = solved["score"]["value"], solved["rates"]["stalemate"]["value"]
        played.append(
            {
                "strategy": script.name,
                "score": score,
                "stalemate": stalemate,
                "gives_away": max(top - score, 0.0),
            }
        )
    actions: list[ActionRow] = []
    for action in allowed:
        score = solver.value(perfect, action, next(steps).report())
        actions.append({"action": action, "score_without": score, "worth": max(top - score, 0.0)})
    return {
        **header("advise"),
        **matchup.to_dict(),
        "exact": True,
        "verdicts": found,
        "playbook": playbook,
        "scripts": sorted(played, key=lambda row: row["gives_away"]),
        "actions": sorted(actions, key=lambda row: -row["worth"]),
        "notes": scenario.system.caveats(matchup),
    }
