"""Run each notebook here, or those named, and keep its outputs."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from weathergage._kernel import tidied


def run(path: Path) -> None:
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, timeout=1200, record_timing=False).execute()
    path.write_bytes(tidied(notebook))
    print(f"Ran {path.name}", flush=True)


paths = [Path(name) for name in sys.argv[1:]] or sorted(Path(__file__).parent.glob("*.ipynb"))
with ThreadPoolExecutor(2) as pool:  # a training uses only one core
    list(pool.map(run, paths))
