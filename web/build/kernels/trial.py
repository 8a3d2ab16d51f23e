"""Every kernel against the loop that it replaces. The site is not built unless they agree."""

import hashlib
import itertools
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

_SIZES = (15, 16, 67, 300)


def _numbers(rng: np.random.Generator, code: str, *shape: int) -> Any:
    """Floats are whole, so that the order of a sum makes no difference."""
    if code in "?f":
        return rng.integers(-40 * (code == "f"), 40 if code == "f" else 2, shape).astype(code)
    limits = np.iinfo(code)
    ends = np.array([limits.min, limits.max, 0, 1, 2, 7], code)
    anything = rng.integers(limits.min, limits.max, shape, code, endpoint=True)
    return np.where(rng.random(shape) < 0.3, rng.choice(ends, shape), anything)


def _elementwise(rng: np.random.Generator, ufunc: np.ufunc, code: str) -> Iterator[Any]:
    for size in _SIZES:
        a, b = _numbers(rng, code, 2, size + 1)[:, 1:]  # out of line with any vector
        if ufunc.nin == 1:
            yield from (
                ufunc(each) for each in (a, a[::2], a[::-1], a / np.float32(8))[: 3 + (code == "f")]
            )
            continue
        singles = [*b[:6], *np.array([0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 64, 81, -1]).astype(code)]
        yield from (ufunc(a, each) for each in (b, b[::-1], a, *singles))
        yield from (ufunc(each, a) for each in singles)
        if ufunc(a, b).dtype == a.dtype:
            yield ufunc(own := a.copy(), b, out=own)
            yield ufunc(own[:-1], own[1:], out=own[1:])
            yield from (ufunc.reduce(a, dtype=code), ufunc.accumulate(a, dtype=code))
            yield ufunc.accumulate(np.stack([a, b, a]), dtype=code)


def _products(rng: np.random.Generator, ufunc: np.ufunc) -> Iterator[Any]:
    for rows, inner, columns in itertools.product((1, 5), (0, 3, 37), (1, 4, 7, 16, 35)):
        a, b = _numbers(rng, "f", rows, inner), _numbers(rng, "f", inner, columns)
        if ufunc is np.vecdot:
            yield from (ufunc(a, each) for each in (a[::-1], a[0], a[:, ::-1]))
            continue
        for one, other in itertools.product(*((m, np.asfortranarray(m)) for m in (a, b))):
            yield from (one @ other, one[0] @ other, one @ other[:, 0], np.stack([one] * 2) @ other)


def digest(name: str) -> str:
    """Of what the loop with this name gives, on the same inputs each time."""
    function, types = name.split()
    ufunc, rng, found = getattr(np, function), np.random.default_rng(0), hashlib.sha256()
    with warnings.catch_warnings(action="ignore"):
        results = _products(rng, ufunc) if ufunc.signature else _elementwise(rng, ufunc, types[0])
        for each in map(np.asarray, results):
            found.update((np.nan_to_num(each) + 0.0 if types[0] == "f" else each).tobytes())
    return found.hexdigest()
