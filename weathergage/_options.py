"""The options that every command takes, each declared once for Python, the command line and studies."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from analysis.experiments.experts import EFFORTS, NO_EFFORT
from analysis.experiments.lab import MOST_BATTLES
from analysis.options import Option, read_precision, read_share, several, whole_number
from sim.scenario.settings.fields import Field, written


def _file(text: str) -> Option:
    return Option(str, "FILE", text, in_study=str, scenario=True, file=True)


def _files(text: str) -> Option:
    return Option(list[str], "FILE", text, in_study=str | list[str], scenario=True, file=True)


Options: TypeAlias = Mapping[str, Any]  # as they were given, by keyword
SHARED = {
    "system": Option(str, "NAME", "fate (the default) or tempo.", in_study=str, scenario=True),
    "ships": _file("Your ships: TOML, JSON, CSV, TSV, Markdown or XLSX."),
    "strategies": _files(
        "More strategies in TOML or JSON, or an expert that train saved. Repeatable."
    ),
    "scene": Option(
        str,
        "NAME|FILE",
        "What each side is trying to do: fight, skirmish, hunt, escape, blockade, convoy or a file.",
        in_study=str | dict[str, Any],
        scenario=True,
    ),
    "rules": _files(
        "House rules in TOML or JSON, or one of ours by name. Repeatable: they combine."
    ),
    "set": Option(
        list[str],
        "KEY=VALUE",
        "A switch or a ship's field: max_rounds=20, sloop.shoot=3. Repeatable.",
        in_study=dict[str, Any],
        scenario=True,
    ),
    "roster": Option(
        list[str],
        "SHIP",
        "Use only these ships as the roster. Repeatable.",
        in_study=list[str],
        scenario=True,
    ),
    "battles": Option(
        int,
        "N",
        "Battles for each matchup. Default 100,000; 20,000 where play is not exact; 5,000 in a report.",
        "-n",
        whole_number(1, MOST_BATTLES),
        in_study=int,
    ),
    "precision": Option(
        float,
        "P",
        "In place of -n: play until the score is known to within P.",
        read=read_precision,
        in_study=float,
    ),
    "goal": Option(
        str,
        "GOAL",
        "What a's score counts: score (the default), sink or survive.",
        in_study=str,
        scenario=True,
    ),
    "expert": Option(
        bool,
        "",
        "A side that names no strategy plays expert, the default; or else the script captain.",
        opposite=True,
        in_study=bool,
        scenario=True,
    ),
    "skill": Option(
        str,
        "P",
        "The share of rounds in which the strategy ordinary plays well. Default 0.75.",
        read=partial(read_share, example="0.75 or 75%"),
        in_study=float | str,
        scenario=True,
    ),
    "effort": Option(
        str,
        "EFFORT",
        "How hard expert works at its play: none, quick, normal (the default) or thorough.",
        read=Field("word", "", "normal", words=(*EFFORTS, NO_EFFORT)).read,
        in_study=str,
        scenario=True,
    ),
    "seed": Option(
        int,
        "S",
        "Default 0, so the same command gives the same answer.",
        read=whole_number(0, 2**63 - 1),
        in_study=int,
    ),
    "jobs": Option(
        int,
        "J",
        "Cores to use. Default: all, where there is enough work.",
        read=whole_number(1, 1024),
    ),
    "scheduler": Option(str, "ADDRESS", "Play the battles on this dask.distributed cluster."),
    "details": Option(bool, "", "Print every table, and not the answer alone."),
    "out": Option(
        str, "PATH", "Also write it here: .json, .csv, .xlsx, .html, .md, .txt, .png or .svg."
    ),
    "force": Option(
        bool, "", "Overwrite an input, another kind of result, or a file that was edited."
    ),
}
SCENARIO = [key for key, option in SHARED.items() if option.scenario]
OF_A_BATTLE = [key for key in SCENARIO if key != "roster"]


def checked(options: Options, key: str, default: Any = None) -> Any:
    return default if options.get(key) is None else SHARED[key].read(key, options[key])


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
