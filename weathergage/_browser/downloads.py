"""A result as JSON or CSV, and the files with which the command line gives the same numbers."""

import base64
import contextlib
import io
import json
import zipfile
from dataclasses import replace
from typing import Any

from sim.core.driver import SIDES
from sim.errors import InputError
from weathergage._browser import relay
from weathergage._browser.answers import SLICED, as_typed, results_of
from weathergage._browser.questions import Call, calls_of
from weathergage._browser.setup import Setup, among, files_of
from weathergage._result import Result

_UNTRAINED = "untrained"


def _with_its_expert(call: Call, data: dict[str, Any], files: dict[str, bytes]) -> Call:
    """The starting weights as a saved expert, as a later release may ship others.

    A saved expert must know every choice, so under new actions the command keeps `--effort none`.
    """
    if call.name not in SLICED or len(data.get("trainings", ())) != 1:
        return call
    first = next(iter(data.get("cells", [data.get("baseline", data)])))
    with among(files):
        scenario = call.scenario()
    learned = [key for key in SIDES if first["strategies"][key]["name"] == scenario.expert.name]
    expert = {key: first[key] for key in ("schema", "system", "a", "b", "goal", "strategies")}
    expert |= {"kind": "train", "learned": learned, "experts": data["experts"]}
    more = {f"{_UNTRAINED}.json": json.dumps(expert).encode()}
    sides = [
        f"{first[key].rpartition(':')[0]}:{_UNTRAINED}" if key in learned else first[key]
        for key in SIDES
    ]
    saved = replace(
        call.given(effort=None, strategies=[*call.options.get("strategies", ()), *more]),
        sides=sides[: len(call.sides)],
        own=call.own | ({"play": _UNTRAINED} if "play" in call.own else {}),
    )
    with contextlib.suppress(InputError), among(files | more):
        relay.wanted_by(saved)
        files |= more
        return saved
    return call


def _zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def _results(view: str, setup: Setup, kept: str) -> list[tuple[Call, Result | None]]:
    with among(files_of(setup)):
        calls = calls_of(view, setup)
    if not kept:  # it needs the solver
        return [(each.given(effort=None), None) for each in calls]
    if calls[0].name in SLICED:
        return list(results_of(view, setup, json.loads(kept), final=False))
    result = Result(json.loads(kept))
    return [(as_typed(calls[0], result), result)]


def download(view: str, setup: Setup, kept: str, form: str) -> dict[str, Any]:
    """`form` is json, csv or zip. Each file's content is in base 64."""
    found, files = _results(view, setup, kept), files_of(setup)
    names = ["without", "with"] if found[1:] else [found[0][0].name]
    results = {
        f"{name}.{'csv' if form == 'csv' else 'json'}": result._bytes(form.replace("zip", "json"))
        for name, (_, result) in zip(names, found, strict=True)
        if result
    }
    if form == "zip":
        calls = [_with_its_expert(c, r.to_dict(), files) if r else c for c, r in found]
        commands = "".join(f"{each.command}\n" for each in calls).encode()
        results = {"weathergage.zip": _zipped({"command.txt": commands} | files | results)}
    return {"files": {name: base64.b64encode(each).decode() for name, each in results.items()}}
