"""Running a command whose battles are played elsewhere, a slice at a time.

The command is run once to learn what it wants played, and again whenever there are tallies to show.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import Any

from sim.core.progress import Progress
from sim.run.machine import Machine
from sim.run.runner import Runner
from sim.run.trainer import Training
from sim.run.worker import Played, Run
from weathergage._browser.questions import Call
from weathergage._result import Result

PROGRESS = ContextVar[Progress]("progress")
TEAM = ContextVar[Machine | None]("team", default=None)


class _Wanted(Exception):
    def __init__(self, work: Sequence[Run] | Sequence[Training]) -> None:
        self.work = work


class _Relay(Runner):
    """It passes the first runs on, and plays any that follow."""

    def __init__(self, played: Played | None) -> None:
        super().__init__(1, None, PROGRESS.get())
        self._played, self._first = played, True

    def run(self, runs: Sequence[Run], step: str = "Playing", last: bool = False) -> Played:
        if not self._first:
            return super().run(runs, step, last)
        if self._played is None:
            raise _Wanted(runs)
        self._first = False
        return self._played


class _TrainingRelay(Runner):
    """It passes the first trainings on, and plays nothing."""

    def train(self, trainings: Sequence[Training], step: str) -> list[bytes]:
        raise _Wanted(trainings)

    def run(self, runs: Sequence[Run], step: str = "Playing", last: bool = False) -> Played:
        raise _Wanted([])


def here() -> Runner:
    return Runner(1, None, PROGRESS.get(), machine=TEAM.get())


def whole(call: Call) -> Result:
    return call.answered_by(here(), final=True)


def _first_work(call: Call, runner: Runner) -> Any:
    try:
        call.answered_by(runner, final=False)
    except _Wanted as wanted:
        return wanted.work
    raise AssertionError(f"{call.name} played no battles")


def runs_of(call: Call) -> list[Run]:
    """Experts that have yet to train do so first."""
    return list(_first_work(call, _Relay(None)))


def trainings_of(call: Call) -> list[Training]:
    return list(_first_work(call, _TrainingRelay(1, None, PROGRESS.get())))


def finished(call: Call, played: Played, final: bool) -> Result:
    return call.answered_by(_Relay(played), final)
