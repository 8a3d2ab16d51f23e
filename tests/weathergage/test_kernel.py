"""Running a report's notebook beside the drawing of its figures."""

import subprocess
import sys

PROGRAM = """
import sys, threading
from pathlib import Path
from weathergage._kernel import executed

threading.Thread.start = lambda self: print("ipykernel.kernelspec" in sys.modules)
notebook = b'{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}'
with executed(notebook, Path("study.ipynb"), unchanged=False, wanted=True):
    pass
"""


def test_ipykernel_is_loaded_before_the_notebooks_thread_starts(here):
    """Its older releases load IPython, and matplotlib fails if it meets that half loaded."""
    ran = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("True\n", "")
