"""The built site, served from a sub-path and opened in Chromium. The page's tests use it too."""

import base64
import contextlib
import json
import shutil
import threading
import zlib
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

DIST = Path(__file__).parent.parent / "web" / "dist"
_SUB_PATH = "/games/weather%20gage/"


class _Files(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        self.directory = str(DIST)
        inside = path.startswith(_SUB_PATH)
        return super().translate_path(path.removeprefix(_SUB_PATH) if inside else "/nothing")

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # a page may close at any time
            super().handle()

    def log_message(self, *_: Any) -> None:
        pass


@contextlib.contextmanager
def served() -> Iterator[str]:
    """Its address."""
    if not (DIST / "index.html").is_file():
        raise RuntimeError("the site is not built. Run: make site")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{_SUB_PATH}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    """The system's, or else the one that `playwright install chromium` fetched."""
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        yield playwright.chromium.launch(executable_path=path)


def seat(ship: str, strategy: str = "", count: int = 1) -> dict[str, Any]:
    return {"fleet": [{"ship": ship, "count": str(count)}], "strategy": strategy}


def link(view: str = "battle", **setup: Any) -> str:
    """The end of an address, in link format 1."""
    whole = {"system": "fate", "a": seat("sloop"), "b": seat("galleon"), **setup}
    packed = zlib.compress(json.dumps({"view": view, "setup": whole}).encode(), wbits=-15)
    return "#1." + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def wait_for(page: Page, *states: str) -> None:
    """For the answer to the setup as it now stands."""
    wanted = ", ".join(f"#summary[data-state={each}]" for each in states)
    page.wait_for_selector(wanted, timeout=300_000)


def wait_for_the_engine(page: Page) -> None:
    page.get_by_text("Battles are played on this device").wait_for(timeout=120_000)
