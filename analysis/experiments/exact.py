"""Exact odds, and how a script measures up to perfect play."""

from itertools import count

from analysis.stats.estimates import exactly
from analysis.stats.summary import Data, header
from sim.errors import InputError
from sim.spec.matchup import GOALS, Matchup
from sim.spec.scenario import Scenario
from sim.spec.strategy import OPTIMAL
from sim.system import OUTCOMES, Progress, Solver


def solver_for(scenario: Scenario, a: str, b: str) -> Solver:
    system = scenario.system
    if system.solver is None:
        a, b = (side.removesuffix(f":{OPTIMAL}") for side in (a, b))
        raise InputError(
            f"cannot solve it exactly: the {system.name} system's states have no bound on their "
            "number, and the limit is a few million. Sample it instead: "
            f"weathergage battle {a} {b} --system {system.name}"
        )
    return system.solver()


def _solved(solver: Solver, matchup: Matchup, progress: Progress | None) -> Data:
    found = solver.solve(matchup, progress)
    score = sum(rate * worth for rate, worth in zip(found.rates, GOALS[matchup.goal], strict=True))
    return {
        "a": matchup.sides[0].label,
        "b": matchup.sides[1].label,
        "exact": True,
        "rates": dict(zip(OUTCOMES, map(exactly, found.rates), strict=True)),
        "score": exactly(min(score, 1.0)),
        "rounds": {"mean": found.rounds, "low": found.rounds, "high": found.rounds},
    }


def solve(scenario: Scenario, a: str, b: str, progress: Progress | None = None) -> Data:
    solver = solver_for(scenario, a, b)
    matchup = scenario.matchup(a, b)
    solved = _solved(solver, matchup, progress)
    return {
        **header("solve"),
        **solved,
        **matchup.to_dict(),
        "notes": scenario.system.caveats(matchup),
    }


class _Steps:
    """One progress bar across several solutions."""

    def __init__(self, progress: Progress | None, steps: int) -> None:
        self.progress, self.steps, self.begun = progress, steps, count()

    def next(self) -> Progress | None:
        progress, step = self.progress, next(self.begun)
        if progress is None:
            return None
        return lambda done, total: progress(1000 * step + 1000 * done // total, 1000 * self.steps)


def verdicts(
    scenario: Scenario, a: str, b: str, steps: _Steps | None = None, both: bool = True
) -> Data:
    """The same two ships as scripted, with a's best reply (and b's, if `both`), and played perfectly."""
    solver, matchup = solver_for(scenario, a, b), scenario.matchup(a, b)
    (mine, theirs), best = (side.strategy for side in matchup.sides), scenario.strategy(OPTIMAL)
    plays = {
        "scripted": (mine, theirs),
        "a_replies": (best, theirs),
        "b_replies": (mine, best),
        "perfect": (best, best),
    }
    if not both:
        del plays["b_replies"]
    solver.check(matchup)
    return {
        key: _solved(solver, matchup.with_strategies(*pair), steps.next() if steps else None)
        for key, pair in plays.items()
    }


def advise(scenario: Scenario, a: str, b: str, progress: Progress | None = None) -> Data:
    solver, matchup = solver_for(scenario, a, b), scenario.matchup(a, b)
    best, scripts = scenario.strategy(OPTIMAL), scenario.scripts()
    own = matchup.sides[0].strategy
    scripts += [own] if own not in scripts and not own.optimal else []
    perfect = matchup.with_strategies(best, best)
    allowed = solver.actions(matchup)
    steps = _Steps(progress, 4 + len(scripts) + len(allowed))
    found = verdicts(scenario, a, b, steps)
    playbook, top = solver.playbook(perfect), found["perfect"]["score"]["value"]

    played = []
    for script in scripts:
        solved = _solved(solver, matchup.with_strategies(script, best), steps.next())
        score, stalemate = solved["score"]["value"], solved["rates"]["stalemate"]["value"]
        played.append(
            {
                "strategy": script.name,
                "score": score,
                "stalemate": stalemate,
                "gives_away": max(top - score, 0.0),
            }
        )
    actions = []
    for action in allowed:
        score = solver.value(perfect, action, steps.next())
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
