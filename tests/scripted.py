"""Battles played with dice that a test dictates."""

import numpy as np

from sim.core import driver
from sim.system import Resources
from tests.helpers import matchup


class Dictated:
    """Hands out the given rolls in order, then zeros."""

    def __init__(self, rolls):
        self.rolls, self.pools = list(rolls), []

    def __len__(self):
        return 1

    def turn(self, round_, side, ship=0, member=0):
        return self

    def word(self, purpose):
        """Ties in the order of acting go to the first ship listed."""
        return np.zeros(1, np.uint32)

    def below(self, purpose, limit):
        raise AssertionError("a scripted battle leaves nothing to chance")

    def take(self, rows):
        return self

    def _next(self):
        return np.array([self.rolls.pop(0) if self.rolls else 0], np.int8)

    def fudge(self, purpose):
        return self._next()

    def fudge_pair(self, purpose=0):
        return self._next(), self._next()

    def fudge_third(self):
        return self._next()

    def pool(self, purpose, size, die):
        self.pools.append(die)
        return self._next().astype(size.dtype)


def _case(a, b, rules, **options):
    """A side is its ships and a strategy's name, or its ships and a strategy's table."""
    own = {name: play for name, (_, play) in (("one", a), ("two", b)) if not isinstance(play, str)}
    sides = [
        f"{ships}:{play if isinstance(play, str) else name}"
        for name, (ships, play) in (("one", a), ("two", b))
    ]
    return matchup(
        *sides, {"max_rounds": 1, "first": "a"} | rules, strategies=own or None, **options
    )


def _play(case, dice):
    events = []
    engine = case.system.engine([case], False, events)
    state, policies = engine.start(dice), case.system.policies(case, Resources())
    return driver.finish(engine, state, policies, dice, driver.counters_for(engine, state)), events


def fate(a, b, rolls=(), rules=None, **options):
    """The finished battle, and the events of its turns."""
    played, events = _play(_case(a, b, rules or {}, **options), Dictated(rolls))
    return played, events[1:]


def tempo(a, b, rolls=(), rules=None):
    """Ships have no officers and no wear unless a test gives them some. Empty pools take no roll."""
    bare = {"sloop.officers": 0, "sloop.weight": 0, "sloop.crew_drill": 1, "start_tempo": 20}
    dice = Dictated(rolls)
    return *_play(
        _case(("sloop", a), ("sloop", b), bare | (rules or {}), system="tempo"), dice
    ), dice
