"""A kind of result, and the forms that it takes. A view reads only JSON, so a saved result shows too."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, cast

from analysis.present.blocks import Block, Table, Text
from analysis.present.expert import EACH_SCORE, LEARNED, experts_note, good_to, untrained_warning
from analysis.present.scene import scene_note
from analysis.results import Header
from sim.errors import InputError


class NothingToSave(InputError):
    """A search found nothing, so there is no rules file."""


def notes_of(data: Header) -> list[str]:
    return cast(list[str], data.get("notes", []))


@dataclass(frozen=True)
class ResultKind:
    name: str
    view: Callable[[Any], list[Block]]
    _: KW_ONLY
    margin: str = EACH_SCORE  # in words, for the verdict
    learned: str = LEARNED  # the note on learned play; none, if its view says that in its own way
    tidy: Callable[[Any], list[dict[str, Any]]] | None = None  # if none of its tables will do
    as_toml: Callable[[Any], str] | None = None
    as_page: Callable[[Any], str] | None = None  # in the place of its blocks
    usual_form: str = "json"  # for a file whose name says none
    has_prices: bool = False  # so it may be written as the user's own sheet of ships

    def blocks(self, data: Header) -> list[Block]:
        """Its own view, with the margin in the verdict."""
        lead, *rest = self.view(data)
        if isinstance(lead, Text) and self.margin:
            lead = replace(lead, text=lead.text + good_to(data, self.margin))
        return [lead, *rest]

    def shown(self, data: Header) -> list[Block]:
        """The same, with every note."""
        lead, *rest = self.blocks(data)
        experts = experts_note(data, self.learned) if self.learned else []
        notes = (Text(note, "note") for note in notes_of(data))
        return [lead, *untrained_warning(data), *rest, *scene_note(data), *experts, *notes]

    def rows(self, data: Header) -> list[dict[str, Any]]:
        """The result as one tidy table: its own if it has one by that name, else its first."""
        if self.tidy:
            return self.tidy(data)
        tables = [block for block in self.shown(data) if isinstance(block, Table)]
        return next((table for table in tables if table.name == self.name), tables[0]).flat()

    def sheets(self, data: Header) -> dict[str, list[dict[str, Any]]]:
        """That table, then each other one, and what the result says in words."""
        blocks, found = self.shown(data), {self.name: self.rows(data)}
        for table in (each for each in blocks if isinstance(each, Table) and each.rows):
            if (flat := table.flat()) not in found.values():
                found[table.name] = flat
        if words := [{"text": each.text} for each in blocks if isinstance(each, Text)]:
            found["in words"] = words
        return found
