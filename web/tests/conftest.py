"""The built site in Chromium. `make test-web` builds it, and runs these."""

import os

import pytest
from playwright.sync_api import expect

from benchmarks import site
from web.tests.visitor import Visitor

expect.set_options(timeout=60_000)


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    os.environ["WEATHERGAGE_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def address():
    with site.served() as found:
        yield found


@pytest.fixture(scope="session")
def browser():
    with site.chromium() as found:
        yield found


@pytest.fixture
def visit(browser, address, tmp_path, monkeypatch):
    """Each call is a new visitor, or a new tab of one `context`. None may meet an error, or be sent to another host."""
    monkeypatch.chdir(tmp_path)
    visitors = []

    def arrive(link="", context=None, **options):
        visitors.append(Visitor(context or browser.new_context(**options), address + link))
        return visitors[-1]

    yield arrive
    for each in visitors:
        each.page.context.close()
        assert each.errors == []
        assert [url for url in each.requests if not url.startswith((address, "blob:"))] == []
