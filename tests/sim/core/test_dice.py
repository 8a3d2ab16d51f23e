import numpy as np
import pytest
from scipy.stats import chi2

from sim.core import dice as dice_module
from sim.core.dice import (
    _PAIR_WIDTH,
    D10,
    DICE_VERSION,
    FUDGE_WAYS,
    TurnDice,
    battle_keys,
    pool_odds,
)
from sim.errors import RunError
from tests.helpers import SIGMAS

SIZE = 400_000
ODDS = np.array(FUDGE_WAYS) / 81


def fits(values, odds):
    expected = odds.ravel() * len(values)
    counts = np.bincount(values, minlength=expected.size)
    common = expected > 10
    return (
        chi2.sf(((counts - expected)[common] ** 2 / expected[common]).sum(), common.sum() - 1)
        > 1e-5
    )


def rolled(seed=0, start=0, round_=1, side=0, ship=0):
    return (
        TurnDice(battle_keys(seed, start, start + SIZE), round_, side, ship)
        .fudge_pair()[0]
        .astype(int)
        + 4
    )


def test_the_odds_of_4df(monkeypatch):
    words = np.arange(81**2, dtype=np.uint32) * _PAIR_WIDTH
    monkeypatch.setattr(TurnDice, "word", lambda *given: words)
    own, theirs = TurnDice(None, 1, 0).fudge_pair()
    assert (np.bincount(own + 4) // 81).tolist() == [1, 4, 10, 16, 19, 16, 10, 4, 1]
    assert (len(own), (own == theirs).sum(), (own > theirs).sum()) == (6561, 1107, 2727)


def test_many_battles_roll_the_4df_that_few_do():
    def rolls(start, stop):
        dice = TurnDice(battle_keys(0, start, stop), 1, 0)
        return np.array([*dice.fudge_pair(), dice.fudge_third()])

    few = [rolls(start, start + 1000) for start in range(0, 50_000, 1000)]
    assert np.array_equal(rolls(0, 50_000), np.hstack(few))


def test_a_turns_three_rolls_are_fair_and_independent():
    dice = TurnDice(battle_keys(0, 0, 4 * SIZE), 1, 0)
    a, b, c = (each.astype(int) + 4 for each in (*dice.fudge_pair(), dice.fudge_third()))
    assert fits((a * 9 + b) * 9 + c, np.einsum("i,j,k", ODDS, ODDS, ODDS))


@pytest.mark.parametrize(
    "neighbour",
    [
        {"seed": 1},
        {"start": 1},
        {"round_": 2},
        {"side": 1},
        {"ship": 1},
        {"start": 2**32},
        {"seed": 1, "start": 1},
    ],
)
def test_neighbouring_keys_are_independent(neighbour):
    assert fits(rolled() * 9 + rolled(**neighbour), np.outer(ODDS, ODDS))


def test_no_two_battles_share_a_key():
    keys = np.concatenate([battle_keys(seed, 0, SIZE) for seed in (0, 1)], axis=1).astype(np.uint64)
    assert len(np.unique(keys[0] << 32 | keys[1])) == 2 * SIZE


def test_golden_vectors():
    """If this fails, every stored result has changed: raise DICE_VERSION."""
    dice = TurnDice(battle_keys(2026, 10, 16), 3, 1, 2)
    assert DICE_VERSION == 1
    assert [each.tolist() for each in (*dice.fudge_pair(), dice.fudge_third())] == [
        [-2, 0, -1, 1, -2, 0],
        [1, 2, 1, 0, 1, -3],
        [-1, -3, 1, 1, 1, -2],
    ]
    assert dice.pool(6, np.array([0, 1, 8, 15, 64, 500])).tolist() == [0, 0, 4, 4, 40, 269]


def test_the_odds_of_a_pool():
    assert [round(100 * (1 - pool_odds(n)[0]), 2) for n in range(1, 7)] == [
        40,
        64,
        78.40,
        87.04,
        92.22,
        95.33,
    ]
    assert (pool_odds(1) @ [0, 1, 2], pool_odds(1) @ [0.25, 0.25, 2.25]) == pytest.approx(
        (0.5, 0.45)
    )
    assert pool_odds(1, D10(7, 11)).tolist() == [0.6, 0.4, 0]
    assert pool_odds(1, D10(5, 8)).tolist() == [0.4, 0.3, 0.3]
    assert pool_odds(1, D10(9, 7)).tolist() == [0.8, 0, 0.2]  # only a success counts twice


@pytest.mark.parametrize("die", [D10(7, 10), D10(7, 11), D10(4, 8)])
@pytest.mark.parametrize("size", [1, 6, 15, 64, 65, 300])
def test_pools_follow_their_odds(size, die):
    successes = TurnDice(battle_keys(0, 0, SIZE), 1, 0).pool(0, np.full(SIZE, size), die)
    assert fits(successes, pool_odds(size, die))


def test_the_largest_tabled_pool_with_every_success_doubled():
    rolled = TurnDice(battle_keys(0, 0, SIZE), 1, 0).pool(0, np.full(SIZE, 64), D10(2, 2))
    assert (rolled.max(), np.count_nonzero(rolled % 2)) == (128, 0)


def test_a_pool_far_larger_than_the_table():
    successes = TurnDice(battle_keys(0, 0, 2000), 1, 0).pool(0, np.full(2000, 20_000))
    assert abs(successes.mean() - 10_000) < SIGMAS * (9000 / 2000) ** 0.5
    assert abs(successes.var() / 9000 - 1) < SIGMAS * (2 / 2000) ** 0.5


@pytest.mark.parametrize(
    ("constant", "check"),
    [
        ("_PAIR_WIDTH", dice_module._check_fudge.__wrapped__),
        ("_STIR_32", lambda: dice_module._checked_pools.__wrapped__(D10(7, 11))),
    ],
)
def test_dice_that_roll_wrongly_are_refused(constant, check, monkeypatch):
    check()
    monkeypatch.setattr(dice_module, constant, getattr(dice_module, constant) + 2000)
    with pytest.raises(RunError, match="the dice do not roll as they should"):
        check()


def test_pools_whose_tables_were_built_in_32_bits_are_refused(monkeypatch):
    arange = np.arange
    monkeypatch.setattr(
        np,
        "arange",
        lambda *span, dtype: arange(*span, dtype=np.int32 if dtype is np.int64 else dtype),
    )
    with pytest.raises(RunError):
        dice_module._checked_pools.__wrapped__(D10(7, 10))
