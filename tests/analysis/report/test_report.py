import errno
import os
import re
import shlex
import shutil
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import weathergage as wg
from analysis.experiments import solvable
from analysis.report.sections import SECTIONS
from sim.run import worker
from tests.helpers import cli
from weathergage import _kernel, _study
from weathergage._lab import RESUME

SHIPS = "name,base,shoot,cost\n<script>,sloop,,1\n=1+1,galleon,,1\n$x^$,frigate,{},2\n"
STUDY = """
title = "<b>Odd</b> names"
ships = "ships.csv"
play = ["captain", "berserker"]
battles = 300
variants = ["rake_bonus"]
sections = {sections}
[set]
max_rounds = 6
max_invokes = 2
[tune]
vary = ["rake_bonus=0..1"]
"""


def study(folder, sections=("matchups",), shoot=4, expert=True):
    folder.mkdir(exist_ok=True)
    (folder / "ships.csv").write_text(SHIPS.format(shoot))
    text = STUDY.format(sections=list(sections))
    (folder / "study.toml").write_text(text if expert else f"expert = false{text}")
    return folder / "study.toml"


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    home = tmp_path_factory.mktemp("report")
    path = study(home / "in", [name for name in SECTIONS if name != "playbook"])
    (home / "in" / "fix.toml").write_text("rake_bonus = 1")
    path.write_text('recommended = "fix.toml"' + path.read_text())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solvable, "_BOUNDS", ((0, 0),))
        patch.setattr(solvable, "_AT_LAST_IN", 0)
        return home / "out", wg.report(path, out=home / "out", jobs=1).to_dict()


@pytest.mark.end_to_end
def test_findings_link_to_figures_and_their_commands_run(report):
    folder, result = report
    page = (folder / "index.html").read_text()
    assert {"self-destructive broadsides", "stalemate trap", "proposed fix"} <= {
        each["kind"] for each in result["findings"]
    }
    for finding in {each["kind"]: each for each in result["findings"]}.values():
        assert f'id="{finding["figure"]}"' in page
        assert cli(*shlex.split(finding["command"])[1:]).exit_code == 0


def test_dominance_is_judged_against_cost(here):
    ships = {
        "big": {"base": "galleon", "cost": 1},
        "small": {"base": "sloop", "cost": 1},
        "twin": {"base": "galleon", "cost": 1},
        "dear": {"base": "galleon", "cost": 9},
    }
    (here / "s.toml").write_text('play = ["brawler"]\nsections = ["matchups"]\nbattles = 300')
    found = wg.report("s.toml", ships=ships, expert=False).to_dict()["findings"]
    assert [each["text"].partition(":")[0] for each in found if each["kind"].endswith("ship")] == [
        "The small is hopeless for its cost of 1"
    ]


@pytest.mark.end_to_end
def test_odd_names_stay_text(report):
    folder, _ = report
    page = (folder / "index.html").read_text()
    assert (page.count("<script>"), "<b>" in page, "&lt;script&gt;" in page) == (1, False, True)
    assert "<script>" not in (folder / "summary.md").read_text().replace("\\<", "")
    assert ">$x^$ (playing captain)<" in (folder / "figures" / "matchups-matchups.svg").read_text()
    for path in folder.glob("tables/*.csv"):
        assert (
            not pd.read_csv(path, dtype=str)
            .map(lambda cell: str(cell).startswith("="))
            .any(axis=None)
        )


@pytest.mark.end_to_end
def test_it_opens_on_the_ships_and_three_questions_and_has_scripts_after_the_rules_to_use(report):
    folder, _ = report
    page = (folder / "index.html").read_text()
    assert re.findall("<h3>(.*?)</h3>", page)[:4] == [
        "The ships",
        "Who wins a fight?",
        "Who gets away?",
        "What is broken?",
    ]
    assert re.findall('<figure id="(.*?)"', page)[0] == "overview-fight"
    ids = re.findall('<section id="(.*?)"', page)
    assert ids[-5:] == ["recommended", "matchups", "profiles", "method", "glossary"]
    assert "They miss the aim for" in page
    rules = wg.rules(rules=folder / "recommended.toml").to_dict()["rules"]
    assert (rules["rake_bonus"], rules["max_rounds"]) == (1, 6)
    sides = pd.read_csv(folder / "tables" / "profiles-glance.csv")["side"]
    assert [each.partition(":")[2] for each in sides[:3]] == ["expert", "captain", "berserker"]


