"""A user's file as bytes, as text, and as TOML or JSON, within stated limits."""

import contextlib
import json
import os
import re
import tomllib
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from analysis.results import FILE_FORMAT
from sim.errors import InputError, place, show
from sim.system import System, system_named

ENDINGS = (".toml", ".json")
MOST_BYTES = 2 << 20
DEEPEST = 40  # Fari's sheets nest 14 deep, and Foundry's add whatever its modules keep
LONGEST_NAME = 80
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
Source = str | os.PathLike[str] | Mapping[str, Any]


class Notice(UserWarning):
    """Something about the input that its author should hear, though the run can go on."""


class UnknownFormat(InputError):
    def __init__(self, allowed: str = "TOML (.toml) or JSON (.json)", detail: str = "") -> None:
        super().__init__(f"it is in no format that we read. Allowed: {allowed}.{detail}")
        self.detail = detail


_TOLD = ContextVar[set[str]]("told")


@contextlib.contextmanager
def each_note_once() -> Iterator[None]:
    """For one command, which may read a file more than once."""
    before = _TOLD.set(set())
    try:
        yield
    finally:
        _TOLD.reset(before)


def announce(text: str) -> None:
    """As a warning, which programs can filter. It shows without the line of ours that gave it."""
    if text in (told := _TOLD.get(set())):
        return
    told.add(text)
    usual = warnings.formatwarning
    warnings.formatwarning = lambda *_, **__: f"note: {text}\n"
    try:
        warnings.warn_explicit(text, Notice, __file__, 0, __name__)
    finally:
        warnings.formatwarning = usual


def path_of(source: object) -> Path:
    if not isinstance(source, str | os.PathLike) or not str(source) or "\0" in str(source):
        raise InputError(f"{show(source)} is not the name of a file.")
    return Path(os.path.expanduser(source))


def read_bytes(path: Path, limit: int = MOST_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}.") from None
    if len(data) > limit:
        raise InputError(
            f"it has {max(path.stat().st_size, len(data)):,} bytes. The limit is {limit:,}."
        )
    return data


def decode(data: bytes, path: Path | None = None) -> str:
    """Given its `path`, a guess at Windows-1252 is announced."""
    from charset_normalizer import from_bytes

    # Drawn boxes and emoji would count as noise under the usual threshold.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
    # Its own ranking can put a garbled reading first, as for UTF-8 with a typographic minus.
    found = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    if found is None or "\0" in (text := str(found)):
        raise InputError("it is not text that can be read. Save it as UTF-8.")
    word = found.encoding == "cp1252" and re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text)
    if path and word:
        announce(
            f"{path}: it is not UTF-8, so its encoding is a guess: Windows-1252, in which it has "
            f"{word[0]!r}. If that is wrong, save it as UTF-8."
        )
    return re.sub("\r+\n?", "\n", text.lstrip("\ufeff").rstrip("\x1a"))


def _depth(value: object, depth: int = 0) -> int:
    inner = (
        value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ()
    )
    return (
        depth
        if depth > DEEPEST
        else max((_depth(each, depth + 1) for each in inner), default=depth)
    )


def _too_deep() -> InputError:
    return InputError(f"it nests more than {DEEPEST} deep, which is the limit.")


def _toml(text: str) -> dict[str, Any]:
    if re.search(
        r"(?m)^[ \t\[]*(?:[\w\"' -]{1,200}\.){50}", text
    ):  # tomllib takes minutes over such a key
        raise _too_deep()
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        lines = text.rstrip().split("\n")
        found = re.search(r"at line (\d+)", str(error))
        number = min(int(found[1]), len(lines)) if found else len(lines)
        line = lines[number - 1]
        hint = (
            ' Use straight quotes (") and plain spaces and minus signs.'
            if re.search("[\u2013-\u201e\u2212\u00a0]", line)
            else ""
        )
        raise InputError(
            f"line {number} is not valid TOML: {show(line.strip())}. {error}.{hint}"
        ) from None


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would keep the last of two, in silence."""
    if len(table := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise InputError(f"it gives {show(key)} twice. Keep the one that is meant.")
    return table


def _json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_once_each)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno} is not valid JSON: {error.msg}.") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("it has a number that is too long to read.") from None
    except RecursionError:
        raise _too_deep() from None


def _parse(path: Path) -> dict[str, Any]:
    """By what it holds, since no TOML begins with a brace."""
    data, suffix, is_json = read_bytes(path), path.suffix.lower(), False
    try:
        text = decode(data, path)
        is_json = bool(re.match(r"\s*(\[\s*)?\{", text)) and suffix != ".rtf"
        is_json |= suffix == ".json" and bool(re.search(r'\{\s*"[^"]*"\s*:', text))
        table = _json(text) if is_json else _toml(text)
    except InputError as error:
        if suffix == ".toml" or is_json:
            raise
        raise UnknownFormat(
            detail=(f" As TOML, {error}" if suffix in ("", ".txt") else "")
        ) from None
    if not isinstance(table, dict):
        raise InputError('it is a list. Allowed: an object, by name: {"name": ...}.')
    if _depth(table) > DEEPEST:
        raise _too_deep()
    return table


def read_tables(source: Source, system: System | None = None) -> dict[str, Any]:
    """A file's tables, or a mapping's, less the `format` and (given ours) the `system` it is for."""
    table = dict(source) if isinstance(source, Mapping) else _parse(path_of(source))
    if "format" in table and not isinstance(table["format"], Mapping):
        version = table.pop("format")
        if version not in (FILE_FORMAT, str(FILE_FORMAT)):
            raise InputError(
                f"format cannot be {show(version)}. Allowed: {FILE_FORMAT}. A later format needs a later weathergage."
            )
    if system and "system" in table and not isinstance(table["system"], Mapping):
        check_system(table.pop("system"), system)
    return table


def read_json(source: object, limit: int) -> Any:
    return _json(decode(read_bytes(path_of(source), limit), path_of(source)))


def as_json(result: Mapping[str, Any]) -> str:
    return json.dumps(result, indent=None if "cells" in result else 1, allow_nan=False) + "\n"


def check_system(name: object, system: System) -> None:
    if (meant := system_named(name)) is not system:
        raise InputError(
            f"it belongs to the {meant.name} system, and this is the {system.name} system. Use --system {meant.name}."
        )


def source_name(source: Source, otherwise: str) -> str:
    return otherwise if isinstance(source, Mapping) else str(path_of(source))


def checked_name(name: object) -> str:
    text = " ".join(unicodedata.normalize("NFC", str(name)).replace("\u200b", "").split())
    with place(f"the name {show(text)}"):
        if not 0 < len(text) <= LONGEST_NAME:
            raise InputError(f"it has {len(text)} characters. Allowed: 1 to {LONGEST_NAME}.")
        if any(unicodedata.category(each) in ("Cc", "Cs") for each in text):
            raise InputError("it holds a control character.")
    return text
