import json
import shlex
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.site import DIST, wait_for
from tests.helpers import cli

AXE = (DIST.parent / "node_modules/axe-core/axe.min.js").read_text()
# The words of labels and buttons that are broken over two lines.
CUT_WORDS = """() => [...document.querySelectorAll(":is(label, legend, button, summary):not(.unseen)")].flatMap(each =>
    [...each.childNodes].filter(node => node.nodeType === 3).flatMap(node =>
        [...node.data.matchAll(/[a-z]+/gi)].filter(word => {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            return new Set([...range.getClientRects()].map(part => part.top)).size > 1;
        }).map(word => word[0])))"""


def typed(line):
    """What the command line says."""
    result = cli(*shlex.split(line)[1:], "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


class Visitor:
    def __init__(self, context, address):
        self.page, self.errors, self.requests = context.new_page(), [], []
        context.set_default_timeout(60_000)
        context.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("dialog", lambda dialog: self.errors.append(dialog.message))
        self.page.goto(address)
        self.summary = self.page.locator("#summary")
        self.messages = self.page.locator("#messages")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def scene(self, name):
        return self.page.get_by_role("radio", name=name, exact=True)

    def box(self, key, track, number):
        return self.side(key).get_by_role("group", name=track).get_by_label(str(number))

    def roster(self):
        return self.page.get_by_role("region", name="The roster").locator("fieldset")

    def ship(self, name):
        return self.page.get_by_role("group", name=name, exact=True)

    def side(self, key):
        return self.page.get_by_role("group", name=f"Side {key}")

    def crew(self, key):
        return self.page.get_by_role("region", name=f"The crew list of side {key}")

    def unfold(self, title, within=None):
        (within or self.page).locator("summary").get_by_text(title, exact=True).click()

    def follow(self, link):
        self.page.evaluate(
            """link => new Promise(opened => {
                addEventListener("hashchange", () => setTimeout(opened), { once: true });
                location.hash = link;
            })""",
            link,
        )

    def drop(self, *names, on=None):
        (on or self.page.locator("body")).evaluate(
            """(target, files) => {
                const dataTransfer = new DataTransfer();
                for (const [name, bytes] of files)
                    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
                target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
            }""",
            [[name, list(Path(name).read_bytes())] for name in names],
        )
        expect(on or self.messages).to_contain_text(names[-1])

    def copied_link(self):
        self.button("Copy link").click()
        return "#" + self.page.locator(".link input").input_value().partition("#")[2]

    def answered(self, state="done"):
        wait_for(self.page, state, "done", "mistaken", "refused", "failed", "waiting")
        assert self.summary.get_attribute("data-state") == state, self.summary.inner_text()
        return self.summary.inner_text()

    def download(self, label):
        with self.page.expect_download() as coming:
            self.button(label).click()
        return Path(coming.value.path())

    def result(self):
        self.answered()
        return json.loads(self.download("Result as JSON").read_text())

    def commands(self):
        """Unpacks the setup into the current folder."""
        zipfile.ZipFile(self.download("Setup as files")).extractall()
        return Path("command.txt").read_text().splitlines()

    def can_be_read(self):
        """By a screen reader and on a phone, as far as a program can tell."""
        for width in (1200, 390, 320):
            self.page.set_viewport_size({"width": width, "height": 800})
            self.page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
            if width == 390:
                assert self.page.evaluate(CUT_WORDS) == []
                continue
            self.page.evaluate(AXE)
            found = self.page.evaluate("axe.run({ iframes: false })")["violations"]
            assert not found, [(each["id"], each["nodes"][0]["html"]) for each in found]
