"""Arithmetic over lanes: one array entry for each battle, or one scalar that holds for all.

Scalars fold away, so a rule that a matchup never uses costs nothing. These also avoid numpy's
slow paths: on int8, `where` takes 100 times as long as an addition, and `minimum` or `&`
against a scalar 20 to 30 times.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy import ndarray

Lanes: TypeAlias = Any
Mask: TypeAlias = Any


def some(mask: Mask) -> bool:
    if type(mask) is not ndarray:
        return bool(mask)
    # argmax stops at the first true entry, and costs a third of `any` on a short array.
    return bool(mask.item(mask.argmax()) if mask.size and mask.dtype.kind == "b" else mask.any())


def negate(mask: Mask) -> Mask:
    return ~mask if type(mask) is ndarray else not mask


def both(*masks: Mask) -> Mask:
    result: Mask = True
    for mask in masks:
        if type(mask) is ndarray:
            result = mask if result is True else result & mask
        elif not mask:
            return False
    return result


def either(*masks: Mask) -> Mask:
    result: Mask = False
    for mask in masks:
        if type(mask) is ndarray:
            result = mask if result is False else result | mask
        elif mask:
            return True
    return result


def but(mask: Mask, unless: Mask) -> Mask:
    if type(mask) is ndarray and type(unless) is ndarray:
        return mask > unless
    return both(mask, negate(unless))


def count(mask: Mask) -> Lanes:
    """1 where the mask holds, else 0."""
    return mask.view(np.int8) if type(mask) is ndarray else int(mask)


def when(mask: Mask, value: Lanes) -> Lanes:
    """The value where the mask holds, else 0."""
    if type(mask) is not ndarray:
        return value if mask else 0
    if type(value) is not ndarray:
        if value == 0:
            return 0
        if type(value) is int and abs(value) > 127:
            return mask * narrowest(abs(value)).type(value)
    return mask.view(np.int8) * value


def total(*terms: Lanes) -> Lanes:
    """A sum that skips scalar zeros. Put a term that is wide enough for it first."""
    result: Lanes = 0
    for term in terms:
        if type(result) is int and result == 0:
            result = term
        elif type(term) is ndarray or term != 0:
            result = result + term
    return result


def pick(mask: Mask, yes: Lanes, no: Lanes) -> Lanes:
    if type(mask) is not ndarray:
        return yes if mask else no
    return total(when(mask, yes), when(~mask, no))


def least(one: Lanes, other: Lanes) -> Lanes:
    return _extreme(np.minimum, min, one, other)


def most(one: Lanes, other: Lanes) -> Lanes:
    return _extreme(np.maximum, max, one, other)


def _extreme(of_arrays: Any, of_scalars: Any, one: Lanes, other: Lanes) -> Lanes:
    if type(one) is not ndarray:
        if type(other) is not ndarray:
            return of_scalars(one, other)
        one, other = other, one
    if type(other) is not ndarray:
        needs = np.dtype(float) if isinstance(other, float) else narrowest(abs(int(other)))
        filled = np.empty(one.shape, np.promote_types(one.dtype, needs))
        filled.fill(other)
        other = filled
    return of_arrays(one, other)


_INTEGERS = [np.dtype(kind) for kind in (np.int8, np.int16, np.int32, np.int64)]


def narrowest(bound: int) -> np.dtype[Any]:
    """The smallest signed integer type that holds -bound to bound."""
    return _INTEGERS[(bound > 127) + (bound > 32_767) + (bound > 2_147_483_647)]


def part(value: Lanes, rows: Any) -> Lanes:
    return value.take(rows) if type(value) is ndarray else value


def only(value: Lanes) -> Any:
    """The plain Python value of a run of one battle."""
    return np.asarray(value).reshape(-1)[0].item()
