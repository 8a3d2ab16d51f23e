"""The table of commands. The command line, Python, studies, the page and `rerun` all go by it."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from analysis.command import Command, Request
from analysis.options import Argument, Option
from analysis.present.kinds import ResultKind
from analysis.questions.advise.command import ADVISE
from analysis.questions.battle.command import BATTLE, REPLAY
from analysis.questions.compare.command import COMPARE
from analysis.questions.encounter.command import ENCOUNTER
from analysis.questions.listings.command import RULES, SHIPS, STRATEGIES
from analysis.questions.matrix.command import MATRIX
from analysis.questions.overview.command import OVERVIEW
from analysis.questions.price.command import PRICE
from analysis.questions.sensitivity.command import AUDIT, SWEEP, WEIGHTS
from analysis.questions.solve.command import SOLVE
from analysis.questions.train.command import TRAIN
from analysis.questions.tune.command import TUNE
from analysis.questions.worth.command import WORTH
from analysis.report.result import report
from weathergage._options import SHARED


@dataclass(frozen=True)
class ReportRequest(Request):
    """All of it as one page, with figures and CSV tables.

    It writes `out`/index.html, and a notebook beside it.
    """

    study: Annotated[Any, Argument("STUDY", "A study file. `init` writes one to start from.")] = (
        None
    )


@dataclass(frozen=True)
class RerunRequest(Request):
    """Run a saved result again, from its file alone.

    `battles`, `precision` and `seed` may change.
    """

    result: Annotated[Any, Argument("RESULT.json", "A result that was saved with --out or --json.")]


@dataclass(frozen=True)
class InitRequest(Request):
    """Write example files and notebooks to start from.

    It returns their paths.
    """

    folder: Annotated[Any, Argument("DIR", "The folder to write them in.")]


REPORT = Command(
    "report",
    ReportRequest,
    kinds=[ResultKind("report", report)],
    battles=5000,
    help={"out": "The folder to write. Default: report."},
    needs_training=True,
)
RERUN, INIT = Command("rerun", RerunRequest), Command("init", InitRequest)

_TABLE: list[Command[Any]] = [
    ENCOUNTER,
    OVERVIEW,
    BATTLE,
    MATRIX,
    REPLAY,
    TRAIN,
    SOLVE,
    ADVISE,
    WORTH,
    COMPARE,
    SWEEP,
    WEIGHTS,
    TUNE,
    PRICE,
    AUDIT,
    REPORT,
    RERUN,
    SHIPS,
    STRATEGIES,
    RULES,
    INIT,
]
COMMANDS = {each.name: each for each in _TABLE}
KINDS = {kind.name: kind for each in _TABLE for kind in each.kinds}
_RECORDS = Option(str, "FILE", "Stream a row for each battle to .csv or .parquet.")
_STUDY = Option(str, "FILE", "Take the targets, and all else, from a study.")


def parameters_of(command: Command[Any]) -> dict[str, Option | Argument]:
    """Its request's own, the files that only it takes, and the shared options in its own words."""
    found: dict[str, Option | Argument] = command.request.declared()
    if command.records:
        found["records"] = _RECORDS
    if command.in_study:
        found["study"] = _STUDY
    for key in ("system", "force") if command is INIT else SHARED:
        found[key] = replace(SHARED[key], help=command.help.get(key, SHARED[key].help))
    return found
