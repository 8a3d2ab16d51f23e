"""The yardstick for fleets: 3xsloop:raker v 3xfrigate:brawler as a plain loop, with no metrics."""

import random

from benchmarks.plain_duel import damage_tables

AFTER, CONSEQUENCES, FRESH = (
    each if isinstance(each, tuple) else each.tolist() for each in damage_tables()
)
PILOT, SHOOT, PHYSIQUE, GUARD = (3, 2), (2, 4), (1, 2), (3, 2)


class Ship:
    def __init__(self, side: int) -> None:
        self.side, self.hull, self.bank, self.hand = side, FRESH[side], 0, False

    def earn(self, invokes: int) -> None:
        self.bank = min(self.bank + invokes, 3)

    def take(self, hit: int) -> int:
        consequences, self.hull = CONSEQUENCES[self.hull][hit], AFTER[self.hull][hit]
        return int(consequences)

    def defend(self, hit: int) -> int:
        while hit > 0 and self.bank:
            hit, self.bank = hit - 2, self.bank - 1
        return hit


class Battle:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self.close = rng, False
        self.sides = [[Ship(side) for _ in range(3)] for side in (0, 1)]

    def roll(self) -> int:
        choice, faces = self.rng.choice, (-1, 0, 1)
        return choice(faces) + choice(faces) + choice(faces) + choice(faces)

    def style(self, ship: Ship) -> None:
        if ship.hand:
            ship.earn(1)
            return
        ship.hand = True
        for enemy in self.sides[1 - ship.side]:
            if enemy.hand:
                enemy.hand = False
                break

    def approach(self, me: Ship, foe: Ship) -> None:
        margin = PILOT[me.side] + self.roll() - PILOT[foe.side] - self.roll()
        if margin >= 3:
            self.style(me)
        elif margin < 0 and (me.side or margin <= -3):
            self.style(foe)
        self.close = margin > 0 or (margin < 0 and me.side == 1) or foe.side == 1 or foe.hand
        if margin == 0:
            (foe if self.close else me).earn(1)
        elif -3 < margin < 0 and not me.side:
            foe.earn(1)

    def act(self, me: Ship, foe: Ship) -> None:
        if self.close and (me.hand or me.side):
            attack = SHOOT[me.side] + self.roll()
            if me.hand:
                attack, me.bank = attack + 2 * me.bank, 0
            margin = foe.defend(attack - GUARD[foe.side] - self.roll())
            back = 0 if me.hand else me.defend(attack - PHYSIQUE[me.side] - self.roll())
            me.earn(foe.take(max(margin, 0)) + (margin == 0))
            foe.earn(me.take(max(back, 0)))
            for ship in (me, foe):
                if not ship.hull:
                    self.sides[ship.side].remove(ship)
            styled = margin >= 3 and not me.hand and me.hull
        else:
            margin = 1 + self.roll() - self.roll()  # each side's best advantage is at +1
            me.earn(margin >= 0)
            styled = margin >= 3
        if styled:
            self.style(me)
        elif margin <= -3:
            self.style(foe)

    def play(self) -> int:
        for _ in range(30):
            for side, (own, enemies) in enumerate((self.sides, self.sides[::-1])):
                for place, me in enumerate(list(own)):
                    if not self.close and place == 0 and (side or me.hand):
                        self.approach(me, enemies[0])
                        break
                    self.act(me, enemies[0])
                    if not own or not enemies:
                        return side if own else 1 - side if enemies else 2
        return 3


def plain(battles: int) -> list[int]:
    rng, outcomes = random.Random(0), [0, 0, 0, 0]
    for _ in range(battles):
        outcomes[Battle(rng).play()] += 1
    return outcomes
