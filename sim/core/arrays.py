"""Arithmetic over lanes: one array entry for each battle, or one scalar that holds for all.

Scalars fold away, so a rule that a matchup never uses costs nothing. These also avoid numpy's
slow paths: on int8, `where` takes 100 times as long as an addition, and `minimum` or `&`
against a scalar 20 to 30 times.
"""

import hashlib
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar, cast, overload

import numpy as np
from numpy import ndarray
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.signedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool]
Rows: TypeAlias = NDArray[np.intp]  # some lanes, by number
Width: TypeAlias = np.dtype[np.signedinteger[Any]]
Lanes: TypeAlias = Integers | np.signedinteger[Any] | int
Mask: TypeAlias = Flags | np.bool | bool

_L = TypeVar("_L", bound=Lanes | Mask)
_E = TypeVar("_E", Mask, Lanes)
_WIDTHS: list[Width] = [np.dtype(kind) for kind in (np.int8, np.int16, np.int32, np.int64)]
WIDEST = _WIDTHS[-1]


def narrowest(bound: int) -> Width:
    """The smallest signed integer type that holds -bound to bound."""
    return _WIDTHS[(bound > 127) + (bound > 32_767) + (bound > 2_147_483_647)]


def some(mask: Mask) -> bool:
    if not isinstance(mask, ndarray):
        return bool(mask)
    # argmax stops at the first true entry, and costs a third of `any` on a short array.
    return mask.size > 0 and mask.item(mask.argmax())


def negate(mask: Mask) -> Mask:
    return ~mask if isinstance(mask, ndarray) else not mask


def both(one: Mask, other: Mask) -> Mask:
    if not isinstance(one, ndarray):
        return other if one else False
    if not isinstance(other, ndarray):
        return one if other else False
    return one if one is other else one & other


def either(*masks: Mask) -> Mask:
    result: Mask = False
    for mask in masks:
        if isinstance(mask, ndarray):
            result = mask if result is False else result | mask
        elif mask:
            return True
    return result


def but(mask: Mask, unless: Mask) -> Mask:
    if not isinstance(unless, ndarray):
        return False if unless else mask
    if not isinstance(mask, ndarray):
        return ~unless if mask else False
    return False if mask is unless else mask > unless


def anywhere(mask: Mask) -> Mask:
    """The mask, or plain False if it holds in no lane, so that what follows folds away."""
    if not isinstance(mask, ndarray):
        return bool(mask)
    return mask if mask.size and mask.item(mask.argmax()) else False


def count(mask: Mask) -> Lanes:
    """1 where the mask holds, else 0."""
    return mask.view(np.int8) if isinstance(mask, ndarray) else int(mask)


def as_lanes(value: Lanes | Mask) -> Lanes:
    """A number as it is, and a mask as its count."""
    if not isinstance(value, ndarray):
        return int(value) if isinstance(value, bool | np.bool) else value
    return value.view(np.int8) if value.dtype.kind == "b" else cast(Integers, value)


def is_zero(value: Lanes) -> bool:
    """Is it a scalar zero? An array never counts as one."""
    return not isinstance(value, ndarray) and not value


def when(mask: Mask, value: Lanes) -> Lanes:
    """The value where the mask holds, else 0."""
    if not isinstance(mask, ndarray):
        return value if mask else 0
    if not isinstance(value, ndarray):
        if not value:
            return 0
        if isinstance(value, int) and abs(value) > 127:
            value = narrowest(abs(value)).type(value)
    return mask.view(np.int8) * value


def total(*terms: Lanes) -> Lanes:
    """A sum that skips scalar zeros. Put a term that is wide enough for it first."""
    result: Lanes = 0
    for term in terms:
        if type(result) is int and not result:
            result = term
        elif isinstance(term, ndarray) or term:
            result = result + term
    return result


def less(value: Lanes, amount: Lanes) -> Lanes:
    return value - amount if isinstance(amount, ndarray) or amount else value


def pick(mask: Mask, yes: Lanes, no: Lanes) -> Lanes:
    if not isinstance(mask, ndarray):
        return yes if mask else no
    return total(when(mask, yes), when(~mask, no))


def least(one: Lanes, other: Lanes) -> Lanes:
    if isinstance(one, ndarray):
        return np.minimum(one, _beside(one, other))
    return np.minimum(other, _beside(other, one)) if isinstance(other, ndarray) else min(one, other)


def most(one: Lanes, other: Lanes) -> Lanes:
    if isinstance(one, ndarray):
        return np.maximum(one, _beside(one, other))
    return np.maximum(other, _beside(other, one)) if isinstance(other, ndarray) else max(one, other)


def _beside(array: Integers, value: Lanes) -> Integers:
    if isinstance(value, ndarray):
        return value
    return _filled(array.shape[-1] if array.ndim else 1, array.dtype, int(value))


@lru_cache(maxsize=24)
def _filled(size: int, dtype: Width, value: int) -> Integers:
    return np.full(size, value, np.promote_types(dtype, narrowest(abs(value))))


def added(*columns: Lanes | Mask) -> Lanes:
    """A sum of counts, in a type chosen from their largest values, so that it cannot wrap."""
    arrays = [each for each in columns if isinstance(each, ndarray)]
    rest = sum(int(each) for each in columns if not isinstance(each, ndarray))
    if not arrays:
        return rest
    width = narrowest(rest + sum(int(each.max(initial=0)) for each in arrays))
    result: Integers = np.full(arrays[0].shape, rest, width)
    for each in arrays:
        np.add(result, as_lanes(each), out=result)
    return result


def part(value: _L, rows: Rows) -> _L:
    """The value in some of its lanes, which are its last axis."""
    return cast(_L, value.take(rows, axis=-1, mode="wrap")) if isinstance(value, ndarray) else value


def folded(value: _E) -> _E:
    """A scalar, if every lane has the same value."""
    if not isinstance(value, ndarray) or not value.size or some(value != value[0]):
        return value
    return cast(_E, bool(value[0]) if value.dtype == bool else value[0])


def flags(mask: Mask, size: int) -> Flags:
    return mask if isinstance(mask, ndarray) else np.full(size, mask, bool)


def integers(value: Lanes, size: int, width: Width) -> Integers:
    if isinstance(value, ndarray):
        return value.astype(width, copy=False)
    return np.full(size, value, width)


@overload
def only(value: Mask) -> bool: ...
@overload
def only(value: Lanes) -> int: ...
def only(value: Any) -> Any:
    """The plain Python value of a run of one battle."""
    return value.item(0) if isinstance(value, ndarray | np.generic) else value


def fingerprint(*arrays: Lanes | Mask) -> bytes:
    """The same for the same values, shapes and types."""
    found = hashlib.sha256()
    for each in map(np.asarray, arrays):
        found.update(repr((each.shape, each.dtype)).encode() + each.tobytes())
    return found.digest()
