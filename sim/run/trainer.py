"""One training, as a task. It keeps checkpoints in the cache, and goes on from the last."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import cached_property, partial

from sim.core.progress import Report
from sim.learn import start
from sim.learn.model import packed
from sim.learn.settling import settle
from sim.learn.training import Schedule, Stage, drawing, fitted, improve, resumed
from sim.run.cache import Cache
from sim.scenario.matchup import Matchup


@dataclass(frozen=True)
class Training:
    """One network learns the sides of these matchups that play `expert`."""

    matchups: tuple[Matchup, ...]
    schedule: Schedule
    seed: int
    begun: bytes = b""  # the learner to go on from; else the system's starting weights

    @cached_property
    def key(self) -> bytes:
        head = json.dumps([asdict(self.schedule), self.seed]).encode()
        parts = [head, self.begun, *(each.packed for each in self.matchups)]
        return hashlib.sha256(b"\n".join(parts)).digest()

    def kept(self) -> bytes | None:
        """Its result, if the cache has it."""
        found = Cache("experts").get(self.key)
        return None if found is None else bytes(found)

    def keep(self, learner: bytes) -> None:
        Cache("experts").put(self.key, learner)

    def run(self, report: Report) -> bytes:
        cache, partly, draw = Cache("experts"), self.key + b"so far", drawing(self.matchups)
        if checkpoint := cache.get(partly):
            learner, stage = resumed(bytes(checkpoint))
        else:
            begun = self.begun or start.shipped(self.matchups)
            learner, stage = fitted(begun, self.matchups, draw, self.seed), Stage()
        keep = partial(cache.put, partly)
        if self.schedule.legs > 1:
            (matchup,) = self.matchups
            settle(learner, matchup, self.schedule, self.seed, stage, report, keep)
        else:
            improve(learner, draw, self.schedule, self.seed, stage, report, keep)
        self.keep(result := packed(learner, exactly=False))
        cache.drop(partly)
        cache.prune()
        return result
