"""The command line: each command passes its options to the function of the same name."""

import contextlib
import errno
import inspect
import os
import re
import sys
import warnings
from collections.abc import Callable
from functools import cache, partial
from types import GenericAlias
from typing import Annotated, Any, get_origin

import typer

from analysis.present.kinds import notes_of
from sim import VERSION
from sim.commands import command_line
from sim.errors import InputError, RunError, show
from weathergage import _api
from weathergage._files.forms import Out
from weathergage._files.text import ENDINGS, Notice
from weathergage._options import SHARED, Argument, Option, declared

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
Parameter = inspect.Parameter


def _flags_of(name: str, option: Option) -> list[str]:
    word = name.replace("_", "-")
    return [f"--{word}", f"--no-{word}"] if option.opposite else [f"--{word}"]


def _takes_one(option: Option) -> bool:
    return option.opposite if option.kind is bool else get_origin(option.kind) is not list


def _only(name: str, option: Option, values: list[Any] | None) -> Any:
    first, *others = dict.fromkeys(values or [None])
    flags = _flags_of(name, option)
    if others and option.opposite:
        raise InputError(f"{' and '.join(flags)} are both given. Keep the one that is meant.")
    if others:
        raise InputError(
            f"{flags[0]} takes one value, and is given both {show(first)} and {show(others[0])}. "
            "Keep the one that is meant."
        )
    return first


def _parameter(name: str, declared: Option | Argument, own: Parameter | None = None) -> Parameter:
    """`own` is the function's parameter, which says whether an argument is needed."""
    default: object = None
    flag: object
    kind: object
    if isinstance(declared, Option):
        names = filter(None, ("/".join(_flags_of(name, declared)), declared.short))
        flag = typer.Option(
            *names, metavar=declared.metavar or None, help=declared.help, show_default=False
        )
        if _takes_one(declared):  # as a list, or the last would win in silence
            kind = GenericAlias(list, declared.kind) | None
        else:
            kind, default = (bool, False) if declared.kind is bool else (declared.kind | None, None)
    else:
        assert own
        several = own.kind is Parameter.VAR_POSITIONAL
        needed = own.default is Parameter.empty and not several
        metavar = declared.metavar if needed else f"[{declared.metavar}]"
        flag = typer.Argument(metavar=metavar, help=declared.help, show_default=False)
        kind = list[str] | None if several else str if needed else str | None
        default = Parameter.empty if needed else None
    return Parameter(
        name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, flag]
    )


_FORMS = {
    "json": Option(bool, "", "Print JSON, and nothing else."),
    "csv": Option(bool, "", "Print CSV, and nothing else."),
}
_OWN_HELP = {
    "train": {"out": Option(str, "NAME.json", "Save it. --strategies NAME.json then offers NAME.")},
    "advise": {
        "out": Option(
            str, "PATH", "Also write it here; as .toml, the expert's playbook as a strategy."
        )
    },
    "encounter": {
        "out": Option(
            str, "PATH", "As .html, one page to print; as .toml, the first opponent's rules file."
        ),
        "battles": Option(int, "N", "Battles to confirm each opponent. Default 20,000.", "-n"),
        "effort": Option(
            str, "EFFORT", "How long expert trains: quick (the default), normal or thorough."
        ),
    },
    "overview": {"battles": Option(int, "N", "Battles for each pair. Default 10,000.", "-n")},
    "price": {
        "out": Option(
            str, "PATH", "As .csv, .xlsx or .toml, your sheet with the costs; as .json, the result."
        ),
        "battles": Option(int, "N", "Battles for each pair that it checks. Default 600.", "-n"),
    },
    "report": {"out": Option(str, "DIR", "The folder to write. Default: report.")},
    "tune": {
        "out": Option(
            str, "PATH", "Write the best proposal as a rules file; or, as .json, the result."
        )
    },
}
# `--variant x y` means `--variant x --variant y`.
_MANY = ("--variant", "--vary")
_FLAGS: set[str] = set()  # the options that take no value


def _shielded(word: str, before: str) -> str:
    """A name with a leading dash gets a space before it, so that it is not taken for options."""
    is_value = re.fullmatch(r"--[\w-]+|-n", before) and before not in _FLAGS
    return f" {word}" if re.fullmatch(r"-(?!-|n\d+$).{2,}", word) and not is_value else word


def spelt_out(words: list[str]) -> list[str]:
    """Repeat --variant or --vary for each further value, once both sides have been given."""
    if "--" in words:
        return spelt_out(words[: words.index("--")]) + words[words.index("--") :]
    shielded = [""]
    for word in words:
        shielded.append(_shielded(word, shielded[-1]))
    words = shielded[1:]
    sided = len(words) > 2 and not any(word.startswith("-") for word in words[1:3])
    result: list[str] = []
    for word in words:
        more = result[-2:-1] and result[-2] in _MANY and not word.startswith("-")
        if more and (sided or "=" in word or word.endswith(ENDINGS)):
            result.append(result[-2])
        result.append(word)
    return result


