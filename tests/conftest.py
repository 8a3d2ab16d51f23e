import functools
import gc
import os
from contextlib import nullcontext
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, Phase, settings
from typer.main import get_command

from analysis.experiments import experts, exploitability, solvable
from analysis.questions.advise import playbook
from analysis.questions.encounter import screening
from analysis.questions.encounter.command import ENCOUNTER
from analysis.questions.overview import command as overview
from analysis.questions.voyage import adjusting, planning
from sim.learn import habits
from sim.run import machine, runner
from sim.scenario.scenario import Scenario
from weathergage import _lab, _study

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    report_multiple_bugs=False,
    phases=(Phase.explicit, Phase.generate, Phase.shrink),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Modules last until the exit, and searching them for garbage slows every test."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    """No test reads or writes the user's cache."""
    os.environ["WEATHERGAGE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True, scope="session")
def _one_core():
    """The tests keep every core busy already, so only those that ask for workers get any."""
    os.environ["LOKY_MAX_CPU_COUNT"] = "1"


@pytest.fixture(autouse=True, scope="session")
def _command_line_built_once():
    """typer's runner would build it anew for every call."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("typer.testing._get_command", functools.cache(get_command))
        yield


@pytest.fixture(autouse=True, scope="session")
def _brief_training():
    """One short rollout, and few battles for a challenger, a playbook or an encounter."""
    with pytest.MonkeyPatch.context() as patch:
        for effort in experts.EFFORTS:
            patch.setitem(experts.EFFORTS, effort, 0.001)
        patch.setattr(solvable, "_BOUNDS", ((100, 50),))  # so that short duels are still solved
        patch.setattr(experts, "_IN_LEGS", replace(experts._IN_LEGS, legs=1, passes=1))
        patch.setattr(exploitability, "_BATTLES", 1000)
        patch.setattr(playbook, "_TRIED", 600)
        patch.setattr(playbook, "_WATCHED", 300)
        patch.setattr(screening, "SCREENING", 200)
        patch.setattr(screening, "CLOSE_LOOK", 600)
        patch.setattr(habits, "_STARTS", 1)
        patch.setattr(habits, "_RUNS", 3)
        patch.setattr(habits, "_BATTLES", 3000)
        patch.setattr(planning, "FITTED_TO", 1000)
        patch.setattr(adjusting, "BATTLES", 500)
        patch.setitem(vars(ENCOUNTER), "battles", 1000)
        yield


@pytest.fixture(autouse=True, scope="session")
def _no_kernel():
    """Running a report's notebook takes seconds, so only its own test does."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_study, "executed", lambda notebook, *_: nullcontext(lambda: notebook))
        yield


@pytest.fixture(autouse=True, scope="session")
def _no_probes():
    """An overview solves a duel for each stat of each ship, so only the tests of that do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(overview, "backfires", lambda *_: [])
        yield


@pytest.fixture(scope="module")
def captains():
    """As if every call had --no-expert, for tests in which the play does not matter."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_lab, "_EXPERT", replace(_lab._EXPERT, default=False))
        yield


@pytest.fixture
def unsolved(monkeypatch):
    """Every expert learns."""
    monkeypatch.setattr(solvable, "_BOUNDS", ((0, 0),))
    monkeypatch.setattr(solvable, "_AT_LAST_IN", 0)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WEATHERGAGE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def eager_workers(monkeypatch):
    """Small runs would otherwise stay in this process, and prove nothing about workers."""
    monkeypatch.setattr(machine, "WORTH_WORKERS", 0)
    monkeypatch.setattr(runner, "chunk_of", lambda run: 1500)


@pytest.fixture
def few_scripts(monkeypatch):
    """Where every script meets every other, and it does not matter which does best."""
    every = Scenario.scripts
    monkeypatch.setattr(Scenario, "scripts", lambda *given, **more: every(*given, **more)[:3])


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
