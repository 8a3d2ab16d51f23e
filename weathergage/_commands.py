"""The table of commands. The command line, Python, studies, the page and `rerun` all go by it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from inspect import signature
from pkgutil import resolve_name
from typing import Annotated, Any

from analysis.command import Command, Request
from analysis.options import A, Argument, Option
from analysis.present.kinds import ResultKind
from analysis.questions.voyage import log, variants
from analysis.report.result import all_findings, report
from weathergage._options import SHARED


@dataclass(frozen=True)
class ReportRequest(Request):
    """All of it as one page, with figures and CSV tables.

    It writes `out`/index.html, and a notebook beside it.

    >>> options = {"roster": ["sloop"], "expert": False, "set": "max_rounds=3", "battles": 200}
    >>> wg.report(out="sloops", **options).to_dict()["sections"][0]
    'overview'
    """

    study: Annotated[Any, Argument("STUDY", "A study file. `init` writes one to start from.")] = (
        None
    )


@dataclass(frozen=True)
class RerunRequest(Request):
    """Run a saved result again, from its file alone.

    `battles`, `precision` and `seed` may change.

    >>> first = wg.battle("sloop:raker", "frigate:brawler", battles=1000, out="duel.json")
    >>> wg.rerun("duel.json") == first
    True
    """

    result: Annotated[Any, Argument("RESULT.json", "A result that was saved with --out or --json.")]


@dataclass(frozen=True)
class InitRequest(Request):
    """Write example files and notebooks to start from.

    It returns their paths.

    >>> "study.toml" in [path.name for path in wg.init("mine")]
    True
    """

    folder: Annotated[Any, Argument("DIR", "The folder to write them in.")]


REPORT = Command(
    "report",
    ReportRequest,
    kinds=[ResultKind("report", report, all_findings)],
    battles=5000,
    help={"out": "The folder to write. Default: report."},
    needs_training=True,
)
RERUN, INIT = Command("rerun", RerunRequest), Command("init", InitRequest)

# Each command in the order of --help, with its folder in analysis.questions.
_FOLDERS = {
    "encounter": "encounter",
    "voyage": "voyage",
    "overview": "overview",
    "battle": "battle",
    "matrix": "matrix",
    "replay": "battle",
    "train": "train",
    "solve": "solve",
    "advise": "advise",
    "worth": "worth",
    "compare": "compare",
    "sweep": "sensitivity",
    "weights": "sensitivity",
    "tune": "tune",
    "price": "price",
    "audit": "sensitivity",
    "ships": "listings",
    "strategies": "listings",
    "rules": "listings",
}
COMMANDS: dict[str, Command[Any]] = {
    name: resolve_name(f"analysis.questions.{folder}.command:{name.upper()}")
    for name, folder in _FOLDERS.items()
}
COMMANDS |= {each.name: each for each in (REPORT, RERUN, INIT)}
# What some of them are, when a voyage takes the place of their two sides.
FOR_A_VOYAGE: dict[str, Command[Any]] = {
    each.name: each for each in (variants.COMPARE, variants.SWEEP, log.REPLAY)
}
KINDS = {k.name: k for own in (COMMANDS, FOR_A_VOYAGE) for each in own.values() for k in each.kinds}
_RECORDS = Option(str, "FILE", "Stream a row for each battle to .csv or .parquet.")
_STUDY = Option(str, "FILE", "Take the targets, and all else, from a study.")


def command_of(request: Mapping[str, Any]) -> Command[Any]:
    """That gave a result which holds this request."""
    return (COMMANDS | (FOR_A_VOYAGE if "voyage" in request else {}))[request["command"]]


def needed_by(command: Command[Any]) -> list[str]:
    """The parameters that cannot be left out."""
    own = signature(command.request).parameters
    spared = ["b"] if command.name in FOR_A_VOYAGE else []
    return [key for key, each in own.items() if each.default is each.empty and key not in spared]


def parameters_of(command: Command[Any]) -> dict[str, Option | Argument]:
    """Its request's own, the files that only it takes, and the shared options in its own words."""
    found: dict[str, Option | Argument] = command.request.declared()
    if command.name in FOR_A_VOYAGE:
        found["a"] = replace(A, help=f"{A.help} Or a voyage's file, in place of both sides.")
    if command.records:
        found["records"] = _RECORDS
    if command.in_study:
        found["study"] = _STUDY
    for key in ("system", "force") if command is INIT else SHARED:
        found[key] = replace(SHARED[key], help=command.help.get(key, SHARED[key].help))
    return found
