"""How scripts and actions measure up to perfect play."""

from collections.abc import Iterator

from analysis.experiments.lab import Lab
from analysis.experiments.solvable import solving
from analysis.questions.advise.result import ActionRow, AdviseResult, ScriptRow
from analysis.questions.solve.command import solved_odds, solving_of
from analysis.results import Solved, header
from sim.scenario.strategy.lists import OPTIMAL, Strategy


def _steps(lab: Lab, steps: int) -> Iterator[Lab]:
    """Solutions differ too much in length for one bar to be honest about them all."""
    return (lab.doing(f"Solving {step} of {steps}") for step in range(1, steps + 1))


def verdicts(
    lab: Lab, a: str, b: str, steps: Iterator[Lab] | None = None, both: bool = True
) -> dict[str, Solved]:
    """The same two ships as scripted, with a's best reply (and b's, if `both`), and played perfectly."""
    scenario, steps = lab.scenario, steps or _steps(lab, 3 + both)
    solver = solving_of(scenario.system, a, b).solver(lab.runner.jobs)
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
            found[same] = solved_odds(solver, matchup.with_strategies(*same), step)
        named[key] = found[same].copy()
        named[key]["a"], named[key]["b"] = (side.label for side in played.sides)
    return named


def advise(lab: Lab, a: str, b: str) -> AdviseResult:
    scenario = lab.scenario
    solver = solving_of(scenario.system, a, b).solver(lab.runner.jobs)
    matchup = solving(scenario.matchup(a, b))
    best, scripts = scenario.strategy(OPTIMAL), scenario.scripts()
    own = matchup.sides[0].strategy
    scripts += [own] if own not in scripts and own.scripted else []
    perfect = matchup.with_strategies(best, best)
    allowed = solver.actions(matchup)
    steps = _steps(lab, 5 + len(scripts) + len(allowed))
    found = verdicts(lab, a, b, steps)
    playbook = solver.playbook(perfect, next(steps).report())
    top = found["perfect"]["score"]["value"]

    played: list[ScriptRow] = []
    for script in scripts:
        solved = solved_odds(solver, matchup.with_strategies(script, best), next(steps))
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
