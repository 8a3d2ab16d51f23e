"""The wheel, unpacked outside the checkout, with all that `init` writes."""

import os
import subprocess
import sys
import zipfile

import nbformat
import pytest

from tests.helpers import ROOT, command

pytestmark = pytest.mark.end_to_end


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    home = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    zipfile.ZipFile(next(home.glob("*.whl"))).extractall(home / "site")
    return os.environ | {"PYTHONPATH": str(home / "site")}


@pytest.mark.parametrize("system", ["fate", "tempo"])
def test_what_init_writes_runs_unedited(installed, here, system):
    found = subprocess.run(
        [sys.executable, "-c", "import sim; print(sim.__file__)"],
        env=installed,
        capture_output=True,
        text=True,
        check=True,
    )
    assert found.stdout.startswith(installed["PYTHONPATH"])
    assert command("init", "mine", "--system", system, env=installed).returncode == 0
    brief = ["-n", 300, "--set", "max_rounds=4"]
    assert command("report", "mine/study.toml", "--out", "out", *brief, env=installed).stderr == ""
    assert "What is broken?" in (here / "out" / "index.html").read_text()
    night = command("voyage", "mine/voyage.toml", "--win", 60, "--no-expert", *brief, env=installed)
    assert "gets through" in " ".join(night.stdout.split())
    copies = sorted(here.glob("mine/notebooks/*.ipynb"))
    assert (
        [path.name for path in copies]
        == [path.name for path in sorted(ROOT.glob("notebooks/*.ipynb"))]
        != []
    )
    for path in copies:
        assert [cell.source for cell in nbformat.read(path, 4).cells] == [
            cell.source for cell in nbformat.read(ROOT / "notebooks" / path.name, 4).cells
        ]
    (here / "mine" / "ships.toml").write_text("# mine")
    assert (
        command("init", "mine", "--system", system, env=installed).returncode,
        (here / "mine" / "ships.toml").read_text(),
    ) == (2, "# mine")
