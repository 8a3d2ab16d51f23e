"""What the critic sees of a whole battle. One ship's view has only itself and one other."""

import numpy as np

from sim.core.arrays import Lanes, Mask, count
from sim.core.places import has
from sim.core.policy import Value, View
from sim.fate.play.duel import LoneShip
from sim.fate.play.fleet.squadron import Berth
from sim.fate.play.situation import Situation
from sim.fate.rules.crew import SUPPORTERS
from sim.scenario.scene.definition import SideStatus

_HULL, _SKILLS = ("can_absorb", "stress_left"), ("pilot", "shoot", "guard")
_TOTALS = ("turns", "invokes", "fate_points", "upper hands", *_HULL, *_SKILLS, SUPPORTERS)
_STATUS = ("hurt", "fled", "merchants_out", "merchants_fled")
UNSEEN = (
    "our turn",
    "other hit",
    *(f"{w} {name}" for w in ("our", "their") for name in _TOTALS),
    *(f"{w} {name}" for w in ("our", "their") for name in _STATUS),
)


def overview(view: View) -> list[Value]:
    assert isinstance(view, Situation)
    seat, moment = view.me.station, view.moment
    found: list[Value] = [moment.actor == view.me.sheet.roster.side, view.roll.beside]
    if not isinstance(seat, Berth):
        for at in (view, view.foe):
            found += _each(at, moment.actor in (moment.first, at.me.sheet.roster.side))
        return found + _scored(view, [LoneShip(ship).status for ship in (view.me, view.enemy)])
    for own, foes in ((seat.squadron, seat.foes), (seat.foes, seat.squadron)):
        table = np.empty((len(_TOTALS), *own.who.shape), np.int16)
        # With no one enemy to face, a modifier that reads the enemy is only a guess.
        at = Situation(ships := own.everyone(foes), ships, False, moment)
        for row, each in zip(table, _each(at, has(~own.acted, own.bits)), strict=True):
            row[...] = each
        found += list((table * has(own.present, own.bits)).sum(1, np.int16))
    return found + _scored(view, [seat.squadron.status, seat.foes.status])


def _scored(view: Situation, sides: list[SideStatus]) -> list[Value]:
    """What only a scene goes by. Hurt is in twentieths."""
    if not view.me.setup.matchup.scene:
        return [0 for _ in _STATUS * 2]
    return [
        20 * np.asarray(own("used"), np.int32) // own("whole") if name == "hurt" else own(name)
        for own in sides
        for name in _STATUS
    ]


def _each(at: Situation, yet_to_act: Mask) -> list[Lanes]:
    ships = at.me
    return [
        count(yet_to_act),
        ships.bank,
        ships.fate,
        count(ships.upper_hand),
        *map(ships.hull_fact, _HULL),
        *map(at.skill, _SKILLS),
        ships.sheet[SUPPORTERS],
    ]
