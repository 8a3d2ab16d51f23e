"""A balance analyzer for tabletop ship battles.

>>> import weathergage as wg
>>> wg.battle("sloop:raker", "galleon:brawler", battles=1000).score.value < 0.5
True

The names in `__all__` are the whole public surface: a function for each command, `load`, `Result`,
`InputError` and `RunError`.
"""

from typing import Any

from weathergage._shadow import shadowed


def __getattr__(name: str) -> Any:
    # Loading late lets the command line catch Ctrl-C, and a shadowed package, before numpy loads.
    if name in ("__all__", "__version__") or not name.startswith("_"):
        if problem := shadowed():
            raise ImportError(problem)
        from sim import VERSION
        from weathergage._api import PUBLIC

        if name in (names := {**PUBLIC, "__all__": sorted(PUBLIC), "__version__": VERSION}):
            return names[name]
    raise AttributeError(f"module 'weathergage' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__getattr__("__all__"), "__version__"]
