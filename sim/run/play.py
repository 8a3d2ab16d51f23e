"""From matchups to finished battles: the system's engine and policies, under the driver."""

from collections.abc import Sequence

from sim.core import driver
from sim.core.dice import Dice
from sim.core.driver import Battles
from sim.core.progress import Report, ignore
from sim.spec.matchup import Matchup
from sim.system import Event, Resources


def play(
    matchups: Sequence[Matchup],
    seed: int,
    start: int,
    stop: int,
    *,
    counted: bool = True,
    wide: bool = False,
    events: list[Event] | None = None,
    resources: Resources | None = None,
    report: Report = ignore,
) -> Battles:
    """The same battles of one matchup, or of each of several of one kind, end to end.

    With `events`, a single battle is recorded there.
    """
    system = matchups[0].system
    engine, dice = system.engine(matchups, wide, events), Dice.of(seed, start, stop, len(matchups))
    state, policies = engine.start(dice), system.policies(matchups[0], resources or Resources())
    counters = driver.counters_for(engine, state, runs=len(matchups), on=counted, wide=wide)
    return driver.finish(engine, state, policies, dice, counters, report)
