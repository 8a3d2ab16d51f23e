"""A network while it learns: in floats, with its gradients and Adam's running averages."""

import io
import json
import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.random import Generator

from sim.core import network
from sim.core.arrays import Rows
from sim.core.network import Floats, Head, Network
from sim.learn.features import Bytes

_F = np.float32
_SHARED = ""


@dataclass(frozen=True)
class Layout:
    usual: Mapping[str, int]  # each input, and the value that it is measured from
    spread: Sequence[float]  # and the distance from there that counts as one
    shared: Sequence[int]  # the widths of the hidden layers that all questions share
    own: Sequence[int]  # and of those that each has to itself
    outputs: Mapping[str, Sequence[str]]  # by question

    @property
    def shapes(self) -> dict[tuple[str, int], tuple[int, int]]:
        """Of each layer, with a last column for its bias."""
        trunk = [len(self.usual), *self.shared]
        chains = {key: [trunk[-1], *self.own, len(each)] for key, each in self.outputs.items()}
        return {
            (key, depth): (rows, columns + 1)
            for key, widths in ({_SHARED: trunk} | chains).items()
            for depth, (columns, rows) in enumerate(pairwise(widths))
        }


class Batch(NamedTuple):
    question: str
    fixed: Bytes  # every input; 0 for those that vary
    varying: Sequence[int]
    table: Bytes  # [varying input, ship, lane]. Inputs past the model's own are passed over
    outputs: Sequence[int] = (0,)


class Tape(NamedTuple):
    """What a forward pass leaves for the backward one."""

    batch: Batch
    fixed: Floats
    varying: Rows
    inputs: list[Floats]  # to each layer, above a row of ones
    weights: list[Floats]


