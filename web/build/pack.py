"""Packs Python's side of the site. It runs under Pyodide, whose bytecode only Pyodide can make.

Compiling is most of a cold start, so each module that the page is seen to import goes as bytecode.
"""

import importlib.util
import io
import marshal
import re
import shutil
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path

OURS = ("sim", "analysis", "weathergage")
_UNUSED = re.compile(
    r"/(tests|testing|f2py|_pyinstaller|include|__pycache__)/|\.(pyi|pxd|pyx|a|c|ini|pc)$"
    r"|linux-gnu\.so$|\.dist-info/(?!licenses/|LICEN)"
)
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)  # a header that asks for no source


def install(project: str, site: str) -> None:
    for wheel in Path(project, "web", ".wheels").glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(site, [n for n in archive.namelist() if not _UNUSED.search(n)])
    for name in OURS:
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(project, name), Path(site, name), ignore=skipped)


def _zipped(folder: str, files: Iterable[tuple[str, bytes]], out: str) -> None:
    used = {getattr(each, "__file__", None) for each in list(sys.modules.values())}
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in sorted(files):
            if f"{folder}/{name}" in used and name.endswith(".py"):
                code = marshal.dumps(compile(content, name, "exec", dont_inherit=True))
                name, content = f"{name}c", importlib.util.MAGIC_NUMBER + _UNCHECKED + code
            # With no date, the same source makes the same file.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 9)


def pack(site: str, packages: str, stdlib: str) -> None:
    paths = (each for each in Path(site).rglob("*") if each.is_file() and each.suffix != ".pyc")
    _zipped(site, ((str(each.relative_to(site)), each.read_bytes()) for each in paths), packages)
    source = next(each for each in sys.path if each.endswith(".zip"))
    with zipfile.ZipFile(io.BytesIO(Path(source).read_bytes())) as archive:
        _zipped(source, ((name, archive.read(name)) for name in archive.namelist()), stdlib)
