"""Switches and ship fields: each is declared once, with its limits and its meaning.

The same declaration checks a value from TOML, a spreadsheet or `--set`, and feeds
`weathergage rules`, `weights`, `tune` and `audit`.
"""

import dataclasses
import json
import math
import numbers
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import MISSING, dataclass
from functools import cache, cached_property
from itertools import zip_longest
from typing import Any, ClassVar, Self, TypeAlias, cast
from unicodedata import category

from sim.errors import InputError, fold, show

_TRUTH = {"true": True, "yes": True, "on": True, "y": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "n": False, "0": False}
_LONGEST_TEXT = 200
_WHOLE = re.compile(r"[+-]?\d{1,19}(\.0*)?", re.ASCII)
_DASHES = str.maketrans(dict.fromkeys("\u2212\u2013\u2014\u2010\u2011", "-"))


Setting: TypeAlias = int | float | bool | str | tuple[Any, ...] | None  # a checked value


@dataclass(frozen=True)
class Field:
    kind: str  # whole, number, flag, word, slots or wholes
    meaning: str
    default: Any
    low: int = 0
    high: int = 0
    words: tuple[str, ...] = ()
    stat: bool = False  # a number that a designer would adjust by a point
    ladder: tuple[tuple[str, int], ...] = ()  # the game's own words for its values, such as Good
    slots: tuple[
        tuple[str, int], ...
    ] = ()  # where it counts a track's slots: their names and worths
    ruling: str = ""  # the question that the published rules leave open
    others: tuple[Any, ...] = ()  # the other readings, for `audit`
    unusually: str = ""  # for a character's flag: what to say where it is not the default
    attribute: str = ""

    @property
    def required(self) -> bool:
        return self.default is MISSING

    @property
    def allowed(self) -> str:
        span = f"from {self.low:,} to {self.high:,}"
        text = {
            "whole": f"a whole number {span}",
            "number": f"a number {span}",
            "flag": "true or false",
            "word": " or ".join(self.words),
            "slots": f"slot numbers {span}, such as 1+2",
            "wholes": f"{len(self.words)} whole numbers {span}, for {', '.join(self.words)}",
        }[self.kind]
        return text + (", or none" if self.default is None else "")

    @property
    def readings(self) -> tuple[Any, ...]:
        """Every value worth trying in an audit, the default among them."""
        if self.kind == "flag":
            return (True, False)
        return (self.default, *self.others) if self.others else self.words

    def shown(self, value: Any) -> str:
        """A value as a cell of a table has it, which reads back as the same."""
        return written(value).strip("[]") if self.kind == "slots" else written(value)

    def points(self, value: Any) -> int:
        """Where a stat stands."""
        return int(value)

    def turned(self, value: Any, by: int) -> Any:
        """A stat with some points more or fewer; None where that would pass its limits."""
        return value + by if self.low <= value + by <= self.high else None

    def betters(self, value: Any, other: Any) -> bool:
        """Is it more of a stat, whichever way that is weighed?"""
        return bool(value > other)

    def read(self, key: str, value: object) -> Any:
        """The checked value, from its own type or from text."""
        plain = value.translate(_DASHES).strip() if isinstance(value, str) else value
        if self.default is None and (plain is None or str(plain).lower() in ("", "none")):
            return None
        result = getattr(self, f"_{self.kind}")(plain)
        if result is None:
            raise InputError(f"{key} cannot be {show(value)}. Allowed: {self.allowed}.")
        return result

    def _whole(self, value: object) -> int | None:
        if isinstance(value, str):
            value = dict(self.ladder).get(value.lower(), value)
        if isinstance(value, str) and _WHOLE.fullmatch(value):
            value = int(value.partition(".")[0])
        number = None if isinstance(value, str) else self._number(value)
        return number if isinstance(number, int) else None

    def _number(self, value: Any) -> float | None:
        if isinstance(value, str) and re.fullmatch(r"[+-]?\d{1,18}(\.\d+)?", value, re.ASCII):
            value = float(value)
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            return None
        number: Any = value
        if not self.low <= number <= self.high:
            return None
        return int(number) if number == math.floor(number) else float(number)

    def _flag(self, value: object) -> bool | None:
        return _TRUTH.get(str(value).lower())

    def _word(self, value: object) -> str | None:
        return fold(value) if isinstance(value, str) and fold(value) in self.words else None

    def listed(self, value: object, separators: str) -> list[Any]:
        if isinstance(value, str):
            value = [part for part in re.split(separators, value.strip("[]")) if part]
        return [
            self._whole(part) for part in (value if isinstance(value, list | tuple) else [value])
        ]

    def _slots(self, value: object) -> tuple[int, ...] | None:
        slots = [] if str(value).lower() == "none" else self.listed(value, r"[+,;\s]+")
        return None if None in slots or len(set(slots)) < len(slots) else tuple(sorted(slots))

    def _wholes(self, value: object) -> tuple[int, ...] | None:
        wholes = self.listed(value, r"[/,;\s]+")
        return None if None in wholes or len(wholes) != len(self.words) else tuple(wholes)


