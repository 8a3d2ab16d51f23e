"""Takes the README's picture, from the built site: the answer that the page opens on."""

import sys

from benchmarks import site

with site.served() as address, site.chromium() as browser:
    page = browser.new_page(viewport={"width": 1280, "height": 620})
    page.goto(address)
    site.wait_for(page, "done")
    page.screenshot(path=sys.argv[1])
