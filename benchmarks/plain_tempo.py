"""The yardstick for tempo: frigate:gunner v frigate:boarder as a plain loop, with no ledgers."""

import random

FACES = (0, 0, 0, 0, 0, 0, 1, 1, 1, 2)


class Frigate:
    def __init__(self) -> None:
        self.health, self.bilge, self.tempo, self.size, self.magnitude, self.order = (
            30,
            0,
            0,
            4,
            11,
            0,
        )
        self.ready = False


class Battle:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self.gunner, self.boarder = rng, Frigate(), Frigate()
        self.range, self.engaged, self.boarding, self.rammed, self.unexpected = (
            4,
            False,
            False,
            False,
            False,
        )

    def roll(self, pool: int, ten: int = 2) -> int:
        return sum(min(self.rng.choice(FACES), ten) for _ in range(pool))

    def wish(self, me: Frigate, foe: Frigate, action: bool) -> bool:
        """Do it if it can be paid."""
        if me is self.gunner:
            if me.tempo < 3:
                return False
            foe.bilge += self.roll(15) if me.ready else 0
            me.tempo, me.ready = me.tempo - 3, not me.ready
        elif self.boarding or me.tempo < (3 if self.range else 6):
            return False
        elif self.range:
            me.tempo, self.range = me.tempo - 3, self.range - 1
        elif action and me.tempo >= 12 and not self.engaged:
            me.tempo, me.health, foe.bilge = me.tempo - 6, me.health - 1, foe.bilge + 10
            self.engaged = self.rammed = True
        else:
            me.tempo, self.boarding, self.unexpected = me.tempo - 6, True, self.rammed
        return True

    def turn(self, me: Frigate, foe: Frigate) -> Frigate | None:
        """Returns the loser, if there is one."""
        lost, self.rammed, self.unexpected = 30 - me.health, False, False
        me.bilge += 3 + (0 if lost <= 5 else 1 if lost <= 10 else 2 if lost <= 20 else 4)
        me.health -= max(me.bilge // 5 - 2, 0)
        if me.health <= 0:
            return me
        me.tempo += max(me.size - 2, 0)
        for _ in range(2):
            if me.bilge >= 5:
                me.bilge = max(me.bilge - self.roll(6 - me.bilge // 5), 0)
            else:
                me.tempo += self.roll(6)
        if self.boarding:
            me.order += self.roll(6 - me.bilge // 5)
        elif not (me.tempo >= 6 and self.wish(me, foe, True)):
            me.tempo += self.roll(8 - me.bilge // 5)
        if me.health <= 0:
            return me
        if not self.wish(me, foe, False):
            me.bilge = max(me.bilge - self.roll(8 - me.bilge // 5), 0)
        return foe if self.boarding and self.routs(me, foe) else None

    def routs(self, me: Frigate, foe: Frigate) -> bool:
        pool = 7 + me.size + me.order - (0 if me is self.boarder else me.bilge // 5)
        extra, me.order = self.roll(pool) - 5 + 2 * self.unexpected, 0
        if extra >= 0:
            foe.magnitude -= self.roll(max(4 + me.size + extra - foe.size, 2), ten=1)
        while foe.magnitude <= 0:
            if foe.size == 1 or self.roll(4) < 5 - foe.size:
                return True
            foe.size -= 1
            foe.magnitude += 7 + foe.size
        return False

    def play(self) -> int:
        order = [self.gunner, self.boarder]
        if self.roll(6) + self.rng.random() < self.roll(6) + self.rng.random():
            order.reverse()
        for turn in range(80):
            if loser := self.turn(order[turn & 1], order[1 - turn & 1]):
                return int(loser is self.gunner)
        return 3


def plain(battles: int) -> list[int]:
    rng, outcomes = random.Random(0), [0, 0, 0, 0]
    for _ in range(battles):
        outcomes[Battle(rng).play()] += 1
    return outcomes
