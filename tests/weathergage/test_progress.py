"""Progress is honest: it moves, it never goes back, and it promises no end that it cannot see."""

import contextlib
import os
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

import weathergage as wg
from sim.core import driver
from sim.core.progress import Progress, Status
from sim.run import worker
from tests.helpers import matchup
from weathergage import _lab
from weathergage._progress import Captions

pytestmark = pytest.mark.usefixtures("captains")

SIDES = ("sloop:raker", "frigate:brawler")
SMALL = {"battles": 300, "set": {"max_rounds": 4}}
COMMANDS = {
    "battle": lambda: wg.battle(*SIDES, **SMALL),
    "records": lambda: wg.battle(*SIDES, records="rows.csv", **SMALL),
    "precision": lambda: wg.battle(*SIDES, precision=0.01),
    "optimal": lambda: wg.battle("sloop:optimal", "sloop", **SMALL),
    "matrix": lambda: wg.matrix(play="brawler", **SMALL),
    "matrix of optimal": lambda: wg.matrix("sloop:optimal", "sloop:raker", **SMALL),
    "worth": lambda: wg.worth("sloop:brawler", "frigate:brawler", battles=300),
    "worth to a count": lambda: wg.worth(*SIDES, max=2, instead="grappler", **SMALL),
    "compare": lambda: wg.compare(*SIDES, "sloop.shoot=3", adapt=True, **SMALL),
    "compare a roster": lambda: wg.compare(variants="max_invokes=1", roster="sloop", **SMALL),
    "sweep": lambda: wg.sweep(*SIDES, "sloop.shoot=1..2", adapt=True, **SMALL),
    "weights": lambda: wg.weights(*SIDES, **SMALL),
    "audit": lambda: wg.audit(*SIDES, **SMALL),
    "tune": lambda: wg.tune(
        *SIDES, vary="sloop.shoot=1..6", battles=1000, roster=["sloop", "frigate"]
    ),
    "solve": lambda: wg.solve("sloop:optimal", "sloop", set={"max_rounds": 2, "max_invokes": 1}),
    "advise": lambda: wg.advise("sloop", "sloop", set={"max_rounds": 2, "max_invokes": 1}),
}
# Shows every status at once, however quick the machine.
EAGER = """
import time
from weathergage import _progress
_progress.FIRST_SECONDS, _progress.EVERY_SECONDS = 0, 0.001
with _progress.progress_bar() as progress:
    progress.step("Playing <b>[red]x", last=True)(0.5)
    time.sleep(1.5)
"""


@pytest.fixture
def shown(monkeypatch, here):
    statuses = []
    monkeypatch.setattr(
        _lab, "progress_bar", lambda: contextlib.nullcontext(Progress(statuses.append))
    )
    return statuses


def steps(statuses):
    """In the order that they end. Solving for `optimal` comes in the middle of playing."""
    by_start = {}
    for each in statuses:
        by_start[each.began] = [*by_start.pop(each.began, ()), each]
    return list(by_start.values())


@pytest.mark.end_to_end
@pytest.mark.parametrize("name", COMMANDS)
def test_no_work_follows_a_step_with_a_time_left(name, shown, cache):
    COMMANDS[name]()
    *earlier, final = steps(shown)
    assert not any(step[0].last for step in earlier)
    for step in (*earlier, final):
        done = [each.done for each in step]
        assert done == sorted(done)
        assert 0 == done[0] <= done[-1] <= 1
    assert final[-1].done == pytest.approx(1)


@pytest.mark.parametrize(
    "case",
    [
        matchup("galleon", "galleon", {"max_rounds": 400}),
        matchup("4xsloop", "4xfrigate"),
        matchup("sloop", "frigate", system="tempo"),
    ],
    ids=["a long duel", "a fleet", "tempo"],
)
def test_the_share_done_follows_the_work_within_one_chunk(case, monkeypatch):
    """Work is counted in lanes and rounds, first moves included, so no clock is involved."""
    work, said, advance = [0], [], driver.advance

    def counted(engine, state, *rest):
        work.append(work[-1] + len(state.progress.going) + driver.PYTHON_LANES)
        advance(engine, state, *rest)

    monkeypatch.setattr(driver, "advance", counted)
    run = worker.Run((case,), 0, 0, 10_000, first_moves=1000)
    worker.play([run], lambda done: said.append((done, work[-1])))
    assert len(said) == len(work) - 1
    assert max(abs(done - so_far / work[-1]) for done, so_far in said) < 0.2


def test_workers_report_through_one_gauge(shown, eager_workers):
    wg.battle(*SIDES, battles=6000, jobs=2)
    (step,) = steps(shown)
    assert len({each.done for each in step}) > 4
    assert step[-1].done == pytest.approx(1)


@pytest.mark.parametrize(
    ("done", "last", "words"),
    [
        (0.25, True, "Playing: 25%, about 0:00:30 left"),
        (1.0, True, "Playing: 99%, about 0:00:01 left"),
        (0.01, True, "Playing: 1%, 0:01:10 so far"),
        (0.9, False, "Playing (90% of this step), 0:01:10 so far"),
    ],
)
def test_only_the_last_step_says_how_long_is_left(done, last, words):
    assert Captions(began=0).of(Status("Playing", done, 60, last), now=70) == words


@pytest.mark.parametrize(("pace", "words"), [(1 / 32, "0:00:06 left"), (0, "0:00:28 left")])
def test_the_time_left_follows_the_latest_pace(pace, words):
    captions = Captions(began=0)
    for now in range(1, 15):
        done = min(now, 4) / 8 + max(now - 4, 0) * pace
        said = captions.of(Status("Playing", done, 0, True), now)
    assert said.endswith(words)


def test_a_terminal_gets_a_bar_and_a_pipe_gets_nothing():
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    command, env = [sys.executable, "-c", EAGER], os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(command, stderr=theirs, env=env), open(ours, "rb", 0) as terminal:
        os.close(theirs)
        written = b""
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while part := terminal.read(4096):
                written += part
    assert b"Playing <b>[red]x: 50%, " in written
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""


def test_a_notebook_gets_a_bar_that_clears_itself():
    notebook, drawn = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(EAGER)]), []

    class Watching(NotebookClient):
        def process_message(self, msg, cell, cell_index):
            drawn.append(msg["content"].get("data", {}).get("text/html", ""))
            return super().process_message(msg, cell, cell_index)

    Watching(notebook, kernel_name="python3").execute()
    assert any('<progress value="0.500"></progress> Playing &lt;b&gt;' in each for each in drawn)
    assert not any(each.get("data") or each.get("text") for each in notebook.cells[0].outputs)
