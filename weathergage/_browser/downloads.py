"""A result as JSON or CSV, and the files with which the command line gives the same numbers."""

import base64
import io
import json
import zipfile
from typing import Any

from sim.commands import command_line
from weathergage._browser.questions import call_of
from weathergage._browser.setup import Setup, among, files_of
from weathergage._result import Result


def _zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def download(view: str, setup: Setup, kept: str, form: str) -> dict[str, Any]:
    """`form` is json, csv or zip. Each file's content is in base 64. With no result, `kept` is empty."""
    with among(files := files_of(setup)):
        call = call_of(view, setup)
    data, ending = json.loads(kept or "{}"), form.replace("zip", "json")
    name = f"{call.name}.{ending}"
    found = {name: Result(data)._bytes(ending)} if data else {}
    if form == "zip":
        # Training rounds differently on each machine, but a result holds its experts.
        command = command_line("rerun", name) if data.get("trainings") else call.command
        found = {
            "weathergage.zip": _zipped({"command.txt": f"{command}\n".encode()} | files | found)
        }
    return {"files": {name: base64.b64encode(each).decode() for name, each in found.items()}}
