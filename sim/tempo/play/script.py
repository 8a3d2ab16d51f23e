"""A tempo strategy as a policy: its amounts, its picks, and the Charms that it tries first."""

from collections.abc import Iterable

import numpy as np

from sim.core.arrays import Lanes
from sim.core.places import Bits, first_of, highest
from sim.core.policy import View
from sim.scenario.strategy.lists import Rule, Strategy
from sim.scenario.strategy.script import Script
from sim.tempo.play.effects import MOST_AT_ONCE
from sim.tempo.play.fleet.meeting import Abreast, lowest
from sim.tempo.play.situation import Situation
from sim.tempo.rules.charms import SLOTS, Charm
from sim.tempo.rules.questions import BY_AMOUNT, QUESTIONS

_MORE_THAN_A_CREW = 32  # in size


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

    def pick(self, option: str, view: View, among: Bits) -> Bits:
        assert isinstance(view, Situation)
        if victim := view.victim:
            if option == "first":
                return first_of(among)
            return highest(among, -victim.health if option == "weakest" else victim.initiative)
        assert isinstance(view.meeting, Abreast)
        foes = view.meeting.foe
        match option:
            case "nearest":
                return lowest(among, view.meeting.distance, foes)
            case "weakest":
                return lowest(among, foes.health, foes)
            case "most_dangerous":
                return lowest(among, -(foes.ship.damage * _MORE_THAN_A_CREW + foes.crew_size), foes)
        return lowest(among, 0, foes)
