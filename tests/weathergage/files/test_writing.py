"""No write loses a user's work, and each that fails says why. Windows is simulated."""

import errno
import json
import os
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest

import weathergage as wg
from sim.run import worker
from tests.analysis.report.test_report import contents, study
from tests.helpers import COMMAND, cli, refused

pytestmark = pytest.mark.usefixtures("captains")

BATTLE = ["battle", "sloop:brawler", "frigate:brawler", "-n", 20]
TUNE = ["tune", "sloop:brawler", "sloop:brawler", "--vary", "a.shoot=2..3", "-n", 20]
TUNE += ["--tolerance", 0.4]
REPORT = ["report", "study.toml", "--out", "out"]


@pytest.fixture
def no_battles(monkeypatch):
    return lambda: monkeypatch.setattr(worker, "play", lambda *_: pytest.fail("it played"))


@pytest.mark.parametrize(
    ("line", "name", "old", "new"),
    [
        ([*TUNE, "--out"], "fix.toml", 'system = "fate"', 'system = "fate"\nflags = true'),
        ([*BATTLE, "--out"], "x.csv", "rates", "odds"),
        ([*BATTLE, "--records"], "x.csv", "\n3,", "\n33,"),
        ([*BATTLE, "--out"], "x.md", "wins", "triumphs"),
        ([*BATTLE, "--out"], "x.html", "wins", "triumphs"),
        ([*BATTLE, "--out"], "x.json", '"seed": 0', '"seed": 0,\n "mine": 1'),
    ],
)
def test_a_file_of_ours_is_replaced_only_until_it_is_edited(
    here, few_scripts, line, name, old, new
):
    assert [cli(*line, name).exit_code for _ in range(2)] == [0, 0]
    (here / name).write_text(edited := (here / name).read_text().replace(old, new))
    refused([*line, name], name, "--force")
    assert (here / name).read_text() == edited
    assert cli(*line, name, "--force").exit_code == 0


def test_on_another_machine_a_checksum_tells_and_headings_do_not(here, cache):
    names = ("x.md", "x.txt", "x.json", "x.csv")
    for name in names:
        cli(*BATTLE, "--out", name)
    cli(*TUNE, "--out", "fix.toml")
    (here / "x.md").write_bytes((here / "x.md").read_bytes().replace(b"\n", b"\r\n"))
    with open("fix.toml", "a") as file:
        file.write("flags = true\n")
    shutil.rmtree(cache)
    assert [cli(*BATTLE, "--out", name).exit_code for name in names] == [0, 0, 0, 2]
    refused([*TUNE, "--out", "fix.toml"], "--force")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([*BATTLE, "--out", "x.pdf"], "we do not write .pdf files. Allowed: .json, .csv, .xlsx"),
        ([*BATTLE, "--json", "--out", "x.XLS"], "we do not write .xls"),
        ([*TUNE, "--out", "x.yaml"], "we do not write .yaml"),
        ([*BATTLE, "--out", "x.toml"], "only a proposal of tune"),
        (["advise", "sloop", "sloop", "--out", "x.toml"], "an exact playbook"),
        ([*BATTLE, "--out", "x.csv", "--records", "in/../x.csv"], "both name"),
        (["report", "--out", "report.pdf"], "Give the name of a folder"),
    ],
)
def test_an_output_that_cannot_be_is_refused_before_any_battle(here, no_battles, words, message):
    no_battles()
    refused(words, message)
    assert contents(here) == {}


QUICK = ["-n", 20, "--set", "max_rounds=2"]
TRAIN = ["train", "sloop", "sloop", "--effort", "quick", *QUICK]


@pytest.mark.parametrize(
    ("name", "writes", "reads"),
    [
        ("x.json", TRAIN, ["train", "sloop", "sloop:x", "--strategies", "./x.json"]),
        ("x.json", BATTLE, ["rerun", "x.json"]),
        ("x.json", ["ships"], ["ships", "--ships", "x.json"]),
        ("x.csv", ["ships"], ["price", "--ships", "x.csv"]),
        ("x.toml", ["rules", "morale"], ["rules", "crew", "--rules", "boarding+x.toml"]),
        ("x.toml", ["rules", "hunt"], ["rules", "crew", "--scene", "x.toml"]),
        ("x.toml", TUNE, [*TUNE, "--rules", "x.toml"]),
    ],
)
def test_an_input_is_never_replaced(here, no_battles, name, writes, reads):
    assert cli(*writes, "--out", name).exit_code == 0
    before = contents(here)
    no_battles()
    refused([*reads, "--out", name], name, "is read by this command", "--force")
    assert contents(here) == before


def test_nor_by_records_a_report_or_saving_in_python(here):
    wg.ships(out="x.csv")
    (here / "link.csv").symlink_to("x.csv")
    refused([*BATTLE, "--ships", "x.csv", "--records", "link.csv"], "is read by this command")
    wg.report(study(here, []), out="out")
    refused([*REPORT, "--ships", "out/tables/method-roster.csv"], "is read by this command")
    with pytest.warns(UserWarning, match="x.csv"):
        result = wg.ships(ships="x.csv")
    with pytest.raises(wg.InputError, match="is read by this command"):
        result.save("x.csv")
    result.save("x.csv", force=True)


