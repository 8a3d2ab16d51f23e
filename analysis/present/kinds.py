"""A kind of result, and the forms that it takes. A view reads only JSON, so a saved result shows too."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from itertools import takewhile
from typing import Any, TypeAlias, cast

from analysis.present.blocks import ANSWER, Block, Table, Text
from analysis.present.expert import (
    EACH_SCORE,
    LEARNED,
    experts_note,
    good_to,
    ordinary_note,
    untrained_warning,
)
from analysis.present.scene import scene_note
from analysis.present.sentences import dice_note
from analysis.results import Header
from sim.errors import InputError

Viewer: TypeAlias = Callable[[Any], list[Block]]
_MOST_CHANGES = 6  # that an answer names


class NothingToSave(InputError):
    """A search found nothing, so there is no rules file."""


def notes_of(data: Header) -> list[str]:
    return cast(list[str], data.get("notes", []))


def _matchups(data: Mapping[str, Any]) -> list[Any]:
    """As the rules stand. A result about many has them in its parts."""
    parts = data.get("cells") or data.get("matchups") or [data]
    found = (each if "ships" in each else each.get("baseline", {}) for each in parts)
    return [each for each in found if "strategies" in each and "a" in each]


def _changes(data: Mapping[str, Any], most: int | None) -> list[Block]:
    changes = data.get("changes", ())
    rest = len(changes) - (most or len(changes))
    said = [*changes[:most], f"and {rest} more"] if rest > 1 else changes
    return [Text(f"With your changes: {'; '.join(said)}.")] if said else []


def _is_small(block: Block) -> bool:
    return isinstance(block, Table) and block.name == ANSWER


def _is_note(block: Block) -> bool:
    return isinstance(block, Text) and block.style == "note"


@dataclass(frozen=True)
class ResultKind:
    name: str
    answer: Viewer  # a few sentences, with the verdict first, and one small table
    details: Viewer = lambda data: []  # the figures, and every other table
    _: KW_ONLY
    is_a_list: bool = False  # so a terminal gets all of its answer, however long that is
    margin: str = EACH_SCORE  # in words, for the verdict
    learned: str = LEARNED  # the note on learned play; none, if its view says that in its own way
    tidy: Callable[[Any], list[dict[str, Any]]] | None = None  # if none of its tables will do
    as_toml: Callable[[Any], str] | None = None
    as_page: Callable[[Any], str] | None = None  # in the place of its blocks
    as_markdown: Callable[[Any], str] | None = None  # likewise
    for_print: Callable[[Any, Any], Any] | None = None  # given a lab, adds what `as_page` needs
    usual_form: str = "json"  # for a file whose name says none
    has_prices: bool = False  # so it may be written as the user's own sheet of ships

    def _with_margin(self, data: Header) -> list[Block]:
        blocks = self.answer(data)
        for at, block in enumerate(blocks if self.margin else ()):
            if isinstance(block, Text) and block.style != "heading":
                blocks[at] = replace(block, text=block.text + good_to(data, self.margin))
                break
        return blocks

    def told(self, data: Header, most_changes: int | None = _MOST_CHANGES) -> list[Block]:
        """Its answer, with what the user changed and every note. The weightiest notes come first."""
        lead, *rest = self._with_margin(data)
        words = list(takewhile(lambda each: isinstance(each, Text) and not _is_note(each), rest))
        matchups = _matchups(data)
        played = (own for each in matchups for own in each["strategies"].values())
        is_scripted = bool(matchups) and all("action" in each for each in played)
        return [
            lead,
            *untrained_warning(data),
            *words,
            *_changes(data, most_changes),
            *(each for each in rest[len(words) :] if not _is_note(each)),
            *ordinary_note(matchups),
            *(Text(note, "note") for note in notes_of(data)),
            *dice_note(rest),
            *filter(_is_note, rest),
            *(experts_note(data, self.learned) if self.learned and not is_scripted else []),
            *scene_note(matchups),
        ]

    def shown(self, data: Header) -> list[Block]:
        """Everything."""
        return [*self.told(data, None), *self.details(data)]

    def blocks(self, data: Header) -> list[Block]:
        """For a section of a report, which has its own notes, and needs no small table."""
        answer = [each for each in self._with_margin(data) if not _is_small(each)]
        words = (each for each in answer if not _is_note(each))
        return [*words, *self.details(data), *filter(_is_note, answer)]

    def _tables(self, data: Header) -> list[Table]:
        return [each for each in self.blocks(data) if isinstance(each, Table)]

    def rows(self, data: Header) -> list[dict[str, Any]]:
        """The result as one tidy table: its own if it has one by that name, else its first."""
        if self.tidy:
            return self.tidy(data)
        tables = self._tables(data)
        return next((table for table in tables if table.name == self.name), tables[0]).flat()

    def sheets(self, data: Header) -> dict[str, list[dict[str, Any]]]:
        """That table, then each other one, and what the result says in words."""
        found = {self.name: self.rows(data)}
        for table in (each for each in self._tables(data) if each.rows):
            if (flat := table.flat()) not in found.values():
                found[table.name] = flat
        if words := [{"text": each.text} for each in self.shown(data) if isinstance(each, Text)]:
            found["in words"] = words
        return found
