"""Perfect play of a whole small voyage, by trying everything.

Both ships can only hold or fire a broadside, side a acts first, and no invoke can be banked. So the
choices are when to fire and when to spend a fate point, which only the party has.
"""

from functools import cache
from itertools import combinations, product
from typing import NamedTuple

DICE = [(total, ways / 81) for total, ways in enumerate((1, 4, 10, 16, 19, 16, 10, 4, 1), -4)]


class Ship(NamedTuple):
    shoot: int
    guard: int
    physique: int
    boxes: frozenset  # those that are free, as the slots are
    slots: frozenset


class Leg(NamedTuple):
    enemy: Ship
    rounds: int
    rest: str = "breather"
    gain: int = 0
    optional: bool = False


@cache
def struck(ship, hit):
    """None if it is taken out."""
    if hit <= 0:
        return ship
    sets = (
        s for size in range(len(ship.slots) + 1) for s in combinations(sorted(ship.slots), size)
    )
    ways = [(sum(s), box, s) for s, box in product(sets, [0, *ship.boxes]) if sum(s) + box >= hit]
    if not ways:
        return None
    _, box, slots = min(ways)
    return ship._replace(boxes=ship.boxes - {box}, slots=ship.slots - set(slots))


def used(ship, fresh):
    whole = sum(fresh.boxes) + sum(fresh.slots)
    return 1 - (sum(ship.boxes) + sum(ship.slots)) / whole


def best_score(party, points, legs):
    """The party's, where the enemy plays to lower it. The less hurt side wins a leg on points."""

    @cache
    def start(number, ship, purse):
        leg = legs[number]
        if number and leg.rest == "breather":
            ship = ship._replace(boxes=party.boxes)
        return turn(number, 0, ship, leg.enemy, purse + leg.gain)

    def ended(number, ship, enemy, purse):
        leg = legs[number]
        won = ship and (not enemy or used(ship, party) < used(enemy, leg.enemy) - 1e-12)
        if not (won or (leg.optional and ship)):
            return 0.0
        return start(number + 1, ship, purse) if legs[number + 1 :] else 1.0

    @cache
    def turn(number, count, ship, enemy, purse):
        if not (ship and enemy) or count == 2 * legs[number].rounds:
            return ended(number, ship, enemy, purse)

        def after(own_hit, its_hit, left):
            return turn(number, count + 1, struck(ship, own_hit), struck(enemy, its_hit), left)

        def rolled(then):
            return sum(chance * then(dice) for dice, chance in DICE)

        def boosted(skill, purse, then):
            """The party's roll, after which it may spend one fate point."""
            spends = range(min(purse, 1) + 1)
            return rolled(lambda dice: max(then(skill + dice + 2 * n, purse - n) for n in spends))

        @cache
        def returned(total, margin, purse):
            return boosted(
                ship.physique, purse, lambda brace, left: after(total - brace, margin, left)
            )

        @cache
        def fires(total, purse):
            return rolled(lambda dice: returned(total, total - enemy.guard - dice, purse))

        def is_fired_on(dice):
            total = enemy.shoot + dice

            def defended(defence, left):
                return rolled(
                    lambda own: after(total - defence, total - enemy.physique - own, left)
                )

            return boosted(ship.guard, purse, cache(defended))

        if count % 2:
            return min(after(0, 0, purse), rolled(is_fired_on))
        return max(after(0, 0, purse), boosted(ship.shoot, purse, fires))

    return start(0, party, points)
