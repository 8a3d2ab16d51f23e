"""A folder of our files, which lists them so that it can tell them from the user's."""

import contextlib
import json
import os
import secrets
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from sim.errors import InputError
from weathergage._files.text import path_of
from weathergage._outputs.forms import names_a_format
from weathergage._outputs.ownership import digest
from weathergage._outputs.writing import (
    PARTIAL,
    check_not_read,
    check_room,
    check_unlocked,
    in_the_way,
    keep_permissions,
    writing,
)

MANIFEST = ".weathergage.json"


class Folder:
    def __init__(
        self,
        out: object,
        force: bool,
        expected: Collection[str],
        spared: Collection[str] = (),
        inputs: Collection[Path] = (),
    ) -> None:
        """Checks what it can before any work. A file that is `spared` is kept once it is edited."""
        self.path, self.force, self._inputs = path_of(out), force, inputs
        if not self.path.is_dir() and (self.path.exists() or names_a_format(self.path)):
            raise InputError(
                f"cannot write into {self.path}: that names a file. Give the name of a folder."
            )
        check_room(self.path / MANIFEST)
        self.known: dict[str, str] = {}
        self._before: dict[str, str] = {}  # what a write that was killed had yet to replace
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            manifest = json.loads((self.path / MANIFEST).read_bytes())
            self.known, self._before = dict(manifest["files"]), dict(manifest.get("before", {}))
        self.kept = [name for name in spared if name in self.known and self._theirs(name)]
        self.kept *= not force
        self._check([name for name in (*expected, *self.known) if name not in self.kept])

    def _digest(self, name: str) -> str | None:
        path = self.path / name
        with writing(path):
            return digest(path.read_bytes()) if path.is_file() else None

    def _theirs(self, name: str) -> bool:
        return self._digest(name) not in (None, self.known.get(name), self._before.get(name))

    def _check(self, names: Collection[str]) -> None:
        for name in names:
            check_unlocked(self.path / name)
            if not self.force:
                check_not_read(self.path / name, self._inputs)
            if (self.path / name).is_dir() or (not self.force and self._theirs(name)):
                raise in_the_way(self.path / name)

    def write(self, files: Mapping[str, bytes]) -> None:
        """All or none: a full disk, or a table that is open in Excel, leaves the old ones whole."""
        files = {name: data for name, data in files.items() if name not in self.kept}
        self._check(files)
        listed = {name: digest(data) for name, data in files.items()}
        listed |= {name: self.known[name] for name in self.kept}
        stale = [
            name
            for folder in ("figures", "tables")
            for path in self.path.glob(f"{folder}/*")
            if (name := f"{folder}/{path.name}") not in listed and not self._theirs(name)
        ]
        changed = {name: data for name, data in files.items() if self._digest(name) != listed[name]}
        before = {name: self._digest(name) for name in (*changed, *stale)}
        with writing(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
        for abandoned in self.path.glob(f"{PARTIAL}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        stage = self.path / (PARTIAL + secrets.token_hex(4))
        try:
            self._replace(
                [
                    (MANIFEST, _manifest(files=listed, before=before)),
                    *changed.items(),
                    *((name, None) for name in stale),
                    (MANIFEST, _manifest(files=listed)),
                ],
                stage,
            )
        finally:
            shutil.rmtree(stage, ignore_errors=True)

    def _replace(self, steps: list[tuple[str, bytes | None]], stage: Path) -> None:
        for number, (name, data) in enumerate(steps):
            with writing(self.path / name):
                (stage / str(number)).mkdir(parents=True)
                if data is not None:
                    (staged := stage / str(number) / Path(name).name).write_bytes(data)
                    keep_permissions(self.path / name, staged)
                if (self.path / name).is_file():
                    shutil.copyfile(self.path / name, old := stage / f"{number}.old")
                    keep_permissions(self.path / name, old)
        done = 0
        try:
            for number, (name, data) in enumerate(steps):
                with writing(path := self.path / name):
                    path.parent.mkdir(exist_ok=True)
                    if data is None:
                        path.unlink()
                    else:
                        os.replace(stage / str(number) / path.name, path)
                done += 1
        except BaseException:
            for number in reversed(range(done)):
                path, old = self.path / steps[number][0], stage / f"{number}.old"
                with contextlib.suppress(OSError):
                    if old.exists():
                        os.replace(old, path)
                    else:
                        path.unlink()
            raise


def _manifest(**parts: object) -> bytes:
    return json.dumps({"format": 1, **parts}, indent=1).encode() + b"\n"
