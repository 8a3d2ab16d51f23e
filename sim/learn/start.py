"""A learner to start from: the weights that come with a system, fitted to the matchups at hand."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from sim.core.network import LARGEST_INPUT
from sim.learn.choices import choices_of
from sim.learn.features import CONTEXT, HOUSE, context_of, inputs_of, parts_of, questions_of
from sim.learn.model import Layout, Model, unpacked
from sim.learn.rollout import Learner, Rollouts
from sim.scenario.matchup import Matchup
from sim.system import System

# One hidden layer for each question plays as well as two that are shared, and twice as fast.
_ACTOR, _CRITIC = ((), (96,)), ((96, 48), ())
_FARTHEST = 8  # spreads from its usual value, that an input may be


def weights_file(system: System, fleets: bool) -> Path | None:
    folder = system.learning.weights
    return folder and folder / f"{'fleet' if fleets else 'duel'}.npz"


def _inputs(matchups: Sequence[Matchup]) -> tuple[dict[str, int], dict[str, int]]:
    """The actor's and the critic's, each with the value that it has if it is new."""
    system = matchups[0].system
    context = {
        k: v for m in matchups[::-1] for side in (0, 1) for k, v in context_of(m, side).items()
    }
    own = dict.fromkeys(inputs_of(system, *matchups), 0) | {
        key: 0 if key.startswith(CONTEXT) else context[key] for key in sorted(context)
    }
    more = [*(f"question {each.key}" for each in questions_of(system)), *system.learning.unseen]
    return own, own | dict.fromkeys(more, 0)


def blank(matchups: Sequence[Matchup], rng: Generator) -> Learner:
    system, choices = matchups[0].system, choices_of(matchups[0])
    own, everything = _inputs(matchups)
    names = set(inputs_of(system))
    used = {
        question.key: [name in parts or name not in names for name in own]
        for question in questions_of(system)
        for parts in [{part.input for part in parts_of(question)}]
    }
    layouts = (
        Layout(own, [1.0] * len(own), *_ACTOR, choices),
        Layout(everything, [1.0] * len(everything), *_CRITIC, dict.fromkeys(choices, ("",))),
    )
    return Learner(*(Model.at_random(each, rng, used) for each in layouts))


def shipped(matchups: Sequence[Matchup]) -> bytes:
    """Empty, if the system has none."""
    system = matchups[0].system
    path = weights_file(system, not all(map(system.learning.is_simple, matchups)))
    return path.read_bytes() if path and path.is_file() else b""


def grown(start: bytes, matchups: Sequence[Matchup]) -> Learner:
    """With every input and choice that these matchups have."""
    (actor, critic), _ = unpacked(start)
    choices: dict[str, dict[str, None]] = {}
    for matchup in {(each.charms, each.house): each for each in matchups}.values():
        for key, options in choices_of(matchup).items():
            choices.setdefault(key, {}).update(dict.fromkeys(options))
    own, everything = _inputs(matchups)
    # A question that the weights lack and these battles never ask would only slow the training.
    system, new = matchups[0].system, choices.keys() - actor.layout.outputs.keys()
    for key in new:
        if not any(system.circumstances(each, key) for each in matchups):
            del choices[key]
    questions = [each for each in questions_of(system, *matchups) if each.key in choices]
    read = {part.input for each in questions for part in parts_of(each)}
    for name in {*inputs_of(system)} - read - actor.layout.usual.keys():
        del own[name], everything[name]
    tops = {track.name: track.max for each in matchups for track in each.house.tracks}
    tracks = {name: tops.get(name.removeprefix(HOUSE).rpartition(".")[2], 1) for name in own}
    spreads = {name: min(top, LARGEST_INPUT) / 2 for name, top in tracks.items() if top > 1}
    return Learner(
        actor.grown(own, {key: tuple(each) for key, each in choices.items()}, spreads),
        critic.grown(everything, dict.fromkeys(choices, ("",)), spreads),
    )


def scaled(learner: Learner, logs: Iterable[Rollouts], anew: bool) -> Learner:
    """Inputs far from what it knows are brought near. If `anew`, all are measured from these logs."""
    layout = learner.critic.layout
    samples = []
    for entry in (each for log in logs for each in log.entries):
        sample = entry.batch.fixed.copy()
        sample[entry.batch.varying] = entry.batch.table[:, 0, 0]
        samples.append(sample)
    if not samples:
        return learner
    seen = np.array(samples, float)
    context = np.array([name.startswith(CONTEXT) for name in layout.usual], bool)
    usual = (
        np.rint(seen.mean(axis=0)) * ~context
        if anew
        else np.array(list(layout.usual.values()), float)
    )
    farthest = np.abs(seen - usual).max(axis=0)
    least = np.maximum(np.where(farthest > 1, 1, 0.5), np.abs(usual) / 6)
    spread = np.maximum(seen.std(axis=0), least) if anew else layout.spread
    spread = np.maximum(spread, farthest / _FARTHEST).tolist()
    values = dict(zip(layout.usual, map(int, usual), strict=True))
    return Learner(
        *(
            Model(
                replace(
                    m.layout,
                    usual={k: values[k] for k in m.layout.usual},
                    spread=spread[: len(m.usual)],
                ),
                m.state,
            )
            for m in learner
        )
    )
