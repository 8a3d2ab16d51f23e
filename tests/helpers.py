import math
import subprocess
import sys
from pathlib import Path

import numpy as np
from typer.testing import CliRunner

from analysis.questions.battle.command import BATTLE
from weathergage._cli import app, spelt_out
from weathergage._lab import lab_of, scenario_of

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "weathergage"]
SIGMAS = 4.5  # a sound figure falls outside this about once in 150,000


def matchup(a, b, rules=None, **options):
    """Between scripts, unless a side names another strategy or `expert` is true."""
    return scenario_of({"rules": rules, "expert": False, **options}).matchup(a, b)


def column(played, name):
    """As a list, even where one number holds for every battle."""
    return np.broadcast_to(played.column(name), played.outcome.shape).astype(np.int64).tolist()


def same(one, other):
    """Two plays of the same battles agree in every column."""
    for name in ("outcome", "ending", "rounds"):
        assert np.array_equal(getattr(one, name), getattr(other, name)), name
    for name in one.columns:
        assert column(one, name) == column(other, name), name
    assert one.series == other.series


def error_of(rate, *sizes):
    """The tolerance on a rate between samples of these sizes, allowing for very rare events."""
    spread = sum(1 / size for size in sizes)
    return SIGMAS * math.sqrt(rate * (1 - rate) * spread) + 3 * spread


def standard_error(estimate):
    return (estimate["high"] - estimate["low"]) / (2 * 1.96)


def cli(*words):
    """The command line, in this process."""
    return CliRunner().invoke(app, spelt_out([str(word) for word in words]), catch_exceptions=False)


def command(*words, **more):
    return subprocess.run(
        [*COMMAND, *map(str, words)], capture_output=True, text=True, check=False, **more
    )


def refused(words, *expected):
    result = cli(*words)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1), result.stderr
    for each in expected:
        assert each in result.stderr


def lab_for(options):
    return lab_of(BATTLE, scenario_of(options), options)


def said(result):
    """Its words, however they were wrapped."""
    return " ".join(str(result).split())
