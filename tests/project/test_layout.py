"""The source stays easy to find one's way in."""

import graphlib
from collections import Counter

import grimp

from tests.helpers import ROOT

PACKAGES = ("sim", "analysis", "weathergage")


def test_no_module_imports_itself_by_way_of_others():
    """Imports inside functions count too."""
    graph = grimp.build_graph(*PACKAGES, exclude_type_checking_imports=True, cache_dir=None)
    imports = {each: graph.find_modules_directly_imported_by(each) for each in graph.modules}
    order = graphlib.TopologicalSorter(imports).static_order()
    assert set(order) == graph.modules


def test_no_folder_is_a_heap():
    files = (path for name in (*PACKAGES, "tests") for path in (ROOT / name).rglob("*.py"))
    assert max(Counter(path.parent for path in files).values()) <= 20
