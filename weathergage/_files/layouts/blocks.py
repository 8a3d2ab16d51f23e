"""Stat lines and stat blocks: which lines of a text belong to each ship, and what it is called."""

import json
import re
from dataclasses import dataclass, field

from sim.errors import InputError, fold, place, show
from sim.scenario.settings.characters import CHARACTERS
from sim.system import System
from weathergage._files.headings import is_whole, late_field, meaning
from weathergage._files.layouts.lines import NOTES, Line, lines_of
from weathergage._files.layouts.phrases import DASH, Phrases, Stat
from weathergage._files.layouts.tables import Placed, Tables

_OF_STATS = re.compile(r"skills?|stats|statistics|ratings|attributes|approaches|health|tracks")
_OF_PROSE = re.compile(
    r"aspects?|stunts?|extras?|high_concept|trouble|notes?|description|background|history|tactics"
)
_SIZE = re.compile(
    r"(very_)?(tiny|small|light|middling|medium|mid_?sized?|large|big|heavy|great|huge|massive)"
    r"(_(ship|vessel|craft|class))?|an?_.*"
)
_AFTER_A_NAME = re.compile(rf"{DASH}|: |, ")
_BOOK = re.compile(r"(?m)^<!-- weathergage ships checksum")  # which `ships --out` ends with
_ABOARD = re.compile(r"Character \d+: ", re.I)
_RATED = re.compile(r"([a-z][a-z _]*) ([+\u2212\u2013-]?\d+|yes|no)", re.I)
_MOST_LABELS = 4  # before a line's stats


@dataclass
class _Ship:
    heading: Line | None  # the nearest one above it
    titles: list[Line]  # the other lines above it that may be its name
    name: Placed | None = None
    stats: list[tuple[Stat, int]] = field(default_factory=list)  # each with its line
    characters: list[tuple[dict[str, str], int]] = field(default_factory=list)  # likewise
    notes: list[Placed] = field(default_factory=list)

    @property
    def keys(self) -> set[str]:
        return {stat.key for stat, _ in self.stats if stat.key}