@dataclass(frozen=True)
class Slots(Field):
    """A number of the usual `slots`, or else a tuple of what each is worth."""

    most_listed: int = 0
    most_worth: int = 0

    @property
    def allowed(self) -> str:
        names = ", ".join(name for name, _ in self.slots)
        return (
            f"{super().allowed}, or a list of up to {self.most_listed} slots, each by its name "
            f"({names}) or its worth from 1 to {self.most_worth}, such as [2, 2, 4, 6]"
        )

    @property
    def one(self) -> Field:
        """What one slot is worth."""
        return Field("whole", "", 0, low=1, high=self.most_worth, ladder=self.slots)

    def _whole(self, value: object) -> Any:
        if not isinstance(value, str | list | tuple) or _WHOLE.fullmatch(str(value)):
            return super()._whole(value)
        worths = self.one.listed(value, r"\s*[+,;/]\s*")
        if None in worths or len(worths) > self.most_listed or value == "":
            return None
        usual = [worth for _, worth in self.slots]
        return len(worths) if worths == usual[: len(worths)] else tuple(worths)

    def shown(self, value: Any) -> str:
        """With no brackets, `2,2` would pass for a decimal."""
        return str(plain(value))

    def worths(self, value: int | Sequence[int]) -> tuple[int, ...]:
        return (
            tuple(each for _, each in self.slots[:value]) if isinstance(value, int) else (*value,)
        )

    def points(self, value: Any) -> int:
        return len(self.worths(value))

    def turned(self, value: Any, by: int) -> Any:
        """As with a count, a point less drops the last slot, and one more adds the next size up."""
        if isinstance(value, int):
            return super().turned(value, by)
        worths = list(value)
        for _ in range(by):
            larger = (each for _, each in self.slots if each > max(worths))
            worths.append(next(larger, self.most_worth))
        return self._whole(worths[: len(value) + by]) if len(value) + by >= 0 else None

    def betters(self, value: Any, other: Any) -> bool:
        own, theirs = (sorted(self.worths(each), reverse=True) for each in (value, other))
        return own != theirs and all(a >= b for a, b in zip_longest(own, theirs, fillvalue=0))


@dataclass(frozen=True)
class Text(Field):
    def read(self, key: str, value: object) -> str:
        if (
            not isinstance(value, str)
            or len(value) > _LONGEST_TEXT
            or any(category(letter) in ("Cc", "Cs") for letter in "".join(value.split()))
        ):
            raise InputError(f"{key} cannot be {show(value)}. Allowed: {self.allowed}.")
        return " ".join(value.split())

    @property
    def allowed(self) -> str:
        return f"text of up to {_LONGEST_TEXT} characters"


def plain(value: object) -> Any:
    """A switch's or a field's value as JSON holds it."""
    if isinstance(value, BaseCharacter):
        return {"name": value.name, **value.written}
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value


def written(value: object) -> str:
    """A switch's or a field's value as `--set` takes it."""
    if not isinstance(value, list | tuple):
        return str(value).lower() if value is None or isinstance(value, bool) else str(value)
    if (parts := plain(value)) and all(isinstance(each, Mapping) for each in parts):
        people = [each.stated if isinstance(each, BaseCharacter) else plain(each) for each in value]
        # An equals sign would end the key.
        return json.dumps(people, ensure_ascii=False, default=str).replace("=", "\\u003d")
    is_one_number = len(parts) == 1 and isinstance(parts[0], int)  # which alone would be a count
    return str(parts) if is_one_number else ",".join(map(str, parts)) or "none"


def declared(spec: Field) -> Any:
    return dataclasses.field(default=spec.default, metadata={"spec": spec})


def declare(kind: str, default: Any, meaning: str, **more: Any) -> Any:
    return declared(Field(kind, meaning, default, **more))


def whole(default: Any, low: int, high: int, meaning: str, **more: Any) -> Any:
    return declare("whole", default, meaning, low=low, high=high, **more)


def flag(default: bool, meaning: str, **more: Any) -> Any:
    return declare("flag", default, meaning, **more)


def word(words: tuple[str, ...], meaning: str, **more: Any) -> Any:
    """One of some words; the first is the default."""
    return declare("word", words[0], meaning, words=words, **more)


def price() -> Any:
    return declare("number", None, "what the ship costs, in any unit; for reports", high=10**9)


class Record:
    """A frozen dataclass whose fields are made by the functions above."""

    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]

    def __init__(self, **values: object) -> None:
        raise NotImplementedError(f"{type(self).__name__} must be a frozen dataclass")

    @classmethod
    def read(cls, values: Mapping[str, object], **others: object) -> Self:
        """From values under keys that are known to be its own."""
        specs = fields_of(cls)
        return cls(**others, **{specs[k].attribute: specs[k].read(k, v) for k, v in values.items()})

    @cached_property
    def written(self) -> Mapping[str, Any]:
        """Its fields as JSON holds them."""
        specs = fields_of(type(self))
        return {key: plain(getattr(self, spec.attribute)) for key, spec in specs.items()}


class BaseRules(Record):
    """A system's switches. Every system declares these two."""

    max_rounds: int
    first: str  # who acts first: a and b are among its words


class BaseCharacter(Record):
    """Someone aboard a ship."""

    name: str

    @property
    def stated(self) -> dict[str, Any]:
        """Their name, and the fields that are not as usual."""
        specs = fields_of(type(self))
        return {"name": self.name} | {
            k: v for k, v in self.written.items() if v != specs[k].default
        }


class BaseShip(Record):
    """A system's ship. Every system's has a name and a cost."""

    name: str
    cost: float | None
    characters: tuple[BaseCharacter, ...] = ()


@dataclass(frozen=True)
class BaseCharm(ABC):
    """Something that a rules file defines, for a system that has an extension."""

    name: str
    ship: str  # who has it; empty for everyone

    @property
    def option(self) -> str:
        return f"charm_{fold(self.name)}"

    @abstractmethod
    def to_dict(self) -> dict[str, Any]: ...


def fields_of(record: type[Record]) -> dict[str, Field]:
    """A rules or ship class's fields by the key that users write; `cost__ram` is `cost.ram`."""
    return _fields_of(cast(Hashable, record))


@cache
def _fields_of(record: type[Record]) -> dict[str, Field]:
    return {
        each.name.replace("__", "."): dataclasses.replace(spec, attribute=each.name)
        for each in dataclasses.fields(record)
        if (spec := each.metadata.get("spec"))
    }
