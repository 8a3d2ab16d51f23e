"""Tables of ships, and what their places are called in the file that they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from weathergage._files.cells import Grid


class Placed(NamedTuple):
    text: str
    place: str


def letter(column: int) -> str:
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)


@dataclass
class Tables:
    grid: Grid = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)  # each one's header, and its end
    title: str = ""  # of the sheet, in a workbook
    moved: dict[tuple[int, int], str] = field(default_factory=dict)  # where each cell was

    def add(self, rows: Sequence[Sequence[Placed]]) -> None:
        """A header and its ships, each with its name first."""
        top = len(self.grid)
        self.spans.append((top, top + len(rows)))
        for at, row in enumerate(rows, top):
            self.grid.append([each.text for each in row])
            self.moved |= {(at, column): each.place for column, each in enumerate(row)}

    @property
    def _sheet(self) -> str:
        return f"sheet {self.title!r}, " if self.title else ""

    def row(self, at: int) -> str:
        return self._sheet + self.moved.get((at, 0), f"row {at + 1}")

    def column(self, top: int, index: int) -> str:
        return self.moved.get((top, index), f"column {letter(index)}")

    def cell(self, at: int, index: int) -> str:
        return self._sheet + self.moved.get((at, index), f"row {at + 1}, column {letter(index)}")