@dataclass
class _Reader:
    system: System
    phrases: Phrases
    is_our_book: bool  # so each heading below the title is a name, whatever it seems to say
    notes: list[str] = field(default_factory=list)
    ships: list[_Ship] = field(default_factory=list)
    headings: list[Line] = field(default_factory=list)  # those that the line is under
    titles: list[Line] = field(default_factory=list)  # since the last stat
    sections: set[str] = field(default_factory=set)  # that this ship has had
    under: str = ""  # a field that has a line to itself, with its value below
    in_prose: bool = False  # such as stunts, whose "+2 Shoot" is no stat
    only_items: bool = (
        False  # the prose began on its heading's line, so only a list goes on with it
    )

    def read(self, line: Line, before: Line | None) -> None:
        if not line.text:
            return
        if line.style == "heading":
            self.headings = [each for each in self.headings if each.level < line.level]
        if self.only_items and line.style != "item":
            self.in_prose = self.only_items = False
        if line.style != "heading" and self._comes_aboard(line):
            return
        label, _, rest = line.text.partition(":")
        if NOTES.match(line.text) and line.style != "heading":
            self._note(Placed(rest, f"line {line.number}"))
        if self.is_our_book and line.level == 2:
            self._begin(line, is_a_name=True)
        elif _OF_PROSE.fullmatch(fold(label)) or self._heads_stats(label):
            self._section(fold(label), before)
            if not self.in_prose:
                self._stats(line, rest)
            self.only_items = bool(rest.strip())
            self.in_prose &= not (self.only_items and line.style == "item")
        elif self._awaits_a_value(line.text):
            self.under, self.in_prose = line.text.rstrip(": "), False
        elif self._stats(line, self._with_a_dash(line)):
            pass
        elif line.style == "heading":
            self._begin(line, line.may_be_a_name)
        else:
            self._other(line, is_apart=not (before and before.text))

    def _heads_stats(self, label: str) -> bool:
        """Health heads Fate's tracks, but in the tempo system it is a stat."""
        return bool(_OF_STATS.fullmatch(fold(label))) and not self._awaits_a_value(label)

    def _awaits_a_value(self, label: str) -> bool:
        spec = self.phrases.spec(key := self.phrases.key(label))
        return bool(spec and spec.required) or key in self.system.headings.tracks

    def _begin(self, heading: Line, is_a_name: bool) -> None:
        self.headings += [heading] if is_a_name else []
        self.titles, self.under, self.in_prose = [], "", False

    @property
    def _follows_a_ship(self) -> bool:
        """Only a line that follows a ship's stats is surely that ship's."""
        heading = self.headings[-1] if self.headings else None
        return bool(self.ships) and not self.titles and self.ships[-1].heading == heading

    def _note(self, note: Placed) -> None:
        if self._follows_a_ship:
            self.ships[-1].notes.append(note)

    def _comes_aboard(self, line: Line) -> bool:
        """Takes a line such as `Character 1: Helm (pilot +4, fate points 3)`."""
        lead = _ABOARD.match(line.text)
        if not (lead and self._follows_a_ship and late_field(CHARACTERS, self.system)):
            return False
        name, _, skills = line.text[lead.end() :].removesuffix(")").rpartition(" (")
        rated = [_RATED.fullmatch(each.strip()) for each in skills.split(",")]
        if name and all(rated):
            values = {each[1]: each[2] for each in rated if each}
            self.ships[-1].characters.append(({**values, "name": name}, line.number))
            return True
        if self.is_our_book:
            raise InputError(
                f"{show(line.text)} is not a character. Allowed: a name and then skills, as in "
                "Character 1: Helm (pilot +4, fate points 3)."
            )
        return False

    def _with_a_dash(self, line: Line) -> str:
        """After a name that only bold type or a bracket parts from its stats."""
        bracketed = re.fullmatch(r"([^(:,]+) \((.*[,;].*)\)\.?", line.text)
        name, rest = bracketed.groups() if bracketed else (line.lead, line.text[len(line.lead) :])
        name = name.rstrip(". ")
        is_parted = name and re.match(r" ?[\w+]", rest) and not name.endswith(":")
        if not is_parted or self.phrases.key(name) or self.phrases.is_value(name):
            return line.text
        has_stats = any(each.key for each in self.phrases.stats(name))
        return line.text if has_stats else f"{name} - {rest.strip()}"

    def _section(self, word: str, before: Line | None) -> None:
        if word in self.sections:  # so it is the next ship's, whose name may have passed for prose
            self.sections.clear()
            if not self.titles and before and before.style != "heading" and before.may_be_a_name:
                self.titles = [before]
        self.sections.add(word)
        self.under, self.in_prose = "", bool(_OF_PROSE.fullmatch(word))

    def _other(self, line: Line, is_apart: bool) -> None:
        """A line with no stat that can be read: a name, a track that we lack, or prose."""
        if self.under and not is_apart and self.phrases.is_value(line.text.split()[0].strip(":")):
            # It begins as a value does, so it is kept, to be refused with its place.
            self._add(line, [Stat(self.under, line.text, self.phrases.key(self.under))], None)
        elif meaning(line.text, self.system).how == "other":  # such as "Mental stress"
            self.under, self.in_prose = line.text.rstrip(":"), False
        elif line.may_be_a_name and (is_apart or not self.in_prose):
            self.titles = [*self.titles, line]
            self.under, self.in_prose = "", False

    def _stats(self, line: Line, text: str) -> bool:
        """Takes the line's stats, if it has any."""
        labels, stats = self._split(text)
        keys = {each.key for each in stats if not each.is_a_word} - {None, "notes"}
        labelled = stats and fold(text).startswith(fold(stats[0].heading)) and stats[0].key
        if self.in_prose and not (is_whole(keys, self.system) or (labelled and ":" in text)):
            if labelled and all(each.heading for each in stats):
                self.notes.append(f"line {line.number} is taken for prose: {show(line.text)}.")
            return False
        if labels and len(keys) < 2 and "base" not in keys:
            if keys:
                self.notes.append(f"line {line.number} is not read: {show(line.text)}.")
            return False
        if not keys:
            # Such as "Refresh: 3". A name may end in a number too, but has no sign or colon.
            is_stat = stats and all(each.heading for each in stats) and re.search(r"[:+\[]", text)
            if not (is_stat and line.style != "heading"):
                return False
            if not (self.ships and not self.titles):
                return True
        self._add(line, stats, self._name(labels, line) if labels else None)
        return True

    def _split(self, text: str) -> tuple[list[str], list[Stat]]:
        """What stands before the stats, and those."""
        labels: list[str] = []
        while len(labels) < _MOST_LABELS and (cut := _AFTER_A_NAME.search(text)):
            head, rest = text[: cut.start()].strip(), text[cut.end() :]
            own = [each for each in self.phrases.stats(head, self.under) if not each.is_a_word]
            has_value = any(s.key or (s.heading and re.search(r"[+\[]", s.value)) for s in own)
            heads_a_value = cut[0] == ": " and not any(
                each.key for each in self.phrases.stats(rest)[:1]
            )
            if has_value or heads_a_value or self.phrases.is_value(head):
                break
            if self._awaits_a_value(head):
                break
            labels += [] if self._heads_stats(head) else [head]
            text = rest
        return labels, self.phrases.stats(text, "" if labels else self.under)

    def _name(self, labels: list[str], line: Line) -> Placed:
        """The rules print a ship's size, and then its name."""
        names = [each for each in labels if not _SIZE.fullmatch(fold(each))] or labels[-1:]
        if names[2:] or (names[1:] and any(fold(each) in self.system.ships for each in names)):
            raise InputError(
                f"the ship's name may be {' or '.join(map(show, names))}. Keep the one that is meant."
            )
        if names[1:]:
            self.notes.append(
                f"line {line.number}: {show(names[1])} is read as the name, and {show(names[0])} as its size."
            )
        return Placed(names[-1], f"line {line.number}")

    def _add(self, line: Line, stats: list[Stat], name: Placed | None) -> None:
        if given := next((each for each in stats if each.key == "name"), None):
            name = Placed(given.value, f"line {line.number}")
        stats = [each for each in stats if each.key not in ("name", "notes")]
        ship = self.ships[-1] if self.ships else None
        heading = self.headings[-1] if self.headings else None
        if ship and self.under and not self.titles and self._goes_on(ship, stats):
            last, number = ship.stats.pop()
            ship.stats.append((last._replace(value=f"{last.value}, {stats.pop(0).value}"), number))
        if (
            not ship
            or name
            or heading != ship.heading
            or (self.titles and self._is_over(ship, stats))
        ):
            self.ships.append(ship := _Ship(heading, self.titles, name))
        for each in stats:
            if each.heading:
                ship.stats.append((each, line.number))
            else:
                self.notes.append(f"line {line.number}: {show(each.value)} is not used.")
        self.titles, self.in_prose = [], False

    def _goes_on(self, ship: _Ship, stats: list[Stat]) -> bool:
        """A track may have a line for each slot."""
        return (
            bool(ship.stats and stats)
            and ship.stats[-1][0].heading == stats[0].heading == self.under
        )

    def _is_over(self, ship: _Ship, stats: list[Stat]) -> bool:
        return is_whole(ship.keys, self.system) or any(each.key in ship.keys for each in stats)

    def name_of(self, ship: _Ship) -> Placed:
        if ship.name:
            return ship.name
        if ship.heading and sum(each.heading == ship.heading for each in self.ships) == 1:
            return ship.heading.placed
        titles = [each for each in ship.titles if each.style == "bold"] or ship.titles
        where = f"line {ship.stats[0][1]}"
        if not titles:
            raise InputError(f"{where}: these stats have no name. Put it on a line above them.")
        if titles[1:]:
            one, other = (f"{show(each.text)} (line {each.number})" for each in titles[-2:])
            raise InputError(
                f"{where}: the name for these stats may be {one} or {other}. "
                "Put Name: before the one that is meant."
            )
        return titles[0].placed


def stat_blocks(text: str, system: System) -> tuple[Tables, list[str]]:
    """A table for each ship, and notes on what was passed over. It has none if no ship is found."""
    reader = _Reader(system, Phrases(system), bool(_BOOK.search(text)))
    lines, found = lines_of(text), Tables()
    for before, line in zip([None, *lines], lines, strict=False):
        with place(f"line {line.number}"):
            reader.read(line, before)
    # One stat alone is more likely a word in some other kind of text.
    if not any(len(each.keys) > 1 or "base" in each.keys for each in reader.ships):
        return found, []
    for ship in (each for each in reader.ships if each.keys):
        name = reader.name_of(ship)
        header = [Placed(stat.heading, f"line {number}") for stat, number in ship.stats]
        row = [Placed(stat.value, f"line {number}") for stat, number in ship.stats]
        if ship.characters:
            aboard, numbers = zip(*ship.characters, strict=True)
            header.append(Placed(CHARACTERS, where := f"line {numbers[0]}"))
            row.append(Placed(json.dumps(aboard), where))
        header += [Placed("notes", each.place) for each in ship.notes]
        found.add([[Placed("name", name.place), *header], [name, *row, *ship.notes]])
    return found, reader.notes
