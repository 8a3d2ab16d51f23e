"""The yardstick for characters: two frigates of boarders with three each, as a plain loop."""

import random

from benchmarks.plain_tempo import FACES

ABOARD = 3  # of the usual sort, and none is the captain
ATTACKS = (9, 8)  # each side's dice. Were they alike, any loop would agree with the engine


class Person:
    def __init__(self, ship: "Frigate", listed: bool = True) -> None:
        self.ship, self.listed, self.health, self.tie = ship, listed, 7, (0, 0.0)
        self.initiative = self.onslaught = self.crashed_for = 0

    @property
    def penalty(self) -> int:
        return (0, 4, 2, 2, 1, 1, 0, 0)[self.health]

    @property
    def defence(self) -> int:
        return 4 - self.penalty - self.onslaught


class Frigate:
    foe: "Frigate"

    def __init__(self, attack: int) -> None:
        self.attack, self.health, self.bilge, self.tempo, self.order = attack, 30, 0, 0, 0
        self.size, self.magnitude, self.routed = 4, 11, False
        self.people = [Person(self) for _ in range(ABOARD)]

    @property
    def is_out(self) -> bool:
        return self.health <= 0 or (self.routed and not self.people)


class Battle:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self.engaged = rng, False
        self.a, self.b = map(Frigate, ATTACKS)
        self.a.foe, self.b.foe = self.b, self.a
        self.boarder: Frigate | None = None

    def roll(self, pool: int, ten: int = 2) -> int:
        return sum(min(self.rng.choice(FACES), ten) for _ in range(pool))

    def deed(self, me: Frigate, pool: int) -> None:
        if me.bilge >= 5:
            me.bilge = max(me.bilge - self.roll(pool - me.bilge // 5), 0)
        else:
            me.tempo += self.roll(pool)

    def thin(self, crew: Frigate, damage: int) -> int:
        crew.magnitude, breaks = crew.magnitude - damage, 0
        while crew.magnitude <= 0 and not crew.routed:
            breaks += 1
            crew.routed = crew.size == 1 or self.roll(4) < 5 - crew.size
            if not crew.routed:
                crew.size -= 1
                crew.magnitude += 7 + crew.size
        return breaks

    def wound(self, person: Person, levels: int) -> None:
        person.health = max(person.health - levels, 0)
        if not person.health:
            person.ship.people.remove(person)

    def ships_turn(self, me: Frigate) -> None:
        lost, foe, rammed = 30 - me.health, me.foe, False
        me.bilge += 3 + (0 if lost <= 5 else 1 if lost <= 10 else 2 if lost <= 20 else 4)
        me.health -= max(me.bilge // 5 - 2, 0)
        if me.health <= 0:
            return
        me.tempo += 0 if me.routed else max(me.size - 2, 0)
        self.deed(me, 6)
        self.deed(me, 6)
        if self.boarder:
            me.order = self.roll(6 - me.bilge // 5)
        elif me.tempo >= 12 and not self.engaged:
            me.tempo, me.health, foe.bilge = me.tempo - 6, me.health - 1, foe.bilge + 10
            self.engaged = rammed = True
        elif me.tempo >= 6:
            me.tempo, self.boarder = me.tempo - 6, me
        else:
            me.tempo += self.roll(8 - me.bilge // 5)
        if not self.boarder and me.tempo >= 6:
            me.tempo, self.boarder = me.tempo - 6, me
        else:
            me.bilge = max(me.bilge - self.roll(8 - me.bilge // 5), 0)
        if self.boarder and not me.routed:
            self.melee(me, 2 * rammed)

    def melee(self, me: Frigate, surprise: int) -> None:
        foe, pool = me.foe, 7 + me.size + me.order - (me is not self.boarder) * (me.bilge // 5)
        successes, me.order = self.roll(pool), 0
        if not foe.routed and (extra := successes - 5 + surprise) >= 0:
            self.thin(foe, self.roll(max(4 + me.size + extra - foe.size, 2), ten=1))
        for person in list(foe.people):
            extra = successes - max(person.defence - surprise, 0)
            person.onslaught += 1
            if extra >= 0:
                damage = self.roll(6 + me.size + extra, ten=1)
                if person.initiative <= 0:
                    self.wound(person, damage)
                else:
                    person.initiative -= damage

    def persons_turn(self, me: Person) -> None:
        ship, foe, me.onslaught = me.ship, me.ship.foe, 0
        me.crashed_for = me.crashed_for + 1 if me.initiative <= 0 else 0
        if me.crashed_for == 4:
            me.initiative, me.crashed_for = 3, 0
        if not self.boarder:
            self.deed(ship, 6 - me.penalty)
            return
        pool = ship.attack - me.penalty - (ship is not self.boarder) * (ship.bilge // 5)
        if not foe.people:
            if (extra := self.roll(pool + 2) - 5) >= 0:
                me.initiative += 1 + 5 * self.thin(foe, self.roll(max(3 - foe.size + extra, 1)))
        else:
            self.duel(me, foe.people[0], pool)
        me.crashed_for *= me.initiative <= 0

    def duel(self, me: Person, victim: Person, pool: int) -> None:
        decides = me.initiative >= 12
        extra = self.roll(pool + 2 * (not decides)) - max(victim.defence, 0)
        victim.onslaught += 1
        if decides and extra < 0:
            me.initiative -= 3
        elif decides:
            self.wound(victim, self.roll(me.initiative, ten=1))
            me.initiative = 3
        elif extra >= 0:
            damage = self.roll(5 + extra)
            me.initiative += damage + 1 + 5 * (0 < victim.initiative <= damage)
            victim.initiative -= damage

    def play(self) -> int:
        everyone = [each for s in (self.a, self.b) for each in (Person(s, False), *s.people)]
        for each in everyone:
            each.initiative = self.roll(6) + 3
            each.tie = each.initiative, self.rng.random()
        for _ in range(40):
            waiting = list(everyone)
            while waiting := [each for each in waiting if each.health]:
                waiting.remove(actor := max(waiting, key=lambda each: (each.initiative, each.tie)))
                if actor.listed:
                    self.persons_turn(actor)
                else:
                    self.ships_turn(actor.ship)
                if self.a.is_out or self.b.is_out:
                    return int(self.a.is_out)
        return 3


def plain(battles: int) -> list[int]:
    rng, outcomes = random.Random(0), [0, 0, 0, 0]
    for _ in range(battles):
        outcomes[Battle(rng).play()] += 1
    return outcomes
