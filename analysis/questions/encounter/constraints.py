"""What a game master wants of an encounter, and how far an opponent is from it."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from analysis.questions.encounter.result import Wished
from analysis.stats.summary import (
    IN_ROUNDS,
    lasting,
    measure_of,
    measures,
    score_of,
    size_of,
    ways_of,
)
from sim.core.driver import SIDES
from sim.errors import InputError
from sim.run.tally import Tally
from sim.scenario.matchup import GOALS, Matchup
from sim.scenario.scene.definition import LESS_HURT
from sim.scenario.scene.referee import OBJECTIVE
from sim.scenario.wording.scenes import feat

_ROOM = 0.05  # that a search leaves itself there, for its own error


class Figures(NamedTuple):
    score: float
    in_rounds: float
    hurt: float
    draws: float  # stalemates, and battles that both lose
    folly: float  # the share of the opponent's ships that are lost by their own doing
    astray: float = 0.0  # battles that the party wins, but not by what the scene is about

    @property
    def logits(self) -> list[float]:
        """On this scale, the effects of small changes add up."""
        return [math.log((each + 0.004) / (1.004 - each)) for each in self]

    def shifted(self, by: list[float]) -> "Figures":
        moved = (each + more for each, more in zip(self.logits, by, strict=True))
        return Figures(*(1.008 / (1 + math.exp(-each)) - 0.004 for each in moved))

    def beyond(self, other: "Figures") -> list[float]:
        return [one - two for one, two in zip(self.logits, other.logits, strict=True)]


@dataclass(frozen=True)
class EncounterConstraints:
    win: float | None
    tolerance: float
    rounds: tuple[int, int] | None
    hurt: tuple[float, float] | None

    @property
    def written(self) -> Wished:
        return {
            "win": self.win,
            "tolerance": self.tolerance,
            "rounds": list(self.rounds) if self.rounds else None,
            "hurt": list(self.hurt) if self.hurt else None,
        }

    def misses(self, found: Figures, room: bool = False) -> dict[str, float]:
        """By how much each wish is missed. With `room`, it must be met with some to spare."""
        gaps = {}
        if self.win is not None:
            gaps["win"] = abs(found.score - self.win) - self.tolerance * (0.4 if room else 1)
        if self.rounds:
            gaps["rounds"] = IN_ROUNDS + _ROOM * room - found.in_rounds
        if self.hurt:
            low, high = self.hurt
            spare = room * min((high - low) / 4, _ROOM / 2)
            gaps["hurt"] = max(
                low + spare * (low > 0) - found.hurt, found.hurt - high + spare * (high < 1)
            )
        return {key: each for key, each in gaps.items() if each > 1e-12}

    def miss(self, found: Figures, room: bool = False) -> float:
        """All of them together."""
        return sum(self.misses(found, room).values())

    def check(self, matchup: Matchup) -> None:
        """Raises InputError for what no opponent could give this party."""
        scene, scenes, limit = matchup.scene, matchup.system.scenes, matchup.rules.max_rounds
        assert scene and scenes
        if self.rounds and self.rounds[0] > limit:
            raise InputError(
                f"rounds cannot be {self.rounds[0]}..{self.rounds[1]}, as the scene ends after round "
                f"{limit}. Allowed: rounds from 1 to {limit}, or a longer scene: --set max_rounds={self.rounds[1]}."
            )
        if not self.hurt:
            return
        start = scenes.start(matchup, 0)
        used, whole = int(start("used")), int(start("whole"))
        asked = f"hurt cannot be {self.hurt[0]:g}..{self.hurt[1]:g}"
        if self.hurt[1] < used / whole:
            raise InputError(
                f"{asked}, as {matchup.sides[0].fleet} starts with {used} of its {whole} used up. "
                f"Allowed: a range that reaches {_up(used / whole):g} or more."
            )
        gives_up = any(
            {*r.do} & {*q.surrender}
            for r in matchup.sides[0].strategy.rules
            for q in matchup.system.questions.values()
        )
        if self.win is None or scene.b_wins or scene.undecided == "b" or gives_up:
            return
        # Here a side loses only by being hurt: at all, on points, or else until it is out.
        losses = 1 - min((self.win + self.tolerance) / (GOALS[matchup.goal][-1] or math.inf), 1)
        each = (not used) / whole if scene.undecided == LESS_HURT else 1 - used / whole
        if GOALS[matchup.goal][-1] and self.hurt[1] < (least := used / whole + losses * each):
            raise InputError(
                f"{asked} with a win of {self.win:g}: the party would lose at least {losses:.0%} of "
                f"the battles, and in this scene it loses only by being hurt. Allowed: a range that "
                f"reaches {_up(least):g} or more, or a higher win."
            )


def figures_of(matchup: Matchup, tally: Tally, wishes: EncounterConstraints) -> Figures:
    system = matchup.system
    assert system.encounters

    def measured(side: str, key: str) -> float:
        found = [each for each in matchup.metrics[side] if each.key == key]
        return (measure_of(measures(found, side, tally), key)["value"] or 0.0) if found else 0.0

    return Figures(
        score_of(matchup, tally)["value"],
        lasting(tally["rounds"][1:], *wishes.rounds or (1, matchup.rules.max_rounds))["value"],
        measured("a", system.measures.harm),
        1 - sum(tally["outcomes"][: len(SIDES)]) / size_of(tally),
        measured("b", system.encounters.folly),
        _astray(matchup, tally),
    )


def _astray(matchup: Matchup, tally: Tally) -> float:
    """As when it destroys what it was to get past."""
    if not (matchup.scene and matchup.scene.a_wins):
        return 0.0
    wins = ways_of(matchup, tally)["a"]["endings"]
    own = feat(matchup, 0, OBJECTIVE)
    return sum(rate["value"] for ending, rate in wins.items() if feat(matchup, 0, ending) != own)


def _up(share: float) -> float:
    return math.ceil(100 * share - 1e-9) / 100
