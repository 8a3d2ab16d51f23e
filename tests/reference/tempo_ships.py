"""A ship and a listed character of the tempo system, for one battle."""

import math
from collections import Counter
from fractions import Fraction

from sim.tempo.rules.health_track import penalties_in


class Person:
    def __init__(self, boat, member):
        self.boat, self.member, self.sheet = boat, member, boat.sheet.characters[member]
        self.health, self.counts = self.sheet.health, Counter()
        self.initiative = self.onslaught = self.crashed_for = 0
        self.prone = False
        self.dice_number = 12 + 8 * boat.listed + member

    @property
    def up(self):
        return self.health > 0

    @property
    def crashed(self):
        return self.initiative <= 0

    @property
    def wound_penalty(self):
        lost = self.sheet.health - self.health
        return 0 if lost <= 1 else 1 if lost <= 3 else 4 if self.health == 1 else 2

    def defence(self, bonus=0):
        fallen = self.boat.rules.prone_defence * self.prone
        return max(self.sheet.defence + bonus - self.wound_penalty - self.onslaught - fallen, 0)

    def gain(self, initiative):
        self.initiative += initiative
        if self.initiative > 0:
            self.crashed_for = 0

    def begin_turn(self):
        self.onslaught = 0
        self.counts["turns"] += 1
        self.crashed_for += self.crashed
        if self.crashed_for > self.boat.rules.crash_turns:
            self.gain(self.boat.rules.base_initiative - self.initiative)

    def fact(self, name):
        if name == "defence":
            return self.defence()
        return getattr(self if hasattr(self, name) else self.sheet, name)


class Boat:
    def __init__(self, matchup, side, listed):
        self.sheet = sheet = matchup.sides[side].ships[listed]
        self.rules, self.side, self.listed = matchup.rules, side, listed
        self.strategy = matchup.sides[side].strategy
        self.modifiers = matchup.modifiers_of(side, listed)
        self.charms = {c.option: c for c in matchup.charms if matchup.covers(c.ship, side, listed)}
        self.health, self.max_health = sheet.health - sheet.start_damage, sheet.health
        self.bilge, self.ready = sheet.start_bilge, sheet.start_ready
        self.tempo = self.rules.start_tempo if sheet.start_tempo is None else sheet.start_tempo
        self.crew_size = sheet.crew_size
        self.magnitude = self.rules.magnitude_base + sheet.crew_size
        self.patched = self.prevented = self.worst = self.order_dice = self.next_roll = 0
        self.aimed = self.prone = self.routed = self.fled = self.left = False
        self.spot, self.has_closed = side * self.rules.start_range, self.rules.start_range == 0
        self.rams, self.boards, self.blocked = set(), set(), set()
        self.assessed, self.target, self.counts = {}, None, Counter()
        self.flood_at = self.rules.flood_step * max(sheet.weight, 1)
        self.people = [Person(self, member) for member in range(len(sheet.characters))]

    @property
    def standing(self):
        return [each for each in self.people if each.up]

    @property
    def captain(self):
        return next((each for each in self.standing if each.sheet.captain), None)

    @property
    def penalty(self):
        rounded = math.ceil if self.rules.penalty_rounds == "up" else math.floor
        return rounded(self.bilge / self.rules.penalty_step)

    @property
    def wound_penalty(self):
        lost = self.max_health - self.health - self.patched
        if self.sheet.health_track:
            levels = penalties_in(self.sheet.health_track)
            marked = math.ceil(Fraction(lost * (len(levels) + 1), self.max_health))
            return levels[min(marked, len(levels)) - 1] if marked else 0
        steps = zip(self.rules.wound_sixths, self.rules.wound_penalties, strict=True)
        passed = [penalty for sixths, penalty in steps if 6 * lost > sixths * self.max_health]
        return passed[-1] if passed else 0

    @property
    def income(self):
        return self.crew_size + self.sheet.crew_might + self.sheet.crew_drill - self.sheet.weight

    @property
    def captured(self):
        return self.routed and not self.standing

    @property
    def out(self):
        return self.health <= 0 or self.captured

    def boarding(self, foe):
        return foe in self.boards or self in foe.boards

    def engaged(self, foe):
        return self.boarding(foe) or foe in self.rams or self in foe.rams

    def part(self, foe):
        for one, other in ((self, foe), (foe, self)):
            for bonds in (one.rams, one.boards, one.blocked):
                bonds.discard(other)

    def range(self, foe):
        return min(abs(self.spot - foe.spot), 4)

    def flood(self, bilge, preventable=True):
        stopped = min(self.prevented, bilge) if preventable else 0
        self.prevented -= stopped
        self.bilge += bilge - stopped
        self.counts["bilge_out_prevented"] += stopped

    def bail(self, bilge):
        self.bilge = max(self.bilge - bilge, 0)

    def hurt(self, health):
        self.health = max(self.health - health, 0)
