"""Run each notebook here, or those named, and keep its outputs."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

for path in [Path(name) for name in sys.argv[1:]] or sorted(Path(__file__).parent.glob("*.ipynb")):
    print(f"Running {path.name}", flush=True)
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, timeout=1200, record_timing=False).execute()
    for key in ("language_info", "widgets"):  # they differ from run to run
        notebook.metadata.pop(key, None)
    for cell in notebook.cells:
        if "outputs" in cell:  # a progress bar leaves an empty one, and a warning has a local path
            cell.outputs = [
                each
                for each in cell.outputs
                if each.get("data") != {} and each.get("name") != "stderr"
            ]
    nbformat.write(notebook, path)
