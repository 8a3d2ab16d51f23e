"""What a house rule or a Charm does to one ship: a table such as `{ hit = "margin" }`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim.core.arrays import Lanes, narrowest
from sim.core.policy import Name, View
from sim.errors import InputError, fold, place, show, unknown
from sim.scenario.conditions import Expression, parse
from sim.scenario.settings.fields import Field

WHOSE = ("me", "enemy")


@dataclass(frozen=True)
class Effect:
    key: str
    amount: int | bool | Expression
    low: int  # a sum is held within these
    high: int

    @property
    def span(self) -> tuple[int, int]:
        """The least and the most that it can come to."""
        if isinstance(self.amount, Expression):
            return self.low, self.high
        return int(self.amount), int(self.amount)

    def worked_out(self, view: View) -> Lanes:
        """A sum is rounded down. A flag is 1 or -1, so that 0 can mean that there is none."""
        if not isinstance(self.amount, Expression):
            return 2 * self.amount - 1 if isinstance(self.amount, bool) else self.amount
        if not isinstance(value := self.amount.value(view), np.ndarray):
            return math.floor(min(max(float(value), self.low), self.high))
        width = narrowest(max(-self.low, self.high))
        if value.dtype.kind == "f":
            value = np.floor(value)
        elif value.itemsize < width.itemsize or value.dtype.kind == "b":
            value = value.astype(width)
        low, high = (np.full(value.shape[-1:], e, value.dtype) for e in (self.low, self.high))
        found: Lanes = np.minimum(np.maximum(value, low), high).astype(width, copy=False)
        return found


@dataclass(frozen=True)
class Effects:
    listed: tuple[Effect, ...] = ()  # in the order in which they apply

    @property
    def written(self) -> dict[str, Any]:
        return {
            each.key: each.amount.text if isinstance(each.amount, Expression) else each.amount
            for each in self.listed
        }

    @property
    def sums(self) -> list[Expression]:
        return [each.amount for each in self.listed if isinstance(each.amount, Expression)]

    def span(self, key: str) -> tuple[int, int]:
        return next((each.span for each in self.listed if each.key == key), (0, 0))

    def worked_out(self, view: View) -> dict[str, Lanes]:
        return {each.key: each.worked_out(view) for each in self.listed}


def read_effects(
    whose: str, table: object, specs: Mapping[str, Field], names: Mapping[str, Name] | None
) -> Effects:
    """With `names`, an amount may be a sum of them."""
    if not isinstance(table, Mapping):
        example = next(iter(specs))
        raise InputError(
            f"{whose} cannot be {show(table)}. Allowed: a table such as {{ {example} = 2 }}."
        )
    given: dict[str, object] = {}
    for written, amount in table.items():
        if (key := fold(str(written))) not in specs:
            raise unknown(f"key of {whose}", written, specs)
        if key in given:
            raise InputError(f"{whose} has {key} twice. Keep one.")
        given[key] = amount
    return Effects(
        tuple(
            Effect(key, _amount(f"{whose}.{key}", given[key], spec, names), spec.low, spec.high)
            for key, spec in specs.items()
            if key in given
        )
    )


def _amount(
    key: str, written: object, spec: Field, names: Mapping[str, Name] | None
) -> int | bool | Expression:
    if names is not None and spec.kind == "whole" and isinstance(written, str):
        with place(key):
            found = parse(written, names)
        if found.reads:
            return found
        written = found.value(Given({}))
    number: int | bool = spec.read(key, written)
    return number


class Given(View):
    """Some names with values, for what can be worked out away from a battle."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        super().__init__()
        self.known.update(values)

    @property
    def battle(self) -> Any:
        raise LookupError("there is no battle")

    def read(self, name: str) -> Any:
        raise LookupError(f"{name} is not given")

    def draw(self, question: object, limit: Lanes) -> Lanes:
        raise LookupError("there are no dice")

    def describe(self, lanes: object) -> str:
        return ""
