"""A tempo strategy as a policy: its amounts, and the Charms that every strategy tries first."""

from collections.abc import Iterable

import numpy as np

from sim.core.arrays import Lanes
from sim.core.policy import View
from sim.scenario.strategy.lists import Rule, Strategy
from sim.scenario.strategy.script import Script
from sim.tempo.play.effects import MOST_AT_ONCE
from sim.tempo.rules.charms import SLOTS, Charm
from sim.tempo.rules.questions import BY_AMOUNT, QUESTIONS


class TempoScript(Script):
    def __init__(self, strategy: Strategy, charms: Iterable[Charm]) -> None:
        super().__init__(strategy, QUESTIONS)
        for charm in reversed(list(charms)):
            for question in SLOTS[charm.slot] if charm.when else ():
                self.lists[question] = (Rule((charm.option,), charm.when), *self.lists[question])

    def amount(self, option: str, rule: Rule, view: View) -> Lanes | None:
        if option not in BY_AMOUNT:
            return None
        asked = np.asarray(rule.extra("amount", view, MOST_AT_ONCE), float)
        amount: Lanes = np.clip(asked, 0, MOST_AT_ONCE).astype(np.int16)[()]
        return amount