def _say(kind: str, message: object) -> None:
    with contextlib.suppress(OSError):
        print(f"{kind}: {message}", file=sys.stderr)


def output_failed(error: OSError) -> int:
    """Says why standard output took no more, and returns the exit status."""
    with contextlib.suppress(OSError):  # or Python would try the rest again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # The reader, such as `head`, has seen enough. Windows calls that an invalid argument.
    if error.errno in (errno.EPIPE, errno.EINVAL):
        return 0
    why = "it is closed" if error.errno == errno.EBADF else error.strerror
    _say("error", f"cannot write to standard output: {why}.")
    return 1


def _show(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        raise typer.Exit(output_failed(error)) from None


def _guarded(work: Callable[[], str]) -> None:
    """Print the output, or one line about what went wrong."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", Notice)
            once = cache(partial(_say, "note"))
            warnings.showwarning = lambda message, *_, **__: once(str(message))
            text = work()
        _show(text)
    except KeyboardInterrupt:
        _say("weathergage", "interrupted")
        raise typer.Exit(130) from None
    except (InputError, RunError, OSError, MemoryError) as error:
        told = error.strerror if isinstance(error, OSError) and not error.filename else None
        _say("error", told or str(error) or "out of memory.")
        raise typer.Exit(2 if isinstance(error, InputError) else 1) from None


def _answer(name: str, given: dict[str, Any]) -> str:
    forms = [form for form in _FORMS if given.pop(form)]
    if forms[1:]:
        raise InputError("--json and --csv cannot share the output. Give one of them.")
    form = forms[0] if forms else None
    if form and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")  # for programs, whatever the terminal's is
    if name != "report" and given["out"] is not None:
        given["out"] = Out(given["out"], form)
    sides = given.pop("sides", None) or ()
    result = getattr(_api, name)(
        *sides,
        **{key: value for key, value in given.items() if value is not None},
    )
    for note in notes_of(result._data) if form == "csv" else ():  # a table has no place for them
        _say("note", note)
    return str(result._text(form)) if form else f"{result}\n"


def _register(name: str, answer: Callable[[dict[str, Any]], str]) -> None:
    function = getattr(_api, name)
    signature, taken = inspect.signature(function).parameters, declared(function)
    if "options" in signature:
        taken |= SHARED | _OWN_HELP.get(name, {}) | _FORMS
    _FLAGS.update(
        flag
        for key, each in taken.items()
        if isinstance(each, Option) and each.kind is bool
        for flag in _flags_of(key, each)
    )
    parameters = [_parameter(key, each, signature.get(key)) for key, each in taken.items()]

    def checked(given: dict[str, Any]) -> dict[str, Any]:
        return given | {
            key: _only(key, each, given[key])
            for key, each in taken.items()
            if isinstance(each, Option) and _takes_one(each)
        }

    def command(**given: Any) -> None:
        _guarded(lambda: answer(checked(given)))

    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    app.command(name, help=_HELP[name], short_help=_HELP[name])(command)


_HELP = {
    "encounter": "Which opponents give my players the scene that I want?",
    "overview": "What are the ships, who wins a fight, and who gets away?",
    "battle": "Who wins, how often, how fast, at what risk?",
    "matrix": "Every ship and strategy against every other.",
    "replay": "What happened in one battle, roll by roll?",
    "train": "Learn strong play for a matchup, and save it as a strategy.",
    "solve": "The exact odds of a Fate duel. A strategy may be optimal.",
    "advise": "How should I play it, and what does my script give away?",
    "worth": "How many of A make an even fight with B?",
    "compare": "What does each house rule change?",
    "sweep": "The score along one or two numbers.",
    "weights": "What is one more point of each stat worth?",
    "tune": "What is the smallest change that makes a fair fight?",
    "price": "What should each ship cost, for fleets of equal cost to be fair?",
    "audit": "Which of our rulings does the verdict hang on?",
    "report": "All of it as one page, with figures and CSV tables.",
    "rerun": "Run a saved result again, from its file alone.",
    "ships": "The ships, and their fields.",
    "strategies": "The strategies, or one in full.",
    "rules": "The switches, the scenes, and all else that may be set.",
    "init": "Write example files and notebooks to start from.",
}


def _init(given: dict[str, Any]) -> str:
    paths = _api.init(given.pop("folder"), **given)
    study = next(path for path in paths if path.name == "study.toml")
    written = "".join(f"  {path}\n" for path in paths)
    following = command_line("report", str(study), "--out", str(study.parent / "report"))
    return f"Wrote:\n{written}Next: {following}\n"


@app.callback(invoke_without_command=True)
def _main(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A balance analyzer for tabletop ship battles. Try: weathergage battle sloop galleon"""
    if version:
        _guarded(lambda: f"weathergage {VERSION}\n")
        raise typer.Exit


for _name in _HELP:
    _register(_name, _init if _name == "init" else partial(_answer, _name))
