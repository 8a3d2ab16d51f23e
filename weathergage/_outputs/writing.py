"""Writing a file: whole or not at all, and never over a user's work."""

import contextlib
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from sim.errors import InputError
from weathergage._files.text import path_of
from weathergage._outputs.ownership import ANY_KIND, RECORDS, kind_of, remember

PARTIAL = ".weathergage-partial-"


def in_the_way(path: Path) -> InputError:
    return InputError(
        f"{path} is there already, and may hold your work: it is not known to be just as "
        "weathergage wrote it. Choose another name, or add --force."
    )


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """The system's own errors name a temporary file, or none."""
    try:
        yield
    except OSError as error:
        advice = " If it is open in Excel or another program, close it, and run this again."
        text = f"cannot write {path}: {error.strerror or error}."
        raise OSError(error.errno, text + advice * isinstance(error, PermissionError)) from None


def check_room(path: Path) -> None:
    parent = next((each for each in path.absolute().parents if each.exists()), None)
    if not parent or not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(
            f"cannot write {path}: {parent or path.anchor} is not a folder that can be written to."
        )


def check_unlocked(path: Path) -> None:
    """Windows lets nobody replace a file that Excel has open."""
    if path.is_file() and os.access(path, os.W_OK):
        with writing(path), path.open("r+b"):
            pass


def check_not_read(path: Path, inputs: Iterable[Path]) -> None:
    if path.is_file() and any(same_file(path, each) for each in inputs):
        raise InputError(
            f"{path} is read by this command, so writing it would replace your input. "
            "Choose another name, or add --force."
        )


def claim(out: object, force: bool, kind: str | None, inputs: Iterable[Path] = ()) -> Path:
    """Check, before any work, that a file may be written.

    Unless forced, it may replace only a result of the same `kind` that is not among the `inputs`.
    """
    path = path_of(out)
    with writing(path):
        if path.exists() and not path.is_file():
            raise InputError(
                f"cannot write {path}: it is a folder or a device. Give the name of a file."
            )
        check_room(path)
    check_unlocked(path)
    if force or not path.exists():
        return path
    check_not_read(path, inputs)
    if kind is None or (found := kind_of(path)) is None:
        raise in_the_way(path)
    if found not in (kind, ANY_KIND):
        raise InputError(
            f"{path} holds {_told(found)}, and would be replaced by {_told(kind)}. "
            "Choose another name, or add --force."
        )
    return path


def _told(kind: str) -> str:
    others = {
        RECORDS: "the records of a battle",
        "train": "a saved expert",
        "rules_file": "a rules file",
        "compare_roster": "the result of compare for a roster",
    }
    return others.get(kind, f"the result of {kind}")


def same_file(one: Path, other: Path) -> bool:
    with contextlib.suppress(OSError):  # as when one has yet to be written
        return one.samefile(other)
    names = [os.fspath(each.resolve()) for each in (one, other)]
    if sys.platform in ("win32", "darwin"):
        names = [each.casefold() for each in names]
    return names[0] == names[1]


def keep_permissions(old: Path, new: Path) -> None:
    with contextlib.suppress(OSError):  # there is no old one, or the disk has no permissions
        shutil.copymode(old, new)


@contextlib.contextmanager
def atomically(path: Path) -> Iterator[IO[bytes]]:
    with writing(path):
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(PARTIAL + secrets.token_hex(4))
        try:
            with partial.open("xb") as file:
                keep_permissions(path, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)


def save(path: Path, content: bytes, kind: str) -> None:
    with atomically(path) as file:
        file.write(content)
    remember(path, kind)
