"""A rule system is all in its protocol."""

import ast
import re

import pytest

from sim.scenario.settings.fields import fields_of
from sim.system import SYSTEMS, system_named
from tests.helpers import ROOT

# Words that a system uses, and that are also plain English or Python, or every system's.
PLAIN = (
    "action actions aim all captain close cost edge first hold keep long margin max_rounds none one optimal order "
    "out_of_rounds outcome pass pay place random range ready remove round runner sequence split spread stay strip style "
    "refuse target uses weakest weight characters dice help helps helpers prepare support supporters "
    "attack nearest decide fled flee distance"
)


def without_help(path):
    """Help may give an example from any system."""
    text = path.read_text()
    for node in ast.walk(ast.parse(text)) if path.suffix == ".py" else ():
        if isinstance(node, ast.Call) and ast.unparse(node.func) in ("Option", "Argument"):
            text = text.replace(ast.unparse(node.args[-1])[1:-1], "")
        elif isinstance(node, ast.ClassDef) and node.name.endswith("Request"):
            text = text.replace(ast.get_docstring(node, clean=False) or "", "")
    return text


@pytest.mark.parametrize("name", SYSTEMS)
def test_analysis_has_none_of_its_words(name):
    system = system_named(name)
    tables = (
        system.ships,
        system.strategies,
        system.questions,
        system.measures.endings,
        system.measures.sections,
    )
    words = {name, *fields_of(system.rules), *fields_of(system.ship)}.union(
        *tables, system.measures.series
    )
    words = words.union(*({*each.options, *each.names} for each in system.questions.values()))
    words |= {system.extension.noun.lower()} if system.extension else set()
    pattern = "|".join(re.escape(word).replace("_", "[_ ]") for word in words - set(PLAIN.split()))
    found = {
        (path.name, word)
        for ending in ("py", "html")
        for path in ROOT.glob(f"analysis/**/*.{ending}")
        for word in re.findall(rf"(?<![a-z])(?:{pattern})s?(?![a-z])", without_help(path).lower())
    }
    assert not found
