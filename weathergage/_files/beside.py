"""The shared options in a study or a voyage: its paths start from its own folder, and a caller's win."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from analysis.options import several
from weathergage._files.text import ENDINGS
from weathergage._options import SHARED, Options, pairs_of


def beside(name: Any, folder: Path) -> Any:
    """Relative to where the command runs. A table in the place of a file stays as it is."""
    if isinstance(name, list):
        return [beside(each, folder) for each in name]
    is_text = isinstance(name, str) and name
    return os.path.normpath(folder / Path(name.replace("\\", "/"))) if is_text else name


def among_names(text: Any, folder: Path, is_rules: bool = False) -> Any:
    """For files that may be joined by + to our house rules. Only a rules file needs no ending."""
    if not isinstance(text, str):
        return text
    if os.path.exists(beside(text, folder)) and (text.lower().endswith(ENDINGS) or is_rules):
        return beside(text, folder)
    parts = text.split("+")
    return "+".join(beside(e, folder) if e.lower().endswith(ENDINGS) else e for e in parts)


def relocated(options: Options, folder: Path) -> dict[str, Any]:
    """Those of them that name files."""
    found = {k: beside(v, folder) for k, v in options.items() if k in SHARED and SHARED[k].file}
    if "rules" in options:
        found["rules"] = [among_names(e, folder, True) for e in several(options["rules"])] or None
    if isinstance(scene := options.get("scene"), str) and scene.lower().endswith(ENDINGS):
        found["scene"] = beside(scene, folder)
    return found


def overruled(own: Mapping[str, Any], given: Options) -> dict[str, Any]:
    """A file's shared options, with the caller's on top."""
    own = {
        key: value for key, value in own.items() if key in SHARED and value not in (None, [], {})
    }
    blank = [k for k, v in given.items() if v is None or (isinstance(v, list) and not v)]
    found = {key: value for key, value in given.items() if key not in blank}
    if found.keys() & {"battles", "precision"}:
        own = {key: value for key, value in own.items() if key not in ("battles", "precision")}
    if "set" in own or "set" in found:
        found["set"] = pairs_of(own.get("set")) + pairs_of(found.get("set"))
    return own | found
