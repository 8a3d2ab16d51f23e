"""`python -m weathergage._weights SYSTEM duel|fleet` trains starting weights, for `make weights`.

It goes on from the weights that are there, and replaces them at each checkpoint. So it may be stopped.
"""

import sys
import zlib

import numpy as np

from sim.learn import curriculum
from sim.learn.model import Model, packed
from sim.learn.start import weights_file
from sim.learn.training import Schedule, Stage, fitted, improve
from sim.system import system_named
from weathergage._outputs.writing import atomically
from weathergage._progress import progress_bar

_SCHEDULE = Schedule(3000, 1.5e-3, 0.06, 0.02, 0.3, tables=2, passes=2, memory=12)
_LOOKS = 100  # at random matchups, to measure the inputs
_AVERAGED = (
    40  # checkpoints. The weights wander towards each latest matchup, and their mean does not
)


def coarse(model: Model) -> Model:
    """To within 1% of each weight, which packs a quarter smaller for the page to download."""
    fractions, exponents = np.frexp(model.state[:1])
    return Model(model.layout, np.ldexp(np.rint(fractions * 128) / 128, exponents))


def train(name: str, fleets: bool) -> None:
    system = system_named(name)
    path = weights_file(system, fleets)
    assert path, f"the {name} system names no folder for its weights"
    begun = path.read_bytes() if path.is_file() else b""
    draw, seed = curriculum.drawing(system, fleets), zlib.crc32(begun)
    rng = np.random.default_rng(seed)
    sample = [draw(rng)[0] for _ in range(10 * _LOOKS)]  # enough to meet every context feature
    learner = fitted(begun, sample, draw, seed, 1 if begun else _LOOKS)
    means = [Model(each.layout, each.state) for each in learner]

    def keep(checkpoint: bytes) -> None:
        for mean, model in zip(means, learner, strict=True):
            mean.state += (model.state - mean.state) / _AVERAGED
        with atomically(path) as file:
            file.write(packed(list(map(coarse, means)), exactly=False))

    with progress_bar() as progress:
        improve(learner, draw, _SCHEDULE, seed, Stage(), progress.step("Training", last=True), keep)


if __name__ == "__main__":
    train(sys.argv[1], sys.argv[2] == "fleet")
