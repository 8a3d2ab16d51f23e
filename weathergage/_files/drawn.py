"""A track as a character sheet draws it: `[1][2]`, `☒☐☐` or `Mild (2), Moderate (4)`."""

import re
import unicodedata
from typing import NamedTuple

from sim.errors import InputError, show
from sim.scenario.settings.fields import Field, Slots

_EMPTY = "\u2610\u25a1\u25a2\u25fb\u25fd\u2b1c\u274f\u2751\u25cb\u25ef\u2b58"
_CROSSED = "\u2611\u2612\u22a0\u2297"
_SOLID = "\u25a0\u25fc\u25fe\u2b1b"
_DOTS = "\u25cf\u2b24"
_TICKS = "xX\u00d7\u2713\u2714\u2717\u2718"
_SHAPE = f"[{_EMPTY}{_CROSSED}{_SOLID}{_DOTS}]"
_COUNTS = {"no": 0, "none": 0, "zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_COUNTED = re.compile(
    rf"(\d\d?|{'|'.join(_COUNTS)})(?: (?:stress )?(?:box(?:es)?|slots?|consequences?))?", re.I
)
_BOX = re.compile(
    rf"\[(?P<inside> ?(?:\d\d?|[{_TICKS}_])? ?)\]"
    rf"|(?P<round>[\u2460-\u2469])"
    rf"|(?P<shape>{_SHAPE})"
)
_BETWEEN = re.compile(r"(?:[\s,;/&_:\u2022\u00b7\ufe0e\ufe0f]|\band\b)*")


class Slot(NamedTuple):
    worth: int | None  # None where it is not written
    mark: str = ""
    is_sure: bool = False  # or else its number may only say which slot it is


class Track(NamedTuple):
    size: int | tuple[int, ...]  # or what each slot is worth
    marked: tuple[int, ...] = ()
    one_point_boxes: bool = False


def _box(found: re.Match[str]) -> Slot:
    if found["round"]:
        return Slot(unicodedata.digit(found["round"], 10))
    inside = (found["shape"] or found["inside"]).strip(" _")
    return Slot(int(inside)) if inside.isdigit() else Slot(None, inside.strip(_EMPTY))


def _boxes(text: str) -> list[Slot] | None:
    # In `1☐ 2☒` or `☐1 ☒2`, each number stands beside its box.
    numbers = re.findall(r"\d+", text) if re.search(_SHAPE, text) else []
    bare = re.sub(r"\(?\d+\)?", "", text) if numbers else text
    if not _BETWEEN.fullmatch(_BOX.sub("", bare)):
        return None
    slots = list(map(_box, _BOX.finditer(bare)))
    if not numbers:
        return slots
    if len(numbers) != len(slots) or max(map(len, numbers)) > 2:
        return None
    return [Slot(int(number), slot.mark) for number, slot in zip(numbers, slots, strict=True)]


def _repeated(text: str, names: str) -> str:
    """As `two mild`, `2x mild` and `Mild (2) x2` are."""
    for pattern in (
        rf"\b(?P<times>two|three|[23] ?[x\u00d7]) ?(?P<slot>{names})",
        rf"(?P<slot>(?:{names})(?: ?\(\d\))?) ?\(?[x\u00d7] ?(?P<times>[23])\)?",
    ):
        text = re.sub(
            pattern,
            lambda found: ", ".join(
                [found["slot"]] * int(_COUNTS.get(found["times"].lower(), found["times"][0]))
            ),
            text,
            flags=re.I,
        )
    return text


def _named(text: str, spec: Field) -> list[Slot] | None:
    """As in `mild`, `Mild (2)`, `2 Mild`, `one mild`, `☒ Mild` and `Slot (3)`."""
    worths = {name: worth for name, worth in spec.slots if name}
    if not worths:
        return None
    text = _repeated(text, names := "|".join(worths))
    slot = re.compile(
        rf"(?:(?P<box>{_SHAPE}) ?)?(?:(?:one|1|an?) |[(\[]?(?P<before>\d)[)\]]? ?)?(?P<name>{names}|slot(?= \(\d\)))"
        r"(?: (?:consequence|slot)s?)?(?: ?[(\[]-?(?P<after>\d)[)\]]| (?P<bare>\d)(?! ?\w))?",
        re.I,
    )
    if not _BETWEEN.fullmatch(slot.sub("", text)):
        return None
    found = list(slot.finditer(text))
    is_a_count = any(each["before"] and each[0][0].isdigit() for each in found)
    if is_a_count and not (found[1:] and all(each["before"] for each in found)):
        return None  # "2 mild" may be two of them, unless the others have their worths too
    slots = []
    for each in found:
        written = each["before"] or each["after"] or each["bare"]
        worth = worths.get(each["name"].lower()) or int(written)
        mark = (each["box"] or "").strip(_EMPTY)
        slots.append(Slot(worth if not written or int(written) == worth else 0, mark, True))
    return slots


