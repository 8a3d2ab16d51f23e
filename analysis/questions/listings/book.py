"""The roster as stat blocks for a rulebook, in a layout that `--ships` reads back."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from analysis.present.blocks import as_typed
from analysis.present.html import templates
from analysis.present.render import escaped
from analysis.questions.listings.result import ShipsResult
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import BaseCharacter, BaseRules, BaseShip, Field, Slots, fields_of
from sim.scenario.wording.words import capital, spaced
from sim.system import System, system_named

_MARKS = {False: "\u2610", True: "\u2612"}
_ABOARD = "Character"
_IN_A_GROUP = 5  # marks, where they have no numbers


class StatBlock(NamedTuple):
    name: str
    stats: list[tuple[str, str]]
    notes: str


def _value(spec: Field, value: Any) -> str:
    if spec.kind == "flag":
        return "yes" if value else "no"
    if spec.kind == "wholes":
        return "/".join(f"{each:+}" for each in value)
    if word := next((word for word, rung in spec.ladder if rung == value), ""):
        return f"{word.title()} ({value:+})" if spec.low < 0 else word.title()
    return as_typed(value) if spec.kind == "number" else spec.shown(value)


def _drawn(spec: Field, value: Any, marks: Sequence[tuple[str, bool]]) -> str:
    if not spec.slots:
        row = "".join(_MARKS[ticked] for _, ticked in marks)
        groups = (row[at : at + _IN_A_GROUP] for at in range(0, len(row), _IN_A_GROUP))
        return f"{len(row)} ({' '.join(groups)})"
    if not isinstance(spec, Slots):
        return " ".join(_MARKS[ticked] + label for label, ticked in marks)
    drawn, names = [], {worth: name.title() for name, worth in spec.slots}
    for (label, ticked), worth in zip(marks, spec.worths(value), strict=True):
        # Where a house rule has changed what a named slot is worth, its name alone is true.
        number = f" ({worth})" if label == str(worth) or worth not in names else ""
        drawn.append(f"{_MARKS[ticked]} {names.get(worth, 'Slot')}{number}")
    return " ".join(drawn)


def _aboard(character: BaseCharacter) -> str:
    specs = fields_of(type(character))
    told = (
        k for k, v in character.written.items() if k in character.stated or (v and v is not True)
    )
    rated = {key: character.written[key] for key in told} or {next(iter(specs)): 0}
    skills = (
        f"{spaced(key)} {each:+}"
        if specs[key].ladder
        else f"{spaced(key)} {_value(specs[key], each)}"
        for key, each in rated.items()
    )
    return f"{character.name} ({', '.join(skills)})"


def _stats(system: System, ship: BaseShip, rules: BaseRules) -> Iterator[tuple[str, str]]:
    """A reader of the book does not know our defaults, so only those that say "none" are left out."""
    headings = system.headings
    sheet = system.encounters.stat_block(ship, rules).tracks if system.encounters else ()
    tracks = {headings.aliases.get(each.name, each.name): each for each in sheet if each.marks}
    in_marks = {marks for key, marks in headings.tracks.items() if key in tracks}
    for key, spec in fields_of(system.ship).items():
        value = getattr(ship, spec.attribute)
        is_usual = value == spec.default and (not value or spec.kind == "flag")
        if key in tracks and key in headings.tracks:
            yield capital(tracks[key].name), _drawn(spec, value, tracks[key].marks)
        elif key == CHARACTERS:
            yield from ((f"{_ABOARD} {n}", _aboard(each)) for n, each in enumerate(value, 1))
        elif not (is_usual or key in in_marks):
            yield capital(spaced(key)), _value(spec, value)


def _stat_blocks(data: ShipsResult) -> Iterator[StatBlock]:
    system = system_named(data["system"])
    rules, keys = system.rules.read(data.get("switches", {})), fields_of(system.ship)
    for row in (each for each in data["ships"] if each["name"] in data["roster"]):
        ship = system.ship.read({k: v for k, v in row.items() if k in keys}, name=row["name"])
        notes = data.get("ship_notes", {}).get(ship.name, "")
        yield StatBlock(ship.name, list(_stats(system, ship, rules)), notes)


def as_markdown(data: ShipsResult) -> str:
    parts = ["# Ships"]
    for name, stats, notes in _stat_blocks(data):
        lines = (f"- **{k}:** {escaped(v) if k.startswith(_ABOARD) else v}" for k, v in stats)
        parts += [f"## {escaped(name)}", "\n".join(lines)]
        parts += [f"**Notes:** {escaped(notes)}"] if notes else []
    return "\n\n".join(parts) + "\n"


def as_page(data: ShipsResult) -> str:
    return templates().get_template("book.html").render(ships=list(_stat_blocks(data)))
