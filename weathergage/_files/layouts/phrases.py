"""The stats in one line of text: `Pilot +4`, `Great (+4) Sail and Shoot` or `2 Stress Boxes`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sim.errors import InputError, show
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import Field, fields_of
from sim.system import System
from weathergage._files.drawn import is_drawn
from weathergage._files.headings import late_field, meaning

DASH = r" [\u2013\u2014|-] |\u2014"
_NUMBER = r"[+\u2212\u2013-]?\d+(?:\.\d+)?"
_LONGEST_LABEL = 4  # words
_LABEL = re.compile(r"[^\W\d_][^\d:,;\[\]]*")
_BETWEEN = re.compile(rf"(?:{DASH}| / |[,;\u2022\u00b7]|\.(?: |$))(?![^(]*\)|[\w, ]*\])")
_AFTER_A_VALUE = re.compile(r"(?<=[\d)\]]) (?=[^\W\d_][^\d(\[]{1,24}[: ][+\u2212-]?[\d\[])")


class Stat(NamedTuple):
    heading: str  # empty for text that is no stat
    value: str
    key: str | None = None  # None for a heading that is no field
    is_a_word: bool = False  # such as Merchant, which alone may as well be a name


@dataclass
class Phrases:
    system: System

    @cached_property
    def _rating(self) -> re.Pattern[str]:
        specs = fields_of(self.system.ship).values()
        word = "|".join(sorted({word for spec in specs for word, _ in spec.ladder})) or "$^"
        number = rf"\(?{_NUMBER}\)?"
        return re.compile(rf"(?:{word})(?: ?{number})?|{number}(?: ?\(?(?:{word})\)?)?", re.I)

    def key(self, label: str) -> str | None:
        label = label.rstrip(":= ")
        if not _LABEL.fullmatch(label) or len(label.split()) > _LONGEST_LABEL:
            return None
        key = late_field(label, self.system) or meaning(label, self.system).key
        return None if key == CHARACTERS else key  # such a line is prose

    def spec(self, key: str | None) -> Field | None:
        return fields_of(self.system.ship).get(key or "")

    def is_value(self, text: str, key: str | None = None) -> bool:
        """Of this field; or, with none, of any."""
        specs = [spec] if (spec := self.spec(key)) else fields_of(self.system.ship).values()
        if any(is_drawn(text, each) for each in specs):
            return True
        is_word = any(map(str.isalpha, text))
        return bool(self._rating.fullmatch(text)) and (not is_word or any(s.ladder for s in specs))

    def _known(self, label: str, under: str) -> tuple[str, str | None]:
        """`Physical` may stand under `Stress`, and `Cannons (Shoot)` names its skill."""
        label = label.strip(":= ")
        inside = re.findall(r"\((.*)\)$", label)
        for heading in (label, *([f"{label} {under}"] if under else []), *inside):
            if key := self.key(heading):
                return heading, key
        return label, None

    def _label_first(self, words: list[str], under: str) -> Stat | None:
        for cut in reversed(range(1, min(len(words), _LONGEST_LABEL + 1))):
            label, value = " ".join(words[:cut]), " ".join(words[cut:]).lstrip("= ")
            heading, key = self._known(label, under)
            # A value that only begins well is kept whole, to be refused with its place.
            begins_well = re.match(rf"\(?{_NUMBER}|\[", value)
            if key and (label[-1] == ":" or begins_well or self.is_value(value, key)):
                return Stat(heading, value, key)
        return None

    def _value_first(self, words: list[str]) -> tuple[str, list[str]] | None:
        """The value, and the labels that share it."""
        cuts = [
            (" ".join(words[:n]).rstrip(":"), " ".join(words[n:])) for n in range(1, len(words))
        ]
        for value, label in cuts:
            if self.spec(key := self._known(label, "")[1]) and self.is_value(value, key):
                return value, [label]
        for value, label in reversed(cuts):
            if self._rating.fullmatch(value) and _LABEL.fullmatch(label):
                return value, re.split(" (?:and|&) ", label)
        return None

    def _strange(self, words: list[str]) -> Stat | None:
        """As in `Fight +2`."""
        for cut in range(1, min(len(words), _LONGEST_LABEL + 1)):
            label, value = " ".join(words[:cut]).rstrip(":"), " ".join(words[cut:])
            if _LABEL.fullmatch(label) and self.is_value(value):
                return Stat(label, value)
        return None

    def _parts(self, text: str) -> Iterator[str]:
        for label, dash in re.findall(r"([^\W\d_]+):?( [\u2013\u2014-] |\u2014)\d+(?! ?\w)", text):
            if (spec := self.spec(self.key(label))) and spec.low < 0:
                raise InputError(
                    f"in {show(text)}, the {show(dash.strip())} after {label} may be a dash or a "
                    f"minus. Write {label} +1, or {label} -1."
                )
        text = re.sub(r"(?<=[^\W\d_]):*(?: [\u2013\u2014-] )(?=\d+(?:[,;]|$))|:+ ?", ": ", text)
        text = re.sub(r"(?<=[^\W\d_])(?=[+\u2212]\d)", " ", text)
        for part in filter(None, map(str.strip, _BETWEEN.split(text))):
            leads = self._rating.match(part)
            yield from [part] if leads else _AFTER_A_VALUE.split(part)

    def stats(self, text: str, under: str = "") -> list[Stat]:
        """`under` is the heading of a field, if the line belongs to one."""
        found = [Stat(under, "", self.key(under))] if under else []
        shared = ""  # as in "Good (+3) Sail, Shoot"
        for part in self._parts(text):
            last = found[-1] if found else Stat("", "")
            if last.heading and self._goes_on(part, last):
                found[-1] = last._replace(value=f"{last.value}, {part}" if last.value else part)
            elif stat := self._label_first(words := part.split(), under):
                # In "Stress: Physical [1][2], Mental [1]", the first label heads the others.
                inner = self.stats(stat.value, stat.heading) if self._heads(stat) else [stat]
                under = stat.heading if inner != [stat] else under
                found, shared = found + inner, ""
            elif pair := self._value_first(words):
                shared, labels = pair
                found += [self._stat(label, shared) for label in labels]
            elif stat := self._strange(words):
                found, shared = [*found, stat], ""
            else:
                found += self._bare(part.removeprefix("and "), shared)
        return [each for each in found if each.value]

    def _stat(self, label: str, value: str) -> Stat:
        heading, key = self._known(label, "")
        return Stat(heading, value, key if self.spec(key) else None)

    def _goes_on(self, part: str, last: Stat) -> bool:
        """Is it the value that a heading waits for, or more of a track or a list?"""
        spec = self.spec(last.key)
        if not last.value:
            return self.is_value(part, last.key)
        if re.fullmatch(_NUMBER, part):
            return True
        for key, levels in self.system.headings.levels.items():
            if last.key in (key, levels.key) and levels.is_a_part(part):
                return True
        counts = re.match(r"\w+ (stress|box|slot|conseq)", part, re.I)
        return not counts and (is_drawn(part, spec) if spec else self.is_value(part))

    def _heads(self, stat: Stat) -> bool:
        first = stat.value.split()[0]
        return stat.key in self.system.headings.tracks and (
            self.key(f"{first.rstrip(':')} {stat.heading}") == stat.key
            or meaning(f"{first} {stat.heading}", self.system).how == "other"
        )

    def _bare(self, part: str, shared: str) -> list[Stat]:
        labels = re.split(" (?:and|&) ", part)
        spec = self.spec(key := self.key(part))
        if spec and spec.kind == "flag":
            return [Stat(part, "yes", key, is_a_word=True)]
        stats = [self._stat(label, shared) for label in labels]
        are_skills = all(own.ladder if (own := self.spec(s.key)) else True for s in stats)
        if shared and are_skills and all(_LABEL.fullmatch(each) for each in labels):
            return stats
        return [Stat("", part)]
