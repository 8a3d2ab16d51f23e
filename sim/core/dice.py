"""Counter-based dice: a roll is a hash of (seed, battle, round, side, ship, actor, purpose).

Nothing is carried from one roll to the next, so results do not depend on how battles are
chunked, one battle can be replayed alone, and two variants meet the same dice.
Any change to what a key rolls needs a new DICE_VERSION.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sim.core.arrays import Integers, Lanes, Rows, part
from sim.errors import RunError

DICE_VERSION = 1
SET_UP = 0  # the round in which order and initiative are drawn
FUDGE_WAYS = (1, 4, 10, 16, 19, 16, 10, 4, 1)  # of 81, for totals of -4 to +4
LARGEST_TABLED_POOL = 64
PURPOSES = 1 << 8  # in one turn; slots above that carry on a pool too large for the table

Words: TypeAlias = NDArray[np.uint32]
Keys: TypeAlias = Words


class D10(NamedTuple):
    """The lowest face that is a success, and the lowest that counts twice if it is one."""

    target: int
    doubles: int


NO_FACE = 11
USUAL_D10 = D10(7, 10)

_WORD = (1 << 64) - 1
_PHI = 0x9E3779B97F4A7C15
_STIR = (0xBF58476D1CE4E5B9, 0x94D049BB133111EB)
_STIR_32 = 0x846CA68B
_PAIR_WIDTH = -(-(1 << 32) // 81**2)  # rounding leaves any pair of totals within 3e-7 of its odds
_GUIDE_BITS = 11

_FUDGE = np.repeat(np.arange(-4, 5, dtype=np.int8), FUDGE_WAYS)
_FEW = 8192  # lanes: below this, one look-up costs less than ten steps of arithmetic

# What a few known keys must roll. Each kind of dice is checked once, before its first use.
_GOLDEN_FUDGE = [
    [-2, 0, -1, 1, -2, 0],
    [1, 2, 1, 0, 1, -3],
    [-1, -3, 1, 1, 1, -2],
    [28, 45, 97, 82, 13, 66],
]
_GOLDEN_POOLS = {USUAL_D10: [0, 0, 4, 4, 27, 31], D10(7, NO_FACE): [0, 0, 3, 3, 21, 25]}


def _mix(word: int) -> int:
    """SplitMix64's finalizer."""
    for shift, factor in zip((30, 27), _STIR, strict=True):
        word = (word ^ (word >> shift)) * factor & _WORD
    return word ^ (word >> 31)


def battle_keys(seed: int, start: int, stop: int) -> Keys:
    """64 well-mixed bits for each battle, as two rows of 32: numpy is faster on those."""
    battles = np.arange(start, stop, dtype=np.uint64)
    battles *= _PHI
    battles += _mix((seed + _PHI) & _WORD)
    for shift, factor in zip((30, 27), _STIR, strict=True):
        battles ^= battles >> shift
        battles *= factor
    high = (battles >> 32).astype(np.uint32)
    return np.stack([high, battles.astype(np.uint32) ^ high])


@cache
def _actor_keys() -> Keys:
    """The first actor keeps the battle's own dice."""
    return battle_keys(0, 0, 128) * (np.arange(128, dtype=np.intp) > 0)


@lru_cache(maxsize=1 << 16)
def _salt(round_: int, side: int, ship: int, member: int, purpose: int) -> tuple[int, int]:
    slot = round_ << 48 | side << 47 | ship << 40 | member << 36 | purpose
    word = _mix((slot + 1) * _PHI & _WORD)
    return word >> 32 | 1, word & 0xFFFFFFFF | 1


def _fudge(way: NDArray[np.uint8]) -> Integers:
    """The total of 4dF for each of its 81 ways to fall, in rising order."""
    if len(way) < _FEW:
        return _FUDGE.take(way, mode="wrap")
    # From the middle way, the total grows by one at distances of 10, 26, 36 and 40.
    offset = way.view(np.int8) - 40
    distance = np.abs(offset)
    rolled: Integers = (distance + 6) // 16
    rolled += (distance >= 36).view(np.int8)
    rolled += (distance >= 40).view(np.int8)
    rolled *= np.sign(offset)
    return rolled


