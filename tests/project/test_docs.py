"""The manual's examples print what they should, run in order, and its links lead somewhere."""

import re
import shlex
import tomllib
from itertools import pairwise
from pathlib import Path

import pytest

from analysis.questions.encounter import command as encounter
from analysis.questions.encounter import screening
from analysis.questions.price import advice
from analysis.questions.price import command as price
from tests.helpers import ROOT, cli

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)
PRINTED = tomllib.loads(Path(__file__).with_name("printed.toml").read_text())
# The manual's rules file is for a roster, and `briefly` gives -n to what has exact odds.
NOTES = re.compile(r"note: (galleon.physique=4 has no effect|-n changed nothing).*\n")
SAMPLING = (
    "advise",
    "battle",
    "compare",
    "encounter",
    "overview",
    "price",
    "report",
    "sweep",
    "train",
    "tune",
    "voyage",
)


def commands_in(text):
    lines = (line for line in text.splitlines() if line.startswith("weathergage "))
    return [line.removeprefix("weathergage ").partition("#")[0].strip() for line in lines]


def test_each_example_has_what_it_prints():
    blocks = (
        (p.name, text)
        for p in PAGES
        for kind, _, text in FENCE.findall(p.read_text())
        if kind == "sh"
    )
    found = {(page, each) for page, text in blocks for each in commands_in(text)}
    assert found == {(page, each) for page, printed in PRINTED.items() for each in printed}


def briefly(words):
    """The same command, with few and short battles."""
    if words[0] not in SAMPLING or "--precision" in words:
        return words
    at = words.index("-n") if "-n" in words else len(words)
    words = [*words[:at], "-n", "200", *words[at + 2 :]]
    # What `tune` finds is used by later examples, and short battles have no fair rules.
    if words[0] == "tune" or any("max_rounds" in each for each in words):
        return words
    return [*words, "--set", "max_rounds=4"]


@pytest.mark.end_to_end
@pytest.mark.parametrize(
    "page", [p for p in PAGES if "\nweathergage " in p.read_text()], ids=lambda page: page.name
)
def test_examples_print_their_answers(page, here, few_scripts, monkeypatch, capsys):
    # How well they search or play is not what matters here.
    monkeypatch.setattr(encounter, "_WAVES", 2)
    monkeypatch.setattr(encounter, "_BREADTH", 1)
    for name in ("_FAMILIES", "_JOINED", "_PASSES"):
        monkeypatch.setattr(screening, name, 1)
    for name in ("CHECKS", "ROUGH", "FINE"):
        monkeypatch.setattr(price, name, (1,) * len(getattr(price, name)))
    for name in ("CONTENDERS", "HEAT", "FINAL", "PROBES"):
        monkeypatch.setattr(advice, name, 1)
    for language, name, text in FENCE.findall(page.read_text()):
        if name:
            (here / name).write_text(text)
        elif language == "python":
            exec(text, {})
            assert "it wins over 99% of battles" in capsys.readouterr().out
        elif language == "sh":
            for line in commands_in(text):
                result = cli(*briefly(words := shlex.split(line)))
                assert (result.exit_code, NOTES.sub("", result.stderr)) == (0, ""), line
                assert PRINTED[page.name][line] in " ".join(result.stdout.split()), line
                for option, path in pairwise(words):
                    assert option not in ("--out", "--records") or (here / path).stat().st_size


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "reports" / "README.md"], ids=lambda page: page.name
)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)$", (page.parent / target).read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
