"""From a sheet's skills and tracks to our fields, with an account of what was taken."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sim.errors import InputError, place, show
from sim.scenario.settings.fields import Field, Slots
from sim.scenario.wording.words import listed, plural, some_of, spaced
from weathergage._files.cells import read_cell
from weathergage._files.character_sheets import words
from weathergage._files.character_sheets.sheet import Sheet, Skill, Track, text
from weathergage._files.character_sheets.words import says

_NEEDED = ("pilot", "shoot", "physique")
_CRAFT = "craft"
_MOST_NAMED = 4


def _is_rated(skill: Skill) -> bool:
    return text(skill.rating).lstrip("+") not in ("", "0", "-")


def _some(noun: str, labels: Sequence[str]) -> list[str]:
    names = list(map(show, dict.fromkeys(labels)))
    return [f"the {noun}{'s' * bool(names[1:])} {some_of(names, _MOST_NAMED)}"] if names else []


def _hull(tracks: Sequence[Track]) -> Track | None:
    """Of two that are as likely, the first."""
    own = [each for each in tracks if not says(each.label, words.PERSONAL)]
    likely = (
        *([t for t in own if says(t.label, w)] for w in (words.HULL, words.PHYSICAL, words.STRESS)),
        [each for each in own if says(each.section, f"{words.STRESS} {words.HULL}")],
    )
    return next((each[0] for each in likely if each), None)


@dataclass
class Taking:
    sheet: Sheet
    specs: Mapping[str, Field]
    values: dict[str, Any] = field(default_factory=dict)  # as a ships file has them
    one_point_boxes: bool = False
    taken: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    lacking: list[str] = field(default_factory=list)  # fields for which it has no skill

    def as_a_character(self) -> None:
        self._check_for_skills()
        groups = {key: (*own, words.APPROACHES[key]) for key, own in words.SKILLS.items()}
        others = self._skills(groups)
        self._best(_CRAFT, list(filter(_is_rated, others)))
        self.lacking = [key for key in ("pilot", "shoot") if key not in self.values]
        self._fate_points()

    def as_a_ship(self) -> None:
        self._check_for_skills()
        others = self._skills(words.SKILLS | words.OF_A_SHIP)
        self.lacking = [key for key in _NEEDED if key not in self.values]
        if len(self.lacking) == len(_NEEDED):
            raise InputError(
                f"it has {_some('skill', [each.label for each in self.sheet.skills])[0]}, and none "
                "of a ship's. Allowed: Pilot, Sail or Drive; Shoot; and Physique. If it is a "
                "person, list this file among a ship's characters."
            )
        self.values |= dict.fromkeys(self.lacking, 0)
        self.left += _some("skill", [each.label for each in others if _is_rated(each)])
        self._boxes()
        self._consequences()
        self._fate_points()

    def notes(self, name: str, as_what: str) -> list[str]:
        taken = ", ".join(self.taken) or "nothing above 0"
        notes = [f"{name} is read from {self.sheet.app} as {as_what}: {taken}."]
        if self.lacking:
            notes[0] += f" No skill gives {listed(self.lacking, 'or')}, so 0 is used."
        if left := [*self.left, *_some("stunt", self.sheet.stunts)]:
            advice = " A stunt plays once you write it as a modifier." * bool(self.sheet.stunts)
            notes.append(f"not read for {name}: {'; '.join(left)}.{advice}")
        return notes

    def _check_for_skills(self) -> None:
        if not self.sheet.skills:
            raise InputError(
                f"it is a {self.sheet.app} sheet with no skills. Allowed: a Fate sheet, with "
                "skills such as Drive and Shoot."
            )

    def _skills(self, groups: Mapping[str, Sequence[str]]) -> list[Skill]:
        """Returns those that are for none of these fields."""
        others = list(self.sheet.skills)
        for key, own in groups.items():
            found = [[each for each in others if says(each.label, group)] for group in own]
            rated = (each for each in found if any(map(_is_rated, each)))
            self._best(key, used := next(rated, next(filter(None, found), [])))
            others = [each for each in others if each not in used]
        return others

    def _best(self, key: str, skills: Sequence[Skill]) -> None:
        def rating(skill: Skill) -> int:
            with place(f"the skill {show(skill.label)}"):
                return read_cell(key, self.specs[key], skill.rating) or 0

        if best := max(filter(_is_rated, skills), key=rating, default=None) or next(
            iter(skills), None
        ):
            self.values[key] = rating(best)
            source = "" if best.label.casefold() == key else f" ({best.label})"
            self.taken += [f"{key} {rating(best)}{source}"] * bool(rating(best))

    def _fate_points(self) -> None:
        spec = self.specs[key := "fate_points"]
        if points := read_cell(spaced(key), spec, text(self.sheet.fate_points)):
            self.values[key] = points
            self.taken.append(plural(points, "fate point"))

    def _boxes(self) -> None:
        hull = _hull(self.sheet.tracks)
        self.left += _some("track", [each.label for each in self.sheet.tracks if each is not hull])
        boxes = hull.boxes if hull else []
        with place(f"the track {show(hull.label)}" if hull else ""):
            self.values["boxes"] = self.specs["boxes"].read("boxes", len(boxes))
            worths = {n: on for n, (on, _) in enumerate(boxes, 1) if on.isdecimal()}
            if any(on != str(n) for n, on in worths.items()):
                if {*worths.values()} != {"1"}:
                    raise InputError(
                        f"its boxes are labelled {show(', '.join(worths.values()))}. Allowed: "
                        "1, 2, 3 and so on, as in Fate Core; or 1 on each, as in Condensed."
                    )
                self.one_point_boxes = True
        marked = self.values["marked_boxes"] = [n for n, (_, on) in enumerate(boxes, 1) if on]
        source = [hull.label] if hull and hull.label else []
        about = ", ".join(
            [*source, *[f"with {listed(list(map(str, marked)))} marked"] * bool(marked)]
        )
        self.taken.append(f"boxes {len(boxes)}" + (f" ({about})" if about else ""))

    def _consequences(self) -> None:
        spec, slots, others = self.specs["consequences"], [], []
        assert isinstance(spec, Slots)
        for label, worth, is_filled in self.sheet.consequences:
            if worth is None or says(label, words.PERSONAL):
                others.append(label)
                continue
            with place(f"the consequence {show(label)}"):
                slots.append((spec.one.read("its worth", worth), is_filled))
        slots.sort(key=lambda each: each[0])
        self.left += _some("consequence", others)
        worths = self.values["consequences"] = [worth for worth, _ in slots]
        spec.read("consequences", worths)
        filled = [n for n, (_, is_filled) in enumerate(slots, 1) if is_filled]
        self.values["filled_consequences"] = filled
        about = f" (with slot {listed(list(map(str, filled)))} filled)" if filled else ""
        self.taken.append(f"consequences {worths or 0}{about}")
