"""How far to trust an expert: what a challenger, trained against one side's play, gains."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from analysis.experiments.experts import EFFORTS, NO_EFFORT, playing
from analysis.experiments.lab import Lab
from analysis.experiments.solvable import games_for, solving
from analysis.results import BattleResult, Estimate, Margin, Slack, TrainResult, header
from analysis.stats import estimates
from analysis.stats.summary import brief
from sim.commands import TryInstead
from sim.core.driver import SIDES
from sim.errors import InputError
from sim.learn.inputs import cued
from sim.run.trainer import Training
from sim.scenario.matchup import GOALS, Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.strategy.lists import OPTIMAL, UNTRAINED

_SHARE = 0.3  # of the work that the expert had
_BATTLES, _FEWEST = 24_000, 5000  # for a duel; fewer, if the command itself plays few
_CHALLENGERS = 32  # the first of their numbers, among a seed's trainings


def _fresh(lab: Lab, offset: int, battles: int) -> Lab:
    return replace(lab, seed=(lab.seed + offset) % 2**63, battles=max(battles, 1), precision=None)


def _challenge(lab: Lab, matchup: Matchup, side: int) -> Training:
    """It takes the other seat, and starts from the expert that sat there, so as to find its gaps."""
    was = matchup.sides[1 - side].strategy.learned
    if was:
        pupil = replace(UNTRAINED, learned=replace(was, digests=(), networks=()))
        contest = matchup.with_strategy(pupil, 1 - side)
    else:
        contest = cued(matchup.with_strategy(UNTRAINED, 1 - side))
    training = lab.experts.training((contest,), _CHALLENGERS + side, _SHARE)
    return replace(training, begun=lab.experts.learners.get(was.digests[0], b"") if was else b"")


def _rivals(contest: Matchup, seat: int) -> list[Matchup]:
    """The same contest with each script as the challenger."""
    scripts = Scenario.of(contest.system).scripts(not contest.is_duel, every=bool(contest.scene))
    scripts = list(dict.fromkeys([*scripts, *map(contest.keen, scripts)]))
    return [contest.with_strategy(each, seat) for each in scripts]


def _or_rivals(lab: Lab, contests: Sequence[Matchup]) -> list[Matchup]:
    """Each contest, or the same with a rival that does clearly better than its challenger.

    A challenger starts from the expert, and may share a rut that a script is not in.
    """
    seats = [1, 0] * (len(contests) // 2)
    groups = [
        [contest, *_rivals(contest, seat)] for contest, seat in zip(contests, seats, strict=True)
    ]
    sampled = lab.doing("Trying the scripts").sample(groups, counted=False)
    chosen = []
    for group, (_, *tallies), seat in zip(groups, sampled, seats, strict=True):
        worth = [abs(seat - each) for each in GOALS[group[0].goal]]
        gains = [0.0, *(estimates.difference(each["joint"], worth)["low"] for each in tallies)]
        chosen.append(group[gains.index(max(gains))])
    return chosen


def _solved(lab: Lab, matchup: Matchup) -> Slack:
    """A best reply leaves nothing to gain. Perfect play against it gains at least what it won."""
    assert matchup.system.solving
    value, perfect = (
        matchup.system.solving.solver(lab.runner.jobs).value,
        lab.scenario.strategy(OPTIMAL),
    )
    gains = [0.0, 0.0]
    for side in (0, 1):
        if not matchup.sides[1 - side].strategy.optimal:
            now, best = (
                value(each, report=lab.doing("Solving for the slack").report())
                for each in (matchup, matchup.with_strategies(perfect, perfect))
            )
            gains[side] = abs(now - best)
    return {"a": estimates.exactly(gains[0]), "b": estimates.exactly(gains[1])}


def slack_of(lab: Lab, matchups: Sequence[Matchup]) -> list[Slack | None]:
    """For matchups that are ready; None where no side plays `expert`, or the game is a coarse one."""
    wanted = [m for m in matchups if any(map(lab.scenario.plays_expert, m.sides)) and not m.coarse]
    found = {m: _solved(lab, m) for m in wanted if m.has_optimal}
    learned = [m for m in wanted if not m.has_optimal]
    challenges = [_challenge(lab, matchup, side) for matchup in learned for side in (0, 1)]
    networks = lab.experts.train(challenges, lab.doing("Training challengers").step)
    trained = [playing(c.matchups[0], n) for c, n in zip(challenges, networks, strict=True)]
    ships = max((len(side.ships) for each in learned for side in each.sides), default=1)
    battles = min(_BATTLES, max(2 * lab.most, _FEWEST)) // ships
    contests = iter(_or_rivals(_fresh(lab, 4, battles // 12), trained))
    groups = [[matchup, next(contests), next(contests)] for matchup in learned]
    trial = _fresh(lab, 2, battles).doing("Playing the challengers", True)
    for (matchup, *_), (_, a, b) in zip(groups, trial.sample(groups, counted=False), strict=True):
        worth = GOALS[matchup.goal]
        found[matchup] = {
            "a": _gain(estimates.difference(a["joint"], [1 - each for each in worth])),
            "b": _gain(estimates.difference(b["joint"], worth)),
        }
    return [found.get(each) for each in matchups]


def _gain(found: Estimate) -> Estimate:
    """A challenger that does worse shows no slack, and never less than none."""
    return estimates.estimate(
        *(max(each, 0.0) for each in (found["value"], found["low"], found["high"]))
    )


def battle(lab: Lab, matchup: Matchup, with_slack: bool = False) -> BattleResult:
    """For a matchup that is ready. The slack takes as long as all the rest, unless it is 0."""
    with_slack |= all(side.strategy.optimal for side in matchup.sides)
    experts = lab.experts.effort != NO_EFFORT and any(map(lab.scenario.plays_expert, matchup.sides))
    if not (with_slack and experts):
        return lab.results([matchup])[0]
    result = lab.doing("Playing").results([matchup])[0]
    slack = slack_of(lab, [matchup])[0]
    return cast(BattleResult, {**result, **_covering(result, slack, matchup), "slack": slack})


def _covering(found: Margin, slack: Slack | None, matchup: Matchup) -> Margin:
    """A margin is no less than what a challenger has gained in the seat of an expert."""
    if not slack or (margin := found.get("margin")) is None:
        return {}
    seats = zip((slack["b"], slack["a"]), matchup.sides, strict=True)
    gains = (gain["value"] for gain, side in seats if side.strategy.learned)
    return {"margin": round(max([margin, *gains]), 3)}


def _from_solved(lab: Lab, asked: Matchup, score: float) -> float:
    """How far a score is from what `battle` gives, where that solves the duel. Else 0."""
    if (game := games_for([[asked]], EFFORTS[lab.experts.effort])[0]) is None:
        return 0.0
    (tally,) = lab.doing("Checking with the solver").each([solved := solving(asked, game)], False)
    truth = brief(solved, tally)
    ends = (abs(score - truth["score"]["low"]), abs(score - truth["score"]["high"]))
    return round(max(ends) + (truth.get("margin") or 0), 3)


def train(lab: Lab, a: str, b: str) -> TrainResult:
    matchup = lab.scenario.matchup(a, b)
    if not matchup.untrained:
        raise TryInstead(
            "there is nothing to learn, as both sides name a strategy. Leave one out, as in",
            ["train", matchup.sides[0].fleet, matchup.sides[1].label],
        )
    if matchup.has_optimal:
        raise InputError(
            f"train learns without the solver, so neither side can play {OPTIMAL}. Leave that out; "
            "afterwards, solve can set the saved expert against it."
        )
    learned = [SIDES[side] for side in matchup.untrained]
    asked, (matchup,) = matchup, lab.each_ready([matchup], solver=False)
    (tally,) = lab.doing("Playing").each([matchup], counted=False)
    (slack,) = slack_of(lab, [matchup])
    assert slack
    found = brief(matchup, tally)
    if (margin := _covering(found, slack, matchup).get("margin")) is not None:
        found["margin"] = max(margin, _from_solved(lab, asked, found["score"]["value"]))
    return {
        **header("train"),
        **matchup.to_dict(),
        "seed": lab.seed,
        **found,
        "learned": learned,
        "slack": slack,
        "notes": matchup.system.caveats(matchup),
    }
