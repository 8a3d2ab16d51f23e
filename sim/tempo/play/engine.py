"""What the duel's engine and the fleet's share: their types, their counters and joining battle."""

from typing import Generic

from sim.battle.battle import S
from sim.battle.engine import BattleEngine
from sim.core.arrays import WIDEST, Lanes, Mask, narrowest
from sim.core.dice import SET_UP, Dice
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.scene.definition import SideStatus
from sim.tempo.play.bounds import largest
from sim.tempo.play.sheets import Roster, rules_of, ships_of
from sim.tempo.reporting.metrics import SERIES

DRAW = 1  # the slot of the draw that settles ties in joining battle


def status_at_start(matchup: Matchup, side: int) -> SideStatus:
    ships = ships_of(matchup, side)
    found = {
        "ships": len(ships),
        "merchants": sum(each.merchant for each in ships),
        "used": sum(each.start_damage for each in ships),
        "whole": sum(each.health for each in ships),
    }
    return lambda name: found.get(name, 0)


class TempoEngine(BattleEngine[S, Lanes], Generic[S]):
    series = tuple(f"{key}.{name}" for key in SIDES for name in SERIES)

    def __init__(self, matchup: Matchup, wide: bool) -> None:
        super().__init__(matchup)
        self.rules, self.bound = rules_of(matchup), largest(matchup)
        width = WIDEST if wide else narrowest(self.bound)
        self.rosters = Roster(matchup, 0, width), Roster(matchup, 1, width)

    def coin(self, dice: Dice) -> Mask:
        """Where it falls for side a."""
        found: Mask = dice.turn(SET_UP, 0).below(DRAW, 2) == 0
        return found

    def a_leads(self, dice: Dice) -> Mask | None:
        """None where joining battle decides."""
        if self.rules.first in SIDES:
            return self.rules.first == "a"
        return self.coin(dice) if self.rules.first == "random" else None
