"""A result as JSON or CSV, and the files with which the command line gives the same numbers."""

import base64
import io
import json
import zipfile
from pathlib import Path
from typing import Any

from analysis.questions.listings.command import SHIPS
from sim.commands import command_line
from weathergage._browser.questions import ALL_SHIPS, Call, call_of
from weathergage._browser.setup import Setup, among, files_of, options_of
from weathergage._result import Result
from weathergage._run import ask

_OF_A_BOOK = ("md", "html")


def _encoded(files: dict[str, bytes]) -> dict[str, Any]:
    return {"files": {name: base64.b64encode(each).decode() for name, each in files.items()}}


def _zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def _all_ships(call: Call) -> bytes:
    scenario = call.scenario()
    tables = {name: scenario.keys.ship(name).written for name in scenario.roster}
    return json.dumps(tables, indent=1).encode()


def download(view: str, setup: Setup, kept: str, form: str, backup: str) -> dict[str, Any]:
    """`form` is json, csv or zip; or md or html, for the ships as a book. Each file's content is in base 64. With no result, `kept` is empty.

    A zip also holds the page's own `backup` of the setup, so that it can be dropped there again.
    """
    if form in _OF_A_BOOK:
        with among(files_of(setup)):
            options = {k: v for k, v in options_of(setup).items() if k != "skill"}
            ask(SHIPS, options | {"out": (book := Path(f"book.{form}"))})
            return _encoded({book.name: book.read_bytes()})
    with among(files := files_of(setup)):
        call = call_of(view, setup)
        if call.has_several_ship_files:
            files[ALL_SHIPS] = _all_ships(call)
        files |= call.files
    data, ending = json.loads(kept or "{}"), form.replace("zip", "json")
    name = f"{call.name}.{ending}"
    found = {name: Result(data)._bytes(ending)} if data else {}
    if form == "zip":
        # Training rounds differently on each machine, but a result holds its experts.
        command = command_line("rerun", name) if data.get("trainings") else call.command
        ours = {"command.txt": f"{command}\n".encode(), "setup.json": backup.encode()}
        found = {"weathergage.zip": _zipped(ours | files | found)}
    return _encoded(found)
