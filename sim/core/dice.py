"""Counter-based dice: a roll is a hash of (seed, battle, round, side, ship, purpose).

Nothing is carried from one roll to the next, so results do not depend on how battles are
chunked, one battle can be replayed alone, and two variants meet the same dice.
Any change to what a key rolls needs a new DICE_VERSION.
"""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.core.arrays import Lanes

DICE_VERSION = 1
SET_UP = 0  # the round in which order and initiative are drawn
FUDGE_WAYS = (1, 4, 10, 16, 19, 16, 10, 4, 1)  # of 81, for totals of -4 to +4
LARGEST_TABLED_POOL = 64
PURPOSES = 1 << 8  # in one turn; slots above that carry on a pool too large for the table

Keys = NDArray[np.uint32]

_WORD = (1 << 64) - 1
_GOLDEN = 0x9E3779B97F4A7C15
_STIR = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
_STIR_32 = 0x846CA68B
_PAIR_WIDTH = -(-(1 << 32) // 81**2)  # rounding leaves any pair of totals within 3e-7 of its odds
_GUIDE_BITS = 11

_FUDGE = np.repeat(np.arange(-4, 5, dtype=np.int8), FUDGE_WAYS)
_FUDGE_EDGES = np.cumsum(FUDGE_WAYS[:-1]).astype(np.uint8)
_FUDGE_PAIRS = (_FUDGE[:, None].astype(np.int16) << 8 | _FUDGE.view(np.uint8)[None, :]).ravel()


def _mix(word: int) -> int:
    """SplitMix64's finalizer."""
    for shift, factor in zip((30, 27), _STIR, strict=True):
        word = (word ^ (word >> shift)) * factor & _WORD
    return word ^ (word >> 31)


def battle_keys(seed: int, start: int, stop: int) -> Keys:
    """64 well-mixed bits for each battle, as two rows of 32: numpy is faster on those."""
    battles = np.arange(start, stop, dtype=np.uint64)
    battles *= _GOLDEN
    battles += _mix((seed + _GOLDEN) & _WORD)
    for shift, factor in zip((30, 27), _STIR, strict=True):
        battles ^= battles >> shift
        battles *= factor
    high = (battles >> 32).astype(np.uint32)
    return np.stack([high, battles.astype(np.uint32) ^ high])


@lru_cache(maxsize=1 << 16)
def _salt(round_: int, side: int, ship: int, purpose: int) -> tuple[int, int]:
    slot = round_ << 48 | side << 47 | ship << 40 | purpose
    word = _mix((slot + 1) * _GOLDEN & _WORD)
    return word >> 32 | 1, word & 0xFFFFFFFF | 1


class Dice:
    """The dice of one ship's turn, in many battles at once."""

    def __init__(self, keys: Keys, round_: int, side: int, ship: Lanes = 0) -> None:
        self.keys, self.round, self.side, self.ship = keys, round_, side, ship

    def part(self, lanes: Any) -> "Dice":
        """The same turn's dice in some of the battles."""
        ship = self.ship[lanes] if isinstance(self.ship, np.ndarray) else self.ship
        return Dice(self.keys.take(lanes, axis=1), self.round, self.side, ship)

    def word(self, purpose: int) -> NDArray[np.uint32]:
        """32 random bits for each battle, which depend on all 64 of its key."""
        salt: Any
        if isinstance(self.ship, np.ndarray):
            ships = range(int(self.ship.max()) + 1)
            salts = [_salt(self.round, self.side, ship, purpose) for ship in ships]
            salt = np.array(salts, np.uint32).T.take(self.ship, axis=1)
        else:
            salt = _salt(self.round, self.side, self.ship, purpose)
        word: NDArray[np.uint32] = self.keys[0] * salt[0]
        spare = word >> 16
        word ^= spare
        word += np.multiply(self.keys[1], salt[1], out=spare)
        word ^= np.right_shift(word, 15, out=spare)
        word *= _STIR_32
        return word

    def uniform(self, purpose: int) -> NDArray[np.int64]:
        """A whole number below 2**32."""
        return self.word(purpose).astype(np.int64)

    def below(self, purpose: int, limit: Lanes) -> Lanes:
        """A whole number from 0 to limit - 1."""
        return (self.uniform(purpose) * limit >> 32).astype(np.int8)

    def fudge_pair(self) -> tuple[Lanes, Lanes]:
        """The actor's and the defender's 4dF, from the top of one word."""
        self._word = self.word(0)
        pair = _FUDGE_PAIRS.take(self._word // _PAIR_WIDTH, mode="wrap")
        return (pair >> 8).astype(np.int8), pair.astype(np.int8)

    def fudge_third(self) -> Lanes:
        """The 4dF against return fire, from that word's remainder by 81."""
        way = self._word.astype(np.uint8) - (self._word // 81).astype(np.uint8) * 81
        rolled = np.full(len(way), -4, np.int8)
        for edge in _FUDGE_EDGES:  # eight comparisons beat one look-up
            rolled += (way >= edge).view(np.int8)
        return rolled

    def pool(self, purpose: int, size: Lanes, double_tens: bool = True) -> Lanes:
        """Successes on `size` d10 (0 or more), which is an array with an entry for each battle."""
        if size.max(initial=0) <= LARGEST_TABLED_POOL:
            return _successes(self.word(purpose), size, double_tens).astype(size.dtype, copy=False)
        # A sum of independent pools is a pool, so a large one is rolled a table's worth at a time.
        successes, left = np.zeros_like(size), size.astype(np.int64)
        rows = np.arange(len(size))
        while len(rows):
            part = np.minimum(left, LARGEST_TABLED_POOL)
            successes[rows] += _successes(self.part(rows).word(purpose), part, double_tens)
            rows, left, purpose = rows[left > part], (left - part)[left > part], purpose + PURPOSES
        return successes


def pool_odds(size: int, double_tens: bool = True) -> NDArray[np.float64]:
    """The chance of 0, 1, 2... successes: 7 to 9 is one, and 10 is two or one."""
    odds = np.ones(1)
    for _ in range(size):
        odds = np.convolve(odds, (0.6, 0.3, 0.1) if double_tens else (0.6, 0.4, 0.0))
    return odds


@cache
def _pool_tables(double_tens: bool) -> tuple[Any, Any, Any]:
    """Cumulative odds of all pools end to end, and a guide that settles most draws at a glance."""
    edges = []
    for size in range(LARGEST_TABLED_POOL + 1):
        cumulative = np.rint(np.cumsum(pool_odds(size, double_tens)) * 2.0**32).astype(np.int64)
        edges.append((size << 32) + np.minimum(cumulative, 1 << 32))
    starts = np.cumsum([0] + [len(each) for each in edges[:-1]])
    flat = np.concatenate(edges)
    cells = np.arange(len(edges) << _GUIDE_BITS) << (32 - _GUIDE_BITS)
    low = flat.searchsorted(cells, "right")
    high = flat.searchsorted(cells + (1 << (32 - _GUIDE_BITS)) - 1, "right")
    guide = np.where(low == high, low - starts[cells >> 32], -1).astype(np.int8)
    return flat, starts, guide


def _successes(word: NDArray[np.uint32], size: Lanes, double_tens: bool) -> Lanes:
    edges, starts, guide = _pool_tables(double_tens)
    cell = (word >> (32 - _GUIDE_BITS)).view(np.int32)
    cell += size.astype(np.int32) << _GUIDE_BITS
    successes = guide.take(cell, mode="wrap").astype(np.int16)
    unsure = np.flatnonzero(successes < 0)
    if len(unsure):
        sizes = size[unsure].astype(np.int64)
        draws = (sizes << 32) + word[unsure]
        successes[unsure] = edges.searchsorted(draws, "right") - starts[sizes]
    return successes
