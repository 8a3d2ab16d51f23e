"""A function for each command, with its arguments and options as parameters."""

from collections.abc import Callable
from inspect import Parameter, Signature, getdoc, signature
from pathlib import Path
from textwrap import wrap
from typing import Any

from analysis.command import Command
from analysis.options import Argument, Option, several
from sim.errors import InputError, RunError, unknown
from sim.system import system_named
from weathergage._commands import COMMANDS, needed_by, parameters_of
from weathergage._files.frames import is_a_frame
from weathergage._files.text import each_note_once, path_of
from weathergage._options import Options
from weathergage._outputs.writing import atomically, claim
from weathergage._rerun import rerun
from weathergage._result import Result, load
from weathergage._run import ask


def _report(given: Options) -> Result:
    from weathergage._study import report  # it loads much that no other command needs

    return Result(report(given), details=bool(given.get("details")))


def _init(given: Options) -> list[Path]:
    from weathergage._notebooks import our_notebooks

    examples = Path(__file__).parent / "examples" / system_named(given.get("system") or "fate").name
    files = {path.name: path.read_bytes() for path in sorted(examples.iterdir())}
    files |= {f"notebooks/{name}": data for name, data in our_notebooks().items()}
    paths = {path_of(given["folder"]) / name: data for name, data in files.items()}
    for path, data in paths.items():
        if not (path.is_file() and path.read_bytes() == data):
            claim(path, given.get("force", False), kind=None)
    for path, data in paths.items():
        with atomically(path) as file:
            file.write(data)
    return list(paths)


_WITH_FILES: dict[str, Callable[[Options], Any]] = {
    "report": _report,
    "rerun": rerun,
    "init": _init,
}


def call(command: Command[Any], given: Options) -> Any:
    with each_note_once():
        return ask(command, given) if command.answer else _WITH_FILES[command.name](given)


def _signature(command: Command[Any]) -> Signature:
    own, parameters = signature(command.request).parameters, []
    for name, each in parameters_of(command).items():
        if isinstance(each, Argument) and each.many:
            parameters.append(Parameter(name, Parameter.VAR_POSITIONAL))
        elif name in command.request.declared():
            default = Parameter.empty if name in needed_by(command) else None
            parameters.append(Parameter(name, own[name].kind, default=default))
        else:
            parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None))
        if isinstance(each, Option) and each.flag:
            parameters.append(Parameter(each.flag, Parameter.KEYWORD_ONLY, default=None))
    return Signature(parameters)


def _help(command: Command[Any]) -> str:
    """Its request's docstring, with each parameter's help put before the example."""
    about, _, example = str(getdoc(command.request)).partition("\n\n>>> ")
    lines = [about, "", "Parameters", "----------"]
    for name, each in parameters_of(command).items():
        lines += [name, *wrap(each.help, 88, initial_indent="    ", subsequent_indent="    ")]
    return "\n".join([*lines, "", "Examples", "--------", f">>> {example}"])


def _function(command: Command[Any]) -> Callable[..., Any]:
    taken = _signature(command)

    def function(*arguments: Any, **options: Any) -> Any:
        if strange := [key for key in options if key not in taken.parameters]:
            raise unknown("option", strange[0], taken.parameters)
        given = taken.bind(*arguments, **options).arguments
        for name in (key for key, each in given.items() if key != "ships" and is_a_frame(each)):
            raise InputError(f"{name} cannot be a DataFrame. Only ships may be one.")
        for name, each in taken.parameters.items():
            if each.kind is Parameter.VAR_POSITIONAL:  # any of which may be a list of them
                given[name] = [one for some in given.get(name, ()) for one in several(some)]
        return call(command, given)

    function.__name__ = function.__qualname__ = command.name
    function.__module__, function.__doc__ = "weathergage", _help(command)
    function.__signature__ = taken  # type: ignore[attr-defined]
    return function


PUBLIC: dict[str, Any] = {
    **{each.__name__: each for each in (InputError, Result, RunError, load)},
    **{name: _function(command) for name, command in COMMANDS.items()},
}
