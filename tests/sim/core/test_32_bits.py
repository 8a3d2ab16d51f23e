"""Under WebAssembly numpy's default integer has 32 bits. No result may depend on that default."""

import ast

from tests.helpers import ROOT

# What makes an array of the default integer unless told, and where its dtype goes without a keyword.
MAKERS = {
    "arange": 3,
    "array": 1,
    "empty": 1,
    "full": 2,
    "ones": 1,
    "zeros": 1,
    "indices": 1,
    "fromiter": 1,
}
REDUCERS = {"sum": 2, "prod": 2, "cumsum": 2, "cumprod": 2, "trace": 4}


def loose_calls(source):
    for node in ast.walk(ast.parse(source)):
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
            continue
        name, of_numpy = node.func.attr, ast.unparse(node.func.value) == "np"
        place = (MAKERS | REDUCERS).get(name) if of_numpy else REDUCERS.get(name)
        if place is None or ast.unparse(node.func.value) == "math":
            continue
        kinds = [each.value for each in node.keywords if each.arg == "dtype"]
        kinds += node.args[place - (not of_numpy) :][:1]
        if not kinds or ast.unparse(kinds[0]) in ("int", "np.int_", "np.long"):
            yield node


def test_the_check_finds_what_it_is_for():
    loose = [
        "np.arange(9) << 40",
        "np.zeros(9, int)",
        "np.cumsum(x)",
        "x.sum(axis=0)",
        "np.full(9, 1)",
    ]
    sound = ["np.arange(9, dtype=np.int64)", "np.zeros(9, bool)", "x.sum(dtype=float)", "sum(x)"]
    assert [each for each in loose + sound if any(loose_calls(each))] == loose


def test_every_array_in_a_battle_names_its_type():
    assert [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in sorted(ROOT.glob("sim/**/*.py"))
        for node in loose_calls(path.read_text())
    ] == []
