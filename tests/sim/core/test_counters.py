import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sim.core.arrays import added
from sim.core.counters import Counter, Counters, Kind, UndeclaredCounter
from sim.core.moments import Summed
from sim.core.places import places_at
from sim.core.scatter import spread

DECLARED = {
    "shots": Counter(100),
    "shifts": Counter(1000),
    "hull": Counter(9, Kind.LAST),
    "first_shot": Counter(127, Kind.FIRST),
    "hits": Counter(100, places=3),
}


def counters(size=4, **options):
    return Counters([DECLARED] * 2, ["tempo"], size, **options)


def lanes(*values):
    return np.array(values, np.int8)


@pytest.mark.parametrize("on", [True, False])
@pytest.mark.parametrize(
    "slip",
    [
        lambda sink: sink.sides[0].add("shot", lanes(1, 0, 0, 0)),
        lambda sink: sink.sides[0].add("shot", 0),
        lambda sink: sink.sides[0].add("hull", 1),
        lambda sink: sink.sides[0].set("shots", 1),
        lambda sink: sink.sides[0].first("first_shoot", False, 1),
        lambda sink: sink.note("temp", 1, 1, np.ones(4, bool)),
    ],
)
def test_a_name_that_is_not_declared_raises(slip, on):
    with pytest.raises(UndeclaredCounter):
        slip(counters(on=on))


def test_only_a_declared_counter_reads_as_zero():
    assert counters().sides[0]["shots"] == 0
    with pytest.raises(UndeclaredCounter):
        counters().sides[0]["shot"]
    with pytest.raises(LookupError, match="counters are off"):
        counters(on=False).sides[0]["shots"]


def test_the_bound_sets_the_width_and_a_wrong_one_is_not_silent():
    counts = counters().sides[0]
    for name in ("shots", "shifts") * 2:
        counts.add(name, lanes(100, 0, 1, 2))
    assert counts["shifts"].tolist() == [200, 0, 2, 4]
    with pytest.raises(OverflowError, match="'shots' has passed its bound of 100"):
        counts["shots"]


def test_counts_for_some_lanes_find_their_battles():
    sink = counters(runs=2)
    counts = sink.sides[1]
    counts.add("shots", lanes(1, 1, 1, 1))
    counts.set("hull", lanes(5, 5, 5, 5))
    counts.first("first_shot", lanes(0, 1, 0, 0) > 0, 1)
    with sink.within(np.array([1, 2, 3])):
        counts.set("hull", lanes(4, 4, 4))
        with sink.within(np.array([0, 2])):
            counts.add("shots", lanes(10, 20))
            counts.set("hull", lanes(0, 2))
            counts.first("first_shot", True, 127)
            counts.add("hits", lanes(7, 8), places_at(lanes(4, 1)))
            sink.note("tempo", 2, lanes(3, 4), np.ones(2, bool))
    assert counts["shots"].tolist() == [1, 11, 1, 21]
    assert counts["hull"].tolist() == [5, 0, 4, 2]
    assert counts["first_shot"].tolist() == [0, 1, 0, 127]
    assert counts["hits"].tolist() == [[0, 0, 0, 8], [0, 0, 0, 0], [0, 7, 0, 0]]
    assert sink.series(lanes(1, 2, 1, 2)) == [
        {"tempo": [0, 3], "tempo^2": [0, 9]},
        {"tempo": [0, 4], "tempo^2": [0, 16]},
    ]


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0, 1, 2, 3, 7, 8, 64, 127, -128]),  # the last has wrapped
            st.sampled_from([(), (3,)]),
            st.sampled_from([np.int8, np.int8, np.int16]),
        ),
        max_size=12,
    )
)
def test_counts_that_share_bytes_come_back_whole(kinds):
    random, size = np.random.default_rng(0), 40_000
    rows = np.flatnonzero(random.random(size) < 0.5)
    columns = {
        str(number): random.integers(*sorted((0, most)), (*places, len(rows)), width, endpoint=True)
        for number, (most, places, width) in enumerate(kinds)
    }
    found = dict(spread(columns, rows, size))
    assert found.keys() == columns.keys()
    for name, column in columns.items():
        expected = np.zeros((*column.shape[:-1], size), column.dtype)
        expected[..., rows] = column
        np.testing.assert_array_equal(found[name], expected, strict=True)


def test_a_sum_of_columns_widens_as_it_must():
    assert added(lanes(127, 0), lanes(127, 1), 1000, lanes(1, 0) > 0).tolist() == [1255, 1001]


@pytest.mark.parametrize("largest", [2, 100, 30_000, 2**40])
def test_moments_are_exact_at_any_size(largest):
    one, other = np.random.default_rng(0).integers(0, largest, (2, 2, 3000))
    mine, theirs = (Summed(2, 3000).load(each.ravel()) for each in (one, other))
    one, other = one.astype(object), other.astype(object)
    assert mine.moments() == (one.sum(axis=1).tolist(), (one * one).sum(axis=1).tolist())
    assert mine.times(theirs) == (one * other).sum(axis=1).tolist()
