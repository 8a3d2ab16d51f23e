"""The cache on disk. It only ever saves time: whatever goes wrong with it, the answer is "no"."""

import contextlib
import hashlib
import mmap
import os
import sys
import tempfile
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from sim import VERSION

MOST_BYTES = 400 << 20 if sys.platform == "emscripten" else 3 << 30  # a page's files are in memory
_CHECK = 8  # bytes of checksum in front, which also keeps floats aligned


@cache
def build() -> str:
    """The version and a digest of the battle code, so that no edit can meet a stale answer."""
    digest = hashlib.sha256()
    home = Path(__file__).parent.parent
    paths = (path for kind in ("py", "toml", "npz") for path in home.rglob(f"*.{kind}"))
    for path in sorted(paths, key=Path.as_posix):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return f"{VERSION}+{digest.hexdigest()[:10]}"


def cache_home() -> Path:
    if named := os.environ.get("WEATHERGAGE_CACHE"):
        return Path(named)
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(base or os.path.expanduser("~/.cache")) / "weathergage"


class Cache:
    def __init__(self, kind: str) -> None:
        self.folder = cache_home() / kind

    def _path(self, key: bytes) -> Path:
        return self.folder / (hashlib.sha256(build().encode() + key).hexdigest() + ".wg")

    def get(self, key: bytes) -> memoryview | None:
        path = self._path(key)
        try:
            with path.open("rb") as file:
                data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        except (OSError, ValueError):
            return None
        if data[:_CHECK] != self._checksum(key, [data[_CHECK:]]):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        return data[_CHECK:]

    def put(self, key: bytes, *parts: Any) -> None:
        with contextlib.suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            handle, name = tempfile.mkstemp(".wg", dir=self.folder)
            try:
                with os.fdopen(handle, "wb") as file:
                    file.writelines([self._checksum(key, parts), *parts])
                os.replace(name, self._path(key))
            finally:
                Path(name).unlink(missing_ok=True)

    def drop(self, key: bytes) -> None:
        with contextlib.suppress(OSError):
            self._path(key).unlink()

    def prune(self) -> None:
        """Drop what has gone longest unused, until the rest fits in MOST_BYTES."""
        with contextlib.suppress(OSError):
            files = [(path.stat(), path) for path in self.folder.glob("*.wg")]
            kept = 0
            for stat, path in sorted(files, key=lambda each: -each[0].st_mtime):
                kept += stat.st_size
                if kept > MOST_BYTES:
                    path.unlink()

    @staticmethod
    def _checksum(key: bytes, parts: Iterable[Any]) -> bytes:
        value = zlib.crc32(key)
        for part in parts:
            value = zlib.crc32(part, value)
        return value.to_bytes(_CHECK, "little")
