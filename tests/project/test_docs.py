"""The manual's examples run, in order, and its links lead somewhere."""

import re
import shlex

import pytest

from analysis.questions.encounter import command as encounter
from analysis.questions.encounter import screening
from analysis.questions.price import advice
from analysis.questions.price import command as price
from tests.helpers import ROOT, cli

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)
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
)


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
def test_examples_run(page, here, few_scripts, monkeypatch):
    # That they run is what matters here, and not how well they search or play.
    monkeypatch.setattr(encounter, "_WAVES", 2)
    for name in ("_SWEPT", "_FAMILIES", "_JOINED", "_PASSES"):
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
        elif language == "sh":
            for line in (line for line in text.splitlines() if line.startswith("weathergage ")):
                result = cli(*briefly(shlex.split(line, comments=True)[1:]))
                assert result.exit_code == 0, (line, result.stderr)


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "reports" / "README.md"], ids=lambda page: page.name
)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)$", (page.parent / target).read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
