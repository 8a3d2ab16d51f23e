"""A smoke test in WebKit, the engine of Safari. It needs Debian's webkit2gtk-driver, xvfb and xauth."""

import os
import shutil
import signal
from contextlib import suppress

import pytest
from selenium import webdriver
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

import weathergage as wg
from benchmarks.site import link, seat


@pytest.fixture
def webkit(tmp_path):
    if not (shutil.which("WebKitWebDriver") or os.environ.get("CI")):
        pytest.skip("WebKitWebDriver is not installed")
    (script := tmp_path / "driver").write_text('#!/bin/sh\nexec xvfb-run -a WebKitWebDriver "$@"\n')
    script.chmod(0o755)
    service = webdriver.WebKitGTKService(str(script), popen_kw={"start_new_session": True})
    try:
        driver = webdriver.WebKitGTK(options=webdriver.WebKitGTKOptions(), service=service)
        yield driver
        driver.close()
    finally:
        with suppress(AttributeError, ProcessLookupError):
            os.killpg(service.process.pid, signal.SIGTERM)


# selenium's own WebKitGTK driver makes this call.
@pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning")
def test_it_solves_a_duel_and_keeps_the_setup(webkit, address):
    def shows(b):
        verdict = repr(wg.battle("sloop", b, scene="fight", battles=2000)).partition("\n\n")[0]
        text = "return document.querySelector('#summary[data-state=done]')?.innerText ?? ''"
        WebDriverWait(webkit, 120).until(
            lambda page: " ".join(verdict.split()) in " ".join(page.execute_script(text).split())
        )

    webkit.get(address + link(b=seat("frigate"), scene="fight", battles="2000"))
    shows("frigate")
    ship_b = webkit.find_elements("css selector", "fieldset .group select")[1]
    webkit.execute_script("arguments[0].scrollIntoView()", ship_b)
    Select(ship_b).select_by_visible_text("galleon")
    shows("galleon")
    webkit.refresh()
    shows("galleon")
