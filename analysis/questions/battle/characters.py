"""What each character adds: the supports that they take, and how the battle goes without them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from analysis.experiments.lab import Lab
from analysis.results import BattleResult, Contribution
from analysis.stats.summary import brief, rates_of, ships_of
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.reporting import DOWN, TOOK, USEFUL, section_of

_MOST_BATTLES, _FEWEST_BATTLES = 20_000, 500  # for each character
_MOST_IF_LEARNED = 4000  # such play is slow, and far less sure than these dice
_IN_ALL = 2  # times the battle's own


class _Berth(NamedTuple):
    side: int
    ship: int
    member: int

    def left_out_of(self, matchup: Matchup) -> Matchup:
        """All that they bring goes with them, their stunts too."""
        sides = list(matchup.sides)
        ships = list(sides[self.side].ships)
        aboard = ships[self.ship].characters
        rest = aboard[: self.member] + aboard[self.member + 1 :]
        ships[self.ship] = replace(ships[self.ship], characters=rest)
        sides[self.side] = replace(sides[self.side], ships=tuple(ships))
        return replace(matchup, sides=(sides[0], sides[1]))


def _berths(matchup: Matchup) -> Iterator[_Berth]:
    """Of a side's ships that are alike, the first stands for all."""
    for number, side in enumerate(matchup.sides):
        for ship in dict.fromkeys(side.ships):
            for member in range(len(ship.characters)):
                yield _Berth(number, side.ships.index(ship), member)


def contributions(
    lab: Lab, asked: Matchup, played: Matchup, result: BattleResult
) -> list[Contribution]:
    """`played` is the same matchup with its experts ready. Learned play is not learned again."""
    berths = list(_berths(asked))
    if is_learned := any(side.strategy.learned for side in played.sides):
        others = [each.left_out_of(played) for each in berths]
    else:
        others = lab.each_ready([each.left_out_of(asked) for each in berths], hasty=True)
    share = max(_IN_ALL * result["battles"] // len(berths), _FEWEST_BATTLES)
    lab = lab.at_most(
        min(share, result["battles"], _MOST_IF_LEARNED if is_learned else _MOST_BATTLES)
    )
    found: list[Contribution] = []
    for (side, index, member), other, tally in zip(
        berths, others, lab.each(others, counted=False), strict=True
    ):
        key, own = SIDES[side], asked.sides[side]
        sections = result["metrics"][key] if asked.is_duel else ships_of(result, key)[index][1]
        measures = sections.get(section_of(member), {})
        found.append(
            {
                "side": key,
                "ship": own.ship_label(index),
                "name": own.ships[index].characters[member].name,
                "supports": {
                    name.removeprefix(TOOK): each
                    for name, each in measures.items()
                    if name.startswith(TOOK)
                },
                "useful": measures.get(USEFUL),
                "without": {**brief(other, tally), "rates": rates_of(tally)},
            }
        )
        if DOWN in measures:
            found[-1]["down"] = measures[DOWN]
    return found
