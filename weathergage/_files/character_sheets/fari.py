"""A character that Fari exports, in any version of its format."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any

from sim.errors import InputError, show
from weathergage._files.character_sheets import words
from weathergage._files.character_sheets.sheet import (
    Consequence,
    Sheet,
    Skill,
    Track,
    items,
    table,
    tables,
    text,
)
from weathergage._files.character_sheets.words import says, worth_named

_Block = Mapping[str, Any]
_BREAK = re.compile(r"</?(br|p|div|li)\b[^<>]*>")
_TAG = re.compile(r"</?[a-z][a-z0-9]*(\s[^<>]*)?/?>")
_KNOWN = " ".join(each for own in (words.SKILLS | words.OF_A_SHIP).values() for each in own)
_HOLDERS = ("pages", "rows", "columns", "sections", "left", "right")
# Before version 3 a sheet had no blocks, but a list for each of these.
_LISTS = {
    "skills": ("Skills", "Skill"),
    "stunts": ("Stunts", "Text"),
    "stressTracks": ("Stress", "SlotTracker"),
    "consequences": ("Consequences", "Text"),
}


def is_an_export(data: Mapping[str, Any]) -> bool:
    """Old exports and templates have no `fariType`."""
    has_lists = any(isinstance(data.get(key), list) for key in ("pages", "stressTracks"))
    return isinstance(data.get("fariType"), str) or (has_lists and "version" in data)


def _shown(value: object, between: str = " ") -> str:
    """Fari's fields hold the HTML that a browser made of what was typed."""
    return text(html.unescape(_TAG.sub("", _BREAK.sub(between, text(value)))))


def _blocks(part: object) -> Iterator[tuple[str, _Block]]:
    """Each with its section's label. Each version nests the sections in its own way."""
    for each in tables(part if isinstance(part, list) else [part]):
        yield from ((_shown(each.get("label")), block) for block in tables(each.get("blocks")))
        for key in (key for key in _HOLDERS if key in each):
            yield from _blocks(each[key])


def _old_blocks(data: Mapping[str, Any]) -> Iterator[tuple[str, _Block]]:
    for key, (section, kind) in _LISTS.items():
        for each in tables(data.get(key)):
            yield section, {"type": kind, "label": each.get("name"), "value": each.get("value")}
    points = data.get("refresh") if data.get("fatePoints") is None else data["fatePoints"]
    yield "", {"type": "PointCounter", "label": "Fate Points", "value": points}


def _boxes(value: object) -> list[tuple[str, bool]]:
    """In version 1 a box is only true or false."""
    return [
        (_shown(each.get("label")), bool(each.get("checked")))
        if isinstance(each, Mapping)
        else ("", bool(each))
        for each in items(value)
    ]


def _worth(label: str) -> object:
    """After a word, a number with no brackets only counts the slots, as in "Mild 2"."""
    if not (named := worth_named(label)):
        return found[1] if (found := re.search(r"(?:^|[(\[-])(\d+)", label)) else None
    if (found := re.search(r"[(\[]\W?(\d+)[)\]]", label)) and found[1] != str(named):
        raise InputError(
            f"the consequence {show(label)} may be worth {named}, by its name, or {found[1]}. "
            "Keep the one that is meant."
        )
    return named


def _consequences(section: str, label: str, block: _Block) -> list[Consequence]:
    is_listed = says(f"{section} {label}", words.CONSEQUENCES) or says(section, "conditions")
    is_named = worth_named(label) and len(label.split()) < 4 and not says(section, words.STUNTS)
    if not (is_listed or is_named):
        return []
    if block.get("type") == "SlotTracker":
        boxes = _boxes(block.get("value"))
        if is_named:  # its boxes may be free invokes, and it is one slot however many there are
            return [Consequence(label, _worth(label), any(marked for _, marked in boxes))]
        is_a_row = says(own := label or section, words.CONSEQUENCES) and not says(own, words.STRESS)
        return [Consequence(label, _worth(on), marked) for on, marked in boxes if is_a_row]
    is_ticked, aspect = table(block.get("meta")).get("checked"), _shown(block.get("value"))
    is_filled = bool(is_ticked or re.search(r"[^\W_]", aspect))
    is_a_slot = block.get("type") == "Text" and label
    return [Consequence(label, _worth(label), is_filled)] if is_a_slot else []


def _skills(section: str, label: str, block: _Block) -> list[Skill]:
    kind, value = block.get("type"), _shown(block.get("value"))
    is_listed = says(section, words.SKILL_SECTIONS)
    if kind == "Skill" or (kind == "Numeric" and is_listed):
        return [Skill(label, value)]
    if kind == "Numeric":
        return [Skill(label, value)] if label.casefold() in _KNOWN.split() else []
    if kind != "Text" or not is_listed:
        return []
    if re.search(r"[+-]\d", label):  # a rung of the pyramid, with the skills that stand on it
        names = re.split(r"[,;]| and | & ", _shown(block.get("value"), ","))
        return [Skill(each.strip(), label.rstrip(": ")) for each in names if each.strip()]
    return [Skill(label, value)] if re.fullmatch(r"(\w+ )?\(?\W?\d+\)?", value) else []


def _fate_points(blocks: list[tuple[str, _Block]]) -> object:
    counters = [each for _, each in blocks if each.get("type") in ("PointCounter", "Numeric")]
    named = [each for each in counters if says(_shown(each.get("label")), words.FATE_POINTS)]
    main = [each for each in counters if table(each.get("meta")).get("isMainPointCounter")]
    return next((_shown(each.get("value")) for each in named + main), None)


def read(data: Mapping[str, Any]) -> Sheet:
    if text(kind := data.get("fariType", "character")).lower() != "character":
        raise InputError(
            f"its fariType is {show(kind)}. Allowed: 'character', as Fari exports one sheet."
        )
    blocks = list(_blocks(data) if "pages" in data else _old_blocks(data))
    sheet = Sheet("Fari", _shown(data.get("name")), fate_points=_fate_points(blocks))
    for section, block in blocks:
        label = _shown(block.get("label"))
        if skills := _skills(section, label, block):
            sheet.skills += skills
        elif slots := _consequences(section, label, block):
            sheet.consequences += slots
        elif block.get("type") == "SlotTracker":
            sheet.tracks.append(Track(label, _boxes(block.get("value")), section))
        elif says(f"{section} {label}", words.STUNTS) and _shown(block.get("value")):
            sheet.stunts.append(label)
    _check_the_game(sheet, [each for _, each in blocks])
    return sheet


def _check_the_game(sheet: Sheet, blocks: list[_Block]) -> None:
    """Fari has sheets for many games, and only their dice and their tracks tell them apart."""
    dice = {text(die) for each in blocks for die in items(table(each.get("meta")).get("commands"))}
    if any(die.endswith("dF") for die in dice) or any(
        worth_named(c.label) for c in sheet.consequences
    ):
        return
    if dice or (sheet.skills and not any(says(each.label, _KNOWN) for each in sheet.skills)):
        why = f"its blocks roll {show(min(dice))}" if dice else "it has none of Fate's skills"
        raise InputError(
            f"it is a Fari sheet for another game, as {why}. Allowed: a Fate sheet, whose skills roll 4dF."
        )
