"""What a fleet's turns add: picking a target, and the turns and attacks of listed characters."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sim.core.arrays import (
    Lanes,
    Mask,
    Rows,
    anywhere,
    both,
    but,
    either,
    flags,
    negate,
    part,
    pick,
    some,
    when,
)
from sim.core.counters import Counters
from sim.core.dice import Dice, TurnDice
from sim.core.places import Bits, first_of, those
from sim.core.policy import Options, Policy, Question, Ships
from sim.tempo.play import combat
from sim.tempo.play.account import Account
from sim.tempo.play.fleet.berth import Logbook, count_for
from sim.tempo.play.fleet.meeting import Abreast, number_of
from sim.tempo.play.fleet.order import FleetBattle
from sim.tempo.play.fleet.replay import FleetRecorder
from sim.tempo.play.hero import Hero
from sim.tempo.play.situation import Situation
from sim.tempo.play.step import CHOICE, STEPS, Step
from sim.tempo.play.turn import TempoTurn
from sim.tempo.rules.characters import DECIDE, WITHER, WITHER_CREW
from sim.tempo.rules.questions import DEED, HOLD, STRIKE, TARGET, VICTIM, VICTIM_SHIP
from sim.tempo.rules.switches import PERSONAL_DEEDS


@dataclass
class Seat:
    """One side of some battles, and all that its turns need."""

    state: FleetBattle
    side: int
    policy: Policy
    dice: Dice
    counters: Counters
    recorder: FleetRecorder | None

    def dice_of(self, rows: Rows, number: Lanes) -> TurnDice:
        return self.dice.take(rows).of_actor(number).turn(self.state.progress.round, self.side)

    def logbooks(self, meeting: Abreast) -> list[Logbook]:
        return [Logbook(*each) for each in zip(meeting.sides, self.counters.sides, strict=True)]

    def count(self, hero: Hero, name: str, lanes: Mask) -> None:
        count_for(hero, self.counters.sides[self.side], name, lanes)

    def pick(self, question: Question, view: Situation, among: Bits, size: int) -> Bits:
        if not some(among != first_of(among)):
            return among
        return self.policy.choose(question, view, Ships(among, size))


def _close(meeting: Abreast, logbooks: list[Logbook]) -> None:
    meeting.store()
    for each in logbooks:
        each.close()


def in_reach(meeting: Abreast, hero: Hero) -> Bits:
    """The enemy ships that a character could attack."""
    meeting.store_bonds()
    reached = (meeting.me.boards | meeting.me.boarded_by) & meeting.enemies
    if some(shoots := hero.sheet.reach > 0):
        near = both(meeting.with_all().distance <= hero.sheet.reach, shoots)
        reached = reached | those(meeting.enemies, near)
    return when(hero.up, reached)


class _Fighter(NamedTuple):
    rows: Rows
    ship: Lanes
    member: Lanes
    reached: Bits

    def take(self, lanes: Mask) -> "_Fighter":
        kept = np.flatnonzero(flags(lanes, len(self.rows)))
        if len(kept) == len(self.rows):
            return self
        return _Fighter(self.rows.take(kept), *(part(each, kept) for each in self[1:]))


def _attack(seat: Seat, who: _Fighter, must: bool) -> Mask:
    """Every lane has an enemy in reach. Returns where they would rather do a deed."""
    meeting, side = Abreast(seat.state, seat.side, who.rows, who.ship), seat.side
    hero, foe = meeting.me.hero(who.member), meeting.foe
    if foe.roster.size > 1:
        view = Situation(meeting.with_all(), side, hero)
        meeting.aim_at(seat.pick(VICTIM_SHIP, view, who.reached, foe.roster.size))
    view = Situation(meeting, side, hero)
    victim, standing = None, np.broadcast_to(foe.standing, who.rows.shape)
    if seats := some(standing != 0) and foe.roster.most_aboard:
        view.victim = foe.hero(np.arange(seats, dtype=np.intp)[:, None])
        victim = foe.hero(number_of(seat.pick(VICTIM, view, standing, seats)))

    dice, slot = seat.dice_of(who.rows, hero.sheet.dice), STEPS["action"]
    view = Situation(meeting, side, hero, (dice, slot + CHOICE))
    view.victim = victim
    legal = {
        WITHER: standing != 0,
        DECIDE: but(standing != 0, hero.crashed),
        WITHER_CREW: negate(foe.routed),
        DEED: not must,
    }
    everywhere = flags(True, len(who.rows))
    attacks = seat.policy.choose(
        STRIKE, view, Options(everywhere, (*legal,), legal.__getitem__)
    ).options
    declines = attacks.pop(DEED, False)
    if attacks:
        logbooks, at = seat.logbooks(meeting), Situation(meeting, side, hero)
        own, theirs = (Account(meeting.sides[n], logbooks[n]) for n in (side, 1 - side))
        watch = seat.recorder.roll if seat.recorder else None
        hits = combat.strike(Step(at, own, theirs, dice, slot, watch), victim, attacks)
        for name, lanes in attacks.items():
            seat.count(hero, name, lanes)
        seat.count(hero, "useful", either(*hits.values()))
        if seat.recorder:
            seat.recorder.attack(at, next(iter(attacks)), victim)
        meeting.judge(either(*attacks.values()))
        _close(meeting, logbooks)
    return declines


def _do_a_deed(seat: Seat, who: _Fighter) -> None:
    meeting = Abreast(seat.state, seat.side, who.rows, who.ship)
    hero, logbooks = meeting.me.hero(who.member), seat.logbooks(meeting)
    dice = seat.dice_of(who.rows, hero.sheet.dice)
    turn = TempoTurn(meeting, seat.side, seat.policy, dice, logbooks, seat.recorder)
    turn.live = flags(True, len(who.rows))
    for option, lanes in turn.use("officer", turn.live, doer=hero).items():
        if option != HOLD:
            name = "serve" if option == "generate" else option
            seat.count(hero, name if name in PERSONAL_DEEDS else "charm", lanes)
    seat.count(hero, "useful", turn.worked)
    _close(meeting, logbooks)


def characters_turn(seat: Seat, rows: Rows, index: Lanes) -> None:
    figures = seat.state.sides[seat.side].roster.personal
    ship, member = (np.asarray(figures.of(k, index), np.intp)[()] for k in ("ship", "member"))
    meeting = Abreast(seat.state, seat.side, rows, ship)
    hero, everywhere = meeting.me.hero(member), flags(True, len(rows))
    hero.begin_turn(everywhere)
    seat.count(hero, "turns", everywhere)
    who = _Fighter(rows, ship, member, in_reach(meeting, hero))
    idle = flags(who.reached == 0, len(rows))
    if some(fights := ~idle):
        idle[fights] = _attack(seat, who.take(fights), must=False)
    if some(idle):
        _do_a_deed(seat, who.take(idle))
    hero.prone = but(hero.prone, everywhere)
    if seat.recorder:
        seat.recorder.end_of_turn(meeting)


class ShipsTurn(TempoTurn):
    def __init__(self, seat: Seat, rows: Rows, index: Lanes) -> None:
        self.seat, self.meeting = seat, Abreast(seat.state, seat.side, rows, index)
        self.logbooks, dice = seat.logbooks(self.meeting), seat.dice_of(rows, index)
        super().__init__(self.meeting, seat.side, seat.policy, dice, self.logbooks, seat.recorder)
        self.attacked: Mask = False

    def play_all(self) -> None:
        meeting, seat = self.meeting, self.seat
        if captain := meeting.me.listed_captain():
            captain.begin_turn(captain.up)
        self.play(flags(True, len(meeting.rows)))
        if captain:
            commands = but(captain.up, self.attacked)
            for name, lanes in (("turns", captain.up), ("command", commands), ("useful", commands)):
                seat.count(captain, name, flags(lanes, len(meeting.rows)))
            captain.prone = but(captain.prone, self.live)
        _close(meeting, self.logbooks)
        if seat.recorder:
            seat.recorder.end_of_turn(meeting)

    def take_aim(self) -> None:
        meeting, me = self.meeting, self.meeting.me
        if (size := meeting.foe.roster.size) == 1 or not some(self.live):
            return
        among: Bits = meeting.enemies
        for bound in (meeting.engagements(me), (me.boards | me.boarded_by) & among):
            among = pick(anywhere(bound != 0), bound, among)
        view = Situation(meeting.with_all(), self.seat.side)
        picked = self.seat.pick(TARGET, view, when(self.live, among), size)
        me.target = pick(self.live, picked, me.target)
        meeting.aim_at(picked)
        meeting.has_target = True
        if self.seat.recorder:
            self.seat.recorder.target(meeting)

    def may_attack(self) -> Mask:
        captain = self.meeting.me.listed_captain()
        return captain is not None and in_reach(self.meeting, captain) != 0

    def attack(self, lanes: Mask) -> None:
        meeting, me, self.attacked = self.meeting, self.meeting.me, lanes
        captain = me.listed_captain()
        assert captain
        who = _Fighter(meeting.rows, me.index, me.ship.captain, in_reach(meeting, captain))
        meeting.store()
        _attack(self.seat, who.take(lanes), must=True)
        meeting.reload()
        self.live = meeting.goes_on(self.live)