def _listed(text: str, spec: Field) -> list[Slot] | None:
    """`2,4` is left alone, as it is also a decimal, and `2+2` as it is a sum."""
    if isinstance(spec, Slots) and re.fullmatch(r"\[ ?\w+( ?, ?\w+)+ ?\]", text):
        worths = spec.one.listed(text, r" ?, ?| ")
        return None if None in worths else [Slot(each, "", True) for each in worths]
    is_list = re.fullmatch(r"\d\d?((, |; ?|/| / | )\d\d?)+|\d( ?[,+] ?\d){2,}", text)
    return [Slot(int(each)) for each in re.findall(r"\d+", text)] if is_list else None


def _slots(text: str, spec: Field) -> list[Slot] | None:
    if counted := _COUNTED.fullmatch(text):
        return [Slot(None)] * int(_COUNTS.get(counted[1].lower(), counted[1]))
    if both := re.fullmatch(r"(\d) \((.+)\)", text):  # as in "2 (mild, moderate)"
        slots = _boxes(both[2]) or _named(both[2], spec)
        return slots if slots and len(slots) == int(both[1]) else None
    return _boxes(text) or _named(text, spec) or _listed(text, spec)


def is_drawn(text: str, spec: Field) -> bool:
    return bool(spec.slots) and _slots(text, spec) is not None


def read_ticks(key: str, text: str) -> tuple[int, int] | None:
    """A track of many like boxes, as in `5 (☒☐☐☐☐)`: their number, and how many are marked."""
    if not (found := re.fullmatch(rf"(\d{{1,9}}) \(([{_EMPTY}{_CROSSED} ]+)\)", text)):
        return None
    boxes = found[2].replace(" ", "")
    if len(boxes) != int(found[1]):
        raise InputError(
            f"{key} is {found[1]}, but {len(boxes)} boxes are drawn. Keep the one that is meant."
        )
    return len(boxes), sum(each in _CROSSED for each in boxes)


def read_track(key: str, spec: Field, text: str) -> Track | None:
    """None for a plain number, or for text that draws no track."""
    if not spec.slots or text.isdecimal() or (slots := _slots(text, spec)) is None:
        return None
    worths, usual = [each.worth for each in slots], [worth for _, worth in spec.slots]
    marks = [each.mark for each in slots]
    if any(each and each in _DOTS for each in marks) or (marks and {*marks} <= {*_SOLID}):
        raise InputError(
            f"{key} is {show(text)}, where a solid shape may be a box that the ship has, or one "
            "that is marked. Write a number, or draw them as \u2612\u2610\u2610."
        )
    marked = tuple(n for n, mark in enumerate(marks, 1) if mark)
    if isinstance(spec, Slots) and _are_worths(slots, usual, text):
        return Track(spec.read(key, worths), marked)
    if len(slots) > spec.high:
        raise InputError(f"{key} has {len(slots)} slots. Allowed: up to {spec.high}.")
    ones = usual[0] == 1 and len(worths) > 1 and {*worths} <= {1, None} and 1 in worths[1:]
    counted = list(range(1, len(slots) + 1))
    if not (ones or _fit(worths, usual) or (len(slots) > 1 and _fit(worths, counted))):
        named = (f"{name} ({worth})" if name else str(worth) for name, worth in spec.slots[:4])
        ways = (
            f"a list of their worths in brackets, such as [2, 2, 4], or of {', '.join(named)}"
            if isinstance(spec, Slots)
            else f"the first few of {', '.join(named)}{', ...' if spec.slots[4:] else ''}"
        )
        raise InputError(f"{key} cannot be {show(text)}. Allowed: how many there are, or {ways}.")
    return Track(len(slots), marked, ones)


def _are_worths(slots: list[Slot], usual: list[int], text: str) -> bool:
    """`1, 2` numbers the slots, and `2/2` may be two left of two."""
    if re.fullmatch(r"\d ?/ ?\d", text):
        return False
    return all(each.worth and (each.is_sure or each.worth in usual) for each in slots)


def _fit(worths: list[int | None], usual: list[int]) -> bool:
    return all(each in (None, own) for each, own in zip(worths, usual, strict=False))