class Model:
    def __init__(self, layout: Layout, state: Floats | None = None, steps: int = 0) -> None:
        """`state` has the weights and perhaps, in two more rows, Adam's averages after `steps`."""
        self.layout, self.steps, shapes = layout, steps, layout.shapes
        self.usual = np.array(list(layout.usual.values()), _F)
        self.scale = 1 / np.array(layout.spread, _F)
        ends = np.cumsum([rows * columns for rows, columns in shapes.values()], dtype=np.intp)
        self.state, self._gradient = np.zeros((3, ends[-1]), _F), np.zeros(ends[-1], _F)
        if state is not None:
            self.state[: len(state)] = state
        self.layers, self._gradients = (
            {
                k: part.reshape(shapes[k])
                for k, part in zip(shapes, np.split(flat, ends), strict=False)
            }
            for flat in (self.state[0], self._gradient)
        )
        self._paths = {key: [k for k in shapes if k[0] in (_SHARED, key)] for key in layout.outputs}

    @classmethod
    def at_random(cls, layout: Layout, rng: Generator, used: Mapping[str, Sequence[bool]]) -> Self:
        """`used` has the inputs of each question. Its own first layer gives the rest no weight."""
        model = cls(layout)
        for key, path in model._paths.items():
            for name in path[:-1]:
                weights = model.layers[name][:, :-1]
                read = np.array(used[key] if name == path[0] and name[0] else [True], _F)
                size = weights.shape[1] * read.mean() * (1 if name == path[0] else 0.5)
                weights[:] = rng.standard_normal(weights.shape) * read / math.sqrt(size)
        return model

    def grown(
        self,
        usual: Mapping[str, int],
        outputs: Mapping[str, Sequence[str]],
        spreads: Mapping[str, float] | None = None,
    ) -> "Model":
        """For these inputs and outputs. A new input changes nothing until it is learned.

        A new question starts with the hidden units of the first, and no liking for any choice.
        """
        old = self.layout
        spread = {**(spreads or {}), **dict(zip(old.usual, old.spread, strict=True))}
        model = Model(
            replace(
                old,
                usual={name: old.usual.get(name, value) for name, value in usual.items()},
                spread=[spread.get(name, 0.5) for name in usual],
                outputs=outputs,
            )
        )
        columns, old_columns = _common([*usual, ""], [*old.usual, ""])
        for key, path in model._paths.items():
            like = key if key in old.outputs else next(iter(old.outputs))
            first, *middle, last = (
                (model.layers[name], self.layers[was])
                for name, was in zip(path, self._paths[like], strict=True)
            )
            first[0][:, columns] = first[1][:, old_columns]
            for layer, was in middle:
                layer[:] = was
            rows, old_rows = _common(outputs[key], old.outputs.get(key, ()))
            last[0][:] = last[1].mean(axis=0)  # a new choice starts as an average one
            last[0][rows] = last[1][old_rows]
        return model

    def forward(self, batch: Batch) -> tuple[Floats, Tape]:
        first, *later = (self.layers[name] for name in self._paths[batch.question])
        size = len(self.usual)
        varying = np.asarray(batch.varying[: bisect_left(batch.varying, size)], np.intp)
        lanes = math.prod(batch.table.shape[1:])
        fixed = (batch.fixed[:size] - self.usual) * self.scale
        weights = [np.empty((len(first), len(varying) + 1), _F), *later]
        weights[0][:, :-1] = first.take(varying, 1) * self.scale.take(varying)
        weights[0][:, -1] = first[:, :-1] @ fixed + first[:, -1]
        weights[-1] = weights[-1].take(batch.outputs, 0)
        inputs = [np.empty((each.shape[1], lanes), _F) for each in weights]
        zeros = np.zeros(lanes, _F)
        for each in inputs:
            each[-1] = 1
        inputs[0][:-1] = batch.table[: len(varying)].reshape(len(varying), lanes)
        for layer, below, above in zip(weights, inputs, inputs[1:], strict=False):
            np.maximum(np.matmul(layer, below, out=above[:-1]), zeros, out=above[:-1])
        return weights[-1] @ inputs[-1], Tape(batch, fixed, varying, inputs, weights)

    def backward(self, tape: Tape, slope: Floats) -> None:
        """Add the gradient of a loss that has this slope in the outputs."""
        first, *later = (self._gradients[name] for name in self._paths[tape.batch.question])
        rows: Any = list(tape.batch.outputs)
        for gradient, inputs, weights in zip(
            later[::-1], tape.inputs[::-1], tape.weights[::-1], strict=False
        ):
            gradient[rows] += slope @ inputs.T
            rows = slice(None)
            slope = weights[:, :-1].T * slope if len(slope) == 1 else weights[:, :-1].T @ slope
            slope *= inputs[:-1] > 0
        found = slope @ tape.inputs[0].T
        first[:, tape.varying] += found[:, :-1] * self.scale[tape.varying]
        first[:, :-1] += found[:, -1:] * tape.fixed
        first[:, -1] += found[:, -1]

    def step(self, rate: float) -> None:
        """Adam. The tiny terms keep the averages out of the denormal numbers, which are slow."""
        (weights, mean, square), gradient = self.state, self._gradient
        self.steps += 1
        mean += 0.1 * (gradient - mean) + 1e-20
        square += 0.01 * (gradient * gradient - square) + 1e-20
        rate *= math.sqrt(1 - 0.99**self.steps) / (1 - 0.9**self.steps)
        weights -= rate * mean / (np.sqrt(square) + 1e-6)
        gradient[:] = 0

    def whole(self, system: str) -> Network:
        """Rounded for play. It must have one hidden layer for each question."""
        heads, reach = {}, network.reach(list(self.layout.usual.values()))
        for key, path in self._paths.items():
            first, second = (self.layers[name].astype(float) for name in path)
            first *= network.WEIGHT_UNIT * np.append(self.scale.astype(float), 1.0)
            # A unit whose weights are too large is scaled down, and what reads it is scaled up.
            room = np.maximum(
                np.abs(first) @ reach / network.EXACT, np.abs(first).max(axis=1) / 2**15
            )
            shrink = np.maximum(room / 0.98, 1)
            second *= np.append(shrink, network.HIDDEN_UNIT)
            largest = max(np.abs(second).sum(1, float).max(), 1e-9) * network.LARGEST_HIDDEN
            layers = first / shrink[:, None], second * 0.98 * network.EXACT / largest
            heads[key] = Head(
                tuple(self.layout.outputs[key]),
                *(np.rint(each).astype(np.int16) for each in layers),
            )
        return Network(system, self.layout.usual, heads)


def _common(new: Sequence[str], old: Sequence[str]) -> tuple[list[int], list[int]]:
    """Where the names that both lists have stand in each."""
    names = [name for name in new if name in old]
    return [new.index(name) for name in names], [old.index(name) for name in names]


def packed(models: Sequence[Model], notes: object = None, exactly: bool = True) -> bytes:
    """Plain arrays, never a pickle. Unless `exactly`, just the weights, at half precision."""
    file = io.BytesIO()
    head = {"notes": notes, "models": [[asdict(m.layout), m.steps * exactly] for m in models]}
    states = [m.state if exactly else m.state[:1].astype(np.float16) for m in models]
    save = np.savez if exactly else np.savez_compressed
    save(file, np.frombuffer(json.dumps(head).encode(), np.uint8), *states)
    return file.getvalue()


def unpacked(data: bytes) -> tuple[list[Model], Any]:
    text, *states = np.load(io.BytesIO(data), allow_pickle=False).values()
    head = json.loads(text.tobytes())
    pairs = zip(head["models"], states, strict=True)
    return [Model(Layout(**layout), state, steps) for (layout, steps), state in pairs], head[
        "notes"
    ]