@pytest.mark.parametrize(
    ("name", "first", "then", "told"),
    [
        ("x.json", TRAIN, BATTLE, "holds a saved expert"),
        ("x.toml", TUNE, ["rules", "morale"], "holds the result of tune"),
        ("x.md", ["ships"], BATTLE, "would be replaced by the result of battle"),
        ("x.csv", ["ships"], BATTLE, "holds the result of ships"),
    ],
)
def test_another_kind_of_file_is_never_replaced(here, cache, few_scripts, name, first, then, told):
    assert [cli(*first, "--out", name).exit_code for _ in range(2)] == [0, 0]
    refused([*then, "--out", name], told, "--force")
    shutil.rmtree(cache)
    refused([*then, "--out", name], "--force")
    assert cli(*then, "--out", name, "--force").exit_code == 0


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such permissions")
def test_a_replaced_file_keeps_its_permissions(here):
    wg.report(study(here), out="out")
    cli(*BATTLE, "--out", "x.json", "--records", "x.csv")
    paths = [here / name for name in ("x.json", "x.csv", "out/index.html")]
    before = [each.read_bytes() for each in paths]
    for each in paths:
        each.chmod(0o640)
    cli(*BATTLE, "--seed", 1, "--out", "x.json", "--records", "x.csv")
    cli(*REPORT, "--seed", 1)
    assert all(each.read_bytes() not in before for each in paths)
    assert [each.stat().st_mode & 0o777 for each in paths] == [0o640] * 3


def test_the_ending_decides_the_form(here):
    assert cli(*BATTLE, "--json", "--out", "x.csv").stdout.startswith("{")
    cli(*BATTLE, "--out", "run.1")
    cli(*BATTLE, "--csv", "--out", "x.txt")
    assert [Path(name).read_text()[:3] for name in ("x.csv", "run.1", "x.txt")] == [
        "a,b",
        "{\n ",
        "a,b",
    ]


def test_a_workbook_has_numbers_as_numbers_and_names_as_text(here):
    result = wg.battle("=1+1", "sloop", ships={"=1+1": {"base": "sloop"}}, battles=20, out="x.xlsx")
    book = openpyxl.load_workbook("x.xlsx")
    header, first, *_ = book.active.rows
    row = {heading.value: cell for heading, cell in zip(header, first, strict=True)}
    assert (row["a"].value, row["a"].data_type) == ("=1+1:captain", "s")
    assert row["value"].value == result.to_dict()["rates"]["a"]["value"]
    assert {"battle", "outcomes", "in words"} <= set(book.sheetnames)


def test_only_a_file_with_accents_gets_the_byte_order_mark(here):
    Path("s.json").write_text(json.dumps({"Étoile": {"base": "sloop"}}))
    printed = cli("ships", "--ships", "s.json", "--csv", "--out", "marked.csv").stdout_bytes
    cli("ships", "--out", "plain.csv")
    assert Path("marked.csv").read_bytes() == b"\xef\xbb\xbf" + printed
    assert printed[:4] == Path("plain.csv").read_bytes()[:4] == b"name"


@pytest.mark.parametrize("name", ["summary.md", "index.html", "tables/method-roster.csv"])
def test_an_edited_file_of_a_report_needs_force(here, no_battles, monkeypatch, name):
    wg.report(study(here, []), out="out")
    with open(here / "out" / name, "a") as file:
        file.write("mine\n")
    before = contents(here / "out")
    study(here)
    no_battles()
    refused(REPORT, name, "--force")
    assert contents(here / "out") == before
    study(here, [])
    assert cli(*REPORT, "--force").exit_code == 0
    assert not (here / "out" / name).read_text().endswith("mine\n")


def test_a_table_that_is_open_in_excel_leaves_the_report_whole(here, monkeypatch):
    wg.report(study(here), out="out")
    before, replace = contents(here / "out"), os.replace

    def locked(source, target):
        if Path(target).name == "matchups-matrix.csv":
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", locked)
        result = cli(*REPORT, "--seed", 1)
    assert (result.exit_code, contents(here / "out")) == (1, before)
    assert "matchups-matrix.csv: Access is denied. If it is open in Excel" in result.stderr
    assert cli(*REPORT, "--seed", 1).exit_code == 0


def test_a_locked_file_is_found_before_any_battle(here, no_battles, monkeypatch):
    cli(*BATTLE, "--out", "x.csv")
    opened = Path.open

    def locked(path, mode="r", *more, **named):
        if "+" in mode:
            raise PermissionError(errno.EACCES, "Permission denied")
        return opened(path, mode, *more, **named)

    monkeypatch.setattr(Path, "open", locked)
    no_battles()
    assert "x.csv: Permission denied. If it is open" in cli(*BATTLE, "--out", "x.csv").stderr


def test_a_report_on_another_drive(here, monkeypatch):
    relative = os.path.relpath

    def across(path, start=os.curdir):
        if Path(start).name == "out":
            raise ValueError("path is on mount 'C:', start on mount 'D:'")
        return relative(path, start)

    monkeypatch.setattr(os.path, "relpath", across)
    wg.report(study(here, []), out="out")
    assert (here / "ships.csv").resolve().as_posix() in (here / "out" / "study.ipynb").read_text()


def test_a_write_error_names_the_file(here, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    result = cli("ships", "--out", "x.csv")
    assert (result.exit_code, result.stderr, contents(here)) == (
        1,
        "error: cannot write x.csv: No space left on device.\n",
        {},
    )


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a Linux shell")
@pytest.mark.parametrize(
    ("redirect", "why"),
    [
        (">&-", "it is closed"),
        ("--help >&-", "it is closed"),
        (">/dev/full", "No space left on device"),
    ],
)
def test_a_standard_output_that_takes_nothing(redirect, why):
    words = ["sh", "-c", f'"$@" {redirect}', "sh", *COMMAND, "ships", "--json"]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (
        1,
        f"error: cannot write to standard output: {why}.\n",
    )
