"""What the user set that had no effect on a command's battles."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from analysis.experiments.compare import what_happened
from analysis.experiments.lab import Lab
from sim.errors import InputError
from sim.run.runner import Runner
from sim.run.tally import Tally
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.unused import dead_rules, outranked, ruleless, settings_of, unmatched

_GLANCE, _TRIAL, _FEWEST = 200, 5000, 200  # battles: first, then in all, and for each matchup
_MOST_TRIED = 1000  # matchups


def idle_settings(lab: Lab) -> list[str]:
    """Once the work is done, so that a setting which only a variant needs is seen to matter."""
    if not (matchups := list(lab.seen)):
        return []
    lab, notes = lab.doing("Checking the settings"), []
    for layer in lab.scenario.layers:
        for name, whom, undo in settings_of(lab.scenario, layer):
            if why := unmatched(whom, matchups) or (undo and _untried(lab, matchups, undo)):
                within = f" in {layer.origin}" * bool(layer.origin and layer.house)
                notes.append(f"{name}{within} has no effect: {why}.")
        notes += outranked(layer, matchups, lab.scenario)
        notes += ruleless(layer, matchups, lab.scenario)
    return [*notes, *dead_rules(lab.scenario, matchups)]


def _scripted(scenario: Scenario, matchup: Matchup) -> list[Matchup]:
    """Play that is solved or learned would change with any setting, so the scripts stand in."""
    unscripted = [n for n, side in enumerate(matchup.sides) if not side.strategy.scripted]
    scripts = Scenario.of(scenario.system).scripts(not matchup.is_duel, every=bool(matchup.scene))
    scripts = list(dict.fromkeys([*map(matchup.keen, scripts), *scripts]))
    return (
        [matchup.with_strategy(each, *unscripted) for each in scripts] if unscripted else [matchup]
    )


def _untried(
    lab: Lab, matchups: Sequence[Matchup], undo: Callable[[Matchup], Matchup]
) -> str | None:
    """Plays with the setting and without, on the same dice, until a battle goes differently."""
    groups: list[list[Matchup]] = []
    try:
        for matchup in matchups:
            if (other := undo(matchup)) != matchup:
                for played in _scripted(lab.scenario, matchup):
                    groups.append(
                        [played, other.with_strategies(*(side.strategy for side in played.sides))]
                    )
                    matchup.system.check(groups[-1][1])
            if len(groups) > _MOST_TRIED:
                return None
        battles = max(_TRIAL // max(len(groups), 1), _FEWEST)
        # A glance settles most, and is too short to show as a step.
        glance = replace(lab, battles=_GLANCE, precision=None, runner=Runner(jobs=1))
        for some, trial in (
            (groups[:1], glance),
            (groups[1 :: len(groups) // 8 + 1], glance),
            (groups, replace(lab, battles=battles, precision=None)),
        ):
            sampled = trial.sample(some)
            if any(_differ(*tallies) for tallies in sampled):
                return None
    except InputError:  # without it there is no battle, so it matters
        return None
    return (
        f"without it, none of {battles * len(groups):,} trial battles went differently"
        if groups
        else None
    )


def _differ(one: Tally, other: Tally) -> bool:
    """In what both count: a house rule may have counters of its own."""
    one, other = what_happened(one), what_happened(other)
    return any(one[key] != other[key] for key in one.keys() & other.keys())
