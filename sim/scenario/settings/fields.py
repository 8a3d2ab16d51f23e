"""Switches and ship fields: each is declared once, with its limits and its meaning.

The same declaration checks a value from TOML, a spreadsheet or `--set`, and feeds
`weathergage rules`, `weights`, `tune` and `audit`.
"""

import dataclasses
import math
import numbers
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import MISSING, dataclass
from functools import cache, cached_property
from typing import Any, ClassVar, Self, TypeAlias, cast
from unicodedata import category

from sim.errors import InputError, fold, show

_TRUTH = {"true": True, "yes": True, "on": True, "y": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "n": False, "0": False}
_LONGEST_TEXT = 200
_WHOLE = re.compile(r"[+-]?\d{1,19}(\.0*)?", re.ASCII)
_DASHES = str.maketrans(dict.fromkeys("\u2212\u2013\u2014\u2010\u2011", "-"))


Setting: TypeAlias = int | float | bool | str | tuple[int, ...] | None  # a checked value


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

    def _list(self, value: object, separators: str) -> list[Any]:
        if isinstance(value, str):
            value = [part for part in re.split(separators, value.strip("[]")) if part]
        return [
            self._whole(part) for part in (value if isinstance(value, list | tuple) else [value])
        ]

    def _slots(self, value: object) -> tuple[int, ...] | None:
        slots = [] if str(value).lower() == "none" else self._list(value, r"[+,;\s]+")
        return None if None in slots or len(set(slots)) < len(slots) else tuple(sorted(slots))

    def _wholes(self, value: object) -> tuple[int, ...] | None:
        wholes = self._list(value, r"[/,;\s]+")
        return None if None in wholes or len(wholes) != len(self.words) else tuple(wholes)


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


def written(value: object) -> str:
    """A switch's or a field's value as `--set` takes it."""
    if isinstance(value, list | tuple):
        return ",".join(map(str, value)) or "none"
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def declare(kind: str, default: Any, meaning: str, **more: Any) -> Any:
    spec = Field(kind, meaning, default, **more)
    return dataclasses.field(default=default, metadata={"spec": spec})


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
        values = {key: getattr(self, spec.attribute) for key, spec in fields_of(type(self)).items()}
        return {
            key: list(each) if isinstance(each, tuple) else each for key, each in values.items()
        }


class BaseRules(Record):
    """A system's switches. Every system declares these two."""

    max_rounds: int
    first: str  # who acts first: a and b are among its words


class BaseShip(Record):
    """A system's ship. Every system's has these two."""

    name: str
    cost: float | None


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