class Dice:
    """The dice of many battles."""

    def __init__(self, keys: Keys) -> None:
        _check_fudge()
        self.keys = keys

    @classmethod
    def of(cls, seed: int, start: int, stop: int, copies: int = 1) -> Self:
        """Battles `start` to `stop` of a seed, as many times over as asked."""
        keys = battle_keys(seed, start, stop)
        return cls(np.tile(keys, copies) if copies > 1 else keys)

    def __len__(self) -> int:
        return int(self.keys.shape[1])

    def take(self, rows: Rows) -> "Dice":
        return Dice(self.keys.take(rows, axis=1, mode="wrap"))

    def of_actor(self, number: Lanes) -> "Dice":
        """Dice of their own for each of up to 128 actors, which are quicker than a `ship` that varies."""
        return Dice(self.keys ^ _actor_keys().take(np.atleast_1d(number), axis=1, mode="wrap"))

    def turn(self, round_: int, side: int, ship: Lanes = 0, member: int = 0) -> "TurnDice":
        """`member` is someone aboard that ship, from 1 to 15."""
        return TurnDice(self.keys, round_, side, ship, member)


class TurnDice:
    """The dice of one ship's turn, in many battles at once."""

    def __init__(
        self, keys: Keys, round_: int, side: int, ship: Lanes = 0, member: int = 0
    ) -> None:
        self.keys, self.round, self.side = keys, round_, side
        self.ship, self.member = ship, member

    def take(self, rows: Rows) -> "TurnDice":
        keys = self.keys.take(rows, axis=1, mode="wrap")
        return TurnDice(keys, self.round, self.side, part(self.ship, rows), self.member)

    def word(self, purpose: int) -> Words:
        """32 random bits for each battle, which depend on all 64 of its key."""
        salt: Sequence[int | Words]
        if isinstance(self.ship, np.ndarray):
            ships = range(int(self.ship.max()) + 1)
            salts = [_salt(self.round, self.side, ship, self.member, purpose) for ship in ships]
            index = self.ship.astype(np.intp)
            salt = [row.take(index, mode="wrap") for row in np.array(salts, np.uint32).T]
        else:
            salt = _salt(self.round, self.side, int(self.ship), self.member, purpose)
        word: Words = self.keys[0] * salt[0]
        spare = word >> 16
        word ^= spare
        word += np.multiply(self.keys[1], salt[1], out=spare)
        word ^= np.right_shift(word, 15, out=spare)
        word *= _STIR_32
        return word

    def uniform(self, purpose: int) -> NDArray[np.int64]:
        """A whole number below 2**32."""
        return self.word(purpose).astype(np.int64)

    def below(self, purpose: int, limit: Lanes) -> Integers:
        """A whole number from 0 to limit - 1, where the limit is at most 128."""
        return (self.uniform(purpose) * limit >> 32).astype(np.int8)

    def fudge(self, purpose: int) -> Integers:
        """The first of the pair."""
        return _fudge((self.word(purpose) // (81 * _PAIR_WIDTH)).astype(np.uint8))

    def fudge_pair(self, purpose: int = 0) -> tuple[Integers, Integers]:
        """The actor's and the defender's 4dF, from the top of one word."""
        self._word = self.word(purpose)
        pair = (self._word // _PAIR_WIDTH).astype(np.uint16)
        first = (pair // 81).astype(np.uint8)
        return _fudge(first), _fudge(pair.astype(np.uint8) - first * 81)

    def fudge_third(self) -> Integers:
        """The 4dF against return fire, from that word's remainder by 81."""
        return _fudge(self._word.astype(np.uint8) - (self._word // 81).astype(np.uint8) * 81)

    def pool(self, purpose: int, size: Integers, die: D10 = USUAL_D10) -> Integers:
        """Successes on `size` d10, which is 0 or more."""
        tables = _checked_pools(die)
        if size.max(initial=0) <= LARGEST_TABLED_POOL:
            return tables.successes(self.word(purpose), size).astype(size.dtype, copy=False)
        # A sum of independent pools is a pool, so a large one is rolled a table's worth at a time.
        successes, left = np.zeros_like(size), size.astype(np.int64)
        rows = np.arange(len(size), dtype=np.intp)
        while len(rows):
            now = np.minimum(left, LARGEST_TABLED_POOL)
            successes[rows] += tables.successes(self.take(rows).word(purpose), now)
            rows, left, purpose = rows[left > now], (left - now)[left > now], purpose + PURPOSES
        return successes


def pool_odds(size: int, die: D10 = USUAL_D10) -> NDArray[np.float64]:
    """The chance of 0, 1, 2... successes."""
    odds, twice = np.ones(1, float), max(die)
    faces = (die.target - 1, twice - die.target, NO_FACE - twice)
    for _ in range(size):
        odds = np.convolve(odds, [each / 10 for each in faces])
    return odds


class _PoolTables:
    """Cumulative odds of all pools end to end, and a guide that settles most draws at a glance."""

    def __init__(self, die: D10) -> None:
        edges = []
        for size in range(LARGEST_TABLED_POOL + 1):
            odds = np.cumsum(pool_odds(size, die), dtype=float)
            edges.append(
                (size << 32) + np.minimum(np.rint(odds * 2.0**32), 2.0**32).astype(np.int64)
            )
        self.starts = np.cumsum([0] + [len(each) for each in edges[:-1]], dtype=np.int64)
        self.edges = np.concatenate(edges)
        cells = np.arange(len(edges) << _GUIDE_BITS, dtype=np.int64) << (32 - _GUIDE_BITS)
        low = self.edges.searchsorted(cells, "right")
        high = self.edges.searchsorted(cells + (1 << (32 - _GUIDE_BITS)) - 1, "right")
        # 128 successes wrap to below 0, and so are looked up as any doubtful draw is.
        self.guide = np.where(low == high, low - self.starts[cells >> 32], -1).astype(np.int8)

    def successes(self, word: Words, size: Integers) -> Integers:
        cell = (word >> (32 - _GUIDE_BITS)).view(np.int32)
        cell += size.astype(np.int32) << _GUIDE_BITS
        successes = self.guide.take(cell, mode="wrap").astype(np.int16)
        unsure = np.flatnonzero(successes < 0)
        if len(unsure):
            sizes = size[unsure].astype(np.int64)
            draws = (sizes << 32) + word[unsure]
            successes[unsure] = self.edges.searchsorted(draws, "right") - self.starts[sizes]
        return successes


def _golden() -> TurnDice:
    return TurnDice(battle_keys(2026, 10, 16), 3, 1, 2)


def _require(rolled: list[Integers], expected: list[list[int]]) -> None:
    if [each.tolist() for each in rolled] != expected:
        raise RunError(
            f"the dice do not roll as they should with numpy {np.__version__} on this machine, so "
            "no result could be trusted. Try another version of numpy, and please report it."
        )


@cache
def _check_fudge() -> None:
    dice = _golden()
    _require([*dice.fudge_pair(), dice.fudge_third(), dice.below(1, 100)], _GOLDEN_FUDGE)
    _require([_fudge(np.resize(np.arange(81, dtype=np.uint8), _FEW))[:81]], [_FUDGE.tolist()])


@cache
def _checked_pools(die: D10) -> _PoolTables:
    """The usual die's tables vouch for those of the others, which are built in the same way."""
    tables, sizes = _PoolTables(die), np.array([0, 1, 8, 15, 40, 64], np.int16)
    if die in _GOLDEN_POOLS:
        _require([tables.successes(_golden().word(6), sizes)], [_GOLDEN_POOLS[die]])
    else:
        _checked_pools(USUAL_D10)
    return tables
