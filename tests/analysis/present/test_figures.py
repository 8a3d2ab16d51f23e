"""Figures and tables look the same on any desktop, whatever the names are written in."""

import io

import matplotlib as mpl
import nbformat
import pytest
from matplotlib import font_manager
from nbclient import NotebookClient

import weathergage as wg

pytestmark = pytest.mark.usefixtures("captains")

CHINESE = "\u9ed2\u8239"


@pytest.fixture(scope="module")
def result():
    return wg.battle("sloop:raker", "frigate:brawler", battles=50)


def pictures(result, folder):
    for name in ("x.png", "x.svg"):
        result.save(folder / name)
    result.plot().savefig(drawn := io.BytesIO(), format="png")
    return [(folder / "x.png").read_bytes(), (folder / "x.svg").read_bytes(), drawn.getvalue()]


def test_a_users_settings_neither_leak_in_nor_are_lost(result, tmp_path):
    plain = pictures(result, tmp_path)
    theirs = {"text.usetex": True, "font.size": 30, "savefig.facecolor": "black", "xtick.top": True}
    with mpl.rc_context(theirs):
        assert pictures(result, tmp_path) == plain
        assert {key: mpl.rcParams[key] for key in theirs} == theirs


@pytest.mark.end_to_end
def test_a_plot_shows_once_in_a_new_notebook():
    plot = "result.plot()"
    start = "import weathergage as wg\nresult = wg.battle('sloop', 'sloop', battles=9)\n"
    sources = [start + plot, "import matplotlib.pyplot as plt\nplt.close(plt.figure())\n" + plot]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook).execute()
    shown = [sum("image/png" in o.get("data", ()) for o in c.outputs) for c in notebook.cells]
    assert shown == [1, 1]


@pytest.mark.parametrize(("name", "noted"), [(CHINESE, True), ("\u2310\u1d81 \U0001d49c", False)])
def test_a_letter_is_drawn_in_some_font_or_noted(tmp_path, monkeypatch, recwarn, name, noted):
    """The second is not in the usual font, but in another that comes with matplotlib."""
    own = [f for f in font_manager.fontManager.ttflist if f.fname.startswith(mpl.get_data_path())]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    result = wg.battle(name, "sloop", ships={name: {"base": "sloop"}}, battles=9)
    result.save(tmp_path / "x.svg")
    assert not recwarn
    result.save(tmp_path / "x.png")
    assert [name in str(each.message) for each in recwarn] == [True] * noted
    assert (len(result.plot().axes[0].get_yticklabels()[0].get_fontfamily()) == 1) == noted


def test_wide_letters_keep_a_table_in_line():
    lines = str(wg.ships(ships={CHINESE: {"base": "sloop"}})).splitlines()
    assert lines[2].replace(CHINESE, "wide") == lines[3].replace("sloop", "wide ")
