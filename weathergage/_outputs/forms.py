"""The form that a result is written in, going by the file's name."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from analysis.present.kinds import ResultKind
from sim.errors import InputError
from weathergage._files.text import path_of
from weathergage._outputs.writing import claim

FORMS = ("json", "csv", "xlsx", "html", "md", "txt", "png", "svg", "toml")
_SAME = {"htm": "html", "markdown": "md"}
# Any other ending, such as .out or .1, names no format.
_NOT_WRITTEN = """7z arrow avif bmp bz2 db doc docx emf eps epub feather gif gz h5 hdf5 heic ini ipynb jpeg
jpg js jsonl mat ndjson npy npz numbers odg odp ods odt pages parquet pdf pickle pkl ppt pptx ps py rar
rds rst rtf sav sql sqlite svgz tab tar tex tgz tif tiff tsv webp wmf xhtml xls xlsb xlsm xml xz yaml yml
zip zst"""


class Out(NamedTuple):
    path: Any
    form: str | None  # on the command line, --json or --csv


def _ending(path: Path) -> str:
    return _SAME.get(ending := path.suffix.lower()[1:], ending)


def names_a_format(path: Path) -> bool:
    return _ending(path) in (*FORMS, *_NOT_WRITTEN.split())


def claim_out(out: object, kind: ResultKind, force: bool, inputs: Iterable[Path]) -> Out:
    """Checks all that can be before the work, for a result of this kind."""
    given, flag = out if isinstance(out, Out) else (out, None)
    path = path_of(given)
    if not names_a_format(path):
        form = flag or kind.usual_form
    elif (form := _ending(path)) not in (*FORMS, *["tsv"] * kind.has_prices):
        raise InputError(
            f"cannot write {path}: we do not write .{form} files. "
            f"Allowed: {', '.join(f'.{each}' for each in FORMS)}."
        )
    elif form == "txt":
        form = flag or form
    if kind.name == "train" and form == "toml":
        raise InputError(f"cannot write {path}: an expert is saved as NAME.json, not as TOML.")
    if form == "toml" and not (kind.as_toml or kind.has_prices):
        raise InputError(
            f"cannot write {path}: only a proposal of tune, a playbook of advise, an opponent of "
            "encounter, a voyage, the ships of price or a named rule can be saved as TOML."
        )
    return Out(claim(path, force, kind.name, inputs), form)
