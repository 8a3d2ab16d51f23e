"""Is a file still just as we wrote it, and for which command? If so, that one may write it again."""

import contextlib
import hashlib
import json
import os
import re
from pathlib import Path

from sim.run.cache import cache_home
from weathergage._files.text import as_json

_COMMENTS = {
    "toml": b"# %b",
    "txt": b"(%b)",
    **dict.fromkeys(("md", "html", "svg"), b"<!-- %b -->"),
}
_SEAL = re.compile(rb"(?m)^[^\w\n]+weathergage (?:(\w+) )?checksum ([0-9a-f]{16})[^\w\n]*\r?\n\Z")
_RESULT = re.compile(rb'\{\s*"schema": \d+,\s*"kind": "(\w+)",\s*"weathergage"')
RECORDS = "records"
ANY_KIND = ""  # ours, and nothing that a command could read back
_MOST_READ = 1 << 27


def digest(data: bytes) -> str:
    """git and editors change the ends of lines, which is no edit."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def sealed(data: bytes, form: str, kind: str) -> bytes:
    """With its own checksum, if the form has comments, so that any machine can tell an edit."""
    if form not in _COMMENTS:
        return data
    data = data.rstrip(b"\n") + b"\n"
    return data + _COMMENTS[form] % f"weathergage {kind} checksum {digest(data)}".encode() + b"\n"


def _record(path: Path) -> Path:
    return cache_home() / "outputs" / digest(os.fsencode(os.path.normcase(path.resolve())))


def _fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remember(path: Path, kind: str) -> None:
    with contextlib.suppress(OSError):
        (record := _record(path)).parent.mkdir(parents=True, exist_ok=True)
        record.write_text(f"{kind} {_fingerprint(path)}")


def _kind_on_trust(data: bytes) -> str | None:
    """Without a record, trust only what nobody edits in place: pictures, Parquet, a result's JSON."""
    if result := _RESULT.match(data):
        with contextlib.suppress(ValueError, RecursionError):
            if digest(as_json(json.loads(data)).encode()) == digest(data):
                return result[1].decode()
    if data.endswith(b"PAR1") and b"weathergage_records" in data:
        return RECORDS
    return ANY_KIND if re.match(rb"(?s)\x89PNG.{0,200}Software\0weathergage \d", data) else None


def _kind_sealed(path: Path, data: bytes, seal: re.Match[bytes]) -> str | None:
    if seal[2].decode() != digest(data[: seal.start()]):
        return None
    if seal[1]:
        return seal[1].decode()
    return None if path.suffix.lower() == ".toml" else ANY_KIND


def kind_of(path: Path) -> str | None:
    """The kind of result that we wrote there. None if the file may hold the user's own work."""
    try:
        record, size = _record(path), path.stat().st_size
        if not size:
            return ANY_KIND
        if record.is_file():
            kind, _, fingerprint = record.read_text().partition(" ")
            if fingerprint == _fingerprint(path):
                return kind
        data = path.read_bytes() if size <= _MOST_READ else b""
        if seal := _SEAL.search(data, max(len(data) - 100, 0)):
            return _kind_sealed(path, data, seal)
        return None if record.is_file() else _kind_on_trust(data)
    except (OSError, ValueError):
        return None