@pytest.mark.end_to_end
def test_terms_are_explained_in_one_glossary_and_commands_are_folded(report):
    page = (report[0] / "index.html").read_text().partition("<main>")[2]
    assert page.count("<code>") == page.count('<details class="command"><summary>') > 5
    body, _, glossary = page.partition('<section id="glossary"')
    terms = re.findall("<dfn>(.*?)</dfn>", glossary)
    assert "<dfn>" not in body and terms == sorted(set(terms))
    assert {"score", "stalemate", "expert", "broadside", "invoke", "berserker"} <= {*terms}
    assert "skirmisher" not in terms


@pytest.mark.end_to_end
def test_findings_of_a_kind_merge_and_none_is_about_random(here):
    (here / "s.toml").write_text(
        'play = ["raker", "berserker", "random"]\nsections = ["matchups", "profiles"]\nexpert = false'
    )
    found = wg.report("s.toml", battles=300, set="max_rounds=6").to_dict()["findings"]
    kinds = [each["kind"] for each in found]
    assert len(kinds) == len({*kinds}) > 2
    assert "random" not in " ".join(each["text"] for each in found)
    assert "The same goes for" in found[kinds.index("stalemate trap")]["text"]


@pytest.mark.end_to_end
def test_the_notebook_has_its_outputs(here, cache, monkeypatch):
    monkeypatch.setattr(_study, "executed", _kernel.executed)
    (here / "s.toml").write_text(
        'roster = ["sloop"]\nplay = ["raker"]\nbattles = 100\nrecommended = "rake_bonus"\n'
        'sections = ["overview", "matchups"]\nset = {max_rounds = 2, max_invokes = 1}'
    )
    found = wg.report("s.toml").to_dict()["findings"]
    notebook = nbformat.read(here / "report/study.ipynb", 4)
    nbformat.validate(notebook)
    calls = [cell for cell in notebook.cells[2:] if cell.cell_type == "code"]
    assert ["text/html" in cell.outputs[-1].data for cell in calls] == [True] * 3
    assert found[0]["text"] in "".join(cell.source for cell in notebook.cells)
    monkeypatch.delattr(NotebookClient, "execute")
    before = contents(here / "report")
    assert wg.report("s.toml").to_dict()["battles_played"] == 0
    assert contents(here / "report") == before


@pytest.mark.end_to_end
def test_every_cell_of_the_studys_notebook_is_a_call_that_works(report, monkeypatch):
    monkeypatch.chdir(report[0])
    monkeypatch.setenv(RESUME, "1")
    monkeypatch.setattr(solvable, "_BOUNDS", ((0, 0),))
    monkeypatch.setattr(solvable, "_AT_LAST_IN", 0)
    notebook, names = nbformat.read("study.ipynb", 4), {}
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    exec(code[0], names)
    kinds = []
    for source in code[1:]:
        exec(source.replace("wg.", "found = wg.").removesuffix(".to_frame()"), names)
        kinds.append(names["found"].to_dict()["kind"])
    assert (len(kinds), kinds[0], kinds[-1]) == (len(report[1]["sections"]), "overview", "battle")


@pytest.mark.end_to_end
def test_the_page_in_a_browser(report):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if not browser:
        assert not os.environ.get("CI"), "CI installs Chromium"
        pytest.skip("Chromium is not installed, so the report page was not tested in a browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser).new_page(
            viewport={"width": 375, "height": 700}, offline=True
        )
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.goto((report[0] / "index.html").as_uri())
        assert ([url for url in requests if not url.startswith("data:")], errors) == (
            [page.url],
            [],
        )
        assert page.inner_text("h1") == "<b>Odd</b> names"
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert page.evaluate(
            "document.images.length > 10 && [...document.images].every(i => i.naturalWidth && i.alt.length > 40)"
        )
        table = page.locator("#matchups table").first
        for way in (False, True):
            table.locator("th").nth(2).click()
            values = table.locator("td:nth-child(3)").evaluate_all(
                "cells => cells.map(cell => +cell.dataset.v)"
            )
            assert values == sorted(values, reverse=way) != values[::-1]
        page.set_viewport_size({"width": 700, "height": 1000})
        page.emulate_media(media="print")
        assert page.evaluate("document.documentElement.scrollWidth") <= 700


@pytest.mark.end_to_end
def test_a_rerun_plays_only_what_changed(here, cache):
    first = wg.report(study(here), out="out").to_dict()["battles_played"]
    before = contents(here / "out")
    assert wg.report("study.toml", out="out").to_dict()["battles_played"] == 0
    assert {k: v for k, v in contents(here / "out").items() if k.suffix == ".csv"} == {
        k: v for k, v in before.items() if k.suffix == ".csv"
    }
    # Of 21 cells, 11 have the edited ship; and so do 3 of the experts' 6, which both orders also play.
    assert (first, wg.report(study(here, shoot=5), out="out").to_dict()["battles_played"]) == (
        300 * (21 + 2 * 6),
        300 * (11 + 2 * 3),
    )


