"""The HTML templates. Users' text stays text in them."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from analysis.present.blocks import Number, Picture, Table, Text
from analysis.present.render import alt_text, text_of
from sim import VERSION

if TYPE_CHECKING:
    import jinja2

MOST_ROWS = 120  # of a table on a page; its CSV has them all


@cache
def templates() -> "jinja2.Environment":
    import jinja2

    found = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    found.tests |= {
        kind.__name__: lambda each, kind=kind: isinstance(each, kind)
        for kind in (Text, Table, Picture, Number)
    }
    found.globals |= {
        "alt_text": alt_text,
        "text_of": text_of,
        "version": VERSION,
        "most_rows": MOST_ROWS,
    }
    return found
