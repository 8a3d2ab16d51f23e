"""The command line: each command passes its options to the function of the same name."""

import inspect
import os
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import typer

from sim import VERSION
from sim.errors import InputError, RunError
from weathergage import _api
from weathergage._files.output import claim
from weathergage._files.text import Notice
from weathergage._options import write

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
Parameter = inspect.Parameter


def _option(name: str, kind: Any, metavar: str, text: str, *short: str) -> Parameter:
    flag = typer.Option(
        f"--{name.replace('_', '-')}",
        *short,
        metavar=metavar or None,
        help=text,
        show_default=False,
    )
    return Parameter(
        name,
        Parameter.KEYWORD_ONLY,
        default=False if kind is bool else None,
        annotation=Annotated[kind if kind is bool else kind | None, flag],
    )


def _argument(name: str, text: str, needed: bool = True, kind: Any = str) -> Parameter:
    argument = typer.Argument(
        metavar=name.upper() if needed else f"[{name.upper()}]", help=text, show_default=False
    )
    return Parameter(
        name,
        Parameter.KEYWORD_ONLY,
        default=Parameter.empty if needed else None,
        annotation=Annotated[kind if needed else kind | None, argument],
    )


def _sides(needed: bool = True) -> list[Parameter]:
    return [
        _argument(
            "a", "SHIP[:STRATEGY], such as sloop:raker, or a fleet: 3xsloop+frigate.", needed
        ),
        _argument("b", "The other side.", needed),
    ]


_SYSTEM = _option("system", str, "NAME", "fate (the default) or tempo.")
_FORCE = _option("force", bool, "", "Overwrite a file that weathergage did not write.")
_SHARED = [
    _SYSTEM,
    _option(
        "set",
        list[str],
        "KEY=VALUE",
        "A switch or a ship's field: max_rounds=20, sloop.shoot=3. Repeatable.",
    ),
    _option("rules", str, "FILE", "House rules in TOML. --set wins over it."),
    _option("ships", str, "FILE", "Your ships: TOML, CSV, TSV or XLSX."),
    _option("strategies", str, "FILE", "More strategies, in TOML."),
    _option("roster", list[str], "SHIP", "Use only these ships as the roster. Repeatable."),
    _option(
        "battles", int, "N", "Battles for each matchup. Default 100,000; in a report, 5,000.", "-n"
    ),
    _option("precision", float, "P", "In place of -n: play until the score is known to within P."),
    _option("goal", str, "GOAL", "What a's score counts: score (the default), sink or survive."),
    _option("seed", int, "S", "Default 0, so the same command gives the same answer."),
    _option("jobs", int, "J", "Workers. Default: all cores, where there is enough work."),
    _option("scheduler", str, "ADDRESS", "Play the battles on this dask.distributed cluster."),
    _option("json", bool, "", "Print JSON, and nothing else."),
    _option("csv", bool, "", "Print CSV, and nothing else."),
    _option("out", str, "PATH", "Also write it here: .json, .csv, .html, .md, .txt, .png or .svg."),
    _FORCE,
]
_VARY = _option(
    "vary", list[str], "KEY=LO..HI", "A key and its values, also as KEY=x,y,z. Repeatable."
)
_ADAPT = _option("adapt", bool, "", "Also let both sides pick their best strategies anew.")
_OWN = {
    "battle": [
        *_sides(),
        _option("records", str, "FILE", "Stream a row for each battle to .csv or .parquet."),
    ],
    "matrix": [
        _argument("sides", "Just these sides.", needed=False, kind=list[str]),
        _option(
            "play",
            list[str],
            "STRATEGY",
            "Give each ship of the roster only these strategies. Repeatable.",
        ),
    ],
    "replay": [*_sides(), _option("battle", int, "K", "Which battle of that run, from 0.")],
    "solve": _sides(),
    "advise": _sides(),
    "worth": [
        *_sides(),
        _option("max", int, "N", "Try every count up to this."),
        _option("instead", str, "STRATEGY", "Also try the many ships under this strategy."),
    ],
    "compare": [
        *_sides(needed=False),
        _ADAPT,
        _option(
            "variant",
            list[str],
            "V",
            "A rules file, key=value[,key=value] or a house rule's name. Repeatable.",
        ),
    ],
    "sweep": [*_sides(), _VARY, _ADAPT],
    "weights": _sides(),
    "tune": [
        *_sides(needed=False),
        _option("target", float, "SCORE", "The score to aim at. Default 0.5."),
        _option("tolerance", float, "T", "How near is near enough. Default 0.05."),
        _VARY,
        _option("max_stalemate", float, "SHARE", "The most stalemates to accept. Default 0.2."),
        _option("lock", list[str], "KEY", "Leave this key, ship or stat alone. Repeatable."),
        _option("rules_only", bool, "", "Change switches, and no ships."),
        _option("study", str, "FILE", "Take the targets, and all else, from a study."),
    ],
    "audit": _sides(),
    "report": [_argument("study", "A study file. `init` writes one to start from.", needed=False)],
    "ships": [],
    "strategies": [_argument("name", "Show this one in full.", needed=False)],
    "rules": [],
}
_OUT = {
    "report": _option("out", str, "DIR", "The folder to write. Default: report."),
    "tune": _option(
        "out", str, "PATH", "Write the best proposal as a rules file; or, as .json, the result."
    ),
}
# `--variant x y` means `--variant x --variant y`.
_MANY = ("--variant", "--vary")