@pytest.mark.end_to_end
def test_a_study_that_is_cut_short_resumes(here, cache, monkeypatch):
    whole = wg.report(study(here, expert=False), out="out", jobs=1).to_dict()
    play, played = worker.play, []
    before = contents(here / "out")
    shutil.rmtree(cache)

    def cut_short(task, *more):
        if len(played) == 2:
            raise KeyboardInterrupt
        played.append(task)
        return play(task, *more)

    with monkeypatch.context() as patch:
        patch.setattr(worker, "play", cut_short)
        assert cli("report", "study.toml", "--out", "out", "--jobs", 1).exit_code == 130
    assert contents(here / "out") == before
    rest = wg.report(here / "study.toml", out="out", jobs=1).to_dict()
    assert 0 < rest["battles_played"] < whole["battles_played"]
    assert contents(here / "out") == before


@pytest.mark.end_to_end
def test_a_full_disk_harms_no_earlier_report(here, monkeypatch):
    wg.report(study(here, expert=False), out="out")
    before, write = contents(here / "out"), Path.write_bytes

    def full(path, data):
        if path.name == "index.html":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", full)
    result = cli("report", "study.toml", "--out", "out", "--seed", 1)
    assert (result.exit_code, "No space left" in result.stderr, contents(here / "out")) == (
        1,
        True,
        before,
    )


def test_the_users_files_in_the_folder_are_safe(here):
    (here / "out").mkdir()
    (here / "out" / "index.html").write_text("mine")
    assert cli("report", study(here, []), "--out", "out").exit_code == 2
    assert cli("report", "study.toml", "--out", "out", "--force").exit_code == 0
    (here / "out" / "study.ipynb").write_text("edited")
    assert "was kept" in cli("report", "study.toml", "--out", "out").stderr
    assert (here / "out" / "study.ipynb").read_text() == "edited"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sectons = []", "Did you mean 'sections'"),
        ('sections = ["tuen"]', "Did you mean 'tune'"),
        ('recommended = "gone.toml"', "gone.toml"),
        ('sections = ["recommended"]', "needs house rules to confirm"),
        ("battles = 'many'", "battles cannot be 'many'"),
        ("[tune]\ntarget = 2", "target cannot be 2"),
    ],
)
def test_a_bad_study(here, text, message):
    (here / "s.toml").write_text(text)
    result = cli("report", "s.toml")
    assert (result.exit_code, "s.toml" in result.stderr, message in result.stderr) == (
        2,
        True,
        True,
    )


@pytest.mark.end_to_end
def test_findings_of_a_large_roster_link_to_figures_that_show_them(here):
    ships = {f"s{n}": {"base": "galleon"} for n in range(37)}
    ships["glass"] = {"base": "frigate", "shoot": 6, "start_upper_hand": True}
    (here / "s.toml").write_text(
        'play = ["berserker"]\nsections = ["matchups", "profiles"]\nexpert = false'
    )
    found = wg.report("s.toml", ships=ships, battles=30, set="max_rounds=3").to_dict()["findings"]
    named = {
        "stalemate trap": " is a stalemate",
        "self-destructive broadsides": r" \(playing berserker",
    }
    for kind, end in named.items():
        finding = next(each for each in found if each["kind"] == kind)
        subject = re.search(f"(\\w+( v \\w+)?){end}", finding["text"])[1].lower()
        assert f">{subject}" in (here / "report/figures" / f"{finding['figure']}.svg").read_text()


@pytest.mark.end_to_end
def test_a_report_on_one_odd_ship(here):
    (here / "s.csv").write_text("name,base,start_upper_hand\nambusher,sloop,yes")
    (here / "s.toml").write_text('sections = ["matchups", "profiles", "feature"]')
    found = wg.report("s.toml", ships="s.csv", battles=200, set="max_rounds=3").to_dict()
    assert "So no ship starts with it" in (here / "report" / "index.html").read_text()
    assert cli(*shlex.split(found["findings"][0]["command"])[1:]).exit_code == 0


def test_the_table_of_ships_has_each_sides_own_numbers(here):
    (here / "s.toml").write_text('sections = []\nroster = ["galleon"]\n[set]\nb.shoot = 6')
    wg.report("s.toml")
    table = pd.read_csv(here / "report" / "tables" / "method-roster.csv")
    assert table[["name", "side", "shoot"]].values.tolist() == [
        ["galleon", "a", 4],
        ["galleon", "b", 6],
    ]
