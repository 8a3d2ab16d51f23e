"""Options, each declared once: on its keyword, for Python, the command line and studies alike."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypedDict

from sim.scenario.settings.fields import written
from weathergage._files.text import Source


@dataclass(frozen=True)
class Option:
    kind: Any  # its type on the command line
    metavar: str
    help: str
    short: str = ""
    in_study: Any = None  # its type in a study, if a study may hold it
    scenario: bool = False  # it changes the battles, so suggested commands and notebooks repeat it
    opposite: bool = False  # it is a flag that --no-NAME turns off
    file: bool = False  # in a study, it is a path from there


@dataclass(frozen=True)
class Argument:
    metavar: str
    help: str


SYSTEM = Option(str, "NAME", "fate (the default) or tempo.", in_study=str, scenario=True)
FORCE = Option(bool, "", "Overwrite an input, another kind of result, or a file that was edited.")


def _file(text: str) -> Option:
    return Option(str, "FILE", text, in_study=str, scenario=True, file=True)


def _files(text: str) -> Option:
    return Option(list[str], "FILE", text, in_study=str | list[str], scenario=True, file=True)


class Options(TypedDict, total=False):
    """The options that every command takes."""

    system: Annotated[str | None, SYSTEM]
    ships: Annotated[Source | None, _file("Your ships: TOML, JSON, CSV, TSV, Markdown or XLSX.")]
    strategies: Annotated[
        Source | Sequence[Source] | None,
        _files("More strategies in TOML or JSON, or an expert that train saved. Repeatable."),
    ]
    scene: Annotated[
        Source | None,
        Option(
            str,
            "NAME|FILE",
            "What each side is trying to do: fight, skirmish, hunt, escape, blockade, convoy or a file.",
            in_study=str | dict[str, Any],
            scenario=True,
        ),
    ]
    rules: Annotated[
        Source | Sequence[Source] | None,
        _files("House rules in TOML or JSON, or one of ours by name. Repeatable: they combine."),
    ]
    set: Annotated[
        Mapping[str, Any] | Sequence[str] | None,
        Option(
            list[str],
            "KEY=VALUE",
            "A switch or a ship's field: max_rounds=20, sloop.shoot=3. Repeatable.",
            in_study=dict[str, Any],
            scenario=True,
        ),
    ]
    roster: Annotated[
        Sequence[str] | None,
        Option(
            list[str],
            "SHIP",
            "Use only these ships as the roster. Repeatable.",
            in_study=list[str],
            scenario=True,
        ),
    ]
    battles: Annotated[
        int | None,
        Option(
            int,
            "N",
            "Battles for each matchup. Default 100,000; 20,000 where play is not exact; 5,000 in a report.",
            "-n",
            in_study=int,
        ),
    ]
    precision: Annotated[
        float | None,
        Option(
            float, "P", "In place of -n: play until the score is known to within P.", in_study=float
        ),
    ]
    goal: Annotated[
        str | None,
        Option(
            str,
            "GOAL",
            "What a's score counts: score (the default), sink or survive.",
            in_study=str,
            scenario=True,
        ),
    ]
    expert: Annotated[
        bool | None,
        Option(
            bool,
            "",
            "A side that names no strategy plays expert, the default; or else the script captain.",
            opposite=True,
            in_study=bool,
            scenario=True,
        ),
    ]
    effort: Annotated[
        str | None,
        Option(
            str,
            "EFFORT",
            "How hard expert works at its play: none, quick, normal (the default) or thorough.",
            in_study=str,
            scenario=True,
        ),
    ]
    seed: Annotated[
        int | None,
        Option(int, "S", "Default 0, so the same command gives the same answer.", in_study=int),
    ]
    jobs: Annotated[
        int | None, Option(int, "J", "Cores to use. Default: all, where there is enough work.")
    ]
    scheduler: Annotated[
        str | None, Option(str, "ADDRESS", "Play the battles on this dask.distributed cluster.")
    ]
    out: Annotated[
        Any,
        Option(
            str, "PATH", "Also write it here: .json, .csv, .xlsx, .html, .md, .txt, .png or .svg."
        ),
    ]
    force: Annotated[bool, FORCE]


def declared(owner: Callable[..., object]) -> dict[str, Option | Argument]:
    """What a function's parameters, or a class's keys, are annotated with."""
    return {
        name: each
        for name, hint in inspect.get_annotations(owner).items()
        for each in getattr(hint, "__metadata__", ())
        if isinstance(each, Option | Argument)
    }


def options_of(owner: Callable[..., object]) -> dict[str, Option]:
    return {name: each for name, each in declared(owner).items() if isinstance(each, Option)}


SHARED = options_of(Options)
SCENARIO = [key for key, option in SHARED.items() if option.scenario]


def several(given: Any) -> list[Any]:
    """One thing or a list of them, as a list."""
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


def files_named(options: Mapping[str, Any], *others: Any) -> list[Path]:
    """The files that a command is given. Rules files may be joined by +."""
    keys = ["scene", *(key for key, option in SHARED.items() if option.file)]
    given = [each for own in (*map(options.get, keys), *others) for each in several(own)]
    texts = [os.fspath(each) for each in given if isinstance(each, str | os.PathLike)]
    names = {part.strip() for text in texts for part in (text, *text.split("+"))}
    return [Path(name) for name in map(os.path.expanduser, names) if os.path.isfile(name)]


def pairs_of(settings: Any, prefix: str = "") -> list[str]:
    """As `--set` takes them."""
    if not isinstance(settings, Mapping):
        return several(settings)
    nested = (
        (pairs_of(v, f"{prefix}{k}.") if isinstance(v, Mapping) else [f"{prefix}{k}={written(v)}"])
        for k, v in settings.items()
    )
    return [pair for pairs in nested for pair in pairs]


def words_of(options: Mapping[str, Any], keys: Sequence[str]) -> list[str]:
    """These options, as they are typed."""
    words = []
    for key in keys:
        flag = SHARED[key].short or f"--{key}"
        if key == "scene" and isinstance(table := options.get(key), Mapping):
            pairs = pairs_of(table if key in table else {key: table})
            words += [word for pair in pairs for word in ("--set", pair)]
            continue
        for value in (pairs_of if key == "set" else several)(options.get(key)):
            text = f"YOUR_{key.upper()}.toml" if isinstance(value, Mapping) else str(value)
            if not isinstance(value, bool):
                words += [flag, text]
            elif value or SHARED[key].opposite:
                words.append(flag if value else f"--no-{key}")
    return words
