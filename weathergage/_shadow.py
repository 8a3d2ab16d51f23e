"""Our `sim` and `analysis` are plain top-level packages, so a user's files can hide them."""

from importlib.util import find_spec
from pathlib import Path


def shadowed() -> str | None:
    home = Path(__file__).resolve().parent.parent
    for name in ("sim", "analysis"):
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve().parent != home / name:
            return (
                f"{spec.origin} hides weathergage's own {name!r} package. "
                "Rename it, or run from another folder."
            )
    return None