def spelt_out(words: list[str]) -> list[str]:
    """Repeat --variant or --vary for each further value, once both sides have been given."""
    sided = len(words) > 2 and not any(word.startswith("-") for word in words[1:3])
    result: list[str] = []
    for word in words:
        more = result[-2:-1] and result[-2] in _MANY and not word.startswith("-")
        if more and (sided or "=" in word or word.endswith(".toml")):
            result.append(result[-2])
        result.append(word)
    return result


def _say(kind: str, message: object) -> None:
    print(f"{kind}: {message}", file=sys.stderr)


def _guarded(work: Callable[[], str]) -> None:
    """Print the output, or one line about what went wrong."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", Notice)
            warnings.showwarning = lambda message, *_, **__: _say("note", message)
            text = work()
        sys.stdout.write(text)
        sys.stdout.flush()
    except KeyboardInterrupt:
        _say("weathergage", "interrupted")
        raise typer.Exit(130) from None
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, RunError, OSError, MemoryError) as error:
        _say("error", str(error) or "out of memory.")
        raise typer.Exit(2 if isinstance(error, InputError) else 1) from None


def _answer(name: str, given: dict[str, Any]) -> str:
    forms = [form for form in ("json", "csv") if given.pop(form)]
    if forms[1:]:
        raise InputError("--json and --csv cannot share the output. Give one of them.")
    form = forms[0] if forms else None
    if form and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")  # for programs, whatever the terminal's is
    out = (
        None
        if name == "report" or given["out"] is None
        else claim(given.pop("out"), given["force"])
    )
    sides = given.pop("sides", None) or ()
    result = getattr(_api, name)(
        *sides, **{key: value for key, value in given.items() if value is not None}
    )
    if out:
        write(result, out, form)
    return str(result._text(form)) if form else f"{result}\n"


def _register(
    name: str, parameters: list[Parameter], answer: Callable[[dict[str, Any]], str]
) -> None:
    def command(**given: Any) -> None:
        _guarded(lambda: answer(given))

    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    app.command(name, help=_HELP[name], short_help=_HELP[name])(command)


_HELP = {
    "battle": "Who wins, how often, how fast, at what risk?",
    "matrix": "Every ship and strategy against every other.",
    "replay": "What happened in one battle, roll by roll?",
    "solve": "The exact odds of a Fate duel. A strategy may be optimal.",
    "advise": "How should I play it, and what does my script give away?",
    "worth": "How many of A make an even fight with B?",
    "compare": "What does each house rule change?",
    "sweep": "The score along one or two numbers.",
    "weights": "What is one more point of each stat worth?",
    "tune": "What is the smallest change that makes a fair fight?",
    "audit": "Which of our rulings does the verdict hang on?",
    "report": "All of it as one page, with figures and CSV tables.",
    "ships": "The ships, and their fields.",
    "strategies": "The strategies, or one in full.",
    "rules": "The switches, and all else that may be set.",
    "init": "Write example files and notebooks to start from.",
}


def _init(given: dict[str, Any]) -> str:
    paths = _api.init(given.pop("dir"), **given)
    study = next(path for path in paths if path.name == "study.toml")
    written = "".join(f"  {path}\n" for path in paths)
    return f"Wrote:\n{written}Next: weathergage report {study} --out {study.parent / 'report'}\n"


@app.callback(invoke_without_command=True)
def _main(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A balance analyzer for tabletop ship battles. Try: weathergage battle sloop galleon"""
    if version:
        print(f"weathergage {VERSION}")
        raise typer.Exit


for _name, _own in _OWN.items():
    _shared = [_OUT.get(_name, each) if each.name == "out" else each for each in _SHARED]
    _register(_name, [*_own, *_shared], partial(_answer, _name))
_register("init", [_argument("dir", "The folder to write them in."), _SYSTEM, _FORCE], _init)
