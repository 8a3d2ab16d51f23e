"""Running a report's notebook, so that it has its outputs."""

import contextlib
import json
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from sim.errors import show
from weathergage._files.text import announce
from weathergage._lab import RESUME
from weathergage._notebooks import packed
from weathergage._outputs.writing import writing


def _sources(notebook: Any) -> list[str]:
    return [each["source"] for each in notebook["cells"]]


def _as_before(notebook: bytes, path: Path) -> bytes | None:
    """The last run's, if it says the same and was run."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        old = json.loads(before := path.read_bytes())
        ran = any(each.get("outputs") for each in old["cells"])
        return before if ran and _sources(old) == _sources(json.loads(notebook)) else None
    return None


def tidied(notebook: Any) -> bytes:
    """Without what differs from run to run. A progress bar leaves an empty output."""
    notebook["metadata"].pop("language_info", None)
    for cell in (each for each in notebook["cells"] if "outputs" in each):
        outputs = (each for each in cell["outputs"] if each.get("name") != "stderr")
        cell["outputs"] = [each for each in outputs if each.get("data") != {}]
    return packed(notebook)


@contextlib.contextmanager
def executed(
    notebook: bytes, path: Path, unchanged: bool, wanted: bool
) -> Iterator[Callable[[], bytes]]:
    """Runs it beside the caller's own work. What is yielded waits for it, with its outputs if it ran."""
    if (before := unchanged and _as_before(notebook, path)) or not wanted:
        yield lambda: before or notebook
        return
    import nbformat
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient

    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    # With no folders to look in, the kernel is this Python's, which has this weathergage.
    specs = KernelSpecManager(kernel_dirs=[])
    # This may load IPython. If the thread did, the caller's matplotlib could meet it half loaded.
    specs.find_kernel_specs()
    manager = AsyncKernelManager(kernel_spec_manager=specs)
    book = nbformat.reads(notebook.decode(), 4)  # type: ignore[no-untyped-call]
    failures: list[Exception] = []
    client = NotebookClient(book, km=manager, timeout=None, record_timing=False)

    def run() -> None:
        try:
            # A cell's errors come back as messages. The kernel's own log is not for our users.
            env = {**os.environ, RESUME: "1"}
            client.execute(cwd=path.parent, env=env, stderr=subprocess.DEVNULL, cleanup_kc=True)
        except Exception as error:  # whatever it is, the report is worth having
            failures.append(error)

    def outputs() -> bytes:
        while thread.is_alive():
            thread.join(0.5)  # on Windows, Ctrl-C cannot end a wait without a limit
        for error in failures:
            why = getattr(error, "evalue", error)
            announce(f"{path} could not be run here, so it has no outputs: {show(str(why))}")
        return notebook if failures else tidied(book)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield outputs
    finally:
        if thread.is_alive() and (kernel := getattr(manager.provisioner, "process", None)):
            kernel.kill()
