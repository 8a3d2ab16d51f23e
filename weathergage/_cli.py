"""The command line: each command of the table, with its parameters as arguments and options."""

import contextlib
import errno
import inspect
import os
import re
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any, get_origin

import typer

from analysis.command import Command
from analysis.options import Argument, Option
from analysis.present.kinds import notes_of
from sim import VERSION
from sim.commands import command_line
from sim.errors import InputError, RunError, show
from weathergage._api import call
from weathergage._commands import COMMANDS, INIT, REPORT, needed_by, parameters_of
from weathergage._files.text import ENDINGS, Notice
from weathergage._outputs.forms import Out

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


def _parameter(name: str, declared: Option | Argument, needed: bool) -> Parameter:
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
        metavar = declared.metavar if needed else f"[{declared.metavar}]"
        flag = typer.Argument(metavar=metavar, help=declared.help, show_default=False)
        kind = list[str] | None if declared.many else str if needed else str | None
        default = Parameter.empty if needed else None
    return Parameter(
        name, Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, flag]
    )


_FORMS = {
    "json": Option(bool, "", "Print JSON, and nothing else."),
    "csv": Option(bool, "", "Print CSV, and nothing else."),
}
# `--variant x y` means `--variant x --variant y`.
_MANY = ("--variant", "--vary")
_FLAGS: set[str] = set()  # the options that take no value


def _shielded(word: str, before: str) -> str:
    """A name with a leading dash gets a space before it, so that it is not taken for options."""
    is_value = re.fullmatch(r"--[\w-]+|-n", before) and before not in _FLAGS
    return f" {word}" if re.fullmatch(r"-(?!-|n\d+$).{2,}", word) and not is_value else word


def _joined(words: list[str]) -> list[str]:
    """`4 to 8` and `7 in 10` are each one value, even if they were typed without quotes."""
    found: list[str] = []
    for word in words:
        found.append(word)
        if re.fullmatch(r".*[\d%]\n(to|in)\n[\d.][\d.%]*", "\n".join(found[-3:])):
            found[-3:] = [" ".join(found[-3:])]
    return found


def spelt_out(words: list[str]) -> list[str]:
    """Repeat --variant or --vary for each further value, once the sides have been given."""
    if "--" in words:
        return spelt_out(words[: words.index("--")]) + words[words.index("--") :]
    shielded = [""]
    for word in _joined(words):
        shielded.append(_shielded(word, shielded[-1]))
    words = shielded[1:]
    sided = len(words) > 2 and not any(word.startswith("-") for word in words[1:3])
    sided |= len(words) > 2 and words[1].endswith(ENDINGS) and words[2].startswith("-")  # a voyage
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
            warnings.showwarning = lambda message, *_, **__: _say("note", message)
            text = work()
        _show(text)
    except KeyboardInterrupt:
        _say("weathergage", "interrupted")
        raise typer.Exit(130) from None
    except (InputError, RunError, OSError, MemoryError) as error:
        told = error.strerror if isinstance(error, OSError) and not error.filename else None
        _say("error", told or str(error) or "out of memory.")
        raise typer.Exit(2 if isinstance(error, InputError) else 1) from None


def _answer(command: Command[Any], given: dict[str, Any]) -> str:
    forms = [form for form in _FORMS if given.pop(form, False)]
    if forms[1:]:
        raise InputError("--json and --csv cannot share the output. Give one of them.")
    form = forms[0] if forms else None
    if form and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")  # for programs, whatever the terminal's is
    if command is not REPORT and given.get("out") is not None:
        given["out"] = Out(given["out"], form)
    result = call(command, {key: value for key, value in given.items() if value is not None})
    if command is INIT:
        return _written(result)
    for note in notes_of(result._data) if form == "csv" else ():  # a table has no place for them
        _say("note", note)
    return str(result._text(form)) if form else f"{result}\n"


def _written(paths: list[Path]) -> str:
    study = next(path for path in paths if path.name == "study.toml")
    written = "".join(f"  {path}\n" for path in paths)
    following = command_line("report", str(study), "--out", str(study.parent / "report"))
    return f"Wrote:\n{written}Next: {following}\n"


def _register(command: Command[Any]) -> None:
    taken: dict[str, Option | Argument] = {}
    for key, each in (parameters_of(command) | ({} if command is INIT else _FORMS)).items():
        if isinstance(each, Argument):
            taken[key] = each
        elif each.kind:
            taken[each.flag or key] = each
            _FLAGS.update(_flags_of(key, each) if each.kind is bool else ())
    needed = needed_by(command)
    parameters = [_parameter(key, each, key in needed) for key, each in taken.items()]

    def checked(given: dict[str, Any]) -> dict[str, Any]:
        return given | {
            key: _only(key, each, given[key])
            for key, each in taken.items()
            if isinstance(each, Option) and _takes_one(each)
        }

    def run(**given: Any) -> None:
        _guarded(lambda: _answer(command, checked(given)))

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    question = str(command.request.__doc__).partition("\n")[0]
    app.command(command.name, help=question, short_help=question)(run)


@app.callback(invoke_without_command=True)
def _main(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A balance analyzer for tabletop ship battles. Try: weathergage battle sloop galleon"""
    if version:
        _guarded(lambda: f"weathergage {VERSION}\n")
        raise typer.Exit


for _command in COMMANDS.values():
    _register(_command)
