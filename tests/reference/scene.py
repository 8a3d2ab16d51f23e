"""Who wins a scene, for one battle of either system."""

from collections.abc import Mapping
from fractions import Fraction
from types import MappingProxyType
from typing import NamedTuple

from tests.reference.script import Names, value


class Standing(NamedTuple):
    out: bool
    fled: bool
    merchant: bool
    used: int
    whole: int
    tracks: Mapping[str, int] = MappingProxyType({})


def _hurt(ships):
    return Fraction(sum(s.whole if s.out else s.used for s in ships), sum(s.whole for s in ships))


def _side(ships):
    merchants = [s for s in ships if s.merchant]
    return Names(
        lambda track: sum(s.tracks.get(track, 0) for s in ships if not s.out),
        ships=len(ships),
        merchants=len(merchants),
        afloat=sum(not s.out and not s.fled for s in ships),
        out=sum(s.out for s in ships),
        fled=sum(s.fled for s in ships),
        merchants_out=sum(s.out for s in merchants),
        merchants_fled=sum(s.fled for s in merchants),
        wounds=100 * _hurt(ships),
    )


def decided(battle):
    """The outcome, if the battle has a scene and is over."""
    if not (scene := battle.matchup.scene):
        return None
    a, b = (_side(battle.standing(side)) for side in (0, 1))
    names = Names(None, a=a, b=b, round=battle.round)
    for a_wins, b_wins in (
        (value(scene.a_wins or "false", names), value(scene.b_wins or "false", names)),
        (b.out == b.ships, a.out == a.ships),
    ):
        if a_wins or b_wins:
            return "both_lost" if a_wins and b_wins else "a" if a_wins else "b"
    return None if a.afloat and b.afloat else undecided(battle)


def undecided(battle):
    rule = battle.matchup.scene.undecided if battle.matchup.scene else "stalemate"
    if rule != "less_hurt":
        return rule
    a, b = (_hurt(battle.standing(side)) for side in (0, 1))
    return "stalemate" if a == b else "a" if a < b else "b"
