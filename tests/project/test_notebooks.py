"""The notebooks are read by people who never run them, so their words must match their outputs."""

import re

import nbformat
import pytest

from tests.helpers import ROOT

PER_CENT = re.compile(r"(\d+)%")
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))


def shown(cell):
    return "".join(
        each.get("data", {}).get("text/plain", each.get("text", "")) for each in cell.outputs
    )


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_per_cent_in_the_words_is_in_the_output_above_them(path):
    above, checked = [], 0
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code":
            assert cell.execution_count
            above = [int(each) for each in PER_CENT.findall(shown(cell))]
            continue
        for figure in map(int, PER_CENT.findall(cell.source)):
            assert any(abs(figure - each) <= 1 for each in above), f"{figure}% in: {cell.source}"
            checked += 1
    assert checked


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_its_links_lead_somewhere_and_the_readme_leads_to_it(path):
    words = "".join(
        each.source for each in nbformat.read(path, 4).cells if each.cell_type == "markdown"
    )
    assert all((path.parent / link).exists() for link in re.findall(r"\]\(([^)#]+)", words))
    assert f"(notebooks/{path.name})" in (ROOT / "README.md").read_text()
