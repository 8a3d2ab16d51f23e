"""A balance analyzer for tabletop ship battles.

>>> import weathergage as wg
>>> wg.battle("sloop:raker", "galleon:brawler")  # doctest: +SKIP

The names in `__all__` are the whole public surface.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sim.errors import InputError, RunError
    from weathergage._api import (
        advise,
        audit,
        battle,
        compare,
        encounter,
        init,
        matrix,
        overview,
        price,
        replay,
        report,
        rerun,
        rules,
        ships,
        solve,
        strategies,
        sweep,
        train,
        tune,
        weights,
        worth,
    )
    from weathergage._result import Result, load

__all__ = [
    "InputError",
    "Result",
    "RunError",
    "advise",
    "audit",
    "battle",
    "compare",
    "encounter",
    "init",
    "load",
    "matrix",
    "overview",
    "price",
    "replay",
    "report",
    "rerun",
    "rules",
    "ships",
    "solve",
    "strategies",
    "sweep",
    "train",
    "tune",
    "weights",
    "worth",
]


def __getattr__(name: str) -> Any:
    # Loading late lets the command line catch Ctrl-C, and a shadowed package, before numpy loads.
    if name not in (*__all__, "__version__"):
        raise AttributeError(f"module 'weathergage' has no attribute {name!r}")
    from weathergage._shadow import shadowed

    if problem := shadowed():
        raise ImportError(problem)
    return getattr(
        importlib.import_module("weathergage._api"), name.replace("__version__", "VERSION")
    )


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
