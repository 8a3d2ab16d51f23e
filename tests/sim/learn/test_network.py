"""The parts of learned play: whole-number networks, their inputs, and the gradients that train them."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sim.core import distinct
from sim.core.distinct import Cells
from sim.core.network import HIDDEN_UNIT, LARGEST_HIDDEN, WEIGHT_UNIT, Network
from sim.core.policy import Amounts
from sim.fate.play import situation as fate
from sim.learn import policy, start
from sim.learn.choices import AMOUNTS, menu_of
from sim.learn.features import Reading, context_of, inputs_of
from sim.learn.model import Batch, Layout, Model, packed, unpacked
from sim.learn.policy import NetworkPolicy
from sim.run.play import play
from sim.scenario.strategy.lists import UNTRAINED, Learned
from sim.tempo.play import situation as tempo
from tests.helpers import matchup, same
from tests.sim.battle.test_contract import CASES


def shipped(case):
    """Both sides under the starting weights, with no training."""
    case = case.with_strategy(UNTRAINED, 0, 1)
    network = start.grown(start.shipped([case]), [case]).actor.whole(case.system_name)
    return case.with_strategy(replace(UNTRAINED, learned=Learned.of(network)), 0, 1)


def small_model(shared, own):
    layout = Layout({"x": 1, "y": 0, "z": -2}, [1, 2, 0.5], shared, own, {"q": "abc", "r": "d"})
    model = Model(layout)
    model.state[0] = np.random.default_rng(0).normal(0, 0.5, model.state.shape[1])
    return model


BATCH = Batch(
    "q", np.int8([0, 3, 0]), [0, 2], np.array([[[1, 2, -1, 0]], [[0, -3, -2, 1]]], np.int8), [0, 2]
)


@pytest.mark.parametrize(("shared", "own"), [((), (5,)), ((4, 3), ())])
def test_gradients_agree_with_finite_differences(shared, own):
    model, slope = small_model(shared, own), np.arange(-3, 5, dtype=np.float32).reshape(2, 4)
    model.backward(model.forward(BATCH)[1], slope)
    weights, found = model.state[0], []
    for at, was in enumerate(weights.copy()):
        ends = []
        for weights[at] in (was - 1e-3, was + 1e-3):
            ends.append((model.forward(BATCH)[0] * slope).sum())
        weights[at] = was
        found.append((ends[1] - ends[0]) / 2e-3)
    assert np.abs(found).max() > 1
    assert model._gradient == pytest.approx(found, abs=0.05)


def test_new_inputs_and_choices_change_nothing_that_was_learned():
    model = small_model((), (5,))
    grown = model.grown({"new": 0, "x": 0, "y": 0, "z": 0}, {"q": "eabc", "r": "d"})
    batch = BATCH._replace(fixed=np.int8([7, 0, 3, 0]), varying=[1, 3], outputs=[1, 3])
    assert grown.forward(batch)[0] == pytest.approx(model.forward(BATCH)[0], abs=1e-5)
    (again,), notes = unpacked(packed([grown], {"at": 3}))
    assert (again.state.tolist(), notes) == (grown.state.tolist(), {"at": 3})


@pytest.mark.parametrize("size", [0.5, 200])
def test_rounding_keeps_the_choices_and_stays_exact(size):
    model = small_model((), (5,))
    model.layers["q", 0] *= size
    model.layers["q", 1][:, -1] = 0  # or one choice might always be best
    network = Network.read(
        json.loads(json.dumps(model.whole("fate").written))
    )  # it checks the sums
    table = np.random.default_rng(1).integers(-3, 4, (2, 1, 2000), np.int8)
    head, inputs = (
        network.heads["q"],
        [table[0, 0] - 1, np.full(2000, 3), table[1, 0] + 2, [1] * 2000],
    )
    hidden = np.maximum(head.first @ np.array(inputs, np.int64), 0) / (WEIGHT_UNIT // HIDDEN_UNIT)
    picks = (head.second @ np.vstack([hidden, [1] * 2000])).argmax(axis=0)
    wanted = model.forward(BATCH._replace(table=table, outputs=[0, 1, 2]))[0].argmax(axis=0)
    assert len(set(wanted)) > 1
    assert np.mean(picks == wanted) > 0.98


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_play_is_whole_number_arithmetic(case, monkeypatch):
    """Against int64 throughout, and with no lanes standing in for others."""

    def plainly(self, question, reading, outputs, table):
        head = self.network.heads[question.key]
        inputs = np.repeat(np.array(reading.fixed, np.int64)[:, None], table.shape[1], axis=1)
        inputs[reading.varying] = table
        inputs -= np.array(list(self.network.usual.values()), np.int64)[:, None]
        units = (head.first[:, :-1] @ inputs + head.first[:, -1:]) // (WEIGHT_UNIT // HIDDEN_UNIT)
        second = head.second[outputs].astype(np.int64)
        return (second[:, :-1] @ units.clip(0, LARGEST_HIDDEN) + second[:, -1:]).astype(np.float32)

    case = shipped(replace(case, rules=replace(case.rules, max_rounds=6)))
    monkeypatch.setattr(distinct, "_WORTH_SIFTING", 0)
    monkeypatch.setattr(policy, "_TILE", 37)
    quick = play([case], 1, 0, 150)
    monkeypatch.setattr(distinct, "_WORTH_SIFTING", 10**9)
    monkeypatch.setattr(NetworkPolicy, "outputs", plainly)
    for view in (fate.Situation, tempo.Situation):
        monkeypatch.delattr(view, "source")
    same(quick, play([case], 1, 0, 150, wide=True))
    assert play([case], 1, 7, 8).rounds.tolist() == [quick.rounds[7]]


@settings(max_examples=60)
@given(
    st.sampled_from([np.int8, np.int16, np.int64, bool]).flatmap(
        lambda kind: arrays(kind, st.tuples(st.integers(1, 20), st.integers(1, 30)))
    ),
    st.sampled_from([1, 11]),
)
def test_lanes_share_work_only_if_they_are_the_same(kinds, step):
    table = np.tile(kinds, 2000 * step // kinds.shape[1])
    rows = np.arange(0, table.shape[1], step)
    kept, numbers = distinct.kinds_of([*table, 7], Cells(table.shape[1:], rows))
    assert np.array_equal(table[:, kept.rows[numbers]], table[:, rows])
    assert len(kept.rows) < len(rows) / 2


@pytest.mark.parametrize("shape", [(5,), (3, 1), (2, 1, 5), (2, 3, 5), (1, 1, 1)])
def test_cells_are_picked_as_if_broadcast(shape):
    value, rows = np.arange(np.prod(shape)).reshape(shape), np.array([29, 0, 7, 16])
    wanted = np.broadcast_to(value, (2, 3, 5)).ravel()[rows]
    assert Cells((2, 3, 5), rows).of(value).tolist() == wanted.tolist()


def test_a_large_input_is_the_same_alone_and_among_others():
    values = [-40_000, -101, -100, 0, 100, 101, 130, 9999, 10**12]
    alone = Reading(np.zeros(len(values), np.int8), [], [], [])
    for number, value in enumerate(values):
        alone.add(number, value)
    found = alone.fixed.tolist()
    assert found == sorted(found)
    assert found[2:5] == [-100, 0, 100]
    for lanes in (slice(None), slice(3, 8, 4)):
        together = Reading([0], [0], [np.array(values[lanes], np.int64)], [(None, None)])
        size = len(values[lanes])
        assert together.table(Cells((size,), np.arange(size)))[0].tolist() == found[lanes]


def test_any_amount_can_be_spent_whole():
    most = np.array([0, 2, 7, 1000], np.int16)
    menu = menu_of(Amounts(True, most), ())
    open_ = menu.open(Cells((4,), np.arange(4)))
    largest = len(AMOUNTS) - open_[::-1].argmax(axis=0)
    assert menu.numbers(Cells((4,), np.arange(4)), largest).tolist() == most.tolist()


def test_it_reads_only_what_a_strategy_may_see_and_the_rules():
    case = shipped(matchup("2xsloop", "frigate", system="tempo"))
    (network,) = case.networks.values()
    assert set(network.usual) == {*inputs_of(case.system), *context_of(case, 0)}
    assert not set(network.usual) & set(case.system.learning.unseen)
    declared = {name for q in case.system.questions.values() for name in q.names} | {"effect"}
    assert {name.split(">=")[0].split("=")[0] for name in inputs_of(case.system)} == declared
