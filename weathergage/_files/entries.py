"""A ship as a file gives it, before its base fills in the rest."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sim.errors import InputError
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import fields_of
from sim.system import System
from weathergage._files.aboard import read_characters
from weathergage._files.cells import is_blank, read_cell, tidy
from weathergage._files.drawn import read_ticks, read_track


@dataclass
class Entry:
    where: str
    name: str
    base: str = ""
    values: dict[str, Any] = field(default_factory=dict)  # by attribute
    one_point_boxes: bool = False  # as drawn
    notes: str = ""
    folder: Path = Path()  # where the paths of its characters' sheets start

    def put(self, key: str, value: object, system: System) -> None:
        if value is None:
            return
        if key == "notes":
            self.notes = " ".join([*self.notes.split(), *tidy(str(value)).split()])
            return
        if key == "base":
            self.base = tidy(str(value))
            return
        spec = fields_of(system.ship)[key]
        if key == CHARACTERS:
            if not (isinstance(value, str) and is_blank(value)):
                self.values[key] = read_characters(value, system, self.folder)
        elif (own := system.headings.levels.get(key)) and own.is_a_track(value):
            self.put(own.key, value, system)
        elif isinstance(value, str) and (track := read_track(key, spec, tidy(value))):
            self.values[spec.attribute] = track.size
            self.one_point_boxes |= track.one_point_boxes
            if track.marked:
                self.put(system.headings.tracks[key], track.marked, system)
        elif key in system.headings.tracks and (ticks := read_ticks(key, tidy(str(value)))):
            self.put(key, ticks[0], system)
            self.put(system.headings.tracks[key], ticks[1] or None, system)
        elif (read := read_cell(key, spec, value)) is not None:
            first = self.values.setdefault(spec.attribute, read)
            if first != read:
                raise InputError(
                    f"{key} is given both as {spec.shown(first)} and as {spec.shown(read)}, as a track "
                    "is drawn with marks. Keep the one that is meant."
                )

    def with_levels(self, system: System) -> dict[str, Any]:
        """Its values. A track of levels says how many there are, unless it gives that too."""
        tracks = (
            (key, own, self.values.get(own.key)) for key, own in system.headings.levels.items()
        )
        return {key: own.levels_in(track) for key, own, track in tracks if track} | self.values

    def lacking(self, system: System) -> list[str]:
        specs = fields_of(system.ship).items()
        return [key for key, spec in specs if spec.required and spec.attribute not in self.values]
