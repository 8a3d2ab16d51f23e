"""A web page of stat blocks, as the Markdown that says the same."""

from html.parser import HTMLParser

from analysis.present.render import escaped

PAGES = (".html", ".htm")
_MARKS = {"p": "", "div": "", "br": "", "li": "- "} | {f"h{n}": "#" * n + " " for n in range(1, 7)}
_UNSHOWN = ("title", "style", "script")


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines, self.is_shown = [""], True

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.is_shown = tag not in _UNSHOWN
        if tag in _MARKS:
            self._begin(_MARKS[tag])

    def handle_endtag(self, tag: str) -> None:
        self.is_shown = True

    def handle_data(self, data: str) -> None:
        if self.is_shown:
            self.lines[-1] += escaped(data.replace("\n", " "))

    def handle_comment(self, data: str) -> None:
        self._begin(f"<!--{data}-->")

    def _begin(self, text: str) -> None:
        """On the line that it has in the file, if that is free, so that errors point there."""
        self.lines += [""] * max(self.getpos()[0] - len(self.lines), 1)
        self.lines[-1] = text


def as_markdown(html: str) -> str:
    page = _Page()
    page.feed(html)
    page.close()
    return "\n".join(page.lines)
