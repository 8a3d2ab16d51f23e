"""Battles played with dice that a test dictates."""

import numpy as np

from sim.fate.duel import Duel
from sim.fate.fleet.engine import Fleet
from sim.fate.script import ScriptedCaptain
from sim.fate.setup import Tables
from sim.tempo.engine import Battle
from tests.helpers import matchup


class Dictated:
    """Hands out the given rolls in order, then zeros."""

    def __init__(self, rolls):
        self.rolls, self.pools = list(rolls), []

    def __call__(self, keys, round_, side, ship=0):
        return self

    def below(self, purpose, limit):
        raise AssertionError("a scripted battle leaves nothing to chance")

    def take(self, rows):
        return self

    def _next(self):
        return np.array([self.rolls.pop(0) if self.rolls else 0], np.int8)

    def fudge_pair(self):
        return self._next(), self._next()

    def fudge_third(self):
        return self._next()

    def pool(self, purpose, size, double_tens=True):
        self.pools.append(double_tens)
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


def fate(a, b, rolls=(), rules=None, **options):
    """The finished battle, and the events of its turns."""
    case = _case(a, b, rules or {}, **options)
    tables, captains = Tables(case), tuple(ScriptedCaptain(side.strategy) for side in case.sides)
    engine = (
        Duel(tables, lambda first: captains, Dictated(rolls))
        if case.is_duel
        else Fleet(tables, captains, Dictated(rolls))
    )
    played, events = engine.replay(0, 0)
    return played, events[1:]


def tempo(a, b, rolls=(), rules=None):
    """Ships have no officers and no wear unless a test gives them some. Empty pools take no roll."""
    bare = {"sloop.officers": 0, "sloop.weight": 0, "sloop.crew_drill": 1, "start_tempo": 20}
    dice = Dictated(rolls)
    played, events = Battle(
        _case(("sloop", a), ("sloop", b), bare | (rules or {}), system="tempo"), dice=dice
    ).replay(0, 0)
    return played, events, dice
