"""`python -m weathergage._weights SYSTEM` rebuilds its starting weights, for `make weights`."""

import sys

import numpy as np

from sim.learn import syllabus
from sim.learn.model import packed
from sim.learn.start import weights_file
from sim.learn.training import Schedule, Stage, fitted, improve
from sim.system import system_named
from weathergage._files.output import atomically
from weathergage._progress import progress_bar

_WORK = {("fate", False): 400}
_USUAL_WORK = 1100
_FOR_SCENES = (800, 1380)  # for duels, and for fleets
_LOOKS = 100  # at random matchups, to measure the inputs


def rebuild(name: str, fleets: bool, scenes: bool = False) -> None:
    """The weights for fleets go on from those for duels, and those for scenes from the plain ones."""
    system = system_named(name)
    path, earlier = weights_file(system, fleets, scenes), weights_file(system, fleets and scenes)
    assert path and earlier, f"the {name} system names no folder for its weights"
    draw = syllabus.drawing(system, fleets, scenes)
    begun = earlier.read_bytes() if earlier != path else b""
    rng = np.random.default_rng(0)
    sample = [draw(rng)[0] for _ in range(10 * _LOOKS)]  # enough to meet every cue
    learner = fitted(begun, sample, draw, 0, 1 if begun else _LOOKS)
    work = _FOR_SCENES[fleets] if scenes else _WORK.get((name, fleets), _USUAL_WORK)
    schedule = Schedule(work, 3e-3, 0.12, 0.015, 0.3, tables=3)
    with progress_bar() as progress:
        improve(learner, draw, schedule, 0, Stage(), progress.step("Training", last=True))
    with atomically(path) as file:
        file.write(packed(learner, exactly=False))


if __name__ == "__main__":
    chosen = system_named(sys.argv[1])
    for for_scenes in range(1 + bool(chosen.learning.party)):
        for for_fleets in range(1 + bool(chosen.fleets)):
            rebuild(chosen.name, bool(for_fleets), bool(for_scenes))
